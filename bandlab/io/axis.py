"""Give data the wavelengths and the unit that a user states."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.wavelength import wavelength_units, with_wavelength_index
from bandlab.io.blame import blame
from bandlab.io.options import ReadOptions, ask
from bandlab.io.tables.label_tables import read_label_tables
from bandlab.io.tables.names import is_count, names_axis
from bandlab.io.units import to_axis

_NUMBER = r"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"


def with_axis(data: xr.Dataset, options: ReadOptions) -> xr.Dataset:
    """Apply ``wavelengths``, and ``units`` to an axis whose unit is still unknown."""
    given = None if data.attrs.pop("wavelengths_from", None) else options.wavelengths
    if given is False:
        return data.drop_vars(["wavelength", "fwhm"], errors="ignore")
    if given is not None:
        values, title = _read(given, data)
        if values.size != data.sizes["band"] or not np.isfinite(values).all():
            raise BandlabError(
                f"the wavelengths given are {np.isfinite(values).sum()} numbers for "
                f"{data.sizes['band']} bands"
            )
        lists, stated = {"wavelength": values}, options.units or title
        data = data.drop_vars("fwhm", errors="ignore")
    elif options.units not in (None, "unknown") and wavelength_units(data) == "unknown":
        if "wavelength" not in data.coords:
            raise BandlabError(
                "it has no wavelengths for the unit to apply to; give them too, as in "
                f"{ask('wavelengths', '1100..2300')}"
            )
        lists = {name: data[name].to_numpy() for name in ("wavelength", "fwhm") if name in data}
        stated = options.units
    else:
        return data
    converted = {name: to_axis(values, stated) for name, values in lists.items()}
    coords = {name: ("band", axis, {"units": unit}) for name, (axis, unit) in converted.items()}
    return with_wavelength_index(data.drop_vars(coords, errors="ignore").assign_coords(coords))


def _read(given: Any, data: xr.Dataset) -> tuple[np.ndarray, str | None]:
    """The wavelengths, and any text that came with them and may name their unit."""
    if not isinstance(given, str | os.PathLike):
        return np.asarray(given, dtype=float).ravel(), getattr(given, "attrs", {}).get("units")
    text = os.fspath(given).strip()
    if ends := re.fullmatch(rf"({_NUMBER}) ?\.\. ?({_NUMBER})", text):
        return np.linspace(float(ends[1]), float(ends[2]), data.sizes["band"]), None
    if re.fullmatch(rf"{_NUMBER}(?:[,;\s]+{_NUMBER})*", text):
        return np.array(re.findall(_NUMBER, text), dtype=float), None
    if not os.path.isfile(text):  # noqa: PTH113 - unlike Path, this takes any text
        raise BandlabError(
            f"the wavelengths {text[:80]!r} are no file, no list of numbers and no range such as "
            "400..2498"
        )
    data.encoding["sources"] = [*data.encoding.get("sources", ()), text]
    with blame(Path(text)):
        return _from_file(Path(text), data.sizes["band"])


def _from_file(path: Path, n_bands: int) -> tuple[np.ndarray, str]:
    """The column or row with a number for every band: the titled one, or else the first."""
    grid = read_label_tables(path, ReadOptions())[0].grid
    lists = []
    for cells in (grid, grid.transposed()):
        for column in np.flatnonzero(cells.is_number.sum(axis=0) == n_bands):
            values = cells.numbers[cells.is_number[:, column], column]
            title = " ".join(cells.texts(cells.is_text[:, column], column))
            if not (is_count(values) and values[0] < 2):
                lists.append((values, title))
    if not lists:
        raise BandlabError(f"it has no column of {n_bands} numbers, one for each band")
    return max(lists, key=lambda found: names_axis(found[1]))
