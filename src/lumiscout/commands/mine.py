"""`lumiscout mine`."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import File, Files, Front, Option
from lumiscout.declarations.output import Output
from lumiscout.errors import InputError, UsageError
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from lumiscout.mining.mine import Mined
    from lumiscout.report.blocks.view import View

_LISTINGS = {
    "values": "Each measured value, with its sentence and paper.",
    "disagreements": "Values at odds with another paper, the record or the model.",
    "papers": "The papers and sentences behind each count.",
    "mentions": "Each mention, before cleaning.",
    "dropped": "What each cleaning step dropped.",
    "off_topic": "The papers that the topic filter left out.",
}


def _listing_option(name: str, kind: type, help: str, **settings: Any) -> Option:
    """The page shows every listing at once, so only the command line has to choose."""
    return Option(name, kind, name, help, fronts=Front.COMMAND_LINE, **settings)


OPTIONS = (
    Option(
        "sources",
        Files,
        "Exports or articles",
        "Scopus, Web of Science, RIS, BibTeX, PubMed, JATS, HTML, PDF, text, JSON Lines or recipes.",
        required=True,
        positional=True,
        metavar="FILE_OR_FOLDER...",
        hint="Scopus, Web of Science, RIS, BibTeX, PubMed, JATS, HTML, PDF or text.",
    ),
    *(
        _listing_option(
            name, bool, help, group="What to list, in place of the counts", for_output=name != "off_topic"
        )
        for name, help in _LISTINGS.items()
    ),
    _listing_option(
        "activator",
        list,
        "Count or list these, such as Ce3+,Mn4+ or all (counts: Eu2+, Eu3+).",
        metavar="ION",
        for_output=True,
    ),
    _listing_option(
        "host", list, "List only this host; may be repeated.", metavar="FORMULA", for_output=True
    ),
    Option(
        "known",
        File,
        "Known compounds (optional)",
        "Keep only the hosts in this table of known compounds (step 5).",
        metavar="TABLE",
        hint="A table of formulas. Hosts that it lacks are dropped.",
    ),
    Option(
        "topic_filter",
        bool,
        "Keep papers that speak of neither light nor scintillation",
        "Keep only papers whose title, abstract or keywords speak of light or scintillation.",
        default=True,
    ),
    common.WORKERS,
    common.SCHEDULER,
    common.PLOT,
)


def _listings(values: Values) -> list[str]:
    return [name.replace("_", "-") for name in _LISTINGS if values.get(name)]


def _check(values: Values) -> None:
    from lumiscout.mining.selection import check_selection

    listings = _listings(values)
    if len(listings) > 1:
        raise UsageError(f"give --{listings[0]} or --{listings[1]}, not both")
    for target in [values[name] for name in ("output", "plot") if name in values]:
        folders = target.resolve().parents
        if target.exists() and any(Path(source).resolve() in folders for source in values["sources"]):
            raise UsageError(f"{target} is among the files to be read: write to another folder")
    check_selection(values.get("host", []), values.get("activator", []))


def _mine(progress: Progress, off_topic: bool = False, **values: Any) -> Mined:
    from lumiscout.datasets.papers import mine

    if off_topic:
        values["max_off_topic"] = None
    return mine(**values, progress=progress)


def _table(result: Mined, listing: str, activators: list[str], hosts: list[str]) -> pd.DataFrame:
    from lumiscout.mining.selection import narrowed

    if listing == "off-topic":
        return result.off_topic_papers
    if listing == "disagreements":
        from lumiscout.prediction.disagreements import disagreements

        table = disagreements(result)
    elif listing == "values":
        table = result.values
    elif listing == "papers":
        table = result.trace()
    elif listing == "mentions":
        table = result.mentions
    elif listing == "dropped":
        table = result.dropped()
    else:
        return narrowed(result.count(activators) if activators else result.counts, hosts)
    return narrowed(table, hosts, activators)


def _output(result: Mined, values: Values) -> Output:
    from lumiscout.report.words.mining_summary import summary_lines

    skipped = [f"Skipped all or part of {file}: {error}" for file, error in result.skipped.to_numpy()]
    if skipped and not result.records:  # an earlier result is worth more than an empty one
        raise InputError("\n".join([*result.left_out, *skipped]))
    listing = "".join(_listings(values))
    activators = values.get("activator", [])
    hosts = values.get("host", [])
    table = _table(result, listing, activators, hosts)
    checked = None
    if listing == "values" and len(table):
        checked = table if activators or hosts else result

    def printed_view() -> View:
        from lumiscout.report.views.mine import listing_view
        from lumiscout.report.views.shared.literature import check_sections

        view = listing_view(table, listing)
        return view if checked is None else replace(view, blocks=[*check_sections(checked), *view.blocks])

    def figure() -> Figure:
        from lumiscout.report.figures.corpus import corpus_figure

        return corpus_figure(result.counts)

    return Output(
        table,
        remarks=[*result.left_out, *skipped, *summary_lines(result, "known" in values)],
        literature=checked,
        printed_view=printed_view,
        figures={"plot": figure},
        has_failed=bool(skipped),
    )


COMMAND = Command(
    "mine",
    "Find measured values in papers, and count the papers on each host and activator.",
    OPTIONS,
    function=_mine,
    view="lumiscout.report.views.mine:mined_view",
    output=_output,
    check=_check,
    doing="Records read",
    question="What do your papers report of each host and activator?",
    is_job=True,
    counts="records",
)
