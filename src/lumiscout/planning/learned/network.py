"""A small network that gives the chance of every set of precursors, and a second opinion on the temperature.

Chemists choose precursors together: who takes one nitrate takes more. So a set's chance is a mixture,

    P(set | target) = Σₖ P(style k | target) Πₑ P(reagent for element e | target, style k),

in which each reagent has a score from the target and a fixed bonus in each style.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from lumiscout.learning.model_file import Arrays

HIDDEN = (192, 96)
STYLES = 12
_EPOCHS = 60
_BATCH = 128
_RATE = 3e-3
_WARM_UP = 100
_DECAY = 0.2
_DROPOUT = 0.2
_STYLE_RATE = 8
_CHOICE_WEIGHT = 0.3
_SOFT_ERROR = 0.075
_NEVER = -1e4
_LAYERS = len(HIDDEN) + 1


def log_softmax(scores: np.ndarray, axis: int) -> np.ndarray:
    shifted = scores - scores.max(axis=axis, keepdims=True)
    return shifted - np.log(np.exp(shifted).sum(axis=axis, keepdims=True))


def run_network(arrays: Arrays, X: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The scaled temperature (rows,), the styles' log chances (rows, styles), and the reagents' scores."""
    for layer in range(_LAYERS):
        X = (np.maximum(X, 0) if layer else X) @ arrays[f"w{layer}"].astype(float) + arrays[f"b{layer}"]
    return X[:, 0], log_softmax(X[:, 1 : 1 + STYLES], 1), X[:, 1 + STYLES :]


@dataclass(frozen=True, eq=False)
class Lessons:
    """`options` has each element's reagents, padded with the last score's index, which is no reagent.

    `chosen` (rows, elements) is the place among them of the published one, or -1. `y` may be NaN.
    """

    X: np.ndarray
    y: np.ndarray
    weights: np.ndarray
    chosen: np.ndarray
    options: np.ndarray


def _output_gradient(
    lessons: Lessons, rows: np.ndarray, output: np.ndarray, bonus: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Of the absolute error and the sets' negative log likelihood, by the outputs and by the bonuses."""
    gradient = np.zeros_like(output)
    by_bonus = np.zeros_like(bonus)
    weights = lessons.weights[rows]
    gradient[:, 0] = weights * np.nan_to_num(np.clip((output[:, 0] - lessons.y[rows]) / _SOFT_ERROR, -1, 1))
    row, element = np.nonzero(lessons.chosen[rows] >= 0)
    options = lessons.options[element]
    taken = (np.arange(len(row)), lessons.chosen[rows][row, element])
    scores = (row[:, None], 1 + STYLES + options)
    choice = log_softmax(output[scores][:, :, None] + bonus[options], 1)
    style = log_softmax(output[:, 1 : 1 + STYLES], 1)
    joint = style.copy()
    np.add.at(joint, row, choice[taken])
    posterior = np.exp(log_softmax(joint, 1))
    weights = _CHOICE_WEIGHT * weights[:, None]
    gradient[:, 1 : 1 + STYLES] = weights * (np.exp(style) - posterior)
    error = np.exp(choice)
    error[taken] -= 1
    error *= (weights * posterior)[row][:, None, :]
    gradient[scores] = error.sum(axis=2)
    real = options < len(bonus) - 1
    np.add.at(by_bonus, options[real], error[real])
    return gradient / len(rows), by_bonus / len(rows)


def _gradients(arrays: Arrays, lessons: Lessons, rows: np.ndarray, random: np.random.Generator) -> Arrays:
    inputs = [lessons.X[rows]]
    gates = []
    for layer in range(_LAYERS):
        output = inputs[-1] @ arrays[f"w{layer}"] + arrays[f"b{layer}"]
        if layer < len(HIDDEN):
            kept = (output > 0) & (random.random(output.shape, np.float32) > _DROPOUT)
            gates.append(kept * np.float32(1 / (1 - _DROPOUT)))
            inputs.append(output * gates[-1])
    gradient, by_bonus = _output_gradient(lessons, rows, output, arrays["bonus"])
    found = {"bonus": by_bonus}
    for layer in reversed(range(_LAYERS)):
        found |= {f"w{layer}": inputs[layer].T @ gradient, f"b{layer}": gradient.sum(axis=0)}
        if layer:
            gradient = gradient @ arrays[f"w{layer}"].T * gates[layer - 1]
    return found


def _start(lessons: Lessons, random: np.random.Generator) -> Arrays:
    """Random weights, and scores that begin as the reagents' frequencies."""
    scores = int(lessons.options.max()) + 1
    arrays = {"bonus": random.normal(0, 0.5, (scores, STYLES))}
    for layer, (n, m) in enumerate(pairwise([lessons.X.shape[1], *HIDDEN, 1 + STYLES + scores])):
        arrays |= {f"w{layer}": random.normal(0, n**-0.5, (n, m)), f"b{layer}": np.zeros(m)}
    arrays["w0"][~lessons.X.any(axis=0)] = 0  # an element that was never seen has no effect
    arrays[f"w{len(HIDDEN)}"] *= 0.1
    row, element = np.nonzero(lessons.chosen >= 0)
    counts = np.bincount(lessons.options[element, lessons.chosen[row, element]], minlength=scores)
    arrays[f"b{len(HIDDEN)}"][1 + STYLES :] = [*np.log(counts[:-1] + 0.1), _NEVER]
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def fit_network(lessons: Lessons, seed: int, epochs: int = _EPOCHS) -> Arrays:
    """By AdamW with a cosine schedule."""
    random = np.random.default_rng(seed)
    arrays = _start(lessons, random)
    batches = max(len(lessons.X) // _BATCH, 1)
    mean, square = ({name: np.zeros_like(array) for name, array in arrays.items()} for _ in range(2))
    orders = (np.array_split(random.permutation(len(lessons.X)), batches) for _ in range(epochs))
    for step, rows in enumerate((rows for order in orders for rows in order), 1):
        rate = float(_RATE * min(step / _WARM_UP, 1) * (1 + np.cos(np.pi * step / (epochs * batches))) / 2)
        for name, gradient in _gradients(arrays, lessons, rows, random).items():
            mean[name] += 0.1 * (gradient - mean[name])
            square[name] += 0.01 * (gradient * gradient - square[name]) + 1e-20
            if name.startswith("w"):
                arrays[name] *= 1 - rate * _DECAY
            pace = rate * _STYLE_RATE if name == "bonus" else rate
            arrays[name] -= pace * mean[name] / (np.sqrt(square[name]) + 1e-7)
    return {name: array.astype(np.float16) for name, array in arrays.items()}
