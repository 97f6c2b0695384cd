"""What was measured on a sample: whose light it is, in which unit, and where it was typed."""

import io
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

import lumiscout
from lumiscout.errors import InputError
from lumiscout.inputs.hosts import read_inputs
from lumiscout.inputs.lab_table import read_lab_table
from lumiscout.inputs.literature import read_literature
from lumiscout.io.files import Upload
from lumiscout.io.output import write_table
from lumiscout.report.workbook import with_summary

FILES = Path(__file__).with_name("files")


def csv(*lines, name="t.csv"):
    return Upload(name, "\n".join(lines).encode())


def given(source):
    values = read_inputs(table=source).given.values
    return {name: own.round(2).tolist() for name, own in values.items() if not np.isnan(own).all()}


def test_the_members_of_a_series_are_learned_as_such():
    lab = read_lab_table(FILES / "x_column.csv")
    assert lab.rows.host[[0, 1, 5]].tolist() == ["Sr2SiO4", "Sr1.6Ba0.4SiO4", "Ba2SiO4"]
    assert lab.rows.key.nunique() == 6
    filled = read_lab_table(FILES / "blank_formula.csv")
    assert filled.rows.content_percent.tolist() == [1, 2, 3] * 6 and filled.skipped.empty
    assert read_lab_table(FILES / "percent_cells.xlsx").rows.content_percent.tolist() == [2, 2, 2, 5, 1]


def test_sweep_takes_its_points_by_the_same_rules():
    series = "Sr2-xBaxSiO4:Eu"
    marks = lumiscout.sweep(series, measured=FILES / "sweep_x_ba.csv", x="0:2:1").marks
    assert marks[marks.evidence == "given"][["x", "value"]].to_numpy().tolist() == [[0.5, 550], [1.5, 515]]
    with pytest.raises(InputError, match=r"no column of Eu2\+ peaks among 'x', 'Gipfel', 'FWHM'"):
        lumiscout.sweep(series, measured=csv("x,Gipfel,FWHM", "0.5,550,90"))


def test_the_light_of_a_co_doped_sample_is_nobodys():
    assert given(FILES / "second_dopant.csv") == {}
    assert "may be of Ce3+ or Tb3+" in lumiscout.predict(input=FILES / "second_dopant.csv").notes[0]
    rows = ['"SrAl2O4:Eu2+,Dy3+",520', '"CaS:Ce,Na",510', '"SrS:Eu,0%Dy",620']
    found = given(csv("Formula,Emission", *rows))
    np.testing.assert_array_equal(found["eu2_emission_nm"], [np.nan, np.nan, 620])
    np.testing.assert_array_equal(found["ce3_emission_nm"], [np.nan, 510, np.nan])
    assert read_lab_table(csv("Formula,Emission", *rows)).rows.host.tolist() == ["SrS"]
    assert read_lab_table(csv("Formula,Eu2+ emission", *rows)).rows.host.tolist() == ["SrAl2O4", "SrS"]


def test_an_activator_is_never_assumed_for_training():
    nameless = FILES / "nir_no_activator.csv"
    for run in (lumiscout.train, lumiscout.suggest):
        with pytest.raises(InputError, match="does not say which activator"):
            run(nameless)
    assert len(read_lab_table(nameless, "cr3_emission_nm").rows) == 12
    assert read_lab_table(nameless, needs_activator=False).target.activator == ""
    assert read_lab_table(Upload("cr3_peaks.csv", nameless.read_bytes())).activator == "Cr3+"
    partly = read_lab_table(csv("Sample,Formula,Peak", "A,SrS:Eu,620", "B,CaS,650"))
    assert partly.skipped.to_numpy().tolist() == [[3, "B", "CaS", "it names no activator: fill it in", True]]


def test_a_large_share_of_another_ion_is_not_learned_as_the_same_host():
    lab = read_lab_table(csv("Formula,Ba (mol%),Peak", "Sr2SiO4:Eu,0,570", "Sr2SiO4:Eu,50,530"))
    assert lab.skipped.error.tolist() == ["50%Ba changes the host: write it into the formula"]


def test_marks_of_thousands():
    values = read_lab_table(FILES / "thousands.csv").rows.value
    assert values[[0, 9, 10]].tolist() == [63_000, 4400, 800]
    assert given(csv("Host;density (g/cm3);gap PBE", "CsI;4.510;3.900")) == {
        "density_g_cm3": [4.51],
        "pbe_gap_ev": [3.9],
    }
    assert given(csv("Host;Eu2+ decay (ns);Peak (eV)", "SrI2:Eu;1.200;2,85")) == {
        "eu2_decay_ns": [1200],
        "eu2_emission_nm": [435.03],
    }
    for lines in (["Host,Ce3+ light yield (ph/MeV)", "LaBr3,63.000"], ["Host;Brightness", "LaBr3:Ce;63.000"]):
        with pytest.raises(InputError, match="may be 63 or 63000"):
            read_lab_table(csv(*lines))


@pytest.mark.parametrize(
    ("header", "cells", "expected"),
    [
        ("T50", [150], "K or °C"),
        ("T50", [150, 420, 500], "K or °C"),
        ("T50", [380, 420, 500], 380),
        ("T50 (°C)", [150], 423.15),
        ("T50 (K)", [150], 150),
        ("Lifetime", [1.2], "ns, µs or ms"),
        ("Lifetime", [650], 650),
        ("Light yield", [63], "photons/MeV or photons/keV"),
    ],
)
def test_a_bare_number_counts_only_if_its_unit_is_clear(header, cells, expected):
    source = csv(f"Formula,{header}", *(f"Ba2SiO4:Eu,{cell}" for cell in cells))
    if isinstance(expected, str):
        assert given(source) == {} and expected in read_inputs(table=source).hosts.errors[0]
    else:
        assert [values[0] for values in given(source).values()] == [expected]


