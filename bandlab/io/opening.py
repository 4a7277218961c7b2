"""Open any file that bandlab reads."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import xarray as xr

from bandlab.core.atomic import PathLike
from bandlab.core.errors import BandlabError
from bandlab.io import cubes
from bandlab.io.axis import with_axis
from bandlab.io.blame import blame
from bandlab.io.describing import describe
from bandlab.io.options import ReadOptions, ask
from bandlab.io.tables.folders import SUFFIXES, files_in
from bandlab.io.tables.labels import set_apart, with_labels
from bandlab.io.tables.reading import read_tables
from bandlab.io.units import find_unit

__all__ = ["describe", "open_data"]


def open_data(
    path: PathLike | Sequence[PathLike],
    *,
    target: Any = None,
    groups: Any = None,
    variable: str | None = None,
    wavelengths: Any = None,
    units: str | None = None,
    encoding: str | None = None,
    band_axis: int | None = None,
    label_field: str | None = None,
    kind: str | None = None,
    samples_in: str | None = None,
    band_columns: str | Sequence[str] | None = None,
    delimiter: str | None = None,
    decimal: str | None = None,
) -> xr.Dataset:
    """Open a cube or a table of spectra, with its labels.

    Parameters
    ----------
    path
        A file, a folder, or several files: the bands of one scene, or tables with the same bands.
    target
        What to predict: the name of a column, sheet or variable (a list for several quantities),
        a file of labels, or an array.
    groups
        Which samples are replicates that a split must keep together, given like ``target``.
    variable
        The array or sheet that holds the spectra, where a file has several. In an instrument's
        text export, the column: ``"Absorbance"`` rather than its dark and reference signals.
    wavelengths
        Replaces the file's axis: numbers, a text file of them, a variable's name, or
        ``"400..2498"`` for even steps from first to last. ``False`` opens it with no axis.
    units
        The unit of the wavelengths as they are written, such as ``"nm"``, ``"um"`` or ``"cm-1"``.
    encoding
        The text encoding, where the guess is wrong.
    band_axis
        Which axis of an unlabelled array holds the bands, counted from 0.
    label_field
        The column, variable or polygon property to use in the file or sheet that ``target`` names.
    kind
        ``"classes"`` or ``"quantity"``, for a target of whole numbers.
    samples_in
        ``"rows"`` or ``"columns"``, for a table that could be either.
    band_columns
        The columns of a table that are bands: names, or a range such as ``"area..entropy"``.
    delimiter, decimal
        The marks between the cells of a text file, and before the decimals of a number.

    Returns
    -------
    xarray.Dataset
        ``spectra``, and ``target`` and ``groups`` if there are any. A table's other columns are
        coordinates along ``sample``. ``attrs["reading"]`` says how the file was read, and
        ``encoding["sources"]`` lists the files.

    Raises
    ------
    BandlabError
        If the file is damaged or ambiguous. The message names it, the cause and the remedy.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> folder = tempfile.TemporaryDirectory()
    >>> file = pathlib.Path(folder.name, "wheat.csv")
    >>> _ = file.write_text("ID;Protein;850 nm;852 nm\\nA;11,2;0,31;0,32\\nB;13,5;0,35;0,37")
    >>> wheat = open_data(file, target="Protein")
    >>> wheat.wavelength.values, wheat.target.values
    (array([850., 852.]), array([11.2, 13.5]))
    >>> folder.cleanup()
    """
    given = [path] if isinstance(path, str | os.PathLike) else path
    paths = [Path(each).expanduser() for each in given]
    if not paths:
        raise BandlabError("there is no file to open; name at least one")
    options = ReadOptions(
        target=target,
        groups=groups,
        variable=variable,
        wavelengths=wavelengths,
        units=units,
        encoding=encoding,
        band_axis=band_axis,
        label_field=label_field,
        kind=kind,
        samples_in=samples_in,
        band_columns=band_columns,
        delimiter=delimiter,
        decimal=decimal,
    )
    _check_options(options)
    for each in paths:
        if not os.path.exists(each):  # noqa: PTH110 - unlike Path, this takes any text
            raise BandlabError(f"{each}: there is no such file or folder")
    with blame(paths[0]):
        is_table = not cubes.can_open(paths[0])
        data = with_axis((_open_tables if is_table else _open_arrays)(paths, options), options)
    read = [str(Path(source).absolute()) for source in data.encoding["sources"]]
    data.encoding["sources"] = list(dict.fromkeys(read))
    data.variables["spectra"].encoding["sources"] = data.encoding["sources"]
    return data


def _check_options(options: ReadOptions) -> None:
    """Refuse a unit or a kind that means nothing, before any file is read."""
    if options.units not in (None, "unknown") and not find_unit(options.units):
        raise BandlabError(f"{options.units!r} is no unit; give nm, um, cm-1 or unknown")
    if options.kind not in (None, "classes", "quantity"):
        raise BandlabError(f"give {ask('kind', 'classes')} or {ask('kind', 'quantity')}")


def _has_table_suffix(path: Any) -> bool:
    is_path = isinstance(path, str | os.PathLike)
    return is_path and Path(path).suffix.lower() in SUFFIXES


def _open_tables(paths: list[Path], options: ReadOptions) -> xr.Dataset:
    labels = (options.target, options.groups, options.wavelengths)
    apart = {os.path.realpath(given) for given in labels if _has_table_suffix(given)}
    files = [
        file for path in paths for file in (files_in(path, apart) if path.is_dir() else [path])
    ]
    data, about = read_tables(files, options)
    data.encoding["sources"] = files
    data = with_labels(data, about, options, files[0])
    data.attrs["reading"] = "; ".join(about.notes)
    return data


def _open_arrays(paths: list[Path], options: ReadOptions) -> xr.Dataset:
    if options.band_columns is not None:
        raise BandlabError("the band columns pick columns of a table, and this is no table")
    in_tables = {
        role: given
        for role in ("target", "groups")
        if _has_table_suffix(given := getattr(options, role))
    }
    without: dict[str, Any] = dict.fromkeys(in_tables)
    data = cubes.read(paths, replace(options, **without))
    if not in_tables:
        return data
    if data["spectra"].ndim != 2:
        raise BandlabError("a table cannot label an image; give a raster or GeoJSON of labels")
    data, about = set_apart(data)
    labelling = replace(options, **({"target": None, "groups": None} | in_tables))
    data = with_labels(data, about, labelling, None)
    data.attrs["reading"] = "; ".join([data.attrs["reading"], *about.notes])
    return data
