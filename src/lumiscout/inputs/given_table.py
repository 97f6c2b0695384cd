"""Finding given values in a user's table, and telling them from lumiscout's own earlier estimates."""

import re
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from lumiscout.activators.host import PBE_GAP
from lumiscout.activators.quantity import Quantity
from lumiscout.activators.registry import QUANTITIES, givable
from lumiscout.inputs.activators import may_be_measured
from lumiscout.inputs.columns import Column, is_output, read_column, users_columns
from lumiscout.inputs.given import Given, impossible_values
from lumiscout.inputs.host_rows import HostRows
from lumiscout.inputs.uncertain_cells import peaks_beside
from lumiscout.io.headers import header_key
from lumiscout.io.tables import Table

MODEL_COLUMNS = {"u_ev", "ce3_5d1_ev", "pbe_gap_ev", "density_g_cm3", "vbm_ev", "cbm_ev"}
AGREEMENT, OPTICAL_AGREEMENT = 0.05, 0.005
"""Two columns of one quantity may differ by this much, or for an activator's light by this share."""
_SOME_GAP = Quantity(
    "band_gap", "gap", "eV", aliases=("gap", "eg", "e gap", "optical gap", "optical band gap")
)
_SOME_EX = Quantity("e_ex", "E_ex", "eV")
_DOUBTS = {
    _SOME_GAP: "a computed gap and an optical one differ by several eV: call it pbe_gap_ev or exciton_ev",
    _SOME_EX: "it may be an excitation band or the host's exciton: call it exciton_ev if it is that",
}
_DATABASE = {
    *("materialid", "materialsid", "taskid", "mpid", "formulapretty", "prettyformula"),
    *("eabovehull", "energyabovehull", "formationenergyperatom", "deltae", "auid"),
}
_ON_RECORD = "from the (?:cited|model-labelled)"
_ESTIMATED = {
    "vbm_ev": re.compile(f"^estimated|^valence band (?:estimated|{_ON_RECORD})"),
    "cbm_ev": re.compile(f"^estimated|conduction band (?:estimated|{_ON_RECORD})"),
}


@dataclass(frozen=True, eq=False)
class TableValues:
    """`problems` holds the rows with a cell that cannot be read, and `doubts` go for every row."""

    given: Given
    problems: dict[int, str]
    doubts: list[str]
    notes: dict[int, list[str]]
    """By row, why a cell about an activator's light is not used. Such a cell does not fail its row."""
    labels: dict[str, str]
    """What each column that was used was taken for."""
    unowned: list[str]
    """The columns that are not used because nothing says whose light they describe."""

    @property
    def passed_over(self) -> list[str]:
        return [
            *self.doubts,
            *(f"column {name!r} is not used, as no row names its activator" for name in self.unowned),
        ]


def given_columns(table: Table) -> tuple[dict[Column, list[Quantity]], list[str]]:
    """What each column of given values may hold, and why a doubtful one is not used."""
    headers = list(table.frame.columns)
    output = is_output(table)
    results = {name for name, quantity in QUANTITIES.items() if quantity.model or quantity.tabled} | set(
        _ESTIMATED
    )
    meanings = {
        column: found
        for column in users_columns(table)
        if (found := column.quantities([*givable().values(), *_DOUBTS]))
        and not (output and column.header in results)
    }
    gaps = [column for column, found in meanings.items() if _SOME_GAP in found]
    named = {found[0].name for found in meanings.values()}
    if {"pbe_gap_ev", "exciton_ev"} & named or "functional" in headers:
        meanings = {column: found for column, found in meanings.items() if column not in gaps}
    elif not _DATABASE.isdisjoint(map(header_key, headers)):
        meanings |= {column: [PBE_GAP] for column in gaps if column.keys[-1].startswith("bandgap")}
    doubtful = {column: _DOUBTS[found[-1]] for column, found in meanings.items() if found[-1] in _DOUBTS}
    doubts = [f"column {column.header!r} is not used, as {doubt}" for column, doubt in doubtful.items()]
    return {column: found for column, found in meanings.items() if column not in doubtful}, doubts


def _is_optical(target: Quantity) -> bool:
    """Of an activator's light, and no parameter of the level scheme."""
    return bool(target.activator) and not target.of_lowest_site


def _own_rows(rows: HostRows, column: Column, target: Quantity) -> np.ndarray:
    """The rows whose cell is this quantity: unless the header names the ion, those that name it alone."""
    if column.activator or not _is_optical(target):
        return np.ones(len(rows.table), dtype=bool)
    emitters = {ions: may_be_measured(ions) for ions in set(rows.activators)}
    return np.array([emitters[ions] == [target.activator] for ions in rows.activators], dtype=bool)


def _differ(values: np.ndarray, others: np.ndarray, target: Quantity) -> np.ndarray:
    if target is PBE_GAP:  # computed gaps do differ
        return np.zeros(len(values), dtype=bool)
    return np.abs(values - others) > (
        OPTICAL_AGREEMENT * np.abs(others) if _is_optical(target) else AGREEMENT
    )


def read_given(rows: HostRows) -> TableValues:
    """The values that a table gives for each of its rows."""
    table = rows.table
    (meanings, doubts) = given_columns(rows.table)
    given = Given(len(table))
    labels = dict[str, str]()
    disputed = dict[str, np.ndarray]()
    problems = dict[int, str]()
    notes = dict[int, list[str]]()
    for column, target in ((column, target) for column, found in meanings.items() for target in found):
        own = _own_rows(rows, column, target)
        name = target.name
        header = column.header
        if not own.any():
            continue
        values, unread = read_column(table, column, target, peaks_beside(table, target))
        values[~own] = np.nan
        if name in _ESTIMATED and (said := header.replace(name, "edges_from")) in set(table.frame) - {header}:
            values[pd.Series(table.texts(said)).str.contains(_ESTIMATED[name])] = np.nan
        differ = _differ(values, given[name], target)
        for row in np.flatnonzero(differ).tolist():
            unread[row] = f"contradictory values: {header} and another column differ in the {target.label}"
        if _is_optical(target):
            unread |= impossible_values(target, values)
            for row in filter(own.__getitem__, unread):
                notes.setdefault(row, []).append(f"{unread[row]}; it is not used")
                values[row] = np.nan
            disputed[name] = differ | disputed.get(name, False)
        else:
            problems = unread | problems
        given = given.filled({name: values})
        labels[header] = f"{labels[header]} or {target.label}" if header in labels else target.label
    agreed = {name: np.where(differ, np.nan, given[name]) for name, differ in disputed.items()}
    given = replace(given, values={**given.values, **agreed})
    unowned = [column.header for column in meanings if column.header not in labels]
    origin = "given_edges_from" if is_output(table) else "edges_from"
    if origin in table.frame:
        given = replace(given, origins=np.array(table.texts(origin), dtype=object))
    return TableValues(given, problems, doubts, notes, labels, unowned)
