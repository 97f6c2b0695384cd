"""The ways in which a dopant may have entered a host, and how likely each is."""

from collections.abc import Callable, Iterator
from enum import Enum
from functools import cache
from itertools import combinations
from math import lcm, log
from typing import NamedTuple

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import ANION_FORMERS, NUMBER, element_mask, ionic_radius
from lumiscout.chemistry.ions import NEUTRAL, balance
from lumiscout.chemistry.ratios import decimal_part, denominator, lowest_size
from lumiscout.chemistry.states import ORDINARY_STATES, usual_charge

Amounts = dict[str, float]

LIKE_RADIUS = 0.2  # Å: Eu2+ is like Ca2+ and Ba2+
LARGE_RADIUS = 0.85  # Å: Lu3+ is large, and Sc3+ is not
SIMPLE_FRAMEWORK = 50
"""The most atoms that cations and anions add up to, in lowest terms, in a host with full sites."""
MARGIN = 1 + 1e-4
"""One amount exceeds another if it does so by this factor, which rounding does not reach."""
_MISFIT_WEIGHT = 4  # per Å, against a formula's `complexity`
_CHARGE_WEIGHT = 1.5  # per unit of charge
_GROWTH_WEIGHT = 2  # a trace of an ion is seldom what is left of a whole site
_COMMON_COST = 1
_FORMERS = frozenset(ANION_FORMERS)
_LAST_RESORT = ("C", "P", "As")
_USUAL = {symbol: usual_charge(symbol) for symbol in NUMBER}
_VARIABLE = frozenset(symbol for symbol, states in ORDINARY_STATES.items() if len(states) > 1)


class Mechanism(Enum):
    """How a host makes room for a dopant. Each value is an example."""

    ONE_FOR_ONE = "Sr0.98Eu0.02S"
    WITH_VACANCIES = "Sr0.97Ce0.02S"
    WITH_ANIONS = "Sr0.98Ce0.02F2.02"
    ON_TOP = "SrEu0.02S"


class Substitution(NamedTuple):
    """The host if a dopant entered it in one way. `replaced` are the cations that made room."""

    mechanism: Mechanism
    replaced: tuple[str, ...]
    host: Amounts


def usual_imbalance(host: Amounts) -> float:
    """The charge imbalance with each element in its usual state."""
    net = gross = 0.0
    for symbol, amount in host.items():
        charge = _USUAL[symbol] * amount
        net = net + charge
        gross = gross + abs(charge)
    return 2 * abs(net) / (gross + abs(net)) if gross else 1.0


def imbalances(hosts: list[Amounts]) -> list[float]:
    """The charge imbalance of a few rival readings of one host.

    The balancer is asked only if the usual charges make none of them neutral and other charges might.
    """
    usual = list(map(usual_imbalance, hosts))
    if min(usual) < NEUTRAL or all(map(_VARIABLE.isdisjoint, hosts)):
        return usual
    return balance(Compositions.from_dicts(hosts)).imbalance.tolist()


@cache
def cation_charges(symbol: str) -> tuple[int, ...]:
    """An element's common positive charges, the usual one first. Hosts are tellurates, not tellurites."""
    states = {6: 0} if symbol == "Te" else ORDINARY_STATES.get(symbol, {})
    return tuple(charge for charge, cost in states.items() if charge > 0 and cost <= _COMMON_COST) or (1,)


@cache
def radius(cation: str) -> float:
    return ionic_radius(cation, cation_charges(cation)[0])


@cache
def is_monovalent(cation: str) -> bool:
    return cation_charges(cation)[0] == 1


@cache
def is_large(cation: str) -> bool:
    """Whether a cation takes the sites of Ca2+ or Y3+ rather than those of Al3+. Li+ counts as large."""
    return radius(cation) > LARGE_RADIUS or is_monovalent(cation)


@cache
def misfit(dopant: str, cation: str) -> float:
    """The difference in radius, in Å, with the dopant in the state that suits best."""
    return min(abs(ionic_radius(dopant, charge) - radius(cation)) for charge in cation_charges(dopant))


@cache
def alike(dopant: str, cation: str) -> bool:
    """Whether the dopant can have the cation's charge, and then has about its size."""
    charge = cation_charges(cation)[0]
    return (
        charge in cation_charges(dopant) and abs(ionic_radius(dopant, charge) - radius(cation)) < LIKE_RADIUS
    )


def anions_of(host: Amounts) -> list[str]:
    """The anion formers, or else C, P and As. Beside oxygen, Te is a cation."""
    formers = [s for s in host if s in _FORMERS and not (s == "Te" and "O" in host)]
    return formers or [symbol for symbol in host if symbol in _LAST_RESORT]


def anion_slots(hosts: Compositions) -> np.ndarray:
    """`anions_of` for a batch, shape (hosts, slots)."""
    beside_oxygen = (hosts.z == NUMBER["Te"]) & hosts.contains(element_mask("O"))[:, None]
    formers = element_mask(_FORMERS)[hosts.z] & ~beside_oxygen
    return np.where(formers.any(axis=1, keepdims=True), formers, element_mask(_LAST_RESORT)[hosts.z])


