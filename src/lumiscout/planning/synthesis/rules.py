"""The usual starting materials for what is no oxide. Too few such recipes were mined to learn them."""

from collections.abc import Iterator
from itertools import islice, permutations
from math import gcd

from lumiscout.chemistry.elements import LANTHANIDES, NUMBER, element_property
from lumiscout.planning.synthesis.families import CHALCOGENS, FROM_HF, OXYNITRIDE, OXYSULFIDE, SULFIDE
from lumiscout.planning.synthesis.reagents import Reagent, reagent, shelf
from lumiscout.planning.synthesis.target import TINY, Target, spell

Sources = tuple[Reagent, ...]

_MAIN_GROUP_NITRIDES = "Li3N Be3N2 Mg3N2 Ca3N2 Sr3N2 Ba3N2 Zn3N2 BN AlN GaN InN Si3N4 Ge3N4 P3N5"
_NITRIDES = {min(source.solids): source for source in map(reagent, _MAIN_GROUP_NITRIDES.split())} | {
    metal: Reagent(f"{metal}N")
    for metal in ("Sc", "Y", *LANTHANIDES, "Ti", "Zr", "Hf", "V", "Nb", "Ta", "Cr")
}
_SOLUBLE_IN_HF = {"Al": "Al(OH)3", "Mn": "K2MnF6"}
_ALKALI = ("Li", "Na", "K", "Rb", "Cs")
_HIGHEST_IN_CHALCOGENIDES = {"P": 5, "Eu": 2, "Sb": 3, "As": 3, "Fe": 2, "Cu": 2}
_MOST_ORDERS = 24


def binary(cation: str, charge: int, anion: str, anion_charge: int) -> Reagent:
    """The compound of two ions; the element itself if no such nitride or chalcogenide is sold."""
    if anion == "N":
        return _NITRIDES.get(cation) or reagent(cation)
    if anion in CHALCOGENS and charge > _HIGHEST_IN_CHALCOGENIDES.get(cation, 4):
        return reagent(cation)
    common = gcd(charge, anion_charge)
    return reagent(spell({cation: -anion_charge // common, anion: charge // common}))


def _usual_oxide(target: Target, cation: str) -> Reagent:
    """In an open crucible the commonest source of the oxide; in a closed one, one that gives off no gas."""
    is_open = target.family in (OXYNITRIDE, OXYSULFIDE, FROM_HF)
    if cation in shelf() and (is_open or ("N" in target.anions and cation in target.dopants)):
        return shelf()[cation][0]
    return binary(cation, round(target.charges[cation]), "O", -2)


def _source(target: Target, cation: str, anion: str) -> Reagent:
    if anion == "O":
        return _usual_oxide(target, cation)
    return binary(cation, round(target.charges[cation]), anion, round(target.charges[anion]))


def _shared_out(target: Target, cations: tuple[str, ...]) -> Sources:
    """Binaries in which the first cations take the anions other than oxygen, as far as those go."""
    left = {anion: -target.charges[anion] * target.amounts[anion] for anion in target.anions}
    sources = []
    for cation in cations:
        charge = target.charges[cation] * target.amounts[cation]
        for anion in sorted(left, key=lambda anion: anion == "O"):
            if (taken := min(charge, left[anion])) > TINY:
                sources.append(_source(target, cation, anion))
                charge = charge - taken
                left[anion] = left[anion] - taken
    return tuple(sources)


def _from_binaries(target: Target) -> Iterator[Sources]:
    """Nitrogen and sulfur go first to the most electronegative cations, and halogens to the least."""
    soft = not {"N", *CHALCOGENS}.isdisjoint(target.anions)
    pull = element_property("electronegativity")
    own = [cation for cation in target.cations if cation not in target.dopants]
    own.sort(key=lambda cation: pull[NUMBER[cation]], reverse=soft)
    # Dopants come as oxides where there is oxygen to spare and hydrogen, or no need of hydrogen.
    as_oxides = "N" in target.anions or (target.family is OXYSULFIDE and target.charges.get("Eu") != 2)
    for order in islice(permutations(own), _MOST_ORDERS):
        yield _shared_out(target, (*order, *target.dopants) if as_oxides else (*target.dopants, *order))


def _from_solution(target: Target) -> Iterator[Sources]:
    """A fluoride or carbonate of each large cation, and an oxide of each small one; or cation exchange."""
    acid = reagent("HF")

    def source(cation: str, salt: str) -> Reagent:
        if cation in _ALKALI:
            return reagent(salt.format(cation))
        return reagent(_SOLUBLE_IN_HF[cation]) if cation in _SOLUBLE_IN_HF else _usual_oxide(target, cation)

    for salt in ("{}F", "{}HF2", "{}2CO3"):
        yield (*(source(cation, salt) for cation in target.cations), acid)
    if target.dopants:
        added = [cation for cation in target.cations if cation in target.dopants or cation in _ALKALI]
        yield (reagent(target.host), *(source(cation, "{}F") for cation in added), acid)


def left_in_solution(target: Target) -> Sources:
    """The potassium that K2MnF6 brings to a host without any."""
    if target.family is FROM_HF and "Mn" in target.amounts and "K" not in target.amounts:
        return (reagent("KF"),)
    return ()


def candidates(target: Target) -> Iterator[Sources]:
    """Sets of reagents, the most usual first. Not each of them balances."""
    if target.family is FROM_HF:
        yield from _from_solution(target)
        return
    chalcogens = tuple(reagent(a) for a in target.anions if a in CHALCOGENS and target.family is SULFIDE)
    orders = _from_binaries(target)
    usual = next(orders)
    yield (*usual, *chalcogens)
    if target.anions == ["N"] and target.dopants:
        oxides = [
            shelf()[dopant][0] for dopant in target.dopants if dopant in LANTHANIDES and dopant in shelf()
        ]
        yield (*(source for source in usual if all(source.solids != o.solids for o in oxides)), *oxides)
    if target.anions == ["N"]:
        metals = {cation for cation in target.cations if cation in ("Ca", "Sr", "Ba", "Y", *LANTHANIDES)}
        yield tuple(reagent(c) if c in metals else _source(target, c, "N") for c in target.cations)
    if len(chalcogens) == len(target.anions):
        yield (*map(reagent, target.cations), *chalcogens)
    if target.anions == ["S"] and set(target.cations) <= shelf().keys():
        yield (*(shelf()[cation][0] for cation in target.cations), reagent("H2S"))
    for sources in orders:
        yield (*sources, *chalcogens)
