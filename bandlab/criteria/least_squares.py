"""How much of some targets a linear model on a subset of the bands explains."""

import numpy as np

from bandlab.criteria.scaling import unit_columns
from bandlab.criteria.subsets import GrowingSubsets

# Added to each band's unit variance, so that repeated bands and short tables stay solvable.
JITTER = 1e-10
# With more bands than this and few rows, correlations are worked out as they are needed.
_MOST_TABULATED = 3000


class ExplainedShare(GrowingSubsets):
    """The share of the targets' summed variance that least squares on the subset explains.

    There is no intercept, so centre the columns first. Any rows with the same products will do.

    Parameters
    ----------
    values : ndarray of shape (row, band)
    targets : ndarray of shape (row, target)

    Examples
    --------
    >>> criterion = ExplainedShare(np.eye(4, 3), np.array([[1.0], [0.0], [2.0], [5**0.5]]))
    >>> criterion.of_subsets(np.array([[0, 1], [0, 2]])).round(6)
    array([0.1, 0.5])
    """

    ceiling = 1.0

    def __init__(self, values: np.ndarray, targets: np.ndarray) -> None:
        super().__init__(values.shape[1])
        self._bands = np.ascontiguousarray(unit_columns(values).T)
        self._cross = targets.T @ self._bands.T / (np.linalg.norm(targets) or 1.0)
        tabulated = self.n_items <= max(_MOST_TABULATED, len(values))
        self._table = self._bands @ self._bands.T if tabulated else None

    def cost(self, size: int) -> int:
        """Roughly the multiplications that it takes to try every band on a subset of this size."""
        per_row = self._bands.shape[1] if self._table is None else 0
        return self.n_items * (size + 8) * (size + len(self._cross) + per_row)

    def _correlations(self, bases: np.ndarray) -> np.ndarray:
        """Each band of each base against all the bands."""
        if self._table is not None:
            return self._table[bases]
        distinct, places = np.unique(bases, return_inverse=True)
        return (self._bands[distinct] @ self._bands.T)[places]

    def _extend(self, bases: np.ndarray, options: np.ndarray, enough: np.ndarray) -> np.ndarray:
        rows = np.arange(len(bases))[:, None]
        correlations = self._correlations(bases)
        block = np.take_along_axis(correlations, bases[:, None, :], axis=2)
        diagonal = np.arange(bases.shape[1])
        block[:, diagonal, diagonal] = 1 + JITTER
        whiten = np.linalg.inv(np.linalg.cholesky(block))
        loadings = whiten @ correlations
        explained = self._cross.T[bases].mT @ whiten.mT
        left = explained @ loadings
        left -= self._cross
        novelty = np.maximum(1 + JITTER - _sum_of_squares(loadings), JITTER)
        so_far = _sum_of_squares(explained).sum(axis=1, keepdims=True)
        values = np.minimum(so_far + _sum_of_squares(left) / novelty, 1.0)[rows, options]
        ended = options < 0
        ended[:, 1:] |= values[:, :-1] > enough[:, None]
        values[np.logical_or.accumulate(ended, axis=1)] = -np.inf
        return values


def _sum_of_squares(stack: np.ndarray) -> np.ndarray:
    return np.einsum("pij,pij->pj", stack, stack)
