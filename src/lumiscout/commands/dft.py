"""`lumiscout dft`. It is on the command line only, as it runs other programs."""

from __future__ import annotations

import shlex
from dataclasses import fields, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from lumiscout.abinitio.settings import Calculation, Machine
from lumiscout.commands.outputs import check_has_levels
from lumiscout.declarations import common, numbers
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import Files, Option
from lumiscout.declarations.output import NothingToDrawError, Output, output_of_rows
from lumiscout.errors import UsageError
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_SOURCES = Option(
    "sources",
    Files,
    "Inputs",
    "vasprun.xml, pw.x outputs, CIF or POSCAR files, or folders.",
    required=True,
    positional=True,
    metavar="INPUT…",
)
_ALIGNING = (
    Option("reference", str, "Reference", "The host, or its file, to align on.", metavar="HOST"),
    numbers.REFERENCE_VBM,
    numbers.REFERENCE_CBM,
)
_COMPUTING = (
    Option("relax", bool, "Relax", "Relax the cell and atoms with PBE first."),
    numbers.HSE,
    numbers.CUTOFF,
    numbers.K_SPACING,
)
_RUNNING = (
    Option("folder", str, "Folder", "Where the runs are kept.", default=Machine.folder, metavar="PATH"),
    Option("pw", str, "Program", "The pw.x program (default: on PATH).", metavar="PATH"),
    Option(
        "pseudo_dir",
        str,
        "Pseudopotentials",
        "UPF files (default: ESPRESSO_PSEUDO, or conda's SSSP).",
        metavar="PATH",
    ),
    Option("launcher", str, "Launcher", 'Goes before pw.x: "mpirun -np 8", "srun".', metavar="COMMAND"),
    Option("write_only", bool, "Write only", "Write inputs and a script; run nothing."),
)
OPTIONS = (
    _SOURCES,
    *(replace(option, group="Aligning") for option in _ALIGNING),
    *(replace(option, group="Computing a structure") for option in _COMPUTING),
    *(replace(option, group="Running pw.x") for option in _RUNNING),
    common.PLOT,
)


def _check(values: Values) -> None:
    if "plot" in values and "reference" not in values:
        raise UsageError("--plot draws aligned edges: give --reference HOST")


def _take(values: Values, settings: type) -> Values:
    """Take the fields of a dataclass out of the values."""
    return {field.name: values.pop(field.name) for field in fields(settings) if field.name in values}


def _dft(progress: Progress, cutoff: float | None = None, **values: Any) -> pd.DataFrame:
    calculation = Calculation(cutoff_ry=cutoff, **_take(values, Calculation))
    machine = Machine(**_take(values, Machine))
    from lumiscout.abinitio.edges import dft

    return dft(**values, calculation=calculation, machine=machine, progress=progress)


def _diagram(table: pd.DataFrame) -> Figure:
    from lumiscout.prediction.levels import levels
    from lumiscout.report.figures.stacked_diagram import stacked_diagram

    aligned = table[table["vbm_ev"].notna()]
    if aligned.empty:
        raise NothingToDrawError("No host is aligned")
    hosts = levels(input=aligned, column="host").hosts
    check_has_levels(hosts)
    return stacked_diagram(hosts)


def _output(table: pd.DataFrame, values: Values) -> Output:
    output = output_of_rows(table, figures={"plot": partial(_diagram, table)})
    scripts = table["run"][table["run"].str.endswith("run.sh")]
    to_run = [f"To run: sh {shlex.quote(script)}" for script in scripts]
    return replace(output, messages=[*to_run, *output.messages])


COMMAND = Command(
    "dft",
    "Compute or read band gaps, and align the band edges of a series.",
    OPTIONS,
    function=_dft,
    view="lumiscout.report.views.dft:dft_view",
    output=_output,
    check=_check,
    doing="Computing",
    has_api=False,
)
