"""The panels of an ant colony that takes or leaves each feature.

Each function draws a panel, and returns a function from a step to the data of its moving traces.
"""

from collections.abc import Callable

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis
from bandlab.plots.images import paint, png, rgb
from bandlab.plots.names import tick_text
from bandlab.plots.storyboard import Changes
from bandlab.plots.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    SKY,
    VERMILION,
    add,
    name_axes,
    plain,
)

Moving = Callable[[int], Changes]

_GROUP_COLOURS = (ORANGE, SKY, GREEN, PURPLE)


def add_bars(figure: go.Figure, trace: xr.Dataset, name: str, row: int, col: int) -> Moving:
    """A bar for each feature's ``probability`` or ``pheromone``, coloured by group."""
    values, (tints, titles) = trace[name].to_numpy().astype(np.float32), _tints(trace)
    labels, bars = _feature_names(trace), {}
    for tint, title in enumerate(titles):
        members = np.flatnonzero(tints == tint)
        bar = go.Bar(
            x=members,
            width=0.85,
            name=title,
            marker={"color": _GROUP_COLOURS[tint], "line_width": 0},
            hovertext=labels[members],
            hovertemplate="%{hovertext}: %{y:.2f}<extra></extra>",
            showlegend=name == "probability" and len(titles) > 1,
        )
        bars[add(figure, bar, row, col)] = members
    top = 1.14 if name == "probability" else 1.05 * float(values.max())
    figure.update_yaxes(title_text=name.capitalize(), range=[0, top], row=row, col=col)
    _feature_axis(figure, trace, row, col)
    return lambda step: {bar: {"y": values[step, members]} for bar, members in bars.items()}


def add_best(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> Moving:
    """A mark over each feature of the best subset so far."""
    best = trace["best"].to_numpy()
    marker = {"color": VERMILION, "symbol": "triangle-down", "size": 8}
    marks = go.Scatter(mode="markers", marker=marker, name="best subset", y=[], hoverinfo="skip")
    number = add(figure, marks, row, col)
    return lambda step: {number: {"x": np.flatnonzero(best[step]), "y": [1.07] * best[step].sum()}}


def add_rival(figure: go.Figure, rival: xr.Dataset, row: int, col: int) -> Moving:
    """Another colony's probabilities, as dots among the bars."""
    values = rival["probability"].to_numpy().astype(np.float32)
    name = f"{plain(rival.attrs['method'])}'s probability"
    dots = go.Scatter(mode="markers", marker={"color": BLACK, "size": 4}, name=name)
    number = add(figure, dots, row, col)
    return lambda step: {number: {"y": values[step]}}


def add_ants(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> Moving:
    """A row for each ant, with the features that it took and those that mutation reversed."""
    ants, mutated, mutants, kept = (
        trace[name].to_numpy() for name in ("ants", "mutated", "mutants", "kept")
    )
    tints = _tints(trace)[0]
    colours = rgb(["white", GREY, BLACK, *_GROUP_COLOURS])
    image = go.Image(y0=1, hovertemplate="ant %{y}, feature %{x}<extra></extra>")
    number = add(figure, image, row, col)
    _feature_axis(figure, trace, row, col)
    span = [ants.shape[1] + 0.5, 0.5]
    figure.update_yaxes(title_text="Ant", range=span, scaleanchor=False, row=row, col=col)

    def moving(step: int) -> Changes:
        codes, rows = np.where(ants[step], tints + 3, 0), mutated[step].astype(int)
        flipped = mutants[step] != ants[step, rows]
        codes[rows] = np.where(flipped, 1 + kept[step][:, None], codes[rows])
        return {number: {"source": png(paint(codes, colours))}}

    return moving


def add_mutations(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> Moving:
    """What each mutation did to its ant's score, and so whether it was kept."""
    mutated, kept = trace["mutated"].to_numpy(), trace["kept"].to_numpy()
    before = np.take_along_axis(trace["fitness"].to_numpy(), mutated, axis=1)
    gains = np.nan_to_num(trace["mutant_fitness"].to_numpy() - before, posinf=0, neginf=0)
    places = np.arange(1, mutated.shape[1] + 1)
    bars = go.Bar(x=places, textposition="outside", cliponaxis=False, showlegend=False)
    number = add(figure, bars.update(textfont_size=10, constraintext="none"), row, col)
    name_axes(figure, row, col, "Mutation", "Change in score")
    reach = 1.6 * float(np.quantile(np.abs(gains), 0.98)) or 0.01
    figure.update_yaxes(range=[-reach, reach], zeroline=True, zerolinecolor=GREY, row=row, col=col)
    figure.update_xaxes(range=[0.4, len(places) + 0.6], tick0=1, tickformat="d", row=row, col=col)

    def moving(step: int) -> Changes:
        outcomes = zip(mutated[step], kept[step], strict=True)
        text = [f"ant {ant + 1}<br>{'kept' if won else 'undone'}" for ant, won in outcomes]
        colours = np.where(kept[step], BLACK, GREY).tolist()
        return {number: {"y": gains[step].round(4), "text": text, "marker.color": colours}}

    return moving


def add_progress(
    figure: go.Figure, trace: xr.Dataset, row: int, col: int, leading: bool = True
) -> Moving:
    """The best score so far, as the search itself measures it."""
    rounds, best = trace["iteration"].to_numpy(), trace["best_value"].to_numpy().round(6)
    colour, name = BLUE if leading else BLACK, plain(trace.attrs["method"])
    line = {"color": colour, "shape": "hv", "dash": "solid" if leading else "dot"}
    add(figure, go.Scatter(x=rounds, y=best, mode="lines", line=line, name=name), row, col)
    dot = go.Scatter(mode="markers", marker={"color": colour, "size": 9}, showlegend=False)
    number = add(figure, dot.update(name=name), row, col)
    name_axes(figure, row, col, "Round", plain(trace.attrs["criterion"]))
    return lambda step: {number: {"x": rounds[[step]], "y": best[[step]]}}


def _tints(trace: xr.Dataset) -> tuple[np.ndarray, list[str]]:
    """Each feature's place among the colours, which many groups take in turn, and their titles."""
    codes, groups = pd.factorize(trace["feature_group"].to_numpy())
    n_tints = min(len(groups), len(_GROUP_COLOURS))
    titles = [
        plain(groups[tint]) + (", …" if tint + n_tints < len(groups) else "")
        for tint in range(n_tints)
    ]
    return codes % n_tints, titles


def _feature_names(trace: xr.Dataset) -> np.ndarray:
    if "band_name" in trace.coords:
        return np.array([plain(name) for name in trace["band_name"].to_numpy()])
    return np.array([f"{value:g}" for value in band_axis(trace)[0]])


def _feature_axis(figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> None:
    axis, title = band_axis(trace)
    places = np.arange(0, len(axis), -(-len(axis) // 8))
    figure.update_xaxes(
        title_text="Feature number" if "band_name" in trace.coords else title,
        range=[-0.5, len(axis) - 0.5],
        tickvals=places,
        ticktext=[tick_text(value) for value in axis[places]],
        showgrid=False,
        row=row,
        col=col,
    )
