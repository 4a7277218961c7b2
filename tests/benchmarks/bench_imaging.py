"""Photographs and the feature ants."""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import bandlab as bl
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import mixtures


def _fitness_row(job, values, codes, masks, n_neighbors=1, at_least=10):
    from sklearn.neighbors import KNeighborsClassifier

    from bandlab.criteria.neighbours import NeighbourScore

    train, test = np.split(np.arange(len(values)), [2 * len(values) // 3])
    criterion = NeighbourScore(values, codes, [(train, test)], n_neighbors=n_neighbors)
    known, asked, model = values[train], values[test], KNeighborsClassifier(n_neighbors)

    def peer():
        return [
            model.fit(known[:, mask], codes[train]).score(asked[:, mask], codes[test])
            for mask in masks
        ]

    assert np.allclose(criterion(masks), peer(), atol=1e-3)
    ours, theirs = race(lambda: criterion(masks), peer, 3)
    return Row(job, ours / len(masks), "KNeighborsClassifier", theirs / len(masks), at_least)


def bench_neighbour_fitness():
    cotton = bl.datasets.load("cotton_fibres")
    values = (
        (cotton.spectra - cotton.spectra.mean("sample")) / cotton.spectra.std("sample")
    ).values
    codes = np.unique(cotton.target, return_inverse=True)[1]
    masks = np.random.default_rng(0).random((50, 75)) < 0.5
    job = "1-NN fitness, 810 × 75 synthetic fibres"
    yield _fitness_row(f"{job}, half the features", values, codes, masks)
    yield _fitness_row(f"{job}, all the features", values, codes, masks | True)


def bench_neighbour_fitness_on_spectra():
    scene, rng = bl.datasets.load("indian_pines"), np.random.default_rng(0)
    labelled = scene.target.notnull().values
    order = rng.permutation(labelled.sum())
    values = scene.spectra.values[labelled][order].astype(float)
    codes = np.unique(scene.target.values[labelled], return_inverse=True)[1][order]
    masks = rng.random((3, 200)).argsort(axis=1) < 20
    yield _fitness_row("5-NN fitness, 10,249 pixels, 20 bands", values, codes, masks, 5, 2)


def _planted(*shape):
    spectra, classes = mixtures(*shape)
    return bl.make_dataset(spectra, target=classes.astype(str))


def bench_ant_colony():
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    class Uncompiled(KNeighborsClassifier):
        """bandlab leaves a subclass to scikit-learn."""

    peer = make_pipeline(StandardScaler(), Uncompiled(1))
    cotton, many = bl.datasets.load("cotton_fibres"), _planted(20_000, 200, 40)
    for kind, job, data, count in (
        (bl.ACA, "810 × 75 synthetic fibres", cotton, None),
        (bl.IACA, "810 × 75 synthetic fibres", cotton, None),
        (bl.IACA, "120 synthetic spectra of 2,151 bands", _planted(120, 2151, 4), None),
        (bl.IACA, "50 bands from 20,000 synthetic spectra in 40 classes", many, 50),
    ):

        def search(estimator, kind=kind, data=data, count=count):
            return kind(count, estimator=estimator, max_iter=3, random_state=0).fit(data)

        ours, theirs = seconds(lambda: search(None), 3), seconds(lambda: search(peer), 1, False)
        note = "both score on 1,000 of the spectra" if data.sizes["sample"] > 1000 else ""
        yield Row(
            f"{kind.__name__}, 3 rounds, {job}",
            ours,
            "the same, scored by scikit-learn",
            theirs,
            10,
            note=note,
        )


_PEER = "scikit-image: threshold, label, measure"
_PEER_SCRIPT = """
import sys, pathlib, pandas, skimage.io
from skimage import color, filters, measure
tables = []
for file in pathlib.Path(sys.argv[1]).glob("*/*.jpg"):
    image = skimage.io.imread(file)
    grey = color.rgb2gray(image)
    labels = measure.label(grey < filters.threshold_yen(grey))
    tables += [[r[name] for name in sys.argv[2:]]
               for r in measure.regionprops(labels, image) if r.num_pixels > 30]
pandas.DataFrame(tables).to_csv(pathlib.Path(sys.argv[1], "peer.csv"))
"""
_MEASURES = [
    "area",
    "bbox",
    "euler_number",
    "solidity",
    "perimeter",
    "eccentricity",
    "intensity_mean",
]


def bench_objects():
    from skimage import color, filters, measure

    from bandlab.datasets.cotton_webs import cotton_web

    def peer(image):
        grey = color.rgb2gray(image)
        # Otsu's threshold would cut the uneven background in two, and specks would add regions:
        # either would flatter our time.
        with np.errstate(divide="ignore"):
            dark = grey < filters.threshold_yen(grey)
        regions = measure.regionprops(measure.label(dark), image)
        return [[each[name] for name in _MEASURES] for each in regions if each.num_pixels > 30]

    for shape, n_fibres in (((500, 4000), 4), ((500, 4000), 60), ((2000, 5000), 300)):
        image = cotton_web(shape, n_fibres, random_state=1).image
        yield Row(
            f"Segment and describe a synthetic {shape[1]} × {shape[0]} web, {n_fibres} fibres",
            seconds(lambda image=image: bl.imaging.describe_objects(image), 3),
            _PEER,
            seconds(lambda image=image: peer(image), 3),
            at_least=1 / 3,
            note=f"75 features of {len(bl.imaging.describe_objects(image))} objects, against "
            f"{len(_MEASURES)} measures of {len(peer(image))} regions",
        )


def bench_features_command():
    from PIL import Image

    from bandlab.datasets.cotton_webs import cotton_web

    def run(*arguments):
        subprocess.run([sys.executable, *arguments], check=True, capture_output=True)

    with tempfile.TemporaryDirectory() as folder:
        for seed in range(2):
            picture = Image.fromarray(cotton_web(random_state=seed).image)
            Path(folder, str(seed)).mkdir()
            for copy in range(20):
                picture.save(Path(folder, str(seed), f"{copy}.jpg"), quality=95)
        command = ("-m", "bandlab", "features", folder, "--out", f"{folder}/table.csv")
        yield Row(
            "`bandlab features` on 40 synthetic 4000 × 500 JPEGs",
            seconds(lambda: run(*command), 1),
            f"a script with {_PEER}",
            seconds(lambda: run("-c", _PEER_SCRIPT, folder, *_MEASURES), 1, warm=False),
            at_least=1 / 3,
            note=f"75 features against {len(_MEASURES)} measures; both include starting Python",
        )
