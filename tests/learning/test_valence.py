from unittest import SkipTest

import numpy as np
import pytest
from scipy.special import expit
from sklearn.feature_selection import RFE
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from lumiscout.learning.valence import BoostedValenceClassifier, ValenceClassifier, held_out_probability
from lumiscout.learning.validation import group_folds, valence_scores

GENERATOR = np.random.default_rng(0)
X = GENERATOR.normal(size=(150, 12)) @ GENERATOR.normal(size=(12, 12)) * GENERATOR.uniform(0.1, 30, 12)
SHARE = GENERATOR.binomial(3, expit(2 * StandardScaler().fit_transform(X)[:, :3].sum(axis=1))) / 3
COUNTS, CS = (3, 6, 9), (1e-3, 1.0, 1e4)


def twice(rows):
    """Each host as Eu3+ and as Eu2+, weighted by its shares."""
    return np.tile(X[rows], (2, 1)), np.repeat([0, 1], len(rows)), np.r_[1 - SHARE[rows], SHARE[rows]]


def reference(rows, count, c, elimination_c):
    features, labels, weights = twice(rows)
    scaler = StandardScaler().fit(features)
    scaled = scaler.transform(features)
    first, second = (
        LogisticRegression(C=C, solver="newton-cholesky", tol=1e-10) for C in (elimination_c or c, c)
    )
    kept = RFE(first, n_features_to_select=count).fit(scaled, labels, sample_weight=weights).support_
    second.fit(scaled[:, kept], labels, sample_weight=weights)
    return np.flatnonzero(kept), lambda new: second.predict_proba(scaler.transform(new)[:, kept])


@pytest.mark.parametrize("elimination_c", [1.0, None])
def test_the_whole_grid_agrees_with_scikit_learn(elimination_c):
    groups = np.arange(150) // 2
    model = ValenceClassifier(COUNTS, CS, elimination_c=elimination_c, n_folds=3).fit(X, SHARE, groups)
    scores = np.zeros((3, 3))
    for train, test in group_folds(groups, 3):
        features, labels, weights = twice(test)
        for i, j in np.ndindex(3, 3):
            predict = reference(train, COUNTS[i], CS[j], elimination_c)[1]
            scores[i, j] += f1_score(labels, predict(features)[:, 1] >= 0.5, sample_weight=weights) / 3
    assert model.grid_scores_ == pytest.approx(scores)
    assert scores[COUNTS.index(model.n_features_), CS.index(model.c_)] == pytest.approx(scores.max())
    columns, predict = reference(np.arange(150), model.n_features_, model.c_, elimination_c)
    assert model.columns_.tolist() == columns.tolist()
    assert model.predict_proba(X) == pytest.approx(predict(X), abs=1e-5)


def test_the_arrays_are_the_whole_model_and_constant_columns_are_dropped():
    wide = np.column_stack([np.full(150, 7.0), X])
    model = ValenceClassifier().fit(wide, SHARE)
    fit = model.arrays()
    odds = (wide[:, fit["columns"]] - fit["mean"]) / fit["scale"] @ fit["coefficients"] + fit["intercept"]
    assert expit(odds) == pytest.approx(model.predict_proba(wide)[:, 1])
    assert 0 not in fit["columns"] and model.grid_scores_.shape == (10, 11)
    assert model.importance(list("abcdefghijklm")).abs().is_monotonic_decreasing
    assert model.score(wide, SHARE) == pytest.approx(valence_scores(SHARE, expit(odds))["accuracy"])


def test_separable_hosts_and_twin_columns_give_finite_weights():
    twins = np.repeat(X[:20, :2], 2, axis=1)
    model = ValenceClassifier((4,), (1e5,)).fit(twins, twins[:, 0] > 0)
    assert (model.predict(twins) == (twins[:, 0] > 0)).all()


@pytest.mark.parametrize(
    "model", [ValenceClassifier(COUNTS, CS, n_folds=3), BoostedValenceClassifier(30, 0.2)]
)
def test_held_out_hosts_are_predicted_well(model):
    assert (
        valence_scores(SHARE, held_out_probability(model, X, SHARE, np.arange(150) // 3))["accuracy"] > 0.72
    )


@parametrize_with_checks(
    [ValenceClassifier((2, 5), (0.1, 10.0), n_folds=3), BoostedValenceClassifier(20, 0.3)]
)
def test_estimator_checks(estimator, check):
    try:
        check(estimator)
    except SkipTest as skipped:  # the array API is not claimed
        assert "array_api" in str(skipped)
