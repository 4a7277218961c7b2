"""The data model: a plain ``xarray.Dataset`` with ``spectra``, and maybe ``target`` and ``groups``.

``spectra`` has dims ``(y, x, band)`` or ``(sample, band)``, and no-data is NaN. Along ``band``:

- ``band``: the band's number in its file, counted from 0;
- ``wavelength``, whose ``units`` is ``"nm"``, ``"cm-1"`` or ``"unknown"``, and ``fwhm``;
- ``good``: False for a band on the bad-band list;
- ``band_name`` and ``band_group``: a feature's name and its family.

Only ``band`` is always there. :mod:`bandlab.core.target` describes ``target``.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from bandlab.core.errors import BandlabError
from bandlab.core.target import as_target, on_grid_of
from bandlab.core.wavelength import AXIS_TITLES, with_wavelength_index

DIMS = {2: ("sample", "band"), 3: ("y", "x", "band")}


def make_dataset(
    spectra: Any,
    *,
    wavelengths: ArrayLike | None = None,
    units: str = "unknown",
    fwhm: ArrayLike | None = None,
    good: ArrayLike | None = None,
    band_names: ArrayLike | None = None,
    band_groups: ArrayLike | None = None,
    target: Any = None,
    groups: Any = None,
    attrs: Mapping[str, Any] | None = None,
) -> xr.Dataset:
    """Label a cube or a table whose last axis is the bands. A lazy array stays lazy.

    >>> table = make_dataset([[0.1, 0.4], [0.2, 0.3]], wavelengths=[650, 860], units="nm")
    >>> table.spectra.sel(wavelength=850, method="nearest").values
    array([0.4, 0.3])
    """
    if units not in AXIS_TITLES:
        raise BandlabError(f"units must be one of {', '.join(AXIS_TITLES)}, not {units!r}")
    array = as_spectra(spectra)
    n_bands = array.sizes["band"]
    along_band = {
        "wavelength": (wavelengths, float, {"units": units}),
        "fwhm": (fwhm, float, {"units": units}),
        "good": (good, bool, {}),
        "band_name": (band_names, str, {}),
        "band_group": (band_groups, str, {}),
    }
    coords = dict(array.coords.variables)
    for name, (given, dtype, attributes) in along_band.items():
        if given is None:
            continue
        values: np.ndarray = np.asarray(given, dtype=dtype).ravel()
        if values.size != n_bands:
            raise BandlabError(f"the {name} list has {values.size} entries for {n_bands} bands")
        coords[name] = xr.Variable("band", values, attributes)
    indexes = {name: index for name, index in array.xindexes.items() if name != "wavelength"}
    data = xr.Dataset({"spectra": array.variable}, xr.Coordinates(coords, indexes), attrs)
    if target is not None:
        data["target"] = as_target(target, array)
    if groups is not None:
        data["groups"] = on_grid_of(array, groups, "groups")
    return with_wavelength_index(data)


def as_spectra(spectra: Any) -> xr.DataArray:
    """An array as a ``DataArray`` with numbered bands on its last axis."""
    array = spectra if hasattr(spectra, "dtype") else np.asarray(spectra)
    if array.ndim not in DIMS:
        raise BandlabError(
            f"spectra must be a table (sample, band) or a cube (y, x, band), not {array.ndim}-D"
        )
    if array.dtype.kind not in "biuf":
        raise BandlabError(f"spectra must be real numbers, not {array.dtype}")
    if not isinstance(array, xr.DataArray):
        dims = DIMS[array.ndim]
        if isinstance(spectra, pd.DataFrame):
            return xr.DataArray(spectra, dims=dims)
        return xr.DataArray(array, {"band": np.arange(array.shape[-1])}, dims)
    if "band" not in array.dims:
        if "wavelength" not in array.dims:
            raise BandlabError(f"spectra need a dimension named 'band'; these have {array.dims}")
        array = array.swap_dims(wavelength="band")
    if array.dims[-1] != "band":
        array = array.transpose(..., "band")
    if "band" not in array.coords:
        array = array.assign_coords(band=np.arange(array.sizes["band"]))
    return array


def is_cube(spectra: xr.DataArray) -> bool:
    """Whether the spectra are the pixels of an image."""
    return spectra.ndim == 3


def band_coords(data: xr.Dataset | xr.DataArray) -> dict[Any, tuple[str, np.ndarray, dict]]:
    """The coordinates along ``band``, ready to label another array."""
    return {
        name: ("band", coord.to_numpy(), coord.attrs)
        for name, coord in data.coords.variables.items()
        if coord.dims == ("band",)
    }
