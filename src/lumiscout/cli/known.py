"""`lumiscout known`."""

from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.cli.common import (
    Evidence,
    EvidenceOption,
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
    emit,
    finish,
    report_of,
    say,
    write_figure,
)

if TYPE_CHECKING:
    from lumiscout.report.blocks.view import View


def _words(help: str) -> typer.models.OptionInfo:
    return typer.Option(metavar="LIST", help=help)


def known(
    hosts: Annotated[
        list[str] | None, typer.Argument(metavar="HOST...", help="Formulas; with none, all.")
    ] = None,
    activator: Annotated[str | None, typer.Option(metavar="ION", help="Only this ion, such as Eu2+.")] = None,
    colour: Annotated[str | None, typer.Option("--colour", "--color", help="Peaks of this colour.")] = None,
    peak: Annotated[
        str | None, typer.Option(metavar="NM", help="A window, 520-540, or a peak ±15 nm.")
    ] = None,
    max_fwhm: Annotated[
        float | None, typer.Option(metavar="NM", min=0, help="Bands up to this width.")
    ] = None,
    require: Annotated[list[str] | None, _words("Elements that must all be there.")] = None,
    ban: Annotated[list[str] | None, _words("Elements that must not be there.")] = None,
    quantity: Annotated[list[str] | None, _words("Only these, such as emission_nm,t50_k.")] = None,
    evidence: EvidenceOption = Evidence.all,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Look up what is on record for a host, or browse by activator, colour, width and elements."""
    from lumiscout.prediction.known import known as run

    table = run(
        hosts or None,
        activator=activator,
        colour=colour,
        peak_nm=peak,
        max_fwhm=max_fwhm,
        require=require or (),
        ban=ban or (),
        quantity=quantity or (),
        evidence=evidence.value,
    )
    if table.empty:
        say("Nothing on record fits that.")

    def view() -> "View":
        from lumiscout.report.views.known import known_view

        return known_view(table)

    emit(table, format, output, view=view, html=report_of(table))
    if plot:
        from lumiscout.report.figures.known_chart import known_chart

        write_figure(known_chart(table), plot)
    finish(table)
