"""Masses against worked examples and pymatgen, and the command."""

import io
import re
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html
from pymatgen.analysis.reaction_calculator import Reaction
from pymatgen.core import Composition

import lumiscout
from lumiscout.chemistry.elements import NUMBER
from lumiscout.errors import UsageError
from lumiscout.planning.recipe import MAX_SAMPLES
from lumiscout.planning.synthesis.reagents.reagent import shelf

recipe = lumiscout.recipe


def compound(formula):
    """By pymatgen, which reads no adducts."""
    parts = (re.fullmatch(r"([\d.]*)(.*)", part).groups() for part in formula.split("·"))
    return sum((Composition(rest) * float(n or 1) for n, rest in parts), Composition())


def masses(frame):
    return dict(zip(frame.precursor, frame.mass_g, strict=True))


def side(text):
    atoms = Counter()
    for term in text.split(" + "):
        n, _, formula = term.rpartition(" ")
        atoms.update((compound(formula) * float(n or 1)).as_dict())
    return dict(atoms)


def test_a_worked_example():
    # 2 g at 268.61 g/mol is 7.4458 mmol.
    frame = recipe("Sr1.98Eu0.02SiO4", grams=2)
    assert masses(frame) == pytest.approx({"SrCO3": 2.1764, "Eu2O3": 0.0262, "SiO2": 0.4474}, abs=1e-4)
    row = frame.iloc[0]
    assert row.reaction == "1.98 SrCO3 + 0.01 Eu2O3 + SiO2 + 0.01 H2 → Sr1.98Eu0.02SiO4 + 1.98 CO2 + 0.01 H2O"
    assert row.temperature_c_low < 1250 <= row.temperature_c <= 1500 < row.temperature_c_high
    assert (row.atmosphere, row.temperature_c_from, frame.role[1]) == ("5% H2 in N2", "model", "dopant")


@pytest.mark.parametrize(
    ("text", "product", "gases"),
    [
        ("YAG:2%Ce", "Y2.94Ce0.06Al5O12", "O2"),
        ("BAM:10%Eu", "Ba0.9Eu0.1MgAl10O17", "CO2 O2"),
        ("KSrPO4:Eu", "KSr0.99Eu0.01PO4", "CO2 NH3 H2O O2"),
        ("SrB4O7:Eu", "Sr0.99Eu0.01B4O7", "CO2 H2O O2"),
        ("LaPO4:20%Tb", "La0.8Tb0.2PO4", "NH3 H2O O2"),
        ("Sr2Si5N8:2%Eu", "Sr1.96Eu0.04Si5N8", "N2"),
        ("SrSi2O2N2:Eu", "Sr0.99Eu0.01Si2O2N2", "CO2 O2"),
        ("SrGa2S4:Eu", "Sr0.99Eu0.01Ga2S4", ""),
        ("Gd2O2S:Tb", "Gd1.98Tb0.02O2S", "O2"),
        ("CLYC:Ce", "Cs2LiY0.99Ce0.01Cl6", ""),
        ("K2SiF6:5%Mn", "K2Si0.95Mn0.05F6", "HF H2O"),
    ],
)
def test_masses_agree_with_pymatgen(text, product, gases):
    frame, product = recipe(text, grams=5), Composition(product)
    sources = list(map(compound, frame.precursor))
    reaction = Reaction(sources, [product, *map(Composition, gases.split())])
    moles = 5 / product.weight / reaction.get_coeff(product)
    expected = [-reaction.get_coeff(source) * moles * source.weight for source in sources]
    assert frame.mass_g.tolist() == pytest.approx(expected, rel=3e-4)


def test_every_reagent_has_its_element_and_pymatgens_molar_mass():
    for element in NUMBER:
        reagents = shelf(element)
        for reagent in reagents:
            assert element in reagent.solids
            assert reagent.molar_mass == pytest.approx(compound(reagent.formula).weight, rel=4e-4)


