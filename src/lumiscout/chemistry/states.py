"""The ordinary oxidation states, and what each ion is like."""

import re
from functools import cache

import numpy as np

from lumiscout.chemistry.elements import (
    HIGHEST_CHARGE,
    LOWEST_CHARGE,
    N_ELEMENTS,
    NUMBER,
    SYMBOLS,
    element_table,
    ionic_radius,
)

# Each state has a cost that settles ties: FeTiO3 is Fe2+ Ti4+, not Fe3+ Ti3+. The first costs nothing.
_STATES: dict[str, dict[int, float]] = {
    "Li Na K Rb Cs Fr Ag": {1: 0},
    "Be Mg Ca Sr Ba Ra Zn Cd No": {2: 0},
    "B Al Ga Sc Y La Nd Pm Gd Dy Ho Er Tm Lu Ac Am Cm Bk Cf Es Fm Md Lr": {3: 0},
    "Si Zr Hf Th Po": {4: 0},
    "Ta Pa": {5: 0},
    "O": {-2: 0},
    "F At": {-1: 0},
    "Cl Br I": {-1: 0, 5: 2, 7: 2},
    "H": {1: 0, -1: 1},
    "C": {4: 0, -4: 1},
    "N": {-3: 0, 5: 1, 3: 2},
    "P As": {5: 0, -3: 1, 3: 2},
    "S": {-2: 0, 6: 0.5, 4: 2},
    "Se Te": {-2: 0, 4: 1, 6: 1},
    "Sb": {5: 0, 3: 0.5},
    "Bi": {3: 0, 5: 3},
    "Ge": {4: 0, 2: 3},
    "Sn": {4: 0, 2: 1},
    "Pb": {2: 0, 4: 2},
    "In": {3: 0, 1: 3},
    "Tl Au": {1: 0, 3: 1},
    "Ti": {4: 0, 3: 3},
    "V": {5: 0, 4: 2, 3: 2},
    "Nb": {5: 0, 4: 4},
    "Cr": {3: 0, 6: 1, 2: 3},
    "Mo W": {6: 0, 4: 3},
    "Mn": {2: 0, 3: 1, 4: 1, 7: 3},
    "Fe": {3: 0, 2: 0.5},
    "Co Ni": {2: 0, 3: 1.5},
    "Cu Hg": {2: 0, 1: 0.5},
    "Tc Re": {7: 0, 4: 1, 6: 1},
    "Ru Os Ir": {4: 0, 5: 1, 3: 1, 6: 2},
    "Rh": {3: 0, 4: 1},
    "Pd Pt": {2: 0, 4: 1},
    "Ce": {3: 0, 4: 1},
    "Pr Tb": {3: 0, 4: 3},
    "Eu": {3: 0, 2: 0.5},
    "Sm Yb": {3: 0, 2: 2.5},
    "U Np Pu": {6: 0, 4: 0.5, 3: 2, 5: 2},
}
ORDINARY_STATES = {symbol: states for symbols, states in _STATES.items() for symbol in symbols.split()}
MIXED_VALENCE = {
    "Fe": (2, 3),
    "Mn": (2, 4),
    "Co": (2, 3),
    "Cu": (1, 2),
    "Eu": (2, 3),
    "Pr": (3, 4),
    "Tb": (3, 4),
}
"""Elements whose mean oxidation state may lie anywhere in a range (Fe3O4)."""

N_CHARGES = HIGHEST_CHARGE - LOWEST_CHARGE + 1
# Electron counts of ions with only full shells: noble gases, d10 and f14 cores, and their mixtures.
_CLOSED = (0, 2, 10, 18, 28, 36, 46, 54, 68, 78, 86)
_LONE_PAIR = (4, 12, 30, 48, 80)


def usual_charge(symbol: str) -> int:
    return next(iter(ORDINARY_STATES.get(symbol, {0: 0})))


def species_index(z: np.ndarray, charges: np.ndarray) -> np.ndarray:
    """The position of each ion in the arrays that `species_property` gives."""
    return z * N_CHARGES + (np.rint(charges).astype(np.intp) - LOWEST_CHARGE)


@cache
def species_mask(names: str) -> np.ndarray:
    """True at the `species_index` of each ion in a text such as "Eu3+ Cl-"."""
    mask = np.zeros(N_ELEMENTS * N_CHARGES, dtype=bool)
    for symbol, size, sign in re.findall(r"([A-Z][a-z]?)(\d?)([+-])", names):
        mask[NUMBER[symbol] * N_CHARGES + int(sign + (size or "1")) - LOWEST_CHARGE] = True
    return mask


def species_of(index: int) -> tuple[int, int]:
    """The atomic number and charge behind a `species_index`."""
    z, offset = divmod(int(index), N_CHARGES)
    return z, offset + LOWEST_CHARGE


def _describe(z: int, charge: int) -> dict[str, float]:
    symbol = SYMBOLS[z]
    electrons = z - charge
    energies = element_table()["ionisation_energies"][z - 1]
    lanthanide = NUMBER["La"] <= z <= NUMBER["Lu"]
    closed = electrons in _CLOSED or (symbol, charge) == ("Gd", 3)
    lone_pair = electrons in _LONE_PAIR and not closed
    return {
        "radius": max(ionic_radius(symbol, charge), 0.05),
        # The energy that the free cation gains with one more electron, which orders conduction bands.
        "acceptor_ev": energies[min(charge, len(energies)) - 1] if charge > 0 else 0,
        "closed_shell": closed,
        "lone_pair": lone_pair,
        "d10": charge > 0 and electrons in (28, 46, 78),
        "d0": charge >= 4 and electrons in (18, 36, 68) and z > 20,
        "open_4f": lanthanide and not closed,
        "open_d": not (closed or lone_pair or lanthanide),
    }


@cache
def _species_table() -> dict[str, np.ndarray]:
    table: dict[str, np.ndarray] = {}
    for symbol, states in ORDINARY_STATES.items():
        for charge in states:
            index = NUMBER[symbol] * N_CHARGES + charge - LOWEST_CHARGE
            for name, value in _describe(NUMBER[symbol], charge).items():
                table.setdefault(name, np.zeros(N_ELEMENTS * N_CHARGES))[index] = value
    return table


def species_property(name: str) -> np.ndarray:
    """One property for every ion, by `species_index`.

    `radius` (Å, six-fold), `acceptor_ev`, and the 0/1 flags `closed_shell` (with Gd3+), `lone_pair`, `d10`,
    `d0`, `open_4f` and `open_d`.
    """
    return _species_table()[name]
