"""The right-hand side: the data, and once there is an analysis, every view of it."""

from collections.abc import Callable
from functools import partial
from typing import Any

import ipywidgets as widgets
import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.core.wavelength import band_axis, band_labels
from bandlab.dashboards.analysis.downloads import Courier, download_list
from bandlab.dashboards.analysis.fields import WRAPPING, close_all, set_visible
from bandlab.dashboards.canvas import Canvas, Click
from bandlab.dashboards.cube import CubeView
from bandlab.dashboards.step_through import replay
from bandlab.dashboards.text import Note
from bandlab.dashboards.worker import Worker
from bandlab.evaluation.analysis import Analysis
from bandlab.evaluation.choice import Choice
from bandlab.plots import report
from bandlab.plots.sample_spectra import spectra_figure
from bandlab.plots.scores import CLICKABLE, bands_figure, score_figure

# A click this near to a chosen band, as a share of the axis, is a click on it: about 3 pixels.
_CLICK_REACH = 0.004

# A view: the widgets above the canvas, its figure if it has one, and the widgets below.
Parts = tuple[list[Any], go.Figure | None, list[Any]]


class Results(widgets.VBox):
    """Controls only record what is wanted; one background job then makes the page match."""

    def __init__(self) -> None:
        self.worker, self.courier = Worker(), Courier()
        self.title, self.headline = widgets.HTML(), widgets.HTML()
        self.invitation = Note().add_class("bandlab-invitation")
        self.shown = widgets.Dropdown(layout={"width": "auto"}, tooltip="Which run to show")
        self.view = widgets.ToggleButtons(options=["Data"]).add_class("bandlab-views")
        self.canvas: Canvas | None = None
        self._above, self._stage, self._below = widgets.VBox(), widgets.VBox(), widgets.VBox()
        top = widgets.HBox(
            [self.title, self.shown], layout={**WRAPPING, "justify_content": "space-between"}
        )
        super().__init__(
            [
                top,
                self.invitation,
                self.headline,
                self.view,
                self.worker,
                self._above,
                self._stage,
                self._below,
                self.courier,
            ]
        )
        self.data: xr.Dataset | None = None
        self.analysis: Analysis | None = None
        self.choice: Choice | None = None
        self._script: Callable[[Choice], str] = repr
        self._wanted: frozenset[int] | None = None
        self._kept: dict[str, tuple[Any, Any]] = {}
        self._listening = False
        self.view.observe(self._refresh, "value")
        self.shown.observe(lambda _: self.want(None), "value")
        self.show(None)

    def show(
        self,
        data: xr.Dataset | None,
        analysis: Analysis | None = None,
        script: Callable[[Choice], str] = repr,
    ) -> None:
        """Start afresh, on data alone or on an analysis of it. This runs in the caller's thread."""
        self._reset(data, analysis, script)
        self._draw()

    def preview(self, choice: Choice) -> None:
        """Show bands that have no score yet."""
        self._reset(choice.analysis.data, None, repr)
        labels = band_labels(choice.on_spectrum.isel(band=choice.bands))
        self.invite(
            f"{choice.method} chose {', '.join(labels)}. Their score needs the search repeated "
            f"in each of {len(choice.analysis.folds)} splits, without its test samples."
        )
        self._present([], bands_figure(choice.on_spectrum), [])

    def _reset(
        self, data: xr.Dataset | None, analysis: Analysis | None, script: Callable[[Choice], str]
    ) -> None:
        self._listening = False
        self.worker.stop()
        self.worker.wait()
        self.worker.message.say("")
        self.data, self.analysis, self._script = data, analysis, script
        self.choice = self._wanted = None
        self.title.value = "" if data is None else report.parts().title(report.data_title(data))
        self.headline.value = ""
        self.invite("" if data is None or analysis else _invitation(data))
        self.view.options, self.shown.options = self._views(), self._runs()
        if analysis is not None:
            self.shown.value, self.view.value = analysis.best, "Bands"
        set_visible(self.shown, len(self.shown.options) > 1)
        set_visible(self.view, analysis is not None)
        self._listening = True

    def invite(self, text: str) -> None:
        """Say what to do next."""
        self.invitation.say(text)
        set_visible(self.invitation, bool(text))

    def toggle(self, band: int) -> None:
        """Add the band at this position, or drop it."""
        self.want(self._bands ^ {band})

    def want(self, bands: frozenset[int] | None) -> None:
        """Show these bands in place of the method's own, or with None its own again."""
        self._wanted = bands
        self._refresh()

    def script(self) -> str:
        """The Python that repeats what the page shows."""
        assert self.choice is not None
        return self._script(self.choice)

    def download(self, name: str) -> None:
        assert self.choice is not None
        self.worker.start(partial(self.courier.deliver, self.choice, self.script(), name))

    @property
    def _bands(self) -> frozenset[int]:
        assert self.choice is not None
        return frozenset(self.choice.bands.tolist()) if self._wanted is None else self._wanted

    def _views(self) -> list[str]:
        if self.analysis is None:
            return ["Data"]
        data = self.analysis.data
        optional = {"Map": report.has_map(data), "Errors": "target" in data}
        return [
            "Data",
            "Bands",
            "Scores",
            *filter(optional.get, optional),
            "Step through",
            "Download",
        ]

    def _runs(self) -> list[tuple[str, tuple[str, int]]]:
        if self.analysis is None:
            return []
        return [
            (f"{method}, {count or 'its own number of'} bands", (method, count))
            for method in self.analysis.selectors
            for count in self.analysis.counts
        ]

    def _refresh(self, _: Any = None) -> None:
        if self._listening:
            self.worker.start(self._draw)

    def _draw(self) -> None:
        if self.analysis is not None:
            self._choose(self.analysis)
        view = self.view.value if self.choice is not None else "Data"
        self._present(*getattr(self, f"_{view.lower().replace(' ', '_')}_view")(self.choice))

    def _present(self, above: list[Any], figure: go.Figure | None, below: list[Any]) -> None:
        self._above.children, self._below.children = above, below
        if figure is not None:
            self._paint(figure)
        # Any sooner, and the last figure would show for a moment.
        set_visible(self._stage, figure is not None)

    def _paint(self, figure: go.Figure) -> None:
        if self.canvas is None:
            self.canvas = Canvas(figure)
            self.canvas.on_click(self._on_click)
            self._stage.children = [self.canvas]
        else:
            self.canvas.redraw(figure)

    def _choose(self, analysis: Analysis) -> None:
        choice, wanted = analysis.choose(*self.shown.value), self._wanted
        try:
            if wanted is not None:
                same = self.choice is not None and set(self.choice.bands) == wanted
                choice = self.choice if same and self.choice else choice.edited(wanted)
        except ValueError:
            self._wanted = None if self.choice is None else frozenset(self.choice.bands.tolist())
            raise
        self.headline.value = report.headline_html(choice)
        self.choice = choice

    def _keep(self, name: str, key: Any, make: Callable[[], Any]) -> Any:
        """What ``make`` gave for this very key, if that was the last one asked for."""
        if name not in self._kept or self._kept[name][0] is not key:
            _, old = self._kept.get(name, (None, None))
            self._kept[name] = (key, make())
            if isinstance(old, widgets.Widget):
                close_all(old)
        return self._kept[name][1]

    def _data_view(self, _: Choice | None) -> Parts:
        if (data := self.data) is None:
            return [], None, []
        facts = [widgets.HTML(report.facts_html(data))]
        if data["spectra"].ndim == 2:
            return facts, spectra_figure(data), []
        return facts, None, [self._keep("cube", data, lambda: CubeView(data["spectra"]))]

    def _bands_view(self, choice: Choice) -> Parts:
        labels = band_labels(choice.along_bands)
        chips = []
        for band in choice.bands.tolist():
            chips.append(widgets.Button(description=f"{labels[band]} ×", tooltip="Drop this band"))
            chips[-1].add_class("bandlab-chip").on_click(
                lambda _, band=band: self.want(self._bands - {band})
            )
        if choice.original is not None:
            chips.append(widgets.Button(description="Undo changes", icon="undo"))
            chips[-1].on_click(lambda _: self.want(None))
        hint = Note("Click the spectrum to add a band, or a chosen band to drop it.", "quiet")
        below = [widgets.HTML(report.bands_html(choice))]
        return [widgets.HBox(chips, layout=WRAPPING), hint], bands_figure(choice.along_bands), below

    def _scores_view(self, choice: Choice) -> Parts:
        below = [report.scores_html(choice), report.parts().notes(choice.notes)]
        hint = "Give several counts, such as 5, 10, 20, to see the score against the count."
        above = [Note(hint, "quiet")] if len(choice.analysis.counts) == 1 else []
        return above, score_figure(choice.analysis.scores), list(map(widgets.HTML, below))

    def _map_view(self, choice: Choice) -> Parts:
        figure = self._keep("map", choice, lambda: report.map_figure(choice))
        return [Note(report.MAP_CAUTION, "quiet")], figure, []

    def _errors_view(self, choice: Choice) -> Parts:
        return [], report.errors_figure(choice), []

    def _step_through_view(self, choice: Choice) -> Parts:
        selector = (choice.original or choice).found.selector
        return [self._keep("replay", selector, lambda: replay(selector))], None, []

    def _download_view(self, choice: Choice) -> Parts:
        return [download_list(choice, self.script(), self.download)], None, []

    def _on_click(self, click: Click) -> None:
        if self.view.value == "Bands" and click.trace == CLICKABLE and self.choice is not None:
            axis, chosen = band_axis(self.choice.along_bands)[0], np.array(sorted(self._bands))
            band = click.point
            distances = np.abs(axis[chosen] - axis[band]) if len(chosen) else np.array([np.inf])
            near = distances.min() <= _CLICK_REACH * np.ptp(axis)
            self.toggle(int(chosen[distances.argmin()] if near else band))


def _invitation(data: xr.Dataset) -> str:
    question = f"Which few of these {data.sizes['band']:,} bands do you need?"
    if "target" in data:
        return f"{question} Press Find bands to choose them, and test them on held-out samples."
    return f"{question} Pick a target if you have one, then press Find bands."
