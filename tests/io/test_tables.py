import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lumiscout.chemistry.host_table import read_host_table
from lumiscout.errors import InputError
from lumiscout.inputs.sheet.formula_tables import read_formula_tables
from lumiscout.io.cells import read_number, read_number_and_unit
from lumiscout.io.files import Upload
from lumiscout.io.headers import header_key, split_header
from lumiscout.io.output import table_bytes

CLEAN = 'formula,peak (nm),id,note\nSrS,620.5,007,café\nNaN,450,008,\n"(Ba,Sr)2SiO4",,009,µ\n'
SEMICOLONS = "formula;peak (nm);id;note\nSrS;620,5;007;café\nNaN;450;008;\n(Ba,Sr)2SiO4;;009;µ\n"
SAVED = {
    "semicolons": SEMICOLONS.encode(),
    "tabs": SEMICOLONS.replace(";", "\t").encode(),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16": SEMICOLONS.replace(";", "\t").encode("utf-16"),
    "windows": SEMICOLONS.replace("\n", "\r\n").encode("cp1252"),
    "old mac": CLEAN.replace("\n", "\r").encode(),
    "title": ("My phosphors, 2026\n\n" + CLEAN).encode(),
    "padded title": ("Results;;;\n;;;\n" + SEMICOLONS + ";;;\n").encode(),
    "declared": ("sep=;\n" + SEMICOLONS).encode(),
    "blank rows": CLEAN.replace("\n", "\n\n").encode(),
    "units row": CLEAN.replace(" (nm),id,note", ",id,note\n,[nm],,").encode(),
    "row of dashes": CLEAN.replace("note\n", "note\n,-,-,\n").encode(),
    "header again": (CLEAN + CLEAN.splitlines()[0]).encode(),
}


def read(text, name="t.csv"):
    return read_host_table(Upload(name, text if isinstance(text, bytes) else text.encode()))


