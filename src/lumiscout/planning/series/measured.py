"""A user's own measurements on a series, as evidence that outranks what is on record."""

from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.chemistry.host_table import FORMULA_HEADERS, formula_column, host_landmarks
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.datasets.atlas.choosing import phase_names
from lumiscout.datasets.atlas.table import DARK, EMITS, GIVEN, with_quantity
from lumiscout.errors import InputError
from lumiscout.inputs.activators import could_be, may_be_measured
from lumiscout.inputs.failures import read_failures
from lumiscout.inputs.given import impossible_values
from lumiscout.inputs.given_table import given_columns
from lumiscout.inputs.host_rows import HostRows
from lumiscout.inputs.uncertain_cells import read_uncertain
from lumiscout.io.tables import Table, TableSource, read_table
from lumiscout.planning.series.notation import Series
from lumiscout.prediction.table import host_errors

MAX_ROWS = 5000
MAX_HOSTS = 400
SKIPPED_COLUMNS = ["line", "input", "error", "failed"]
_ENDS = ["value", "low", "high"]


@dataclass(frozen=True, eq=False)
class Measured:
    """`results` has a row for each value, with its `low` and `high`, and for each `finding` of a failure.

    `skipped` has the table's rows that are not wholly used; `failed` is false if that is no fault of theirs.
    """

    results: pd.DataFrame = field(default_factory=pd.DataFrame)
    skipped: pd.DataFrame = field(default_factory=lambda: pd.DataFrame(columns=SKIPPED_COLUMNS))
    remarks: tuple[str, ...] = ()

    def as_evidence(self) -> pd.DataFrame:
        """In the atlas's layout. An impure sample, or one of another valence, says nothing of its host."""
        values, dark = (self.results[self.results.finding == finding] for finding in ("", DARK))
        return with_quantity(pd.concat([dark, *(values.assign(value=values[end]) for end in _ENDS)]))


@dataclass(frozen=True, eq=False)
class _Cells:
    """`ends` has each kind of quantity's value, low and high, of shape (3, rows)."""

    ends: dict[str, np.ndarray]
    unread: dict[int, str]
    taken: dict[str, str]
    is_headed: bool
    """Whether every header names the activator."""


def _with_formulas(table: Table, column: str | None, series: Series) -> tuple[Table, str]:
    """A table may give the variables' values in place of formulas, or beside the notation of the series."""
    headers = {name: header for name in series.values if (header := table.find(name))}
    if not set(series.axes) <= set(headers):
        return table, formula_column(table, column)
    column = formula_column(table, column) if column or table.find(*FORMULA_HEADERS) else None
    texts = table.texts(column) if column else [""] * len(table)
    problems = dict(table.problems)
    numbers = {name: table.numbers(header) for name, header in headers.items()}
    for row, text in enumerate(texts):
        values = {name: own[row] for name, (own, _) in numbers.items() if np.isfinite(own[row])}
        if missing := [name for name in series.axes if name not in values]:
            if not text:
                problems.setdefault(row, numbers[missing[0]][1].get(row, f"{missing[0]} has no value"))
        elif not text or any(name in text for name in values):
            texts[row] = series.written(values, text)
    column = column or ", ".join(headers.values())
    frame = table.frame.drop(columns=list(headers.values())).assign(**{column: texts})
    return replace(table, frame=frame, problems=problems), column


def _read_cells(table: Table, activator: Activator) -> _Cells:
    ends = dict[str, np.ndarray]()
    unread = dict[int, str]()
    taken = dict[str, str]()
    is_headed = True
    for column, meanings in given_columns(table)[0].items():
        for quantity in set(meanings) & set(activator.quantities):
            own, problems = read_uncertain(table, column, quantity)
            problems |= impossible_values(quantity, own[0])
            earlier = ends.get(quantity.kind, own)
            for row in np.flatnonzero(np.abs(own[0] - earlier[0]) > 0).tolist():
                problems[row] = f"{column.header} and another column differ in the {quantity.label}"
            ends[quantity.kind] = np.where(np.isnan(own), earlier, own)
            ends[quantity.kind][:, list(problems)] = np.nan
            unread = problems | unread
            is_headed = is_headed and column.activator is not None
            taken[column.header] = quantity.label
    return _Cells(ends, unread, taken, is_headed)


