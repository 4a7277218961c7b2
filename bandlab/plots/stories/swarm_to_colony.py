"""A fish swarm or a genetic algorithm, the handoff, and an ant colony; or any one of them."""

from collections.abc import Callable
from functools import partial

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_labels
from bandlab.plots.spectrum import add_mean_spectrum, on_mean_spectrum
from bandlab.plots.storyboard import Changes, Frame, Storyboard
from bandlab.plots.style import BLUE, GREY, ORANGE, VERMILION, add, name_axes, panels, plain
from bandlab.plots.subset_map import SubsetMap, has_class_map
from bandlab.plots.swarm_panels import AntPanel, BoardPanel, PheromonePanel, PopulationPanel
from bandlab.search.ants import first_pheromone, pooled_cells
from bandlab.search.fish import BEHAVIOURS, relative_gain

_NO_PATH = np.zeros(0, dtype=int)


def storyboard(trace: xr.Dataset, data: xr.Dataset | None = None) -> Storyboard:
    story = _Story(trace, data)
    steps: list[Callable[[], Frame]] = [partial(story.seeding, i) for i in range(story.n_seeding)]
    handoff, landmarks = range(0), {}
    if story.n_seeding and story.n_tours:
        n_posted = np.count_nonzero(~np.isnan(story.values[story.n_seeding - 1]))
        handoff = range(len(steps), len(steps) + n_posted + 1)
        landmarks = {"Handoff": handoff.start, "Ants": handoff.stop}
        steps += [partial(story.handoff, count) for count in range(len(handoff))]
    for tour in range(story.n_tours):
        steps += [partial(story.move, tour, move) for move in range(trace.sizes["move"])]
        steps.append(partial(story.reward, tour))
    essential = [*handoff, *range(handoff.stop, min(handoff.stop + 4, len(steps)))]
    return Storyboard(story.figure, len(steps), lambda step: steps[step](), landmarks, essential)


