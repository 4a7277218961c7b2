"""How a text file parts its cells and writes its numbers."""

import csv
import math
import re
from typing import NamedTuple

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions
from bandlab.io.tables.numbers import find_marks, to_number

DELIMITERS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "space"}
SAMPLE_LINES = 24

_USUAL_DECIMAL = {";": ","}
# A word, with the unit in brackets that may follow it, as in: Wavelength (nm)
_WORD = re.compile(r'"[^"]*"|\S+(?: [(\[][^()\[\]]*[)\]])?')
# What a spreadsheet saves after it has opened a file with another delimiter than its own.
_LINE_IN_ONE_CELL = re.compile(r'"(?:[^",;\t]*[,;\t]){4}[^"]*"')
_SAMPLE_CHARACTERS = 1200


class Dialect(NamedTuple):
    """``grouping`` is whether thousands are marked, and ``wrapped`` whether lines are in quotes."""

    delimiter: str
    decimal: str
    grouping: bool
    wrapped: bool

    def in_words(self, encoding: str) -> str:
        style = f"{DELIMITERS.get(self.delimiter, repr(self.delimiter))}-separated text"
        style += "" if encoding == "utf_8" else f" in {encoding}"
        return style + (" with decimal commas" if self.decimal == "," else "")


def find_dialect(head: str, later: list[str], options: ReadOptions) -> Dialect:
    """The dialect of a file's start and some later lines, as far as the options leave it open."""
    lines = list(filter(str.strip, head.split("\n")))
    if not lines:
        raise BandlabError("it is empty")
    wrapped = all(map(_LINE_IN_ONE_CELL.fullmatch, lines + later))
    spread = np.unique(np.linspace(0, len(lines) - 1, SAMPLE_LINES).astype(int))
    chosen = [lines[place] for place in spread] + later
    sample = [_start_of(line[1:-1] if wrapped else line) for line in chosen]
    delimiter = _stated_delimiter(options.delimiter) or _find_delimiter(sample)
    # A header may use points while the values use commas, so the first line has no vote.
    cells = [cell for line in sample[1:] or sample for cell in split_line(line, delimiter)]
    marks = find_marks(cells, options.decimal, _USUAL_DECIMAL.get(delimiter, "."))
    return Dialect(delimiter, *marks, wrapped)


def _stated_delimiter(stated: str | None) -> str | None:
    named = {name: mark for mark, name in DELIMITERS.items()} | {r"\t": "\t"}
    delimiter = named.get(stated or "", stated)
    if delimiter is not None and (len(delimiter) != 1 or delimiter in '"\r\n'):
        raise BandlabError(f"the delimiter must be one character, 'tab' or 'space', not {stated!r}")
    return delimiter


def _start_of(line: str) -> str:
    """Enough of a long line to judge it by, without the cell that the cut would spoil."""
    if len(line) <= _SAMPLE_CHARACTERS:
        return line
    return line[:_SAMPLE_CHARACTERS].rstrip("0123456789.,eE+-") or line[: _SAMPLE_CHARACTERS // 2]


def _words(line: str) -> list[str]:
    return _WORD.findall(line) if '"' in line or "(" in line or "[" in line else line.split()


def split_line(line: str, delimiter: str) -> list[str]:
    """The cells of one line, without their quotes."""
    if delimiter == " ":
        return [word.strip('"') for word in _words(line)]
    return next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])


def _find_delimiter(sample: list[str]) -> str:
    """The delimiter that yields the most numbers. Spaces occur in names, so they must do better."""
    numbers, texts, parted = {}, {}, {}
    for delimiter in DELIMITERS:
        rows = [cells for line in sample if len(cells := split_line(line, delimiter)) > 1]
        cells = [cell for row in rows for cell in row if cell.strip()]
        numbers[delimiter] = sum(not math.isnan(to_number(c, ".", grouping=True)) for c in cells)
        texts[delimiter] = len(cells) - numbers[delimiter]
        parted[delimiter] = len(rows)
    common = [mark for mark in "\t;|," if 2 * parted[mark] > max(parted[m] for m in "\t;|,")]
    # A mark that yields no number only occurs in names, if another does and parts as many lines.
    most = max((parted[mark] for mark in common if numbers[mark]), default=0)
    common = [mark for mark in common if numbers[mark] or parted[mark] > most]
    # Cut at its decimal commas, "1,5;2,5" yields numbers too, but leaves "5;2" between them.
    best = max(common or ",", key=lambda mark: numbers[mark] - texts[mark] * bool(numbers[mark]))
    # In a single column, only a name has a space.
    is_table = 2 * parted[" "] > len(sample)
    if (
        is_table
        and numbers[" "] >= max(numbers[best], 1)
        and (texts[" "] < texts[best] or 2 * parted[best] < parted[" "])
    ):
        return " "
    return best
