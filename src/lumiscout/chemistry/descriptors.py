"""The kinds of ion, the anion families, and how well a guest fits a site.

Small, highly charged cations (B, Si, P, Al…) form the network and take the hardest anions. The activator
replaces a large cation, and is surrounded by network anions and by the free ones that are left over.
"""

from functools import cache

import numpy as np

from lumiscout.chemistry.elements import (
    LOWEST_CHARGE,
    NUMBER,
    element_mask,
    ionic_radius,
)
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import N_CHARGES, species_index, species_property

ANION_KINDS = {
    "N": "N C P As",
    "O": "O",
    "F": "F",
    "S": "S Se Te",
    "Cl": "Cl",
    "Br": "Br",
    "I": "I At",
    "H": "H",
}
"""In the order in which the network takes them."""
ANION_FAMILIES = ("oxide", "nitride", "oxynitride", "fluoride", "halide", "oxyhalide", "sulfide", "other")
HALIDES = {"chloride": "Cl", "bromide": "Br", "iodide": "I"}
CATION_KINDS = {
    "H": "H",
    "Li": "Li",
    "alkali": "Na K Rb Cs Fr",
    "Mg": "Be Mg",
    "alkaline_earth": "Ca Sr Ba Ra",
    "rare_earth": "Y La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu",
    "Sc": "Sc Zr Hf",
    "B": "B",
    "Al": "Al",
    "Si": "Si",
    "P": "P As",
    "S": "S C N Se Cl Br I",
    "d10": "Zn Cd Ga In Ge Sn Sb Te Ag",
    "d0": "Ti V Nb Ta Mo W Re",
    "lone_pair": "Tl Pb Bi",
}
_NETWORK_RADIUS = 0.68  # Å; Li+ and Mg2+ lie just above


@cache
def kind_tables() -> dict[str, np.ndarray]:
    """Per-species arrays: one-hot kinds, and the anions that a network cation binds."""
    radius = species_property("radius")
    z, charge = np.divmod(np.arange(len(radius)), N_CHARGES)
    charge = charge + LOWEST_CHARGE
    network = (charge >= 2) & (radius < _NETWORK_RADIUS)
    anions = np.column_stack([element_mask(kind)[z] & (charge < 0) for kind in ANION_KINDS.values()])
    cations = np.column_stack([element_mask(kind)[z] & (charge > 0) for kind in CATION_KINDS.values()])
    coordination = np.select([element_mask("B C N")[z], radius > 0.59], [3.0, 5.0], 4.0)
    is_proton = (z == 1) & (charge > 0)
    return {
        "anion": anions.astype(float),
        "cation": cations.astype(float),
        "network": network.astype(float),
        "binds": network * coordination + is_proton,
    }


def by_kind(weights: np.ndarray, species: np.ndarray, table: np.ndarray) -> np.ndarray:
    return (weights[:, None, :] @ table[species])[:, 0]


def anion_shares(ions: Ions) -> np.ndarray:
    """The share of the anions that each of `ANION_KINDS` has, shape (hosts, 8)."""
    counts = by_kind(ions.anions, ions.species, kind_tables()["anion"])
    return counts / np.maximum(counts.sum(axis=1, keepdims=True), 1e-12)


def anion_family(ions: Ions) -> np.ndarray:
    """Each host's index into `ANION_FAMILIES`. "halide" is Cl, Br or I; "sulfide" has S, Se or Te anions."""
    n, o, f, s, cl, br, i, _ = (anion_shares(ions) > 0).T
    heavy = cl | br | i
    tests = {
        "sulfide": s,
        "oxynitride": n & o,
        "nitride": (ions.species == species_index(np.array(NUMBER["N"]), np.array(-3))).any(axis=1),
        "oxyhalide": o & (f | heavy),
        "oxide": o,
        "halide": heavy,
        "fluoride": f,
    }
    return np.select(
        list(tests.values()), list(map(ANION_FAMILIES.index, tests)), ANION_FAMILIES.index("other")
    )


def in_families(ions: Ions, names: tuple[str, ...]) -> np.ndarray:
    """Whether each host is in one of some `ANION_FAMILIES` or `HALIDES`. Here "halide" takes in fluorides."""
    family = anion_family(ions)
    wanted = {*names, "fluoride"} if "halide" in names else set(names)
    inside = np.array([name in wanted for name in ANION_FAMILIES])[family]
    halogens = " ".join(f"{HALIDES[name]}-" for name in HALIDES if name in names)
    return inside | ((family == ANION_FAMILIES.index("halide")) & ions.are(halogens).any(axis=1))


def size_and_charge_fit(misfit: np.ndarray, charge_difference: np.ndarray) -> np.ndarray:
    """From 0 to 1. `misfit` is a site's radius less the guest's, in Å. Too large is the lesser evil."""
    return np.exp(-np.abs(misfit) * np.where(misfit > 0, 4, 8) - 1.5 * charge_difference)


@cache
def _fit_by_species(symbol: str, own: int) -> np.ndarray:
    radius = species_property("radius")
    charge = np.arange(len(radius)) % N_CHARGES + LOWEST_CHARGE
    return np.where(
        charge > 0, size_and_charge_fit(radius - ionic_radius(symbol, own), np.abs(charge - own)), 0
    )


def site_fit(ions: Ions, symbol: str, charge: int) -> np.ndarray:
    """How well each slot suits a guest ion, from 0 to 1."""
    return _fit_by_species(symbol, charge)[ions.species]
