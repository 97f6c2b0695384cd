"""A workbook's cells mean what they show."""

import io

import openpyxl
import pytest
import xlsxwriter
import xlwt
from odf import table as ods
from odf.opendocument import OpenDocumentSpreadsheet
from odf.text import P

from lumiscout.io.files import Upload
from lumiscout.io.tables import read_table

FORMATTED = [(0.02, "0%"), (0.0151, "0%"), (0.07, "0.00%"), (0.005, "0.0 %"), (2, '0.0"%"'), (0.02, "0.00")]
SHOWN = ["2%", "1.51%", "7%", "0.5%", "2%", "0.02"]


def saved(book, name):
    stream = io.BytesIO()
    book.save(stream)
    return read_table(Upload(name, stream.getvalue()), ["formula"])


def test_per_cent_formats_of_xlsx_away_from_the_corner():
    book = openpyxl.Workbook()
    book.active.title = "empty"
    sheet = book.create_sheet("R&D")
    sheet["AB3"], sheet["AC3"] = "formula", "Eu"
    for row, (value, number_format) in enumerate(FORMATTED, 5):
        sheet.cell(row, 28, "SrS").number_format = "0%"
        sheet.cell(row, 29, value).number_format = number_format
    sheet["AC20"].number_format = "0%"
    table = saved(book, "t.xlsx")
    assert (table.texts("Eu"), set(table.texts("formula"))) == (SHOWN, {"SrS"})


def test_per_cent_formats_of_xls():
    book = xlwt.Workbook()
    sheet = book.add_sheet("a")
    sheet.write(1, 1, "formula")
    sheet.write(1, 2, "Eu")
    for row, (value, number_format) in enumerate(FORMATTED, 2):
        sheet.write(row, 1, "SrS")
        sheet.write(row, 2, value, xlwt.easyxf(num_format_str=number_format))
    assert saved(book, "t.xls").texts("Eu") == SHOWN


def test_per_cent_formats_and_errors_of_ods():
    def cell(text, **attributes):
        made = ods.TableCell(**attributes)
        made.addElement(P(text=text))
        return made

    def row(first, second, **attributes):
        made = ods.TableRow(**attributes)
        made.addElement(cell(first, valuetype="string"))
        made.addElement(second)
        return made

    sheet = ods.Table(name="a")
    sheet.addElement(row("formula", cell("Eu", valuetype="string")))
    sheet.addElement(row("SrS", cell("2%", valuetype="percentage", value=0.02), numberrowsrepeated=2))
    sheet.addElement(row("CaS", cell("0.02", valuetype="float", value=0.02)))
    sheet.addElement(row("BaS", cell("#DIV/0!", valuetype="string", stringvalue="", formula="of:=1/0")))
    sheet.addElement(row("MgS", cell("3%", valuetype="percentage", value=0.03, numberrowsspanned=2)))
    sheet.addElement(row("SrO", ods.CoveredTableCell()))
    book = OpenDocumentSpreadsheet()
    book.spreadsheet.addElement(sheet)
    assert saved(book, "t.ods").texts("Eu") == ["2%", "2%", "0.02", "#DIV/0!", "3%", "3%"]


def test_a_formula_that_was_never_calculated_is_no_blank():
    book = openpyxl.Workbook()
    for row in (["formula", "Eu"], ["SrS", 1], ["CaS", "=B2*2"]):
        book.active.append(row)
    values, problems = saved(book, "t.xlsx").numbers("Eu")
    assert values[0] == 1
    assert list(problems) == [1] and "its formula has no value" in problems[1]


@pytest.mark.parametrize(
    ("value", "expected"), [(0, "has no value"), ("#DIV/0!", "shows the error #DIV/0!"), (4, "")]
)
def test_only_a_calculated_result_is_a_value(value, expected):
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream) as book:
        sheet = book.add_worksheet()
        sheet.write_row(0, 0, ["formula", "Eu"])
        sheet.write(1, 0, "SrS")
        sheet.write_formula(1, 1, "=2*2", None, value)
    values, problems = read_table(Upload("t.xlsx", stream.getvalue()), ["formula"]).numbers("Eu")
    assert expected in problems[0] if expected else values[0] == 4


@pytest.mark.parametrize(
    ("number_format", "shown"),
    [
        ('0" °C"', "450 °C"),
        ('0.0 "wt%"', "450 wt%"),
        (r"0\ \m\g", "450 mg"),
        ('#,##0 "€"', "450"),
        ("0.0E+00", "450"),
    ],
)
def test_a_unit_in_a_number_format_is_part_of_the_cell(number_format, shown):
    book = openpyxl.Workbook()
    book.active.append(["formula", "value"])
    book.active.append(["SrS", 450])
    book.active["B2"].number_format = number_format
    assert saved(book, "t.xlsx").texts("value") == [shown]
