"""`lumiscout mine`."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from lumiscout.cli.common import (
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
    SchedulerOption,
    WorkersOption,
    emit,
    progress_bar,
    report_of,
    say,
    write_figure,
)
from lumiscout.cli.literature import check_first
from lumiscout.errors import UsageError

if TYPE_CHECKING:
    import pandas as pd

    from lumiscout.mining.mine import Mined
    from lumiscout.report.blocks.view import View

_KNOWN_STEP = 5
_NAMED_IONS = 8


def _summarise(result: Mined, has_known: bool) -> None:
    from lumiscout.io.texts import counted

    say(f"Read {counted(result.records, 'record')}: {counted(result.papers, 'distinct paper')}.")
    if result.off_topic:
        left_out = counted(result.off_topic, "paper")
        say(
            f"The topic filter left out {left_out}; --no-topic-filter keeps them, and --off-topic lists them."
        )
    papers = result.mentions.document.nunique()
    say(f"Found {counted(len(result.mentions), 'mention')} in {counted(papers, 'paper')}.")
    for step, rule, mentions, hosts in result.cleaning().itertuples(index=False):
        if step == _KNOWN_STEP and not has_known:
            say(f"  step {step} dropped nothing: it needs a list of known compounds (--known)")
        else:
            say(f"  step {step} dropped {counted(mentions, 'mention')} of {counted(hosts, 'host')}: {rule}")
    confirmed = (
        f"; mp-known confirms {result.counts.confirmed.sum():,}" if "confirmed" in result.counts else ""
    )
    say(f"Counted {counted(len(result.counts), 'host')} with a stated Eu valence{confirmed}.")
    if len(ions := result.activators()):
        most = ", ".join(f"{row.activator} {row.papers:,}" for row in ions.head(_NAMED_IONS).itertuples())
        more = f" and {len(ions) - _NAMED_IONS} more" if len(ions) > _NAMED_IONS else ""
        say(f"Papers by activator: {most}{more}. --activator counts any by host, and --papers quotes them.")
    if len(dark := result.mentions[result.mentions.dark].drop_duplicates(["host", "activator"])):
        say(
            f"Said to give no light, and not counted there: {counted(len(dark), 'phosphor')}; see --mentions."
        )
    if len(result.values):
        found = (
            f"{counted(len(result.values), 'value')} in {counted(result.values.document.nunique(), 'paper')}"
        )
        say(f"Found {found}; --values lists them.")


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


def _view(table: pd.DataFrame, listing: str) -> View:
    from lumiscout.report.views.mine import listing_view

    return listing_view(table, listing)


def _flag(name: str, text: str) -> Any:
    return typer.Option(f"--{name}", help=text, rich_help_panel="What to list, in place of the counts")


def mine(
    sources: Annotated[
        list[Path],
        typer.Argument(
            metavar="FILE_OR_FOLDER...",
            readable=False,
            help="Scopus, Web of Science, RIS, BibTeX, PubMed, JATS, HTML, PDF, text, JSON Lines or recipes.",
        ),
    ],
    values: Annotated[bool, _flag("values", "Each measured value, with its sentence and paper.")] = False,
    disagreements: Annotated[
        bool, _flag("disagreements", "Values at odds with another paper, the record or the model.")
    ] = False,
    papers: Annotated[bool, _flag("papers", "The papers and sentences behind each count.")] = False,
    mentions: Annotated[bool, _flag("mentions", "Each mention, before cleaning.")] = False,
    dropped: Annotated[bool, _flag("dropped", "What each cleaning step dropped.")] = False,
    off_topic: Annotated[bool, _flag("off-topic", "The papers that the topic filter left out.")] = False,
    activator: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ION", help="Count or list these, such as Ce3+,Mn4+ or all (counts: Eu2+, Eu3+)."
        ),
    ] = None,
    host: Annotated[
        list[str] | None, typer.Option(metavar="FORMULA", help="List only this host; may be repeated.")
    ] = None,
    known: Annotated[
        Path | None,
        typer.Option(metavar="TABLE", help="Keep only the hosts in this table of known compounds (step 5)."),
    ] = None,
    topic_filter: Annotated[
        bool,
        typer.Option(
            help="Keep only papers whose title, abstract or keywords speak of light or scintillation."
        ),
    ] = True,
    workers: WorkersOption = None,
    scheduler: SchedulerOption = None,
    format: FormatOption = Format.table,
    output: OutputOption = None,
    plot: PlotOption = None,
) -> None:
    """Find measured values in papers, and count the papers on each host and activator."""
    flags = {"values": values, "disagreements": disagreements, "papers": papers}
    flags |= {"mentions": mentions, "dropped": dropped, "off-topic": off_topic}
    listing, *others = [name for name, given in flags.items() if given] or [""]
    if others:
        raise UsageError(f"give --{listing} or --{others[0]}, not both")
    for target in filter(None, (output, plot)):
        if target.exists() and any(folder.resolve() in target.resolve().parents for folder in sources):
            raise UsageError(f"{target} is among the files to be read: write to another folder")
    from lumiscout.datasets.papers import mine as run
    from lumiscout.mining.mine import MAX_OFF_TOPIC
    from lumiscout.mining.selection import check_selection

    check_selection(host or [], activator or [])
    with progress_bar("Records read") as progress:
        result = run(
            sources,
            known=known,
            topic_filter=topic_filter,
            max_off_topic=None if off_topic else MAX_OFF_TOPIC,
            workers=workers,
            scheduler=scheduler,
            progress=progress,
        )
    say(*result.left_out)
    for file, error in result.skipped.itertuples(index=False):
        say(f"Skipped all or part of {file}: {error}")
    if not result.records and len(result.skipped):
        raise typer.Exit(1)  # an earlier result is worth more than an empty one
    _summarise(result, known is not None)
    table = _table(result, listing, activator or [], host or [])
    if values and len(table):
        check_first(table if activator or host else result, format, output)
    emit(table, format, output, view=lambda: _view(table, listing), html=report_of(result))
    if plot:
        from lumiscout.report.figures.corpus import corpus_figure

        write_figure(corpus_figure(result.counts), plot)
    if len(result.skipped):
        raise typer.Exit(1)
