"""What a table's header and the user's options make of each column."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.options import ReadOptions
from bandlab.io.tables.bands import Bands, find_bands
from bandlab.io.tables.columns import find_column, listed
from bandlab.io.tables.names import parse_role
from bandlab.io.tables.table import Table

_RESERVED = {"spectra", "target", "groups", "output"} | {
    "band",
    "wavelength",
    "fwhm",
    "good",
    "band_name",
    "band_group",
}


@dataclass
class Header:
    """``others`` are no bands, ``taken`` are the target and groups, and ``aliases`` name others."""

    titles: list[str]
    bands: Bands
    others: list[int]
    taken: set[int]
    aliases: dict[str, int]


def read_header(table: Table, options: ReadOptions) -> Header:
    """Name the columns, and part the bands from the rest."""
    titles = column_titles(table)
    places = _places(table, titles)
    known = list(places)
    wanted = [*wanted_names(options.target, known), *wanted_names(options.groups, known)]
    taken = {places[name] for want in wanted if (name := find_column(want, known))}
    bands = find_bands(table, taken, _chosen(options.band_columns, places), options.units)
    others = set(range(len(titles))) - set(bands.columns.tolist())
    aliases = {name: place for name, place in places.items() if place in others}
    return Header(titles, bands, sorted(others), taken, aliases)


def wanted_names(option: object, known: list[str]) -> list[str]:
    """The column names in ``target``, ``groups`` or ``band_columns``: one, a list, or ``"a,b"``."""
    if isinstance(option, str):
        whole = "," not in option or find_column(option, known)
        return [option] if whole else [name.strip() for name in option.split(",")]
    if not isinstance(option, list | tuple):
        return []
    named = all(isinstance(name, str) and find_column(name, known) for name in option)
    return list(option) if named else []


def column_titles(table: Table) -> list[str]:
    """A distinct name for each column that can serve as the name of a coordinate."""
    titles = []
    for column, name in enumerate(table.names):
        role = parse_role(name)
        title = role.name if role else " ".join(name.split()).rstrip(":")
        title = title or f"column {table.body.columns[column]}"
        if title in _RESERVED or (title == "sample" and name != "sample"):
            title += " column"
        titles.append(title)
    # Numbering every repeat makes the bare name ambiguous, where it would else mean the first.
    counts = Counter(titles)
    return [
        title if counts[title] == 1 else f"{title} (column {number})"
        for title, number in zip(titles, table.body.columns.tolist(), strict=True)
    ]


def _places(table: Table, titles: list[str]) -> dict[str, int]:
    """Every name by which a user can mean a column."""
    filled = np.flatnonzero(table.body.filled.any(axis=0))
    by_place = {
        f"column {number}": place for place, number in enumerate(table.body.columns.tolist())
    }
    by_place |= {"first": int(filled[0]), "last": int(filled[-1])}
    named = {title: place for place, title in enumerate(titles)}
    for title, place in list(named.items()):
        if title.endswith(" column"):
            named.setdefault(title.removesuffix(" column"), place)
    spoken_for = {name.casefold() for name in named}
    extra = by_place | {name: place for name, place in table.aliases.items() if name}
    return named | {name: at for name, at in extra.items() if name.casefold() not in spoken_for}


def _chosen(option: Any, places: dict[str, int]) -> list[int] | None:
    if option is None:
        return None
    known = list(places)
    chosen: list[int] = []
    parts = wanted_names(option, known) if isinstance(option, str) else option
    for part in map(str, parts):
        ends = [part] if find_column(part, known) else part.split("..")
        names = [find_column(end.strip(), known) for end in ends]
        if None in names:
            raise BandlabError(f"it has no column {part!r}; its columns are {listed(known)}")
        span = [places[name] for name in names if name]
        chosen += range(min(span), max(span) + 1)
    return sorted(set(chosen))
