"""What a method learns from: checked input, and the summaries of it, each made on first use."""

import operator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.blocks import complete_rows, reduce_blocks, spread_sample
from bandlab.core.errors import BandlabError
from bandlab.core.lazy import View
from bandlab.core.model import as_spectra
from bandlab.core.statistics import Moments, band_moments
from bandlab.core.target import Kind, as_target, has_label, on_grid_of
from bandlab.core.usable import usable_bands


class Samples(NamedTuple):
    """Complete, labelled spectra in memory. ``positions`` index the flattened grid."""

    values: np.ndarray
    target: np.ndarray | None
    groups: np.ndarray | None
    positions: np.ndarray


class Observations:
    """A cube or a table with its target and groups, cut down to the usable bands.

    ``given`` is the spectra as they came, ``usable`` the positions of the usable bands in it, and
    ``spectra`` those bands alone. Every summary here counts bands along ``spectra``.
    """

    def __init__(self, spectra: Any, target: Any = None, groups: Any = None) -> None:
        self.given = as_spectra(spectra)
        if not self.given.size:
            raise BandlabError(f"there are no spectra: their shape is {self.given.shape}")
        self.target = None if target is None else as_target(target, self.given)
        self.groups = None if groups is None else on_grid_of(self.given, groups, "groups")
        glimpse = spread_sample(self.given)
        self.usable = usable_bands(self.given, glimpse)
        self.n_bands = len(self.usable)
        everything = self.n_bands == self.given.shape[-1]
        self.spectra = self.given if everything else take_bands(self.given, self.usable)
        self.glimpse = glimpse if everything else glimpse[:, self.usable]

    @classmethod
    def of(cls, data: xr.Dataset) -> Observations:
        return cls(data["spectra"], data.get("target"), data.get("groups"))

    @property
    def kind(self) -> Kind | None:
        return None if self.target is None else self.target.attrs["kind"]

    @cached_property
    def mean_spectrum(self) -> np.ndarray:
        """The mean of up to a thousand evenly spread spectra, as a backdrop for plots."""
        complete = self.glimpse[complete_rows(self.glimpse)]
        return complete.mean(axis=0, dtype=float) if len(complete) else self.variances.mean

    @cached_property
    def moments(self) -> Moments:
        """The mean and covariance of all complete spectra, labelled or not."""
        return _checked(band_moments(self.spectra))

    @cached_property
    def variances(self) -> Moments:
        """The same for each band alone, which is far cheaper."""
        if "moments" in vars(self):
            return self.moments.singly()
        return _checked(band_moments(self.spectra, singly=True))

    @cached_property
    def classes(self) -> tuple[np.ndarray, np.ndarray]:
        """The sorted class values, and each sample's place among them (-1 for no label)."""
        if self.target is None or self.kind != "classes":
            raise BandlabError("this method requires y to be passed, as class labels")
        codes, values = pd.factorize(self.target.to_numpy().ravel(), sort=True)
        return values, codes.reshape(self.target.shape)

    @cached_property
    def samples(self) -> Samples:
        """The complete spectra that have a label (all, if there is no target), in float64."""
        grid = self.spectra.shape[:-1]
        wanted = np.ones(grid, dtype=bool) if self.target is None else has_label(self.target)
        return self.gather(wanted)

    def gather(self, wanted: np.ndarray) -> Samples:
        """The complete spectra among those that a mask on the grid marks."""
        parts = reduce_blocks(self.spectra, _keep_complete, operator.add, wanted=wanted)
        values = np.concatenate([block for block, _ in parts], dtype=float)
        complete = np.concatenate([flags for _, flags in parts])
        # Blocks that were skipped hold no wanted sample, so the two lists run in step.
        positions = np.flatnonzero(wanted)[complete]
        _check_enough(len(positions), "" if self.target is None else " and a target")

        def at_positions(array: xr.DataArray | None) -> np.ndarray | None:
            if array is None:
                return None
            return array.to_numpy().reshape(-1, *array.shape[wanted.ndim :])[positions]

        return Samples(values, at_positions(self.target), at_positions(self.groups), positions)


def take_bands(spectra: xr.DataArray, bands: np.ndarray) -> xr.DataArray:
    """Pick bands without copying the cube, which may be a memory map larger than memory."""
    if spectra.chunks or spectra.nbytes < 2**28:
        return spectra.isel(band=bands)
    view = View(spectra.variable).variable(spectra.dims)
    lazy = xr.DataArray(view, spectra.coords, name=spectra.name, attrs=spectra.attrs)
    lazy.encoding = spectra.encoding
    return lazy.isel(band=bands)


def _keep_complete(block: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    complete = complete_rows(block)
    return [(block if complete.all() else block[complete], complete)]


def _checked(moments: Moments) -> Moments:
    _check_enough(moments.count, "")
    if not np.isfinite(moments.singly().scatter).all():
        raise BandlabError("the spectra are too large to square: is a no-data value unmasked?")
    return moments


def _check_enough(count: int, also: str) -> None:
    if count < 2:
        raise BandlabError(f"only {count} sample(s) have a value in every usable band{also}")
