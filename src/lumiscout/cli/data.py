"""`lumiscout data`."""

from typing import Annotated

import typer

from lumiscout.cli.common import Format, FormatOption, OutputOption, emit, finish, progress_bar, say

data = typer.Typer(no_args_is_help=True, help="The public data sets.")


@data.command("list")
def list_sets(format: FormatOption = Format.table, output: OutputOption = None) -> None:
    """Show each data set with its status, licence and credit."""
    from lumiscout.datasets.registry import data_folder, data_list
    from lumiscout.report.views.data import data_list_view

    frame = data_list()
    say(f"Data folder: {data_folder()} (set LUMISCOUT_DATA to use another)")
    emit(frame, format, output, view=lambda: data_list_view(frame))


@data.command()
def fetch(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Data sets (default: all). 'structures' is only for rebuilding the models."),
    ] = None,
    format: FormatOption = Format.table,
    output: OutputOption = None,
) -> None:
    """Download data sets, and check their hashes."""
    from lumiscout.datasets.registry import data_fetch

    with progress_bar("Fetching") as progress:
        if names and "structures" in names:
            from lumiscout.datasets.structures import fetch_structures

            names = [*(name for name in names if name != "structures"), "mp-gaps", "mp-known"]
            data_fetch(names, progress)
            say(f"The structures are in {fetch_structures(progress)}")
        frame = data_fetch(names or (), progress)
    emit(frame, format, output)
    finish(frame)


@data.command()
def rules(
    name: Annotated[str, typer.Argument(help="A fetched data set.")],
    format: FormatOption = Format.table,
    output: OutputOption = None,
) -> None:
    """Show how many rows each cleaning rule drops from a data set."""
    from lumiscout.datasets.loaders import load

    emit(load(name).report(), format, output)
