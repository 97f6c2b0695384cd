"""Rules that every sheet keeps, over all hosts of the atlas; and sheets that were once unsafe."""

import random
import re

import pandas as pd
import pytest
from lxml import html
from pymatgen.core import Composition

import lumiscout
from lumiscout import recipe
from lumiscout.chemistry.sample import members
from lumiscout.datasets.atlas.table import load_atlas
from lumiscout.errors import UsageError
from lumiscout.planning.synthesis.reagents.reagent import reagent

HOTTEST_C = {"silica": 1100, "alumina": 1750}


@pytest.fixture(scope="module")
def atlas_rows(tmp_path_factory):
    """The first route to every host of the atlas, with the first dopant that it is listed with."""
    atlas = load_atlas().sort_values("activator", ascending=False, kind="stable").drop_duplicates("host")
    texts = [f"{host}:{ion or 'Ce'}" for host, ion in zip(atlas.host, atlas.activator, strict=True)]
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("LUMISCOUT_DATA", str(tmp_path_factory.mktemp("no data")))
        return recipe(texts)


@pytest.fixture(scope="module")
def atlas_sheets(atlas_rows):
    return atlas_rows[atlas_rows.error == ""].drop_duplicates("sample")


def fired_at(sheet):
    return [int(number) for number in re.findall(r"(\d+)(?: to \d+)? °C", sheet.steps)]


def products(reaction):
    return [term.rpartition(" ")[2] for term in reaction.partition(" → ")[2].split(" + ")]


def masses(frame):
    return dict(zip(frame.precursor, frame.mass_g, strict=True))


def test_only_hosts_with_hydrogen_or_carbon_have_no_route(atlas_rows):
    failed = atlas_rows[atlas_rows.error != ""]
    assert [text for text in failed.input if not re.search(r"[HC](?![a-z])", text)] == []


def test_no_step_is_hotter_than_the_range_and_no_range_than_the_vessel(atlas_sheets):
    for sheet in atlas_sheets.dropna(subset="temperature_c_high").itertuples():
        vessel = sheet.vessel.partition("never")[0]
        limits = [limit for material, limit in HOTTEST_C.items() if material in vessel]
        assert sheet.temperature_c_low < sheet.temperature_c_high <= min(limits, default=2100), sheet.input
        assert 0 < max(fired_at(sheet)) <= sheet.temperature_c_high, sheet.input


def test_an_ampoule_has_no_flowing_gas_and_no_unremarked_one(atlas_sheets):
    for sheet in atlas_sheets.itertuples():
        sealed = "ampoule" in sheet.vessel
        assert sealed == ("ampoule" in sheet.atmosphere) == ("ampoule" in sheet.steps), sheet.input
        if sealed:
            assert "burst" in sheet.hazards and "H2" not in sheet.atmosphere, sheet.input
            assert all(gas in sheet.warnings for gas in products(sheet.reaction)[1:]), sheet.input


def test_an_open_firing_names_its_gas_and_takes_up_only_what_that_has(atlas_sheets):
    fired = atlas_sheets[
        (atlas_sheets.temperature_c_from != "") & ~atlas_sheets.vessel.str.contains("ampoule")
    ]
    for sheet in fired.itertuples():
        taken = sheet.reaction.partition(" → ")[0]
        assert f"in {sheet.atmosphere}" in sheet.steps, sheet.input
        assert " H2 " not in f"{taken} " or re.search("H2|NH3", sheet.atmosphere), sheet.input
        assert " O2" not in taken or re.search(r"\bair\b", sheet.steps), sheet.input
        assert "H2" not in sheet.atmosphere or "hydrogen" in sheet.hazards, sheet.input
        assert sheet.route_from == "model" or "O2" not in products(sheet.reaction), sheet.input


def test_what_comes_from_solution_is_not_fired(atlas_sheets):
    for sheet in atlas_sheets[atlas_sheets.atmosphere.str.contains("solution")].itertuples():
        assert pd.isna(sheet.temperature_c_high) and max(fired_at(sheet)) < 100, sheet.input
        assert "HF" not in sheet.atmosphere or (sheet.hazards.startswith("HF") and "PTFE" in sheet.vessel)


def test_each_reagent_is_handled_as_it_needs(atlas_rows):
    for row in atlas_rows[atlas_rows.error == ""].itertuples():
        source = reagent(row.precursor)
        assert row.state == "solid" or (row.state == "liquid" and "solution" in row.atmosphere), row.input
        assert all(hazard in row.hazards for hazard in source.hazards), row.input
        assert "glovebox" not in row.handling or "glovebox" in row.steps or "solution" in row.atmosphere
        assert "ampoule" not in row.vessel or not row.gives_off, row.input
        assert "F" not in source.solids or not row.vessel.endswith("coated silica ampoule"), row.input


