"""The readable answer of `levels` in a terminal."""

import pandas as pd
from rich.table import Table

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.elements import LANTHANIDES
from lumiscout.physics.chemical_shift import RECALLED_5D
from lumiscout.prediction.levels import Levels
from lumiscout.report.terminal.hosts import print_card, print_overview
from lumiscout.report.terminal.tables import indented, new_console
from lumiscout.report.terminal.traps import print_traps
from lumiscout.report.words.as_asked import Row
from lumiscout.report.words.columns import level_columns
from lumiscout.report.words.sentences import bands, crystal_field, scheme_statements, verdict
from lumiscout.report.words.sources import CARD_LEGEND
from lumiscout.report.words.traps import codopant_statements


def _cell(row: Row | None, name: str) -> str:
    if row is None or pd.isna(row[name]):
        return ""
    half = row[f"{name}_high"] - row[name]
    text = f"{row[name]:.2f} ± {half:.2f}" if round(half, 2) else f"{row[name]:.2f}"
    if "5d" in name:
        return text + ("†" if row["ion"] in RECALLED_5D else " ")
    return text + ("*" if row["named"] else " ")


def _zigzags(rows: pd.DataFrame) -> Table:
    ions = {row["ion"]: row for row in rows.to_dict("records")}
    table = Table("eV", box=None, header_style="dim", pad_edge=False)
    parts = [(charge, shell) for charge in ("2+", "3+") for shell in ("4f", "5d")]
    for charge, shell in parts:
        table.add_column(f"Ln{charge} {shell}", justify="right")
    for symbol in LANTHANIDES:
        table.add_row(symbol, *(_cell(ions.get(symbol + q), f"level_{shell}_ev") for q, shell in parts))
    return table


def print_levels(result: Levels, ion: str | None = None, details: bool = False) -> None:
    """Every level of one host, or one line for each of several. Verdicts are for the ions asked about."""
    if result.lists_traps:
        print_traps(result)
        return
    ions = [ACTIVATORS[ion]] if ion else result.asked_ions()
    if len(result.hosts) != 1:
        remark = "Energies against vacuum. --output FILE gives every ion, with its range."
        print_overview(result.hosts, level_columns(result.hosts, () if details else ions), remark)
        return
    console = new_console()
    (row,) = result.hosts.to_dict("records")
    if row["error"]:
        print_card(console, row, {})
    elif own := result.field_ion():
        print_card(console, row, {"": [verdict(row, own), *crystal_field(row, own), *bands(row)]})
        console.print(f"  {CARD_LEGEND}", style="dim")
    else:
        lines = [*scheme_statements(row, ions, details), *codopant_statements(result, 0)]
        print_card(console, row, {"": lines})
        console.print(indented(_zigzags(result.table)))
        console.print(
            "  Energies against vacuum, from U and the redshift; ± carries their ranges.", style="dim"
        )
        console.print(f"  {CARD_LEGEND}", style="dim")
        named = "* Named in the notation. " if result.table.named.any() else ""
        console.print(f"  {named}† With a recalled constant, not checked against print.", style="dim")
