"""Made-up spectra, laid out as instruments and analysis programs export them."""

from itertools import groupby, pairwise

import numpy as np
import pandas as pd
import pytest

import bandlab as bl

AXIS = np.arange(1100, 1220, 2.0)
WAVENUMBERS = (1e7 / AXIS).round(4)
_RNG = np.random.default_rng(0)
SPECTRA = (
    0.5 + 0.1 * np.sin(AXIS / 9) + _RNG.normal(0, 0.05, (12, 1)) + _RNG.normal(0, 2e-4, (12, 60))
).round(5)
PROTEIN = _RNG.uniform(9, 15, 12).round(2)
IDS = [f"S{number}" for number in range(12)]
A, B, C = SPECTRA[:3]


def line(*cells, sep="\t"):
    return sep.join(map(str, cells)) + "\n"


def columns(*lists, sep="\t"):
    return "".join(line(*cells, sep=sep) for cells in zip(*lists, strict=True))


def wide(header="{1:g}", spectra=SPECTRA, axis=AXIS):
    names = [header.format(*pair) for pair in enumerate(axis, 1)]
    about = pd.DataFrame({"ID": IDS, "Protein": PROTEIN})
    return pd.concat([about, pd.DataFrame(spectra, columns=names)], axis=1)


def tall(title="Wavelength", axis=AXIS):
    return pd.DataFrame(SPECTRA.T, pd.Index(axis, name=title), IDS)


def sed(reflectance):
    return (
        "Version: 2.2\nTemperature (C): 25.1,8.9,-5.2,25.3\nWavelength Range: 350,2500\nData:\n"
        "Wvl\tRad. (Ref.)\tRad. (Target)\tReflect. %\n" + columns(AXIS, B, C, reflectance)
    )


def sig(reflectance):
    return (
        "/*** Spectra Vista SIG Data ***/\nintegration= 330.0, 30.0, 10.0, 1000.0, 40.0, 10.0\n"
        "scan coadds= 6, 53, 140, 2, 41, 140\nunits= Radiance, Radiance\ndata= \n"
    ) + columns(AXIS, B, C, reflectance, sep="  ")


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        files = content if isinstance(content, dict) else {"export.txt": content}
        for name, text in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(text.encode() if isinstance(text, str) else text)
        return bl.open_data(tmp_path if files is content else tmp_path / "export.txt", **options)

    return read


