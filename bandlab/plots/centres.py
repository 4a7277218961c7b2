"""The panels that every search for cluster centres shares."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import plotly.graph_objects as go
import xarray as xr

from bandlab.clustering.labelling import partition
from bandlab.core.blocks import complete_rows, spread_sample
from bandlab.core.errors import BandlabError
from bandlab.core.model import as_spectra, is_cube
from bandlab.core.wavelength import band_axis, band_labels
from bandlab.criteria.centres import nearest_centres
from bandlab.plots.clusters import cluster_colours, in_like_order, method_line
from bandlab.plots.geometry import padded, segments
from bandlab.plots.images import paint, picture, pixel_axes, png, rgb
from bandlab.plots.spectrum import broken_at_gaps
from bandlab.plots.storyboard import Changes
from bandlab.plots.style import BLACK, GREY, LEGEND_BELOW, add, name_axes, plain

Cell = tuple[int, int]

_FEW_BANDS = 8
_MAP_SIDE, _N_DOTS, _TRAIL, _MOST_VERTICES = 200, 600, 6, 300


class CentrePanels:
    """The best centres, step by step: over the samples, as a map, as spectra, and in the race.

    ``leaders`` is the best ``(cluster, band)`` centres after each step of the search, and
    ``evaluations`` the count so far. One more step follows them, for the final centres.
    """

    def __init__(
        self,
        trace: xr.Dataset,
        data: xr.Dataset | None,
        leaders: np.ndarray,
        evaluations: np.ndarray,
        bands: tuple[int, int] | None,
        rivals: Sequence[xr.Dataset],
    ) -> None:
        self._rivals = rivals
        self._trace, self._weights = trace, trace["weight"].to_numpy()
        self._evaluations = np.append(evaluations, evaluations[-1])
        self.n_steps, self.bands = len(leaders) + 1, list(bands or telling_bands(trace))
        path = np.concatenate([leaders, trace["centres"].to_numpy()[None]])
        is_new = np.append(True, (path[1:] != path[:-1]).any(axis=(1, 2)))
        self._places, self._place_at = path[is_new], np.cumsum(is_new) - 1
        # A new leader lists its centres in any order, but a cluster should keep its colour.
        for place in reversed(range(len(self._places) - 1)):
            self._places[place] = in_like_order(
                self._places[place], self._places[place + 1], self._weights
            )
        self._colours = cluster_colours(trace.sizes["cluster"])
        self._dots, self._image, self._stride = _glimpses(trace, data)
        self._map_at = lru_cache(4)(self._label_image)

    @property
    def titles(self) -> list[str]:
        """For the two bands, the spectra, the race and, if there is one, the map."""
        race = "The race" if self._rivals else "The least cost so far"
        titles = ["Best centres, with trails", "The centres' spectra", race]
        return titles if self._image is None else [*titles, "The map; changes are bold"]

    def draw(self, figure: go.Figure, cells: Sequence[Cell]) -> None:
        """Draw the panels in these cells, in the order of ``titles``."""
        self._draw_plane(figure, cells[0])
        self._draw_spectra(figure, cells[1])
        self._draw_race(figure, cells[2], [self._trace, *self._rivals])
        if self._image is not None:
            self._map = add(figure, picture(self._painted(0), self._stride), *cells[3])
            pixel_axes(figure, *cells[3])
        figure.update_layout(legend=LEGEND_BELOW, margin_b=104)

    def at(self, step: int) -> Changes:
        place = self._place_at[step]
        centres = self._places[place]
        trail = self._places[max(0, place - _TRAIL) : place + 1][..., self.bands]
        x, y = centres[:, self.bands].T
        reached = self._evaluations[step]
        costs = [np.interp(reached, *curve) for curve in self._curves]
        changes: Changes = {
            self._trails: segments(*trail),
            self._centres: {"x": x, "y": y},
            self._runners: {"x": [reached] * len(costs), "y": costs},
        }
        for colour, number in self._spectra.items():
            lines = [self._line(each) for each in centres[np.array(self._colours) == colour]]
            changes[number] = {"y": np.concatenate([line["y"] for line in lines])}
        if len(self._dots):
            labels = nearest_centres(self._dots, centres, self._weights)[0]
            changes[self._cloud] = {"marker.color": labels.astype(np.uint8)}
        if self._image is not None:
            changes[self._map] = {"source": png(self._painted(step))}
        return changes

    def news(self, step: int) -> str:
        """A sentence on what the step did to the map, if anything."""
        if self._image is None or not (changed := self._changed(step)).any():
            return ""
        return f" {changed.sum() / (self._map_at(0) >= 0).sum():.1%} of the map changed cluster."

    def ending(self) -> str:
        """The caption of the last step."""
        attrs, found = self._trace.attrs, -float(self._trace["best_value"][-1])
        change = f"from {found:,.6g} to {-attrs['final_value']:,.6g}"
        if attrs["refined"]:
            words = f"Refinement moved the centres to geometric medians, taking the cost {change}."
        else:
            words = f"The search ended at a cost of {found:,.6g}, and its centres were not refined."
        if attrs["n_labelled"] > attrs["n_searched"]:
            words += f" Over all {attrs['n_labelled']:,} spectra the cost is {attrs['cost']:,.6g}."
        return words + self.news(self.n_steps - 1)

    def _draw_plane(self, figure: go.Figure, cell: Cell) -> None:
        n_clusters = len(self._colours)
        scale = [
            ((number + edge) / n_clusters, colour)
            for number, colour in enumerate(self._colours)
            for edge in (0, 1)
        ]
        dots = {"size": 4, "opacity": 0.45, "colorscale": scale, "cmin": -0.5}
        quiet = {"showlegend": False, "hoverinfo": "skip"}
        x, y = self._dots[:, self.bands].T.astype(np.float32)
        cloud = go.Scatter(x=x, y=y, mode="markers", marker={**dots, "cmax": n_clusters - 0.5})
        self._cloud = add(figure, cloud.update(quiet), *cell)
        trails = go.Scatter(mode="lines", line={"color": GREY, "width": 1}, **quiet)
        self._trails = add(figure, trails, *cell)
        marker = {"color": self._colours, "size": 13, "line": {"color": BLACK, "width": 1.5}}
        centres = go.Scatter(mode="markers", marker=marker, name="Centre", showlegend=False)
        self._centres = add(figure, centres, *cell)
        everything = np.vstack([self._dots, *self._places])[:, self.bands]
        for update, band, values in zip(
            (figure.update_xaxes, figure.update_yaxes), self.bands, everything.T, strict=True
        ):
            name = plain(band_labels(self._trace)[band])
            title = f"Value at {name}" if "wavelength" in self._trace.coords else name
            update(title_text=title, range=padded(values), row=cell[0], col=cell[1])

    def _draw_spectra(self, figure: go.Figure, cell: Cell) -> None:
        self._axis, title = band_axis(self._trace)
        if len(self._axis) <= _FEW_BANDS:
            # A few broad bands or named features read best evenly spaced, each with its name.
            self._axis, title = np.arange(len(self._axis)), "Band"
            names = [plain(name[:12]) for name in band_labels(self._trace)]
            figure.update_xaxes(tickvals=self._axis, ticktext=names, row=cell[0], col=cell[1])
        self._thinned = slice(None, None, -(-len(self._axis) // _MOST_VERTICES))
        # Named features have unlike units, which one axis can show only as shares.
        unlike = "wavelength" not in self._trace.coords and self._image is None
        low, high = self._trace["low"].to_numpy(), self._trace["high"].to_numpy()
        self._zero = np.where(unlike, low, 0)
        self._span = np.where(unlike & (high > low), high - low, 1)
        self._spectra = {}
        for colour in dict.fromkeys(self._colours):
            x = np.tile(self._line(low)["x"], self._colours.count(colour))
            line = go.Scatter(x=x, mode="lines", line_color=colour, name="", showlegend=False)
            self._spectra[colour] = add(figure, line, *cell)
        name_axes(figure, *cell, title, "Share of the range" if unlike else "Value (data's units)")
        shown = (self._places - self._zero) / self._span
        figure.update_xaxes(range=padded(self._axis), row=cell[0], col=cell[1])
        figure.update_yaxes(range=padded(shown), row=cell[0], col=cell[1])

    def _line(self, centre: np.ndarray) -> dict[str, np.ndarray]:
        shown = (centre - self._zero) / self._span
        line = broken_at_gaps(self._axis[self._thinned], shown[self._thinned])
        return {name: np.append(values, np.float32("nan")) for name, values in line.items()}

    def _draw_race(self, figure: go.Figure, cell: Cell, traces: list[xr.Dataset]) -> None:
        names = [str(trace.attrs["method"]) for trace in traces]
        colours = [method_line(name)["color"] for name in names]
        self._curves = [(each["evaluations"].values, -each["best_value"].values) for each in traces]
        for name, (x, y) in zip(names, self._curves, strict=True):
            line = method_line(name)
            add(figure, go.Scatter(x=x, y=y, mode="lines", line=line, name=plain(name)), *cell)
        ends, final = [0, self._evaluations[-1]], -self._trace.attrs["final_value"]
        if self._trace.attrs["refined"]:
            line = {"color": BLACK, "width": 1}
            floor = go.Scatter(
                x=ends, y=[final] * 2, mode="lines", line=line, name="After refinement"
            )
            add(figure, floor, *cell)
        runners = go.Scatter(mode="markers", marker={"color": colours, "size": 9}, name="")
        self._runners = add(figure, runners.update(showlegend=False), *cell)
        searched = f"Cost of {self._trace.attrs['n_searched']:,} spectra"
        name_axes(figure, *cell, "Evaluations", searched)
        costs = np.concatenate([[final], *(y for _, y in self._curves)])
        figure.update_xaxes(range=padded(np.array(ends)), row=cell[0], col=cell[1])
        figure.update_yaxes(range=padded(costs), row=cell[0], col=cell[1])

    def _label_image(self, place: int) -> np.ndarray:
        assert self._image is not None
        return partition(self._image, self._places[place], self._weights).labels.to_numpy()

    def _changed(self, step: int) -> np.ndarray:
        now, before = self._place_at[[step, max(step - 1, 0)]]
        return self._map_at(now) != self._map_at(before)

    def _painted(self, step: int) -> np.ndarray:
        labels, bold = self._map_at(self._place_at[step]), rgb(self._colours)
        pale = ~self._changed(step) & (labels >= 0) & (step < self.n_steps - 1)
        return paint(labels + len(bold) * pale, np.vstack([bold, 0.45 * bold + 0.55 * 255]))


def telling_bands(trace: xr.Dataset) -> tuple[int, int]:
    """The band along which the centres differ most, and the one that adds most to it."""
    centres = trace["centres"].to_numpy() * trace["weight"].to_numpy()
    centres -= centres.mean(axis=0)
    first = int(centres.var(axis=0).argmax())
    along = centres[:, [first]]
    left = (centres - along @ np.linalg.lstsq(along, centres)[0]).var(axis=0)
    # Two centres leave nothing unexplained, and then plain spread decides.
    merit = left + 1e-9 * centres.var(axis=0)
    merit[first] = -1
    return first, int(merit.argmax())


def _glimpses(
    trace: xr.Dataset, data: xr.Dataset | None
) -> tuple[np.ndarray, xr.DataArray | None, int]:
    """A few complete spectra; and for a cube, a small copy of it and that copy's stride."""
    if data is None:
        return np.empty((0, trace.sizes["band"])), None, 1
    spectra, columns = as_spectra(data["spectra"]), trace["column"].to_numpy()
    if spectra.shape[-1] <= columns.max():
        raise BandlabError("these spectra have fewer bands than the ones that were clustered")
    stride = -(-max(spectra.shape[:2]) // _MAP_SIDE) if is_cube(spectra) else 1
    image = None
    if is_cube(spectra):
        spectra = image = spectra[::stride, ::stride].compute().isel(band=columns)
        columns = np.arange(len(columns))
    dots = spread_sample(spectra, _N_DOTS)[:, columns]
    return np.ascontiguousarray(dots[complete_rows(dots)], dtype=float), image, stride
