"""A step that keeps one stretch of the spectrum."""

from numbers import Real
from typing import Any, ClassVar

import numpy as np
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.selection.limits import in_range
from bandlab.selection.preprocessing.base import Preprocessor


class RangeCut(Preprocessor):
    """Keep the bands from one wavelength to another, both included, whatever the axis's order.

    Parameters
    ----------
    start, end : float, optional
        The limits, in the unit of the spectra's wavelengths.
    wavelengths : array-like, optional
        The axis of input that carries none, such as a NumPy array.

    Examples
    --------
    >>> import pandas as pd
    >>> RangeCut(500, 700).fit_transform(pd.DataFrame([[1, 2, 3]], columns=[450, 550, 650]))
       550  650
    0    2    3
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "start": [Real, None],
        "end": [Real, None],
        "wavelengths": ["array-like", None],
    }

    def __init__(
        self, start: float | None = None, end: float | None = None, *, wavelengths: Any = None
    ) -> None:
        self.start = start
        self.end = end
        self.wavelengths = wavelengths

    def bands_read(self, selected: np.ndarray) -> np.ndarray:
        return self.kept_[selected]

    def _learn(self, spectra: xr.DataArray, labelled: bool) -> None:
        self.kept_ = np.arange(self.n_features_in_)
        if self.start is None and self.end is None:
            return
        axis = spectra.coords.get("wavelength") if self.wavelengths is None else self.wavelengths
        if axis is None or np.shape(axis) != self.kept_.shape:
            raise BandlabError("a range cut needs a wavelength for each band; pass wavelengths=")
        start = -np.inf if self.start is None else self.start
        low, high = sorted((start, np.inf if self.end is None else self.end))
        axis = np.asarray(axis, dtype=float)
        self.kept_ = np.flatnonzero(in_range(axis, low, high))
        if not len(self.kept_):
            raise BandlabError(
                f"no band lies from {low:g} to {high:g}; they span {axis.min():g} to {axis.max():g}"
            )

    def _apply(self, spectra: xr.DataArray) -> xr.DataArray:
        return spectra.isel(band=self.kept_)

    def _kept(self) -> np.ndarray:
        return self.kept_
