"""Tables: opening and writing spectra

The spectra are synthetic. pandas is told the layout, checks nothing and labels nothing.
"""

import subprocess
import sys
import tempfile
import tracemalloc
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

import bandlab as bl
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import mixtures


@contextmanager
def table(n_samples, n_bands):
    """A CSV file of smooth spectra with an id and a target; 200 distinct rows, repeated."""
    spectra = 0.5 + mixtures(min(n_samples, 200), n_bands)[0] / 5000
    lines = [",".join(f"{value:.6f}" for value in row) for row in spectra]
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "spectra.csv")
        with path.open("w") as file:
            file.write("ID,Protein," + ",".join(map(str, range(350, 350 + n_bands))) + "\n")
            for row in range(n_samples):
                file.write(f"S{row},{10 + row % 97 / 10},{lines[row % len(lines)]}\n")
        yield path


def ours(path):
    return bl.open_data(path, target="Protein")


def theirs(path, read=pd.read_csv):
    return np.ascontiguousarray(read(path).iloc[:, 2:])


def peak_megabytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def with_numpy(path, n_bands):
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(1, n_bands + 2))


def bench_csv():
    times = {}
    for shape, repeats in {
        (200, 700): 9,
        (50, 20_000): 2,
        (2_000, 2151): 4,
        (20_000, 2151): 2,
        (200_000, 10): 4,
    }.items():
        job = "Open a CSV of {:,} × {:,}".format(*shape)
        with table(*shape) as path:
            times[shape], peer = race(partial(ours, path), partial(theirs, path), repeats, False)
            yield Row(job, times[shape], "pandas", peer, 2)
            plainly = seconds(partial(with_numpy, path, shape[1]), -(-repeats // 2), warm=False)
            yield Row(job, times[shape], "`np.loadtxt`, without the ids", plainly)
    large, small = times[20_000, 2151], times[2_000, 2151]
    yield Row("Open ten times the rows", large, "ten small files", 10 * small, 0.8)


def bench_memory():
    with table(5_000, 2151) as path:
        used = [peak_megabytes(partial(read, path)) for read in (ours, theirs)]
    yield Row("Memory to open a CSV of 5,000 × 2,151", used[0], "pandas", used[1], unit="MB")


def bench_excel():
    with table(200, 700) as path:
        pd.read_csv(path).to_excel(book := path.with_suffix(".xlsx"), index=False)
        for engine, repeats, aim in (("openpyxl", 1, 2), ("calamine", 5, 1)):
            read = partial(theirs, book, partial(pd.read_excel, engine=engine))
            took, peer = race(partial(ours, book), read, repeats)
            yield Row("Open a workbook of 200 × 700", took, f"pandas with {engine}", peer, aim)


def as_csv(spectrum):
    return "nm,Absorbance\n" + "".join(f"{350 + at},{y:.6f}\n" for at, y in enumerate(spectrum))


def as_jcamp(spectrum):
    labels = "TITLE=leaf JCAMP-DX=4.24 XUNITS=NANOMETERS FIRSTX=350 LASTX=2500 NPOINTS=2151"
    header = [f"##{label}" for label in (*labels.split(), "XYDATA=(X++(Y..Y))")]
    rows = np.c_[np.arange(350, 2501, 9), spectrum.reshape(-1, 9)]
    return "\n".join([*header, *(" ".join(f"{y:.6g}" for y in row) for row in rows), "##END="])


def bench_folders():
    spectra = 0.5 + mixtures(200, 2151)[0] / 5000
    for suffix, as_text, peer, read in (
        ("csv", as_csv, "pandas", lambda file: pd.read_csv(file).iloc[:, 1]),
        ("jdx", as_jcamp, "`np.loadtxt`", lambda file: np.loadtxt(file)[:, 1:].ravel()),
    ):
        with tempfile.TemporaryDirectory() as folder:
            files = [Path(folder, f"scan{number}.{suffix}") for number in range(len(spectra))]
            for file, spectrum in zip(files, spectra, strict=True):
                file.write_text(as_text(spectrum))
            took, plainly = race(
                partial(bl.open_data, folder),
                lambda read=read, files=files: np.array(list(map(read, files))),
                3,
            )
        yield Row(f"Open a folder of 200 spectra, one a .{suffix} file", took, peer, plainly)


def bench_writing():
    with table(500, 2151) as path:
        data, frame, out = ours(path), pd.read_csv(path), path.with_stem("out")
        took = seconds(partial(bl.save_data, data, out), 2, warm=False)
        peer = seconds(partial(frame.to_csv, out, index=False), 2, warm=False)
    yield Row("Write a CSV of 500 × 2,151", took, "pandas", peer)


def bench_command():
    script = (
        "import sys, pandas, xarray; xarray.DataArray(pandas.read_csv(sys.argv[1], index_col=0))"
    )
    with table(200, 700) as path:
        run = partial(subprocess.run, check=True, capture_output=True)
        commands = ["-m", "bandlab", "info", "--json"], ["-c", script]
        took, peer = race(*(partial(run, [sys.executable, *words, path]) for words in commands), 3)
    yield Row("bandlab info, from start to end", took, "a script with pandas and xarray", peer)
