"""A comparison's scores, and the chosen bands with their stability."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis, band_labels
from bandlab.evaluation.results import ALL, BASELINES, EVEN, RANDOM
from bandlab.evaluation.summary import plain_name, summarise
from bandlab.plots.names import SLANTED, SLANTED_ROOM, short, value_title
from bandlab.plots.spectrum import broken_at_gaps, spectrum_line
from bandlab.plots.style import (
    BLACK,
    BLUE,
    GREY,
    PALE,
    PALETTE,
    SYMBOLS,
    VERMILION,
    new_figure,
    panels,
    plain,
)

_BASELINE_LOOKS = {
    EVEN: (GREY, "square-open", "dash"),
    RANDOM: (GREY, "circle-open", "dot"),
    ALL: (BLACK, "diamond-open", "dashdot"),
}
_MOST_NAMED_BANDS = 40

#: The trace of :func:`bands_figure` that a click lands on.
CLICKABLE = 0


def score_figure(result: xr.Dataset) -> go.Figure:
    """Score against band count with 95% intervals or, for a single count, a row for each method."""
    table = summarise(result)
    percent = result.attrs["kind"] == "classes"
    scale, digits = (100, ".1f") if percent else (1, ".4f")
    title = f"{result['score'].attrs['long_name']} on held-out samples{' (%)' if percent else ''}"
    methods = result["method"].to_numpy().tolist()
    single = result.sizes["n_bands"] == 1
    across = table.drop(ALL, errors="ignore")["n_selected"]
    figure = new_figure(height=130 + 44 * len(methods) if single else 420)
    for place, method in enumerate(methods):
        rows = table.loc[method].sort_values("n_selected")
        own = (PALETTE[place % len(PALETTE)], SYMBOLS[place % len(SYMBOLS)], "solid")
        colour, symbol, dash = _BASELINE_LOOKS.get(method, own)
        trace = go.Scatter(
            name=plain(plain_name(method)),
            mode="lines+markers",
            marker={"color": colour, "symbol": symbol, "size": 9},
            line={"color": colour, "dash": dash, "width": 1.5 if method in BASELINES else 2.5},
            customdata=np.column_stack([rows["n_selected"], scale * rows["score"]]),
            hovertemplate=f"%{{customdata[0]:.4~g}} bands: %{{customdata[1]:{digits}}}",
        )
        scores, bars = scale * rows["score"].to_numpy(), _bars(rows, scale, colour)
        if single:
            trace.update(x=scores, y=[place], error_x=bars)
        elif method == ALL:
            trace.update(x=[across.min(), across.max()], y=scores[:2], mode="lines")
        else:
            # Side by side, so that the bars at one count do not hide each other.
            shift = 0.008 * np.ptp(across.to_numpy()) * (place - (len(methods) - 2) / 2)
            trace.update(x=rows["n_selected"].to_numpy() + shift, y=scores, error_y=bars)
        figure.add_trace(trace)
    if single:
        names = [trace.name for trace in figure.data]
        ticks = {"tickvals": list(range(len(names))), "ticktext": names, "automargin": True}
        rows_down = {**ticks, "range": [len(names) - 0.5, -0.5]}
        return figure.update_layout(xaxis_title=title, yaxis=rows_down, showlegend=False)
    counts = {"title": "Number of bands", "tickvals": np.unique(across.round())}
    return figure.update_layout(xaxis=counts, yaxis_title=title)


def _bars(rows: pd.DataFrame, scale: float, colour: str) -> dict | None:
    if "low" not in rows:
        return None
    return {
        "array": scale * (rows["high"] - rows["score"]).to_numpy(),
        "arrayminus": scale * (rows["score"] - rows["low"]).to_numpy(),
        "color": colour,
        "thickness": 1,
        "width": 3,
    }


def bands_figure(along_bands: xr.Dataset) -> go.Figure:
    """The chosen bands on the median spectrum, above how often each place was chosen."""
    axis, axis_title = band_axis(along_bands)
    low, middle, high = along_bands["spread"].to_numpy()
    usable, selected = (along_bands[name].to_numpy() for name in ("usable", "selected"))
    titles = ["The chosen bands on the median spectrum, and the range of 90% of the samples"]
    if stable := "stability" in along_bands:
        near = along_bands["stability"].attrs["neighbour_distance"] > 0
        titles.append(f"Stability: splits that chose this band{' or a near neighbour' * near}")
    heights = [0.72, 0.28][: len(titles)]
    layout = {"shared_xaxes": True, "row_heights": heights, "vertical_spacing": 0.11}
    figure = panels(len(titles), 1, titles, height=450 if stable else 340, **layout)
    labels = [short(label) for label in band_labels(along_bands)]
    unseen = {"mode": "markers", "marker": {"color": BLUE, "opacity": 0}}
    figure.add_scatter(x=axis, y=np.nan_to_num(middle), text=labels, hoverinfo="text", **unseen)
    quiet = {"hoverinfo": "skip"}
    figure.add_scatter(
        **_ribbon(axis, low, high), fill="toself", fillcolor=PALE, mode="none", **quiet
    )
    figure.add_trace(
        spectrum_line(axis, middle, line={"color": GREY, "width": 1, "dash": "dot"}, **quiet)
    )
    allowed = np.where(usable, middle, np.nan)
    figure.add_trace(spectrum_line(axis, allowed, line={"color": BLUE, "width": 1.5}, **quiet))
    marker = {"color": VERMILION, "size": 11, "line": {"color": "white", "width": 1}}
    figure.add_scatter(x=axis[selected], y=middle[selected], mode="markers", marker=marker, **quiet)
    rule = {"type": "line", "yref": "y domain", "y0": 0, "y1": 1, "opacity": 0.35, "layer": "below"}
    rules = [
        {**rule, "x0": x, "x1": x, "line": {"color": VERMILION, "width": 1}} for x in axis[selected]
    ]
    quantity = value_title(along_bands["spread"])
    figure.update_layout(shapes=rules, showlegend=False, hovermode="x", yaxis_title=quantity)
    if stable:
        shares = 100 * along_bands["stability"].to_numpy()
        width = np.median(np.diff(np.unique(axis))) if np.ptp(axis) else 1
        bars = {"marker": {"color": BLUE, "line_width": 0}, "width": width}
        figure.add_bar(
            x=axis, y=shares, hovertemplate="%{y:.0f}%<extra></extra>", row=2, col=1, **bars
        )
        figure.update_yaxes(title_text="Splits (%)", range=[0, 105], row=2, col=1)
    figure.update_xaxes(showgrid=False).update_xaxes(title_text=axis_title, row=len(titles), col=1)
    if "wavelength" not in along_bands.coords and "band_name" in along_bands.coords:
        named = selected | (len(axis) <= _MOST_NAMED_BANDS)
        ticks = {"tickvals": axis[named], "ticktext": np.array(labels)[named], "automargin": True}
        figure.update_xaxes(title_text="Feature", row=len(titles), col=1, **ticks, **SLANTED)
        figure.layout.height += SLANTED_ROOM
    return figure


def _ribbon(axis: np.ndarray, low: np.ndarray, high: np.ndarray) -> dict[str, np.ndarray]:
    """A closed outline round each unbroken stretch between two spectra."""
    lower, upper = broken_at_gaps(axis, low), broken_at_gaps(axis, high)
    x, y = [], []
    for run in np.ma.clump_unmasked(np.ma.masked_invalid(lower["y"])):
        x += [*lower["x"][run], *lower["x"][run][::-1], np.nan]
        y += [*lower["y"][run], *upper["y"][run][::-1], np.nan]
    return {"x": np.array(x), "y": np.array(y)}
