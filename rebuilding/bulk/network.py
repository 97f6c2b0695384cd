"""Fitting the two-headed network of `lumiscout.learning.network` by back-propagation."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lumiscout.learning.network import WIDTHS, Layers, Network, activations, standardised

MEMBERS = 2
_BATCH = 256
_RATE = 4e-3
_DECAY = 0.15
_WARM_UP = 0.05
_HUBER = {"host": 0.05, "site": 0.2}  # errors beyond this many standard deviations count linearly


@dataclass(frozen=True, eq=False)
class HeadTargets:
    """A head's targets, NaN where unknown, and their weights, both of shape (rows, targets)."""

    Y: np.ndarray
    weights: np.ndarray


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """`X` and `hosts` go by host, `cations` and `sites` by site. `site_of` lists a host's sites, or −1."""

    X: np.ndarray
    hosts: HeadTargets
    cations: np.ndarray
    sites: HeadTargets
    site_of: np.ndarray


def fit_network(training_set: TrainingSet, rows: np.ndarray, epochs: int) -> Network:
    """Fit on some rows of the hosts. A row that is listed twice counts twice."""
    X = training_set.X[rows]
    sites = training_set.site_of[rows]
    spread = np.where(np.ptp(X, axis=0) > 1e-6, X.std(axis=0), np.inf)  # a constant feature stays unread
    arrays = {"x_mean": X.mean(axis=0), "x_scale": np.maximum(spread, 0.1 * np.ptp(X, axis=0))}
    standard = []
    for head, targets, own in (
        ("host", training_set.hosts, rows),
        ("site", training_set.sites, sites[sites >= 0]),
    ):
        weights = targets.weights * np.isfinite(targets.Y)
        values = np.nan_to_num(targets.Y)
        mean = np.average(values[own], axis=0, weights=weights[own])
        scale = np.sqrt(np.average((values[own] - mean) ** 2, axis=0, weights=weights[own]))
        arrays |= {f"{head}_mean": mean, f"{head}_scale": scale}
        standard.append(HeadTargets(((values - mean) / scale).astype(np.float32), weights.astype(np.float32)))
    arrays = {name: values.astype(np.float32) for name, values in arrays.items()}
    ready = TrainingSet(
        standardised(arrays, training_set.X).astype(np.float32),
        standard[0],
        training_set.cations,
        standard[1],
        training_set.site_of,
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
    layers: dict[str, Layers], into: dict[str, Layers], training_set: TrainingSet, rows: np.ndarray
) -> None:
    trunk = activations(layers["trunk"], training_set.X[rows])
    host, slot = np.nonzero(training_set.site_of[rows] >= 0)
    sites = training_set.site_of[rows[host], slot]
    top = trunk[-1]

    def through(head: str, inputs: np.ndarray, targets: HeadTargets, own: np.ndarray) -> np.ndarray:
        values = activations(layers[head][:-1], inputs)
        (weights, biases) = layers[head][-1]
        errors = values[-1] @ weights + biases - targets.Y[own]
        delta = np.clip(errors / _HUBER[head], -1, 1) * targets.weights[own] / len(rows)
        return _backward(layers[head], into[head], values, delta) @ layers[head][0][0][: top.shape[1]].T

    delta = through("host", top, training_set.hosts, rows)
    from_sites = through(
        "site", np.hstack([top[host], training_set.cations[sites]]), training_set.sites, sites
    )
    delta += np.eye(len(rows), dtype=np.float32)[host].T @ from_sites
    _backward(layers["trunk"], into["trunk"], trunk, delta * (top > 0))


def _fit_member(training_set: TrainingSet, rows: np.ndarray, epochs: int, seed: int) -> dict[str, Layers]:
    """AdamW with a cosine schedule."""
    random = np.random.default_rng(seed)
    top = WIDTHS["trunk"][-1]
    sizes = {
        "trunk": [training_set.X.shape[1], *WIDTHS["trunk"]],
        "host": [top, *WIDTHS["host"], training_set.hosts.Y.shape[1]],
        "site": [top + training_set.cations.shape[1], *WIDTHS["site"], training_set.sites.Y.shape[1]],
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
        _gradients(layers, gradients, training_set, batch)
        done = step / (epochs * per_epoch)
        rate = float(_RATE * min(done / _WARM_UP, 1) * (1 + np.cos(np.pi * done)) / 2)
        gradient += 1e-12  # keeps the moments of dead units out of the slow subnormal range
        first += 0.1 * (gradient - first)
        second += 0.01 * (gradient * gradient - second)
        parameters -= rate * (first / (np.sqrt(second) + 1e-8) + _DECAY * parameters)
    return layers