CATIONS = {"Li": 1, "Na": 1, "K": 1, "Mg": 2, "Ca": 2, "Sr": 2, "Ba": 2, "Zn": 2, "Y": 3, "La": 3, "Al": 3}
CATIONS |= {"Ga": 3, "B": 3, "Si": 4, "Ge": 4, "Ti": 4, "P": 5, "Nb": 5, "W": 6}
ANIONS = {"O": 2, "N": 3, "S": 2, "F": 1, "Cl": 1, "I": 1}


@st.composite
def phosphors(draw):
    amounts = draw(st.dictionaries(st.sampled_from(list(CATIONS)), st.integers(1, 4), max_size=3))
    amounts[draw(st.sampled_from(["Ca", "Sr", "Ba", "Y"]))] = draw(st.integers(1, 4))
    charge = sum(CATIONS[symbol] * n for symbol, n in amounts.items())
    anions = draw(st.sampled_from(["O", "O", "O", "O F", "O Cl", "O N", "O S", "N", "S", "F", "I", "F Cl"]))
    first, *second = anions.split()
    amounts[first] = (charge - sum(ANIONS[anion] for anion in second)) / ANIONS[first]
    amounts |= dict.fromkeys(second, 1)
    host = "".join(f"{symbol}{round(n * 6)}" for symbol, n in amounts.items() if n > 0)
    dopant = draw(st.sampled_from(["Eu2+", "Eu3+", "Ce", "Cr", "Mn4+", "Mn2+", "Tb", "Eu,Dy"]))
    return f"{host}:{draw(st.sampled_from(['', '0.02', '4%']))}{dopant}"


@settings(max_examples=25)
@given(st.lists(phosphors(), min_size=8, max_size=8), st.floats(0.1, 100))
def test_every_reaction_conserves_each_element_and_is_what_is_weighed(texts, grams):
    frame = recipe(texts, grams=grams, routes=5)
    assert set(frame["sample"]) == set(range(1, 9))
    for _, rows in frame[frame.error == ""].groupby(["sample", "route"]):
        left, right = map(side, rows.reaction.iloc[0].split(" → "))
        assert left == pytest.approx(right, abs=2e-4)
        product, weighed = compound(rows.formula.iloc[0]), Composition()
        for source, mass in masses(rows).items():
            weighed += compound(source) * (mass / compound(source).weight * product.weight / grams)
        for metal in (element for element in product if element.symbol not in (*ANIONS, "K")):
            assert weighed[metal] == pytest.approx(product[metal], rel=1e-3)


def test_known_phosphors_all_get_five_oxide_routes_or_the_rules():
    oxides = [
        "Ca8Mg(SiO4)4Cl2:Eu",
        "Sr5(PO4)3Cl:Eu",
        "Sr3AlO4F:Ce",
        "RbNa(Li3SiO4)2:Eu",
        "CaSO4:Dy",
        "LSO:Ce",
    ]
    others = [
        "SLA:Eu",
        "SALON:Eu",
        "La3Si6N11:Ce",
        "CaZnOS:Mn",
        "BaFBr:Eu",
        "LiCAF:Ce",
        "Cs2GeF6:Mn",
        "ZnS:Ag",
    ]
    frame = recipe([*oxides, *others], routes=5)
    assert (frame.error == "").all()
    learned, ruled = frame[frame.input.isin(oxides)], frame[frame.input.isin(others)]
    assert (learned.groupby("input").route.max() == 5).all()
    chances = learned.groupby(["input", "route"]).route_probability.first().unstack()
    assert (np.diff(chances) <= 0).all() and (chances.sum(axis=1) <= 1 + 1e-6).all()
    assert (ruled.route_from == "rule").all() and ruled.temperature_c.isna().all()


def test_a_manganese_fluoride_is_not_fired():
    row = recipe("K2SiF6:Mn4+").iloc[0]
    assert np.isnan([row.temperature_c, row.temperature_c_low, row.temperature_c_high]).all()
    assert "K2MnF6" in row.reaction and row.hazards.startswith("HF")


