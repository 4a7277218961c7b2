"""The app's pages for the two papers on cubes."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import ipywidgets as widgets
import xarray as xr

from bandlab.core.model import is_cube
from bandlab.core.target import has_label
from bandlab.core.wavelength import band_labels
from bandlab.core.wording import counted
from bandlab.dashboards.step_through import StepThrough
from bandlab.evaluation import RandomSplits, holdout, make_splits
from bandlab.evaluation.measures import SCORE_TITLES
from bandlab.plots.stories import storyboard
from bandlab.plots.storyboard import Storyboard
from bandlab.selection import ACO, AFSA, AFSAACO, FCMBS, GAACO, IDBS, MEV, MVPCA, EvenSpacing


def swarm_page(data: xr.Dataset) -> widgets.Widget:
    """The fish swarm and the ant colony, together and apart."""
    count = min(10, data.sizes["band"] // 2 or 1)
    return _page(data, [kind(count, random_state=0) for kind in (AFSAACO, AFSA, ACO, GAACO)])


def covariance_page(data: xr.Dataset) -> widgets.Widget:
    """FCMBS and its rivals."""
    return _page(data, [FCMBS(), MEV(), MVPCA(), IDBS()])


def _page(data: xr.Dataset, selectors: Sequence[Any]) -> widgets.Widget:
    options = [(type(selector).__name__, selector) for selector in selectors]
    method = widgets.Dropdown(options=options, description="Method", layout={"width": "200px"})
    method.style.description_width = "initial"
    dashboard = StepThrough(selectors[0], partial(run_and_score, data), before=[method])

    def switch(_: Any) -> None:
        dashboard.use(method.value)
        dashboard.run()

    method.observe(switch, "value")
    return dashboard


def run_and_score(data: xr.Dataset, selector: Any) -> tuple[Storyboard, str]:
    """Search on part of the samples, and score the bands on the rest, beside even spacing.

    A cube is split as in the papers, and the sentence says that this flatters.
    """
    if "target" not in data:
        trace = selector.fit(data).trace_
        return storyboard(trace, data), f"{_chosen(trace)} With no labels there is no accuracy."
    cube = is_cube(data["spectra"])
    split = make_splits(data, RandomSplits(1) if cube else None)[0]
    run = holdout(data, selector, split)
    even = holdout(data, EvenSpacing(len(run.bands)), split)
    target = data["target"]
    style = ".1%" if target.attrs["kind"] == "classes" else ".3f"
    sentence = (
        f"{_chosen(run.selector.trace_)} {SCORE_TITLES[target.attrs['kind']]} on "
        f"{len(run.tested):,} {'pixels' if cube else 'samples'} that selection never saw: "
        f"{run.score:{style}}; as many evenly spaced bands get {even.score:{style}}."
    )
    if cube:
        sentence += (
            " As in the papers, a random tenth of the labelled pixels trained the model, which "
            "flatters both scores; the workbench tests on separate blocks."
        )
        trained_on = xr.DataArray(split.train & has_label(target), dims=target.dims[:2])
        data = data.assign(target=target.where(trained_on).assign_attrs(target.attrs))
    return storyboard(run.selector.trace_, data), sentence


def _chosen(trace: xr.Dataset) -> str:
    labels = band_labels(trace.isel(band=trace["selected"].to_numpy()))
    return f"{counted(len(labels), 'band')}: {', '.join(labels)}."
