"""Arrays that are read only when, and only as far as, they are indexed."""

from abc import abstractmethod
from collections.abc import Hashable
from typing import Any

import numpy as np
import xarray as xr
from xarray.backends import BackendArray, BackendEntrypoint
from xarray.core import indexing

# For each axis, a slice with a start, a stop and a positive step, or positions that never descend.
Key = tuple[slice | np.ndarray, ...]


class LazyArray(BackendArray):
    """An array behind xarray's interface for file readers. A subclass implements ``read``."""

    shape: tuple[int, ...]
    dtype: np.dtype

    @abstractmethod
    def read(self, key: Key) -> np.ndarray:
        """The values at every combination of the key's positions, of which there is one or more."""

    def __getitem__(self, key: indexing.ExplicitIndexer) -> np.ndarray:
        return indexing.explicit_indexing_adapter(
            key, self.shape, indexing.IndexingSupport.OUTER, self._index
        )

    def _index(self, given: tuple[Any, ...]) -> np.ndarray:
        key = tuple(map(_kept_axis, given, self.shape, strict=True))
        shape = [len(positions(part)) for part in key]
        values = self.read(key) if all(shape) else np.empty(shape, self.dtype)
        return values[tuple(0 if np.isscalar(part) else slice(None) for part in given)]

    def variable(self, dims: tuple[Hashable, ...]) -> xr.Variable:
        """This array as a variable that behaves like one of any file that xarray opens."""
        return xr.open_dataset(self, engine=_OneVariable, dims=dims).variables["values"]


class _OneVariable(BackendEntrypoint):
    def open_dataset(self, array: Any, *, drop_variables: Any = None, dims: Any = ()) -> xr.Dataset:
        return xr.Dataset({"values": (dims, indexing.LazilyIndexedArray(array))})


def _kept_axis(part: Any, length: int) -> slice | np.ndarray:
    if isinstance(part, slice):
        return slice(*part.indices(length))
    return part if np.ndim(part) else slice(part % length, part % length + 1, 1)


def positions(part: slice | np.ndarray) -> np.ndarray:
    """The positions that one axis of a key picks."""
    return np.arange(part.start, part.stop, part.step) if isinstance(part, slice) else part


class View(LazyArray):
    """Any variable, made so that picking bands from it copies nothing until values are needed."""

    def __init__(self, variable: xr.Variable) -> None:
        self._variable, self.shape, self.dtype = variable, variable.shape, variable.dtype

    def read(self, key: Key) -> np.ndarray:
        return self._variable[key].to_numpy()
