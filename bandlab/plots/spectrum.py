"""Spectra as lines, with bands marked on them."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis
from bandlab.plots.style import GREY, VERMILION, add

# A step this many times the usual one is a gap, such as a water band that was removed.
_GAP = 3.5


def broken_at_gaps(axis: np.ndarray, values: np.ndarray) -> dict[str, np.ndarray]:
    """``x`` and ``y`` for a line that is not drawn across stretches with no bands."""
    strides = np.abs(np.diff(axis))
    gaps = np.flatnonzero(strides > _GAP * np.median(strides if len(strides) else 0)) + 1
    if len(gaps) > len(axis) / 20:
        gaps = gaps[:0]
    return {
        "x": np.insert(axis.astype(np.float32), gaps, axis[gaps]),
        "y": np.insert(values.astype(np.float32), gaps, np.nan),
    }


def good_values(spectra: xr.DataArray) -> np.ndarray:
    """A few spectra as floats, missing in the bands that are marked bad."""
    values = spectra.to_numpy().astype(float)
    if "good" in spectra.coords:
        values[..., ~spectra["good"].to_numpy().astype(bool)] = np.nan
    return values


def spectrum_line(axis: np.ndarray, values: np.ndarray, **style: Any) -> go.Scatter:
    """A spectrum as a line, grey unless ``style`` says otherwise."""
    defaults = {"mode": "lines", "line": {"color": GREY, "width": 1.5}, "showlegend": False}
    return go.Scatter(**broken_at_gaps(axis, values), **{**defaults, **style})


def add_mean_spectrum(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> int:
    """Draw a trace's mean spectrum, and return the number of an empty set of markers on it."""
    axis, title = band_axis(trace)
    add(figure, spectrum_line(axis, trace["mean_spectrum"].to_numpy(), name="Mean"), row, col)
    figure.update_xaxes(title_text=title, row=row, col=col)
    figure.update_yaxes(title_text="Mean value (the data's units)", row=row, col=col)
    marker = {"color": VERMILION, "size": 9, "line": {"color": "white", "width": 1}}
    markers = go.Scatter(mode="markers", marker=marker, name="Chosen", showlegend=False)
    return add(figure, markers.update(cliponaxis=False), row, col)


def on_mean_spectrum(trace: xr.Dataset, bands: np.ndarray) -> dict[str, np.ndarray]:
    """Where the markers of these bands, given as positions or as a mask, go."""
    return {"x": band_axis(trace)[0][bands], "y": trace["mean_spectrum"].to_numpy()[bands]}
