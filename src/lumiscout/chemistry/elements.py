"""The element table, as arrays indexed by atomic number. Index 0 is padding.

`scripts/make_element_table.py` writes the data, and names every gap that it fills.
"""

import json
from collections.abc import Iterable
from functools import cache
from importlib.resources import files
from typing import Any

import numpy as np

N_ELEMENTS = 104
LOWEST_CHARGE = -4
HIGHEST_CHARGE = 8

_SYMBOLS = """
H He Li Be B C N O F Ne Na Mg Al Si P S Cl Ar K Ca Sc Ti V Cr Mn Fe Co Ni Cu Zn Ga Ge As Se Br Kr
Rb Sr Y Zr Nb Mo Tc Ru Rh Pd Ag Cd In Sn Sb Te I Xe
Cs Ba La Ce Pr Nd Pm Sm Eu Gd Tb Dy Ho Er Tm Yb Lu Hf Ta W Re Os Ir Pt Au Hg Tl Pb Bi Po At Rn
Fr Ra Ac Th Pa U Np Pu Am Cm Bk Cf Es Fm Md No Lr
"""
SYMBOLS = ("", *_SYMBOLS.split())
NUMBER = {symbol: z for z, symbol in enumerate(SYMBOLS) if symbol}
LANTHANIDES = SYMBOLS[57:72]
HALOGENS = ("F", "Cl", "Br", "I")
ANION_FORMERS = ("H", "N", "O", "S", "Se", "Te", *HALOGENS)


@cache
def element_table() -> dict[str, Any]:
    return json.loads(files(__package__).joinpath("elements.json").read_bytes())


@cache
def element_property(name: str) -> np.ndarray:
    """One property for every element, shape (104,). Radii are in pm and energies in eV."""
    return np.array([0.0, *element_table()["properties"][name]])


def element_mask(symbols: Iterable[str] | str) -> np.ndarray:
    """True at the atomic numbers of the symbols (a list, or one string with spaces), shape (104,)."""
    mask = np.zeros(N_ELEMENTS, dtype=bool)
    mask[[NUMBER[symbol] for symbol in (symbols.split() if isinstance(symbols, str) else symbols)]] = True
    return mask


@cache
def ionic_radius(symbol: str, charge: int, coordination: float = 6) -> float:
    """Shannon's radius in Å.

    Between tabulated coordination numbers it is interpolated, and beyond them it changes by 0.05 Å per
    ligand (0.01 Å for an anion). A charge that Shannon lacks takes his nearest one of the same sign;
    an anion that he lacks is 0.85 Å larger than the covalent radius.
    """
    z = NUMBER[symbol]
    radii = {int(q): sites for q, sites in element_table()["shannon_radii"][z - 1].items() if sites}
    same_sign = [q for q in radii if q * charge > 0]
    if not same_sign:
        return float(element_property("covalent_radius")[z]) / 100 + (0.85 if charge < 0 else -0.5)
    sites = radii[min(same_sign, key=lambda q: abs(q - charge))]
    if str(coordination) in sites:
        return float(sites[str(coordination)])
    known, values = np.array(sorted((int(n), radius) for n, radius in sites.items())).T
    beyond = coordination - np.clip(coordination, known[0], known[-1])
    return float(np.interp(coordination, known, values) + beyond * (0.05 if charge > 0 else 0.01))


def species_name(z: int, charge: float) -> str:
    """An element in an oxidation state: Ca2+, F-."""
    size = f"{abs(charge):.3g}"
    return f"{SYMBOLS[z]}{'' if size == '1' else size}{'+' if charge > 0 else '-'}" if charge else SYMBOLS[z]
