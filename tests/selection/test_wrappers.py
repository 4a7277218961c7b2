"""HHO, IHHO, GA, PSO, CARS and SPA: the selectors that a model's score guides."""

import numpy as np
import pytest
import xarray as xr
from scipy.linalg import qr
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.cluster import KMeans
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import GroupKFold, KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler, scale
from sklearn.svm import SVC

import bandlab as bl
from bandlab.core.observations import Observations
from bandlab.selection.models import TunedPLS
from bandlab.selection.wrapper import model_criterion

RNG = np.random.default_rng(0)
SPECTRA = RNG.normal(size=(90, 8))
AMOUNT = SPECTRA[:, 2] - SPECTRA[:, 5] + 0.1 * RNG.normal(size=90)
AMOUNTS = SPECTRA[:, [2, 5]] * [1, 1000] + 0.1 * RNG.normal(size=(90, 2))
CLASSES = np.where(SPECTRA[:, 2] > 0.4, "a", np.where(SPECTRA[:, 5] > 0, "b", "c"))
FOLDS = list(KFold(3).split(SPECTRA))


@pytest.fixture(params=[bl.HHO, bl.IHHO, bl.GA, bl.PSO, bl.CARS, bl.SPA])
def make(request):
    def make(*count, max_iter=None, **settings):
        budget = {} if max_iter is None or request.param is bl.SPA else {"max_iter": max_iter}
        return request.param(*count, random_state=0, **budget, **settings)

    return make


@pytest.mark.parametrize("target", [AMOUNT, AMOUNTS, CLASSES], ids=["one", "several", "classes"])
def test_the_two_bands_that_matter_are_found(make, target):
    free, exact = make().fit(SPECTRA, target), make(2).fit(SPECTRA, target)
    assert {2, 5} <= set(free.bands_) and len(exact.bands_) == 2
    # SPA's second band is not chosen by the target.
    assert len({2, 5} & set(exact.bands_)) >= (1 if isinstance(exact, bl.SPA) else 2)


@pytest.mark.parametrize(
    ("model", "target"),
    [(Ridge(), AMOUNTS), (GaussianNB(), CLASSES), (PLSRegression(2), AMOUNT), (SVC(), CLASSES)],
)
def test_the_fitness_is_the_estimators_own_score(make, model, target):
    selector = make(3, estimator=model, cv=FOLDS, max_iter=2).fit(SPECTRA, target)
    predicted = cross_val_predict(model, selector.transform(SPECTRA), target, cv=FOLDS)
    score = np.mean(predicted == target) if target is CLASSES else r2_score(target, predicted)
    price = getattr(selector, "size_penalty", 0)
    assert 1 - selector.fitness_ == pytest.approx((1 - price) * (1 - score) + price * 3 / 8)


@pytest.mark.parametrize(
    ("model", "target", "path"),
    [
        (None, AMOUNT, "PLSScore"),
        (None, CLASSES, "SVMAccuracy"),
        (PLSRegression(3, scale=False), AMOUNTS, "PLSScore"),
        (SVC(C=5, gamma=0.1), CLASSES, "SVMAccuracy"),
        (make_pipeline(StandardScaler(), SVC()), CLASSES, "SVMAccuracy"),
        (KNeighborsClassifier(3), CLASSES, "NeighbourScore"),
        (KNeighborsRegressor(3), AMOUNTS, "NeighbourScore"),
        (SVC(kernel="linear"), CLASSES, "EstimatorScore"),
        (SVC(class_weight="balanced"), CLASSES, "EstimatorScore"),
        (SVC(break_ties=True), CLASSES, "EstimatorScore"),
        (type("Derived", (SVC,), {})(), CLASSES, "EstimatorScore"),
        (make_pipeline(MinMaxScaler(), SVC()), CLASSES, "EstimatorScore"),
        (make_pipeline(StandardScaler(with_std=False), SVC()), CLASSES, "EstimatorScore"),
        (KNeighborsClassifier(p=1), CLASSES, "EstimatorScore"),
        (KNeighborsClassifier(weights="distance"), CLASSES, "EstimatorScore"),
    ],
)
def test_a_kernel_is_used_only_where_it_honours_every_setting(model, target, path):
    criterion = model_criterion(Observations(SPECTRA, target), model, FOLDS, rng=RNG)
    assert type(criterion.inner).__name__ == path
    if model is not None:
        predicted = cross_val_predict(model, SPECTRA, target, cv=FOLDS)
        score = np.mean(predicted == target) if target is CLASSES else r2_score(target, predicted)
        assert criterion(np.ones((1, 8), bool))[0] == pytest.approx(score)


