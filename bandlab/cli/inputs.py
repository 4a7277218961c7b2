"""What every command that reads data shares: its options, and files or a data set's name."""

import os
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import xarray as xr


_OPTIONS: dict[str, dict[str, Any]] = {
    "--target": {"help": "What to predict: a column, sheet or variable, or a file of labels."},
    "--groups": {"help": "Replicates that a split must keep together, given like --target."},
    "--label-field": {"help": "The column or property to use in the file that --target names."},
    "--kind": {
        "type": click.Choice(["classes", "quantity"]),
        "help": "What a target of whole numbers is.",
    },
    "--variable": {"help": "The array, sheet or signal column to use, where a file has several."},
    "--wavelengths": {"help": "A file or list of wavelengths, a range like 400..2498, or none."},
    "--units": {"help": "The unit in which the wavelengths are written: nm, um or cm-1."},
    "--band-axis": {"type": int, "help": "Which axis of a bare array holds the bands, from 0."},
    "--samples-in": {
        "type": click.Choice(["rows", "columns"]),
        "help": "Which way a table lies, if it could be either.",
    },
    "--band-columns": {"help": "The columns of a table that are bands: a,b,c or FIRST..LAST."},
    "--delimiter": {"help": "The mark between cells: one character, tab or space."},
    "--decimal": {"type": click.Choice([".", ","]), "help": "The decimal mark."},
    "--encoding": {"help": "The text encoding, such as cp1250, where the guess is wrong."},
}
_FOR_NAMED_SETS = ("target", "groups", "kind")


def reading_options[Command: Callable[..., Any]](command: Command) -> Command:
    """Add the options of :func:`bandlab.open_data`; they arrive as keywords for `load_input`."""
    for flag, settings in reversed(_OPTIONS.items()):
        command = click.option(flag, **settings)(command)
    return command


def load_input(sources: Sequence[str], **options: Any) -> xr.Dataset:
    """Open files, or load the data set of that name if no file has it."""
    from bandlab import datasets, io
    from bandlab.core.errors import BandlabError

    given = {name: value for name, value in options.items() if value is not None}
    if len(sources) == 1 and not os.path.isfile(name := sources[0]):  # noqa: PTH113
        # A folder may share a set's name, as the output of an earlier run does: ./wheat means it.
        if name in datasets.names():
            return _pick_labels(datasets.load(name), given)
        if name.isidentifier() and not os.path.exists(name):  # noqa: PTH110
            raise BandlabError(
                f"{name} is no file and no data set; the sets are {', '.join(datasets.names())}"
            )
    if str(given.get("wavelengths")).lower() == "none" and "wavelengths" in given:
        given["wavelengths"] = False
    return io.open_data(sources, **given)


def _pick_labels(data: xr.Dataset, given: dict[str, Any]) -> xr.Dataset:
    from bandlab.core.errors import BandlabError
    from bandlab.io.relabelling import relabel

    for name in given:
        if name not in _FOR_NAMED_SETS:
            raise BandlabError(f"--{name.replace('_', '-')} is for files, not for a named data set")
    return relabel(data, **given)
