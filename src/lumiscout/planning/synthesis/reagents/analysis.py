"""Work out from a reagent's elements what it is, so that its spelling does not matter.

The cations' ordinary charges tell the state of the nitrogen or carbon: N5+ is a nitrate, and C3+ an oxalate.
A salt that no ordinary charges make neutral is a typing error.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from math import isclose

from lumiscout.chemistry.elements import HALOGENS, LANTHANIDES
from lumiscout.chemistry.states import ORDINARY_STATES
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.classes import ReagentClass
from lumiscout.planning.synthesis.target import Amounts

GASEOUS = frozenset("CHNO")
"""The elements that may leave a mixture, or join it from the atmosphere."""
ALKALI = frozenset(("Li", "Na", "K", "Rb", "Cs"))
ELECTROPOSITIVE = ALKALI | {"Mg", "Ca", "Sr", "Ba", "Sc", "Y", *LANTHANIDES}

_BASIC = ALKALI | {"Ca", "Sr", "Ba"}
_CHALCOGENS = frozenset(("S", "Se", "Te"))
_NONMETALS = _CHALCOGENS | {"P", "As", "B", "Si", *HALOGENS}
_HYDROLYSING_CHALCOGENIDES = ELECTROPOSITIVE | {"B", "Al", "Ga", "Si", "P"}
_MANY_STATES = frozenset(["Ti", "V", "Nb", "Ta", "Cr", "Mo", "W", "Mn", "Re", "Ru", "Os", "Ir"])
"""These have compounds in every state from 2+ to their highest."""
_ALSO_DIVALENT = frozenset(("Nd", "Dy", "Tm"))
_STOICHIOMETRIC_NITRIDES = frozenset(("Li", "Be", "Mg", "B", "Al", "Ga", "In", "Si", "Ge"))
_ALWAYS_VOLATILE = frozenset(("B", "Si", "P", "As", "S", "Se", "Te"))
_VOLATILE_BUT_FOR_FLUORIDES = frozenset(("Be", "Al", "Ga", "Ge", "Sb", "Bi", "Hg"))
_SOFT = frozenset(("Ag", "Tl", "Pb", "Hg", "Cu"))
_AIR_STABLE_HALIDES = ({"Na", "Cl"}, {"K", "Cl"}, {"K", "Br"}, {"K", "I"}, {"Rb", "Cl"}, {"Cs", "Br"})
_MOST_CATIONS = 5
_CLOSE = 1e-3


@dataclass(frozen=True)
class Analysis:
    """A dry compound's classes, the total charge of its cations, and its moles of two ions that decompose."""

    classes: tuple[ReagentClass, ...]
    charge: float = 0.0
    nitrate: float = 0.0
    ammonium: float = 0.0


def cations_in(amounts: Amounts) -> list[str]:
    """Return the elements that stay in the crucible as cations. Beside oxygen or a halogen, sulfur is one."""
    is_salt = "O" in amounts or not amounts.keys().isdisjoint(HALOGENS)
    anions = set(HALOGENS) if is_salt else _CHALCOGENS
    return sorted(amounts.keys() - GASEOUS - anions)


def _same(one: float, other: float) -> bool:
    return isclose(one, other, abs_tol=_CLOSE)


def _states(element: str) -> list[int]:
    states = [charge for charge in ORDINARY_STATES.get(element, ()) if charge > 0]
    if element in _MANY_STATES:
        states += range(max(states), 1, -1)
    if element in _ALSO_DIVALENT:
        states.append(2)
    return list(dict.fromkeys(states))


def _total_charges(amounts: Amounts) -> list[float]:
    """Return each total that the cations' charges may have, the most usual first."""
    cations = cations_in(amounts)
    choices = product(*map(_states, cations))
    return [
        sum(charge * amounts[cation] for cation, charge in zip(cations, choice, strict=True))
        for choice in choices
    ]


def _element(symbol: str) -> Analysis:
    if symbol in _NONMETALS:
        return Analysis((classes.NONMETAL,))
    return Analysis((classes.REACTIVE_METAL if symbol in ELECTROPOSITIVE else classes.METAL,))


