"""The model of computed properties: PBE gap, density and rigidity, and the other models' learned features."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np

from lumiscout.activators.host import DEBYE, DENSITY, PBE_GAP
from lumiscout.chemistry.ions import Ions
from lumiscout.learning.intervals import half_width
from lumiscout.learning.model_file import Arrays, part
from lumiscout.learning.network import Network
from lumiscout.physics.estimate import Estimate
from lumiscout.prediction.features import Features, density_of
from lumiscout.prediction.model import unseen_ions, with_interval

BULK_QUANTITIES = (PBE_GAP, DENSITY, DEBYE)
"""In the order of `Features.bulk`."""
BULK_TARGETS = tuple(quantity.name for quantity in BULK_QUANTITIES)
_LEAST_DOUBT = (0.1, 0.02, 0.03)  # two members may agree by chance


def bulk_difficulty(index: int, features: Features) -> np.ndarray:
    """Signs of difficulty for one of `BULK_QUANTITIES`."""
    doubt = np.log(features.bulk_spread[:, index] + _LEAST_DOUBT[index])
    return np.column_stack([doubt, np.log1p(features.lattice_gap), features.anion_shares])


def bulk_scales(ions: Ions) -> tuple[Callable[[np.ndarray], np.ndarray], ...]:
    """From `Features.bulk` to the quantities."""
    return np.asarray, partial(density_of, ions), np.exp


@dataclass(frozen=True, eq=False)
class BulkModel:
    network: Network
    arrays: Arrays
    info: dict[str, Any]

    @cached_property
    def _parts(self) -> list[Arrays]:
        return [part(name, self.arrays) for name in BULK_TARGETS]

    def predict(self, features: Features) -> dict[str, Estimate]:
        result = {}
        for index, (quantity, undo) in enumerate(
            zip(BULK_QUANTITIES, bulk_scales(features.ions), strict=True)
        ):
            own = self._parts[index]
            ends = with_interval(
                quantity, features.bulk[:, index], half_width(own, bulk_difficulty(index, features)), undo
            )
            far = features.bulk_spread[:, index] > own["reach"]
            result[quantity.name] = Estimate(*ends, far, unseen_ions(features.ions, own["species"]))
        return result
