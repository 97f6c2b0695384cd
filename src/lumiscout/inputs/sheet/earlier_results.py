"""A result of lumiscout's that comes back as a sheet, with the lab's own results typed in."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from lumiscout.activators.registry import givable
from lumiscout.inputs.columns import Column, is_output, users_columns
from lumiscout.inputs.failures import tells_outcome
from lumiscout.inputs.sheet.dopant_columns import dopant_columns
from lumiscout.inputs.sheet.making import read_firings, read_masses
from lumiscout.io.headers import header_key
from lumiscout.io.sheets import FULL_SHEET, SHORT_SHEET
from lumiscout.io.tables import Table

_COMPUTED_NAME = re.compile(r"[a-z][a-z0-9_]*")
_LAST_COLUMNS = ("error", "warnings", "wish", "activator_site", "left_out")
"""One of these ends the columns of every result."""
_ROUNDING = 0.51
"""The short sheet shows whole nanometres and kelvins."""


def own_headers(table: Table) -> list[str]:
    """The headers that the user wrote: all of them, unless the table is a result of lumiscout's."""
    headers = list(table.frame.columns)
    if "input" not in headers or not (is_output(table) or "precursor" in headers):
        return headers
    start = headers.index("input")
    users = {column.header for column in users_columns(table)}
    computed = [place for place, header in enumerate(headers) if header not in users]
    named = [place for place, header in enumerate(headers) if header in _LAST_COLUMNS]
    end = max([start, *computed, *named])
    own = []
    for place, header in enumerate(headers):
        is_among_results = start <= place <= end or (place < start and "rank" in headers)
        if not (is_among_results and _COMPUTED_NAME.fullmatch(header)):
            own.append(header)
    return own


def _repeats_a_prediction(summary: Table, column: Column, table: Table, rows: np.ndarray) -> bool:
    """Whether a column of the short sheet is one of ours, whose column of sources has been deleted."""
    shown = summary.numbers(column.header)[0]
    for quantity in column.quantities(givable().values()):
        if quantity.name in table.frame and np.isfinite(shown).any():
            predicted = table.numbers(quantity.name)[0][rows]
            if np.mean(np.abs(shown - predicted) <= _ROUNDING) > 0.5 and len(rows) > 1:
                return True
    return False


def _result_headers(summary: Table, table: Table, rows: np.ndarray) -> list[str]:
    """The short sheet's columns that say how a sample was made, or what came of it."""
    columns = users_columns(summary)
    headers = [column.header for column in columns]
    firings = read_firings(summary, headers)
    settings = (firings.temperature, firings.duration, firings.atmosphere, read_masses(summary, headers))
    wanted = {setting.header for setting in settings}
    ions, amounts = dopant_columns(summary, [""] * len(summary), ("Host", "Activator", "Activators"))
    wanted |= {column.header for column in amounts}
    wanted |= {column.header for column in ions if column.rank > 1}
    for column in columns:
        is_value = column.quantities(givable().values())
        if tells_outcome(column.header) or (
            is_value and not _repeats_a_prediction(summary, column, table, rows)
        ):
            wanted.add(column.header)
    return [header for header in headers if header in wanted]


def _added_headers(summary: Table, table: Table) -> list[str]:
    """The short sheet's headers behind the last one that is surely lumiscout's."""
    headers = list(summary.frame.columns)
    ours = {header_key(header) for header in table.frame}
    places = [
        place for place, header in enumerate(headers) if header_key(header) in ours or "source" in header
    ]
    return headers[max(places, default=0) + 1 :]


def _row_keys(table: Table) -> list[tuple[str, int]]:
    """Each row's host and how many rows of it stand above, so that either sheet may have been sorted."""
    header = next((name for name in ("host", "Host", "input", "Input") if name in table.frame), None)
    hosts = pd.Series(table.texts(header) if header else [""] * len(table), dtype=object)
    return list(zip(hosts, hosts.groupby(hosts).cumcount(), strict=True))


def with_typed_results(table: Table) -> Table:
    """The full sheet of a workbook, with the results that were typed into its short sheet."""
    summary = table.summary
    if summary is None:
        return table
    places = {key: row for row, key in enumerate(_row_keys(table))}
    keys = _row_keys(summary)
    matched = [row for row, key in enumerate(keys) if key in places]
    rows = np.array([places[keys[row]] for row in matched], dtype=int)
    headers = _result_headers(summary.take(matched), table, rows)
    existing = {header_key(header): header for header in table.frame}
    amounts = [column.header for column in dopant_columns(summary, [""] * len(summary), ())[1]]
    columns = {}
    problems = dict(table.problems)
    for header in headers:
        same = header if header in table.frame else existing.get(header_key(header), header)
        cells = table.texts(same) if same in table.frame else [""] * len(table)
        typed = summary.take(matched).texts(header)
        changed = [(row, cell) for row, cell in zip(rows, typed, strict=True) if cell and cell != cells[row]]
        if header in amounts and any(cells[row] for row, _ in changed):
            # Either sheet may be the edited one. The amount that the row's notation does not have counts.
            same = f"{header} (1)"
            cells = [""] * len(table)
        for row, cell in changed:
            if cells[row] and tells_outcome(header):
                cell = f"{cells[row]}; {cell}"
            elif cells[row] and not _same_number(cells[row], cell):
                problems[row] = f"{header!r} is {cells[row]} on sheet {FULL_SHEET!r}, but {cell} on the other"
            cells[row] = cell
        if changed:
            columns[same] = cells
    taken = ", ".join(map(repr, columns)) or "nothing"
    layout = [f"of sheet {SHORT_SHEET!r}, took {taken}: its other columns are not used"]
    if added := [header for header in _added_headers(summary, table) if header not in headers]:
        layout[0] += f", such as {', '.join(map(repr, added))}"
    for row in sorted(set(range(len(summary))) - set(matched)):
        if keys[row][0] and any(
            summary.texts(header)[row] for header in headers if header_key(header) != "notes"
        ):
            layout.append(
                f"{summary.where(row)} of sheet {SHORT_SHEET!r} ({keys[row][0][:40]}) is not used, "
                f"as sheet {FULL_SHEET!r} has no such row: add it there"
            )
    frame = table.frame.assign(**columns)
    return replace(table, frame=frame, problems=problems, layout=[*table.layout, *layout], summary=None)


def _same_number(one: str, other: str) -> bool:
    numbers = pd.to_numeric(pd.Series([one, other]), errors="coerce")
    return bool(np.isclose(numbers[0], numbers[1], rtol=1e-3))
