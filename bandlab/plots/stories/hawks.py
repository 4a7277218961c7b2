"""Harris hawks: who holds which bands, why each moved as it did, and the race against a rival."""

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis
from bandlab.core.wording import counted
from bandlab.plots import hawks as drawing
from bandlab.plots.geometry import padded, uprights
from bandlab.plots.hawk_move import MovePanel, explain_move
from bandlab.plots.spectrum import spectrum_line
from bandlab.plots.storyboard import Changes, Frame, Storyboard
from bandlab.plots.style import BLACK, BLUE, GREY, ORANGE, add, name_axes, panels, plain
from bandlab.search.hawks import LEVY_DIVE, SOFT_BESIEGE

_MOST_ROWS = 20
_TITLES = [
    "Each hawk's bands, over the mean spectrum",
    "Energy and a draw decide the phase",
    "One hawk's move, on ten of the bands",
    "The share of each phase",
    "The race",
    "Schedules: original and improved",
    "The first population, on two bands",
]


def storyboard(
    trace: xr.Dataset, data: xr.Dataset | None = None, rival: xr.Dataset | None = None
) -> Storyboard:
    """One iteration a step. ``rival`` is the trace of another search, for the race."""
    specs = [[{"colspan": 2}, None], *[[{}, {}]] * 3]
    grid = {"specs": specs, "vertical_spacing": 0.095, "horizontal_spacing": 0.11}
    figure = panels(4, 2, _TITLES, height=1040, row_heights=[1, 1.1, 0.8, 0.9], **grid)
    iterations = trace["iteration"].to_numpy()
    flock, diagram = _Flock(figure, trace), _PhaseDiagram(figure, trace)
    move = MovePanel(figure, trace, 2, 2)
    drawing.add_phase_shares(figure, trace, 3, 1)
    now = add(
        figure, go.Scatter(y=[0, 100], mode="lines", line_color=BLACK, hoverinfo="skip"), 3, 1
    )
    race = _Race(figure, [trace] if rival is None else [trace, rival])
    drawing.add_schedules(figure, int(iterations[-1]), 4, 1)
    drawing.add_first_population(figure, trace, 4, 2)
    figure.update_layout(showlegend=False, barmode="stack", bargap=0)

    def frame(step: int) -> Frame:
        moving = {
            **flock.at(step),
            **diagram.at(step),
            **move.at(step),
            **race.at(iterations[step]),
        }
        return Frame(_caption(trace, step), {**moving, now: {"x": iterations[[step, step]]}})

    return Storyboard(figure, len(iterations), frame, _landmarks(trace))


class _Flock:
    """A row of ticks for the prey and for each hawk, in the colour of its phase."""

    def __init__(self, figure: go.Figure, trace: xr.Dataset) -> None:
        self._axis, title = band_axis(trace)
        self._masks = trace["masks"].to_numpy()[:, :_MOST_ROWS]
        self._phases = trace["phase"].to_numpy()[:, :_MOST_ROWS]
        self._prey, n_rows = trace["best"].to_numpy(), self._masks.shape[1]
        mean = trace["mean_spectrum"].to_numpy()
        heights = n_rows - (n_rows - 1) * (mean - mean.min()) / (np.ptp(mean) or 1)
        add(figure, spectrum_line(self._axis, heights, hoverinfo="skip", opacity=0.6), 1, 1)
        width = float(np.clip(700 / len(self._axis), 1.2, 5))
        self._ticks = [
            add(figure, go.Scatter(mode="lines", line={"color": c, "width": width}, name=n), 1, 1)
            for n, c in zip(
                (*drawing.PHASES, "Prey", "Start"), (*drawing.COLOURS, BLACK, GREY), strict=True
            )
        ]
        name_axes(figure, 1, 1, title, "Hawk")
        figure.update_xaxes(range=padded(self._axis, 0.01), row=1)
        rows = list(range(0, n_rows + 1, 1 if n_rows <= 10 else 2))
        labels = {"tickvals": rows, "ticktext": ["Prey", *rows[1:]], "tickfont_size": 10}
        figure.update_yaxes(range=[n_rows + 0.6, -0.6], showgrid=False, row=1, **labels)

    def at(self, step: int) -> Changes:
        rows, bands = np.nonzero(np.vstack([self._prey[step], self._masks[step]]))
        # The first population has no phase, and its -1 wraps round to the last colour.
        kinds = np.append(len(drawing.PHASES), self._phases[step])[rows] % len(self._ticks)
        places, lows, highs = self._axis[bands], rows - 0.4, rows + 0.4
        return {
            number: uprights(places[kinds == kind], lows[kinds == kind], highs[kinds == kind])
            for kind, number in enumerate(self._ticks)
        }


