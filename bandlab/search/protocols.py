"""What a search asks of a criterion, and what it hands back."""

from typing import NamedTuple, Protocol

import numpy as np
import xarray as xr


class Criterion(Protocol):
    """Scores a whole population in one call: a row a candidate, and larger is better."""

    def __call__(self, candidates: np.ndarray, /) -> np.ndarray: ...


class GrowingCriterion(Protocol):
    """Scores subsets given as lists of items, and is quick to score one item more.

    :class:`bandlab.criteria.subsets.GrowingSubsets` describes the methods.
    """

    n_items: int
    ceiling: float

    def of_subsets(self, subsets: np.ndarray) -> np.ndarray: ...

    def extend(
        self, bases: np.ndarray, options: np.ndarray, enough: np.ndarray | None = None
    ) -> np.ndarray: ...

    def own_values(self, subsets: np.ndarray, values: np.ndarray) -> np.ndarray: ...


class Found(NamedTuple):
    """The best candidate as the criterion saw it, its value, and the trace of the search."""

    best: np.ndarray
    value: float
    trace: xr.Dataset
