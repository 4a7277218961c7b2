"""What an instrument allows, turned from the user's terms into bands."""

import re
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.observations import Observations
from bandlab.core.wavelength import band_axis, band_labels
from bandlab.search.room import Room


def within_limits(data: Observations, allowed_ranges: Any, excluded_bands: Any) -> Observations:
    """The same observations, with every band outside the limits marked as bad."""
    allowed = _in_ranges(data.given, allowed_ranges)
    for entry in () if excluded_bands is None else excluded_bands:
        allowed[find_bands(data.given, entry, "excluded_bands")] = False
    good = np.zeros_like(allowed)
    good[data.usable] = allowed[data.usable]
    if not good.any():
        raise BandlabError(
            "allowed_ranges and excluded_bands leave no usable band; "
            f"the bands run {_extent(data.given)}"
        )
    if good.sum() == data.n_bands:
        return data
    return Observations(data.given.assign_coords(good=("band", good)), data.target, data.groups)


def make_room(
    data: Observations, required_bands: Any, min_spacing: float | None, count: int | None
) -> Room:
    """The subsets of the usable bands that may be chosen, or an error if there is none."""
    room = Room(
        band_axis(data.spectra)[0].astype(float), min_spacing or 0, _required(data, required_bands)
    )
    for pair in pairwise(room.required[np.argsort(room.places[room.required])]):
        if room.free(np.array(pair[:1]))[pair[1]]:
            continue
        first, second = np.array(band_labels(data.spectra))[list(pair)]
        raise BandlabError(
            f"the required bands {first} and {second} are closer than min_spacing={min_spacing:g}; "
            "drop one, or lower the spacing"
        )
    if count is not None and count < len(room.required):
        raise BandlabError(
            f"{count} band(s) were asked for, but {len(room.required)} are required; "
            "the count includes the required ones"
        )
    if count is not None and count > (most := room.capacity(room.required)):
        raise BandlabError(
            f"{count} bands were asked for, but only {most} fit within the limits; "
            "ask for fewer, allow more bands, or lower min_spacing"
        )
    return room


def in_range(axis: np.ndarray, low: float | np.ndarray, high: float | np.ndarray) -> np.ndarray:
    """Which places on the axis lie from ``low`` to ``high``, both included."""
    # An axis that was stored in single precision lies a hair off the values that people type.
    slack = 1e-7 * np.abs(axis)
    return (axis + slack >= low) & (axis - slack <= high)


def find_bands(spectra: xr.DataArray, entry: Any, option: str) -> np.ndarray:
    """The positions of the bands that one entry names: usually one, more if they are namesakes.

    Text is a band's name, its label (``"860.3 nm"``) or its number (``"band 7"``). A number is a
    place on the axis: the nearest wavelength, or the band's number if there are no wavelengths.
    """
    if isinstance(entry, str):
        return _find_by_text(spectra, entry, option)
    if isinstance(entry, bool) or not isinstance(entry, Real):
        raise BandlabError(
            f"{option} takes wavelengths, names or text like 'band 7', not {entry!r}"
        )
    axis = band_axis(spectra)[0].astype(float)
    distances = np.abs(axis - float(entry))
    reach = _step_at(axis, distances.argmin()) if "wavelength" in spectra.coords else 0
    if not distances.min() <= reach:
        hint = "; give a band's number as text, like 'band 7'" if reach else ""
        raise BandlabError(
            f"{option} has {entry:g}, but there is no band there: they run {_extent(spectra)}{hint}"
        )
    return np.flatnonzero(distances == distances.min())


def _find_by_text(spectra: xr.DataArray, text: str, option: str) -> np.ndarray:
    names = np.array(spectra.coords.get("band_name", []), dtype=str)
    typed = text.strip().lower()
    numbers = np.array([f"band {number}" for number in spectra["band"].to_numpy()])
    for matches in (
        names == text,
        np.strings.lower(np.strings.strip(names)) == typed,
        numbers == re.sub(r"^band\s*", "band ", typed),
        np.array(band_labels(spectra)) == typed,
    ):
        if matches.any():
            return np.flatnonzero(matches)
    if found := re.fullmatch(r"(\d+\.?\d*)\s*(.*)", typed):
        units = spectra["wavelength"].attrs.get("units") if "wavelength" in spectra.coords else ""
        if found[2].replace("⁻¹", "-1") in ("", units):
            return find_bands(spectra, float(found[1]), option)
    raise BandlabError(
        f"{option} has {text!r}, but no band has that name; they run {_extent(spectra)}, "
        f"or from '{numbers[0]}' to '{numbers[-1]}'"
    )


def _step_at(axis: np.ndarray, band: np.intp) -> float:
    """The distance from a band to its nearest neighbour, or the usual step if that is larger."""
    places = np.unique(axis)
    if len(places) < 2:
        return 0.0
    to_neighbour = np.sort(np.abs(places - axis[band]))[1]
    return float(max(to_neighbour, np.median(np.diff(places))))


def _in_ranges(spectra: xr.DataArray, ranges: Any) -> np.ndarray:
    axis = band_axis(spectra)[0]
    if ranges is None or not len(ranges):
        return np.ones(len(axis), dtype=bool)
    try:
        bounds = np.array(ranges, dtype=float, ndmin=2)
    except TypeError, ValueError:
        bounds = np.empty(0)
    if bounds.shape[1:] != (2,):
        raise BandlabError(f"allowed_ranges must be (low, high) pairs of numbers, not {ranges!r}")
    bounds = np.sort(np.where(np.isnan(bounds), [-np.inf, np.inf], bounds))
    inside = in_range(axis, bounds[:, :1], bounds[:, 1:])
    for low, high in bounds[~inside.any(axis=1)]:
        raise BandlabError(
            f"the allowed range {low:g} to {high:g} holds no band; they run {_extent(spectra)}"
        )
    return np.logical_or.reduce(inside)


def _required(data: Observations, entries: Any) -> np.ndarray:
    """The required bands, once each, as positions among the usable ones."""
    required = []
    for entry in () if entries is None else entries:
        named = find_bands(data.given, entry, "required_bands")
        usable = np.flatnonzero(np.isin(data.usable, named))
        if not len(usable):
            raise BandlabError(
                f"the required band {band_labels(data.given)[named[0]]} is excluded, outside "
                "allowed_ranges, or unusable (bad, constant or mostly missing); require another"
            )
        required.append(usable[0])
    return np.unique(np.array(required, dtype=int))


def _extent(spectra: xr.DataArray) -> str:
    axis, labels = band_axis(spectra)[0], band_labels(spectra)
    return f"from {labels[axis.argmin()]} to {labels[axis.argmax()]}"
