import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.utils.estimator_checks import check_estimator

from lumiscout.errors import InputError
from lumiscout.learning.kernel_ridge import MAX_ROWS, KernelRidgeCV
from lumiscout.learning.pilania import KernelModel, SubsetKernelRidge, pilania_regressor
from lumiscout.learning.selection import PearsonFilter, grow_subsets, smallest_good_subset
from lumiscout.learning.validation import group_folds

QUICK = SubsetKernelRidge(PearsonFilter(), KernelRidgeCV((0.1,), (4.0,), 2), n_splits=5, width=1)


def wave(rows, columns, seed=0):
    generator = np.random.default_rng(seed)
    X = generator.normal(size=(rows, columns))
    return X, 5 + X[:, 0] + np.sin(X[:, -1]) + generator.normal(0, 0.1, rows)


@pytest.mark.parametrize(
    "estimator", [PearsonFilter(), KernelRidgeCV(), QUICK], ids=lambda e: type(e).__name__
)
def test_scikit_learn_checks(estimator):
    check_estimator(estimator, on_skip=None)


@settings(max_examples=10)
@given(st.integers(6, 90), st.integers(1, 6), st.integers(0, 999))
def test_kernel_ridge_equals_a_grid_search(rows, columns, seed):
    X, y = wave(rows, columns, seed)
    lambdas, sigmas, groups = (1e-5, 1e-2, 1), np.array([0.5, 2, 16]), np.arange(rows) // 2
    ours = KernelRidgeCV(lambdas, sigmas).fit(X, y, groups)
    theirs = GridSearchCV(
        KernelRidge(kernel="rbf"),
        {"alpha": lambdas, "gamma": 0.5 / sigmas**2},
        scoring="neg_root_mean_squared_error",
        cv=group_folds(groups, 5),
    ).fit(X, y - y.mean())
    assert ours.cv_rmse_.T.ravel() == pytest.approx(-theirs.cv_results_["mean_test_score"], rel=1e-5)
    assert ours.predict(X + 0.1) == pytest.approx(theirs.predict(X + 0.1) + y.mean())


def test_held_out_errors_equal_refitting():
    X, y = wave(40, 2)
    model, test = KernelRidgeCV().fit(X, y), np.array([3, 17, 30])
    refit = KernelRidge(alpha=model.lambda_, kernel="rbf", gamma=0.5 / model.sigma_**2)
    refit.fit(np.delete(X, test, axis=0), np.delete(y, test) - y.mean())
    assert model.held_out_errors(test[None])[0] == pytest.approx(y[test] - y.mean() - refit.predict(X[test]))


def test_too_many_rows():
    with pytest.raises(InputError, match="at most"):
        KernelRidgeCV().fit(*wave(MAX_ROWS + 1, 1))


def test_pearson_filter():
    a, b, noise, blur = np.random.default_rng(0).normal(size=(4, 500))
    X, y = np.column_stack([a + 0.4 * blur, a, -b, noise, np.full(500, 0.1)]), 2 * a + b
    screen = PearsonFilter().fit(X, y)
    assert screen.get_support(indices=True).tolist() == [1, 2]
    assert screen.target_correlations_[[2, 4]] == pytest.approx([np.corrcoef(-b, y)[0, 1], 0])
    assert PearsonFilter().fit(X[:, 3:], y).transform(X[:, 3:]).shape == (500, 1)


@pytest.mark.parametrize(("width", "count"), [(20, 63), (1, 21)])
def test_subsets_tried(width, count):
    assert len(grow_subsets(lambda subset: np.array([sum(subset)]), range(6), width)) == count


@pytest.mark.parametrize(("worse_by", "chosen"), [(0.03, (0,)), (0.1, (0, 1))])
def test_the_smaller_subset_wins_unless_significantly_worse(worse_by, chosen):
    # With differences of spread 0.1, the limit is 1.66 × 0.1 × √(1/99 + 1/9) = 0.058.
    scores = {(0, 1): np.ones(100), (0,): 1 + worse_by + np.tile([0.1, -0.1], 50)}
    assert smallest_good_subset(scores, 0.1, 0.05) == chosen


def test_finds_the_planted_features_and_class():
    X, y = wave(120, 5)
    codes = np.random.default_rng(1).choice([0, 8, 14], size=(120, 2))
    X, y = np.hstack([X, codes]), y + 0.8 * (codes[:, 1] == 8)
    search = pilania_regressor(n_classes=2).fit(X[:100], y[:100])
    assert (search.numeric_subset_, search.subset_) == ((0, 4), (0, 4, 6))
    assert search.score(X[100:], y[100:]) > 0.95

    stored = KernelModel(**{name: np.array(value) for name, value in vars(search.model_).items()})
    assert stored.predict(X) == pytest.approx(search.predict(X))
    one, other = X.copy(), X.copy()
    one[:, 6], other[:, 6] = 9, 99
    assert search.predict(one) == pytest.approx(search.predict(other))  # unseen classes have no order
