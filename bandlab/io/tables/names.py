"""What the name of a column says: a wavelength, a band's number, an id or a role."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from bandlab.io.units import UNIT_PATTERN, find_unit, fold

LONG_AXIS = 8

_AXIS_WORDS = (
    r"wave[ _.]?(?:len|num)\w*|raman ?shift|wellen\w+|longueur d.onde|nombre d.onde"
    r"|longitud de onda|n[úu]mero de onda|comprimento de onda|lunghezza d.onda"
    r"|golflengte|golfgetal|波长|波数"
)
_SHORT_WORDS = r"waves?|wl|wvl|wn|lambda|λ"
_AXIS_TITLE = re.compile(
    rf"(?<![a-z])(?:{_AXIS_WORDS})(?![a-z])|^\W*(?:{_SHORT_WORDS})\W*$"
    rf"|^(?:{_SHORT_WORDS}|x|units?|x ?units|axis|bands?)?[\W_]*(?:{UNIT_PATTERN})\W*$"
)
# Of the light that excites a sample, or of a calibration: no title of the axis.
_SETTING = re.compile(r"laser|excitation|coefficient")
_AXIS_KEY = re.compile(r"\W*(?:x[ _-]?(?:axis)?[ _]?(?:units?|label)|axisunit\[1]|column 1:)(.*)")
_BAND_NUMBER = re.compile(r"(?:b|bands?|ch|chan|channels?|pixels?|px)(?:[ _.]*(?:n[or]|number|#))?")
_LABEL = re.compile(r"class(?:es)?|labels?|target|groups?|rep|replicate|batch|fold|split")
_ID = re.compile(
    r"|#|n[or°]\.?|index|row|(?:.*[ _.-])?id|id[ _.-].*|unnamed: 0|name|\.\.\.1|样品.?.?|编号|序号"
    r"|(?:sample|specimen|case|scan|spectrum|spectra|probe|obs|object)s?"
    r"[ _.-]*(?:id|n[or°]\.?|number|num|names?|code|#)?"
)
_ROLE = re.compile(r"(sample|groups|target)(?: \((classes|quantity)\))?(?:: (.+))?", re.DOTALL)
# Programs that allow no point in a name write 1100.5 as 1100_5.
_NUMBER = re.compile(r"(?:(?<!\S)-)?(?:\d{3,}_\d+|\d+(?:[.,]\d+)?)(?:e[+-]?\d+)?")
_COUNTED = re.compile(r"(b|band|ch|channel|pixel|px)[ _]?\d+(?:_|\W*[ (\[]\W*)(?=\d)")
_LONGEST_NAME, _NAMES_KEPT = 80, 2**15
_UNIT = re.compile(rf"(?<![a-z])(?:{UNIT_PATTERN})(?![a-z])")
# Thousands that cannot be decimals: 1 100, 1'100, 1,100.5 and 1.100,5.
_THOUSANDS = re.compile(r"(?<![\d.,])(\d{1,2})(?:[ '’](?=\d{3}(?!\d))|,(?=\d{3}\.)|\.(?=\d{3},))")
_PUNCTUATION = " _.-:=()[]{}"


class Numbered(NamedTuple):
    """A name with one number in it. ``family`` is what is left without the number and the unit."""

    digits: str
    family: str
    unit: str
    value: float


class Role(NamedTuple):
    """A header such as ``target (quantity): Protein``."""

    role: str
    kind: str | None
    name: str


@lru_cache(maxsize=_NAMES_KEPT)
def parse_numbered(name: str) -> Numbered | None:
    """The parts of ``X3999.64``, ``nm_900``, ``1.77e+03cm-1`` or ``Band 3 (412 nm)``.

    >>> parse_numbered("Abs 1100,5 nm")
    Numbered(digits='1100,5', family='abs', unit='nm', value=1100.5)
    """
    if name.replace(".", "", 1).isdecimal():
        return Numbered(name, "", "", float(name))
    if len(name) > _LONGEST_NAME:
        return None
    folded = fold(name).removesuffix(" (bad)")
    if counted := _COUNTED.match(folded):
        folded = f"{counted[1]} {folded[counted.end() :]}"
    folded = _THOUSANDS.sub(r"\1", folded)
    if unit := " ".join(_UNIT.findall(folded)):
        folded = _UNIT.sub(" ", folded).strip()
    numbers = list(_NUMBER.finditer(folded))
    if len(numbers) > 1:
        # The small numbers of "d1_1100" and "log(1/R) 1100" belong to the name.
        numbers = [number for number in numbers if _value(number[0]) >= 100]
    if len(numbers) != 1:
        return None
    before, after = folded[: numbers[0].start()], folded[numbers[0].end() :]
    family = before.strip(_PUNCTUATION) + after.strip(_PUNCTUATION)
    return Numbered(numbers[0][0], family, unit, _value(numbers[0][0]))


def _value(digits: str) -> float:
    return float(digits.replace(",", ".").replace("_", "."))


def axis_values(names: Sequence[Numbered], decimal: str) -> np.ndarray:
    """The numbers of a row of names. Where decimals take a point, ``1,100`` is eleven hundred."""
    other = "," if decimal == "." else "."
    marked = [name.digits for name in names if other in name.digits]
    if marked and all(re.fullmatch(r"[1-9]\d?[.,]\d{3}", digits) for digits in marked):
        in_micrometres = (find_unit(names[0].unit) or ("", 1))[1] > 1
        if not in_micrometres:
            return np.array([_value(name.digits.replace(other, "")) for name in names])
    return np.array([name.value for name in names])


def parse_role(name: str) -> Role | None:
    """The role that :func:`bandlab.io.tables.writing.write_table` marks a column with."""
    parts = _ROLE.fullmatch(name)
    return Role(parts[1], parts[2], parts[3] or parts[1]) if parts else None


def names_axis(name: str) -> bool:
    """Whether this is a title such as ``Wavelength`` or ``[cm-1]``, and not ``Size (µm)``."""
    folded = fold(name)
    return bool(_AXIS_TITLE.search(folded)) and not (
        parse_numbered(name) or _SETTING.search(folded)
    )


def states_axis(line: str) -> bool:
    """Whether a line of an instrument's settings says what the axis is: ``XUNITS=1/CM``."""
    keyed = _AXIS_KEY.match(folded := fold(line))
    if keyed:
        return names_axis(keyed[1]) or find_unit(keyed[1]) is not None
    return bool(_UNIT.fullmatch(folded))


