"""An analyst's whole job in ``bandlab app``, in real Chromium, on one load of the page."""

import zipfile

import numpy as np
import pandas as pd
import pytest

import bandlab as bl
from tests.browser import drawn, new_page, press, repainting, running_app
from tests.evaluation.files import FORMULA, TAG, awkward_table, rerun, write_scene
from tests.evaluation.samples import TELLING

pytestmark = pytest.mark.xdist_group("workbench")

PLACE_OF_BAND = """wavelength => {
    const plot = [...document.querySelectorAll('.js-plotly-plot')].find(each => each.offsetParent);
    const { xaxis, yaxis } = plot._fullLayout, box = plot.getBoundingClientRect();
    return [box.x + xaxis._offset + xaxis.l2p(wavelength), box.y + yaxis._offset + 40];
}"""


@pytest.fixture(scope="module")
def page(browser, tmp_path_factory):
    temporary = tmp_path_factory.mktemp("temporary")
    with running_app(tmp_path_factory.mktemp("root"), temporary=temporary) as app:
        page = new_page(browser)
        page.goto(app.address)
        page.wait_for_selector(".bandlab-workbench, [data-mime-type$='stderr']")
        assert page.locator(".bandlab-workbench").count(), page.inner_text("body")
        yield page
    page.context.close()
    assert not list(temporary.iterdir()), "uploads outlived the server"


def see(page, text):
    page.get_by_text(text).locator("visible=true").first.wait_for()


def upload(page, *files):
    press(page, "Upload")
    page.locator(".bandlab-drop input").first.set_input_files(files)


def find_bands(page, counts):
    page.get_by_label("How many").fill(counts)
    press(page, "Find bands")
    see(page, "Stability: splits that chose")


def chips(page):
    return [text.removesuffix(" ×") for text in page.locator(".bandlab-chip").all_inner_texts()]


def download(page, name, folder):
    with page.expect_download() as arriving:
        press(page, name)
    arriving.value.save_as(path := folder / arriving.value.suggested_filename)
    return path


def test_it_opens_on_indian_pines_and_refuses_a_path_outside(page):
    see(page, "145 × 145 pixels, 200 bands")
    assert "data:image/png" in drawn(page)
    press(page, "Path")
    page.get_by_label("File or folder").fill("../elsewhere.csv")
    page.keyboard.press("Enter")
    see(page, "leads outside")


def test_an_uploaded_table_whose_names_look_like_code(page, tmp_path, monkeypatch):
    awkward_table().to_csv(tmp_path / "trees.csv", index=False)
    upload(page, tmp_path / "trees.csv")
    see(page, "60 samples, 14 bands")
    page.get_by_label("Target", exact=True).select_option(label="<b>Tree</b>")
    see(page, "<b>Tree</b>: 60 labelled, in 3 classes")
    find_bands(page, "1, 2")
    assert chips(page) == [TAG, FORMULA]
    for view, text in {"Scores": "Number of bands", "Errors": "</script><img src=x"}.items():
        press(page, view)
        see(page, text)
    press(page, "Download")
    names = ("bands.csv", "reduced.csv", "repeat.py", "report.html")
    bands, reduced, script, report = (download(page, name, tmp_path) for name in names)
    assert pd.read_csv(bands)["name"].tolist() == [TAG, f"'{FORMULA}"]
    assert not any(name.startswith("=") for name in pd.read_csv(reduced))
    assert bl.open_data(reduced).band_name.values.tolist() == [TAG, FORMULA]
    again = rerun(script.read_text(), tmp_path, monkeypatch)["choice"]
    assert again.bands.tolist() == pd.read_csv(bands)["band"].tolist() == TELLING
    assert page.locator(".tile.own b").inner_text() == f"{again.score:.1%}"

    reader, requests = page.context.new_page(), []
    reader.on("request", lambda request: requests.append(request.url))
    reader.goto(report.as_uri())
    see(reader, "Held-out samples, by true and predicted class")
    assert reader.locator(".js-plotly-plot").count() == 3
    assert {TAG, FORMULA} <= set(reader.locator("td").all_inner_texts())
    assert [url for url in requests if not url.startswith("data:")] == [report.as_uri()]
    for each in (page, reader):
        assert not each.evaluate("window.hacked") and not each.locator("img[src=x]").count()
    reader.close()


def test_an_envi_cube_with_its_labels(page, tmp_path, monkeypatch):
    scene = write_scene(tmp_path)
    upload(page, *tmp_path.iterdir())
    see(page, "24 × 24 pixels, 20 bands from 400 nm to 590 nm")
    see(page, "Water (184); Crop (184); Forest (184)")
    page.get_by_text("Instrument limits").click()
    page.get_by_label("Never use").fill("590")
    find_bands(page, "2")
    assert chips(page) == ["440 nm", "530 nm"]

    with repainting(page):
        page.mouse.click(*page.evaluate(PLACE_OF_BAND, 480), delay=100)
    see(page, "no longer untouched")
    assert chips(page) == ["440 nm", "480 nm", "530 nm"]
    with repainting(page):
        press(page, "440 nm ×")
    see(page, "your change makes -")
    scores = [
        float(page.locator(f".tile.{look} b").inner_text()[:-1]) for look in ("touched", "own")
    ]
    assert scores[0] < scores[1] - 5

    press(page, "Map")
    see(page, "Predicted from 2 bands")
    press(page, "Step through")
    see(page, "More parameters")
    with repainting(page):
        press(page, "Next")
    press(page, "Download")
    names = ("repeat.py", "reduced.hdr", "run.nc")
    script, reduced, run = (download(page, name, tmp_path / "saved") for name in names)
    again = rerun(script.read_text(), tmp_path, monkeypatch)["choice"]
    assert (again.bands.tolist(), again.original.bands.tolist()) == ([8, 13], TELLING)
    assert round(100 * again.score, 1) == scores[0]
    with zipfile.ZipFile(reduced) as archive:
        archive.extractall(reduced.parent)
    spectra = bl.open_data(reduced.with_suffix(".hdr")).spectra
    np.testing.assert_allclose(spectra, scene.spectra[..., [8, 13]], rtol=1e-6)
    assert bl.open_run(run).trace.attrs["method"] == "BandSelector"
