"""Select and train on one split's training samples, and score on its test samples."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.evaluation.chain import (
    Chain,
    Search,
    as_selector,
    as_steps,
    search,
    train_model,
    truth,
)
from bandlab.evaluation.measures import (
    band_correlation,
    class_measures,
    confusion,
    quantity_measures,
)
from bandlab.evaluation.models import make_model
from bandlab.evaluation.pool import Pool
from bandlab.evaluation.samples import MAX_TEST, MAX_TRAIN, Fold, Folds
from bandlab.evaluation.splits import split_pool, splitter_for


@dataclass(frozen=True)
class Holdout(Chain):
    """A fitted ``selector`` and ``model``, with their ``measures`` on samples that they never saw.

    ``tested`` indexes the flattened grid; ``measured`` and ``predicted`` run along it.
    """

    measures: dict[str, float]
    tested: np.ndarray
    measured: np.ndarray
    predicted: np.ndarray

    @property
    def score(self) -> float:
        """Accuracy for classes and R² for a quantity; with no target, R² of the rebuilt bands."""
        return self.measures["score"]


def holdout(
    data: xr.Dataset,
    selector: Any,
    split: Any = None,
    estimator: Any = None,
    *,
    preprocessing: Any = None,
    max_train: int | None = MAX_TRAIN,
    max_test: int | None = MAX_TEST,
    random_state: int | None = 0,
) -> Holdout:
    """Fit a copy of a selector, and a model, on the training samples of a split and score them.

    ``selector`` may be None, for all bands. ``split`` is one of :func:`make_splits`, by default
    the first of the default splits. The other parameters are those of :func:`compare`.

    Examples
    --------
    >>> from bandlab import EvenSpacing, datasets
    >>> scene = datasets.load("indian_pines")
    >>> run = holdout(scene, EvenSpacing(5), estimator="gda")
    >>> run.bands.tolist(), 0.4 < run.score < 0.8
    ([20, 60, 100, 140, 180], True)
    """
    steps = as_steps(preprocessing)
    pool = Pool(data, steps)
    splits = split_pool(pool, splitter_for(pool, None if split is None else [split]), random_state)
    fold = Folds(pool, splits[:1], max_train, max_test, random_state)[0]
    found = search(fold.train, as_selector(selector), steps)
    return score_fold(fold, found, make_model(estimator, pool.kind))


def score_fold(fold: Fold, found: Search, model: Any) -> Holdout:
    """The one place where anything is scored. The test table is not touched until all is fitted."""
    chain = train_model(fold.train, found, model)
    predicted = chain.predict(fold.test["spectra"])
    if predicted.dtype.kind == "f" and not np.isfinite(predicted).all():
        raise BandlabError("the model predicted values that are not finite")
    trained_on, measured = (truth(table, chain) for table in fold)
    if "target" in fold.train and fold.train["target"].attrs["kind"] == "classes":
        classes, codes = np.unique(
            [measured, predicted.astype(measured.dtype)], return_inverse=True
        )
        measures = class_measures(confusion(codes[0], codes[1], len(classes)))
    else:
        measures = quantity_measures(measured, predicted, trained_on)
    measures |= {
        "band_correlation": band_correlation(chain.features(fold.train["spectra"])),
        "seconds": chain.seconds,
    }
    return Holdout(
        **vars(chain),
        measures={name: float(value) for name, value in measures.items()},
        tested=fold.test["sample"].to_numpy(),
        measured=measured,
        predicted=predicted,
    )
