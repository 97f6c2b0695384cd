"""Which column of a lab's table is to be learned or explained, and which quantity it is."""

import re
from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from lumiscout.activators.quantity import EMISSION, Quantity
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, learnable, modelled_among
from lumiscout.errors import InputError
from lumiscout.inputs.activators import could_be, take_activator
from lumiscout.inputs.columns import Column, is_output, users_columns
from lumiscout.inputs.numbers import read_cells
from lumiscout.inputs.owners import emitters
from lumiscout.inputs.sheet.earlier_results import own_headers
from lumiscout.inputs.sheet.reader import SampleSheet
from lumiscout.io.cells import fold
from lumiscout.io.headers import header_key, split_header, squeezed
from lumiscout.io.tables import Table

_BOOKKEEPING = re.compile(r"(index|idx|id|no|nr|number|tag|year|row|sample|batch|unnamed\d*|column1|.*id)?")
_OTHER_WORDS = (
    *(
        "absorption",
        "abs",
        "stokes",
        "decay",
        "lifetime",
        "efficiency",
        "qe",
        "iqe",
        "eqe",
        "plqy",
        "intensity",
    ),
    *("concentration", "content", "temperature", "temp", "gap", "cie", "pump", "laser", "chip", "predicted"),
)
_NAMELESS = re.compile(
    r"(values?|y|target|results?|data|measured|measurements?|exp|observed|nm|ev|column\d+)*"
)
_MOSTLY_NUMBERS = 0.3
_PEAK_LIMITS_NM = (150, 3000)


@dataclass(frozen=True)
class TargetColumn:
    """A quantity to learn, and its column. With no column, the sheet can only tell of failures."""

    column: Column | None
    quantity: Quantity
    is_named: bool = False
    """Whether the user has said whose light it is, so that a row need not."""


def _is_numeric(table: Table, column: Column) -> bool:
    numbers = np.isfinite(read_cells(table, column.header)[0]).mean()
    return numbers > _MOSTLY_NUMBERS and not _BOOKKEEPING.fullmatch(header_key(column.header))


def _may_be(column: Column, wanted: Quantity) -> bool:
    """Whether a header that is no quantity's says nothing, or has a word for this one and for no other."""
    others = QUANTITIES.values()
    own = set(map(squeezed, wanted.aliases))
    foreign = {squeezed(alias) for target in others for alias in target.aliases} | set(_OTHER_WORDS)
    words = set(re.findall(r"[^\W_]+", fold(column.header)))
    if column.activator and wanted.activator and not could_be(column.activator, wanted.activator):
        return False
    if words & (foreign - own) or column.quantities(others) or not column.may_be_emission:
        return False
    return bool(words & own or _NAMELESS.fullmatch(column.keys[0]))


def _check_one_quantity(table: Table) -> None:
    """A long table, such as `known` writes, has all its quantities in one column of values."""
    column = table.find("quantity", "property")
    if column and len(kinds := set(table.texts(column)) - {""}) > 1:
        listed = ", ".join(sorted(kinds)[:4])
        raise InputError(f"{table.name} mixes quantities ({listed}) in its values: keep the rows of one")


def _only(columns: list[Column], table: Table) -> Column:
    if len(columns) > 1:
        names = ", ".join(column.header for column in columns)
        raise InputError(f"{table.name} has several numeric columns ({names}): pick one with --target")
    return columns[0]


def _filled(columns: list[Column], table: Table) -> list[Column]:
    """Without the blank columns, unless all are."""
    return [column for column in columns if any(table.texts(column.header))] or columns


def _named_columns(columns: list[Column], wanted: Quantity | None, table: Table) -> list[Column]:
    """The columns whose header is that of the wanted quantity; with none wanted, of a peak or of any one."""
    meanings = {column: column.quantities(learnable().values()) for column in columns}
    if wanted is None:
        peaks = [column for column, found in meanings.items() if any(q.kind == EMISSION.kind for q in found)]
        return _filled(peaks or [column for column, found in meanings.items() if len(found) == 1], table)
    named = _filled([column for column, found in meanings.items() if wanted in found], table)
    return [column for column in named if column.activator] or named


