"""The cells of a text file or a sheet, before anything is known of their meaning."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from bandlab.core.errors import BandlabError
from bandlab.io.tables.escaping import MISSING_WORDS, unescape
from bandlab.io.tables.numbers import reads_either_way, to_number
from bandlab.io.tables.plain_numbers import plain_numbers

MOST_CELLS = 500_000_000
MOST_COLUMNS = 200_000

_BLANK = pa.array(["", *MISSING_WORDS])


@dataclass
class Grid:
    """Each cell's number (or NaN), and its text as a place in ``words`` (0 for none).

    A cell may have both, as ``007`` does. ``rows`` and ``columns`` are places in the file, from 1.
    ``widths`` counts the cells on each line of a text file, where a line can end too early.
    """

    numbers: np.ndarray
    codes: np.ndarray
    rows: np.ndarray
    columns: np.ndarray
    decimal: str = "."
    grouping: bool = False
    widths: np.ndarray | None = None
    turned: bool = False
    words: np.ndarray = field(default_factory=lambda: np.array([""], dtype=object))

    @classmethod
    def of(cls, numbers: np.ndarray, rows: np.ndarray, decimal: str, grouping: bool) -> Grid:
        """A grid of these numbers, with no text as yet."""
        codes, columns = np.zeros(numbers.shape, np.uint8), np.arange(numbers.shape[1]) + 1
        return cls(numbers, codes, rows, columns, decimal, grouping)

    @classmethod
    def blank(cls, rows: np.ndarray, n_columns: int, decimal: str, grouping: bool) -> Grid:
        check_size(len(rows), n_columns)
        return cls.of(np.full((len(rows), n_columns), np.nan), rows, decimal, grouping)

    def put_text(self, where: np.ndarray, cells: pa.ChunkedArray) -> None:
        """Enter all the cells that have text, before any mask such as ``is_number`` is asked for.

        ``where`` counts the cells row by row. Equal words get equal codes.
        """
        encoded = pc.utf8_trim_whitespace(cells).dictionary_encode().combine_chunks()
        texts, places = encoded.dictionary, encoded.indices.to_numpy()
        words, numbers = texts.to_numpy(zero_copy_only=False), plain_numbers(texts, self.decimal)
        is_word = pc.utf8_is_alpha(pc.utf8_slice_codeunits(texts, 0, 1))
        for odd in np.flatnonzero(np.isnan(numbers) & ~is_word.to_numpy(zero_copy_only=False)):
            numbers[odd] = to_number(words[odd], self.decimal, self.grouping)
            words[odd] = unescape(words[odd])
        codes = np.where(is_blank(texts), 0, np.arange(1, len(texts) + 1))
        self.words = np.concatenate([self.words, words])
        self.numbers.put(where, numbers[places])
        self.codes = np.zeros(self.shape, np.min_scalar_type(len(texts)))
        self.codes.put(where, codes[places])

    @property
    def shape(self) -> tuple[int, ...]:
        return self.numbers.shape

    @cached_property
    def is_number(self) -> np.ndarray:
        return self.numbers == self.numbers

    @cached_property
    def is_text(self) -> np.ndarray:
        return self.filled ^ self.is_number

    @cached_property
    def filled(self) -> np.ndarray:
        return np.logical_or(self.codes, self.is_number)

    def take(self, rows: Any = slice(None), columns: Any = slice(None)) -> Grid:
        """Some rows and columns, without a copy where they lie side by side."""
        rows, columns = _as_slice(rows), _as_slice(columns)
        part = replace(
            self,
            numbers=self.numbers[rows][:, columns],
            codes=self.codes[rows][:, columns],
            rows=self.rows[rows],
            columns=self.columns[columns],
            widths=None if self.widths is None else self.widths[rows],
        )
        for mask in {"is_number", "is_text", "filled"} & vars(self).keys():
            vars(part)[mask] = vars(self)[mask][rows][:, columns]
        return part

    def trimmed(self) -> Grid:
        """Without empty rows and columns."""
        filled = self.filled
        if not filled.any():
            raise BandlabError("it is empty")
        if filled.all():
            return self
        return self.take(np.flatnonzero(filled.any(axis=1)), np.flatnonzero(filled.any(axis=0)))

    def transposed(self) -> Grid:
        return replace(
            self,
            numbers=self.numbers.T,
            codes=self.codes.T,
            rows=self.columns,
            columns=self.rows,
            widths=None,
            turned=not self.turned,
        )

    def release(self) -> np.ndarray:
        """The numbers as one contiguous array. Any grid that this one was taken from is spoiled.

        Most of a large table is bands, so they close ranks in place and spare a second copy.
        """
        whole, shape = self.numbers.base, self.numbers.shape
        by_rows = self.numbers.strides[1] == self.numbers.itemsize
        if whole is None or not (
            by_rows and whole.flags.c_contiguous and 2 * self.numbers.size >= whole.size
        ):
            return np.array(self.numbers, order="C")
        packed = whole.reshape(-1)[: self.numbers.size].reshape(shape)
        step = 1 + 2**16 // shape[1]
        for start in range(0, shape[0], step):
            packed[start : start + step] = self.numbers[start : start + step]
        return packed

    def texts(self, row: Any, column: Any = slice(None)) -> list[str]:
        """Cells along one row or column as text; an empty cell is ``""``."""
        codes, numbers = np.ravel(self.codes[row, column]), np.ravel(self.numbers[row, column])
        texts, bare = self.words[codes], (codes == 0) & (numbers == numbers)
        texts[bare] = [repr(number).removesuffix(".0") for number in numbers[bare].tolist()]
        if self.decimal == ",":
            # With a point, 1,005 would now be read as a thousand and five.
            texts[bare] = [t.replace(".", ",") if reads_either_way(t) else t for t in texts[bare]]
        return texts.tolist()

    def place(self, row: int, column: int) -> str:
        """Where a cell is in the file."""
        down, across = self.rows[row], self.columns[column]
        return f"row {across}, column {down}" if self.turned else f"row {down}, column {across}"


def check_size(n_rows: int, n_columns: int) -> None:
    """Refuse a table that is past the limits."""
    if n_rows * n_columns > MOST_CELLS or n_columns > MOST_COLUMNS:
        raise BandlabError(
            f"its {n_rows:,} × {n_columns:,} cells are past the limit of {MOST_CELLS:,} cells "
            f"and {MOST_COLUMNS:,} columns; store data of this size as ENVI or netCDF"
        )


def is_blank(cells: pa.Array) -> np.ndarray:
    """The cells that are empty, or hold a word such as ``NA``."""
    return pc.is_in(cells, _BLANK).to_numpy(zero_copy_only=False)


def numbers_in(cells: np.ndarray) -> np.ndarray:
    """The finite numbers along a row or column."""
    return cells[np.isfinite(cells)]


def count(mask: np.ndarray, axis: int) -> np.ndarray:
    """The true cells along an axis. Summing bytes is several times as fast as summing booleans."""
    return mask.view(np.uint8).sum(axis=axis, dtype=np.int32)


def _as_slice(places: Any) -> Any:
    if isinstance(places, slice):
        return places
    places = np.asarray(places, dtype=int)
    adjacent = len(places) == 1 or (len(places) and (places[1:] - places[:-1] == 1).all())
    return slice(places[0], places[-1] + 1) if adjacent else places
