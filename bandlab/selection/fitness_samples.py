"""The samples, the target and the splits on which a model scores subsets of the bands."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor

from bandlab.core.errors import BandlabError
from bandlab.core.model import is_cube
from bandlab.core.observations import Observations, Samples
from bandlab.core.target import Kind, has_label
from bandlab.criteria.folds import Splits
from bandlab.selection.inner_splits import DEFAULT_FOLDS, checked_splits, inner_splits, is_automatic
from bandlab.selection.strata import ranks_within

#: The most samples that a fitness uses, unless ``cv`` is a splitter or a list of index pairs.
MOST_SAMPLES = {"classes": 1_000, "quantity": 5_000}


class FitnessSamples(NamedTuple):
    """Spectra, their class codes (1-D) or quantities (2-D), and the splits of them."""

    values: np.ndarray
    target: np.ndarray
    splits: Splits

    def for_regression(self) -> FitnessSamples:
        """With classes as one column of zeros and ones each."""
        if self.target.ndim == 2:
            return self
        return self._replace(target=np.eye(self.target.max() + 1)[self.target])


def fitness_samples(
    data: Observations,
    estimator: Any,
    cv: Any,
    rng: np.random.Generator,
    default_folds: int = DEFAULT_FOLDS,
) -> FitnessSamples:
    """The samples and splits on which an estimator is scored.

    Index pairs in ``cv`` count the rows of the table, or the pixels of the cube row by row. A
    regressor learns classes as one column of zeros and ones for each.
    """
    if data.target is None:
        raise BandlabError("a model as the fitness requires y to be passed, but the target is None")
    regresses = data.kind == "quantity" if estimator is None else not is_classifier(estimator)
    if regresses and not (estimator is None or is_regressor(estimator)):
        raise BandlabError(f"{type(estimator).__name__} is neither a classifier nor a regressor")
    has_classes = not regresses or _names_classes(data)
    most = MOST_SAMPLES["classes" if has_classes else "quantity"]
    samples = _at_most(data, most, has_classes, rng) if is_automatic(cv) else data.samples
    target = np.asarray(samples.target)
    if not (is_automatic(cv) or hasattr(cv, "split")):
        cv = _among(samples.positions, cv, data.spectra.size // data.n_bands)
    codes = _class_codes(target, data.kind) if has_classes else None
    learnt = _quantities(target) if codes is None else codes
    splits = inner_splits(
        cv, samples.values, target, samples.groups, rng, codes=codes, default_folds=default_folds
    )
    found = FitnessSamples(samples.values, learnt, splits)
    return found.for_regression() if regresses else found


def _quantities(target: np.ndarray) -> np.ndarray:
    columns = target.reshape(len(target), -1).astype(float)
    if not np.ptp(columns, axis=0).all():
        raise BandlabError("the target is constant, so no band can predict it; check its column")
    return columns


def _names_classes(data: Observations) -> bool:
    """Whether a regressor must read the target as classes. Bare numbers in a table are amounts."""
    assert data.target is not None
    named = data.target.dtype.kind not in "biuf" or "class_values" in data.target.attrs
    return data.kind == "classes" and (named or is_cube(data.spectra))


def _class_codes(target: np.ndarray, kind: Kind | None) -> np.ndarray:
    if kind != "classes" and (target.ndim > 1 or np.any(target % 1)):
        raise BandlabError(
            "the target is a quantity, but the estimator classifies; use a regressor"
        )
    codes = pd.factorize(target, sort=True)[0]
    if not codes.any():
        raise BandlabError("the target has only one class, so no band can tell classes apart")
    return codes


def _at_most(data: Observations, most: int, by_class: bool, rng: np.random.Generator) -> Samples:
    """A random share of the labelled samples, in which a rare class keeps a few for each fold."""
    assert data.target is not None
    labelled = has_label(data.target)
    positions = np.flatnonzero(labelled)
    if len(positions) <= most:
        return data.samples
    positions = rng.permutation(positions)
    if by_class and "output" not in data.target.dims:
        codes = pd.factorize(data.target.to_numpy().ravel()[positions])[0]
        ranks = ranks_within(codes)
        shares = ranks / np.bincount(codes)[codes]
        positions = positions[np.argsort(np.where(ranks < DEFAULT_FOLDS, -1 / (1 + ranks), shares))]
    wanted = np.zeros(labelled.shape, dtype=bool)
    wanted.flat[positions[:most]] = True
    return data.gather(wanted)


def _among(positions: np.ndarray, pairs: Any, n_rows: int) -> Splits:
    """Splits of all rows, as splits of those that are complete and labelled."""
    places = np.full(n_rows, -1)
    places[positions] = np.arange(len(positions))
    moved = [(places[train], places[test]) for train, test in checked_splits(pairs, n_rows)]
    return [(train[train >= 0], test[test >= 0]) for train, test in moved]
