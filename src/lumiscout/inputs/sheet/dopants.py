"""Each row's dopants with their amounts, put together from its formula, its cells and its headings."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache

from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, BY_WEIGHT, PER_FORMULA, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.inputs.dopant_sites import on_site
from lumiscout.inputs.sheet.amounts import Amount, agree, read_amounts, unit_of_bare
from lumiscout.inputs.sheet.dopant_columns import AmountColumn, IonColumn, ions_in
from lumiscout.io.cells import error_in
from lumiscout.io.tables import Table

Dopants = tuple[Dopant, ...]
_CHARGE_CELL = re.compile(r"\+?([1-6])(?:\+|\.0)?|\(?(I{2,3}|IV)\)?")
_EXAMPLES = 12
"""So many hosts with a deficit are asked what a column's bare numbers mean."""


@dataclass
class RowDopants:
    """What a row says of its dopants, beside its formula."""

    by_rank: dict[int, Dopants] = field(default_factory=dict)
    """From the columns of ions. An empty entry says that there is none."""
    amounts: dict[AmountColumn, tuple[Amount, ...]] = field(default_factory=dict)
    headed: Dopants = ()
    site: str = ""
    """The element that its first dopant replaces."""
    ion_problem: str = ""
    """Why it cannot be told which dopants the sample has."""
    amount_problem: str = ""
    """Why it cannot be told how much of one it has."""
    overrules: bool = False
    """Whether its amounts replace those behind the formula's colon, as they do in an edited result."""


@dataclass(frozen=True)
class Doping:
    """The dopants of one sample."""

    dopants: Dopants
    is_undoped: bool = False
    """Whether it is said to have no activator. A sample that merely names none is not."""
    amount_problem: str = ""
    has_spare_amount: bool = False
    """Whether it gives an amount, but no ion that it could be of."""


def _with_charge(cell: str, valence: str) -> str:
    charge = _CHARGE_CELL.fullmatch(valence)
    if not (charge and cell.isalpha()):
        return cell
    return f"{cell}{charge[1]}+" if charge[1] else f"{cell}({charge[2]})"


def _in_unit_of_header(ion: Dopant, column: IonColumn) -> Dopant:
    """Under `Dopant (mol%)`, the cell `2 Eu` is in per cent."""
    if column.unit and ion.unit == PER_FORMULA:
        return Amount(ion.amount or 0, column.unit).of(ion)
    return ion


def _read_ions(rows: dict[int, RowDopants], table: Table, column: IonColumn, formulas: list[str]) -> None:
    cells = table.texts(column.header)
    if column.charges:
        cells = list(map(_with_charge, cells, table.texts(column.charges)))
    for row, cell in enumerate(cells):
        if not cell:
            continue
        own = rows.setdefault(row, RowDopants())
        try:
            if cell.startswith("#"):
                raise NotationError(cell)
            ions = ions_in(cell, formulas[row])
        except NotationError:
            own.ion_problem = f"{column.header}: {error_in(cell) or f'{cell[:100]!r} is no activator ion'}"
            continue
        if column.unit:
            ions = tuple(_in_unit_of_header(ion, column) for ion in ions)
        own.by_rank[column.rank] = own.by_rank.get(column.rank, ()) + ions


def _read_amounts(rows: dict[int, RowDopants], table: Table, column: AmountColumn) -> None:
    read = cache(lambda cell: read_amounts(cell, column))
    for row, cell in enumerate(table.texts(column.header)):
        try:
            if amounts := read(cell):
                rows.setdefault(row, RowDopants()).amounts[column] = amounts
        except ValueError as error:
            own = rows.setdefault(row, RowDopants())
            own.amounts[column] = ()
            own.amount_problem = str(error)


def _settle_bare_numbers(
    rows: dict[int, RowDopants], column: AmountColumn, deficient: Callable[[int], Phosphor | None]
) -> str:
    """Give a unit to the column's numbers that have none, or else take them out. Returns that unit."""
    cells = {row: own.amounts[column] for row, own in rows.items() if own.amounts.get(column)}
    bare = {row: amounts for row, amounts in cells.items() if not amounts[0].unit}
    if not bare:
        return ""
    examples: list[tuple[Phosphor, Dopant, float]] = []
    for row, amounts in bare.items():
        if len(examples) < _EXAMPLES and amounts[0].number and (phosphor := deficient(row)):
            ions = [column.ion] if column.ion else rows[row].by_rank.get(column.rank, phosphor.activators)
            examples += [(phosphor, ion, amounts[0].number) for ion in ions[:1]]
    numbers = [amount.number for amounts in bare.values() for amount in amounts]
    unit = unit_of_bare(numbers, len(bare) < len(cells), examples)
    for row, amounts in bare.items():
        if unit or not any(amount.number for amount in amounts):
            rows[row].amounts[column] = tuple(Amount(own.number, unit or PER_FORMULA) for own in amounts)
        else:
            rows[row].amounts[column] = ()
            rows[row].amount_problem = (
                f"{column.header}: {amounts[0].number:g} may be in per cent or per formula unit: "
                "add (mol%) or (per formula unit) to the header"
            )
    return unit


def read_dopants(
    table: Table,
    formulas: list[str],
    ion_columns: list[IonColumn],
    amount_columns: list[AmountColumn],
    deficient: Callable[[int], Phosphor | None],
) -> tuple[dict[int, RowDopants], dict[str, str]]:
    """By row, what these columns say; and by header, the unit that bare numbers were taken to be in.

    `deficient` gives a row's phosphor if its host is short of neutral.
    """
    rows: dict[int, RowDopants] = {}
    for ion_column in ion_columns:
        _read_ions(rows, table, ion_column, formulas)
    for column in amount_columns:
        _read_amounts(rows, table, column)
    # A second dopant fills no deficit by itself, and has the unit of the first.
    units: dict[str, str] = {}
    for column in amount_columns:
        if PER_FORMULA in units.values():
            _give_unit(rows, column, PER_FORMULA)
        units[column.header] = _settle_bare_numbers(rows, column, deficient)
    return rows, units


def _give_unit(rows: dict[int, RowDopants], column: AmountColumn, unit: str) -> None:
    for own in rows.values():
        if column in own.amounts:
            own.amounts[column] = tuple(Amount(one.number, one.unit or unit) for one in own.amounts[column])


class _Dopants:
    """A sample's dopants while they are gathered. Each statement adds to the earlier ones."""

    def __init__(self, host: dict[str, float], later_overrules: bool) -> None:
        self.host = host
        self.later_overrules = later_overrules
        self.ions: list[Dopant] = []
        self.conflict = ""

    def add(self, ion: Dopant) -> None:
        for place, own in enumerate(self.ions):
            if own.element == ion.element and (own.charge == ion.charge or not (own.charge and ion.charge)):
                self.ions[place] = self._merged(own, ion)
                return
        self.ions.append(ion)

    def _merged(self, own: Dopant, other: Dopant) -> Dopant:
        dosed = [ion for ion in (own, other) if ion.amount or ion.unit]
        if self.later_overrules and own.unit and other.unit:
            dosed = [other]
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
    found = _Dopants(phosphor.composition, row.overrules)
    from_above = _first_ions(row, phosphor, default)
    for ion in (*row.by_rank.get(1, ()), *phosphor.activators, *from_above):
        found.add(ion)
    for column, amounts in row.amounts.items():
        if column.ion and _is_dopant_in(column.ion, phosphor):
            found.add(amounts[0].of(column.ion) if amounts else column.ion)
    has_activator = bool(found.ions)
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