NM, PER_CM, BARE = (AXIS, "nm"), (WAVENUMBERS, "cm-1"), (AXIS, "unknown")
EXPORTS = {
    "OPUS table": (columns(AXIS, *SPECTRA), SPECTRA, BARE),
    "OMNIC with a gap": (columns(AXIS, ["#NaN", *A[1:]], sep=","), [[np.nan, *A[1:]]], BARE),
    "PerkinElmer": (
        "PE IR ASCII\n-1\n#GR\nCM-1\n%T\n0.2\n#DATA\n" + columns(WAVENUMBERS, A),
        [A],
        PER_CM,
    ),
    "Shimadzu": ("##TITLE=a\n##XUNITS=1/CM\n##YUNITS=%T\n" + columns(WAVENUMBERS, A), [A], PER_CM),
    "JASCO": (
        "XUNITS\tNANOMETERS\nYUNITS\tABSORBANCE\nFIRSTX\t1100\nXYDATA\n"
        + columns(AXIS, A)
        + "\n[Comments]\nAccumulation\t16\nResolution\t4 cm-1\n",
        [A],
        NM,
    ),
    "Ocean": (
        "Spectra Averaged: 5 (USB1)\n>>>>>Begin Processed Spectral Data<<<<<\n"
        + columns(AXIS, A).replace(".", ",")
        + ">>>>>End Processed Spectral Data<<<<<\n",
        [A],
        BARE,
    ),
    "Ocean time series": (
        line("", "", *AXIS)
        + columns(["10:00"] * 12, 1577872800123 + np.arange(12) * 50, *SPECTRA.T),
        SPECTRA,
        BARE,
    ),
    "ASD": (
        "Text conversion\n\0\0\0\nxmin = 350 xmax= 2500\n" + tall().to_csv(sep="\t"),
        SPECTRA,
        BARE,
    ),
    "Spectra Vista": (sig(A), [B, C, A], BARE),
    "Renishaw map": (
        "#X\t\t#Wave\t\t#Intensity\n"
        + "".join(columns([x * 1.5] * 60, AXIS, y) for x, y in enumerate(SPECTRA)),
        SPECTRA,
        BARE,
    ),
    "Horiba map": (
        "#Laser wavelength (nm)=\t785\n#AxisUnit[1]=1/cm\n"
        + line("", "", *WAVENUMBERS)
        + columns(PROTEIN, PROTEIN, *SPECTRA.T),
        SPECTRA,
        PER_CM,
    ),
    "ECOSTRESS": (
        "Particle Size: 0-45 um\nX Units: Wavelength (micrometers)\nNumber of X Values: 60\n"
        + columns(AXIS / 1000, A),
        [A],
        NM,
    ),
    "USGS flag": (columns(AXIS, [*A[:-1], -1.23e34]), [[*A[:-1], np.nan]], BARE),
    "flag of nines": (columns(AXIS, [*A[:-1], -9999]), [[*A[:-1], np.nan]], BARE),
    "nines among their like": (
        columns(AXIS, [*-A[1:] * 1e4, -9999]),
        [[*-A[1:] * 1e4, -9999]],
        BARE,
    ),
    "NumPy": ("# wavelength a b\n" + columns(AXIS, A, B, sep=" "), [A, B], BARE),
    "MATLAB corner": (line(0, *AXIS) + columns(PROTEIN, *SPECTRA.T), SPECTRA, BARE),
    "Unscrambler": (
        line("", "", *range(1, 62))
        + line("", "", "Protein", *AXIS)
        + columns(range(1, 13), IDS, PROTEIN, *SPECTRA.T),
        SPECTRA,
        BARE,
    ),
    "wavenumber title": (tall("Wavenumber (cm-1)", WAVENUMBERS).to_csv(), SPECTRA, PER_CM),
    "Windows micrometres": (tall("(µm)", AXIS / 1000).to_csv().encode("cp1252"), SPECTRA, NM),
    "second axis and widths": (
        tall("nm").assign(**{"Wavenumber (cm-1)": WAVENUMBERS, "FWHM": 10}).to_csv(),
        SPECTRA,
        NM,
    ),
    "row of units": (
        wide().to_csv(index=False).replace("\n", "\n,%" + ",nm" * 60 + "\n", 1),
        SPECTRA,
        NM,
    ),
    "blanked bands": (
        tall().drop([1150, 1152]).reindex(tall().index).to_csv(),
        np.where(np.isin(AXIS, [1150, 1152]), np.nan, SPECTRA),
        BARE,
    ),
    "steps of one": (tall(axis=AXIS / 2).to_csv(header=False), SPECTRA, (AXIS / 2, "unknown")),
    "a sample called Max": (wide().replace("S11", "Max").to_csv(index=False), SPECTRA, BARE),
    "totals": (
        wide().to_csv(index=False)
        + line("Sum", 1, *SPECTRA.sum(0), sep=",")
        + line("Max", 1, *SPECTRA.max(0), sep=","),
        SPECTRA,
        BARE,
    ),
    "turned by R": (tall(None).rename("X{:g}".format).to_csv(), SPECTRA, BARE),
    "turned by pandas": (wide().T.to_csv(header=False), SPECTRA, BARE),
    "each line in one cell": (
        "".join(f'"{row}"\n' for row in wide().to_csv().split()),
        SPECTRA,
        BARE,
    ),
    **{
        header: (wide(header).to_csv(), SPECTRA, axis)
        for axis, headers in (
            (BARE, ["NIR.{1:g}", "x{1:g}_0", "d1_{1:g}", "log(1/R) {1:g}", "B{0}_{1:g}"]),
            (NM, ["X{1:g}.nm", "Band {0} ({1:g} nm)", "Wavenumber {1:g} nm"]),
        )
        for header in headers
    },
}


@pytest.mark.parametrize("name", EXPORTS)
def test_an_export_reads_with_no_options(read, name):
    content, spectra, (axis, unit) = EXPORTS[name]
    data = read(content)
    np.testing.assert_allclose(data.spectra, spectra, strict=True)
    np.testing.assert_allclose(data.wavelength, axis)
    assert data.wavelength.units == unit


