"""`lumiscout explain`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lumiscout.commands.columns import join_target, target_options
from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.numbers import ALPHA, BOOTSTRAP, SEED
from lumiscout.declarations.option import File, Front, Option, choice
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    from lumiscout.explaining.explain import Explanation

DATA_SETS = {
    "facts": "Shipped emission peaks",
    "ipop": "IPOP phosphors",
    "ce-5d1": "Ce3+ 5d₁ energies",
    "ce-centroid": "Coulomb energies U",
    "scintillators": "Scintillator light yields",
    "cr-emission": "Cr3+ peaks",
    "cr-fwhm": "Cr3+ widths",
    "cr-dqb": "Cr3+ Dq/B",
    "public": "All public data",
}


def _fetched_data_sets() -> dict[str, str]:
    from lumiscout.datasets.measurements import PUBLIC
    from lumiscout.datasets.registry import is_fetched

    is_there = {name: is_fetched(name) for name in PUBLIC}
    is_there["public"] = all(is_there.values())
    is_there["facts"] = True
    return {name: title for name, title in DATA_SETS.items() if is_there[name]}


OPTIONS = (
    Option(
        "table",
        File,
        "Your table",
        "A table of formulas and values, or a data set: facts (the default), ipop, ce-5d1, "
        "ce-centroid, scintillators, or public for all of them.",
        positional=True,
        hint="CSV or xlsx, with a column of formulas and a column of values.",
    ),
    Option(
        "data_set",
        str,
        "or, without a table",
        f"Without a table: {', '.join(DATA_SETS)}.",
        default="facts",
        read=lambda name: choice("data set", name, DATA_SETS),
        choices=_fetched_data_sets,
        fronts=Front.WEB,
    ),
    *target_options("The column of values, or a quantity such as eu2_t50_k."),
    common.COLUMN,
    BOOTSTRAP,
    ALPHA,
    replace(SEED, fronts=Front.COMMAND_LINE | Front.API),
    Option("each_row", bool, "Keep repeats of a formula apart", "Keep repeats of a formula apart."),
    Option("end_members", bool, "Leave out solid solutions", "Leave out solid solutions."),
    common.PLOT,
)


def _explain(progress: Progress, data_set: str | None = None, **values: Any) -> Explanation:
    from lumiscout.explaining.explain import explain

    join_target(values)
    values.setdefault("table", data_set)
    return explain(**values, progress=progress)


def _title(values: Values) -> str:
    return "" if "table" in values else DATA_SETS[values.get("data_set", "facts")]


COMMAND = Command(
    "explain",
    "Find which elements shift the emission, or any measured quantity.",
    OPTIONS,
    function=_explain,
    view="lumiscout.report.views.explain:explanation_view",
    doing="Resampling",
    question="Which elements shift the emission, or anything else that you measured?",
    is_job=True,
    counts="resamples",
    title=_title,
)
