"""L2 logistic regression on shares, by Newton's method, and recursive elimination on top of it.

The loss is  Σ_i [log(1 + e^z_i) − s_i z_i] + |w|² / 2C,  with z = X w + b and s the share of class 1. It is
scikit-learn's loss for each row entered once per class, weighted by s and 1 − s. A design matrix here has
a last column of ones, for b. Each fit starts from its neighbour's, which is what makes whole paths cheap.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from scipy.linalg.lapack import dposv, dpotrs
from scipy.special import expit

_MAX_STEPS = 200
_TOLERANCE = 1e-9
"""A fit ends with the step that promised to lower the loss by less than this."""


def fit_logistic(design: np.ndarray, share: np.ndarray, c: float, start: np.ndarray) -> np.ndarray:
    """The weights, with the intercept last, for a design matrix of shape (rows, features + 1)."""
    penalty = np.full(design.shape[1], 1 / c)
    penalty[-1] = 1e-12  # keeps the equations solvable where all rows are of one class

    def loss(z: np.ndarray, w: np.ndarray) -> float:
        return np.log1p(np.exp(-np.abs(z))).sum() + z @ ((z > 0) - share) + 0.5 * (penalty * w) @ w

    weights = start
    z = design @ start
    factor = None
    promised = np.inf
    for _ in range(_MAX_STEPS):
        probability = expit(z)
        gradient = (probability - share) @ design + penalty * weights
        step = None if factor is None else dpotrs(factor, gradient)[0]
        # The last Hessian serves for as long as it converges quickly.
        if step is None or gradient @ step > 0.02 * promised:
            scaled = design * np.sqrt(probability * (1 - probability))[:, None]
            hessian = scaled.T @ scaled
            hessian.flat[:: len(hessian) + 1] += penalty + 1e-10
            factor, step, _ = dposv(hessian, gradient, overwrite_a=True)
        promised = gradient @ step
        change = design @ step
        size = 1.0
        if np.abs(change).max() > 1:  # a shorter step is sure to lower the loss
            before = loss(z, weights)
            while size > 1e-9 and loss(z - size * change, weights - size * step) > before:
                size /= 2
        weights = weights - size * step
        z = z - size * change
        if promised < _TOLERANCE:
            break
    return weights


def eliminate(
    design: np.ndarray, share: np.ndarray, c: float, counts: Iterable[int]
) -> dict[int, np.ndarray]:
    """The features left at each count, when the one of smallest weight is dropped and the rest refitted."""
    wanted = set(counts)
    kept = {}
    columns = np.arange(design.shape[1])
    weights = np.zeros(design.shape[1])
    while True:
        if len(columns) - 1 in wanted:
            kept[len(columns) - 1] = columns[:-1]
        if len(kept) == len(wanted):
            return kept
        weights = fit_logistic(design[:, columns], share, c, weights)
        size = np.abs(weights[:-1])
        weakest = np.argmax(size <= size.min() * (1 + 1e-7))  # of identical columns, always the first
        columns = np.delete(columns, weakest)
        weights = np.delete(weights, weakest)


def penalty_path(design: np.ndarray, share: np.ndarray, cs: Sequence[float]) -> np.ndarray:
    """The weights for each C, shape (len(cs), features + 1)."""
    path = np.empty((len(cs), design.shape[1]))
    weights = np.zeros(design.shape[1])
    for index in np.argsort(cs):
        weights = fit_logistic(design, share, cs[index], weights)
        path[index] = weights
    return path
