"""The option `--literature`, and what a command says of it before its own answer."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from lumiscout.cli.common import Format

if TYPE_CHECKING:
    import pandas as pd

    from lumiscout.inputs.literature import LiteratureSource

LiteratureOption = Annotated[
    Path | None,
    typer.Option(metavar="TABLE", help="The table of mine --values, whose values count as cited."),
]


def check_first(
    literature: LiteratureSource, format: Format, output: Path | None, model: Sequence[Path] = ()
) -> None:
    """Print the worst disagreements: with a readable answer, or else to standard error."""
    from lumiscout.report.terminal.printer import print_view
    from lumiscout.report.views.shared.literature import check_view

    is_readable = format is Format.table and output is None
    print_view(check_view(literature, model), stderr=not is_readable)


def say_literature(frame: pd.DataFrame, format: Format, output: Path | None, model: Sequence[Path]) -> None:
    """Say a result's disagreements, unless its readable answer is printed, which starts with them."""
    from lumiscout.inputs.literature import literature_of

    found = literature_of(frame)
    if found is not None and (output or format is not Format.table):
        check_first(found, format, output, model)
