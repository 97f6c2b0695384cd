"""`lumiscout train`."""

import os
from enum import StrEnum
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.cli.common import (
    ColumnOption,
    Format,
    FormatOption,
    InputOption,
    OutputOption,
    PlotOption,
    WorkersOption,
    emit,
    progress_bar,
    report_of,
    say,
    writable,
    write_figure,
)
from lumiscout.cli.literature import LiteratureOption, check_first
from lumiscout.errors import UsageError

if TYPE_CHECKING:
    from pandas import DataFrame

    from lumiscout.report.blocks.view import View

_SHOWN_SKIPS = 20


class Method(StrEnum):
    lumiscout = "lumiscout"
    anew = "anew"
    published = "published"


def _free_name(stem: str) -> Path:
    names = (Path(f"{stem}{f'-{n}' if n > 1 else ''}.lsm") for n in count(1))
    return next(name for name in names if not name.exists())


def say_skipped(skipped: "DataFrame", fate: str) -> None:
    """The first rows of a lab's table that were not used, faulty ones first."""
    from lumiscout.inputs.owners import skipped_lines

    say(*(f"{fate} {line}" for line in skipped_lines(skipped)[:_SHOWN_SKIPS]))
    if len(skipped) > _SHOWN_SKIPS:
        say(f"Rows left out in all: {len(skipped):,}")


def train(
    table: Annotated[
        Path | None, typer.Argument(help="Formulas and measurements, or counts from mine.")
    ] = None,
    input: InputOption = None,
    target: Annotated[
        str | None, typer.Option(help="A column, a quantity such as eu2_emission_nm, or COLUMN=QUANTITY.")
    ] = None,
    column: ColumnOption = None,
    public: Annotated[bool, typer.Option("--public", help="Pool the table with the public data.")] = False,
    literature: LiteratureOption = None,
    method: Annotated[
        Method,
        typer.Option(
            case_sensitive=False, help="lumiscout corrects the shipped model; anew fits your table alone."
        ),
    ] = Method.lumiscout,
    test: Annotated[
        Path | None,
        typer.Option(help="A table to predict blind, with its chemical systems left out of the fit."),
    ] = None,
    save: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False, callback=writable("lsm"), help="A new model file (default: TARGET.lsm)."
        ),
    ] = None,
    workers: WorkersOption = None,
    plot: PlotOption = None,
    format: FormatOption = Format.table,
    output: OutputOption = None,
) -> None:
    """Correct the shipped model with your results, or fit one on them, the public data or both."""
    from lumiscout.training.train import train as run

    if table and input:
        raise typer.BadParameter("give the table once, as TABLE or with --input")
    if save and os.path.lexists(save):
        raise UsageError(
            f"{save} exists, and a model is never saved over another: delete it or name a new file"
        )
    with progress_bar("Fitting") as progress:
        result = run(
            table or input,
            target=target,
            column=column,
            public=public,
            literature=literature,
            method=method.value,
            test=test,
            workers=workers,
            progress=progress,
        )
    notes = list(result.notes)
    if save or not test:
        save = save or _free_name(result.target.name[:80])
        result.save(save)
        notes.append(f"Wrote the model of {result.target.name} to {save}; use it with predict --model {save}")

    if result.literature is not None and (output or format is not Format.table):
        check_first(result.literature, format, output)
    if plot:
        from lumiscout.report.figures.training import training_figure

        write_figure(training_figure(result), plot)

    def view() -> "View":
        from lumiscout.report.views.train import training_view

        return training_view(result, test)

    emit(result.predictions if test else result.scores, format, output, view=view, html=report_of(result))
    say(*notes)
    say_skipped(result.skipped, "Left out")
    raise typer.Exit(int(result.skipped.failed.any()))
