"""Turn a table into spectra and the columns that describe them."""

from dataclasses import dataclass, field

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions
from bandlab.io.tables.bands import Bands
from bandlab.io.tables.columns import column_values, listed
from bandlab.io.tables.grid import Grid, count
from bandlab.io.tables.header import Header
from bandlab.io.tables.names import is_marked, names_axis, names_id, parse_role
from bandlab.io.tables.orientation import is_smooth_down
from bandlab.io.tables.rows import sample_rows
from bandlab.io.tables.table import EITHER_WAY, Table

_FLAG, _LOWEST = -9999, -1e20


@dataclass
class About:
    """The columns that describe some samples, and ``notes`` on how they were read.

    ``aliases`` gives the column that a name such as ``"last"`` stands for, and ``roles`` those that
    the header marks as ``sample``, ``target`` or ``groups``.
    """

    columns: dict[str, np.ndarray]
    notes: list[str] = field(default_factory=list)
    aliases: dict[str, str] = field(default_factory=dict)
    roles: dict[str, list[str]] = field(default_factory=dict)
    kind: str | None = None


@dataclass
class Samples:
    """Spectra, and the name of the quantity that was ``measured`` where the file gives it.

    ``signals`` names the file's columns, if it has one a sample.
    """

    values: np.ndarray
    bands: Bands
    about: About
    measured: str | None = None
    signals: list[str] = field(default_factory=list)


def read_samples(table: Table, header: Header, options: ReadOptions) -> Samples:
    """The spectra in a table. Its grid is spoiled."""
    titles, bands = header.titles, header.bands
    body, skipped = sample_rows(table, bands)
    cells = body.take(columns=bands.columns)
    unsure = options.samples_in is options.band_columns is None and bands.wavelengths is None
    if unsure and not body.turned and not is_marked(table.names) and is_smooth_down(cells):
        raise BandlabError(f"its columns look like spectra and its rows do not; give {EITHER_WAY}")
    filled = count(body.filled[:, header.others], axis=0)
    others = [at for at, n in zip(header.others, filled, strict=True) if n or at in header.taken]
    about = About({titles[column]: column_values(body, column) for column in others})
    about.aliases = {name: titles[at] for name, at in header.aliases.items() if at in others}
    _note_roles(about, table, titles, others)
    signals = _signals(table, body) if body.turned else []
    values = cells.release()
    about.notes.append(table.form or f"one sample a {'column' if body.turned else 'row'}")
    unasked = [titles[column] for column in others if column not in header.taken]
    if numeric := [title for title in unasked if about.columns[title].dtype != "O"]:
        about.notes.append(f"not taken for bands: {listed(numeric)}")
    if not table.has_header:
        about.notes.append("no header")
    if n_flagged := _blank_flags(values):
        about.notes.append(f"taken for missing: {n_flagged:,} infinite or flagged values")
    if skipped:
        about.notes.append(f"skipped as no sample: {skipped}")
    return Samples(values, bands, about, signals=signals)


def _signals(table: Table, body: Grid) -> list[str]:
    if "sample" in table.names:
        return body.texts(slice(None), table.names.index("sample"))
    return [f"column {number}" for number in body.rows]


def _blank_flags(values: np.ndarray) -> int:
    """Make missing the infinities, and flags such as the -1.23e34 of the USGS library and -9999."""
    lowest, highest = np.fmin.reduce(values, axis=None), np.fmax.reduce(values, axis=None)
    if lowest > _FLAG and highest < np.inf:
        return 0
    flagged = (values < _LOWEST) | (values == np.inf)
    # Among values that reach anywhere near it, -9999 is one of them.
    if (values[(values < _FLAG / 10) & ~flagged] == _FLAG).all():
        flagged |= values == _FLAG
    values[flagged] = np.nan
    return int(flagged.sum())


def _note_roles(about: About, table: Table, titles: list[str], others: list[int]) -> None:
    """Record which columns the header itself marks as ids, target or groups."""
    roles = about.roles
    for column in others:
        name = table.names[column]
        role = parse_role(name)
        if role and role.role != "sample":
            roles.setdefault(role.role, []).append(titles[column])
            about.kind = role.kind or about.kind
        elif not name.startswith("sample: "):
            corner = not column and table.has_header and (not name or names_axis(name))
            if corner or (name and names_id(name)):
                roles.setdefault("sample", []).append(titles[column])
