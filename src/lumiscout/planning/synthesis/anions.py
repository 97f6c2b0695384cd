"""What becomes of the anions that a dopant's source brings in excess, such as the fluorine of EuF3.

An oxide's firing, a flowing gas or an acid drives them out. Any other product keeps them.
"""

from collections.abc import Iterator
from dataclasses import replace

from lumiscout.planning.synthesis import suitability
from lumiscout.planning.synthesis.families import CHALCOGENS, FROM_HF, HEAVY_HALOGENS, OXIDE
from lumiscout.planning.synthesis.reactions import Reaction, gases_of, react
from lumiscout.planning.synthesis.reagents.catalogue import GAS
from lumiscout.planning.synthesis.reagents.reagent import reagent
from lumiscout.planning.synthesis.rules import Sources
from lumiscout.planning.synthesis.target import Target


def _exchanges_anions(target: Target, sources: Sources) -> bool:
    """Whether air, a flowing gas or an acid drives out the anions that the host does not have."""
    return target.family is OXIDE or any(source.state == GAS for source in sources)


def _with_foreign_anions(target: Target, sources: Sources) -> Target:
    """Return the product with the oxygen or halogen that its dopants' sources leave in it."""
    if _exchanges_anions(target, sources):
        return target
    product = target
    for source in sources:
        if not suitability.brings_only_dopants(source, target):
            continue
        anion = "O" if "O" in source.amounts else min(source.halogens, default="")
        if anion and anion not in target.amounts:
            charge = sum(target.charges[dopant] * target.amounts[dopant] for dopant in source.cations)
            anion_charge = -2 if anion == "O" else -1
            product = product.with_anion(anion, anion_charge, charge / -anion_charge)
    return product


def _possible_by_products(product: Target, sources: Sources, hydrogen: bool) -> Iterator[Sources]:
    """Yield each set of by-products that may carry off what a dopant's source brings in excess."""
    dissolved: Sources = ()
    if product.family is FROM_HF and "Mn" in product.amounts and "K" not in product.amounts:
        dissolved = (reagent("KF"),)  # from K2MnF6
    yield dissolved
    halides = [source for source in sources if suitability.is_dopant_halide(source, product)]
    halogens = sorted({halogen for source in halides for halogen in source.halogens})
    if halogens and (hydrogen or _exchanges_anions(product, sources)):
        yield (*dissolved, *(reagent(f"H{halogen}") for halogen in halogens))


def _with_burnt_chalcogen(reaction: Reaction, chalcogen: str, oxygen: float) -> Reaction:
    """Return the reaction in which spare oxygen leaves as SO2, with free sulfur or with the product's own."""
    product = reaction.product
    moles = dict(reaction.moles)
    element = reagent(chalcogen)
    if element in moles:
        dioxide = oxygen / 2
        moles[element] += dioxide
    else:
        dioxide = oxygen / 3  # each sulfide that burns leaves one oxide in its place
        exchanged = {
            chalcogen: product.amounts[chalcogen] - dioxide,
            "O": product.amounts.get("O", 0) + dioxide,
        }
        product = replace(product, amounts=product.amounts | exchanged, charges=product.charges | {"O": -2})
    by_products = reaction.by_products | {reagent(f"{chalcogen}O2"): dioxide}
    return Reaction(product, moles, by_products, gases_of(product, moles, by_products, hydrogen=False))


def _without_free_oxygen(reaction: Reaction) -> Reaction:
    """Return the reaction as it runs in an inert gas, where a nitride or a sulfide takes the spare oxygen."""
    oxygen = 2 * reaction.given_off.get("O2", 0)
    anions = reaction.product.anions
    if oxygen and "N" in anions:
        product = reaction.product.with_anion("O", -2, oxygen)
        gases = gases_of(product, reaction.moles, reaction.by_products, hydrogen=False)
        return replace(reaction, product=product, gases=gases)
    if oxygen and (chalcogens := [anion for anion in CHALCOGENS if anion in anions]):
        return _with_burnt_chalcogen(reaction, chalcogens[0], oxygen)
    return reaction


def _reduced_by_the_host(target: Target, sources: Sources) -> Reaction | None:
    """Return the reaction in which the host's own anion reduces a dopant's halide, as I- does EuCl3."""
    halides = [source for source in sources if suitability.is_dopant_halide(source, target)]
    if len(halides) != 1 or len(halides[0].halogens) != 1 or len(halides[0].cations) != 1:
        return None
    (halide,) = halides
    (halogen,) = halide.halogens
    (dopant,) = halide.cations
    anion = target.main_anion
    if anion not in ("N", *CHALCOGENS, *HEAVY_HALOGENS):
        return None
    product = target
    if halogen not in target.amounts:
        brought = target.amounts[dopant] * halide.amounts[halogen] / halide.amounts[dopant]
        product = target.with_anion(halogen, -1, brought)
    if anion == "N":
        return react(product, sources)
    freed = reagent(anion if anion in CHALCOGENS else f"{anion}2")
    return react(product, sources, by_products=[freed])


def balanced(target: Target, sources: Sources, hydrogen: bool) -> Reaction | None:
    """Return the reaction of these sources, or None. Its product may hold a little of their own anions."""
    product = _with_foreign_anions(target, sources)
    for by_products in _possible_by_products(product, sources, hydrogen):
        if reaction := react(product, sources, hydrogen, by_products):
            return _without_free_oxygen(reaction)
    if _exchanges_anions(target, sources):
        return None
    reaction = _reduced_by_the_host(target, sources)
    return _without_free_oxygen(reaction) if reaction else None
