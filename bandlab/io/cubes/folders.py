"""Find the images of a scene in the folder that a camera or a data portal made."""

import re
from pathlib import Path

from bandlab.io.ordering import natural_key

TIFF_SUFFIXES = (".tif", ".tiff", ".gtif", ".gtiff")
BAND_NAME = re.compile(r"(?:^|[_.-])(?:S[RT]_)?(?:B|band)_?\d+A?(?=$|[_.-])", re.IGNORECASE)
REFERENCE_NAME = re.compile(r"(dark|white)[ _-]?ref", re.IGNORECASE)
# The files that describe a product of Landsat, EnMAP or Sentinel-2, and so stand for its images.
METADATA_NAME = re.compile(r"(.*)(_MTL\.(txt|xml|json)|-METADATA\.xml|MTD_MSIL\w+\.xml)", re.I)

_IMAGE_SUFFIXES = (*TIFF_SUFFIXES, ".jp2", ".hdr")
# Where Specim's cameras and Sentinel-2's products keep their images.
_INNER_FOLDERS = ("capture", "results", "R??m", "GRANULE/*/IMG_DATA", "GRANULE/*/IMG_DATA/R??m")


def images_in(path: Path) -> list[Path]:
    """A folder's or a product's images, without previews, quality layers and references."""
    product = METADATA_NAME.fullmatch(path.name)
    folder, start = (path.parent, product[1]) if product else (path, "")
    inner = [each for pattern in _INNER_FOLDERS for each in folder.glob(pattern) if each.is_dir()]
    files = [
        each
        for place in (folder, *inner)
        for each in place.iterdir()
        if each.suffix.lower() in _IMAGE_SUFFIXES
        and each.name.startswith(start)
        and not (each.name.startswith(".") or REFERENCE_NAME.search(each.name))
    ]
    pictures = [each for each in files if each.suffix.lower() != ".hdr"]
    described = {name for each in pictures for name in (each.stem, each.name)}
    headers = [
        each for each in files if each.suffix.lower() == ".hdr" and each.stem not in described
    ]
    images = sorted(pictures + headers, key=lambda path: natural_key(path.stem))
    bands = _sharpest([each for each in images if BAND_NAME.search(each.stem)])
    return (
        [each for each in images if "-SPECTRAL_IMAGE" in each.name.upper()]
        or (bands if len(bands) > 1 else [])
        or [each for each in images if each in headers]
        or images
    )


def _sharpest(bands: list[Path]) -> list[Path]:
    """Of a band that comes at several pixel sizes, as ``B02_10m`` and ``B02_20m``, the first."""
    first: dict[str, Path] = {}
    for each in bands:
        first.setdefault(re.sub(r"_\d+m(?=\.)", "", each.name), each)
    return list(first.values())
