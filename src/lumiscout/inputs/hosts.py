"""What `predict` and `levels` are asked about: formulas, structures, or a table with a formula column."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import Hosts, parse_batch
from lumiscout.chemistry.crystals.structures import Crystal, is_structure, read_crystals
from lumiscout.chemistry.host_table import read_host_table
from lumiscout.errors import UsageError
from lumiscout.inputs.activators import doped
from lumiscout.inputs.given import Given
from lumiscout.inputs.given_table import MODEL_COLUMNS, read_given
from lumiscout.inputs.host_rows import HostRows
from lumiscout.io.tables import Table, TableSource
from lumiscout.io.texts import join_texts


@dataclass(frozen=True, eq=False)
class Inputs:
    """`labels`, `crystals` and the rows of `table` go by `hosts.source`."""

    labels: list[str]
    hosts: Hosts
    crystals: dict[int, Crystal] = field(default_factory=dict)
    table: Table | None = None
    column: str = ""
    values: Given | None = None
    """What the table or the structures give, with a row per label."""
    note: str = ""
    used: tuple[str, ...] = ()
    """The table's columns that gave values."""
    remarks: tuple[str, ...] = ()
    """How the table was read."""
    row_notes: dict[int, list[str]] = field(default_factory=dict)

    @property
    def given(self) -> Given:
        """The given values, with a row per host."""
        given = (self.values or Given(len(self.labels))).take(self.hosts.source)
        phosphors = self.hosts.phosphors
        if not any(phosphor.polymorph for phosphor in phosphors.values()):
            return given
        return replace(
            given,
            polymorphs=[phosphors[row].polymorph if row in phosphors else "" for row in range(given.length)],
        )

    def with_values(self, values: dict[str, float]) -> "Inputs":
        """With these values for every host that has none of its own."""
        return replace(self, values=(self.values or Given(len(self.labels))).filled(values))

    def _remarked(self, results: pd.DataFrame) -> pd.DataFrame:
        """The results with what there is to say of the table, its cells and the structures."""
        own = {
            source: [*crystal.notes, "the density is that of the structure"]
            for source, crystal in self.crystals.items()
        }
        own |= self.row_notes
        if self.note or own:
            sources = zip(self.hosts.source.tolist(), results.error, strict=True)
            notes = [
                "; ".join(filter(None, [self.note, *([] if error else own.get(source, []))]))
                for source, error in sources
            ]
            results["notes"] = join_texts(results.notes.to_numpy(object), np.array(notes, dtype=object))
        return results

    def label(self, results: pd.DataFrame) -> pd.DataFrame:
        """Results (one row per host) with `input` and the user's own columns in front.

        A column of the user's whose name the results also have becomes `given_<name>`, unless it is
        an earlier result of lumiscout's, which is dropped.
        """
        results = self._remarked(results)
        if self.table is None:
            results.insert(0, "input", np.array(self.labels, dtype=object)[self.hosts.source])
            return results
        front = pd.DataFrame({"input": self.labels})
        own = self.table.frame
        taken = {"input", *results.columns, *MODEL_COLUMNS.intersection(self.used)}
        repeats = [
            name for name in ("input", "host") if name in own and self.table.texts(name) == self.labels
        ]
        if {"error", "warnings", "in_domain"} <= set(own):
            # Users write into the notes of a result.
            written = "notes" in own and not set(self.table.texts("notes")) <= {"", *results.notes}
            kept = {"input", self.column, *self.used} | ({"notes"} if written else set())
            repeats += [name for name in own if name in taken - kept]
        own = own.drop(columns=repeats)
        for name in [name for name in own if name in taken]:
            renamed = f"given_{name}"
            while renamed in own:
                renamed = f"given_{renamed}"
            own = own.rename(columns={name: renamed})
        front = pd.concat([own, front], axis=1)
        frame = pd.concat([front.take(self.hosts.source).reset_index(drop=True), results], axis=1)
        if self.remarks:
            frame.attrs["remarks"] = self.remarks
        return frame


def _with_errors(hosts: Hosts, problems: dict[int, str]) -> Hosts:
    """The batch with an error on every row whose source has a problem."""
    if not problems:
        return hosts
    errors = {row: problems[source] for row, source in enumerate(hosts.source.tolist()) if source in problems}
    return replace(hosts, errors=hosts.errors | errors)


def from_table(table: Table, column: str, activators: tuple[str, ...] = ()) -> Inputs:
    rows = HostRows(table, column, activators)
    read = read_given(rows)
    hosts = _with_errors(rows.hosts, read.problems | table.problems)
    note = "; ".join([*table.left_out, *read.doubts])
    remarks = rows.remarks(read.labels, read.passed_over)
    return Inputs(
        rows.texts, hosts, {}, table, column, read.given, note, tuple(read.labels), remarks, read.notes
    )


def _from_crystals(length: int, crystals: dict[int, Crystal]) -> Given:
    from lumiscout.chemistry.crystals.sites import site_rows

    density = np.full(length, np.nan)
    density[list(crystals)] = [crystal.density_g_cm3 for crystal in crystals.values()]
    sites = [site_rows(crystals[index]) if index in crystals else [] for index in range(length)]
    return Given(
        length, {"density_g_cm3": density}, sites=sites, crystals=list(map(crystals.get, range(length)))
    )


def table_of(hosts: Any, table: TableSource | None) -> TableSource | None:
    """The table among a call's two ways to name hosts, if it has one."""
    if (hosts is None) == (table is None):
        raise UsageError("give either hosts or an input table")
    return hosts if isinstance(hosts, pd.DataFrame) else table


def read_inputs(
    hosts: Any = None,
    table: TableSource | None = None,
    column: str | None = None,
    activators: tuple[str, ...] = (),
) -> Inputs:
    """From one host or several (formulas, structure files, folders, pymatgen objects), or from a table.

    `activators` are for the hosts that name none.
    """
    if (table := table_of(hosts, table)) is not None:
        return from_table(*read_host_table(table, column), activators)
    single = (
        isinstance(hosts, str)
        or is_structure(hosts)
        or not isinstance(hosts, Iterable)
        or hasattr(hosts, "formula")
    )
    labels = []
    texts = []
    crystals = dict[int, Crystal]()
    problems = dict[int, str]()
    items = [hosts] if single else list(hosts)
    if set(map(type, items)) == {str} and not any(map(is_structure, items)):
        return Inputs(items, doped(parse_batch(items), activators))
    for item in items:
        if not is_structure(item):
            labels.append(item if isinstance(item, str) else "" if pd.isna(item) is True else str(item))
            texts.append(labels[-1])
            continue
        for name, crystal in read_crystals(item):
            if isinstance(crystal, Crystal):
                crystals[len(labels)] = crystal
            else:
                problems[len(labels)] = str(crystal)
            labels.append(name)
            texts.append(crystal.formula if isinstance(crystal, Crystal) else "")
    values = _from_crystals(len(labels), crystals) if crystals else None
    return Inputs(
        labels, _with_errors(doped(parse_batch(texts), activators), problems), crystals, values=values
    )
