"""Elements and ions as users list them: "Sr, Si, O", "S6+", "~Sr"."""

import re
from collections.abc import Iterable

import numpy as np

from lumiscout.chemistry.acronyms import unmistakable
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS, NUMBER, element_property, ionic_radius
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.states import ORDINARY_STATES, usual_charge
from lumiscout.errors import UsageError

Ion = tuple[str, int]
Names = str | Iterable[str]
SIZE_TOLERANCE = 0.15
"""Ions replace each other freely up to about this relative difference in radius (Goldschmidt's rule)."""
_ION = re.compile(r"([A-Z][a-z]?)(?:([1-7]?)([+-]))?")
_ANION_ORDER = ("O", "S", "Se", "Te", "N", "F", "Cl", "Br", "I", "H")
_COMMON_COST = 0.5
_HOST_IONS = "Li Na K Rb Cs Mg Ca Sr Ba Zn B Al Ga In Sc Y La Gd Lu Si Ge Sn Zr Hf P Nb Ta O N S F Cl Br I"
_LARGEST_RADIUS_STEP = 0.13  # Å: for small ions 15% is too strict, since Al3+ and Si4+ do mix


def written(compositions: Compositions) -> list[str]:
    """Flat formulas as chemists order them: GdOBr, Ca5P3O12Cl, SrSi2O2N2."""
    place = element_property("electronegativity")
    as_anion = np.full(N_ELEMENTS, 10.0)
    as_anion[[NUMBER[symbol] for symbol in _ANION_ORDER]] = 11 + np.arange(len(_ANION_ORDER))
    z = compositions.z
    return compositions.formulas(np.where(balance(compositions).charges < 0, as_anion[z], place[z]))


def readable(formulas: Iterable[str]) -> list[str]:
    """The formulas, with one that would read as a name respelt: KSiON becomes KSiNO."""
    return list(map(unmistakable, formulas))


def split_names(names: Names) -> tuple[str, ...]:
    """Words from one text or several, parted by commas or spaces, each once."""
    texts = [names] if isinstance(names, str) else map(str, names)
    return tuple(dict.fromkeys(word for text in texts for word in re.split(r"[\s,;]+", text) if word))


def element_symbol(name: str) -> str:
    if name not in NUMBER:
        hint = f": write {name.capitalize()}" if name.capitalize() in NUMBER else ": use symbols such as Sr"
        raise UsageError(f"{name!r} is no element{hint}")
    return name


def split_system(names: Names) -> tuple[str, ...]:
    """Like `split_names`, and a chemical system such as Sr-Si-O is parted too."""
    return split_names(re.sub(r"(?<=[A-Za-z+-])-(?=[A-Za-z])", " ", word) for word in split_names(names))


def element_symbols(names: Names) -> tuple[str, ...]:
    return tuple(map(element_symbol, split_system(names)))


def similar_ions(ion: Ion) -> list[Ion]:
    """The ion, and the usual host ions of about its radius whose charge differs by one at most."""
    radius = ionic_radius(*ion)
    window = max(SIZE_TOLERANCE * radius, _LARGEST_RADIUS_STEP) * 1.05
    others = [(symbol, usual_charge(symbol)) for symbol in _HOST_IONS.split()]
    alike = [
        other
        for other in others
        if other[1] * ion[1] > 0 and abs(other[1] - ion[1]) <= 1
        if abs(ionic_radius(*other) - radius) <= window
    ]
    return list(dict.fromkeys([ion, *alike]))


def read_ions(name: str) -> list[Ion]:
    """What a name stands for: "S6+" is one ion, "S" its common states, "~Sr" all ions like Sr2+."""
    match = _ION.fullmatch(name.removeprefix("~"))
    symbol = element_symbol(match[1] if match else name)
    states = ORDINARY_STATES.get(symbol, {})
    if match and match[3]:
        charges = [int(match[3] + (match[2] or "1"))]
    else:
        charges = [charge for charge, cost in states.items() if cost <= _COMMON_COST]
    if not charges:
        raise UsageError(f"{symbol} forms no ion")
    return similar_ions((symbol, charges[0])) if name.startswith("~") else [(symbol, q) for q in charges]
