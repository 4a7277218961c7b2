"""The target and groups of a cube or table: from another file, a variable, or values."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.target import as_target, on_grid_of
from bandlab.io.blame import blame
from bandlab.io.cubes import formats, layout
from bandlab.io.cubes.container_labels import LEGEND, labels_of
from bandlab.io.cubes.containers import image_raster, variable_names
from bandlab.io.cubes.entries import Entry, listing, named, only
from bandlab.io.cubes.georeference import Grid, same_place
from bandlab.io.cubes.limits import check_bytes
from bandlab.io.cubes.raster import Raster
from bandlab.io.cubes.unlabelled import unlabelled_values
from bandlab.io.options import ReadOptions, ask

_POLYGONS = (".geojson", ".json")
_OTHER_POLYGONS = (".shp", ".gpkg", ".kml", ".kmz", ".roi")


def label_file(given: Any) -> Path | None:
    """The file that a ``target`` or ``groups`` option names, if it names one."""
    names = variable_names(given)
    if len(names) != 1:
        return None
    path = Path(names[0])
    is_file = path.suffix.lower() in _POLYGONS or formats.format_of(path) not in (None, "folder")
    return path if is_file or isinstance(given, Path) or (path.suffix and path.is_file()) else None


def shape_of_labels(given: Any) -> tuple[int, ...]:
    """The shape of labels that come from outside the file, where that is plain. Else empty."""
    if (path := label_file(given)) is None:
        return () if variable_names(given) else np.shape(given)
    if path.suffix.lower() in _POLYGONS:
        return ()
    with blame(path):
        if image := _open_image(path, ReadOptions()):
            return image.values.shape[:-1]
        entries = formats.entries_of(path, formats.checked_format(path))
    shapes = {each.long_axes for each in entries if each.long_axes}
    return shapes.pop() if len(shapes) == 1 else ()


def _open_image(path: Path, options: ReadOptions) -> Raster | None:
    """A file of one image, or None for one of named arrays."""
    if path.suffix.lower() in _OTHER_POLYGONS:
        raise BandlabError("polygons are read from GeoJSON alone; export them as that")
    if path.suffix.lower() == ".png":
        from bandlab.io.cubes.geotiff import read_geotiff

        return read_geotiff(path)
    is_image = formats.checked_format(path) in (formats.ENVI, formats.TIFF)
    return formats.read_raster(path, ReadOptions(encoding=options.encoding)) if is_image else None


def read_target(raster: Raster, spectra: xr.DataArray, options: ReadOptions) -> xr.DataArray | None:
    """The target, with NaN where a class image marks a pixel as unlabelled."""
    labels = _fetch(options.target, "target", raster, options)
    if labels is None:
        return None
    target = on_grid_of(spectra, labels, "target")
    own = options.target is None and target.attrs.get("kind") == "classes"
    if spectra.ndim == 3 and target.dtype.kind in "iu":
        target = target.astype(np.result_type(target.dtype, np.float32))
    target = as_target(target, spectra, options.kind)  # type: ignore[arg-type]
    if target.attrs["kind"] != "classes" or spectra.ndim != 3 or target.dtype.kind != "f":
        return target
    values = target.to_numpy()
    present = pd.unique(values.ravel())
    present = present[~np.isnan(present)]
    names = dict(zip(*(target.attrs.get(key, []) for key in LEGEND[:2]), strict=False))
    from_polygons = (path := label_file(options.target)) and path.suffix.lower() in _POLYGONS
    if marks := [] if own or from_polygons else unlabelled_values(present, names):
        target = target.copy(data=np.where(np.isin(values, marks), np.nan, values))
        raster.account.append(f"label {' or '.join(f'{mark:g}' for mark in marks)} is unlabelled")
    classes = np.setdiff1d(present, marks)
    if 0 in classes and 0 not in names:
        raster.account.append("label 0 is a class")
    return _with_legend_of(target, classes)


def _with_legend_of(target: xr.DataArray, classes: np.ndarray) -> xr.DataArray:
    """Cut a legend, which may be a whole colour table, down to these classes."""
    present = np.isin(target.attrs.get("class_values", []), classes)
    lists = {key: np.array(target.attrs[key]) for key in LEGEND if key in target.attrs}
    kept = {
        key: each[present].tolist() for key, each in lists.items() if each.shape == present.shape
    }
    return target.assign_attrs(kept)


def read_groups(raster: Raster, spectra: xr.DataArray, options: ReadOptions) -> xr.DataArray | None:
    """The groups. From GeoJSON, each polygon is one."""
    groups = _fetch(options.groups, "groups", raster, options)
    return None if groups is None else on_grid_of(spectra, groups, "groups")


def _fetch(given: Any, role: str, raster: Raster, options: ReadOptions) -> Any:
    if given is None:
        return raster.variable(role) if role in raster.roles else None
    if path := label_file(given):
        with blame(path):
            return _from_file(path, role, raster, options)
    names = variable_names(given)
    if not names or (len(names) > 1 and len(names) == raster.values.shape[0]):
        return given
    columns = [raster.variable(name) for name in names]
    if len(columns) > 1:
        return xr.concat(columns, "output").assign_coords(output=names).transpose(..., "output")
    return columns[0].assign_attrs({"long_name": names[0], **columns[0].attrs})


def _from_file(path: Path, role: str, raster: Raster, options: ReadOptions) -> xr.DataArray:
    shape, sources = raster.values.shape[:-1], [path]
    if path.suffix.lower() in _POLYGONS and path.is_file():
        from bandlab.io.cubes.polygons import burn_polygons

        numbered = role == "groups"
        labels = burn_polygons(path, raster, options.label_field, numbered=numbered)
    elif image := _open_image(path, options):
        _check_grid(image.values.shape[:-1], image.grid, raster)
        labels, sources = _loaded(image, options), image.sources
    else:
        kind = formats.checked_format(path)
        entries = formats.entries_of(path, kind)
        entry = _label_entry(entries, shape, options.label_field if role == "target" else None)
        labels = labels_of(entry, entries, shape)
        grid = (
            image_raster(path, kind, entries, entry, None).grid if layout.is_image(entry) else None
        )
        _check_grid(labels.shape[: len(shape)], grid, raster)
    raster.sources += sources
    raster.account.append(f"{role} from {path.name}")
    return labels


def _loaded(image: Raster, options: ReadOptions) -> xr.DataArray:
    *_, n_bands = shape = image.values.shape
    if n_bands > 1 and options.kind != "quantity":
        raise BandlabError(
            f"it has {n_bands} bands, and classes need one; for several quantities give "
            f"{ask('kind', 'quantity')}"
        )
    check_bytes("a label image", int(np.prod(shape)) * image.values.dtype.itemsize)
    values = image.values.read(tuple(slice(0, length, 1) for length in shape))
    attrs = image.legend | ({"kind": "classes"} if "class_names" in image.legend else {})
    return xr.DataArray(values, attrs=attrs)


def _label_entry(entries: list[Entry], shape: tuple[int, ...], field: str | None) -> Entry:
    if field is not None:
        return only(named(entries, field), entries, field)
    arrays = [each for each in entries if each.long_axes and "attribute" not in each.attrs]
    wanted = sorted(length for length in shape if length != 1)
    found = [each for each in arrays if sorted(each.long_axes) == wanted] or arrays
    if len(found) != 1:
        raise BandlabError(
            f"say which array holds the labels with {ask('label_field')}: {listing(found)}"
        )
    return found[0]


def _check_grid(shape: tuple[int, ...], grid: Grid | None, raster: Raster) -> None:
    ours = raster.values.shape[:-1]
    if shape != ours:
        theirs, own = (" × ".join(map(str, each)) for each in (shape, ours))
        raise BandlabError(f"the labels are on another grid: {theirs} against the spectra's {own}")
    if not same_place(raster.grid, grid, shape):
        raise BandlabError(
            "the labels are on another grid: they lie elsewhere on the map; resample them first"
        )
