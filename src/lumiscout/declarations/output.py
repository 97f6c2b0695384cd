"""What of a command's result goes to a file, to standard output and to the exit status."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure


class NothingToDrawError(Exception):
    """A result has no figure. The message is the reason, as a clause: "The shortlist is empty"."""


@dataclass(frozen=True, eq=False)
class Output:
    """The parts of a result that are not its view."""

    table: pd.DataFrame
    """What --format, --output and the API give."""
    _: KW_ONLY
    sheets: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    """More sheets for a workbook, by their names."""
    figures: Mapping[str, Callable[[], Figure]] = field(default_factory=dict)
    """What draws each figure, by the name of the option that asks for it."""
    messages: Sequence[str] = ()
    """Lines for standard error, after the result."""
    has_failed: bool = False
    """Whether some of the input could not be handled. The exit status is then 1."""


def failure_messages(table: pd.DataFrame) -> list[str]:
    """A line that counts the rows with an `error`, or nothing if there are none."""
    failed = int(table["error"].fillna("").ne("").sum()) if "error" in table else 0
    if not failed:
        return []
    return [f"{failed:,} of {len(table):,} rows failed; each has its reason in 'error'."]


def output_of_rows(table: pd.DataFrame, **figures: Callable[[], Figure]) -> Output:
    """The output of a table in which a row that failed has its reason in `error`."""
    failures = failure_messages(table)
    return Output(table, figures=figures, messages=failures, has_failed=bool(failures))


def usual_output(result: Any, values: Mapping[str, Any]) -> Output:
    """The output of a result that is a DataFrame, or that has one as its `table`."""
    import pandas as pd

    return output_of_rows(result if isinstance(result, pd.DataFrame) else result.table)
