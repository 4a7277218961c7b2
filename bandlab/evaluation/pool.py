"""The samples that can be scored, and which of them must stay together."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.blocks import complete_rows, pieces, reduce_blocks
from bandlab.core.errors import BandlabError
from bandlab.core.observations import Observations
from bandlab.core.target import class_names, has_label
from bandlab.criteria.folds import sample_units
from bandlab.io.tables.names import names_id
from bandlab.selection.preprocessing import Preprocessor

_FEWEST_SAMPLES = 4
# Fewer names than this, or than two a class, tell kinds apart and not samples.
_FEWEST_IDS = 10


@dataclass(frozen=True)
class Split:
    """Training and test samples, as boolean masks on the grid of the spectra.

    ``groups`` numbers, on the same grid, what validation inside the training samples should keep
    together; without it the data's own groups serve. A split unpacks as ``train, test``.
    """

    train: np.ndarray
    test: np.ndarray
    groups: np.ndarray | None = None

    def __iter__(self) -> Any:
        return iter((self.train, self.test))


class Pool:
    """The complete spectra that have a target, or all complete spectra if there is no target.

    ``positions`` index the flattened grid, and every other array here runs along them. ``target``
    holds numbers or text; ``codes`` numbers the ``classes`` from 0, and is 0 without classes.
    Flat spectra count as incomplete if a step of the ``preprocessing`` would leave them missing.
    """

    def __init__(self, data: xr.Dataset, preprocessing: Sequence[Preprocessor] = ()) -> None:
        if not isinstance(data, xr.Dataset) or "spectra" not in data:
            raise BandlabError(
                "the data must be a Dataset with 'spectra', as open_data and make_dataset return"
            )
        self.seen = seen = Observations.of(data)
        self.kind = seen.kind
        self.grid = seen.given.shape[:-1]
        wanted = np.ones(self.grid, dtype=bool) if seen.target is None else has_label(seen.target)
        self.drops_flat = any(step.divides_by_spread for step in preprocessing)
        fingerprint = partial(_fingerprint, drop_flat=self.drops_flat)
        parts = reduce_blocks(seen.spectra, fingerprint, operator.add, wanted=wanted)
        complete, fingerprints = map(np.concatenate, zip(*parts, strict=True))
        self.positions = np.flatnonzero(wanted)[complete]
        self.n_incomplete = int((~complete).sum())
        if len(self) < _FEWEST_SAMPLES:
            raise BandlabError(
                f"only {len(self)} sample(s) have a value in every usable band"
                f"{' and a target' if self.kind else ''}; a score needs {_FEWEST_SAMPLES} or more"
            )
        self.copies = pd.factorize(fingerprints[complete])[0]
        self.target = None if seen.target is None else self.at(seen.target.to_numpy())
        self.codes, self.classes = np.zeros(len(self), dtype=int), np.empty(0)
        self.class_names: list[str] = []
        if self.kind == "classes":
            self._number_classes()
        elif self.target is not None and not np.ptp(self.target.astype(float), axis=0).all():
            raise BandlabError("the target is constant, so there is nothing to predict")

    def __len__(self) -> int:
        return len(self.positions)

    def at(self, on_grid: np.ndarray) -> np.ndarray:
        """The values of an array on the grid, for these samples."""
        return on_grid.reshape(-1, *on_grid.shape[len(self.grid) :])[self.positions]

    def on_grid(self, values: np.ndarray) -> np.ndarray:
        """One value for each of these samples, spread on the grid with zero elsewhere."""
        spread = np.zeros(self.grid, dtype=values.dtype)
        spread.ravel()[self.positions] = values
        return spread

    @cached_property
    def id_column(self) -> str | None:
        """With no groups given, a column of sample names that repeat: those rows are replicates."""
        if self.seen.groups is not None or len(self.grid) != 1:
            return None
        fewest = max(_FEWEST_IDS, 2 * len(self.classes))
        columns = {
            str(name): pd.Series(self.at(column.to_numpy()))
            for name, column in self.seen.given.coords.variables.items()
            if column.dims == self.seen.given.dims[:1] and names_id(str(name))
        }
        repeating = [name for name, ids in columns.items() if fewest <= ids.nunique() < ids.count()]
        return max(repeating, key=lambda name: columns[name].nunique(), default=None)

    @cached_property
    def groups(self) -> np.ndarray | None:
        """The data's groups, numbered from 0, with -1 for a sample that is in none."""
        given = self.seen.given[self.id_column] if self.id_column else self.seen.groups
        return None if given is None else pd.factorize(self.at(given.to_numpy()))[0]

    @cached_property
    def units(self) -> np.ndarray:
        """A number shared by all samples that a group or an identical spectrum links."""
        if self.groups is None:
            return self.copies
        return sample_units(self.copies[:, None], np.where(self.groups < 0, np.nan, self.groups))

    def _number_classes(self) -> None:
        assert self.target is not None and self.seen.target is not None
        self.codes, values = pd.factorize(self.target, sort=True)
        self.class_names = class_names(self.seen.target, values)
        if len(values) < 2:
            raise BandlabError(
                f"the target has only one class, {self.class_names[0]!r}; two or more are needed"
            )
        # scikit-learn takes neither fractions nor a mix of types for class labels.
        whole = values.dtype.kind in "biu" or (values.dtype.kind == "f" and not (values % 1).any())
        self.classes = values if whole else values.astype(str)
        self.target = self.classes[self.codes]


def _fingerprint(block: np.ndarray, drop_flat: bool) -> list[tuple[np.ndarray, np.ndarray]]:
    """Whether each spectrum is complete, and a 64-bit hash of it."""
    weights = np.random.default_rng(0).integers(2**63, size=block.shape[1], dtype=np.uint64)
    found = [(np.empty(0, bool), np.empty(0, np.uint64))]
    for rows in pieces(block):
        # Adding zero turns -0.0 into 0.0. The shift fills the low bits, 0 in whole numbers.
        words = np.add(block[rows], 0.0, dtype=float).view(np.uint64)
        words ^= words >> np.uint64(32)
        complete = complete_rows(block[rows])
        if drop_flat:
            complete &= (block[rows] != block[rows, :1]).any(axis=1)
        found.append((complete, np.einsum("ij,j", words, 2 * weights + 1)))
    return found
