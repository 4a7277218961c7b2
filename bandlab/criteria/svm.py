"""The cross-validated accuracy of a support vector machine with a Gaussian kernel."""

from typing import NamedTuple

import numpy as np

from bandlab.core.compiled import kernel
from bandlab.core.threads import in_threads
from bandlab.criteria.folds import (
    Splits,
    fold_moments,
    held_out_samples,
    training_weights,
    unit_scales,
)
from bandlab.criteria.subsets import SubsetCriterion
from bandlab.criteria.svm_kernel import classify, padded

#: The kernel matrix is held in memory: 256 MB at this many samples.
MOST_SAMPLES = 8_000


class _Folds(NamedTuple):
    series: np.ndarray  # (band, sample)
    orders: np.ndarray  # (fold, place): training samples class by class, then test samples
    edges: np.ndarray  # (fold, class + 2): where each class ends in that order, then the tests
    means: np.ndarray  # (fold, band)
    scales: np.ndarray  # (fold, band)
    levels: np.ndarray  # (fold, band): the mean as the model sees it
    variances: np.ndarray  # (fold, band): the variance as the model sees it


class SVMAccuracy(SubsetCriterion):
    """Accuracy over the test samples of all splits.

    It predicts what ``SVC`` does with the same ``C``, ``gamma`` and ``tol``, but for samples that
    lie within that tolerance of a boundary. ``codes`` numbers the classes from 0. ``standardise``
    puts a ``StandardScaler`` in front.
    """

    ceiling = 1.0

    def __init__(
        self,
        values: np.ndarray,
        codes: np.ndarray,
        splits: Splits,
        *,
        C: float = 1.0,
        gamma: float | str = "scale",
        tol: float = 1e-3,
        standardise: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(values.shape[1])
        self.n_jobs = n_jobs
        rule = (
            {"scale": _BY_VARIANCE, "auto": _BY_COUNT}[gamma] if isinstance(gamma, str) else gamma
        )
        self._settings = (float(C), float(rule), float(tol))
        self._truth = codes[held_out_samples(splits)[0]]
        origin, n_classes = values.mean(axis=0), codes.max() + 1
        centred = values - origin
        means, variances = fold_moments(centred, training_weights(splits, len(values)))
        scales = unit_scales(variances * standardise)
        orders = np.zeros((len(splits), max(len(a) + len(b) for a, b in splits)), dtype=np.uint32)
        edges = np.zeros((len(splits), n_classes + 2), dtype=np.int64)
        for order, edge, (train, test) in zip(orders, edges, splits, strict=True):
            edge[1:] = np.cumsum([*np.bincount(codes[train], minlength=n_classes), len(test)])
            order[: edge[-1]] = np.append(train[np.argsort(codes[train], kind="stable")], test)
        levels = (means + origin) * (not standardise)
        self._folds = _Folds(
            centred.T.copy(), orders, edges, means, scales, levels, variances * scales**2
        )

    def predictions(self, masks: np.ndarray) -> np.ndarray:
        """Each subset's class for the splits' test samples end to end; -1 if it is empty."""
        masks = np.ascontiguousarray(masks)
        labels = np.full((len(masks), len(self._truth)), -1)
        in_threads(
            lambda part: _predict(self._folds, masks[part], *self._settings, labels[part]),
            len(masks),
            self.n_jobs,
        )
        return labels

    def _score(self, masks: np.ndarray) -> np.ndarray:
        return (self.predictions(masks) == self._truth).sum(axis=1) / len(self._truth)


# SVC's named rules for gamma, as numbers that no real gamma can be.
_BY_VARIANCE, _BY_COUNT = -1.0, -2.0


@kernel
def _predict(
    folds: _Folds, masks: np.ndarray, C: float, rule: float, tol: float, labels: np.ndarray
) -> None:
    bands = np.empty(masks.shape[1], dtype=np.int64)
    for member in range(len(masks)):
        size, done = 0, 0
        for band in range(len(bands)):
            bands[size] = band
            size += masks[member, band]
        for fold in range(len(folds.edges) if size else 0):
            edges = folds.edges[fold]
            stretch = np.sqrt(_gamma(folds, fold, bands[:size], rule))
            points = _points(folds, fold, bands[:size], stretch)
            classify(points, edges, C, tol, labels[member, done:])
            done += edges[-1] - edges[-2]


@kernel
def _gamma(folds: _Folds, fold: int, bands: np.ndarray, rule: float) -> float:
    if rule >= 0:
        return rule
    if rule == _BY_COUNT:
        return 1 / len(bands)
    level, squares = 0.0, 0.0
    for band in bands:
        level += folds.levels[fold, band] / len(bands)
    for band in bands:
        squares += folds.variances[fold, band] + (folds.levels[fold, band] - level) ** 2
    return 1 / squares if squares > 0 else 1.0


@kernel
def _points(folds: _Folds, fold: int, bands: np.ndarray, stretch: float) -> np.ndarray:
    """The fold's samples ``(band, place)``, stretched so that gamma is 1, and padded with zeros."""
    order, n_points = folds.orders[fold], folds.edges[fold, -1]
    points = np.zeros((-(-len(bands) // 4) * 4, padded(n_points)), dtype=np.float32)
    for row in range(len(bands)):
        band = bands[row]
        series, mean = folds.series[band], folds.means[fold, band]
        scale = folds.scales[fold, band] * stretch
        for place in range(n_points):
            points[row, place] = (series[order[place]] - mean) * scale
    return points