def names_band_number(name: str) -> bool:
    """Whether a column of this name counts bands."""
    return bool(_BAND_NUMBER.fullmatch(fold(name).rstrip(".")))


def is_marked(names: list[str]) -> bool:
    """Whether a header has the roles that bandlab writes."""
    roles = [parse_role(name) for name in names[:100] if name != "sample"]
    return any(roles) or names[-1].startswith("band: ")


def names_id(name: str) -> bool:
    """Whether a column of this name identifies samples. A blank name does."""
    return bool(_ID.fullmatch(fold(name).rstrip(": "))) or name.endswith(("ID", "Id"))


def names_label(name: str) -> bool:
    """Whether a column of this name holds classes or groups, even if they are numbers."""
    return bool(_LABEL.fullmatch(fold(name)))


def is_count(values: np.ndarray) -> bool:
    """Whether these are whole numbers that rise by one."""
    return len(values) > 1 and float(values[0]).is_integer() and bool((np.diff(values) == 1).all())


def counts_from_start(values: np.ndarray) -> bool:
    """Whether these count from 0 or 1."""
    return is_count(values) and values[0] in (0, 1)


def restart(values: np.ndarray) -> int | None:
    """The place at which an axis begins again, as where two sets of spectra stand side by side."""
    if len(values) < 2 * LONG_AXIS:
        return None
    slack = np.abs(np.median(np.diff(values))) / 4
    again = np.flatnonzero(np.abs(values[LONG_AXIS:] - values[0]) < slack) + LONG_AXIS
    for place in again[again <= len(values) - LONG_AXIS][:1]:
        if np.allclose(values[place:][:LONG_AXIS], values[:LONG_AXIS], rtol=0, atol=slack):
            return int(place)
    return None


def is_ordered(values: np.ndarray) -> bool:
    """Whether nearly all steps go one way, as along an axis that overlaps itself here and there."""
    steps = np.sign(np.diff(values))
    return len(steps) > 0 and bool(max((steps > 0).mean(), (steps < 0).mean()) >= 0.9)


def is_regular(values: np.ndarray) -> bool:
    """Whether an ordered axis mostly keeps its step from one band to the next."""
    steps = np.abs(np.diff(values))
    steady = np.abs(np.diff(steps)) <= 0.25 * steps[1:]
    return len(values) > 2 and is_ordered(values) and bool(steady.mean() >= 0.6)
