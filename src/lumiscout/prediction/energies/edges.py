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

    @property
    def valence_share(self) -> float:
        """The valence band's share in the variance of the gap."""
        return self.valence_spread**2 / max(self.valence_spread**2 + self.conduction_spread**2, 1e-9)

    def predict(
        self, ions: Ions, pbe_gap: Uncertain, eu2_4f: np.ndarray, redshift: np.ndarray
    ) -> tuple[Uncertain, Uncertain]:
        """Return the Eu3+ charge-transfer energy and the mobility gap."""
        hosts = bonding(ions)
        vbm, cbm = band_edges(self.weights, hosts, pbe_gap.value, eu2_4f, redshift)
        # The same at a gap that is one standard deviation wider shows what the gap's error does to each.
        moved_vbm, moved_cbm = band_edges(
            self.weights, hosts, pbe_gap.value + pbe_gap.sigma, eu2_4f, redshift
        )
        ones = np.ones(len(ions))
        valence = Uncertain(vbm, {"valence": self.valence_spread * ones, "pbe": moved_vbm - vbm})
        conduction = Uncertain(cbm, {"conduction": self.conduction_spread * ones, "pbe": moved_cbm - cbm})
        return Uncertain(eu2_4f) - valence, conduction - valence

    def to_bytes(self) -> bytes:
        return pack(asdict(self), {})


@cache
def shipped_edges() -> EdgeModel:
    document, _ = unpack(FOLDER / FILE_NAME)
    del document["version"]
    return EdgeModel(EdgeWeights(**document.pop("weights")), **document)
