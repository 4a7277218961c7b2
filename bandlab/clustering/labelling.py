"""Give every spectrum to its nearest centre, block by block and in float64."""

import operator
from functools import partial
from typing import NamedTuple

import numpy as np
import xarray as xr
from numpy.typing import DTypeLike

from bandlab.core.blocks import pieces, reduce_blocks
from bandlab.core.model import is_cube
from bandlab.criteria.centres import nearest_centres

NO_CLUSTER = -1


class Partition(NamedTuple):
    """Each spectrum's cluster; each cluster's size and the sum of its members' distances."""

    labels: xr.DataArray
    sizes: np.ndarray
    sums: np.ndarray

    @property
    def cost(self) -> float:
        return float(self.sums.sum())

    @property
    def quantisation_error(self) -> float:
        """The mean over the clusters, empty ones aside, of the mean distance within each."""
        return float(np.mean(self.sums[self.sizes > 0] / self.sizes[self.sizes > 0]))


def partition(spectra: xr.DataArray, centres: np.ndarray, weights: np.ndarray) -> Partition:
    """Label the spectra, on their own grid. One that lacks a value gets ``NO_CLUSTER``."""
    dtype = np.int16 if is_cube(spectra) else np.int32
    work = partial(_partition_block, _for_kernel(centres), _for_kernel(weights), dtype)
    labels, totals = zip(*reduce_blocks(spectra, work, operator.add, task="Labelling"), strict=True)
    grid = spectra.dims[:-1]
    coords = {name: each for name, each in spectra.coords.items() if set(each.dims) <= set(grid)}
    image = xr.DataArray(
        np.concatenate(labels).reshape(spectra.shape[:-1]), coords, grid, "cluster"
    )
    sizes, sums = np.sum(totals, axis=0)
    return Partition(image, sizes.astype(np.int64), sums)


def _partition_block(
    centres: np.ndarray, weights: np.ndarray, dtype: DTypeLike, block: np.ndarray
) -> list[tuple[np.ndarray, np.ndarray]]:
    labels: np.ndarray = np.empty(len(block), dtype)
    totals = np.zeros((2, len(centres)))
    for piece in pieces(block):
        labels[piece], more = nearest_centres(_for_kernel(block[piece]), centres, weights)
        totals += more
    return [(labels, totals)]


def _for_kernel(values: np.ndarray) -> np.ndarray:
    """One type and layout, so that the kernel is compiled once."""
    return np.require(values, float, ["C", "W"])
