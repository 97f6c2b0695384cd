"""Mined values, papers and disagreements in a terminal, each with its sentence."""

from collections.abc import Callable, Iterable
from typing import Any

import pandas as pd
from rich.console import Console

from lumiscout.io.texts import counted
from lumiscout.report.terminal.tables import MAX_SHOWN_ROWS, indented, new_console, plain
from lumiscout.report.words.mining import AGREED, CHECK_FIRST, amount, label, other_side, phosphor

MAX_FIRST = 10
"""The disagreements that are shown before another result."""


def _quote(console: Console, sentence: str, *source: str) -> None:
    if sentence:
        console.print(indented(plain(f"“{sentence}”"), 4))
    if any(source):
        console.print(indented(plain(", ".join(filter(None, source)), "dim"), 4))


def _more(console: Console, shown: int, rows: int, remedy: str) -> None:
    if rows > shown:
        console.print(plain(f"First {shown} of {rows:,}; {remedy} gives them all."))


def print_disagreements(table: pd.DataFrame, most: int = MAX_SHOWN_ROWS, stderr: bool = False) -> None:
    console = new_console()
    console.stderr = stderr
    if table.empty:
        console.print(AGREED)
        return
    console.print(plain(f"{CHECK_FIRST}: {counted(len(table), 'disagreement')}", "bold yellow"))
    for row in table.head(most).itertuples():
        own = f"{phosphor(row)}, {label(row.quantity)}: {amount(row.value, row.quantity)}"
        console.print(indented(plain(f"{own}, against {other_side(row)}", "bold")))
        _quote(console, row.sentence, row.title, row.document)
        _quote(console, row.other_sentence, row.other_source)
    _more(console, most, len(table), "mine --disagreements --format csv")
    console.print()


def _print_grouped(rows: pd.DataFrame, name: Callable[[Any], str], line: Callable[[Any], str]) -> None:
    console = new_console()
    groups = dict[str, list[Any]]()
    for row in rows.head(MAX_SHOWN_ROWS).itertuples():
        groups.setdefault(name(row), []).append(row)
    for heading, own in groups.items():
        console.print(plain(heading, "bold"))
        for (sentence, title, document), said in _by_sentence(own).items():
            for row in said:
                console.print(indented(plain(line(row))))
            _quote(console, sentence, title, document)
    _more(console, MAX_SHOWN_ROWS, len(rows), "--format csv or --output")


def _by_sentence(rows: Iterable[Any]) -> dict[tuple[str, str, str], list[Any]]:
    groups: dict[tuple[str, str, str], list[Any]] = {}
    for row in rows:
        groups.setdefault((row.sentence, row.title, row.document), []).append(row)
    return groups


def _value_line(row: Any) -> str:
    line = f"{label(row.quantity)}: {amount(row.value, row.quantity)}"
    return f"{line} ({row.note})" if row.note else line


def print_values(values: pd.DataFrame) -> None:
    _print_grouped(values, phosphor, _value_line)


def _paper_line(row: Any) -> str:
    line = row.text if row.as_found == row.host else f"{row.text}, read as {row.as_found}"
    reason = "dark" if row.dark else "no valence is stated"
    return line if row.counted else f"{line}: {reason}, so not counted"


def print_papers(papers: pd.DataFrame) -> None:
    """The rows of `Mined.trace`."""
    _print_grouped(papers, lambda row: f"{row.host}:{row.activator}", _paper_line)
