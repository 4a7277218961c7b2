"""Read GeoTIFF, TIFF and JPEG 2000 images, and PNG ones of labels, through GDAL."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise, starmap
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.enums import ColorInterp, Interleaving, MaskFlags
from rasterio.windows import Window

from bandlab.core.errors import BandlabError
from bandlab.core.lazy import Key, positions
from bandlab.io.cubes.bands import Bands, bands_of_fields, field_name
from bandlab.io.cubes.georeference import make_grid
from bandlab.io.cubes.limits import MOST_PAGES, check_shape
from bandlab.io.cubes.products.metadata import read_xml
from bandlab.io.cubes.raster import Raster, hex_colors
from bandlab.io.cubes.stored import Coding, Decoded, Stored
from bandlab.io.cubes.views import Stack

_DRIVERS = {".jp2": "JP2OpenJPEG", ".png": "PNG"}
# Read plain values past GDAL's cache, and unpack compressed ones on every core.
# GTIFF_DIRECT_IO is as quick, but reads past the end of a truncated file in silence.
_QUICKLY = {"GTIFF_VIRTUAL_MEM_IO": "YES", "GDAL_NUM_THREADS": "ALL_CPUS"}
_TITLES = {"GTiff": "GeoTIFF", "JP2OpenJPEG": "JPEG 2000"}


@contextmanager
def open_tiff(name: Path | str, *, sidecars: bool = False) -> Iterator[Any]:
    """Open a file with the one driver that its extension names.

    Other drivers, and masks or overviews in files beside it, can make GDAL open any path or
    address. So ``sidecars``, for .aux.xml and world files, is only for reading descriptions.
    """
    listing = "FALSE" if sidecars else "EMPTY_DIR"
    with rasterio.Env(GDAL_DISABLE_READDIR_ON_OPEN=listing, **_QUICKLY):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", rasterio.errors.NotGeoreferencedWarning)
            image = rasterio.open(name, driver=_DRIVERS.get(Path(name).suffix.lower(), "GTiff"))
        with image:
            if any(field_name(tag) == "overview file" for tag in image.tags(ns="OVERVIEWS")):
                raise BandlabError("it refers to another file for its overviews, which is not safe")
            yield image


class _Tiff(Stored):
    """The bands of a file or page in its own order of axes, without any alpha band."""

    # The file is opened for each piece, which is slow if it has many bands.
    piece_values = 32_000_000

    def __init__(self, name: str) -> None:
        self._name = name
        with open_tiff(name) as image:
            check_shape((*image.shape, image.count))
            self._alpha = _has_alpha(image)
            self._masked = self._alpha or image.mask_flag_enums[0] == [MaskFlags.per_dataset]
            self.count = image.count - self._alpha
            by_pixel = image.interleaving == Interleaving.pixel
            self.axes = (0, 1, 2) if by_pixel else (1, 2, 0)
            shape = (*image.shape, self.count)
            tile = (*image.block_shapes[0], image.count if by_pixel else 1)
            order = np.argsort(self.axes)
            dtype = np.result_type(image.dtypes[0], np.float32 if self._masked else bool)
            self.describe([shape[at] for at in order], dtype, [tile[at] for at in order])
            # A truncated file loses its end, and should say so now rather than midway.
            image.read(self.count, window=Window(image.width - 1, image.height - 1, 1, 1))

    def read(self, key: Key) -> np.ndarray:
        values = np.empty([len(positions(part)) for part in key], self.dtype)
        self.read_into(values, key)
        return values

    def read_into(self, values: np.ndarray, key: Key) -> None:
        rows, columns, bands = (positions(key[axis]) for axis in self.axes)
        planes = values.transpose(self.axes).transpose(2, 0, 1)
        across = (int(columns[0]), int(columns[-1]) + 1)
        # Each call takes long if there are many bands, so rows that lie close are read in one.
        span = (rows[-1] - rows[0] + 1) * (across[1] - across[0]) * len(bands)
        gaps = np.flatnonzero(np.diff(rows) > 1) + 1 if span > self.piece_values else ()
        edges = [0, *gaps, len(rows)]
        with open_tiff(self._name) as image:
            for run in starmap(slice, pairwise(edges)):
                down = rows[run]
                window = Window.from_slices((int(down[0]), int(down[-1]) + 1), across)
                whole = (np.diff(down) == 1).all() and (np.diff(columns) == 1).all()
                where = {"out": planes[:, run]} if whole else {"out_dtype": values.dtype}
                part = image.read((bands + 1).tolist(), window=window, **where)
                if self._alpha:
                    part[:, image.read(image.count, window=window) == 0] = np.nan
                elif self._masked:
                    part[:, image.read_masks(1, window=window) == 0] = np.nan
                if not whole:
                    planes[:, run] = part[:, (down - down[0])[:, None], columns - across[0]]


def _has_alpha(image: Any) -> bool:
    """Whether the last band is transparency. GDAL marks a fourth, such as infrared, so too."""
    if image.count < 2 or image.colorinterp[-1] != ColorInterp.alpha:
        return False
    alpha = image.read(image.count, window=Window(0, image.height // 2, image.width, 1))
    return bool(np.isin(alpha, (0, 255, 65_535)).mean() >= 0.9)


def read_geotiff(path: Path) -> Raster:
    """Open one file. Pages of one size, as microscopes and filter cameras write, are bands."""
    name = str(path.absolute())
    stored = _Tiff(name)
    sidecar = Path(f"{path}.aux.xml")
    with open_tiff(name, sidecars=True) as image:
        count = stored.count
        nodata = () if image.nodata is None else (image.nodata,)
        coding = Coding(nodata, np.array(image.scales[:count]), np.array(image.offsets[:count]))
        raster = Raster(
            Decoded(path, stored, stored.axes, coding),
            sources=[path, sidecar] if sidecar.is_file() else [path],
            account=[
                f"{_TITLES.get(image.driver, image.driver)}, {image.dtypes[0]}",
                *coding.account(),
            ],
            bands=_bands(image, count),
            grid=make_grid(image.crs, image.transform),
            legend=_legend(image, sidecar) if count == 1 else {},
        )
        n_pages = len(image.subdatasets)
    if n_pages < 2:
        return raster
    if n_pages > MOST_PAGES:
        raise BandlabError(f"it has {n_pages:,} pages, and the limit is {MOST_PAGES:,}")
    pages = [_Tiff(f"GTIFF_DIR:{page + 1}:{name}") for page in range(n_pages)]
    layers = [
        Decoded(path, page, page.axes, coding) for page in pages if page.shape == stored.shape
    ]
    if len(layers) == 1:
        return raster
    account = [*raster.account, f"its {len(layers)} pages are the bands"]
    return replace(raster, values=Stack(layers), bands=Bands(), account=account)


def _tags(image: Any, band: int, *domains: str | None) -> dict[str, str]:
    tags = (tag for domain in domains for tag in image.tags(band, ns=domain).items())
    return {field_name(name): value for name, value in tags}


def _bands(image: Any, count: int) -> Bands:
    """The lists, from each band's tags, or else from tags that hold them for the whole file."""
    shared = bands_of_fields(_tags(image, 0, None, "ENVI"))
    tags = [_tags(image, band + 1, "IMAGERY", "ENVI", None) for band in range(count)]

    def listed(name: str) -> list[str] | None:
        return [each[name] for each in tags] if all(name in each for each in tags) else None

    names = [text or "" for text in image.descriptions[:count]]
    shared.names = names if any(names) else shared.names
    shared.good = listed("bbl") or shared.good
    if wavelengths := listed("wavelength"):
        unit = tags[0].get("wavelength units") or tags[0].get("wavelength unit") or shared.unit
        return replace(shared, wavelengths=wavelengths, unit=unit, fwhm=listed("fwhm"))
    if wavelengths := listed("central wavelength um"):
        return replace(shared, wavelengths=wavelengths, unit="um", fwhm=listed("fwhm um"))
    return replace(shared, fwhm=listed("fwhm") or shared.fwhm)


def _legend(image: Any, sidecar: Path) -> dict[str, Any]:
    """Class names from tags such as ``CLASS_3`` or from GDAL's categories, and their colours."""
    tagged = ((re.fullmatch(r"CLASS_(\d{1,9})", tag), name) for tag, name in image.tags(1).items())
    names = {int(match[1]): name for match, name in tagged if match}
    if not names and sidecar.is_file():
        categories = read_xml(sidecar).findall("PAMRasterBand/CategoryNames/Category")
        names = {value: each.text for value, each in enumerate(categories) if each.text}
    palette = image.colormap(1) if image.colorinterp[0] == ColorInterp.palette else {}
    values = sorted(names or palette)
    legend: dict[str, Any] = {"class_values": values} if values else {}
    if names:
        legend["class_names"] = [names[value] for value in values]
    if palette and set(values) <= set(palette):
        legend["class_colors"] = hex_colors(palette[value] for value in values)
    return legend
