"""Clustering"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import silhouette_score
from sklearn.preprocessing import minmax_scale

import bandlab as bl
from tests.benchmarks.harness import Row, race, seconds
from tests.benchmarks.synthetic import mixtures


def points_of(name):
    spectra = bl.datasets.load(name).spectra
    return spectra.values.reshape(-1, spectra.sizes["band"]).astype(float)


def niapy_seconds_each(method, points, n_clusters, n_evaluations):
    from niapy.algorithms import basic
    from niapy.problems import Problem
    from niapy.task import Task

    class Centres(Problem):
        def _evaluate(self, x):
            return cdist(points, x.reshape(n_clusters, -1)).min(axis=1).sum()

    lower, upper = (np.tile(bound, n_clusters) for bound in (points.min(0), points.max(0)))

    kind = {
        "abc": partial(basic.ArtificialBeeColonyAlgorithm, limit=1000),
        "ga": basic.GeneticAlgorithm,
        "de": basic.DifferentialEvolution,
        "pso": basic.ParticleSwarmAlgorithm,
    }[method]

    def search():
        task = Task(Centres(len(lower), lower, upper), max_evals=n_evaluations)
        kind(population_size=50, seed=0).run(task)

    return seconds(search, 2, warm=False) / n_evaluations


def bench_colony():
    """Ours is a whole fit on every sample, trace and labelling included."""
    for method, name, n_clusters, cycles, theirs, aim in (
        ("abc", "wine", 3, 5000, 20_000, 20),
        ("abc", "landsat_tm", 5, 60, 150, 30),
        *((method, "wine", 3, 2000, 5000, 10) for method in ("ga", "de", "pso")),
    ):
        points = points_of(name)
        plain = {"patience": None, "refine": False, "sample_size": None, "scale": False}
        colony = bl.SwarmClustering(
            n_clusters, method=method, max_iter=cycles, random_state=0, **plain
        )
        ours = seconds(lambda colony=colony, points=points: colony.fit(points), 2)
        yield Row(
            f"{method.upper()}, one evaluation, {name}, {n_clusters} clusters",
            1e6 * ours / colony.n_evaluations_,
            "NiaPy with cdist",
            1e6 * niapy_seconds_each(method, points, n_clusters, theirs),
            aim,
            "µs",
        )


def beside_kmeans(what, points, n_clusters, aim=2, repeats=1):
    scaled = minmax_scale(points)
    swarm = bl.SwarmClustering(n_clusters, random_state=0)
    kmeans = KMeans(n_clusters, n_init=10, random_state=0)
    clone(swarm).fit(points[:100])
    ours, theirs = race(lambda: swarm.fit(points), lambda: kmeans.fit(scaled), repeats, warm=False)
    change = swarm.cost_ / kmeans.transform(scaled).min(axis=1).sum() - 1
    job = f"Default clustering, {what}, {n_clusters} clusters"
    return Row(job, ours, "KMeans(n_init=10)", theirs, aim, note=f"cost {change:+.2%}")


def bench_default():
    landsat = points_of("landsat_tm")
    yield beside_kmeans("landsat_tm", landsat, 5, repeats=3)
    yield beside_kmeans("indian_pines (21,025 × 200)", points_of("indian_pines"), 16)
    yield beside_kmeans("statlog_landsat", points_of("statlog_landsat"), 40, aim=1)
    yield beside_kmeans("olive_oil (120 × 570)", points_of("olive_oil"), 4, aim=1, repeats=3)
    yield beside_kmeans("synthetic, 5,000 × 2,151", mixtures(5000, 2151)[0], 6, repeats=2)
    yield beside_kmeans("synthetic, 1,000,000 × 6", mixtures(1_000_000, 6)[0], 6)


def bench_growth():
    swarm = bl.SwarmClustering(6, random_state=0)
    small, large = (
        seconds(partial(swarm.fit, mixtures(n_pixels, 6)[0]), 2)
        for n_pixels in (300_000, 3_000_000)
    )
    yield Row("Default clustering, 3,000,000 pixels", large, "10 × 300,000 pixels", 10 * small)


def bench_count():
    points = points_of("landsat_tm")
    scaled = minmax_scale(points)

    def by_hand():
        for n_clusters in range(2, 7):
            labels = KMeans(n_clusters, n_init=10, random_state=0).fit_predict(scaled)
            silhouette_score(scaled, labels, sample_size=2048, random_state=0)

    ours = seconds(partial(bl.SwarmClustering(max_clusters=6, random_state=0).fit, points), 1)
    job = "Choosing from 2 to 6 clusters, landsat_tm"
    yield Row(job, ours, "KMeans(n_init=10) and silhouette_score", seconds(by_hand, 1, False), 2)


def bench_dashboard():
    from bandlab.dashboards.clusters import cluster_race

    board = cluster_race(bl.datasets.load("landsat_tm"))
    board.steps.worker.wait()
    player = board.steps.player

    def step_through():
        for step in range(1, 61):
            player.slider.value = step

    ours = seconds(step_through, 1, warm=False) / 60
    job = "Bees dashboard, one step in the kernel"
    yield Row(job, 1000 * ours, "the player's interval", player.play.interval, unit="ms")


def write_large_scene(path, side):
    """The Landsat scene's six reflective bands, repeated to fill a square with a no-data corner."""
    import rasterio

    small = bl.datasets.load("landsat_tm").spectra.values[..., [0, 1, 2, 3, 4, 6]].astype(np.uint8)
    grid = {"crs": "EPSG:32622", "transform": rasterio.Affine(30, 0, 0, 0, -30, 0)}
    shape = {"width": side, "height": side, "count": 6, "dtype": "uint8"}
    with rasterio.open(
        path, "w", driver="GTiff", nodata=255, interleave="band", **shape, **grid
    ) as file:
        for band in range(6):
            padding = [(0, side - length) for length in small.shape[:2]]
            image = np.pad(small[..., band], padding, "wrap")
            image[: side // 5, : side // 5] = 255
            file.write(image, band + 1)


BY_HAND = """
import sys, numpy, rasterio
from sklearn.cluster import KMeans
from sklearn.preprocessing import minmax_scale
with rasterio.open(sys.argv[1]) as file:
    bands, profile = file.read(), file.profile
present = (bands != 255).all(axis=0)
labels = numpy.full(present.shape, 255, "uint8")
points = minmax_scale(bands[:, present].T)
labels[present] = KMeans(5, n_init=10, random_state=0).fit_predict(points)
with rasterio.open(sys.argv[2], "w", **{**profile, "count": 1, "compress": "deflate"}) as file:
    file.write(labels, 1)
"""


def cluster_command(scene, out):
    return [sys.executable, "-m", "bandlab", "cluster", scene, "--clusters=5", "--out", out]


def bench_command():
    yield from map(command_beside_script, (310, 1000))


def command_beside_script(side):
    with tempfile.TemporaryDirectory() as folder:
        scene, out = Path(folder, "scene.tif"), Path(folder, "map.tif")
        write_large_scene(scene, side)
        commands = cluster_command(scene, out), [sys.executable, "-c", BY_HAND, scene, out]
        run = partial(subprocess.run, check=True, capture_output=True)
        ours, theirs = race(*(partial(run, command) for command in commands), 2, warm=False)
    job = f"bandlab cluster, {side:,} × {side:,} × 6"
    note = "ours also runs k-means, to report it"
    return Row(job, ours, "rasterio and KMeans(n_init=10)", theirs, note=note)


def bench_memory():
    import psutil

    with tempfile.TemporaryDirectory() as folder:
        scene, out = Path(folder, "scene.tif"), Path(folder, "map.tif")
        write_large_scene(scene, 7000)
        start, peak = time.perf_counter(), 0
        with psutil.Popen(cluster_command(scene, out), stdout=subprocess.DEVNULL) as process:
            while process.poll() is None:
                memory = process.memory_info()
                peak = max(peak, memory.rss - memory.shared)
                time.sleep(0.005)
        assert process.returncode == 0
        note = f"{time.perf_counter() - start:.0f} s from GeoTIFF to GeoTIFF"
    job = "bandlab cluster, 7,000 × 7,000 × 6, private memory"
    yield Row(job, peak / 1e6, "the limit", 1000, unit="MB", note=note)
