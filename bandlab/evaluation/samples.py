"""Bring the samples of each split into memory, as small labelled tables."""

import operator
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from bandlab.core.blocks import pieces, reduce_blocks
from bandlab.core.errors import BandlabError
from bandlab.core.lazy import Key, LazyArray, positions
from bandlab.core.model import band_coords
from bandlab.core.wavelength import with_wavelength_index
from bandlab.evaluation.pool import Pool, Split
from bandlab.selection.strata import random_ranks

MAX_TRAIN = 3_000
MAX_TEST = 10_000
_KEPT_OF_A_CLASS = 20


class Fold(NamedTuple):
    """Training and test tables. Their ``sample`` coordinate indexes the flattened grid."""

    train: xr.Dataset
    test: xr.Dataset


class Folds:
    """The samples of some splits, thinned to the limits and read in one pass over the spectra."""

    def __init__(
        self,
        pool: Pool,
        splits: Sequence[Split],
        max_train: int | None = MAX_TRAIN,
        max_test: int | None = MAX_TEST,
        random_state: int | None = 0,
    ) -> None:
        if any(limit is not None and limit < 2 for limit in (max_train, max_test)):
            raise BandlabError("max_train and max_test must be at least 2, or None for no limit")
        self.pool, self.splits = pool, splits
        rng = np.random.default_rng(random_state)
        self.members = [
            (
                _thin(pool, split.train, max_train, _KEPT_OF_A_CLASS, rng),
                _thin(pool, split.test, max_test, 0, rng),
            )
            for split in splits
        ]
        used = np.zeros(len(pool), dtype=bool)
        for train, test in self.members:
            used[train] = used[test] = True
        self._used = np.flatnonzero(used)
        blocks = reduce_blocks(pool.seen.given, _listed, operator.add, wanted=pool.on_grid(used))
        self._values = np.concatenate(blocks)

    def __len__(self) -> int:
        return len(self.splits)

    def __getitem__(self, index: int) -> Fold:
        given = self.splits[index].groups
        own = None if self.pool.groups is None else self.pool.units
        groups = own if given is None else self.pool.at(given)
        train, test = self.members[index]
        if groups is not None and not np.ptp(groups[train]):
            # Kept whole, the only group in training would leave nothing to tune a model on.
            groups = None
        return Fold(self._table(train, groups).load(), self._table(test, groups))

    def _table(self, members: np.ndarray, groups: np.ndarray | None) -> xr.Dataset:
        pool, seen = self.pool, self.pool.seen
        rows = _Rows(self._values, np.searchsorted(self._used, members))
        values = rows.variable(("sample", "band"))
        values.attrs = seen.given.attrs
        variables: dict[str, Any] = {"spectra": values}
        coords: dict = {**band_coords(seen.given), "sample": pool.positions[members]}
        if seen.n_bands < values.shape[1]:
            coords["good"] = ("band", np.isin(np.arange(values.shape[1]), seen.usable))
        if pool.target is not None and seen.target is not None:
            dims = ("sample", "output")[: pool.target.ndim]
            variables["target"] = (dims, pool.target[members], seen.target.attrs)
        if groups is not None:
            variables["groups"] = ("sample", groups[members])
        return with_wavelength_index(xr.Dataset(variables, coords))


class _Rows(LazyArray):
    """Some rows of a table, in float64. Most models are tested on only a few of the bands."""

    def __init__(self, values: np.ndarray, rows: np.ndarray) -> None:
        self._values, self._rows = values, rows
        self.shape, self.dtype = (len(rows), values.shape[1]), np.dtype(float)

    def read(self, key: Key) -> np.ndarray:
        rows, bands = self._rows[key[0]], key[1]
        values = np.empty((len(rows), len(positions(bands))))
        for part in pieces(values):
            down = rows[part] if isinstance(bands, slice) else rows[part, None]
            values[part] = self._values[down, bands]
        return values


def _listed(block: np.ndarray) -> list[np.ndarray]:
    return [block]


def _thin(
    pool: Pool, mask: np.ndarray, limit: int | None, kept: int, rng: np.random.Generator
) -> np.ndarray:
    """At most ``limit`` samples, each class in proportion once it has its first ``kept``."""
    members = np.flatnonzero(pool.at(mask))
    if limit is None or len(members) <= limit:
        return members
    codes = pool.codes[members]
    ranks = random_ranks(codes, rng)
    turn = np.where(ranks < kept, ranks - kept, (ranks + 0.5) / np.bincount(codes)[codes])
    return np.sort(members[np.argpartition(turn, limit)[:limit]])
