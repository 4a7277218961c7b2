"""Write a map of classes or clusters as a GeoTIFF with a colour table."""

import colorsys
from pathlib import Path

import numpy as np
import xarray as xr
from PIL import ImageColor
from rasterio.windows import Window

from bandlab.core.blocks import read_blocks
from bandlab.core.errors import BandlabError
from bandlab.core.target import class_names
from bandlab.io.writers.geotiff import new_geotiff

_HIGHEST_CLASS = 65_534
# Okabe and Ito's colours, which colour-blind eyes tell apart.
_COLORS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442", "#000000")


def write_class_map(labels: xr.DataArray, path: Path) -> None:
    """Write bytes, or 16-bit numbers if a class needs them. The type's last value is no-data."""
    # A first pass finds the type, so a Dask-backed map is kept meanwhile, at two bytes a pixel.
    codes = np.empty(labels.shape, np.uint16)
    present = np.zeros(_HIGHEST_CLASS + 2, bool)
    for rows, block in read_blocks(labels, "Writing the map"):
        codes[rows] = _codes(block)
        line = codes[rows].ravel()
        # A map is mostly runs of one class, and the first of each run is enough.
        present[line[0]] = present[line[1:][line[1:] != line[:-1]]] = True
    stated = np.atleast_1d(labels.attrs.get("class_values", []))
    listed = _codes(stated).tolist() if stated.dtype.kind in "iuf" else []
    present[listed] = True
    classes = np.flatnonzero(present[:-1])
    dtype = np.dtype(np.uint8 if classes.max(initial=0) < 255 else np.uint16)
    nodata = 256**dtype.itemsize - 1
    colors = dict(zip(listed, np.atleast_1d(labels.attrs.get("class_colors", [])), strict=False))
    palette = {
        value: (*_rgb(colors.get(value), place), 255)
        for place, value in enumerate(classes.tolist())
    }
    names = zip(classes, class_names(labels, classes), strict=True)
    profile = {"count": 1, "dtype": dtype, "nodata": nodata, "compress": "deflate", "zlevel": 1}
    with new_geotiff(path, labels, **profile) as image:
        image.write_colormap(1, {**palette, nodata: (0, 0, 0, 0)})
        image.update_tags(1, **{f"CLASS_{value}": name for value, name in names})
        for rows, block in read_blocks(xr.DataArray(codes), "Writing the map"):
            image.write(block.astype(dtype), 1, window=Window.from_slices(rows, (0, image.width)))


def _codes(labels: np.ndarray) -> np.ndarray:
    """Labels as 16-bit numbers with all bits set for no-data, which a cast to bytes keeps so."""
    labelled = labels >= 0
    with np.errstate(invalid="ignore"):
        codes = labels.astype(np.uint16)
    if (labelled & ((codes != labels) | (codes > _HIGHEST_CLASS))).any():
        raise BandlabError(f"a map's classes must be whole numbers up to {_HIGHEST_CLASS:,}")
    codes[~labelled] = _HIGHEST_CLASS + 1
    return codes


def _rgb(color: str | None, place: int) -> tuple[int, ...]:
    if color is None and place >= len(_COLORS):
        # Steps of the golden ratio keep any number of hues apart.
        levels = colorsys.hsv_to_rgb(place * 0.618034 % 1, 0.7, 0.6 + 0.15 * (place % 3))
        return tuple(round(255 * level) for level in levels)
    try:
        return ImageColor.getrgb(color or _COLORS[place])[:3]
    except ValueError:
        raise BandlabError(f"the class colour {str(color)!r} is not one like '#0072b2'") from None
