"""The files of a folder that hold spectra."""

import os
import re
from collections.abc import Collection
from pathlib import Path

from bandlab.core.errors import BandlabError

SUFFIXES = (".csv", ".tsv", ".txt", ".tab", ".dpt", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")

_JCAMP = (".jdx", ".dx", ".jcm", ".jcamp")
_INSTRUMENT_TEXT = (".sed", ".sig", ".asc", ".prn", ".dat", ".xy", ".ttt", ".trt", ".tat")
_NO_DATA = re.compile(r"[.~]|__macosx|(?:read_?me|licen[cs]e|notes?)(?:\.|$)", re.I)


def files_in(folder: Path, apart: Collection[str]) -> list[Path]:
    """The commonest kind of file in a folder, or else in its subfolders, but those set apart."""
    entries = _listed(folder)
    inner = (path for entry in entries if entry.is_dir() for path in _listed(entry))
    # Subfolders beside spectra hold something else, such as results or backups.
    for level in (entries, inner):
        files = [path for path in level if path.is_file() and os.path.realpath(path) not in apart]
        kinds = [
            [path for path in files if path.suffix.lower() in suffixes]
            for suffixes in (_JCAMP, _INSTRUMENT_TEXT, SUFFIXES)
        ]
        if found := max(kinds, key=len):
            return found
    raise BandlabError(
        "the folder holds no file that bandlab reads; export an instrument's own files as CSV or "
        "JCAMP-DX"
    )


def _listed(folder: Path) -> list[Path]:
    """As a file manager lists them: scan2 before scan10, and repeat 1.2 before 1.10."""
    paths = [path for path in folder.iterdir() if not _NO_DATA.match(path.name)]
    return sorted(paths, key=lambda path: re.sub(r"\d+", lambda n: n[0].zfill(20), path.name))
