"""What cells mean: numbers in either decimal style, with or without a unit."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "none", "null", "n.d."}
)
NOT_CALCULATED = "#NO VALUE"
"""Stands for a workbook's formula that no spreadsheet program has calculated."""
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_WITH_UNIT = re.compile(
    r"(?P<number>'?[+\-−–]?[\d.,'’ ]*\d\.?(?:[eE][+-]?\d+)?)\s*(?P<unit>(?:[^\W\d]|[°˚%]|1/).*)"
)
_SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?")
_GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_ONE_GROUP = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL = {mark: re.compile(rf"[+-]?\d+{re.escape(mark)}\d+") for mark in ",."}
_WRITTEN_BACK_ALIKE = r"0|-?(?:[1-9]\d{0,14}(?:\.\d{0,16}[1-9])?|0\.0{0,5}[1-9](?:\d{0,15}[1-9])?)"
_ABOUT = re.compile(r"^(?:[~∼≈]|ca\.?|approx\.?) ?(?=\d)")
_UNCERTAINTY = re.compile(r"(?<=\d)(?: ?(?:±|\+/-) ?\d+(?:[.,]\d+)?|\(\d\d?\))(?= ?[^\W\d]| ?[°%]|$)")
_LONGEST_NUMBER = 100  # characters
_ERROR_CELL = re.compile(r"#[A-Z][A-Za-z0-9/_ ]*[!?]|#N/?[AV]|#NO VALUE|#{3,}|#?Err:\d+")


def fold(text: object) -> str:
    """Text in lower case and plain characters."""
    return unicodedata.normalize("NFKC", str(text)).replace("−", "-").strip().casefold()


def is_number(cell: str) -> bool:
    return bool(_NUMBER.fullmatch(cell.replace(",", ".")))


def error_in(cell: str) -> str:
    """What is wrong with a cell that shows a spreadsheet's error, such as `#REF!`; "" for any other."""
    if not _ERROR_CELL.fullmatch(cell):
        return ""
    if cell == NOT_CALCULATED:
        return "its formula has no value: open the workbook in a spreadsheet program, and save it"
    return f"the spreadsheet shows the error {cell}"


def may_have_thousands(cell: str) -> bool:
    """Whether a number's one mark may as well set off its thousands, as in `63.000` and `1,250`."""
    return bool(_ONE_GROUP.fullmatch(cell))


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The decimal mark that the cells prove, or that their separator implies; None if nothing tells."""
    cells = list(cells)
    proven = [
        mark
        for mark in ",."
        if any(_DECIMAL[mark].fullmatch(cell) and not _GROUPED[mark].fullmatch(cell) for cell in cells)
    ]
    if proven:
        return proven[0] if len(proven) == 1 else None
    if separator == ";" and any(_DECIMAL[","].fullmatch(cell) for cell in cells):
        return ","
    return "." if separator in (",", "") else None


def read_number(cell: object, mark: str | None) -> float:
    """One cell as a number (NaN if blank). Raises ValueError with the reason if it is not one."""
    if not isinstance(cell, str):
        if pd.isna(cell):
            return np.nan
        cell = str(cell)
        mark = "."
    text = fold(cell).replace("–", "-").removeprefix("'")
    if text in MISSING:
        return np.nan
    if _SPACED_THOUSANDS.fullmatch(text):
        text = re.sub(r"[ '’]", "", text)
    for thousands, decimal in (",.", ".,"):
        if not _GROUPED[thousands].fullmatch(text):
            continue
        if decimal in text or text.count(thousands) > 1:
            text = text.replace(thousands, "")
        elif mark == decimal or (mark is None and thousands == ","):
            raise ValueError(f"{cell!r} is ambiguous: write it without a thousands separator")
    text = text.replace(",", ".")
    if not _NUMBER.fullmatch(text) or not np.isfinite(float(text)):
        raise ValueError(error_in(cell) or f"{cell!r} is not a number")
    return float(text)


def read_number_and_unit(cell: object, mark: str | None) -> tuple[float, str | None]:
    """Like `read_number`, for a cell that may have an uncertainty and a unit, such as `525 ± 2 nm`."""
    if isinstance(cell, str) and len(cell) < _LONGEST_NUMBER and not is_number(cell):
        cell = _UNCERTAINTY.sub("", _ABOUT.sub("", cell.strip()), count=1)
        if match := _WITH_UNIT.fullmatch(cell):
            return read_number(match["number"], mark), match["unit"]
    return read_number(cell, mark), None


def typed_column(cells: Sequence[str], mark: str | None) -> pd.Series:
    """Numbers if they would be written back as they were typed, else the text: `007` and `1.10` stay."""
    text = pd.Series(cells, dtype="str")
    first = next(filter(None, cells), "")
    if not is_number(first):
        return text
    if mark == "," and text.str.contains(".", regex=False).any():
        return text
    dotted = text.str.replace(",", ".", regex=False) if mark == "," else text
    filled = dotted != ""
    if not filled.any() or not dotted[filled].str.fullmatch(_WRITTEN_BACK_ALIKE).all():
        return text
    if dotted.str.contains(".", regex=False).any():
        return dotted.where(filled).astype(float)
    return dotted.astype("int64") if filled.all() else dotted.where(filled).astype(float).astype("Int64")
