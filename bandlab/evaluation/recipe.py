"""Where data came from, and the Python that repeats an analysis of it."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import xarray as xr

from bandlab.evaluation.choice import Choice

_LINE = 88


@dataclass(frozen=True)
class Origin:
    """Files, or else the ``name`` of a data set, or else data that was in memory.

    ``options`` are those of :func:`bandlab.open_data`; without files, only ``target``, ``groups``
    and ``kind``. ``dropped`` names the variables that are then left out. Paths in ``folder`` are
    written in the Python without it. ``earlier`` is how data in memory came to be there.
    """

    files: Sequence[str] = ()
    name: str | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    dropped: Sequence[str] = ()
    folder: str | None = None
    earlier: Origin | None = None

    @classmethod
    def of_command(
        cls, sources: Sequence[str], options: Mapping[str, Any], data: xr.Dataset
    ) -> Origin:
        """The origin of data that a command line opened."""
        read = data.encoding.get("sources", ())

        def anywhere(value: Any) -> Any:
            path = os.path.abspath(value) if isinstance(value, str) else None  # noqa: PTH100
            return path if path in read else value

        given = {name: anywhere(value) for name, value in options.items() if value is not None}
        if list(sources) == [data.attrs.get("name")]:
            return cls(name=sources[0], options=given)
        if str(given.get("wavelengths", "")).lower() == "none":
            given["wavelengths"] = False
        return cls([os.path.abspath(each) for each in sources], options=given)  # noqa: PTH100

    def open(self, in_memory: xr.Dataset | None = None) -> xr.Dataset:
        """Do what :meth:`code` says."""
        from bandlab import datasets, io
        from bandlab.io.relabelling import relabel

        if self.files:
            data = io.open_data(self.files, **self.options)
        else:
            given = in_memory if self.name is None else datasets.load(self.name)
            assert given is not None
            data = relabel(given, **self.options)
        return data.drop_vars(self.dropped, errors="ignore")

    def code(self) -> list[str]:
        """The lines that leave the data in ``data``."""
        options = {name: self._short(value) for name, value in self.options.items()}
        if self.files:
            files = [self._short(file) for file in self.files]
            lines = ["# Run this in the folder with the files."] if self.folder else []
            lines.append(_call("data = bl.open_data", [files if files[1:] else files[0]], options))
        elif self.name is not None:
            lines = [_call("data = bl.datasets.load", [self.name], {})]
        elif self.earlier is not None:
            lines = self.earlier.code()
        else:
            lines = ["# `data` is the Dataset that you gave the workbench."]
        if options and not self.files:
            lines.append(_call("data = relabel", [], options, first="data"))
        if self.dropped:
            lines.append(f"data = data.drop_vars({list(self.dropped)!r}, errors='ignore')")
        return lines

    def _short(self, value: Any) -> Any:
        inside = self.folder and isinstance(value, str)
        return value.removeprefix(f"{self.folder}{os.sep}") if inside else value


def python_script(origin: Origin, settings: Mapping[str, Any], choice: Choice) -> str:
    """A script that calls :func:`analyse` with these plain ``settings`` and prints this choice.

    Every value goes in through ``repr``, so no file's or column's name can become code.
    """
    given = {name: value for name, value in settings.items() if value not in (None, [], ())}
    opening = origin.code()
    relabels = any(line.startswith("data = relabel") for line in opening)
    lines = [
        "import bandlab as bl",
        *["from bandlab.io.relabelling import relabel"] * relabels,
        "",
        *opening,
        _call("analysis = bl.evaluation.analyse", [], {**given, "n_jobs": -1}, first="data"),
        _call("choice = analysis.choose", [choice.method, choice.n_bands], {})
        + ("" if choice.n_bands else "  # 0: the method decides how many"),
    ]
    if choice.original is not None:
        lines.append(_call("choice = choice.edited", [choice.bands.tolist()], {}))
    lines += [
        "",
        "print(analysis.summary.round(3).to_string())",
        "print(choice.table.to_string(index=False))",
        "print('Bands, counted from 0:', choice.table['band'].tolist())",
    ]
    return "\n".join(lines) + "\n"


def _call(start: str, values: Sequence[Any], named: Mapping[str, Any], first: str = "") -> str:
    parts = [first] if first else []
    parts += [*map(repr, values), *(f"{name}={value!r}" for name, value in named.items())]
    line = f"{start}({', '.join(parts)})"
    if len(line) <= _LINE:
        return line
    return "\n".join([f"{start}(", *(f"    {part}," for part in parts), ")"])
