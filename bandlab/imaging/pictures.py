"""Photographs and masks, from files or arrays, in the one form that the rest works on."""

import os
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from PIL import ExifTags, Image, ImageFile, ImageOps
from skimage.measure import label

from bandlab.core.atomic import PathLike
from bandlab.core.errors import BandlabError
from bandlab.imaging.regions import border

MAX_PIXELS = 120_000_000
_FORMATS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF", "PPM")
_DEEP_COLOUR_DRIVERS = {"PNG": "PNG", "TIFF": "GTiff"}


def read_picture(path: PathLike) -> np.ndarray:
    """A photograph's pixels at their full depth, upright as a viewer would show them.

    Parameters
    ----------
    path : path
        A JPEG, PNG, TIFF, BMP, WebP, GIF or PPM file.

    Returns
    -------
    ndarray of shape (rows, columns) or (rows, columns, channels)
    """
    with _opened(path) as picture:
        sixteen_bits = any(";16" in str(tile.args) for tile in picture.tile)
        if sixteen_bits and picture.format in _DEEP_COLOUR_DRIVERS and "RGB" in picture.mode:
            planes = _read_deep_colour(path, _DEEP_COLOUR_DRIVERS[picture.format])
            return np.dstack([_upright(plane, picture.getexif()) for plane in planes])
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith("I;16"):
            return np.asarray(picture).astype(np.uint16)
        if picture.mode in ("RGB", "L", "I", "F") and not picture.has_transparency_data:
            return np.asarray(picture)
        return np.asarray(picture.convert("RGBA" if picture.has_transparency_data else "RGB"))


@contextmanager
def _opened(path: PathLike) -> Iterator[ImageFile.ImageFile]:
    too_large = f"it has over {MAX_PIXELS:,} pixels; cut it into parts"
    try:
        # Given a name, Pillow before version 13 maps a turned TIFF into memory wrongly.
        with Path(path).open("rb") as file, Image.open(file, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_PIXELS:
                raise BandlabError(too_large)
            yield picture
    except (BandlabError, Image.DecompressionBombError) as error:
        raise BandlabError(f"{path} cannot be used: {error}") from None
    except Image.UnidentifiedImageError:
        raise BandlabError(f"{path} is not a picture in JPEG, PNG or TIFF form") from None
    except (OSError, SyntaxError, ValueError) as error:
        raise BandlabError(f"{path} cannot be read: {error}") from None


def _read_deep_colour(path: PathLike, driver: str) -> np.ndarray:
    """Pillow would keep only the upper 8 bits of 16-bit colour."""
    import rasterio

    with (
        warnings.catch_warnings(action="ignore", category=rasterio.errors.NotGeoreferencedWarning),
        rasterio.open(os.path.abspath(path), driver=driver) as file,  # noqa: PTH100
    ):
        return file.read()


def _upright(plane: np.ndarray, exif: Image.Exif) -> np.ndarray:
    picture = Image.fromarray(plane)
    picture.getexif()[ExifTags.Base.Orientation] = exif.get(ExifTags.Base.Orientation, 1)
    return np.asarray(ImageOps.exif_transpose(picture))


def as_colour(image: Any) -> tuple[np.ndarray, np.ndarray | None]:
    """Red, green and blue as 16-bit levels; and the opaque pixels, if some are not."""
    pixels = read_picture(image) if isinstance(image, str | os.PathLike) else np.asarray(image)
    if pixels.ndim == 2:
        pixels = pixels[..., None]
    if pixels.ndim != 3 or pixels.shape[2] > 4 or not pixels.size:
        raise BandlabError(
            f"a picture has shape (rows, columns) or (rows, columns, 1 to 4), not {pixels.shape}"
        )
    levels, opaque = _sixteen_bits(pixels, name_of(image, "the picture")), None
    if levels.shape[2] in (2, 4):
        levels, opaque = levels[..., :-1], levels[..., -1] >= 2**15
    if levels.shape[2] == 1:
        levels = levels.repeat(3, axis=2)
    colour = np.require(levels, requirements=["C", "W"])
    return colour, None if opaque is None or opaque.all() else opaque


def _sixteen_bits(pixels: np.ndarray, name: str) -> np.ndarray:
    if pixels.dtype == np.uint16:
        return pixels
    if pixels.dtype == np.uint8:
        return pixels * np.uint16(257)
    # Other types do not say which level is white. Floats may overshoot it a little.
    whites = {"b": [1], "f": [1, 255, 65535], "i": [255, 65535], "u": [255, 65535]}
    slack = 0.5 if pixels.dtype.kind == "f" else 0
    for white in whites.get(pixels.dtype.kind, []):
        if -slack * white <= pixels.min() and pixels.max() <= (1 + slack) * white:
            return np.rint(np.clip(pixels / np.float64(white), 0, 1) * 65535).astype(np.uint16)
    raise BandlabError(f"the values of {name} must be finite numbers from 0 to 1, 255 or 65535")


def as_labels(mask: Any, shape: tuple[int, ...]) -> np.ndarray:
    """A user's mask as objects numbered from 1.

    Where it has one value beside 0, each connected patch is an object; otherwise each value is.
    """
    values = _read_mask(mask) if isinstance(mask, str | os.PathLike) else np.asarray(mask)
    name = name_of(mask, "the mask")
    if values.shape != shape:
        raise BandlabError(f"{name} has shape {values.shape}, but the picture has {shape}")
    if values.dtype.kind not in "biuf" or not np.all(values == np.abs(values) // 1):
        raise BandlabError(f"{name} must hold 0 for the background, and whole positive numbers")
    inside = values > 0
    kinds, places = np.unique(values[inside], return_inverse=True)
    if len(kinds) < 2:
        return label(inside)
    labels = np.zeros(shape, np.int32)
    labels[inside] = places + 1
    return labels


def _read_mask(path: PathLike) -> np.ndarray:
    with _opened(path) as picture:
        ImageOps.exif_transpose(picture, in_place=True)
        if picture.mode.startswith(("I", "F")):
            return np.asarray(picture)
        *channels, alpha = np.moveaxis(np.asarray(picture.convert("RGBA")), 2, 0)
    values: np.ndarray = np.asarray(np.ravel_multi_index(channels, (256, 256, 256)))
    brightness = np.max(channels, axis=0)
    if (border(alpha) == 0).mean() > 0.5:
        # Painted on a clear layer, where black is a colour like any other.
        values, brightness = (values + 1) * (alpha > 127), alpha
    is_grey = np.ptp(channels, axis=0).max() < 16
    soft_edges = np.sum(brightness > 239) > np.sum((brightness > 15) & (brightness <= 239))
    if is_grey and soft_edges:
        # Smoothing and JPEG leave greys round white patches, which are not further objects.
        values = brightness > 127
    if border(values).all() and not values.all():
        raise BandlabError(f"{path} has no black at its border; a mask's background must be black")
    return values


def name_of(source: Any, otherwise: str) -> str:
    """What to call a file or an array in a message."""
    return str(source) if isinstance(source, str | os.PathLike) else otherwise
