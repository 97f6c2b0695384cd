import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn import metrics
from sklearn.ensemble import ExtraTreesRegressor
from sklearn.kernel_ridge import KernelRidge

from lumiscout.learning.forest import fit_forest, predict_forest
from lumiscout.learning.intervals import fit_intervals, half_width
from lumiscout.learning.members import FITTERS, PREDICTORS, scaled
from lumiscout.learning.validation import group_folds, in_last_fifth, regression_scores, valence_scores

RANDOM = np.random.default_rng(0)
X, NEW = RANDOM.normal(size=(2, 200, 4))


def truth(points):
    return np.sin(points[:, 0]) + 0.5 * points[:, 1]


def test_stored_trees_predict_as_scikit_learn_does():
    step = X.std(axis=0) / 1000  # the grid that fit_forest rounds to
    forest = ExtraTreesRegressor(10, max_depth=6, max_features=0.33, random_state=0)
    forest.fit(np.rint(X / step) * step, truth(X))
    stored = fit_forest(X, truth(X), np.ones(200), trees=10, depth=6)
    np.testing.assert_allclose(predict_forest(stored, NEW), forest.predict(NEW), atol=1e-6)


def test_the_kernel_member_is_kernel_ridge_for_one_target():
    arrays = FITTERS["kernel"](X, truth(X)[:, None], np.ones((200, 1)))

    def kernel(points):
        return (
            np.exp(-arrays["rate"] * metrics.pairwise_distances(scaled(arrays, points), scaled(arrays, X)))
            + 1
        )

    expected = KernelRidge(0.01, kernel="precomputed").fit(kernel(X), truth(X)).predict(kernel(NEW))
    np.testing.assert_allclose(PREDICTORS["kernel"](arrays, NEW)[:, 0], expected, atol=1e-5)


@pytest.mark.parametrize("kind", FITTERS)
def test_members_learn_targets_with_missing_values(kind):
    Y = np.column_stack([truth(X), truth(X) + 0.2 * X[:, 2]])
    Y[::2, 0], Y[1::2, 1] = np.nan, np.nan
    predicted = PREDICTORS[kind](FITTERS[kind](X, Y, np.ones(Y.shape)), NEW)
    assert metrics.r2_score(truth(NEW), predicted[:, 0]) > 0.75


def test_intervals_cover_easy_and_hard_cases_alike():
    signs = RANDOM.normal(size=(8000, 1)) / 2
    errors = RANDOM.normal(size=8000) * np.exp(signs[:, 0])
    covered = np.abs(errors[4000:]) <= half_width(fit_intervals(errors[:4000], signs[:4000]), signs[4000:])
    hard = signs[4000:, 0] > 0
    assert [covered[hard].mean(), covered[~hard].mean()] == pytest.approx([0.9, 0.9], abs=0.025)


@given(st.lists(st.integers(0, 30), min_size=2, max_size=80), st.integers(0, 5))
def test_no_group_is_on_both_sides_of_a_fold(groups, seed):
    groups = np.array(groups)
    folds = group_folds(groups, seed=seed)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(groups)))
    assert all(set(groups[train]).isdisjoint(groups[test]) for train, test in folds)


def test_the_last_fifth_is_a_fifth():
    assert in_last_fifth(map(str, range(5000))).mean() == pytest.approx(0.2, abs=0.02)


def test_scores_match_scikit_learn():
    share, probability = RANDOM.random((2, 50))
    twice = {
        "y_true": np.repeat([1, 0], 50),
        "y_pred": np.tile(probability >= 0.5, 2),
        "sample_weight": np.append(share, 1 - share),
    }
    found = valence_scores(share, probability)
    assert found["accuracy"] == pytest.approx(metrics.accuracy_score(**twice))
    assert found["f_score"] == pytest.approx(metrics.f1_score(**twice))
    assert regression_scores(share, probability)["r2"] == pytest.approx(metrics.r2_score(share, probability))
