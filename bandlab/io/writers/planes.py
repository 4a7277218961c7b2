"""A cube's blocks with the bands first, as most formats want them."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import xarray as xr

from bandlab.core.blocks import read_blocks
from bandlab.core.threads import in_turn

# Pixels turned at a time, so that they stay in the cache.
_PIXELS = 256


def read_planes(spectra: xr.DataArray, dtype: np.dtype) -> Iterator[tuple[slice, np.ndarray]]:
    """The rows and the ``(band, y, x)`` values of each block. The next is turned meanwhile."""
    # Each band of a block is written apart, so with many bands the blocks have to be taller.
    times = min(8, 1 + spectra.shape[-1] // 150)
    blocks = read_blocks(spectra, "Writing the cube", times=times)

    def turned(rows: slice, block: np.ndarray) -> tuple[slice, np.ndarray]:
        return rows, _bands_first(block, dtype)

    return in_turn((partial(turned, *each) for each in blocks), 2)


def _bands_first(block: np.ndarray, dtype: np.dtype) -> np.ndarray:
    if not block.flags.c_contiguous:
        return np.ascontiguousarray(block.transpose(2, 0, 1), dtype)
    pixels = block.reshape(-1, block.shape[-1])
    planes = np.empty(pixels.shape[::-1], dtype)
    for start in range(0, len(pixels), _PIXELS):
        planes[:, start : start + _PIXELS] = pixels[start : start + _PIXELS].T
    return planes.reshape(-1, *block.shape[:2])