def test_no_recipe_depends_on_spelling_or_the_formula_unit(atlas_sheets):
    shuffle = random.Random(0)
    chosen = atlas_sheets.groupby("vessel").sample(12, replace=True, random_state=0).input.unique().tolist()
    chosen += ["GdAlO3:Ce", "BaFBr:Eu", "Sr5(PO4)3Cl:Eu"]
    respelt = []
    for text in chosen:
        amounts = list(next(members(text)).composition.items())
        shuffle.shuffle(amounts)
        respelt.append("".join(f"{symbol}{2 * n:g}" for symbol, n in amounts) + text[text.index(":") :])
    texts = ["temperature_c_from", "atmosphere", "vessel", "usual_fluxes", "hazards"]
    numbers = ["mass_g", "temperature_c", "temperature_c_low", "temperature_c_high", "route_probability"]
    frames = [
        recipe(own).sort_values(["sample", "precursor"], ignore_index=True) for own in (chosen, respelt)
    ]
    columns = ["sample", "precursor", *texts, *numbers]
    pd.testing.assert_frame_equal(frames[0][columns], frames[1][columns], rtol=1e-6)


@pytest.mark.parametrize(
    ("text", "atmosphere", "vessel", "lowest", "highest"),
    [
        ("SrLiAl3N4:Eu", "5% H2 in N2", "crucible", 750, 1300),
        ("Cs2NaScCl6:5%Cr", "ampoule", "silica", 700, 1000),
        ("LiF:Mg,Ti", "dry Ar", "glassy-carbon", 500, 900),
        ("Si5.5Al0.5O0.5N7.5:0.02Eu", "MPa", "gas-pressure", 1800, 2050),
        ("SrI2:Eu", "ampoule", "silica", 540, 650),
        ("SrTaO2N", "NH3", "boat", 750, 1050),
        ("SrP2N4:Eu", "MPa", "press", 900, 1400),
    ],
)
def test_the_firing_suits_the_host(text, atmosphere, vessel, lowest, highest):
    sheet = recipe(text).iloc[0]
    assert atmosphere in sheet.atmosphere and vessel in sheet.vessel
    assert lowest <= sheet.temperature_c_low < sheet.temperature_c_high <= highest


@pytest.mark.parametrize(
    ("text", "use"), [("Cs2SnCl6", "SnCl4"), ("Cs2TiCl6", "TiCl4"), ("Cs2HfCl6", "HfCl4")]
)
def test_a_volatile_halide_is_neither_ground_nor_dried(text, use):
    sheet = recipe(text, use=use).iloc[0]
    for step in sheet.steps.split(" | "):
        assert not step.startswith("Grind together")
        assert "200 °C" not in step or f"without {use}" in step
    assert "ampoule" not in sheet.vessel or re.search(rf"{use} as a gas: up to \d+ bar", sheet.warnings)


def test_hydrides_and_azides_give_their_own_gas_in_a_nitride():
    hydrides = recipe("SrLiAl3N4", use="LiAlH4 SrH2").iloc[0]
    assert hydrides.reaction == "SrH2 + LiAlH4 + 2 AlN + N2 → SrLiAl3N4 + 3 H2"
    assert "Fold in SrH2, LiAlH4 gently" in hydrides.steps and "flammable H2" in hydrides.hazards
    azide = recipe("Sr2Si5N8", use="Sr(N3)2").iloc[0]
    assert products(azide.reaction) == ["Sr2Si5N8", "N2"] and "explode" in azide.hazards


def test_a_reagent_of_no_known_class_says_so():
    sheet = recipe("Y2O3:5%Eu", use="Eu(C5H5)3").iloc[0]
    assert "hazards are unknown" in sheet.hazards and "hazards are unknown" in sheet.warnings


@pytest.mark.parametrize(
    ("text", "source"),
    [
        ("Sr2SiO4:2%Eu", "EuF3"),
        ("YAG:2%Ce", "CeF3"),
        ("SrLiAl3N4:2%Eu", "EuF3"),
        ("SrSi2O2N2:2%Eu", "EuCl3"),
        ("Si5AlON7:0.02Eu", "EuF3"),
        ("CaS:2%Eu", "EuF3"),
        ("Gd2O2S:2%Tb", "TbF3"),
        ("LaBr3:2%Ce", "CeCl3"),
        ("SrI2:2%Eu", "EuCl3"),
    ],
)
def test_a_dopants_halide_is_weighed_with_a_note(text, source):
    frame = recipe(text, grams=1, use=source)
    product = Composition(frame.formula[0])
    dopant = source[:2]
    assert product[dopant] == pytest.approx(Composition(recipe(text).formula[0])[dopant])
    expected = product[dopant] * Composition(source).weight / product.weight
    assert masses(frame)[source] == pytest.approx(expected, rel=3e-4)
    assert f"{source} brings" in frame.notes[0]
    sides = [side.split(" + ") for side in frame.reaction[0].split(" → ")]
    terms = [[term.rpartition(" ") for term in side] for side in sides]
    left, right = (sum((Composition(f) * float(n or 1) for n, _, f in side), Composition()) for side in terms)
    assert left.as_dict() == pytest.approx(right.as_dict(), abs=1e-4)


