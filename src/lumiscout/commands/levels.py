"""`lumiscout levels`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lumiscout.commands.given import GIVEN
from lumiscout.commands.outputs import check_has_levels
from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import Front, Option
from lumiscout.declarations.output import Output, output_of_rows
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lumiscout.prediction.levels import Levels


def _modelled_ion(text: str) -> str:
    from lumiscout.activators.registry import named_activator

    return named_activator(text).name


OPTIONS = (
    replace(common.HOSTS, help="Formulas such as Y3Al5O12, or CIF and POSCAR files."),
    replace(common.INPUT, fronts=Front.COMMAND_LINE),
    replace(common.COLUMN, fronts=Front.COMMAND_LINE),
    *GIVEN,
    Option("paper_offsets", bool, "Published offsets", "Use the zigzag curves of Pilania et al."),
    Option("traps", bool, "Traps", "List each lanthanide's trap depth and glow peak instead."),
    Option(
        "ion",
        str,
        "Ion to plot",
        "Plot this ion's stacked or Tanabe–Sugano diagram.",
        read=_modelled_ion,
        flags=("--ion", "--activator"),
        metavar="ACTIVATOR",
        fronts=Front.COMMAND_LINE,
    ),
    replace(common.ACTIVATOR, fronts=Front.API),
    common.MODEL,
    common.EVIDENCE,
    common.LITERATURE,
    common.DETAILS,
    common.PLOT,
)


def _levels(progress: Progress, ion: str | None = None, **values: Any) -> Levels:
    """A d³ ion's diagram needs the hosts to be doped with it. Every lanthanide is placed in any case."""
    from lumiscout.activators.registry import ACTIVATORS
    from lumiscout.prediction.levels import levels

    if ion and ACTIVATORS[ion].field:
        values["activator"] = ion
    return levels(**values, progress=progress)


def _output(result: Levels, values: Values) -> Output:
    from lumiscout.prediction.provenance import literature_of

    def diagram() -> Figure:
        from lumiscout.report.level_diagram import levels_figure

        check_has_levels(result.hosts)
        return levels_figure(result, values.get("ion"))

    return output_of_rows(
        result.hosts,
        table=result.main_table,
        literature=literature_of(result.hosts),
        figures={"plot": diagram},
    )


COMMAND = Command(
    "levels",
    "Band edges and the 4f and 5d levels of every lanthanide, as numbers and as a diagram.",
    OPTIONS,
    function=_levels,
    view="lumiscout.report.views.levels:levels_view",
    output=_output,
    doing="Placing levels",
)
