"""The ways to make a target, best first: from the commonest precursors of an oxide, or from the rules."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace

from lumiscout.chemistry.notation.isotopes import of_elements
from lumiscout.errors import InputError
from lumiscout.planning.synthesis import rules, suitability
from lumiscout.planning.synthesis.anions import balanced
from lumiscout.planning.synthesis.families import OXIDE, UNDER_H2S
from lumiscout.planning.synthesis.firing import INERT, Atmosphere, atmosphere_for
from lumiscout.planning.synthesis.reactions import Reaction
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.analysis import GASEOUS
from lumiscout.planning.synthesis.reagents.catalogue import GAS
from lumiscout.planning.synthesis.reagents.reagent import Reagent, reagent
from lumiscout.planning.synthesis.rules import Sources
from lumiscout.planning.synthesis.target import Target

MAX_ROUTES = 5
_MOST_REDOX = 0.03
"""The share of an oxide's positive charge that an inert gas lets it gain or lose."""

Choice = tuple[Sources, float]
"""A set of precursors, and the chance that a paper would take it."""


@dataclass(frozen=True)
class Route:
    """`probability` is the chance that a paper would take just these precursors of an oxide."""

    reaction: Reaction
    atmosphere: Atmosphere
    probability: float | None = None

    @property
    def product(self) -> Target:
        return self.reaction.product

    @property
    def only_reheats(self) -> bool:
        """Whether its one reagent is the product itself, as it is sold."""
        reaction = self.reaction
        return len(reaction.moles) == 1 and not reaction.given_off and not reaction.taken_up


@dataclass
class Routes:
    """A target's routes, with the user's reagents that they take, and why they leave out others."""

    best: list[Route]
    used: list[Reagent] = field(default_factory=list)
    objections: dict[Reagent, str] = field(default_factory=dict)


def _route(target: Target, sources: Sources, atmosphere: Atmosphere) -> Route | str:
    """Return the route from these sources, or why there is none. It is "" if they do not balance."""
    if reagent("H2S") in sources:
        target = replace(target, family=UNDER_H2S)
        atmosphere = atmosphere_for(target)
    reaction = balanced(target, sources, atmosphere.has_hydrogen)
    if reaction is None:
        return ""
    for source in reaction.moles:
        if objection := suitability.against_precursor(source, target):
            return f"{source.formula} does not suit, since {objection}"
    objection = suitability.against_mixture(reaction.weighed, target)
    return (
        objection
        or suitability.against_reaction(reaction, atmosphere.has_hydrogen)
        or Route(reaction, atmosphere)
    )


def _with_own(sources: Sources, own: Sequence[Reagent], fixed: Sources = ()) -> Iterator[Sources]:
    """Yield the sets in which each of the user's reagents replaces a source of one of its elements."""
    if not own:
        yield sources
        return
    first, *rest = own
    if first in sources:
        yield from _with_own(sources, rest, (*fixed, first))
        return
    replaceable = [source for source in sources if source not in fixed and source.state != GAS]
    sharing = [source for source in replaceable if source.solids & first.solids]
    sharing.sort(key=lambda source: (source.solids != first.solids, source.cations != first.cations))
    for replaced in sharing:
        swapped = tuple(first if source == replaced else source for source in sources)
        yield from _with_own(swapped, rest, (*fixed, first))


def _is_doubtful(route: Route) -> bool:
    """Whether an oxide's precursors may deflagrate, or have charges that its inert gas cannot change."""
    weighed = route.reaction.weighed
    has_fuel = any(source.is_a(classes.ORGANIC, classes.OXALATE) for source in weighed)
    if has_fuel and any(source.oxidises for source in weighed):
        return True
    if route.atmosphere.gas != INERT:
        return False
    product = route.product
    wanted = sum(product.charges[cation] * product.amounts[cation] for cation in product.cations)
    brought = sum(n * source.analysis.charge for source, n in weighed.items())
    return abs(brought - wanted) > _MOST_REDOX * wanted


def _first_route(
    target: Target, usual: Sources, own: Sequence[Reagent], atmosphere: Atmosphere
) -> Route | str:
    """Return the first route from a usual set that takes all of the user's reagents, or an objection."""
    objection = ""
    for sources in _with_own(usual, own):
        route = _route(target, sources, atmosphere)
        if isinstance(route, str):
            objection = objection or route
        elif route.reaction.moles.keys() >= set(own):
            return route
    return objection