def test_a_precursor_or_flux_goes_only_to_the_samples_that_it_suits():
    frame = recipe(["YAG:Ce", "CaAlSiN3:Eu", "SrI2:Eu"], use="Al(OH)3 AlN", flux="H3BO3=2")
    garnet, nitride, iodide = (rows for _, rows in frame.groupby("sample"))
    assert set(garnet.precursor) == {"Y2O3", "CeO2", "Al(OH)3", "H3BO3"}
    assert set(nitride.precursor) == {"Ca3N2", "EuN", "AlN", "Si3N4"}
    assert "Al(OH)3 is not taken" in nitride.notes.iloc[0]
    assert set(iodide.precursor) == {"SrI2", "EuI2"} and "left out" in iodide.warnings.iloc[0]
    with pytest.raises(UsageError, match="oxygen"):
        recipe(["CaAlSiN3:Eu", "SrI2:Eu"], use="Al2O3")


@pytest.mark.parametrize(
    ("text", "use", "cause"),
    [
        ("SrI2:Eu", "SrI2·6H2O", "sealed ampoule"),
        ("Sr2Si5N8:Eu", "Eu(NO3)3·6H2O", "oxidise"),
        ("YAG:Ce", "Al", "thermite"),
        ("Sr2SiO4:Eu", "SrH2", "nitrides"),
        ("Sr5(PO4)3Cl:Eu", "Sr(ClO4)2", "explode"),
        ("LaBr3:Mn4+", (), "oxidises Br"),
        ("CsBCl4", (), "gas"),
    ],
)
def test_an_unsafe_route_is_refused_with_its_reason(text, use, cause):
    assert cause in recipe(text, use=use).error[0]


@pytest.mark.parametrize("purity", [[99, 98], "99 98", ["99.5", "99.9%"], "SrCO3=99 CO3Sr=98"])
def test_purities_that_disagree_are_refused(purity):
    with pytest.raises(UsageError, match=r"several bare numbers|twice"):
        recipe("Sr2SiO4:Eu", purity=purity)


def test_a_series_in_per_cent_is_weighed_as_its_members_are():
    members_alone = recipe(["YAG:1 mol% Ce", "YAG:2 mol% Ce"]).mass_g.tolist()
    for series in ("YAG:xCe", "YAG:x%Ce", "Y3-xCexAl5O12", "(Y1-xCex)3Al5O12"):
        assert recipe(f"{series} (x = 1, 2 mol%)").mass_g.tolist() == pytest.approx(members_alone)


def test_totals_keep_the_balances_precision():
    frame = recipe(["Sr2SiO4:Eu", "Sr3SiO5:Eu"], grams=25)
    cells = {
        cell.text_content().strip() for cell in html.fromstring(lumiscout.show(frame).html).xpath("//td")
    }
    assert {f"{mass:.4f}" for mass in frame.groupby("precursor").mass_g.sum()} <= cells


def test_a_class_has_its_usual_fluxes():
    frame = recipe(["YAG:Ce", "SrAl2O4:Eu", "Gd2O2S:Tb", "SrI2:Eu"]).drop_duplicates("sample")
    garnet, aluminate, oxysulfide, iodide = frame.usual_fluxes
    assert ("BaF2" in garnet, "H3BO3" in aluminate, "Na2CO3" in oxysulfide, iodide) == (True, True, True, "")


def test_a_sheet_leads_with_the_papers_on_its_phosphor(public_data):
    frame = recipe(["YAG:Ce", "Al10Y6O24:Ce", "Y3Al5O12:Pm"])
    garnet, respelt, new = (row for row in frame.drop_duplicates("sample").itertuples())
    assert garnet.papers == respelt.papers > 20
    assert garnet.temperature_c_from == "published" and 1400 <= garnet.temperature_c <= 1650
    assert (new.papers, new.published_conditions, new.temperature_c_from) == (0, "", "model")
    text = (
        html.fromstring(lumiscout.show(frame).html).xpath("//*[contains(@class, 'sheet')]")[0].text_content()
    )
    assert text.index(f"{garnet.papers} papers made") < text.index("CeO2")


