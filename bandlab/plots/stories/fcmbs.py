"""FCMBS: every band's selection index at each step, the falling curve, and the winner's image."""

from functools import cache

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.model import is_cube
from bandlab.core.wavelength import band_axis, band_labels
from bandlab.core.wording import counted
from bandlab.plots.cube import band_pixels
from bandlab.plots.images import picture, pixel_axes, png, preview
from bandlab.plots.spectrum import (
    add_mean_spectrum,
    broken_at_gaps,
    on_mean_spectrum,
    spectrum_line,
)
from bandlab.plots.storyboard import Changes, Frame, Storyboard
from bandlab.plots.style import BLUE, GREY, PALE, VERMILION, add, name_axes, panels


def storyboard(trace: xr.Dataset, data: xr.Dataset | None = None) -> Storyboard:
    indices, winners = trace["selection_index"].to_numpy(), trace["winner"].to_numpy()
    curve, knee, kept = trace["curve"].to_numpy(), trace.attrs["knee"], int(trace["selected"].sum())
    (axis, axis_title), labels = band_axis(trace), band_labels(trace)
    cube = data["spectra"] if data is not None and is_cube(data["spectra"]) else None
    units = "noise²" if trace.attrs["noise_units"] else "units²"

    titles = ["Every band's selection index", "The winning index, and its knee"]
    titles += ["The bands so far", "The winner's image" if cube is not None else ""]
    grid = {"column_widths": [0.6, 0.4], "horizontal_spacing": 0.1, "vertical_spacing": 0.16}
    figure = panels(2, 2, titles, height=680, **grid).update_layout(showlegend=False)
    add(figure, spectrum_line(axis, indices[0], line_color=PALE, name="At first"), 1, 1)
    now = add(figure, spectrum_line(axis, indices[0], line_color=BLUE, name="Now"), 1, 1)
    winner = add(figure, _dot(), 1, 1)
    name_axes(figure, 1, 1, axis_title, f"Selection index ({units})")
    floor = np.percentile(indices[-1][indices[-1] > 0], 2)
    span = np.log10([floor / 2, 2 * curve[0]])
    figure.update_yaxes(type="log", range=span, dtick=1, exponentformat="power", row=1, col=1)

    counts = np.arange(1, len(curve) + 1)
    add(figure, go.Scatter(x=counts, y=np.sqrt(curve), line_color=BLUE, name="Winner"), 1, 2)
    chord = {"x": counts[[0, -1]], "y": np.sqrt(curve[[0, -1]]), "mode": "lines", "name": "Chord"}
    add(figure, go.Scatter(**chord, line={"color": PALE, "dash": "dot"}), 1, 2)
    cursor = add(figure, _dot(), 1, 2)
    mark = {"line": {"color": GREY, "dash": "dash", "width": 1}, "row": 1, "col": 2}
    figure.add_vline(knee, annotation_text=f" knee: {counted(knee, 'band')}", **mark)
    name_axes(figure, 1, 2, "Bands chosen", f"√ selection index ({units.removesuffix('²')})")

    so_far = add_mean_spectrum(figure, trace, 2, 1)
    figure.update_xaxes(matches="x", row=2, col=1)
    if cube is not None:
        positions = cube.get_index("band").get_indexer(trace["band"].to_numpy()[winners])
        image = add(figure, picture(band_pixels(cube, [positions[0]]), preview(cube)[1]), 2, 2)
        pixel_axes(figure, 2, 2)

        @cache
        def source(step: int) -> str:
            return png(band_pixels(cube, [positions[step]]))

    def frame(step: int) -> Frame:
        band, index = winners[step], indices[step, winners[step]]
        if step == 0:
            why = "it has the largest variance"
        else:
            why = (
                "the earlier choices leave more of its variance unexplained than of any other "
                f"band's ({100 * index / indices[0, band]:.3g}% of it)"
            )
        if step >= kept:
            ending = f"; only the first {kept} were kept"
        else:
            ending = "; this is the knee, after which the gains are small" * (step + 1 == knee)
        moving: Changes = {
            now: broken_at_gaps(axis, np.maximum(indices[step], floor / 4)),
            winner: {"x": [axis[band]], "y": [index]},
            cursor: {"x": [step + 1], "y": [np.sqrt(index)]},
            so_far: on_mean_spectrum(trace, winners[: step + 1]),
        }
        if cube is not None:
            moving[image] = {"source": source(step)}
        news = f"Choice {step + 1} is {labels[band]}, because {why}"
        return Frame(f"{news}{ending}.", moving)

    landmarks = {"Last kept": kept - 1} if kept != knee else {}
    landmarks |= {"Knee": knee - 1} if knee <= len(winners) else {}
    return Storyboard(figure, len(winners), frame, landmarks)


def _dot() -> go.Scatter:
    return go.Scatter(mode="markers", marker={"color": VERMILION, "size": 10}, name="This step")
