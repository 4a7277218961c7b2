"""Where an image lies on the map, and how a ``Dataset`` carries that, as rioxarray does."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
import xarray as xr
from affine import Affine

from bandlab.core.errors import BandlabError

if TYPE_CHECKING:
    from rasterio.crs import CRS

# Grids count as the same when their corners are within this many pixels.
_SLACK = 0.05


class Grid(NamedTuple):
    """A coordinate system, where known, and the transform from column and row to the map."""

    crs: CRS | None
    transform: Affine

    @property
    def rotated(self) -> bool:
        return bool(self.transform.b or self.transform.d)

    @property
    def on_earth(self) -> bool:
        return bool(self.crs and (self.crs.is_projected or self.crs.is_geographic))


def make_grid(crs: CRS | None, transform: Affine) -> Grid | None:
    """A grid, or None for the placeholder that GDAL gives an image that is on no map."""
    if not np.isfinite(_matrix(transform)).all() or transform.is_degenerate:
        raise BandlabError("its map position is impossible: a pixel has no finite, non-zero size")
    return None if transform.is_identity and not crs else Grid(crs or None, transform)


def grid_coords(grid: Grid, shape: tuple[int, ...]) -> xr.Coordinates:
    """``spatial_ref``, and ``y`` and ``x`` at the centres of the pixels.

    On a rotated grid, ``y`` and ``x`` number the rows and columns, so that a crop keeps its place.
    """
    import rioxarray  # noqa: F401  (adds .rio)

    rows, columns, transform = np.arange(shape[0]), np.arange(shape[1]), grid.transform
    if grid.rotated:
        frame = xr.Dataset(coords={"y": rows, "x": columns})
    else:
        y, x = transform.f + transform.e * (rows + 0.5), transform.c + transform.a * (columns + 0.5)
        frame = xr.Dataset(coords={"y": y, "x": x})
    if grid.crs:
        frame = frame.rio.write_crs(grid.crs)
    return frame.rio.write_transform(transform).coords


def grid_of(image: xr.DataArray) -> Grid | None:
    """The grid of an image whose first dimensions are rows and columns, also after a crop."""
    from rasterio.crs import CRS

    mappings = [each.attrs for each in image.coords.values() if not each.ndim]
    placing = (a for a in mappings if {"crs_wkt", "spatial_ref", "GeoTransform"} & set(a))
    attrs: dict[Any, Any] = next(placing, {})
    wkt = attrs.get("crs_wkt", attrs.get("spatial_ref"))
    crs, stated = CRS.from_wkt(wkt) if wkt else None, Affine.identity()
    if "GeoTransform" in attrs:
        stated = Affine.from_gdal(*map(float, attrs["GeoTransform"].split()))
    if not set(image.dims[:2]) <= set(image.coords):
        return make_grid(crs, stated)
    y, x = (image[dim].to_numpy() for dim in image.dims[:2])
    numbered = Grid(crs, stated).rotated
    if not attrs and not y.dtype.kind == x.dtype.kind == "f":
        return None
    height, width = _step(y, 1 if numbered else stated.e), _step(x, 1 if numbered else stated.a)
    if height is None or width is None:
        return None
    found = Affine(width, 0, x[0] - width / 2, 0, height, y[0] - height / 2)
    if numbered:
        found = stated @ Affine.translation(0.5, 0.5) @ found
    # The stated transform has no rounding errors, so it is kept while it holds.
    unchanged = same_place(Grid(crs, stated), Grid(crs, found), image.shape)
    return make_grid(crs, stated if unchanged else found)


def _step(centres: np.ndarray, otherwise: float) -> float | None:
    """The distance between evenly spaced centres, or None if they are not."""
    if len(centres) < 2:
        return otherwise
    even, step = np.linspace(float(centres[0]), float(centres[-1]), len(centres), retstep=True)
    slack = _SLACK * abs(step) + np.spacing(np.abs(centres).max())
    return float(step) if step and np.abs(centres - even).max() <= slack else None


def same_place(first: Grid | None, second: Grid | None, shape: tuple[int, ...]) -> bool:
    """Whether two images of this shape cover the same ground. One on no map fits any."""
    if first is None or second is None:
        return True
    corners = np.array([[0, shape[1], 0], [0, 0, shape[0]], [1, 1, 1]])
    places = _matrix(second.transform) @ corners
    # Formats spell one coordinate system in different ways, so places are compared, not names.
    if first.on_earth and second.on_earth and first.crs != second.crs:
        from rasterio.warp import transform

        places[:2] = transform(second.crs, first.crs, *places[:2])
    return bool(np.abs(_matrix(~first.transform) @ places - corners).max() <= _SLACK)


def covering_pixels(
    coarse: Grid, coarse_shape: tuple[int, ...], fine: Grid, fine_shape: tuple[int, ...]
) -> list[np.ndarray] | None:
    """The coarse rows and columns in which the fine ones lie, if both show the same ground."""
    if coarse.crs != fine.crs or coarse.rotated or fine.rotated:
        return None
    to_coarse, found = _matrix(~coarse.transform) @ _matrix(fine.transform), []
    for axis, length, fine_length in zip((1, 0), coarse_shape, fine_shape, strict=False):
        step, start = to_coarse[axis, axis], to_coarse[axis, 2]
        # Bands that were cut out one by one end within a coarse pixel of each other.
        if step > 0.9 or max(abs(start), abs(start + step * fine_length - length)) > 1:
            return None
        found.append(
            (start + step * (np.arange(fine_length) + 0.5)).astype(int).clip(0, length - 1)
        )
    return found


def _matrix(transform: Affine) -> np.ndarray:
    return np.reshape(tuple(transform), (3, 3))
