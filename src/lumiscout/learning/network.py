"""A small neural network for the computed properties, of which there are tens of thousands.

It differs from scikit-learn's in what matters here: several targets with missing values, a robust
loss, and prediction from plain arrays.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lumiscout.learning.model_file import Arrays


@dataclass(frozen=True)
class NetworkSettings:
    widths: tuple[int, ...] = (320, 128, 96)
    members: int = 3
    epochs: int = 100
    batch: int = 256
    rate: float = 3e-3
    decay: float = 0.4
    dropout: float = 0.05
    huber: float = 0.05
    """Errors beyond this many standard deviations count linearly."""


def _inputs(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    inputs = np.subtract(X, arrays["x_mean"], dtype=np.float32)
    inputs /= arrays["x_scale"]
    return np.clip(inputs, -8, 8, out=inputs)


def last_layer(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """The last hidden layer of each member, shape (members, hosts, units)."""
    hidden = _inputs(arrays, X)
    for layer in range(_depth(arrays)):
        hidden = hidden @ arrays[f"weights{layer}"]
        hidden += arrays[f"biases{layer}"]
        np.maximum(hidden, 0, out=hidden)
    return hidden


def read_out(arrays: Arrays, hidden: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The members' mean and their standard deviation, each of shape (hosts, targets)."""
    outputs = hidden @ arrays[f"weights{_depth(arrays)}"] + arrays[f"biases{_depth(arrays)}"]
    return outputs.mean(axis=0) * arrays["y_scale"] + arrays["y_mean"], outputs.std(axis=0) * arrays[
        "y_scale"
    ]


def predict_network(arrays: Arrays, X: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    return read_out(arrays, last_layer(arrays, X))


def _depth(arrays: Arrays) -> int:
    return sum(name.startswith("weights") for name in arrays) - 1


def fit_network(X: np.ndarray, Y: np.ndarray, weights: np.ndarray, settings: NetworkSettings) -> Arrays:
    """Fit an ensemble. `Y` is NaN where a target is unknown; `weights` has the same shape."""
    spread = np.where(np.ptp(X, axis=0) > 1e-9, X.std(axis=0), np.inf)  # a constant feature stays unread
    arrays = {
        "x_mean": X.mean(axis=0).astype(np.float32),
        "x_scale": np.maximum(spread, 0.1 * np.ptp(X, axis=0)).astype(np.float32),
        "y_mean": np.nanmean(Y, axis=0),
        "y_scale": np.maximum(np.nanstd(Y, axis=0), 1e-9),
    }
    targets = np.nan_to_num((Y - arrays["y_mean"]) / arrays["y_scale"]).astype(np.float32)
    weights = (weights * np.isfinite(Y)).astype(np.float32)
    members = [
        _fit_member(_inputs(arrays, X), targets, weights, settings, seed) for seed in range(settings.members)
    ]
    for index, stack in enumerate(zip(*members, strict=True)):
        arrays[f"{'biases' if index % 2 else 'weights'}{index // 2}"] = np.stack(stack)
    return arrays


def _fit_member(
    X: np.ndarray, Y: np.ndarray, weights: np.ndarray, settings: NetworkSettings, seed: int
) -> list[np.ndarray]:
    """AdamW with a cosine schedule. Gives weights and biases in turn, layer by layer."""
    random = np.random.default_rng(seed)
    sizes = [X.shape[1], *settings.widths, Y.shape[1]]
    parameters = []
    for fan_in, fan_out in pairwise(sizes):
        parameters += [
            random.normal(0, fan_in**-0.5, (fan_in, fan_out)).astype(np.float32),
            np.zeros((1, fan_out), np.float32),
        ]
    first, second = ([np.zeros_like(p) for p in parameters] for _ in range(2))
    per_epoch = max(len(X) // settings.batch, 1)
    steps = settings.epochs * per_epoch
    batches = (
        rows for _ in range(settings.epochs) for rows in np.array_split(random.permutation(len(X)), per_epoch)
    )
    for step, rows in enumerate(batches, 1):
        kept = random.random((len(rows), X.shape[1]), np.float32) >= settings.dropout
        layers = [X[rows] * kept / np.float32(1 - settings.dropout)]
        for index in range(0, len(parameters), 2):
            hidden = layers[-1] @ parameters[index] + parameters[index + 1]
            layers.append(hidden if index == len(parameters) - 2 else np.maximum(hidden, 0))
        delta = np.clip((layers.pop() - Y[rows]) / settings.huber, -1, 1) * weights[rows] / len(rows)
        rate = float(settings.rate * min(step / 100, 1) * (1 + np.cos(np.pi * step / steps)) / 2)
        for index in range(len(parameters) - 2, -1, -2):
            below = layers.pop()
            gradients = below.T @ delta, delta.sum(axis=0, keepdims=True)
            if index:
                delta = (delta @ parameters[index].T) * (below > 0)
            parameters[index] *= 1 - rate * settings.decay
            for position, gradient in enumerate(gradients, index):
                gradient += 1e-12  # keeps the moments of dead units out of the slow subnormal range
                first[position] += 0.1 * (gradient - first[position])
                second[position] += 0.01 * (gradient * gradient - second[position])
                parameters[position] -= rate * first[position] / (np.sqrt(second[position]) + 1e-8)
    return parameters
