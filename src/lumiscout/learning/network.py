"""A small neural network for the computed properties, of which there are tens of thousands.

A trunk reads the host. One head gives its bulk properties, and another the surroundings of any one of its
cations. Unlike scikit-learn's, it has two heads, allows missing values, and predicts from plain arrays.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from lumiscout.learning.model_file import Arrays

WIDTHS = {"trunk": (384, 160), "host": (64,), "site": (96, 64)}
MEMBERS = 2
_BATCH = 256
_RATE = 4e-3
_DECAY = 0.15
_WARM_UP = 0.05
_HUBER = {"host": 0.05, "site": 0.2}  # errors beyond this many standard deviations count linearly
_MAX_DEVIATIONS = 8
Layers = list[tuple[np.ndarray, np.ndarray]]


def _hidden(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    """The inputs and each layer's activations."""
    values = [inputs]
    for weights, biases in layers:
        value = values[-1] @ weights
        value += biases
        values.append(np.maximum(value, 0, out=value))
    return values


def _standard(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    inputs = np.subtract(X, arrays["x_mean"], dtype=np.float32)
    inputs /= arrays["x_scale"]
    return np.clip(inputs, -_MAX_DEVIATIONS, _MAX_DEVIATIONS, out=inputs)


@dataclass(frozen=True, eq=False)
class Network:
    """An ensemble. Its weights have the members along their first axis, and are stored in half precision."""

    arrays: Arrays

    @cached_property
    def _layers(self) -> dict[str, Layers]:
        def layer(name: str) -> tuple[np.ndarray, np.ndarray]:
            weights, biases = (
                self.arrays[f"{name}/{kind}"].astype(np.float32) for kind in ("weights", "biases")
            )
            return weights, biases

        return {
            name: [
                layer(f"{name}{i}") for i in range(len(self.arrays)) if f"{name}{i}/weights" in self.arrays
            ]
            for name in WIDTHS
        }

    def equals(self, other: "Network") -> bool:
        return self is other or np.array_equal(self.arrays["host0/weights"], other.arrays["host0/weights"])

    def trunk(self, X: np.ndarray) -> np.ndarray:
        """Shape (members, hosts, units)."""
        return _hidden(self._layers["trunk"], _standard(self.arrays, X))[-1]

    def last_layer(self, head: str, inputs: np.ndarray) -> np.ndarray:
        return _hidden(self._layers[head][:-1], inputs)[-1]

    def site_layer(self, trunk: np.ndarray, host: np.ndarray, cations: np.ndarray) -> np.ndarray:
        """The site head's last layer for some cations, each in its `host`."""
        (weights, biases), *others, _ = self._layers["site"]
        units = trunk.shape[2]  # the host's part of the first layer is shared by its cations
        first = (trunk @ weights[:, :units] + biases)[:, host]
        first += cations @ weights[:, units:]
        return _hidden(others, np.maximum(first, 0, out=first))[-1]

    def read_out(self, head: str, last_layer: np.ndarray) -> np.ndarray:
        """Each member's outputs, shape (members, rows, targets)."""
        weights, biases = self._layers[head][-1]
        return (last_layer @ weights + biases) * self.arrays[f"{head}_scale"] + self.arrays[f"{head}_mean"]


@dataclass(frozen=True, eq=False)
class Lessons:
    """A head's targets, NaN where unknown, and their weights, both of shape (rows, targets)."""

    Y: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class Syllabus:
    """`X` and `hosts` go by host, `cations` and `sites` by site. `site_of` lists a host's sites, or −1."""

    X: np.ndarray
    hosts: Lessons
    cations: np.ndarray
    sites: Lessons
    site_of: np.ndarray


def fit_network(syllabus: Syllabus, rows: np.ndarray, epochs: int) -> Network:
    """Fit on some rows of the hosts. A row that is listed twice counts twice."""
    X = syllabus.X[rows]
    sites = syllabus.site_of[rows]
    spread = np.where(np.ptp(X, axis=0) > 1e-6, X.std(axis=0), np.inf)  # a constant feature stays unread
    arrays = {"x_mean": X.mean(axis=0), "x_scale": np.maximum(spread, 0.1 * np.ptp(X, axis=0))}
    standard = []
    for head, lessons, own in (("host", syllabus.hosts, rows), ("site", syllabus.sites, sites[sites >= 0])):
        weights = lessons.weights * np.isfinite(lessons.Y)
        values = np.nan_to_num(lessons.Y)
        mean = np.average(values[own], axis=0, weights=weights[own])
        scale = np.sqrt(np.average((values[own] - mean) ** 2, axis=0, weights=weights[own]))
        arrays |= {f"{head}_mean": mean, f"{head}_scale": scale}
        standard.append(Lessons(((values - mean) / scale).astype(np.float32), weights.astype(np.float32)))
    arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
    ready = Syllabus(
        _standard(arrays, syllabus.X), standard[0], syllabus.cations, standard[1], syllabus.site_of
    )
    members = [_fit_member(ready, rows, epochs, seed) for seed in range(MEMBERS)]
    for name in WIDTHS:
        for index, layers in enumerate(zip(*(member[name] for member in members), strict=True)):
            for kind, stack in zip(("weights", "biases"), zip(*layers, strict=True), strict=True):
                arrays[f"{name}{index}/{kind}"] = np.array(stack, np.float16)
    return Network(arrays)


def _views(flat: np.ndarray, sizes: dict[str, list[int]]) -> dict[str, Layers]:
    """One long array as the weights and biases of every layer."""
    layers = {name: Layers() for name in sizes}
    start = 0
    for name, own in sizes.items():
        for fan_in, fan_out in pairwise(own):
            block = flat[start : start + (fan_in + 1) * fan_out].reshape(fan_in + 1, fan_out)
            layers[name].append((block[:-1], block[-1:]))
            start += block.size
    return layers


def _backward(layers: Layers, gradients: Layers, values: list[np.ndarray], delta: np.ndarray) -> np.ndarray:
    """Fill in the gradients from `delta` at the last layer's sums. Gives delta at the first layer's."""
    for index in reversed(range(len(layers))):
        np.matmul(values[index].T, delta, out=gradients[index][0])
        delta.sum(axis=0, keepdims=True, out=gradients[index][1])
        if index:
            delta = (delta @ layers[index][0].T) * (values[index] > 0)
    return delta


def _gradients(
    layers: dict[str, Layers], into: dict[str, Layers], syllabus: Syllabus, rows: np.ndarray
) -> None:
    trunk = _hidden(layers["trunk"], syllabus.X[rows])
    host, slot = np.nonzero(syllabus.site_of[rows] >= 0)
    sites = syllabus.site_of[rows[host], slot]
    top = trunk[-1]

    def through(head: str, inputs: np.ndarray, lessons: Lessons, own: np.ndarray) -> np.ndarray:
        values = _hidden(layers[head][:-1], inputs)
        (weights, biases) = layers[head][-1]
        errors = values[-1] @ weights + biases - lessons.Y[own]
        delta = np.clip(errors / _HUBER[head], -1, 1) * lessons.weights[own] / len(rows)
        return _backward(layers[head], into[head], values, delta) @ layers[head][0][0][: top.shape[1]].T

    delta = through("host", top, syllabus.hosts, rows)
    from_sites = through("site", np.hstack([top[host], syllabus.cations[sites]]), syllabus.sites, sites)
    delta += np.eye(len(rows), dtype=np.float32)[host].T @ from_sites
    _backward(layers["trunk"], into["trunk"], trunk, delta * (top > 0))


def _fit_member(syllabus: Syllabus, rows: np.ndarray, epochs: int, seed: int) -> dict[str, Layers]:
    """AdamW with a cosine schedule."""
    random = np.random.default_rng(seed)
    top = WIDTHS["trunk"][-1]
    sizes = {
        "trunk": [syllabus.X.shape[1], *WIDTHS["trunk"]],
        "host": [top, *WIDTHS["host"], syllabus.hosts.Y.shape[1]],
        "site": [top + syllabus.cations.shape[1], *WIDTHS["site"], syllabus.sites.Y.shape[1]],
    }
    count = sum((fan_in + 1) * fan_out for own in sizes.values() for fan_in, fan_out in pairwise(own))
    parameters, gradient, first, second = np.zeros((4, count), np.float32)
    layers = _views(parameters, sizes)
    gradients = _views(gradient, sizes)
    for weights, _ in (layer for own in layers.values() for layer in own):
        weights[:] = random.uniform(-1, 1, weights.shape) / np.sqrt(len(weights))
    per_epoch = max(len(rows) // _BATCH, 1)
    batches = (batch for _ in range(epochs) for batch in np.array_split(random.permutation(rows), per_epoch))
    for step, batch in enumerate(batches, 1):
        _gradients(layers, gradients, syllabus, batch)
        done = step / (epochs * per_epoch)
        rate = float(_RATE * min(done / _WARM_UP, 1) * (1 + np.cos(np.pi * done)) / 2)
        gradient += 1e-12  # keeps the moments of dead units out of the slow subnormal range
        first += 0.1 * (gradient - first)
        second += 0.01 * (gradient * gradient - second)
        parameters -= rate * (first / (np.sqrt(second) + 1e-8) + _DECAY * parameters)
    return layers
