"""The wavelength axis: selection by value whatever its order, and its name on a plot."""

from typing import Any

import numpy as np
import xarray as xr
from xarray.core.indexing import IndexSelResult
from xarray.indexes import PandasIndex

AXIS_TITLES = {
    "nm": "Wavelength (nm)",
    "cm-1": "Wavenumber (cm⁻¹)",
    "unknown": "Wavelength (unit not stated)",
}
_UNIT_SUFFIXES = {"nm": " nm", "cm-1": " cm⁻¹", "unknown": ""}


class WavelengthIndex(PandasIndex):
    """Selects by nearest value and by range on axes that descend, step backwards or repeat."""

    __slots__ = ()

    def sel(
        self, labels: dict[Any, Any], method: Any = None, tolerance: Any = None
    ) -> IndexSelResult:
        (label,) = labels.values()
        values = self.index.to_numpy()
        if isinstance(label, slice):
            return IndexSelResult({self.dim: _within(values, label)})
        if method != "nearest":
            return super().sel(labels, method, tolerance)
        distances = np.abs(np.asarray(label, dtype=float)[..., None] - values)
        if tolerance is not None and np.any(distances.min(axis=-1) > tolerance):
            raise KeyError(f"no wavelength lies within {tolerance} of {label}")
        nearest = distances.argmin(axis=-1)
        if isinstance(label, xr.DataArray):
            nearest = label.copy(data=nearest)
        return IndexSelResult({self.dim: nearest})


def _within(values: np.ndarray, bounds: slice) -> np.ndarray:
    low = -np.inf if bounds.start is None else bounds.start
    high = np.inf if bounds.stop is None else bounds.stop
    inside = (values >= min(low, high)) & (values <= max(low, high))
    return np.flatnonzero(inside)[:: bounds.step]


def with_wavelength_index[Labelled: (xr.Dataset, xr.DataArray)](data: Labelled) -> Labelled:
    """Make ``.sel(wavelength=...)`` work on data that has such a coordinate."""
    if "wavelength" not in data.coords:
        return data
    unindexed = data.drop_indexes("wavelength", errors="ignore")
    return unindexed.set_xindex("wavelength", WavelengthIndex)


def wavelength_units(data: xr.Dataset | xr.DataArray) -> str:
    """``"nm"``, ``"cm-1"`` or ``"unknown"``."""
    stated = data["wavelength"].attrs.get("units") if "wavelength" in data.coords else None
    return stated if stated in AXIS_TITLES else "unknown"


def band_axis(data: xr.Dataset | xr.DataArray) -> tuple[np.ndarray, str]:
    """Each band's place on a plot's axis, and the title of that axis."""
    if "wavelength" in data.coords:
        return data["wavelength"].to_numpy(), AXIS_TITLES[wavelength_units(data)]
    return data["band"].to_numpy(), "Band number"


def band_labels(data: xr.Dataset | xr.DataArray) -> list[str]:
    """What to call each band in a sentence: ``"860.3 nm"``, a feature's name, or ``"band 7"``."""
    if "wavelength" in data.coords:
        suffix = _UNIT_SUFFIXES[wavelength_units(data)]
        return [f"{value:.5g}{suffix}" for value in data["wavelength"].to_numpy()]
    if "band_name" in data.coords:
        return [str(name) for name in data["band_name"].to_numpy()]
    return [f"band {number}" for number in data["band"].to_numpy()]
