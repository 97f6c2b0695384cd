"""The usual starting materials for what is no oxide. Too few such recipes were mined to count them."""

from collections.abc import Iterator
from itertools import islice, permutations
from math import gcd

from lumiscout.chemistry.elements import LANTHANIDES, NUMBER, element_property
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.errors import InputError
from lumiscout.planning.synthesis import families
from lumiscout.planning.synthesis.families import CHALCOGENS, HEAVY_HALOGENS
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.analysis import ALKALI
from lumiscout.planning.synthesis.reagents.reagent import Reagent, reagent, shelf
from lumiscout.planning.synthesis.sites import ion_name
from lumiscout.planning.synthesis.target import TINY, Target, spell

Sources = tuple[Reagent, ...]

_MONONITRIDES = ("Sc", "Y", *LANTHANIDES, "Ti", "Zr", "Hf", "V", "Nb", "Ta", "Cr", "B", "Al", "Ga", "In")
_NITRIDES = {
    **{metal: f"{metal}N" for metal in _MONONITRIDES},
    **{metal: f"{metal}3N2" for metal in ("Be", "Mg", "Ca", "Sr", "Ba", "Zn")},
    **{"Li": "Li3N", "Si": "Si3N4", "Ge": "Ge3N4", "P": "P3N5"},
}
_SOLUBLE_IN_HF = {"Al3+": "Al(OH)3", "Mn4+": "K2MnF6", "Sn4+": "SnF4", "Cr3+": "CrF3·4H2O", "P5+": "H3PO4"}
_HIGHEST_IN_CHALCOGENIDES = {"P": 5, "Sb": 3, "As": 3, "Bi": 3, "Tl": 1}
_HIGHEST_IN_CHALCOGENIDES |= dict.fromkeys(("Eu", "Fe", "Cu", "Mn", "Co", "Ni", "Pb"), 2)
_HIGHEST_IN_CHALCOGENIDES |= dict.fromkeys(("Ce", "Pr", "Tb", "Cr"), 3)
_HIGHEST_IN_HEAVY_HALIDES = dict.fromkeys(("Mn", "Co", "Ni", "Pb", "Pd"), 2)
_HIGHEST_IN_HEAVY_HALIDES |= dict.fromkeys(("Ce", "Pr", "Tb", "Cr", "Bi", "As"), 3)
_HIGHEST_IN_IODIDES = _HIGHEST_IN_HEAVY_HALIDES | {"Eu": 2, "Fe": 2, "Cu": 1, "Tl": 1, "Sb": 3}
_LOST_AS_SULFIDES = {"B", "Si", "P", "As", "Ge"}
"""Their sulfides evaporate from an open crucible, and H2S does not convert their oxides."""
_NOT_UNDER_H2S = _LOST_AS_SULFIDES | {"Al", "Be", "Hg", "Tl", "Sb", "Sn"}
_MOST_ORDERS = 24


def _check_halide(cation: str, charge: int, halogen: str) -> None:
    highest = _HIGHEST_IN_IODIDES if halogen == "I" else _HIGHEST_IN_HEAVY_HALIDES
    if charge > highest.get(cation, charge):
        raise InputError(
            f"{ion_name(cation, charge)} oxidises {halogen}-, so no such halide can be weighed in: "
            f"write {ion_name(cation, highest[cation])}, or choose a fluoride or an oxide"
        )


