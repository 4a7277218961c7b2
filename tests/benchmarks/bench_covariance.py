"""FCMBS, its rivals, and the searches on JM"""

from functools import partial

import numpy as np
from scipy.stats import entropy, norm
from sklearn.feature_selection import VarianceThreshold

import bandlab as bl
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import mixtures
from tests.references import lapack_order, mean_jm_between_classes, shrunk_gaussians


def from_the_pixels(pixels, count):
    chosen = []
    for _ in range(count):
        others = [band for band in range(pixels.shape[1]) if band not in chosen]
        volumes = [
            np.linalg.slogdet(np.atleast_2d(np.cov(pixels[:, [*chosen, band]], rowvar=False)))[1]
            for band in others
        ]
        chosen.append(others[np.argmax(volumes)])
    return chosen


def bench_fcmbs():
    cube = bl.datasets.load("indian_pines").spectra
    pixels, selector = cube.values.reshape(-1, 200), bl.FCMBS(16)
    job, peer = "FCMBS, 16 bands of Indian Pines", "`np.cov` + `dpstrf`"
    ours, theirs = race(lambda: selector.fit(cube), lambda: lapack_order(pixels))
    yield Row(job, ours, peer, theirs, 1.5)
    assert from_the_pixels(pixels, 4) == selector.bands_[:4].tolist()
    slow = seconds(lambda: from_the_pixels(pixels, 16), 1, warm=False)
    yield Row(job, ours, "each candidate's covariance from the pixels", slow, 40)
    for shape in [(100, 2151), (20_000, 2151), (100_000, 200), (1_000_000, 200)]:
        spectra = mixtures(*shape)[0]
        sides = partial(bl.FCMBS(50).fit, spectra), partial(lapack_order, spectra)
        ours, theirs = race(*sides, 3, warm=False)
        yield Row("FCMBS, 50 bands of {:,} × {:,} (synthetic)".format(*shape), ours, peer, theirs)


def divergences(pixels):
    scores = []
    for band in pixels.T:
        counts, edges = np.histogram(band, 256)
        bell = np.diff(norm.cdf(edges, band.mean(), band.std())) + 1e-12
        scores.append(entropy(counts + 1e-12, bell) + entropy(bell, counts + 1e-12))
    return np.argsort(scores)


def by_determinants(pixels, count):
    covariance, chosen = np.cov(pixels, rowvar=False), []
    for _ in range(count):
        subsets = [[*chosen, band] for band in range(len(covariance)) if band not in chosen]
        chosen = max(subsets, key=lambda each: np.linalg.det(covariance[np.ix_(each, each)]))
    return chosen


def bench_rivals():
    cube = bl.datasets.load("indian_pines").spectra
    pixels, cheapest = cube.values.reshape(-1, 200), "scikit-learn's `VarianceThreshold`"
    for selector, peer, plainly in [
        (bl.MEV(16), "`np.cov` + a `det` for each candidate", lambda: by_determinants(pixels, 16)),
        (bl.MVPCA(16), "`np.var` + `argsort`", lambda: pixels.var(axis=0).argsort()),
        (bl.IDBS(16), "`np.histogram` + `entropy` for each band", lambda: divergences(pixels)),
        (bl.EvenSpacing(16), cheapest, lambda: VarianceThreshold().fit(pixels)),
        (bl.RandomBands(16), cheapest, lambda: VarianceThreshold().fit(pixels)),
    ]:
        job = f"{type(selector).__name__}, 16 bands of Indian Pines"
        ours, theirs = race(partial(selector.fit, cube), plainly, 3)
        yield Row(job, ours, peer, theirs)


def numpy_jm(spectra, labels, size, n_timed):
    """Seconds for one JM value in NumPy, with all pairs of classes in one batch."""
    gaussians = shrunk_gaussians([spectra[labels == c] for c in np.unique(labels)], size**2)
    rng = np.random.default_rng(0)
    subsets = [rng.choice(spectra.shape[1], size, replace=False) for _ in range(n_timed)]
    return seconds(lambda: [mean_jm_between_classes(*gaussians, s) for s in subsets], 2) / n_timed


def bench_jm_searches():
    scene = bl.datasets.load("indian_pines")
    train = bl.evaluation.make_splits(scene, "random")[0].train
    spectra, labels = scene.spectra.values[train].astype(float), scene.target.values[train]
    one = numpy_jm(spectra, labels, 15, 1000)
    for criterion, aim in [("classes", 1), ("bands", 10)]:
        selector = bl.AFSAACO(15, criterion=criterion, random_state=0)
        yield Row(
            f"AFSA–ACO between {criterion}, 15 bands of Indian Pines, full budget",
            seconds(partial(selector.fit, spectra, labels), 3),
            "10,000 JM values in batched NumPy",
            10_000 * one,
            aim,
            note=f"it scores {selector.n_evaluations_:,} subsets",
        )
    for kind in (bl.AFSA, bl.ACO, bl.GAACO):
        yield per_value(kind(15, random_state=0), "Indian Pines", spectra, labels, one)


def bench_jm_on_other_sizes():
    for shape, size in [
        ((20_000, 200, 40), 10),
        ((2_000, 2151, 4), 50),
        ((1_000_000, 200, 16), 10),
    ]:
        spectra, labels = mixtures(*shape)
        one = numpy_jm(spectra[:20_000].astype(float), labels[:20_000], size, 100)
        what = "{:,} × {:,} in {} classes (synthetic)".format(*shape)
        yield per_value(bl.AFSAACO(size, random_state=0), what, spectra, labels, one)


def per_value(selector, what, spectra, labels, one):
    ours = seconds(partial(selector.fit, spectra, labels), 1, warm=False)
    job = f"{type(selector).__name__}, {selector.n_features_to_select} bands of {what}"
    peer = f"its {selector.n_evaluations_:,} JM values at batched NumPy's rate"
    return Row(job, ours, peer, one * selector.n_evaluations_, 10)
