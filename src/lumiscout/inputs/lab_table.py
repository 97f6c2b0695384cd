"""A lab's own table: formulas, one measured quantity, how each sample was made, and which ones failed."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from lumiscout.activators.europium import VALENCE
from lumiscout.activators.quantity import SIGNS_OF_LIGHT, Quantity
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, leading_activator
from lumiscout.chemistry.host_table import read_host_table
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.chemistry.plausibility import refusals
from lumiscout.datasets.atlas.table import DARK
from lumiscout.errors import InputError
from lumiscout.inputs.activators import could_be, may_be_measured
from lumiscout.inputs.columns import Column
from lumiscout.inputs.conditions import CONTENT, read_conditions
from lumiscout.inputs.failures import ONLY, read_failures
from lumiscout.inputs.host_rows import HostRows
from lumiscout.inputs.target_column import advice_on, choose_target
from lumiscout.inputs.uncertain_cells import read_uncertain
from lumiscout.io.tables import Table, TableSource

MAX_ROWS = 250_000
MAX_FORMULAS = 50_000
SKIPPED_COLUMNS = ("line", "input", "error", "failed")
_NO_VALUE = "no value"
_UNDOPED = "it is undoped"
_FOREIGN = "its activator is "
_PAPER_COUNTS = ("eu2_papers", "eu3_papers")

Ions = tuple[Dopant, ...]


@dataclass(frozen=True)
class LabTable:
    """`samples` has the usable rows: line, input, host, key, system, polymorph, imbalance, the conditions,
    and either a `finding` on how the sample failed or its `value`, with `low` and `high`. `own` is false
    for what the literature reports.

    `skipped` has the others: line, input, error, and `failed`, which is false for a row that is merely
    blank or about another activator. `tried` has every host with this `activator`, whatever came of it;
    that is "" if nothing tells. `remarks` say how the table was read.
    """

    name: str
    target: Quantity
    activator: str
    samples: pd.DataFrame
    skipped: pd.DataFrame
    tried: tuple[str, ...]
    remarks: tuple[str, ...]
    advice: str = ""
    """How to name the target, if it may be one of the activator's quantities."""

    @property
    def rows(self) -> pd.DataFrame:
        """The samples that have a value."""
        return self.samples[self.samples.finding == ""].reset_index(drop=True)

    @property
    def failures(self) -> pd.DataFrame:
        return self.samples[self.samples.finding != ""].reset_index(drop=True)

    @property
    def hosts(self) -> pd.DataFrame:
        """One row per host, with the median of its values."""
        columns = dict.fromkeys(["host", "system", "imbalance"], "first") | {"value": "median"}
        return self.rows.groupby("key", sort=False, as_index=False).agg(columns)


class _Values(NamedTuple):
    """A table's target, with the value, low and high of each row, and what its columns were `taken` for."""

    target: Quantity
    ends: np.ndarray
    problems: dict[int, str]
    taken: dict[str, str]
    is_headed: bool


def _valence_shares(table: Table) -> np.ndarray:
    eu2, eu3 = (np.nan_to_num(table.numbers(table.require(name))[0]) for name in _PAPER_COUNTS)
    return np.divide(eu2, eu2 + eu3, out=np.full(len(table), np.nan), where=eu2 + eu3 > 0)


def _check_one_activator(table: Table, target: Quantity, activators: list[Ions]) -> None:
    """A quantity of the user's own does not say whose it is, so its rows must agree on that."""
    named = {str(ions[0]) for ions in activators if ions}
    named -= {ion.rstrip("0123456789+") for ion in named if ion.endswith("+")}
    if len(named) > 1:
        listed = ", ".join(sorted(named)[:6]) + (", …" if len(named) > 6 else "")
        raise InputError(
            f"{table.name} mixes activators ({listed}): keep the rows of one, or name the quantity, "
            f'as in --target "{target.label}=eu2_emission_nm"'
        )


