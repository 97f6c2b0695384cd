"""Each row's dopants with their amounts, put together from its formula, its cells and its headings."""

from dataclasses import dataclass, field, replace

import numpy as np

from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, BY_WEIGHT, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.chemistry.sample import with_dopants
from lumiscout.chemistry.states import usual_charge
from lumiscout.inputs.dopant_sites import on_site
from lumiscout.inputs.sheet.amounts import Amount, agree
from lumiscout.inputs.sheet.dopant_columns import AmountColumn

Dopants = tuple[Dopant, ...]


@dataclass(eq=False)
class RowDopants:
    """What a row says of its dopants, beside its formula. Rows that say the same share one of these."""

    by_rank: dict[int, Dopants] = field(default_factory=dict)
    """From the columns of ions. An empty entry says that there is none."""
    amounts: dict[AmountColumn, tuple[Amount, ...]] = field(default_factory=dict)
    headed: Dopants = ()
    charge: int | None = None
    """That of its first dopant."""
    site: str = ""
    """The element that its first dopant replaces."""
    ion_problem: str = ""
    """Why it cannot be told which dopants the sample has."""
    amount_problem: str = ""
    """Why it cannot be told how much of one it has."""
    overrules: bool = False
    """Whether its amounts replace those behind the formula's colon, as they do in an edited result."""


@dataclass(frozen=True, eq=False)
class Doping:
    """The dopants of one sample."""

    dopants: Dopants
    is_undoped: bool = False
    """Whether it is said to have no activator. A sample that merely names none is not."""
    amount_problem: str = ""
    has_spare_amount: bool = False
    """Whether it gives an amount, but no ion that it could be of."""


class _Dopants:
    """A sample's dopants while they are gathered. Each statement adds to the earlier ones."""

    def __init__(self, host: dict[str, float], outdated: Dopants) -> None:
        """Any other amount replaces one of the `outdated` ones, which is no conflict."""
        self.host = host
        self.outdated = [ion for ion in outdated if ion.unit]
        self.ions: list[Dopant] = []
        self.conflict = ""

    def add(self, ion: Dopant) -> None:
        for place, own in enumerate(self.ions):
            if own.element == ion.element and (own.charge == ion.charge or not (own.charge and ion.charge)):
                self.ions[place] = self._merged(own, ion)
                return
        self.ions.append(ion)

    def _is_outdated(self, ion: Dopant) -> bool:
        return any(old.element == ion.element and agree(old, ion, self.host) for old in self.outdated)

    def _merged(self, own: Dopant, other: Dopant) -> Dopant:
        dosed = [ion for ion in (own, other) if ion.amount or ion.unit]
        dosed = [ion for ion in dosed if not self._is_outdated(ion)] or dosed
        if len(dosed) == 2 and not agree(own, other, self.host):
            self.conflict = f"the amount of {own.element} is given twice, and the two differ: keep one"
        # An amount that stands in the formula comes first, and one by weight last.
        dosed.sort(key=lambda ion: (bool(ion.unit), ion.unit == BY_WEIGHT))
        return replace([*dosed, own][0], charge=own.charge or other.charge, site=own.site or other.site)


def _is_dopant_in(ion: Dopant | None, phosphor: Phosphor) -> bool:
    """The column of an element says nothing of a host that is made of it."""
    return ion is not None and ion.element not in phosphor.composition


def _first_ions(row: RowDopants, phosphor: Phosphor, default: Dopants) -> Dopants:
    """What a heading or the caller's default adds. They are for a row that names no activator itself."""
    in_columns = {column.ion.element for column in row.amounts if column.ion}
    named = (*row.by_rank.get(1, ()), *phosphor.activators)
    if named or 1 in row.by_rank or row.ion_problem:
        bare = {ion.element for ion in named if not ion.charge or not (ion.amount or ion.unit)}
        own = [ion for ion in row.headed if ion.element in bare]
        has_amount = any(ion.amount for ion in named) or bool(row.amounts)
        charges = {ion.charge for ion in named} - {None}
        own = [ion for ion in own if not charges or ion.charge in (None, *charges)]
        return tuple(Dopant(ion.element, ion.charge) if has_amount else ion for ion in own)
    if row.headed:
        return tuple(Dopant(ion.element, ion.charge) if row.amounts else ion for ion in row.headed)
    if in_columns & ACTIVATOR_ELEMENTS:
        return tuple(ion for ion in default if ion.element in in_columns)
    return default


