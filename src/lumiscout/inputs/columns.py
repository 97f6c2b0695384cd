"""Which quantity a column holds, and its cells in that quantity's unit."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import EMISSION, WIDTH, Quantity
from lumiscout.activators.registry import QUANTITIES
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.inputs.activators import could_be, take_activator
from lumiscout.io.cells import read_number_and_unit
from lumiscout.io.headers import LONGEST_HEADER, header_key, split_header, squeezed
from lumiscout.io.sheets import source_header
from lumiscout.io.tables import Table
from lumiscout.physics.estimate import ORIGIN_NAMES
from lumiscout.physics.units import convert, is_energy, photon_unit, width_in_nm

# Words that may stand around a quantity's name without changing which one it is.
_SOURCE = (
    r"given|measured|meas|experimental|exp|observed|obs|calculated|calc|xrd|xray|rt|20\d\d|lit|this ?work"
)
_FILLER = rf"{_SOURCE}|energy|value"
_PHOTON = r"peak|maximum|max|wavelength|position|band|1st|λ|lambda"
_EXCITED_AT = r"(?:λ_?exc?\.? ?=|exc?\.?|@) ?\d{3} ?nm"
_REMARK = re.compile(rf"(?<=[(\[,;])\s*(?:{_SOURCE}|{_EXCITED_AT}|6, ?A)\.?\s*(?=[)\],;])|\(\d\)$", re.I)
_LEFT_OVER = re.compile(r"\([\s,;]*\)|\[[\s,;]*\]|\(\s*(?=$|[(\[])|(?<=[(\[])[\s,;]+|[\s,;]+(?=[)\]])")
_FRACTION = re.compile(r"(?<=\d)/(?=\d)|(?<=dq) ?/ ?(?=b)", re.I)  # the slash of T1/2 or Dq/B starts no unit
_NOT_EMISSION = re.compile(
    r"excit|absor|reflect|thermolum|glow|raman|predict|\b(?:exc?|ple|abs|xrd|tl)\b", re.I
)
"""Over a `peak` or a `width`, one of these says that it is not of the emitted band."""
_MARKS_OF_OUTPUT = {"in_domain", "ce3_verdict", "eu2_verdict", "ce3_5d_below_cbm_ev", "level_4f_ev"}
_SOURCES_IN_A_SUMMARY = {"", "predicted", *ORIGIN_NAMES}
_RANKING = {"rank", "score", "probability", "hypothetical", "teaches"}


@dataclass(frozen=True)
class Column:
    """A column's header, taken apart. `keys` are its name with the text above it, if any, and without."""

    header: str
    keys: tuple[str, ...]
    activator: Dopant | None
    unit: str | None
    may_be_emission: bool = True

    @classmethod
    def read(cls, header: str, group: str = "") -> "Column":
        activator, name = _taken_apart(
            header.removeprefix(group) if header.startswith(f"{group} ") else header
        )
        name, unit = split_header(name, any_unit=True)
        above, over = _taken_apart(group)
        over, group_unit = split_header(over)
        keys = (squeezed(over + name), squeezed(name)) if squeezed(over) else (squeezed(name),)
        return cls(header, keys, activator or above, unit or group_unit, not _NOT_EMISSION.search(group))

    def quantities(self, targets: Iterable[Quantity]) -> list[Quantity]:
        """The targets that this column could hold: several if it does not say whose they are."""
        own = self.activator
        targets = [target for target in targets if self.may_be_emission or not _is_of_emission(target)]
        for key in self.keys:
            if found := [target for target in targets if _pattern(target).fullmatch(key)]:
                return [t for t in found if not (own and t.activator) or could_be(own, t.activator)]
        return []


def _is_of_emission(target: Quantity) -> bool:
    return bool(target.activator) and target.kind in (EMISSION.kind, WIDTH.kind)


def _taken_apart(text: str) -> tuple[Dopant | None, str]:
    """A header's activator, and the rest of it without remarks."""
    activator, rest = take_activator(_REMARK.sub("", _FRACTION.sub("", text[:LONGEST_HEADER])))
    return activator, _LEFT_OVER.sub("", rest)


@cache
def _pattern(target: Quantity) -> re.Pattern[str]:
    names = {Column.read(name).keys[0] for name in (target.name, *target.aliases)}
    names.add(squeezed(target.label.removeprefix(target.activator)))
    filler = f"(?:{_FILLER}|{_PHOTON})*" if target.photon else f"(?:{_FILLER})*"
    return re.compile(f"{filler}(?:{'|'.join(map(re.escape, sorted(names)))}){filler}")


