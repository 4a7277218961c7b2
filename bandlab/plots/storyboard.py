"""A search told step by step: one figure, and what changes in it at each step."""

import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
import plotly.graph_objects as go

from bandlab.plots.style import plain

#: The properties to set on each moving trace, by its number in the figure.
Changes = dict[int, dict[str, Any]]


class Frame(NamedTuple):
    """One step: a plain sentence on what happened and why, and the data of the moving traces.

    ``traces`` maps a trace's number in the figure to properties such as ``"x"``, ``"marker.color"``
    or an image's ``"source"``. Every frame sets the same properties, so that any step can follow
    any other, and none touches the layout: fix the axis ranges in the figure.
    """

    caption: str
    traces: Changes


@dataclass(frozen=True)
class Storyboard:
    """What a player needs.

    ``landmarks`` are steps that deserve a button, by the button's text. ``essential`` are further
    steps that a shortened animation must keep.
    """

    figure: go.Figure
    n_steps: int
    frame: Callable[[int], Frame]
    landmarks: dict[str, int] = field(default_factory=dict)
    essential: Sequence[int] = ()

    def still(self, step: int = -1) -> go.Figure:
        """The figure at one step."""
        figure = go.Figure(self.figure)
        for number, properties in self.frame(step % self.n_steps).traces.items():
            for name, value in properties.items():
                figure.data[number][name] = value
        return figure

    def animation(self, max_frames: int = 40) -> go.Figure:
        """A figure that plays and scrubs with no kernel, through some steps and all landmarks."""
        spread = np.linspace(0, self.n_steps - 1, min(max_frames, self.n_steps)).round()
        shown = sorted({*spread.astype(int).tolist(), *self.landmarks.values(), *self.essential})
        figure = self.still(0)
        figure.frames = [self._plotly_frame(step) for step in shown]
        margin = {**figure.layout.template.layout.margin.to_plotly_json()}
        margin.update(figure.layout.margin.to_plotly_json())
        height = figure.layout.height or 450
        inner = height - margin["t"] - margin["b"]
        top = 1 + (margin["t"] + 4) / inner
        for legend in figure.select_legends(selector={"yref": "container"}):
            # One at the top has to stay with the panels, under the controls.
            if legend.y > 0.5:
                legend.update(yref="paper", y=(legend.y * height - margin["b"]) / inner)
        return figure.update_layout(
            height=height + _CONTROLS_HEIGHT + _CAPTION_HEIGHT,
            margin_t=margin["t"] + _CONTROLS_HEIGHT + _CAPTION_HEIGHT,
            title={**figure.frames[0].layout.title.to_plotly_json(), **_CAPTION_PLACE},
            **_controls(shown, self.landmarks, top),
        )

    def _plotly_frame(self, step: int) -> go.Frame:
        caption, traces = self.frame(step)
        data = [type(self.figure.data[number])().update(traces[number]) for number in traces]
        title = "<br>".join(plain(line) for line in textwrap.wrap(caption, 110))
        return go.Frame(name=str(step), data=data, traces=list(traces), layout_title_text=title)


_CONTROLS_HEIGHT, _CAPTION_HEIGHT = 84, 60
_CAPTION_PLACE = {"x": 0.01, "y": 1, "yanchor": "top", "pad": {"t": 18}, "font": {"size": 13}}


def _controls(shown: list[int], landmarks: dict[str, int], top: float) -> dict[str, Any]:
    def go_to(label: str, frames: Any, duration: int = 0) -> dict[str, Any]:
        options = {
            "mode": "immediate",
            "fromcurrent": True,
            "frame": {"duration": duration, "redraw": True},
            "transition": {"duration": 0},
        }
        return {"label": label, "method": "animate", "args": [frames, options]}

    buttons = [go_to("Play", None, 500), go_to("Pause", [None])]
    buttons += [go_to(label, [str(step)]) for label, step in landmarks.items()]
    place = {"x": 0, "xanchor": "left", "y": top, "yanchor": "bottom"}
    menu = {"type": "buttons", "direction": "right", "showactive": False, "pad": {"b": 46}}
    slider = {"currentvalue": {"visible": False}, "pad": {"t": 0, "b": 0}, "ticklen": 2}
    return {
        "updatemenus": [{**place, **menu, "buttons": buttons}],
        "sliders": [{**place, **slider, "steps": [go_to(str(s), [str(s)]) for s in shown]}],
    }
