"""Finding given values in a user's table, and telling them from lumiscout's own earlier estimates."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lumiscout.datasets.targets import Target
from lumiscout.io.cells import header_key, header_unit
from lumiscout.io.tables import Table
from lumiscout.prediction.given import QUANTITIES, Given, in_own_unit, read_value

_MARKS_OF_OUTPUT = {"in_domain", "ce3_verdict", "eu2_verdict", "ce3_5d_below_cbm_ev", "level_4f_ev"}
MODEL_COLUMNS = {"u_ev", "ce3_5d1_ev", "pbe_gap_ev", "density_g_cm3", "vbm_ev", "cbm_ev"}
_NAMES = {header_key(alias): name for name, target in QUANTITIES.items() for alias in (name, *target.aliases)}
_BARE_GAP = {"bandgap", "gap", "eg", "egap", "bandgapenergy", "opticalgap", "opticalbandgap"}
_DATABASE = {
    *("materialid", "materialsid", "taskid", "mpid", "formulapretty", "prettyformula"),
    *("eabovehull", "energyabovehull", "formationenergyperatom", "deltae", "auid"),
}
_ESTIMATED = {
    "vbm_ev": re.compile("^estimated|^valence band estimated"),
    "cbm_ev": re.compile("^estimated|conduction band estimated"),
}


@dataclass(frozen=True, eq=False)
class TableValues:
    """`problems` holds the rows with a cell that cannot be read, and `note` goes for every row."""

    given: Given
    problems: dict[int, str]
    note: str
    columns: tuple[str, ...]


def _is_output(table: Table) -> bool:
    """Whether lumiscout wrote the table, so that the columns with its own names hold estimates."""
    return not _MARKS_OF_OUTPUT.isdisjoint(table.frame.columns)


def _key(column: str) -> str:
    """A header without `given_` in front, and without a bare "eV" or the year of a database's release."""
    return re.sub(r"^(?:given)+|(?<=[a-z])(?:20\d\d|ev)$", "", header_key(column))


def _read(table: Table, column: str, target: Target) -> tuple[np.ndarray, dict[int, str]]:
    """A column in the target's unit, whatever the header or a cell has, and the reason for each bad cell."""
    (values, unread), unit = table.numbers(column), header_unit(column)
    problems = {}
    try:
        values = in_own_unit(target, values, unit)
    except ValueError as error:
        problems = dict.fromkeys(np.flatnonzero(~np.isnan(values)).tolist(), f"{column}: {error}")
    cells = table.frame[column].tolist() if unread else []
    for row in unread:
        try:
            values[row] = read_value(target, cells[row], table.decimal, unit)
        except ValueError as error:
            problems[row] = f"{column}: {error}"
    return values, problems


def _columns(table: Table) -> tuple[dict[str, str], list[str]]:
    """The quantity in each column that holds given values, and the gap columns of an unknown kind."""
    headers, output = list(table.frame.columns), _is_output(table)
    names = {
        column: _NAMES[key]
        for column in headers
        if (key := _key(column.removesuffix(" (2)"))) in _NAMES
        and f"{column}_low" not in headers
        and not (output and column in MODEL_COLUMNS)
    }
    gaps = [column for column in headers if _key(column) in _BARE_GAP]
    if "pbe_gap_ev" in names.values() or "exciton_ev" in names.values() or "functional" in headers:
        return names, []
    if _DATABASE.isdisjoint(map(header_key, headers)):
        return names, gaps
    computed = [column for column in gaps if _key(column) == "bandgap"]
    return names | dict.fromkeys(computed, "pbe_gap_ev"), [gap for gap in gaps if gap not in computed]


def read_given(table: Table) -> TableValues:
    """The values that a table gives for each of its rows."""
    names, unclear = _columns(table)
    given, problems = Given(len(table)), dict[int, str]()
    for column, name in names.items():
        values, unread = _read(table, column, QUANTITIES[name])
        if name in _ESTIMATED and (said := column.replace(name, "edges_from")) in set(table.frame) - {column}:
            values[pd.Series(table.texts(said)).str.contains(_ESTIMATED[name])] = np.nan
        differ = (np.abs(values - given[name]) > 0.05) & (name != "pbe_gap_ev")  # computed gaps do differ
        for row in np.flatnonzero(differ).tolist():
            unread[row] = (
                f"contradictory values: {column} and another column differ in the {QUANTITIES[name].label}"
            )
        given, problems = given.filled({name: values}), unread | problems
    origin = "given_edges_from" if _is_output(table) else "edges_from"
    if origin in table.frame:
        given = Given(len(table), given.values, np.array(table.texts(origin), dtype=object))
    note = (
        f"column {unclear[0]!r} is not used, as a computed gap and an optical one differ by several eV: "
        "call it pbe_gap_ev or exciton_ev"
        if unclear
        else ""
    )
    return TableValues(given, problems, note, tuple(names))
