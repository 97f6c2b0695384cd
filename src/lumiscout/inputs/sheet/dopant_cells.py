"""What the cells and headings of each row say of its dopants."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import numpy as np

from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import BY_WEIGHT, PER_FORMULA, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.inputs.sheet.amounts import Amount, read_amounts, unit_of_bare
from lumiscout.inputs.sheet.dopant_columns import AmountColumn, IonColumn, ions_in
from lumiscout.inputs.sheet.dopants import RowDopants, short_of_neutral
from lumiscout.inputs.sheet.headings import headed_dopants
from lumiscout.inputs.sheet.site_column import read_sites
from lumiscout.io.cells import error_in
from lumiscout.io.tables import Table

_CHARGE_CELL = re.compile(r"\+?([1-6])(?:\+|\.0)?|\(?(I{2,3}|IV)\)?")
_ROMAN = {"II": 2, "III": 3, "IV": 4}
_WEIGHT_AS_UNIT = re.compile(r"(?<![\d ]) ?\b(?:wt\.? ?%|ppm|weight ?(?:%|per ?cent)|by weight)", re.I)
_EXAMPLES = 12
"""So many hosts with a deficit are asked what a column's bare numbers mean."""


@dataclass(frozen=True)
class DopantColumns:
    ions: list[IonColumn]
    amounts: list[AmountColumn]
    charge_header: str
    """That of the first dopant's valence, if no column of ions has it."""
    site_header: str
    formula_header: str


@dataclass(frozen=True)
class SheetDopants:
    rows: dict[int, RowDopants]
    """Only for the rows that say anything."""
    units: dict[str, str]
    """By header, the unit that a column's bare numbers were taken to be in."""


def _charge_in(cell: str) -> int | None:
    match = _CHARGE_CELL.fullmatch(cell)
    if match is None:
        return None
    return int(match[1]) if match[1] else _ROMAN[match[2]]


def _with_charge(cell: str, valence: str) -> str:
    charge = _charge_in(valence)
    return f"{cell}{charge}+" if charge and cell.isalpha() else cell


def _read_charges(rows: dict[int, RowDopants], table: Table, header: str) -> None:
    for row, cell in enumerate(table.texts(header)):
        if charge := _charge_in(cell):
            rows.setdefault(row, RowDopants()).charge = charge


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
    for row, cell in enumerate(table.texts_with_units(column.header)):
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


def _read_cells(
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
        if _WEIGHT_AS_UNIT.search(table.titles):
            _give_unit(rows, column, BY_WEIGHT)
        elif PER_FORMULA in units.values():
            _give_unit(rows, column, PER_FORMULA)
        units[column.header] = _settle_bare_numbers(rows, column, deficient)
    return rows, units


def _give_unit(rows: dict[int, RowDopants], column: AmountColumn, unit: str) -> None:
    for own in rows.values():
        if column in own.amounts:
            own.amounts[column] = tuple(Amount(one.number, one.unit or unit) for one in own.amounts[column])


def _add_headings(rows: dict[int, RowDopants], table: Table, columns: DopantColumns) -> None:
    """A heading does not give a row an element whose own column the row leaves blank."""
    has_column = {column.ion.element for column in columns.amounts if column.ion}
    for row, ions in headed_dopants(table, columns.formula_header).items():
        own = rows.setdefault(row, RowDopants())
        blank = has_column - {column.ion.element for column in own.amounts if column.ion}
        own.headed = tuple(ion for ion in ions if ion.element not in blank)


def read_sheet_dopants(
    table: Table, formulas: list[str], columns: DopantColumns, hosts: Hosts
) -> SheetDopants:
    """Read each distinct combination of cells and headings once. `hosts` are those of the `formulas`."""
    headers = [header for column in columns.ions for header in (column.header, column.charges) if header]
    headers += [column.header for column in columns.amounts]
    headers += [columns.charge_header, columns.site_header]
    cells = [table.texts_with_units(header) for header in headers if header]
    headings = table.headings or [()] * len(table)
    numbering: dict[object, int] = {}
    codes = np.array(
        [numbering.setdefault(key, len(numbering)) for key in zip(headings, *cells, strict=True)], int
    )
    firsts = np.unique(codes, return_index=True)[1].tolist()
    distinct = table.take(firsts)
    is_short = short_of_neutral(hosts) if columns.amounts else np.zeros(len(hosts), dtype=bool)

    def deficient(code: int) -> Phosphor | None:
        place = int(np.searchsorted(hosts.source, firsts[code]))
        return hosts.phosphor(place) if is_short[place] else None

    own_formulas = [formulas[row] for row in firsts]
    found, units = _read_cells(distinct, own_formulas, columns.ions, columns.amounts, deficient)
    _add_headings(found, distinct, columns)
    if columns.charge_header:
        _read_charges(found, distinct, columns.charge_header)
    if columns.site_header:
        read_sites(found, distinct, columns.site_header)
    for own in found.values():
        own.overrules = columns.formula_header == "host" and "notation" in table.frame
    rows = {row: found[code] for row, code in enumerate(codes.tolist()) if code in found} if found else {}
    return SheetDopants(rows, units)