class _Story:
    """Boards and their values run along one axis: the first search's rows, then the tours."""

    def __init__(self, trace: xr.Dataset, data: xr.Dataset | None) -> None:
        self.trace, self.labels = trace, band_labels(trace)
        self.arrays = {name: variable.to_numpy() for name, variable in trace.variables.items()}
        self.n_seeding, self.n_tours = (trace.sizes.get(dim, 0) for dim in ("iteration", "tour"))
        self.boards, self.values = (
            np.concatenate([self.arrays[key] for key in (name, f"tour_{name}") if key in trace])
            for name in ("board", "board_value")
        )
        iterations = self.arrays.get("iteration", np.zeros(0, dtype=int))
        tours = iterations[-1:].sum() + self.arrays.get("tour", np.zeros(0, dtype=int))
        self.clock = np.concatenate([iterations, tours])
        best = self.values[:, 0]
        self.gains = np.append(0, relative_gain(best[:-1], best[1:]))
        leaders = self.arrays["band"][self.boards[:, 0]]
        self.map = SubsetMap(data, leaders) if data is not None and has_class_map(data) else None
        self._lay_out()

    def _lay_out(self) -> None:
        swarm = "The fish over the mean spectrum" if "behaviour" in self.trace else "The population"
        rows = [[swarm if self.n_seeding else "The best bands", "The best JM and its gain"]]
        board, class_map = "The bulletin board, with each subset's JM", ""
        if self.map:
            class_map = "The best subset's class map"
        if self.n_tours:
            rows += [[board, "The pheromone"], ["One ant's path, and its odds here", class_map]]
        else:
            rows.append([board, class_map])
        specs: list[list[dict | None]] = [[{} if title else None for title in row] for row in rows]
        specs[0][1] = {"secondary_y": True}
        figure = self.figure = panels(
            len(rows),
            2,
            [title for row in rows for title in row if title],
            height=100 + 255 * len(rows),
            specs=specs,
            column_widths=[0.66, 0.34],
            horizontal_spacing=0.18,
            vertical_spacing=0.32 / len(rows),
        )
        self.population = PopulationPanel(figure, self.trace, 1) if self.n_seeding else None
        self.best = None if self.n_seeding else add_mean_spectrum(figure, self.trace, 1, 1)
        self.ant = AntPanel(figure, self.trace, 3) if self.n_tours else None
        self.pheromone = PheromonePanel(figure, self.trace, 2, 2) if self.n_tours else None
        self.board = BoardPanel(figure, self.trace, 2)
        self.map_trace = self.map.draw(figure, len(rows), 2) if self.map else -1
        self._draw_progress()
        legend = {"orientation": "h", "x": 0, "y": 1, "yanchor": "top", "yref": "container"}
        figure.update_layout(legend=legend, margin_t=64)

    def _draw_progress(self) -> None:
        figure, x, quiet = self.figure, self.clock, {"showlegend": False}
        gain = go.Scatter(x=x, y=self.gains, line={"color": ORANGE, "width": 1}, name="Gain")
        figure.add_trace(gain.update(quiet), 1, 2, secondary_y=True)
        add(figure, go.Scatter(x=x, y=self.values[:, 0], line_color=BLUE, name="JM", **quiet), 1, 2)
        dot = go.Scatter(mode="markers", marker={"color": VERMILION, "size": 9}, name="", **quiet)
        self.cursor = add(figure, dot, 1, 2)
        name_axes(figure, 1, 2, "Iteration", plain(self.trace.attrs["criterion"]))
        figure.update_yaxes(title_font_color=BLUE, row=1, col=2)
        right = {"title": {"text": "Relative gain", "font_color": "#A86F00"}, "showgrid": False}
        figure.update_yaxes(
            right, tickformat=".2~%", tickmode="auto", nticks=4, secondary_y=True, row=1, col=2
        )
        if self.n_seeding and self.n_tours:
            mark = {"line": {"color": GREY, "dash": "dash", "width": 1}, "row": 1, "col": 2}
            label = {"annotation_text": "handoff ", "annotation_position": "left"}
            figure.add_vline(x[self.n_seeding - 1], **label, **mark)

    def _scene(self, row: int, *, lit: int = 0) -> Changes:
        """The panels as they stand at this row of the boards, before any ant is drawn."""
        traces = self.board.at(self.boards[row], self.values[row], lit)
        traces[self.cursor] = {"x": self.clock[[row]], "y": self.values[[row], 0]}
        if self.population:
            traces |= self.population.at(min(row, self.n_seeding - 1))
        if self.best is not None:
            traces[self.best] = on_mean_spectrum(self.trace, self.boards[row, 0])
        if self.map:
            subset = tuple(self.arrays["band"][self.boards[row, 0]].tolist())
            traces[self.map_trace] = {"source": self.map.source(subset)}
        return traces

    def _colony(
        self, log_pheromone: np.ndarray, path: np.ndarray, odds: np.ndarray | None = None
    ) -> Changes:
        if self.ant is None or self.pheromone is None:
            return {}
        top = max(log_pheromone.max(), np.log(1 + self.trace.sizes["rank"]))
        return self.ant.at(path, odds) | self.pheromone.at(log_pheromone, top)

    def _seeded(self, count: int) -> np.ndarray:
        """The logarithm of the pheromone that the first so many subsets of the board give."""
        board = self.boards[self.n_seeding - 1, : count if self.n_seeding else 0]
        held = board[board[:, 0] >= 0]
        return np.log(pooled_cells(first_pheromone(held, self.trace.sizes["band"])))

    def _news(self, row: int) -> str:
        best = f"{self.values[row, 0]:.4f}"
        if self.gains[row] > 0:
            return f"a better subset lifted the best JM by {self.gains[row]:.2%} to {best}"
        return f"the best JM {'stays' if row else 'is'} at {best}"

    def seeding(self, row: int) -> Frame:
        size = self.trace.sizes["member"]
        if row == 0:
            what = f"{size} subsets are drawn at random, and the best go on the board"
        elif "behaviour" not in self.trace:
            what = f"Generation {self.clock[row]}: the fitter subsets were crossed and mutated"
        else:
            tally = np.bincount(self.arrays["behaviour"][row], minlength=len(BEHAVIOURS))
            _, swarmed, followed, foraged, moved = tally
            crowded = f"{swarmed + followed} fish left a crowded band, " * bool(swarmed + followed)
            what = (
                f"Iteration {self.clock[row]}: {crowded}{foraged} fish foraged a better band and "
                f"{moved} found none, so they moved at random"
            )
        traces = self._scene(row) | self._colony(self._seeded(0), _NO_PATH)
        return Frame(f"{what}; {self._news(row)}.", traces)

    def handoff(self, count: int) -> Frame:
        row, attrs, matrix = self.n_seeding - 1, self.trace.attrs, self._seeded(count)
        if count:
            caption = (
                f"Handoff: subset {count} of the board adds 1 to the pheromone between every two "
                f"of its bands, so the strongest edge now has τ = {np.exp(matrix.max()):.0f}."
            )
        else:
            why = "that is its limit"
            if self.clock[row] < attrs.get("max_iter", 0):
                why = (
                    f"it has run its minimum and gained under {attrs['min_gain']:.1%} for "
                    f"{attrs['patience']} iterations running"
                )
            caption = (
                f"Handoff: the first search stops after {self.clock[row]} iterations because "
                f"{why}; every edge starts with τ = 1."
            )
        traces = self._scene(row, lit=max(count - 1, 0)) | self._colony(matrix, _NO_PATH)
        return Frame(caption, traces)

    def move(self, tour: int, move: int) -> Frame:
        path, odds = self.arrays["path"][tour, : move + 2], self.arrays["odds"][tour, move]
        if self.arrays["greedy"][tour, move]:
            why = (
                f"its draw fell under q = {self.arrays['greed'][tour]:.2f}, so it took the band "
                "of largest τᵅηᵝ"
            )
        else:
            why = f"it drew by τᵅηᵝ, which gave that band a chance of {odds[path[-1]]:.1%}"
        caption = (
            f"Tour {self.arrays['tour'][tour]}, move {move + 1}: the first ant went from "
            f"{self.labels[path[-2]]} to {self.labels[path[-1]]}, because {why}."
        )
        before = self.trace.sizes["rank"]
        matrix = self.arrays["log_pheromone"][tour - 1] if tour else self._seeded(before)
        traces = self._scene(max(self.n_seeding + tour - 1, 0)) | self._colony(matrix, path, odds)
        return Frame(caption, traces)

    def reward(self, tour: int) -> Frame:
        row, matrix = self.n_seeding + tour, self.arrays["log_pheromone"][tour]
        caption = (
            f"Tour {self.arrays['tour'][tour]} ends: {self._news(row)}, and the best subset's "
            "edges gain pheromone on top of what the ants laid, to draw the next tour towards it."
        )
        return Frame(caption, self._scene(row) | self._colony(matrix, self.arrays["path"][tour]))
