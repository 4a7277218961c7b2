"""Filters of a given width: each passes the mean of the bands that it covers."""

from typing import Any

import numpy as np
import xarray as xr

from bandlab.core.progress import steps


def filter_windows(places: np.ndarray, width: float) -> list[np.ndarray]:
    """For each band, the bands under a filter that is centred on it.

    >>> filter_windows(np.array([500.0, 510.0, 600.0]), 20)
    [array([0, 1]), array([0, 1]), array([2])]
    """
    return [np.flatnonzero(np.abs(places - place) <= width / 2 * (1 + 1e-6)) for place in places]


def every_filter(values: np.ndarray, windows: list[np.ndarray] | None) -> np.ndarray:
    """A table as each of the filters passes it, if there are any."""
    if windows is None:
        return values
    bands, passed = np.ascontiguousarray(values.T), np.empty(values.T.shape)
    for band in steps("Applying the filters", len(windows)):
        passed[band] = bands[windows[band]].mean(axis=0)
    return passed.T


def mean_of_windows(values: Any, windows: list[np.ndarray]) -> Any:
    """The mean of each list of bands of a NumPy or Dask array whose last axis is the bands."""
    dtype = np.result_type(values.dtype, np.float32)
    means = [values[..., window].mean(axis=-1, dtype=dtype) for window in windows]
    return np.stack(means, axis=-1)


def filtered_spectra(
    spectra: xr.DataArray, centres: xr.DataArray, windows: list[np.ndarray], width: float
) -> xr.DataArray:
    """What the filters pass, labelled like the bands at their ``centres``. Lazy stays lazy."""
    if not spectra.chunks and not spectra.variable._in_memory:
        spectra = spectra.chunk({**dict.fromkeys(spectra.dims, "auto"), "band": -1})
    ordered = centres.transpose(*spectra.dims)
    passed = ordered.copy(deep=False, data=mean_of_windows(spectra.data, windows))
    # Means are not whole numbers, so they must not be packed as the source was.
    passed.encoding = {
        key: value for key, value in centres.encoding.items() if key in ("sources", "grid_mapping")
    }
    if "wavelength" in passed.coords:
        widths = np.maximum(np.asarray(passed.coords.get("fwhm", 0.0)), [width] * len(windows))
        passed = passed.assign_coords(fwhm=("band", widths, passed["wavelength"].attrs))
    return passed.transpose(*centres.dims)
