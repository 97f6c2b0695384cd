"""How much of each dopant goes in, what makes room for it, and what balances its charge."""

from collections.abc import Callable
from copy import deepcopy
from dataclasses import dataclass, field
from math import isclose

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import ANION_FORMERS
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.deficits import fill_unstated
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, BY_WEIGHT, OF_SITE, Dopant, fold
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.chemistry.notation.substitution import cation_charges
from lumiscout.chemistry.plausibility import TYPO_ABOVE, nearest_neutral, refusals
from lumiscout.chemistry.states import ORDINARY_STATES, usual_charge
from lumiscout.errors import InputError
from lumiscout.planning.synthesis.families import family_of
from lumiscout.planning.synthesis.sites import Lattice, emitting_charges, ion_name, possible_charges
from lumiscout.planning.synthesis.target import TINY, Amounts, Target, spell

DEFAULT_PERCENT = 1.0
"""Of its site, for a dopant with no amount."""
VACANCIES = "vacancies"
_ROUNDING = 1e-4  # of a charge or an amount per formula unit
_COMPENSATORS = ("Na", "Li", "K", "Mg", "Ca", "Al", "Si")


@dataclass
class _Doping:
    """A composition while its dopants are put in."""

    lattice: Lattice
    amounts: Amounts
    charges: Amounts
    room: Amounts
    """By cation: the deficit that the writer left for the dopants behind the colon."""
    sites: dict[str, tuple[str, ...]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)

    @property
    def net(self) -> float:
        return sum(self.charges[symbol] * n for symbol, n in self.amounts.items())

    def name(self, symbol: str) -> str:
        return ion_name(symbol, self.charges[symbol])

    def open_to(self, element: str) -> list[str]:
        return self.lattice.open_to(element, int(self.charges[element]))

    def take(self, site: tuple[str, ...], amount: float) -> None:
        """Take so much from a site: first what was left free, then from its cations in proportion."""
        free = sum(self.room[c] for c in site)
        present = sum(self.amounts[c] for c in site)
        if amount - free > present + TINY:
            raise InputError(f"the dopants need more {' and '.join(site)} than the formula has")
        for cation in site:
            self.amounts[cation] *= 1 - max(amount - free, 0) / max(present, TINY)
            self.room[cation] *= max(1 - amount / max(free, TINY), 0)

    def put(self, element: str, site: tuple[str, ...], amount: float) -> None:
        self.take(site, amount if site else 0)
        self.amounts[element] = self.amounts.get(element, 0) + amount
        self.sites[element] = site

    def add(self, dopant: Dopant, percent: float) -> None:
        """A dopant from behind the colon."""
        element = dopant.element
        options = self.open_to(dopant.element)
        roomy = [cation for cation in options if self.room[cation] > TINY]
        site = self.lattice.site_of((roomy or options)[0]) if options else ()
        size = self.lattice.total(site or self.lattice.cations)
        free = sum(self.room[cation] for cation in site)
        stated = dopant.amount or 0
        why = ""
        if not dopant.unit and free > TINY:
            amount = free
            why = ", which fills the deficit in the formula"
        elif not dopant.unit:
            amount = size * percent / 100
            why = ", by default"
        elif dopant.unit == OF_SITE and not isclose(stated, free, rel_tol=_ROUNDING):
            amount = size * stated
        else:
            amount = stated
        if amount <= 0:
            return
        self.put(element, site, amount)
        where = (
            f"the {'/'.join(site)} site" if site else "the cations (it fits no site, so it is added on top)"
        )
        self.notes.append(
            f"{self.name(element)} takes {100 * amount / size:.3g}% of {where}, "
            f"{amount:.4g} per formula unit{why}"
        )

    def _dopants_sites(self) -> list[str]:
        """The cations that a dopant of another charge replaces."""
        pairs = ((element, cation) for element, site in self.sites.items() for cation in site)
        return [cation for element, cation in pairs if self.charges[element] != self.charges[cation]]

    def compensate(self, way: str) -> str:
        """Cancel the net charge with an element or with vacancies. Says how, or "" if that cannot be."""
        net = self.net
        unlike = self._dopants_sites()
        self.room = dict.fromkeys(self.room, 0.0)
        if way == VACANCIES:
            if net < 0 or not unlike:
                return ""
            amount = net / self.charges[unlike[0]]
            self.take(self.lattice.site_of(unlike[0]), amount)
            return f"{amount:.4g} {unlike[0]} vacancies"
        charge = self.charges.setdefault(way, cation_charges(way)[0])
        helpful = [cation for cation in self.open_to(way) if (charge - self.charges[cation]) * net < 0]
        if not helpful:
            return ""
        cation = next((cation for cation in helpful if cation in unlike), helpful[0])
        amount = net / (self.charges[cation] - charge)
        self.put(way, self.lattice.site_of(cation), amount)
        return f"{amount:.4g} {self.name(way)} in place of {self.name(cation)}"

    def would_give(self, way: str) -> str:
        """The formula that a way of compensating gives, or ""."""
        trial = deepcopy(self)
        try:
            return spell(trial.ordered()) if trial.compensate(way) else ""
        except InputError:
            return ""

    def ordered(self) -> Amounts:
        """Each dopant behind the cation that it replaces, and the anions last."""
        order = list(self.amounts)

        def place(symbol: str) -> tuple[bool, int, int]:
            site = () if symbol in self.lattice.amounts else self.sites.get(symbol, ())
            own = order.index(symbol)
            return self.charges[symbol] < 0, max(map(order.index, site), default=own), bool(site) * (own + 1)

        return {
            symbol: self.amounts[symbol] for symbol in sorted(order, key=place) if self.amounts[symbol] > TINY
        }


