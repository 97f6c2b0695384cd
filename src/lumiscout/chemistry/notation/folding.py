"""Folding: putting an activator's share back into the cation that it replaces.

Only the ratios between the elements decide. So a formula's spelling and the size of its unit do not matter,
and a host has nothing left to fold.
"""

from dataclasses import dataclass, field
from functools import cache, cached_property, partial
from itertools import product

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import LANTHANIDES, N_ELEMENTS, NUMBER, element_mask
from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.deficits import fill_stated, fill_unstated
from lumiscout.chemistry.notation.substitution import (
    MARGIN,
    Amounts,
    Mechanism,
    Substitution,
    alike,
    anion_slots,
    anions_of,
    cations_of,
    compensated,
    cost_function,
    framework_size,
    imbalances,
    is_large,
    is_monovalent,
    misfit,
    on_two_sites,
    one_for_one,
    simplification,
    sites,
    skeleton,
    total,
)
from lumiscout.chemistry.plausibility import TYPO_ABOVE
from lumiscout.chemistry.ratios import denominator, lowest_size, lowest_unit, unrounded

ACTIVATOR_ELEMENTS = frozenset(
    ("Ce", "Pr", "Nd", "Sm", "Eu", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Cr", "Mn", "Bi", "Tl")
)
"""Elements that count as activators when they are written into the formula."""
MAX_SHARE = 0.3
"""Past this share of a site, only a lanthanide in place of a like ion is a dopant."""
DILUTE = 0.125
"""Up to this share, a lanthanide may be a dopant on any site."""
TRACE = 0.019
"""The same for any other activator."""
COMPOUND_ANIONS = 64
"""A compound has a whole number of each ion for at most so many anions: Ca19Ce(PO4)14 has 56."""
SAME_SITE = 0.4  # Å
_DECIMAL = 5  # the factor that the denominators of 0.2 and 0.05 have, and those of 1/2 and 2/7 lack
PER_FORMULA = "per formula unit"
OF_SITE = "mol%"
BY_WEIGHT = "wt%"


@dataclass(frozen=True)
class Dopant:
    """A dopant. Its amount is as written: per formula unit, or a share of its site if given in per cent."""

    element: str
    charge: int | None = None
    amount: float | None = None
    unit: str = field(default="", compare=False, repr=False)
    """Of an amount beside the colon, be it 0: `PER_FORMULA`, `OF_SITE` or `BY_WEIGHT`."""
    site: str = ""
    """The element that it replaces, if the user has set that, as in `Cr3+@Ga`."""

    @property
    def at_site(self) -> str:
        """The ion, followed by its site if the user has set one: "Cr3+@Ga"."""
        return f"{self}@{self.site}" if self.site else str(self)

    @property
    def is_absent(self) -> bool:
        """Whether its amount is stated, and is 0."""
        return bool(self.unit) and not self.amount

    @cached_property
    def notation(self) -> str:
        """As it is written behind a colon: "2%Eu2+". An amount that stands in the formula is left out."""
        if not self.unit:
            return self.at_site
        if self.unit == PER_FORMULA and self.amount:
            return f"{self.amount:.9g}{self.at_site}"
        sign = "wt%" if self.unit == BY_WEIGHT else "%"
        return f"{100 * (self.amount or 0):.9g}{sign}{self.at_site}"

    def __str__(self) -> str:
        return self.element + {None: "", 1: "+"}.get(self.charge, f"{self.charge}+")


def fold(amounts: Amounts, dopants: list[Dopant], notes: list[str]) -> tuple[Amounts, list[Dopant]]:
    """The host of a formula whose colon is followed by `dopants`, and the activators written into it.

    An activator whose amount is 0, as in Sr2-xEuxSiO4, is among them.
    """
    present = {symbol: amount for symbol, amount in amounts.items() if amount}
    if not anions_of(present) or not cations_of(present):
        return present, []
    host = exact = {symbol: unrounded(amount) for symbol, amount in present.items()}
    homes: dict[str, tuple[str, ...]] = {}
    for element in (amounts.keys() - host.keys()) & ACTIVATOR_ELEMENTS:
        homes[element] = (min(cations_of(host), key=partial(misfit, element)),)
    stated = [dopant for dopant in dopants if dopant.amount]
    host, places = fill_stated(host, [(dopant.element, dopant.amount or 0) for dopant in stated])
    notes += [_note(dopant, place) for dopant, place in zip(stated, places, strict=True) if place]
    host = _fold_written(host, homes)
    unstated = next((dopant for dopant in dopants if not dopant.amount), None)
    if unstated and (reading := fill_unstated(host, unstated.element)):
        notes.append(_note(unstated, reading.replaced))
        host = _fold_written(reading.host, homes)
    written = sorted(homes, key=lambda element: (round(amounts[element], 9), list(amounts).index(element)))
    notes += [_note(element, _final_home(element, homes)) for element in written]
    host = {symbol: present[symbol] if n == exact[symbol] else n for symbol, n in host.items()}
    return host, [Dopant(element, amount=round(amounts[element], 9) or None) for element in written]


def _note(dopant: Dopant | str, home: tuple[str, ...]) -> str:
    if not home:
        return f"{dopant} is taken as a dopant, and left out of the host"
    return f"{dopant} folded back into {' and '.join(home)}"


def _final_home(element: str, homes: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    """A dopant that was folded into a co-dopant has gone wherever that went."""
    if element not in homes:
        return (element,)
    return tuple(dict.fromkeys(last for cation in homes[element] for last in _final_home(cation, homes)))


def _fold_written(host: Amounts, homes: dict[str, tuple[str, ...]]) -> Amounts:
    """Take dopants out, the rarest first, until none is left. `homes` learns what each had replaced."""
    atoms = sum(host.values())
    for element in sorted(
        ACTIVATOR_ELEMENTS.intersection(host), key=lambda s: (round(host[s] / atoms, 6), s)
    ):
        if reading := _as_dopant(element, host):
            homes[element] = reading.replaced
            return _fold_written(reading.host, homes)
    return host


def _as_dopant(element: str, formula: Amounts) -> Substitution | None:
    """The likeliest reading of an element as a dopant; None if it is a constituent."""
    amount = formula[element]
    rest = {symbol: n for symbol, n in formula.items() if symbol != element}
    roomy = [site for site in sites(rest) if max(map(rest.__getitem__, site)) > amount * MARGIN]
    if not roomy:
        return None
    score = cost_function(element, formula)
    on_top = Substitution(Mechanism.ON_TOP, (), rest)
    swaps = [one_for_one(rest, site, amount) for site in roomy]
    swaps += on_two_sites(rest, [site[0] for site in roomy if len(site) == 1], amount)
    plain = next((r for r in sorted(swaps, key=score) if _had_room(element, formula, rest, r)), on_top)
    if _is_dopant(element, formula, plain, balanced=True) and imbalances([plain.host])[0] < NEUTRAL:
        return plain
    others = [on_top, *(reading for site in roomy for reading in compensated(rest, site, element, amount))]
    others = [
        r for r in others if _is_dopant(element, formula, r, True) and _had_room(element, formula, rest, r)
    ]
    if not others and not _is_dopant(element, formula, plain, balanced=True):
        return None
    before, after, *offs = imbalances([formula, plain.host, *(reading.host for reading in others)])
    neutral = [reading for reading, off in zip(others, offs, strict=True) if off < NEUTRAL <= after]
    best = min(neutral, key=lambda r: (framework_size(r.host), score(r)), default=plain)
    if best is not plain and framework_size(best.host) <= framework_size(plain.host):
        return best
    balanced = after < before + NEUTRAL
    if not balanced and _is_end_members_ion(element, formula, plain, after - before):
        return None
    return plain if _is_dopant(element, formula, plain, balanced) else None


def _is_end_members_ion(element: str, formula: Amounts, reading: Substitution, worse: float) -> bool:
    """Whether an ion whose charge the host needs came in with a second compound, not with a compensator.

    Bi in 0.99BaTiO3-0.01BiFeO3 has its Fe on the other site, and Ca0.9Ti0.9Al0.1O3 without its Nd would
    pass for a typo. Ca0.8Eu0.1Na0.1MoO4 is doped.
    """
    cations = cations_of(reading.host)
    amount = formula[element]
    if element in LANTHANIDES:
        return worse > TYPO_ABOVE and not any(map(is_monovalent, cations))
    elsewhere = [c for c in cations if all(is_large(c) != is_large(own) for own in reading.replaced)]
    return any(formula[cation] < 2 * amount * MARGIN for cation in elsewhere)


def _had_room(element: str, formula: Amounts, rest: Amounts, reading: Substitution) -> bool:
    """Whether the site shows a deficit, which the Fe of Mn0.5Zn0.5Fe2O4 does not.

    A co-dopant may hide the deficit, so one cation that suits a lanthanide or a trace needs to show none.
    """
    if reading.mechanism is Mechanism.WITH_ANIONS:
        return 2 * lowest_size(reading.host.values()) <= lowest_size(formula.values())
    if reading.mechanism is Mechanism.ON_TOP or simplification(rest, reading) > 0:
        return True
    suits = len(reading.replaced) == 1 and misfit(element, reading.replaced[0]) < SAME_SITE
    trace = formula[element] < TRACE * total(reading.host, reading.replaced)
    return suits and (trace or element in LANTHANIDES)


def _share_a_site(one: str, other: str) -> bool:
    return is_large(one) == is_large(other) and misfit(one, other) < SAME_SITE


def _solubility(element: str, cation: str) -> float:
    """The largest share of a cation's site that an unlike dopant takes: Rb4EuI6 and MnB4O7 are compounds."""
    if misfit(element, cation) >= SAME_SITE:
        return 0
    return MAX_SHARE if is_large(cation) and not is_monovalent(cation) else DILUTE


def _is_dopant(element: str, formula: Amounts, reading: Substitution, balanced: bool) -> bool:
    """Whether a reading is that of a doped host, and not of a compound or a solid solution.

    `balanced` says that its host is no further from neutral than the formula was.
    """
    amount = formula[element]
    cations = cations_of(reading.host)
    replaced = reading.replaced or (min(cations, key=partial(misfit, element)),)
    site = [c for c in cations if c in replaced or _share_a_site(c, replaced[0])]
    share = amount / (amount + total(formula, site)) / MARGIN
    lanthanide = element in LANTHANIDES
    like = (
        balanced
        and reading.mechanism is Mechanism.ONE_FOR_ONE
        and all(alike(element, cation) for cation in replaced)
    )
    if like:
        limit = 1 if lanthanide else MAX_SHARE
    else:
        limit = min(_solubility(element, cation) for cation in replaced) if balanced else 0
    dilute = share < (DILUTE if lanthanide else TRACE)
    if not (dilute or share < limit):
        return False
    unit = lowest_unit(skeleton(reading.host))
    anions = total(formula, anions_of(formula))

    def is_stray(amount: float) -> bool:
        units = denominator(amount / unit)
        if (like or dilute) and denominator(amount / anions) > COMPOUND_ANIONS:
            return True
        return units > 1 if like else units % _DECIMAL == 0

    # In Ca9Y0.4Eu0.6(PO4)7, Eu has most of a site of its own.
    lesser = [c for c in cations if alike(element, c) and formula[c] < amount * MARGIN]
    return is_stray(amount) and (like or is_stray(amount + total(formula, lesser)))


@cache
def _tables() -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """By atomic number: `is_large`; by activator and cation: `alike`, and the limit if they are unlike."""
    like = np.zeros((N_ELEMENTS, N_ELEMENTS), dtype=bool)
    limit = np.zeros((N_ELEMENTS, N_ELEMENTS))
    for element, cation in product(ACTIVATOR_ELEMENTS, NUMBER):
        pair = NUMBER[element], NUMBER[cation]
        like[pair] = alike(element, cation)
        limit[pair] = max(_solubility(element, cation), DILUTE if element in LANTHANIDES else TRACE)
    return element_mask(filter(is_large, NUMBER)), like, limit


def may_fold(formulas: Compositions) -> np.ndarray:
    """True for every formula in which `fold` would find a dopant, and for few others, all at once."""
    is_big, like, limit = _tables()
    anion = anion_slots(formulas)
    # One row for each activator, and one column for each cation that it might replace.
    row, slot = np.nonzero(element_mask(ACTIVATOR_ELEMENTS)[formulas.z] & anion.any(axis=1, keepdims=True))
    z = formulas.z[row]
    amounts = formulas.amounts[row]
    anion = anion[row]
    element = formulas.z[row, slot, None]
    amount = formulas.amounts[row, slot, None]
    anions, cations, large = (
        (amounts * slots).sum(axis=1, keepdims=True)
        for slots in (anion, ~anion, ~anion & is_big[z] & (z != element))
    )
    large = large + amount * is_big[z]
    irregular = (amounts % 1 != 0).any(axis=1, keepdims=True) | (anions > COMPOUND_ANIONS)
    unit = np.gcd(np.gcd(anions.astype(int), cations.astype(int)), large.astype(int))
    as_like = like[element, z] & (irregular | (amount % np.maximum(unit, 1) != 0))
    decimal = irregular | (anions % _DECIMAL == 0) | (cations % _DECIMAL == 0)
    as_unlike = decimal & (
        amount < limit[element, z] * MARGIN**2 * np.where(is_big[z], large, cations - large)
    )
    found = (~anion & (amounts > amount) & (as_like | as_unlike)).any(axis=1)
    return np.isin(np.arange(len(formulas)), row[found])
