"""What every command shares: the output options, messages, progress and exit status."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from lumiscout.io.progress import Progress
    from lumiscout.report.blocks.view import View

_LOG_SECONDS = 3


class Format(StrEnum):
    table = "table"
    csv = "csv"
    json = "json"


class Evidence(StrEnum):
    all = "all"
    cited = "cited"
    none = "none"


def writable(*extensions: str) -> Callable[[Path | None], Path | None]:
    """An option callback that refuses a hopeless output path before any work is done."""

    def check(path: Path | None) -> Path | None:
        if path is not None and extensions and path.suffix.lower().lstrip(".") not in extensions:
            raise typer.BadParameter(f"{path} must end in .{', .'.join(extensions)}")
        if path is not None and not path.absolute().parent.is_dir():
            raise typer.BadParameter(f"the folder {path.parent} does not exist")
        return path

    return check


FormatOption = Annotated[
    Format, typer.Option("--format", case_sensitive=False, help="How results go to standard output.")
]
OutputOption = Annotated[
    Path | None,
    typer.Option(
        "--output",
        "-o",
        dir_okay=False,
        callback=writable("csv", "json", "xlsx", "parquet", "html"),
        help="Write the results to a .csv, .json, .xlsx, .parquet or .html file.",
    ),
]
PlotOption = Annotated[
    Path | None,
    typer.Option(
        "--plot",
        dir_okay=False,
        callback=writable("png", "svg", "pdf"),
        help="Write the figure to a .png, .svg or .pdf file.",
    ),
]
InputOption = Annotated[
    Path | None,
    typer.Option("--input", "-i", help="A table with a formula column: csv, xlsx, json or parquet."),
]
DetailsOption = Annotated[
    bool,
    typer.Option("--details", help="In the terminal, every value and reason, and not the main ones only."),
]
ColumnOption = Annotated[str | None, typer.Option(help="The formula column, if it cannot be told.")]
EvidenceOption = Annotated[
    Evidence,
    typer.Option(case_sensitive=False, help="Known values to use: all, the cited ones only, or none."),
]
ModelOption = Annotated[list[Path] | None, typer.Option(help="A model file from train; may be repeated.")]
WorkersOption = Annotated[int | None, typer.Option(min=1, help="Processes to use (default: one per core).")]
SchedulerOption = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on the Dask cluster with this scheduler.")
]


def say(*messages: str) -> None:
    """Messages for the user, on standard error."""
    for message in messages:
        print(message, file=sys.stderr)


def write_figure(figure: Figure, path: Path) -> None:
    from lumiscout.report.figures.style import save_figure

    save_figure(figure, path)
    say(f"Wrote the figure to {path}")


def report_of(result: object, model: Sequence[Path] = (), hosts: object = None) -> Callable[[], str]:
    """What `emit` takes as `html`. Figures and templates load only if a report is written."""

    def build() -> str:
        from lumiscout.report.show import show

        return show(result, model=model, hosts=hosts).html

    return build


def emit(
    frame: pd.DataFrame,
    format: Format,
    output: Path | None,
    *,
    view: Callable[[], View] | None = None,
    details: bool = False,
    html: Callable[[], str] | None = None,
    sheets: dict[str, pd.DataFrame] | None = None,
) -> None:
    """Write the result to a file or to standard output.

    `view` gives the readable form and `html` builds the report; both default to the plain table.
    A workbook gets a summary, and the `sheets` too.
    """
    from lumiscout.io import files
    from lumiscout.io import output as tables
    from lumiscout.io.texts import counted

    if output is None:
        if format is not Format.table:
            sys.stdout.writelines(
                tables.csv_blocks(frame) if format is Format.csv else [tables.to_json(frame)]
            )
        else:
            from lumiscout.report.terminal.printer import print_view
            from lumiscout.report.views.table import table_view

            print_view(view() if view else table_view(frame), details)
        return
    if (kind := tables.file_kind(output)) == "html":
        files.write_bytes(output, (html or report_of(frame))().encode())
    elif kind == "xlsx":
        from lumiscout.report.workbook import with_summary

        tables.write_table(frame, output, with_summary(frame, kind, sheets))
    else:
        tables.write_table(frame, output)
    say(f"Wrote {counted(len(frame), 'row')} to {output}")


def finish(frame: pd.DataFrame) -> None:
    """Exit with status 1 if any row carries an error."""
    failed = int(frame["error"].fillna("").ne("").sum()) if "error" in frame else 0
    if failed:
        say(f"{failed:,} of {len(frame):,} rows failed; each has its reason in 'error'.")
        raise typer.Exit(1)


@contextmanager
def progress_bar(description: str) -> Iterator[Progress]:
    """Progress on standard error: a bar on a terminal, a line every few seconds in a log."""
    if sys.stderr.isatty():
        from rich import progress
        from rich.console import Console

        columns = (*progress.Progress.get_default_columns(), progress.MofNCompleteColumn())
        with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
            task = bar.add_task(description, total=None)
            yield lambda done, total: bar.update(task, completed=done, total=total)
        return
    from time import monotonic

    last = monotonic()

    def log(done: int, total: int | None) -> None:
        nonlocal last
        if monotonic() - last > _LOG_SECONDS:
            last = monotonic()
            say(f"{description}: {done:,}" + (f" of {total:,}" if total else ""))

    yield log