def _check(dopants: tuple[Dopant, ...]) -> None:
    elements = [dopant.element for dopant in dopants]
    for dopant in dopants:
        states = ORDINARY_STATES.get(dopant.element, {0: 0})
        if dopant.unit == BY_WEIGHT:
            raise InputError("wt% may mean the element or its oxide: give the dopant in mol% of its site")
        if dopant.element in (*ANION_FORMERS, "C") or max(states) <= 0:
            raise InputError(f"{dopant.element} is no cation: write it into the formula, with its amount")
        if (dopant.charge or 0) > max(states):
            raise InputError(f"{dopant} does not occur in solids")
        if elements.count(dopant.element) > 1:
            raise InputError(f"{dopant.element} is named twice: give it once, in the charge to fire for")


def _start(phosphor: Phosphor) -> _Doping:
    ions = balance(Compositions.from_dicts([phosphor.composition]))
    for reason in refusals(ions).values():
        raise InputError(reason)
    charges = dict(zip(ions.compositions.as_dict(0), ions.charges[0].tolist(), strict=True))
    written = {symbol: n for symbol, n in (phosphor.written or phosphor.composition).items() if n > 0}
    full = phosphor.composition
    outside = [dopant for dopant in phosphor.activators if dopant.element not in written]
    if outside and (reading := fill_unstated(full, outside[0].element)):
        full = reading.host
    lattice = Lattice({symbol: full[symbol] for symbol in written if symbol in full}, dict(charges))
    filled = fold(written, [], [])[0] if outside else full
    room = {cation: max(full[cation] - filled.get(cation, 0), 0) for cation in lattice.cations}
    return _Doping(lattice, written, charges, room)


def _settle_charges(doping: _Doping, dopants: tuple[Dopant, ...]) -> None:
    """The charge that is written; else the one that makes a full formula neutral; else the best fit."""
    options = {}
    for element in [*doping.amounts, *(dopant.element for dopant in dopants)]:
        if element not in doping.lattice.amounts:
            options[element] = possible_charges(element, doping.lattice)
            doping.charges[element] = options[element][0]
    stated = {dopant.element: dopant.charge for dopant in dopants if dopant.charge}
    doping.charges |= stated
    if "Mn" in options and "Mn" not in stated and ("Ce" in options or doping.charges.get("Eu") == 2):
        options["Mn"], doping.charges["Mn"] = (2, 4), 2  # Mn4+ would not survive their firing
    for element in (element for element in options if element not in stated):
        usual = doping.charges[element]
        n = doping.amounts.get(element, 0)
        neutral = (q for q in options[element] if n and abs(doping.net + n * (q - usual)) < _ROUNDING * n)
        doping.charges[element] = next(neutral, usual)
        doping.notes += [
            f"{element} is taken as {doping.name(element)}: for the other, write :{ion_name(element, other)}"
            for other in emitting_charges(element)
            if other != doping.charges[element]
        ]


def _place_written(doping: _Doping, dopants: tuple[Dopant, ...]) -> None:
    """Dopants that stand in the formula keep their amounts."""
    for dopant in (dopant for dopant in dopants if dopant.element in doping.amounts):
        element = dopant.element
        lattice = doping.lattice
        options = doping.open_to(element)
        short = [cation for cation in options if doping.amounts[cation] < lattice.amounts[cation] - TINY]
        site = doping.sites[element] = lattice.site_of((short or options)[0]) if options else ()
        meant = (doping.amounts[element], doping.amounts[element] / lattice.total(site or lattice.cations))
        if dopant.unit and not any(isclose(dopant.amount or 0, n, rel_tol=_ROUNDING) for n in meant):
            raise InputError(f"the amount of {element} is given twice, in the formula and behind the colon")


