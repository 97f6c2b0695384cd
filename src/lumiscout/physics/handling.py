"""What makes a host awkward as a detector: its own radioactivity, and water."""

import numpy as np

from lumiscout.chemistry.descriptors import ANION_KINDS, anion_shares
from lumiscout.chemistry.elements import N_ELEMENTS, NUMBER, SYMBOLS, element_mask, element_property
from lumiscout.chemistry.features import weighted_mean
from lumiscout.chemistry.ions import Ions

_NATURAL = {"K": "K-40", "Rb": "Rb-87", "La": "La-138", "Sm": "Sm-147", "Lu": "Lu-176", "Re": "Re-187"}
ISOTOPES = {NUMBER[symbol]: isotope for symbol, isotope in _NATURAL.items()} | {
    z: SYMBOLS[z] for z in (NUMBER["Tc"], NUMBER["Pm"], *range(NUMBER["Po"], N_ELEMENTS))
}
"""By atomic number: the isotope that gives a background, or the element if it has no stable one."""
RADIOACTIVE = np.isin(np.arange(N_ELEMENTS), list(ISOTOPES))

_ALKALI = element_mask("Li Na K Rb Cs")
_HEAVY_ALKALI = element_mask("K Rb Cs")
_BASIC = _ALKALI | element_mask("Ca Sr Ba")
_SOFT = element_mask("Cu Ag Au Hg Tl Pb Bi")
_SULFIDE_HYDROLYSES = element_mask("Be Mg B Al Si P")


def moisture_sensitive(ions: Ions) -> np.ndarray:
    """Hosts that are likely to take up water or to hydrolyse in air, by rules of thumb."""
    share = dict(zip(ANION_KINDS, anion_shares(ions).T, strict=True))
    charge = ions.cations * ions.charges

    def held_by(elements: np.ndarray) -> np.ndarray:
        """The share of the cations' charge that some elements have."""
        return weighted_mean(elements[ions.z] * 1.0, charge)

    sodium = element_mask("Na")
    hydrating = 1 - held_by(_SOFT | _HEAVY_ALKALI) - held_by(sodium) * (share["Cl"] == 1)
    basic = held_by(_BASIC)
    chi = weighted_mean(element_property("electronegativity")[ions.z], charge)
    nitride = ((ions.z == NUMBER["N"]) & (ions.charges < 0)).any(axis=1)

    is_soluble_halide = (share["Cl"] + share["Br"] + share["I"] > 0.51) & (hydrating > 0.05)
    is_alkali_fluoride = (share["F"] > 0.5) & (held_by(_HEAVY_ALKALI) > 0.9)
    is_basic = (basic > 0.55) | (held_by(element_mask("La")) > 0.9) | (held_by(_HEAVY_ALKALI | sodium) > 0.24)
    is_basic_oxide = (share["O"] > 0.5) & is_basic
    is_reactive_sulfide = (share["S"] > 0.5) & ((basic > 0.45) | (held_by(_SULFIDE_HYDROLYSES) > 0.3))
    is_ionic_nitride = nitride & (share["N"] > 0.5) & ((basic > 0.34) | (chi < 1.3))
    is_hydride = share["H"] > 0.5
    return (
        is_soluble_halide
        | is_alkali_fluoride
        | is_basic_oxide
        | is_reactive_sulfide
        | is_ionic_nitride
        | is_hydride
    )
