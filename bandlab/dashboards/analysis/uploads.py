"""Files that arrive through the browser."""

import tempfile
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from bandlab.core.errors import BandlabError
from bandlab.dashboards.analysis.folder import Folder

ALL_FILES = "All files together"
_MOST_BYTES = 4 * 10**9
_SIDECARS = (".xml", ".prj", ".tfw", ".ovr", ".sta")


class Upload(Folder):
    """One batch of files, in a private folder that lasts as long as this object."""

    def __init__(self) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="bandlab-upload-")
        super().__init__(self._scratch.name)
        self._stems: set[str] = set()

    def append(self, name: str, piece: bytes) -> None:
        """Add to the end of a file."""
        with (self.root / Path(name).name).open("ab") as file:
            file.write(piece)
        self._stems.add(_stem(name))

    def absorb(self, labels: Upload) -> list[str]:
        """Move a batch of labels in here, and return its :meth:`choices` as they are now named."""
        # A mask often has its scene's name, and must neither replace it nor pass for its header.
        prefix = ""
        while any(prefix + stem in self._stems for stem in labels._stems):
            prefix += "labels_"
        names = [prefix + name for name in labels.choices() if name != ALL_FILES]
        for file in labels.root.iterdir():
            file.replace(self.root / (prefix + file.name))
        return names

    def choices(self) -> list[str]:
        """What could hold the spectra, the likeliest first. A header stands for its data file."""
        files = sorted(self.root.iterdir())
        headers = {
            stem.casefold(): file.name
            for file in files
            if file.suffix.lower() == ".hdr"
            for stem in (file.stem, Path(file.stem).stem)
        }
        sizes = Counter[str]()
        for file in files:
            if file.suffix.lower() not in _SIDECARS:
                described = headers.get(file.name.casefold()) or headers.get(file.stem.casefold())
                binary = file.suffix.lower() not in (".csv", ".tif", ".tiff", ".geojson", ".xlsx")
                sizes[described if described and binary else file.name] += file.stat().st_size
        names = [name for name, _ in sizes.most_common()]
        if len(names) < 2:
            return names
        # Many files of one kind and size are the bands of a scene, or a spectrum each.
        alike = len({Path(name).suffix for name in names}) == 1 and len(names) > 2
        together = alike and sizes[names[0]] < sizes.total() / 2
        return [ALL_FILES, *names] if together else [*names, ALL_FILES]


def _stem(name: str) -> str:
    return Path(name).name.partition(".")[0].casefold()


class DropZone(anywidget.AnyWidget):
    """Takes files that are dropped on it or chosen, and gives each whole batch to ``arrived``."""

    _esm = Path(__file__).with_suffix(".js").read_text()
    prompt = traitlets.Unicode().tag(sync=True)

    def __init__(self, prompt: str, arrived: Callable[[Upload], None]) -> None:
        super().__init__(prompt=prompt)
        self._arrived = arrived
        self.on_msg(self._receive)

    def _receive(self, _: Any, content: dict[str, Any], buffers: list[bytes]) -> None:
        """A batch is its total size, then named pieces, then an empty message."""
        try:
            if "total" in content:
                self._begin(content["total"])
            elif "name" in content:
                self._batch.append(content["name"], buffers[0])
            else:
                self._arrived(self._batch)
        except (BandlabError, OSError) as error:
            self.send({"error": str(error)})
        else:
            self.send({})

    def _begin(self, total: int) -> None:
        if total > _MOST_BYTES:
            raise BandlabError(f"An upload can be {_MOST_BYTES / 1e9:g} GB. Open this by its path.")
        self._batch = Upload()
