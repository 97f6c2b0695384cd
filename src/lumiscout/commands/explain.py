"""`lumiscout explain`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

from lumiscout.commands.columns import join_target, target_options
from lumiscout.commands.outputs import MAX_LISTED_ROWS
from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.numbers import ALPHA, BOOTSTRAP, SEED
from lumiscout.declarations.option import File, Front, Option, choice
from lumiscout.declarations.output import Output
from lumiscout.errors import UsageError
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from lumiscout.explaining.explain import Explanation
    from lumiscout.explaining.explain_host import HostExplanation
    from lumiscout.report.blocks.view import View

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


_ON_THE_COMMAND_LINE = (
    Option("host", str, "Host", "Explain this one host, and what swapping its ions does."),
    Option("swap", list, "Swaps", "With --host: try this swap.", metavar="OLD:NEW"),
    Option(
        "show",
        str,
        "Table",
        "Which table to give.",
        default="ecc",
        choices=lambda: dict.fromkeys(("ecc", "scores", "pairs", "hosts", "rows", "swaps"), ""),
        for_output=True,
    ),
    Option(
        "figure",
        str,
        "Figure",
        "Which figure --plot draws.",
        default="all",
        choices=lambda: dict.fromkeys(
            ("all", "histogram", "counts", "parity", "ecc", "bootstrap", "pairs"), ""
        ),
        for_output=True,
    ),
)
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
    *(replace(option, fronts=Front.COMMAND_LINE) for option in _ON_THE_COMMAND_LINE),
    common.PLOT,
)


@dataclass(frozen=True, eq=False)
class ExplainedHost:
    """The result with --host: that host's parts, and the analysis that they come from."""

    analysis: Explanation
    parts: HostExplanation


def _check(values: Values) -> None:
    if "host" not in values and ("swap" in values or values.get("show") == "swaps"):
        raise UsageError("swaps are made in one host: name it with --host")
    if values.get("figure", "all") != "all" and ("plot" not in values or "host" in values):
        raise UsageError("--figure chooses what --plot draws for a table: add --plot, and leave out --host")


def _explain_host(host: str, swaps: Sequence[str], values: Values) -> ExplainedHost:
    from lumiscout.explaining.explain import explain
    from lumiscout.explaining.explain_host import default_analysis, default_target, explain_host

    if values.keys().isdisjoint({"table", "target", "alpha", "each_row", "end_members"}):
        analysis = default_analysis(host)
    else:
        if "table" not in values and "target" not in values:
            values["target"] = default_target(host)
        values["bootstrap"] = 0
        analysis = explain(**values)
    return ExplainedHost(analysis, explain_host(host, analysis, swaps))


def _explain(
    progress: Progress, host: str | None = None, swap: Sequence[str] = (), **values: Any
) -> Explanation | ExplainedHost:
    from lumiscout.explaining.explain import explain

    join_target(values)
    if "data_set" in values:
        values.setdefault("table", values.pop("data_set"))
    if host is not None:
        return _explain_host(host, swap, values)
    return explain(**values, progress=progress)


def _view(result: Explanation | ExplainedHost) -> View:
    from lumiscout.report.views.explain import explanation_view, host_explanation_view

    if isinstance(result, ExplainedHost):
        return host_explanation_view(result.parts)
    return explanation_view(result)


def _row_remarks(analysis: Explanation) -> list[str]:
    """A line for each of the first rows that were not used as they are written."""
    from lumiscout.report.terminal.text import plain

    rows = analysis.table.remarks.fillna({"line": 0})
    lines = []
    for row in rows.head(MAX_LISTED_ROWS).itertuples():
        where = f"line {row.line}, " if row.line else ""
        where += f"sample {row.name[:60]}, " if row.name else ""
        action = "anions scaled to neutral" if row.action == "rescaled" else "left out"
        lines.append(str(plain(f"{where}{row.input[:80]}: {row.reason}; {action}")))
    if len(rows) > MAX_LISTED_ROWS:
        lines.append(f"…and {len(rows) - MAX_LISTED_ROWS:,} more rows: --show rows lists them all.")
    return lines


def _chosen_table(name: str, analysis: Explanation, parts: HostExplanation | None) -> pd.DataFrame:
    if name == "ecc":
        return (parts or analysis).frame
    if name == "rows":
        return analysis.table.remarks
    return getattr(parts if name == "swaps" else analysis, name)


def _output(result: Explanation | ExplainedHost, values: Values) -> Output:
    analysis = result.analysis if isinstance(result, ExplainedHost) else result
    parts = result.parts if isinstance(result, ExplainedHost) else None
    shown = values.get("show", "ecc")
    table = _chosen_table(shown, analysis, parts)

    def figure() -> Figure:
        from lumiscout.report.figures.ecc import ecc_figure
        from lumiscout.report.figures.host_parts import host_figure

        return host_figure(parts) if parts else ecc_figure(analysis, values.get("figure", "all"))

    def plain_table() -> View:
        from lumiscout.report.views.table import table_view

        return table_view(table)

    warnings = [f"Warning: {warning}." for warning in parts.warnings] if parts else []
    return Output(
        table,
        remarks=[*_row_remarks(analysis), *analysis.messages, *warnings],
        printed_view=None if shown == "ecc" else plain_table,
        figures={"plot": figure},
        has_failed=bool((analysis.table.remarks.action == "failed").any()),
    )


def _title(values: Values) -> str:
    return "" if "table" in values else DATA_SETS[values.get("data_set", "facts")]


COMMAND = Command(
    "explain",
    "Find which elements shift the emission, or any measured quantity.",
    OPTIONS,
    function=_explain,
    view=_view,
    output=_output,
    check=_check,
    doing="Resampling",
    question="Which elements shift the emission, or anything else that you measured?",
    is_job=True,
    counts="resamples",
    title=_title,
)
