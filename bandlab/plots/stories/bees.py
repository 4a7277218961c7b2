"""A bee colony's search for cluster centres, phase by phase within each cycle."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.plots.centres import CentrePanels
from bandlab.plots.geometry import segments
from bandlab.plots.storyboard import Changes, Frame, Storyboard
from bandlab.plots.style import BLACK, GREEN, GREY, PALE, SKY, VERMILION, add, panels
from bandlab.search.bees import EMPLOYED, ONLOOKERS, chances

SCOUT = 2
_NOWHERE = np.empty((0, 2))
_KEPT = {"color": GREEN, "symbol": "triangle-down", "size": 9}
_DROPPED = {"color": VERMILION, "symbol": "x-thin", "size": 6, "line_color": VERMILION}


class _Phase(NamedTuple):
    """One step. ``flights`` has each bee's source, that source's cost, and its trial's cost."""

    words: str
    costs: np.ndarray
    flights: np.ndarray
    failures: np.ndarray
    move: np.ndarray | None = None
    move_kept: bool = True
    onlookers: np.ndarray | None = None
    leaving: int = -1


def storyboard(
    trace: xr.Dataset,
    data: xr.Dataset | None = None,
    *,
    bands: tuple[int, int] | None = None,
    rivals: Sequence[xr.Dataset] = (),
) -> Storyboard:
    """``bands`` are the two to plot, as positions in the trace; ``rivals`` join the race."""
    history = _History(trace)
    shared = CentrePanels(trace, data, history.leaders, history.evaluations, bands, rivals)
    figure, cells = _grid(shared.titles)
    shared.draw(figure, cells)
    hive = _HivePanels(figure, history, cells[0], shared.bands)

    def frame(step: int) -> Frame:
        if step == shared.n_steps - 1:
            return Frame(shared.ending(), shared.at(step) | hive.at(history.at_rest(-1, "")))
        phase = history.phase(step)
        return Frame(phase.words + shared.news(step), shared.at(step) | hive.at(phase))

    scouting = np.flatnonzero(history.scouts >= 0)
    landmarks = {"First scout": 3 * int(scouting[0])} if len(scouting) else {}
    # An animation that skips steps still shows the first cycles whole.
    return Storyboard(figure, shared.n_steps, frame, landmarks, range(min(10, shared.n_steps)))


def _grid(titles: list[str]) -> tuple[go.Figure, list[tuple[int, int]]]:
    """The hive's three panels down the left, and the centres' panels beside them."""
    plane, spectra, race, *image = titles
    third, half = {"rowspan": 2}, {"rowspan": 3}
    specs = [
        [third, half, half] if image else [third, {**half, "colspan": 2}, None],
        [None] * 3,
        [third, None, None],
        [None, half, half],
        [third, None, None],
        [None] * 3,
    ]
    names = ["Sources and trials", plane, *image, "The roulette", race, spectra, "Failure counters"]
    grid = {"specs": specs, "horizontal_spacing": 0.095, "vertical_spacing": 0.15}
    return panels(6, 3, names, height=740, **grid), [(1, 2), (4, 3), (4, 2), (1, 3)]


class _History:
    """The trace as steps: the first sources, then three phases for each recorded cycle."""

    def __init__(self, trace: xr.Dataset) -> None:
        self.limit = int(trace.attrs["limit"])
        self.scouts, self.failures = trace["scout"].to_numpy(), trace["failures"].to_numpy()
        self.costs = -trace["source_values"].to_numpy()
        self.flights = trace["flights"].to_numpy() * np.array([1, -1, -1])[:, None]
        self._cycles, self._places = trace["iteration"].to_numpy(), trace["places"].to_numpy()
        self._scout_moves = trace["scout_move"].to_numpy()
        self._least = -trace["leader_value"].to_numpy()
        leaders = np.concatenate([self._places[:, :, -1], trace["best"].values[:, None]], axis=1)
        self.leaders = leaders.reshape(-1, *leaders.shape[2:])[SCOUT:]
        at_end = trace["evaluations"].to_numpy()
        before_scout = at_end - (self.scouts >= 0)
        by_phase = [before_scout - self.costs.shape[1], before_scout, at_end]
        self.evaluations = np.column_stack(by_phase).ravel()[SCOUT:]

    def phase(self, step: int) -> _Phase:
        row, phase = divmod(step + SCOUT, 3)
        if step == 0:
            words = (
                f"{self.costs.shape[1]} food sources are drawn at random. Each is a whole set of "
                f"centres, and the best costs {self.costs[0].min():,.6g}."
            )
            return self.at_rest(0, words)
        return self._scouting(row) if phase == SCOUT else self._foraging(row, phase)

    def at_rest(self, row: int, words: str) -> _Phase:
        return _Phase(words, self.costs[row], np.empty((3, 0)), self.failures[row, ONLOOKERS])

    def _foraging(self, row: int, phase: int) -> _Phase:
        sources, before, tried = flights = self.flights[row, phase]
        costs, onlookers = self.flights[row, EMPLOYED, 1], None
        opening = "employed bees: each tried a step from its own source"
        if phase == ONLOOKERS:
            costs = self.flights[row, EMPLOYED, 1:].min(axis=0)
            onlookers = np.bincount(sources.astype(int), minlength=len(costs))
            opening = (
                f"onlookers: a roulette that favours cheap sources sent them to "
                f"{np.count_nonzero(onlookers)} of the {len(costs)} sources"
            )
        kept, best = tried < before, tried.argmin()
        words = (
            f"Cycle {self._cycles[row]}, {opening}. Trials kept, because they cost less than their "
            f"source: {kept.sum()}. Dropped, and counted as failures: {(~kept).sum()}. "
            f"The least cost so far is {self._least[row, phase]:,.6g}."
        )
        move = self._places[row, phase, :2]
        return _Phase(words, costs, flights, self.failures[row, phase], move, kept[best], onlookers)

    def _scouting(self, row: int) -> _Phase:
        source, failures = int(self.scouts[row]), self.failures[row, ONLOOKERS]
        opening = f"Cycle {self._cycles[row]}, scouts:"
        if source < 0:
            words = (
                f"{opening} none leaves, because the longest run of failures, {failures.max()}, "
                f"is not over the limit of {self.limit}."
            )
            return self.at_rest(row, words)
        words = (
            f"{opening} source {source} has failed {failures[source]} times in a row, over the "
            f"limit of {self.limit}, so its bee leaves for a random place, which costs "
            f"{self.costs[row, source]:,.6g}. The best centres so far are remembered."
        )
        return self.at_rest(row, words)._replace(move=self._scout_moves[row], leaving=source)


