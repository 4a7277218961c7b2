"""Work through spectra a block of rows at a time, so that they never have to fit in memory."""

import math
import operator
from collections.abc import Callable, Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from itertools import pairwise, starmap
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import DTypeLike

from bandlab.core.progress import steps
from bandlab.core.threads import CORES, FEW_THREADS, blas_threads, in_turn

# Values in a block. In float64 this is 32 MB: few reads from disk, and few tasks for Dask.
BLOCK_VALUES = 4_000_000
_PIECE_VALUES = 2**17
# The most blocks read at once, where a file's tiles or Dask's chunks are taller than a block.
_BLOCKS_IN_SLAB = 16


def _block_height(spectra: xr.DataArray) -> int:
    """Rows in a block, evened out so that threads get equal shares."""
    n_rows = spectra.shape[0]
    most = max(1, BLOCK_VALUES * n_rows // max(1, spectra.size))
    return max(1, math.ceil(n_rows / max(1, math.ceil(n_rows / most))))


def _cut(rows: slice, height: int) -> list[slice]:
    starts = range(rows.start, rows.stop, height)
    return [slice(start, min(start + height, rows.stop)) for start in starts]


def _slabs(spectra: xr.DataArray, times: int = 1) -> list[slice]:
    """The rows to read together: whole Dask chunks or tiles, so that none is unpacked twice."""
    height = _block_height(spectra)
    if spectra.chunks:
        edges = np.cumsum([0, *spectra.chunks[0]]).tolist()
        chunks = list(starmap(slice, pairwise(edges)))
    else:
        tile = int(np.max(spectra.encoding.get("preferred_chunks", {}).get(spectra.dims[0], 1)))
        chunks = _cut(slice(0, spectra.shape[0]), tile * max(1, times * height // tile))
    return [slab for chunk in chunks for slab in _cut(chunk, _BLOCKS_IN_SLAB * height)]


def row_slices(spectra: xr.DataArray) -> list[slice]:
    """Slices of the first dimension that cut the spectra into blocks."""
    return [rows for slab in _slabs(spectra) for rows in _cut(slab, _block_height(spectra))]


def read_blocks(
    spectra: xr.DataArray, task: str, slabs: list[slice] | None = None, *, times: int = 1
) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows and the values of each block in turn, or of so many ``times`` its height."""
    height = times * _block_height(spectra)
    if slabs is None:
        # Dask gets many chunks at a time, to work on side by side.
        everything = slice(0, spectra.shape[0])
        many = _BLOCKS_IN_SLAB * _block_height(spectra)
        slabs = _cut(everything, many) if spectra.chunks else _slabs(spectra, times)
    blocks = [(slab, rows) for slab in slabs for rows in _cut(slab, height)]
    for index in steps(task, len(blocks)):
        slab, rows = blocks[index]
        if rows.start == slab.start:
            values = spectra.variable[slab].to_numpy()
        yield rows, values[rows.start - slab.start : rows.stop - slab.start]


def reduce_blocks[Summary](
    spectra: xr.DataArray,
    summarise: Callable[..., Summary],
    merge: Callable[[Summary, Summary], Summary],
    *companions: np.ndarray,
    wanted: np.ndarray | None = None,
    task: str = "Reading spectra",
    threaded: bool = True,
) -> Summary:
    """Summarise each block and merge the summaries, in the same order on any scheduler.

    ``summarise`` gets a ``(sample, band)`` array of the stored type, then the same samples of each
    companion, an array on the grid of the spectra. Only the samples that ``wanted`` marks are
    passed on, and a block with none is not read. Dask-backed spectra run on the active scheduler,
    and other large ones in a few threads unless ``threaded`` is off.
    """
    slabs = _slabs(spectra)
    kept = [place for place, rows in enumerate(slabs) if wanted is None or wanted[rows].any()]
    kept = kept or [0]  # so that there is a summary, if of nothing

    beside = partial(_rows_of, (wanted, *companions))
    if not spectra.chunks:
        blocks = read_blocks(spectra, task, [slabs[place] for place in kept])
        jobs = (partial(_summarise_block, summarise, each, *beside(rows)) for rows, each in blocks)
        n_threads = min(FEW_THREADS, math.ceil(spectra.size / BLOCK_VALUES)) if threaded else 1
        with blas_threads(CORES // n_threads) if n_threads > 1 else nullcontext():
            return _merge_pairwise(in_turn(jobs, max(1, n_threads)), merge)

    from dask import delayed

    from bandlab.core.scheduling import compute_watched

    heights = tuple(rows.stop - rows.start for rows in slabs)
    parts = spectra.data.rechunk((heights, *spectra.shape[1:])).to_delayed().ravel()
    work = delayed(partial(_summarise_slab, summarise, merge, _block_height(spectra)))
    leaves = [work(parts[place], *beside(slabs[place])) for place in kept]
    return compute_watched(_merge_pairwise(leaves, delayed(merge)), leaves, task)


def _summarise_slab[Summary](
    summarise: Callable[..., Summary],
    merge: Callable[[Summary, Summary], Summary],
    height: int,
    *arrays: Any,
) -> Summary:
    blocks = _cut(slice(0, len(arrays[0])), height)
    summaries = (_summarise_block(summarise, *_rows_of(arrays, rows)) for rows in blocks)
    return _merge_pairwise(summaries, merge)


def _rows_of(arrays: Iterable[Any], rows: slice) -> list[Any]:
    return [None if each is None else each[rows] for each in arrays]


def _summarise_block[Summary](
    summarise: Callable[..., Summary],
    block: np.ndarray,
    wanted: np.ndarray | None,
    *companions: np.ndarray,
) -> Summary:
    if wanted is not None and not wanted.all():
        return summarise(block[wanted], *(each[wanted] for each in companions))
    n_grid = block.ndim - 1
    return summarise(*(each.reshape(-1, *each.shape[n_grid:]) for each in (block, *companions)))


def _merge_pairwise[Summary](
    summaries: Iterable[Summary], merge: Callable[[Summary, Summary], Summary]
) -> Summary:
    """Merge as a binary tree, so that only a logarithmic number of summaries wait in memory."""
    waiting: list[Summary] = []
    for count, summary in enumerate(summaries, start=1):
        while count % 2 == 0:
            summary, count = merge(waiting.pop(), summary), count // 2
        waiting.append(summary)
    result = waiting.pop()
    while waiting:
        result = merge(waiting.pop(), result)
    return result


def map_pixels(
    spectra: xr.DataArray,
    function: Callable[[np.ndarray], np.ndarray],
    dtype: DTypeLike,
    fill: Any,
    task: str = "Mapping pixels",
) -> xr.DataArray:
    """One value for each spectrum, in memory, on the grid of the spectra and georeferenced alike.

    ``function`` gets complete spectra as a ``(sample, band)`` array of the stored type, never an
    empty one, and returns a value for each. Spectra with a missing value get ``fill``.

    >>> table = xr.DataArray([[1, 2], [3, np.nan]], dims=("sample", "band"))
    >>> map_pixels(table, lambda block: block.sum(axis=1), int, -1).values
    array([ 3, -1])
    """
    apply = partial(_map_block, function=function, dtype=dtype, fill=fill)
    values = np.concatenate(reduce_blocks(spectra, apply, operator.add, task=task, threaded=False))
    grid = spectra.dims[:-1]
    coords = {name: each for name, each in spectra.coords.items() if set(each.dims) <= set(grid)}
    return xr.DataArray(values.reshape(spectra.shape[:-1]), coords, grid)


def _map_block(
    block: np.ndarray, function: Callable[[np.ndarray], np.ndarray], dtype: DTypeLike, fill: Any
) -> list[np.ndarray]:
    values = np.full(len(block), fill, dtype)
    complete = complete_rows(block)
    if complete.any():
        values[complete] = function(block if complete.all() else block[complete])
    return [values]


def spread_sample(spectra: xr.DataArray, size: int = 1024) -> np.ndarray:
    """At most ``size`` spectra, spread evenly over the cube or table, as ``(sample, band)``."""
    per_dim = round(size ** (1 / (spectra.ndim - 1)))
    strides = [-(-length // per_dim) for length in spectra.shape[:-1]]
    grid = tuple(slice((stride - 1) // 2, None, stride) for stride in strides)
    return spectra.variable[grid].to_numpy().reshape(-1, spectra.shape[-1])


def pieces(block: np.ndarray) -> list[slice]:
    """Slices of a block's rows, each so small that passes over it run in the cache."""
    return _cut(slice(0, len(block)), max(1, _PIECE_VALUES // block.shape[-1]))


def complete_rows(block: np.ndarray) -> np.ndarray:
    """True for each spectrum with no missing or infinite value."""
    return np.isfinite(block).all(axis=-1)
