"""Comparison, bandlab select and the workbench."""

import subprocess
import sys
import tempfile
import time
from functools import partial

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, KFold, StratifiedGroupKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.utils import resample

import bandlab as bl
from bandlab.evaluation import RandomSplits, holdout, make_splits, predict_map
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import mixtures

once = partial(seconds, repeats=1, warm=False)
BY_HAND = "scikit-learn by hand, on every core"


def svm(*before):
    return make_pipeline(*before, StandardScaler(), SVC(C=100))


def tuned_pls(*before):
    return make_pipeline(*before, GridSearchCV(PLSRegression(), {"n_components": range(1, 21)}))


def thinned(splits):
    """As many samples as compare takes."""
    take = partial(resample, replace=False, random_state=0)
    return [
        (take(train, n_samples=min(len(train), 3000)), take(test, n_samples=min(len(test), 10_000)))
        for train, test in splits
    ]


def fields(side):
    """A synthetic scene of 40 classes in 25-pixel fields, all of it labelled."""
    rng = np.random.default_rng(0)
    labels = rng.integers(40, size=(-(-side // 25),) * 2).repeat(25, 0).repeat(25, 1)[:side, :side]
    means = rng.normal(size=(40, 50)).astype(np.float32)
    values = means[labels] + rng.standard_normal((side, side, 50), dtype=np.float32)
    return bl.make_dataset(values, target=labels + 1)


def table(*shape):
    spectra, amount = mixtures(*shape)
    return bl.make_dataset(spectra, target=amount)


def bench_compare():
    scene = bl.datasets.load("indian_pines")
    X, y = scene.spectra.values.reshape(-1, 200), scene.target.values.ravel()
    splits = [tuple(map(np.flatnonzero, each)) for each in make_splits(scene, RandomSplits(2))]
    # So that neither side is timed while it imports, or starts its workers.
    bl.compare(table(40, 30), bl.FCMBS(), 2, cv=2)
    cross_val_score(svm(bl.FCMBS(2)), X, y, cv=[(a, b[:9]) for a, b in splits], n_jobs=-1)

    def by_hand():
        for before in ([bl.FCMBS(10)], [bl.EvenSpacing(10)], [bl.RandomBands(10)], []):
            cross_val_score(svm(*before), X, y, cv=splits, n_jobs=-1)

    compare = partial(bl.compare, scene, bl.FCMBS(), 10, cv=RandomSplits(2), n_jobs=-1)
    ours, theirs = race(compare, by_hand, 2, warm=False)
    note = "Both spend most of their time in the same SVMs."
    yield Row("compare: Indian Pines, FCMBS and baselines", ours, BY_HAND, theirs, note=note)


def bench_a_million_pixels():
    scene = fields(1000)
    X, y = scene.spectra.values.reshape(-1, 50), scene.target.values.ravel()

    def by_hand():
        rows, columns = np.indices((1000, 1000)) // 100
        blocks = StratifiedGroupKFold(5).split(X, y, (10 * rows + columns).ravel())
        cross_val_score(svm(bl.FCMBS(10)), X, y, cv=thinned(blocks), n_jobs=-1)

    def compare(data, model="svm"):
        options = {"estimator": model, "baselines": False, "n_jobs": -1}
        return once(lambda: bl.compare(data, bl.FCMBS(), 10, **options))

    job, ours = "compare: a million labelled pixels, 40 classes (synthetic)", compare(scene)
    yield Row(job, ours, BY_HAND, once(by_hand), note="By hand, there is no gap between blocks.")
    large, small = compare(scene, "gda"), compare(fields(316), "gda")
    yield Row("The same with a Gaussian model", large, "ten times a tenth of it", 10 * small)

    run, corner = holdout(fields(200), bl.EvenSpacing(10)), scene.isel(y=slice(10))
    pixels = corner.spectra.values.reshape(-1, 50)[:, run.bands]
    ours = once(lambda: predict_map(run, corner, n_jobs=-1))
    theirs = once(lambda: run.model.predict(pixels))
    yield Row("A map of 10,000 pixels, 40 classes (synthetic)", ours, "SVC.predict", theirs, 2)


def bench_quantities():
    for n_samples, name in ((20_000, "20,000"), (60, "60")):
        data = table(n_samples, 2151)
        X, y = data.spectra.values, data.target.values
        folds = thinned(KFold(2, shuffle=True, random_state=0).split(X))
        model = tuned_pls(bl.EvenSpacing(50))
        ours, theirs = race(
            partial(bl.compare, data, bl.EvenSpacing(), 50, cv=2, baselines=False, n_jobs=-1),
            partial(cross_val_score, model, X, y, cv=folds, n_jobs=-1),
            3,
            warm=False,
        )
        job = f"compare: {name} spectra × 2,151 bands, 50 chosen, tuned PLS (synthetic)"
        yield Row(job, ours, BY_HAND, theirs, 2)


def bench_the_analysts_job():
    scene = bl.datasets.load("indian_pines")
    labelled = scene.target.notnull().values
    X, y = scene.spectra.values[labelled], scene.target.values[labelled]
    rows = resample(np.arange(len(y)), replace=False, n_samples=2048, stratify=y, random_state=0)
    subset = X[rows][:, 20::40]
    one = seconds(lambda: cross_val_score(svm(), subset, y[rows], cv=4, n_jobs=-1), repeats=2)
    forward = sum(range(191, 201)) * one
    peer = "SequentialFeatureSelector"
    note = "The peer's time is estimated from one subset's, on as many pixels as ours searches on."

    workbench = bl.dashboards.workbench()

    def first_bands():
        workbench.run()
        while "chose" not in workbench.results.invitation.text:
            assert not workbench.worker.message.text, workbench.worker.message.text
            time.sleep(0.02)

    job = "The workbench: from Find bands to ten bands of Indian Pines"
    yield Row(job, once(first_bands), peer, forward, 10, note=note)
    workbench.worker.stop()
    workbench.wait()

    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "bandlab", "select", "indian_pines", "--bands", "10"]
        ours = once(lambda: subprocess.run(command, cwd=folder, check=True, capture_output=True))
    job, peer = "bandlab select indian_pines --bands 10", f"{peer} in five splits and on all"
    yield Row(job, ours, peer, 6 * forward, 10, note=note)
