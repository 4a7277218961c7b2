"""Save a finished search to one netCDF file, and open it again anywhere.

The book's page on cube formats gives the layout. A release must open every earlier version.
"""

import json
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any

import h5py
import numpy as np
import pandas as pd
import xarray as xr

from bandlab.core.atomic import PathLike, atomic_path
from bandlab.core.errors import BandlabError
from bandlab.core.wavelength import with_wavelength_index
from bandlab.io.blame import blame
from bandlab.io.cubes.entries import Entry, plain
from bandlab.io.cubes.hierarchies import hdf5_entries
from bandlab.io.cubes.limits import check_bytes

FORMAT_VERSION = 1
_VERSION_KEY = "bandlab_run_version"
# Each array of the result group, and its dimensions.
_RESULTS = {"bands": ("chosen",), "wavelengths": ("kept",), "cluster_centers": ("cluster", "band")}
_GROUPS = ("result", "trace", "scores")
_DTYPE = re.compile(r"[<>|]([biufU]\d+|[mM]8\[\w+\]|O)")


@dataclass(frozen=True, eq=False)
class Run:
    """A search as it was saved.

    Attributes
    ----------
    method : str
        The name of the selector's or clusterer's class.
    settings : dict
        Its parameters. A tuple or an array is a list, and an object such as an estimator is text.
    seed : int or None
        Its ``random_state``, if that was a number.
    bands, wavelengths : ndarray or None
        Its ``bands_``, in the order of choice, and its ``wavelengths_``, in file order. A
        clusterer's bands are those that it used.
    scores : xarray.Dataset or None
        The scores that were saved with it.
    trace : xarray.Dataset
        What the search did, for :func:`bandlab.dashboards.replay`.
    n_evaluations : int or None
        How many candidates were scored.
    cluster_centers : ndarray or None
        The centres that a clusterer found.
    """

    method: str
    settings: dict[str, Any]
    seed: int | None
    bands: np.ndarray | None
    wavelengths: np.ndarray | None
    scores: xr.Dataset | None
    trace: xr.Dataset
    n_evaluations: int | None = None
    cluster_centers: np.ndarray | None = None


def save_run(
    selector: Any,
    path: PathLike,
    *,
    scores: xr.Dataset | None = None,
    inputs: Iterable[PathLike] = (),
) -> None:
    """Write a fitted selector's or clusterer's settings, result and trace. Nothing is pickled.

    Parameters
    ----------
    selector : estimator
        A fitted selector or :class:`bandlab.SwarmClustering`.
    path : path
        The file, by custom ``.nc``. It appears whole or not at all.
    scores : xarray.Dataset, optional
        Scores to keep with it, such as the result of :func:`bandlab.compare`.
    inputs : paths
        Files that must not be replaced, besides those that it was fitted on.

    Examples
    --------
    >>> import tempfile
    >>> import bandlab as bl
    >>> selector = bl.EvenSpacing(n_features_to_select=2).fit(np.eye(8))
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     bl.save_run(selector, f"{folder}/run.nc")
    ...     run = bl.open_run(f"{folder}/run.nc")
    >>> run.method, len(run.bands)
    ('EvenSpacing', 2)
    """
    import netCDF4

    if not hasattr(selector, "trace_"):
        raise BandlabError(f"this {type(selector).__name__} has no trace; fit it before saving it")
    found = {name: getattr(selector, f"{name}_", None) for name in _RESULTS}
    result = {name: (_RESULTS[name], np.asarray(v)) for name, v in found.items() if v is not None}
    if not isinstance(scores, xr.Dataset | None):
        raise BandlabError(f"scores must be an xarray.Dataset, not {type(scores).__name__}")
    groups = dict(zip(_GROUPS, (xr.Dataset(result), selector.trace_, scores), strict=True))
    settings = {name: value for name, value in selector.get_params().items() if "__" not in name}
    seen = selector.fitted_on() if hasattr(selector, "fitted_on") else None
    sources = [*inputs, *(() if seen is None else seen["spectra"].encoding.get("sources", ()))]
    with atomic_path(path, inputs=sources) as scratch, netCDF4.Dataset(scratch, "w") as file:
        file.setncatts(
            {
                _VERSION_KEY: FORMAT_VERSION,
                "written_by": f"bandlab {version('bandlab')}",
                "method": type(selector).__name__,
                "settings": _to_json(settings),
            }
        )
        if (count := getattr(selector, "n_evaluations_", None)) is not None:
            file.setncattr("n_evaluations", int(count))
        for name, data in groups.items():
            if data is not None:
                _write_group(file.createGroup(name), data)


def _to_json(value: Any) -> str:
    return json.dumps(_simplified(value))


