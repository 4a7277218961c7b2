"""A scene that comes as one file a band, as Landsat and Sentinel-2 do."""

import re
from itertools import takewhile
from pathlib import Path
from typing import Any

import numpy as np

from bandlab.core.errors import BandlabError
from bandlab.io.cubes.bands import Bands
from bandlab.io.cubes.folders import BAND_NAME
from bandlab.io.cubes.georeference import covering_pixels, same_place
from bandlab.io.cubes.products.landsat import is_panchromatic
from bandlab.io.cubes.raster import Raster
from bandlab.io.cubes.stored import Spectra
from bandlab.io.cubes.views import Reindexed, Stack
from bandlab.io.options import ReadOptions


def stack_folder(files: list[Path], rasters: list[Raster], options: ReadOptions) -> Raster:
    """One scene from a folder. Landsat's panchromatic band, on its own grid, is left out."""
    named = [match for each in files if (match := BAND_NAME.search(each.stem))]
    scenes = {match.string[: match.start()] for match in named}
    is_band = [each.values.shape[2:] == (1,) for each in rasters]
    if len(files) > 1 and (len(scenes) > 1 or not all(is_band)):
        names = ", ".join(each.name for each in files[:8]) + ", …" * (len(files) > 8)
        raise BandlabError(f"it holds more than one scene; open one, or list its files: {names}")
    kept = [place for place, file in enumerate(files) if not is_panchromatic(file)]
    if len(kept) in (0, len(files)):
        return stack_files(files, rasters, options)
    raster = stack_files([files[at] for at in kept], [rasters[at] for at in kept], options)
    raster.account.append("the panchromatic band B8 is left out")
    raster.sources = [source for each in rasters for source in each.sources]
    return raster


def stack_files(files: list[Path], rasters: list[Raster], options: ReadOptions) -> Raster:
    """The bands of several files in the order given, on the grid of the sharpest."""
    if len(rasters) == 1:
        return rasters[0]
    for file, raster in zip(files, rasters, strict=True):
        if len(raster.values.shape) != 3:
            raise BandlabError(f"{file.name} is a table; only images can be stacked as bands")
    base_file, base = max(zip(files, rasters, strict=True), key=lambda at: at[1].values.shape[1])
    layers = []
    for file, raster in zip(files, rasters, strict=True):
        if (layer := _on_grid_of(base, raster)) is None:
            raise BandlabError(
                f"{file.name} is on another grid than {base_file.name}; leave it out or resample it"
            )
        layers.append(layer)
    said = dict.fromkeys(phrase for each in rasters for phrase in each.account)
    account = [f"{len(files)} files stacked as bands", *said]
    if n_coarse := sum(isinstance(layer, Reindexed) for layer in layers):
        account.append(f"the larger pixels of {n_coarse} are repeated to fit {base_file.name}")
    sources = [source for each in rasters for source in each.sources]
    return Raster(
        Stack(layers), sources, account, _joined_bands(files, rasters, options), base.grid
    )


def _on_grid_of(base: Raster, raster: Raster) -> Spectra | None:
    shape, own = base.values.shape[:-1], raster.values.shape
    if own[:-1] == shape:
        return raster.values if same_place(base.grid, raster.grid, shape) else None
    if base.grid and raster.grid and (at := covering_pixels(raster.grid, own, base.grid, shape)):
        return Reindexed(raster.values, *at, np.arange(own[-1]))
    return None


def _joined_bands(files: list[Path], rasters: list[Raster], options: ReadOptions) -> Bands:
    counts = [each.values.shape[-1] for each in rasters]
    # The user's unit is applied once, to the joined list.
    as_stated = ReadOptions(wavelengths=options.wavelengths, units=options.units and "unknown")
    lists = [each.bands.arguments(n, as_stated) for each, n in zip(rasters, counts, strict=True)]

    def joined(name: str) -> np.ndarray | None:
        parts: list[Any] = [each.get(name) for each in lists]
        return None if any(part is None for part in parts) else np.concatenate(parts)

    letters = zip(*(file.stem for file in files), strict=False)
    start = "".join(same[0] for same in takewhile(lambda each: len(set(each)) == 1, letters))
    shared = re.sub(r"[^_. -]*$", "", start)
    names = [
        file.stem.removeprefix(shared) + (f" {band + 1}" if count > 1 else "")
        for file, count in zip(files, counts, strict=True)
        for band in range(count)
    ]
    units = {each.get("units") for each in lists}
    if len(units) > 1:
        return Bands(good=joined("good"), names=names)
    return Bands(joined("wavelengths"), units.pop(), joined("fwhm"), joined("good"), names)
