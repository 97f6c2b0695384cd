"""A Gaussian process over several targets, as plain arrays. Predicting needs NumPy alone.

Two targets s and t of two hosts have the covariance

    A[s, t] exp(−r) + B[s, t] (1 + ρ) exp(−ρ) + δ[s, t]

where r is the distance between their features, with one length for each block of them, and ρ that between
their skeletons. The first term carries trends, and the second what isostructural hosts have in common.
"""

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
        return np.hstack(self.blocks, dtype=np.float32)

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


def _reduced(support: np.ndarray, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Both without the columns in which `X` is all zero, which add nothing to their product."""
    used = np.flatnonzero(X.any(axis=0))
    return support[[*used, -2, -1]], X[:, used]


def _extended(X: np.ndarray, added: float) -> np.ndarray:
    return np.column_stack([X, np.einsum("ij,ij->i", X, X) + added, np.ones(len(X), X.dtype)])


def _minus_distances(support: np.ndarray, extended: np.ndarray) -> np.ndarray:
    """Shape (points, hosts), so that the nearest point is found along whole rows."""
    square = support.T @ extended.T
    return np.negative(np.sqrt(np.abs(square, out=square), out=square), out=square)


def predict_process(arrays: Arrays, points: Points) -> tuple[np.ndarray, np.ndarray]:
    """The mean, shape (hosts, targets), and r and ρ to the nearest training hosts, shape (hosts, 2)."""
    features, skeletons = placed(arrays, points)
    support, skeletons = _reduced(arrays["skeletons"], skeletons)
    features = _extended(features, SOFTENING)
    skeletons = _extended(skeletons, SOFTENING)
    mean = np.empty((len(arrays["intercept"]), len(features)))
    nearest = np.empty((2, len(features)))
    for start in range(0, len(features), _CHUNK):
        rows = slice(start, start + _CHUNK)
        r = _minus_distances(arrays["support"], features[rows])
        rho = _minus_distances(support, skeletons[rows])
        nearest[:, rows] = r.max(axis=0), rho.max(axis=0)
        trend = np.exp(r, out=r)
        kinship = np.exp(rho)
        kinship *= np.subtract(1, rho, out=rho)
        mean[:, rows] = arrays["dual"].T @ trend + arrays["skeleton_dual"].T @ kinship
    return mean.T + arrays["intercept"], -nearest.T