def _nitrogen_compound(amounts: Amounts) -> Analysis | None:
    cations = set(cations_in(amounts))
    nitrogen = amounts["N"]
    for charge in _total_charges(amounts):
        if "H" in amounts and _same(charge + amounts["H"], 3 * nitrogen):
            return Analysis((classes.AMIDE,), charge)
        if "H" not in amounts and _same(nitrogen, 3 * charge):
            return Analysis((classes.AZIDE,), charge)
    if "H" in amounts:
        return Analysis((classes.UNKNOWN,))
    neutral = any(_same(charge, 3 * nitrogen) for charge in _total_charges(amounts))
    if not neutral and (
        cations <= _STOICHIOMETRIC_NITRIDES or nitrogen > 2 * sum(map(amounts.__getitem__, cations))
    ):
        return None
    reactive = not cations.isdisjoint(ELECTROPOSITIVE | {"Zn"})
    return Analysis((classes.REACTIVE_NITRIDE if reactive else classes.NITRIDE,), 3 * nitrogen)


def _class_without_oxygen(amounts: Amounts) -> ReagentClass:
    elements = amounts.keys()
    if "C" in elements and "N" in elements:
        return classes.UNKNOWN if "H" in elements else classes.CYANIDE
    if "C" in elements:
        return classes.CARBIDE if elements.isdisjoint({"H", *_CHALCOGENS}) else classes.UNKNOWN
    if "N" in elements:
        return classes.UNKNOWN
    if elements & _CHALCOGENS:
        hydrolyses = not elements.isdisjoint(_HYDROLYSING_CHALCOGENIDES)
        return classes.HYDROLYSING_CHALCOGENIDE if hydrolyses else classes.CHALCOGENIDE
    if "H" in elements:
        return classes.HYDRIDE
    return classes.PNICTIDE if elements & {"P", "As", "Sb"} else classes.ALLOY


def _is_volatile(amounts: Amounts, charge: float) -> bool:
    """Whether a halide or oxyhalide is molecular, and so boils or sublimes below about 400 °C."""
    cations = cations_in(amounts)
    if len(cations) != 1 or "H" in amounts:
        return False
    cation = cations[0]
    state = charge / amounts[cation]
    if cation in _ALWAYS_VOLATILE or state >= 5:
        return True
    if "O" in amounts:
        return False
    if "F" in amounts:
        return state == 4 and cation in ("Ge", "Ti", "V")
    heavy = cation in ("Th", "U", "Pt")
    return cation in _VOLATILE_BUT_FOR_FLUORIDES or (state == 4 and not heavy) or (cation, state) == ("Fe", 3)


def _halide_class(amounts: Amounts, charge: float, ammonium: float) -> ReagentClass:
    cations = set(cations_in(amounts))
    if _is_volatile(amounts, charge):
        return classes.VOLATILE_HALIDE
    if "F" in amounts:
        if "O" not in amounts and amounts.get("H", 0) > 4 * ammonium:
            return classes.ACID_FLUORIDE
        soluble = bool(ammonium) or not cations.isdisjoint(ALKALI | {"Be", "Ag", "Tl", "Sn", "Sb"})
        return classes.SOLUBLE_FLUORIDE if soluble else classes.FLUORIDE
    if "O" in amounts or ammonium or cations <= _SOFT or set(amounts) in _AIR_STABLE_HALIDES:
        return classes.HALIDE
    return classes.HYGROSCOPIC_HALIDE


def _oxide_class(amounts: Amounts, charge: float) -> ReagentClass:
    cations = set(cations_in(amounts))
    for element, least, oxidiser in (("Cr", 5.9, classes.CHROMATE), ("Mn", 5.9, classes.PERMANGANATE)):
        others = sum(_states(other)[0] * amounts[other] for other in cations - {element})
        if element in cations and (charge - others) / amounts[element] > least:
            return oxidiser
    if "H" in amounts:
        return classes.CAUSTIC if cations <= _BASIC else classes.HYDROXIDE
    return classes.BASIC_OXIDE if cations <= _BASIC - {"Ca"} else classes.OXIDE


