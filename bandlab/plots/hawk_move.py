"""One hawk's move in one iteration, drawn on a few of the bands and told in words."""

from typing import Any

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis
from bandlab.plots.geometry import uprights
from bandlab.plots.hawks import COLOURS, add_key
from bandlab.plots.names import tick_text
from bandlab.plots.storyboard import Changes
from bandlab.plots.style import BLACK, GREY, VERMILION, add, name_axes

_SHOWN = 10
_MOVES = (
    "perches near another hawk",
    "perches at a random offset from the prey less the flock's mean",
    "besieges softly, moving to about the difference between the prey and itself",
    "besieges hard, closing in on the prey",
    "dives at the prey from its own position",
    "dives at the prey from the flock's mean",
)
_DIVES = (
    "",
    "; that is better, so it stays there",
    "; that is no better, but a Lévy flight from there is",
    "; neither that nor a Lévy flight is better, so it goes back",
)


class MovePanel:
    """Each shown band is a column: the prey's coordinate, and the hawk's at each stage."""

    def __init__(self, figure: go.Figure, trace: xr.Dataset, row: int, col: int) -> None:
        self._trace, self._axis = trace, band_axis(trace)[0]

        def mark(name: str, symbol: str, colour: str, size: int) -> int:
            marker = {"symbol": symbol, "color": colour, "size": size}
            return add(figure, go.Scatter(mode="markers", marker=marker, name=name), row, col)

        def line(**look: Any) -> int:
            return add(figure, go.Scatter(mode="lines", line=look, hoverinfo="skip"), row, col)

        self._path, self._flip = line(width=3), line(color=VERMILION, width=1.5, dash="dot")
        self._marks = [
            mark("Prey", "star", GREY, 9),
            mark("Before", "circle-open", BLACK, 8),
            mark("Aim", "diamond", GREY, 9),
            mark("After", "circle", BLACK, 6),
            mark("Mutated", "x", VERMILION, 9),
        ]
        labels = go.Scatter(mode="text", textfont_size=9, hoverinfo="skip")
        self._labels = add(figure, labels, row, col)
        figure.add_hline(0.5, line={"color": GREY, "width": 1, "dash": "dash"}, row=row, col=col)
        key = [("★ prey", GREY), ("○ before", BLACK), ("◆ aim", GREY), ("● after", BLACK)]
        add_key(figure, [*key, ("✖ mutated", VERMILION)], row, col)
        name_axes(figure, row, col, band_axis(trace)[1], "Coordinate")
        hidden = {"showticklabels": False, "showgrid": False}
        figure.update_xaxes(range=[-0.6, _SHOWN - 0.4], row=row, col=col, **hidden)
        figure.update_yaxes(range=[-0.2, 1.22], dtick=0.5, row=row, col=col)

    def at(self, step: int) -> Changes:
        stages = self._trace["move"].to_numpy()[step]
        bands = _telling_bands(stages)
        prey, before, aim, after, final = stages[:, bands]
        places, mutated = np.arange(len(bands)), after != final
        phase = self._trace["phase"].item(step, _watched(self._trace, step))
        colour = COLOURS[phase] if step else GREY
        points = [(places - 0.3, prey), (places, before), (places, aim), (places, after)]
        points.append((places[mutated] + 0.25, final[mutated]))
        moving: Changes = {
            number: {"x": x, "y": y} for number, (x, y) in zip(self._marks, points, strict=True)
        }
        moving[self._marks[2]]["marker.color"] = colour
        return moving | {
            self._path: {**uprights(places, before, aim), "line.color": colour},
            self._flip: uprights(places[mutated] + 0.25, after[mutated], final[mutated]),
            self._labels: {
                "x": places,
                "y": np.full(len(bands), -0.13),
                "text": [tick_text(value) for value in self._axis[bands]],
            },
        }


def explain_move(trace: xr.Dataset, step: int) -> str:
    """What the watched hawk did in this step, and why."""
    hawk = _watched(trace, step)
    energy, draw, phase, dive = (
        trace[name].item(step, hawk) for name in ("energy", "draw", "phase", "dive")
    )
    *_, after, final = trace["move"].to_numpy()[step]
    flipped = np.count_nonzero(after != final)
    return (
        f"Hawk {hawk + 1} has |E| = {abs(energy):.2f} and draws {draw:.2f}, so it "
        f"{_MOVES[phase]}{_DIVES[dive]}."
        + (f" Mutation flips {flipped} of its coordinates." if flipped else "")
    )


def _watched(trace: xr.Dataset, step: int) -> int:
    return trace["iteration"].item(step) % trace.sizes["hawk"]


def _telling_bands(stages: np.ndarray) -> np.ndarray:
    """Two mutated bands, four of the prey's highest, and for the rest those that moved most."""
    prey, before, aim, after, final = stages
    interest = np.abs(aim - before)
    interest[np.argsort(-prey)[:4]] += 2
    interest[np.flatnonzero(after != final)[:2]] += 2
    return np.sort(np.argsort(-interest)[:_SHOWN])
