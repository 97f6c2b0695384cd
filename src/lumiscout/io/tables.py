"""The one table reader: tables as people save them, with columns found by name."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice, zip_longest
from typing import TypeAlias

import numpy as np
import pandas as pd

from lumiscout.errors import InputError
from lumiscout.io.cells import decimal_mark, header_key, header_unit, read_number, typed_column
from lumiscout.io.files import Source, source_name
from lumiscout.io.rows import HEAD_ROWS, Row, read_rows

MAX_ROWS = 2_000_000
"""Limit for a table read whole; `read_chunks` has none."""
MAX_COLUMNS = 1000

TableSource: TypeAlias = Source | pd.DataFrame


@dataclass
class Table:
    """A user's table. `problems` maps the position of a malformed row to the reason."""

    frame: pd.DataFrame
    name: str = "the table"
    lines: Sequence[int] = ()
    problems: dict[int, str] = field(default_factory=dict)
    decimal: str | None = None

    def __len__(self) -> int:
        return len(self.frame)

    def where(self, row: int) -> str:
        """A row's place as the user sees it."""
        return f"line {self.lines[row]}" if self.lines else f"row {row + 1}"

    def find(self, *names: str) -> str | None:
        """The column for the first of the names that the table has, whatever its case, spacing or unit."""
        for name in names:
            matches = [column for column in self.frame.columns if header_key(column) == header_key(name)]
            if len(matches) > 1:
                matches = [column for column in matches if column == name] or matches
            if len(matches) > 1 or (matches and f"{matches[0]} (2)" in self.frame.columns):
                raise InputError(f"{self.name} has more than one column called {name!r}: rename one")
            if matches:
                return matches[0]
        return None

    def require(self, *names: str) -> str:
        column = self.find(*names)
        if column is None:
            present = ", ".join(map(str, self.frame.columns[:20]))
            raise InputError(f"{self.name} has no column {names[0]!r}; its columns are: {present}")
        return column

    def texts(self, column: str) -> list[str]:
        return self.frame[column].astype(object).fillna("").astype(str).tolist()

    def numbers(self, column: str) -> tuple[np.ndarray, dict[int, str]]:
        """A column as floats (NaN where blank or unreadable), and the reason for each unreadable cell."""
        cells = self.frame[column]
        if pd.api.types.is_numeric_dtype(cells) and not np.isinf(cells).any():
            return cells.to_numpy(dtype=float, na_value=np.nan, copy=True), {}
        values, problems, unit = np.full(len(cells), np.nan), {}, header_unit(column)
        for row, cell in enumerate(cells):
            try:
                values[row] = read_number(cell, self.decimal, unit)
            except ValueError as error:
                problems[row] = f"{column}: {error}"
        return values, problems


def read_table(
    source: TableSource, headers: Iterable[str] = (), is_data: Callable[[str], bool] | None = None
) -> Table:
    """Read CSV, TSV, text, a workbook, Parquet or JSON; a DataFrame is taken as it is.

    `headers` are column names that mark the header row among titles and notes. A file with none of
    them has no header if `is_data` accepts a cell of its first full row.
    """
    table = next(read_chunks(source, MAX_ROWS + 1, headers, is_data))
    if len(table) > MAX_ROWS:
        raise InputError(f"{table.name} has more than {MAX_ROWS:,} rows: split it, or use screen --input")
    return table


def read_chunks(
    source: TableSource,
    size: int,
    headers: Iterable[str] = (),
    is_data: Callable[[str], bool] | None = None,
) -> Iterator[Table]:
    """Like `read_table`, in pieces of `size` rows."""
    if isinstance(source, pd.DataFrame):
        for start in range(0, max(len(source), 1), size):
            piece = source.iloc[start : start + size].reset_index(drop=True)
            yield Table(piece.set_axis(_distinct(list(map(str, piece.columns))), axis=1))
        return
    name, keys = source_name(source), {header_key(header) for header in headers}

    def is_header(cell: str) -> bool:
        return header_key(cell) in keys

    rows, separator = read_rows(source, is_header)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise InputError(f"{name} is empty")
    header, start = _header(head, is_header, is_data)
    if len(header) > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS} columns")
    repeated, units = header, [cell.strip("()[]") for _, cells in head[start : start + 1] for cell in cells]
    if any(units) and all(
        header_unit(f"({unit})") for unit in units if unit
    ):  # a row of units below the names
        header = [
            f"{cell} ({unit})" if unit and not header_unit(cell) else cell
            for cell, unit in zip_longest(header, units, fillvalue="")
        ]
        start += 1
    body = (row for row in chain(head[start:], rows) if row[1] != repeated)
    chunk = list(islice(body, size))
    if not chunk:
        raise InputError(f"{name} has a header but no rows")
    while chunk:
        yield _table(chunk, header, name, separator)
        chunk = list(islice(body, size))


def _header(
    head: list[Row], is_header: Callable[[str], bool], is_data: Callable[[str], bool] | None
) -> tuple[list[str], int]:
    """The header's cells, and the position of the first row of data."""
    filled = [sum(map(bool, cells)) for _, cells in head]
    named = [index for index, (_, cells) in enumerate(head) if any(map(is_header, cells))]
    if named:
        # A line such as "Sample: batch 3" above the table can hold a header's word too.
        index = max(named, key=filled.__getitem__)
        return head[index][1], index + 1
    usual = max(Counter(filled).items(), key=lambda item: (item[1], item[0]))[0]
    index = next(index for index, count in enumerate(filled) if count >= usual)
    if is_data and any(map(is_data, head[index][1])):
        return [""] * max(len(cells) for _, cells in head), index
    return head[index][1], index + 1


def _distinct(names: list[str]) -> list[str]:
    seen: Counter[str] = Counter()
    result = []
    for position, name in enumerate(names, 1):
        name = re.sub(r"\s+", " ", name) or f"column {position}"
        seen[name] += 1
        result.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return result


def _table(rows: list[Row], header: list[str], name: str, separator: str) -> Table:
    width, problems = len(header), {}
    for position, (line, cells) in enumerate(rows):
        if len(cells) != width:
            if any(cells[width:]):
                problems[position] = (
                    f"line {line} has {len(cells)} cells but the header has {width}: "
                    f"put quotes around a cell that holds {separator!r}"
                )
                cells[width - 1 :] = [separator.join(cells[width - 1 :])]
            cells[:] = (cells + [""] * width)[:width]
    mark = decimal_mark((cell for _, cells in rows[:2000] for cell in cells), separator)
    columns = zip(header, _distinct(header), zip(*(cells for _, cells in rows), strict=True), strict=True)
    frame = pd.DataFrame(
        {key: typed_column(cells, mark) for given, key, cells in columns if given or any(cells)}
    )
    return Table(frame, name, [line for line, _ in rows], problems, mark)