def _whose(rows: HostRows, target: Quantity, is_headed: bool) -> tuple[dict[int, str], dict[int, str]]:
    """By row, why a value is another activator's, and why it cannot be told whose it is.

    `is_headed` says that the column's header names the activator.
    """
    activators = rows.activators
    if target.name not in QUANTITIES:
        _check_one_activator(rows.table, target, activators)
    if not target.activator:
        return {}, {}
    stated, unclear = rows.stated
    foreign = {
        row: f"{_FOREIGN}{ions[0] if ions else 'none'}"
        for row, ions in enumerate(activators)
        if (ions or row in stated) and not any(could_be(ion, target.activator) for ion in ions)
    }
    unclear = dict(unclear)
    above = -1
    emitters = {ions: may_be_measured(ions) for ions in set(activators)}
    for row, ions in enumerate(activators):
        above = row if row in stated else above
        if not ions and above in foreign:  # as a merged cell looks once it is saved as CSV
            unclear.setdefault(row, "its activator is blank, below a row of another: fill it in")
        elif len(emitters[ions]) > 1 and not (is_headed or target.of_lowest_site):
            unclear[row] = f"the light may be of {' or '.join(emitters[ions])}: name the ion in the header"
    return foreign, unclear


def read_lab_table(source: TableSource, target: str | None = None, column: str | None = None) -> LabTable:
    """Read formulas and one numeric target.

    `target` is a column of the table, one of lumiscout's quantities, or "COLUMN=QUANTITY" to say both.
    `column` names the formula column where it cannot be told. Bad rows are listed, not fatal.
    """
    rows = read_lab_rows(source, column)
    try:
        lab = measurements(rows, target)
        if lab.samples.empty:
            line, _, error, _ = lab.skipped.iloc[0]
            remedy = '; name the quantity, as in --target "emission=ce3_emission_nm"'
            where = f"line {line}" if rows.table.lines else f"row {line}"
            raise InputError(
                f"{lab.name} has no usable row; {where}: {error}{remedy if _FOREIGN in error else ''}"
            )
    except InputError as error:
        raise InputError("; ".join([str(error), *rows.table.left_out])) from None
    return lab


def read_lab_rows(source: TableSource, column: str | None = None) -> HostRows:
    rows = HostRows(*read_host_table(source, column, MAX_ROWS))
    if not rows.texts:
        raise InputError(f"{rows.table.name} has no rows")
    if (count := len(set(rows.texts))) > MAX_FORMULAS:
        raise InputError(f"{rows.table.name} has {count:,} formulas, and the limit is {MAX_FORMULAS:,}")
    return rows


def _activator_of(target: Quantity, activators: list[Ions]) -> str:
    """The target's own, or else the only modelled one that the rows name."""
    named = {name for ions in set(activators) for name in may_be_measured(ions) if name in ACTIVATORS}
    return target.activator or target.probe or (named.pop() if len(named) == 1 else "")


def _values(rows: HostRows, target: str | None) -> _Values:
    table = rows.table
    if target in (None, "", VALENCE.name) and all(map(table.find, _PAPER_COUNTS)):
        taken = dict(zip(_PAPER_COUNTS, ("papers on Eu2+", "papers on Eu3+"), strict=True))
        return _Values(VALENCE, np.array([_valence_shares(table)] * 3), {}, taken, is_headed=True)
    chosen, wanted = choose_target(rows, target or "", {ions[0] for ions in rows.activators if ions})
    ends, problems = read_uncertain(table, chosen, wanted)
    if wanted is VALENCE and np.isin(ends[0, np.isfinite(ends[0])], (2, 3)).all():
        ends = np.array([3 - ends[0]] * 3)  # the valence itself
    taken = {chosen.header: wanted.label if wanted.name in QUANTITIES else "target"}
    return _Values(wanted, ends, problems, taken, is_headed=chosen.activator is not None)


