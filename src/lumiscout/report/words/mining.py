"""Mined values and their disagreements in words, for a terminal and for a page."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from lumiscout.activators.quantity import EMISSION
from lumiscout.mining.values.cues import MINED
from lumiscout.report.words.known import reported

NO_LIGHT = "no light"


def phosphor(row: Mapping[str, Any]) -> str:
    """Such as "β-Sr2SiO4:Eu2+"."""
    name = f"{row['host']}:{row['activator']}"
    return f"{row['phase']}-{name}" if row["phase"] else name


def label(kind: str) -> str:
    """A dark host has no quantity, and stands with the peaks."""
    return MINED.get(kind, EMISSION).label


def amount(value: float, kind: str) -> str:
    return NO_LIGHT if pd.isna(value) else reported(value, MINED[kind].unit)


def other_side(row: Any) -> str:
    """What a row of `disagreements` is set against."""
    if pd.isna(row.other_low):
        return f"{row.against}: {amount(row.other, row.quantity)}"
    low, high = (reported(round(end)) for end in (row.other_low, row.other_high))
    return f"{row.against}: {amount(round(row.other), row.quantity)} (90% interval {low} to {high})"
