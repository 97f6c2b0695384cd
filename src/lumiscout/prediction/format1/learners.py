"""The learners of format 1, each predicting standardised values of shape (hosts, targets) from its arrays."""

import numpy as np

from lumiscout.learning.model_file import Arrays, part
from lumiscout.learning.process import scaled, square_distances
from lumiscout.prediction.published import predict_published

_MAX_DEPTH = 12
_BLOCK = 16_384  # (host, tree) pairs at a time, to stay in the processor's cache


def _depth(network: Arrays) -> int:
    return sum(name.startswith("weights") for name in network) - 1


def last_layer(network: Arrays, X: np.ndarray) -> np.ndarray:
    """The last hidden layer of each member, shape (members, hosts, units)."""
    hidden = np.clip(np.subtract(X, network["x_mean"], dtype=float) / network["x_scale"], -8, 8)
    for layer in range(_depth(network)):
        hidden = np.maximum(hidden @ network[f"weights{layer}"] + network[f"biases{layer}"], 0)
    return hidden


def read_out(network: Arrays, hidden: np.ndarray) -> np.ndarray:
    outputs = hidden @ network[f"weights{_depth(network)}"] + network[f"biases{_depth(network)}"]
    return outputs.mean(axis=0) * network["y_scale"] + network["y_mean"]


def _forest(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    left = arrays["left"].astype(np.intp)
    feature = arrays["feature"].astype(np.intp)
    roots = arrays["roots"]
    threshold = arrays["threshold"]
    result = np.empty(len(X))
    step = max(_BLOCK // len(roots), 1)
    for start in range(0, len(X), step):
        block = X[start : start + step].astype(np.float32)
        cells = block.ravel()
        offset = np.arange(len(block)) * block.shape[1]
        node = np.repeat(roots[:, None], len(block), axis=1)
        for _ in range(min(int(arrays["depth"][0]), _MAX_DEPTH)):
            cell = feature.take(node, mode="clip")
            cell += offset
            right = cells.take(cell, mode="clip") > threshold.take(node, mode="wrap")
            node = left.take(node, mode="clip")
            node += right
        result[start : start + step] = arrays["value"][node].mean(axis=0, dtype=float)
    return result


def _trend_forest(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    rests = [_forest(part(f"forest{index}", arrays), X) for index in range(len(arrays["intercept"]))]
    return scaled(arrays, X) @ arrays["coef"] + arrays["intercept"] + np.column_stack(rests)


def _kernel(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    squares = square_distances(
        scaled(arrays, X) * arrays["rate"], arrays["support"].astype(float) * arrays["rate"]
    )
    return np.exp(-np.sqrt(squares)) @ arrays["dual"] + arrays["intercept"]


def predict_member(kind: str, arrays: Arrays, X: np.ndarray) -> np.ndarray:
    if kind == "network":
        return read_out(arrays, last_layer(arrays, X))
    if kind == "trend_forest":
        return _trend_forest(arrays, X)
    return _kernel(arrays, X) if kind == "kernel" else predict_published(kind, arrays, X)
