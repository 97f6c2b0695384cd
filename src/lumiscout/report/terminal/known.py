"""The readable answer of `known` in a terminal."""

import pandas as pd
from rich.table import Column, Table
from rich.text import Text

from lumiscout.datasets.atlas.table import CITED
from lumiscout.report.terminal.tables import indented, new_console, plain, print_table
from lumiscout.report.words.columns import kind_heading, title
from lumiscout.report.words.known import (
    CAVEAT,
    MAX_RECORDS,
    PHOSPHOR,
    phosphors,
    record,
    reported,
    shown_kinds,
)


def _record(rows: pd.DataFrame) -> Table:
    table = Table.grid("", "", "", Column(overflow="fold", ratio=1), padding=(0, 2), expand=True)
    last = ""
    for line in record(rows):
        value = f"{line.value} in {line.phase}" if line.phase else line.value
        source = Text("\n").join(
            plain(text, style) for text, style in ((line.citation, ""), (line.note, "dim")) if text
        )
        evidence = plain(line.evidence, "" if line.evidence == CITED else "yellow")
        table.add_row(plain("" if line.label == last else line.label), plain(value), evidence, source)
        last = line.label
    return table


def _overview(rows: pd.DataFrame) -> pd.DataFrame:
    table = phosphors(rows)
    shown = table[PHOSPHOR].rename(columns=title)
    for kind in shown_kinds(rows):
        (label, unit) = kind_heading(kind)
        cells = zip(table[kind], table[f"{kind}_from"], strict=True)
        shown[f"{label} ({unit})" if unit else label] = [
            "" if pd.isna(value) else reported(value) + ("" if source == CITED else "*")
            for value, source in cells
        ]
    return shown


def print_known(table: pd.DataFrame) -> None:
    """The record of each host or, if there are many, a line for each phosphor."""
    console = new_console()
    rows = table[table.error == ""]
    if rows.host.nunique() > MAX_RECORDS:
        print_table(_overview(rows))
        print("* is model-labelled, and the rest is cited. Name a host for its citations.")
    else:
        for host, own in rows.groupby("host", sort=False):
            console.print(plain(host, "bold"))
            console.print(indented(_record(own), below=1))
    if len(rows):
        console.print(CAVEAT, style="dim")
    if len(rows) < len(table):
        print_table(table.loc[table.error != "", ["host", "error"]])