class Spy(RegressorMixin, BaseEstimator):
    """Fails if it is tested on a group that it learnt from. Every band holds the group's number."""

    def fit(self, X, y):
        self.seen_ = set(X[:, 0].astype(int))
        return self

    def predict(self, X):
        assert not self.seen_ & set(X[:, 0].astype(int)), "a group was split"
        return np.zeros(len(X))


def test_groups_and_exact_copies_stay_together(make):
    groups = np.arange(90) % 15
    copies = np.tile(groups[:, None] + 0.5, 3)
    replicates = copies + 0.01 * SPECTRA[:, :3]
    make(estimator=Spy(), max_iter=2).fit(copies, AMOUNT)
    make(estimator=Spy(), max_iter=2).fit(replicates, AMOUNT, groups)
    make(estimator=Spy(), max_iter=2, cv=GroupKFold(3)).fit(replicates, AMOUNT, groups)
    with pytest.raises(AssertionError, match="a group was split"):
        make(estimator=Spy(), max_iter=2).fit(replicates, AMOUNT)


@pytest.mark.parametrize("rank", [2, 6])
def test_the_number_of_components_comes_from_the_data(rank):
    rng = np.random.default_rng(rank)
    causes = rng.normal(size=(60, rank))
    values = (causes * 0.4 ** np.arange(rank)) @ rng.normal(size=(rank, 30))
    values += 1e-4 * rng.normal(size=values.shape)
    target = causes.sum(axis=1) + 0.05 * rng.normal(size=60)
    model = TunedPLS().fit(values, target)
    assert model.n_components_ == rank
    np.testing.assert_allclose(
        model.predict(values), PLSRegression(rank).fit(values, target).predict(values)
    )


@pytest.mark.parametrize("target", [AMOUNT, CLASSES], ids=["quantity", "classes"])
def test_threads_change_nothing_with_a_free_count(make, target):
    first, *others = (make(max_iter=8, n_jobs=n).fit(SPECTRA, target) for n in (None, 3, -1))
    for other in others:
        xr.testing.assert_identical(other.trace_, first.trace_)


def test_ihho_with_every_switch_off_is_hho_and_each_switch_counts():
    off = dict.fromkeys(["tent_map", "opposition", "nonlinear_energy", "nonlinear_jump"], False)
    off["mutation_rate"] = 0

    def flight(kind, **settings):
        return kind(max_iter=20, random_state=0, **settings).fit(SPECTRA, AMOUNT).trace_.move

    assert flight(bl.IHHO, **off).equals(flight(bl.HHO))
    for switch in off:
        others = {name: value for name, value in off.items() if name != switch}
        assert not flight(bl.IHHO, **others).equals(flight(bl.HHO))


@pytest.mark.parametrize("kind", [bl.HHO, bl.IHHO, bl.GA, bl.PSO])
def test_a_search_beats_as_many_random_subsets(load, kind):
    grain = load("grain").isel(output=0)
    model, splits = (
        PLSRegression(2),
        list(KFold(3, shuffle=True, random_state=0).split(grain.spectra)),
    )
    found = kind(estimator=model, cv=splits, size_penalty=0, random_state=0).fit(grain)
    criterion = model_criterion(Observations.of(grain), model, splits, rng=RNG)
    masks = np.random.default_rng(0).random((found.n_evaluations_, 117)) < 0.5
    assert found.fitness_ > criterion(masks).max()


def test_cars_drops_the_weakest_bands_on_an_exponential_schedule():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(50, 32))
    target = values @ rng.normal(size=32)
    settings = {"max_iter": 5, "sample_share": 1, "random_state": 0}
    selector = bl.CARS(estimator=PLSRegression(2), **settings).fit(values, target)
    runs, left = selector.trace_, np.arange(32)
    for run, quota in enumerate([32, 16, 8, 4, 2]):
        slopes = PLSRegression(2).fit(scale(values[:, left]), scale(target)).coef_[0]
        np.testing.assert_allclose(runs.coefficient[run, left], slopes, rtol=1e-5)
        allowed, left = left[np.argsort(-np.abs(slopes))[:quota]], np.flatnonzero(runs.subset[run])
        assert set(left) <= set(allowed) and len(left) >= 2
    np.testing.assert_array_equal(selector.support_, runs.subset[runs.score.argmax("run")])


