"""The player that every step-through shares."""

import threading
from functools import lru_cache
from typing import Any

import ipywidgets as widgets
import plotly.graph_objects as go

from bandlab.dashboards.canvas import Canvas
from bandlab.dashboards.text import Note
from bandlab.plots.storyboard import Storyboard


class Player(widgets.VBox):
    """Play, pause, step either way and scrub through a storyboard; ``slider.value`` is the step."""

    def __init__(self, storyboard: Storyboard) -> None:
        self.play = widgets.Play(interval=200, show_repeat=False)
        self.slider = widgets.IntSlider(description="Step", layout={"flex": "1 1 240px"})
        widgets.jslink((self.play, "value"), (self.slider, "value"))
        self.back = self._button("Back", lambda: self.slider.value - 1, "step-backward")
        self.forward = self._button("Next", lambda: self.slider.value + 1, "step-forward")
        self.jumps = widgets.HBox(layout={"flex_flow": "row wrap"})
        self.caption = Note(layout={"min_height": "46px"}).add_class("bandlab-caption")
        self.canvas = Canvas(storyboard.still(0), fixed_axes=True)
        controls = [self.play, self.back, self.forward, self.slider, self.jumps]
        bar = widgets.HBox(controls, layout={"flex_flow": "row wrap", "align_items": "center"})
        super().__init__([bar, self.caption, self.canvas])
        # A new run arrives from a worker's thread while the slider may be moving.
        self._drawing = threading.RLock()
        self._attach(storyboard)
        self.slider.observe(self._show, "value")

    @property
    def figure(self) -> go.Figure:
        """The figure at the present step."""
        return self.canvas.figure

    def load(self, storyboard: Storyboard) -> None:
        """Show another run, from its first step."""
        with self._drawing:
            self.play.playing = False
            self.canvas.redraw(storyboard.still(0))
            self._attach(storyboard)

    def _attach(self, storyboard: Storyboard) -> None:
        self.storyboard, self._frame = storyboard, lru_cache(maxsize=2)(storyboard.frame)
        self.slider.value = self.play.value = 0
        self.slider.max = self.play.max = storyboard.n_steps - 1
        self.caption.say(self._frame(0).caption)
        landmarks = {**storyboard.landmarks, "End": storyboard.n_steps - 1}
        self.jumps.children = [
            self._button(label, lambda step=step: step) for label, step in landmarks.items()
        ]

    def _button(self, label: str, step: Any, icon: str = "") -> widgets.Button:
        button = widgets.Button(description=label, icon=icon, layout={"width": "auto"})
        button.on_click(lambda _: setattr(self.slider, "value", step()))
        return button

    def _show(self, _: Any) -> None:
        with self._drawing:
            caption, traces = self._frame(step := self.slider.value)
            self.canvas.restyle(traces)
            self.caption.say(caption)
            # The next step is worked out while the page paints this one.
            self._frame(min(step + 1, self.slider.max))
