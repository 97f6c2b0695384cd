"""What `predict` and `levels` are asked about: formulas, structures, or a table with a formula column."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import pandas as pd

from lumiscout.chemistry.batch import Hosts, parse_batch
from lumiscout.chemistry.host_table import read_host_table
from lumiscout.chemistry.structures import Crystal, is_structure, read_crystals
from lumiscout.errors import UsageError
from lumiscout.io.tables import Table, TableSource


@dataclass(frozen=True, eq=False)
class Inputs:
    """`labels`, `crystals` and the rows of `table` go by `hosts.source`."""

    labels: list[str]
    hosts: Hosts
    crystals: dict[int, Crystal] = field(default_factory=dict)
    table: Table | None = None

    def label(self, results: pd.DataFrame) -> pd.DataFrame:
        """Results (one row per host) with `input` and the user's own columns in front.

        A column of the user's whose name the results also have becomes `given_<name>`.
        """
        front = pd.DataFrame({"input": self.labels})
        if self.table is not None:
            own, taken = self.table.frame, {"input", *results.columns}
            repeats = [
                name for name in ("input", "host") if name in own and self.table.texts(name) == self.labels
            ]
            own = own.drop(columns=repeats)
            for name in [name for name in own if name in taken]:
                renamed = f"given_{name}"
                while renamed in own:
                    renamed = f"given_{renamed}"
                own = own.rename(columns={name: renamed})
            front = pd.concat([own, front], axis=1)
        return pd.concat([front.take(self.hosts.source).reset_index(drop=True), results], axis=1)


def _with_errors(hosts: Hosts, problems: dict[int, str]) -> Hosts:
    """The batch with an error on every row whose source has a problem."""
    if not problems:
        return hosts
    errors = {row: problems[source] for row, source in enumerate(hosts.source.tolist()) if source in problems}
    return replace(hosts, errors=hosts.errors | errors)


def from_table(table: Table, column: str) -> Inputs:
    labels = table.texts(column)
    return Inputs(labels, _with_errors(parse_batch(labels), table.problems), table=table)


def read_inputs(hosts: Any = None, table: TableSource | None = None, column: str | None = None) -> Inputs:
    """From one host or several (formulas, structure files, folders, pymatgen objects), or from a table."""
    if isinstance(hosts, pd.DataFrame) and table is None:
        hosts, table = None, hosts
    if (hosts is None) == (table is None):
        raise UsageError("give either hosts or an input table")
    if table is not None:
        return from_table(*read_host_table(table, column))
    single = (
        isinstance(hosts, str)
        or is_structure(hosts)
        or not isinstance(hosts, Iterable)
        or hasattr(hosts, "formula")
    )
    labels, texts, crystals, problems = [], [], dict[int, Crystal](), dict[int, str]()
    for item in [hosts] if single else hosts:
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
    return Inputs(labels, _with_errors(parse_batch(texts), problems), crystals)
