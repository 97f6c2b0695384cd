"""The fitted recipe model: likely sets of precursors, and the highest firing temperature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lumiscout.learning.model_file import Arrays, pack, part, unpack
from lumiscout.planning.learned.descriptors import describe, network_inputs
from lumiscout.planning.learned.network import log_softmax, run_network
from lumiscout.planning.learned.trees import LEVELS, Trees
from lumiscout.planning.synthesis.reagents import GASEOUS, Reagent, reagent
from lumiscout.planning.synthesis.target import Target

PATH = Path(__file__).with_name("recipe.lsm")
STEP_C = 25
"""Of the trees' votes."""
CHANCE_LEVELS = 15
MIDDLE_C, SCALE_C = 1100, 250
"""Of the network's temperature."""
_NETWORK_SHARE = 0.15
_MIDDLE = (0.35, 0.5, 0.65)
_TAILS = (0.1, 0.9)
_LEAST_SPREAD_C = 150
_BEAM = 16

Choice = tuple[tuple[Reagent, ...], float]


@dataclass(frozen=True)
class Advice:
    """For one target. `choices` are sets of precursors with their chances, the likeliest first."""

    choices: list[Choice]
    temperature_c: float
    low_c: float
    high_c: float


def tree_inputs(shares: np.ndarray, summary: np.ndarray, arrays: Arrays) -> np.ndarray:
    scaled = np.hstack([shares, (summary - arrays["lowest"]) / arrays["span"]])
    return np.ceil(np.clip(scaled, 0, 1).round(9) * (LEVELS - 1)).astype(np.uint8)


def scaled_inputs(shares: np.ndarray, summary: np.ndarray, arrays: Arrays) -> np.ndarray:
    within = np.clip(summary, arrays["lowest"], arrays["lowest"] + arrays["span"])
    return network_inputs(shares, (within - arrays["mean"]) / arrays["scale"]).astype(np.float32)


def forest_temperature(X: np.ndarray, sintering: Trees, firing: Trees) -> np.ndarray:
    """The middle of the votes, and their spread below and above it, in °C. Shape (3, rows).

    Papers that sinter a ceramic go hotter, so the trees were told which did. Here each tree votes for both
    cases, weighted by how likely a paper on such a target is to sinter.
    """
    chance = sintering.votes(X).mean(axis=1, keepdims=True) / CHANCE_LEVELS
    cases = [firing.votes(np.column_stack([X, np.full(len(X), case, dtype=X.dtype)])) for case in (0, 1)]
    votes = np.hstack(cases) * float(STEP_C)
    weights = np.repeat(np.hstack([1 - chance, chance]), cases[0].shape[1], axis=1)
    low, high, *middles = np.quantile(votes, [*_TAILS, *_MIDDLE], 1, weights=weights, method="inverted_cdf")
    middle = np.mean(middles, axis=0)
    return np.array([middle, middle - low + _LEAST_SPREAD_C, high - middle + _LEAST_SPREAD_C])


@dataclass(frozen=True, eq=False)
class RecipeModel:
    """`reagents` names the network's outputs, by element. `info` has the data's hash."""

    reagents: dict[str, list[str]]
    arrays: Arrays
    info: dict[str, Any]

    @cached_property
    def _trees(self) -> tuple[Trees, Trees]:
        return Trees(part("sintering", self.arrays)), Trees(part("firing", self.arrays))

    @cached_property
    def _options(self) -> dict[str, list[tuple[int, Reagent]]]:
        places = iter(range(sum(map(len, self.reagents.values()))))
        return {e: [(next(places), reagent(name)) for name in names] for e, names in self.reagents.items()}

    def _choices(self, target: Target, styles: np.ndarray, scores: np.ndarray) -> list[Choice]:
        """A beam search over the elements. `joint` has each partial set's chance in each style."""
        sets: list[tuple[Reagent, ...]] = [()]
        joint = self.arrays["on_shelf"] * np.exp(styles)[None]
        for element in (element for element in target.amounts if element not in GASEOUS):
            options = [
                pair for pair in self._options.get(element, ()) if pair[1].solids <= set(target.amounts)
            ]
            if not options:
                return []
            places = [place for place, _ in options]
            chances = np.exp(log_softmax(scores[places, None] + self.arrays["network/bonus"][places], 0))
            joint = (joint[:, None] * chances).reshape(-1, len(styles))
            best = np.argsort(-joint.sum(axis=1), kind="stable")[:_BEAM].tolist()
            sets = [(*sets[i // len(options)], options[i % len(options)][1]) for i in best]
            joint = joint[best]
        return list(zip(sets, joint.sum(axis=1).tolist(), strict=True))

    def advise(self, targets: Sequence[Target]) -> list[Advice]:
        if not targets:
            return []
        shares, summary = describe(targets)
        scaled, styles, scores = run_network(
            part("network", self.arrays), scaled_inputs(shares, summary, self.arrays)
        )
        middle, below, above = forest_temperature(tree_inputs(shares, summary, self.arrays), *self._trees)
        middle += _NETWORK_SHARE * (MIDDLE_C + SCALE_C * scaled - middle)
        low = middle - self.arrays["reach"][0] * below
        high = middle + self.arrays["reach"][1] * above
        return [
            Advice(self._choices(target, styles[i], scores[i]), middle[i], low[i], high[i])
            for i, target in enumerate(targets)
        ]

    def to_bytes(self) -> bytes:
        return pack({"reagents": self.reagents, "info": self.info}, self.arrays)


@cache
def shipped_model() -> RecipeModel:
    document, arrays = unpack(PATH)
    return RecipeModel(document["reagents"], arrays, document["info"])