def _faults(rows: HostRows, series: Series) -> dict[int, str]:
    """By row of the table, why it cannot be told which composition it is."""
    hosts = rows.hosts
    faults = dict.fromkeys(
        np.flatnonzero(np.bincount(hosts.source) > 1).tolist(),
        "it stands for several hosts: give the amounts",
    )
    for row, phosphor in hosts.phosphors.items():
        for name in series.axes:
            if name in phosphor.unset:
                faults[int(hosts.source[row])] = f"{name} has no value: give it, or add a column {name}"
    refused = host_errors(hosts, balance(hosts.compositions))
    return faults | {int(hosts.source[row]): error for row, error in refused.items()} | rows.table.problems


def _foreign(rows: HostRows, activator: Activator, is_headed: bool) -> dict[int, str]:
    """By row of the table, why its light may be another ion's. One that names none has the series'."""
    reasons = dict(rows.stated[1])
    for row, ions in enumerate(rows.activators):
        if (ions or row in rows.stated[0]) and not any(could_be(ion, activator.name) for ion in ions):
            reasons[row] = f"its activator is {ions[0] if ions else 'none'}"
        elif len(emitters := may_be_measured(ions)) > 1 and not is_headed:
            reasons[row] = f"the light may be of {' or '.join(emitters)}: name the ion in the header"
    if reasons and not is_headed:
        unnamed = [row for row, ions in enumerate(rows.activators) if not ions]
        if any(rows.activators[row] for row in reasons):
            reasons = dict.fromkeys(unnamed, "it names no activator, in a table that has several") | reasons
    return reasons


def _other_form(phosphor: Phosphor | None, polymorph: str) -> str:
    form = phosphor.polymorph if phosphor else ""
    differs = form and polymorph and phase_names(form) != phase_names(polymorph)
    return f"it is the {form} polymorph" if differs else ""


def _measured(rows: HostRows, series: Series, activator: Activator, polymorph: str) -> Measured:
    table = rows.table
    hosts = rows.hosts
    cells = _read_cells(rows.table, activator)
    findings, worded = read_failures(table, "", activator.name)
    faults = _faults(rows, series)
    foreign = _foreign(rows, activator, cells.is_headed)
    keys = hosts.compositions.keys()
    results = []
    skipped = []
    for row, host in enumerate(np.searchsorted(hosts.source, np.arange(len(table))).tolist()):
        sample = {
            "host": hosts.formulas[host],
            "key": keys[host],
            "citation": f"{table.name}, {table.where(row)}",
        }
        place = table.lines[row] if table.lines else row + 1, rows.texts[row]
        values = {kind: ends[:, row] for kind, ends in cells.ends.items() if np.isfinite(ends[0, row])}
        if row in faults:
            skipped.append((*place, faults[row], True))
        elif reason := foreign.get(row) or _other_form(hosts.phosphors.get(host), polymorph):
            skipped.append((*place, reason, False))
        elif findings.get(row) == DARK and activator.emission.kind in values:
            skipped.append((*place, "it is called dark, but has a peak: delete one of the two", True))
        elif row in findings:
            results.append(sample | {"kind": EMITS, "finding": findings[row]} | dict.fromkeys(_ENDS, np.nan))
        else:
            for kind, ends in values.items():
                results.append(sample | {"kind": kind, "finding": ""} | dict(zip(_ENDS, ends, strict=True)))
            if row in cells.unread or not values:
                skipped.append((*place, cells.unread.get(row, "it has no value"), row in cells.unread))
    return Measured(
        pd.DataFrame(results).assign(activator=activator.name, phase=polymorph, evidence=GIVEN),
        pd.DataFrame(skipped, columns=SKIPPED_COLUMNS).astype({"failed": bool}),
        rows.remarks(dict.fromkeys(worded, "outcome") | cells.taken),
    )


def read_measured(
    source: TableSource | None, column: str | None, series: Series, activator: Activator, polymorph: str
) -> Measured:
    """Any of the activator's quantities, from a table with formulas or with the values of the variables."""
    if source is None:
        return Measured()
    table = read_table(source, host_landmarks(column, *series.axes), MAX_ROWS)
    if not len(table):
        raise InputError(f"{table.name} has no rows")
    own = _measured(HostRows(*_with_formulas(table, column, series)), series, activator, polymorph)
    if own.results.empty:
        raise InputError(
            f"{table.name} has no usable value of {activator.name}, in a column such as 'peak (nm)'; "
            f"{table.where(0)}: {own.skipped.error[0]}"
        )
    if (count := own.results.key.nunique()) > MAX_HOSTS:
        raise InputError(f"{table.name} has {count:,} hosts, and sweep takes {MAX_HOSTS}: use train")
    return own
