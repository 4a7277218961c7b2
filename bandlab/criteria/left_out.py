"""The residuals of a linear smoother on groups that it leaves out, from its one fit to them all."""

import numpy as np

from bandlab.core.compiled import kernel

# Where a group alone decides its own fit, its left-out residual is huge rather than undefined.
_LEAST_PIVOT = 1e-16


class LeftOut:
    """With the hat matrix H, a group's residuals r become (I − H_gg)⁻¹ r.

    For a group of one that is the familiar r / (1 − h).
    """

    def __init__(self, groups: np.ndarray) -> None:
        self._order = np.argsort(groups, kind="stable")
        self._edges = np.append(0, np.unique(groups, return_counts=True)[1].cumsum())

    def residuals(self, basis: np.ndarray, targets: np.ndarray) -> np.ndarray:
        """The left-out residuals of the model whose hat matrix is ``basis @ basis.T``."""
        residuals = np.ascontiguousarray(targets - basis @ (basis.T @ targets))
        _leave_out(np.ascontiguousarray(basis), self._order, self._edges, residuals)
        return residuals


@kernel
def _leave_out(
    basis: np.ndarray, order: np.ndarray, edges: np.ndarray, residuals: np.ndarray
) -> None:
    for group in range(len(edges) - 1):
        members = order[edges[group] : edges[group + 1]]
        if len(members) == 1:
            _leave_one_out(basis[members[0]], residuals[members[0]])
            continue
        own, left = _rows(basis, members), _rows(residuals, members)
        few = len(members) <= basis.shape[1]
        if few:
            _solve_complement(own @ own.T, left)
        else:
            # Woodbury's identity gives the same from a smaller system.
            inner = own.T @ left
            _solve_complement(own.T @ own, inner)
            left = own @ inner
        for place, member in enumerate(members):
            for target in range(left.shape[1]):
                before = 0.0 if few else residuals[member, target]
                residuals[member, target] = before + left[place, target]


@kernel
def _leave_one_out(row: np.ndarray, residuals: np.ndarray) -> None:
    leverage = 0.0
    for column in range(len(row)):
        leverage += row[column] ** 2
    for target in range(len(residuals)):
        residuals[target] /= max(1 - leverage, _LEAST_PIVOT)


@kernel
def _rows(table: np.ndarray, picks: np.ndarray) -> np.ndarray:
    rows = np.empty((len(picks), table.shape[1]))
    for place, pick in enumerate(picks):
        for column in range(table.shape[1]):
            rows[place, column] = table[pick, column]
    return rows


@kernel
def _solve_complement(hat: np.ndarray, right: np.ndarray) -> None:
    """Replace ``right`` by (I − hat)⁻¹ right. That is symmetric and positive, so needs no pivoting.

    LAPACK takes several times as long over systems this small. ``hat`` is used up.
    """
    size, n_targets = right.shape
    for pivot in range(size):
        hat[pivot, pivot] = 1 / max(1 - hat[pivot, pivot], _LEAST_PIVOT)
        for row in range(pivot + 1, size):
            share = hat[pivot, row] * hat[pivot, pivot]
            # An unsigned index cannot count from the end, so the loop vectorises.
            for column in range(np.uint64(row), np.uint64(size)):
                hat[row, column] += share * hat[pivot, column]
            for target in range(n_targets):
                right[row, target] += share * right[pivot, target]
    for row in range(size - 1, -1, -1):
        for later in range(row + 1, size):
            share = hat[row, later]
            for target in range(n_targets):
                right[row, target] += share * right[later, target]
        for target in range(n_targets):
            right[row, target] *= hat[row, row]
