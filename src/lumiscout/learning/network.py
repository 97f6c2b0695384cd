"""A small neural network for the computed properties, of which there are tens of thousands.

A trunk reads the host. One head gives its bulk properties, and another the surroundings of any one of its
cations. Unlike scikit-learn's, it has two heads, allows missing values, and predicts from plain arrays.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.learning.model_file import Arrays

WIDTHS = {"trunk": (384, 160), "host": (64,), "site": (96, 64)}
_MAX_DEVIATIONS = 8
Layers = list[tuple[np.ndarray, np.ndarray]]


def activations(layers: Layers, inputs: np.ndarray) -> list[np.ndarray]:
    """The inputs and each layer's activations."""
    values = [inputs]
    for weights, biases in layers:
        value = values[-1] @ weights
        value += biases
        values.append(np.maximum(value, 0, out=value))
    return values


def standardised(arrays: Arrays, X: np.ndarray) -> np.ndarray:
    inputs = np.subtract(X, arrays["x_mean"], dtype=float)
    inputs /= arrays["x_scale"]
    return np.clip(inputs, -_MAX_DEVIATIONS, _MAX_DEVIATIONS, out=inputs)


@dataclass(frozen=True, eq=False)
class Network:
    """An ensemble. Its weights have the members along their first axis, and are stored in half precision."""

    arrays: Arrays

    @cached_property
    def _layers(self) -> dict[str, Layers]:
        def layer(name: str) -> tuple[np.ndarray, np.ndarray]:
            weights, biases = (self.arrays[f"{name}/{kind}"].astype(float) for kind in ("weights", "biases"))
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
        return activations(self._layers["trunk"], standardised(self.arrays, X))[-1]

    def last_layer(self, head: str, inputs: np.ndarray) -> np.ndarray:
        return activations(self._layers[head][:-1], inputs)[-1]

    def site_layer(self, trunk: np.ndarray, host: np.ndarray, cations: np.ndarray) -> np.ndarray:
        """The site head's last layer for some cations, each in its `host`."""
        (weights, biases), *others, _ = self._layers["site"]
        units = trunk.shape[2]  # the host's part of the first layer is shared by its cations
        first = (trunk @ weights[:, :units] + biases)[:, host]
        first += cations @ weights[:, units:]
        return activations(others, np.maximum(first, 0, out=first))[-1]

    def read_out(self, head: str, last_layer: np.ndarray) -> np.ndarray:
        """Each member's outputs, shape (members, rows, targets)."""
        weights, biases = self._layers[head][-1]
        return (last_layer @ weights + biases) * self.arrays[f"{head}_scale"] + self.arrays[f"{head}_mean"]