def _by_claim_to_room(doping: _Doping) -> Callable[[Dopant], tuple[bool, float]]:
    """Stated amounts go first, and of those the one that best fits a deficit."""

    def claim(dopant: Dopant) -> tuple[bool, float]:
        roomy = [cation for cation, free in doping.room.items() if free > TINY]
        charge = int(doping.charges[dopant.element])
        return not dopant.unit, min(
            (doping.lattice.strain(dopant.element, charge, c) for c in roomy), default=0
        )

    return claim


def _add_outside(doping: _Doping, phosphor: Phosphor, percent: float) -> str:
    """Put in the dopants from behind the colon. One that has no amount and does not emit compensates."""
    outside = [dopant for dopant in phosphor.activators if dopant.element not in doping.amounts]
    helpers = [dopant for dopant in outside if not dopant.unit and dopant.element not in ACTIVATOR_ELEMENTS]
    for dopant in sorted((d for d in outside if d not in helpers), key=_by_claim_to_room(doping)):
        doping.add(dopant, percent)
    done = ""
    for dopant in helpers:
        if abs(doping.net) > _ROUNDING and doping.sites and (how := doping.compensate(dopant.element)):
            done = how
        else:
            doping.add(dopant, percent)
    return done


def _left_to_anions(doping: _Doping, anion: str) -> str:
    """What there is to say of a charge that no cation balances."""
    own_first = sorted(_COMPENSATORS, key=lambda way: way not in doping.amounts or usual_charge(way) > 1)
    element = next((way for way in own_first if doping.would_give(way)), VACANCIES)
    ways = {way: doping.would_give(way) for way in (element, VACANCIES)}
    choices = ", or ".join(f"with {way} for {formula}" for way, formula in ways.items() if formula)
    change = "extra" if doping.net > 0 else "missing"
    left = f"none: a charge of {doping.net:+.4g} per formula unit is left to {change} {anion} or to defects"
    return f"{left}. Compensate {choices}" if choices else left


def make_target(phosphor: Phosphor, percent: float = DEFAULT_PERCENT, compensate: str = "") -> Target:
    """The composition to weigh for. Cations stay as written; one anion's amount keeps it neutral."""
    _check(phosphor.activators)
    doping = _start(phosphor)
    _settle_charges(doping, phosphor.activators)
    _place_written(doping, phosphor.activators)
    compensation = _add_outside(doping, phosphor, percent)
    unlike = any(doping.charges[e] != doping.charges[c] for e, site in doping.sites.items() for c in site)
    charged = abs(doping.net) > _ROUNDING and (unlike or () in doping.sites.values())
    if charged and compensate and not (compensation := doping.compensate(compensate)):
        raise InputError(f"{compensate} cannot balance a charge of {doping.net:+.4g} in this host")
    anions = doping.lattice.anions
    anion = "O" if "O" in anions else max(anions, key=lambda a: -doping.charges[a] * doping.amounts[a])
    if charged and not compensation:
        compensation = _left_to_anions(doping, anion)
    elif unlike and not compensation:
        compensation = "the formula is neutral as it stands"
    warnings = _doubts(doping, phosphor, anion)
    doping.amounts[anion] -= doping.net / doping.charges[anion]
    if doping.amounts[anion] <= 0:
        raise InputError("the formula is too far from neutral with these dopants")
    amounts = doping.ordered()
    charges = {symbol: doping.charges[symbol] for symbol in amounts}
    read = [note for note in phosphor.notes if "folded back" not in note and "as a dopant" not in note]
    return Target(
        phosphor.host,
        amounts,
        charges,
        tuple(element for element in doping.sites if element in amounts),
        family_of(amounts, charges, tuple(doping.sites)),
        (*read, *doping.notes),
        compensation,
        warnings,
        phosphor.composition,
        phosphor.isotopes,
    )


def _doubts(doping: _Doping, phosphor: Phosphor, anion: str) -> tuple[str, ...]:
    doubts = [
        f"{doping.name(element)} is an unusual state, which the usual atmospheres may not give"
        for element in doping.sites
        if doping.charges[element] not in ORDINARY_STATES[element]
    ]
    host = balance(Compositions.from_dicts([doping.lattice.amounts]))
    negative = -sum(doping.charges[a] * doping.amounts[a] for a in doping.lattice.anions)
    if host.imbalance[0] > TYPO_ABOVE and abs(doping.net) > TYPO_ABOVE * negative:
        doubts.append(
            f"{phosphor.host} is {host.imbalance[0]:.0%} off charge balance: "
            f"is it {nearest_neutral(host)[0]}? The cations stay as written, and {anion} is made to fit"
        )
    if phosphor.polymorph:
        doubts.append(f"the firing is not chosen for the {phosphor.polymorph} polymorph")
    return tuple(doubts)