def test_a_dopants_oxide_leaves_its_oxygen_in_a_nitride():
    frame = recipe("CaAlSiN3:3%Eu", use="Eu2O3")
    assert Composition(frame.formula[0]) == Composition("Ca0.97Eu0.03AlSiN2.98O0.03")


def test_purity_excess_and_flux():
    plain = masses(recipe("Li2SrSiO4:Eu", grams=4))
    frame = recipe("Li2SrSiO4:Eu", grams=4, purity=["99", "SrCO3=98,5%"], excess={"Li": 5}, flux="NH4Cl = 2")
    expected = {name: mass / 0.99 for name, mass in plain.items()} | {"NH4Cl": 0.08 / 0.99}
    expected |= {"SrCO3": plain["SrCO3"] / 0.985, "Li2CO3": plain["Li2CO3"] * 1.05 / 0.99}
    assert masses(frame) == pytest.approx(expected)


def test_the_users_own_bottles_with_their_water():
    frame = recipe("Y1.9Eu0.1O3", grams=1, use="Eu(NO3)3·5H2O")
    expected = 0.1 * Composition("Eu(NO3)3(H2O)5").weight / Composition("Y1.9Eu0.1O3").weight
    assert masses(frame)["Eu(NO3)3·5H2O"] == pytest.approx(expected, rel=1e-4)
    assert "NO2" in frame.hazards[0]
    assert "balances with SrCO3" in recipe("SrI2:Eu", use="SrCO3").error[0]


@pytest.mark.parametrize(
    ("text", "column", "words"),
    [
        ("NaI:Tl", "hazards", "thallium"),
        ("BaSi2O5:Eu", "hazards", "barium"),
        ("La2O3:Eu", "handling", "fire at 1000 °C"),
        ("SrI2:Eu", "handling", "anhydrous"),
        ("LiGa5O8:Cr", "notes", "may evaporate"),
        ("YPO4:Eu", "steps", "500 °C"),
        ("YAG:0.05%Ce", "warnings", "too little to weigh"),
    ],
)
def test_precautions(text, column, words):
    assert words in recipe(text)[column][0]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"grams": 0}, "grams"),
        ({"grams": float("nan")}, "grams"),
        ({"doping": 150}, "per cent"),
        ({"routes": 6}, "routes"),
        ({"purity": "SrCO3=0.995"}, "per cent"),
        ({"purity": "SrCo3=99"}, "not among the precursors"),
        ({"purity": "SrCO3"}, "NAME=PERCENT"),
        ({"excess": 5}, "needs a name"),
        ({"use": "BaCO3"}, "no sample has"),
        ({"use": "Xx2"}, "unknown symbol"),
        ({"compensate": "Cl"}, "cation"),
        ({"activator": "green"}, "activator"),
    ],
)
def test_wrong_options_name_their_cause(options, cause):
    with pytest.raises(UsageError, match=cause):
        recipe("Sr2SiO4:Eu", **options)


def test_too_many_samples_are_refused():
    with pytest.raises(UsageError, match="split the list"):
        recipe(["CaO"] * (MAX_SAMPLES + 1))


def test_a_bad_row_sinks_nothing_and_a_sample_is_the_same_in_any_company():
    frame = recipe(["Xx2", "CaCO3", "", "YAG:Ce", "Sr2SiO4:Eu"])
    assert frame.groupby("sample").error.first().ne("").tolist() == [True, True, True, False, False]
    alone = recipe("YAG:Ce").drop(columns="sample")
    pd.testing.assert_frame_equal(
        frame[frame["sample"] == 4].drop(columns="sample").reset_index(drop=True), alone
    )


