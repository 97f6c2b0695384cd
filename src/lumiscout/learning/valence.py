"""Koyama's classifier of the europium valence, and boosted trees as the alternative.

Both are fitted on features X and each host's Eu2+ share of papers. A host counts as Eu2+ by that share
and as Eu3+ by the rest, so every host weighs the same however many papers it has.
"""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import check_is_fitted, has_fit_parameter, validate_data

from lumiscout.learning.logistic import eliminate, penalty_path
from lumiscout.learning.validation import N_FOLDS, Split, group_folds, valence_scores

FEATURE_COUNTS = tuple(range(10, 101, 10))
C_VALUES = tuple(10.0**power for power in range(-5, 6))


class _ShareClassifier(ClassifierMixin, BaseEstimator):
    """A binary classifier whose target may be the share of the second class."""

    def _read(self, X: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        features, target = validate_data(self, X, y, dtype=float, ensure_min_samples=2)
        if target.dtype.kind in "fiub" and ((target >= 0) & (target <= 1)).all():
            self.classes_ = np.array([0, 1], dtype=int if target.dtype.kind == "f" else target.dtype)
        else:
            check_classification_targets(target)
            if (kind := type_of_target(target)) != "binary":
                raise ValueError(f"Only binary classification is supported. y is {kind}.")
            self.classes_ = np.unique(target)
        if (target == target[0]).all():
            raise ValueError("every host has the same Eu2+ share: one class is not enough to learn from")
        return features, self._share(target)

    def _share(self, y: ArrayLike) -> np.ndarray:
        target = np.asarray(y)
        return (target if self.classes_.tolist() == [0, 1] else target == self.classes_[-1]).astype(float)

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """P(Eu3+) and P(Eu2+), given that the sample emits. Shape (hosts, 2)."""
        probability = expit(self.decision_function(X))
        return np.column_stack([1 - probability, probability])

    def predict(self, X: ArrayLike) -> np.ndarray:
        divalent = self.decision_function(X) >= 0
        return self.classes_[divalent.astype(int)]

    def score(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The share-weighted accuracy."""
        divalent = self.decision_function(X) >= 0
        share = self._share(y)
        weights = None if sample_weight is None else np.asarray(sample_weight, dtype=float)
        return float(np.average(np.where(divalent, share, 1 - share), weights=weights))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


class ValenceClassifier(_ShareClassifier):
    """Drop near-constant columns, standardise, eliminate features one by one, fit L2 logistic regression.

    The target is each host's Eu2+ share of papers, or two class labels. After `fit`,
    P(Eu2+) = expit((X[:, columns_] − mean_) / scale_ @ coefficients_ + intercept_).

    Parameters
    ----------
    feature_counts, c_values : sequence of int, sequence of float
        The grid of numbers of features and of inverse penalties C. The best mean F-score chooses.
    elimination_c : float or None
        Elimination runs once in each fold with this C. If it is None, it runs once for each C of the grid.
    min_variance : float
        A column with no more variance than this is dropped.
    n_folds, seed : int
        The number of folds for the choice, and their seed.

    Attributes
    ----------
    n_features_, c_ : int, float
        The choice.
    grid_scores_ : array of shape (feature counts, C values)
        The mean F-scores.

    Examples
    --------
    >>> X = np.arange(20.0)[:, None]
    >>> ValenceClassifier().fit(X, X[:, 0] >= 10).predict([[2], [17]]).tolist()
    [False, True]
    """

    def __init__(
        self,
        feature_counts: Sequence[int] = FEATURE_COUNTS,
        c_values: Sequence[float] = C_VALUES,
        *,
        elimination_c: float | None = 1.0,
        min_variance: float = 1e-4,
        n_folds: int = N_FOLDS,
        seed: int = 0,
    ) -> None:
        self.feature_counts = feature_counts
        self.c_values = c_values
        self.elimination_c = elimination_c
        self.min_variance = min_variance
        self.n_folds = n_folds
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """`y` is the Eu2+ share, or two class labels. Rows of one group (by default, a host) share a fold."""
        features, share = self._read(X, y)
        if min(self.feature_counts, default=0) < 1 or min(self.c_values, default=0) <= 0:
            raise ValueError("feature_counts and c_values must hold positive numbers")
        if groups is not None and np.shape(groups) != share.shape:
            raise ValueError(f"groups must name one group for each of the {len(share)} hosts")
        folds = group_folds(np.arange(len(share)) if groups is None else groups, self.n_folds, self.seed)
        if len(folds) < 2:
            raise ValueError("the grid search needs at least two groups and two folds")
        self.grid_scores_ = np.mean([self._score_grid(features, share, fold) for fold in folds], axis=0)
        count, c = np.unravel_index(self.grid_scores_.round(12).argmax(), self.grid_scores_.shape)
        self.c_ = float(self.c_values[c])
        ((_, _, columns, weights),) = self._fits(features, share, [self.feature_counts[count]], [self.c_])
        self.columns_ = columns
        self.n_features_ = len(columns)
        self.mean_ = features[:, columns].mean(axis=0)
        self.scale_ = features[:, columns].std(axis=0)
        self.coefficients_ = weights[0, :-1]
        self.intercept_ = float(weights[0, -1])
        return self

    def _fits(
        self, features: np.ndarray, share: np.ndarray, counts: Sequence[int], cs: Sequence[float]
    ) -> Iterator[tuple[int, slice, np.ndarray, np.ndarray]]:
        """For each feature count: its index, the C values served, the columns, and the weights by C."""
        varying = np.flatnonzero(features.var(axis=0) > self.min_variance)
        values = features[:, varying]
        design = np.ones((len(share), len(varying) + 1), order="F")
        design[:, :-1] = (values - values.mean(axis=0)) / values.std(axis=0)
        sizes = [min(count, len(varying)) for count in counts]
        if self.elimination_c is None:
            eliminations = [(c, slice(index, index + 1)) for index, c in enumerate(cs)]
        else:
            eliminations = [(self.elimination_c, slice(None))]
        for c, served in eliminations:
            for size, kept in eliminate(design, share, c, sizes).items():
                weights = penalty_path(design[:, np.append(kept, -1)], share, cs[served])
                for index, wanted in enumerate(sizes):
                    if wanted == size:
                        yield index, served, varying[kept], weights

    def _score_grid(self, features: np.ndarray, share: np.ndarray, fold: Split) -> np.ndarray:
        """Return one fold's F-scores, shape (feature counts, C values)."""
        train, test = fold
        centred = features[test] - features[train].mean(axis=0)
        scale = features[train].std(axis=0)
        scores = np.empty((len(self.feature_counts), len(self.c_values)))
        fits = self._fits(features[train], share[train], self.feature_counts, self.c_values)
        for row, served, columns, weights in fits:
            standardised = centred[:, columns] / scale[columns]
            probabilities = expit(weights[:, :-1] @ standardised.T + weights[:, -1:])
            scores[row, served] = [valence_scores(share[test], p)["f_score"] for p in probabilities]
        return scores

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log odds of Eu2+."""
        check_is_fitted(self)
        features = validate_data(self, X, dtype=float, reset=False)[:, self.columns_]
        return (features - self.mean_) / self.scale_ @ self.coefficients_ + self.intercept_

    def arrays(self) -> dict[str, np.ndarray]:
        """The final fit as plain arrays: `columns`, `mean`, `scale`, `coefficients` and `intercept`."""
        check_is_fitted(self)
        names = ("columns", "mean", "scale", "coefficients", "intercept")
        return {name: np.asarray(getattr(self, f"{name}_")) for name in names}

    def importance(self, names: Sequence[str]) -> pd.Series:
        """The kept features' standardised coefficients, by name, the largest in size first."""
        check_is_fitted(self)
        coefficients = pd.Series(self.coefficients_, np.asarray(names)[self.columns_], name="coefficient")
        return coefficients.sort_values(key=np.abs, ascending=False, kind="stable")


class BoostedValenceClassifier(_ShareClassifier):
    """Gradient-boosted trees, on the same features and target as `ValenceClassifier`.

    Parameters
    ----------
    n_trees, learning_rate, max_depth
        As in scikit-learn's `HistGradientBoostingClassifier`, which is fitted as `trees_`.
    seed : int
        The seed of the features that each split may use.

    Examples
    --------
    >>> X = np.arange(20.0)[:, None]
    >>> BoostedValenceClassifier(n_trees=20).fit(X, X[:, 0] >= 10).predict([[2], [17]]).tolist()
    [False, True]
    """

    def __init__(
        self, n_trees: int = 200, learning_rate: float = 0.05, max_depth: int = 4, seed: int = 0
    ) -> None:
        self.n_trees = n_trees
        self.learning_rate = learning_rate
        self.max_depth = max_depth
        self.seed = seed

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        from sklearn.ensemble import HistGradientBoostingClassifier

        features, share = self._read(X, y)
        weights = np.concatenate([1 - share, share])
        rows = np.flatnonzero(weights)
        self.trees_ = HistGradientBoostingClassifier(
            max_iter=self.n_trees,
            learning_rate=self.learning_rate,
            max_depth=self.max_depth,
            min_samples_leaf=5,
            max_features=0.3,
            max_bins=63,
            early_stopping=False,
            random_state=self.seed,
        ).fit(features[rows % len(share)], rows // len(share), sample_weight=weights[rows])
        return self

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """The log odds of Eu2+."""
        check_is_fitted(self)
        return self.trees_.decision_function(validate_data(self, X, dtype=float, reset=False))


def held_out_probability(
    estimator: BaseEstimator, X: ArrayLike, share: ArrayLike, groups: ArrayLike, seed: int = 0
) -> np.ndarray:
    """Each host's P(Eu2+) from a fit, grid search included, that never saw its group.

    Parameters
    ----------
    estimator : classifier
        It is cloned for each of ten folds.
    X, share, groups : arrays with a row per host
        The features, the Eu2+ share of papers, and the names of the groups, such as chemical systems.
    seed : int
        The seed of the folds.

    Returns
    -------
    array of shape (hosts,)

    Examples
    --------
    >>> X = np.arange(20.0)[:, None]
    >>> held_out_probability(ValenceClassifier([1], [1.0]), X, X[:, 0] >= 10, groups=range(20)).shape
    (20,)
    """
    features = np.asarray(X)
    shares = np.asarray(share, dtype=float)
    names = np.asarray(groups)
    probability = np.empty(len(shares))
    for train, test in group_folds(names, seed=seed):
        inner = {"groups": names[train]} if has_fit_parameter(estimator, "groups") else {}
        model = clone(estimator).fit(features[train], shares[train], **inner)
        probability[test] = model.predict_proba(features[test])[:, 1]
    return probability
