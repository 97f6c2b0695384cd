"""`lumiscout sweep`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lumiscout.commands.outputs import skipped_messages
from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.numbers import TARGET
from lumiscout.declarations.option import File, Option
from lumiscout.declarations.output import Output, failure_messages

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lumiscout.planning.sweep import Sweep

MAX_POINTS_ON_THE_WEB = 3000


def _variable(name: str, help: str, example: str = "") -> Option:
    return Option(name, str, f"Values of {name}", help, metavar="FROM:TO:STEP", example=example)


OPTIONS = (
    Option(
        "notation",
        str,
        "Series",
        "A series such as Sr2-xBaxSiO4:Eu2+, or (Y,Gd)3(Al,Ga)5O12:Ce3+.",
        required=True,
        positional=True,
        example="Sr2-xBaxSiO4:Eu2+, or (Y,Gd)3(Al,Ga)5O12:Ce3+",
    ),
    TARGET,
    _variable("x", "The values of x (default: all that the formula allows).", "all, or 0:2:0.1"),
    _variable("y", "Those of y. Two variables give a map.", "for a map"),
    _variable("z", "Those of z. A single value holds a variable fixed."),
    replace(common.ACTIVATOR, help="If the series names none.", example="the likeliest"),
    common.EVIDENCE,
    Option(
        "measured",
        File,
        "Your measurements",
        "Your own values, by formula or by x and y.",
        flags=("--measured", "--input", "-i"),
        metavar="TABLE",
        hint="A table with formulas or x, and columns such as peak (nm) and FWHM (nm).",
        belongs_to=("notation", "activator"),
    ),
    common.COLUMN,
    common.LITERATURE,
    common.MODEL,
    common.PLOT,
)


def _output(result: Sweep, values: Values) -> Output:
    from lumiscout.prediction.provenance import literature_of
    from lumiscout.report.words.sweep import answer, cautions
    from lumiscout.report.words.wording import capital

    def figure() -> Figure:
        from lumiscout.report.sweep.figure import sweep_figure

        return sweep_figure(result)

    remarks = [*result.table.attrs["remarks"]]
    remarks += [f"{capital(caution)}." for caution in cautions(result)]
    remarks += skipped_messages(result.skipped, "Not wholly used:")
    failures = failure_messages(result.table)
    return Output(
        result.table,
        remarks=remarks,
        literature=literature_of(result.table),
        answer=answer(result),
        figures={"plot": figure},
        messages=failures,
        has_failed=bool(failures) or bool(result.skipped.failed.any()),
    )


COMMAND = Command(
    "sweep",
    "Peak, width, colour and thermal margin along a solid solution, and where it meets a target.",
    OPTIONS,
    function="lumiscout.planning.sweep:sweep",
    view="lumiscout.report.views.sweep:sweep_view",
    output=_output,
    doing="Sweeping",
    question="Tune a solid solution",
    tables=("matches", "marks", "skipped"),
    web_keywords={"max_points": MAX_POINTS_ON_THE_WEB},
)
