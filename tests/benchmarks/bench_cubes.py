"""Cubes: reading, writing, and scenes larger than memory

Our reads also find and label the wavelengths, the band axis and no-data, which the peers that
return bare arrays do not.

The cubes are synthetic. BANDLAB_CUBE_GB sets the size of the large one, 8 by default; it is written
to the temporary folder, one interleave at a time, and is read while the system still caches it.
"""

import itertools
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import warnings
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import h5py
import numpy as np
import rasterio
import scipy.io
import spectral
import xarray as xr
from rasterio import features

import bandlab as bl
from bandlab.io.saving import save_map
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import counts
from tests.io.cube_files import ORDERS, PLACE, cube, envi, geotiff

SAMPLES, BANDS, TILE_LINES = 1000, 200, 50
SHAPES = {"50 MB": (400, 312, 200), "2,151 bands": (100, 100, 2151)}


@contextmanager
def generated(gigabytes, interleave):
    """The header of an ENVI cube of mixtures, repeated downwards."""
    tile = counts((TILE_LINES, SAMPLES, BANDS))
    repeats = max(1, round(gigabytes * 1e9 / tile.nbytes))
    with tempfile.TemporaryDirectory() as folder:
        data = Path(folder, "cube.img")
        header = envi(data, tile, interleave, lines=repeats * TILE_LINES)
        stored = np.ascontiguousarray(tile.transpose(ORDERS[interleave]))
        with data.open("wb") as file:
            for part in stored if interleave == "bsq" else [stored]:
                file.writelines([part] * repeats)
        yield header


def bench_full_read():
    for interleave in ORDERS:
        with generated(0.3, interleave) as header, warnings.catch_warnings():
            warnings.simplefilter("ignore")

            def with_rasterio(header=header):
                with rasterio.open(header.with_suffix(".img")) as image:
                    return image.read()

            ours = seconds(lambda header=header: bl.open_data(header).spectra.load(), 3)
            image = spectral.open_image(header)
            peers = {
                "rasterio": (with_rasterio, 2, ""),
                "spectral's load()": (image.load, 2, "which makes float32"),
                "spectral's load(dtype=int16)": (partial(image.load, dtype="i2"), 1, ""),
            }
            for name, (read, aim, note) in peers.items():
                job = f"Read a 0.3 GB ENVI cube into memory, {interleave.upper()}"
                yield Row(job, ours, name, seconds(read, 2, warm=False), aim, note=note)


def read_tiff(path):
    with rasterio.open(path) as image:
        return image.read()


def read_hdf5(path):
    with h5py.File(path) as file:
        return file["cube"][...]


def write_hdf5(path, values, **options):
    with h5py.File(path, "w") as file:
        file.create_dataset("cube", data=values, **options)


def labelled(values):
    return xr.Dataset({"cube": (("y", "x", "band"), values)})


def packed_netcdf(path, values):
    coding = {"scale_factor": np.float32(1e-4), "_FillValue": np.int16(-9999)}
    data = labelled(values)
    data["cube"].attrs = coding
    data.to_netcdf(path)


TILED = {"tiled": True, "compress": "deflate", "zlevel": 1}
# Each format's file name, what makes it, and the obvious way to read it.
READERS = {
    "GeoTIFF": ("a.tif", geotiff, "rasterio", read_tiff),
    "compressed GeoTIFF": ("b.tif", partial(geotiff, **TILED), "rasterio", read_tiff),
    "packed netCDF": ("a.nc", packed_netcdf, "xarray", xr.load_dataset),
    "HDF5": ("a.h5", write_hdf5, "h5py", read_hdf5),
    "compressed HDF5": (
        "b.h5",
        partial(write_hdf5, compression=1, chunks=(32, 32, 50)),
        "h5py",
        read_hdf5,
    ),
    "Zarr": (
        "a.zarr",
        lambda path, values: labelled(values).to_zarr(path),
        "xarray",
        partial(xr.load_dataset, engine="zarr"),
    ),
    "MATLAB 5": (
        "a.mat",
        lambda path, values: scipy.io.savemat(path, {"cube": values}),
        "SciPy",
        scipy.io.loadmat,
    ),
    ".npy": ("a.npy", np.save, "NumPy", np.load),
    ".npz": ("a.npz", np.savez, "NumPy", lambda path: np.load(path)["arr_0"]),
}


@contextmanager
def quiet_folder():
    with tempfile.TemporaryDirectory() as folder, warnings.catch_warnings(action="ignore"):
        yield Path(folder)


def load(path):
    return bl.open_data(path).spectra.to_numpy()


def bench_readers():
    for size, shape in SHAPES.items():
        values = counts(shape)
        wide = shape[-1] > BANDS
        for kind in ("GeoTIFF", "packed netCDF") if wide else READERS:
            name, write, peer, read = READERS[kind]
            with quiet_folder() as folder:
                write(folder / name, values)
                ours, theirs = race(partial(load, folder / name), partial(read, folder / name), 4)
                yield Row(f"Read {kind}, {size}", ours, peer, theirs)


def write_tiff(path, data):
    geotiff(path, data.spectra.to_numpy(), interleave="band")
    with rasterio.open(path, "r+") as image:
        for band, wavelength in enumerate(data.wavelength.to_numpy(), start=1):
            image.update_tags(band, wavelength=wavelength)


def write_envi(path, data):
    about = {"wavelength": data.wavelength.to_numpy().tolist()}
    values = data.spectra.to_numpy()
    spectral.envi.save_image(str(path), values, interleave="bsq", force=True, metadata=about)


WRITERS = {
    "ENVI": ("a.hdr", "spectral", write_envi),
    "GeoTIFF": ("a.tif", "rasterio", write_tiff),
    "netCDF": ("a.nc", "xarray", lambda path, data: data.transpose("band", ...).to_netcdf(path)),
}