class _HivePanels:
    """The sources' costs and trials, the roulette, the counters, and one bee's move."""

    def __init__(
        self, figure: go.Figure, history: _History, plane: tuple[int, int], bands: list[int]
    ) -> None:
        self._bands = bands
        sources = np.arange(history.costs.shape[1])
        thin = {"mode": "lines", "showlegend": False, "hoverinfo": "skip"}
        self._costs = add(figure, _bars(sources, PALE, "Source's cost"), 1, 1)
        self._kept = add(figure, go.Scatter(mode="markers", marker=_KEPT, name="Trial kept"), 1, 1)
        dropped = go.Scatter(mode="markers", marker=_DROPPED, name="Trial dropped")
        self._dropped = add(figure, dropped.update(marker_line_width=1.5), 1, 1)
        self._chances = add(figure, _bars(sources, SKY, "Onlookers expected"), 3, 1)
        came = go.Scatter(
            mode="markers", marker={"color": BLACK, "size": 5}, name="Onlookers who came"
        )
        self._came = add(figure, came, 3, 1)
        self._failures = add(figure, _bars(sources, GREY, "Failures", showlegend=False), 5, 1)
        edges = [-1, len(sources)]
        limit = go.Scatter(x=edges, y=[history.limit] * 2, line={"color": VERMILION, "dash": "dot"})
        add(figure, limit.update(thin), 5, 1)
        move = go.Scatter(mode="lines+markers", line_width=2, name="Best trial's or scout's move")
        arrows = {"symbol": "arrow", "angleref": "previous", "size": 10}
        self._move = add(figure, move.update(marker=arrows), *plane)
        busiest = max(np.bincount(row.astype(int)).max() for row in history.flights[1:, 1, 0])
        dearest = max(history.costs.max(), np.percentile(history.flights[1:, :, 2], 99))
        heights = {
            1: ("Cost", [0, 1.05 * dearest]),
            3: ("Onlookers", [0, busiest + 0.5]),
            5: ("Failures", [0, 1.1 * history.failures.max() + 1]),
        }
        for row, (title, extent) in heights.items():
            figure.update_xaxes(title_text="Source", range=edges, row=row, col=1)
            figure.update_yaxes(title_text=title, range=extent, row=row, col=1)
        figure.update_layout(barmode="overlay")

    def at(self, phase: _Phase) -> Changes:
        sources, before, tried = phase.flights
        kept, numbers = tried < before, np.arange(len(phase.costs))
        onlookers = np.zeros(0) if phase.onlookers is None else phase.onlookers
        ends = (_NOWHERE, _NOWHERE) if phase.move is None else phase.move[..., self._bands]
        colour = BLACK if phase.leaving >= 0 else GREEN if phase.move_kept else VERMILION
        leaving = numbers == phase.leaving
        return {
            self._costs: {
                "y": phase.costs,
                "marker.color": np.where(leaving, BLACK, PALE).tolist(),
            },
            self._kept: {"x": sources[kept], "y": tried[kept]},
            self._dropped: {"x": sources[~kept], "y": tried[~kept]},
            self._chances: {"y": chances(-phase.costs) * len(numbers)},
            self._came: {"x": np.flatnonzero(onlookers), "y": onlookers[onlookers > 0]},
            self._failures: {
                "y": phase.failures,
                "marker.color": np.where(leaving, BLACK, GREY).tolist(),
            },
            self._move: {**segments(*ends), "line.color": colour, "marker.color": colour},
        }


def _bars(sources: np.ndarray, colour: str, name: str, **style: object) -> go.Bar:
    return go.Bar(x=sources, marker={"color": colour, "line_width": 0}, name=name, **style)
