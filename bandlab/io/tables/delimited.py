"""Read CSV, TSV and other text into a grid, a block of lines at a time."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandlab.core.errors import BandlabError
from bandlab.core.progress import report
from bandlab.core.threads import in_turn
from bandlab.io.options import ReadOptions
from bandlab.io.tables.dialect import SAMPLE_LINES, Dialect, find_dialect
from bandlab.io.tables.grid import MOST_CELLS, Grid, check_size, count, is_blank
from bandlab.io.tables.plain_numbers import PLAIN, SWAPPED_MARKS, plain_numbers
from bandlab.io.tables.splitting import OpenQuote, Records, split_block
from bandlab.io.tables.text import encoding_of, lines_from_all_over, read_blocks

_COMMENTS = re.compile(r"(?:\s*^#.*)*", re.MULTILINE)
# NumPy writes "# " before a header, and Renishaw's WiRE two tabs between its names.
_COMMENT_MARK = re.compile(r"^# +(?=\S)|\t(?=\t#)", re.MULTILINE)
# Columns that describe the samples stand this near the ends of a row.
_EDGE = 32
_MOST_TITLE_ROWS = 200
# A cell in quotes may run on through this many blocks.
_LONGEST_QUOTE = 4
# Of a file with few and long lines, one in so many is looked at beforehand.
_SPARSEST_SAMPLE = 16


class _Block(NamedTuple):
    """Some records: their numbers, and the places and text of the cells that keep their text.

    ``worded`` lists the columns that hold words.
    """

    starts: np.ndarray
    widths: np.ndarray
    numbers: np.ndarray
    spelled: tuple[np.ndarray, np.ndarray]
    texts: pa.Array
    worded: np.ndarray
    n_lines: int
    n_characters: int


def read_grid(
    path: Path, options: ReadOptions, dialect: Dialect | None = None
) -> tuple[Grid, Dialect, str]:
    """The cells of a delimited file, the dialect that they were read in, and that in words."""
    encoding, n_bytes = encoding_of(path, options.encoding), path.stat().st_size
    with closing(read_blocks(path, encoding)) as blocks:
        head = _head(blocks, 1 if dialect else SAMPLE_LINES)
        later = lines_from_all_over(path, encoding, _sample_size(head[-1], n_bytes))
        dialect = dialect or find_dialect("".join(head), later, options)
        # A block whose ids all look like numbers, as 1.10 does, must keep their spelling too.
        worded = _convert("\n".join(later), dialect).worded.tolist() if later else []
        texts = _cut_outside_quotes(chain(head, blocks))
        jobs = (partial(_convert, text, dialect, worded, not at) for at, text in enumerate(texts))
        grid = _assembled(in_turn(jobs), dialect, n_bytes)
    return grid.trimmed(), dialect, dialect.in_words(encoding)


def _head(blocks: Iterator[str], n_lines: int) -> list[str]:
    """The first blocks, with about this many lines at least, and with no marks of comment."""
    text = next(blocks, "")
    comments = _COMMENTS.match(text)[0]  # type: ignore[index]
    head = [_COMMENT_MARK.sub("", comments) + text[len(comments) :]]
    found = len(text.lstrip().split("\n", n_lines)) - 1
    while found < n_lines and (text := next(blocks, "")):
        head.append(text)
        found += 0 if text.isspace() else text.count("\n")
    return head


def _sample_size(text: str, n_bytes: int) -> int:
    """How many lines to sample from a file that goes on like this text."""
    start = text[: 2**16] if "\n" in text[: 2**16] else text
    n_lines = n_bytes * start.count("\n") // max(1, len(start))
    return min(SAMPLE_LINES, 1 + n_lines // _SPARSEST_SAMPLE)


def _cut_outside_quotes(blocks: Iterator[str]) -> Iterator[str]:
    for text in blocks:
        for _ in range(_LONGEST_QUOTE):
            if '"' in text and text.count('"') % 2:
                text += next(blocks, "")
        yield text


def _convert(
    text: str, dialect: Dialect, worded: Sequence[int] = (), is_first: bool = False
) -> _Block:
    """A block's cells. The columns in ``worded`` are known to hold words elsewhere in the file."""
    records = split_block(text, dialect)
    starts, widths, cells, n_lines = records
    shape = len(widths), int(widths.max(initial=0))
    check_size(*shape)
    present = np.arange(shape[1]) < widths[:, None]
    is_even = present.size == len(cells)

    def flat(mask: np.ndarray) -> np.ndarray:
        return mask.ravel() if is_even else mask[present]

    def spread(values: np.ndarray, beyond: float) -> np.ndarray:
        if is_even:
            return values.reshape(shape)
        rectangle = np.full(shape, beyond, values.dtype)
        rectangle[present] = values
        return rectangle

    skipped = flat(present & _look_like_numbers(records, shape[1], dialect.decimal))
    numbers = plain_numbers(cells, dialect.decimal, skipped)
    is_word = np.isnan(numbers)
    others = np.flatnonzero(is_word)
    is_word[others] = ~is_blank(cells.take(others))
    values, words = spread(numbers, np.nan), spread(is_word, False)
    is_header, has_words = _names_among(words, widths)
    if is_first:
        is_header[_first_full_rows(words, values, widths)] = True
    has_words[[column for column in worded if column < shape[1]]] = True
    spelled = present & (is_header[:, None] | has_words)
    places = np.divmod(np.flatnonzero(spelled), max(1, shape[1]))
    texts = cells.take(np.flatnonzero(flat(spelled)))
    return _Block(
        starts, widths, values, places, texts, np.flatnonzero(has_words), n_lines, len(text)
    )


