"""A file as numbered rows of text, whatever its format and separator."""

import csv
import io
import json
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import PurePath

from lumiscout.errors import InputError
from lumiscout.io.files import Source, decode, read_bytes, source_name

MAX_FILE_MB = 500
MAX_WORKBOOK_MB = 1000
"""Limit on a workbook's size once unpacked."""
HEAD_ROWS = 50
"""The header, and the evidence for the separator, lie within this many filled rows."""

Row = tuple[int, list[str]]
IsHeader = Callable[[str], bool]
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATORS = "\t;,|"


def read_rows(source: Source, is_header: IsHeader) -> tuple[Iterator[Row], str]:
    """The filled rows of a table file with their line numbers, and the separator ("" if none)."""
    name, data = source_name(source), read_bytes(source, MAX_FILE_MB)
    suffix = PurePath(name).suffix.lower()
    reader = {".parquet": _parquet, ".json": _json}.get(suffix)
    if suffix in (".xlsx", ".xlsm", ".xls", ".ods") or data.startswith(b"PK\x03\x04"):
        reader = _workbook
    if reader is None:
        return _delimited(decode(data), name, is_header)
    try:
        return _filled(enumerate(reader(data, is_header), 1)), ""
    except Exception as error:  # each library has its own errors for a damaged file
        raise InputError(f"{name} is not a readable {suffix[1:] or 'table'} file: {error}") from error


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if cell != cell else str(int(cell)) if cell.is_integer() else repr(cell)
    return "" if cell is None else str(cell)


def _filled(rows: Iterable[tuple[int, Iterable[object]]]) -> Iterator[Row]:
    for line, row in rows:
        cells = [(cell if isinstance(cell, str) else _text(cell)).strip() for cell in row]
        if any(cells):
            yield line, cells


def _workbook(data: bytes, is_header: IsHeader) -> Iterable[Iterable[object]]:
    """The first sheet that has a wanted header, or else the first that has anything."""
    from python_calamine import CalamineWorkbook

    if data.startswith(b"PK"):
        unpacked = sum(entry.file_size for entry in zipfile.ZipFile(io.BytesIO(data)).infolist())
        if unpacked > MAX_WORKBOOK_MB * 2**20:
            raise ValueError(f"it unpacks to more than {MAX_WORKBOOK_MB} MB")
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    first: list = []
    for name in book.sheet_names:
        rows = book.get_sheet_by_name(name).to_python(skip_empty_area=False)
        if any(is_header(str(cell)) for row in rows[:HEAD_ROWS] for cell in row):
            return rows
        first = first or rows
    return first


def _parquet(data: bytes, is_header: IsHeader) -> Iterable[Iterable[object]]:
    from itertools import chain

    from pyarrow.parquet import ParquetFile

    file = ParquetFile(io.BytesIO(data))
    batches = (zip(*batch.to_pydict().values(), strict=True) for batch in file.iter_batches())
    return chain([file.schema_arrow.names], chain.from_iterable(batches))


def _json(data: bytes, is_header: IsHeader) -> Iterable[Iterable[object]]:
    records = json.loads(decode(data))
    if not isinstance(records, list) or not all(isinstance(record, dict) for record in records):
        raise ValueError("it must be a list of row objects")
    names = list(dict.fromkeys(name for record in records for name in record))
    return [names, *([record.get(name) for name in names] for record in records)]


def _split(text: str, separator: str, name: str) -> Iterator[Row]:
    # With no separator, one that text never holds keeps the comma of (Ba,Sr)2SiO4 in its cell.
    lines = (match[0] for match in _LINE.finditer(text))
    reader = csv.reader(lines, delimiter=separator or "\x1f", skipinitialspace=True)
    try:
        yield from _filled((reader.line_num, row) for row in reader)
    except csv.Error as error:
        raise InputError(f"{name}, line {reader.line_num}: {error}; is a quote left open?") from error


def _delimited(text: str, name: str, is_header: IsHeader) -> tuple[Iterator[Row], str]:
    if "\x00" in text[:4096]:
        raise InputError(f"{name} is not a text table: save it as CSV (UTF-8) or xlsx")
    if declared := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        return islice(_split(text, declared[1], name), 1, None), declared[1]

    def evidence(separator: str) -> tuple[bool, float]:
        """Whether the separator exposes a wanted header, and how evenly it splits the rows."""
        head = [cells for _, cells in islice(_split(text[:100_000], separator, name), HEAD_ROWS)]
        header = next((cells for cells in head if any(map(is_header, cells))), None)
        if not separator:
            return header is not None, 0.5
        widths = Counter(len(cells) for cells in head if len(cells) > 1 and _brackets_close(cells[0]))
        evenness = max(widths.values(), default=0) / max(len(head), 1)
        return header is not None, evenness + (header is not None and len(header) > 1)

    separator = max(["", *_SEPARATORS], key=evidence)
    return _split(text, separator, name), separator


def _brackets_close(cell: str) -> bool:
    return cell.count("(") == cell.count(")")
