"""The workbench's widgets, driven with no browser."""

import threading

import h5py
import numpy as np
import pytest

import bandlab as bl
from bandlab.core.progress import steps
from bandlab.dashboards.analysis.uploads import DropZone, Upload
from tests.evaluation.files import protein_table, rerun, write_scene
from tests.evaluation.samples import TELLING, cube, table


@pytest.fixture
def root(tmp_path):
    for name in ("root", "private"):
        (tmp_path / name).mkdir()
        write_scene(tmp_path / name)
        protein_table().to_csv(tmp_path / name / "grain.csv", index=False)
    return tmp_path / "root"


@pytest.fixture
def bench(root):
    bench = bl.dashboards.workbench(table(), root=root)
    change(bench, bench.opening.source, "Path")
    return bench


def change(bench, control, value):
    """Set a control, and return the page's complaint, if it has one."""
    control.value = value
    bench.wait()
    return bench.worker.message.text or bench.results.worker.message.text


def find_bands(bench, counts="2"):
    bench.question.counts.value = counts
    bench.run_button.click()
    bench.wait()
    return bench.worker.message.text


def uploaded(*files):
    upload = Upload()
    for file in files:
        upload.append(file.name, file.read_bytes())
    return upload


def link(place, to):
    place.unlink(missing_ok=True)
    place.symlink_to(to)


def test_paths_outside_the_root_are_refused(bench, root):
    private = root.parent / "private"
    link(root / "shortcut.csv", private / "grain.csv")
    link(root / "door", private)
    link(root / "scene.img", private / "scene.img")
    link(root / "labels.hdr", private / "labels.hdr")
    for name in ("tables", "inner"):
        (root / name).mkdir()
    link(root / "tables/more", root / "inner")
    link(root / "inner/grain.csv", private / "grain.csv")
    plain = ["../private/grain.csv", str(private / "grain.csv"), "../nothing.csv", "~/nothing.csv"]
    for typed in [*plain, "shortcut.csv", "door/grain.csv", "scene.hdr", "labels.img", "tables"]:
        assert "leads outside" in change(bench, bench.opening.path, typed), typed
        assert bench.results.data is None
    change(bench, bench.opening.source, "Upload")
    change(bench, bench.opening.source, "Path")
    assert not {"shortcut.csv", "door/grain.csv"} & set(bench.opening.path.options)
    assert not change(bench, bench.opening.path, f'"{root / "grain.csv"}"')


@pytest.mark.parametrize("option", ["target", "groups", "wavelengths"])
def test_reading_options_stay_inside_the_root_too(bench, root, option):
    link(root / "theirs.hdr", root.parent / "private/labels.hdr")
    assert not change(bench, bench.opening.path, "scene.hdr")
    for typed in ("../private/labels.hdr", "theirs.hdr"):
        assert "leads outside" in change(bench, bench.opening.reading.controls[option], typed)


def test_a_file_cannot_point_at_values_outside(bench, root):
    with h5py.File(root / "pointer.h5", "w") as file:
        outside = [(str(root.parent / "private/scene.img"), 0, 24 * 24 * 20 * 4)]
        file.create_dataset("spectra", (24, 24, 20), "f4", external=outside)
    assert "in other files" in change(bench, bench.opening.path, "pointer.h5")


def test_a_column_named_like_a_path_is_a_column(bench, root):
    protein_table().rename(columns={"Protein": "../fat"}).to_csv(root / "odd.csv", index=False)
    change(bench, bench.opening.path, "odd.csv")
    assert not change(bench, bench.opening.roles["target"], "../fat")
    assert bench.results.data.target.long_name == "../fat"


def test_labels_can_be_uploaded_after_their_cube(bench, root):
    change(bench, bench.opening.source, "Upload")
    bench.opening.take_upload(uploaded(root / "scene.img"))
    bench.wait()
    assert bench.worker.message.text.startswith("scene.img: its ENVI header")
    bench.opening.take_upload(uploaded(root / "scene.img", root / "scene.hdr"))
    bench.wait()
    assert "target" not in bench.results.data
    bench.opening.take_labels(uploaded(root / "labels.img", root / "labels.hdr"))
    bench.wait()
    assert bench.results.data.target.class_names == ["Water", "Crop", "Forest"]


