"""What the recipe model sees of a target."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import (
    LANTHANIDES,
    N_ELEMENTS,
    NUMBER,
    element_mask,
    element_property,
    ionic_radius,
)
from lumiscout.chemistry.ratios import lowest_size
from lumiscout.chemistry.states import usual_charge
from lumiscout.planning.synthesis.target import Target

# Roughly where an element's oxide melts or gives way, in hundreds of °C. These are recalled and rounded:
# a hint for the model, never shown as values.
_REFRACTORINESS = {
    3: "P S Se Re Os As Au Ag F Cl Br I",
    5: "B Hg Pt",
    7: "V Te Sb Tl K Rb Cs",
    8: "Bi Mo Pd",
    9: "Pb Na",
    11: "Ge Li Rh Ir",
    12: "Cu Ru Cd",
    15: "W Nb",
    16: "Fe Mn Sn",
    17: "Si",
    18: "Ti Co",
    19: "Ta Ga In Ba",
    20: "Al Ni Zn",
    23: " ".join(LANTHANIDES),
    24: "Cr Y Sc",
    25: "Sr Be Ca",
    27: "Zr Hf Mg U Th",
}
_UNLISTED = 20
KELVIN = 273
_GROUPS = (
    "Li",
    "Na K Rb Cs",
    "Ca Sr Ba",
    "Mg Zn Cd",
    " ".join(("Y", *LANTHANIDES)),
    "Al Ga Sc In",
    "Si Ge",
    "Ti Zr Hf Sn",
    "Nb Ta Sb",
    "Mo W V",
    "B P S",
    "Cr Mn Fe Co Ni",
    "Pb Bi Tl Te",
    "Ru Rh Pd Re Os Ir Pt",
    "F Cl Br I",
)
_PROPERTIES = ("electronegativity", "pettifor_number", "polarizability", "ionisation_energy", "period")
_MAJOR = 0.08
"""The share of the cations from which an element counts towards an extreme."""
_MOST_ATOMS = 200
"""In a host's lowest whole terms. More is a solid solution, whatever its decimals."""
_DECIMALS = 12
"""Of a share, so that the order of a sum does not show."""
_LARGE = 0.85  # Å


@cache
def _properties() -> np.ndarray:
    """Return each element's refractoriness, radius, usual charge, field strength and `_PROPERTIES`."""
    melting = np.full(N_ELEMENTS, float(_UNLISTED))
    radius = np.ones(N_ELEMENTS)
    charge = np.zeros(N_ELEMENTS)
    for value, symbols in _REFRACTORINESS.items():
        melting[element_mask(symbols)] = value
    for symbol, z in NUMBER.items():
        charge[z] = usual_charge(symbol)
        radius[z] = max(ionic_radius(symbol, int(charge[z]) or 1), 0.2)
    strength = charge / (radius + 1.4) ** 2
    return np.column_stack([melting, radius, charge, strength, *map(element_property, _PROPERTIES)])


def _mean(shares: np.ndarray, values: np.ndarray) -> np.ndarray:
    return shares @ values / np.maximum(shares.sum(axis=1, keepdims=True), 1e-9)


def _are_major(shares: np.ndarray) -> np.ndarray:
    return shares >= np.minimum(shares.max(axis=1, keepdims=True), _MAJOR)


def _statistics(shares: np.ndarray) -> list[np.ndarray]:
    """Return the properties' mean, spread and extremes, and their means over large and small cations."""
    table = _properties()
    mean = _mean(shares, table)
    large = table[:, 1] > _LARGE
    spread = np.sqrt(np.maximum(_mean(shares, table**2) - mean**2, 0).round(9))
    major = _are_major(shares)
    lowest = np.column_stack([np.where(major, column, np.inf).min(axis=1) for column in table.T])
    highest = np.column_stack([np.where(major, column, -np.inf).max(axis=1) for column in table.T])
    by_size = [_mean(shares * kind, table[:, :5]) for kind in (large, ~large)]
    return [mean, spread, lowest, highest, *by_size, (shares * large).sum(axis=1, keepdims=True)]


def lowest_melting_k(shares: np.ndarray) -> np.ndarray:
    """Return roughly where the first of each target's major oxides melts or gives way, in kelvin."""
    melting_k = 100 * _properties()[:, 0] + KELVIN
    return np.where(_are_major(shares), melting_k, np.inf).min(axis=1)


def _of_doping(target: Target) -> list[float]:
    """Return whether it is doped, and how, since phosphors are fired otherwise than ceramics."""
    charges = {symbol: target.charges[symbol] for symbol in target.dopants}
    return [
        bool(charges),
        any(symbol in LANTHANIDES for symbol in charges),
        charges.get("Eu") == 2,
        charges.get("Eu") == 3,
        charges.get("Ce") == 3,
        charges.get("Mn") == 2,
        charges.get("Mn") == 4,
    ]


def _of_stoichiometry(target: Target) -> list[float]:
    """Return the oxygen and the unusual charge for each cation, and how intricate the host is.

    Only ratios count, so that GdAlO3 and Gd2Al2O6 are the same.
    """
    cations = sum(target.amounts[symbol] for symbol in target.cations)
    unusual_charge = 0.0
    for symbol in target.cations:
        unusual_charge += (target.charges[symbol] - usual_charge(symbol)) * target.amounts[symbol]
    atoms = lowest_size(sorted(target.host_amounts.values()))
    return [
        target.amounts.get("O", 0) / cations,
        unusual_charge / cations,
        len(target.host_amounts),
        np.log(min(atoms, _MOST_ATOMS)),
    ]


def describe(targets: Sequence[Target]) -> tuple[np.ndarray, np.ndarray]:
    """Return each target's shares of the elements other than oxygen, and its summary features."""
    shares = Compositions.from_dicts([target.amounts for target in targets]).dense()
    shares[:, NUMBER["O"]] = 0
    shares = (shares / shares.sum(axis=1, keepdims=True)).round(_DECIMALS)
    groups = shares @ np.column_stack([element_mask(group) for group in _GROUPS])
    mixing_entropy = -(shares * np.log(np.maximum(shares, 1e-12))).sum(axis=1, keepdims=True)
    others = np.array([[*_of_doping(target), *_of_stoichiometry(target)] for target in targets], dtype=float)
    return shares, np.hstack([*_statistics(shares), groups, mixing_entropy, others])
