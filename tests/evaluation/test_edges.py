"""Data at the edges of what an analysis takes."""

import numpy as np
import pytest
from sklearn.preprocessing import StandardScaler

import bandlab as bl
from bandlab.evaluation import analyse, holdout, make_splits, predict_map
from bandlab.selection.preprocessing import RangeCut
from tests.evaluation.samples import TELLING, cube, table


@pytest.mark.parametrize("estimator", ["svm", "gda"])
def test_a_map_has_no_class_where_scatter_correction_leaves_no_spectrum(estimator):
    scene = cube()
    run = holdout(scene, bl.EvenSpacing(20), estimator=estimator, preprocessing="snv")
    before = predict_map(run, scene)
    scene.spectra[0] = 0
    after = predict_map(run, scene)
    assert after[0].isnull().all() and after[1:].equals(before[1:])
    assert predict_map(run, scene.isel(y=[0])).isnull().all()


def test_flat_spectra_are_left_out_of_a_score_with_scatter_correction():
    data = table()
    data.spectra[:2] = 1
    options = {"estimator": "gda", "preprocessing": "snv"}
    analysis = analyse(data, "EvenSpacing", 20, **options)
    assert analysis.scores.n_test.sum() == 58 and analysis.choose().score > 0.6
    assert "2 spectra" in analysis.scores.notes
    assert bl.compare(data, [], 3, **options).n_test.sum() == 58
    assert holdout(data, None, **options).score > 0.6
    assert bl.compare(data, [], 3, estimator="gda").n_test.sum() == 60


@pytest.mark.parametrize("make", [cube, table])
def test_another_librarys_step_serves_the_final_choice_too(make):
    data = make()
    data.spectra.values.reshape(-1, 20)[5, TELLING] = np.nan
    choice = analyse(data, "BandSelector", 2, cv=2, preprocessing=StandardScaler()).choose(
        "BandSelector"
    )
    assert choice.bands.tolist() == TELLING
    reduced = choice.reduced().spectra.values.reshape(-1, 2)
    assert np.isnan(reduced[5]).all()
    np.testing.assert_allclose(np.delete(reduced, 5, axis=0).std(axis=0), 1)


def test_masks_may_leave_the_last_rows_of_a_cube_unused():
    scene, rows = cube(), np.tile(np.arange(30)[:, None], 30)
    ((train, test),) = make_splits(scene, [(rows < 10, (rows > 12) & (rows < 20))])
    assert (train.sum(), test.sum()) == (9 * 30, 7 * 30)


def test_a_model_can_be_tuned_on_one_of_two_groups():
    data = table(kind="quantity", groups=np.arange(60) % 2)
    result = bl.compare(data, [bl.GA(max_iter=30)], 2)
    assert result.n_test.values.tolist() == [30, 30] and result.score.loc["GA"].min() > 0.95


def test_fractions_that_are_stated_to_be_classes_are_classes():
    data = table()
    data["target"] = data.target.copy(data=np.arange(60) % 3 / 2)
    assert bl.CARS(2, random_state=0).fit(data).get_support(indices=True).tolist() == TELLING


def test_a_range_holds_its_ends_on_a_single_precision_axis():
    data = table(wavelengths=np.float32(400.1 + 10.1 * np.arange(20)))
    assert RangeCut(410.2, 440.5).fit(data).kept_.tolist() == [1, 2, 3, 4]
    for first in range(18):
        ends = (round(400.1 + 10.1 * first, 1), round(420.3 + 10.1 * first, 1))
        assert RangeCut(*ends).fit(data).kept_.tolist() == [first, first + 1, first + 2]
        assert analyse(data, excluded_bands=[ends]).data.good.sum() == 17


def test_a_quantity_that_is_mostly_at_its_ceiling_still_gives_classes_to_separate():
    data = table(100, kind="quantity")
    cover = np.minimum(data.spectra.values[:, 4], -1.2)
    assert bl.ACO(1, max_iter=5, random_state=0).fit(data.spectra, cover).bands_.tolist() == [4]


def test_a_mutation_rate_of_zero_changes_no_ant():
    trace = bl.IACA(mutation_rate=0, max_iter=1, random_state=0).fit(table()).trace_
    assert (trace.mutants[0].values == trace.ants[0].values[trace.mutated[0]]).all()


@pytest.mark.parametrize("cv", [None, "random"])
def test_the_final_choice_keeps_rows_of_one_id_together(cv):
    data = table().drop_vars("groups", errors="ignore")
    data = data.assign_coords(ID=("sample", [f"S{row // 2}" for row in range(60)]))
    groups = analyse(data, "EvenSpacing", 3, cv=cv).choose().found.selector.fitted_on().groups
    assert (groups[::2].values == groups[1::2].values).all() and len(np.unique(groups)) == 30
