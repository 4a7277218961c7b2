"""Clusters as points and as maps, and how fast the searches for them converge."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import xarray as xr
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist

from bandlab.plots.geometry import segments
from bandlab.plots.images import class_colours, paint, picture, pixel_axes, preview, rgb
from bandlab.plots.style import (
    BLACK,
    BLUE,
    GREEN,
    LEGEND_BELOW,
    ORANGE,
    PALE,
    VERMILION,
    add,
    name_axes,
    panels,
    plain,
)

_LINES = {
    "ABC": (BLUE, "solid"),
    "GA": (ORANGE, "dash"),
    "DE": (GREEN, "dot"),
    "PSO": (VERMILION, "dashdot"),
}


def method_line(method: str) -> dict[str, Any]:
    """A method's colour and dashes, the same in every figure."""
    return dict(zip(("color", "dash"), _LINES.get(method, (BLACK, "solid")), strict=True))


def cluster_colours(n_clusters: int) -> list[str]:
    return class_colours(None, np.arange(n_clusters))


def spokes(points: np.ndarray, sets: dict[str, np.ndarray], x: str, y: str) -> go.Figure:
    """Points in a plane, each joined to its nearest centre: a panel for each set of centres."""
    distances = [cdist(points, centres) for centres in sets.values()]
    titles = [
        f"{plain(title)}: cost {each.min(axis=1).sum():,.0f}"
        for title, each in zip(sets, distances, strict=True)
    ]
    figure = panels(1, len(sets), titles, height=360, horizontal_spacing=0.13)
    for col, (centres, each) in enumerate(zip(sets.values(), distances, strict=True), start=1):
        labels, colours = each.argmin(axis=1), np.array(cluster_colours(len(centres)))
        line = {"color": PALE, "width": 1}
        figure.add_scatter(**segments(points, centres[labels]), line=line, row=1, col=col)
        for places, marker in (
            (points, {"color": colours[labels], "size": 5}),
            (centres, {"color": colours, "size": 14, "line": {"color": BLACK, "width": 1.5}}),
        ):
            add(
                figure,
                go.Scatter(x=places[:, 0], y=places[:, 1], mode="markers", marker=marker),
                1,
                col,
            )
        name_axes(figure, 1, col, plain(x), plain(y))
    return figure.update_traces(name="", showlegend=False)


def cluster_maps(maps: dict[str, Any], columns: int = 3) -> go.Figure:
    """Images of cluster numbers side by side, by title. A negative number is no-data."""
    columns = min(columns, len(maps))
    rows = -(-len(maps) // columns)
    titles = [plain(title) for title in maps]
    grid = {"horizontal_spacing": 0.03, "vertical_spacing": 0.32 / rows}
    figure = panels(rows, columns, titles, height=40 + 280 * rows, **grid)
    for place, labels in enumerate(maps.values()):
        row, col = place // columns + 1, place % columns + 1
        small, stride = preview(xr.DataArray(labels))
        colours = rgb(cluster_colours(int(small.max()) + 1))
        add(figure, picture(paint(small.to_numpy(), colours), stride), row, col)
        pixel_axes(figure, row, col)
        if col > 1:
            figure.update_yaxes(title_text=None, showticklabels=False, row=row, col=col)
    return figure


def in_like_order(centres: np.ndarray, model: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The centres, ordered so that each takes the place of the one like it in ``model``."""
    return centres[linear_sum_assignment(cdist(model * weights, centres * weights))[1]]


def convergence_curves(curves: xr.DataArray, columns: int = 2) -> go.Figure:
    """A panel for each ``problem``, with each ``method``'s quartiles of cost over ``seed``."""
    problems = curves["problem"].to_numpy()
    columns = min(columns, len(problems))
    rows = -(-len(problems) // columns)
    grid = {"horizontal_spacing": 0.12, "vertical_spacing": 0.36 / rows}
    figure = panels(rows, columns, list(map(plain, problems)), height=110 + 250 * rows, **grid)
    x = curves["evaluations"].to_numpy()
    for place, problem in enumerate(problems):
        cell = place // columns + 1, place % columns + 1
        for method in curves["method"].to_numpy():
            runs = curves.sel({"problem": problem, "method": method}).dropna("seed")
            low, middle, high = runs.quantile([0.25, 0.5, 0.75], "seed").to_numpy()
            line = method_line(method)
            group = {"legendgroup": method, "mode": "lines", "name": method}
            outline = {"x": np.r_[x, x[::-1]], "y": np.r_[low, high[::-1]], "line_width": 0}
            fill = {"fill": "toself", "fillcolor": line["color"], "opacity": 0.15}
            add(figure, go.Scatter(**outline, **fill, **group, showlegend=False), *cell)
            add(figure, go.Scatter(x=x, y=middle, line=line, **group, showlegend=not place), *cell)
        name_axes(figure, *cell, "Evaluations", "Cost")
    return figure.update_xaxes(type="log", dtick=1).update_layout(legend=LEGEND_BELOW, margin_b=84)
