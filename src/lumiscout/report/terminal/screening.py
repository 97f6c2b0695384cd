"""The readable answer of `screen` in a terminal."""

from collections.abc import Callable
from typing import Any

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lumiscout.activators.quantity import EMISSION, Quantity
from lumiscout.report.terminal.tables import (
    MAX_SHOWN_ROWS,
    indented,
    new_console,
    plain,
    print_table,
    signs,
    signs_legend,
)
from lumiscout.report.words.columns import capital, heading, ranking_columns, spelt_out, title
from lumiscout.report.words.shortlist import Shortlist, shortlist_of
from lumiscout.screening.pipeline import Screening
from lumiscout.screening.runs import StoredRun
from lumiscout.screening.step4_describe import percent

MAX_STORED_SHOWN = 30
MAX_FAILED_SHOWN = 10
MAX_LEFT_OUT_SHOWN = 50
_EXAMPLES_WIDTH = 44
_PIPE_WIDTH = 200
_WRITERS: dict[str, Callable[[Any], str]] = {
    "score": "{:.2g}".format,
    "probability": percent,
    "forming_chance": percent,
    "verdict": spelt_out,
}
_WHEN_NARROW = ("novelty", "doubt", "score", "forming_chance")
"""The columns that give way, in this order, in a terminal that is too narrow for all."""


def funnel_text(result: Screening | StoredRun) -> str:
    """What each criterion removed. Those that removed none are left out."""
    steps = result.funnel[result.funnel.removed > 0]
    labels = [result.removal(label) for label in steps.criterion]
    width = max(map(len, [*labels, "Removed as"]))
    lines = [f"{'Removed as':<{width}} {'hosts':>11} {'left':>11}  such as"] if len(steps) else []
    for label, step in zip(labels, steps.itertuples(), strict=True):
        shown = plain(step.examples).plain
        shown = shown if len(shown) <= _EXAMPLES_WIDTH else shown[:_EXAMPLES_WIDTH].rsplit(", ", 1)[0]
        lines.append(f"{label:<{width}} {step.removed:>11,} {step.left:>11,}  {shown}")
    return "\n".join([*lines, result.summary()])


def _values(rows: pd.DataFrame, quantity: Quantity) -> list[str]:
    """Each with the sign of its source; a predicted peak has its interval."""
    name = quantity.name
    cells = []
    for row, sign in zip(rows.to_dict("records"), signs(rows, name), strict=True):
        cell = "" if pd.isna(row[name]) else f"{row[name]:,.{quantity.digits}f}{sign}"
        if cell and quantity is EMISSION and not sign:
            cell += f" ({row[f'{name}_low']:.0f}–{row[f'{name}_high']:.0f})"
        cells.append(cell)
    return cells


def _cells(listed: Shortlist, rows: pd.DataFrame) -> dict[str, list[str]]:
    cells = {name: list(map(_WRITERS.get(name, str), rows[name])) for name in listed.columns}
    cells |= {quantity.name: _values(rows, quantity) for quantity in listed.quantities}
    return {name: texts for name, texts in cells.items() if any(texts)}


def _table(listed: Shortlist, cells: dict[str, list[str]]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, padding=(0, 1, 0, 0))
    for name in cells:
        label, unit = ("#", "") if name == "rank" else listed.headings.get(name) or heading(name)
        words = label.split() if unit else [label]
        table.add_column("\n".join([*words, f"({unit})"] if unit else words), overflow="fold")
    for row in zip(*cells.values(), strict=True):
        table.add_row(*map(plain, row))
    return table


def _fitted(console: Console, listed: Shortlist, cells: dict[str, list[str]]) -> Table:
    unbounded = console.options.update_width(_PIPE_WIDTH)
    for name in _WHEN_NARROW:
        if console.measure(_table(listed, cells), options=unbounded).maximum > console.width:
            cells = {other: texts for other, texts in cells.items() if other != name}
    return _table(listed, cells)


def _print_reasons(console: Console, row: dict) -> None:
    structure = row["structure_type"]
    named = f"({structure} type)" if structure.lower() not in f"{row['origin']} {row['host']}".lower() else ""
    source = " ".join(filter(None, [row["origin"], named, str(row.get("material_id") or "")]))
    source = row["input"] if row["input"] != row["host"] else source
    name = plain(f"{row['rank']:>2}. {row['host']}:{row['activator']}", "bold")
    console.print(Text("  ").join([name, plain(source, "dim")]))
    lines = Table.grid(Column(style="dim"), Column(overflow="fold"), padding=(0, 2))
    for label, texts in (
        ("Reasons", row["reasons"].split("; ")),
        ("Nearest known", [row["similar_hosts"]]),
        ("Competing phases", [row["competing_phases"]]),
        ("Near-copies", [row["near_copies"]]),
    ):
        if any(texts):
            lines.add_row(label, Text("\n").join(map(plain, texts)))
    console.print(indented(lines, 4))


def print_shortlist(shortlist: pd.DataFrame, details: bool, is_batch: bool = False) -> None:
    """One table, what to heed in it and, with `details`, the reasons for each host."""
    if shortlist.empty:
        return
    listed = shortlist_of(shortlist, is_batch)
    console = new_console(_PIPE_WIDTH)
    rows = listed.frame.head(MAX_SHOWN_ROWS)
    console.print(_fitted(console, listed, _cells(listed, rows)))
    console = new_console()
    cautions = rows.assign(caution=rows.caution.str.split("; ")).explode("caution")
    for caution, own in cautions[cautions.caution != ""].groupby("caution", sort=False):
        console.print(plain(f"{capital(str(caution))}: {', '.join(own.host)}.", "yellow"))
    if len(rows) < len(shortlist):
        console.print(f"The first {len(rows)} of {len(shortlist):,}; --output FILE gives them all.")
    legend = [signs_legend(rows, [q.name for q in listed.quantities]), "Brackets hold 90% intervals."]
    legend += [listed.legend] if details else [listed.legend, "--details gives the reasons."]
    console.print(plain(" ".join(legend), "dim"))
    for row in rows.to_dict("records") if details else ():
        _print_reasons(console, row)


def print_screening(result: Screening | StoredRun, details: bool = False) -> None:
    """The shortlist, and then the rows that were left out or failed."""
    if isinstance(result, StoredRun):
        ranking = result.shortlist.head(MAX_STORED_SHOWN)
        print_table(ranking[ranking_columns(ranking)].rename(columns=title))
        if len(result.shortlist) > MAX_STORED_SHOWN:
            print(f"The first {MAX_STORED_SHOWN} only; --output FILE gives them all.")
    else:
        print_shortlist(result.shortlist, details)
    if len(result.left_out):
        shown = result.left_out[["input", "left_out"]].head(MAX_LEFT_OUT_SHOWN)
        name = f"Rows left out ({len(shown)} of {len(result.left_out):,})"
        print_table(shown.set_axis(["Input", "Reason"], axis=1), name)
    print_failed(result)


def print_failed(result: Screening | StoredRun) -> None:
    if result.n_failed:
        name = f"Rows that failed ({min(result.n_failed, MAX_FAILED_SHOWN)} of {result.n_failed:,})"
        print_table(result.failed[["input", "error"]].head(MAX_FAILED_SHOWN).rename(columns=title), name)
