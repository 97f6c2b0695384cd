"""Kernel ridge regression with a Gaussian kernel, tuned with one decomposition for the whole λ grid."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.linalg import cho_solve, cholesky, lapack
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from lumiscout.errors import InputError
from lumiscout.learning.ridge import inner_folds, positive_grid, solve_for_alphas

LAMBDAS = tuple(float(f"{value:.3g}") for value in np.logspace(-5, 1, 13))
SIGMAS = (0.5, 1.0, 2.0, 4.0, 8.0, 16.0)
MAX_ROWS = 5000
_RANK_TOLERANCE = 1e-7  # times the smallest λ
_PREDICTED_CELLS = 2**20


def gaussian(squared_distances: np.ndarray, sigma: float) -> np.ndarray:
    # The floor keeps products of entries clear of denormal numbers, which are very slow.
    exponent = squared_distances * (-0.5 / sigma**2)
    return np.exp(np.maximum(exponent, -60, out=exponent), out=exponent)


def kernel_predict(X: np.ndarray, support: np.ndarray, dual: np.ndarray, sigma: float) -> np.ndarray:
    """Σᵢ dualᵢ exp(−|x − supportᵢ|² / 2σ²) for each row, in blocks of bounded size."""
    blocks = np.array_split(X, len(X) * len(support) // _PREDICTED_CELLS + 1)
    return np.concatenate([gaussian(cdist(block, support, "sqeuclidean"), sigma) @ dual for block in blocks])


def _fold_rmse(kernel: np.ndarray, y: np.ndarray, folds: list[np.ndarray], lambdas: np.ndarray) -> np.ndarray:
    """The mean RMSE over the folds for each λ.

    A smooth kernel is numerically of low rank, K = LLᵀ. It is then cheaper to fit a ridge on L.
    """
    factor, pivots, rank, _ = lapack.dpstrf(kernel, tol=_RANK_TOLERANCE * lambdas.min(), lower=1)
    low_rank = rank < 0.75 * len(y)
    if low_rank:
        table = np.column_stack([y, np.tril(factor[:, :rank])[np.argsort(pivots)]])
        whole = table.T @ table
    else:
        whole = np.block([[np.zeros((1, 1)), y[None]], [y[:, None], kernel]])
    rmse = np.zeros(len(lambdas))
    for test in folds:
        if low_rank:
            held_out = table[test]
            bordered = whole - held_out.T @ held_out
        else:
            kept = np.delete(np.arange(len(whole)), test + 1)
            columns = whole.take(kept, axis=1)
            bordered = columns[kept]
            held_out = columns[test + 1]
        (solutions,) = solve_for_alphas(bordered[None], lambdas)
        errors = held_out[:, 1:] @ solutions.T - held_out[:, :1]
        rmse += np.sqrt(np.mean(errors**2, axis=0))
    return rmse / len(folds)


class KernelRidgeCV(RegressorMixin, BaseEstimator):
    """f(x) = ȳ + Σᵢ aᵢ exp(−|x − xᵢ|² / 2σ²), with a = (K + λI)⁻¹ (y − ȳ).

    Parameters
    ----------
    lambdas, sigmas : sequence of float
        The grid. The pair with the lowest mean RMSE is chosen. The default σ suit standardised features.
    n_folds : int
        The number of folds for that choice.
    random_state : int
        The seed of the folds.

    Attributes
    ----------
    lambda_, sigma_, intercept_ : float
        The chosen λ and σ, and ȳ.
    support_, dual_coef_ : arrays of shape (rows, features) and (rows,)
        The xᵢ and the aᵢ.
    cv_rmse_ : array of shape (sigmas, lambdas)
        The mean RMSE over the folds.

    Examples
    --------
    >>> X = np.linspace(0, 3, 30)[:, None]
    >>> KernelRidgeCV().fit(X, np.sin(X[:, 0])).predict([[1.5]]).round(2)
    array([1.])
    """

    def __init__(
        self,
        lambdas: Sequence[float] = LAMBDAS,
        sigmas: Sequence[float] = SIGMAS,
        n_folds: int = 5,
        random_state: int = 0,
    ) -> None:
        self.lambdas = lambdas
        self.sigmas = sigmas
        self.n_folds = n_folds
        self.random_state = random_state

    def fit(self, X: Any, y: Any, groups: ArrayLike | None = None) -> Self:
        """Rows of one group stay in one fold."""
        X, y = validate_data(self, X, y, dtype=float, y_numeric=True, ensure_min_samples=2, copy=True)
        if len(y) > MAX_ROWS:
            raise InputError(f"kernel ridge regression takes at most {MAX_ROWS:,} rows, not {len(y):,}")
        lambdas = positive_grid(self.lambdas, "lambda")
        sigmas = positive_grid(self.sigmas, "sigma")
        folds = inner_folds(len(y), groups, self.n_folds, self.random_state)
        self.support_ = X
        self.intercept_ = float(y.mean())
        squared = cdist(X, X, "sqeuclidean")
        centred = y.astype(float) - self.intercept_
        self.cv_rmse_ = np.array([_fold_rmse(gaussian(squared, s), centred, folds, lambdas) for s in sigmas])
        row, column = np.unravel_index(self.cv_rmse_.argmin(), self.cv_rmse_.shape)
        self.sigma_ = float(sigmas[row])
        self.lambda_ = float(lambdas[column])
        self.dual_coef_ = cho_solve((self._factor(), True), centred)
        return self

    def _factor(self) -> np.ndarray:
        """The lower Cholesky factor of K + λI."""
        kernel = gaussian(cdist(self.support_, self.support_, "sqeuclidean"), self.sigma_)
        kernel[np.diag_indices_from(kernel)] += self.lambda_
        return cholesky(kernel.T, lower=True, overwrite_a=True)

    def predict(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=float, reset=False)
        return self.intercept_ + kernel_predict(X, self.support_, self.dual_coef_, self.sigma_)

    def held_out_errors(self, tests: np.ndarray) -> np.ndarray:
        """Measured less predicted for each set of training rows (sets, rows), were it left out of the fit.

        λ, σ and ȳ stay as they are. With A = (K + λI)⁻¹ the errors of a set S are (A_SS)⁻¹ a_S.
        """
        check_is_fitted(self)
        inverse = lapack.dpotri(self._factor(), lower=1, overwrite_c=1)[0]
        inverse += np.tril(inverse, -1).T
        blocks = inverse[tests[:, :, None], tests[:, None]]
        return np.linalg.solve(blocks, self.dual_coef_[tests][..., None])[..., 0]