def test_a_table_with_activators_and_doping():
    table = pd.DataFrame(
        {
            "host": ["Sr2SiO4", "Y2O3:5%Eu", "CaO", "SrO"],
            "activator": ["Eu2+", "Eu3+", "", "Eu2+"],
            "Doping (mol%)": ["2.5", "", "", "much"],
        }
    )
    rows = recipe(table, activator="Bi").drop_duplicates("sample")
    assert rows.formula.tolist() == ["Sr1.95Eu0.05SiO4", "Y1.9Eu0.1O3", "Ca0.99Bi0.01O1.005", ""]
    for header, cell in (("doping (%)", "2 mol%"), ("doping", "2%"), ("doping", "2%Eu")):
        own = pd.DataFrame({"host": ["CaS:Eu", "SrS:Eu"], header: [cell, ""]})
        assert recipe(own).formula.unique().tolist() == ["Ca0.98Eu0.02S", "Sr0.99Eu0.01S"]
    by_element = pd.DataFrame({"host": ["SrAl2O4"], "Eu2+ (at.%)": [1.5], "Dy (%)": [2], "Eu IQE (%)": [80]})
    assert recipe(by_element).formula[0] == "Sr0.965Eu0.015Dy0.02Al2O4.01"
    assert "per cent or per formula unit" in recipe(table.assign(**{"Doping (mol%)": ""}, conc=0.02)).error[0]


def test_a_shortlist_becomes_a_sheet_to_print(cli, tmp_path):
    shortlist, sheet = tmp_path / "shortlist.csv", tmp_path / "sheet.html"
    hosts = ["Sr1.9Eu0.1SiO4", "CaAlSiN3", "SrGa2S4"]
    assert cli("screen", *hosts, "--activator", "Eu2+", "-o", shortlist).returncode == 0
    rows = pd.read_csv(io.StringIO(cli("recipe", "-i", shortlist, "--format", "csv").stdout))
    assert set(rows.formula) == {"Sr1.9Eu0.1SiO4", "Ca0.99Eu0.01AlSiN3", "Sr0.99Eu0.01Ga2S4"}
    assert cli("recipe", "-i", shortlist, "-o", sheet).returncode == 0
    page = html.parse(sheet)
    assert len(page.xpath("//section[contains(@class, 'sheet')]")) == 3
    assert [float(cell.text) for cell in page.xpath("//td/strong")] == pytest.approx(rows.mass_g, abs=5e-5)


def test_the_terminal_view_and_exit_statuses(cli):
    result = cli("recipe", "Sr1.98Eu0.02SiO4", "[red]x", "--grams", "2")
    assert result.returncode == 1 and "data fetch" in result.stderr
    assert re.search(r"SrCO3 +2\.1764", result.stdout) and "“[red]x”" in result.stdout
    assert cli("recipe", "YAG:Ce", "--grams", "-1").returncode == 2
    assert cli("recipe").returncode == 2


def test_users_text_stays_text_on_the_sheet():
    page = html.fromstring(lumiscout.show(recipe(["YAG:Ce", "<img src=x>"])).html)
    assert not page.xpath("//img") and "<img src=x>" in page.text_content()


def test_no_heavy_library_is_loaded():
    code = "import sys, lumiscout; lumiscout.recipe('YAG:Ce'); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"sklearn", "scipy", "matplotlib", "pymatgen"} & set(loaded.split())


def test_the_nearest_syntheses_come_with_the_data(public_data, monkeypatch, tmp_path):
    with_data = recipe(["Sr2SiO4:Eu", "ThI4"]).drop_duplicates("sample")
    papers = with_data.published.iloc[0].split(" | ")
    assert len({paper.rpartition("doi ")[2] for paper in papers}) == 5
    assert all(re.fullmatch(r"Sr.*SiO4.* from .*Eu.*, doi 10\.\S+", paper) for paper in papers)
    assert with_data.published.iloc[1] == ""
    monkeypatch.setenv("LUMISCOUT_DATA", str(tmp_path))
    without = recipe(["Sr2SiO4:Eu", "ThI4"]).drop_duplicates("sample")
    assert without.papers.isna().all() and (without.temperature_c_from != "published").all()
    pd.testing.assert_series_equal(without.reaction, with_data.reaction)
