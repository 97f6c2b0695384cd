"""The one reader: a row is a whole sample, whatever the layout."""

from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lumiscout
from lumiscout.chemistry.sample import Firing
from lumiscout.errors import InputError
from lumiscout.inputs.activators import as_dopants
from lumiscout.inputs.hosts import read_inputs
from lumiscout.inputs.samples import read_samples
from lumiscout.inputs.sheet.reader import read_sheet
from lumiscout.io.files import Upload

FILES = Path(__file__).with_name("files")


def table(*lines):
    return Upload("t.tsv", "\n".join(lines).replace("|", "\t").encode())


def samples(source, activator=()):
    return read_samples(None, source, None, as_dopants(activator), 100)[0]


def notations(source, activator=()):
    """Each sample's notation or error. The batch that `predict` gets must have the same notations."""
    found = samples(source, activator)
    in_batch = read_inputs(table=source, activators=activator).hosts.notations
    for sample, notation in zip(found, in_batch, strict=True):
        assert sample.error or sample.phosphor.notation == notation
    return [sample.error or sample.phosphor.notation for sample in found]


@pytest.mark.parametrize(
    ("file", "formulas"),
    [
        ("x_recipe.csv", ["Sr1.485Ba0.495Eu0.02SiO4", "Sr0.495Ba1.485Eu0.02SiO4"]),
        ("x_eu.csv", ["Sr1.99Eu0.01SiO4", "Sr1.9Eu0.1SiO4"]),
        ("codopant.csv", ["Sr0.97Eu0.01Dy0.02Al2O4.01"]),
        ("eu_column.csv", ["Sr1.94Eu0.06SiO4", "Ba1.9Eu0.1SiO4"]),
        ("deficient_host.csv", ["NaY0.7Eu0.3TiO4", "NaY0.9Eu0.1TiO4"]),
        ("error_cell.xlsx", ["Y2.88Ce0.12Al5O12", ""]),
    ],
)
def test_what_is_weighed(file, formulas):
    assert lumiscout.recipe(input=FILES / file).drop_duplicates("sample").formula.tolist() == formulas


def test_each_row_has_its_own_mass_name_and_firing():
    source = table("ID|Formula|Batch (mg)|Fired at|Time (h)|Gas", "A1|SrS:Eu|500|1100|4|H2S", "A2|CaS:Eu||||")
    rows = lumiscout.recipe(input=source, grams=3).drop_duplicates("sample")
    assert (rows.grams.tolist(), rows.name.tolist()) == ([0.5, 3], ["A1", "A2"])
    assert "1100 °C, 4 h, H2S" in rows.notes.iloc[0]
    assert lumiscout.recipe(input=FILES / "codopant.csv").grams[0] == 10
    assert samples(table("Formula|Firing", "SrS|1,300 °C, 4 h, 5% H2/N2"))[0].firing == Firing(
        1300, 4, "5% H2/N2"
    )


@pytest.mark.parametrize("header", ["Molar mass (g/mol)", "Mass loss (%)", "Batch", "Eu2O3 (g)"])
def test_another_number_is_no_mass(header):
    assert samples(table(f"Formula|{header}", "SrS:Eu|12"))[0].grams is None


EU_DY = "SrAl2O4:1%Eu2+,2%Dy3+"


