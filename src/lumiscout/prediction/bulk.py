"""The model of computed properties: PBE gap and density, and the learned features of the other models."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lumiscout.datasets.targets import TARGETS
from lumiscout.learning.intervals import half_width
from lumiscout.learning.model_file import Arrays, part
from lumiscout.prediction.features import Features, density_of
from lumiscout.prediction.model import Estimate, bounded, unseen_ions

BULK_TARGETS = ("pbe_gap_ev", "density_g_cm3")


def bulk_signs(index: int, bulk: np.ndarray, features: Features) -> np.ndarray:
    """Signs of difficulty for the gap (index 0) or the volume (1), from the "bulk" feature set."""
    doubt = np.log(bulk[:, 2 + index] + (0.03, 0.005)[index])
    return np.column_stack([doubt, np.log1p(bulk[:, 0]), features.family_flags])


@dataclass(frozen=True, eq=False)
class BulkModel:
    network: Arrays
    arrays: Arrays
    info: dict[str, Any]

    def predict(self, features: Features) -> dict[str, Estimate]:
        bulk, result = features["bulk"], {}
        for index, name in enumerate(BULK_TARGETS):
            own = part(name, self.arrays)
            half = half_width(own, bulk_signs(index, bulk, features))
            ends = [bulk[:, index] + side * half for side in (0, -1, 1)]
            value, low, high = bounded(
                TARGETS[name], *(density_of(features.ions, end) if index else end for end in ends)
            )
            unseen = unseen_ions(features.lattice.species, own["species"])
            result[name] = Estimate(value, low, high, bulk[:, 2 + index] > own["reach"], unseen)
        return result
