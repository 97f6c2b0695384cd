"""The deficit that a dopant after a colon leaves in its host, as in Sr1.98SiO4:0.02Eu."""

from math import log

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import NEUTRAL, balance
from lumiscout.chemistry.notation.substitution import (
    SIMPLE_FRAMEWORK,
    Amounts,
    Mechanism,
    Substitution,
    cations_of,
    compensated,
    complexity,
    cost_function,
    decimal_unit,
    framework_size,
    imbalances,
    misfit,
    one_for_one,
    simplification,
    sites,
    skeleton,
    total,
    usual_imbalance,
)
from lumiscout.chemistry.ratios import lowest_size, lowest_unit

MIN_DEFICIT = 0.0005
"""A smaller share of a site is missing only by rounding, as in La9.33."""
MAX_DEFICIT = 0.2501
"""The largest share of a site that a dopant of unknown amount may have taken."""
_A_LITTLE = 0.101
_WORST_MISFIT = 0.5  # Å
_SIMPLER = log(1.9)
"""The `complexity` that a formula loses at least when a half becomes whole."""
_MUCH_SIMPLER = log(4.9)
"""The same when a fifth becomes whole."""


def fill_stated(host: Amounts, dopants: list[tuple[str, float]]) -> tuple[Amounts, list[tuple[str, ...]]]:
    """The host once dopants of known amounts are put back, and the cations that each replaced, if any.

    They go one by one, or all to one site if that gives the simpler host.
    """
    places: list[tuple[str, ...]] = [()] * len(dopants)
    if not dopants or usual_imbalance(host) < NEUTRAL:
        return host, places
    apart = host
    for index, (element, amount) in enumerate(dopants):
        if reading := _filling(apart, element, amount):
            apart = reading.host
            places[index] = reading.replaced
    if len(dopants) > 1:
        together = _filling(host, dopants[0][0], sum(amount for _, amount in dopants))
        unit = decimal_unit(host)
        if together and complexity(together.host, unit) <= complexity(apart, unit):
            return together.host, [together.replaced] * len(dopants)
    return apart, places


def _can_take(site: tuple[str, ...], element: str, share: float) -> bool:
    """Any site can take a little of a dopant, and one of about its size any share."""
    return share < _A_LITTLE or all(misfit(element, cation) < _WORST_MISFIT for cation in site)


def _filling(host: Amounts, element: str, amount: float) -> Substitution | None:
    """Ion for ion if that plainly completes a site. The deficit may also keep the charge (Sr1.97:0.02Ce),
    or the amount may be a share of the site (Sr1.96:2%Eu); those must give a neutral host."""
    possible = [
        site for site in sites(host) if _can_take(site, element, amount / (amount + total(host, site)))
    ]
    if not possible:
        return None
    plain = min((one_for_one(host, site, amount) for site in possible), key=cost_function(element, host))
    others = []
    for site in possible:
        others += [
            r for r in compensated(host, site, element, amount) if r.mechanism is Mechanism.WITH_VACANCIES
        ]
        if amount < 1:
            others.append(one_for_one(host, site, total(host, site) * amount / (1 - amount)))
    others = [r for r in others if framework_size(r.host) <= framework_size(plain.host)]
    others = [reading for reading in others if simplification(host, reading) > _SIMPLER]
    simpler = simplification(host, plain)
    fuller = framework_size(plain.host) < framework_size(host)
    if not (others or fuller or simpler > _SIMPLER):
        return None
    before, after, *offs = imbalances([host, plain.host, *(reading.host for reading in others)])
    ways = [reading for reading, off in zip(others, offs, strict=True) if off < NEUTRAL <= min(before, after)]
    if (after < before + NEUTRAL and (fuller or simpler > _SIMPLER)) or (fuller and simpler > _MUCH_SIMPLER):
        ways.insert(0, plain)
    return min(ways, key=cost_function(element, host), default=None)


def fill_unstated(host: Amounts, element: str) -> Substitution | None:
    """The neutral host with full sites that filling a small deficit gives, if there is one."""
    if usual_imbalance(host) < NEUTRAL:
        return None
    if total(host, cations_of(host)) * MAX_DEFICIT < lowest_unit(host.values()) * (1 - MAX_DEFICIT):
        return None  # as simple as CaSO4, with no room for a deficit
    ions = balance(Compositions.from_dicts([host]))
    missing = -float((ions.charges * ions.compositions.amounts).sum())
    if missing <= 0:
        return None
    charges = dict(zip(ions.compositions.as_dict(0), ions.charges[0].tolist(), strict=True))
    ways = []
    for site in sites(host):
        charge = sum(charges[cation] * host[cation] for cation in site)
        share = missing / (missing + max(charge, 0))
        if MIN_DEFICIT < share < MAX_DEFICIT and _can_take(site, element, share):
            ways.append(one_for_one(host, site, total(host, site) * missing / charge))
    full = [reading for reading in ways if lowest_size(skeleton(reading.host)) <= SIMPLE_FRAMEWORK]
    simpler = [reading for reading in full if simplification(host, reading) > _SIMPLER]
    return min(simpler, key=cost_function(element, host), default=None)
