"""A file reads the same wherever its blocks end, and a folder the same as its files one by one."""

import math

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st

import bandlab as bl
from bandlab.io.tables import text
from bandlab.io.tables.numbers import to_number
from bandlab.io.tables.plain_numbers import plain_numbers

WAVELENGTHS = np.arange(1100, 1148, 2)
SPECTRA = (0.5 + np.random.default_rng(0).normal(0, 0.01, (60, 24)).cumsum(axis=1)).round(5)


@pytest.fixture
def small_blocks(monkeypatch):
    monkeypatch.setattr(text, "_BLOCK", 700)


@given(
    st.lists(st.text("0123456789.,+-eE x", max_size=8) | st.floats().map(repr), max_size=20),
    st.sampled_from(".,"),
)
def test_converting_in_bulk_never_contradicts_converting_one_cell(cells, decimal):
    for cell, number in zip(cells, plain_numbers(pa.array(cells, "str"), decimal), strict=True):
        assert not math.isfinite(number) or number == to_number(cell, decimal)


@given(st.lists(st.floats(-1e300, 1e14), min_size=1, max_size=20))
def test_no_digit_is_lost(numbers):
    assert plain_numbers(pa.array(map(repr, numbers)), ".").tolist() == numbers


NAMES = {
    "codes": [f"{number:03}" for number in range(70, 130)],
    "dates": [f"2020-{1 + number % 12:02}-{1 + number // 12:02}" for number in range(60)],
    "quotes": [f'lot {number}, "new"' for number in range(60)],
    "line breaks": [f"lot\n{number}" for number in range(60)],
    "accents at the end": [*(f"lot {number}" for number in range(59)), "Müller"],
}


@pytest.mark.parametrize("names", NAMES)
@pytest.mark.parametrize(
    "options",
    [
        {},
        {"sep": ";", "decimal": ",", "encoding": "cp1252"},
        {"quoting": 1},
        {"encoding": "utf-16"},
    ],
)
def test_a_file_of_many_blocks(tmp_path, small_blocks, names, options):
    values = np.where(SPECTRA[41, 7] == SPECTRA, np.nan, SPECTRA)
    frame = pd.DataFrame(values, pd.Index(NAMES[names], name="ID"), WAVELENGTHS)
    frame.to_csv(tmp_path / "a.csv", na_rep="NA", **options)
    data = bl.open_data(tmp_path / "a.csv")
    np.testing.assert_array_equal(data.spectra, values)
    assert data["sample"].values.tolist() == NAMES[names]


def test_a_long_table_keeps_each_sample_whole(tmp_path, small_blocks):
    frame = pd.DataFrame(SPECTRA, [f"S{number}" for number in range(60)], WAVELENGTHS)
    frame.stack().rename_axis(["Sample", "Wavelength"]).rename("Value").to_csv(tmp_path / "a.csv")
    np.testing.assert_array_equal(bl.open_data(tmp_path / "a.csv").spectra, SPECTRA)


@pytest.mark.parametrize(
    ("fault", "message"),
    [(",0.4", "row 53, column 25 stands"), (',"0.4', "row 53 opens a quote"), ("x", "row 53, col")],
)
def test_a_fault_in_a_late_block_is_placed(tmp_path, small_blocks, fault, message):
    lines = ["", *pd.DataFrame(SPECTRA, columns=WAVELENGTHS).to_csv(index=False).splitlines()]
    lines[52] += fault
    (tmp_path / "a.csv").write_text("\n".join(lines))
    with pytest.raises(bl.BandlabError, match=message):
        bl.open_data(tmp_path / "a.csv")


def export(number, unit="nm", axis=WAVELENGTHS, sep="\t"):
    rows = [f"{place}{sep}{value}" for place, value in zip(axis, SPECTRA[number], strict=True)]
    settings = [f"Date: 2020-01-{number + 1:02}", f"X Units: {unit}", f"Scans{sep}{16 + number}"]
    return "\n".join([*settings, f"Wavelength{sep}leaf {number}", *rows])


def open_folder(folder, texts):
    for number, content in enumerate(texts):
        (folder / f"{number}.txt").write_text(content)
    return bl.open_data(folder)


def test_a_folder_reads_like_its_files(tmp_path):
    texts = [export(0), export(1), export(2, sep=";"), export(3, sep=";"), "Title\n" + export(4)]
    data = open_folder(tmp_path, texts)
    singles = [bl.open_data(tmp_path / f"{number}.txt").spectra for number in range(5)]
    np.testing.assert_array_equal(data.spectra, SPECTRA[:5])
    assert data["sample"].values.tolist() == [each["sample"].item() for each in singles]
    xr.testing.assert_identical(data.wavelength.variable, singles[0].wavelength.variable)


@pytest.mark.parametrize("change", [{"unit": "cm-1"}, {"axis": WAVELENGTHS + 1}])
def test_a_later_file_on_another_axis_is_refused(tmp_path, change):
    with pytest.raises(bl.BandlabError, match=r"2\.txt: its 24 bands are not"):
        open_folder(tmp_path, [export(0), export(1), export(2, **change)])
