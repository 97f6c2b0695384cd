"""`lumiscout explain`."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.cli.common import (
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
    emit,
    progress_bar,
    report_of,
    say,
    write_figure,
)
from lumiscout.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from lumiscout.explaining.explain import Explanation
    from lumiscout.explaining.explain_host import HostExplanation
    from lumiscout.report.blocks.view import View

_LISTED_ROWS = 20


Shown = StrEnum("Shown", "ecc scores pairs hosts rows swaps")
Drawn = StrEnum("Drawn", "all histogram counts parity ecc bootstrap pairs")


def explain(
    table: Annotated[
        str | None,
        typer.Argument(
            help="A table of formulas and values, or a data set: facts (the default), ipop, ce-5d1, "
            "ce-centroid, scintillators, or public for all of them.",
            show_default=False,
        ),
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="Explain this one host, and what swapping its ions does.")
    ] = None,
    swap: Annotated[
        list[str] | None, typer.Option(metavar="OLD:NEW", help="With --host: try this swap.")
    ] = None,
    target: Annotated[
        str | None, typer.Option(help="The column of values, or a quantity such as eu2_t50_k.")
    ] = None,
    column: Annotated[str | None, typer.Option(help="The column of formulas.")] = None,
    bootstrap: Annotated[int, typer.Option(min=0, help="Resamples; 0 for none.")] = 10_000,
    alpha: Annotated[
        float | None, typer.Option(help="Fix the ridge penalty instead of cross-validating it.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, help="Seed of the folds and resamples.")] = 0,
    each_row: Annotated[bool, typer.Option("--each-row", help="Keep repeats of a formula apart.")] = False,
    end_members: Annotated[bool, typer.Option("--end-members", help="Leave out solid solutions.")] = False,
    show: Annotated[Shown, typer.Option(help="Which table to give.")] = Shown.ecc,
    figure: Annotated[Drawn, typer.Option(help="Which figure --plot draws.")] = Drawn.all,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Find which elements shift the emission, or any measured quantity."""
    if host is None and (swap or show is Shown.swaps):
        raise UsageError("swaps are made in one host: name it with --host")
    if figure is not Drawn.all and (plot is None or host is not None):
        raise UsageError("--figure chooses what --plot draws for a table: add --plot, and leave out --host")
    from lumiscout.explaining.explain import explain as analyse
    from lumiscout.explaining.explain_host import default_analysis, default_target, explain_host

    if host and not (table or target or alpha or each_row or end_members):
        result = default_analysis(host)
    else:
        with progress_bar("Resampling") as progress:
            result = analyse(
                table,
                target=target or (default_target(host) if host and table is None else None),
                column=column,
                bootstrap=bootstrap if host is None else 0,
                alpha=alpha,
                seed=seed,
                each_row=each_row,
                end_members=end_members,
                progress=progress,
            )
    why = None if host is None else explain_host(host, result, swap or ())
    _say_remarks(result)
    for warning in why.warnings if why else ():
        say(f"Warning: {warning}.")
    if plot:
        from lumiscout.report.figures.ecc import ecc_figure, host_figure

        write_figure(host_figure(why) if why else ecc_figure(result, figure), plot)

    def view() -> View:
        from lumiscout.report.views.explain import explanation_view, host_explanation_view

        return host_explanation_view(why) if why else explanation_view(result)

    report = report_of(why or result)
    emit(_chosen(show, result, why), format, output, view=view if show is Shown.ecc else None, html=report)
    if (result.table.remarks.action == "failed").any():
        raise typer.Exit(1)


def _chosen(show: Shown, result: Explanation, why: HostExplanation | None) -> pd.DataFrame:
    if show is Shown.ecc:
        return (why or result).frame
    if show is Shown.rows:
        return result.table.remarks
    return getattr(why if show is Shown.swaps else result, show)


def _say_remarks(result: Explanation) -> None:
    from lumiscout.report.terminal.text import plain

    remarks = result.table.remarks.fillna({"line": 0})
    for row in remarks.head(_LISTED_ROWS).itertuples():
        where = f"line {row.line}, " if row.line else ""
        action = "anions scaled to neutral" if row.action == "rescaled" else "left out"
        say(str(plain(f"{where}{row.input[:80]}: {row.reason}; {action}")))
    if len(remarks) > _LISTED_ROWS:
        say(f"…and {len(remarks) - _LISTED_ROWS:,} more rows: --show rows lists them all.")
    say(*result.messages)
