"""Print any view in a terminal, with Rich."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

import pandas as pd
from rich.console import RenderableType
from rich.text import Text

from lumiscout.report.blocks.block import Outlet, ViewBlock
from lumiscout.report.blocks.cells import shown_columns, shown_rows
from lumiscout.report.blocks.pictures import Diagram
from lumiscout.report.blocks.tables import RecordTable, ResultTable, WeighingTable
from lumiscout.report.blocks.text import Card, Facts, Paragraph, Quotation, Tone
from lumiscout.report.blocks.view import BlockGroup, MoreBlocks, Section, View
from lumiscout.report.terminal import tables
from lumiscout.report.terminal.text import indented, new_console, plain, unlinked
from lumiscout.report.words.wording import capital, worded

_TEXT_WIDTH = 120
_TABLE_WIDTH = 1000
"""The widths of text and of tables in a file or a pipe."""
_INDENT = 2


class _Printer:
    """It prints blocks one after the other, and keeps what is said once at the end."""

    def __init__(self, outlet: Outlet, stderr: bool) -> None:
        self.outlet = outlet
        self.console = new_console(_TEXT_WIDTH, stderr)
        self.table_console = new_console(_TABLE_WIDTH, stderr)
        self.footnotes: list[str] = []
        self.has_more_details = False
        self.is_after_heading = True
        self.needs_gap = False

    def _print(self, content: RenderableType, indent: int, is_table: bool = False) -> None:
        console = self.table_console if is_table else self.console
        if self.needs_gap:
            console.print()
        console.print(indented(console, content, indent), crop=False)
        self.is_after_heading = False
        self.needs_gap = False

    def _gap(self) -> None:
        """Leave one empty line before whatever comes next, but none directly under a heading."""
        self.needs_gap = not self.is_after_heading

    def heading(self, title: str, subtitle: str = "", indent: int = 0) -> None:
        text = plain(title, "bold")
        if subtitle:
            text = Text("  ").join([text, plain(subtitle, "dim")])
        self._print(text, indent)
        self.is_after_heading = True

    def _is_shown(self, group: BlockGroup) -> bool:
        if self.outlet in group.outlets:
            return True
        self.has_more_details |= Outlet.DETAILS in group.outlets
        return False

    def _flattened(self, blocks: Sequence[ViewBlock]) -> Iterator[ViewBlock]:
        """The blocks of this outlet. A group with no heading gives way to the blocks that it holds."""
        for block in blocks:
            if isinstance(block, BlockGroup) and not self._is_shown(block):
                continue
            if isinstance(block, BlockGroup | Diagram) and not isinstance(block, Section | MoreBlocks):
                yield from self._flattened(block.blocks)
            else:
                yield block

    def blocks(self, blocks: Sequence[ViewBlock], indent: int) -> None:
        """Facts that follow each other are printed as one list, so that their columns line up."""
        for are_facts, run in groupby(self._flattened(blocks), lambda block: isinstance(block, Facts)):
            if are_facts:
                self._facts([block for block in run if isinstance(block, Facts)], indent)
            else:
                for block in run:
                    self._block(block, indent)

    def _block(self, block: ViewBlock, indent: int) -> None:
        """Figures are not printed."""
        match block:
            case Section():
                self._section(block, indent)
            case MoreBlocks():
                self.heading(block.title, indent=indent)
                self.blocks(block.blocks, indent + _INDENT)
            case Paragraph():
                self._paragraph(block, indent)
            case Card():
                self.heading(block.title, indent=indent)
                self.blocks([Facts(block.glance.lines), *block.blocks], indent + _INDENT)
            case Quotation():
                self._quotation(block, indent)
            case ResultTable():
                self._result_table(block, indent)
            case RecordTable():
                self._print(tables.record_table(block), indent)
            case WeighingTable():
                self._gap()
                self._print(tables.weighing_table(block), indent)
                self._gap()

    def _section(self, section: Section, indent: int) -> None:
        is_outermost = indent == 0
        if is_outermost:
            self._gap()
        if section.title:
            self.heading(section.title, section.subtitle, indent)
            indent += _INDENT
        self.blocks(section.blocks, indent)
        if section.lead:
            self._print(plain(section.lead, "dim"), indent)
        if is_outermost:
            self._gap()

    def _paragraph(self, paragraph: Paragraph, indent: int) -> None:
        text = unlinked(paragraph.text)
        if paragraph.tone is Tone.FOOTNOTE:
            self.footnotes.append(text)
        elif paragraph.tone is Tone.WARNING:
            self._print(plain(f"Warning: {capital(worded(text))}", "yellow"), indent)
        else:
            self._print(plain(text, "red" if paragraph.tone is Tone.ERROR else ""), indent)

    def _facts(self, run: Sequence[Facts], indent: int) -> None:
        if lines := [line for facts in run for line in facts.filled]:
            self._print(tables.facts_table(lines, has_colours=bool(self.console.color_system)), indent)

    def _quotation(self, quotation: Quotation, indent: int) -> None:
        if quotation.sentence:
            self._print(plain(f"{quotation.preface}“{quotation.sentence}”"), indent)
        if source := ", ".join(filter(None, [quotation.title, quotation.document])):
            self._print(plain(source, "dim"), indent)

    def _result_table(self, table: ResultTable, indent: int) -> None:
        rows = shown_rows(table, table.most_printed)
        if table.in_words:
            self._rows_in_words(table, rows, indent)
        else:
            self._rows_in_columns(table, rows, indent)
        if len(rows) < len(table.frame):
            text = f"First {len(rows)} of {len(table.frame):,} rows; {table.rest_printed_by} gives them all."
            self._print(plain(text), indent)

    def _rows_in_columns(self, table: ResultTable, rows: pd.DataFrame, indent: int) -> None:
        columns = shown_columns(table, rows)
        if not columns:
            self._print(plain("No rows."), indent)
            return
        drawn = tables.result_table(
            table, columns, text_width=self.console.width - indent, room=self.table_console.width - indent
        )
        self._gap()
        self._print(drawn, indent, is_table=True)
        if legend := tables.table_legend(table, columns):
            self._print(plain(legend, "dim"), indent)
        if table.is_predicted:
            self.footnotes.append("--output FILE gives every column.")

    def _rows_in_words(self, table: ResultTable, rows: pd.DataFrame, indent: int) -> None:
        """Rows with the same heading stand together. Notes that several of them share are printed once."""
        assert table.in_words
        groups: dict[str, dict[tuple[ViewBlock, ...], list[str]]] = {}
        row: Mapping[Any, Any]
        for row in rows.to_dict("records"):
            heading, line = table.in_words(row)
            notes = tuple(table.notes(row)) if table.notes else ()
            groups.setdefault(heading, {}).setdefault(notes, []).append(line)
        for heading, lines_by_notes in groups.items():
            self.heading(heading, indent=indent)
            for notes, lines in lines_by_notes.items():
                for line in lines:
                    self._print(plain(line), indent + _INDENT)
                self.blocks(notes, indent + 2 * _INDENT)

    def ending(self, lead: str) -> None:
        footnotes = list(dict.fromkeys(self.footnotes))
        if self.has_more_details:
            footnotes.append("--details gives more.")
        self._gap()
        if footnotes:
            self._print(plain(" ".join(footnotes), "dim"), 0)
        for line in lead.splitlines():
            self._print(plain(capital(line)), 0)


def print_view(view: View, details: bool = False, stderr: bool = False) -> None:
    """Print a view's title, its blocks and its lead.

    Its warnings and remarks are not printed. They are messages, which the caller says on standard error
    whatever the format of the result.
    """
    printer = _Printer(Outlet.DETAILS if details else Outlet.BRIEF, stderr)
    if view.title:
        printer.heading(view.title)
        printer.is_after_heading = False
    printer.blocks(view.blocks, 0)
    printer.ending(view.lead)
