"""A Gaussian process over several targets, as plain arrays. Predicting needs NumPy alone.

Two targets s and t of two hosts have the covariance

    A[s, t] exp(−r) + B[s, t] (1 + ρ) exp(−ρ) + δ[s, t]

where r is the distance between their features, with one length for each block of them, and ρ that between
their skeletons. The first term carries trends, and the second what isostructural hosts have in common.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.learning.model_file import Arrays

SOFTENING = 1e-5
"""Added to squared distances, which rounds off the cusp of exp(−r) at each training host."""
_CHUNK = 128  # hosts whose distances fit in the processor's cache


@dataclass(frozen=True, eq=False)
class Points:
    """Hosts as blocks of features and a skeleton, each of shape (hosts, columns)."""

    blocks: list[np.ndarray]
    skeleton: np.ndarray

    @cached_property
    def features(self) -> np.ndarray:
        return np.hstack(self.blocks, dtype=float)

    def __getitem__(self, rows: np.ndarray) -> "Points":
        return Points([block[rows] for block in self.blocks], self.skeleton[rows])


def fit_scaler(X: np.ndarray) -> Arrays:
    # A feature that few hosts have must not put them far from all the others.
    scale = np.maximum(X.std(axis=0), 0.15 * np.ptp(X, axis=0))
    return {"x_mean": X.mean(axis=0), "x_scale": np.where(scale > 1e-4, scale, 1)}


def scaled(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    centred = X - arrays["x_mean"]
    centred /= arrays["x_scale"]
    return centred


def as_support(X: np.ndarray) -> np.ndarray:
    """Points in the form that `square_distances_to` takes."""
    return np.vstack([-2 * X.T, np.ones(len(X), X.dtype), np.einsum("ij,ij->i", X, X)])


def square_distances_to(support: np.ndarray, X: np.ndarray) -> np.ndarray:
    """Squared Euclidean distances, shape (len(X), points), from one matrix product."""
    square = _extended(X, 0) @ support
    return np.abs(square, out=square)


def square_distances(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    return square_distances_to(as_support(b), a)


def placed(arrays: Arrays, points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The features and the skeletons in units of the process's lengths."""
    return scaled(arrays, points.features), points.skeleton * arrays["skeleton_rate"]


def _extended(X: np.ndarray, added: float) -> np.ndarray:
    """Each row x as (x, |x|² + added, 1), whose product with a support is a squared distance."""
    return np.column_stack([X, np.einsum("ij,ij->i", X, X) + added, np.ones(len(X), X.dtype)])


def support_points(stored: np.ndarray) -> np.ndarray:
    """The inverse of `as_support`, in double precision."""
    return stored[:-2].T.astype(float) / -2


def _distances(points: np.ndarray, X: np.ndarray) -> Iterator[tuple[slice, np.ndarray]]:
    """For some rows of `X` at a time, their softened distances to the points, shape (points, rows).

    The product is in double precision. In single precision its result would depend on the batch and the
    processor. What follows it goes element by element, and so may be in single precision, which is faster.
    """
    used = np.flatnonzero(X.any(axis=0) & points.any(axis=0))  # other columns add nothing to the product
    support = as_support(points)[[*used, -2, -1]].T
    extended = _extended(X, SOFTENING)[:, [*used, -2, -1]]
    for start in range(0, len(X), _CHUNK):
        rows = slice(start, start + _CHUNK)
        squares = (support @ extended[rows].T).astype(np.float32)
        yield rows, np.sqrt(squares, out=squares)


def _trend_term(arrays: Arrays, features: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sum of exp(−r) over the training hosts, and the least r."""
    dual = arrays["dual"].T.astype(float)
    term = np.empty((len(dual), len(features)))
    nearest = np.empty(len(features))
    for rows, r in _distances(support_points(arrays["support"]), features):
        nearest[rows] = r.min(axis=0)
        term[:, rows] = dual @ np.exp(-r)
    return term.T, nearest


def _skeleton_term(arrays: Arrays, skeletons: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The weighted sum of (1 + ρ) exp(−ρ) over the training hosts, and the least ρ."""
    dual = arrays["skeleton_dual"].T.astype(float)
    term = np.empty((len(dual), len(skeletons)))
    nearest = np.empty(len(skeletons))
    for rows, rho in _distances(support_points(arrays["skeletons"]), skeletons):
        nearest[rows] = rho.min(axis=0)
        term[:, rows] = dual @ ((1 + rho) * np.exp(-rho))
    return term.T, nearest


def predict_process(arrays: Arrays, points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The mean, shape (hosts, targets), and r and ρ to the nearest training hosts, shape (hosts, 2)."""
    features, skeletons = placed(arrays, points)
    trend, r = _trend_term(arrays, features)
    kinship, rho = _skeleton_term(arrays, skeletons.astype(float))
    return trend + kinship + arrays["intercept"], np.column_stack([r, rho])
