"""The readable answer of `recipe` in a terminal."""

import pandas as pd
from rich import box
from rich.table import Column, Table
from rich.text import Text

from lumiscout.report.terminal.tables import indented, new_console, plain
from lumiscout.report.words.recipe import CAVEAT, MINED, Sheet, failures, sheets

MAX_SHEETS = 50


def _weights(sheet: Sheet) -> Table:
    numbers = (Column(name, justify="right", no_wrap=True) for name in ("mass (g)", "mmol", "g/mol"))
    table = Table(
        Column("precursor", no_wrap=True), *numbers, "", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False
    )
    for row in sheet.weights:
        table.add_row(
            plain(row.precursor), plain(row.mass, "bold"), row.mmol, row.molar_mass, plain(row.remark)
        )
    table.add_row("together", sheet.total, style="dim")
    return table


def _details(sheet: Sheet) -> Table:
    table = Table.grid(Column(style="dim", no_wrap=True), Column(overflow="fold"), padding=(0, 2))
    for label, text in sheet.facts:
        table.add_row(label, plain(text))
    steps = [f"{number}. {step}" for number, step in enumerate(sheet.steps, 1)]
    published = [("Nearest published", [*sheet.published, MINED])] if sheet.published else []
    for label, items in [("Steps", steps), *sheet.lists, *published]:
        table.add_row(label, Text("\n").join(map(plain, items)))
    return table


def print_recipes(frame: pd.DataFrame) -> None:
    console = new_console()
    found = sheets(frame)
    for sheet in found[:MAX_SHEETS]:
        console.print(Text.assemble(plain(sheet.title, "bold"), "  ", plain(sheet.lead, "dim")))
        for warning in sheet.warnings:
            console.print(indented(plain(f"Warning: {warning}", "yellow")))
        console.print()
        console.print(indented(_weights(sheet), below=1))
        console.print(indented(_details(sheet), below=1))
    if len(found) > MAX_SHEETS:
        console.print(
            f"First {MAX_SHEETS} of {len(found):,} sheets; --format csv or --output gives them all."
        )
    for failure in failures(frame):
        console.print(plain(failure, "red"))
    if found:
        console.print(CAVEAT, style="dim")