def test_units_are_those_of_the_field():
    assert given(FILES / "grain.csv") == {"density_g_cm3": [7.4]}
    assert "cannot be in oz/cm3" in lumiscout.predict(input=csv("host,density (oz/cm3)", "CsI,20")).error[0]


def test_the_literature_has_its_units():
    findings = read_literature(FILES / "literature_unit.csv").findings
    assert findings.value.tolist() == pytest.approx([523.15, 1200])
    header = "doi,unit,host,activator,quantity,value"
    rows = [
        "10.5555/a,eV,SrS,Eu2+,emission_nm,2.0",
        "10.5555/a,kg,SrS,Eu2+,t50_k,3",
        "10.5555/a,,SrS,Eu2+,t50_k,250",
    ]
    papers = read_literature(csv(header, *rows))
    assert papers.findings.value.tolist() == pytest.approx([619.92, 250], abs=0.01)
    assert "line 3" in papers.remarks[-1] and "cannot be in kg" in papers.remarks[-1]


WISH = {"peak_nm": 540, "family": "orthosilicate", "batch": 3, "workers": 1}


def test_a_sheet_that_teaches_nothing_is_an_error():
    with pytest.raises(InputError, match=r"teaches nothing of Eu2\+.*'Gipfel'"):
        lumiscout.suggest(csv("Formula,Gipfel", "Ba2SiO4:Eu,508"), **WISH)


@pytest.fixture(scope="module")
def download(tmp_path_factory):
    """The workbook of a batch, as the command line writes it."""
    path = tmp_path_factory.mktemp("batch") / "batch.xlsx"
    batch = lumiscout.suggest(FILES / "percent_cells.xlsx", **WISH).table
    write_table(batch, path, with_summary(batch, "xlsx"))
    return path


@pytest.mark.parametrize("sheet", ["lumiscout", "summary"])
@pytest.mark.parametrize("headers", [("your_peak_nm", "your_result"), ("Measured emission (nm)", "XRD")])
def test_results_typed_into_a_download_are_learned(download, sheet, headers):
    hosts = pd.read_excel(download, engine="calamine").host.tolist()
    book = openpyxl.load_workbook(download)
    cells = book[sheet]
    for header, row, result in zip(headers, (2, 3), (533, "impure"), strict=True):
        existing = [cell.value for cell in cells[1]]
        column = existing.index(header) + 1 if header in existing else len(existing) + 1
        assert (header in existing) == header.startswith("your")
        cells.cell(1, column, header)
        cells.cell(row, column, result)
    stream = io.BytesIO()
    book.save(stream)
    result = lumiscout.suggest(Upload("batch.xlsx", stream.getvalue()), **WISH)
    learned = result.models[0].notebook.samples
    assert learned.host.tolist() == hosts[:2] and learned.finding.tolist() == ["", "impure"]
    assert (learned.value[0], learned.content_percent[0]) == (533, 2)
    assert any(f"1 failure: line 3 ({hosts[1] + ':2%Eu2+'!r}): impure" in note for note in result.notes)


def test_a_download_as_it_came_teaches_nothing(download):
    with pytest.raises(InputError, match="teaches nothing"):
        lumiscout.suggest(download, **WISH)


@pytest.mark.parametrize("sheet", ["lumiscout", "summary"])
@pytest.mark.parametrize("header", ["doping_percent", "Eu (mol%)"])
def test_dopants_typed_into_a_download_are_weighed(download, sheet, header):
    book = openpyxl.load_workbook(download)
    cells = book[sheet]
    for name, value in ((header, 5), ("Co-dopant", "3% Mn2+")):
        existing = [cell.value for cell in cells[1]]
        column = existing.index(name) + 1 if name in existing else len(existing) + 1
        cells.cell(1, column, name)
        cells.cell(2, column, value)
    stream = io.BytesIO()
    book.save(stream)
    notations = read_inputs(table=Upload("batch.xlsx", stream.getvalue())).hosts.notations
    assert [text.partition(":")[2] for text in notations] == ["5%Eu2+,3%Mn2+", "2%Eu2+", "2%Eu2+"]


def test_the_valence_tells_whose_light_it_is():
    lab = read_lab_table(csv("Host,Eu (mol%),Valence,Emission", "SrS,1,2+,620", "CaSiO3,5,3+,612"))
    assert (lab.rows.host.tolist(), lab.skipped.error.tolist()) == (["SrS"], ["its activator is Eu3+"])
    found = given(csv("Host,Ce emission,Mn emission,Density (%)", '"Ca3Sc2Si3O12:Ce,Mn",505,680,99'))
    assert found == {"ce3_emission_nm": [505]}


def test_words_that_are_no_failures_are_listed():
    rows = ["SrS:Eu,620,a bit grey,yes", "CaS:Eu,650,second phase,yes", "BaS:Eu,570,,✗"]
    lab = read_lab_table(csv("Formula,Peak,Result,Single phase?", *rows))
    assert lab.failures.host.tolist() == ["CaS", "BaS"]
    assert "not taken for failures: 'a bit grey', 'yes'" in lab.remarks[-1]
