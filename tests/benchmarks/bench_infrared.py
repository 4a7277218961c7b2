"""Infrared spectra: the hawks, GA, PSO, CARS and SPA

Searches run on one core. mealpy's final costs for eight of the ten seeds are kept from the first
run on this machine; all times are from this one.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from joblib import Memory
from scipy.linalg import qr
from scipy.signal import savgol_filter
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import KFold, cross_val_predict, cross_val_score, train_test_split
from sklearn.preprocessing import scale
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

import bandlab as bl
from bandlab.papers import ihho
from bandlab.selection.preprocessing import SNV, SavitzkyGolay
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import mixtures

HERE = Path(__file__).parent
KEPT = HERE.parents[1] / ".peers_cache" / version("mealpy") / version("scikit-learn")
SEEDS = range(10)


def table(name):
    """The spectra, and the class numbers or the first quantity."""
    data = bl.datasets.load(name)
    target = data.target.values
    target = target[:, 0] if target.ndim == 2 else np.unique(target, return_inverse=True)[1]
    return data.spectra.values.astype(float), target


def timed_fits(selectors, spectra, target):
    """Each one's time on one core, once the first has been run to warm up."""
    with threadpool_limits(1):
        selectors[0].fit(spectra, target)
        return [seconds(partial(each.fit, spectra, target), 1, warm=False) for each in selectors]


def fresh_error(spectra, target):
    """The RMSE of PLS on folds that neither side searched, with the better of its two scalings."""
    folds = KFold(5, shuffle=True, random_state=99)
    models = (PLSRegression(min(10, spectra.shape[1]), scale=on) for on in (True, False))
    errors = (cross_val_predict(model, spectra, target, cv=folds) - target for model in models)
    return min(np.sqrt(np.mean(each**2)) for each in errors)


def bench_nirs4all():
    from n4m.feature_selection import wrapper

    spectra, casein = table("grain")
    peers = {
        bl.GA: partial(wrapper.GA, population_size=10, n_generations=100),
        bl.PSO: partial(wrapper.PSO, n_swarm=10, n_iterations=100),
        bl.CARS: partial(wrapper.CARS, n_iterations=50),
    }
    for kind, peer in peers.items():
        budget, folds, aim = ("50 runs", 10, 4) if kind is bl.CARS else ("10 × 100", 5, 10)
        sides = (
            [kind(estimator=PLSRegression(10), cv=folds, random_state=seed) for seed in SEEDS],
            [peer(n_components=10, n_folds=folds, seed=seed) for seed in SEEDS],
        )
        times = [np.mean(timed_fits(side, spectra, casein)) for side in sides]
        chosen = [[each.transform(spectra) for each in side] for side in sides]
        errors = [np.mean([fresh_error(bands, casein) for bands in side]) for side in chosen]
        counts = [np.mean([bands.shape[1] for bands in side]) for side in chosen]
        job = f"{kind.__name__} on grain casein, {budget}, 10 components, {folds} folds"
        yield Row(job, times[0], "nirs4all-methods", times[1], aim, note="mean of 10 seeds")
        yield Row(
            f"{kind.__name__}: RMSE of its bands on other folds",
            errors[0],
            "nirs4all-methods",
            errors[1],
            unit="% casein",
            note=f"mean of 10 seeds; {counts[0]:.0f} bands against {counts[1]:.0f}",
        )


