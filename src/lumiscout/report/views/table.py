"""The view of any table that has no view of its own."""

import pandas as pd

from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.view import Section, View


def failed_rows(frame: pd.DataFrame) -> list[str]:
    """A warning that counts the rows with an error, if there are any."""
    failed = int(frame.error.fillna("").ne("").sum()) if "error" in frame else 0
    return [f"{failed:,} of {len(frame):,} rows failed; the table gives each reason."] if failed else []


def remarks_of(frame: pd.DataFrame) -> list[str]:
    """How the user's tables behind this one were read."""
    return list(frame.attrs.get("remarks", ()))


def table_view(frame: pd.DataFrame) -> View:
    table = ResultTable(frame, name="table")
    return View("", [Section([table])], warnings=failed_rows(frame), remarks=remarks_of(frame))
