"""The files of a folder mostly share one layout, which then has to be worked out only once."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from bandlab.io.tables.dialect import Dialect
from bandlab.io.tables.grid import Grid
from bandlab.io.tables.header import Header
from bandlab.io.tables.names import names_axis
from bandlab.io.tables.table import Table
from bandlab.io.units import find_unit


class Series:
    """Where one file had its table, and what another must share with it to have its own there."""

    def __init__(self, grid: Grid, dialect: Dialect, table: Table, header: Header) -> None:
        self.dialect, self.header, self._table = dialect, header, table
        body = table.body.transposed() if table.body.turned else table.body
        self._rows = np.searchsorted(grid.rows, body.rows)
        self._columns = np.searchsorted(grid.columns, body.columns)
        in_body = np.zeros(grid.shape, dtype=bool)
        in_body[np.ix_(self._rows, self._columns)] = True
        # Around a column of values an instrument lists settings, such as the time, that may differ.
        self._settings = ~in_body.any(axis=1, keepdims=True) & table.body.turned
        self._frame = ~in_body & ~self._settings
        self._outline = self._outline_of(grid)
        self._content = self._content_of(grid)

    def table_in(self, grid: Grid) -> Table | None:
        """The table, if these cells differ from the first file's only in values and settings."""
        if self._outline_of(grid) != self._outline or self._content_of(grid) != self._content:
            return None
        body = grid.take(self._rows, self._columns)
        if _has_other_mark(body):
            return None
        return replace(self._table, body=body.transposed() if self._table.body.turned else body)

    def _outline_of(self, grid: Grid) -> list[bytes]:
        parts = (grid.rows, grid.columns, grid.widths, grid.is_number, grid.filled)
        return [np.asarray(part).tobytes() for part in parts]

    def _content_of(self, grid: Grid) -> tuple[bytes, list[str], list[str]]:
        settings = grid.words[grid.codes[self._settings & grid.is_text]]
        return (
            grid.numbers[self._frame & grid.is_number].tobytes(),
            grid.words[grid.codes[self._frame & grid.is_text]].tolist(),
            [text for text in settings if _may_name_axis(text)],
        )


def _has_other_mark(cells: Grid) -> bool:
    """Whether a number has the mark that is not the decimal one, so the dialect may be another."""
    spelled = cells.words[cells.codes[cells.is_number & (cells.codes > 0)]]
    return ("," if cells.decimal == "." else ".") in "".join(spelled)


@lru_cache
def _may_name_axis(text: str) -> bool:
    return bool(find_unit(text)) or names_axis(text)
