"""A model's cross-validated score as the fitness of a subset of bands."""

from dataclasses import field
from numbers import Integral
from typing import Any, ClassVar, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import is_classifier, is_regressor
from sklearn.cross_decomposition import PLSRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils._param_validation import HasMethods

from bandlab.core.errors import BandlabError
from bandlab.core.model import is_cube
from bandlab.core.observations import Observations, Samples
from bandlab.core.parameters import with_parameters
from bandlab.core.target import Kind, has_label
from bandlab.criteria import svm
from bandlab.criteria.estimators import EstimatorScore, Remembered
from bandlab.criteria.folds import Splits
from bandlab.criteria.pls import PLSScore
from bandlab.criteria.subsets import SubsetCriterion
from bandlab.selection.base import Selector
from bandlab.selection.inner_splits import (
    DEFAULT_FOLDS,
    checked_splits,
    inner_splits,
    is_automatic,
)
from bandlab.selection.models import TunedPLS, default_model

#: The most samples that a fitness uses, unless ``cv`` is a splitter or a list of index pairs.
MOST_SAMPLES = {"classes": 1_000, "quantity": 5_000}

_NEIGHBOURS = (KNeighborsClassifier, KNeighborsRegressor)


@with_parameters
class WrapperSelector(Selector):
    """A selector that judges subsets by cross-validating a model.

    Parameters
    ----------
    n_features_to_select : int, optional
        Exactly this many bands. By default the search also chooses how many.
    estimator : classifier or regressor, optional
        The model.
    cv : int, splitter or list of index pairs, optional
        Five folds by default. Unless a splitter or pairs are given, groups and identical spectra
        stay together, and at most 1,000 samples serve for classes and 5,000 for quantities.
    random_state : int, optional
        The seed.
    n_jobs : int, optional
        The number of threads that score subsets.
    """

    n_features_to_select: int | None = field(default=None, kw_only=False)
    estimator: Any = None
    cv: Any = None
    random_state: int | None = None
    n_jobs: int | None = None

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        **Selector._parameter_constraints,
        "estimator": [HasMethods(["fit", "predict"]), None],
        "cv": ["cv_object"],
        "random_state": ["random_state"],
        "n_jobs": [Integral, None],
    }
    _requires_target: ClassVar[bool] = True


class FitnessSamples(NamedTuple):
    """Spectra, their class codes (1-D) or quantities (2-D), and the splits of them."""

    values: np.ndarray
    target: np.ndarray
    splits: Splits

    def for_regression(self) -> "FitnessSamples":
        """With classes as one column of zeros and ones each."""
        if self.target.ndim == 2:
            return self
        return self._replace(target=np.eye(self.target.max() + 1)[self.target])


def model_criterion(
    data: Observations,
    estimator: Any = None,
    cv: Any = None,
    *,
    rng: np.random.Generator,
    n_jobs: int | None = None,
) -> SubsetCriterion:
    """The accuracy or R² of a model on a subset, pooled over the test samples of ``cv``.

    A plain ``PLSRegression``, ``SVC`` or nearest-neighbour model, alone or behind a
    ``StandardScaler``, is scored by a compiled kernel. No subset is scored twice.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> spectra = rng.random((40, 3))
    >>> criterion = model_criterion(Observations(spectra, 2 * spectra[:, 1]), rng=rng)
    >>> criterion(np.array([[False, True, False], [False, False, False]])).round(6)
    array([  1., -inf])
    """
    if estimator is None:
        estimator = default_model(data.kind)
    samples = fitness_samples(data, estimator, cv, rng)
    return Remembered(criterion_for(estimator, samples, rng, n_jobs))


def criterion_for(
    estimator: Any,
    samples: FitnessSamples,
    rng: np.random.Generator,
    n_jobs: int | None,
    n_subsets: float = np.inf,
) -> SubsetCriterion:
    """The fastest criterion that honours every setting of the estimator."""
    seed = int(rng.integers(2**31))
    model, standardise = _without_scaler(estimator)
    values, target, splits = samples
    shared: dict[str, Any] = {"standardise": standardise, "n_jobs": n_jobs}
    if type(model) in (TunedPLS, PLSRegression, SVC, *_NEIGHBOURS):
        model._validate_params()
    if type(model) in (TunedPLS, PLSRegression):
        shared["n_subsets"] = n_subsets
    if type(model) is TunedPLS:
        # The fitness's own folds choose the components, in place of folds within folds.
        most = model.max_components
        return PLSScore(
            values, target, splits, n_components=most, tuned=True, scale=model.scale, **shared
        )
    if type(model) is PLSRegression:
        return PLSScore(
            values, target, splits, **_settings(model, "n_components scale tol max_iter"), **shared
        )
    if type(model) is SVC and _is_plain_svm(model, samples.splits):
        return svm.SVMAccuracy(values, target, splits, **_settings(model, "C gamma tol"), **shared)
    if type(model) in _NEIGHBOURS and _is_plain_neighbours(model):
        from bandlab.criteria.neighbours import NeighbourScore

        fewest = min(len(train) for train, _ in samples.splits)
        if model.n_neighbors > fewest:
            raise BandlabError(f"a fold trains on only {fewest} samples; lower n_neighbors")
        return NeighbourScore(values, target, splits, **_settings(model, "n_neighbors"), **shared)
    return EstimatorScore(values, target, splits, estimator=estimator, seed=seed, n_jobs=n_jobs)


def _without_scaler(estimator: Any) -> tuple[Any, bool]:
    """The model in a pipeline that at most standardises first, and whether it does."""
    if type(estimator) is not Pipeline:
        return estimator, False
    *before, model = (step for _, step in estimator.steps if step not in (None, "passthrough"))
    if all(type(step) is StandardScaler and step.with_mean and step.with_std for step in before):
        return model, bool(before)
    return estimator, False


def _settings(model: Any, names: str) -> dict[str, Any]:
    return {name: getattr(model, name) for name in names.split()}


def _is_plain_svm(model: SVC, splits: Splits) -> bool:
    fits = max(len(train) + len(test) for train, test in splits) <= svm.MOST_SAMPLES
    settings = (model.kernel, model.class_weight, model.max_iter, model.break_ties)
    return fits and settings == ("rbf", None, -1, False)


def _is_plain_neighbours(model: KNeighborsClassifier | KNeighborsRegressor) -> bool:
    euclidean = model.metric in ("euclidean", "l2") or (model.metric, model.p) == ("minkowski", 2)
    alone = model.weights == "distance" and model.n_neighbors == 1
    even_votes = alone or model.weights in ("uniform", None)
    return euclidean and even_votes and not model.metric_params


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
        codes = pd.Series(pd.factorize(data.target.to_numpy().ravel()[positions])[0])
        ranks = codes.groupby(codes).cumcount().to_numpy()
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
