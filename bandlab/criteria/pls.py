"""The cross-validated R² of partial least squares."""

from typing import NamedTuple

import numpy as np

from bandlab.core.compiled import kernel
from bandlab.core.progress import steps
from bandlab.core.threads import in_threads
from bandlab.criteria.folds import (
    Splits,
    fold_moments,
    held_out_samples,
    total_squares,
    training_weights,
    unit_scales,
)
from bandlab.criteria.pls_kernel import Training, combine, fit
from bandlab.criteria.subsets import SubsetCriterion

_MOST_GRAM_VALUES = 30_000_000


class _Testing(NamedTuple):
    """All folds' test samples end to end."""

    series: np.ndarray  # (band, sample)
    truth: np.ndarray  # (target, sample)
    edges: np.ndarray
    totals: np.ndarray


class PLSScore(SubsetCriterion):
    """R² over the test samples of all splits, averaged over the targets.

    It predicts what ``PLSRegression`` does with the same ``n_components``, ``scale``, ``tol`` and
    ``max_iter``. A subset of fewer bands than components uses one component a band. With ``tuned``,
    each subset takes its best number of components up to ``n_components``. ``standardise`` puts a
    ``StandardScaler`` in front. With ``in_order`` each component is simply the next band, so that
    ``by_components`` scores linear regression on the first 1, 2, ... bands. ``n_subsets`` is
    about how many will be scored.
    """

    ceiling = 1.0

    def __init__(
        self,
        values: np.ndarray,
        targets: np.ndarray,
        splits: Splits,
        *,
        n_components: int,
        tuned: bool = False,
        scale: bool = True,
        standardise: bool = False,
        tol: float = 1e-6,
        max_iter: int = 500,
        in_order: bool = False,
        n_subsets: float = np.inf,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(values.shape[1])
        self.n_components = max(1, min(n_components, min(len(train) for train, _ in splits) - 1))
        self.n_jobs, self._fewest = n_jobs, 1 if tuned else self.n_components
        targets = targets.reshape(len(values), -1)
        self._origin = targets.mean(axis=0)
        self._values, self._targets = values - values.mean(axis=0), targets - self._origin
        self._settings = (scale or standardise, scale, float(tol), int(max_iter), in_order)
        # XᵀX pays unless the bands far outnumber the samples, or few subsets share its cost.
        pays = self.n_items <= len(values) * min(4, n_subsets / 50)
        with_grams = pays and len(splits) * self.n_items**2 <= _MOST_GRAM_VALUES
        weights = training_weights(splits, len(values))
        self._training = _prepare(self._values, self._targets, weights, with_grams, *self._settings)
        tested, edges = held_out_samples(splits)
        truth = self._targets[tested]
        self._testing = _Testing(
            self._values[tested].T.copy(), truth.T.copy(), edges, total_squares(truth)
        )

    def by_components(self, bands: np.ndarray) -> np.ndarray:
        """The subset's R² with 1, 2, ... ``n_components`` components."""
        return _validate(self._training, self._testing, bands, 1, self.n_components)[0]

    def components_for(self, bands: np.ndarray) -> int:
        """The number of components that the subset is scored with."""
        if self._fewest == self.n_components:
            return self.n_components
        return first_best(self.by_components(bands)) + 1

    def predictions(self, bands: np.ndarray) -> np.ndarray:
        """``(sample, target)`` with all components, for the splits' test samples end to end."""
        most = self.n_components
        errors = _validate(self._training, self._testing, bands, most, most)[1]
        return (self._testing.truth - errors).T + self._origin

    def resampled(self, weights: np.ndarray) -> Training:
        """Other training sets of the same samples, one for each row of weights."""
        return _prepare(self._values, self._targets, weights, False, *self._settings)

    def _score(self, masks: np.ndarray) -> np.ndarray:
        masks, values = np.ascontiguousarray(masks), np.empty(len(masks))

        def score(part: slice) -> None:
            counts = self._fewest, self.n_components
            _score_masks(self._training, self._testing, masks[part], *counts, values[part])

        in_threads(score, len(masks), self.n_jobs)
        return values


def first_best(scores: np.ndarray) -> int:
    """The place of the first score that is the best, but for rounding."""
    return int(np.argmax(scores >= scores.max() - 1e-12))


def importances(training: Training, fold: int, bands: np.ndarray, n_components: int) -> np.ndarray:
    """The coefficients ``(band, target)`` of a model trained on one fold, in its scaled units."""
    rotations, loadings = fit(training, fold, bands, n_components)
    scales = training.scales[fold, bands]
    rotations /= np.where(scales > 0, scales, 1.0)
    return rotations.T @ (loadings * training.target_scales[fold])


def _prepare(
    values: np.ndarray,
    targets: np.ndarray,
    weights: np.ndarray,
    with_grams: bool,
    scale_bands: bool,
    scale_targets: bool,
    tolerance: float,
    max_iter: int,
    in_order: bool,
) -> Training:
    means, variances = fold_moments(values, weights)
    target_means, target_variances = fold_moments(targets, weights)
    scales = unit_scales(variances * scale_bands) * (variances > 0)
    target_scales = unit_scales(target_variances * scale_targets)
    counts = weights.sum(axis=1)
    deviations = targets.T - target_means[:, :, None]
    deviations *= (target_scales * (target_variances > 0))[:, :, None] * weights[:, None]
    crosses = (deviations.reshape(-1, len(values)) @ values).reshape(*target_means.shape, -1)
    crosses *= scales[:, None]
    size = values.shape[1] if with_grams else 0
    grams = np.empty((len(weights), size, size))
    if with_grams:
        whole = values.T @ values
        for fold in steps("Preparing the folds", len(weights)):
            gram, weight, mean, scale = grams[fold], weights[fold], means[fold], scales[fold]
            # Only the samples that a fold does not take exactly once correct the whole.
            odd = np.flatnonzero(weight != 1)
            rows = np.vstack([values[odd], mean])
            np.matmul(rows.T * np.append(weight[odd] - 1, -weight.sum()), rows, out=gram)
            gram += whole
            gram *= scale
            gram *= scale[:, None]
    squares = counts[:, None] * variances * scales**2
    return Training(
        values.T.copy(),
        weights,
        means,
        scales,
        squares,
        grams,
        crosses,
        target_means,
        target_scales,
        tolerance,
        max_iter,
        in_order,
    )


@kernel
def _score_masks(
    training: Training,
    testing: _Testing,
    masks: np.ndarray,
    fewest: int,
    most: int,
    values: np.ndarray,
) -> None:
    bands = np.empty(masks.shape[1], dtype=np.int64)
    for member in range(len(masks)):
        size = 0
        for band in range(len(bands)):
            bands[size] = band
            size += masks[member, band]
        values[member] = -np.inf
        if size:
            counts = min(fewest, size), min(most, size)
            for value in _validate(training, testing, bands[:size], counts[0], counts[1])[0]:
                values[member] = max(values[member], value)


@kernel
def _validate(
    training: Training, testing: _Testing, bands: np.ndarray, fewest: int, most: int
) -> tuple[np.ndarray, np.ndarray]:
    """R² for each number of components from ``fewest`` to ``most``, and the last one's errors."""
    n_targets = len(testing.truth)
    losses, errors = np.zeros(most - fewest + 1), np.empty(testing.truth.shape)
    for fold in range(len(testing.edges) - 1):
        rotations, loadings = fit(training, fold, bands, most)
        start, stop = testing.edges[fold], testing.edges[fold + 1]
        scores, slopes = np.empty(stop - start), np.empty(len(bands))
        for target in range(n_targets):
            # The first components go in as one set of coefficients, which saves their passes.
            for place in range(len(bands)):
                slopes[place] = 0.0
            for component in range(fewest - 1):
                for place in range(len(bands)):
                    slopes[place] += loadings[component, target] * rotations[component, place]
            _project(training, testing, fold, bands[: len(bands) * (fewest > 1)], slopes, scores)
            error, truth = errors[target, start:stop], testing.truth[target, start:stop]
            for sample in range(len(scores)):
                error[sample] = truth[sample] - training.target_means[fold, target] - scores[sample]
        for component in range(fewest - 1, most):
            _project(training, testing, fold, bands, rotations[component], scores)
            for target in range(n_targets):
                error, loading, loss = errors[target, start:stop], loadings[component, target], 0.0
                for sample in range(len(scores)):
                    error[sample] -= loading * scores[sample]
                    loss += error[sample] ** 2
                losses[component - fewest + 1] += loss / testing.totals[target]
    for count in range(len(losses)):
        losses[count] = 1 - losses[count] / n_targets
    return losses, errors


@kernel
def _project(
    training: Training,
    testing: _Testing,
    fold: int,
    bands: np.ndarray,
    direction: np.ndarray,
    scores: np.ndarray,
) -> None:
    """The fold's test samples, centred on its training mean, times a direction."""
    offset = 0.0
    for place in range(len(bands)):
        offset += direction[place] * training.means[fold, bands[place]]
    combine(testing.series, bands, direction, testing.edges[fold], scores)
    for sample in range(len(scores)):
        scores[sample] -= offset
