"""Tables of papers. The rows come from the table reader, a part of the file at a time."""

import csv
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

from lumiscout.errors import InputError
from lumiscout.io.delimited import HEAD_ROWS, read_delimited
from lumiscout.io.files import Upload
from lumiscout.io.headers import LONGEST_HEADER, Row
from lumiscout.io.sheets import WORKBOOKS, read_sheets
from lumiscout.io.tables import landmarks_of
from lumiscout.mining.documents import Document
from lumiscout.mining.formats import streams
from lumiscout.mining.records import NAMES, TEXT_FIELDS, field_of, fields_of, join_fields

PACKED = (*WORKBOOKS, ".parquet")
NO_COLUMN = "it has no column called Title, Abstract or Text"
_LANDMARKS = landmarks_of(name for field in TEXT_FIELDS for name in NAMES[field].split())
_NO_SEPARATOR = "\x1f"
_LONGEST_QUOTE = 8
"""A quote that stays open for more blocks than this was a stray one."""
_FEWEST_ROWS = 3
_PROSE_COMMAS = 3
"""Lines of a list may all have this many cells by chance."""


def _known(cells: list[str]) -> list[str]:
    """The fields that a row names as a header; none, unless one of them is text."""
    fields = [field for cell in cells if len(cell) <= LONGEST_HEADER and (field := field_of(cell))]
    return fields if any(field in TEXT_FIELDS for field in fields) else []


def _header(head: list[Row]) -> int | None:
    """The position of the first row that names two fields, or else of the widest that names one."""
    named = {index: len(fields) for index, (_, cells) in enumerate(head) if (fields := _known(cells))}
    widest = max(named, key=lambda index: sum(map(bool, head[index][1])), default=None)
    return next((index for index, count in named.items() if count > 1), widest)


def _is_next_header(cells: list[str]) -> bool:
    """Whether another export begins here, perhaps with other columns."""
    if max(map(len, cells)) > LONGEST_HEADER:
        return False
    fields = _known(cells)
    return "title" in fields and len(fields) > 1


def _documents(rows: Iterator[Row], place: str = "") -> Iterator[Document]:
    head = list(islice(rows, HEAD_ROWS))
    if (index := _header(head)) is None:
        raise InputError(NO_COLUMN)
    names = head[index][1]
    fields = fields_of(names)
    for line, cells in chain(head[index + 1 :], rows):
        if cells == names or _is_next_header(cells):
            names = cells
            fields = fields_of(cells)
        elif any(cells[len(names) :]):
            counts = f"{len(cells)} cells but the header has {len(names)}"
            yield Document(
                problem=f"line {line} has {counts}: put quotes around a cell that holds a separator"
            )
        else:
            document = join_fields((field, cell) for field, cell in zip(fields, cells, strict=False) if field)
            yield document if document.text else Document(problem=f"line {line}{place} has no title or text")


@dataclass
class _RowEnds:
    """Finds a line end outside quotes in each block of a text."""

    quotes: int = 0
    waited: int = 0

    def __call__(self, block: str) -> int:
        if self.waited > _LONGEST_QUOTE:
            self.quotes = 0
        quotes = self.quotes
        start = 0
        self.quotes += block.count('"')
        while end := block.find("\n", start) + 1:
            quotes += block.count('"', start, end)
            if quotes % 2 == 0:
                self.waited = 0
                return end
            start = end
        self.waited += 1
        return -1


def _head_rows(head: str) -> tuple[list[Row], str]:
    csv.field_size_limit(streams.MAX_RECORD_MB * streams.MB)  # a review's references fill one cell
    rows, separator = read_delimited(head, "it", _LANDMARKS)
    return list(islice(rows, HEAD_ROWS)), separator


def is_table(head: str) -> bool:
    """Whether a text has a header that names two fields, or rows that are too even to be prose."""
    rows, separator = _head_rows(head)
    if any(len(_known(cells)) > 1 for _, cells in rows):
        return True
    widths = {len(cells) for _, cells in rows[:-1]}  # the last may be cut off
    if not separator or len(rows) < _FEWEST_ROWS or len(widths) > 1:
        return False
    return bool(_known(rows[0][1])) or separator == "\t" or widths.pop() > _PROSE_COMMAS


def _split(chunk: str, separator: str, first_line: str) -> Iterable[Row]:
    if first_line.startswith("PT\t"):  # Web of Science quotes nothing, unless a spreadsheet saved it again
        rows = [(n, line.split("\t")) for n, line in enumerate(chunk.split("\n"), 1) if line.strip()]
        tabs = first_line.rstrip().count("\t")
        if all(len(cells) > tabs for _, cells in rows):
            return rows
    declared, _ = read_delimited(f"sep={separator or _NO_SEPARATOR}\n{chunk}", "it", _LANDMARKS)
    return ((line - 1, cells) for line, cells in declared)


def _rows(head: str, text: Iterable[str]) -> Iterator[Row]:
    _, separator = _head_rows(head)
    before = 0
    for chunk in streams.chunks(text, _RowEnds()):
        yield from ((before + n, cells) for n, cells in _split(chunk, separator, head.partition("\n")[0]))
        before += chunk.count("\n")


def delimited_documents(head: str, text: Iterable[str]) -> Iterator[Document]:
    return _documents(_rows(head, text))


def workbook_documents(source: Upload) -> tuple[Iterator[Document], list[str]]:
    """The papers of every sheet that has a column of text, and why each other sheet is left out."""
    tables = []
    left_out = []
    for sheet in read_sheets(source, _LANDMARKS):
        head = list(islice(sheet.rows, HEAD_ROWS))
        if _header(head) is not None:
            place = f" of sheet {sheet.name!r}" if sheet.name else ""
            tables.append(_documents(chain(head, sheet.rows), place))
        elif head or sheet.hidden:
            left_out.append(
                f"sheet {sheet.name!r} is left out: {'it is hidden' if sheet.hidden else NO_COLUMN}"
            )
    if not tables:
        raise InputError(NO_COLUMN)
    return chain.from_iterable(tables), left_out
