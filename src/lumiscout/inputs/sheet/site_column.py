"""The column of a sheet that says which element each row's first dopant replaces."""

import re
from collections.abc import Iterable

from lumiscout.inputs.dopant_sites import site_in
from lumiscout.inputs.sheet.dopants import RowDopants
from lumiscout.io.cells import MISSING, fold
from lumiscout.io.headers import header_key
from lumiscout.io.tables import Table

_HEADER = re.compile(
    r"(?:dopant|doping|activator|host|cation|substitution|substituted)?site"
    r"|replaces|replaced(?:ion|cation|element)?|substitutes(?:for)?"
)


def _is_filled(cell: str) -> bool:
    return bool(cell) and (fold(cell) not in MISSING or cell == "Na")


def site_header(table: Table, headers: Iterable[str]) -> str:
    """Return the first of these columns that has such a header and mostly elements, or ""."""
    for header in headers:
        if _HEADER.fullmatch(header_key(header)):
            cells = list(filter(_is_filled, table.texts(header)))
            if cells and 2 * sum(bool(site_in(cell)) for cell in cells) >= len(cells):
                return header
    return ""


def read_sites(rows: dict[int, RowDopants], table: Table, header: str) -> None:
    """Add each row's site to what it says of its dopants. A cell that names no element is its problem."""
    for row, cell in enumerate(table.texts(header)):
        if _is_filled(cell):
            own = rows.setdefault(row, RowDopants())
            own.site = site_in(cell)
            if not own.site:
                own.ion_problem = f"{header}: {cell[:100]!r} is no element for the dopant to replace"
