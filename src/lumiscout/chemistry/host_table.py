"""Finding the formulas in a user's table."""

from collections.abc import Iterator

from lumiscout.chemistry.formula import NotationError
from lumiscout.chemistry.notation import parse
from lumiscout.errors import InputError
from lumiscout.io.tables import Table, TableSource, read_chunks, read_table

FORMULA_HEADERS = (
    "formula",
    "host",
    "input",
    "formula_pretty",
    "pretty_formula",
    "composition",
    "chemical formula",
    "host formula",
    "reduced formula",
    "sum formula",
    "formulas",
    "hosts",
    "compound",
    "phosphor",
    "material",
    "scintillator",
)


def is_formula(text: str) -> bool:
    """Whether a cell reads as a compound."""
    try:
        return len(parse(text)[0].composition) > 1
    except NotationError:
        return False


def formula_column(table: Table, column: str | None = None) -> str:
    """The named column, else one with a usual header, else the only one that is mostly formulas."""
    if column:
        return table.require(column)
    head = Table(table.frame.head(30))

    def share(name: str) -> float:
        cells = [cell for cell in head.texts(name) if cell]
        return sum(map(is_formula, cells)) / max(len(cells), 1)

    named = [name for name in map(table.find, FORMULA_HEADERS) if name]
    if likely := [name for name in named if len(named) == 1 or share(name) > 0] or named:
        return likely[0]
    likely = [name for name in table.frame.columns if share(name) > 0.5 or table.frame.shape[1] == 1]
    if len(likely) != 1:
        choices = ", ".join(likely or table.frame.columns[:20])
        raise InputError(
            f"{table.name}: cannot tell which column has the formulas ({choices}): call it 'formula'"
        )
    return likely[0]


def read_host_table(source: TableSource, column: str | None = None) -> tuple[Table, str]:
    """A table, and the name of its formula column. A bare list of formulas needs no header."""
    table = read_table(source, [column] if column else FORMULA_HEADERS, is_formula)
    return table, formula_column(table, column)


def read_host_chunks(
    source: TableSource, size: int, column: str | None = None
) -> Iterator[tuple[Table, str]]:
    """Like `read_host_table`, in pieces of `size` rows."""
    for table in read_chunks(source, size, [column] if column else FORMULA_HEADERS, is_formula):
        column = formula_column(table, column)
        yield table, column
