"""Labels against pymatgen's molar masses, and what each kind of reagent is said to do."""

import pytest
from pymatgen.core import Composition

from lumiscout import recipe
from lumiscout.errors import InputError, UsageError
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.catalogue import catalogue
from lumiscout.planning.synthesis.reagents.labels import split_labels
from lumiscout.planning.synthesis.reagents.reagent import reagent

# Atomic masses from NIST's table of isotopic compositions.
LITHIUM_6 = 6.0151229
LITHIUM_7 = 7.0160034
BORON_10 = 10.0129370


def weight(formula):
    return float(Composition(formula).weight)


def masses(frame):
    return dict(zip(frame.precursor, frame.mass_g, strict=True))


@pytest.mark.parametrize(
    ("formula", "spellings"),
    [
        (
            "Al(NO3)3(H2O)9",
            "Al(NO3)3x9H2O;Al(NO3)3 x 9 H2O;Al(NO3)3×9H2O;Al(NO3)3.9H2O;Al(NO3)3 . 9H2O;Al(NO3)3 9H2O;"
            "Al(NO3)3, 9H2O;Al(NO3)3*9H2O;Al(NO₃)₃ • 9 H₂O;Al(NO3)3 · 9H2O;Al(NO3)3(H2O)9;Al(NO3)3·9(H2O);"
            "Al(NO3)3 nonahydrate;Al(NO3)3 9-hydrate;AlH18N3O18;AlN3O9·9H2O;Al(NO3)3-9H2O",
        ),
        ("CaSO4(H2O)0.5", "CaSO4·½H2O;CaSO4.0.5H2O;CaSO4·1/2H2O;CaSO4·0,5H2O;CaSO4 hemihydrate"),
        ("CuSO4(H2O)5", "CuSO4.5H2O"),
        ("LiOH(H2O)", "LiOH.H2O;LiOH H2O;LiOH monohydrate"),
        ("Mg(CH3COO)2(H2O)4", "Mg(OAc)2·4H2O;Mg(Ac)2·4H2O;(CH3CO2)2Mg·4H2O;Mg(C2H3O2)2 · 4H2O"),
        ("Mg5(CO3)4(OH)2(H2O)5", "(MgCO3)4·Mg(OH)2·5H2O;4MgCO3.Mg(OH)2.5H2O"),
        ("Al2O3", "α-Al2O3;O3Al2;Al2O3 anhydrous"),
        ("Si(OC2H5)4", "TEOS;Si(OEt)4"),
    ],
)
def test_spellings_of_a_label_are_one_reagent(formula, spellings):
    for text in spellings.split(";"):
        assert split_labels(f"SrCO3 {text},BaCO3") == ["SrCO3", text, "BaCO3"]
        assert reagent(text).molar_mass == pytest.approx(weight(formula), rel=4e-4)
    assert len({reagent(text) for text in spellings.split(";")}) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Zn(NO3)2·6H20", "letter O"),
        ("Zn(NO3)2·6H2o", "letter O"),
        ("Zn(CH3COO)2·2HO", "H2O"),
        ("Zn(NO3)2·60H2O", "no hydrate"),
        ("Al(NO3)39H2O", "dot before the water"),
        ("Al203", "letter O"),
        ("H310BO3", r"H3\^10BO3"),
        ("LiCO3", "do not add up"),
        ("Al(NO3)2·9H2O", "do not add up"),
        ("Mg(CH3COO)·4H2O", "do not add up"),
        ("Si3N5", "do not add up"),
        ("srco3", "did you mean SrCO3"),
        ("Sr1-xCO3", "x has no value"),
        ("Eu(NO3)3·xH2O (99.9%)", "purity"),
        ("Eu(NO3)3·xH2O (60% Eu)", "even dry"),
    ],
)
def test_a_slip_is_refused(text, cause):
    with pytest.raises(InputError, match=cause):
        reagent(text)


@pytest.mark.parametrize("water", ["·xH2O", "xH2O", " · n H2O", " hydrate", "·aq", "·5-6H2O", "·~6H2O"])
@pytest.mark.parametrize("purity", [(), 90, "Eu=34", "Eu(NO3)3·xH2O=99.9"])
def test_an_open_hydrate_asks_for_its_water_or_assay(water, purity):
    with pytest.raises(UsageError, match=r"how much water.*assay"):
        recipe("Y2O3:Eu", use=f"Eu(NO3)3{water}", purity=purity)


