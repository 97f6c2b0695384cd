"""The calibrated estimate of the band edges, with its uncertainty."""

from dataclasses import asdict, dataclass, field
from functools import cache
from typing import Any

import numpy as np

from lumiscout.chemistry.ions import Ions
from lumiscout.learning.model_file import pack, unpack
from lumiscout.physics.band_edges import EdgeWeights, band_edges, bonding
from lumiscout.physics.uncertain import Uncertain
from lumiscout.prediction.shipped import FOLDER, SUFFIX

FILE_NAME = f"edges{SUFFIX}"


@dataclass(frozen=True, eq=False)
class EdgeModel:
    """The spreads are each edge's standard deviation in eV, beyond what the PBE gap's error explains."""

    weights: EdgeWeights
    valence_spread: float
    conduction_spread: float
    info: dict[str, Any] = field(default_factory=dict)

    def predict(
        self, ions: Ions, pbe_gap: Uncertain, eu2_4f: np.ndarray, redshift: np.ndarray
    ) -> tuple[Uncertain, Uncertain]:
        """The Eu3+ charge-transfer energy and the mobility gap."""
        hosts = bonding(ions)
        ones = np.ones(len(ions))
        (vbm, cbm), moved = (
            band_edges(self.weights, hosts, gap, eu2_4f, redshift)
            for gap in (pbe_gap.value, pbe_gap.value + pbe_gap.sigma)
        )
        valence = Uncertain(vbm, {"valence": self.valence_spread * ones, "pbe": moved[0] - vbm})
        conduction = Uncertain(cbm, {"conduction": self.conduction_spread * ones, "pbe": moved[1] - cbm})
        return Uncertain(eu2_4f) - valence, conduction - valence

    def to_bytes(self) -> bytes:
        return pack(asdict(self), {})


@cache
def shipped_edges() -> EdgeModel:
    document, _ = unpack(FOLDER / FILE_NAME)
    del document["version"]
    return EdgeModel(EdgeWeights(**document.pop("weights")), **document)
