"""Values as a lab notes them: `~525`, `520-530`, `525 ± 2` and `525(2)`."""

import re
from dataclasses import replace

import numpy as np

from lumiscout.activators.quantity import WIDTH, Quantity
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.inputs.columns import Column, read_column, users_columns
from lumiscout.io.cells import read_number
from lumiscout.io.tables import Table

ABOUT_A_PHOTON, ABOUT = 0.01, 0.1
"""The share by which `~525` may be off either way: for a photon's energy or wavelength, and otherwise."""

_NUMBER = r"\d+(?:[.,]\d+)*"
_UNIT = r"(?P<unit>(?:[^\W\d]|[°˚%]).*)?"
_ROUGHLY = r"(?:[~∼≈]|ca?\.|ca|approx\.?|about|around) ?"
_RANGE = re.compile(
    rf"(?:{_ROUGHLY})?(?P<one>{_NUMBER}) ?(?P<first>[^\W\d]{{1,3}})? ?(?:[-‐‑–—−~]|to|\.\.+) ?"
    rf"(?P<other>{_NUMBER}) ?{_UNIT}"
)
_PLUS_MINUS = re.compile(rf"(?:{_ROUGHLY})?(?P<one>-?{_NUMBER}) ?(?:±|\+/?-) ?(?P<other>{_NUMBER}) ?{_UNIT}")
_LAST_DIGITS = re.compile(rf"(?P<one>{_NUMBER})\((?P<other>\d\d?)\) ?{_UNIT}")
_ABOUT = re.compile(rf"{_ROUGHLY}(?P<one>{_NUMBER}) ?{_UNIT}", re.I)
_LONGEST_CELL = 60


def _ends(cell: str, mark: str | None, about: float) -> tuple[float, float, str] | None:
    """A cell's two ends and its unit, if it states an uncertainty. Raises ValueError for a bad number."""
    if match := _PLUS_MINUS.fullmatch(cell):
        value = read_number(match["one"], mark)
        half = read_number(match["other"], mark)
    elif match := _LAST_DIGITS.fullmatch(cell):
        decimals = len("".join(re.split("[.,]", match["one"])[1:]))
        value = read_number(match["one"], mark)
        half = int(match["other"]) / 10**decimals
    elif (match := _RANGE.fullmatch(cell)) and match["first"] in (None, match["unit"]):
        one = read_number(match["one"], mark)
        other = read_number(match["other"], mark)
        value = (one + other) / 2
        half = (other - one) / 2
        if half < 0:  # 520-30, or a date
            raise ValueError(cell)
    elif match := _ABOUT.fullmatch(cell):
        value = read_number(match["one"], mark)
        half = about * value
    else:
        return None
    return value - half, value + half, match["unit"] or ""


def peaks_beside(table: Table, target: Quantity) -> np.ndarray | None:
    """If the target is a band's width: each row's peak of that band, or NaN."""
    if not target.activator or target.kind != WIDTH.kind:
        return None
    peak = ACTIVATORS[target.activator].emission
    columns = [column for column in users_columns(table) if column.quantities([peak])]
    columns = [column for column in columns if column.activator] or columns
    if len(columns) != 1:
        return np.full(len(table), np.nan)
    values = read_uncertain(table, columns[0], peak)[0][0]
    (low, high) = peak.limits
    return np.where((low <= values) & (values <= high), values, np.nan)


def read_uncertain(table: Table, column: Column, target: Quantity) -> tuple[np.ndarray, dict[int, str]]:
    """Each row's value, low and high end, of shape (3, rows); and the reason for each bad cell."""
    cells = table.texts(column.header)
    about = ABOUT_A_PHOTON if target.photon else ABOUT
    stated = {}
    for row in table.numbers(column.header)[1]:
        try:
            if len(cells[row]) < _LONGEST_CELL and (ends := _ends(cells[row].strip(), table.decimal, about)):
                stated[row] = ends
        except ValueError:  # `read_column` says why
            continue
    peaks = peaks_beside(table, target)

    def read_at(share: float) -> tuple[np.ndarray, dict[int, str]]:
        own = table.frame[column.header].astype(object).tolist()
        for row, (low, high, unit) in stated.items():
            own[row] = f"{low + share * (high - low):.9e} {unit}".strip()
        frame = table.frame.assign(**{column.header: own}) if stated else table.frame
        return read_column(replace(table, frame=frame), column, target, peaks)

    values, problems = read_at(0.5)
    both = np.array([read_at(0)[0], read_at(1)[0]] if stated else [values])
    low, high = np.clip([both.min(axis=0), both.max(axis=0)], *target.limits)
    return np.array([values, np.fmin(low, values), np.fmax(high, values)]), problems
