"""The one prediction path: a batch of hosts in, one table out."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.chemistry.notation.spelling import case_hint
from lumiscout.chemistry.plausibility import refusals
from lumiscout.inputs.given import Given, contradictions
from lumiscout.io.progress import Progress, silent
from lumiscout.io.texts import join_texts
from lumiscout.prediction.asked import asked, named_rows, statement
from lumiscout.prediction.assessment import Assessment, assess
from lumiscout.prediction.lab.results import NOTE
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.stages.words import Columns

BLOCK = 2048
"""Hosts at a time, which keeps the working arrays small."""


def noting(evidence: str, frame: pd.DataFrame) -> pd.DataFrame:
    """The frame, which then tells a report or a figure what evidence made it."""
    if evidence != "all":
        frame.attrs["evidence"] = evidence
    return frame


def evidence_of(frame: pd.DataFrame) -> str:
    return frame.attrs.get("evidence", "all")


def host_errors(hosts: Hosts, ions: Ions) -> dict[int, str]:
    """The reason for each row that gets no numbers."""
    errors = refusals(ions) | hosts.errors
    for row in errors.keys() - hosts.errors.keys():
        if hosts.formulas[row].isupper() and (hint := case_hint(hosts.formulas[row])):
            errors[row] += f"; {hint}"
    return errors


def _texts(length: int, entries: dict[int, str]) -> np.ndarray:
    column = np.full(length, "", dtype=object)
    column[list(entries)] = list(entries.values())
    return column


def _spread(blocks: list[Columns], rows: np.ndarray, length: int) -> Columns:
    """The blocks' columns at full length, empty in the rows that failed."""
    if len(rows) == length:
        return {name: np.concatenate([block[name] for block in blocks]) for name in blocks[0]}
    columns = {}
    for name, first in blocks[0].items():
        empty = {"f": np.nan, "b": False}.get(first.dtype.kind, "")
        columns[name] = np.full(length, empty, dtype=first.dtype if empty != "" else object)
        columns[name][rows] = np.concatenate([block[name] for block in blocks])
    return columns


def predict_hosts(
    hosts: Hosts,
    settings: Settings,
    progress: Progress = silent,
    given: Given | None = None,
    describe: Callable[[Assessment], Columns] = Assessment.columns,
) -> pd.DataFrame:
    """Every column but `input`, one row per host. `given` has a row per host too."""
    ions = balance(hosts.compositions)
    given = given or Given(len(hosts))
    errors = contradictions(given) | host_errors(hosts, ions)
    rows = np.setdiff1d(np.arange(len(hosts)), list(errors), assume_unique=True)
    blocks = []
    named = named_rows(hosts)
    silent_rows = ~np.any(list(named.values()), axis=0)
    asked_about = {ion: own | (silent_rows & (ion in settings.activators)) for ion, own in named.items()}
    settings = settings.including(ion for ion, own in named.items() if own.any())
    for start in range(0, max(len(rows), 1), BLOCK):
        block = rows[start : start + BLOCK]
        assessment = assess(
            ions[block], settings, given.take(block), {ion: own[block] for ion, own in asked_about.items()}
        )
        blocks.append(describe(assessment))
        progress(min(start + BLOCK, len(rows)), len(rows))
    columns = {
        "host": hosts.formulas,
        "activators": hosts.activators,
        "notes": _texts(len(hosts), {}),
        "error": _texts(len(hosts), errors),
    } | _spread(blocks, rows, len(hosts))
    for row, phosphor in hosts.phosphors.items():
        wanted = asked("" if row in errors else hosts.activators[row])
        notes = [wanted.note, *phosphor.notes]
        if phosphor.polymorph:
            notes.append(f"the models cannot tell the {phosphor.polymorph} polymorph from others")
        columns["notes"][row] = "; ".join(filter(None, notes))
        if wanted.unmodelled:
            warnings = statement(wanted.unmodelled), columns["warnings"][row]
            columns["warnings"][row] = "; ".join(filter(None, warnings))
            columns["in_domain"][row] = False
    if NOTE in columns:
        columns["notes"] = join_texts(columns.pop(NOTE), columns["notes"])
    blocks.clear()  # before the frame copies the columns
    return pd.DataFrame(columns)
