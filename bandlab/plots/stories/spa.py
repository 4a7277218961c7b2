"""SPA: the winning chain, link by link, and how it compares with the other starts."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis, band_labels
from bandlab.plots.spectrum import add_mean_spectrum, broken_at_gaps, on_mean_spectrum
from bandlab.plots.storyboard import Changes, Frame, Storyboard
from bandlab.plots.style import BLACK, BLUE, VERMILION, add, name_axes, panels, plain

_FLOOR = 1e-14
_TITLES = [
    "The winning chain",
    "What the chain so far leaves unexplained",
    "The best error from each starting band",
    "The winning chain's error at each length",
]


def storyboard(trace: xr.Dataset, data: xr.Dataset | None = None) -> Storyboard:
    chain, unexplained, scores, lengths = (
        trace[name].to_numpy() for name in ("chain", "unexplained", "score", "length")
    )
    (axis, axis_title), labels = band_axis(trace), band_labels(trace)
    measure, kept = trace.attrs["measure"], int(trace["selected"].sum())
    errors, by_start = 1 - scores[chain[0]], 1 - scores.max(axis=1)
    shares = np.where(unexplained > _FLOOR, unexplained, np.nan)
    figure = panels(2, 2, _TITLES, height=620, vertical_spacing=0.18, horizontal_spacing=0.12)
    links = add_mean_spectrum(figure, trace, 1, 1)
    figure.data[links].update(mode="markers+text", textposition="top center", textfont_size=10)
    curve = add(figure, go.Scatter(mode="lines", line_color=BLUE, name="Unexplained"), 1, 2)
    dot = go.Scatter(mode="markers", marker={"color": BLACK, "size": 8})
    peak = add(figure, dot, 1, 2)
    add(figure, go.Scatter(**broken_at_gaps(axis, by_start), mode="lines", line_color=BLUE), 2, 1)
    add(figure, go.Scatter(x=lengths, y=errors, line_color=BLUE, name="Error"), 2, 2)
    star = go.Scatter(marker={"symbol": "star", "size": 14, "color": VERMILION}, name="Best")
    add(figure, star.update(x=axis[chain[:1]], y=by_start[chain[:1]]), 2, 1)
    add(figure, star.update(x=[kept], y=errors[lengths == kept]), 2, 2)
    cursor = add(figure, dot, 2, 2)
    name_axes(figure, 1, 2, axis_title, "Share of the band's variance")
    name_axes(figure, 2, 1, axis_title, f"1 − {plain(measure)}")
    name_axes(figure, 2, 2, "Bands in the chain", f"1 − {plain(measure)}")
    lowest = np.log10(np.nanmin(shares[np.arange(len(chain)), chain], initial=1)) - 2
    ticks = {"dtick": int(np.ceil(-lowest / 6)), "exponentformat": "power"}
    figure.update_yaxes(type="log", range=[lowest, 0.3], row=1, col=2, **ticks)
    figure.update_yaxes(type="log" if errors.min() > 0 else "linear", row=2, col=2)
    figure.update_layout(showlegend=False)

    def frame(step: int) -> Frame:
        band, here = chain[step], lengths == step + 1
        if step == 0:
            caption = f"A chain grows from every band. The best one starts at {labels[band]}."
        else:
            caption = (
                f"Link {step + 1} is {labels[band]}, the band that the chain so far explains "
                f"least: {unexplained[step, band]:.2g} of its variance is left."
            )
        if here.any():
            caption += f" The cross-validated {measure} is now {1 - errors[here][0]:.4f}."
        if step + 1 == kept:
            caption += " No other start or length does better, so these bands are chosen."
        so_far = chain[: step + 1]
        numbers = [str(link + 1) for link in range(step + 1)]
        moving: Changes = {
            links: {**on_mean_spectrum(trace, so_far), "text": numbers},
            curve: broken_at_gaps(axis, shares[step]),
            peak: {"x": axis[[band]], "y": shares[step, [band]]},
            cursor: {"x": lengths[here], "y": errors[here]},
        }
        return Frame(caption, moving)

    return Storyboard(figure, len(chain), frame, {"The chosen length": kept - 1})
