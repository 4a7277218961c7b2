"""Join the samples of several files, sheets or blocks into one labelled table."""

from pathlib import Path

import numpy as np
import xarray as xr

from bandlab.core.errors import BandlabError
from bandlab.core.model import make_dataset
from bandlab.io.options import ask
from bandlab.io.tables.bands import Bands
from bandlab.io.tables.columns import listed
from bandlab.io.tables.samples import About, Samples

_MOST_SIGNALS = 8


def check_alike(first_path: Path, first: Samples, other: Samples) -> None:
    """Refuse spectra with other bands than the first, or of another quantity."""
    if not (other.bands is first.bands or _are_same(first.bands, other.bands)):
        raise BandlabError(
            f"its {other.values.shape[1]} bands are not the {first.values.shape[1]} of the first "
            f"spectrum in {first_path.name}; open them apart, or resample them to one axis"
        )
    if first.measured and other.measured and first.measured != other.measured:
        raise BandlabError(
            f"it holds {other.measured} where {first_path.name} holds {first.measured}; "
            "convert them to one quantity"
        )


def _are_same(ours: Bands, theirs: Bands) -> bool:
    def outline(bands: Bands) -> tuple:
        lists = (bands.wavelengths, bands.groups, bands.good)
        return len(bands.columns), bands.units, bands.names, [each is None for each in lists]

    if outline(ours) != outline(theirs):
        return False
    axis, other = ours.wavelengths, theirs.wavelengths
    if axis is None or other is None or np.array_equal(axis, other):
        return True
    # Files round their axes differently; a twentieth of a step is no other axis.
    slack = 0.05 * np.median(np.abs(np.diff(axis))) if len(axis) > 1 else 0
    return np.allclose(axis, other, rtol=1e-9, atol=slack)


def check_not_signals(first: Samples, other: Samples) -> None:
    """The same few columns in every file are the signals of one measurement, or its repeats."""
    names = first.signals
    if 1 < len(names) <= _MOST_SIGNALS and other.signals == names:
        raise BandlabError(
            f"each file has the columns {listed(names)}; choose one, as in "
            f"{ask('variable', names[-1])}, or keep all with {ask('samples_in', 'columns')}"
        )


def joined(parts: list[tuple[Path, Samples]], n_files: int) -> tuple[xr.Dataset, About]:
    """The spectra one after another, on the first one's bands, and what is known about them."""
    paths, sets = zip(*parts, strict=True)
    first, sizes = sets[0], [len(each.values) for each in sets]
    about, bands = first.about, first.bands
    if len(parts) > 1:
        about.columns = _joined_columns([each.about.columns for each in sets], sizes)
    if n_files > 1:
        about.columns.setdefault("file", np.repeat([path.name for path in paths], sizes))
        folders = [path.parent.name for path in paths]
        if len(set(folders)) > 1:
            about.columns.setdefault("folder", np.repeat(folders, sizes))
        about.notes.insert(0, f"{n_files} files")
        if max(sizes) == 1:
            about.roles.setdefault("sample", []).append("file")
    data = make_dataset(
        first.values if len(parts) == 1 else np.concatenate([each.values for each in sets]),
        wavelengths=bands.wavelengths,
        units=bands.units,
        good=bands.good,
        band_names=bands.names,
        band_groups=bands.groups,
    )
    if first.measured:
        data.variables["spectra"].attrs["long_name"] = first.measured
    return data if bands.numbers is None else data.assign_coords(band=bands.numbers), about


def _joined_columns(parts: list[dict[str, np.ndarray]], sizes: list[int]) -> dict[str, np.ndarray]:
    """Each column end to end, and missing for the samples of a part that lacks it."""
    columns = {}
    for name in dict.fromkeys(name for part in parts for name in part):
        pieces = [part.get(name, np.full(n, np.nan)) for part, n in zip(parts, sizes, strict=True)]
        kinds = {piece.dtype.kind for piece in pieces}
        # NumPy would make True a number.
        columns[name] = np.concatenate(pieces, dtype=object if kinds > {"b"} else None)
    return columns
