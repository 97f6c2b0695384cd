"""Tables for a terminal. Cells are plain text, never Rich markup."""

import re
from collections.abc import Iterable

import pandas as pd
from rich import box
from rich.console import Console, RenderableType
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from lumiscout.report.words.sources import marks

MAX_SHOWN_ROWS = 200
_SIGNS = {"cited": "†", "model-labelled": "*", "given": "‡"}
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def plain(value: object, style: str = "") -> Text:
    """A value as inert text: no markup and no terminal escape codes."""
    if pd.isna(value):
        return Text("")
    if isinstance(value, float):
        value = f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return Text(_CONTROL.sub(" ", str(value)), style=style)


def new_console(width: int = 120) -> Console:
    """`width` is for a file or a pipe, which has no edge to wrap at."""
    console = Console(highlight=False)
    if not console.is_terminal:
        console.width = width
    return console


def indented(content: RenderableType, left: int = 2, below: int = 0) -> Padding:
    return Padding(content, (0, 0, below, left), expand=False)


def signs(frame: pd.DataFrame, name: str) -> list[str]:
    """For each cell, the sign of its source; none if it is predicted."""
    return [_SIGNS.get(source, "") for source in marks(frame, name)]


def signs_legend(frame: pd.DataFrame, columns: Iterable[str]) -> str:
    """What the signs in these columns mean."""
    used = {source for name in columns if frame[name].dtype == float for source in marks(frame, name)}
    meanings = [f"{sign} {source}" for source, sign in _SIGNS.items() if source in used]
    return f"{', '.join(meanings)}; other values are predicted." if meanings else "Values are predicted."


def with_sources(frame: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """These columns, with the sign of its source after each number that is not predicted."""
    shown = frame[columns].copy()
    for name in shown.select_dtypes(float):
        if any(own := signs(frame, name)):
            shown[name] = [f"{plain(value)}{sign}" for value, sign in zip(shown[name], own, strict=True)]
    return shown


def print_table(frame: pd.DataFrame, title: str | None = None, total: int = 0) -> None:
    """Print the first rows of a table, of `total` if it was cut, leaving out columns that are empty."""
    shown = frame.head(MAX_SHOWN_ROWS)
    total = total or len(frame)
    if len(shown):
        shown = shown.loc[:, (shown.notna() & shown.astype(str).ne("")).any()]
    table = Table(title=plain(title) if title else None, title_justify="left", box=box.SIMPLE_HEAD)
    for name, cells in shown.items():
        numeric = pd.api.types.is_numeric_dtype(cells)
        table.add_column(plain(name), justify="right" if numeric else "left", overflow="fold", max_width=70)
    for row in shown.itertuples(index=False):
        table.add_row(*map(plain, row))
    console = new_console(1000)
    console.print(table)
    if total > len(shown):
        console.print(f"First {len(shown)} of {total:,} rows; --format csv or --output gives them all.")