def _look_like_numbers(records: Records, width: int, decimal: str) -> np.ndarray:
    """The columns with cells such as dates, which start like numbers and would slow the rest."""
    found = np.zeros(width, dtype=bool)
    middle = len(records.widths) // 2
    row = records.cells.slice(records.widths[:middle].sum(), records.widths[middle:][:1].sum())
    for start in {0, max(0, len(row) - _EDGE)}:
        for column, cell in enumerate(row.slice(start, _EDGE).to_pylist(), start):
            text = cell.translate(SWAPPED_MARKS) if decimal == "," else cell
            found[column] = text[:1].isdigit() and not PLAIN.match(text)
    return found


def _names_among(is_word: np.ndarray, widths: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Where a number may be a name: the rows that are headers, and the columns with other words."""
    if not is_word.size:
        return is_word.any(axis=1), is_word.any(axis=0)
    n_words, middle = count(is_word, axis=1), len(widths) // 2
    usual_words, usual_width = (np.partition(each, middle)[middle] for each in (n_words, widths))
    is_header = (n_words == widths) | (n_words > usual_words + max(1, usual_width / 4))
    with_words = np.flatnonzero((n_words > 0) & ~is_header)
    return is_header, is_word[with_words].any(axis=0)


def _first_full_rows(is_word: np.ndarray, numbers: np.ndarray, widths: np.ndarray) -> list[int]:
    """Where a header of numbers may stand. A spreadsheet pads the title above it to full width."""
    top = slice(_MOST_TITLE_ROWS)
    n_filled = count(is_word[top] | ~np.isnan(numbers[top]), axis=1)
    sizes = (widths, n_filled) if len(widths) else ()
    return [int(np.argmax(each >= np.sort(each)[len(each) // 2] - 1)) for each in sizes]


def _assembled(blocks: Iterator[_Block], dialect: Dialect, n_bytes: int) -> Grid:
    numbers, kept = np.empty((0, 0)), []
    n_rows = n_lines = n_characters = 0
    try:
        for block in blocks:
            report("Reading the table", n_characters, n_bytes)
            n_characters += block.n_characters
            height, width = block.numbers.shape
            numbers = _with_room(numbers, n_rows, height, width, n_bytes / max(1, n_characters))
            numbers[n_rows : n_rows + height, :width] = block.numbers
            numbers[n_rows : n_rows + height, width:] = np.nan
            down, across = block.spelled
            kept.append(
                (n_lines + block.starts + 1, block.widths, n_rows + down, across, block.texts)
            )
            n_rows, n_lines = n_rows + height, n_lines + block.n_lines
    except OpenQuote as error:
        row = n_lines + error.args[0] + 1
        raise BandlabError(f"row {row} opens a quote that does not close") from error
    *arrays, texts = zip(*kept, strict=True)
    rows, widths, down, across = map(np.concatenate, arrays)
    grid = Grid.of(numbers[:n_rows], rows, dialect.decimal, dialect.grouping)
    grid.widths = widths
    grid.put_text(down * grid.shape[1] + across, pa.chunked_array(texts))
    return grid


def _with_room(numbers: np.ndarray, used: int, height: int, width: int, ahead: float) -> np.ndarray:
    """The array, or a larger copy with room for the whole file: ``ahead`` times what was read."""
    needed, width = used + height, max(width, numbers.shape[1])
    if needed <= len(numbers) and width == numbers.shape[1]:
        return numbers
    check_size(needed, width)
    # Rows that are never filled take up no memory.
    likely = min(int(1.1 * ahead * needed), MOST_CELLS // max(1, width))
    larger = np.empty((max(needed, likely), width))
    larger[:used, : numbers.shape[1]] = numbers[:used]
    larger[:used, numbers.shape[1] :] = np.nan
    return larger
