"""A model's cross-validated score as the fitness of a subset of bands."""

from dataclasses import field
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils._param_validation import HasMethods

from bandlab.core.observations import Observations
from bandlab.core.parameters import with_parameters
from bandlab.criteria import svm
from bandlab.criteria.estimators import EstimatorScore, Remembered
from bandlab.criteria.folds import Splits
from bandlab.criteria.pls import PLSScore
from bandlab.criteria.subsets import SubsetCriterion
from bandlab.selection.base import Selector
from bandlab.selection.fitness_samples import FitnessSamples, fitness_samples
from bandlab.selection.models import TunedPLS, default_model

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