def test_pairs_of_columns_keep_their_names(read):
    pairs = columns(AXIS, A, AXIS, B, [""] * 60, sep=",")
    data = read(f"oat,,rye,,\n{'Wavelength (nm),Abs,' * 2}\n{pairs}\noat,\nScan rate,600\n")
    np.testing.assert_array_equal(data.spectra, [A, B])
    assert data["sample"].values.tolist() == ["oat", "rye"]


@pytest.mark.parametrize(
    "content", [columns(*SPECTRA), tall().to_csv(index=False), tall(None, range(60)).to_csv()]
)
def test_spectra_in_columns_with_no_axis_ask_for_the_direction(read, content):
    with pytest.raises(bl.BandlabError, match="--samples-in columns"):
        read(content)
    data = read(content, samples_in="columns")
    np.testing.assert_array_equal(data.spectra, SPECTRA)
    assert "wavelength" not in data.coords


def test_a_column_of_band_numbers_shows_the_direction(read):
    np.testing.assert_array_equal(read(tall("Band", range(1, 61)).to_csv()).spectra, SPECTRA)


@pytest.mark.parametrize("again", ["{1:g}", "{1:g}.1"])
def test_two_sets_side_by_side_ask_which(read, again):
    content = pd.concat([wide(), wide(again, 2 * SPECTRA).iloc[:, 2:]], axis=1).to_csv(index=False)
    with pytest.raises(bl.BandlabError, match=r'--band-columns "column 3\.\.column 62"'):
        read(content)
    np.testing.assert_array_equal(
        read(content, band_columns="column 3..column 62").spectra, SPECTRA
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (wide().to_csv() + wide(axis=AXIS + 1).to_csv(), "different wavelengths .see row 14"),
        (columns(AXIS, A, AXIS + 1, B), "different wavelengths"),
        (columns(AXIS, A) + columns(AXIS, B), "begin again in row 61"),
        (wide().to_csv().replace(str(A[3]), "0.5\0\0"), "where a number should be"),
        (b"Spectral Data File" + bytes(range(9)) * 50, "export an instrument's own file"),
    ],
    ids=range(5),
)
def test_what_is_no_one_table_is_refused(read, content, message):
    with pytest.raises(bl.BandlabError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("write", "suffix", "signal"), [(sed, "sed", "Reflect. %"), (sig, "sig", "column 4")]
)
def test_a_folder_with_several_signals_a_file_asks_which(read, write, suffix, signal):
    files = {f"leaf{n}.{suffix}": write(spectrum) for n, spectrum in enumerate(SPECTRA[:3])}
    with pytest.raises(bl.BandlabError, match=f'--variable "{signal}"'):
        read(files)
    data = read(files, variable=signal)
    np.testing.assert_array_equal(data.spectra, SPECTRA[:3])
    assert data["sample"].values.tolist() == list(files)
    assert read(files, samples_in="columns").sizes["sample"] == 9


def test_two_detectors_ask_and_can_be_joined(read):
    content = wide("NIR_{1:g}").to_csv(index=False).replace("NIR", "VIS", 10)
    with pytest.raises(bl.BandlabError, match="two series"):
        read(content)
    np.testing.assert_array_equal(read(content, band_columns="VIS_1100..last").wavelength, AXIS)


def test_sentinel_keeps_its_band_8a(read):
    names = ["B2", "B3", "B4", "B8", "B8A", "B11"]
    data = read(line("yield", *names) + columns(PROTEIN, *SPECTRA.T[:6]))
    assert data.band_name.values.tolist() == names


def test_subfolders_can_be_the_classes(read):
    names = ["oat/1.csv", "oat/2.csv", "rye/1.csv"]
    files = {name: columns(AXIS, y) for name, y in zip(names, SPECTRA, strict=False)}
    data = read(files | {"README.txt": "Scans of 2020"}, target="folder")
    np.testing.assert_array_equal(data.spectra, SPECTRA[:3])
    assert data.target.values.tolist() == ["oat", "oat", "rye"]


def test_the_same_numbers_in_another_unit_are_another_axis(read):
    with pytest.raises(bl.BandlabError, match=r"^b\.csv: .*not the 60"):
        read({"a.csv": "nm\tA\n" + columns(AXIS, A), "b.csv": "cm-1\tA\n" + columns(AXIS, A)})