def test_labels_named_like_their_cube_do_not_replace_it(bench, root):
    change(bench, bench.opening.source, "Upload")
    bench.opening.take_upload(uploaded(root / "scene.img", root / "scene.hdr"))
    bench.wait()
    masks = [(root / f"labels.{end}").replace(root / f"scene.{end}") for end in ("img", "hdr")]
    bench.opening.take_labels(uploaded(*masks))
    bench.wait()
    assert bench.results.data.sizes["band"] == 20
    assert bench.results.data.target.class_names == ["Water", "Crop", "Forest"]


def test_uploaded_bands_are_stacked_by_their_numbers(bench, root):
    files = [root / f"B{number}.tif" for number in range(1, 12)]
    for number, file in enumerate(files, start=1):
        bl.save_data(bl.make_dataset(number + np.arange(16).reshape(4, 4, 1) / 100), file)
    change(bench, bench.opening.source, "Upload")
    bench.opening.take_upload(uploaded(*files))
    bench.wait()
    assert bench.results.data.spectra[0, 0].values.tolist() == list(range(1, 12))


def test_an_upload_comes_in_pieces_and_has_a_limit():
    batches, replies = [], []
    zone = DropZone("Drop", batches.append)
    zone.send = replies.append
    for content, piece in [({"total": 4}, b""), *(({"name": "../a"}, p) for p in (b"ab", b"cd"))]:
        zone._receive(zone, content, [piece])
    zone._receive(zone, {}, [])
    assert (batches[0].root / "a").read_bytes() == b"abcd" and replies == [{}] * 4
    zone._receive(zone, {"total": 10**10}, [])
    assert "by its path" in replies[-1]["error"]


@pytest.mark.parametrize(
    "data",
    [
        cube(side=15).drop_vars("target"),
        cube(side=15, target=np.random.default_rng(0).random((15, 15))),
        table(target=np.random.default_rng(0).random((60, 3))),
    ],
    ids=["no labels", "a quantity in a cube", "three quantities"],
)
def test_every_view_draws(data):
    bench = bl.dashboards.workbench(data)
    assert not find_bands(bench)
    views = bench.results.view.options
    assert ("Errors" in views) == ("target" in data)
    for view in views:
        assert not change(bench, bench.results.view, view), view


def test_an_edit_is_marked_and_repeats(bench, root, monkeypatch):
    change(bench, bench.opening.path, "grain.csv")
    change(bench, bench.opening.roles["target"], "Protein")
    bench.question.excluded.value = "400-410"
    assert not find_bands(bench, "1, 2")
    results = bench.results
    untouched = results.choice
    assert untouched.bands.tolist() == TELLING and "untouched" not in results.headline.value

    def toggle(band):
        results.toggle(band)
        bench.wait()
        return results.worker.message.text

    assert "outside the limits" in toggle(0)
    assert not toggle(13)
    assert "no longer untouched" in results.headline.value
    assert results.choice.score < untouched.score - 0.1
    again = rerun(results.script(), root, monkeypatch)["choice"]
    assert (again.bands.tolist(), again.score) == ([4], results.choice.score)
    assert "at least one" in toggle(4)
    toggle(13)
    assert results.choice is untouched


def test_mistakes_in_the_form_are_explained(bench):
    assert "Open some data first" in find_bands(bench)
    change(bench, bench.opening.path, "grain.csv")
    assert "whole number" in find_bands(bench, "five")
    bench.question.methods["BandSelector"].value = False
    assert "at least one method" in find_bands(bench)


def test_the_bands_come_before_their_score_and_stop_ends_the_scoring(monkeypatch):
    started = threading.Event()

    def endless(*_):
        for _ in steps("Searching", 10**9):
            started.set()
            threading.Event().wait(0.01)

    monkeypatch.setattr("bandlab.evaluation.comparison.score_fold", endless)
    bench = bl.dashboards.workbench(table())
    bench.run_button.click()
    assert started.wait(120)
    assert "440 nm" in bench.results.invitation.text and not bench.results.headline.value
    bench.worker.stop_button.click()
    bench.wait()
    assert bench.worker.message.text == "Stopped." and bench.results.choice is None
