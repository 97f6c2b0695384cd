"""Which column of a lab's table is to be learned or explained, and which quantity it is."""

import re
from collections.abc import Collection

import numpy as np

from lumiscout.activators.quantity import EMISSION, Quantity
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, learnable
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.errors import InputError
from lumiscout.inputs.activators import could_be
from lumiscout.inputs.columns import Column, is_output, read_cells, users_columns
from lumiscout.inputs.conditions import condition_columns
from lumiscout.inputs.host_rows import HostRows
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


def _found_column(rows: HostRows, wanted: Quantity | None) -> Column:
    """The column that is named for the wanted quantity, or else the only numeric one."""
    table = rows.table
    columns = [c for c in users_columns(table) if c.header not in (rows.formulas, *rows.activator_columns)]
    meanings = {column: column.quantities(learnable().values()) for column in columns}
    if wanted is None:
        peaks = [c for c, found in meanings.items() if any(t.kind == EMISSION.kind for t in found)]
        named = peaks or [column for column, found in meanings.items() if len(found) == 1]
    else:
        named = [column for column, found in meanings.items() if wanted in found]
        named = [column for column in named if column.activator] or named
    if named:
        return _only(named, table)
    numeric = [column for column in columns if _is_numeric(table, column)]
    made = [
        name for ion in ACTIVATORS.values() for own in condition_columns(table, ion).values() for name in own
    ]
    numeric = [column for column in numeric if column.header not in made] or numeric
    if is_output(table):
        headers = list(table.frame.columns)  # the user's own stand before `input`
        own = headers[: headers.index("input")] if "input" in headers else []
        numeric = [column for column in numeric if column.header in own]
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
    problem = next((text for c in columns for text in read_cells(table, c.header)[2].values()), "")
    raise InputError(f"{table.name} has no column of measured numbers beside the formulas. {problem}".strip())


def _quantity_of(table: Table, column: Column, activators: Collection[Dopant]) -> Quantity:
    """A bare "emission" is the first activator's that the rows allow; an unknown header is a new quantity."""
    found = column.quantities(learnable().values())
    if len(found) == 1 and (column.activator or found[0].of_lowest_site or not found[0].activator):
        return found[0]
    for target in found:
        allowed = not activators or any(could_be(ion, target.activator) for ion in activators)
        if allowed and target.kind == EMISSION.kind:
            return target
    name = re.sub(r"\W+", "_", column.header.lower()).strip("_") or "value"
    in_cells = next(iter(read_cells(table, column.header)[1].values()), "")
    unit = split_header(column.header)[1] or in_cells or column.unit or ""
    return Quantity(name, column.header, {"ev": "eV", "k": "K"}.get(unit, unit))


def advice_on(column: Column, target: Quantity, activator: str) -> str:
    """What to say if a column that is taken for a new quantity looks like one of the activator's."""
    found = [q for q in column.quantities(learnable().values()) if activator and q.activator == activator]
    if target.name in QUANTITIES or not found:
        return ""
    return f"{column.header!r} is a new quantity: for the {found[0].label}, say --target {found[0].name}"


def choose_target(rows: HostRows, target: str, activators: Collection[Dopant]) -> tuple[Column, Quantity]:
    """`target` is "", a column, one of lumiscout's quantities, or "COLUMN=QUANTITY"."""
    table = rows.table
    header, _, quantity = (target, "", "") if target in table.frame else target.partition("=")
    if quantity and quantity not in learnable():
        raise InputError(f"there is no quantity {quantity!r}: choose from {', '.join(learnable())}")
    wanted = learnable().get(quantity or header)
    named = table.require(header) if header and (quantity or not wanted) else None
    named = named or (None if header else table.find("target"))
    column = Column.read(named, table.groups.get(named, "")) if named else _found_column(rows, wanted)
    if header_key(column.header) == "value":
        _check_one_quantity(table)
    return column, wanted or _quantity_of(table, column, activators)