def test_two_spellings_of_a_label(read):
    content = wide().assign(Variety=["Durum", "durum.", "Spelt"] * 4).to_csv()
    assert set(read(content, groups="Variety").groups.values) == {"Durum", "Spelt"}
    with pytest.raises(bl.BandlabError, match=r"both 'Durum' and 'durum\.'.*--kind classes"):
        read(content, target="Variety")
    assert len(set(read(content, target="Variety", kind="classes").target.values)) == 3


@pytest.mark.parametrize("encoding", ["utf-8", "gbk", "utf-16"])
def test_a_few_letters_among_many_numbers_keep_their_encoding(read, encoding):
    data = read(wide().to_csv(index=False).replace("S7", "ééy").encode(encoding))
    assert data["sample"][7] == "ééy"


def test_a_large_table_with_a_word_far_down(read):
    values = np.random.default_rng(1).normal(size=(3500, 60))
    table = pd.DataFrame(values, columns=AXIS).astype(object)
    table.iat[3000, 30], values[3000, 30] = "n.d.", np.nan
    np.testing.assert_allclose(read(table.to_csv()).spectra, values, rtol=1e-15, atol=1e-16)


def _letter(number, positive, negative=""):
    digits = str(abs(number))
    return (positive if number >= 0 else negative)[int(digits[0])] + digits[1:]


def _squeezed(values):
    return [_letter(value, "@ABCDEFGHI", " abcdefghi") for value in values]


def _differences(values):
    return [_letter(b - a, "%JKLMNOPQR", " jklmnopqr") for a, b in pairwise(values)]


def _repeats(tokens):
    runs = [(token, len([*run])) for token, run in groupby(tokens)]
    return "".join(token + (_letter(n, " STUVWXYZs") if n > 1 else "") for token, n in runs)


# Each takes a line's 15 values, and the first of the next line.
COMPRESSIONS = {
    "AFFN": lambda y: "".join(f" {value:.5E}" for value in y[:15]),
    "commas": lambda y: "".join(f",{value}" for value in y[:15]),
    "PAC": lambda y: "".join(f"{value:+}" for value in y[:15]),
    "SQZ": lambda y: "".join(_squeezed(y[:15])),
    "SQZDUP": lambda y: _repeats(_squeezed(y[:15])),
    "DIF": lambda y: "".join(_squeezed(y[:1]) + _differences(y)),
    "DIFDUP": lambda y: " " + _repeats(_squeezed(y[:1]) + _differences(y)),
}


def jcamp(rows, n_points):
    return (
        f"##TITLE=a\n##JCAMP-DX=4.24\n##FIRSTX=1000\n##LASTX={999 + n_points}\n"
        f"##NPOINTS={n_points}\n##XYDATA=(X++(Y..Y))\n{rows}\n##END=\n"
    )


@pytest.mark.parametrize("form", COMPRESSIONS)
def test_every_jcamp_compression(read, form):
    rng = np.random.default_rng(0)
    steps = np.repeat(rng.integers(-600, 600, 90), rng.choice([1, 1, 2, 3, 12], 90))[:91]
    for y in (steps.tolist(), steps.cumsum().tolist()):
        rows = [f"{1000 + at}{COMPRESSIONS[form](y[at : at + 16])}" for at in range(0, 91, 15)]
        assert read(jcamp("\n".join(rows), 91)).spectra.values.tolist() == [y]


def test_signs_part_a_packed_jcamp_table_but_not_an_exponent(read):
    data = read(jcamp("1000-1.5E-1+2e+1?\n1003\t4,5;-.6", 6))
    np.testing.assert_array_equal(data.spectra, [[-0.15, 20, np.nan, 4, 5, -0.6]])


@pytest.mark.parametrize("cell", ["3.04.5", "1_0", "1E", "+", "x"])
def test_a_spoiled_jcamp_number_is_not_read_as_others(read, cell):
    with pytest.raises(bl.BandlabError, match="among its numbers"):
        read(jcamp(f"1000 1 {cell} 2", 4))


def test_a_jcamp_table_by_hand(read):
    data = read(jcamp("1000@JT%jV\n1007b?", 9))
    np.testing.assert_array_equal(data.spectra, [[0, 1, 2, 2, 1, 0, -1, -2, np.nan]])
    with pytest.raises(bl.BandlabError, match="do not advance evenly"):
        read(jcamp("1000 1 2\n1002 3 4\n1100 5 6", 6))
