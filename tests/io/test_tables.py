import json

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lumiscout.chemistry.host_table import read_host_chunks, read_host_table
from lumiscout.errors import InputError
from lumiscout.io.cells import header_key, header_unit, read_number
from lumiscout.io.files import Upload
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


def test_chunks_cover_the_table():
    chunks = read_host_chunks(Upload("t.csv", SEMICOLONS.encode()), 2)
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
    assert read_number("−5.2 eV", None, "ev") == -5.2
    for cell, mark in (("1,234", None), ("1.234", ",")):
        with pytest.raises(ValueError, match="ambiguous"):
            read_number(cell, mark)


@given(st.floats(-1e6, 1e6))
def test_either_decimal_mark_gives_the_same_number(value):
    assert read_number(repr(value).replace(".", ","), ",") == read_number(repr(value), ".") == value


def test_headers():
    assert {header_key(h) for h in (" PBE gap [eV]", "pbe_gap_ev", "PBE-Gap in eV")} == {"pbegap"}
    assert [header_unit(h) for h in ("Peak (nm)", "ct_ev", "T50 / K", "peak")] == ["nm", "ev", "k", None]


def test_text_stays_text_in_a_spreadsheet(tmp_path):
    cells = ["=1+1", "@SUM(A1)", "-2+3", "{=1}", "-5"]
    frame = pd.DataFrame({"=header": cells, "n": [-1.5] * 5})
    lines = table_bytes(frame, "csv").decode().splitlines()
    assert lines == ["'=header,n", "'=1+1,-1.5", "'@SUM(A1),-1.5", "'-2+3,-1.5", "{=1},-1.5", "-5,-1.5"]
    (tmp_path / "t.xlsx").write_bytes(table_bytes(frame, "xlsx"))
    column = openpyxl.load_workbook(tmp_path / "t.xlsx").active["A"]
    assert [(cell.value, cell.data_type) for cell in column] == [(text, "s") for text in ["=header", *cells]]
    assert json.loads(table_bytes(frame, "json"))[0] == {"=header": "=1+1", "n": -1.5}
