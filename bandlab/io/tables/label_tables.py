"""Tables of reference values that are kept apart from the spectra."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions, ask
from bandlab.io.tables.columns import column_values, find_column, is_key, listed
from bandlab.io.tables.delimited import read_grid
from bandlab.io.tables.grid import Grid
from bandlab.io.tables.header import column_titles, wanted_names
from bandlab.io.tables.names import is_count, names_id
from bandlab.io.tables.samples import About
from bandlab.io.tables.table import Table, check_no_extra_cell
from bandlab.io.tables.workbook import is_workbook, read_sheets


@dataclass
class LabelTable:
    """A sheet or file whose first full row is taken for its header, unless that is a value."""

    name: str
    grid: Grid

    @property
    def columns(self) -> list[str]:
        return column_titles(self._table(n_samples=0))

    def _table(self, n_samples: int) -> Table:
        # The corner cell is often blank.
        filled = self.grid.filled
        counts = filled.sum(axis=1) + (~filled[:, 0] & filled[:, 1:].all(axis=1))
        full = np.flatnonzero(2 * counts > np.median(counts))
        cells = self.grid.take(slice(full[0], None))
        top, width = cells.take([0]), cells.shape[1]
        first = cells.texts(0)
        by_count = (
            cells.shape[0] == n_samples
            and not cells.is_number.any()
            and any(first[place] in cells.texts(slice(1, None), place) for place in range(width))
        )
        if top.is_number.any() or by_count:
            return Table([""] * width, cells)
        return Table(first, cells.take(slice(1, None)))

    def join(self, about: About, n_samples: int, field: object, role: str) -> list[str]:
        """Add this table's columns to those of the samples, and name the ones that are wanted."""
        columns, table = about.columns, self._table(n_samples)
        check_no_extra_cell(table, np.arange(table.body.shape[0]))
        titles = column_titles(table)
        theirs = {title: column_values(table.body, place) for place, title in enumerate(titles)}
        numbered = table.has_header and not table.names[0] and is_count(table.body.numbers[:, 0])
        if numbered and titles[0] not in columns:
            # Row numbers from pandas or R are no ids: from 0, they would miss ids from 1 by one.
            del theirs[titles[0]]
        key, rows = self._match(columns, about.roles.get("sample", []), theirs, n_samples)
        offered = [title for title in theirs if title != key and not names_id(title)]
        names = [find_column(name, theirs) for name in wanted_names(field, titles)]
        if not all(names) or (not names and len(offered) != 1):
            option = ask("label_field" if role == "target" else role, (offered or titles)[0])
            raise BandlabError(
                f"{self.name} has the columns {listed(titles)}; choose one, as in {option}"
            )
        chosen = [name for name in names if name] or offered
        for title in theirs:
            if title in chosen or (title != key and title not in columns):
                columns[title] = pd.api.extensions.take(theirs[title], rows, allow_fill=True)
        unmatched = f", which {(rows < 0).sum()} samples lack" if (rows < 0).any() else ""
        how = f"by {key!r}{unmatched}" if key else "in the order of its rows"
        about.notes.append(f"{role} matched from {self.name} {how}")
        return chosen

    def _match(
        self,
        ours: dict[str, np.ndarray],
        our_ids: list[str],
        theirs: dict[str, np.ndarray],
        n_samples: int,
    ) -> tuple[str | None, np.ndarray]:
        """The column that identifies samples, and each sample's row in it (-1 for none)."""
        titles = list(theirs)
        ids = [name for name in ("sample", *our_ids, "file") if name in ours]
        ids += [name for name, values in ours.items() if values.dtype.kind in "OU"]
        keys = [title for title in titles if names_id(title)] or titles[: len(titles) > 1]
        shared = [(name, key) for key in keys if (name := find_column(key, ours))]
        pairs = shared + [(name, key) for key in keys for name in ids]
        for name, key in pairs:
            wanted, index = _as_keys(ours[name]), _as_keys(theirs[key])
            known = index.dropna()
            # Numbers under two different names can meet by chance.
            sure = (name, key) in shared or theirs[key].dtype.kind == "O"
            if wanted.isin(known).mean() > (0 if sure else 0.5):
                if wanted.equals(index):
                    return key, np.arange(n_samples)
                if not is_key(known.to_numpy()):
                    twice = known[known.duplicated()][0]
                    raise BandlabError(f"{self.name} has {twice!r} twice in {key!r}; keep one row")
                rows = np.append(np.flatnonzero(index.notna()), -1)
                return key, rows[known.get_indexer(wanted)]
        if shared or (
            pairs and names_id(keys[0]) and (our_ids or pairs[0][0] in ("sample", "file"))
        ):
            name, key = pairs[0]
            raise BandlabError(
                f"{key!r} in {self.name} ({theirs[key][0]}, ...) does not match the samples' "
                f"{name!r} ({ours[name][0]}, ...); use the same ids, or remove that column to "
                "match by order"
            )
        n_rows = len(theirs[titles[0]])
        if n_rows != n_samples:
            raise BandlabError(
                f"{self.name} has {n_rows} rows for {n_samples} samples, and no ids to match by"
            )
        return None, np.arange(n_samples)


def _as_keys(values: np.ndarray) -> pd.Index:
    """Ids as text, so that 7 meets "7", and a file's name meets its name without the suffix."""
    text = pd.Series(values, dtype=object).map(str, na_action="ignore")
    return pd.Index(text.replace(r"\.(?:0|(?i:csv|txt|jdx|dx|dpt|tsv))$", "", regex=True))


def read_label_tables(path: Path, options: ReadOptions) -> list[LabelTable]:
    """The sheets of a workbook, or a text file as one table."""
    plain = ReadOptions(encoding=options.encoding, decimal=options.decimal)
    if is_workbook(path):
        return [LabelTable(name, grid) for name, grid in read_sheets(path, plain).items()]
    grid, dialect, _ = read_grid(path, plain)
    if dialect.delimiter == "," and _is_one_column_cut_at_decimals(grid):
        grid = read_grid(path, replace(plain, delimiter=";"))[0]
    return [LabelTable(path.name, grid)]


def _is_one_column_cut_at_decimals(grid: Grid) -> bool:
    """A list such as 1,5 and 3 under one name has lines with no comma, and only digits."""
    if grid.widths is None or grid.shape[1] != 2 or grid.widths.min() > 1:
        return False
    return bool((grid.numbers[grid.widths == 2] % 1 == 0).all())
