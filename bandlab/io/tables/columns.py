"""The columns that describe samples: their values, and finding one by the name a user gives."""

import re
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from bandlab.core.errors import BandlabError
from bandlab.io.tables.grid import Grid
from bandlab.io.tables.numbers import is_code
from bandlab.io.units import fold

# Among numbers these mean that there is none. Among words they may be words.
_NO_VALUE = re.compile(
    r"[-–—?.]+|n\.?[ad]\.?|n/a|none|null|missing|[+-]?inf(?:inity)?|#[a-z/0]+[!?]"
    r"|#n/?[avd]n?|-?1\.#[a-z]+0*|-?nan(?:\(ind\))?",
    re.I,
)
_UNIT_AT_END = re.compile(r"\s*[(\[].*[)\]]$")
_MOST_LISTED = 12


def is_no_value(text: str) -> bool:
    """Whether a cell among numbers only says that there is none."""
    return bool(_NO_VALUE.fullmatch(text))


def stray_text(grid: Grid) -> np.ndarray:
    """The cells with text that does not simply say that a number is missing."""
    stray = grid.is_text
    if not stray.any():
        return stray
    codes = grid.codes[stray]
    blank = [code for code in pd.unique(codes).tolist() if is_no_value(grid.words[code])]
    stray = stray.copy()
    stray[grid.is_text] = ~np.isin(codes, blank)
    return stray


def column_values(grid: Grid, column: int) -> np.ndarray:
    """A column as whole numbers, numbers, booleans or text, whichever loses nothing."""
    cells = grid.take(columns=[column])
    numbers = cells.numbers[:, 0].copy()
    if cells.is_number.any() and not stray_text(cells).any():
        spelled = grid.words[pd.unique(cells.codes[:, 0])]
        if not any(map(is_code, spelled)):
            whole = (np.abs(numbers) < 2**53).all() and (numbers == np.rint(numbers)).all()
            return numbers.astype(np.int64) if whole else numbers
    texts = cells.texts(slice(None), 0)
    if all(text.casefold() in ("true", "false") for text in texts):
        return np.array([text.casefold() == "true" for text in texts])
    return np.where(cells.filled[:, 0], np.fromiter(texts, object, len(texts)), None)  # type: ignore[call-overload]


def find_column(wanted: str, columns: Mapping[str, object] | Sequence[str]) -> str | None:
    """The name that is meant: the same, or else the same but for case, spaces or a unit."""
    if wanted in columns:
        return wanted
    for tidy in (_tidy, lambda name: _UNIT_AT_END.sub("", _tidy(name))):
        matches = [name for name in columns if tidy(name) == _tidy(wanted)]
        if len(matches) > 1:
            raise BandlabError(f"{wanted!r} could mean {listed(matches)}; give the exact name")
        if matches:
            return matches[0]
    return None


def _tidy(name: str) -> str:
    return fold(name.replace("_", " ")).rstrip(": ")


def listed(names: Sequence[str]) -> str:
    """A few names for a message."""
    shown = ", ".join(repr(name[:40]) for name in names[:_MOST_LISTED])
    return shown + (f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else "")


def is_key(values: np.ndarray) -> bool:
    """Whether every sample has a value of its own."""
    return bool(pd.notna(values).all()) and len(set(values.tolist())) == len(values)
