"""Put a file's spectra, band lists, map position and labels together as a ``Dataset``."""

from pathlib import Path

import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.model import DIMS, make_dataset
from bandlab.io.blame import blame
from bandlab.io.cubes import band_files, formats, labels
from bandlab.io.cubes.envi_header import header_of
from bandlab.io.cubes.folders import images_in
from bandlab.io.cubes.georeference import grid_coords
from bandlab.io.cubes.raster import Raster
from bandlab.io.options import ReadOptions

# Methods go back to a table's rows again and again, so one up to this size is read at once.
_SMALL_TABLE_BYTES = 2**28


def read(paths: list[Path], options: ReadOptions) -> xr.Dataset:
    """Open a file, a folder, or several files that hold the bands of one scene. Cubes stay lazy."""
    with blame(paths[0]):
        raster = _find_spectra(paths, options)
        data = _labelled(raster, options)
        for role, reader in (("target", labels.read_target), ("groups", labels.read_groups)):
            if (values := reader(raster, data["spectra"], options)) is not None:
                data[role] = values
    data.attrs["reading"] = "; ".join(raster.account)
    sources = list(dict.fromkeys(str(each.absolute()) for each in raster.sources))
    data.encoding["sources"] = data.variables["spectra"].encoding["sources"] = sources
    return data


def _find_spectra(paths: list[Path], options: ReadOptions) -> Raster:
    in_folder = len(paths) == 1 and formats.format_of(paths[0]) == formats.FOLDER
    grid = labels.shape_of_labels(options.target)
    if in_folder:
        given = [labels.label_file(each) for each in (options.target, options.groups)]
        halves = [half for each in given if each for half in (each, header_of(each)) if half]
        apart = [each.resolve() for each in halves]
        paths = [each for each in images_in(paths[0]) if each.resolve() not in apart]
        if not paths:
            raise BandlabError("no image of spectra goes with it")
    rasters = []
    for path in paths:
        with blame(path):
            rasters.append(formats.read_raster(path, options, grid))
    stack = band_files.stack_folder if in_folder else band_files.stack_files
    return stack(paths, rasters, options)


def _labelled(raster: Raster, options: ReadOptions) -> xr.Dataset:
    shape = raster.values.shape
    dims = DIMS[len(shape)]
    values = raster.values.variable(dims)
    if len(shape) == 2 and values.nbytes <= _SMALL_TABLE_BYTES:
        values = values.copy(data=values.to_numpy().copy("C"))
    values.encoding = {"preferred_chunks": {dims[0]: raster.values.chunk_rows}}
    lists = raster.bands.arguments(shape[-1], options)
    if lists.get("wavelengths") is not None and raster.bands.wavelengths is None:
        raster.account.append("wavelengths from the band names")
    data = make_dataset(xr.DataArray(values), **lists, attrs=raster.attrs)
    data.variables["spectra"].encoding = values.encoding
    data.variables["spectra"].attrs = dict(raster.legend)
    if raster.grid:
        data = data.assign_coords(grid_coords(raster.grid, shape))
    if raster.sample_names is not None:
        data = data.assign_coords(sample=raster.sample_names)
    return data
