"""Read JCAMP-DX spectra."""

import re
from pathlib import Path

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions
from bandlab.io.tables.bands import Bands
from bandlab.io.tables.jcamp_numbers import check_size, ordinates, pairs
from bandlab.io.tables.numbers import to_number
from bandlab.io.tables.samples import About, Samples
from bandlab.io.tables.text import encoding_of, read_blocks
from bandlab.io.units import to_axis

_RECORD = re.compile(r"\s*##([^=]*)=(.*)")
_DATA = ("XYDATA", "XYPOINTS")
_SCALES = ("XFACTOR", "YFACTOR", "FIRSTX", "LASTX", "NPOINTS")
_CONCENTRATION = re.compile(r"\(\s*([^,()]+?)\s*,\s*([-+]?\d*\.?\d+(?:[eE][-+]?\d+)?)\s*[,)]")


def is_jcamp(path: Path) -> bool:
    with path.open("rb") as file:
        return bool(re.search(rb"(?im)^\W*##\s*(?:TITLE|JCAMP-?DX)\s*=", file.read(1024)))


def read_jcamp(path: Path, options: ReadOptions) -> list[Samples]:
    """One entry for each block of a file that holds a spectrum.

    There are none if the file is a table under a few labels in the style of JCAMP-DX.
    """
    text = "".join(read_blocks(path, encoding_of(path, options.encoding)))
    blocks = _blocks(text.split("\n"))
    spectra = [_spectrum(block, options) for block in blocks if any(key in block for key in _DATA)]
    if not spectra and any(key in block for block in blocks for key in ("JCAMPDX", "END")):
        raise BandlabError("it has no XYDATA or XYPOINTS; peak tables and NTUPLES are not read")
    return spectra


def _blocks(lines: list[str]) -> list[dict[str, list[str]]]:
    """Each block's records. Labels ignore case, spaces and dashes, and ``$$`` starts a comment."""
    blocks: list[dict[str, list[str]]] = [{}]
    record: list[str] = []
    for line in lines:
        text = line.partition("$$")[0].strip()
        if "#" in text and (parts := _RECORD.match(text)):
            label = re.sub(r"[\s/_-]", "", parts[1]).upper()
            if label == "TITLE":
                blocks.append({})
            record = blocks[-1][label] = [parts[2].strip()]
        elif text:
            record.append(text)
    return blocks


def _spectrum(block: dict[str, list[str]], options: ReadOptions) -> Samples:
    x, y = _decode(block)
    first_lines = {label: lines[0] for label, lines in block.items()}
    wavelengths, units = to_axis(x, options.units or first_lines.get("XUNITS"))
    amounts = _CONCENTRATION.findall(" ".join(block.get("CONCENTRATIONS", ())))
    columns: dict[str, np.ndarray] = {name: np.array([float(value)]) for name, value in amounts}
    if first_lines.get("TITLE"):
        columns["title"] = np.array([first_lines["TITLE"]], dtype=object)
    return Samples(
        y[None],
        Bands(np.arange(len(y)), wavelengths, units),
        About(columns, ["JCAMP-DX"], roles={"sample": ["title"]}),
        measured=first_lines.get("YUNITS", "").capitalize(),
    )


def _decode(block: dict[str, list[str]]) -> tuple[np.ndarray, np.ndarray]:
    form, *rows = next(block[key] for key in _DATA if key in block)
    stated = {key: _stated(block, key) for key in _SCALES if block.get(key, [""])[0]}
    check_size(stated.get("NPOINTS", 0))
    if "END" not in block:
        raise BandlabError("it is cut short: a spectrum has no ##END")
    if "++" in form:
        if lacking := {"FIRSTX", "LASTX", "NPOINTS"} - set(stated):
            raise BandlabError(f"its header lacks {' and '.join(sorted(lacking))}")
        y = ordinates(rows)
        x = np.linspace(stated["FIRSTX"], stated["LASTX"], len(y))
    else:
        x, y = pairs(rows)
        x *= stated.get("XFACTOR", 1)
    n_points = stated.get("NPOINTS", len(x))
    if not len(y) or not len(x) == len(y) == n_points:
        raise BandlabError(f"it holds {len(y)} values for {n_points:.0f} points")
    return x, y * stated.get("YFACTOR", 1)


def _stated(block: dict[str, list[str]], label: str) -> float:
    # Some programs write their header with the decimal comma of their language.
    number = to_number(block[label][0].replace(",", "."), ".")
    if np.isnan(number):
        raise BandlabError(f"its {label} is {block[label][0][:40]!r}, which is no number")
    return number