def _search(target: Target, choices: Sequence[Choice], own: Sequence[Reagent]) -> tuple[list[Route], str]:
    """Return the best routes that take all of `own`, and the first objection that any set met."""
    atmosphere = atmosphere_for(target)
    is_oxide = target.family is OXIDE
    sound: dict[frozenset[Reagent], Route] = {}
    doubtful: dict[frozenset[Reagent], Route] = {}
    objection = ""
    for usual, chance in choices:
        # Only sets that give the same route add up their chances, and so may overtake an earlier one.
        may_overtake = is_oxide and (own or any(len(source.solids) > 1 for source in usual))
        if len(sound) >= MAX_ROUTES and not may_overtake:
            continue
        route = _first_route(target, usual, own, atmosphere)
        if isinstance(route, str):
            objection = objection or route
            continue
        found = doubtful if is_oxide and _is_doubtful(route) else sound
        key = frozenset(route.reaction.moles)
        earlier = found.get(key, route)
        found[key] = replace(earlier, probability=(earlier.probability or 0) + chance)
    routes = sorted((sound or doubtful).values(), key=lambda route: -(route.probability or 0))
    routes = [route for route in routes if not route.only_reheats] or routes
    if own or not is_oxide:
        routes = [replace(route, probability=None) for route in routes]
    return routes[:MAX_ROUTES], objection


def _isotopes_disagree(source: Reagent, target: Target) -> bool:
    """Whether the target names an isotope, and it is not the reagent's main one."""
    for element in source.solids:
        wanted = of_elements(target.isotopes, [element])
        brought = of_elements(source.label.isotopes, [element])
        if wanted:
            main = max(wanted, key=lambda isotope: isotope.share).mass_number
            if not brought or max(brought, key=lambda isotope: isotope.share).mass_number != main:
                return True
    return False


def _enriched(route: Route, own: Sequence[Reagent]) -> Route:
    """Give every reagent the product's isotopes. A bottle of the user's sets the exact enrichment."""
    reaction = route.reaction
    isotopes = reaction.product.isotopes
    for source in own:
        brought = of_elements(source.label.isotopes, source.solids)
        replaced = {isotope.element for isotope in brought}
        isotopes = (*(isotope for isotope in isotopes if isotope.element not in replaced), *brought)
    if not isotopes:
        return route
    product = replace(reaction.product, isotopes=isotopes)
    moles = {source.enriched(isotopes): n for source, n in reaction.moles.items()}
    return replace(route, reaction=replace(reaction, product=product, moles=moles))


def _distinct(sets: Iterable[Sources]) -> list[Choice]:
    return [(sources, 0.0) for sources in {frozenset(sources): sources for sources in sets}.values()]


def find_routes(target: Target, choices: Sequence[Choice] = (), use: Sequence[Reagent] = ()) -> Routes:
    """Return up to `MAX_ROUTES` routes. Raises `InputError` if there is none.

    `choices` are the sets of precursors of an oxide. Each reagent of `use` is taken if it suits, in their
    order.
    """
    if labelled := sorted({str(isotope) for isotope in of_elements(target.isotopes, GASEOUS)}):
        raise InputError(f"recipe cannot keep {labelled[0]}, which the furnace's gas would exchange")
    if target.family is not OXIDE:
        choices = _distinct(rules.candidates(target))
    routes = Routes([])
    for own in use:
        if not suitability.is_relevant(own, target):
            continue
        if _isotopes_disagree(own, target):
            routes.objections[own] = "it is not of the sample's isotope"
            continue
        found, objection = _search(target, choices, [*routes.used, own])
        if found:
            routes.best = found
            routes.used.append(own)
        else:
            routes.objections[own] = _why_not(own, target, routes.used, objection)
    if not routes.used:
        routes.best, objection = _search(target, choices, ())
        if not routes.best:
            raise InputError(
                f"no usual route gives {target.formula}" + (f": {objection}" if objection else "")
            )
    routes.best = [_enriched(route, routes.used) for route in routes.best]
    return routes


def _why_not(own: Reagent, target: Target, used: Sequence[Reagent], objection: str) -> str:
    if direct := suitability.against_precursor(own, target):
        return direct
    for other in used:
        if other.solids & own.solids:
            return f"{other.formula} brings the same element"
    return objection or "no usual mixture with it gives the formula"
