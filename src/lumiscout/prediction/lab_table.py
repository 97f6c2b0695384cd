"""A lab's own table of formulas and one measured quantity."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import parse_batch
from lumiscout.chemistry.host_table import read_host_table
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.plausibility import refusals
from lumiscout.datasets.targets import TARGETS, Target
from lumiscout.errors import InputError
from lumiscout.io.cells import header_key, header_unit
from lumiscout.io.tables import Table, TableSource
from lumiscout.physics.units import convert_photon, photon_unit
from lumiscout.prediction.activator_column import ACTIVATORS, other_activators, stated_activators

_BOOKKEEPING = re.compile(r"(index|idx|id|no|nr|number|tag|year|row|sample|batch|unnamed\d*|column1|.*id)?")
_EMISSION = re.compile(
    r"(peak)?(emission|peak|wavelength|λem|lambdaem|λmax|em)"
    r"(peak|max|maximum|wavelength|energy)*"
)
_NO_VALUE = "no value"
SKIPPED_COLUMNS = ("line", "input", "error", "failed")
_PHOTON_UNITS = ("nm", "ev", "cm-1", "um", "μm")


@dataclass(frozen=True)
class LabTable:
    """`rows` has the usable rows: line, input, host, key, system, imbalance, value (in the target's unit).

    `skipped` has the others: line, input, error, and `failed`, which is false for a row that is merely
    blank or about another activator.
    """

    name: str
    target: Target
    rows: pd.DataFrame
    skipped: pd.DataFrame

    @property
    def hosts(self) -> pd.DataFrame:
        """One row per host, with the median of its values."""
        columns = dict.fromkeys(["host", "system", "imbalance"], "first") | {"value": "median"}
        return self.rows.groupby("key", sort=False, as_index=False).agg(columns)


def _named_target(header: str) -> Target | None:
    key = header_key(header).removeprefix("measured")
    return next((t for t in TARGETS.values() if key in map(header_key, (t.name, *t.aliases))), None)


def _value_column(table: Table, formulas: str, wanted: Target | None) -> str:
    others = [name for name in table.frame.columns if name != formulas]
    named = [name for name in others if (found := _named_target(name)) and wanted in (None, found)]
    if wanted is None or (wanted.name.endswith("emission_nm") and not named):
        named = [name for name in others if _EMISSION.fullmatch(header_key(name))] or named
    numeric = [
        name
        for name in others
        if not _BOOKKEEPING.fullmatch(header_key(name)) and np.isfinite(table.numbers(name)[0]).mean() > 0.3
    ]
    candidates = named or numeric
    if len(candidates) == 1:
        return candidates[0]
    if candidates:
        raise InputError(
            f"{table.name} has several numeric columns ({', '.join(candidates)}): pick one with --target"
        )
    problem = next((text for name in others for text in table.numbers(name)[1].values()), "")
    raise InputError(f"{table.name} has no column of measured numbers beside the formulas. {problem}".strip())


def _target_of(header: str, activators: set[str]) -> Target:
    """What a column holds. A bare "emission" is Eu2+'s, unless the rows name only other activators."""
    if known := _named_target(header):
        return known
    if _EMISSION.fullmatch(header_key(header)):
        for prefix, spellings in ACTIVATORS.items():
            if not activators or activators & spellings:
                return TARGETS[f"{prefix}_emission_nm"]
    unit = header_unit(header) or ""
    name = re.sub(r"\W+", "_", header.lower()).strip("_") or "value"
    return Target(name, header, {"ev": "eV", "k": "K", "°c": "°C"}.get(unit, unit))


def _in_target_unit(values: np.ndarray, header: str, target: Target) -> np.ndarray:
    unit = header_unit(header)
    if target.photon and np.isfinite(values).any():
        return convert_photon(values, photon_unit(values, unit), target.unit)
    if target.unit == "K" and unit in ("°c", "degc"):
        return values + 273.15
    if target.name in TARGETS and unit in _PHOTON_UNITS and unit != target.unit.lower():
        raise InputError(f"the column {header!r} is in {unit}, but the {target.label} is in {target.unit}")
    if target.name == "eu2_probability" and np.isin(values[np.isfinite(values)], (2, 3)).all():
        return 3 - values  # the valence itself
    return values / 100 if unit == "%" and target.name in TARGETS else values


def _valence_shares(table: Table) -> np.ndarray | None:
    """The Eu2+ share of papers, if this is a table from `mine`."""
    columns = table.find("eu2_papers"), table.find("eu3_papers")
    if columns[0] is None or columns[1] is None:
        return None
    eu2, eu3 = (np.nan_to_num(table.numbers(column)[0]) for column in columns if column)
    return np.divide(eu2, eu2 + eu3, out=np.full(len(table), np.nan), where=eu2 + eu3 > 0)


def _measurements(
    table: Table, formulas: str, target: str, activators: set[str]
) -> tuple[Target, np.ndarray, dict[int, str]]:
    """The target, its values in its own unit, and the reason for each cell that is no number."""
    header, _, quantity = target.partition("=")
    if quantity and quantity not in TARGETS:
        raise InputError(f"there is no quantity {quantity!r}: choose from {', '.join(TARGETS)}")
    wanted, valence = TARGETS.get(quantity or header), TARGETS["eu2_probability"]
    if (not target or wanted is valence) and (shares := _valence_shares(table)) is not None:
        return valence, shares, {}
    if header and (quantity or not wanted):
        column = table.require(header)
    else:
        column = table.find(header or "target") or _value_column(table, formulas, wanted)
    wanted = wanted or _target_of(column, activators)
    values, problems = table.numbers(column)
    return wanted, _in_target_unit(values, column, wanted), problems


def read_lab_table(source: TableSource, target: str | None = None, column: str | None = None) -> LabTable:
    """Read formulas and one numeric target.

    `target` is a column of the table, one of lumiscout's quantities, or "COLUMN=QUANTITY" to say both.
    `column` names the formula column where it cannot be told. Bad rows are listed, not fatal.
    """
    table, formulas = read_host_table(source, column)
    texts = table.texts(formulas)
    batch = parse_batch(texts)
    ions = balance(batch.compositions)
    last = np.searchsorted(batch.source, np.arange(len(texts)), side="right") - 1
    activators = [
        [stated]
        if stated
        else [str(a) for a in batch.phosphors[row].activators]
        if row in batch.phosphors
        else []
        for row, stated in zip(last.tolist(), stated_activators(table), strict=True)
    ]
    wanted, values, problems = _measurements(
        table, formulas, target or "", {ions[0] for ions in activators if ions}
    )
    others = other_activators(table.name, activators, wanted)
    members, refused, (low, high) = np.bincount(batch.source), refusals(ions) | batch.errors, wanted.limits

    def fault(index: int, row: int) -> str:
        if (
            reason := table.problems.get(index)
            or others.get(index)
            or refused.get(row)
            or problems.get(index)
        ):
            return reason
        if members[index] > 1:
            return "it stands for several hosts: give the amounts"
        if np.isnan(values[index]):
            return _NO_VALUE
        if not low <= values[index] <= high:
            return f"{values[index]:g} is outside {low:g} to {high:g} {wanted.unit}: is the unit right?"
        return ""

    frame = pd.DataFrame(
        {
            "line": list(table.lines) or np.arange(1, len(texts) + 1),
            "input": texts,
            "host": batch.formulas[last],
            "key": batch.compositions.keys()[last],
            "system": batch.compositions.systems()[last],
            "imbalance": ions.imbalance[last],
            "value": values,
            "error": [fault(index, row) for index, row in enumerate(last.tolist())],
        }
    )
    good = frame.error == ""
    if not good.any():
        remedy = '; name the quantity, as in --target "emission=ce3_emission_nm"' * (0 in others)
        raise InputError(f"{table.name} has no usable row; {table.where(0)}: {frame.error[0]}{remedy}")
    frame["failed"] = ~frame.error.isin([_NO_VALUE, *others.values()])
    rows, skipped = frame[good].drop(columns=["error", "failed"]), frame.loc[~good, list(SKIPPED_COLUMNS)]
    return LabTable(table.name, wanted, rows.reset_index(drop=True), skipped.reset_index(drop=True))
