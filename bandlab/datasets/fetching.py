"""Find a data set's files on this machine, or download them by checksum."""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from bandlab.core.errors import DataUnavailable
from bandlab.core.progress import steps


def data_home() -> Path:
    """The folder that ``BANDLAB_DATA`` names, or else bandlab's folder in the user's cache."""
    if chosen := os.environ.get("BANDLAB_DATA"):
        return Path(chosen).expanduser()
    import pooch

    return Path(pooch.os_cache("bandlab"))


def on_github(repository: str, commit: str, folder: str = "") -> str:
    """The address of a folder in a public repository, pinned to one commit."""
    return f"https://raw.githubusercontent.com/{repository}/{commit}/{folder}".rstrip("/")


def fetch(folder: str, files: Mapping[str, str], base_url: str, *, download: bool) -> list[Path]:
    """The paths of these files in a folder of :func:`data_home`, each checked by its SHA-256.

    Missing files come from ``base_url``. A file that is there is never written to, so the folder
    may be read-only, and one that fails its checksum is reported and left as it is.
    """
    paths = [data_home() / folder / name for name in files]
    for index in steps(f"Fetching {folder}", len(paths)):
        path = paths[index]
        if path.is_file():
            _check(path, files[path.name])
        else:
            _download(f"{base_url.rstrip('/')}/{path.name}", path, files[path.name], download)
    return paths


def _check(path: Path, sha256: str) -> None:
    with path.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
            raise DataUnavailable(
                f"{path} is not the published file (its checksum differs); move it away, "
                "and load the data set again"
            )


def _download(url: str, path: Path, sha256: str, allowed: bool) -> None:
    by_hand = f"save {url} as {path}"
    if not allowed:
        raise DataUnavailable(f"{path.name} is not on this machine; allow downloads, or {by_hand}")
    import pooch

    try:
        pooch.retrieve(url, f"sha256:{sha256}", fname=path.name, path=path.parent)
    except PermissionError as error:
        raise DataUnavailable(
            f"{path.parent} cannot be written to; set BANDLAB_DATA to a folder that can"
        ) from error
    except (OSError, ValueError) as error:
        cause = type(error).__name__ if isinstance(error, OSError) else "wrong checksum"
        raise DataUnavailable(f"could not download {path.name} ({cause}); {by_hand}") from error