def _without_carbon(amounts: Amounts, charge: float, net: float) -> Iterator[Analysis]:
    """Yield what a salt is if its cations have this charge. `net` is the charge of all but its nitrogen."""
    nitrogen = amounts.get("N", 0)
    halogens = sum(amounts.get(halogen, 0) for halogen in HALOGENS)
    oxygen = amounts.get("O", 0)
    for ammonium in range(int(nitrogen) + 1):
        nitrate = nitrogen - ammonium
        if amounts.get("H", 0) < 4 * ammonium or oxygen < 2 * nitrate:
            continue
        found = [classes.AMMONIUM] if ammonium else []
        left = net - 3 * ammonium
        if nitrate and (
            _same(left, -5 * nitrate) or (_same(left, -3 * nitrate) and _same(oxygen, 2 * nitrate))
        ):
            yield Analysis((*found, classes.NITRATE), charge, nitrate, ammonium)
        elif not nitrate and _same(left, 0):
            yield Analysis(tuple(found), charge, 0, ammonium)
        elif (
            not nitrate and oxygen and any(_same(left, -halogens * step) for step in (2, 4, 6, 8) if halogens)
        ):
            yield Analysis((*found, classes.HALATE), charge, 0, ammonium)
    peroxide = _same(net, -oxygen) or (_same(net, -1.5 * oxygen) and not amounts.keys().isdisjoint(ALKALI))
    if peroxide and not nitrogen and set(cations_in(amounts)) <= _BASIC | {"Mg", "Zn"}:
        yield Analysis((classes.PEROXIDE,), charge)


def _with_carbon(amounts: Amounts, charge: float, net: float) -> Iterator[Analysis]:
    """Yield what a salt is if its cations have this charge. Its nitrogen is taken to be ammonium."""
    ammonium = amounts.get("N", 0)
    hydrogen = amounts.get("H", 0)
    if hydrogen < 4 * ammonium or "O" not in amounts:
        yield Analysis((classes.UNKNOWN,), charge)
        return
    found = (classes.AMMONIUM,) if ammonium else ()
    state = (3 * ammonium - net) / amounts["C"]
    is_acetate = _same(hydrogen, 1.5 * amounts["C"]) and _same(amounts["O"], amounts["C"])
    if _same(state, 4):
        yield Analysis((*found, classes.CARBONATE), charge, 0, ammonium)
    elif _same(state, 3) and "F" not in amounts:
        yield Analysis((*found, classes.OXALATE), charge, 0, ammonium)
    elif (hydrogen or "F" in amounts) and -3 <= state <= 3 and (_same(state, 0) or not is_acetate):
        yield Analysis((*found, classes.ORGANIC), charge, 0, ammonium)


def _readings(amounts: Amounts) -> Iterator[Analysis]:
    halogens = sum(amounts.get(halogen, 0) for halogen in HALOGENS)
    others = amounts.get("H", 0) - 2 * amounts.get("O", 0) - halogens
    charges = _total_charges(amounts)
    for charge in charges:
        read = _with_carbon if "C" in amounts else _without_carbon
        yield from read(amounts, charge, charge + others)
    if charges and amounts.keys().isdisjoint("CHN") and min(charges) < -others < max(charges):
        yield Analysis((), -others)  # mixed valence, as in Tb4O7


def _salt(amounts: Amounts) -> Analysis | None:
    readings = sorted(_readings(amounts), key=lambda reading: classes.ORGANIC in reading.classes)
    if not readings:
        is_carbonyl = "C" in amounts and amounts["C"] == amounts.get("O") and "H" not in amounts
        return Analysis((classes.UNKNOWN,)) if is_carbonyl else None
    reading = readings[0]
    found = list(reading.classes)
    only_ammonium = set(found) <= {classes.AMMONIUM}
    if not amounts.keys().isdisjoint(HALOGENS) and classes.HALATE not in found:
        found.append(_halide_class(amounts, reading.charge, reading.ammonium))
    elif only_ammonium:
        found.append(_oxide_class(amounts, reading.charge))
    elif amounts.get("H", 0) > 3 * reading.ammonium and classes.ORGANIC not in found:
        found.append(classes.HYDROXIDE)
    return replace(reading, classes=tuple(found))


def analyse(amounts: Amounts) -> Analysis | None:
    """Return what a dry compound is, or None if it cannot be neutral."""
    cations = cations_in(amounts)
    if len(amounts) == 1:
        return _element(next(iter(amounts)))
    if len(cations) > _MOST_CATIONS or not all(map(_states, cations)):
        return Analysis((classes.UNKNOWN,))
    if "O" in amounts or not amounts.keys().isdisjoint(HALOGENS):
        return _salt(amounts)
    if "N" in amounts and amounts.keys().isdisjoint({"C", *_CHALCOGENS}):
        return _nitrogen_compound(amounts)
    return Analysis((_class_without_oxygen(amounts),))
