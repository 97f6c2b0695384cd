"""The fitted recipe model: counts of precursors, and trees for an oxide's highest firing temperature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lumiscout.learning.model_file import Arrays, pack, part, unpack
from lumiscout.planning.learned.descriptors import KELVIN, describe, lowest_melting_k
from lumiscout.planning.learned.precursors import Counts, commonest_sets
from lumiscout.planning.learned.trees import LEVELS, Trees
from lumiscout.planning.synthesis.routes import Choice
from lumiscout.planning.synthesis.target import Target

PATH = Path(__file__).with_name("recipe.lsm")
STEP_C = 25
"""The trees vote for whole multiples of this temperature."""
CHANCE_LEVELS = 15
"""The vote of a tree that is sure that a paper would sinter."""
_MIDDLE_QUANTILES = (0.35, 0.5, 0.65)
_TAIL_QUANTILES = (0.1, 0.9)
_LEAST_SPREAD_C = 150
_ONSET = 0.5
_USEFUL_RATE = 0.6
"""Tammann's rule. Solids begin to react at half their melting point in kelvin, and need more to finish."""


@dataclass(frozen=True)
class Advice:
    """What the model says of one oxide. `choices` are sets of precursors, the likeliest first."""

    choices: list[Choice]
    temperature_c: float
    low_c: float
    high_c: float


def tree_inputs(shares: np.ndarray, summary: np.ndarray, arrays: Arrays) -> np.ndarray:
    """Return the features as whole numbers below `LEVELS`, which is what the trees split on."""
    scaled = np.hstack([shares, (summary - arrays["lowest"]) / arrays["span"]])
    levels = np.clip(scaled, 0, 1) * (LEVELS - 1)
    return np.ceil(levels.round(6)).astype(np.uint8)


def forest_temperature(X: np.ndarray, sintering: Trees, firing: Trees) -> np.ndarray:
    """Return the middle of the votes, and their spread below and above it, in °C. The shape is (3, rows).

    Papers that sinter a ceramic go hotter, so the trees were told which did. Here each tree votes for both
    cases, weighted by how likely a paper on such a target is to sinter.
    """
    sinters = sintering.votes(X).mean(axis=1, keepdims=True) / CHANCE_LEVELS
    as_powder = firing.votes(np.column_stack([X, np.zeros(len(X), dtype=X.dtype)]))
    as_ceramic = firing.votes(np.column_stack([X, np.ones(len(X), dtype=X.dtype)]))
    votes = np.hstack([as_powder, as_ceramic]) * float(STEP_C)
    weights = np.repeat(np.hstack([1 - sinters, sinters]), as_powder.shape[1], axis=1)
    quantiles = [*_TAIL_QUANTILES, *_MIDDLE_QUANTILES]
    low, high, *middles = np.quantile(votes, quantiles, axis=1, weights=weights, method="inverted_cdf")
    middle = np.mean(middles, axis=0)
    return np.array([middle, middle - low + _LEAST_SPREAD_C, high - middle + _LEAST_SPREAD_C])


@dataclass(frozen=True, eq=False)
class RecipeModel:
    """`arrays` holds the trees and their scaling, and `info` the hash of the data.

    `arrays["reach"]` has the multiples of the votes' spread that make the 90% interval.
    """

    counts: Counts
    arrays: Arrays
    info: dict[str, Any]

    @cached_property
    def _sintering(self) -> Trees:
        return Trees(part("sintering", self.arrays))

    @cached_property
    def _firing(self) -> Trees:
        return Trees(part("firing", self.arrays))

    def advise(self, targets: Sequence[Target]) -> list[Advice]:
        """Return the precursors and the temperature for each of these oxides."""
        if not targets:
            return []
        shares, summary = describe(targets)
        X = tree_inputs(shares, summary, self.arrays)
        middle, below, above = forest_temperature(X, self._sintering, self._firing)
        low = middle - self.arrays["reach"][0] * below
        high = middle + self.arrays["reach"][1] * above
        # Some mined temperatures are those of a burn-out or a wet route, at which no powders would react.
        melting_k = lowest_melting_k(shares)
        low = np.maximum(low, _ONSET * melting_k - KELVIN)
        middle = np.maximum(middle, _USEFUL_RATE * melting_k - KELVIN)
        high = np.maximum(high, _USEFUL_RATE * melting_k - KELVIN + _LEAST_SPREAD_C)
        return [
            Advice(commonest_sets(target, self.counts), middle[row], low[row], high[row])
            for row, target in enumerate(targets)
        ]

    def to_bytes(self) -> bytes:
        return pack({"counts": self.counts, "info": self.info}, self.arrays)


@cache
def shipped_model() -> RecipeModel:
    document, arrays = unpack(PATH)
    return RecipeModel(document["counts"], arrays, document["info"])