@pytest.mark.parametrize(
    "lines",
    [
        ["Host|Activator|Doping (%)|Co-dopant|Co-dopant (%)", "SrAl2O4|Eu2+|1|Dy3+|2"],
        ["Host|Co-dopant|Co-doping (mol%)|Activator|Activator (mol%)", "SrAl2O4|Dy3+|2|Eu2+|1"],
        [
            "Host|1st dopant|1st doping concentration|2nd dopant|2nd doping concentration",
            "SrAl2O4|Eu2+|1|Dy3+|2",
        ],
        ["Host|Dopant 1|Dopant 2|Conc. 1 (at.%)|Conc. 2 (at.%)", "SrAl2O4|Eu2+|Dy3+|1|2"],
        ["Host|Dopant|mol%|Dopant|mol%", "SrAl2O4|Eu2+|1|Dy3+|2"],
        ["Host|Activator|%|Sensitizer|%", "SrAl2O4|eu2+|1|DY3+|2"],
        ["Host|Dopant|Valence|2nd dopant|2nd dopant valency|doping", "SrAl2O4|Eu|2|Dy|3|1%/2%"],
        ["Host|Dopants|Concentration (mol%)", "SrAl2O4|Eu2+, Dy3+|1, 2"],
        ["Host|Dopant|Conc|Unit|Co-dopant|Conc|Unit", "SrAl2O4|Eu2+|1|mol%|Dy3+|2|at.%"],
        ["Formula|Co-dopant|Conc (%)", "SrAl2O4:1%Eu2+|Dy3+|2"],
        ["Host|Europium (‰)|Dysprosium 3+ (mol%)|Valence", "SrAl2O4|10|2|II"],
        ["Host|Dopants", "SrAl2O4|1% Eu2+; 2% Dy3+"],
        ["Formula|Doping", "SrAl2O4:Eu2+,Dy3+|1/2%"],
        ["Formula|Doping (%)|Co-doping (%)", "SrAl2O4:Eu2+,Dy3+|1|2"],
        ["Formula|Dy (%)|Eu (%)", "SrAl2O4:Eu2+,Dy3+|2|1"],
        ["Host|Eu2+ (mol%)|Dy3+ (mol%)|Nd3+ (mol%)|Li (mol%)", "SrAl2O4|1|2|0|"],
        ["Host|Eu2+|Dy3+", "SrAl2O4|1 %|2 mol%"],
        ["Host|Eu2+ mole fraction|Dy3+ mole fraction", "SrAl2O4|0,01|0,02"],
        ["|Dopants (mol%)|", "Host|Eu2+|Dy3+", "SrAl2O4|1|2"],
        ["Host|Eu2+|Dy3+", "|mol%|mol%", "SrAl2O4|1|2"],
        ["Formula|x (mol%)|y (mol%)", "SrAl2O4:xEu2+,yDy3+|1|2"],
        ["Formula|x|y", "SrAl2O4:x%Eu2+,y%Dy3+|1|2"],
        ["1 mol% Eu2+ samples", "", "Host|Co-dopant", "SrAl2O4|2%Dy3+"],
        ["Eu2+ samples", "", "Host|Eu (%)|Dy3+ (%)", "SrAl2O4|1|2"],
    ],
)
def test_the_usual_layouts_of_two_dopants(lines):
    assert notations(table(*lines)) == [EU_DY]


def test_a_dopant_that_gives_no_light_is_weighed_too():
    source = table("Host|Ce3+ (mol%)|Na (mol%)|Mg (mol%)|Y (%)", "CaS|1|1||80", "MgS|1|0|100|75")
    assert notations(source) == ["CaS:1%Ce3+,1%Na", "MgS:1%Ce3+"]


@pytest.mark.parametrize("header", ["x", "X", "x (Ba)", "x_Ba", "xBa", "Ba content, x", "x in Sr2-xBaxSiO4"])
def test_a_column_gives_a_variable_its_value(header):
    source = table(f"Formula|{header}|CIE x", "Sr2-xBaxSiO4:Eu|0,5|0.3", "Sr2-xBaxSiO4:Eu|x = 3/2|0.2")
    assert notations(source) == ["Sr1.5Ba0.5SiO4:Eu", "Sr0.5Ba1.5SiO4:Eu"]


@settings(max_examples=25)
@given(st.integers(0, 300), st.integers(0, 500), st.integers(1, 50), st.booleans())
def test_a_row_is_the_sample_that_its_notation_would_be(x, y, tenths, comma):
    cells = [f"{number:g}".replace(".", "," if comma else ".") for number in (x / 100, y / 100, tenths / 10)]
    source = table("Formula|x (Gd)|y|Ce (mol%)", "|".join(["Y3-xGdxAl5-yGayO12", *cells]))
    typed = f"Y3-xGdxAl5-yGayO12:{tenths / 10}%Ce (x = {x / 100}, y = {y / 100})"
    assert notations(source) == [lumiscout.parse(typed)[0].notation]


