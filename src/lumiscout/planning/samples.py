"""What `recipe` is asked to make: notations, or the rows of a table such as a shortlist."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import compress, islice
from math import isnan
from typing import Any

import pandas as pd

from lumiscout.chemistry.host_table import read_host_table
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import OF_SITE, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.chemistry.sample import members
from lumiscout.errors import InputError, UsageError
from lumiscout.inputs.activators import take_activator
from lumiscout.inputs.host_rows import HostRows
from lumiscout.inputs.hosts import table_of
from lumiscout.io.cells import is_number
from lumiscout.io.tables import Table, TableSource

MAX_SAMPLES = 2000
_OF_DOPANT = {"doping", "dopant", "activator", "conc", "concentration", "mol", "at"}
_AMOUNTS = {"doping", "conc", "concentration", "content", "level", "amount"}
_PERCENT = {"%", "percent"}
_WEIGHT = {"wt", "weight"}
_MARKS_OF_RECIPE = {"sample", "route", "precursor", "mass_g"}
"""Of an earlier result, which repeats a sample for each of its precursors."""
_CELL_UNIT = re.compile(r" ?(?:mol|at)?\.? ?%$")


@dataclass(frozen=True)
class Sample:
    """One thing to make, or the reason why its row names none."""

    input: str
    phosphor: Phosphor | None = None
    error: str = ""


@dataclass(frozen=True)
class _Row:
    text: str
    activators: tuple[Dopant, ...] = ()
    percent: float = float("nan")
    problem: str = ""
    phosphor: Phosphor | None = None
    """If it came ready, whose text would not show its amounts."""


def _doped(phosphor: Phosphor, row: _Row, fallback: tuple[Dopant, ...]) -> Phosphor:
    """With the activators beside the formula. They add to what it says, and never overrule it."""
    dopants = list(phosphor.activators)
    for ion in row.activators or fallback:
        same = [place for place, own in enumerate(dopants) if own.element == ion.element]
        for place in same:
            own = dopants[place]
            stated = own if own.unit else ion
            dopants[place] = replace(stated, charge=own.charge or ion.charge, site=own.site or ion.site)
        if not same and (row.activators or not phosphor.activators):
            dopants.append(ion)
    if dopants and not isnan(row.percent) and not dopants[0].unit:
        dopants[0] = replace(dopants[0], amount=row.percent / 100, unit=OF_SITE)
    return replace(phosphor, activators=tuple(dopants))


def _samples(rows: Iterable[_Row], activators: tuple[Dopant, ...]) -> Iterator[Sample]:
    for row in rows:
        try:
            if row.problem:
                raise InputError(row.problem)
            phosphors = [row.phosphor] if row.phosphor else members(row.text)
            found = [Sample(row.text, _doped(phosphor, row, activators)) for phosphor in phosphors]
        except InputError as error:
            found = [Sample(row.text, error=str(error))]
        yield from found


def _as_screened(host: str, written: str) -> str:
    """A result's `host` has lost its dopants' amounts. Its `input` has them, if it names that host alone."""
    try:
        found = list(islice(members(written), 2))
    except NotationError:
        return host
    return written if [phosphor.host for phosphor in found] == [host] else host


def _doping_columns(table: Table) -> dict[str, Dopant | None]:
    """The columns of amounts, such as "Doping (%)" and "Eu (mol%)", each with the dopant that it names."""
    found: dict[str, Dopant | None] = {}
    for column in table.frame:
        ion, rest = take_activator(column)
        words = set(re.findall(r"[a-z0-9]+|%", rest.lower()))
        is_amount = words & (_AMOUNTS | _PERCENT) and (ion or words & _OF_DOPANT)
        if not is_amount or words - _OF_DOPANT - _AMOUNTS - _PERCENT - _WEIGHT:
            continue
        cells = [cell for cell in table.texts(column) if cell]
        if not words & _PERCENT and not any(is_number(_CELL_UNIT.sub("", cell)) for cell in cells):
            continue  # it names ions
        if words & _WEIGHT or not (words & _PERCENT or all(map(_CELL_UNIT.search, cells))):
            raise InputError(
                f"{table.name}: cannot tell the unit of {column!r}: give mol% of the site, as 'doping (%)'"
            )
        if ion in found.values():
            raise InputError(f"{table.name} gives the doping in more than one column: keep one")
        found[column] = ion
    return found


def _with_amounts(rows: list[_Row], table: Table, column: str, ion: Dopant | None) -> Iterator[_Row]:
    bare = pd.DataFrame({column: [_CELL_UNIT.sub("", cell) for cell in table.texts(column)]})
    percents, unread = replace(table, frame=bare).numbers(column)
    for place, (row, percent) in enumerate(zip(rows, percents.tolist(), strict=True)):
        if place in unread or percent < 0 or percent > 100:
            yield replace(row, problem=unread.get(place, f"{column}: {percent:g} is not from 0 to 100"))
        elif ion and not isnan(percent):
            yield replace(row, activators=(*row.activators, replace(ion, amount=percent / 100, unit=OF_SITE)))
        else:
            yield row if ion else replace(row, percent=percent)


def _table_rows(source: TableSource, column: str | None) -> tuple[list[_Row], tuple[str, ...]]:
    table, formulas = read_host_table(source, column, MAX_SAMPLES)
    amounts = _doping_columns(table)
    read = HostRows(replace(table, frame=table.frame.drop(columns=list(amounts))), formulas)
    texts = read.texts
    if column is None and read.formulas == "host" and "input" in table.frame:
        texts = list(map(_as_screened, texts, table.texts("input")))
    activators = read.stated[0]
    problems = read.stated[1] | table.problems
    rows = [_Row(text, activators.get(at, ()), problem=problems.get(at, "")) for at, text in enumerate(texts)]
    for name, ion in amounts.items():
        rows = list(_with_amounts(rows, table, name, ion))
    if set(table.frame) >= _MARKS_OF_RECIPE:
        rows = list(compress(rows, ~table.frame.duplicated(["sample", formulas])))
    return rows, read.remarks(
        {name: f"per cent of {ion or 'the first dopant'} on its site" for name, ion in amounts.items()}
    )


def _typed(item: Any) -> _Row:
    text = "" if pd.isna(item) is True else str(item)
    return _Row(text, phosphor=item if isinstance(item, Phosphor) else None)


def read_samples(
    notations: Any, table: TableSource | None, column: str | None, activators: tuple[Dopant, ...]
) -> tuple[list[Sample], tuple[str, ...]]:
    """The samples, and how their table was read. `activators` are for hosts that name none."""
    remarks: tuple[str, ...] = ()
    if (table := table_of(notations, table)) is not None:
        rows, remarks = _table_rows(table, column)
    else:
        listed = (
            notations if isinstance(notations, Iterable) and not isinstance(notations, str) else [notations]
        )
        rows = list(map(_typed, islice(listed, MAX_SAMPLES + 1)))
    samples = list(islice(_samples(rows, activators), MAX_SAMPLES + 1))
    if len(samples) > MAX_SAMPLES:
        raise UsageError(f"recipe takes {MAX_SAMPLES:,} samples at a time, and that is more: split the list")
    return samples, remarks
