"""Turn a block of text into numbers, and keep the text of the cells that may be names."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from bandlab.io.tables.dialect import Dialect
from bandlab.io.tables.grid import check_size, count, is_blank
from bandlab.io.tables.plain_numbers import PLAIN, SWAPPED_MARKS, plain_numbers
from bandlab.io.tables.splitting import Records, split_block

# Columns that describe the samples stand this near the ends of a row.
_EDGE = 32
_MOST_TITLE_ROWS = 200


class Block(NamedTuple):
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


def convert_block(
    text: str, dialect: Dialect, worded: Sequence[int] = (), is_first: bool = False
) -> Block:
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
    return Block(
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
        return np.zeros(is_word.shape[0], bool), np.zeros(is_word.shape[1], bool)
    n_words, middle = count(is_word, axis=1), len(widths) // 2
    usual_words, usual_width = (np.partition(each, middle)[middle] for each in (n_words, widths))
    is_header = (n_words == widths) | (n_words > usual_words + max(1, usual_width / 4))
    with_words = np.flatnonzero((n_words > 0) & ~is_header)
    return is_header, np.logical_or.reduce(is_word[with_words])


def _first_full_rows(is_word: np.ndarray, numbers: np.ndarray, widths: np.ndarray) -> list[int]:
    """Where a header of numbers may stand. A spreadsheet pads the title above it to full width."""
    top = slice(_MOST_TITLE_ROWS)
    n_filled = count(is_word[top] | ~np.isnan(numbers[top]), axis=1)
    sizes = (widths, n_filled) if len(widths) else ()
    return [int(np.argmax(each >= np.sort(each)[len(each) // 2] - 1)) for each in sizes]
