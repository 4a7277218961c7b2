"""Labels from the polygons or points of a GeoJSON file."""

import json
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from affine import Affine
from rasterio import features, warp
from rasterio.crs import CRS

from bandlab.core.errors import BandlabError
from bandlab.io.cubes.limits import MOST_POLYGON_BYTES, check_bytes
from bandlab.io.cubes.raster import Raster
from bandlab.io.cubes.swath import pixel_finder
from bandlab.io.options import ask

_USUAL_FIELDS = ("class", "label", "class_name", "classname", "category", "landcover")
_DEGREES = CRS.from_epsg(4326)
# Polygons that all lie within so few units are in degrees, not in pixels.
_WIDEST_DEGREES = 3


def burn_polygons(path: Path, image: Raster, field: str | None, *, numbered: bool) -> xr.DataArray:
    """Give each pixel whose centre is in a polygon that polygon's ``field``, or else its number.

    Text becomes classes from 1 in alphabetical order. Where two values overlap there is no label.
    """
    shape, grid = image.values.shape[:-1], image.grid
    if len(shape) != 2:
        raise BandlabError("polygons can label the pixels of an image, but not a table")
    check_bytes("the GeoJSON", path.stat().st_size, MOST_POLYGON_BYTES)
    document = json.loads(path.read_bytes())
    listed = document.get("features", [document]) if isinstance(document, dict) else []
    shapes = [each for each in listed if each.get("geometry")]
    if not shapes:
        raise BandlabError("it holds no GeoJSON features")
    table = pd.DataFrame([each.get("properties") or {} for each in shapes])
    column = pd.Series(range(1, len(shapes) + 1)) if numbered else _column(table, field)
    codes, values = pd.factorize(column, sort=True)
    geometries = _on_the_grid([each["geometry"] for each in shapes], document, image)
    ordered = [(geometries[at], codes[at] + 1) for at in np.argsort(codes) if codes[at] >= 0]
    transform = grid.transform if grid else Affine.identity()
    dtype = np.min_scalar_type(len(values))
    highest, lowest = (
        features.rasterize(each, shape, transform=transform, dtype=dtype, skip_invalid=False)
        for each in (ordered, ordered[::-1])
    )
    if not numbered:
        highest[highest != lowest] = 0
    if not highest.any():
        raise BandlabError("no polygon covers a pixel of the image; are both on the same map?")
    attrs: dict[str, Any] = {} if numbered else {"long_name": str(column.name)}
    if values.dtype.kind not in "iuf":
        names, values = list(map(str, values)), np.arange(1, len(values) + 1)
        attrs |= {"kind": "classes", "class_values": values.tolist(), "class_names": names}
    lookup = np.r_[np.nan, values]
    compact = lookup.astype(np.float32)
    exact = np.array_equal(compact, lookup, equal_nan=True)
    return xr.DataArray((compact if exact else lookup)[highest], dims=("y", "x"), attrs=attrs)


def _column(table: pd.DataFrame, field: str | None) -> pd.Series:
    names = list(table.columns)
    wanted = _USUAL_FIELDS if field is None else [field.lower()]
    found = [field] if field in names else [name for name in names if name.lower() in wanted]
    if field is None and len(names) == 1:
        found = names
    if len(found) != 1:
        raise BandlabError(
            f"say which property holds the labels with {ask('label_field')}: "
            f"{', '.join(names) or 'none'}"
        )
    column = table[found[0]].replace("", None)
    if column.isna().all():
        raise BandlabError(f"no polygon has a value for {found[0]!r}")
    return column if column.dtype.kind in "iuf" else column.map(str, na_action="ignore")


def _on_the_grid(geometries: list[Any], document: dict[str, Any], image: Raster) -> list[Any]:
    """The geometries in the image's coordinates, which are pixels if it has no grid."""
    crs, grid = _stated_crs(document), image.grid
    may_be_degrees = all(max(map(abs, features.bounds(each))) <= 360 for each in geometries)
    if grid and grid.on_earth:
        crs = crs or (_DEGREES if may_be_degrees else grid.crs)
        return geometries if crs == grid.crs else warp.transform_geom(crs, grid.crs, geometries)
    if image.swath:
        in_degrees = warp.transform_geom(crs, _DEGREES, geometries) if crs else geometries
        find = pixel_finder(*image.swath())
        return [_moved(each, find) for each in in_degrees]
    corners = np.reshape([features.bounds(each) for each in geometries], (-1, 2))
    close = np.ptp(corners, axis=0).max() < _WIDEST_DEGREES and (corners % 0.5).any()
    if grid is None and (crs or (may_be_degrees and close)):
        raise BandlabError(
            "its polygons are on a map and the image is not; give them in columns and rows, with "
            'no "crs", or give an image of labels'
        )
    return geometries


def _stated_crs(document: dict[str, Any]) -> CRS | None:
    if not document.get("crs"):
        return None
    stated = json.dumps(document["crs"])
    # Only a code is taken from the file: GDAL would fetch a name that is an address or a path.
    if code := re.search(r"EPSG(?::[\d.]*:|:|/\d+/)(\d{4,6})", stated, re.IGNORECASE):
        return CRS.from_epsg(int(code[1]))
    if "CRS84" not in stated:
        raise BandlabError("its coordinate system is not an EPSG code; save it with one")
    return _DEGREES


def _moved(part: Any, move: Callable[[np.ndarray], np.ndarray]) -> Any:
    """A geometry, or a part of one, with each of its points moved."""
    if isinstance(part, dict):
        inner = "geometries" if "geometries" in part else "coordinates"
        return {"type": part["type"], inner: _moved(part[inner], move)}
    if np.isscalar(part[0]):
        return _moved([part], move)[0]
    if isinstance(part[0], dict) or not np.isscalar(part[0][0]):
        return [_moved(each, move) for each in part]
    return move(np.array([point[:2] for point in part])).tolist()
