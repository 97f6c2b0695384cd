"""`lumiscout suggest`. It takes the candidates and the criteria of `screen`."""

from dataclasses import dataclass, fields
from inspect import Parameter, Signature, signature
from pathlib import Path
from typing import Annotated, Any

import typer

from lumiscout.cli.common import (
    DetailsOption,
    Evidence,
    EvidenceOption,
    Format,
    FormatOption,
    OutputOption,
    PlotOption,
    WorkersOption,
    emit,
    progress_bar,
    report_of,
    say,
    write_figure,
)
from lumiscout.cli.literature import say_literature
from lumiscout.cli.screen import SourceOptions, wish_parameters
from lumiscout.cli.train import say_skipped


@dataclass
class LabOptions:
    table: Annotated[
        Path | None, typer.Argument(help="Your samples so far, as you keep them; none for a first batch.")
    ] = None
    batch: Annotated[int | None, typer.Option(min=1, help="Samples to make next (default 6).")] = None
    target: Annotated[
        str | None, typer.Option(help="COLUMN=QUANTITY, for a column of TABLE whose header does not tell.")
    ] = None
    table_column: Annotated[str | None, typer.Option(help="The formula column of TABLE.")] = None
    grams: Annotated[float | None, typer.Option(help="Of each sample, for its recipe (default 2).")] = None
    doping: Annotated[
        float | None, typer.Option(help="Per cent of activator in the recipes (default: as in TABLE, or 1).")
    ] = None
    literature: Annotated[
        Path | None, typer.Option(help="From mine: its hosts count as reported, and its values as cited.")
    ] = None
    model: Annotated[
        list[Path] | None, typer.Option(help="A model from train to start from, in place of a shipped one.")
    ] = None
    evidence: EvidenceOption = Evidence.all
    workers: WorkersOption = None


@dataclass
class ResultOptions:
    details: DetailsOption = False
    format: FormatOption = Format.table
    output: OutputOption = None
    plot: PlotOption = None


def suggest(**options: Any) -> None:
    """Say which samples to make next, from your results so far and a wish."""
    from lumiscout.io.sheets import RECIPES_SHEET
    from lumiscout.planning.suggest import suggest as run
    from lumiscout.report.views.suggest import suggestions_view
    from lumiscout.report.words.screening import funnel_text

    own = ResultOptions(**{field.name: options.pop(field.name) for field in fields(ResultOptions)})
    given = {name: value for name, value in options.items() if value not in (None, [])}
    with progress_bar("Choosing") as progress:
        result = run(**given | {"evidence": options["evidence"].value}, progress=progress)
    say(*result.remarks, *result.notes, funnel_text(result))
    say_literature(result.shortlist, own.format, own.output, given.get("model", ()))
    emit(
        result.table,
        own.format,
        own.output,
        view=lambda: suggestions_view(result, given.get("model", ())),
        details=own.details,
        html=report_of(result),
        sheets={RECIPES_SHEET: result.recipes},
    )
    if own.plot:
        from lumiscout.report.figures.suggesting import batch_figure

        write_figure(batch_figure(result), own.plot)
    say_skipped(result.skipped, "Not learned from")
    if result.n_failed:
        say(f"{result.n_failed:,} of the candidates failed; each has its reason in 'error'.")
    raise typer.Exit(int(result.skipped.failed.any() or result.n_failed > 0))


_SOURCES = [p for p in signature(SourceOptions).parameters.values() if p.name not in ("candidates", "preset")]
_OPTIONS = [
    option.replace(kind=Parameter.KEYWORD_ONLY)
    for group in (
        signature(LabOptions).parameters.values(),
        _SOURCES,
        wish_parameters(),
        signature(ResultOptions).parameters.values(),
    )
    for option in group
]
suggest.__signature__ = Signature(_OPTIONS)  # type: ignore[attr-defined]
suggest.__annotations__ = {option.name: option.annotation for option in _OPTIONS}
