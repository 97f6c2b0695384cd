"""What cells and headers mean: numbers in either decimal style, names and units."""

import re
import unicodedata
from collections.abc import Iterable, Sequence

import numpy as np
import pandas as pd

MISSING = frozenset(
    {"", "-", "--", "–", "—", "?", "na", "n/a", "n.a.", "#n/a", "nan", "none", "null", "n.d."}
)
_UNITS = r"nm|µm|μm|um|mev|kev|ev|cm\^?-1|1/cm|k|°c|degc|g/cm\^?3|g/cc|g[ _]cm-?3|%"
_UNIT = re.compile(rf"(?:[(\[]\s*(?:in\s+)?({_UNITS})\s*[)\]]|(?:\s+in\s+|[\s_/,]+)({_UNITS}))\s*$")
_NUMBER = re.compile(r"[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?")
_SPACED_THOUSANDS = re.compile(r"[+-]?\d{1,3}(?:[ '’]\d{3})+(?:[.,]\d+)?")
_GROUPED = {
    ",": re.compile(r"[+-]?[1-9]\d{0,2}(?:,\d{3})+(?:\.\d+)?"),
    ".": re.compile(r"[+-]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)?"),
}
_DECIMAL = {mark: re.compile(rf"[+-]?\d+{re.escape(mark)}\d+") for mark in ",."}
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d{1,17})?"


def _fold(text: object) -> str:
    return unicodedata.normalize("NFKC", str(text)).replace("−", "-").strip().casefold()


def header_unit(header: object) -> str | None:
    """The unit that ends a header, in lower case: "nm" for `Emission (nm)` or `emission_nm`."""
    match = _UNIT.search(_fold(header)[-40:])
    return (match[1] or match[2]) if match else None


def header_key(header: object) -> str:
    """A header without its case, unit, spaces and punctuation: "pbegap" for ` PBE gap [eV]`."""
    text = _fold(header)
    return re.sub(r"[\W_]+", "", text[:-40] + _UNIT.sub("", text[-40:]))


def decimal_mark(cells: Iterable[str], separator: str) -> str | None:
    """The decimal mark that the cells prove, or that a semicolon implies; None if nothing tells."""
    cells = list(cells)
    proven = [
        mark
        for mark in ",."
        if any(_DECIMAL[mark].fullmatch(cell) and not _GROUPED[mark].fullmatch(cell) for cell in cells)
    ]
    if proven:
        return proven[0] if len(proven) == 1 else None
    return "," if separator == ";" and any(_DECIMAL[","].fullmatch(cell) for cell in cells) else None


def read_number(cell: object, mark: str | None, unit: str | None = None) -> float:
    """One cell as a number (NaN if blank). Raises ValueError with the reason if it is not one."""
    if not isinstance(cell, str):
        if pd.isna(cell):
            return np.nan
        cell, mark = str(cell), "."
    text = _fold(cell).replace("–", "-").removeprefix("'")
    if text in MISSING:
        return np.nan
    text = text.removesuffix(unit or "").strip()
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
        raise ValueError(f"{cell!r} is not a number")
    return float(text)


def typed_column(cells: Sequence[str], mark: str | None) -> pd.Series:
    """Numbers if every cell is a plain one, else the text unchanged, so that `007` stays `007`."""
    text = pd.Series(cells, dtype="str")
    if mark == "," and text.str.contains(".", regex=False).any():
        return text
    dotted = text.str.replace(",", ".", regex=False) if mark == "," else text
    filled = dotted != ""
    if not filled.any() or not dotted[filled].str.fullmatch(_PLAIN_NUMBER).all():
        return text
    if dotted.str.contains(".", regex=False).any():
        return dotted.where(filled).astype(float)
    return dotted.astype("int64") if filled.all() else dotted.where(filled).astype(float).astype("Int64")