class _PhaseDiagram:
    def __init__(self, figure: go.Figure, trace: xr.Dataset) -> None:
        self._energies, self._draws, self._phases = (
            trace[name].to_numpy() for name in ("energy", "draw", "phase")
        )
        drawing.add_phase_regions(figure, 2, 1)
        marker = {"size": 17, "line": {"color": "white", "width": 1}}
        dots = go.Scatter(mode="markers+text", marker=marker, textfont_size=10, name="Hawk")
        self._dots = add(figure, dots, 2, 1)

    def at(self, step: int) -> Changes:
        hawks = np.flatnonzero(self._phases[step] >= 0)
        dots = {
            "x": np.abs(self._energies[step, hawks]),
            "y": self._draws[step, hawks],
            "text": [str(hawk + 1) for hawk in hawks],
            "marker.color": [drawing.COLOURS[phase] for phase in self._phases[step, hawks]],
        }
        return {self._dots: dots}


class _Race:
    """Each search's lowest cost so far, drawn up to the present iteration."""

    def __init__(self, figure: go.Figure, traces: list[xr.Dataset]) -> None:
        self._lines = {}
        for place, (trace, colour) in enumerate(zip(traces, (BLUE, ORANGE), strict=False)):
            line = {"color": colour, "shape": "hv", "dash": "dot" if place else "solid"}
            name = plain(trace.attrs.get("method", "Hawks"))
            number = add(figure, go.Scatter(mode="lines+markers", line=line, name=name), 3, 2)
            self._lines[number] = trace["iteration"].to_numpy(), 1 - trace["best_value"].to_numpy()
        key = [(figure.data[n].name, figure.data[n].line.color) for n in self._lines]
        drawing.add_key(figure, key, 3, 2)
        costs = np.concatenate([costs[np.isfinite(costs)] for _, costs in self._lines.values()])
        low, high = (costs.min(), costs.max()) if len(costs) else (0, 1)
        margin, last = 0.08 * (high - low) or 0.01, traces[0]["iteration"].item(-1)
        name_axes(figure, 3, 2, "Iteration", "Cost F in the search")
        figure.update_xaxes(range=[-0.02 * last, 1.02 * last], row=3, col=2)
        figure.update_yaxes(range=[low - margin, high + 2 * margin], row=3, col=2)

    def at(self, iteration: int) -> Changes:
        moving = {}
        for number, (iterations, costs) in self._lines.items():
            seen = np.flatnonzero(iterations <= iteration)
            # A staircase needs only its corners.
            seen = seen[np.append(True, costs[seen[1:]] != costs[seen[:-1]]) | (seen == seen[-1])]
            sizes = np.where(seen == seen[-1], 8, 0)
            moving[number] = {"x": iterations[seen], "y": costs[seen], "marker.size": sizes}
        return moving


def _caption(trace: xr.Dataset, step: int) -> str:
    best = trace["best_value"].to_numpy()
    prey = f"{counted(trace['best'].to_numpy()[step].sum(), 'band')}, cost {1 - best[step]:.4f}"
    if step == 0:
        start = f"{trace.sizes['hawk']} hawks start at random"
        if trace.attrs["tent_map"]:
            start += ", moved once by the tent map"
        if trace.attrs["opposition"]:
            start += "; each also tries its opposite, and the better half stay"
        return f"{start}. The best of them is the prey ({prey})."
    news = "A better subset is now the prey" if best[step] > best[step - 1] else "The prey stays"
    return (
        f"Iteration {trace['iteration'].item(step)}. {explain_move(trace, step)} {news} ({prey})."
    )


def _landmarks(trace: xr.Dataset) -> dict[str, int]:
    steps = np.arange(trace.sizes["iteration"])
    watched = trace["iteration"].to_numpy() % trace.sizes["hawk"]
    dives, best = trace["dive"].to_numpy()[steps, watched], trace["best_value"].to_numpy()
    exploring = (trace["phase"] < SOFT_BESIEGE).any("hawk").to_numpy()
    found = {
        "A dive": np.flatnonzero(dives)[:1],
        "A Lévy flight": np.flatnonzero(dives == LEVY_DIVE)[:1],
        "Last perch": np.flatnonzero(exploring[1:])[-1:] + 1,
        "Last gain": np.flatnonzero(best[1:] > best[:-1])[-1:] + 1,
    }
    return {label: int(step[0]) for label, step in found.items() if len(step)}
