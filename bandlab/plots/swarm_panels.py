"""Panels for a population of subsets, a bulletin board, a pheromone matrix and an ant's path."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis
from bandlab.plots.geometry import padded, uprights
from bandlab.plots.images import png, shade
from bandlab.plots.spectrum import broken_at_gaps
from bandlab.plots.storyboard import Changes
from bandlab.plots.style import (
    BLACK,
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PALE,
    PURPLE,
    VERMILION,
    add,
    name_axes,
)
from bandlab.search.fish import BEHAVIOURS

_BEHAVIOUR_MARKS = {
    "swarm": {"color": PURPLE, "symbol": "square"},
    "follow": {"color": GREEN, "symbol": "diamond"},
    "forage": {"color": BLUE, "symbol": "circle"},
    "random": {"color": ORANGE, "symbol": "x"},
}
_MATRIX_SIDE = 100
_LEAST_ODDS = 1e-4


def _wavelength_panel(figure: go.Figure, trace: xr.Dataset, row: int, y_title: str) -> np.ndarray:
    axis, title = band_axis(trace)
    name_axes(figure, row, 1, title, y_title)
    figure.update_xaxes(range=padded(axis, 0.02), row=row, col=1)
    return axis


class PopulationPanel:
    """A row for each member over the mean spectrum; the band that a fish just took is marked."""

    def __init__(self, figure: go.Figure, trace: xr.Dataset, row: int) -> None:
        self._members, are_fish = trace["members"].to_numpy(), "behaviour" in trace
        n_members = self._members.shape[1]
        self._rows = np.arange(1, n_members + 1)
        self._axis = _wavelength_panel(figure, trace, row, "Fish" if are_fish else "Member")
        mean = trace["mean_spectrum"].to_numpy()
        backdrop = broken_at_gaps(self._axis, (mean - mean.min()) / (np.ptp(mean) or 1) * n_members)
        line = {"mode": "lines", "hoverinfo": "skip"}
        style = {"line": {"color": PALE, "width": 4}, "name": "mean spectrum"}
        add(figure, go.Scatter(**backdrop, **line, **style), row, 1)
        held = go.Scatter(**line, line={"color": GREY, "width": 2}, name="band held")
        self._held = add(figure, held, row, 1)
        self._users: dict[int, np.ndarray] = {}
        for behaviour, look in _BEHAVIOUR_MARKS.items() if are_fish else ():
            marks = go.Scatter(mode="markers", marker={**look, "size": 7}, name=behaviour)
            used = trace["behaviour"].to_numpy() == BEHAVIOURS.index(behaviour)
            self._users[add(figure, marks, row, 1)] = used
        figure.update_yaxes(range=[-0.5, n_members + 1], showgrid=False, row=row, col=1)

    def at(self, index: int) -> Changes:
        places, rows = self._axis[self._members[index]], self._rows[:, None]
        traces: Changes = {self._held: uprights(places, rows - 0.4, rows + 0.4)}
        for number, used in self._users.items():
            # A point off the axes keeps an unused behaviour in the legend.
            x = np.append(places[used[index], -1], self._axis[0])
            y = np.append(self._rows[used[index]], -9)
            traces[number] = {"x": x.astype(np.float32), "y": y.astype(np.float32)}
        return traces


class BoardPanel:
    """The best subsets, a row each, with their values."""

    def __init__(self, figure: go.Figure, trace: xr.Dataset, row: int) -> None:
        self._axis = _wavelength_panel(figure, trace, row, "Rank")
        line = {"mode": "lines", "hoverinfo": "skip", "showlegend": False}
        self._all = add(figure, go.Scatter(**line, line={"color": BLACK, "width": 3}), row, 1)
        self._lit = add(figure, go.Scatter(**line, line={"color": VERMILION, "width": 4}), row, 1)
        words = {"mode": "text", "textposition": "middle right", "cliponaxis": False}
        self._values = add(figure, go.Scatter({**line, **words}, textfont_size=11), row, 1)
        self._edge = self._axis.max() + 0.019 * np.ptp(self._axis)
        figure.update_yaxes(range=[trace.sizes["rank"] + 0.6, 0.4], dtick=1, row=row, col=1)

    def at(self, board: np.ndarray, values: np.ndarray, lit: int = 0) -> Changes:
        filled = ~np.isnan(values)
        places, ranks = self._axis[board[filled]], np.flatnonzero(filled)[:, None] + 1
        return {
            self._all: uprights(places, ranks - 0.3, ranks + 0.3),
            self._lit: uprights(places[lit], ranks[lit] - 0.4, ranks[lit] + 0.4),
            self._values: {
                "x": np.full(len(ranks), self._edge),
                "y": ranks.ravel(),
                "text": [f" {value:.4f}" for value in values[filled]],
            },
        }


class PheromonePanel:
    """The matrix on wavelength axes. A square shows the strongest edge among its bands."""

    def __init__(self, figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> None:
        axis, title = band_axis(trace)
        centres = axis[:: -(-len(axis) // trace.sizes["cell"])]
        self._side = min(_MATRIX_SIDE, len(centres))
        low, step = centres.min(), np.ptp(centres) / max(self._side - 1, 1) or 1
        square = np.round((centres - low) / step).astype(int)
        self._squares = (square[:, None] * self._side + square).ravel()
        image = go.Image(x0=low, y0=low, dx=step, dy=step, hoverinfo="x+y", name="")
        self._image = add(figure, image, row, col)
        domain = figure.get_subplot(row, col).yaxis.domain
        bar = {"title": "log₁₀ τ", "thickness": 10, "len": domain[1] - domain[0], "ypad": 0}
        bar |= {"y": domain[0], "yanchor": "bottom", "x": 0.95, "outlinewidth": 0}
        scale = {"color": [0], "cmin": 0, "colorscale": "Viridis", "colorbar": bar, "opacity": 0}
        key = go.Scatter(x=[low], y=[low], marker=scale, showlegend=False, hoverinfo="skip")
        self._key = add(figure, key, row, col)
        name_axes(figure, row, col, title, title)
        span = {"range": [low - step / 2, centres.max() + step / 2], "constrain": "domain"}
        figure.update_xaxes(**span, showgrid=False, constraintoward="right", row=row, col=col)
        figure.update_yaxes(**span, showgrid=False, row=row, col=col)

    def at(self, log_pheromone: np.ndarray, top: float) -> Changes:
        """``top`` is the natural logarithm of the τ that gets the brightest colour."""
        squares = np.full(self._side**2, -1.0, dtype=np.float32)
        np.maximum.at(squares, self._squares, log_pheromone.ravel())
        shares = np.where(squares < 0, np.nan, squares / top).reshape(self._side, -1)
        return {
            self._image: {"source": png(shade(shares, "Viridis"))},
            self._key: {"marker.cmax": round(float(top / np.log(10)), 3)},
        }


class AntPanel:
    """The chance of each band in one ant's draw, with its path so far strung above."""

    def __init__(self, figure: go.Figure, trace: xr.Dataset, row: int) -> None:
        self._axis = _wavelength_panel(figure, trace, row, "Chance of being drawn")
        quiet = {"showlegend": False, "name": ""}
        odds = go.Scatter(mode="lines", line={"color": BLUE, "width": 2}, **quiet)
        self._odds = add(figure, odds, row, 1)
        look = {"line": {"color": GREY, "width": 1}, "marker": {"color": BLACK, "size": 6}}
        path = go.Scatter(mode="lines+markers", hoverinfo="x", **look, **quiet)
        self._path = add(figure, path, row, 1)
        taken = go.Scatter(mode="markers", marker={"color": VERMILION, "size": 10}, **quiet)
        self._taken = add(figure, taken, row, 1)
        self._heights = 10 ** np.linspace(2.4, 0.35, trace.sizes["place"])
        ticks = {"tickvals": [_LEAST_ODDS, 1e-3, 1e-2, 0.1, 1, 25], "row": row, "col": 1}
        labels = ["0.01%", "0.1%", "1%", "10%", "100%", "path"]
        figure.update_yaxes(type="log", range=[-4, 2.6], ticktext=labels, **ticks)

    def at(self, path: np.ndarray, odds: np.ndarray | None) -> Changes:
        """``path`` ends with the band that was taken against these odds."""
        places, heights = self._axis[path], self._heights[: len(path)]
        traces: Changes = {
            self._path: {"x": places, "y": heights},
            self._odds: {"x": [], "y": []},
            self._taken: {"x": [], "y": []},
        }
        if odds is not None:
            seen, chance = odds > _LEAST_ODDS, max(float(odds[path[-1]]), _LEAST_ODDS)
            traces[self._odds] = uprights(self._axis[seen], _LEAST_ODDS, odds[seen])
            traces[self._taken] = {"x": places[[-1, -1]], "y": [chance, heights[-1]]}
        return traces
