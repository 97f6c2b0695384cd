"""`lumiscout screen`. Its many options are declared in three groups, which become the panels of `--help`."""

from dataclasses import dataclass, fields
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from lumiscout.cli.common import (
    ColumnOption,
    DetailsOption,
    Evidence,
    EvidenceOption,
    Format,
    FormatOption,
    InputOption,
    ModelOption,
    OutputOption,
    PlotOption,
    SchedulerOption,
    WorkersOption,
    emit,
    progress_bar,
    report_of,
    say,
    writable,
    write_figure,
)
from lumiscout.cli.literature import say_literature
from lumiscout.declarations.option import Option
from lumiscout.screening.criteria.registry import wish_options

Words = list[str] | None


def _source(help: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Candidates", **settings)


@dataclass
class SourceOptions:
    candidates: Annotated[
        Words, typer.Argument(metavar="HOST...", help="Formulas, CIF and POSCAR files, or folders of them.")
    ] = None
    input: InputOption = None
    column: ColumnOption = None
    known: Annotated[bool | None, _source("The compounds in the fetched public data.", "--known")] = None
    family: Annotated[
        Words,
        _source(
            "A family (garnet, spinel, analogues, all…), or a template: '(Ca,Sr,Ba)2SiO4'.", metavar="NAME"
        ),
    ] = None
    solid_solutions: Annotated[
        bool | None, _source("Add a family's solid solutions.", "--solid-solutions")
    ] = None
    elements: Annotated[
        Words, _source("All neutral compositions of these: Sr,Si,Al,O,N.", metavar="LIST")
    ] = None
    max_amount: Annotated[int | None, _source("The largest amount in those (default 8).")] = None
    max_elements: Annotated[int | None, _source("The most elements in those (default 5).")] = None
    preset: Annotated[str | None, _source("A published screen: koyama or pilania.", metavar="NAME")] = None


def _parameter(option: Option) -> Parameter:
    """A criterion's option as Typer wants it."""
    flags = option.flags or (f"--{option.name.replace('_', '-')}",)
    metavar = "LIST" if option.kind is list else option.unit.upper() or None
    about = typer.Option(*flags, help=option.help, metavar=metavar, rich_help_panel="Criteria")
    kind: Any = list[str] if option.kind is list else option.kind
    return Parameter(
        option.name, Parameter.KEYWORD_ONLY, default=None, annotation=Annotated[kind | None, about]
    )


def wish_parameters() -> list[Parameter]:
    return list(map(_parameter, wish_options().values()))


@dataclass
class RunOptions:
    top: Annotated[int | None, typer.Option(min=1, help="Places on the shortlist (default 20).")] = None
    keep_similar: Annotated[
        bool, typer.Option("--keep-similar", help="Do not thin out near-copies and structure types.")
    ] = False
    all_rows: Annotated[
        bool, typer.Option("--all-rows", help="Also write the rows of your list that were left out, and why.")
    ] = False
    literature: Annotated[
        Path | None,
        typer.Option(help="From mine: its hosts count as reported, and its values as cited."),
    ] = None
    model: ModelOption = None
    evidence: EvidenceOption = Evidence.all
    checkpoint: Annotated[
        Path | None, typer.Option(dir_okay=False, help="Store the run here; the same command resumes it.")
    ] = None
    show: Annotated[
        Path | None, typer.Option(metavar="RUN", help="Open a stored run, whatever models made it.")
    ] = None
    workers: WorkersOption = None
    scheduler: SchedulerOption = None
    details: DetailsOption = False
    format: FormatOption = Format.table
    output: OutputOption = None
    plot: PlotOption = None
    diagram: Annotated[
        Path | None,
        typer.Option(
            dir_okay=False,
            callback=writable("png", "svg", "pdf"),
            help="Write the shortlist's stacked level diagram.",
        ),
    ] = None


def _draw(result: Any, own: RunOptions) -> None:
    from lumiscout.report.figures.screening import screening_figure, shortlist_diagram

    if own.plot:
        write_figure(screening_figure(result), own.plot)
    if own.diagram and result.shortlist.empty:
        say(f"The shortlist is empty, so {own.diagram} was not written.")
    elif own.diagram:
        write_figure(shortlist_diagram(result), own.diagram)


def _is_one_table(own: RunOptions) -> bool:
    """Whether the output has no place of its own for the rows that were left out."""
    return (
        own.output.suffix.lower() not in (".html", ".xlsx") if own.output else own.format is not Format.table
    )


def screen(**options: Any) -> None:
    """Rank candidate hosts by their chance of meeting a wish, and say what to make next."""
    from lumiscout.io.sheets import LEFT_OUT_SHEET
    from lumiscout.io.texts import counted
    from lumiscout.report.views.screen import screening_view
    from lumiscout.report.words.screening import funnel_text
    from lumiscout.screening.screen import screen as run

    own = RunOptions(**{field.name: options.pop(field.name) for field in fields(RunOptions)})
    given = {name: value for name, value in options.items() if value != []}
    if own.show and (own.plot or own.diagram):
        raise typer.BadParameter(
            "a stored run has no levels or intervals to draw: leave out --plot and --diagram"
        )
    with progress_bar("Screening") as progress:
        result = run(
            **given,
            top=own.top,
            keep_similar=own.keep_similar,
            literature=own.literature,
            model=own.model or (),
            evidence=own.evidence.value,
            checkpoint=own.checkpoint,
            show=own.show,
            workers=own.workers,
            scheduler=own.scheduler,
            progress=progress,
        )
    say(*getattr(result, "remarks", ()), funnel_text(result))
    say_literature(result.shortlist, own.format, own.output, own.model or ())
    emit(
        result.all_rows if own.all_rows else result.table,
        own.format,
        own.output,
        view=lambda: screening_view(result, own.model or ()),
        details=own.details,
        html=report_of(result),
        sheets={LEFT_OUT_SHEET: result.left_out} if len(result.left_out) and not own.all_rows else {},
    )
    if len(result.left_out) and not own.all_rows and _is_one_table(own):
        say(f"--all-rows adds the {counted(len(result.left_out), 'row')} left out, each with its reason.")
    if own.plot or own.diagram:
        _draw(result, own)
    if result.n_failed:
        listed = (
            "each has" if result.n_failed == len(result.failed) else f"the first {len(result.failed):,} have"
        )
        say(f"{result.n_failed:,} of {result.funnel.left[0]:,} rows failed; {listed} the reason in 'error'.")
        raise typer.Exit(1)


_OPTIONS = [
    *signature(SourceOptions).parameters.values(),
    *wish_parameters(),
    *(option.replace(kind=Parameter.KEYWORD_ONLY) for option in signature(RunOptions).parameters.values()),
]
screen.__signature__ = Signature(_OPTIONS)  # type: ignore[attr-defined]
screen.__annotations__ = {option.name: option.annotation for option in _OPTIONS}
