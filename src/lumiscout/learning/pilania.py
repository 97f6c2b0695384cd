"""The learning method of Pilania et al., J. Chem. Phys. 148, 241729, from a matrix of features."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.model_selection import ShuffleSplit
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data
from threadpoolctl import threadpool_limits

from lumiscout.errors import UsageError
from lumiscout.learning.kernel_ridge import KernelRidgeCV, kernel_predict
from lumiscout.learning.selection import PearsonFilter, Subset, grow_subsets, smallest_good_subset


@dataclass(frozen=True, eq=False)
class KernelModel:
    """A fitted model as plain arrays: `KernelModel(**vars(model))` is the same model.

    Input i is column `columns[i]` of the feature matrix or, where `is_class[i]`, 1 if that column
    equals `levels[i]` and otherwise 0. It enters the kernel as (input − `mean`) / `scale`.
    """

    columns: np.ndarray
    is_class: np.ndarray
    levels: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    support: np.ndarray
    dual_coef: np.ndarray
    sigma: float
    intercept: float

    def predict(self, X: np.ndarray) -> np.ndarray:
        inputs = (_inputs(X, self.columns, self.is_class, self.levels) - self.mean) / self.scale
        return self.intercept + kernel_predict(inputs, self.support, self.dual_coef, self.sigma)


def _inputs(X: np.ndarray, columns: np.ndarray, is_class: np.ndarray, levels: np.ndarray) -> np.ndarray:
    return np.where(is_class, X[:, columns] == levels, X[:, columns])


class SubsetKernelRidge(RegressorMixin, BaseEstimator):
    """Kernel ridge on the smallest subset of features that is not significantly worse than the best.

    Parameters
    ----------
    screen : selector, optional
        It drops features before the search, as `PearsonFilter` does.
    regressor : KernelRidgeCV, optional
        It is tuned and fitted on each subset.
    n_classes : int
        So many of the last columns are class codes. They are one-hot encoded and tried on top of the chosen
        subset, the most useful first.
    n_splits, test_share : int, float
        Each subset is scored over so many random splits, which hold out this share of the rows.
    significance : float
        The level of the test for "significantly worse".
    width : int
        So many subsets of one size are extended. With 35, all subsets of seven features are tried.
    random_state : int
        The seed of the splits and folds.

    Attributes
    ----------
    subset_, numeric_subset_ : tuple of int
        The chosen columns, with and without the class codes.
    scores_ : dict
        Each subset's RMSE in each split.
    screen_, regressor_, model_
        The fitted selector, the fitted regressor, and the whole fit as plain arrays.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(40, 2))
    >>> SubsetKernelRidge().fit(X, X[:, 1] ** 2).subset_
    (1,)
    """

    def __init__(
        self,
        screen: Any = None,
        regressor: KernelRidgeCV | None = None,
        *,
        n_classes: int = 0,
        n_splits: int = 100,
        test_share: float = 0.1,
        significance: float = 0.05,
        width: int = 35,
        random_state: int = 0,
    ) -> None:
        self.screen = screen
        self.regressor = regressor
        self.n_classes = n_classes
        self.n_splits = n_splits
        self.test_share = test_share
        self.significance = significance
        self.width = width
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Rows of one group stay in one fold while λ and σ are chosen. The random splits are by row."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=3)
        n_numeric = X.shape[1] - self.n_classes
        if not 0 < n_numeric <= X.shape[1]:
            raise UsageError(f"n_classes must be from 0 to {X.shape[1] - 1}, not {self.n_classes}")
        self.screen_ = None if self.screen is None else clone(self.screen).fit(X[:, :n_numeric], y)
        survivors = np.arange(n_numeric) if self.screen_ is None else self.screen_.get_support(indices=True)
        splits = ShuffleSplit(self.n_splits, test_size=self.test_share, random_state=self.random_state)
        tests = np.array([test for _, test in splits.split(X)])

        def score(subset: Subset) -> np.ndarray:
            errors = self.fit_subset(X, y, subset, groups)[0].held_out_errors(tests)
            return np.sqrt(np.mean(errors**2, axis=1))

        with threadpool_limits(1):  # the matrices are too small to share among threads
            self.scores_ = grow_subsets(score, survivors.tolist(), self.width)
            base = smallest_good_subset(self.scores_, self.test_share, self.significance)
            self.numeric_subset_ = base
            on_top = {base: self.scores_[base]}
            on_top |= grow_subsets(score, range(n_numeric, X.shape[1]), width=1, start=base)
            self.scores_ |= on_top
            self.subset_ = smallest_good_subset(on_top, self.test_share, self.significance)
            self.regressor_, self.model_ = self.fit_subset(X, y, self.subset_, groups)
        return self

    def fit_subset(
        self, X: np.ndarray, y: np.ndarray, subset: Subset, groups: ArrayLike | None = None
    ) -> tuple[KernelRidgeCV, KernelModel]:
        """Scale, tune and fit on the given columns, with no search. This estimator stays as it is."""
        first_class = X.shape[1] - self.n_classes
        values = [np.unique(X[:, column]) if column >= first_class else np.zeros(1) for column in subset]
        columns = np.repeat(subset, list(map(len, values)))
        levels = np.concatenate(values)
        is_class = columns >= first_class
        inputs = _inputs(X, columns, is_class, levels)
        scaler = StandardScaler().fit(inputs)
        mean = np.where(is_class, 0, scaler.mean_)
        scale = np.where(is_class, 1, scaler.scale_)
        fit = (
            KernelRidgeCV(random_state=self.random_state) if self.regressor is None else clone(self.regressor)
        )
        fit.fit((inputs - mean) / scale, y, groups)
        model = KernelModel(
            columns=columns,
            is_class=is_class,
            levels=levels,
            mean=mean,
            scale=scale,
            support=fit.support_,
            dual_coef=fit.dual_coef_,
            sigma=fit.sigma_,
            intercept=fit.intercept_,
        )
        return fit, model

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        return self.model_.predict(validate_data(self, X, dtype=float, reset=False))


def pilania_regressor(n_classes: int = 0, random_state: int = 0) -> SubsetKernelRidge:
    """Build the whole published method: a Pearson filter, the subset search, and then the class codes.

    Parameters
    ----------
    n_classes : int
        So many of the last columns are class codes.
    random_state : int
        The seed of the splits and folds.

    Returns
    -------
    SubsetKernelRidge
        A scikit-learn estimator, not yet fitted.

    Examples
    --------
    >>> pilania_regressor().screen
    PearsonFilter()
    """
    return SubsetKernelRidge(PearsonFilter(), n_classes=n_classes, random_state=random_state)
