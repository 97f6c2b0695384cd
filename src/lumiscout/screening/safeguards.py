"""What a chemist would strike from a shortlist at a glance, from the ions alone."""

from collections.abc import Collection
from functools import cache

import numpy as np

from lumiscout.chemistry.descriptors import ANION_FAMILIES, anion_family, site_weights
from lumiscout.chemistry.elements import NUMBER, SYMBOLS, element_mask
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import N_CHARGES, species_index, species_property
from lumiscout.prediction.domain import quenchers
from lumiscout.prediction.verdicts import LEAST_SITE_FIT
from lumiscout.screening.species import read_ions
from lumiscout.screening.wish import CE, EU, HALIDES

RADIOACTIVE = ("Tc", "Pm", *SYMBOLS[NUMBER["Po"] :])
TOXIC = ("Be", "As", "Cd", "Os", "Hg", "Tl", "Pb")
MIN_SITE_SHARE = 0.03
"""Of the cations. A rarer one is a dopant, not a site."""
OTHER_CHARGE_WEIGHT = 0.7
"""The discount for a site that needs charge compensation."""
NO_SITE_WEIGHT = 0.2
MAX_CERIUM_SHARE = 0.2
_ACTIVATOR = {EU: ("eu", 2), CE: ("ce", 3)}


@cache
def _mask(names: str) -> np.ndarray:
    """True at the `species_index` of the named ions."""
    z, charges = np.array([(NUMBER[s], q) for name in names.split() for s, q in read_ions(name)]).T
    mask = np.zeros(len(SYMBOLS) * N_CHARGES, dtype=bool)
    mask[species_index(z, charges)] = True
    return mask


def _has(ions: Ions, names: str) -> np.ndarray:
    return _mask(names)[ions.species].any(axis=1)


def _amount(ions: Ions, names: str) -> np.ndarray:
    return (_mask(names)[ions.species] * ions.fractions).sum(axis=1)


def reactive(ions: Ions, wanted: Collection[str] = ()) -> np.ndarray:
    """Hosts that no furnace gives: they decompose, evaporate or explode, or their ions react."""
    fragile = _has(ions, "N3+ N5+ Cl5+ Cl7+ Br5+ Br7+ I5+ I7+ S4+ Se4+ Se6+ P3+ P3- As3- Te2- Ag+")
    # Hydrates, hydroxides, carbonates and cyanides, unless H or C is `wanted`.
    volatile = ions.compositions.contains(element_mask({"H", "C"}.difference(wanted)))
    oxidising = _has(ions, "S6+ Te4+ Te6+ As5+ Sb5+ V5+ Mo6+ W6+ Re7+ Tl3+")
    redox = (oxidising & _has(ions, "N3- S2- Se2- I-")) | (_has(ions, "Sn4+") & _has(ions, "N3- I-"))
    oxygen, sulfur, phosphorus = (_amount(ions, name) for name in ("O2-", "S6+", "P5+"))
    acid_salt = oxygen < 4 * sulfur - 1e-9  # fluorosulfates and pyrosulfates
    # Small cations that the hard anions cannot saturate form AlCl4-, SiCl4 or PF6-.
    small = (species_property("radius")[ions.species] < 0.70) & (ions.charges >= 3)
    soft = _mask("Cl- Br- I-")[ions.species]
    unsaturated = (ions.charges * ions.fractions * (small | ((ions.charges < 0) & ~soft))).sum(axis=1) > 1e-9
    fluorophosphate = _has(ions, "F-") & (oxygen + _amount(ions, "N3-") < 3.5 * phosphorus - 1e-9)
    return fragile | volatile | redox | acid_salt | (unsaturated & soft.any(axis=1)) | fluorophosphate


def quenching(ions: Ions, activator: str) -> np.ndarray:
    """Hosts with an ion that absorbs the activator's light, takes its energy or oxidises it."""
    cerium = _amount(ions, "Ce3+") / np.maximum(ions.cations.sum(axis=1), 1e-12)
    # CeBr3 and CeMgAl11O19 shine, but Ce2S3 and CeAlO3 do not.
    tolerated = 0 if activator == EU else np.where(in_families(ions, ("halide",)), 1, MAX_CERIUM_SHARE)
    others = _has(ions, "Tb3+ Bi3+ Sb3+ As3+ Sn2+ Ge2+ Te4+ In+ Pb2+")
    return quenchers(ions).any(axis=1) | others | (cerium > tolerated)


def best_site(ions: Ions, activator: str) -> tuple[np.ndarray, np.ndarray]:
    """Each host's slot that suits the activator best, and its weight in the ranking (0 if none suits)."""
    name, charge = _ACTIVATOR[activator]
    common = ions.cations >= MIN_SITE_SHARE * ions.cations.sum(axis=1, keepdims=True)
    fit = site_weights(ions, name) * common
    weight = np.where(ions.charges == charge, 1, OTHER_CHARGE_WEIGHT) * np.minimum(fit / 0.25, 1) ** 0.2
    weight *= fit >= LEAST_SITE_FIT
    return (weight + 1e-3 * fit).argmax(axis=1), weight.max(axis=1)


def in_families(ions: Ions, names: tuple[str, ...]) -> np.ndarray:
    """Whether each host is in one of the anion families of a wish."""
    family = anion_family(ions)
    wanted = [*names, *["fluoride"] * ("halide" in names)]
    inside = np.isin(family, [ANION_FAMILIES.index(name) for name in wanted if name in ANION_FAMILIES])
    for name in HALIDES.keys() & names:
        inside |= (family == ANION_FAMILIES.index("halide")) & _has(ions, f"{HALIDES[name]}-")
    return inside
