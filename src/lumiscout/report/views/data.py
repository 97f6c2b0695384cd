"""The view of `data list`."""

import pandas as pd

from lumiscout.report.blocks.block import HTML, TERMINAL
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.view import Section, View


def data_list_view(frame: pd.DataFrame) -> View:
    """A terminal has no room for the addresses."""
    without_urls = ResultTable(frame.drop(columns="url"))
    whole = ResultTable(frame, name="table")
    return View("Public data sets", [Section([without_urls], TERMINAL), Section([whole], HTML)])
