"""Give samples their ids, target and groups: from a column, another sheet or another file."""

import os
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.target import as_target, on_grid_of
from bandlab.io.blame import blame
from bandlab.io.options import ReadOptions, ask
from bandlab.io.tables.columns import find_column, is_key, listed
from bandlab.io.tables.header import wanted_names
from bandlab.io.tables.label_tables import LabelTable, read_label_tables
from bandlab.io.tables.numbers import to_number
from bandlab.io.tables.samples import About
from bandlab.io.tables.workbook import is_workbook
from bandlab.io.units import fold


def set_apart(data: xr.Dataset) -> tuple[xr.Dataset, About]:
    """The data without its coordinates that have one value a sample, and those as columns."""
    columns = {
        str(name): coord.to_numpy()
        for name, coord in data.coords.variables.items()
        if coord.dims == ("sample",)
    }
    return data.drop_vars(columns), About(columns)


def with_labels(
    data: xr.Dataset, about: About, options: ReadOptions, home: Path | None
) -> xr.Dataset:
    """The data with its columns, ids, target and groups. ``home`` is its own file."""
    columns, n_samples = about.columns, data.sizes["sample"]
    sources: list[Path] = []
    found = {
        role: _find(role, about, n_samples, options, home, sources) for role in ("target", "groups")
    }
    if not is_key(columns.get("sample", np.array([None]))):
        if "sample" in columns:
            columns["sample name"] = columns.pop("sample")
        ids = (columns[name] for name in about.roles.get("sample", ()) if name in columns)
        if (key := next(filter(is_key, ids), None)) is not None:
            columns["sample"] = key
    data = data.copy()
    spectra = data["spectra"]
    if isinstance(names := found["groups"], list):
        groups = _combined([columns[name] for name in names])
        if options.groups is not None:
            groups = _spelled_alike(groups)
        data["groups"] = ("sample", groups, _title(names))
        if names == about.roles.get("groups"):
            del columns[names[0]]
    elif options.groups is not None:
        data["groups"] = on_grid_of(spectra, options.groups, "groups")
    kind: Any = options.kind or (about.kind if options.target is None else None)
    if isinstance(names := found["target"], list):
        data["target"] = _target(columns, names, spectra, kind)
        if options.target is not None and kind is None:
            _refuse_two_spellings(data["target"].to_numpy())
    elif options.target is not None:
        data["target"] = as_target(options.target, spectra, kind)
    # xarray would otherwise have pandas look through every column of text for dates.
    coords = {name: xr.Variable("sample", each, fastpath=True) for name, each in columns.items()}
    data = data.assign_coords(coords)
    data.encoding["sources"] = [*data.encoding.get("sources", ()), *map(str, sources)]
    return data


def _find(
    role: str,
    about: About,
    n_samples: int,
    options: ReadOptions,
    home: Path | None,
    sources: list[Path],
) -> list[str] | None:
    """The columns that play a role. Those of a table of labels join the others on the way."""
    given, columns = getattr(options, role), about.columns
    if given is None:
        return about.roles.get(role)
    known = about.aliases | {name: name for name in columns}
    wanted = wanted_names(given, list(known))
    matches = [find_column(name, known) for name in wanted]
    if matches and all(matches):
        return [known[name] for name in matches if name]
    if not isinstance(given, str | os.PathLike):
        if isinstance(given, list | tuple) and len(given) != n_samples:
            raise _unknown(role, given, columns)
        return None
    field = options.label_field if role == "target" else None
    if os.path.isfile(given):  # noqa: PTH113 - unlike Path, this takes any text
        sources.append(Path(given))
        with blame(Path(given)):
            table = read_label_tables(Path(given), options)[0]
            return table.join(about, n_samples, field, role)
    for table in _other_sheets(home, options):
        if table.name.casefold() == str(given).casefold():
            return table.join(about, n_samples, field, role)
        if wanted and all(find_column(name, table.columns) for name in wanted):
            return table.join(about, n_samples, given, role)
    raise _unknown(role, given, columns)


def _other_sheets(home: Path | None, options: ReadOptions) -> list[LabelTable]:
    return read_label_tables(home, options) if home and is_workbook(home) else []


def _unknown(role: str, given: Any, columns: dict[str, np.ndarray]) -> BandlabError:
    offer = f"choose from {listed(list(columns))}" if columns else "it has no column but the bands"
    return BandlabError(f"the {role} {str(given)[:80]!r} is no column, sheet or file; {offer}")


def _title(names: list[str]) -> dict[str, str]:
    unnamed = names in (["target column"], ["groups column"])
    return {} if unnamed else {"long_name": ", ".join(names)}


def _combined(parts: list[np.ndarray]) -> np.ndarray:
    if len(parts) == 1:
        return parts[0]
    return np.array([" ".join(map(str, values)) for values in zip(*parts, strict=True)])


def _target(
    columns: dict[str, np.ndarray], names: list[str], spectra: xr.DataArray, kind: Any
) -> xr.DataArray:
    chosen = {name: columns[name] for name in names}
    for name, values in chosen.items():
        if name != "sample":
            del columns[name]
        if not pd.notna(values).any():
            raise BandlabError(f"the target {name!r} is empty")
        if values.dtype.kind == "O" and kind != "classes":
            _refuse_text_among_numbers(name, values)
    if len(names) > 1:
        return as_target(pd.DataFrame(chosen), spectra, kind)
    values = chosen[names[0]]
    target = as_target(values, spectra, kind).assign_attrs(_title(names))
    if "target name" in columns and target.attrs["kind"] == "classes":
        pairs = (
            pd.Series(columns.pop("target name"), index=values).dropna().groupby(level=0).first()
        )
        target.attrs.update(class_values=pairs.index.tolist(), class_names=pairs.tolist())
    return target


def _spelled_alike(values: np.ndarray) -> np.ndarray:
    """Names that differ only in case, spacing or a last full stop, all spelled like the first."""
    if values.dtype.kind not in "OU":
        return values
    first: dict[str, str] = {}
    usual = {
        name: first.setdefault(fold(name).removesuffix("."), name)
        for name in pd.unique(values)
        if isinstance(name, str)
    }
    return np.array([usual.get(name, name) for name in values], dtype=values.dtype)


def _refuse_two_spellings(values: np.ndarray) -> None:
    """``Durum`` and ``durum`` are one class, but the genotypes ``Aa`` and ``aa`` are two."""
    alike = _spelled_alike(values)
    for row in np.flatnonzero((alike != values) & pd.notna(values))[:1]:
        raise BandlabError(
            f"the target has both {str(alike[row])!r} and {str(values[row])!r}; spell them alike, "
            f"or give {ask('kind', 'classes')} if they are two classes"
        )


def _refuse_text_among_numbers(name: str, values: np.ndarray) -> None:
    """One ``<0.1`` must not turn measurements into as many classes as there are samples."""
    distinct = pd.unique(values[pd.notna(values)])
    texts = [value for value in distinct if np.isnan(to_number(str(value), "."))]
    if texts and 2 * len(texts) < len(distinct):
        raise BandlabError(
            f"the target {name!r} holds {str(texts[0])[:40]!r} among numbers; write a number or "
            f"leave the cell empty, or give {ask('kind', 'classes')} if these are classes"
        )