def cations_of(host: Amounts) -> list[str]:
    anions = anions_of(host)
    return sorted(symbol for symbol in host if symbol not in anions)


def total(host: Amounts, symbols: list[str] | tuple[str, ...]) -> float:
    return sum(map(host.__getitem__, symbols))


def framework_size(host: Amounts) -> int:
    """Cations plus anions in lowest terms, which is small if the sites are full; capped past simple."""
    anions = total(host, anions_of(host))
    return min(lowest_size([max(sum(host.values()) - anions, 0), anions]), SIMPLE_FRAMEWORK + 1)


def skeleton(host: Amounts) -> list[float]:
    """The totals of the large cations, the small ones and the anions, which mixing on a site leaves alone."""
    anions = anions_of(host)
    totals = [0.0, 0.0, 0.0]
    for symbol, amount in host.items():
        totals[2 if symbol in anions else is_large(symbol)] += amount
    return totals


def _denominators(host: Amounts) -> list[int]:
    anions = total(host, anions_of(host))
    return [denominator(amount / anions) for amount in host.values()]


def decimal_unit(formula: Amounts) -> int:
    """The fewest anions for which all of a formula's amounts are decimals: 7 for Sr8.9Mg1.5(PO4)7."""
    return lcm(*(n // decimal_part(n) for n in _denominators(formula)))


def complexity(host: Amounts, unit: int) -> float:
    """About the digits that a host takes to write. `unit` is the `decimal_unit` of the formula behind it."""
    denominators = _denominators(host)
    decimals = list(map(decimal_part, denominators))
    unit = lcm(unit, *(n // decimal for n, decimal in zip(denominators, decimals, strict=True)))
    return round(sum(log(unit * decimal) for decimal in [*decimals, lcm(*decimals)]), 6)


def simplification(host: Amounts, reading: Substitution) -> float:
    """The `complexity` that a host loses when a dopant's share is put back into it."""
    unit = decimal_unit(host)
    return complexity(host, unit) - complexity(reading.host, unit)


@cache
def _strain(dopant: str, cation: str) -> float:
    charge = min(abs(own - cation_charges(cation)[0]) for own in cation_charges(dopant))
    return _MISFIT_WEIGHT * misfit(dopant, cation) + _CHARGE_WEIGHT * charge


def cost_function(dopant: str, formula: Amounts) -> Callable[[Substitution], float]:
    """A cost for each way to explain a formula: less for a simpler host and a site that suits the dopant."""
    unit = decimal_unit(formula)

    def score(reading: Substitution) -> float:
        cost = complexity(reading.host, unit) + log(lowest_size(skeleton(reading.host)))
        if reading.replaced:
            growth = total(reading.host, reading.replaced) / total(formula, reading.replaced)
            cost += _GROWTH_WEIGHT * log(growth) + max(_strain(dopant, cation) for cation in reading.replaced)
        return round(cost, 6)

    return score


def sites(host: Amounts) -> list[tuple[str, ...]]:
    """What a dopant may replace: one cation, or several that share a site, in proportion."""
    cations = cations_of(host)
    found: list[tuple[str, ...]] = [(cation,) for cation in cations]
    for cation in cations:
        same_size = tuple(other for other in cations if is_large(other) == is_large(cation))
        same_charge = tuple(
            other for other in same_size if cation_charges(other)[0] == cation_charges(cation)[0]
        )
        found += [same_charge, same_size]
    return list(dict.fromkeys(found))


def filled(host: Amounts, site: tuple[str, ...], amount: float) -> Amounts:
    """The host with so much more on a site."""
    growth = 1 + amount / total(host, site)
    return host | {cation: host[cation] * growth for cation in site}


def one_for_one(host: Amounts, site: tuple[str, ...], amount: float) -> Substitution:
    return Substitution(Mechanism.ONE_FOR_ONE, site, filled(host, site, amount))


def on_two_sites(host: Amounts, cations: list[str], amount: float) -> Iterator[Substitution]:
    """A dopant may balance its own charge, with half on each of two sites: Ca1.9Eu0.2Sn0.9O4."""
    for pair in combinations(cations, 2):
        if abs(cation_charges(pair[0])[0] - cation_charges(pair[1])[0]) == 2:
            yield Substitution(
                Mechanism.ONE_FOR_ONE, pair, host | {cation: host[cation] + amount / 2 for cation in pair}
            )


def compensated(host: Amounts, site: tuple[str, ...], dopant: str, amount: float) -> Iterator[Substitution]:
    """The ways in which so much of a dopant of another charge may have left `host` behind, from one site."""
    swapped = filled(host, site, amount)
    anion = max(sorted(anions_of(host)), key=host.__getitem__)
    for replaced in sorted({charge for cation in site for charge in cation_charges(cation)}):
        for own in cation_charges(dopant):
            if own == replaced:
                continue
            left = host[anion] + amount * (own - replaced) / min(ORDINARY_STATES[anion])
            if left > 0:
                yield Substitution(Mechanism.WITH_ANIONS, site, swapped | {anion: left})
            if (vacated := amount * own / replaced) < total(host, site) * MARGIN:
                yield Substitution(Mechanism.WITH_VACANCIES, site, filled(host, site, vacated))
