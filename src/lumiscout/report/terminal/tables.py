"""Tables and facts as Rich draws them."""

import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from rich import box
from rich.cells import cell_len
from rich.table import Column, Table
from rich.text import Text

from lumiscout.datasets.atlas.table import CITED
from lumiscout.report.blocks.cells import ShownColumn
from lumiscout.report.blocks.tables import RecordTable, ResultTable, WeighingTable
from lumiscout.report.blocks.text import LabelledTexts
from lumiscout.report.terminal.text import plain, unlinked
from lumiscout.report.words.statement import Statement
from lumiscout.report.words.wording import spelt_out, with_unit

_SIGNS = {"cited": "†", "model-labelled": "*", "given": "‡"}
_WIDEST_COLUMN = 70
_GAP = 2


@dataclass(eq=False)
class _TextColumn:
    name: str
    header: list[str]
    """Its lines."""
    cells: list[str]
    is_right_aligned: bool

    @property
    def width(self) -> int:
        return min(max(map(cell_len, [*self.header, *self.cells])), _WIDEST_COLUMN)


def _text_column(column: ShownColumn, with_ranges: bool) -> _TextColumn:
    """Each value has the sign of its source and, if that is asked for, its range."""
    cells = []
    for text, span, source in zip(column.texts, column.ranges, column.sources, strict=True):
        if column.name.endswith("verdict"):
            text = spelt_out(text)
        text += _SIGNS.get(source, "")
        if with_ranges and span:
            text += f" ({span})"
        cells.append(text)
    is_right_aligned = column.is_number and not with_ranges
    if is_right_aligned and any(column.sources):
        # Leave room for a sign in every cell, so that the digits line up.
        cells = [
            cell if source else f"{cell}\u2007" for cell, source in zip(cells, column.sources, strict=True)
        ]
    return _TextColumn(column.name, [with_unit(column.label, column.unit)], cells, is_right_aligned)


def _total_width(columns: Sequence[_TextColumn]) -> int:
    return sum(column.width for column in columns) + _GAP * (len(columns) - 1)


def _wrap_header(column: _TextColumn) -> None:
    room = max(1, *map(len, column.cells))
    header = " ".join(column.header)
    room = max(room, *map(len, header.split() or [""]))
    column.header = textwrap.wrap(header, room, break_on_hyphens=False) or [""]


def result_table(table: ResultTable, shown: Sequence[ShownColumn], text_width: int, room: int) -> Table:
    """A table wider than `text_width` wraps its headers. One wider than `room` loses its minor columns."""
    columns = [_text_column(column, column.name in table.main_ranges) for column in shown]
    if _total_width(columns) > text_width:
        for column in columns:
            _wrap_header(column)
    for name in table.minor_columns:
        if _total_width(columns) > room:
            columns = [column for column in columns if column.name != name]
    # Rich need not measure every cell again, unless it has to share out too little room.
    fits = _total_width(columns) <= room
    drawn = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for column in columns:
        drawn.add_column(
            Text("\n").join(map(plain, column.header)),
            justify="right" if column.is_right_aligned else "left",
            overflow="fold",
            width=column.width if fits else None,
            max_width=_WIDEST_COLUMN,
        )
    for cells in zip(*(column.cells for column in columns), strict=True):
        drawn.add_row(*map(plain, cells))
    return drawn


def table_legend(table: ResultTable, shown: Sequence[ShownColumn]) -> str:
    """What the signs and the brackets in a table mean."""
    used = {source for column in shown for source in column.sources}
    signs = ", ".join(f"{sign} {source}" for source, sign in _SIGNS.items() if source in used)
    if not table.is_predicted:
        return f"{signs}." if signs else ""
    legend = f"{signs}; other values are predicted." if signs else "Values are predicted."
    if any(column.name in table.main_ranges and any(column.ranges) for column in shown):
        legend += " Brackets hold the range, which for a prediction is its 90% interval."
    return legend


def _statement_text(line: Statement, has_colours: bool) -> Text:
    text = plain(line.text)
    if line.swatch and has_colours:
        text.append(" ██", line.swatch)
    if aside := "; ".join(filter(None, [line.source, line.range])):
        text.append(f" ({aside})", "dim")
    return text


def _listing_text(line: LabelledTexts) -> Text:
    texts = [unlinked(text) for text in line.texts]
    if line.is_numbered:
        texts = [f"{number}. {text}" for number, text in enumerate(texts, 1)]
    style = "dim" if line.is_minor else ""
    return Text("\n").join(plain(text, style) for text in texts)


def facts_table(lines: Sequence[Statement | LabelledTexts], has_colours: bool) -> Table:
    table = Table.grid("", Column(overflow="fold"), padding=(0, _GAP))
    for line in lines:
        if isinstance(line, Statement):
            table.add_row(plain(line.label), _statement_text(line, has_colours))
        else:
            table.add_row(plain(unlinked(line.label), "dim" if line.is_minor else ""), _listing_text(line))
    return table


def record_table(record: RecordTable) -> Table:
    table = Table.grid("", "", "", Column(overflow="fold", ratio=1), padding=(0, _GAP), expand=True)
    last_label = ""
    for line in record.lines:
        label = "" if line.label == last_label else line.label
        value = f"{line.value} in {line.phase}" if line.phase else line.value
        evidence = plain(line.evidence, "" if line.evidence == CITED else "yellow")
        source = [plain(line.citation), plain(line.note, "dim")]
        table.add_row(plain(label), plain(value), evidence, Text("\n").join(filter(None, source)))
        last_label = line.label
    return table


def weighing_table(weighing: WeighingTable) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column("precursor", no_wrap=True)
    for header in ("mass (g)", "mmol", "g/mol"):
        table.add_column(header, justify="right", no_wrap=True)
    table.add_column("")
    for row in weighing.weights:
        table.add_row(
            plain(row.precursor), plain(row.mass, "bold"), row.mmol, row.molar_mass, plain(row.remark)
        )
    table.add_row("together", weighing.total, style="dim")
    return table