def is_output(table: Table) -> bool:
    """Whether lumiscout wrote the table, so that the columns with its own names hold estimates."""
    return not _MARKS_OF_OUTPUT.isdisjoint(table.frame.columns)


def users_columns(table: Table) -> list[Column]:
    """The columns that may hold the user's values, which lumiscout's own results never are."""
    headers = set(table.frame.columns)
    output = is_output(table)

    def is_result(header: str) -> bool:
        name = re.sub("_(?:low|high)$", "", header)
        has_source = (output or name in QUANTITIES) and not headers.isdisjoint(
            [f"{name}_low", f"{name}_from"]
        )
        if (sources := source_header(header)) in headers:  # a workbook's short sheet, saved by itself
            has_source |= set(table.texts(sources)) <= _SOURCES_IN_A_SUMMARY
        return has_source or (output and (header.startswith("measured_") or header in _RANKING))

    return [
        Column.read(header, table.groups.get(header, "")) for header in table.frame if not is_result(header)
    ]


def in_own_unit(target: Quantity, values: np.ndarray, unit: str | None) -> np.ndarray:
    """Values in the target's unit, which is also what no unit means. Raises ValueError if they cannot be."""
    try:
        return convert(values, unit or target.unit, target.unit, target.photon)
    except ValueError as error:
        remedy = f"give it in {target.unit}" if target.unit else "give it without a unit"
        raise ValueError(f"the {target.label} cannot be in {unit}: {remedy}") from error


def read_cells(table: Table, header: str) -> tuple[np.ndarray, dict[int, str], dict[int, str]]:
    """A column's numbers as typed and, by row, the unit of a cell that has one and why one is unreadable."""
    values, unread = table.numbers(header)
    cells = table.frame[header].tolist() if unread else []
    units = {}
    problems = {}
    for row in unread:
        try:
            values[row], unit = read_number_and_unit(cells[row], table.decimal)
            if unit:
                units[row] = unit
        except ValueError as error:
            problems[row] = f"{header}: {error}"
    beside = enumerate(_units_beside(table, header))
    return values, {row: unit for row, unit in beside if unit and not np.isnan(values[row])} | units, problems


def _units_beside(table: Table, header: str) -> list[str]:
    """The cells of the next column, if that is called `unit` or `<this one> unit`."""
    headers = list(table.frame.columns)
    beside = "".join(headers[headers.index(header) + 1 :][:1])
    is_unit = re.fullmatch(r"units?\d?", squeezed(beside).removeprefix(header_key(header)))
    return table.texts(beside) if is_unit else []


def _unit_of_bare(values: np.ndarray, column: Column, target: Quantity, others: Iterable[str]) -> str:
    """The unit of the numbers that have none in their cell. Raises ValueError if that is in doubt."""
    unit = column.unit or (photon_unit(values) if target.photon else target.unit)
    if not (column.unit or target.photon) and (other := next((u for u in others if u != unit), None)):
        raise ValueError(f"other cells are in {other}, so this one needs its unit")
    if unit == "%" and target.unit == "%" and values.max() <= 1:
        raise ValueError("the numbers may be fractions, as a spreadsheet stores 85%: write them like 85")
    return unit


def read_column(
    table: Table, column: Column, target: Quantity, peaks: np.ndarray | None = None
) -> tuple[np.ndarray, dict[int, str]]:
    """A column in the target's unit, whatever the header or a cell has, and the reason for each bad cell.

    `peaks` are for a band's width, which may then be an energy: each row's emission peak in nm.
    """
    values, units, problems = read_cells(table, column.header)
    bare = np.setdiff1d(np.flatnonzero(~np.isnan(values)), list(units))
    rows_by_unit = {
        unit: rows.index.to_numpy() for unit, rows in pd.Series(units, dtype=object).groupby(units)
    }
    if len(bare):
        try:
            unit = _unit_of_bare(values[bare], column, target, rows_by_unit)
            rows_by_unit[unit] = np.append(bare, rows_by_unit.get(unit, bare[:0]))
        except ValueError as error:
            values[bare] = np.nan
            problems |= dict.fromkeys(bare.tolist(), f"{column.header}: {error}")
    for unit, rows in rows_by_unit.items():
        try:
            if peaks is not None and is_energy(unit):
                values[rows] = width_in_nm(convert(values[rows], unit, "eV"), peaks[rows])
                lacking = f"{column.header}: a width in {unit} needs the row's peak: add it, or give nm"
                problems |= dict.fromkeys(rows[np.isnan(peaks[rows])].tolist(), lacking)
            else:
                values[rows] = in_own_unit(target, values[rows], unit)
        except ValueError as error:
            values[rows] = np.nan
            problems |= dict.fromkeys(rows.tolist(), f"{column.header}: {error}")
    return values, problems
