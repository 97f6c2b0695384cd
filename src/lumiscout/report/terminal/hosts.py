"""The readable answer of `predict` in a terminal."""

from collections.abc import Mapping

import pandas as pd
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from lumiscout.activators.quantity import EMISSION, SECOND_BAND
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.datasets.atlas.choosing import phase_names
from lumiscout.datasets.atlas.table import CITED
from lumiscout.prediction.known import known
from lumiscout.prediction.table import evidence_of
from lumiscout.report.terminal.tables import (
    MAX_SHOWN_ROWS,
    indented,
    new_console,
    plain,
    print_table,
    signs_legend,
    with_sources,
)
from lumiscout.report.words.as_asked import (
    Row,
    as_asked,
    leading_statements,
    other_activators,
    remarks,
    shown_activators,
    with_polymorph,
)
from lumiscout.report.words.at_a_glance import citations, glance
from lumiscout.report.words.columns import (
    added_columns,
    capital,
    host_columns,
    own_targets,
    site_columns,
    spelt_out,
    title,
)
from lumiscout.report.words.sentences import Statement, added, in_the_lab, stated, statements
from lumiscout.report.words.sources import CARD_LEGEND
from lumiscout.report.words.wording import worded

MAX_CARDS = 12
_LEFT_OUT = "Main columns only, with no peak where no band is expected; --output FILE gives them all."
_MORE = "--details gives every value."


def _also_on_record(row: Row, evidence: str) -> list[str]:
    """The peaks that the card has no line for: second bands, and those of other polymorphs and ions."""
    rows = known(row["host"], quantity=[EMISSION.kind, SECOND_BAND.kind], evidence=evidence)
    if row["statement"]:
        rows = rows[~rows.activator.isin(ACTIVATORS)]
    own_form = phase_names(with_polymorph("", row["input"]).removesuffix("-"))[0]
    found = dict[str, str]()
    shown = [] if row["statement"] else [ion.name for ion in (*shown_activators(row), *other_activators(row))]
    for line in sorted(rows.itertuples(), key=lambda line: line.evidence != CITED):
        is_second = line.quantity == SECOND_BAND.kind
        if (
            is_second
            or line.activator not in shown
            or (line.phase and own_form not in phase_names(line.phase))
        ):
            what = " ".join(
                filter(None, [line.phase, line.activator, SECOND_BAND.label if is_second else ""])
            )
            found.setdefault(what, f"{what} {line.value:.0f} nm ({line.evidence})")
    return ["; ".join([*found.values(), f"more with `lumiscout known {row['host']}`"])] if found else []


def _table(lines: list[Statement], has_colours: bool) -> Table:
    table = Table.grid("", Column(overflow="fold"), padding=(0, 2))
    for line in lines:
        text = plain(line.text)
        if line.swatch and has_colours:
            text.append(" ██", line.swatch)
        if aside := "; ".join(filter(None, [line.source, line.range])):
            text.append(f" ({aside})", "dim")
        table.add_row(plain(line.label), text)
    return table


def print_card(
    console: Console,
    row: Row,
    blocks: Mapping[str, list[Statement]],
    more: Mapping[str, list[str]] | None = None,
) -> None:
    """A host's statements under their headings, if any; then its notes, its warnings and `more`."""
    name = plain(row["host"] or row["input"], "bold")
    if row["host"] and row["host"] != row["input"]:
        name += Text("  from ", "dim") + plain(row["input"], "dim")
    console.print(name)
    said = {**row, **remarks(row)}
    if said["statement"]:
        console.print(indented(plain(f"{said['statement']}.", "bold yellow")))
    if warning := in_the_lab(row):
        console.print(indented(plain(f"{capital(warning)}.", "bold yellow")))
    for heading, lines in blocks.items():
        if heading:
            console.print(indented(plain(heading, "bold")))
        if lines:
            console.print(indented(_table(lines, bool(console.color_system)), 4 if heading else 2))
    footer = Table.grid("", Column(overflow="fold"), padding=(0, 2))
    for label, texts, style in (
        ("No result", [said["error"]], "red"),
        ("Read as", [said["notes"]], ""),
        ("Given", [said["given"]], ""),
        ("Out of domain", [worded(said["warnings"])], "yellow"),
        *((label, texts, "dim") for label, texts in (more or {}).items()),
    ):
        if any(texts):
            footer.add_row(plain(label, style), Text("\n").join(plain(text, style) for text in texts))
    if footer.row_count:
        console.print(indented(footer))
    console.print()


def _print_briefly(console: Console, row: Row, own: list[str]) -> None:
    """`own` are the columns that the user's models fill."""
    glances = {f"With {ion.name}": glance(row, ion) for ion in shown_activators(row)}
    shown = [name for seen in glances.values() for name in seen.columns]
    learned = [name for name in own if name in QUANTITIES and name not in shown and pd.notna(row[name])]
    extra = [*added(row), *(stated(row, QUANTITIES[name]) for name in learned)]
    blocks = {heading: seen.lines for heading, seen in glances.items()} | {"": extra}
    print_card(console, row, blocks, {"Sources": citations(row, shown)})


def _print_fully(console: Console, row: Row, evidence: str) -> None:
    lines = statements(row)
    said = {**row, **remarks(row)}
    more = {
        "Also on record": _also_on_record(said, evidence) if evidence != "none" else [],
        "Similar, cited": [] if said["statement"] else [row["similar_hosts"]],
        "Sources": citations(row, [line.column for line in lines]),
    }
    print_card(console, row, {"": lines}, more)


def _print_rows(frame: pd.DataFrame, columns: list[str]) -> str:
    """It returns the legend."""
    targets = own_targets(map(str, frame))
    shown = as_asked(frame.head(MAX_SHOWN_ROWS))
    digits = {
        name: QUANTITIES[name].digits if name in QUANTITIES else 2 for name in columns if name not in targets
    }
    cells = with_sources(shown.round(digits), columns)
    for name in columns:
        if name.endswith("verdict") or name == "warnings":
            cells[name] = cells[name].map(worded if name == "warnings" else spelt_out, na_action="ignore")
    print_table(cells.rename(columns=lambda name: name if name in targets else title(name)), total=len(frame))
    return signs_legend(shown, columns)


def print_sites(frame: pd.DataFrame) -> None:
    print(_print_rows(frame, ["host", *site_columns(frame)]), _LEFT_OUT)


def print_overview(frame: pd.DataFrame, columns: list[str], remark: str) -> None:
    for line in leading_statements(frame):
        print(f"{line}.")
    print(_print_rows(frame, columns), remark)


def print_predictions(frame: pd.DataFrame, details: bool = False) -> None:
    """A few lines for each host, or one if there are many. With `details`, each host's full card."""
    if len(frame) > (MAX_SHOWN_ROWS if details else MAX_CARDS):
        print_overview(frame, [*host_columns(frame), "error"], _LEFT_OUT)
        return
    console = new_console()
    own = added_columns(frame)
    for row in frame.to_dict("records"):
        if row["error"]:
            print_card(console, row, {})
        elif details or not shown_activators(row):
            _print_fully(console, row, evidence_of(frame))
        else:
            _print_briefly(console, row, own)
    if (frame.error == "").any():
        console.print(CARD_LEGEND if details else f"{CARD_LEGEND} {_MORE}", style="dim")
