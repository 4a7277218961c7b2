"""What bandlab writes, it reads back equal; damage gives only its own errors."""

import csv

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

import bandlab as bl
from bandlab.io.tables.writing import write_csv, write_table

AWKWARD = ["=1+1", "-x", "'@a", "NA", "a,b", 'say "hi"', "two\nlines", "小麦", "a;b", "ID", "R400"]
words = st.sampled_from(AWKWARD) | st.text("abcxyzé", min_size=3, max_size=6)


@st.composite
def tables(draw):
    n_samples, n_bands = draw(st.integers(1, 12)), draw(st.integers(1, 12))

    def each(elements, size=n_samples, unique=False):
        return draw(st.lists(elements, min_size=size, max_size=size, unique=unique))

    numbers = st.floats(-1e12, 1e12)
    values = draw(arrays(float, (n_samples, n_bands), elements=numbers | st.just(np.nan)))
    values[:, 0] = each(numbers)
    options = draw(
        st.sampled_from(
            [
                {},
                {
                    "wavelengths": each(st.floats(0.1, 20_000), n_bands, unique=True),
                    "units": draw(st.sampled_from(["nm", "cm-1", "unknown"])),
                },
                {"band_names": each(words, n_bands, unique=True)},
                {
                    "band_names": each(words, n_bands, unique=True),
                    "band_groups": each(st.sampled_from(["colour", "shape"]), n_bands),
                },
            ]
        )
    )
    several = pd.DataFrame({"fat": each(numbers), "ash (%)": each(numbers)})
    target = draw(st.sampled_from([None, each(words), each(numbers), several]))
    groups = draw(st.sampled_from([None, each(words), each(st.integers(0, 3))]))
    data = bl.make_dataset(values, target=target, groups=groups, **options)
    about = {"sample": each(words, unique=True), "file": each(words), "year": each(numbers)}
    return data.assign_coords(
        {name: ("sample", values) for name, values in about.items() if draw(st.booleans())}
    )


# Shrinking a table that fails takes minutes.
@settings(max_examples=60, phases=[Phase.generate])
@given(data=tables())
def test_a_table_reads_back_equal(tmp_path_factory, data):
    path = tmp_path_factory.getbasetemp() / "written.csv"
    write_table(data, path)
    again = bl.open_data(path)
    xr.testing.assert_equal(again, data)
    if "wavelength" in data.coords:
        assert again.wavelength.units == data.wavelength.units


def test_semicolons_in_names_are_no_delimiter(tmp_path):
    data = bl.make_dataset([[1.5, 2], [3, 4]], band_names=["a;b", "c"], target=["x;y", "z;y"])
    data = data.assign_coords(sample=["oak", "ash"], site=("sample", ["north", "south"]))
    write_table(data, tmp_path / "table.csv")
    xr.testing.assert_equal(bl.open_data(tmp_path / "table.csv"), data)


def test_what_is_known_of_target_and_bands_reads_back(tmp_path):
    data = bl.make_dataset(np.eye(3), wavelengths=[1, 2, 3], good=[1, 0, 1], target=[5, 7, 5])
    for attrs in ({"kind": "quantity"}, {"kind": "classes", "class_values": [5, 7]}):
        names = {"class_names": ["oak", "ash"]} if "class_values" in attrs else {}
        data.target.attrs = attrs | names | {"long_name": "Wood"}
        write_table(data, tmp_path / "table.csv")
        again = bl.open_data(tmp_path / "table.csv")
        xr.testing.assert_equal(again, data)
        assert again.target.attrs == data.target.attrs


def test_the_column_of_the_groups_is_written_once(tmp_path):
    (path := tmp_path / "table.csv").write_text("Lot,900 nm,910 nm\nA,1,2\nA,3,4\n")
    write_table(bl.open_data(path, groups="Lot"), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_text().startswith("groups: Lot,900.0 nm,910.0 nm\nA,1.0,")


def test_no_cell_is_a_formula_and_numbers_stay_numbers(tmp_path):
    frame = pd.DataFrame({"=name": ["=cmd()", " +1", "@a", None], "value": [-1.5, 2, 3, np.nan]})
    write_csv(frame, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(newline="") as file:
        names, values = zip(*csv.reader(file), strict=True)
    assert names == ("'=name", "'=cmd()", "' +1", "'@a", "")
    assert values == ("value", "-1.5", "2.0", "3.0", "")


def test_a_table_is_never_written_over_its_source(tmp_path):
    (path := tmp_path / "table.csv").write_text(content := "ID,900 nm,910 nm\nA,1,2\n")
    with pytest.raises(bl.BandlabError, match="is an input"):
        write_table(bl.open_data(path), path)
    assert path.read_text() == content


ROWS = np.random.default_rng(0).random((6, 10)).round(3)
WHOLE = pd.DataFrame(ROWS, pd.Index(list("ABCDEF"), name="ID"), range(900, 1000, 10))
pieces = st.sampled_from([b"", b",", b";", b'"', b"\n", b"\0", b"\xff", b"x", b"1e999", b" ", b"-"])


@settings(max_examples=150)
@given(
    turned=st.booleans(),
    edits=st.lists(
        st.tuples(st.integers(0, 420), st.integers(0, 400) | st.just(1), pieces), max_size=4
    ),
)
def test_damage_gives_data_or_a_message_of_our_own(tmp_path_factory, turned, edits):
    content = (WHOLE.T.rename_axis("nm") if turned else WHOLE).to_csv().encode()
    for start, length, piece in edits:
        content = content[:start] + piece + content[start + length :]
    (path := tmp_path_factory.getbasetemp() / "damaged.csv").write_bytes(content)
    try:
        assert bl.open_data(path).spectra.size
    except bl.BandlabError as error:
        assert str(error).startswith("damaged.csv: ")
        assert "\n" not in str(error)
        assert "cannot be read" not in str(error)


@given(share=st.floats(0.01, 0.99))
def test_a_workbook_cut_short_is_refused(tmp_path_factory, share):
    path = tmp_path_factory.getbasetemp() / "cut.xlsx"
    WHOLE.to_excel(path)
    path.write_bytes(path.read_bytes()[: int(share * path.stat().st_size)])
    with pytest.raises(bl.BandlabError, match=r"^cut\.xlsx: "):
        bl.open_data(path)
