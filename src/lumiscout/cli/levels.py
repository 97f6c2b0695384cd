"""`lumiscout levels`."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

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
    write_figure,
)
from lumiscout.cli.literature import LiteratureOption, say_literature

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from lumiscout.report.blocks.view import View


def _known(text: str, *names: str, metavar: str = "EV") -> Any:
    return typer.Option(
        *names, metavar=metavar, help=text, rich_help_panel="Known values (the rest is estimated)"
    )


def write_diagram(hosts: pd.DataFrame, draw: Callable[[], Figure], path: Path) -> None:
    if (hosts["error"] != "").all():
        say(f"No host has levels, so {path} was not written.")
    else:
        write_figure(draw(), path)


def levels(
    hosts: Annotated[
        list[str] | None,
        typer.Argument(metavar="HOST...", help="Formulas such as Y3Al5O12, or CIF and POSCAR files."),
    ] = None,
    input: InputOption = None,
    column: ColumnOption = None,
    u: Annotated[str | None, _known("Coulomb energy U, from Eu3+ 4f up to Eu2+ 4f.", "--u")] = None,
    centroid_shift: Annotated[str | None, _known("Ce3+ centroid shift, which gives U.")] = None,
    redshift: Annotated[str | None, _known("Ce3+ redshift D.")] = None,
    ce3_5d1: Annotated[
        str | None, _known("Lowest Ce3+ excitation band, which gives D.", metavar="EV|NM")
    ] = None,
    ct: Annotated[
        str | None, _known("Eu3+ charge-transfer band: 5.42 or 229nm.", "--ct", metavar="EV|NM")
    ] = None,
    exciton: Annotated[str | None, _known("Host exciton: 7.1 or 175nm.", metavar="EV|NM")] = None,
    pbe_gap: Annotated[str | None, _known("Gap computed with PBE.")] = None,
    vbm: Annotated[str | None, _known("Valence band top against vacuum (negative).", "--vbm")] = None,
    cbm: Annotated[str | None, _known("Conduction band bottom against vacuum.", "--cbm")] = None,
    t2: Annotated[str | None, _known("⁴T₂ excitation band of Cr3+ or Mn4+.", "--t2", metavar="NM")] = None,
    t1: Annotated[str | None, _known("Its ⁴T₁ excitation band.", "--t1", metavar="NM")] = None,
    line: Annotated[str | None, _known("Its ²E line (the R line).", metavar="NM")] = None,
    paper_offsets: Annotated[
        bool, typer.Option("--paper-offsets", help="Use the zigzag curves of Pilania et al.")
    ] = False,
    traps: Annotated[
        bool, typer.Option("--traps", help="List each lanthanide's trap depth and glow peak instead.")
    ] = False,
    ion: Annotated[
        str | None,
        typer.Option(
            "--ion",
            "--activator",
            metavar="ACTIVATOR",
            help="Plot this ion's stacked or Tanabe–Sugano diagram.",
        ),
    ] = None,
    model: ModelOption = None,
    evidence: EvidenceOption = Evidence.all,
    literature: LiteratureOption = None,
    details: DetailsOption = False,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Band edges and the 4f and 5d levels of every lanthanide, as numbers and as a diagram."""
    from lumiscout.activators.registry import named_activator
    from lumiscout.prediction.levels import levels as run

    ion = named_activator(ion).name if ion else None
    with progress_bar("Placing levels") as progress:
        result = run(
            hosts or None,
            input=input,
            column=column,
            activator=ion if ion and named_activator(ion).field else None,
            u=u,
            centroid_shift=centroid_shift,
            redshift=redshift,
            ce3_5d1=ce3_5d1,
            ct=ct,
            exciton=exciton,
            pbe_gap=pbe_gap,
            vbm=vbm,
            cbm=cbm,
            t2=t2,
            t1=t1,
            line=line,
            paper_offsets=paper_offsets,
            traps=traps,
            model=model or (),
            evidence=evidence.value,
            literature=literature,
            progress=progress,
        )

    say(*result.hosts.attrs.get("remarks", ()))
    say_literature(result.hosts, format, output, model or ())

    def view() -> View:
        from lumiscout.report.views.levels import levels_view

        return levels_view(result, ion, model or ())

    emit(result.main_table, format, output, view=view, details=details, html=report_of(result))
    if plot:
        from lumiscout.report.level_diagram import levels_figure

        write_diagram(result.hosts, lambda: levels_figure(result, ion), plot)
    finish(result.hosts)
