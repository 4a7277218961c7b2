"""The accuracy or R² of a nearest-neighbour model on subsets of the bands."""

from collections.abc import Sequence

import numpy as np

from bandlab.core.compiled import kernel
from bandlab.core.errors import BandlabError
from bandlab.core.progress import steps
from bandlab.core.threads import in_threads
from bandlab.criteria.folds import total_squares
from bandlab.criteria.nearest import nearest_places
from bandlab.criteria.subsets import SubsetCriterion

# About a third of a second's work, in multiplications.
_WORK_BETWEEN_REPORTS = 2e10
# Sifting a pair of samples costs as much as this many bands.
_OVERHEAD = 16


class NeighbourScore(SubsetCriterion):
    """How well their nearest neighbours predict the test samples of all splits: accuracy or R².

    Distances are Euclidean and votes equal. Of equally near samples the earlier in the training
    part counts, and a tied vote goes to the lowest code.

    Parameters
    ----------
    values : ndarray of shape (n_samples, n_bands)
    target : ndarray of shape (n_samples,) or (n_samples, n_outputs)
        Class numbers, counted from 0; or columns of quantities.
    splits : sequence of (train, test) index arrays
    n_neighbors : int
    standardise : bool
        Scale each band to unit variance on each training part.
    n_jobs : int, optional
        Threads.

    Examples
    --------
    >>> values = np.array([[0.0, 0.0], [1.0, 1.0], [0.1, 0.9], [0.9, 0.1]])
    >>> accuracy = NeighbourScore(values, np.array([0, 1, 0, 1]), [([0, 1], [2, 3])])
    >>> accuracy(np.array([[True, False], [False, True]]))
    array([1., 0.])
    """

    ceiling = 1.0

    def __init__(
        self,
        values: np.ndarray,
        target: np.ndarray,
        splits: Sequence[tuple[np.ndarray, np.ndarray]],
        *,
        n_neighbors: int = 1,
        standardise: bool = False,
        n_jobs: int | None = None,
    ) -> None:
        super().__init__(values.shape[1])
        fewest = min(len(train) for train, _ in splits)
        if n_neighbors > fewest:
            raise BandlabError(
                f"n_neighbors is {n_neighbors}, but a training part has only {fewest} sample(s)"
            )
        self._n_neighbors, self._n_jobs = int(n_neighbors), n_jobs
        self._columns = np.array(values.T, dtype=float, order="C")
        self._columns -= self._columns.mean(axis=1, keepdims=True)
        parts = [np.arange(len(values))[part] for split in splits for part in split]
        self._rows = np.concatenate(parts).astype(np.uint32)
        self._edges = np.cumsum([0, *map(len, parts)])
        tested = np.concatenate(parts[1::2])
        self._n_tests, self._classifies = len(tested), target.ndim == 1
        # The kernel takes both kinds of target, of which one is empty.
        self._codes, self._quantities = np.empty(0, np.int64), np.empty((0, 0))
        if self._classifies:
            self._codes = np.array(target, dtype=np.int64)
        else:
            units = np.sqrt(total_squares(target[tested]) * target.shape[1])
            self._quantities = np.array(target / units, dtype=float, order="C")
        self._n_pairs = sum(len(train) * len(test) for train, test in splits)
        if standardise:
            spreads = [_spreads(self._columns[:, train]) for train in parts[::2]]
        else:
            # One scale for all changes no neighbour, and keeps squares within single precision.
            spreads = [np.full(self.n_items, np.abs(self._columns).max() or 1.0)] * len(splits)
        self._scales = 1 / np.array(spreads)

    def _score(self, masks: np.ndarray) -> np.ndarray:
        masks = np.ascontiguousarray(masks, dtype=bool)
        work = self._n_pairs * (np.count_nonzero(masks) + _OVERHEAD * len(masks))
        n_batches = min(len(masks), int(work / _WORK_BETWEEN_REPORTS))
        if n_batches < 2:
            return self._score_batch(masks)
        batches = np.array_split(masks, n_batches)
        return np.concatenate(
            [self._score_batch(batches[batch]) for batch in steps("Scoring subsets", n_batches)]
        )

    def _score_batch(self, masks: np.ndarray) -> np.ndarray:
        losses = np.zeros(len(masks))
        data = (self._columns, self._codes, self._quantities, self._rows, self._edges, self._scales)
        in_threads(
            lambda part: _add_losses(masks[part], *data, self._n_neighbors, losses[part]),
            len(masks),
            self._n_jobs,
        )
        if self._classifies:
            return np.where(masks.any(axis=1), (self._n_tests - losses) / self._n_tests, 0)
        return np.where(masks.any(axis=1), 1 - losses, -np.inf)


def _spreads(columns: np.ndarray) -> np.ndarray:
    """Standard deviations; a constant band is left as it is."""
    return np.where(np.ptp(columns, axis=1) > 0, columns.std(axis=1), 1.0)


@kernel
def _add_losses(
    masks: np.ndarray,
    columns: np.ndarray,
    codes: np.ndarray,
    quantities: np.ndarray,
    rows: np.ndarray,
    edges: np.ndarray,
    scales: np.ndarray,
    n_neighbors: int,
    losses: np.ndarray,
) -> None:
    """Add up each subset's wrong labels, or its squared errors."""
    chosen = np.empty(len(columns), np.uint32)
    for member in range(len(masks)):
        size = 0
        for band in range(len(columns)):
            chosen[size] = band
            size += masks[member, band]
        for split in range(len(scales) if size else 0):
            train = rows[edges[2 * split] : edges[2 * split + 1]]
            test = rows[edges[2 * split + 1] : edges[2 * split + 2]]
            nearest = nearest_places(
                columns, chosen[:size], scales[split], train, test, n_neighbors
            )
            for sample in range(len(test)):
                if len(codes):
                    losses[member] += _vote(codes, train, nearest[sample]) != codes[test[sample]]
                for output in range(quantities.shape[1]):
                    total = 0.0
                    for rank in range(n_neighbors):
                        total += quantities[train[nearest[sample, rank]], output]
                    losses[member] += (total / n_neighbors - quantities[test[sample], output]) ** 2


@kernel
def _vote(codes: np.ndarray, train: np.ndarray, found: np.ndarray) -> int:
    winner, most = 0, 0
    for one in range(len(found)):
        code, votes = codes[train[found[one]]], 0
        for other in range(len(found)):
            votes += codes[train[found[other]]] == code
        if votes > most or (votes == most and code < winner):
            winner, most = code, votes
    return winner
