"""The commands under `lumiscout data`. They are on the command line only."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import Option
from lumiscout.declarations.output import Output, output_of_rows
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    import pandas as pd

_ANY_TABLE = "lumiscout.report.views.table:table_view"
_STRUCTURES = "structures"
_NEEDED_FOR_STRUCTURES = ("mp-gaps", "mp-known", "mp-hull")


def _list_output(table: pd.DataFrame, values: Values) -> Output:
    from lumiscout.datasets.registry import data_folder

    return Output(table, remarks=[f"Data folder: {data_folder()} (set LUMISCOUT_DATA to use another)"])


def _fetch(progress: Progress, names: Sequence[str] = ()) -> pd.DataFrame:
    from lumiscout.datasets.registry import data_fetch

    if _STRUCTURES not in names:
        return data_fetch(names, progress)
    from lumiscout.datasets.structures import fetch_structures

    other_names = [name for name in names if name != _STRUCTURES]
    table = data_fetch([*other_names, *_NEEDED_FOR_STRUCTURES], progress)
    table.attrs["remarks"] = (f"The structures are in {fetch_structures(progress)}",)
    return table


def _rules(name: str) -> pd.DataFrame:
    from lumiscout.datasets.loaders import load

    return load(name).report()


_NAMES = Option(
    "names",
    list,
    "Data sets",
    "Data sets (default: all). 'structures' must be named: known crystals, for their sites.",
    positional=True,
)
_NAME = replace(_NAMES, name="name", kind=str, help="A fetched data set.", required=True)

SUBCOMMANDS = (
    Command(
        "list",
        "Show each data set with its status, licence and credit.",
        options=(),
        function="lumiscout.datasets.registry:data_list",
        view="lumiscout.report.views.data:data_list_view",
        output=_list_output,
    ),
    Command(
        "fetch",
        "Download data sets, and check their hashes.",
        options=(_NAMES,),
        function=_fetch,
        view=_ANY_TABLE,
        output=lambda table, values: output_of_rows(table),
        doing="Fetching",
    ),
    Command(
        "rules",
        "Show how many rows each cleaning rule drops from a data set.",
        options=(_NAME,),
        function=_rules,
        view=_ANY_TABLE,
    ),
)
