"""The cells of a workbook that show something else than they hold.

A cell in a per cent format holds 0.02 and shows 2%. A formula that no spreadsheet program has calculated
holds nothing, and must not pass for a blank. Calamine, which reads the values, tells of neither.
"""

import io
import re
import zipfile
from collections.abc import Iterator
from itertools import product
from typing import TypeAlias

from lxml import etree

from lumiscout.io.cells import NOT_CALCULATED

Cell: TypeAlias = tuple[int, int]
"""A row and a column, counted from 0."""
Showings: TypeAlias = dict[Cell, int | str]
"""For a number with a per cent sign, the factor by which it is shown. For any other cell, its text."""

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_LITERAL = re.compile(r'"[^"]*"|\\.')
_FORMULA = re.compile(rb"<(?:\w+:)?f[ >/]")
_REFERENCE = re.compile(r"([A-Z]+)(\d+)")
_RELATION_ID = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}id"
_ODS_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_ODS_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"


def _percent_factor(number_format: str) -> int:
    """100 for a per cent format, 1 if the sign is only text beside the number, and 0 if there is none."""
    if "%" in _LITERAL.sub("", number_format):
        return 100
    return int("%" in number_format)


def _parsed(xml: bytes) -> etree._Element:
    return etree.fromstring(xml, etree.XMLParser(resolve_entities=False, huge_tree=True))


def _xlsx_factors(archive: zipfile.ZipFile) -> dict[str, int]:
    """The per cent factor of each cell style that has one."""
    if "xl/styles.xml" not in archive.namelist():
        return {}
    styles = _parsed(archive.read("xl/styles.xml"))
    formats = dict(_BUILT_IN_FORMATS)
    for number_format in styles.iterfind("{*}numFmts/{*}numFmt"):
        formats[number_format.get("numFmtId")] = number_format.get("formatCode", "")
    factors = {}
    for index, style in enumerate(styles.iterfind("{*}cellXfs/{*}xf")):
        if factor := _percent_factor(formats.get(style.get("numFmtId"), "")):
            factors[str(index)] = factor
    return factors


def _xlsx_cells(xml: bytes) -> Iterator[tuple[Cell, etree._Element]]:
    """A row or a cell that does not state its place follows the one before."""
    row = -1
    for _, line in etree.iterparse(io.BytesIO(xml), tag="{*}row", resolve_entities=False):
        row = int(line.get("r", row + 2)) - 1
        column = -1
        for cell in line:
            reference = _REFERENCE.fullmatch(cell.get("r", ""))
            column = _column_number(reference[1]) if reference else column + 1
            yield (row, column), cell
        line.clear()


def _column_number(letters: str) -> int:
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number - 1


def _xlsx_sheet(xml: bytes, factors: dict[str, int], placeholders: set[str]) -> Showings:
    showings: Showings = {}
    if not factors and not _FORMULA.search(xml):
        return showings
    for place, cell in _xlsx_cells(xml):
        is_formula = cell.find("{*}f") is not None and cell.get("t", "n") == "n"
        if is_formula and cell.findtext("{*}v", "") in placeholders:
            showings[place] = NOT_CALCULATED
        elif cell.get("s") in factors:
            showings[place] = factors[cell.get("s")]
    return showings


def _xlsx(archive: zipfile.ZipFile) -> dict[str, Showings]:
    book = _parsed(archive.read("xl/workbook.xml"))
    relations = _parsed(archive.read("xl/_rels/workbook.xml.rels"))
    paths = {relation.get("Id"): relation.get("Target") for relation in relations}
    factors = _xlsx_factors(archive)
    placeholders = {""}
    if book.find("{*}calcPr[@fullCalcOnLoad='1']") is not None:
        placeholders.add("0")  # what a program that cannot calculate writes
    showings = {}
    for sheet in book.iterfind("{*}sheets/{*}sheet"):
        path = paths.get(sheet.get(_RELATION_ID), "")
        path = path[1:] if path.startswith("/") else f"xl/{path}"
        if path in archive.namelist():
            showings[sheet.get("name")] = _xlsx_sheet(archive.read(path), factors, placeholders)
    return showings


def _ods_showing(cell: etree._Element) -> int | str:
    kind = cell.get(f"{_ODS_OFFICE}value-type")
    text = "".join(cell.itertext())
    if kind == "percentage":
        return 100
    if cell.get(f"{_ODS_TABLE}formula") is None:
        return int(kind == "float" and text.endswith("%"))
    if text.startswith(("#", "Err:")):
        return f"#{text.removeprefix('#')}"
    return NOT_CALCULATED if kind is None and not len(cell) else 0


def _ods_covered(cell: etree._Element, top: int, left: int) -> Showings:
    """The cells that a merged one covers show its text."""
    height = int(cell.get(f"{_ODS_TABLE}number-rows-spanned", 1))
    width = int(cell.get(f"{_ODS_TABLE}number-columns-spanned", 1))
    if height * width == 1:
        return {}
    covered = list(product(range(top, top + height), range(left, left + width)))[1:]
    return dict.fromkeys(covered, "".join(cell.itertext()))


def _ods_sheet(table: etree._Element) -> Showings:
    showings: Showings = {}
    top = 0
    for line in table.iter(f"{_ODS_TABLE}table-row"):
        bottom = top + int(line.get(f"{_ODS_TABLE}number-rows-repeated", 1))
        left = 0
        for cell in line:
            right = left + int(cell.get(f"{_ODS_TABLE}number-columns-repeated", 1))
            if showing := _ods_showing(cell):
                for row in range(top, bottom):
                    showings |= {(row, column): showing for column in range(left, right)}
            showings |= _ods_covered(cell, top, left)
            left = right
        top = bottom
    return showings


def _ods(archive: zipfile.ZipFile) -> dict[str, Showings]:
    xml = archive.read("content.xml")
    if not any(mark in xml for mark in (b"%", b"percentage", b":formula=", b"-spanned=")):
        return {}
    tables = _parsed(xml).iter(f"{_ODS_TABLE}table")
    return {table.get(f"{_ODS_TABLE}name"): _ods_sheet(table) for table in tables}


def _xls(data: bytes) -> dict[str, Showings]:
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO())
    factors = [_percent_factor(book.format_map[style.format_key].format_str or "") for style in book.xf_list]
    showings: dict[str, Showings] = {}
    if not any(factors):
        return showings
    for name in book.sheet_names():
        sheet = book.sheet_by_name(name)
        cells = [(row, column) for row in range(sheet.nrows) for column in range(sheet.ncols)]
        showings[name] = {cell: factor for cell in cells if (factor := factors[sheet.cell_xf_index(*cell)])}
    return showings


def read_showings(data: bytes) -> dict[str, Showings]:
    """By the name of its sheet, each cell of an xlsx, ods or xls file that needs more than its value."""
    if not data.startswith(b"PK"):
        return _xls(data)
    archive = zipfile.ZipFile(io.BytesIO(data))
    if "content.xml" in archive.namelist():
        return _ods(archive)
    return _xlsx(archive) if "xl/workbook.xml" in archive.namelist() else {}


def show(rows: list[list], showings: Showings) -> None:
    """Put what these cells show in place of their values. A percentage keeps all its digits."""
    for (row, column), showing in showings.items():
        if row >= len(rows) or (column >= len(rows[row]) and isinstance(showing, int)):
            continue
        cells = rows[row]
        if isinstance(showing, str):
            cells += [""] * (column + 1 - len(cells))
            cells[column] = showing
        elif type(cells[column]) in (int, float):
            cells[column] = f"{cells[column] * showing:.12g}%"
