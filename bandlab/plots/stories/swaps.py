"""The recommended selector: bands are added one by one, and then swapped for better ones."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis, band_labels
from bandlab.plots.geometry import padded
from bandlab.plots.spectrum import add_mean_spectrum, broken_at_gaps, on_mean_spectrum
from bandlab.plots.storyboard import Frame, Storyboard
from bandlab.plots.style import BLACK, BLUE, GREEN, GREY, VERMILION, add, name_axes, panels, plain

_MOST_NAMED = 4


def storyboard(trace: xr.Dataset, data: xr.Dataset | None = None) -> Storyboard:
    steps, chosen, errors, gains = (
        trace[name].to_numpy() for name in ("step", "chosen", "error", "gain")
    )
    axis, axis_title = band_axis(trace)
    figure = _panels(counted="count_error" in trace)
    markers = add_mean_spectrum(figure, trace, 1, 1)
    figure.update_traces(showlegend=True, selector=markers)
    figure.update_yaxes(title_text="Mean value", row=1, col=1)
    ring = {"symbol": "circle-open", "color": GREEN, "size": 17, "line_width": 2.5}
    joined = add(figure, go.Scatter(mode="markers", marker=ring, name="Just in"), 1, 1)
    cross = {"symbol": "x", "color": BLACK, "size": 9}
    left = add(figure, go.Scatter(mode="markers", marker=cross, name="Just out"), 1, 1)
    _mark_limits(figure, trace)

    line = {"color": BLUE, "width": 1.5}
    profile = add(figure, go.Scatter(mode="lines", line=line, showlegend=False), 2, 1)
    pick = add(figure, go.Scatter(mode="markers", marker=ring, showlegend=False), 2, 1)
    name_axes(figure, 2, 1, axis_title, "Gain ÷ the largest gain")
    figure.update_yaxes(range=[-0.05, 1.12], row=2, col=1)
    figure.update_xaxes(range=padded(axis, 0.03), col=1)

    curve = go.Scatter(x=steps, y=errors, mode="lines+markers", line=line, showlegend=False)
    add(figure, curve.update(marker_size=4), 1, 2)
    dot = go.Scatter(mode="markers", marker={"color": VERMILION, "size": 10}, showlegend=False)
    cursor = add(figure, dot, 1, 2)
    name_axes(figure, 1, 2, "Step", plain(trace.attrs["criterion"]))
    _fit_scale(figure, errors, row=1)
    if "count_error" in trace:
        _add_counts(figure, trace)

    def frame(step: int) -> Frame:
        before = chosen[step - 1] if step else np.zeros_like(chosen[0])
        came, went = chosen[step] & ~before, before & ~chosen[step]
        gain = gains[step] / (np.nan_to_num(gains[step]).max() or 1)
        moving = {
            markers: on_mean_spectrum(trace, chosen[step]),
            joined: on_mean_spectrum(trace, came),
            left: on_mean_spectrum(trace, went),
            profile: broken_at_gaps(axis, gain),
            pick: {"x": axis[came], "y": gain[came]},
            cursor: {"x": steps[[step]], "y": errors[[step]]},
        }
        return Frame(_caption(trace, step, came, went), moving)

    landmarks = {"Fully grown": int(chosen.sum(axis=1).argmax()), "Result": len(steps) - 1}
    return Storyboard(figure, len(steps), frame, landmarks)


def _panels(counted: bool) -> go.Figure:
    titles = ["The bands so far", "The error that is searched", "What a band adds to a linear fit"]
    figure = panels(
        2,
        2,
        [*titles, "How many bands are needed"] if counted else titles,
        height=560,
        specs=[[{}, {}], [{}, {}]] if counted else [[{}, {"rowspan": 2}], [{}, None]],
        column_widths=[0.6, 0.4],
        horizontal_spacing=0.11,
        vertical_spacing=0.2,
    )
    return figure.update_layout(legend={"orientation": "h", "x": 0, "y": -0.12})


def _mark_limits(figure: go.Figure, trace: xr.Dataset) -> None:
    looks = {
        "Not allowed": (~trace["allowed"], {"symbol": "line-ns-open", "color": GREY, "size": 7}),
        "Required": (trace["required"], {"symbol": "square-open", "color": BLACK, "size": 14}),
    }
    for name, (bands, marker) in looks.items():
        if bands.any():
            places = on_mean_spectrum(trace, bands.to_numpy())
            add(figure, go.Scatter(**places, mode="markers", marker=marker, name=name), 1, 1)


def _add_counts(figure: go.Figure, trace: xr.Dataset) -> None:
    counts, errors = trace["count"].to_numpy(), trace["count_error"].to_numpy()
    taken, level = counts == int(trace["selected"].sum()), [float(trace["good_enough"])] * 2
    dashes = {"color": GREY, "dash": "dash"}
    for line in (
        go.Scatter(x=counts[[0, -1]], y=level, mode="lines", line=dashes, name="Good enough"),
        go.Scatter(x=counts, y=errors, mode="lines+markers", line_color=BLUE, showlegend=False),
        go.Scatter(x=counts[taken], y=errors[taken], mode="markers", showlegend=False).update(
            marker={"color": VERMILION, "size": 10}
        ),
    ):
        add(figure, line, 2, 2)
    name_axes(figure, 2, 2, "Number of bands", plain(trace["count_error"].attrs["long_name"]))
    _fit_scale(figure, errors, row=2)


def _fit_scale(figure: go.Figure, errors: np.ndarray, row: int) -> None:
    """Errors that fall tenfold or more get a logarithmic axis, or the last steps would lie flat."""
    if errors.max() > 10 * errors.min() > 0:
        figure.update_yaxes(type="log", dtick=1, exponentformat="power", row=row, col=2)


def _caption(trace: xr.Dataset, step: int, came: np.ndarray, went: np.ndarray) -> str:
    labels, errors = np.array(band_labels(trace)), trace["error"].to_numpy()

    def named(bands: np.ndarray) -> str:
        return ", ".join(labels[bands]) if bands.sum() <= _MOST_NAMED else f"{bands.sum()} bands"

    if (came & trace["required"].to_numpy()).any():
        return f"The search starts from what is required: {named(came)}. Error: {errors[0]:.4g}."
    if not went.any():
        return (
            f"In comes {named(came)}, because no allowed band adds more to a linear fit. "
            f"The error is now {errors[step]:.4g}."
        )
    move = "A swap" if went.sum() == 1 else "No single swap helps, so several go at once"
    return (
        f"{move}: {named(went)} out, {named(came)} in. "
        f"It is kept because the error falls from {errors[step - 1]:.4g} to {errors[step]:.4g}."
    )
