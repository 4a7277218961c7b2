"""The steps from chemotools that change values: scatter corrections and derivatives."""

import operator
from abc import abstractmethod
from collections.abc import Callable
from copy import copy
from functools import partial
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
import pandas as pd
import sklearn
import xarray as xr
from sklearn.utils._param_validation import Interval

from bandlab.core.blocks import complete_rows, pieces, reduce_blocks, row_slices, spread_sample
from bandlab.core.errors import BandlabError
from bandlab.core.threads import in_turn
from bandlab.core.usable import usable_bands
from bandlab.selection.preprocessing.base import Preprocessor

_MOST_EAGER_BYTES = 2**28


class _Correction(Preprocessor):
    """Changes values, not bands.

    In a cube or an xarray table, bad, constant and mostly missing bands take no part and come out
    missing, as do spectra that lack any other band.
    """

    divides_by_spread: ClassVar[bool] = True

    def bands_read(self, selected: np.ndarray) -> np.ndarray:
        return self.usable_ if len(selected) else selected

    def _learn(self, spectra: xr.DataArray, labelled: bool) -> None:
        self.usable_ = self._kept()
        if labelled and spectra.size > spectra.shape[-1]:
            self.usable_ = usable_bands(spectra, spread_sample(spectra))
        self.steps_ = [
            (bands, step.fit(np.zeros((1, len(bands))))) for bands, step in self._steps(spectra)
        ]

    @abstractmethod
    def _steps(self, spectra: xr.DataArray) -> list[tuple[np.ndarray, Any]]:
        """Each run of bands that is corrected together, with its chemotools transformer."""

    def _apply(self, spectra: xr.DataArray) -> xr.DataArray:
        # A copy, so that a lazy result does not change if this step is fitted again.
        return spectra.copy(deep=False, data=map_spectra(spectra, copy(self)._correct))

    def _correct(self, block: Any) -> np.ndarray:
        table = np.asarray(block).reshape(-1, block.shape[-1])
        corrected = np.empty(table.shape)
        jobs = (partial(self._correct_into, corrected[rows], table[rows]) for rows in pieces(table))
        list(in_turn(jobs))
        return corrected.reshape(block.shape)

    def _correct_into(self, corrected: np.ndarray, table: np.ndarray) -> None:
        usable = table[_cells(np.arange(len(table)), self.usable_, table.shape)]
        sound = complete_rows(usable)
        if self.divides_by_spread:
            # Only a spectrum that ends as it began can be flat.
            level = usable[:, 0] == usable[:, -1]
            sound[level] &= (usable[level] != usable[level, :1]).any(axis=1)
        rows = np.flatnonzero(sound)
        if corrected.shape != (len(rows), len(self.usable_)):
            corrected[:] = np.nan
        with sklearn.config_context(assume_finite=True):
            for bands, step in self.steps_ if len(rows) else []:
                cells = _cells(rows, bands, table.shape)
                corrected[cells] = step.transform(table[cells])


class SNV(_Correction):
    """Standard normal variate: each spectrum less its mean, over its standard deviation.

    It removes offsets and gains that scattering causes, and reads every band to do so.

    Examples
    --------
    >>> SNV().fit_transform([[1, 3], [10, 50]])
    array([[-1.,  1.],
           [-1.,  1.]])
    """

    def _steps(self, spectra: xr.DataArray) -> list[tuple[np.ndarray, Any]]:
        from chemotools.scatter import StandardNormalVariate

        return [(self.usable_, StandardNormalVariate())]


class MSC(_Correction):
    """Multiplicative scatter correction: undo each spectrum's offset and gain against the mean.

    The mean spectrum is that of the samples given to ``fit``. It reads every band.

    Examples
    --------
    >>> MSC().fit_transform([[1, 2, 4], [3, 6, 12]]).round(6)
    array([[2., 4., 8.],
           [2., 4., 8.]])
    """

    def _steps(self, spectra: xr.DataArray) -> list[tuple[np.ndarray, Any]]:
        from chemotools.scatter import MultiplicativeScatterCorrection

        sums = reduce_blocks(spectra, partial(_count_and_sum, bands=self.usable_), operator.add)
        if not sums[0] or not np.ptp(sums[1:]):
            raise BandlabError(
                f"MSC needs a mean spectrum that is not flat; with n_features={len(self.usable_)} "
                "these spectra have none"
            )
        return [(self.usable_, MultiplicativeScatterCorrection(reference=sums[1:] / sums[0]))]