def binary(cation: str, charge: int, anion: str, anion_charge: int) -> Reagent:
    """Return the compound of two ions, or the element itself if no such nitride or chalcogenide is sold."""
    if anion == "N":
        return reagent(_NITRIDES.get(cation, cation))
    if anion in CHALCOGENS and charge > _HIGHEST_IN_CHALCOGENIDES.get(cation, 4):
        return reagent(cation)
    if anion in HEAVY_HALOGENS:
        _check_halide(cation, charge, anion)
    common = gcd(charge, anion_charge)
    formula = spell({cation: -anion_charge // common, anion: charge // common})
    try:
        return reagent(formula)
    except NotationError:
        raise InputError(
            f"recipe knows no precursor for {ion_name(cation, charge)}: {formula} is not sold"
        ) from None


def _binary_of(target: Target, cation: str, anion: str) -> Reagent:
    anion_charge = -2 if anion == "O" else round(target.charges[anion])
    return binary(cation, round(target.charges[cation]), anion, anion_charge)


def _usual_oxide(target: Target, cation: str) -> Reagent:
    """Return the commonest source of a cation's oxide, such as its carbonate."""
    return shelf(cation)[0] if shelf(cation) else _binary_of(target, cation, "O")


def _dry_oxide(target: Target, cation: str) -> Reagent:
    """Return the commonest source of a cation's oxide whose gases attack no nitride or sulfide."""
    for source in shelf(cation):
        harmless = set(source.gives_off) <= {"CO2"} and not source.needs_glovebox
        if harmless and "O" in source.amounts and source.solids <= set(target.cations):
            return source
    return _binary_of(target, cation, "O")


def _dopant_source(target: Target, dopant: str, anion: str) -> Reagent:
    """Return a dopant's compound with an anion of the host, or another if that one does not serve."""
    charge = target.charges[dopant]
    has_no_fluoride = families.has_volatile_fluoride(dopant, charge) or (dopant, charge) == ("Cu", 1)
    if anion == "F" and has_no_fluoride:
        return _binary_of(target, dopant, "O")
    if anion == "N" and dopant in ALKALI - {"Li"}:
        return reagent(f"{dopant}F")
    if anion == "O" and "N" in target.anions and dopant in LANTHANIDES:
        return _usual_oxide(target, dopant)
    return _host_source(target, dopant, anion)


def _host_source(target: Target, cation: str, anion: str) -> Reagent:
    takes_carbonates = target.family in (families.OXYNITRIDE, families.SIALON, families.OXYSULFIDE)
    if anion == "O" and takes_carbonates:
        return _dry_oxide(target, cation)
    return _binary_of(target, cation, anion)


def _source(target: Target, cation: str, anion: str) -> Reagent:
    find = _dopant_source if cation in target.dopants else _host_source
    return find(target, cation, anion)


def _shared_out(target: Target, cations: tuple[str, ...]) -> Sources:
    """Return binaries in which the first cations take the anions other than oxygen, as far as those go."""
    anions = sorted(target.anions, key=lambda anion: (anion == "O", anion in ("N", *CHALCOGENS), anion))
    if not {"N", *CHALCOGENS}.isdisjoint(anions):  # then the halogens are for the last cations
        anions.sort(key=lambda anion: anion not in ("N", *CHALCOGENS))
    charge_left = {anion: -target.charges[anion] * target.amounts[anion] for anion in anions}
    sources = []
    for cation in cations:
        charge = target.charges[cation] * target.amounts[cation]
        for anion in anions:
            taken = min(charge, charge_left[anion])
            if taken > TINY:
                sources.append(_source(target, cation, anion))
                charge -= taken
                charge_left[anion] -= taken
    return tuple(sources)


def _from_binaries(target: Target) -> Iterator[Sources]:
    """Nitrogen and sulfur go first to the most electronegative cations, and halogens to the least."""
    electronegativity = element_property("electronegativity")
    own = sorted(cation for cation in target.cations if cation not in target.dopants)
    has_soft_anion = not {"N", *CHALCOGENS}.isdisjoint(target.anions)
    own.sort(key=lambda cation: electronegativity[NUMBER[cation]], reverse=has_soft_anion)
    is_oxysulfide = target.family is families.OXYSULFIDE
    if is_oxysulfide:
        own.sort(key=lambda cation: cation in _LOST_AS_SULFIDES)
    # The last cations come as oxides. Ce and Eu2+ cannot in an oxysulfide, which has no gas to reduce them.
    # Mn is taken as MnS, which spares a trace of a sulfide that needs a glovebox.
    dopants = sorted(target.dopants)
    as_sulfides = "Ce" in dopants or "Mn" in dopants or target.charges.get("Eu") == 2
    as_oxides = {"N", "O"} <= set(target.anions) or (is_oxysulfide and not as_sulfides)
    for order in islice(permutations(own), _MOST_ORDERS):
        yield _shared_out(target, (*order, *dopants) if as_oxides else (*dopants, *order))


def _soluble_in_hf(target: Target, cation: str, alkali_salt: str) -> Reagent:
    if cation in ALKALI:
        return reagent(alkali_salt.format(cation))
    if formula := _SOLUBLE_IN_HF.get(ion_name(cation, target.charges[cation])):
        return reagent(formula)
    for source in shelf(cation):
        same_charge = source.analysis.charge == target.charges[cation] * source.amounts[cation]
        if same_charge and source.solids == {cation} and not source.oxidises:
            return source
    return _binary_of(target, cation, "F")


def _from_hf(target: Target) -> Iterator[Sources]:
    """A fluoride or carbonate of each large cation, and an oxide of each small one; or cation exchange."""
    acid = reagent("HF")
    for alkali_salt in ("{}F", "{}HF2", "{}2CO3"):
        yield (*(_soluble_in_hf(target, cation, alkali_salt) for cation in target.cations), acid)
    if target.dopants:
        added = [cation for cation in target.cations if cation in target.dopants or cation in ALKALI]
        try:
            host = reagent(target.host)
        except NotationError:
            return
        yield (host, *(_soluble_in_hf(target, cation, "{}F") for cation in added), acid)


def _from_acid(target: Target) -> Iterator[Sources]:
    """The halides, of which SnCl4 is taken as its solid hydrate; then with the alkali's carbonate."""
    (halogen,) = target.anions
    halides = {cation: _binary_of(target, cation, halogen) for cation in target.cations}
    if halides.get("Sn") == reagent("SnCl4"):
        halides["Sn"] = reagent("SnCl4·5H2O")
    carbonates = {cation: reagent(f"{cation}2CO3") for cation in target.cations if cation in ALKALI}
    for sources in (halides, halides | carbonates):
        yield (*sources.values(), reagent(f"H{halogen}"))


def _under_ammonia(target: Target) -> Iterator[Sources]:
    oxides = [_usual_oxide(target, cation) for cation in target.cations]
    halides = [reagent(f"NH4{anion}") for anion in target.anions if anion not in ("N", "O", *CHALCOGENS)]
    yield (*oxides, *halides, reagent("NH3"))


def _other_dopant_sources(target: Target, usual: Sources, anion: str) -> Iterator[Sources]:
    """The usual sources, with each rare-earth dopant as its oxide or as its trifluoride."""
    rare_earths = [dopant for dopant in target.dopants if dopant in LANTHANIDES]
    if rare_earths:
        kept = [source for source in usual if source.cations.isdisjoint(rare_earths)]
        others = [
            _usual_oxide(target, dopant) if anion == "O" else reagent(f"{dopant}F3") for dopant in rare_earths
        ]
        yield (*kept, *others)


def _nitride_variants(target: Target, usual: Sources) -> Iterator[Sources]:
    if target.anions != ["N"]:
        return
    yield from _other_dopant_sources(target, usual, "O")
    yield from _other_dopant_sources(target, usual, "F")
    metals = {"Ca", "Sr", "Ba", "Y", *LANTHANIDES}
    yield tuple(
        reagent(cation) if cation in metals else _source(target, cation, "N") for cation in target.cations
    )


def _chalcogenide_variants(target: Target) -> Iterator[Sources]:
    """From the elements, unless an alkali metal would explode with the sulfur; and from oxides under H2S."""
    if set(target.anions) <= set(CHALCOGENS) and ALKALI.isdisjoint(target.cations):
        yield tuple(map(reagent, target.amounts))
    if target.anions == ["S"] and _NOT_UNDER_H2S.isdisjoint(set(target.cations) - set(target.dopants)):
        yield (*(_usual_oxide(target, cation) for cation in target.cations), reagent("H2S"))


def _sources_of_anions(target: Target, usual: Sources) -> Sources:
    """Return what must bring the anions to those cations that are weighed as elements, in an ampoule."""
    if target.family is families.ALKALI_NITRIDE:
        alkali = min(ALKALI.intersection(target.cations) - {"Li"} - set(target.dopants))
        return (reagent(f"{alkali}N3"),)
    has_element = any(
        source.is_a(classes.METAL, classes.REACTIVE_METAL, classes.NONMETAL) for source in usual
    )
    if has_element and target.family.vessel.sealed:
        return tuple(reagent(anion) for anion in target.anions if anion in CHALCOGENS)
    return ()


def candidates(target: Target) -> Iterator[Sources]:
    """Yield sets of reagents for what is no oxide, the most usual first. Not each of them balances."""
    if target.family is families.FROM_HF:
        yield from _from_hf(target)
    elif target.family.solvent:
        yield from _from_acid(target)
    elif target.family is families.UNDER_AMMONIA:
        yield from _under_ammonia(target)
    else:
        usual, *others = _from_binaries(target)
        yield (*usual, *_sources_of_anions(target, usual))
        yield from _nitride_variants(target, usual)
        yield from _chalcogenide_variants(target)
        if target.anions == ["F"]:
            yield from _other_dopant_sources(target, usual, "F")
        for sources in others:
            yield (*sources, *_sources_of_anions(target, sources))
