"""The cross-validated score of any scikit-learn estimator, and a memory for slow criteria."""

import time
from numbers import Integral
from typing import Any

import numpy as np
from sklearn.base import clone

from bandlab.core.progress import report
from bandlab.core.threads import in_threads
from bandlab.criteria.folds import Splits, held_out_samples, total_squares
from bandlab.criteria.subsets import SubsetCriterion

_SECONDS_BETWEEN_REPORTS = 0.4
_MOST_REMEMBERED = 200_000


class EstimatorScore(SubsetCriterion):
    """Accuracy (of class codes) or R² (of columns of quantities) over all splits' test samples.

    An ``n_components`` in the estimator shrinks to fit a small subset. A ``random_state`` that was
    left open takes ``seed``, so that a subset always gets the same score.
    """

    ceiling = 1.0

    def __init__(
        self,
        values: np.ndarray,
        target: np.ndarray,
        splits: Splits,
        *,
        estimator: Any,
        seed: int = 0,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(values.shape[1])
        self._values, self._splits, self.n_jobs = values, splits, n_jobs
        self._classifies = target.ndim == 1
        self._truth = target[held_out_samples(splits)[0]]
        self._target = target[:, 0] if target.shape[1:] == (1,) else target
        settings = estimator.get_params()
        unseeded = [key for key in settings if key.endswith("random_state")]
        self._estimator = clone(estimator).set_params(
            **{key: seed for key in unseeded if settings[key] is None}
        )
        self._components = {
            key: int(count)
            for key, count in settings.items()
            if key.endswith("n_components") and isinstance(count, Integral)
        }

    def _score(self, masks: np.ndarray) -> np.ndarray:
        values = np.full(len(masks), 0.0 if self._classifies else -np.inf)
        filled = np.flatnonzero(masks.any(axis=1))

        def score(part: slice) -> None:
            for member in filled[part]:
                values[member] = self._score_one(self._values[:, masks[member]])

        in_threads(score, len(filled), self.n_jobs)
        return values

    def _score_one(self, values: np.ndarray) -> float:
        predicted = np.concatenate([self._predict(values, *split) for split in self._splits])
        predicted = predicted.reshape(self._truth.shape)
        if self._classifies:
            return np.mean(predicted == self._truth)
        errors = ((predicted - self._truth) ** 2).sum(axis=0)
        score = 1 - np.mean(errors / total_squares(self._truth))
        return score if np.isfinite(score) else -np.inf

    def _predict(self, values: np.ndarray, train: np.ndarray, test: np.ndarray) -> np.ndarray:
        target = self._target[train]
        if self._classifies and not np.ptp(target):
            return np.full(len(test), target[0])
        room = min(values.shape[1], len(train))
        model = clone(self._estimator).set_params(
            **{key: room for key, count in self._components.items() if count > room}
        )
        return model.fit(values[train], target).predict(values[test])


class Remembered(SubsetCriterion):
    """Another criterion, asked only about subsets that it has not scored yet.

    Where scoring is slow it goes a few subsets at a time, so that the search can be stopped.
    """

    def __init__(self, inner: SubsetCriterion) -> None:
        super().__init__(inner.n_items)
        self.inner, self.ceiling = inner, inner.ceiling
        self._known: dict[bytes, float] = {}
        self._batch = 2

    def _score(self, masks: np.ndarray) -> np.ndarray:
        known = self._known
        if len(known) > _MOST_REMEMBERED:
            known.clear()
        packed = np.ascontiguousarray(np.packbits(masks, axis=1))
        keys = packed.view(f"V{packed.shape[1]}").ravel().tolist()
        new = list({key: row for row, key in enumerate(keys) if key not in known}.values())
        done, slow = 0, False
        while rows := new[done : done + self._batch]:
            if slow:
                report("Scoring subsets", done, len(new))
            began = time.perf_counter()
            values = self.inner(masks.take(rows, axis=0)).tolist()
            known.update(zip([keys[row] for row in rows], values, strict=True))
            seconds = time.perf_counter() - began + 1e-6
            self._batch = max(2, int(len(rows) * _SECONDS_BETWEEN_REPORTS / seconds))
            done, slow = done + len(rows), seconds > _SECONDS_BETWEEN_REPORTS / 4
        return np.array([known[key] for key in keys])
