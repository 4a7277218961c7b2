"""Split a block of text into cells."""

import csv
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandlab.io.tables.dialect import Dialect, split_line


class Records(NamedTuple):
    """The line on which each record starts, from 0, its number of cells, and all the cells."""

    starts: np.ndarray
    widths: np.ndarray
    cells: pa.Array
    n_lines: int


class OpenQuote(Exception):
    """A quote does not close. The argument is its line in the block, from 0."""


def split_block(text: str, dialect: Dialect) -> Records:
    """The records of some whole lines, with no spaces around their cells. A blank line is none."""
    text, delimiter = text.replace('"', "") if dialect.wrapped else text, dialect.delimiter
    lines = _lines(text)
    is_space = pc.utf8_is_space(lines).to_numpy(zero_copy_only=False)
    starts = np.flatnonzero((pc.binary_length(lines).to_numpy() > 0) & ~is_space)
    filled = lines if len(starts) == len(lines) else lines.take(starts)
    if delimiter == " ":
        records = pc.utf8_split_whitespace(pc.utf8_trim_whitespace(filled))
    else:
        records = pc.split_pattern(filled, delimiter)
    cells = records.values
    has_units = delimiter == " " and ("(" in text or "[" in text)
    if has_units or ('"' in text and not _quotes_only_wrap(cells, text)):
        starts, records = _line_by_line(lines.to_pylist(), starts.tolist(), delimiter)
        cells = records.values
    elif '"' in text:
        cells = pc.ascii_trim(cells, '"')
    if " " in text:
        cells = pc.ascii_trim_whitespace(cells)
    return Records(starts, np.diff(records.offsets.to_numpy()), cells, len(lines))


def _lines(text: str) -> pa.Array:
    """NumPy finds line ends ten times as fast as Arrow's own splitting does."""
    data = text.removesuffix("\n").encode()
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    edges = np.concatenate([[0], ends + 1, [len(data)]], dtype=np.int32)
    lines = pa.StringArray.from_buffers(len(edges) - 1, pa.py_buffer(edges), pa.py_buffer(data))
    return pc.ascii_rtrim(lines, "\n")


def _quotes_only_wrap(cells: pa.Array, text: str) -> bool:
    """Whether every quote is one of a pair around a whole cell, and so hides no delimiter."""
    opened = cells.filter(pc.starts_with(cells, '"'))
    n_quotes = np.count_nonzero(np.frombuffer(text.encode(), np.uint8) == ord('"'))
    pairs = pc.match_substring_regex(opened, '^".*"$')
    return n_quotes == 2 * len(opened) and not pairs.false_count


def _line_by_line(lines: list[str], rows: list[int], delimiter: str) -> tuple[np.ndarray, pa.Array]:
    """The line on which each record starts, and the records."""
    starts, records, free = [], [], 0
    for row in rows:
        if row < free:
            continue
        line = lines[row]
        if delimiter == " ":
            record = "\0".join(split_line(line, delimiter))
        elif '"' not in line:
            record = line.replace(delimiter, "\0")
        elif line.count('"') % 2:
            cells, n_lines = _open_quote(lines, row, delimiter)
            record, free = "\0".join(cells), row + n_lines
        else:
            # Often only the names at the start of a line are in quotes.
            cut = (line + delimiter).index(delimiter, line.rindex('"'))
            record = "\0".join(split_line(line[:cut], delimiter))
            record += line[cut:].replace(delimiter, "\0")
        starts.append(row)
        records.append(record)
    return np.array(starts), pc.split_pattern(pa.array(records), "\0")


def _open_quote(lines: list[str], row: int, delimiter: str) -> tuple[list[str], int]:
    """The cells of a record that may have a line break inside quotes, and its number of lines."""
    rest = (lines[place] + "\n" for place in range(row, len(lines)))
    reader = csv.reader(rest, delimiter=delimiter, skipinitialspace=True, strict=True)
    try:
        return next(reader), reader.line_num
    except csv.Error as error:
        raise OpenQuote(row) from error
