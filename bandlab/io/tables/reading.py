"""Read the spectra of text files and workbooks."""

from contextlib import suppress
from pathlib import Path

import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.progress import steps
from bandlab.io.blame import blame
from bandlab.io.options import ReadOptions, ask
from bandlab.io.tables.columns import find_column, listed
from bandlab.io.tables.delimited import read_grid
from bandlab.io.tables.grid import Grid
from bandlab.io.tables.header import read_header
from bandlab.io.tables.jcamp_dx import is_jcamp, read_jcamp
from bandlab.io.tables.joining import check_alike, check_not_signals, joined
from bandlab.io.tables.layout import find_table
from bandlab.io.tables.samples import About, Samples, read_samples
from bandlab.io.tables.series import Series
from bandlab.io.tables.workbook import is_workbook, read_sheets


def read_tables(paths: list[Path], options: ReadOptions) -> tuple[xr.Dataset, About]:
    """The spectra of all these files, one after another, and what is known about them."""
    parts: list[tuple[Path, Samples]] = []
    reader = _Reader(options, remembers=len(paths) > 1)
    for index in steps("Reading files", len(paths)):
        with blame(paths[index]):
            for samples in reader.read(paths[index]):
                if parts:
                    check_alike(*parts[0], samples)
                    if options.samples_in is None:
                        check_not_signals(parts[0][1], samples)
                parts.append((paths[index], samples))
    return joined(parts, len(paths))


class _Reader:
    """Reads one file after another, and tries the layout of the last text file on the next."""

    def __init__(self, options: ReadOptions, *, remembers: bool) -> None:
        self._options, self._remembers = options, remembers
        self._series: Series | None = None

    def read(self, path: Path) -> list[Samples]:
        options = self._options
        if samples := self._next_in_series(path):
            return [_keep_signal(samples, options.variable)]
        if is_workbook(path):
            return [_read_workbook(read_sheets(path, options, options.variable), options)]
        if is_jcamp(path) and (spectra := read_jcamp(path, options)):
            return spectra
        grid, dialect, style = read_grid(path, options)
        table = find_table(grid, options.samples_in)
        header = read_header(table, options)
        if self._remembers and header.bands.wavelengths is not None and not table.form:
            self._series = Series(grid, dialect, table, header)
        samples = read_samples(table, header, options)
        samples.about.notes.insert(0, style)
        return [_keep_signal(samples, options.variable)]

    def _next_in_series(self, path: Path) -> Samples | None:
        table = None
        if series := self._series:
            # The file may be in another dialect or format, and is then read afresh.
            with suppress(BandlabError):
                table = series.table_in(read_grid(path, self._options, series.dialect)[0])
        return read_samples(table, series.header, self._options) if series and table else None


def _keep_signal(samples: Samples, wanted: str | None) -> Samples:
    """Keep one of the columns in which an instrument gives dark, reference and result."""
    if wanted is None:
        return samples
    name = find_column(wanted, samples.signals)
    if name is None:
        offer = f"choose from {listed(samples.signals)}" if samples.signals else "leave it out"
        raise BandlabError(f"the variable {wanted!r} is no column with a spectrum; {offer}")
    row, about = [samples.signals.index(name)], samples.about
    about.columns = {title: each[row] for title, each in about.columns.items() if title != "sample"}
    samples.values, samples.signals = samples.values[row], [name]
    return samples


def _read_workbook(sheets: dict[str, Grid], options: ReadOptions) -> Samples:
    """The sheet with the most numbers, unless another could as well be the one that is meant."""
    sizes = {name: int(grid.is_number.sum()) for name, grid in sheets.items()}
    labels = [given.casefold() for given in (options.target, options.groups) if type(given) is str]
    names = [name for name in sheets if name.casefold() not in labels] or list(sheets)
    largest, *others = sorted(names, key=lambda name: -sizes[name])
    samples = _read_sheet(sheets[largest], options)
    rivals = [name for name in others if _is_rival(sheets[name], samples, options)]
    if rivals:
        raise BandlabError(
            f"the sheets {listed([largest, *rivals])} each hold a table; choose one, as in "
            f"{ask('variable', largest)}"
        )
    samples.about.notes.insert(0, f"sheet {largest!r}")
    return samples


def _read_sheet(sheet: Grid, options: ReadOptions) -> Samples:
    table = find_table(sheet, options.samples_in)
    return read_samples(table, read_header(table, options), options)


def _is_rival(sheet: Grid, chosen: Samples, options: ReadOptions) -> bool:
    try:
        other = _read_sheet(sheet, options)
    except BandlabError:
        return False
    if other.bands.wavelengths is not None:
        return True
    return chosen.bands.wavelengths is None and 2 * other.values.shape[1] > chosen.values.shape[1]
