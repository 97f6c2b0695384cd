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
_LEAST_SPREAD = (0.1, 0.02, 0.03)  # two networks may agree by chance


def bulk_difficulty(index: int, features: Features) -> np.ndarray:
    """Return the features that tell a hard host from an easy one, for one of `BULK_QUANTITIES`."""
    log_spread = np.log(features.bulk_spread[:, index] + _LEAST_SPREAD[index])
    return np.column_stack([log_spread, np.log1p(features.lattice_gap), features.anion_shares])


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
        """Return the estimates of `BULK_QUANTITIES`. A host is far where the networks disagree."""
        to_unit = bulk_scales(features.ions)
        estimates = {}
        for index, quantity in enumerate(BULK_QUANTITIES):
            arrays = self._parts[index]
            half = half_width(arrays, bulk_difficulty(index, features))
            value, low, high = with_interval(quantity, features.bulk[:, index], half, to_unit[index])
            far = features.bulk_spread[:, index] > arrays["reach"]
            unseen = unseen_ions(features.ions, arrays["species"])
            estimates[quantity.name] = Estimate(value, low, high, far, unseen)
        return estimates
