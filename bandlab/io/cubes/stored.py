"""From the numbers that a file stores to spectra: axes in order, no-data as NaN, scale applied."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from bandlab.core.errors import BandlabError
from bandlab.core.lazy import Key, LazyArray, positions
from bandlab.core.threads import FEW_THREADS, in_turn
from bandlab.io.blame import blame
from bandlab.io.cubes.limits import check_bytes, check_shape

# One core cannot copy as fast as memory allows, so a long read of plain values is shared out.
_THREADED_VALUES = 16_000_000
# Headers round the largest float32, a common no-data value, in many ways.
_FLOAT32_END = 3.4e38


class Stored:
    """An array as its file holds it. This base wraps anything that takes a tuple of slices.

    Subclasses hold a path, not an open file, so that they can be sent to other processes.
    """

    # Values read and converted at a time, so that the passes over them run in the cache.
    piece_values = 1_000_000

    def __init__(self, array: Any, chunks: Sequence[int] | None = None) -> None:
        self._array = array
        self.describe(array.shape, array.dtype, chunks)

    def describe(self, shape: Sequence[int], dtype: Any, chunks: Sequence[int] | None) -> None:
        self.shape, self.dtype = tuple(shape), np.dtype(dtype)
        self.chunks = tuple(chunks or [1] * len(shape))

    def read(self, key: Key) -> np.ndarray:
        return pick(self._array, key)

    def read_into(self, values: np.ndarray, key: Key) -> None:
        values[...] = self.read(key)

    def view(self, key: Key) -> np.ndarray | None:
        """The values without a copy, if the whole array is in memory anyway."""
        in_memory = type(self) is Stored and isinstance(self._array, np.ndarray)
        return self.read(key) if in_memory else None

    def whole(self) -> np.ndarray:
        check_bytes("an array", math.prod(self.shape) * self.dtype.itemsize)
        return np.asarray(self.read(tuple(slice(0, length, 1) for length in self.shape)))


def pick(array: Any, key: Key) -> np.ndarray:
    """Index an array that may take only slices."""
    bounds = [part if isinstance(part, slice) else slice(part[0], part[-1] + 1) for part in key]
    values = np.asarray(array[tuple(bounds)])
    for axis, part in enumerate(key):
        if not isinstance(part, slice) and (np.diff(part) != 1).any():
            values = values[(slice(None),) * axis + (part - part[0],)]
    return values


class Mapped(Stored):
    """Plain binary values at an offset in a file. The map lasts for one read and is then let go."""

    def __init__(self, path: Path, shape: Sequence[int], dtype: Any, offset: int) -> None:
        self._path, self._offset = path.absolute(), offset
        self.describe(shape, dtype, None)

    def read(self, key: Key) -> np.ndarray:
        return pick(np.memmap(self._path, self.dtype, "r", self._offset, self.shape), key)

    def read_into(self, values: np.ndarray, key: Key) -> None:
        in_one_run = all(isinstance(part, slice) and part.step == 1 for part in key)
        if not in_one_run or values.shape[1:] != self.shape[1:] or values.dtype != self.dtype:
            super().read_into(values, key)
            return
        with self._path.open("rb") as file:
            file.seek(self._offset + int(positions(key[0])[0]) * values[:1].nbytes)
            if file.readinto(values.data) != values.nbytes:
                raise BandlabError("it has become shorter since it was opened")


def check_size(actual: int, shape: Sequence[int], dtype: np.dtype, offset: int) -> None:
    """Refuse a file of plain values that is not as long as its header says."""
    expected = offset + math.prod(shape) * dtype.itemsize
    if actual != expected:
        raise BandlabError(
            f"the data has {actual:,} bytes, but its header describes {expected:,} "
            f"({' × '.join(map(str, shape))} of {dtype.name} after {offset}); it is "
            f"{'truncated' if actual < expected else 'oversized'}, or the header is wrong"
        )


@dataclass(frozen=True)
class Coding:
    """A value is ``stored * scale + offset``, each one number or one a band, unless no-data."""

    nodata: tuple[float, ...] = ()
    scale: ArrayLike = 1.0
    offset: ArrayLike = 0.0

    def __post_init__(self) -> None:
        if not np.isfinite(np.r_[self.scale, self.offset]).all():
            raise BandlabError("its scale factor or offset is not a finite number")

    @property
    def rescales(self) -> bool:
        return bool(np.any(np.not_equal(self.scale, 1)) or np.any(self.offset))

    def account(self) -> list[str]:
        """What decoding does, in words."""
        said = [f"{value:g} is no-data" for value in self.nodata if not np.isnan(value)]
        return said + ["the scale and offset are applied"] * self.rescales


class Spectra(LazyArray):
    """A lazy table or cube, bands last. Its file stores ``chunk_rows`` rows together."""

    chunk_rows: int


class Decoded(Spectra):
    """Spectra from a stored array. ``axes`` are the stored axes for rows, columns and bands.

    A stored axis that is not listed has length 1, and ``None`` stands for an image's only band.
    """

    def __init__(
        self, path: Path, stored: Stored, axes: Sequence[int | None], coding: Coding
    ) -> None:
        if stored.dtype.kind not in "biuf":
            raise BandlabError(f"spectra must be real numbers, not {stored.dtype}")
        self._path, self._stored, self._axes, self.coding = path, stored, tuple(axes), coding
        self.shape = tuple(1 if axis is None else stored.shape[axis] for axis in axes)
        check_shape(self.shape)
        check_bytes("one tile", math.prod(stored.chunks) * stored.dtype.itemsize)
        self.chunk_rows = stored.chunks[axes[0] or 0]
        needs_floats = coding.nodata or coding.rescales or stored.dtype.kind == "f"
        self.dtype = np.result_type(stored.dtype, np.float32 if needs_floats else bool)

    def completed(self, known: Coding) -> Decoded:
        """The same values, with this coding where the file states none.

        Floating-point values have been scaled by whoever converted them.
        """
        own = self.coding
        scaling = own if own.rescales or self._stored.dtype.kind == "f" else known
        coding = replace(scaling, nodata=own.nodata or known.nodata)
        return Decoded(self._path, self._stored, self._axes, coding)

    def read(self, key: Key) -> np.ndarray:
        by_axis = dict(zip(self._axes, key, strict=True))
        stored_key = [by_axis.get(axis, slice(0, 1, 1)) for axis in range(len(self._stored.shape))]
        coded = self.coding.nodata or self.coding.rescales
        as_stored = self.dtype == self._stored.dtype and not coded
        values = self._stored.view(tuple(stored_key)) if as_stored else None
        # Memory keeps the file's order, as turning a cube round takes longer than reading it.
        values = self._decoded(stored_key) if values is None else values
        listed = [axis for axis in self._axes if axis is not None]
        ordered = np.moveaxis(values, listed, range(len(listed)))
        return ordered.reshape([len(positions(part)) for part in key])

    def _decoded(self, key: list[slice | np.ndarray]) -> np.ndarray:
        values = np.empty([len(positions(part)) for part in key], self.dtype)

        def fill(place: tuple[slice, ...], piece: Key) -> None:
            self._stored.read_into(values[place], piece)
            self._decode(values[place], piece)

        threaded = isinstance(self._stored, Mapped) and values.size > _THREADED_VALUES
        jobs = (partial(fill, *each) for each in self._pieces(key))
        with blame(self._path):
            list(in_turn(jobs, FEW_THREADS if threaded else 1))
        return values

    def _pieces(self, key: list[slice | np.ndarray]) -> Iterator[tuple[tuple[slice, ...], Key]]:
        """Cut a key between chunks, on the slowest axis that has several, and place each piece."""
        shape, chunks = self._stored.shape, self._stored.chunks
        axis = int(np.argmax(np.less(chunks, shape)))
        part, along = key[axis], positions(key[axis])
        others = [each for other, each in enumerate(key) if other != axis]
        spans = [len(positions(k)) if isinstance(k, slice) else k[-1] - k[0] + 1 for k in others]
        height = chunks[axis] * max(
            1, self._stored.piece_values // (math.prod(spans) * chunks[axis])
        )
        edges = [0, *(np.flatnonzero(np.diff(along // height)) + 1), len(along)]
        for place in starmap(slice, pairwise(edges)):
            piece: Any = along[place]
            if isinstance(part, slice):
                piece = slice(int(piece[0]), int(piece[-1]) + 1, part.step)
            yield (*[slice(None)] * axis, place), (*key[:axis], piece, *key[axis + 1 :])

    def _decode(self, values: np.ndarray, key: Key) -> None:
        for nodata in self.coding.nodata:
            if values.dtype == np.float32 and abs(nodata) >= _FLOAT32_END:
                np.copyto(values, np.nan, where=np.abs(values) >= _FLOAT32_END)
            elif not np.isnan(nodata):
                np.copyto(values, np.nan, where=values == values.dtype.type(nodata))
        if np.any(np.not_equal(self.coding.scale, 1)):
            values *= self._along_bands(self.coding.scale, key)
        if np.any(self.coding.offset):
            values += self._along_bands(self.coding.offset, key)

    def _along_bands(self, numbers: ArrayLike, key: Key) -> np.ndarray:
        numbers, axis = np.asarray(numbers, self.dtype).ravel(), self._axes[-1]
        if axis is None or (numbers == numbers[0]).all():
            return numbers[0]
        return numbers[key[axis]].reshape(-1, *[1] * (len(key) - axis - 1))
