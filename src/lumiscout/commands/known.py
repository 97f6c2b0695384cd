"""`lumiscout known`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.numbers import MAX_FWHM, PEAK
from lumiscout.declarations.option import Front, Option, choice
from lumiscout.declarations.output import Output, output_of_rows

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

_LEAST_ROWS = 20
"""The page's list of activators leaves out those with fewer values on record."""


def _activators() -> dict[str, str]:
    from lumiscout.datasets.on_record import on_record

    ions = on_record().activator
    counts = ions[ions.str.endswith("+")].value_counts()
    return {"": "Any"} | {name: name for name in counts.index[counts >= _LEAST_ROWS]}


def _colours() -> dict[str, str]:
    from lumiscout.physics.colour import COLOURS

    return {"": "Any"} | {name: name for name in COLOURS}


OPTIONS = (
    replace(common.HOSTS, help="Formulas; with none, all.", example="any, or SrAl2O4"),
    Option(
        "activator",
        str,
        "Activator",
        "Only this ion, such as Eu2+.",
        read=str.strip,
        choices=_activators,
        metavar="ION",
    ),
    Option(
        "colour",
        str,
        "Colour",
        "Peaks of this colour.",
        read=str.strip,
        choices=_colours,
        flags=("--colour", "--color"),
    ),
    replace(PEAK, label="or peak"),
    MAX_FWHM,
    Option("require", list, "With all of", "Elements that must all be there.", example="such as Si, N"),
    Option("ban", list, "With none of", "Elements that must not be there.", example="such as Lu, Sc"),
    Option(
        "quantity",
        list,
        "Quantities",
        "Only these, such as emission_nm,t50_k.",
        fronts=Front.COMMAND_LINE | Front.API,
    ),
    replace(
        common.EVIDENCE,
        label="Evidence",
        read=lambda mode: choice("evidence", mode, ("all", "cited", "none")),
        choices=lambda: {"all": "All", "cited": "Cited only"},
        metavar="[all|cited|none]",
    ),
    common.PLOT,
)


def _output(table: pd.DataFrame, values: Values) -> Output:
    def chart() -> Figure:
        from lumiscout.report.figures.known_chart import known_chart

        return known_chart(table)

    remarks = ["Nothing on record fits that."] if table.empty else []
    return output_of_rows(table, remarks=remarks, figures={"plot": chart})


COMMAND = Command(
    "known",
    "Look up what is on record for a host, or browse by activator, colour, width and elements.",
    OPTIONS,
    function="lumiscout.prediction.known:known",
    view="lumiscout.report.views.known:known_view",
    output=_output,
    question="Look up a host, or browse what is on record",
    button="Look up",
    answers_empty_form=True,
)
