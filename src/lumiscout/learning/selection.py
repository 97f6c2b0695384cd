"""Choosing features as Pilania et al. do: a Pearson filter, then a search over subsets."""

from collections.abc import Callable, Sequence
from typing import Any, Self

import numpy as np
from scipy.special import stdtrit
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted, validate_data

Subset = tuple[int, ...]
Scores = dict[Subset, np.ndarray]
"""The test RMSE of each subset of columns, in each random split."""


class PearsonFilter(SelectorMixin, BaseEstimator):
    """Keep the features that correlate with the target and not with each other. The best one always stays.

    Parameters
    ----------
    redundant : float
        A feature goes if its |r| to a better one that is kept is above this.
    weakest : float
        A feature goes if its |r| to the target is below this. A constant feature has r = 0.

    Attributes
    ----------
    support_ : array of shape (features,)
        Whether each feature is kept.
    correlations_, target_correlations_ : arrays of shape (features, features) and (features,)
        Pearson's r.

    Examples
    --------
    >>> PearsonFilter().fit([[1, 2, 5], [2, 4, 5], [3, 7, 5]], [1, 2, 3]).support_.tolist()
    [True, False, False]
    """

    def __init__(self, redundant: float = 0.85, weakest: float = 0.25) -> None:
        self.redundant = redundant
        self.weakest = weakest

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2)
        table = np.column_stack([X, y]).astype(float)
        with np.errstate(invalid="ignore", divide="ignore"):
            r = np.nan_to_num(np.corrcoef(table - table[0], rowvar=False))
        self.correlations_ = r[:-1, :-1]
        self.target_correlations_ = r[-1, :-1]
        strength = np.abs(self.target_correlations_)
        best, *others = np.argsort(-strength, kind="stable")
        self.support_ = np.arange(len(strength)) == best
        for column in others:
            distinct = np.abs(self.correlations_[column, self.support_]).max() <= self.redundant
            self.support_[column] = distinct and strength[column] >= self.weakest
        return self

    def _get_support_mask(self) -> np.ndarray:
        """The hook that `SelectorMixin` asks its subclasses for."""
        check_is_fitted(self)
        return self.support_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


def grow_subsets(
    score: Callable[[Subset], np.ndarray], candidates: Sequence[int], width: int, start: Subset = ()
) -> Scores:
    """Add candidates to `start` one at a time, carrying on from the best `width` subsets of each size.

    That is every subset as long as no size has more than `width` of them.
    """
    scores: Scores = {}
    level = [start]
    for _ in candidates:
        grown = sorted({tuple(sorted({*old, new})) for old in level for new in candidates if new not in old})
        scores |= {subset: score(subset) for subset in grown}
        level = sorted(grown, key=lambda subset: scores[subset].mean())[:width]
    return scores


def smallest_good_subset(scores: Scores, test_share: float, significance: float) -> Subset:
    """The smallest subset that is not significantly worse than the best.

    The test is a one-sided paired t-test with Nadeau and Bengio's correction: the splits share their
    rows, so without it any difference would become significant with enough splits.
    """
    best = min(scores.values(), key=np.mean)
    freedom = max(len(best) - 1, 1)
    allowance = stdtrit(freedom, 1 - significance) * np.sqrt(1 / freedom + test_share / (1 - test_share))
    good = []
    for subset, rmse in scores.items():
        excess = rmse - best
        if excess.mean() <= allowance * excess.std() + 1e-12:
            good.append(subset)
    return min(good, key=lambda subset: (len(subset), scores[subset].mean()))
