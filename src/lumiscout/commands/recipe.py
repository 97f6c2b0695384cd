"""`lumiscout recipe`."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.numbers import DOPING, GRAMS, ROUTES
from lumiscout.declarations.option import Files, Front, Option
from lumiscout.declarations.output import output_of_rows
from lumiscout.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd


def _percents(name: str, label: str, help: str, example: str, unit: str = "%") -> Option:
    return Option(
        name, list, label, f"{help}; may be repeated.", unit, metavar="NAME=%", example=f"such as {example}"
    )


OPTIONS = (
    replace(
        common.HOSTS,
        name="notations",
        label="Phosphors, one to a line",
        help="Such as Sr1.98Eu0.02SiO4, YAG:2%Ce or K2SiF6:Mn4+.",
        metavar="NOTATION...",
        example="Sr1.98Eu0.02SiO4\nYAG:2%Ce\nLa2MgZrO6:2%Cr3+@Mg",
        web_limits=(1, 2000),
    ),
    replace(common.INPUT, label="or a table, such as a shortlist", hint="", replaces=("host", "structure")),
    Option(
        "structures",
        Files,
        "Structures, as CIF or POSCAR files",
        "Structures to make, besides any notations. They take their dopants from activator.",
        web_name="structure",
        web_limits=(1, 100),
        replaces=("input",),
        fronts=Front.WEB,
    ),
    common.COLUMN,
    GRAMS,
    common.ACTIVATOR,
    common.SITE,
    DOPING,
    Option(
        "compensate",
        str,
        "Compensate charge with",
        "Balance a dopant's charge: Na, Mg… or vacancies.",
        metavar="ELEMENT",
        example="Na, or vacancies",
    ),
    Option(
        "use",
        list,
        "Precursors to use",
        "A precursor to take; may be repeated.",
        metavar="FORMULA",
        example="such as Sr(NO3)2",
    ),
    _percents("purity", "Purity", "Such as SrCO3=99.5, or one number for all", "SrCO3=99.5"),
    _percents("excess", "Excess", "Of a precursor or an element, such as Li=5", "Li=5"),
    _percents("flux", "Flux", "Per cent of the product's mass, such as BaF2=3", "BaF2=3", "% of the product"),
    replace(ROUTES, choices=lambda: {"1": "The best", "3": "The best three", "5": "The best five"}),
)


def _check(values: Values) -> None:
    if ("notations" in values or "structures" in values) == ("input" in values):
        raise UsageError("give one source of samples: either notations or an input table")


def _recipe(structures: Sequence[object] = (), **values: Any) -> pd.DataFrame:
    from lumiscout.planning.recipe import recipe

    if structures:
        values["notations"] = [*structures, *values.get("notations", ())]
    return recipe(**values)


COMMAND = Command(
    "recipe",
    "What to weigh for a phosphor or a shortlist, and how to fire it. -o FILE.html is a sheet to print.",
    OPTIONS,
    function=_recipe,
    view="lumiscout.report.views.recipe:recipe_view",
    output=lambda table, values: output_of_rows(table),
    check=_check,
    question="What to weigh, and how to fire it",
    button="Work out",
)