def race_to_write(ours, theirs, like):
    """Each run writes a new file, since replacing one makes some file systems wait for the disk."""
    paths = (like.with_stem(f"new{number}") for number in itertools.count())
    return race(lambda: ours(next(paths)), lambda: theirs(next(paths)), 4)


def bench_writers():
    for size, shape in SHAPES.items():
        data = bl.make_dataset(counts(shape), wavelengths=np.arange(shape[-1]) + 350.0, units="nm")
        for kind, (name, peer, write) in WRITERS.items():
            with quiet_folder() as folder:
                ours, theirs = race_to_write(
                    partial(bl.save_data, data), partial(write, data=data), folder / name
                )
                yield Row(f"Write {kind}, band by band, {size}", ours, peer, theirs)


def bench_maps_and_runs():
    classes = np.kron(cube((100, 100)) % 40 + 1, np.ones((20, 20), "i2"))
    with quiet_folder() as folder:
        ours, theirs = race_to_write(
            partial(save_map, xr.DataArray(classes)),
            lambda path: geotiff(path, classes.astype("u1"), compress="deflate"),
            folder / "map.tif",
        )
        job = "Write a map of 40 classes, 4 million pixels"
        yield Row(job, ours, "rasterio", theirs, note="ours also checks it and makes its legend")
        search = bl.AFSAACO(10, random_state=0).fit(bl.datasets.load("indian_pines"))
        packed = {name: {"zlib": True, "complevel": 1} for name in search.trace_.data_vars}
        writers = partial(bl.save_run, search), partial(search.trace_.to_netcdf, encoding=packed)
        ours, theirs = race_to_write(*writers, folder / "run.nc")
        yield Row("Save a run of AFSA–ACO", ours, "xarray, the trace alone", theirs)
        run, trace = folder / "run.nc", folder / "trace.nc"
        for write, path in zip(writers, (run, trace), strict=True):
            write(path)
        ours, theirs = race(partial(bl.open_run, run), partial(xr.load_dataset, trace))
        yield Row("Open that run", ours, "xarray, the trace alone", theirs)


def bench_polygons():
    def field(row, column):
        corners = ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0))
        ring = [PLACE @ (20 * (column + x), 20 * (row + y)) for x, y in corners]
        geometry = {"type": "Polygon", "coordinates": [ring]}
        return {
            "type": "Feature",
            "geometry": geometry,
            "properties": {"crop": (row + column) % 40},
        }

    def obvious():
        listed = json.loads(path.read_text())["features"]
        shapes = [(each["geometry"], each["properties"]["crop"]) for each in listed]
        with rasterio.open(scene) as image:
            return features.rasterize(shapes, image.shape, transform=image.transform, fill=-1)

    with quiet_folder() as folder:
        scene, path = geotiff(folder / "a.tif", cube((1000, 1000, 3))), folder / "a.geojson"
        path.write_text(json.dumps({"features": [field(*at) for at in np.ndindex(50, 50)]}))
        ours, theirs = race(lambda: bl.open_data(scene, target=path), obvious)
        job = "Label a million pixels from 2,500 polygons"
        yield Row(job, ours, "rasterio", theirs, note="ours also finds overlaps")


def bench_info_command():
    def run(*arguments):
        subprocess.run([sys.executable, *map(str, arguments)], check=True, capture_output=True)

    with generated(0.02, "bil") as header:
        data = header.with_suffix(".img")
        ours = seconds(lambda: run("-m", "bandlab", "info", header), 2)
        script = "import sys, rioxarray; print(rioxarray.open_rasterio(sys.argv[1]))"
        theirs = seconds(lambda: run("-c", script, data), 2)
        yield Row("bandlab info on an ENVI cube", ours, "a script with rioxarray", theirs)


def select_and_export(header, results):
    select, save, read = bl.FCMBS, bl.save_data, bl.open_data
    start, used = time.perf_counter(), time.process_time()
    scene = read(header)
    small = select(n_features_to_select=10).fit(scene.spectra).transform(scene.spectra)
    save(small, header.with_name("small.img"))
    results.put((time.perf_counter() - start, time.process_time() - used))


def measure(gigabytes, interleave):
    """The seconds, processor seconds and most private GB of a fresh process that does the job."""
    import psutil

    context = multiprocessing.get_context("spawn")
    with generated(gigabytes, interleave) as header:
        results = context.SimpleQueue()
        child = context.Process(target=select_and_export, args=(header, results))
        child.start()
        watched, most = psutil.Process(child.pid), 0
        while child.is_alive():
            memory = watched.memory_info()
            most = max(most, memory.rss - getattr(memory, "shared", 0))
            time.sleep(0.02)
        assert child.exitcode == 0
        return *results.get(), most / 1e9


def large_cube(interleave):
    size = float(os.environ.get("BANDLAB_CUBE_GB", 8))
    # The short run is the noisier, so it is made before and after.
    runs = [measure(gigabytes, interleave) for gigabytes in (size / 10, size, size / 10)]
    (small, small_used, _), (large, large_used, memory) = np.mean(runs[::2], axis=0), runs[1]
    job = f"FCMBS and export of 10 bands, {size:g} GB ENVI cube, {interleave.upper()}"
    yield Row(f"{job}: private memory", memory, "the limit", 1, unit="GB")
    note = f"1× is linear; processor time {large_used:.3g} s against {10 * small_used:.3g} s"
    yield Row(job, large, "10 × our time on a tenth of it", 10 * small, 0.75, note=note)


def bench_large_bsq():
    yield from large_cube("bsq")


def bench_large_bil():
    yield from large_cube("bil")


def bench_large_bip():
    yield from large_cube("bip")
