"""`lumiscout dft`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.abinitio.settings import Calculation, Machine
from lumiscout.cli.common import (
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
    emit,
    finish,
    progress_bar,
    say,
)
from lumiscout.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from lumiscout.report.blocks.view import View

_ALIGN = "Aligning"
_COMPUTE = "Computing a structure"
_RUN = "Running pw.x"


def _option(panel: str, help: str, *names: str, metavar: str | None = None) -> typer.models.OptionInfo:
    return typer.Option(*names, help=help, metavar=metavar, rich_help_panel=panel)


def dft(
    sources: Annotated[
        list[str],
        typer.Argument(metavar="INPUT…", help="vasprun.xml, pw.x outputs, CIF or POSCAR files, or folders."),
    ],
    reference: Annotated[
        str | None, _option(_ALIGN, "The host, or its file, to align on.", metavar="HOST")
    ] = None,
    reference_vbm: Annotated[
        float | None,
        _option(_ALIGN, "Its valence band top against vacuum (default: estimated).", metavar="EV"),
    ] = None,
    reference_cbm: Annotated[
        float | None, _option(_ALIGN, "Its conduction band bottom, to correct all gaps.", metavar="EV")
    ] = None,
    relax: Annotated[bool, _option(_COMPUTE, "Relax the cell and atoms with PBE first.", "--relax")] = False,
    hse: Annotated[
        float | None,
        _option(_COMPUTE, "Add HSE with this share of exact exchange (0.25, 0.4).", metavar="SHARE"),
    ] = None,
    cutoff: Annotated[
        float | None,
        _option(_COMPUTE, "Wave-function cutoff (default: 60, or what SSSP asks).", metavar="RY"),
    ] = Calculation.cutoff_ry,
    k_spacing: Annotated[float, _option(_COMPUTE, "Largest k-point spacing, 1/Å.")] = Calculation.k_spacing,
    folder: Annotated[Path, _option(_RUN, "Where the runs are kept.")] = Path(Machine.folder),
    pw: Annotated[str | None, _option(_RUN, "The pw.x program (default: on PATH).", metavar="PATH")] = None,
    pseudo_dir: Annotated[
        Path | None, _option(_RUN, "UPF files (default: ESPRESSO_PSEUDO, or conda's SSSP).")
    ] = None,
    launcher: Annotated[
        str, _option(_RUN, 'Goes before pw.x: "mpirun -np 8", "srun".', metavar="COMMAND")
    ] = "",
    write_only: Annotated[
        bool, _option(_RUN, "Write inputs and a script; run nothing.", "--write-only")
    ] = False,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Compute or read band gaps, and align the band edges of a series."""
    if plot and reference is None:
        raise UsageError("--plot draws aligned edges: give --reference HOST")
    calculation = Calculation(relax, hse, cutoff, k_spacing)
    machine = Machine(folder, pw, pseudo_dir, launcher, write_only)

    from lumiscout.abinitio import edges

    with progress_bar("Computing") as progress:
        table = edges.dft(
            sources,
            reference,
            reference_vbm,
            reference_cbm,
            calculation=calculation,
            machine=machine,
            progress=progress,
        )

    def view() -> "View":
        from lumiscout.report.views.dft import dft_view

        return dft_view(table)

    emit(table, format, output, view=view)
    for script in table["run"][table["run"].str.endswith("run.sh")]:
        say(f"To run: sh {shlex.quote(script)}")
    if plot:
        _draw(table[table["vbm_ev"].notna()], plot)
    finish(table)


def _draw(aligned: "pd.DataFrame", path: Path) -> None:
    from lumiscout.cli.levels import write_diagram
    from lumiscout.prediction.levels import levels
    from lumiscout.report.figures.stacked_diagram import stacked_diagram

    if aligned.empty:
        say(f"No host is aligned, so {path} was not written.")
        return
    result = levels(input=aligned, column="host")
    write_diagram(result.hosts, lambda: stacked_diagram(result.hosts), path)
