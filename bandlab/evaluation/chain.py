"""Preprocessing, selection and a model, fitted together on training samples."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from sklearn.base import BaseEstimator, clone
from sklearn.utils.validation import has_fit_parameter

from bandlab.core.errors import BandlabError
from bandlab.evaluation.outsiders import OutsideSelector, OutsideStep
from bandlab.selection.base import Selector
from bandlab.selection.preprocessing import Preprocessor, bands_needed, preprocessor_named
from bandlab.selection.registry import selector_named


class Search(NamedTuple):
    """Fitted preprocessing, the selector fitted on its output, and the time that selection took."""

    preprocessing: Sequence[Any]
    selector: Any
    seconds: float


@dataclass(frozen=True)
class Chain:
    """Fitted steps from spectra to predictions. With no ``selector`` all usable bands are kept.

    ``bands`` are the positions of the chosen bands in the spectra, and ``needed`` those that an
    instrument would have to measure. ``usable`` marks the bands that were neither bad nor missing,
    and ``kept`` the same after preprocessing.
    """

    preprocessing: Sequence[Any]
    selector: Any
    model: Any
    bands: np.ndarray
    needed: np.ndarray
    usable: np.ndarray
    kept: np.ndarray
    seconds: float

    def all_bands(self, spectra: xr.DataArray) -> np.ndarray:
        """The usable bands of a ``(sample, band)`` table, after preprocessing."""
        return preprocess(self.preprocessing, spectra).to_numpy()[:, self.kept]

    def features(self, spectra: xr.DataArray) -> np.ndarray:
        """What the model sees of such a table."""
        if self.selector is None:
            return self.all_bands(spectra)
        return self.selector.transform(preprocess(self.preprocessing, spectra)).to_numpy()

    def predict(self, spectra: xr.DataArray) -> np.ndarray:
        """The prediction for each of its rows."""
        predicted = np.asarray(self.model.predict(self.features(spectra)))
        return predicted[:, 0] if predicted.shape[1:] == (1,) else predicted


class _Unchanged(BaseEstimator):
    """All bands rebuild all bands with no model. A regression would only be slow to find that."""

    def fit(self, X: np.ndarray, y: np.ndarray) -> _Unchanged:
        return self

    def predict(self, X: np.ndarray) -> np.ndarray:
        return X


def search(data: xr.Dataset, selector: Any, preprocessing: Sequence[Any]) -> Search:
    """Fit a copy of each step in turn, and then of the selector."""
    spectra, steps = data["spectra"], []
    for step in preprocessing:
        steps.append(clone(step).fit(spectra))
        spectra = steps[-1].transform(spectra)
    if selector is None:
        return Search(steps, None, 0.0)
    started = time.perf_counter()
    selector = clone(selector).fit(spectra, data.get("target"), data.get("groups"))
    return Search(steps, selector, time.perf_counter() - started)


def train_model(train: xr.Dataset, found: Search, model: Any) -> Chain:
    """Fit a copy of the model on a table. With no target, it learns to rebuild all usable bands."""
    steps, selector, seconds = found
    spectra = preprocess(steps, train["spectra"])
    kept = _measured_bands(spectra)
    chosen = kept if selector is None else selector.get_support()
    if not chosen.any():
        raise BandlabError("it chose no band")
    chain = Chain(
        steps,
        selector,
        _Unchanged() if selector is None and "target" not in train else clone(model),
        bands=np.flatnonzero(np.isin(train["band"], spectra["band"][chosen])),
        needed=bands_needed(steps, chosen),
        usable=_measured_bands(train["spectra"]),
        kept=kept,
        seconds=seconds,
    )
    grouped = "groups" in train and has_fit_parameter(chain.model, "groups")
    options = {"groups": train["groups"].to_numpy()} if grouped else {}
    chain.model.fit(chain.features(train["spectra"]), truth(train, chain), **options)
    return chain


def _measured_bands(table: xr.DataArray) -> np.ndarray:
    """True for each band that is not marked bad and has a value in every row."""
    good = table["good"].to_numpy().astype(bool) if "good" in table.coords else True
    return good & np.isfinite(table.to_numpy()).all(axis=0)


def truth(table: xr.Dataset, chain: Chain) -> np.ndarray:
    """What the model should predict for a table: its target, or else all of its bands."""
    return table["target"].to_numpy() if "target" in table else chain.all_bands(table["spectra"])


def preprocess(steps: Sequence[Any], spectra: Any) -> Any:
    """Apply fitted steps."""
    for step in steps:
        spectra = step.transform(spectra)
    return spectra


def as_steps(preprocessing: Any) -> list[Any]:
    """Unfitted steps from None, a name, a transformer, a pipeline or a list of them."""
    if preprocessing is None:
        return []
    if hasattr(preprocessing, "steps"):
        preprocessing = [step for _, step in preprocessing.steps]
    if isinstance(preprocessing, list | tuple):
        return [step for each in preprocessing for step in as_steps(each)]
    if isinstance(preprocessing, str):
        return [preprocessor_named(preprocessing)]
    ours = isinstance(preprocessing, Preprocessor)
    return [preprocessing if ours else OutsideStep(preprocessing)]


def as_selector(selector: Any) -> Selector | None:
    """An unfitted selector of ours from a name, a class or any scikit-learn selector."""
    if isinstance(selector, str):
        selector = selector_named(selector)
    if selector is not None and not hasattr(selector, "get_support"):
        raise BandlabError(f"{selector!r} is not a selector; give one such as BandSelector()")
    if isinstance(selector, type):
        selector = selector()
    ours = selector is None or isinstance(selector, Selector)
    return selector if ours else OutsideSelector(selector=selector)