def _simplified(value: Any) -> Any:
    """A value as JSON can hold it. Any other object is described, and cannot be rebuilt."""
    if isinstance(value, np.ndarray | np.generic | pd.Series | pd.Index | xr.DataArray):
        return _simplified(np.asarray(value).tolist())
    if isinstance(value, Mapping):
        return {str(name): _simplified(each) for name, each in value.items()}
    if isinstance(value, list | tuple | range | set | frozenset):
        return list(map(_simplified, value))
    if isinstance(value, str | int | float | None):
        return value
    # An address in memory would make the files of two equal runs differ.
    return re.sub(r" at 0x[0-9A-Fa-f]+", "", " ".join(repr(value).split()))


def _write_group(group: Any, data: xr.Dataset) -> None:
    from bandlab.io.writers.netcdf import storable

    group.setncatts({"attrs": _to_json(data.attrs), "coords": _to_json(list(data.coords))})
    for dim, length in data.sizes.items():
        group.createDimension(dim, length)
    for name, variable in data.variables.items():
        values, dtype = storable(variable.to_numpy()), variable.to_numpy().dtype.str
        if "/" in str(name) or not _DTYPE.fullmatch(dtype):
            raise BandlabError(f"a run holds real numbers and text under names with no /: {name!r}")
        if values.dtype.kind == "U":
            stored, values = group.createVariable(name, str, variable.dims), values.astype(object)
        else:
            values = values.astype(
                {"b": "i1", "m": "i8", "M": "i8"}.get(values.dtype.kind, values.dtype)
            )
            stored = group.createVariable(name, values.dtype, variable.dims, "zlib", complevel=1)
        described = {"dims": _to_json(variable.dims), "attrs": _to_json(variable.attrs)}
        stored.setncatts({"numpy_dtype": dtype, **described})
        if values.size:
            stored[...] = values


def is_run(path: PathLike) -> bool:
    """Whether a file is a saved run, of any version."""
    try:
        with h5py.File(path) as file:
            return _VERSION_KEY in file.attrs
    except OSError, KeyError, RuntimeError:
        return False


def open_run(path: PathLike) -> Run:
    """Read a file that :func:`save_run` wrote. The result holds no link to the file."""
    path = Path(path)
    with blame(path):
        if not is_run(path):
            missing = "there is no such file"
            raise BandlabError("it is not a saved run, or is damaged" if path.exists() else missing)
        with h5py.File(path) as file:
            root = {name: np.ravel(plain(value))[0].item() for name, value in file.attrs.items()}
            if root[_VERSION_KEY] > FORMAT_VERSION:
                raise BandlabError(
                    f"it is a run of format version {root[_VERSION_KEY]}, and this bandlab reads "
                    f"up to {FORMAT_VERSION}; upgrade bandlab"
                )
            links = {name: file.get(name, getlink=True) for name in _GROUPS}
            own = [name for name, link in links.items() if isinstance(link, h5py.HardLink)]
            headers = {name: (dict(file[name].attrs), list(file[name])) for name in own}
        entries = [each for each in hdf5_entries(path) if "numpy_dtype" in each.attrs]
        check_bytes("the run", sum(map(_size, entries)))
        groups = {name: _read_group(name, *header, entries) for name, header in headers.items()}
        result = {name: groups["result"].get(name) for name in _RESULTS}
        arrays = {name: each if each is None else each.to_numpy() for name, each in result.items()}
        settings = json.loads(root["settings"])
        seed = settings.get("random_state")
        return Run(
            method=root["method"],
            settings=settings,
            seed=seed if isinstance(seed, int) else None,
            scores=groups.get("scores"),
            trace=groups["trace"],
            n_evaluations=root.get("n_evaluations"),
            **arrays,
        )


def _size(entry: Entry) -> int:
    if not _DTYPE.fullmatch(dtype := entry.attrs["numpy_dtype"]):
        raise BandlabError(f"{entry.name} is neither numbers nor text")
    return int(np.prod(entry.shape, dtype=float)) * np.dtype(dtype).itemsize


def _read_group(
    name: str, header: dict[str, Any], order: list[str], entries: list[Entry]
) -> xr.Dataset:
    found = {each.leaf: each for each in entries if each.folder == name}
    variables = {
        # netCDF renames a variable that has a dimension's name and is not its coordinate.
        each.leaf.removeprefix("_nc4_non_coord_"): (
            json.loads(each.attrs["dims"]),
            each.values().astype(each.attrs["numpy_dtype"]),
            json.loads(each.attrs["attrs"]),
        )
        for each in filter(None, map(found.get, order))
    }
    data = xr.Dataset(variables, attrs=json.loads(header["attrs"]))
    data = data.set_coords(json.loads(header["coords"]))
    along_band = "wavelength" in data.coords and data["wavelength"].dims == ("band",)
    return with_wavelength_index(data) if along_band else data
