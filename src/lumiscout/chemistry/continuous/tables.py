"""What each ion is like, as arrays by `species_index`, and how much a small amount of it counts."""

from functools import cache

import numpy as np

from lumiscout.chemistry.elements import LANTHANIDES, LOWEST_CHARGE, N_ELEMENTS, NUMBER, element_property
from lumiscout.chemistry.states import N_CHARGES, species_index, species_mask, species_property

ELEMENT = np.arange(N_ELEMENTS).repeat(N_CHARGES)
CHARGE = np.tile(np.arange(N_CHARGES) + LOWEST_CHARGE, N_ELEMENTS)
_CLOSED_SHELLS = {2: ("Ca", "Sr", "Ba"), 3: ("Lu", "Y", "La"), 4: ("Hf", "Th")}  # by rising radius
_ELEMENT_PROPERTIES = (
    *("electronegativity", "period", "group", "ionisation_energy"),
    *("mendeleev_number", "covalent_radius", "electron_affinity"),
)
_SHELLS = ("d0", "d10", "lone_pair", "open_d")
_SIZES_A = (0.1, 0.35, 0.55, 0.75, 1.0, 1.3, 1.65)
_SIZE_WIDTH_A = 0.11
_CHARGES = (1, 2, 3, 4, 5, 6)


def onset(share: np.ndarray, full: float) -> np.ndarray:
    """From 0 with none of something to 1 at the share `full`, flat at both ends: a smooth "is present"."""
    part = np.clip(share / full, 0, 1)
    return part * part * (3 - 2 * part)


def normalised(weights: np.ndarray) -> np.ndarray:
    """Each row over its sum; zeros stay zeros."""
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)


def without_4f(table: np.ndarray) -> np.ndarray:
    """A table by species in which each open-shell lanthanide lies between the closed-shell ions of its size.

    4f electrons take no part in the bands. So Gd3+ is mostly Y3+ and a little La3+.
    """
    radius = species_property("radius")
    result = table.astype(float)
    open_shells = np.array([NUMBER[symbol] for symbol in LANTHANIDES[1:-1]])
    for charge, symbols in _CLOSED_SHELLS.items():
        closed_shells = np.array([NUMBER[symbol] for symbol in symbols])
        ends = species_index(closed_shells, np.array(charge))
        between = species_index(open_shells, np.array(charge))
        shares = [np.interp(radius[between], radius[ends], is_end) for is_end in np.eye(len(ends))]
        result[between] = np.column_stack(shares) @ table[ends]
    return result


@cache
def ion_property(name: str) -> np.ndarray:
    """An `element_property`, one of the shell flags, or "acceptor": the ionisation energy per charge."""
    if name == "acceptor":
        return without_4f(species_property("acceptor_ev") / np.maximum(CHARGE, 1))
    return without_4f(species_property(name) if name in _SHELLS else element_property(name)[ELEMENT])


@cache
def standard_properties() -> np.ndarray:
    """Each ion's properties in standard deviations over the ordinary ions, shape (species, properties)."""
    radius = species_property("radius")
    softness = np.log(np.maximum(ion_property("polarizability"), 0.1))
    table = np.column_stack(
        [radius, CHARGE, softness, *map(ion_property, ("acceptor", *_ELEMENT_PROPERTIES, *_SHELLS))]
    )
    ordinary = table[radius > 0]
    return (table - ordinary.mean(axis=0)) / ordinary.std(axis=0)


@cache
def size_and_charge_classes() -> np.ndarray:
    """Each cation's share in seven classes of size, and then its class of charge."""
    offsets = (species_property("radius")[:, None] - _SIZES_A) / _SIZE_WIDTH_A
    charges = np.minimum(CHARGE, _CHARGES[-1])[:, None] == _CHARGES
    return np.hstack([normalised(np.exp(-(offsets**2) / 2)), charges]) * (CHARGE > 0)[:, None]


ISOMORPHS = (
    *(
        "K+ Rb+ Cs+",
        "Ca2+ Sr2+ Ba2+ Eu2+ Sm2+ Yb2+",
        " ".join(f"{symbol}3+" for symbol in ("Y", *LANTHANIDES)),
    ),
    *("Mg2+ Zn2+", "Al3+ Ga3+", "Sc3+ In3+", "Si4+ Ge4+", "Ti4+ Zr4+ Hf4+ Sn4+", "P5+ As5+ V5+"),
    *("Nb5+ Ta5+ Sb5+", "Mo6+ W6+", "Cl- Br- I-", "S2- Se2- Te2-"),
)
"""Ions that replace each other in solid solutions, and so tend to form the same structures."""


@cache
def roles() -> np.ndarray:
    """A small number for each species that its `ISOMORPHS` share. It is 0 for padding."""
    role = np.where(species_property("radius") > 0, np.arange(len(CHARGE)), 0)
    for group in map(species_mask, ISOMORPHS):
        role[group] = group.argmax()
    return np.unique(role, return_inverse=True)[1]
