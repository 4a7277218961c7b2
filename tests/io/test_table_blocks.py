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


def test_a_folder_whose_files_differ_in_their_decimal_mark(tmp_path):
    values = np.array([4000 * SPECTRA[0], np.linspace(0.9, 1.137, 24)]).round(3)
    spellings = [(f"{v:,}" for v in values[0]), (str(v).replace(".", ",") for v in values[1])]
    texts = [pd.Series(list(each), WAVELENGTHS, name="leaf") for each in spellings]
    data = open_folder(tmp_path, [each.to_csv(sep="\t", index_label="nm") for each in texts])
    np.testing.assert_array_equal(data.spectra, values)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    ("sep", "early", "late", "values"),
    [("\t", "0", "0,25\t1,125", [0, 0.25, 1.125]), (";", "1,125", "1,125.5;7", [1125, 1125.5, 7])],
)
def test_only_late_rows_show_the_decimal_mark(
    tmp_path, small_blocks, encoding, sep, early, late, values
):
    rows = ["400 nm" + sep + "500 nm", *[early + sep + early] * 300, *[late] * 300]
    (tmp_path / "a.csv").write_text("\n".join(rows), encoding)
    spectra = bl.open_data(tmp_path / "a.csv").spectra.values
    assert [spectra[0, 0], *spectra[-1]] == values


@pytest.mark.parametrize("order", [1, -1])
def test_ids_keep_their_spelling_in_a_block_with_no_word(tmp_path, small_blocks, order):
    names = [f"{lot}.{number}" for lot in "1b" for number in range(1, 31)][::order]
    pd.DataFrame(SPECTRA, pd.Index(names, name="ID"), WAVELENGTHS).to_csv(tmp_path / "a.csv")
    assert bl.open_data(tmp_path / "a.csv")["sample"].values.tolist() == names


def test_padded_settings_in_a_short_last_block(tmp_path, monkeypatch):
    table = pd.DataFrame(SPECTRA, columns=WAVELENGTHS).to_csv(index=False, lineterminator="\n")
    monkeypatch.setattr(text, "_BLOCK", len(table) - 1)
    (tmp_path / "a.csv").write_text(table + "Operator\0\0\0\0\n")
    np.testing.assert_array_equal(bl.open_data(tmp_path / "a.csv").spectra, SPECTRA)


@pytest.mark.parametrize("turned", [False, True])
def test_an_axis_with_three_decimals_after_a_comma(tmp_path, turned):
    axis = (1.005 + 0.01 * np.arange(24)).round(3)
    frame = pd.DataFrame(SPECTRA[:3], list("abc"), [f"{v:.3f}".replace(".", ",") for v in axis])
    frame = frame.T if turned else frame
    table = frame.to_csv(sep=";", decimal=",", index_label="Wavelength (um)")
    (tmp_path / "a.csv").write_text("Title" + ";" * frame.shape[1] + "\n" + table)
    np.testing.assert_allclose(bl.open_data(tmp_path / "a.csv").wavelength, 1000 * axis)