class SavitzkyGolay(_Correction):
    """Smooth or differentiate each spectrum with a polynomial in a sliding window.

    The window never reaches across a bad band or a gap in the wavelengths. A derivative is taken
    per band, in file order.

    Parameters
    ----------
    window_length : int, default=11
        The number of bands in the window; odd.
    polyorder : int, default=2
        The degree of the polynomial.
    deriv : int, default=1
        The order of the derivative; 0 only smooths.

    Examples
    --------
    >>> SavitzkyGolay(3).fit_transform([[0, 1, 4, 9, 16]])[:, 1:-1].round(6)
    array([[2., 4., 6.]])
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "window_length": [Interval(Integral, 3, None, closed="left")],
        "polyorder": [Interval(Integral, 0, None, closed="left")],
        "deriv": [Interval(Integral, 0, None, closed="left")],
    }
    divides_by_spread: ClassVar[bool] = False

    def __init__(self, window_length: int = 11, *, polyorder: int = 2, deriv: int = 1) -> None:
        self.window_length = window_length
        self.polyorder = polyorder
        self.deriv = deriv

    def bands_read(self, selected: np.ndarray) -> np.ndarray:
        reach = self.window_length // 2
        windows = [
            run[np.abs(run - band) <= reach]
            for run, _ in self.steps_
            for band in np.intersect1d(run, selected)
        ]
        return np.unique(np.concatenate([selected[:0], *windows]))

    def _steps(self, spectra: xr.DataArray) -> list[tuple[np.ndarray, Any]]:
        from chemotools import derivative

        if self.window_length % 2 == 0 or not self.deriv <= self.polyorder < self.window_length:
            raise BandlabError("use an odd window_length, with deriv <= polyorder < window_length")
        breaks = np.diff(self.usable_) > 1
        if "wavelength" in spectra.coords and len(self.usable_) > 3:
            gaps = np.abs(np.diff(spectra["wavelength"].to_numpy()[self.usable_]))
            breaks |= gaps > 2.5 * pd.Series(gaps).rolling(9, 1, center=True).median().to_numpy()
        return [
            (run, derivative.SavitzkyGolay(self.window_length, self.polyorder, self.deriv))
            for run in np.split(self.usable_, np.flatnonzero(breaks) + 1)
        ]


def _count_and_sum(block: np.ndarray, bands: np.ndarray) -> np.ndarray:
    block = block[:, bands]
    block = block[complete_rows(block)]
    return np.append(len(block), block.sum(axis=0, dtype=float))


def _cells(rows: np.ndarray, bands: np.ndarray, shape: tuple[int, ...]) -> Any:
    """An index of these rows and bands, which copies nothing if they are all there is."""
    return ... if (len(rows), len(bands)) == shape else np.ix_(rows, bands)


def map_spectra(spectra: xr.DataArray, function: Callable[[Any], np.ndarray]) -> Any:
    """Apply a function to whole spectra: at once if they are few, or else when they are read."""
    if not spectra.chunks and spectra.nbytes < _MOST_EAGER_BYTES:
        return function(spectra.variable)
    import dask
    import dask.array as da

    if spectra.chunks:
        return spectra.data.rechunk({-1: -1}).map_blocks(function, meta=np.empty(0))
    # Handing a memory map to Dask as an array would copy all of it.
    blocks = [spectra.variable[rows] for rows in row_slices(spectra)]
    delayed = [(dask.delayed(partial(function, block))(), block.shape) for block in blocks]
    return da.concatenate([da.from_delayed(task, shape, float) for task, shape in delayed])
