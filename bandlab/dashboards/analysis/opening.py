"""Step 1: open a sample, a path or an upload, and name its target and groups."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import xarray as xr

from bandlab import datasets
from bandlab.core.errors import BandlabError
from bandlab.dashboards.analysis.fields import field, heading, set_visible
from bandlab.dashboards.analysis.folder import Folder
from bandlab.dashboards.analysis.reading_form import ReadingForm
from bandlab.dashboards.analysis.uploads import ALL_FILES, DropZone, Upload
from bandlab.evaluation.recipe import Origin
from bandlab.io.describing import describe
from bandlab.io.ordering import natural_key

GIVEN = "your data"
_ROLES = ("target", "groups")
# The values of a role's menu, besides names: what the data came with, and nothing.
_OWN, _NONE = True, False


class Opening(widgets.VBox):
    """Calls ``on_change`` when the user asks for other data; :meth:`load` then reads it."""

    def __init__(
        self,
        given: xr.Dataset | None,
        origin: Origin | None,
        root: Folder,
        on_change: Callable[[], None],
    ) -> None:
        self._given, self._given_origin, self._root = given, origin, root
        self._on_change, self._listening = on_change, True
        self._upload: Upload | None = None
        self._opened: tuple | None = None
        self._label_files: list[str] = []
        self.source = widgets.ToggleButtons(options=["Sample", "Path", "Upload"])
        names = [GIVEN] * (given is not None) + datasets.names()
        self.sample = field(widgets.Dropdown, "Data set", options=names)
        self.path = field(
            widgets.Combobox,
            "File or folder",
            f"Inside {root.root}",
            continuous_update=False,
            placeholder="type, then press Enter",
        )
        self.upload = DropZone(
            "Drop files here, or click to choose. An ENVI cube needs its header too.",
            self.take_upload,
        )
        self.labels = DropZone("Add a file of labels", self.take_labels)
        self.file = field(widgets.Dropdown, "Spectra in", "The file with the spectra")
        self._ways = {
            "Sample": self.sample,
            "Path": self.path,
            "Upload": widgets.VBox([self.upload, self.labels, self.file]),
        }
        self.roles = {
            "target": field(widgets.Dropdown, "Target", "What the bands should predict"),
            "groups": field(widgets.Dropdown, "Groups", "Replicates that a split keeps together"),
        }
        self.kind = field(
            widgets.Dropdown,
            "Target is",
            "Whole numbers can be either",
            options={"as found": "", "classes": "classes", "a quantity": "quantity"},
        )
        self.reading = ReadingForm(self._on_option)
        super().__init__(
            [
                heading("1. Data"),
                self.source,
                *self._ways.values(),
                *self.roles.values(),
                self.kind,
                self.reading,
            ]
        )
        self._show_source()
        self.source.observe(self._on_source, "value")
        for control in (self.sample, self.path, self.file):
            control.observe(self._on_other_data, "value")
        for control in (*self.roles.values(), self.kind):
            control.observe(self._on_option, "value")

    def load(self) -> tuple[xr.Dataset, Origin] | None:
        """The data that the controls describe, and its origin; None if they name none yet."""
        if (origin := self._bare_origin()) is None:
            return None
        try:
            if (key := (origin.files, origin.name, dict(origin.options))) != self._opened:
                self._offer_labels(self._read(origin), origin)
                self._opened = key
            origin = self._with_labels(origin)
            data = self._read(origin)
            set_visible(self.kind, "target" in data or bool(self.kind.value))
            return data, origin
        except BandlabError as error:
            if origin.files and "(--" in str(error):
                self.reading.selected_index = 0
            raise BandlabError(_for_the_page(str(error), origin)) from error

    def take_upload(self, upload: Upload) -> None:
        """Open the likeliest file of a batch."""
        self._upload = upload
        with self._quietly():
            self.file.options = upload.choices()
            self.file.index = 0 if self.file.options else None
        self._show_source()
        self._on_other_data()

    def take_labels(self, upload: Upload) -> None:
        """Make the likeliest file of a batch the target of the uploaded spectra."""
        assert self._upload is not None
        names, menu = self._upload.absorb(upload)[:1], self.roles["target"]
        with self._quietly():
            for name in names:
                menu.options = list(dict.fromkeys([*menu.options, (name, name)]))
                menu.value = name
        self._label_files += names
        self._on_change()

    @property
    def _folder(self) -> Folder:
        return self._upload if self.source.value == "Upload" and self._upload else self._root

    def _bare_origin(self) -> Origin | None:
        """The source and the reading options, without the menus' labels."""
        if self.source.value == "Sample":
            given = self.sample.value == GIVEN
            return Origin(earlier=self._given_origin) if given else Origin(name=self.sample.value)
        if self.source.value == "Path":
            names = list(filter(None, [self.path.value.strip().strip("\"'")]))
        elif self.file.value == ALL_FILES:
            names = sorted(
                (name for name in self.file.options if name != ALL_FILES), key=natural_key
            )
        else:
            names = list(filter(None, [self.file.value]))
        if not names:
            return None
        files = [str(self._folder.locate(name)) for name in names]
        options = self.reading.filled_in(self._folder, Path(files[0]).parent)
        # The field belongs to the labels, which a menu may yet name.
        if "target" not in options:
            options.pop("label_field", None)
        folder = None if self._folder is self._root else str(self._folder.root)
        return Origin(files, options=options, folder=folder)

    def _with_labels(self, origin: Origin) -> Origin:
        chosen = {role: menu.value for role, menu in self.roles.items()}
        options = {role: name for role, name in chosen.items() if isinstance(name, str)}
        for role, name in options.items():
            if name in self._label_files:
                options[role] = str(self._folder.locate(str(Path(origin.files[0]).parent / name)))
        if "target" in options and (label_field := self.reading.controls["label_field"].value):
            options["label_field"] = label_field
        if self.kind.value:
            options["kind"] = self.kind.value
        dropped = [role for role, name in chosen.items() if name is _NONE]
        return replace(origin, options={**origin.options, **options}, dropped=dropped)

    def _read(self, origin: Origin) -> xr.Dataset:
        data = origin.open(self._given)
        if origin.files:
            self._folder.check(data.encoding["sources"])
        return data

    def _offer_labels(self, data: xr.Dataset, origin: Origin) -> None:
        """Fill the menus with the columns, and with the files that lie beside the spectra."""
        facts, others = describe(data), []
        names = facts["columns"] + ["sample"] * ("sample" in data.coords)
        if origin.files:
            beside, read = Path(origin.files[0]).parent, set(facts["sources"])
            others = [
                name for name in self._folder.offered(beside) if str(beside / name) not in read
            ]
            if facts["layout"] == "table" and not facts["wavelengths"] and "band_name" in data:
                names += data["band_name"].to_numpy().tolist()
        self._label_files = [name for name in others if name not in names]
        outputs = list(map(str, data["output"].to_numpy())) if "output" in data.coords else []
        with self._quietly():
            for role, menu in self.roles.items():
                offered, before = outputs * (role == "target") + names + others, menu.value
                own = [("none", _OWN)]
                if facts[role]:
                    own = [(facts[role]["name"] or "the data's own", _OWN), ("none", _NONE)]
                menu.options = [*own, *((name, name) for name in dict.fromkeys(offered))]
                menu.value = before if before in offered else _OWN
                set_visible(menu, role == "target" or len(menu.options) > 1)
            # What else would be uploaded with a cube?
            uploaded_labels = origin.folder and len(others) == 1 and facts["layout"] == "cube"
            if uploaded_labels and not facts["target"] and self._opened is None:
                self.roles["target"].value = others[0]

    def _show_source(self) -> None:
        for name, way in self._ways.items():
            set_visible(way, name == self.source.value)
        set_visible(self.reading, self.source.value != "Sample")
        set_visible(self.labels, self._upload is not None)
        set_visible(self.file, len(self.file.options) > 1)

    def _on_source(self, _: Any) -> None:
        self._show_source()
        if self.source.value == "Path":
            self.path.options = self._root.offered(self._root.root, depth=3)
        self._on_other_data()

    def _on_other_data(self, _: Any = None) -> None:
        if self._listening:
            with self._quietly():
                self._opened, self.kind.value = None, ""
                for menu in self.roles.values():
                    menu.options = []
                    set_visible(menu, False)
                set_visible(self.kind, False)
                self.reading.clear()
            self._on_change()

    def _on_option(self, _: Any) -> None:
        if self._listening:
            self._on_change()

    @contextmanager
    def _quietly(self) -> Iterator[None]:
        self._listening = False
        try:
            yield
        finally:
            self._listening = True


def _for_the_page(message: str, origin: Origin) -> str:
    """A reader's message without the upload's folder, and pointing at our controls."""
    message = message.replace(f"{origin.folder}/", "") if origin.folder else message
    return message + (". Set this under Reading options." if "(--" in message else "")
