"""`lumiscout sweep`."""

from dataclasses import replace

from lumiscout.declarations import common
from lumiscout.declarations.command import Command
from lumiscout.declarations.numbers import TARGET
from lumiscout.declarations.option import File, Option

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

COMMAND = Command(
    "sweep",
    "Peak, width, colour and thermal margin along a solid solution, and where it meets a target.",
    OPTIONS,
    function="lumiscout.planning.sweep:sweep",
    view="lumiscout.report.views.sweep:sweep_view",
    doing="Sweeping",
    question="Tune a solid solution",
    tables=("matches", "marks", "skipped"),
    web_keywords={"max_points": MAX_POINTS_ON_THE_WEB},
)