def test_no_nitrate_meets_ethanol_and_no_deadly_dust_the_open_air():
    assert "ethanol" in recipe("Y2SiO5:5%Ce", use="TEOS").steps[0]
    assert "ethanol" not in recipe("Y2SiO5:5%Ce", use="TEOS Y(NO3)3·6H2O").steps[0]
    assert "glovebox" in recipe("BeAl2O4:Cr").steps[0]


@pytest.mark.parametrize("text", ["CdSe", "ZnS", "Al2O3", "Y2O3"])
def test_a_compound_is_not_made_from_itself(text):
    assert text not in set(recipe(text, routes=5).precursor)


def test_a_compound_that_is_only_bought_says_so():
    assert "bought as it is" in recipe("SrI2").notes[0]
    assert "bought as it is" in recipe("CdSe", use="CdSe").notes[0]


def test_refractory_oxides_are_fired_hot_enough_to_react(monkeypatch, tmp_path):
    monkeypatch.setenv("LUMISCOUT_DATA", str(tmp_path))
    frame = recipe(["Y2O3:Eu", "Gd2O3:Eu", "Lu2O3:Tb", "Sc2O3:Er", "MgO:Cr", "HfO2:Eu"])
    assert (frame.temperature_c >= 1250).all() and (frame.temperature_c_low >= 1000).all()
    assert (frame.temperature_c < frame.temperature_c_high).all()


@pytest.mark.parametrize(
    ("text", "use"),
    [
        ("KSrPO4:Eu", "KCN"),
        ("Na2SO4:Dy", "Na2O2 (NH4)2SO4"),
        ("K2Mn2(SO4)3", "KMnO4 H2SO4"),
        ("Al2O3:Cr", "CrO3 Al(OiPr)3"),
        ("Sr2SiO4:Eu", "SrO TEOS"),
    ],
)
def test_reagents_that_must_not_meet_get_no_sheet(text, use):
    assert recipe(text, use=use).error[0]


def test_no_fuel_is_ground_with_an_oxidiser_and_no_metal_with_sulfur():
    organic = recipe("SrAl2O4:Eu", use="Sr(NO3)2 Al(acac)3").iloc[0]
    assert "Grind Sr(NO3)2 apart" in organic.steps and "Grind together" not in organic.steps
    assert "hydrate" not in organic.warnings
    assert "Take Zn in small pieces" in recipe("ZnS", use="Zn S").steps[0]


@pytest.mark.parametrize("flux", ["PbF2", "Bi2O3", "Na2MoO4", "Li2SO4"])
def test_a_flux_that_hydrogen_reduces_is_only_fired_in_air(flux):
    frame = recipe(["YAG:Ce", "YAG:Cr"], flux={flux: 3})
    assert frame[frame.precursor == flux].atmosphere.tolist() == ["air"]
    assert "hydrogen would reduce" in frame.warnings[0]


@pytest.mark.parametrize(
    ("text", "warning"),
    [("HgGa2S4", "HgS as a gas"), ("TlAlO2", "toxic vapour"), ("Bi4Ge3O12", "eat through alumina")],
)
def test_vapours_and_melts_are_warned_of(text, warning):
    assert warning in recipe(text).warnings[0]


def test_the_batch_that_a_warning_calls_safe_is_at_the_limit():
    grams = re.search(r"no more than ([0-9.]+) g", recipe("CdSe").warnings[0])[1]
    bar = re.search(r"up to ([0-9.]+) bar", recipe("CdSe", grams=grams).warnings[0])[1]
    assert float(bar) == pytest.approx(5, abs=0.2)


def test_air_is_purged_before_any_hydrogen_flows(atlas_sheets):
    for sheet in atlas_sheets[atlas_sheets.atmosphere.str.contains("H2")].itertuples():
        assert 0 <= sheet.steps.find("Purge") < sheet.steps.index(f"in {sheet.atmosphere}"), sheet.input


def test_an_acronym_takes_an_isotope_and_a_run_together_one_gets_a_hint():
    frame = recipe(["⁶LiCAF", "6Li-CLYC", "Cs26LiYCl6", "Li210B4O7"]).drop_duplicates("sample")
    assert frame.formula.tolist()[:2] == ["⁶LiCaAlF6", "Cs2⁶LiYCl6"]
    assert [error.split()[-1] for error in frame.error[2:]] == ["^6Li", "^10B"]


@pytest.mark.parametrize(("use", "cause"), [("SnCl4", "brings Cl"), ("calcium nitrate", "not its name")])
def test_a_reagent_that_cannot_be_taken_is_told_why(use, cause):
    with pytest.raises(UsageError, match=cause):
        recipe("Ca2SnO4:Eu", use=use)
