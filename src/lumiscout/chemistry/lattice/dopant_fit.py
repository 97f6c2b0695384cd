"""How well a dopant fits in place of a cation, by size, charge and coordination."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from lumiscout.chemistry.continuous.tables import onset
from lumiscout.chemistry.elements import ionic_radius
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.structure_types import Ion, species_of_ion
from lumiscout.chemistry.states import species_property

LARGE_RADIUS = 0.85
"""In Å, six-fold. Lu3+ is large, and Sc3+ and Mn2+ are not."""
_OWN_RADII = {("Sb", 3): 0.86, ("Sn", 2): 1.1, ("In", 1): 1.32, ("Mn", 2): 0.8, ("Cd", 2): 0.9}
"""In Å, set by the sites that these ions are known to share. Shannon's radii leave out a lone pair, lack
Sn2+ and In+, and overstate how far Mn2+ is from Zn2+, and Cd2+ from the ions that it hosts."""
_ONLY_SIX_FOLD = (("Cr", 3), ("Mn", 4))
_MOSTLY_SIX_FOLD = (("Ni", 2), ("Ti", 3), ("V", 2), ("V", 3), ("Mn", 3), ("Co", 3), ("Mo", 3), ("Rh", 3))
_MOSTLY_FOUR_FOLD = (("Cr", 4), ("Cr", 5), ("Cr", 6), ("Mn", 5), ("Mn", 6))
_TETRAHEDRAL_RADIUS = 0.42  # up to Si4+
_EIGHT_FOLD_RADIUS = 0.93  # from Gd3+ on

_SMALLEST_RATIO = 0.55
"""A dopant's radius over that of a cation that it can replace: Li+ for Ba2+."""
_LARGEST_RATIO = (1.65, 2)
"""The same at the other end, Eu2+ for Mg2+. Here and below, the second number is among Cl, Br and I."""
_SQUEEZE_COST = (12, 6)
_RATTLE_COST = 5
"""Per unit of the logarithm of that ratio, for a dopant that is too large and one that is too small."""
_D3_RATTLE_COST = 9
"""Cr3+ and Mn4+ gain much from a tight octahedron, so a roomy one costs them more."""
_CHARGE_COST = (1.8, 2.2)
_FURTHER_CHARGE = 0.85
"""The first unit by which the charges differ costs in full, and each further one this share."""
_ALKALI_COST = 1
"""A small ion of higher charge seldom takes the place of an alkali ion, however well its size fits."""
_EXCESS_CHARGE_COST = 0.01
"""This settles a tie, as between Mg2+ and Zr4+ for Cr3+, for the cation of higher charge."""

_OCTAHEDRAL_MISFIT = 0.27
"""In Å: the difference in radius from which an octahedron is a poor site."""
_BY_CHARGE_STEP = (1, 0.9, 0.6, 0.3, 0)
_GOOD_OCTAHEDRAL_FIT = 0.6


@cache
def _radii() -> np.ndarray:
    radii = species_property("radius").copy()
    for ion, radius in _OWN_RADII.items():
        radii[species_of_ion(ion)] = radius
    return radii


def cation_radii(ions: Ions) -> np.ndarray:
    """Return each slot's six-fold radius in Å."""
    return np.maximum(_radii()[ions.species], 0.05)


@dataclass(frozen=True)
class DopantIon:
    """A dopant in one oxidation state, and what it asks of a site."""

    element: str
    charge: int

    @property
    def _ion(self) -> Ion:
        return self.element, self.charge

    @property
    def radius(self) -> float:
        return _OWN_RADII.get(self._ion) or max(ionic_radius(*self._ion), 0.05)

    @property
    def needs_six_ligands(self) -> bool:
        return self._ion in _ONLY_SIX_FOLD

    @property
    def is_large(self) -> bool:
        return self.radius > LARGE_RADIUS

    @property
    def coordination_weights(self) -> tuple[float, float, float]:
        """How readily it takes a site with up to five ligands, with six, and with seven or more."""
        if self.needs_six_ligands:
            return 0, 1, 0
        if self._ion in _MOSTLY_SIX_FOLD:
            return 0.003, 1, 0.003
        if self._ion in _MOSTLY_FOUR_FOLD or self.radius < _TETRAHEDRAL_RADIUS:
            return 1, 0.05, 0.01
        if not self.is_large:
            return 1, 1, 0.4
        return 0.3, (0.8 if self.radius > _EIGHT_FOLD_RADIUS else 1), 1

    def fit(self, radius: np.ndarray, charge: np.ndarray, soft: np.ndarray | float = 0) -> np.ndarray:
        """Return from 0 to 1 how well it replaces cations of these six-fold radii and charges.

        The fit is exp(−cost of the size − cost of the charge), and 0 for a cation of quite another size.
        `soft` is the share of the anions that are Cl, Br or I. They give way to a large ion, and
        compensate a charge less readily than oxygen does.
        """
        ratio = self.radius / radius
        excess = np.log(ratio)
        rattle_cost = _D3_RATTLE_COST if self.needs_six_ligands else _RATTLE_COST
        size_cost = np.where(
            excess > 0, np.interp(soft, (0, 1), _SQUEEZE_COST) * excess, -rattle_cost * excess
        )
        step = np.abs(charge - self.charge)
        units = np.minimum(step, 1 + _FURTHER_CHARGE * (step - 1))
        charge_cost = np.interp(soft, (0, 1), _CHARGE_COST) * units
        if self.charge > 1 and not self.is_large:
            charge_cost += _ALKALI_COST * (charge == 1)
        charge_cost += _EXCESS_CHARGE_COST * (charge < self.charge)
        has_size = (ratio > _SMALLEST_RATIO) & (ratio < np.interp(soft, (0, 1), _LARGEST_RATIO))
        return np.exp(-size_cost - charge_cost) * (has_size & (charge > 0))

    def octahedral_fit(self, radius: np.ndarray, charge: np.ndarray) -> np.ndarray:
        """Return from 0 to 1 whether octahedra of such cations can hold it at all."""
        by_size = np.exp(-(((radius - self.radius) / _OCTAHEDRAL_MISFIT) ** 4))
        by_charge = np.interp(np.abs(charge - self.charge), range(len(_BY_CHARGE_STEP)), _BY_CHARGE_STEP)
        return onset(by_size * by_charge * (charge >= 2), _GOOD_OCTAHEDRAL_FIT)
