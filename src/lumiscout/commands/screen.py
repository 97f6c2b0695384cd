"""`lumiscout screen`."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, Any

from lumiscout.commands import searching
from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.numbers import TOP
from lumiscout.declarations.option import File, Files, Front, NewFile, Option
from lumiscout.errors import UsageError
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    from lumiscout.screening.pipeline import Screening
    from lumiscout.screening.runs import StoredRun

OPTIONS = (
    searching.TYPED_CANDIDATES,
    *searching.SOURCES,
    Option("structures", Files, "CIF or POSCAR files", "Structures as the candidates.", fronts=Front.WEB),
    Option(
        "preset",
        str,
        "Screen",
        "A published screen: koyama or pilania.",
        metavar="NAME",
        group=searching.CANDIDATES,
    ),
    *searching.criteria(),
    TOP,
    Option("keep_similar", bool, "Keep near-copies", "Do not thin out near-copies and structure types."),
    Option(
        "all_rows",
        bool,
        "All rows",
        "Also write the rows of your list that were left out, and why.",
        fronts=Front.COMMAND_LINE,
        for_output=True,
    ),
    searching.LITERATURE,
    common.MODEL,
    common.EVIDENCE,
    Option(
        "checkpoint",
        NewFile,
        "Checkpoint",
        "Store the run here; the same command resumes it.",
        fronts=Front.COMMAND_LINE,
    ),
    Option(
        "show",
        File,
        "Run file",
        "Open a stored run, whatever models made it.",
        metavar="RUN",
        hint="The file in which a screen on the command line saved its progress. "
        "It opens as it was stored, and the wish here is not used.",
    ),
    common.WORKERS,
    common.SCHEDULER,
    common.DETAILS,
    common.PLOT,
    replace(common.PLOT, name="diagram", help="Write the shortlist's stacked level diagram."),
)


def _check(values: Values) -> None:
    if "show" in values and values.keys() & {"plot", "diagram"}:
        raise UsageError("a stored run has no levels or intervals to draw: leave out --plot and --diagram")
    if len(values.keys() & {"candidates", "structures", "input"}) > 1:
        raise UsageError("give one source of candidates: hosts, a table or structures")
    searching.check_wish(values)


def _screen(progress: Progress, **values: Any) -> Screening | StoredRun:
    from lumiscout.screening.screen import screen

    if "structures" in values:
        values["candidates"] = values.pop("structures")
    return screen(**values, progress=progress)


COMMAND = Command(
    "screen",
    "Rank candidate hosts by their chance of meeting a wish, and say what to make next.",
    OPTIONS,
    function=_screen,
    view="lumiscout.report.views.screen:screening_view",
    check=_check,
    doing="Screening",
    question="What do you want?",
    is_job=True,
    counts="candidates",
    title=searching.describe_search,
)
