"""`lumiscout predict`."""

from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.cli.common import (
    ColumnOption,
    DetailsOption,
    Evidence,
    EvidenceOption,
    Format,
    FormatOption,
    InputOption,
    ModelOption,
    OutputOption,
    PlotOption,
    emit,
    finish,
    progress_bar,
    report_of,
    say,
)
from lumiscout.cli.levels import write_diagram
from lumiscout.cli.literature import LiteratureOption, say_literature

if TYPE_CHECKING:
    from lumiscout.report.blocks.view import View

_USUAL_KEV = 511.0


def predict(
    hosts: Annotated[
        list[str] | None,
        typer.Argument(metavar="HOST...", help="Formulas such as Sr2Si5N8:Eu2+, or CIF and POSCAR files."),
    ] = None,
    input: InputOption = None,
    column: ColumnOption = None,
    activator: Annotated[
        str | None,
        typer.Option(metavar="ION", help="For hosts that name none: Eu2+, Ce3+, Cr3+, Mn4+, or several."),
    ] = None,
    model: ModelOption = None,
    evidence: EvidenceOption = Evidence.all,
    literature: LiteratureOption = None,
    energy: Annotated[
        float,
        typer.Option(metavar="KEV", help="Photon energy for attenuation and photofraction, 1 to 800 keV."),
    ] = _USUAL_KEV,
    sites: Annotated[bool, typer.Option("--sites", help="One row for each site of each structure.")] = False,
    details: DetailsOption = False,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """What an activator does in each host: colour, width, stability, verdict, and how sure each is."""
    from lumiscout.prediction.predict import predict as run

    if sites and plot:
        raise typer.BadParameter("--plot draws hosts, so it does not go with --sites")
    with progress_bar("Predicting") as progress:
        frame = run(
            hosts or None,
            input=input,
            column=column,
            activator=activator,
            model=model or (),
            evidence=evidence.value,
            literature=literature,
            energy=energy,
            sites=sites,
            progress=progress,
        )

    say(*frame.attrs.get("remarks", ()))
    say_literature(frame, format, output, model or ())

    def view() -> "View":
        from lumiscout.report.views.predict import predictions_view

        return predictions_view(frame, model or ())

    details = details or energy != _USUAL_KEV  # the stopping power at an energy is among the details
    emit(frame, format, output, view=view, details=details, html=report_of(frame, model or (), hosts))
    if plot:
        from lumiscout.report.level_diagram import prediction_figure

        write_diagram(frame, lambda: prediction_figure(frame, model or (), hosts), plot)
    finish(frame)
