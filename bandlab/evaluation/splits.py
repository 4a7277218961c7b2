"""Turn whatever a user gives as ``cv`` into training and test masks."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.evaluation.pool import Pool, Split
from bandlab.evaluation.splitters import GroupedFolds, RandomSplits, SpatialBlocks, Splitter

SPLITTERS: dict[str, Any] = {"blocks": SpatialBlocks, "folds": GroupedFolds, "random": RandomSplits}


def make_splits(data: xr.Dataset, cv: Any = None, *, random_state: int | None = 0) -> list[Split]:
    """Split the complete, labelled samples of a cube or table for training and testing.

    Parameters
    ----------
    data : xarray.Dataset
        Spectra, with a target and groups if there are any.
    cv : optional
        By default :class:`SpatialBlocks` for a cube and :class:`GroupedFolds` for a table; a
        number sets how many of those. Otherwise ``"blocks"``, ``"folds"`` or ``"random"``, one of
        those splitters, a scikit-learn splitter, or a list of ``(train, test)`` pairs. A pair is
        two masks on the grid, or two arrays of row numbers (for a cube, of flat pixel numbers).
    random_state : int, optional
        The seed. A scikit-learn splitter keeps its own.

    Examples
    --------
    >>> from bandlab import datasets
    >>> train, test = make_splits(datasets.load("indian_pines"), "random")[0]
    >>> train.shape, int(train.sum()), int(test.sum())
    ((145, 145), 1027, 9222)
    """
    pool = Pool(data)
    return split_pool(pool, splitter_for(pool, cv), random_state)


def splitter_for(pool: Pool, cv: Any) -> Splitter:
    """The splitter that ``cv`` stands for."""
    if cv is None or isinstance(cv, Integral):
        return SPLITTERS["blocks" if len(pool.grid) == 2 else "folds"](cv)
    if isinstance(cv, Splitter):
        return cv
    if isinstance(cv, str):
        if cv.casefold() in SPLITTERS:
            return SPLITTERS[cv.casefold()]()
    elif hasattr(cv, "split"):
        return _ScikitLearn(cv)
    elif isinstance(cv, Iterable):
        return _Pairs([cv] if isinstance(cv, Split) else list(cv))
    raise BandlabError(
        f"cv={cv!r} is not a way to split; give a number, one of {', '.join(SPLITTERS)}, "
        "a splitter, or a list of (train, test) pairs"
    )


def split_pool(pool: Pool, splitter: Splitter, random_state: int | None) -> list[Split]:
    """The splits that have something to train on and something to test."""
    splits = [
        split
        for split in splitter.splits(pool, np.random.default_rng(random_state))
        if split.test.any() and split.train.sum() > 1
    ]
    if not splits:
        raise BandlabError(
            f"{splitter.describe(pool)} leave nothing to test: each class needs two or more "
            "separate samples, groups or places; check the target and the groups"
        )
    for split in splits:
        if pool.kind and not _varies(pool, pool.at(split.train)):
            raise BandlabError(
                "in one split all training samples have the same target; split another way"
            )
    return splits


def _varies(pool: Pool, members: np.ndarray) -> bool:
    assert pool.target is not None
    values = pool.target[members]
    return bool((values != values[0]).any(axis=0).all())


@dataclass(frozen=True)
class _ScikitLearn(Splitter):
    splitter: Any

    def splits(self, pool: Pool, rng: np.random.Generator) -> Iterator[Split]:
        groups = None if pool.groups is None else pool.units
        try:
            pairs = list(self.splitter.split(np.zeros((len(pool), 1)), pool.target, groups))
        except ValueError as error:
            raise BandlabError(f"{self.describe(pool)} failed: {error}") from error
        flat = [(pool.positions[train], pool.positions[test]) for train, test in pairs]
        return _Pairs(flat).splits(pool, rng)

    def describe(self, pool: Pool) -> str:
        return f"splits by {type(self.splitter).__name__}"


@dataclass(frozen=True)
class _Pairs(Splitter):
    pairs: list[Any]

    def splits(self, pool: Pool, rng: np.random.Generator) -> Iterator[Split]:
        scorable = pool.on_grid(np.ones(len(pool), dtype=bool))
        for pair in self.pairs:
            sides = [np.asarray(side) for side in pair]
            train, test = (_as_mask(side, pool.grid) for side in sides)
            if (train & test).any():
                raise BandlabError("a given split has samples that are in both training and test")
            used = train | test
            by_number = len(pool.grid) == 2 and any(side.dtype != bool for side in sides)
            if by_number and not (used.ravel()[len(pool) :].any() or scorable[used].all()):
                raise BandlabError(
                    "a given split seems to count only the labelled pixels; count all pixels, as "
                    "numpy.flatnonzero does, or give masks"
                )
            train, test = train & scorable, test & scorable
            if not test.any() or train.sum() < 2:
                raise BandlabError("a given split has no labelled samples to train on or to test")
            yield Split(train, test, getattr(pair, "groups", None))

    def describe(self, pool: Pool) -> str:
        return "given splits"


def _as_mask(members: np.ndarray, grid: tuple[int, ...]) -> np.ndarray:
    mask = np.zeros(grid, dtype=bool)
    if members.dtype == bool and members.shape == grid:
        return members
    try:
        mask.ravel()[members] = True
    except IndexError as error:
        raise BandlabError(
            f"a given split must hold masks of shape {grid} or whole numbers below {mask.size}"
        ) from error
    return mask