@pytest.mark.parametrize("data", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(data):
    table, column = read(data)
    pd.testing.assert_frame_equal(table.frame, read(CLEAN)[0].frame)
    assert table.texts(column) == ["SrS", "NaN", "(Ba,Sr)2SiO4"]
    assert table.texts("id") == ["007", "008", "009"]
    np.testing.assert_array_equal(table.numbers(table.require("PEAK"))[0], [620.5, 450, np.nan])


@pytest.mark.parametrize("kind", ["csv", "xlsx", "json", "parquet"])
def test_what_is_written_reads_back(kind):
    frame = read(CLEAN)[0].frame
    pd.testing.assert_frame_equal(read(table_bytes(frame, kind), f"t.{kind}")[0].frame, frame)


def test_a_bare_list_of_formulas_keeps_its_first_row_and_its_commas():
    table, column = read("(Ba,Sr)2SiO4\nSrAl2O4:Eu,Dy\nCaS\n")
    assert table.texts(column) == ["(Ba,Sr)2SiO4", "SrAl2O4:Eu,Dy", "CaS"]


def test_the_formula_column_is_found_by_its_content():
    assert read("lab code,what we made\nA1,SrS\nA2,CaS\n")[1] == "what we made"
    with pytest.raises(InputError, match="cannot tell which column"):
        read("first,second\nBaS,SrS\nMgS,CaS\n")


def test_a_row_with_a_stray_separator_is_marked_and_the_rest_are_read():
    table, _ = read("formula,peak\nSrS,620\n(Ba,Sr)2SiO4,520\nCaS,650\n")
    assert list(table.problems) == [1]
    assert "line 3" in table.problems[1]
    assert table.numbers("peak")[0][2] == 650


@pytest.mark.parametrize(
    "text",
    [
        'formula,note\nLaBr3,"big crystal\nCsI,ok\nCaF2,ok\n',
        'formula,note\nLaBr3,"big\nCsI,"small\nCaF2,"tiny',
        'formula,note\nLaBr3,"\nCsI,"\nCaF2,ditto marks\n',
        'formula,note\nLaBr3,"big\nCsI,"two\nlines"\nCaF2,"big" one\n',
        'formula,note\nLaBr3,"first line\nsecond, with a comma"\nCsI,2" wide\nCaF2,\n',
        "LaBr3\nCsI,ok\nCaF2,ok\n",
        "LaBr3,halide\nCsI,scintillator\nCaF2,window\n",
        ",formula,type\n0,LaBr3,\n1,CsI,phosphor\n2,CaF2,material\n",
        "Verbindung;Notiz\nLaBr3;a\nCsI;b\nCaF2;c\n",
    ],
)
def test_no_row_vanishes_into_a_quote_or_a_header(text):
    table, column = read(text)
    assert table.texts(column) == ["LaBr3", "CsI", "CaF2"]


@pytest.mark.parametrize("typo", ["Sr2Si04", "srs", "Xx2SiO4", "CaAlSiM", "yag:Ce"])
@pytest.mark.parametrize("rest", ["", ",520"])
def test_a_mistyped_first_formula_is_no_header(typo, rest):
    table, column = read(f"{typo}{rest}\nLu2SiO5{rest}\nCsI{rest}\n")
    assert table.texts(column) == [typo, "Lu2SiO5", "CsI"]


@pytest.mark.parametrize(
    "header",
    [
        ",Excitation,,Emission,\nHost,peak (nm),width,peak (nm),width",
        "Host,Excitation,,Emission,\n,peak (nm),width,peak (nm),width",
        "Host,Excitation,Excitation,Emission,Emission\nHost,peak (nm),width,peak (nm),width",
        "Host,Excitation peak,Excitation width,Emission peak,Emission width\n-,nm,,nm,",
    ],
)
def test_a_header_of_two_rows_is_joined(header):
    table, _ = read(f"{header}\nSrS,440,40,620,60\nCaS,450,40,650,60\n")
    assert table.texts("Emission peak (nm)") == ["620", "650"]


def test_sheets_of_the_same_columns_are_joined_and_the_others_named(tmp_path):
    book = openpyxl.Workbook()
    sheets = {
        "about": [["My results"], ["2026"]],
        "old": [["formula", "peak"], ["MgS", 1]],
        "a": [["formula", "peak"], ["SrS", 620]],
        "b": [["Sulfides"], ["note", "Peak", "Formula"], ["x", 650, "CaS"]],
        "powders": [["formula", "purity"], ["SrCO3", 99]],
    }
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book["old"].sheet_state = "hidden"
    book.save(tmp_path / "t.xlsx")
    table, column = read_host_table(tmp_path / "t.xlsx")
    assert (table.texts(column), table.texts(table.find("peak"))) == (["SrS", "CaS"], ["620", "650"])
    assert [remark.split("'")[1] for remark in table.left_out] == ["old", "about", "powders"]


@given(
    st.lists(st.from_regex(r"-?[0-9]{1,9}(\.[0-9]{1,6})?(e[0-9])?", fullmatch=True), min_size=1, max_size=4)
)
def test_cells_come_back_as_typed(cells):
    text = "formula,sample\n" + "".join(f"CsI,{cell}\n" for cell in cells)
    assert table_bytes(read(text)[0].frame, "csv").decode() == text


def test_chunks_cover_the_table():
    chunks = read_formula_tables(Upload("t.csv", SEMICOLONS.encode()), 2)
    assert [table.texts(column) for table, column in chunks] == [["SrS", "NaN"], ["(Ba,Sr)2SiO4"]]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("t.csv", b"", "empty"),
        ("t.csv", b"formula\n", "no rows"),
        ("t.xlsx", b"PK\x03\x04junk", "not a readable xlsx"),
        ("t.json", b"{}", "list of row objects"),
        ("t.csv", bytes(range(256)), "not a text table"),
        ("t.csv", b"formula,Formula \nSrS,CaS\n".replace(b"formula", b"FORMULA"), "more than one column"),
    ],
)
def test_bad_files_name_the_cause(name, data, cause):
    with pytest.raises(InputError, match=cause):
        read(data, name)


def test_numbers():
    assert read_number("1,234", ",") == 1.234
    assert (
        read_number("1.234,5", None) == read_number("1,234.5", None) == read_number("1 234,5", None) == 1234.5
    )
    assert read_number_and_unit("−5.2 eV", None) == (-5.2, "eV")
    for cell, mark in (("1,234", None), ("1.234", ",")):
        with pytest.raises(ValueError, match="ambiguous"):
            read_number(cell, mark)


@given(st.floats(-1e6, 1e6))
def test_either_decimal_mark_gives_the_same_number(value):
    assert read_number(repr(value).replace(".", ","), ",") == read_number(repr(value), ".") == value


def test_headers():
    assert {header_key(h) for h in (" PBE gap [eV]", "pbe_gap_ev", "PBE-Gap in eV")} == {"pbegap"}
    assert [split_header(h)[1] for h in ("Peak (nm)", "ct_ev", "T50 / K", "peak")] == ["nm", "ev", "K", None]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "{=1}", "-5"]
    frame = pd.DataFrame({"=header": cells, "n": [-1.5] * 5})
    lines = table_bytes(frame, "csv").decode().splitlines()
    assert lines == ["'=header,n", "'=1+1,-1.5", "'@SUM(A1),-1.5", "'-2+3,-1.5", "{=1},-1.5", "-5,-1.5"]
    (tmp_path / "t.xlsx").write_bytes(table_bytes(frame, "xlsx"))
    column = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [(text, "s") for text in ["=header", *cells]]
    assert json.loads(table_bytes(frame, "json"))[0] == {"=header": "=1+1", "n": -1.5}