def run_mealpy(script, spectra, target, splits, seeds):
    """A row of seconds, cost and evaluations for each seed."""
    one_core = {**os.environ, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
    one_core["TQDM_DISABLE"] = "1"
    with tempfile.TemporaryDirectory() as folder:
        job, (train, test) = Path(folder) / "job.npz", zip(*splits, strict=True)
        np.savez(job, spectra=spectra, target=target, train=train, test=test)
        command = [sys.executable, "-", job, *map(str, seeds)]
        lines = subprocess.check_output(command, input=script, env=one_core).splitlines()
    return np.array([json.loads(line) for line in lines])


def mealpy_runs(*job):
    """The first two seeds' times, and each seed's cost and evaluations.

    Times are always from this run. The other seeds take minutes and never end differently, so
    their results are kept for each version of mealpy and of scikit-learn.
    """
    script = (HERE / "mealpy_hawks.py").read_bytes()
    timed = run_mealpy(script, *job, SEEDS[:2])
    others = Memory(KEPT, verbose=0).cache(run_mealpy)(script, *job, SEEDS[2:])
    return timed[:, 0], *np.vstack([timed, others]).T[1:]


def bench_mealpy():
    for name, label, model, aim in (
        ("grain", "PLS on grain casein", PLSRegression(2), 50),
        ("olive_oil", "SVM on olive oil", SVC(), 15),
        ("strawberry", "SVM on strawberry", SVC(), 6),
    ):
        spectra, target = table(name)
        spectra, rows = scale(spectra), np.arange(len(spectra))
        splits = [train_test_split(rows, test_size=0.3, random_state=seed) for seed in SEEDS]
        times, costs, counts = mealpy_runs(spectra, target, splits)
        peer = "mealpy's HHO with scikit-learn"
        for kind in (bl.HHO, bl.IHHO):
            hunts = [kind(estimator=model, cv=[splits[seed]], random_state=seed) for seed in SEEDS]
            ours = timed_fits(hunts, spectra, target)
            scored = np.mean([hunt.n_evaluations_ for hunt in hunts])
            note = f"mean of 2 seeds; {scored:.0f} subsets against {counts.mean():.0f}"
            job = f"{kind.__name__} with {label}"
            yield Row(f"{job}, 10 × 100", np.mean(ours[:2]), peer, times.mean(), aim, note=note)
            own = np.array([1 - hunt.fitness_ for hunt in hunts])
            error = np.std(own - costs, ddof=1) / np.sqrt(len(SEEDS))
            note = f"mean of 10 seeds; the difference has a standard error of {1e3 * error:.2g} ‰"
            yield Row(
                f"{job}: final cost F", 1e3 * own.mean(), peer, 1e3 * costs.mean(), 1, "‰", note
            )


def synthetic(*shape):
    spectra, target = mixtures(*shape)
    return scale(spectra.astype(float)), target


def bench_untuned_sizes():
    """Ours is a whole short search over the subsets that it met; the peer scores some of those."""
    for label, shape, count, max_iter in (
        ("2,151 bands", (200, 2151), None, 20),
        ("30 spectra of 10,000 bands", (30, 10_000), None, 20),
        ("20,000 spectra", (20_000, 200), None, 20),
        ("50 bands selected", (300, 1000), 50, 20),
        ("40 classes", (600, 100, 40), None, 3),
    ):
        spectra, target = synthetic(*shape)
        model = SVC(C=100) if len(shape) == 3 else PLSRegression(10)
        hunt = bl.IHHO(count, estimator=model, cv=KFold(5), max_iter=max_iter, random_state=0)
        ours = timed_fits([hunt], spectra, target)[0] / hunt.n_evaluations_
        masks = hunt.trace_.masks.values.reshape(-1, shape[1])
        masks = np.random.default_rng(0).choice(masks[masks.sum(axis=1) >= 10], 6)
        with threadpool_limits(1):
            began = time.perf_counter()
            for mask in masks:
                cross_val_score(model, spectra[:, mask], target, cv=KFold(5))
            theirs = (time.perf_counter() - began) / len(masks)
        job = f"IHHO, one subset, {label} (synthetic)"
        yield Row(
            job, 1e3 * ours, "cross_val_score", 1e3 * theirs, 2 if len(shape) == 3 else 10, "ms"
        )


def bench_growth():
    def hunt(n_samples, n_bands):
        selector = bl.IHHO(cv=KFold(5), random_state=0)
        return timed_fits([selector], *synthetic(n_samples, n_bands))[0]

    for more, small, large in (
        ("spectra", (1000, 100), (10_000, 100)),
        ("bands", (100, 215), (100, 2151)),
        ("bands", (1000, 215), (1000, 2151)),
    ):
        peer = "ten times the time of {:,} × {:,}".format(*small)
        yield Row(f"IHHO, ten times the {more} (synthetic)", hunt(*large), peer, 10 * hunt(*small))

    def on_pixels(n_rows):
        spectra, classes = synthetic(n_rows * 1000, 20, 5)
        cube, labels = spectra.reshape(n_rows, 1000, -1), classes.reshape(n_rows, -1)
        return timed_fits([bl.IHHO(5, max_iter=3, random_state=0)], cube, labels)[0]

    job, peer = "IHHO, a million labelled pixels (synthetic)", "ten times the time of 100,000"
    yield Row(job, on_pixels(1000), peer, 10 * on_pixels(100), note="the fitness samples 1,000")


def plain_spa(spectra, target, start, longest):
    """One start's chain by LAPACK, and the cross-validated error of each of its lengths."""
    chain = qr(spectra * (1 + (np.arange(spectra.shape[1]) == start)), mode="r", pivoting=True)[1]
    design, errors = np.column_stack([np.ones(len(target)), spectra[:, chain[:longest]]]), 0
    for train, test in KFold(5).split(design):
        q, r = np.linalg.qr(design[train])
        steps = np.linalg.solve(r.T, design[test].T).T * (target[train] @ q)
        errors += ((steps.cumsum(axis=1) - target[test, None]) ** 2).sum(axis=0)
    return errors


def bench_cars_and_spa():
    from n4m.feature_selection import wrapper

    wide = synthetic(100, 2151)
    sides = (
        bl.CARS(estimator=PLSRegression(10), random_state=0),
        wrapper.CARS(n_components=10, n_folds=10),
    )
    ours, theirs = (timed_fits([side], *wide)[0] for side in sides)
    yield Row("CARS, 2,151 bands (synthetic)", ours, "nirs4all-methods", theirs, 4)
    for label, (spectra, target) in (("grain", table("grain")), ("2,151 bands (synthetic)", wide)):
        ours = min(timed_fits([bl.SPA(random_state=0)] * 2, spectra, target)) / spectra.shape[1]
        with threadpool_limits(1):
            theirs = seconds(partial(plain_spa, scale(spectra), target, 0, 37), 3)
        job = f"SPA, one start and its 37 lengths, {label}"
        yield Row(job, 1e3 * ours, "NumPy and LAPACK", 1e3 * theirs, 2, "ms")


def bench_preprocessing():
    spectra = synthetic(20_000, 200)[0]

    def plain_snv():
        return (spectra - spectra.mean(axis=1, keepdims=True)) / spectra.std(axis=1, keepdims=True)

    for step, peer, plain in (
        (SNV(), "NumPy", plain_snv),
        (SavitzkyGolay(), "SciPy", partial(savgol_filter, spectra, 11, 2, 1, mode="nearest")),
    ):
        ours, theirs = race(partial(step.fit_transform, spectra), plain, 7)
        job = f"{type(step).__name__}, 20,000 spectra (synthetic)"
        yield Row(job, ours, peer, theirs, note="chemotools does the same, after checks")


def bench_dashboard_and_command():
    """Beside scikit-learn scoring as many subsets, estimated from one subset of ten bands."""
    spectra, classes = table("olive_oil")
    one = seconds(partial(cross_val_score, SVC(C=100), scale(spectra[:, ::57]), classes, cv=5), 3)
    peer, data = "cross_val_score on as many subsets, estimated", bl.datasets.load("olive_oil")
    ours = seconds(lambda: ihho.race(data, bl.IHHO(random_state=0))[0].still(), 1)
    scored = [kind(random_state=0).fit(data).n_evaluations_ for kind in (bl.IHHO, bl.HHO)]
    yield Row(
        "The hawks' dashboard on olive oil: two searches and the figure",
        ours,
        peer,
        one * sum(scored),
        10,
    )
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, "-m", "bandlab", "select", "olive_oil", "--method", "IHHO"]
        run = partial(subprocess.run, [*command, "--out", folder], check=True, capture_output=True)
        job, note = (
            "bandlab select olive_oil --method IHHO",
            "six searches, start-up and the report",
        )
        yield Row(job, seconds(run, 1, warm=False), peer, one * 6 * scored[0], 5, note=note)
