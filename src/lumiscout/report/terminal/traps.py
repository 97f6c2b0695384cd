"""The readable answer of `levels --traps` in a terminal."""

import pandas as pd
from rich.table import Table

from lumiscout.prediction.levels import Levels
from lumiscout.report.terminal.hosts import MAX_CARDS, print_card
from lumiscout.report.terminal.tables import indented, new_console, plain, print_table
from lumiscout.report.words.as_asked import Row
from lumiscout.report.words.columns import title
from lumiscout.report.words.sentences import scheme
from lumiscout.report.words.sources import CARD_LEGEND
from lumiscout.report.words.traps import CAVEAT, traps_of

_HEADINGS = (
    "Ion",
    "Traps",
    "Depth (eV)",
    "Range",
    "Glow peak (K)",
    "Range",
    "At this depth",
    "Also traps",
)
_NUMBERS = ("Depth (eV)", "Glow peak (K)")


def _with_range(row: Row, name: str, digits: int) -> tuple[str, str]:
    if pd.isna(row[name]):
        return "", ""
    value, low, high = (
        f"{round(row[name + end], digits):z.{max(digits, 0)}f}" for end in ("", "_low", "_high")
    )
    return value, "" if low == high else f"{low} to {high}"


def _table(traps: pd.DataFrame) -> Table:
    table = Table(box=None, header_style="dim", pad_edge=False)
    for heading in _HEADINGS:
        table.add_column(heading, justify="right" if heading in _NUMBERS else "left")
    for row in traps.to_dict("records"):
        other = f"{row['other_carrier']}, {row['other_depth_ev']:.2f} eV" if row["other_carrier"] else ""
        table.add_row(
            f"{row['ion']} *" if row["named"] else row["ion"],
            row["carrier"],
            *_with_range(row, "trap_depth_ev", 2),
            *_with_range(row, "glow_peak_k", -1),
            row["release"],
            other,
            style="bold" if row["named"] else "",
        )
    return table


def print_traps(result: Levels) -> None:
    """A table for each of a few hosts, or one long table."""
    console = new_console()
    if len(result.hosts) > MAX_CARDS:
        columns = ["host", "ion", "named", "carrier", "trap_depth_ev", "glow_peak_k", "release", "error"]
        print_table(
            result.traps[columns].round({"trap_depth_ev": 2, "glow_peak_k": -1}).rename(columns=title)
        )
    else:
        for place, row in enumerate(result.hosts.to_dict("records")):
            print_card(console, row, {} if row["error"] else {"": scheme(row)})
            if not row["error"]:
                console.print(indented(_table(traps_of(result, place)), below=1))
    named = "* Named in the notation. " if len(result.hosts) <= MAX_CARDS and result.traps.named.any() else ""
    console.print(indented(plain(f"{named}{CARD_LEGEND} {CAVEAT}", "dim")))
