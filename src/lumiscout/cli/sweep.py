"""`lumiscout sweep`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lumiscout.cli.common import (
    ColumnOption,
    Evidence,
    EvidenceOption,
    Format,
    FormatOption,
    ModelOption,
    OutputOption,
    PlotOption,
    emit,
    finish,
    progress_bar,
    report_of,
    say,
    write_figure,
)
from lumiscout.cli.literature import LiteratureOption, say_literature
from lumiscout.cli.train import say_skipped

if TYPE_CHECKING:
    from lumiscout.report.blocks.view import View


def _variable(name: str, help: str) -> Any:
    return typer.Option(f"--{name}", metavar="FROM:TO:STEP", help=help)


def sweep(
    notation: Annotated[
        str, typer.Argument(help="A series such as Sr2-xBaxSiO4:Eu2+, or (Y,Gd)3(Al,Ga)5O12:Ce3+.")
    ],
    x: Annotated[
        str | None, _variable("x", "The values of x (default: all that the formula allows).")
    ] = None,
    y: Annotated[str | None, _variable("y", "Those of y. Two variables give a map.")] = None,
    z: Annotated[str | None, _variable("z", "Those of z. A single value holds a variable fixed.")] = None,
    target: Annotated[
        str | None, typer.Option(metavar="NM", help="The peak to find: 540, or 530-550.")
    ] = None,
    activator: Annotated[str | None, typer.Option(metavar="ION", help="If the series names none.")] = None,
    measured: Annotated[
        Path | None,
        typer.Option(
            "--measured", "--input", "-i", metavar="TABLE", help="Your own values, by formula or by x and y."
        ),
    ] = None,
    column: ColumnOption = None,
    model: ModelOption = None,
    evidence: EvidenceOption = Evidence.all,
    literature: LiteratureOption = None,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Peak, width, colour and thermal margin along a solid solution, and where it meets a target."""
    from lumiscout.planning.sweep import sweep as run
    from lumiscout.report.words.columns import capital
    from lumiscout.report.words.sweep import answer, cautions

    with progress_bar("Sweeping") as progress:
        result = run(
            notation,
            x=x,
            y=y,
            z=z,
            target=target,
            activator=activator,
            measured=measured,
            column=column,
            model=model or (),
            evidence=evidence.value,
            literature=literature,
            progress=progress,
        )
    say(*result.table.attrs["remarks"], *(f"{capital(line)}." for line in cautions(result)))
    say_skipped(result.skipped, "Not wholly used:")
    say_literature(result.table, format, output, model or ())

    def view() -> "View":
        from lumiscout.report.views.sweep import sweep_view

        return sweep_view(result, model or ())

    emit(result.table, format, output, view=view, html=report_of(result))
    if output or format is not Format.table:
        say(*answer(result))
    if plot:
        from lumiscout.report.sweep.figure import sweep_figure

        write_figure(sweep_figure(result), plot)
    finish(result.table)
    if result.skipped.failed.any():
        raise typer.Exit(1)
