import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax
from sklearn.kernel_approximation import Nystroem
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import Ridge, RidgeCV
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict
from sklearn.preprocessing import scale

from bandlab.criteria.ridge import KernelRidgeLoss, best_penalties, ridge_errors

PENALTIES = np.logspace(-9, 2, 23)


def refitted(model, values, targets, groups):
    return cross_val_predict(model, values, targets, groups=groups, cv=LeaveOneGroupOut())


def log_losses(scores, classes):
    return -np.log((softmax(6 * scores, axis=1)[np.arange(len(classes)), classes] + 0.01) / 1.01)


@given(st.integers(0, 999), st.sampled_from([2, 40]), st.sampled_from([2, 9]))
def test_ridge_errors_are_those_of_refitting_without_each_group(seed, n_bands, n_groups):
    rng = np.random.default_rng(seed)
    values, targets = scale(rng.normal(size=(18, n_bands))), scale(rng.normal(size=(18, 2)))
    groups, step = rng.integers(n_groups, size=18), rng.integers(8, 23)
    predicted = refitted(Ridge(18 * PENALTIES[step]), values, targets, groups)
    errors = ridge_errors(values, targets, groups)[step]
    np.testing.assert_allclose(errors, (targets - predicted) ** 2, rtol=1e-4, atol=1e-8)


def test_each_target_gets_the_penalty_that_scikit_learn_picks():
    rng = np.random.default_rng(0)
    values = scale(rng.normal(size=(50, 20)))
    targets = scale(values.sum(axis=1)[:, None] + rng.normal(size=(50, 2)) * [0.5, 6])
    expected = RidgeCV(50 * PENALTIES, alpha_per_target=True).fit(values, targets).alpha_
    assert expected[0] < expected[1]
    np.testing.assert_allclose(best_penalties(values, targets, np.arange(50)), expected)


@pytest.mark.parametrize("n_groups", [3, 25])
def test_kernel_losses_are_those_of_refitting_kernel_ridge(n_groups):
    rng = np.random.default_rng(0)
    values, classes = rng.normal(size=(40, 6)), rng.integers(3, size=40)
    groups, subset = rng.integers(n_groups, size=40), np.array([0, 2, 3, 5])
    model = KernelRidge(0.01, kernel="rbf", gamma=1.5 / 4)
    expected = log_losses(refitted(model, values[:, subset], np.eye(3)[classes], groups), classes)
    criterion = KernelRidgeLoss(values, classes, groups, 160)
    np.testing.assert_allclose(criterion.losses(subset), expected, atol=0.02)
    masks = np.array([np.isin(np.arange(6), subset), np.zeros(6, dtype=bool)])
    np.testing.assert_allclose(criterion(masks), [-expected.mean(), -np.inf], atol=0.002)


def test_a_long_table_follows_ridge_on_nystroem_features():
    rng = np.random.default_rng(0)
    values = rng.normal(size=(500, 8))
    classes = (values[:, 0] * values[:, 1] > 0).astype(int)
    groups = np.minimum(rng.integers(9, size=500), 4)
    features = Nystroem(gamma=1.5 / 8, n_components=160).fit(values[:160]).transform(values)
    scores = refitted(Ridge(0.01, fit_intercept=False), features, np.eye(2)[classes], groups)
    losses = KernelRidgeLoss(values, classes, groups, 160).losses(np.arange(8))
    np.testing.assert_allclose(losses, log_losses(scores, classes), atol=0.01)
