"""Parts of an `Output` that several commands have."""

from __future__ import annotations

from typing import TYPE_CHECKING

from lumiscout.declarations.output import NothingToDrawError

if TYPE_CHECKING:
    import pandas as pd

MAX_LISTED_ROWS = 20


def skipped_messages(skipped: pd.DataFrame, fate: str) -> list[str]:
    """A line for each of the first rows of a user's table that were not used, faulty ones first."""
    from lumiscout.inputs.owners import skipped_lines

    messages = [f"{fate} {line}" for line in skipped_lines(skipped)[:MAX_LISTED_ROWS]]
    if len(skipped) > MAX_LISTED_ROWS:
        messages.append(f"Rows left out in all: {len(skipped):,}")
    return messages


def check_has_levels(hosts: pd.DataFrame) -> None:
    if (hosts["error"] != "").all():
        raise NothingToDrawError("No host has levels")
