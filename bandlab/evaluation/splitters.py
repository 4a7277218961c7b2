"""The three ways to split samples: by spatial block, by group, and at random."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from numbers import Integral

import numpy as np
import pandas as pd
from scipy import ndimage

from bandlab.core.errors import BandlabError
from bandlab.evaluation.pool import Pool, Split
from bandlab.selection.strata import random_ranks

N_SPLITS = 5
_BLOCKS_ACROSS = 10
_GAPS_IN_A_BLOCK = 5


class Splitter(ABC):
    """A way to split the samples of a data set, for the ``cv`` of :func:`bandlab.compare`."""

    @abstractmethod
    def splits(self, pool: Pool, rng: np.random.Generator) -> Iterator[Split]:
        """Each split in turn."""

    @abstractmethod
    def describe(self, pool: Pool) -> str:
        """How this data set is split, in words."""


@dataclass(frozen=True)
class RandomSplits(Splitter):
    """The papers' protocol: a random share of each class trains, and the rest tests.

    Neighbouring pixels, replicates and duplicates fall on both sides, which flatters the score.

    Parameters
    ----------
    n_splits : int
        How many independent draws.
    train_size : float, optional
        The share that trains: by default 0.1 of a cube and 0.7 of a table. Each class has at
        least one training sample.
    """

    n_splits: int = N_SPLITS
    train_size: float | None = None

    def splits(self, pool: Pool, rng: np.random.Generator) -> Iterator[Split]:
        _check_whole("n_splits", self.n_splits, 1)
        sizes = np.bincount(pool.codes)
        quotas = np.maximum(1, np.minimum(np.floor(self._share(pool) * sizes + 0.5), sizes - 1))
        for _ in range(self.n_splits):
            train = random_ranks(pool.codes, rng) < quotas[pool.codes]
            yield Split(pool.on_grid(train), pool.on_grid(~train))

    def describe(self, pool: Pool) -> str:
        alike = len(pool.grid) == 2 or int(pool.units.max()) + 1 < len(pool)
        return f"random draws of {self._share(pool):.0%} for training{', which flatter' * alike}"

    def _share(self, pool: Pool) -> float:
        if self.train_size is None:
            return 0.1 if len(pool.grid) == 2 else 0.7
        if not 0 < self.train_size < 1:
            raise BandlabError(f"train_size must lie between 0 and 1, not {self.train_size}")
        return self.train_size


@dataclass(frozen=True)
class GroupedFolds(Splitter):
    """Stratified folds that keep groups and identical spectra together. The default for tables.

    With no groups given, rows that share a sample's ID or name are taken for replicates.
    A class that lies wholly in one fold is moved to training, and so is not tested.

    Parameters
    ----------
    n_splits : int, optional
        Five by default, or the number of groups if that is less.
    """

    n_splits: int | None = None

    def splits(self, pool: Pool, rng: np.random.Generator) -> Iterator[Split]:
        units = pool.units
        groups = pool.on_grid(units) if units.max() + 1 < len(pool) else None
        for test in _folds(pool, units, self.n_splits, rng, "independent samples or groups"):
            for members in _untrained_classes(pool, ~test):
                test &= units != _commonest(units[members])
            yield Split(pool.on_grid(~test), pool.on_grid(test), groups)

    def describe(self, pool: Pool) -> str:
        groups = f"rows with the same {pool.id_column}" if pool.id_column else "groups"
        linked = {
            groups: pool.groups is not None,
            "identical spectra": pool.copies.max() + 1 < len(pool),
        }
        together = " and ".join(name for name, present in linked.items() if present)
        return f"folds that keep {together} together" if together else "stratified folds"


@dataclass(frozen=True)
class SpatialBlocks(Splitter):
    """Folds of square blocks, with a gap between training and test pixels. The default for cubes.

    Where the cube has groups, such as fields, they take the place of the squares. A class that
    would be missing from training gets one block's pixels back, and the gap is then cut from the
    test pixels. A pixel whose very spectrum is in training is not tested.

    Parameters
    ----------
    n_splits : int, optional
        Five by default, or the number of blocks if that is less.
    block_size : int, optional
        The side of a block in pixels. By default a tenth of the side of the labelled area.
    gap : int, optional
        At least this many pixels lie between a test pixel and any training pixel. By default a
        fifth of the side of a block.
    """

    n_splits: int | None = None
    block_size: int | None = None
    gap: int | None = None

    def splits(self, pool: Pool, rng: np.random.Generator) -> Iterator[Split]:
        side, gap = self._sizes(pool)
        rows, columns = (
            (along - along.min()) // side for along in np.unravel_index(pool.positions, pool.grid)
        )
        blocks = rows * (columns.max() + 1) + columns
        if pool.groups is not None:
            blocks = np.where(pool.groups < 0, -1 - blocks, pool.groups)
        blocks = pd.factorize(blocks)[0]
        groups = pool.on_grid(blocks)

        def near(members: np.ndarray) -> np.ndarray:
            return pool.at(ndimage.maximum_filter(pool.on_grid(members), 2 * gap + 1))

        for test in _folds(pool, blocks, self.n_splits, rng, "blocks or groups of pixels"):
            train = ~near(test)
            for members in _untrained_classes(pool, train):
                spare = members & ~test
                returned = blocks == _commonest(blocks[spare if spare.any() else members])
                train |= returned & members
                test &= ~returned
            test &= ~near(train) & ~np.isin(pool.copies, pool.copies[train], kind="table")
            yield Split(pool.on_grid(train), pool.on_grid(test), groups)

    def describe(self, pool: Pool) -> str:
        side, gap = self._sizes(pool)
        blocks = f"{side} × {side} pixel blocks" if pool.groups is None else "whole groups"
        return f"folds of {blocks} with a gap of {gap} pixel{'' if gap == 1 else 's'}"

    def _sizes(self, pool: Pool) -> tuple[int, int]:
        if len(pool.grid) != 2:
            raise BandlabError("spatial blocks need a cube; split a table by 'folds' or 'random'")
        side, gap = self.block_size, self.gap
        if side is None:
            height, width = (np.ptp(at) + 1 for at in np.unravel_index(pool.positions, pool.grid))
            # Below five pixels, the gaps around a fold's blocks would leave little to train on.
            least = min(_GAPS_IN_A_BLOCK, max(1, int(np.sqrt(height * width) / 3)))
            side = max(least, int(np.ceil(np.sqrt(height * width) / _BLOCKS_ACROSS)))
        _check_whole("block_size", side, 1)
        gap = round(side / _GAPS_IN_A_BLOCK) if gap is None else gap
        _check_whole("gap", gap, 0)
        return side, gap


def _folds(
    pool: Pool, units: np.ndarray, asked: int | None, rng: np.random.Generator, what: str
) -> Iterator[np.ndarray]:
    """Deal the units out like cards, stratum by stratum, and give the members of each fold."""
    sizes = np.bincount(units)
    n_units = len(sizes)
    if asked is not None:
        _check_whole("the number of splits", asked, 2)
    n_folds = asked or max(2, min(N_SPLITS, n_units))
    if n_units < n_folds:
        remedy = f"ask for at most {n_units}" if n_units > 1 else "check the groups"
        raise BandlabError(f"{n_folds} splits need as many {what}, not {n_units}; {remedy}")
    if pool.kind == "quantity":
        assert pool.target is not None
        means = np.bincount(units, pool.target.reshape(len(pool), -1)[:, 0]) / sizes
        order = np.lexsort((rng.random(n_units), means.argsort().argsort() // n_folds))
    else:
        # A unit counts for its rarest class, so that rare classes reach as many folds as they can.
        rarity = np.bincount(pool.codes).argsort(kind="stable").argsort()
        strata = np.full(n_units, len(rarity))
        np.minimum.at(strata, units, rarity[pool.codes])
        order = np.lexsort((rng.random(n_units), -np.log2(sizes).round(), strata))
    folds = (order.argsort() % n_folds)[units]
    return (folds == fold for fold in range(n_folds))


def _untrained_classes(pool: Pool, train: np.ndarray) -> list[np.ndarray]:
    """The members of each class that has no training sample."""
    missing = np.bincount(pool.codes[train], minlength=len(pool.classes)) == 0
    return [pool.codes == code for code in np.flatnonzero(missing[: len(pool.classes)])]


def _commonest(units: np.ndarray) -> int:
    return int(np.bincount(units).argmax())


def _check_whole(name: str, value: object, least: int) -> None:
    if not isinstance(value, Integral) or int(value) < least:
        raise BandlabError(f"{name} must be a whole number of at least {least}, not {value!r}")
