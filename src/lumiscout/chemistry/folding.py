"""Folding: putting an activator's share back into the cation that it replaces."""

import math
from dataclasses import dataclass

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import ANION_FORMERS, NUMBER, ionic_radius
from lumiscout.chemistry.formula import Term, composition, is_whole
from lumiscout.chemistry.ions import NEUTRAL, balance
from lumiscout.chemistry.states import ORDINARY_STATES, usual_charge

ACTIVATOR_ELEMENTS = frozenset(
    ("Ce", "Pr", "Nd", "Sm", "Eu", "Tb", "Dy", "Ho", "Er", "Tm", "Yb", "Cr", "Mn", "Bi", "Tl")
)
"""Elements that count as activators when they are written into the formula."""
DILUTE = 0.25
"""Below this amount an activator element is never a host ion."""
_USUAL = {symbol: usual_charge(symbol) for symbol in NUMBER}
_VARIABLE = frozenset(symbol for symbol, states in ORDINARY_STATES.items() if len(states) > 1)
_DENOMINATORS = (1, 2, 3, 4, 5, 10, 20, 25, 50, 100, 200, 1000)


@dataclass(frozen=True)
class Activator:
    """A dopant. Its amount is as written: per formula unit, or a share of its site if given in per cent."""

    element: str
    charge: int | None = None
    amount: float | None = None

    def __str__(self) -> str:
        return self.element + {None: "", 1: "+"}.get(self.charge, f"{self.charge}+")


def _roughness(amount: float) -> int:
    return next((d for d in _DENOMINATORS if is_whole(amount * d)), 10_000)


def _partners(terms: list[Term]) -> list[Term]:
    """Cations that may have a deficit."""
    return [t for t in terms if t.symbol and t.symbol not in ANION_FORMERS and not is_whole(t.amount)]


def _misfit(dopant: Activator, term: Term) -> float:
    own = ionic_radius(dopant.element, dopant.charge or usual_charge(dopant.element))
    return abs(own - ionic_radius(term.symbol, usual_charge(term.symbol)))


def imbalances(hosts: list[dict[str, float]]) -> list[float]:
    """The charge imbalance of a few rival readings of one host.

    The balancer is asked only if the usual charges make none of them neutral and other charges might.
    """
    usual = []
    for host in hosts:
        net = gross = 0.0
        for symbol, amount in host.items():
            charge = _USUAL[symbol] * amount
            net, gross = net + charge, gross + abs(charge)
        usual.append(2 * abs(net) / (gross + abs(net)) if gross else 1.0)
    if min(usual) < NEUTRAL or all(map(_VARIABLE.isdisjoint, hosts)):
        return usual
    return balance(Compositions.from_dicts(hosts)).imbalance.tolist()


def _imbalances(terms: list[Term], additions: list[tuple[Term, float]]) -> list[float]:
    """The host's charge imbalance as it stands, then after each addition."""
    host = composition(terms)
    trials = [host, *({**host, term.symbol: host[term.symbol] + share} for term, share in additions)]
    return imbalances(trials)


def _deficit(
    terms: list[Term], dopant: Activator, others: float, written_in: bool
) -> tuple[Term, float] | None:
    """The cation whose deficit the dopant fills, and by how much. `others` is the co-dopants' amount."""
    partners = _partners(terms)
    occupied = sum(term.amount for term in partners)
    partners = [t for t in partners if t.symbol not in ACTIVATOR_ELEMENTS or t.amount >= DILUTE]
    if not partners or is_whole(occupied):
        return None
    # A trace of alkali compensates the dopant's charge, and no ion makes room for more than its own amount.
    partners = [
        t for t in partners if t.amount > max(dopant.amount or 0, DILUTE * (usual_charge(t.symbol) == 1))
    ] or partners

    def preference(addition: tuple[Term, float]) -> tuple[float, float]:
        term, share = addition
        rounder = max(_roughness(term.amount) / _roughness(term.amount + share), 1)
        return rounder / (1 + 100 * max(_misfit(dopant, term) - 0.4, 0)), term.amount - 10 * _misfit(
            dopant, term
        )

    amount = dopant.amount
    if amount and is_whole(occupied + amount + others):
        return max(((term, amount) for term in partners), key=preference)
    if amount:
        # The deficit may keep the charge (Sr1.97Ce0.02), or the amount may be a share of the site.
        charges = [dopant.charge] if dopant.charge else [q for q in ORDINARY_STATES[dopant.element] if q < 4]
        additions = [
            (term, amount * factor)
            for term in partners
            for factor in (
                1,
                *(q / (usual_charge(term.symbol) or q) for q in charges),
                math.ceil(term.amount),
            )
        ]
    else:
        additions = [(term, math.ceil(occupied) - occupied) for term in partners]
        additions += [(term, math.ceil(term.amount) - term.amount) for term in partners]
    before, *after = _imbalances(terms, additions)
    helpful = [
        addition
        for addition, imbalance in zip(additions, after, strict=True)
        if imbalance < before
        and (amount or (imbalance < 1e-6 and addition[1] <= DILUTE * math.ceil(addition[0].amount)))
        and (
            not amount
            or preference(addition)[0] > 1
            or imbalance < 1e-6
            or (written_in and addition[1] == amount)
        )
    ]
    return max(helpful, key=preference, default=None)


def _fill(dopant: Activator, deficit: tuple[Term, float], notes: list[str]) -> None:
    term, share = deficit
    term.amount += share
    notes.append(f"{dopant} folded back into {term.symbol}")


def fold_written(terms: list[Term], notes: list[str], scale: float = 1.0) -> list[Activator]:
    """Take minority activators out of the terms, in place. `scale` is the enclosing bracket's amount."""
    found = []
    candidates = [t for t in terms if t.symbol in ACTIVATOR_ELEMENTS and t.amount < 1 - 1e-9]
    for term in sorted(candidates, key=lambda term: term.amount):
        rest = [other for other in terms if other is not term]
        dopant = Activator(term.symbol, amount=term.amount)
        deficit = _deficit(rest, dopant, 0, written_in=True) if term.amount > 0 else None
        mates = [t for t in _partners(rest) if deficit and (t is deficit[0] or _misfit(dopant, t) < 0.55)]
        # Equal shares, as in (Y0.33Gd0.33Eu0.33), have no minority.
        rival = (sum if term.amount < DILUTE else max)([0, *(mate.amount for mate in mates)])
        if deficit and rival > term.amount + 1e-9:
            _fill(dopant, deficit, notes)
        elif term.amount == 0 and (
            cations := [t for t in rest if t.symbol not in ("", *ANION_FORMERS) and t.amount]
        ):
            _fill(dopant, (min(cations, key=lambda cation: _misfit(dopant, cation)), 0), notes)
        elif term.amount < DILUTE and not deficit and any(t.amount > term.amount for t in rest):
            notes.append(f"{dopant} is taken as a dopant, and left out of the host")
        else:
            continue
        terms[:] = rest
        found.append(Activator(term.symbol, amount=round(term.amount * scale, 9) or None))
    return found


def fold_dopants(terms: list[Term], dopants: list[Activator], notes: list[str]) -> None:
    """Fill the deficits that dopants after a colon leave, in place."""
    if not _partners(terms):
        return
    ordered = sorted(dopants, key=lambda dopant: not dopant.amount)
    for position, dopant in enumerate(ordered):
        others = sum(other.amount or 0 for other in ordered[position + 1 :])
        if deficit := _deficit(terms, dopant, others, written_in=False):
            _fill(dopant, deficit, notes)
