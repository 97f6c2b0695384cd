"""The calibrated estimate of the band edges."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lumiscout.chemistry.ions import Ions
from lumiscout.physics.band_edges import gap_terms, transfer_terms
from lumiscout.physics.uncertain import Uncertain


@dataclass(frozen=True, eq=False)
class EdgeModel:
    weights: dict[str, float]

    def predict(self, ions: Ions, pbe_gap: Uncertain) -> tuple[Uncertain, Uncertain]:
        """The Eu3+ charge-transfer energy and the mobility gap."""
        ct, gap = (
            sum(self.weights[name] * term for name, term in terms.items())
            for terms in (transfer_terms(ions), gap_terms(ions, pbe_gap.value))
        )
        spread = np.full(len(ions), 0.4)
        return Uncertain(ct, {"ct": spread}), Uncertain(gap, {"gap": spread})


@cache
def shipped_edges() -> EdgeModel:
    return EdgeModel(
        {
            "ct": 4.85,
            "ct_anion": 4.5,
            "ct_cations": 0.8,
            "gap": 0.5,
            "gap_pbe": 1.5,
            "gap_d0": -0.6,
            "gap_la": 0.5,
        }
    )
