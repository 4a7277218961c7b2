"""The mean Jeffries–Matusita distance J = √(2(1 − exp(−D))), D being Bhattacharyya's distance."""

import numpy as np

from bandlab.core.compiled import kernel
from bandlab.core.statistics import Moments, pooled_covariance
from bandlab.core.threads import in_threads
from bandlab.criteria.subsets import GrowingSubsets

# As a share of a band's variance: keeps repeated bands and noiseless classes finite.
_RIDGE = 1e-10


class BandSeparability(GrowingSubsets):
    """The mean J between the images of a subset's bands, each taken as one Gaussian."""

    ceiling = np.sqrt(2)
    title = "Mean JM between bands"

    def __init__(self, mean: np.ndarray, variance: np.ndarray) -> None:
        super().__init__(len(mean))
        variance = np.maximum(variance, np.finfo(float).tiny ** 0.25)
        between = np.add.outer(variance, variance) / 2
        overlap = np.exp(-(np.subtract.outer(mean, mean) ** 2) / (8 * between))
        overlap *= np.sqrt(np.sqrt(np.outer(variance, variance)) / between)
        self.table = np.sqrt(2 * np.maximum(1 - overlap, 0))
        np.fill_diagonal(self.table, 0)

    def _extend(self, bases: np.ndarray, options: np.ndarray, enough: np.ndarray) -> np.ndarray:
        values = np.full(options.shape, -np.inf)
        _extend_table(self.table, bases, options, enough, values)
        return values

    def own_values(self, subsets: np.ndarray, values: np.ndarray) -> np.ndarray:
        """Each band's mean J to the others of its subset."""
        distances = self.table[subsets[:, :, None], subsets[:, None, :]]
        return distances.sum(axis=2) / max(subsets.shape[1] - 1, 1)


