"""A cube as a picture, beside the spectrum of one of its pixels."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.blocks import spread_sample
from bandlab.core.usable import usable_bands
from bandlab.core.wavelength import band_axis, wavelength_units
from bandlab.plots.images import NO_DATA, picture, pixel_axes, preview, shade, stretch
from bandlab.plots.names import value_title
from bandlab.plots.spectrum import broken_at_gaps, good_values, spectrum_line
from bandlab.plots.storyboard import Changes
from bandlab.plots.style import BLUE, ORANGE, VERMILION, add, name_axes, panels

# Near infrared, red and green: the usual false colour, in which vegetation is red.
_FALSE_COLOUR_NM = (860, 660, 550)

#: The traces of :func:`cube_figure`, in order.
PICTURE, PIXEL, SPECTRUM, SHOWN_BANDS = range(4)


def false_colour_bands(spectra: xr.DataArray) -> list[int]:
    """Positions of the bands to show as red, green and blue."""
    usable = usable_bands(spectra, spread_sample(spectra))
    axis = band_axis(spectra)[0][usable]
    if wavelength_units(spectra) == "nm" and axis.min() < 600 and axis.max() > 780:
        return [int(usable[np.abs(axis - nm).argmin()]) for nm in _FALSE_COLOUR_NM]
    return [int(usable[len(usable) * sixths // 6]) for sixths in (5, 3, 1)]


def band_pixels(spectra: xr.DataArray, bands: list[int]) -> np.ndarray:
    """One band in grey or three in colour, as bytes, thinned like :func:`preview`."""
    values = preview(spectra)[0].variable[:, :, bands].to_numpy().astype(float)
    shares = np.dstack([stretch(values[..., channel]) for channel in range(len(bands))])
    if len(bands) == 1:
        return shade(shares[..., 0])
    missing = np.isnan(shares).any(axis=-1, keepdims=True)
    return np.where(missing, NO_DATA, 255 * shares).astype(np.uint8)


def pixel_traces(spectra: xr.DataArray, row: int, column: int, bands: list[int]) -> Changes:
    """The traces of :func:`cube_figure` that follow the pixel and the bands in view."""
    axis, values = band_axis(spectra)[0], good_values(spectra[row, column])
    return {
        PIXEL: {"x": [column], "y": [row]},
        SPECTRUM: broken_at_gaps(axis, values),
        SHOWN_BANDS: {"x": axis[bands], "y": values[bands]},
    }


def cube_figure(spectra: xr.DataArray, bands: list[int] | None = None) -> go.Figure:
    """The cube in false colour, or in the given bands, and the spectrum of its middle pixel."""
    bands = false_colour_bands(spectra) if bands is None else bands
    axis, axis_title = band_axis(spectra)
    titles = ["The scene", "The marked pixel's spectrum, with the bands in view"]
    figure = panels(1, 2, titles, height=480, column_widths=[0.45, 0.55], horizontal_spacing=0.09)
    add(figure, picture(band_pixels(spectra, bands), preview(spectra)[1]), 1, 1)
    ring = {"symbol": "circle-open", "size": 13, "color": ORANGE, "line": {"width": 3}}
    add(figure, go.Scatter(mode="markers", marker=ring, hoverinfo="skip"), 1, 1)
    add(figure, spectrum_line(axis, axis, line={"color": BLUE, "width": 1.5}, name="Pixel"), 1, 2)
    add(figure, go.Scatter(mode="markers", marker={"color": VERMILION, "size": 9}, name=""), 1, 2)
    n_rows, n_columns = spectra.shape[:2]
    for number, data in pixel_traces(spectra, n_rows // 2, n_columns // 2, bands).items():
        figure.data[number].update(data)
    pixel_axes(figure, 1, 1)
    figure.update_xaxes(range=[-0.5, n_columns - 0.5], row=1, col=1)
    figure.update_yaxes(range=[n_rows - 0.5, -0.5], row=1, col=1)
    name_axes(figure, 1, 2, axis_title, value_title(spectra))
    return figure.update_layout(showlegend=False)
