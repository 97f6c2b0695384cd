"""The sheets that make up a table, and which of their rows are its body."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, islice
from typing import NamedTuple

from lumiscout.errors import InputError
from lumiscout.io.cells import fold, is_number
from lumiscout.io.delimited import HEAD_ROWS
from lumiscout.io.headers import Header, Landmarks, Row, continues, find_header, header_key
from lumiscout.io.sheets import Worksheet

MAX_COLUMNS = 1000
_NAMED_HEADINGS = 20

Key = tuple[str, str, int]
"""A column's name and group as they are on every sheet, and how many like it stand before it."""


class BodyRow(NamedTuple):
    number: int
    cells: list[str]
    headings: tuple[str, ...]
    """What stands over the row: its sheet's name, the titles, and the heading of its section."""
    problem: str


def _plain(text: str) -> str:
    return "".join(fold(text).split())


@dataclass(frozen=True, eq=False)
class Part:
    """A sheet whose header has been found."""

    sheet: Worksheet
    head: list[Row]
    header: Header
    landmarks: Landmarks
    sections: list[Row] = field(default_factory=list)
    """The headings that `body` has passed so far."""

    @cached_property
    def columns(self) -> dict[Key, tuple[str, str]]:
        """Each column's name and group as typed, in their order."""
        seen = Counter[tuple[str, str]]()
        columns = {}
        for name, group in zip(self.header.names, self.header.groups, strict=True):
            key = _plain(name), _plain(group)
            columns[*key, seen[key]] = name, group
            seen[key] += 1
        return columns

    @property
    def names(self) -> set[str]:
        return {header_key(name) for name in self.header.names if name}

    @property
    def titles(self) -> list[Row]:
        return self.head[: self.header.first]

    def remarks(self) -> list[str]:
        place = f" of sheet {self.sheet.name!r}" if self.sheet.name else ""
        return [
            f"line {line}{place} ({next(filter(None, cells))[:40]!r}) {role}"
            for rows, role in (
                (self.titles, "lies above the table and is no row of it"),
                (self.sections[:_NAMED_HEADINGS], "is the heading of the rows below"),
            )
            for line, cells in rows
        ]

    def body(self) -> Iterator[BodyRow]:
        """The rows, with as many cells as the header has."""
        names = self.header.names
        landmarks = self.landmarks
        repeats = [list(map(_plain, cells)) for _, cells in self.head[self.header.first : self.header.stop]]
        anchor = next((column for column, name in enumerate(names) if landmarks.is_header(name)), 0)
        starts = landmarks.keys | {name.lower() for name in names[anchor : anchor + 1] if name}
        titles = self.titles[:-1] if self.header.has_group_row else self.titles
        above = headings = (self.sheet.name, *(" ".join(cells).strip() for _, cells in titles))
        other_header = ""
        in_header = False
        for line, cells in chain(self.head[self.header.stop :], self.sheet.rows):
            start = cells[anchor].lower() if anchor < len(cells) else ""
            if start in starts or in_header:
                if in_header := list(map(_plain, cells)) in repeats:
                    other_header = ""
                    continue
                if continues(names, cells, landmarks) or (start in starts and self._is_header(cells)):
                    other_header = f"line {line} starts a table with other columns: give it its own file"
            if landmarks.is_heading(cells):
                self.sections.append((line, cells))
                headings = (*above, next(filter(None, cells)))
                continue
            problem = "" if len(cells) == len(names) else self._fit(line, cells)
            yield BodyRow(line, cells, headings, other_header or problem)

    def _is_header(self, cells: list[str]) -> bool:
        filled = [cell for cell in cells if cell]
        return len(filled) > 1 and not any(is_number(c) or self.landmarks.is_data(c) for c in filled)

    def _fit(self, line: int, cells: list[str]) -> str:
        """Bring the cells to the header's width, and say what is wrong if they were more."""
        width = len(self.header.names)
        separator = self.sheet.separator
        problem = ""
        if any(cells[width:]):
            problem = (
                f"line {line} has {len(cells)} cells but the header has {width}: "
                f"put quotes around a cell that holds {separator!r}"
            )
            cells[width - 1 :] = [separator.join(cells[width - 1 :])]
        cells[:] = (cells + [""] * width)[:width]
        return problem

    def body_in(self, keys: list[Key]) -> Iterator[BodyRow]:
        """The rows, with their cells in the order of these columns."""
        if keys == list(self.columns):
            return self.body()
        own = {key: position for position, key in enumerate(self.columns)}
        return (
            line._replace(cells=[line.cells[own[key]] if key in own else "" for key in keys])
            for line in self.body()
        )


def _promise(part: Part) -> tuple[bool, bool]:
    has_data = any(any(map(part.landmarks.is_data, cells)) for _, cells in part.head[part.header.stop :])
    return has_data, any(map(part.landmarks.is_header, part.header.names))


def find_parts(sheets: list[Worksheet], name: str, landmarks: Landmarks) -> tuple[list[Part], list[str]]:
    """The sheets that make up the table, and why each other one is left out.

    Those are the first with data under a wanted header, and any with that header that shares more columns.
    """
    found = []
    for sheet in sheets:
        if head := list(islice(sheet.rows, HEAD_ROWS)):
            head = [(line, cells[: MAX_COLUMNS + 1]) for line, cells in head]
            found.append(Part(sheet, head, find_header(head, landmarks), landmarks))
    if not found:
        raise InputError(f"{name} is empty")
    first = max(found, key=_promise) if len(found) > 1 else found[0]
    wanted = (first.names & landmarks.keys) or first.names
    parts = []
    names = first.names
    left_out = [f"sheet {sheet.name!r} is hidden and is left out" for sheet in sheets if sheet.hidden]
    for part in found:
        own = part.names
        is_alike = own <= names or names <= own or bool((own & names) - wanted)
        if part is first or (own and wanted <= own and is_alike):
            parts.append(part)
            names |= own
        else:
            left_out.append(
                f"sheet {part.sheet.name!r} is left out, as its columns are not those of {first.sheet.name!r}"
            )
    widths = (len(cells) for part in parts for _, cells in part.head)
    if max(len({key for part in parts for key in part.columns}), *widths) > MAX_COLUMNS:
        raise InputError(f"{name} has more than {MAX_COLUMNS} columns")
    return parts, left_out
