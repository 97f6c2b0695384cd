"""A composition while its dopants are put in and their charge is balanced."""

from dataclasses import dataclass, field, replace
from math import isclose

from lumiscout.chemistry.notation.folding import OF_SITE, Dopant
from lumiscout.chemistry.notation.substitution import cation_charges
from lumiscout.errors import InputError
from lumiscout.planning.synthesis.sites import Placement, UndopedHost, ion_name
from lumiscout.planning.synthesis.target import TINY, Amounts, spell

VACANCIES = "vacancies"
ROUNDING = 1e-4
"""Of a charge or an amount per formula unit."""


@dataclass
class DopedFormula:
    """A host's formula with the dopants that it has so far."""

    host: UndopedHost
    amounts: Amounts
    charges: Amounts
    room: Amounts
    """By cation: the deficit that the writer left for the dopants behind the colon."""
    set_sites: dict[str, str]
    """By dopant: the cation that the notation has it replace."""
    placements: dict[str, Placement] = field(default_factory=dict)
    """By dopant, in the order in which they were put in."""
    notes: list[str] = field(default_factory=list)

    @property
    def net_charge(self) -> float:
        return sum(self.charges[symbol] * amount for symbol, amount in self.amounts.items())

    def name(self, symbol: str) -> str:
        return ion_name(symbol, self.charges[symbol])

    def placement_of(self, dopant: Dopant) -> Placement:
        """Return where a dopant goes. With `@` only that element gives way, and none that mixes with it."""
        element = dopant.element
        placement = self.host.place(element, round(self.charges[element]), self.set_sites.get(element, ""))
        cations = (dopant.site,) if dopant.site else placement.cations
        if not cations:  # with no octahedron for it, the host still keeps its ratio of cations to anions
            cations = tuple(self.host.nearest_to(element, round(self.charges[element]))[:1])
        return replace(placement, cations=tuple(cation for cation in cations if cation != element))

    def site_size(self, placement: Placement) -> float:
        """Return the amount that a dopant's per cent refers to."""
        return self.host.total(placement.cations or self.host.cations)

    def unlike_cations(self) -> list[str]:
        """Return the cations that a dopant of another charge replaces."""
        unlike = []
        for element, placement in self.placements.items():
            unlike += [
                cation for cation in placement.cations if self.charges[cation] != self.charges[element]
            ]
        return unlike

    def _take(self, cations: tuple[str, ...], amount: float) -> None:
        """Take so much from a site: first what was left free, then from its cations in proportion."""
        free = sum(self.room[cation] for cation in cations)
        present = sum(self.amounts[cation] for cation in cations)
        if amount - free > present + TINY:
            raise InputError(f"the dopants need more {' and '.join(cations)} than the formula has")
        for cation in cations:
            self.amounts[cation] *= 1 - max(amount - free, 0) / max(present, TINY)
            self.room[cation] *= max(1 - amount / max(free, TINY), 0)

    def _put(self, element: str, placement: Placement, amount: float) -> None:
        if placement.cations:
            self._take(placement.cations, amount)
        self.amounts[element] = self.amounts.get(element, 0) + amount
        self.placements[element] = placement

    def add(self, dopant: Dopant, percent: float) -> None:
        """Put in a dopant from behind the colon. `percent` is for one with no amount."""
        placement = self.placement_of(dopant)
        size = self.site_size(placement)
        free = sum(self.room[cation] for cation in placement.cations)
        stated = dopant.amount or 0
        why = ""
        if not dopant.unit and free > TINY:
            amount = free
            why = ", which fills the deficit in the formula"
        elif not dopant.unit:
            amount = size * percent / 100
            why = ", by default"
        elif dopant.unit == OF_SITE and not isclose(stated, free, rel_tol=ROUNDING):
            amount = size * stated
        else:
            amount = stated
        if amount <= 0:
            return
        self._put(dopant.element, placement, amount)
        where = "the cations (it fits no site, so it is added on top)"
        if placement.cations:
            where = f"the {'/'.join(placement.cations)} site"
        self.notes.append(
            f"{self.name(dopant.element)} takes {100 * amount / size:.3g}% of {where}, "
            f"{amount:.4g} per formula unit{why}"
        )

    def compensate(self, way: str) -> str:
        """Cancel the net charge with an element or with vacancies. Return how, or "" if that cannot be."""
        self.room = dict.fromkeys(self.room, 0.0)
        return self._leave_vacancies() if way == VACANCIES else self._compensate_with(way)

    def _leave_vacancies(self) -> str:
        unlike = self.unlike_cations()
        if self.net_charge < 0 or not unlike:
            return ""
        amount = self.net_charge / self.charges[unlike[0]]
        site = next(own.cations for own in self.placements.values() if unlike[0] in own.cations)
        self._take(site, amount)
        return f"{amount:.4g} {unlike[0]} vacancies"

    def _compensate_with(self, element: str) -> str:
        net = self.net_charge
        charge = round(self.charges.setdefault(element, cation_charges(element)[0]))
        set_site = self.set_sites.get(element, "")
        candidates = [set_site] if set_site else self.host.open_to(element, charge)
        helpful = [cation for cation in candidates if (charge - self.charges[cation]) * net < 0]
        if not helpful:
            return ""
        # It goes beside the dopant if it can.
        cation = next((cation for cation in self.unlike_cations() if cation in helpful), helpful[0])
        amount = net / (self.charges[cation] - charge)
        placement = self.host.place(element, charge, cation)
        if not set_site:
            placement = replace(placement, source=self.host.place(element, charge).source)
        self._put(element, placement, amount)
        return f"{amount:.4g} {self.name(element)} in place of {self.name(cation)}"

    def would_give(self, way: str) -> str:
        """Return the formula that a way of compensating gives, or ""."""
        trial = replace(
            self, amounts=dict(self.amounts), charges=dict(self.charges), placements=dict(self.placements)
        )
        try:
            return spell(trial.ordered()) if trial.compensate(way) else ""
        except InputError:
            return ""

    def ordered(self) -> Amounts:
        """Return the amounts with each dopant behind the cation that it replaces, and the anions last."""
        order = list(self.amounts)

        def place(symbol: str) -> tuple[bool, int, int]:
            is_anion = self.charges[symbol] < 0
            own = order.index(symbol)
            placement = self.placements.get(symbol)
            if symbol in self.host.amounts or placement is None or not placement.cations:
                return is_anion, own, 0
            return is_anion, max(map(order.index, placement.cations)), own + 1

        present = [symbol for symbol in order if self.amounts[symbol] > TINY]
        return {symbol: self.amounts[symbol] for symbol in sorted(present, key=place)}
