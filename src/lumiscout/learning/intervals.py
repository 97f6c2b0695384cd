"""90% intervals from the errors on held-out chemical systems (normalised conformal prediction).

A small model of the error's size, exp(w · signs), says which hosts are harder than others. Its signs
are things known without a measurement: novelty, the predicted value, the anion family. The interval
is that size times the 90% quantile of the held-out errors over their sizes.
"""

import numpy as np

from lumiscout.learning.model_file import Arrays

COVERAGE = 0.9
_SHRINKAGE = 12.0  # in hosts
_MAX_WIDENING = 1.5


def _size(arrays: Arrays, signs: np.ndarray) -> np.ndarray:
    return np.exp(np.clip((signs - arrays["centre"]) @ arrays["weights"], -_MAX_WIDENING * 2, _MAX_WIDENING))


def fit_intervals(errors: np.ndarray, signs: np.ndarray) -> Arrays:
    """From held-out errors, shape (hosts,), and their signs of difficulty, shape (hosts, signs)."""
    from sklearn.linear_model import GammaRegressor

    size = np.abs(errors) + 0.05 * np.abs(errors).mean() + 1e-12
    model = GammaRegressor(alpha=_SHRINKAGE / len(size), max_iter=1000).fit(signs, size / size.mean())
    arrays = {"centre": signs.mean(axis=0), "weights": model.coef_}
    level = min(np.ceil((len(size) + 1) * COVERAGE) / len(size), 1)
    return arrays | {"quantile": np.quantile(np.abs(errors) / _size(arrays, signs), [level], method="higher")}


def half_width(arrays: Arrays, signs: np.ndarray) -> np.ndarray:
    return arrays["quantile"] * _size(arrays, signs)
