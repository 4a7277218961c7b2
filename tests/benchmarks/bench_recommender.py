"""BandSelector's errors on untouched samples, and its time beside forward selection."""

import subprocess
import sys
from functools import partial
from itertools import pairwise
from time import perf_counter

import numpy as np
from scipy.stats import gmean
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import KFold, cross_val_score

import bandlab as bl
from bandlab.evaluation import RandomSplits, default_model, make_splits
from tests.benchmarks.harness import Row, seconds
from tests.benchmarks.synthetic import mixtures

AIMS = {"with labels": {5: 77, 10: 82, 16: 83.5}, "with no labels": {5: 73.5, 10: 80, 16: 81.5}}


def errors_of(scene, selectors, counts, **options):
    result = bl.compare(scene, selectors, counts, baselines=False, n_jobs=-1, **options)
    return 100 * (1 - result.score.mean("split"))


def bench_indian_pines():
    scene = bl.datasets.load("indian_pines")
    values, classes = scene.spectra.values, scene.target.values
    splits = make_splits(scene, "random")

    def error_on(bands):
        model, columns = default_model("classes"), values[..., bands]
        scores = [
            model.fit(columns[a], classes[a]).score(columns[b], classes[b]) for a, b in splits
        ]
        return 100 * (1 - np.mean(scores))

    labelled = errors_of(scene, ["BandSelector"], [5, 10, 16], cv=splits).loc["BandSelector"]
    note = "SVM trained on a random 10% of the labelled pixels; mean of 5 splits"
    for kind, aims in AIMS.items():
        for count, aim in aims.items():
            if kind == "with labels":
                error = float(labelled.loc[count])
            else:
                error = error_on(bl.BandSelector(count).fit(scene.spectra).bands_)
            job = f"BandSelector {kind}, {count} bands of Indian Pines, error"
            yield Row(job, error, "our aim", 100 - aim, unit="%", note=note)
    job = "BandSelector, 10 bands of Indian Pines, error"
    yield Row(job, float(labelled.loc[10]), "all 200 bands", error_on(slice(None)), 1, "%", note)


def bench_spatial_blocks():
    scene = bl.datasets.load("indian_pines")
    errors = errors_of(scene, ["BandSelector", "EvenSpacing"], [5, 10], max_train=1027)
    for count in (5, 10):
        ours, even = errors.sel(n_bands=count).values
        job = f"BandSelector, {count} bands of Indian Pines in spatial blocks, error"
        yield Row(job, ours, "even spacing", even, 1, "%", "1,027 training pixels; 5 folds")


def bench_quantities():
    from n4m.feature_selection.wrapper import CARS

    grain = bl.datasets.load("grain")
    tables = [bl.datasets.load("wheat"), *(grain.isel(output=each) for each in range(4))]
    # Its default of 2 components would make a straw man of it.
    rivals = {f"{n} components": CARS(n_components=n, n_folds=5) for n in (10, 15)}
    runs = {name: [] for name in ("ours", *rivals)}
    for table in tables:
        values, target = table.spectra.values, table.target.values
        for train, test in make_splits(table, RandomSplits(5)):
            for name, selector in {"ours": bl.BandSelector(10), **rivals}.items():
                start = perf_counter()
                columns = values[:, selector.fit(values[train], target[train]).get_support()]
                took = perf_counter() - start
                model = default_model("quantity").fit(columns[train], target[train])
                rmse = np.sqrt(np.mean((model.predict(columns[test]) - target[test]) ** 2))
                runs[name].append((rmse, columns.shape[1], took))
    means = {name: gmean(rows) for name, rows in runs.items()}
    for name in rivals:
        yield Row(
            "BandSelector, 10 bands of wheat and of 4 grain targets, RMSE of PLS",
            means["ours"][0],
            f"nirs4all-methods' CARS, {name}",
            means[name][0],
            unit="wt %",
            note=f"geometric mean over 5 splits; CARS keeps {means[name][1]:.0f} bands and takes "
            f"{means[name][2]:.2f} s, BandSelector {means['ours'][2]:.2f} s",
        )


def beside_forward_selection(job, values, target, count):
    """A whole forward selection would take hours, so a few of its equal steps are timed."""
    selector = bl.BandSelector(count, n_jobs=-1)
    ours = seconds(partial(selector.fit, values, target), 1, warm=False)
    table = values.reshape(-1, values.shape[-1])
    model = LinearRegression() if target is None or target.dtype.kind == "f" else None
    truth = table if target is None else target.ravel()
    if model is None:
        model, table, truth = default_model("classes"), table[:2048], truth[:2048]
    columns = table[:, np.linspace(0, table.shape[1] - 1, count // 2).astype(int)]
    one = seconds(partial(cross_val_score, model, columns, truth, cv=KFold(3)), 2, warm=False)
    n_subsets = sum(table.shape[1] - size for size in range(count))
    note = f"the peer's time is that of one 3-fold score × its {n_subsets:,} subsets"
    if len(table) < values[..., 0].size:
        note += ", on the 2,048 samples that BandSelector draws too"
    peer = "scikit-learn forward selection, estimated"
    return Row(f"BandSelector, {job}", ours, peer, one * n_subsets, 10, note=note)


def bench_a_fit():
    scene = bl.datasets.load("indian_pines")
    values, classes = scene.spectra.values, scene.target.values
    tenth, everything = make_splits(scene, "random")[0].train, ~np.isnan(classes)
    small, large = ((values[mask], classes[mask].astype(int)) for mask in (tenth, everything))
    row = beside_forward_selection("10 bands from 1,027 pixels of Indian Pines", *small, 10)
    yield row
    alone = seconds(partial(bl.BandSelector(10).fit, *small), 1, warm=False)
    yield Row("BandSelector, the same on one thread", alone, "our aim", 5)
    grown = seconds(partial(bl.BandSelector(10).fit, *large), 1, warm=False)
    yield Row("BandSelector, ten times the pixels", grown, "linear growth", 10 * alone)
    code = "import bandlab as bl; bl.BandSelector().fit(bl.datasets.load('indian_pines'))"
    fresh = seconds(partial(subprocess.run, [sys.executable, "-c", code], check=True), 1, False)
    job = "BandSelector, Indian Pines with no count given, in a new process"
    yield Row(job, fresh, "our aim", 20, note="imports included")


def bench_sizes():
    values, height = mixtures(20_000, 2151)
    yield beside_forward_selection("synthetic, 20,000 × 2,151, a quantity", values, height, 10)
    yield beside_forward_selection("synthetic, 20,000 × 2,151, no labels", values, None, 10)
    job = "synthetic, 2,151 bands, 40 classes, 50 selected"
    yield beside_forward_selection(job, *mixtures(5000, 2151, 40), 50)
    yield beside_forward_selection("synthetic, 60 × 20,000, a quantity", *mixtures(60, 20_000), 10)
    values, classes = mixtures(10**6, 100, 8)
    cube = values.reshape(1000, 1000, -1), classes.reshape(1000, 1000)
    yield beside_forward_selection("synthetic, a million labelled pixels", *cube, 10)


def bench_stopping():
    moments = [perf_counter()]
    data = mixtures(3000, 2151)
    with bl.watch(lambda *_: moments.append(perf_counter())):
        bl.BandSelector(10).fit(*data)
    longest = max(after - before for before, after in pairwise([*moments, perf_counter()]))
    yield Row("BandSelector, 2,151 bands, longest wait for Stop", longest, "our aim", 1)
