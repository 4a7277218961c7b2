"""The lists that describe a file's bands: wavelengths, widths, bad bands and names."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions
from bandlab.io.tables.names import counts_from_start, is_ordered
from bandlab.io.units import UNIT_PATTERN, find_unit, fold, to_axis

_NUMBER = r"(?<![\d.])(\d{1,9}(?:\.\d{1,20})?)"
_ONLY_WAVELENGTH = re.compile(rf"{_NUMBER}(?:e[+-]\d+)?(?: nm| cm⁻¹)?")


@dataclass
class Bands:
    """Lists as the file states them; ``unit`` is any text that may name the wavelengths' unit."""

    wavelengths: Any = None
    unit: str | None = None
    fwhm: Any = None
    good: Any = None
    names: Sequence[str] | None = None

    def arguments(self, n_bands: int, options: ReadOptions) -> dict[str, Any]:
        """The lists as ``make_dataset`` takes them.

        A faulty list is an error, or is dropped if the user overrides the wavelengths.
        """
        lists: dict[str, Any] = {}
        for name in ("wavelengths", "fwhm", "good"):
            try:
                lists[name] = _checked(getattr(self, name), name, n_bands)
            except BandlabError:
                if options.wavelengths is None:
                    raise
        names = self.names if self.names is not None and len(self.names) == n_bands else None
        if names is not None and (not any(names) or _only_count(names)):
            names = None
        wavelengths, unit = lists.get("wavelengths"), self.unit
        if wavelengths is not None and _is_placeholder(wavelengths, unit):
            wavelengths = lists["wavelengths"] = lists["fwhm"] = None
        if wavelengths is None and names is not None:
            wavelengths, unit = _wavelengths_in(names, unit)
        unit = options.units or unit
        if wavelengths is not None:
            lists["wavelengths"], lists["units"] = to_axis(wavelengths, unit)
        if lists.get("fwhm") is not None:
            lists["fwhm"] = to_axis(lists["fwhm"], unit)[0]
        if wavelengths is not None and names and all(map(_ONLY_WAVELENGTH.fullmatch, names)):
            names = None
        return {**lists, "band_names": names}


def _checked(given: Any, name: str, n_bands: int) -> np.ndarray | None:
    if given is None or not len(given):
        return None
    if name == "fwhm" and len(given) == 1:
        given = list(given) * n_bands
    title = {"wavelengths": "wavelength", "good": "bad-band"}.get(name, name)
    remedy = "give the right wavelengths, or none with wavelengths=False (--wavelengths none)"
    if len(given) != n_bands:
        raise BandlabError(
            f"its {title} list has {len(given)} entries for {n_bands} bands; {remedy}"
        )
    try:
        values = np.asarray(given, dtype=float)
    except ValueError:
        values = None
    if values is None or (name != "fwhm" and not np.isfinite(values).all()):
        raise BandlabError(f"its {title} list holds something that is not a number; {remedy}")
    return values


def _is_placeholder(wavelengths: np.ndarray, unit: str | None) -> bool:
    """Whether a program with no calibration has filled the list with zeros or band numbers."""
    counted = np.arange(len(wavelengths)) + (wavelengths[0] == 1)
    counts = len(wavelengths) > 1 and np.array_equal(wavelengths, counted) and not find_unit(unit)
    return counts or not wavelengths.any()


def _only_count(names: Sequence[str]) -> bool:
    """Whether these are the names that programs make up: Band 1, Band 2 and so on."""
    return all(
        re.fullmatch(rf"(band)?[ _]?0*{number}", name.lower())
        for number, name in enumerate(names, start=1)
    )


def _wavelengths_in(names: Sequence[str], unit: str | None) -> tuple[Any, str | None]:
    """Wavelengths from names such as ``band 1 (418.24 Nanometers)`` or ``422.16``."""
    with_unit = [re.search(rf"{_NUMBER} ?({UNIT_PATTERN})(?![a-z])", fold(n)) for n in names]
    found = [match for match in with_unit if match]
    if len(found) == len(names) and len({find_unit(match[2]) for match in found}) == 1:
        return [float(match[1]) for match in found], found[0][2]
    leading = [re.fullmatch(rf"{_NUMBER}(?: \([\d.]+\))?", name) for name in names]
    numbers = np.array([float(match[1]) for match in leading if match])
    if len(numbers) == len(names) > 1 and looks_spectral(numbers):
        return numbers, unit
    return None, None


def looks_spectral(values: np.ndarray) -> bool:
    """Whether numbers are positive, nearly always rise or nearly always fall, and do not count."""
    values = values.astype(float)
    if not (np.isfinite(values) & (values > 0)).all():
        return False
    return is_ordered(values) and not counts_from_start(values)


def split_list(text: str | None) -> list[str] | None:
    """The items of a list as ENVI writes it, with or without its braces."""
    if text is None:
        return None
    inside = text.strip().removeprefix("{").removesuffix("}").strip().removesuffix(",")
    return [" ".join(item.split()) for item in inside.split(",")] if inside else []


def split_numbers(text: str | None) -> list[str] | None:
    """The items of a list of numbers, which some programs part with spaces or lines alone."""
    return None if text is None else re.findall(r"[^\s,{}\[\]]+", text)


def bands_of_fields(fields: Mapping[str, str]) -> Bands:
    """The lists in the fields of an ENVI header, or in a GeoTIFF's copy of them."""
    axis_title = (split_list(fields.get("z plot titles")) or [""])[0]
    stated = fields.get("wavelength units", "").strip("{ }")
    return Bands(
        wavelengths=split_numbers(fields.get("wavelength", fields.get("wavelengths"))),
        unit=stated if find_unit(stated) else axis_title,
        fwhm=split_numbers(fields.get("fwhm")),
        good=split_numbers(fields.get("bbl")),
        names=split_list(fields.get("band names")),
    )


def field_name(text: str) -> str:
    """A header field's or a tag's name, in lower case and with single spaces between its words."""
    return " ".join(text.lower().replace("_", " ").split())
