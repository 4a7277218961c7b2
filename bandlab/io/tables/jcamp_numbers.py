"""Decode the tables of JCAMP-DX: plain, packed, squeezed, as differences and with repeats.

McDonald and Wilks (1988), Applied Spectroscopy 42, 151–162, section 5.
"""

import re
from collections.abc import Sequence
from itertools import chain

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.tables.table import MOST_BANDS

_VALUE, _DIFFERENCE, _REPEAT = range(3)
# A letter stands for a number's sign and first digit, and says what the number means.
_LETTERS = {
    letter: (meaning, f"{sign}{digit}")
    for meaning, sign, letters, first in (
        (_VALUE, "", "@ABCDEFGHI", 0),
        (_VALUE, "-", "abcdefghi", 1),
        (_DIFFERENCE, "", "%JKLMNOPQR", 0),
        (_DIFFERENCE, "-", "jklmnopqr", 1),
        (_REPEAT, "", "STUVWXYZs", 1),
    )
    for digit, letter in enumerate(letters, first)
}
_NOT_PLAIN = re.compile(r"[^0-9\s.Ee?+-]")
# In a packed table a sign is all that parts two numbers.
_PACKED = re.compile(r"[+-](?<![Ee\s].)")
_AS_SPACES = str.maketrans(",;()", "    ")
_COMPRESSED = re.compile(r"[@%A-Za-s]\d*\.?\d*|[+-]?(?:\d+\.?\d*|\.\d+)(?:[Ee][+-]\d+)?|[^\s,;]")
# E is both an exponent and the digit 5, so it counts only when another follows its digits.
_ONLY_IN_COMPRESSED = re.compile(r"[@%A-Za-s](?:(?<![Ee])|\d*[Ee])")


def pairs(lines: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """The x and y of a table in the form ``(XY..XY)``."""
    values = _plain_rows(" ".join(lines))[0]
    return values[::2], values[1::2]


def ordinates(lines: Sequence[str]) -> np.ndarray:
    """The y of a table in the form ``(X++(Y..Y))``, whose x must advance evenly."""
    text = "\n".join(lines)
    if _ONLY_IN_COMPRESSED.search(text):
        return _expanded(lines)
    values, starts = _plain_rows(text)
    check_size(len(values) - len(starts))
    _check_even(starts - np.arange(len(starts)), values[starts])
    return np.delete(values, starts)


def _plain_rows(text: str) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of a plain or packed table, and the place of each line's first."""
    text = _PACKED.sub(r" \g<0>", text.translate(_AS_SPACES))
    if stray := _NOT_PLAIN.search(text):
        raise _damaged(stray[0])
    rows = [row for line in text.replace("?", " nan ").split("\n") if (row := line.split())]
    tokens = list(chain.from_iterable(rows))
    try:
        values = np.array(tokens, dtype=float)
    except ValueError:
        values = np.array([*map(_number, tokens)])
    return values, np.cumsum([0, *map(len, rows)])[:-1]


def _expanded(lines: Sequence[str]) -> np.ndarray:
    y: list[float] = []
    marks, is_checked = [], False
    for x, *rest in filter(None, map(_COMPRESSED.findall, lines)):
        values, ends_in_difference = _line(rest)
        marks.append((len(y) - is_checked, _number(x)))
        # After a difference, the next line gives the last value again.
        if is_checked and values and abs(values.pop(0) - y[-1]) > 1e-3:
            raise BandlabError("it is damaged: a line's check value differs from the line before")
        y += values
        is_checked = ends_in_difference
        check_size(len(y))
    _check_even(*np.transpose(marks))
    return np.array(y)


def check_size(n_points: float) -> None:
    """Refuse more points than a spectrum may have."""
    if n_points > MOST_BANDS:
        raise BandlabError(f"it claims more than the limit of {MOST_BANDS:,} points")


def _line(tokens: list[str]) -> tuple[list[float], bool]:
    values: list[float] = []
    step = None
    for token in tokens:
        meaning, start = _LETTERS.get(token[0], (_VALUE, token[0]))
        number = _number(start + token[1:])
        if meaning == _VALUE:
            values.append(number)
            step = None
        elif not values:
            raise BandlabError("it is damaged: a line starts with a difference or a repeat")
        elif meaning == _DIFFERENCE:
            values.append(values[-1] + number)
            step = number
        else:
            check_size(len(values) + number)
            values += [values[-1] + times * (step or 0) for times in range(1, int(number))]
    return values, step is not None


def _number(token: str) -> float:
    try:
        return np.nan if token == "?" else float(token)
    except ValueError:
        raise _damaged(token) from None


def _damaged(token: str) -> BandlabError:
    return BandlabError(f"it is damaged: {token[:40]!r} stands among its numbers")


def _check_even(places: np.ndarray, x: np.ndarray) -> None:
    """Writers round and scale the x that starts a line, so only a clear gap counts."""
    if len(places) > 2:
        even = np.interp(places, places[[0, -1]], x[[0, -1]])
        if np.abs(x - even).max() > 0.02 * np.ptp(x) + 1:
            raise BandlabError("its wavelengths do not advance evenly; export it as x, y pairs")
