"""How a d³ ion's bands and its crystal field follow from each other."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from lumiscout.activators.quantity import Quantity
from lumiscout.physics.estimate import Estimate
from lumiscout.physics.tanabe_sugano import BAND_RATIOS, PER_CM_NM, quartets, racah_b

DQ_B = Quantity(
    "dq_b",
    "crystal field Dq/B",
    "",
    (0.5, 6),
    ("dq/b", "crystal field strength"),
    symbol="Dq/B",
    givable=True,
)


@dataclass(frozen=True)
class CrystalField:
    """Which of an activator's quantities are its ⁴T₂ and ⁴T₁ bands, its ²E line and its Dq/B."""

    t2: str
    t1: str
    e: str
    ratio: str

    def strength(self, estimates: Mapping[str, Estimate]) -> Estimate:
        """Dq/B from the two bands. It has the weaker origin of the two, and is NaN if one is."""
        t2 = estimates[self.t2]
        t1 = estimates[self.t1]

        def dq_b(t2_nm: np.ndarray, t1_nm: np.ndarray) -> np.ndarray:
            return 0.1 / racah_b(np.ones(len(t2_nm)), np.clip(t2_nm / t1_nm, *BAND_RATIOS))

        as_t2_varies = np.array([dq_b(end, t1.value) for end in t2.ends])
        as_t1_varies = np.array([dq_b(t2.value, end) for end in t1.ends])
        return _combined(as_t2_varies, as_t1_varies, t2, t1)

    def t2_band(self, estimates: Mapping[str, Estimate]) -> Estimate:
        """The ⁴T₂ band from the ⁴T₁ one and Dq/B, which is an estimate even if both are known."""
        t1 = estimates[self.t1]
        ratio = estimates[self.ratio]

        def t2_nm(t1_nm: np.ndarray, dq_b: np.ndarray) -> np.ndarray:
            levels = quartets(dq_b, 1)
            return t1_nm * levels["4T1"] / levels["4T2"]

        band = _combined(t2_nm(t1.ends, ratio.value), t2_nm(t1.value, ratio.ends), t1, ratio)
        return Estimate(band.value, band.low, band.high, band.far, band.unseen)

    def parameters(self, estimates: Mapping[str, Estimate]) -> tuple[Estimate, Estimate]:
        """Dq and B in cm⁻¹."""
        t2 = estimates[self.t2]
        ratio = estimates[self.ratio]
        dq = t2.with_ends(PER_CM_NM / t2.ends / 10)
        return dq, _combined(dq.ends / ratio.value, dq.value / ratio.ends, t2, ratio)


def _combined(by_one: np.ndarray, by_other: np.ndarray, one: Estimate, other: Estimate) -> Estimate:
    """A function of two estimates, from its value and ends as each of them varies alone."""
    value = by_one[0]
    moves = np.array([by_one, by_other]) - by_one[0]
    below = np.hypot(*moves.min(axis=1))
    above = np.hypot(*moves.max(axis=1))
    return Estimate(
        value=value,
        low=value - below,
        high=value + above,
        far=one.far | other.far,
        unseen=one.unseen | other.unseen,
        origin=np.minimum(one.origin, other.origin),
    )