def doping_of(row: RowDopants, phosphor: Phosphor, default: Dopants = ()) -> Doping:
    """A sample's dopants, the activator first. `default` is for a row that names none."""
    found = _Dopants(phosphor.composition, phosphor.activators if row.overrules else ())
    from_above = _first_ions(row, phosphor, default)
    for ion in (*row.by_rank.get(1, ()), *phosphor.activators, *from_above):
        found.add(ion)
    for column, amounts in row.amounts.items():
        if column.ion and _is_dopant_in(column.ion, phosphor):
            found.add(amounts[0].of(column.ion) if amounts else column.ion)
        elif column.ion and phosphor.mixture:
            found.conflict = f"{column.header} cannot set the shares of a list: write the formula with an x"
    has_activator = bool(found.ions)
    if has_activator and row.charge and not found.ions[0].charge:
        found.ions[0] = replace(found.ions[0], charge=row.charge)
    for rank in sorted(row.by_rank.keys() - {1}):
        for ion in row.by_rank[rank]:
            found.add(ion)

    has_spare_amount = False
    for column, amounts in row.amounts.items():
        if column.ion or not amounts:
            continue
        whose = row.by_rank.get(column.rank, ())
        if len(whose) < len(amounts) and column.rank not in row.by_rank.keys() - {1}:
            whose = tuple(found.ions[column.rank - 1 :]) if has_activator else ()
        if len(whose) < len(amounts):
            has_spare_amount |= any(amount.number for amount in amounts)
        for ion, amount in zip(whose, amounts, strict=False):
            found.add(amount.of(Dopant(ion.element, ion.charge)))

    present = tuple(ion for ion in found.ions if not ion.is_absent)
    says_none = bool(found.ions) or 1 in row.by_rank or _has_only_zeros(row)
    return Doping(
        dopants=on_site(present, row.site),
        is_undoped=says_none and not present,
        amount_problem=row.amount_problem or found.conflict,
        has_spare_amount=has_spare_amount,
    )


def _has_only_zeros(row: RowDopants) -> bool:
    numbers = [amount.number for column, own in row.amounts.items() for amount in own if column.rank == 1]
    return bool(numbers) and not any(numbers)


def short_of_neutral(hosts: Hosts) -> np.ndarray:
    """The hosts that may have been written with a dopant's deficit."""
    is_short = (hosts.compositions.amounts % 1 != 0).any(axis=1)
    charges = np.array([0, *map(usual_charge, SYMBOLS[1:])])[hosts.compositions.z]
    is_short &= np.abs((charges * hosts.compositions.amounts).sum(axis=1)) > NEUTRAL
    is_short[list(hosts.errors)] = False
    return is_short


def doped_hosts(
    hosts: Hosts, rows: dict[int, RowDopants], default: Dopants
) -> tuple[Hosts, dict[int, Doping]]:
    """The hosts with the dopants of their rows; and, by row, the `Doping` of each that names any."""
    nothing = RowDopants()
    places = np.flatnonzero(np.isin(hosts.source, list(rows))).tolist()
    is_short = short_of_neutral(hosts) if rows else np.zeros(len(hosts), dtype=bool)
    sources = hosts.source.tolist()
    phosphors = {}
    dopings = {}
    # A long table repeats its rows. Its plain formulas are alike to their dopants, too.
    of_hosts: dict[tuple[RowDopants, str], tuple[Doping, Phosphor]] = {}
    of_plain_rows: dict[RowDopants, Doping] = {}
    for place in sorted({*places, *hosts.phosphors} - hosts.errors.keys()):
        row = rows.get(sources[place], nothing)
        if place in hosts.phosphors:
            phosphor = hosts.phosphors[place]
            doping = doping_of(row, phosphor, default)
            if row is not nothing:
                phosphors[place] = with_dopants(phosphor, doping.dopants)
            dopings[sources[place]] = doping
            continue
        key = row, hosts.formulas[place]
        if key not in of_hosts:
            plain = hosts.phosphor(place)
            if row not in of_plain_rows or any(column.ion for column in row.amounts):
                of_plain_rows[row] = doping_of(row, plain, default)
            doping = of_plain_rows[row]
            doped = Phosphor(plain.host, plain.composition, doping.dopants)
            of_hosts[key] = doping, with_dopants(plain, doping.dopants) if is_short[place] else doped
        dopings[sources[place]], phosphors[place] = of_hosts[key]
    return replace(hosts.with_phosphors(phosphors), doping=default), dopings
