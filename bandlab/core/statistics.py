"""Means and covariances of the bands, over all samples or by class, gathered block by block."""

from dataclasses import dataclass, replace
from functools import partial, reduce

import numpy as np
import xarray as xr

from bandlab.core.blocks import complete_rows, reduce_blocks

# Centred at a time: enough for a fast matrix product, few enough to stay in the cache.
_VALUES_AT_ONCE = 2**18


@dataclass(frozen=True)
class Moments:
    """The count, mean and scatter matrix (sum of centred outer products) of some spectra.

    For bands that were taken ``singly``, the scatter and the covariance are only their diagonals.
    """

    count: int
    mean: np.ndarray
    scatter: np.ndarray

    @property
    def covariance(self) -> np.ndarray:
        return self.scatter / max(self.count - 1, 1)

    def singly(self) -> Moments:
        """The moments of each band alone."""
        return self if self.scatter.ndim == 1 else replace(self, scatter=self.scatter.diagonal())

    def __add__(self, other: Moments) -> Moments:
        if not (self.count and other.count):
            return self if self.count else other
        count, gap = self.count + other.count, other.mean - self.mean
        weighted = gap * np.sqrt(self.count * other.count / count)
        scatter = weighted**2 if self.scatter.ndim == 1 else np.outer(weighted, weighted)
        scatter += self.scatter
        scatter += other.scatter
        return Moments(count, self.mean + gap * (other.count / count), scatter)


def moments_of(block: np.ndarray, singly: bool = False) -> Moments:
    """The moments of the complete rows of a ``(sample, band)`` array, in float64."""
    n_rows, n_bands = block.shape
    total, scatter = np.zeros(n_bands), np.zeros(n_bands if singly else (n_bands, n_bands))
    if not n_rows:
        return Moments(0, total, scatter)
    # With many bands, each addition to the scatter matrix is dear, so there should be few.
    at_once = max(_VALUES_AT_ONCE // n_bands, 1 if singly else 4 * n_bands)
    in_one_go = n_rows <= at_once
    with np.errstate(invalid="ignore"):
        # Products are taken about a point near the mean, so that a large offset costs no digits.
        origin = block[:: 1 if in_one_go else -(-n_rows // 64)].mean(axis=0, dtype=float)
        for start in range(0, n_rows, at_once):
            centred = block[start : start + at_once].astype(float)
            centred -= origin
            total += np.ones(len(centred)) @ centred
            if not np.isfinite(total).all() and not (complete := complete_rows(block)).all():
                return moments_of(block[complete], singly)
            products = np.einsum("ij,ij->j", centred, centred) if singly else centred.T @ centred
            scatter = np.add(scatter, products, out=products) if start else products
    if not in_one_go:
        shift = total / np.sqrt(n_rows)
        scatter -= shift**2 if singly else np.outer(shift, shift)
    return Moments(n_rows, origin + total / n_rows, scatter)


def band_moments(spectra: xr.DataArray, singly: bool = False) -> Moments:
    """The moments of all complete spectra."""
    summarise = partial(moments_of, singly=singly)
    return reduce_blocks(spectra, summarise, Moments.__add__, task="Band statistics")


def class_moments(spectra: xr.DataArray, codes: np.ndarray) -> list[Moments]:
    """The moments of each class. ``codes`` numbers the classes from 0, and is -1 for no label."""
    summarise = partial(_moments_by_class, n_classes=int(codes.max()) + 1)
    return reduce_blocks(
        spectra, summarise, _merge_classes, codes, wanted=codes >= 0, task="Class statistics"
    )


def _moments_by_class(block: np.ndarray, codes: np.ndarray, n_classes: int) -> list[Moments]:
    return [moments_of(block[codes == code]) for code in range(n_classes)]


def _merge_classes(first: list[Moments], second: list[Moments]) -> list[Moments]:
    return list(map(Moments.__add__, first, second, strict=True))


def pooled_covariance(classes: list[Moments]) -> np.ndarray:
    """The covariance within classes, averaged over their samples."""
    freedom = sum(max(each.count - 1, 0) for each in classes)
    return reduce(np.add, (each.scatter for each in classes)) / max(freedom, 1)