@pytest.mark.parametrize("title", ["Sr2-xBaxSiO4:Eu2+", "The series Sr2-xBaxSiO4:Eu2+, May 2026"])
def test_a_title_may_have_the_formula(title):
    source = table(title, "Sample|x|Eu (mol%)", "A|0.5|2", "B|2|2")
    assert notations(source) == ["Sr1.5Ba0.5SiO4:2%Eu2+", "Ba2SiO4:2%Eu2+"]


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (["Formula|x", "Sr2-xBaxSiO4:Eu|"], "x has no value"),
        (["Formula|x", "Sr2-xEuxSiO4|"], "x has no value"),
        (["Formula|x", "Sr2-xBaxSiO4:Eu|half"], "'half' is not a number"),
        (["Formula|x", "Sr2-xBaxSiO4:Eu|#REF!"], "error #REF!"),
        (["Formula|x", "Sr2-xBaxSiO4:Eu (x = 1)|0.5"], "x is 1 in the formula"),
        (["Formula|x (Ca)", "Sr2-xBaxSiO4:Eu|0.5"], "x must have a value"),
        (["Formula|x", "Y3-xGdxAl5-yGayO12:Ce|0.5"], "y must have a value"),
        (["Formula|Eu (%)", "SrS:2%Eu|3"], "given twice"),
        (["Formula|Eu (%)", "Sr1.96Eu0.04SiO4|4"], "given twice"),
        (["Formula|Eu (%)", "SrS|#N/A"], "error #N/A"),
        (["Formula|Eu (%)", "SrS|120"], "more than all"),
        (["Formula|Doping (%)", "SrS|2"], "name the ion"),
        (["Formula|Dopant|Concentration", "SrS|Eu|0.02"], "per cent or per formula unit"),
        (["Formula|Dopant", "SrS|#NAME?"], "error #NAME?"),
        (["Formula|Dopant|Conc|Unit", "SrS|Eu|5|mg"], "not an amount"),
        (["Formula|Mass", "SrS:Eu|500"], "in g or mg"),
        (["Formula|Mass (g)", "SrS:Eu|-2"], "outside"),
    ],
)
def test_what_would_be_weighed_wrongly_fails_its_row(lines, cause):
    (sample,) = samples(table(*lines))
    assert sample.phosphor is None and cause in sample.error


def test_a_variable_with_no_value_is_never_zero():
    for run in (lumiscout.predict, lumiscout.recipe):
        assert "x must have a value" in run("Sr2-xBaxSiO4:Eu").error[0]
        assert run("Sr2-xEuxSiO4").host[0] == "Sr2SiO4"


def test_the_blank_of_a_series_gets_no_default_activator():
    source = table("Host|Doping (%)", "SrS|0", "SrS|2", "CaS|")
    found = [sample.phosphor.notation for sample in samples(source, ("Eu2+",))]
    assert found == ["SrS", "SrS:2%Eu2+", "CaS:Eu2+"]


@pytest.mark.parametrize(
    "lines",
    [
        ["Host|Dopant|Concentration", "Sr1.96SiO4|Eu2+|0.04"],
        ["Host|Dopant|Concentration", "Sr1.96SiO4|Eu2+|2"],
        ["Host|Dopant", "Sr1.96SiO4|Eu2+"],
        ["Host|Eu (mol%)", "Sr1.96SiO4|2"],
        ["Host|x(Eu)", "Sr1.96SiO4|0.04"],
        ["Host|x|Dopant", "Sr2-xSiO4|0.04|Eu2+"],
    ],
)
def test_the_rows_dopant_fills_the_deficit_of_its_host(lines):
    row = lumiscout.predict(input=table(*lines)).iloc[0]
    assert (row.host, row.error, row.in_domain) == ("Sr2SiO4", "", True)
    assert lumiscout.recipe(input=table(*lines)).formula[0] == "Sr1.96Eu0.04SiO4"


def test_merged_cells_and_ditto_marks_are_filled_down():
    source = table("Host|Dopant|mol%|Note", "SrS|Eu|1|", "||2|", '""""|〃|3|', "||2|Mean", "||4|")
    assert notations(source) == ["SrS:1%Eu", "SrS:2%Eu", "SrS:3%Eu", *["the formula is empty"] * 2]


