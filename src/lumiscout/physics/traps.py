"""Lanthanide ions as traps for electrons and holes, and the heat that empties a trap. Energies are in eV."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from lumiscout.chemistry.elements import LANTHANIDES
from lumiscout.physics.chemical_shift import IONS

ELECTRON = "electron"
HOLE = "hole"
BOLTZMANN_EV_K = 8.617333e-5
HEATING_K_S = 1.0
ATTEMPTS_PER_S = 1e13
"""The assumed frequency factor, which is about that of the lattice's vibrations."""
ATTEMPTS_RANGE = (1e11, 1e14)
ROOM_K = 295
_AFTERGLOW_S = (1.0, 1e6)
"""The lifetimes at room temperature that give an afterglow: from a second to about ten days."""
_DEEPEST_STORE_EV = 2.0  # its glow peak lies at 700 K, where glow curves usually end
NO_TRAP = "no trap"
_HOLE_TRAPS = ("Ce", "Pr", "Tb", "Lu")  # the first three turn tetravalent, and Lu has no room for an electron
_STABLE_DIVALENT = ("Sm", "Eu", "Yb")
_ITERATIONS = 12


@dataclass(frozen=True)
class Trap:
    """An ion that holds a carrier. An electron sits in the ground state of the divalent ion that it makes."""

    ion: str
    carrier: str

    @property
    def level(self) -> str:
        """The ion whose 4f ground state holds the carrier."""
        return self.ion.replace("3+", "2+") if self.carrier == ELECTRON else self.ion

    @property
    def opposite(self) -> "Trap | None":
        """The same ion with the other carrier, if there is a level for that."""
        other = Trap(self.ion, HOLE if self.carrier == ELECTRON else ELECTRON)
        return other if self.ion.endswith("3+") and other.level in IONS else None


TRAPS = (
    *(Trap(f"{symbol}3+", HOLE if symbol in _HOLE_TRAPS else ELECTRON) for symbol in LANTHANIDES),
    *(Trap(f"{symbol}2+", HOLE) for symbol in _STABLE_DIVALENT),
)
"""Each ion with the carrier that it usually takes."""


def glow_peak(depth: ArrayLike, attempts_per_s: float = ATTEMPTS_PER_S) -> np.ndarray:
    """The temperature T in K of a first-order glow peak: βE / kT² = s exp(−E / kT). It is 0 with no depth."""
    kelvin = np.maximum(depth, 0) / BOLTZMANN_EV_K
    reach = np.log(np.maximum(kelvin, 1) * attempts_per_s / HEATING_K_S)
    ratio = reach
    for _ in range(_ITERATIONS):  # E / kT is a fixed point, and each step gains more than a digit
        ratio = reach - 2 * np.log(ratio)
    return kelvin / ratio


def release(depth: np.ndarray) -> np.ndarray:
    """What a trap is good for, by its lifetime exp(E / kT) / s at room temperature.

    It may give an afterglow if any frequency factor s within the range allows that.
    """
    afterglow = BOLTZMANN_EV_K * ROOM_K * np.log(np.multiply(ATTEMPTS_RANGE, _AFTERGLOW_S))
    names = np.array([NO_TRAP, "shallow", "afterglow", "storage", "too deep", ""], dtype=object)
    return names[np.searchsorted([0, *afterglow, _DEEPEST_STORE_EV, np.inf], depth)]