def test_an_assay_gives_the_mass_of_the_hydrate():
    hydrate = weight("Eu(NO3)3(H2O)6")
    expected = 0.1 * hydrate / weight("Y1.9Eu0.1O3")
    for options in (
        {"use": f"Eu(NO3)3·xH2O ({100 * weight('Eu') / hydrate:.3f}% Eu)"},
        {"use": f"Eu(NO3)3·xH2O ({50 * weight('Eu2O3') / hydrate:.3f}% Eu2O3)"},
        {"use": "Eu(NO3)3·xH2O", "purity": {"Eu(NO3)3·nH2O": 100 * weight("Eu(NO3)3") / hydrate}},
    ):
        assert recipe("Y1.9Eu0.1O3", grams=1, **options).mass_g[1] == pytest.approx(expected, rel=2e-4)


def test_a_hydrate_or_a_solution_that_is_written_dry_is_a_warning():
    assert "sold as a hydrate" in recipe("Y2O3:5%Eu", use="Eu(NO3)3").warnings[0]
    assert "sold as a solution" in recipe("YPO4:5%Eu", use="H3PO4").warnings[0]
    assert recipe("YPO4:5%Eu", use="H3PO4", purity="H3PO4=85").warnings[0] == ""


def test_enriched_reagents_and_targets():
    product = 6 * LITHIUM_6 + 3 * BORON_10 + weight("GdO9")
    expected = {
        "⁶Li2CO3": 3 * (2 * LITHIUM_6 + weight("CO3")) / product,
        "Gd2O3": weight("Gd2O3") / 2 / product,
        "H3¹⁰BO3": 3 * (BORON_10 + weight("H3O3")) / product,
    }
    by_target = recipe("⁶Li6Gd(¹⁰BO3)3", grams=1)
    by_bottles = recipe("Li6Gd(BO3)3", grams=1, use="6Li2CO3 H3^10BO3")
    for frame in (by_target, by_bottles):
        assert masses(frame) == pytest.approx(expected, rel=1e-4)
        assert frame.formula[0] == "⁶Li6Gd¹⁰B3O9"
    lithium = 0.95 * LITHIUM_6 + 0.05 * LITHIUM_7
    assert reagent("⁶LiF (95 at%)").molar_mass == pytest.approx(lithium + weight("F"), rel=1e-5)


def test_an_enriched_bottle_goes_to_the_samples_of_its_isotope():
    frame = recipe(["⁶LiI", "⁷LiI", "LiI"], use="⁶LiI (95 at%)")
    assert frame.precursor.tolist() == ["(⁶Li0.95⁷Li0.05)I", "⁷LiI", "LiI"]


def test_each_reagent_is_declared_once_and_is_of_a_known_class():
    listed = [reagent(str(row.label)) for row in catalogue()]
    assert len({(source.identity, source.is_hydrate) for source in listed}) == len(listed)
    for source in listed:
        assert source.declared.label is not None
        assert source.declared.hazard or not source.is_a(classes.UNKNOWN)


@pytest.mark.parametrize(
    ("texts", "hazard", "gases"),
    [
        ("LiAlH4 CaH2 SrH2 NaBH4 LaH3 TiH2", "hydrogen with water", "H2"),
        ("NaN3 Sr(N3)2 BaN6 LiN3", "explode", "N2"),
        ("LiNH2 Sr(NH2)2 Si(NH)2", "violently", "NH3"),
        ("Sr(NO3)2 SrN2O6 NaNO2", "oxidising", "NO2 O2"),
        ("SnCl4 TiCl4 ZrCl4 AlCl3 NbF5 VOCl3 SiI4", "volatile", ""),
        ("Sr Eu Li", "ignite", ""),
        ("KClO4 NaClO3", "explode", "O2"),
        ("K2Cr2O7 CrO3", "cancer", "O2"),
        ("NH4HF2", "burns like HF", "NH3 HF"),
        ("Ca3P2", "PH3", ""),
        ("Eu(C5H5)3 Mo(CO)6", "unknown", ""),
    ],
)
def test_classes_cover_what_is_not_listed(texts, hazard, gases):
    for source in map(reagent, texts.split()):
        assert hazard in " ".join(source.hazards)
        assert source.gives_off == tuple(gases.split())
