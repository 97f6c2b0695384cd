"""Lab tables as people keep them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import lumiscout
from lumiscout.chemistry.host_table import read_host_table
from lumiscout.errors import InputError
from lumiscout.inputs.hosts import read_inputs
from lumiscout.inputs.lab_table import read_lab_table
from lumiscout.inputs.sheet.formula_tables import read_formula_tables
from lumiscout.inputs.sheet.reader import sheet_of
from lumiscout.io.files import Upload

PEAK, T50 = "eu2_emission_nm", "eu2_t50_k"
HEADER = ["Host", "Emission (nm)"]


def csv(text):
    return Upload("t.csv", text.encode())


def workbook(sheets, merged=()):
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cells in merged:
            sheet.merge_cells(cells)
    book.save(stream)
    return Upload("t.xlsx", stream.getvalue())


def values(table, target=None):
    rows = read_lab_table(table, target).rows
    return dict(zip(rows.host, rows.value.round(2), strict=True))


def given_values(table):
    found = read_inputs(table=table).given.values
    return {name: round(own[0], 2) for name, own in found.items() if not np.isnan(own[0])}


@pytest.mark.parametrize(
    "table",
    [
        csv("Host,Emission\nEu2+ phosphors,\nSrS,620\nCe³⁺-doped (2023),\nCaS,510\n"),
        csv("Eu2+\nHost,Emission\nSrS,620\n\nCe3+\nHOST,emission\nCaS,510\n"),
        csv("Eu 3 mol%\n\nHost,Emission\nSrS,620\nCaS:Ce,510\n"),
        csv("Host,Dotierung,Emission\nSrS,Eu,620\nCaS,Ce,510\n"),
        csv("Host,Dopant (mol%),Emission\nSrS,Eu 1%,620\nCaS,Ce 2%,510\n"),
        csv("Host,Eu (mol%),Ce (mol%),Emission\nSrS,1,0,620\nCaS,0,2,510\n"),
        csv("Host,Sample,Emission\nSrS,SrS:Eu2+,620\nCaS,CaS:Ce3+,510\n"),
        workbook({"a": [HEADER, ["Eu2+"], ["SrS", 620], ["Ce3+"], ["CaS", 510]]}, ["A2:B2", "A4:B4"]),
        workbook({"Europium": [HEADER, ["SrS", 620]], "CeDoped": [HEADER, ["CaS", 510]]}),
        workbook({"Eu2+": [HEADER, ["SrS", 620], ["CaS:Ce3+", 510]]}),
        workbook({"a": [["Eu samples"], HEADER, ["SrS", 620]], "b": [["Ce samples"], HEADER, ["CaS", 510]]}),
        workbook({"a": [[None, "Eu2+"], HEADER, ["SrS", 620]], "b": [[None, "Ce3+"], HEADER, ["CaS", 510]]}),
    ],
)
def test_each_row_keeps_its_own_activator(table):
    assert values(table, PEAK) == {"SrS": 620}
    assert values(table, "ce3_emission_nm") == {"CaS": 510}
    taken = read_inputs(table=table).given
    np.testing.assert_array_equal([taken[PEAK], taken["ce3_emission_nm"]], [[620, np.nan], [np.nan, 510]])


@pytest.mark.parametrize(
    "text",
    [
        "Host,Dopant,Oxidation state,Emission\nSrS,Eu,II,620\nY2O3,Eu,III,611\n",
        "Host,Emission\nEu2+,\nSrS:Eu,620\nEu3+,\nY2O3:Eu,611\n",
        "Host,Activator,Emission\nSrS,Eu2+,620\nZnS,none,450\nCaS,Ce3+/Eu2+,510\nCaO,Eu2+/Eu3+,611\n",
        "Host,Activator,Co-dopant,Emission\nSrS,Eu2+,Li+,620\nCaS,Eu2+,Dy3+,650\n",
        "Host,Emission\nSrS,620\n\nHost,Excitation\nCaS,450\n",
        "Host,Emission\n,nm\nSrS,620\nHost,Emission\n,Å\nCaS,650\n",
    ],
)
def test_only_light_that_is_surely_the_activators_is_learned(text):
    assert values(csv(text), PEAK) == {"SrS": 620}


@given(st.lists(st.sampled_from(["Eu2+", "Ce3+", "SrS"]), max_size=12), st.integers(1, 5))
def test_a_heading_reaches_over_chunks(cells, size):
    cells, expected, ion = ["Mn4+", *cells, "SrS"], [], ""
    for cell in cells:
        if cell == "SrS":
            expected.append(ion)
        else:
            ion = cell
    chunks = read_formula_tables(csv("host,x\n" + "".join(f"{cell},\n" for cell in cells)), size)
    assert [ions for chunk in chunks for ions in sheet_of(*chunk).hosts.activators] == expected


@pytest.mark.parametrize("cell", ["Sr2Si04:Eu2+", "sialon:Eu", "Eu-doped Sr2Si04", "Silicates"])
def test_a_mistyped_host_is_no_heading(cell):
    table, column = read_host_table(csv(f"host,note\nSrS,\n{cell},\nCaS,\n"))
    assert table.texts(column) == ["SrS", cell, "CaS"]


@pytest.mark.parametrize(
    "table",
    [
        csv(",Eu2+,Ce3+\nHost,T50,T50\n,°C,K\nSrS,150,300\n"),
        csv("Host,Thermal,\n,T50,Ea\n,°C,eV\nSrS:Eu,150,0.2\n"),
        csv(",°C,eV\nHost,T50,Ea\nSrS:Eu,150,0.2\n"),
        csv("Host,T50\n(nominal),centigrade\nSrS:Eu,150\n"),
        csv("Wirt;T50;Ea\n;°C;eV\nSrS:Eu;150;0,2\n"),
        csv("Host,T50,unit\nSrS:Eu,150,°C\n"),
        csv("| Host | T50°C |\n|---|:-:|\n| SrS:Eu | 150 |\n"),
        csv('Host,"T1/2 (◦C, this work)"\nSrS:Eu,150 ± 5\n'),
        workbook(
            {"a": [["Host", "Thermal"], [None, "T50", "Ea"], [None, "°C", "eV"], ["SrS:Eu", 150, 0.2]]},
            ["A1:A3", "B1:C1"],
        ),
        pd.DataFrame([["SrS:Eu", 150]], columns=pd.MultiIndex.from_tuples([("Host", ""), ("T50", "°C")])),
        pd.DataFrame({"T50 (°C)": [150], "runs": [[1, 2]]}, index=pd.Index(["SrS:Eu"], name="formula")),
    ],
)
def test_a_unit_counts_wherever_it_stands(table):
    assert values(table, T50) == {"SrS": 423.15}
    assert given_values(table)[T50] == 423.15


@pytest.mark.parametrize(
    ("header", "cell", "expected"),
    [
        ("Density (Mg/m3)", "3.7(1)", {"density_g_cm3": 3.7}),
        ("density (gcm-3)", "~3.7", {"density_g_cm3": 3.7}),
        ("Emission (λex = 450 nm)", "620", {PEAK: 620}),
        ('"Emission (Eu2+, nm)"', "620", {PEAK: 620}),
        ("Internal quantum efficiency (%)", "85", {"eu2_iqe_percent": 85}),
        ('"U(6,A)"', "6.3", {"u_ev": 6.3}),
        ("Em (nm),Em (eV)", "620,2.0", {PEAK: 620}),
        ("Em,Emission,PL", "620,600,580", {}),
        ("FWHM (°)", "1.2", {}),
        ("IQE (%)", "0.85", {}),
    ],
)
def test_what_a_column_gives(header, cell, expected):
    assert given_values(csv(f"Host,{header}\nSrS:Eu,{cell}\n")) == expected


@pytest.mark.parametrize("group", ["Absorption", "XRD", "TL glow", "Predicted"])
def test_the_peak_of_something_else_is_no_emission(group):
    assert given_values(csv(f",{group},\nHost,Peak,FWHM\nSrS:Eu,420,50\n")) == {}


def test_a_bare_number_among_another_unit_is_not_guessed():
    assert values(csv("Host,T50\nSrS,150 °C\nCaS,320\n"), T50) == {"SrS": 423.15}


@pytest.mark.parametrize("header", ["Anregung (nm)", "激发波长(nm)", "Molar mass"])
def test_an_unknown_header_is_not_taken_for_the_target(header):
    table = csv(f"Host,{header}\nSrS,450\n")
    with pytest.raises(InputError, match="no column of your"):
        read_lab_table(table, PEAK)
    assert values(table, f"{header}={PEAK}") == values(csv("Host,value\nSrS,450\n"), PEAK) == {"SrS": 450}


def test_sheets_are_joined_without_loss():
    sheets = {
        "readme": [["Column", "Meaning"], ["Host", "the formula"], ["Emission", "the peak"]],
        "a": [[*HEADER, "who"], ["SrS", 620, "AB"]],
        "b": [["Host", "Emission(nm)", "when"], ["CaS", 650, "May", "redo"]],
        "spectra": [list(range(1200))] * 2,
    }
    table, _ = read_host_table(workbook(sheets))
    assert table.frame.to_numpy().tolist() == [["SrS", 620, "AB", "", ""], ["CaS", 650, "", "May", "redo"]]
    assert [remark.split("'")[1] for remark in table.left_out] == ["readme", "spectra"]


@pytest.mark.parametrize("target", [None, PEAK])
def test_no_result_is_learned_from(target):
    hosts = ["SrS", "CaS"]
    trimmed = lumiscout.predict(hosts)[["input", PEAK, f"{PEAK}_from"]]
    screened = lumiscout.screen(hosts, activator="Eu2+", keep_similar=True).table
    for result in (trimmed, screened, lumiscout.known(hosts), pd.DataFrame({"host": []})):
        with pytest.raises(InputError, match=r"no column of|mixes quantities|no rows"):
            read_lab_table(result, target)


def test_a_result_that_is_read_again_keeps_its_columns():
    first = lumiscout.predict(input=csv("formula,emission\nSrS:Eu,600\n"))
    assert list(lumiscout.predict(input=first).columns) == list(first.columns)


def test_a_result_that_is_read_again_keeps_its_polymorphs():
    first = lumiscout.predict(["β-Sr2SiO4:Eu", "Sr2SiO4", "typo-1"])
    np.testing.assert_array_equal(lumiscout.predict(input=first)[PEAK], first[PEAK])
