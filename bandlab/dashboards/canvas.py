"""The live figure.

plotly's own ``FigureWidget`` sends 5 MB of script with every figure and loses
the changes made before a page connects. This one does neither.
"""

import base64
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import anywidget
import ipywidgets as widgets
import numpy as np
import plotly.graph_objects as go
import traitlets
from plotly.io.json import to_json_plotly

from bandlab.dashboards.script import IN_PAGE, plotly_script
from bandlab.plots.style import CONFIG


class Click(NamedTuple):
    """The number of the trace that was clicked, and the point's place and number in it."""

    trace: int
    x: Any
    y: Any
    point: Any


class _Library(widgets.Widget):
    source = traitlets.Bytes().tag(sync=True)


@cache
def _plotly_script() -> _Library:
    return _Library(source=b"" if os.environ.get(IN_PAGE) else plotly_script())


class Canvas(anywidget.AnyWidget):
    """Shows ``figure``, and sends the page only what changes in it.

    With ``fixed_axes``, moving a trace leaves the axis ranges as they are, which is quicker.
    """

    _esm = Path(__file__).with_suffix(".js").read_text()
    _library = traitlets.Unicode().tag(sync=True)
    # canvas.js follows the width. plotly's own way draws a new figure twice, and can lose a click.
    _config = traitlets.Dict(CONFIG | {"responsive": False}).tag(sync=True)
    _figure = traitlets.Unicode().tag(sync=True)
    _changes = traitlets.Dict().tag(sync=True)
    fixed_axes = traitlets.Bool().tag(sync=True)

    def __init__(self, figure: go.Figure, *, fixed_axes: bool = False) -> None:
        self._drawn, self._changed = figure, dict[int, dict[str, Any]]()
        library = _plotly_script().model_id
        super().__init__(_library=library, _figure=figure.to_json(), fixed_axes=fixed_axes)

    @property
    def figure(self) -> go.Figure:
        """The figure as the page shows it. plotly's checks are slow, so changes wait until now."""
        for number, properties in self._changed.items():
            for name, value in properties.items():
                self._drawn.data[number][name] = value
        return self._drawn

    def redraw(self, figure: go.Figure) -> None:
        """Show another figure altogether."""
        self._drawn, self._changed = figure, {}
        with self.hold_sync():
            self._figure, self._changes = figure.to_json(), {}

    def restyle(self, traces: dict[int, dict[str, Any]]) -> None:
        """Change some properties of some traces, in one repaint."""
        self._changed |= {n: self._changed.get(n, {}) | each for n, each in traces.items()}
        self._changes = self._changes | {str(n): _to_json(self._changed[n]) for n in traces}

    def on_click(self, callback: Callable[[Click], Any]) -> None:
        self.on_msg(lambda _, content, buffers: callback(Click(**content)))


def _to_json(properties: dict[str, Any]) -> str:
    """Arrays of numbers go as their bytes, which is far quicker than writing out their digits."""

    def packed(value: Any) -> Any:
        if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "iuf":
            return {"float64": base64.b64encode(value.astype("<f8").tobytes()).decode()}
        return value

    return to_json_plotly({name: packed(value) for name, value in properties.items()})


def kernel_free() -> bool:
    """Whether output is for a page with no kernel behind it, as it is while the book builds."""
    return bool(os.environ.get("BANDLAB_STATIC"))