def _found_column(sheet: SampleSheet, wanted: Quantity | None) -> Column:
    """The column that is named for the wanted quantity, or else the only numeric one."""
    table = sheet.table
    columns = [column for column in users_columns(table) if column.header not in sheet.sample_headers]
    if named := _named_columns(columns, wanted, table):
        return _only(named, table)
    own = own_headers(table)
    numeric = [column for column in columns if column.header in own and _is_numeric(table, column)]
    settings = (sheet.firings.temperature, sheet.firings.duration, sheet.masses)
    made = [setting.header for setting in settings]
    numeric = [column for column in numeric if column.header not in made] or numeric
    if wanted is not None and numeric:
        names = ", ".join(repr(column.header) for column in numeric[:10])
        numeric = [column for column in numeric if _may_be(column, wanted)]
        if not numeric:
            raise InputError(
                f"{table.name} has no column of your {wanted.label}, only {names}: "
                f'if one of them is that, say so with --target "COLUMN={wanted.name}"'
            )
    if numeric:
        return _only(numeric, table)
    if is_output(table):
        raise InputError(f"{table.name} has no column of your own numbers, only lumiscout's results")
    problems = (text for column in columns for text in read_cells(table, column.header)[2].values())
    problem = next(problems, "")
    raise InputError(f"{table.name} has no column of measured numbers beside the formulas. {problem}".strip())


def activator_in_name(table: Table) -> str:
    """The modelled ion that a file's name gives with its charge, as `eu2_peaks.csv` does; else ""."""
    ion, _ = take_activator(PurePath(table.name).stem[:100])
    return "".join(modelled_among([str(ion)])) if ion and ion.charge else ""


def no_activator(table: Table, remedy: str) -> InputError:
    """The error for a sheet of light whose activator nothing tells."""
    return InputError(
        f"{table.name} does not say which activator emits ({', '.join(ACTIVATORS)}): name it in the "
        f"formulas, in a column 'activator' or in the header, as in 'Cr3+ emission', or {remedy}"
    )


def _new_quantity(table: Table, column: Column) -> Quantity:
    name = re.sub(r"\W+", "_", column.header.lower()).strip("_") or "value"
    in_cells = next(iter(read_cells(table, column.header)[1].values()), "")
    unit = split_header(column.header)[1] or in_cells or column.unit or ""
    return Quantity(name, column.header, {"ev": "eV", "k": "K"}.get(unit, unit))


def _target_in(sheet: SampleSheet, column: Column, needs_activator: bool) -> TargetColumn:
    """A bare "emission" is the first activator's that a row names. An unknown header is a new quantity."""
    found = column.quantities(learnable().values())
    if len(found) == 1 and (column.activator or found[0].of_lowest_site or not found[0].activator):
        return TargetColumn(column, found[0], is_named=True)
    peaks = [quantity for quantity in found if quantity.kind == EMISSION.kind]
    first_ions = {ion for doping in set(sheet.dopings) for ion in emitters(doping.dopants)[:1]}
    in_name = "" if first_ions else activator_in_name(sheet.table)
    for peak in peaks:
        if peak.activator == in_name or any(could_be(ion, peak.activator) for ion in first_ions):
            return TargetColumn(column, peak, is_named=bool(in_name))
    if not peaks or first_ions:
        return TargetColumn(column, _new_quantity(sheet.table, column))
    if needs_activator:
        raise no_activator(sheet.table, "give --target cr3_emission_nm")
    return TargetColumn(column, replace(EMISSION, limits=_PEAK_LIMITS_NM))


def advice_on(column: Column, target: Quantity, activator: str) -> str:
    """What to say if a column that is taken for a new quantity looks like one of the activator's."""
    found = [q for q in column.quantities(learnable().values()) if activator and q.activator == activator]
    if target.name in QUANTITIES or not found:
        return ""
    return f"{column.header!r} is a new quantity: for the {found[0].label}, say --target {found[0].name}"


def choose_target(sheet: SampleSheet, target: str, needs_activator: bool = True) -> TargetColumn:
    """Find what is to be learned. `target` is "", a column, a quantity, or "COLUMN=QUANTITY".

    If it `needs_activator`, a sheet of peaks that names none is refused.
    """
    table = sheet.table
    header, _, quantity = (target, "", "") if target in table.frame else target.partition("=")
    if quantity and quantity not in learnable():
        raise InputError(f"there is no quantity {quantity!r}: choose from {', '.join(learnable())}")
    wanted = learnable().get(quantity or header)
    named = None
    if not header:
        named = table.find("target")
    elif quantity or not wanted:
        named = table.require(header)
    column = Column.read(named, table.groups.get(named, "")) if named else _found_column(sheet, wanted)
    if header_key(column.header) == "value":
        _check_one_quantity(table)
    return (
        TargetColumn(column, wanted, is_named=True) if wanted else _target_in(sheet, column, needs_activator)
    )