def test_cars_loses_no_strong_band_of_a_few_by_an_unlucky_draw():
    for seed in range(20):
        assert {2, 5} <= set(bl.CARS(max_iter=5, random_state=seed).fit(SPECTRA, CLASSES).bands_)


def test_spa_is_the_best_start_and_length_by_brute_force():
    values = SPECTRA.cumsum(axis=1)
    tried = {}
    for start in range(8):
        # LAPACK's pivoted QR takes the longest column first, then the largest remainder.
        chain = qr(scale(values) * (1 + (np.arange(8) == start)), pivoting=True)[2]
        for length in range(1, 6):
            fitted = cross_val_predict(
                LinearRegression(), values[:, chain[:length]], AMOUNT, cv=FOLDS
            )
            tried[tuple(chain[:length])] = r2_score(AMOUNT, fitted)
    selector = bl.SPA(cv=FOLDS, max_features=5).fit(values, AMOUNT)
    np.testing.assert_allclose(
        selector.trace_.score.values.ravel(), list(tried.values()), atol=1e-9
    )
    assert tried[tuple(selector.bands_)] == pytest.approx(max(tried.values()))


def test_samples_without_a_target_are_passed_over(make):
    known = np.arange(90) % 4 > 0
    for target, gap in ((AMOUNT, np.nan), (CLASSES.astype(object), None)):
        gappy = make(max_iter=5).fit(SPECTRA, np.where(known, target, gap))
        clean = make(max_iter=5).fit(SPECTRA[known], target[known])
        assert (gappy.fitness_, list(gappy.bands_)) == (clean.fitness_, list(clean.bands_))


def test_more_components_than_bands_are_as_many_as_fit(make):
    many, enough = (
        make(3, estimator=PLSRegression(count), max_iter=5).fit(SPECTRA, AMOUNT)
        for count in (50, 8)
    )
    assert (many.fitness_, list(many.bands_)) == (enough.fitness_, list(enough.bands_))


def test_few_samples_and_one_tiny_class_still_give_bands(make):
    assert len(make(2, max_iter=5).fit(SPECTRA[:3], AMOUNT[:3]).bands_) == 2
    lonely = np.where(np.arange(90) == 7, "z", CLASSES)
    assert {2, 5} <= set(make().fit(SPECTRA, lonely).bands_)


@pytest.mark.parametrize(
    ("target", "settings", "message"),
    [
        (None, {"estimator": Ridge()}, "requires y"),
        (np.full(90, np.nan), {}, "only 0 sample.* a target"),
        (np.full(90, 2.5), {}, "target is constant"),
        (np.column_stack([AMOUNT, np.ones(90)]), {}, "target is constant"),
        (np.full(90, "a"), {}, "only one class"),
        (AMOUNT[:4], {"cv": 5}, "5 folds need .* there are 4; lower cv"),
        (AMOUNT, {"cv": [([0, 1], [90])]}, "indices of the 90 samples"),
        (AMOUNT, {"cv": [([0, 1], np.arange(0))]}, "on both sides"),
        (np.array(["a"] * 89 + ["b"]), {}, "classes are too small to split"),
        (AMOUNT, {"estimator": SVC()}, "use a regressor"),
        (AMOUNT, {"estimator": KMeans()}, "neither a classifier nor a regressor"),
        (CLASSES, {"estimator": KNeighborsClassifier(89)}, "n_neighbors is 89"),
    ],
)
def test_bad_input_is_named(make, target, settings, message):
    with pytest.raises(bl.BandlabError, match=message):
        make(**settings).fit(SPECTRA[: 90 if target is None else len(target)], target)


def test_a_watcher_can_stop_the_search(make):
    def stop(task, done, total):
        if "fold" not in task:
            raise bl.Stopped

    with bl.watch(stop), pytest.raises(bl.Stopped):
        make().fit(SPECTRA, AMOUNT)