def test_sample_names_are_no_dopants():
    assert notations(table("Run|Host", "Eu1|SrS", "Eu2|CaS", "Eu3|BaS")) == ["SrS", "CaS", "BaS"]


def test_every_column_is_used_or_named_as_not_used():
    source = table("Sample|Formula|x|Eu (%)|Flux|Peak (nm)|Mass (g)", "A|Sr2-xBaxSiO4|1|2|NH4Cl|530|3")
    for result, unused in (
        (lumiscout.predict(input=source), "'Flux', 'Mass (g)'"),
        (lumiscout.recipe(input=source), "'Flux', 'Peak (nm)'"),
    ):
        took, not_used = result.attrs["remarks"][:2]
        assert not_used == f"In t.tsv: columns not used: {unused}."
        assert all(repr(header) in took + unused for header in read_sheet(source).table.frame)


def test_a_failed_row_shows_its_line_and_name():
    source = table("Sample|Formula", "A1|SrS:Eu", "", "A2|Xx2O3")
    for run in (lumiscout.predict, lumiscout.recipe):
        assert run(input=source).error.iloc[-1].endswith("(line 4, sample A2)")


def test_a_result_hands_on_the_whole_sample():
    source = table("host|x|Activator|Doping (%)|Co-dopant", "β-Sr2-xBaxSiO4|0.1|Eu2+|3|1% Dy")
    first = lumiscout.predict(input=source)
    assert first.notation.tolist() == ["β-Sr1.9Ba0.1SiO4:3%Eu2+,1%Dy"]
    weighed = lumiscout.recipe(input=source).formula[0]
    assert lumiscout.recipe(first).formula[0] == lumiscout.recipe(first.notation).formula[0] == weighed
    assert lumiscout.predict(first).notation.tolist() == first.notation.tolist()
    assert lumiscout.recipe(lumiscout.recipe(input=source)).formula[0] == weighed
    typed = lumiscout.predict(["SrS:3%Eu", "CaS:3%Eu"]).assign(host=["SrS", "BaS"])
    assert lumiscout.recipe(typed).formula.unique().tolist() == ["Sr0.97Eu0.03S", "Ba0.99Eu0.01S"]


def test_two_columns_for_one_variable_are_refused():
    with pytest.raises(InputError, match="may each be the formula's x"):
        read_sheet(pd.DataFrame([["Sr2-xBaxSiO4", 1, 0.3]], columns=["formula", "x", "x"]))


def test_a_unit_counts_for_every_kind_of_number():
    (sample,) = samples(table("Formula|x|Unit|Mass|Unit", "Y3-xCexAl5O12|2|mol%|500|mg"))
    assert (sample.phosphor.notation, sample.grams) == ("Y2.94Ce0.06Al5O12", 0.5)
    assert notations(table("Formula|x (%)", "Sr2-xBaxSiO4:Eu|25")) == ["Sr1.5Ba0.5SiO4:Eu"]
    for lines in (["Host|Dopant|Conc|Unit", "SrS|Eu|50|ppm"], ["Doping in wt%", "", "Host|Eu", "SrS|2"]):
        assert "give the dopant in mol%" in lumiscout.recipe(input=table(*lines)).error[0]


@pytest.mark.parametrize("cell", ["1.300 °C / 4 h / CO", "1573 K 4h CO", "1300C for 4 hours in CO"])
def test_a_firing_in_one_cell(cell):
    firing = samples(table("Formula|Firing", f"SrS|{cell}"))[0].firing
    assert (round(firing.temperature_c), firing.hours, firing.atmosphere) == (1300, 4, "CO")


@pytest.mark.parametrize("second", ["A|SrAl2O4|Dy3+|2", "||Dy3+|2"])
def test_a_sample_on_two_rows_is_not_weighed_as_two(second):
    found = samples(table("Sample|Host|Dopant|mol%", "A|SrAl2O4|Eu2+|1", second, "B|SrAl2O4|Ce3+|1"))
    assert ["several rows" in sample.error for sample in found] == [True, True, False]
