"""Read the sheets of an Excel or OpenDocument workbook into cells."""

import re
import zipfile
from pathlib import Path

import numpy as np
import pyarrow as pa
from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions
from bandlab.io.tables.grid import Grid
from bandlab.io.tables.numbers import find_marks

MOST_CELLS = 100_000_000
MOST_UNPACKED_BYTES = 4 * 2**30

_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_LAST_CELL = re.compile(rb'<dimension ref="(?:\w+:)?([A-Z]{1,3})(\d{1,9})"')


def is_workbook(path: Path) -> bool:
    """Judged by content, since instruments write text files and call them .xls."""
    with path.open("rb") as file:
        return file.read(4) in _SIGNATURES


def read_sheets(path: Path, options: ReadOptions, only: str | None = None) -> dict[str, Grid]:
    """Every visible sheet that has cells, or else the one sheet that is named."""
    _check_size(path)
    # calamine cannot list the merged cells of an OpenDocument sheet.
    merges = path.suffix.lower() != ".ods"
    with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as book:
        sheets = [sheet for sheet in book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
        names = [sheet.name for sheet in sheets if sheet.visible == SheetVisibleEnum.Visible]
        if only is not None:
            names = [sheet.name for sheet in sheets if sheet.name.casefold() == only.casefold()]
        if not names:
            raise BandlabError(
                f"it has no sheet called {only!r}; its sheets are {', '.join(book.sheet_names)}"
            )
        grids = {
            name: _grid(book.get_sheet_by_name(name, load_merged_cells=merges), merges, options)
            for name in names
        }
    filled = {name: grid.trimmed() for name, grid in grids.items() if grid.filled.any()}
    if not filled:
        raise BandlabError("it is empty")
    return filled


def _check_size(path: Path) -> None:
    """A sheet is held as one rectangle, so a stray cell far away can ask for all the memory."""
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(part.file_size for part in archive.infolist()) > MOST_UNPACKED_BYTES:
            raise BandlabError("it unpacks to more than the limit of 4 GiB; save it as CSV")
        for name in archive.namelist():
            with archive.open(name) as part:
                last = _LAST_CELL.search(part.read(4096))
            if last:
                width = sum((code - 64) * 26**power for power, code in enumerate(last[1][::-1]))
                if width * int(last[2]) > MOST_CELLS:
                    raise BandlabError(
                        f"a sheet reaches to {last[1].decode()}{last[2].decode()}, past the limit "
                        f"of {MOST_CELLS:,} cells; delete stray cells, or save it as CSV"
                    )


def _grid(sheet: CalamineSheet, merges: bool, options: ReadOptions) -> Grid:
    cells = np.array(sheet.to_python(skip_empty_area=False) or [[""]], dtype=object)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges if merges else ():
        # A merged label belongs to every sample that it spans; a merged title is one cell.
        if (bottom > top and right == left) or (left > 0 and bottom == top):
            first = cells[top : top + 1, left : left + 1]
            cells[top : bottom + 1, left : right + 1] = first
    types = np.asarray(np.frompyfunc(type, 1, 1)(cells))
    numeric = np.isin(types, np.array([float, int]))
    texts = np.frompyfunc(_as_text, 1, 1)(cells[~numeric])
    written = texts[texts != ""]
    marks = find_marks(written[:: 1 + len(written) // 2000], options.decimal, ".")
    grid = Grid.blank(np.arange(1, len(cells) + 1), cells.shape[1], *marks)
    grid.numbers[numeric] = cells[numeric]
    grid.put_text(np.flatnonzero(~numeric), pa.chunked_array([texts], pa.string()))
    return grid


def _as_text(cell: object) -> str:
    return str(cell).removesuffix(" 00:00:00")