def measurements(rows: HostRows, target: str | None) -> LabTable:
    """As `read_lab_table`, but with no usable row it has no samples."""
    table = rows.table
    texts = rows.texts
    hosts = rows.hosts
    ions = balance(rows.hosts.compositions)
    last = np.searchsorted(hosts.source, np.arange(len(texts)), side="right") - 1
    phosphors = [hosts.phosphors.get(row) for row in last.tolist()]
    wanted, ends, problems, taken, is_headed = _values(rows, target)
    values = ends[0]
    activator = _activator_of(wanted, rows.activators)
    findings, worded = read_failures(table, next(iter(taken)), activator if activator in ACTIVATORS else "")
    made = read_conditions(hosts, ACTIVATORS.get(activator) or leading_activator(), table, taken)
    conditions = made.frame.iloc[last].reset_index(drop=True)
    foreign, unclear = _whose(rows, wanted, is_headed)
    for row, finding in findings.items():  # `Eu3+` as the activator, beside `Eu3+ only`
        if foreign.get(row) == _FOREIGN + finding.removesuffix(ONLY):
            del foreign[row]
    if wanted.activator or findings:
        foreign = dict.fromkeys(np.flatnonzero(conditions[CONTENT] == 0).tolist(), _UNDOPED) | foreign
    members = np.bincount(hosts.source)
    refused = refusals(ions) | hosts.errors
    (low, high) = wanted.limits

    def fault(index: int, row: int) -> str:
        if reason := table.problems.get(index) or foreign.get(index) or refused.get(row):
            return reason
        if members[index] > 1:
            return "it stands for several hosts: give the amounts"
        if findings.get(index) == DARK and wanted.kind in SIGNS_OF_LIGHT and values[index] > 0:
            return f"it is called dark, but has the value {values[index]:g}: delete one of the two"
        if index in findings:
            return ""
        if index in problems or np.isnan(values[index]):
            return problems.get(index, _NO_VALUE)
        if not low <= values[index] <= high:
            return f"{values[index]:g} is outside {low:g} to {high:g} {wanted.unit}: is the unit right?"
        return unclear.get(index, "")

    frame = pd.DataFrame(
        {
            "line": list(table.lines) or np.arange(1, len(texts) + 1),
            "input": texts,
            "host": hosts.formulas[last],
            "key": hosts.compositions.keys()[last],
            "system": hosts.compositions.systems()[last],
            "polymorph": [phosphor.polymorph if phosphor else "" for phosphor in phosphors],
            "imbalance": ions.imbalance[last],
            **conditions,
            "own": _PAPER_COUNTS[0] not in taken,
            "finding": [findings.get(index, "") for index in range(len(texts))],
            "error": [fault(index, row) for index, row in enumerate(last.tolist())],
        }
    )
    frame[["value", "low", "high"]] = np.where(frame.finding == "", ends, np.nan).T
    good = frame.error == ""
    frame["failed"] = ~frame.error.isin([_NO_VALUE, *foreign.values()])
    sheets = [headings[0] for headings in table.headings]
    if len(set(sheets)) > 1:
        frame["error"] += [f" (sheet {sheet!r})" for sheet in sheets]
    used = frame[good].drop(columns=["error", "failed"])
    skipped = frame.loc[~good, list(SKIPPED_COLUMNS)]
    is_own = ~np.isin(hosts.source, list(foreign)) & ~np.isin(np.arange(len(hosts)), list(refused))
    uses = dict.fromkeys(worded, "outcome") | taken | made.taken
    advice = advice_on(Column.read(next(iter(taken))), wanted, activator)
    return LabTable(
        table.name,
        wanted,
        activator,
        used.reset_index(drop=True),
        skipped.reset_index(drop=True),
        tuple(dict.fromkeys(hosts.formulas[is_own])),
        rows.remarks(uses, filter(None, [*made.doubts, advice])),
        advice,
    )