@kernel
def _extend_table(
    table: np.ndarray, bases: np.ndarray, options: np.ndarray, enough: np.ndarray, out: np.ndarray
) -> None:
    size = bases.shape[1]
    n_pairs = max(size * (size + 1) // 2, 1)
    for row in range(len(bases)):
        within = 0.0
        for place in range(size):
            for earlier in range(place):
                within += table[bases[row, place], bases[row, earlier]]
        for column in range(options.shape[1]):
            if options[row, column] < 0:
                break
            total = within
            for place in range(size):
                total += table[bases[row, place], options[row, column]]
            out[row, column] = total / n_pairs
            if out[row, column] > enough[row]:
                break


class ClassSeparability(GrowingSubsets):
    """The mean J between every two classes, each taken as a Gaussian over the subset's bands.

    Each class's covariance is shrunk towards the pooled one as if ``prior_samples`` more samples
    had come from that, which lets a class of one or two samples take part.
    """

    ceiling = np.sqrt(2)
    title = "Mean JM between classes"

    def __init__(
        self,
        classes: list[Moments],
        *,
        prior_samples: float,
        n_jobs: int | None = None,
    ) -> None:
        n_classes, n_bands = len(classes), len(classes[0].mean)
        super().__init__(n_bands)
        self._n_jobs = n_jobs
        pooled = pooled_covariance(classes)
        means = np.column_stack([each.mean for each in classes])
        variance = pooled.diagonal() + means.var(axis=1)
        scale = 1 / np.sqrt(np.where(variance > 0, variance, 1))
        covariances = np.empty((n_bands, n_bands, n_classes))
        scales = np.outer(scale, scale)
        for code, each in enumerate(classes):
            shrunk = (each.scatter + prior_samples * pooled) / (each.count - 1 + prior_samples)
            covariances[:, :, code] = shrunk * scales
        covariances[np.diag_indices(n_bands)] += _RIDGE
        # Every pair of classes is a lane, and all lanes advance together in vector instructions.
        # The first lanes pair each class with itself, which yields its own determinant.
        first, second = np.hstack([np.diag_indices(n_classes), np.triu_indices(n_classes, 1)])
        self._weights = (first != second) / np.count_nonzero(first != second)
        gaps = np.ascontiguousarray((means[:, first] - means[:, second]) * scale[:, None])
        self._lanes = (covariances, gaps, first.astype(np.uint32), second.astype(np.uint32))

    def _extend(self, bases: np.ndarray, options: np.ndarray, enough: np.ndarray) -> np.ndarray:
        values = np.full(options.shape, -np.inf)

        def score(rows: slice) -> None:
            _extend_classes(
                self._lanes, self._weights, bases[rows], options[rows], enough[rows], values[rows]
            )

        in_threads(score, len(bases), self._n_jobs)
        return values


@kernel
def _extend_classes(
    lanes: tuple,
    weights: np.ndarray,
    bases: np.ndarray,
    options: np.ndarray,
    enough: np.ndarray,
    out: np.ndarray,
) -> None:
    size, n_lanes = bases.shape[1], len(weights)
    subset = np.empty(size + 1, dtype=np.int64)
    factor = np.empty((size + 1, size + 1, n_lanes))
    whitened = np.empty((size + 1, n_lanes))
    mahalanobis, volume_ratio = np.zeros((size + 2, n_lanes)), np.ones((size + 2, n_lanes))
    for row in range(len(bases)):
        if not options.shape[1] or options[row, 0] < 0:
            continue
        # The base is factorised once; each option then costs one more row.
        for turn in range(size + options.shape[1]):
            place = min(turn, size)
            subset[place] = bases[row, turn] if turn < size else options[row, turn - size]
            if subset[place] < 0:
                break
            _extend_factor(lanes, subset, place, factor)
            _extend_distance(lanes, subset, place, factor, whitened, mahalanobis, volume_ratio)
            if turn >= size:
                value = _mean_jm(weights, mahalanobis[size + 1], volume_ratio[size + 1])
                out[row, turn - size] = value
                if value > enough[row]:
                    break


@kernel
def _extend_factor(lanes: tuple, subset: np.ndarray, place: int, factor: np.ndarray) -> None:
    """Add a row to the Cholesky factor of each pair's mean covariance; the diagonal is inverted."""
    covariances, _, first, second = lanes
    for column in range(place + 1):
        entry, by_class = factor[place, column], covariances[subset[column], subset[place]]
        for lane in range(len(entry)):
            entry[lane] = 0.5 * (by_class[first[lane]] + by_class[second[lane]])
        _subtract_products(entry, factor[place], factor[column], column)
        if column < place:
            for lane in range(len(entry)):
                entry[lane] *= factor[column, column, lane]
        else:
            for lane in range(len(entry)):
                entry[lane] = 1 / np.sqrt(max(entry[lane], _RIDGE))


@kernel
def _extend_distance(
    lanes: tuple,
    subset: np.ndarray,
    place: int,
    factor: np.ndarray,
    whitened: np.ndarray,
    mahalanobis: np.ndarray,
    volume_ratio: np.ndarray,
) -> None:
    """Carry Δμᵀ Σ̄⁻¹ Δμ and √(|Σᵢ||Σⱼ|)/|Σ̄| forward over the band at this place."""
    _, gaps, first, second = lanes
    gap, inverse = whitened[place], factor[place, place]
    for lane in range(len(gap)):
        gap[lane] = gaps[subset[place], lane]
    _subtract_products(gap, factor[place], whitened, place)
    for lane in range(len(gap)):
        gap[lane] *= inverse[lane]
    for lane in range(len(gap)):
        mahalanobis[place + 1, lane] = mahalanobis[place, lane] + gap[lane] ** 2
    for lane in range(len(gap)):
        shrinkage = inverse[lane] ** 2 / (inverse[first[lane]] * inverse[second[lane]])
        volume_ratio[place + 1, lane] = volume_ratio[place, lane] * shrinkage


@kernel
def _subtract_products(total: np.ndarray, left: np.ndarray, right: np.ndarray, count: int) -> None:
    """Take the first ``count`` rows' products off each lane, four rows to a pass over memory."""
    for row in range(0, count - 3, 4):
        a, b, c, d = left[row], left[row + 1], left[row + 2], left[row + 3]
        e, f, g, h = right[row], right[row + 1], right[row + 2], right[row + 3]
        for lane in range(len(total)):
            total[lane] -= (
                a[lane] * e[lane] + b[lane] * f[lane] + c[lane] * g[lane] + d[lane] * h[lane]
            )
    for row in range(count - count % 4, count):
        a, e = left[row], right[row]
        for lane in range(len(total)):
            total[lane] -= a[lane] * e[lane]


@kernel
def _mean_jm(weights: np.ndarray, mahalanobis: np.ndarray, volume_ratio: np.ndarray) -> float:
    total = 0.0
    for lane in range(len(weights)):
        overlap = np.exp(-mahalanobis[lane] / 8) * np.sqrt(volume_ratio[lane])
        total += weights[lane] * np.sqrt(2 * max(1 - overlap, 0.0))
    return total
