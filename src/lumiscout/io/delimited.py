"""Text as numbered rows of cells, whatever its separator."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice

from lumiscout.errors import InputError
from lumiscout.io.headers import Landmarks, Row

HEAD_ROWS = 50
"""The header, and the evidence for the separator, lie within this many filled rows."""
_HEAD_CHARACTERS = 100_000
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"  # text never holds it, so the comma of (Ba,Sr)2SiO4 stays in its cell


def read_delimited(text: str, name: str, landmarks: Landmarks) -> tuple[Iterator[Row], str]:
    """The filled rows, and the separator ("" if none)."""
    if "\x00" in text[:4096]:
        raise InputError(f"{name} is not a text table: save it as CSV (UTF-8) or xlsx")
    if declared := re.match(r'"?sep=(.)"?[\r\n]', text, re.IGNORECASE):
        return islice(_rows(text, declared[1], name, landmarks), 1, None), declared[1]

    def evidence(separator: str) -> tuple[bool, float]:
        """Whether the separator exposes a wanted header, and how evenly it splits the rows."""
        rows = _rows(text[:_HEAD_CHARACTERS], separator, name, landmarks)
        head = [cells for _, cells in islice(rows, HEAD_ROWS)]
        header = next((cells for cells in head if any(map(landmarks.is_header, cells))), None)
        if not separator:
            return header is not None, 0.5
        widths = Counter(len(cells) for cells in head if len(cells) > 1 and _brackets_close(cells[0]))
        evenness = max(widths.values(), default=0) / max(len(head), 1)
        return header is not None, evenness + (header is not None and len(header) > 1)

    separator = max(["", *_SEPARATORS], key=evidence)
    return _rows(text, separator, name, landmarks), separator


def _brackets_close(cell: str) -> bool:
    return cell.count("(") == cell.count(")")


def _rows(text: str, separator: str, name: str, landmarks: Landmarks) -> Iterator[Row]:
    try:
        for line, cells in _records(text, separator or _NO_SEPARATOR, landmarks):
            cells = [cell.strip() for cell in cells]
            if any(cells):
                yield line, cells
    except csv.Error as error:
        raise InputError(f"{name} is not a readable table: {error}") from error


def _records(text: str, separator: str, landmarks: Landmarks) -> Iterator[Row]:
    """A quoted cell may run over several lines, but a stray quote never swallows the rows after it."""
    lines = (match[0] for match in _LINE.finditer(text))
    held = list[str]()
    number = 1

    def reader_from(first: list[str]) -> Iterator[list[str]]:
        return csv.reader(
            map(hold, chain(first, lines)), delimiter=separator, skipinitialspace=True, strict=True
        )

    def hold(line: str) -> str:
        held.append(line)
        return line

    def alone(line: str) -> list[str]:
        quote = None if line.count('"') % 2 else '"'
        return next(csv.reader([line], delimiter=separator, skipinitialspace=True, quotechar=quote), [])

    def is_row(line: str, width: int) -> bool:
        cells = alone(line)
        return len(cells) == width and any(map(landmarks.is_data, cells))

    reader = reader_from([])
    while True:
        held.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # The line that ended the stray quote may open a proper one.
            reader = reader_from([held.pop()] if len(held) > 1 else [])
            yield from enumerate(map(alone, held), number)
        else:
            if len(held) > 1 and all(is_row(line, len(cells)) for line in held):
                yield from enumerate(map(alone, held), number)
            else:
                yield number, cells
        number += len(held)
