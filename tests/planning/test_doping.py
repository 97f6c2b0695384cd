"""Notations against the compositions that a chemist would work out by hand."""

import pytest
from pymatgen.core import Composition

from lumiscout.chemistry.sample import members
from lumiscout.errors import InputError
from lumiscout.planning.synthesis.doping import make_target
from lumiscout.planning.synthesis.firing import atmosphere_for


def targets(text, **options):
    return [make_target(phosphor, **options) for phosphor in members(text)]


def same(target, formula):
    return target.amounts == pytest.approx(Composition(formula).as_dict(), abs=1e-6)


@pytest.mark.parametrize(
    ("text", "formula", "ions"),
    [
        ("Sr1.98Eu0.02SiO4", "Sr1.98Eu0.02SiO4", "Eu2+"),
        ("Sr1.98Eu0.02SiO4:Eu3+", "Sr1.98Eu0.02SiO4.01", "Eu3+"),
        ("Sr2SiO4:Eu", "Sr1.98Eu0.02SiO4", "Eu2+"),
        ("Sr2SiO4:0.03Eu", "Sr1.97Eu0.03SiO4", "Eu2+"),
        ("Sr2SiO4:3%Eu", "Sr1.94Eu0.06SiO4", "Eu2+"),
        ("Sr2SiO4:Eu2+ (3 mol%)", "Sr1.94Eu0.06SiO4", "Eu2+"),
        ("Sr1.97SiO4:0.03Eu", "Sr1.97Eu0.03SiO4", "Eu2+"),
        ("Sr1.94SiO4:3%Eu", "Sr1.94Eu0.06SiO4", "Eu2+"),
        ("Sr1.97SiO4:3%Eu", "Sr1.97Eu0.03SiO4", "Eu2+"),
        ("Sr1.97SiO4:Eu", "Sr1.97Eu0.03SiO4", "Eu2+"),
        ("Sr1.97SiO4:0.02Ce", "Sr1.97Ce0.02SiO4", "Ce3+"),
        ("Sr2-xEuxSiO4:xEu2+ (x = 0.05)", "Sr1.95Eu0.05SiO4", "Eu2+"),
        ("Sr2-xEuxSiO4", "Sr1.98Eu0.02SiO4", "Eu2+"),
        ("YAG:2%Ce", "Y2.94Ce0.06Al5O12", "Ce3+"),
        ("YAG:2%Cr", "Y3Al4.9Cr0.1O12", "Cr3+"),
        ("LYSO:Ce", "Lu1.782Y0.198Ce0.02SiO5", "Ce3+"),
        ("Y2O3:5%Eu", "Y1.9Eu0.1O3", "Eu3+"),
        ("CaWO4:2%Eu", "Ca0.98Eu0.02WO4.01", "Eu3+"),
        ("Ca0.8Eu0.1Na0.1MoO4", "Ca0.8Eu0.1Na0.1MoO4", "Eu3+"),
        ("CaMoO4:5%Eu3+,Na+", "Ca0.9Eu0.05Na0.05MoO4", "Eu3+ Na+"),
        ("SrAl2O4:1%Eu,2%Dy", "Sr0.97Eu0.01Dy0.02Al2O4.01", "Eu2+ Dy3+"),
        ("Ba0.9MgAl10O17:0.05Mn,0.1Eu", "Ba0.9Eu0.1Mg0.95Mn0.05Al10O17", "Eu2+ Mn2+"),
        ("Zn2SiO4:Mn", "Zn1.98Mn0.02SiO4", "Mn2+"),
        ("Mg2TiO4:Mn", "Mg2Ti0.99Mn0.01O4", "Mn4+"),
        ("Ca2LaNbO6:Mn", "Ca2LaNb0.99Mn0.01O5.995", "Mn4+"),
        ("K2SiF6:5%Mn", "K2Si0.95Mn0.05F6", "Mn4+"),
        ("Ca3Sc2Si3O12:Ce", "Ca2.97Ce0.03Sc2Si3O12.015", "Ce3+"),
        ("Ca3Sc2Si3O12:Cr", "Ca3Sc1.98Cr0.02Si3O12", "Cr3+"),
        ("CaF2:Ce", "Ca0.99Ce0.01F2.01", "Ce3+"),
        ("CsBa2I5:5%Eu", "CsBa1.9Eu0.1I5", "Eu2+"),
        ("CsI:Na", "Cs0.99Na0.01I", "Na+"),
        ("Si5.8Al0.2O0.2N7.8:0.02Eu", "Si5.8Al0.2Eu0.02O0.22N7.8", "Eu2+"),
    ],
)
def test_the_composition_to_weigh(text, formula, ions):
    (target,) = targets(text)
    assert same(target, formula)
    assert target.dopant_ions == ions.split()


def test_a_series_keeps_every_concentration_and_its_blank():
    for text in ("Sr2-xEuxSiO4 (x = 0, 0.02, 0.1)", "Sr2SiO4:xEu (x = 0, 0.02, 0.1)"):
        assert [t.formula for t in targets(text)] == ["Sr2SiO4", "Sr1.98Eu0.02SiO4", "Sr1.9Eu0.1SiO4"]
    assert [t.formula for t in targets("Y2O3:RE (RE = Eu, Tb)")] == ["Y1.98Eu0.02O3", "Y1.98Tb0.02O3"]


def test_the_default_amount_is_stated_and_can_be_changed():
    (target,) = targets("YAG:Ce", percent=3)
    assert same(target, "Y2.91Ce0.09Al5O12")
    assert "3% of the Y site, 0.09 per formula unit, by default" in target.notes[-1]


@pytest.mark.parametrize(
    ("text", "way", "formula"),
    [
        ("Sr2SiO4:0.02Ce", "Na", "Sr1.96Ce0.02Na0.02SiO4"),
        ("Sr1.98Ce0.02SiO4", "Li", "Sr1.96Ce0.02Li0.02SiO4"),
        ("Sr2SiO4:0.02Ce", "vacancies", "Sr1.97Ce0.02SiO4"),
        ("Sr2SiO4:0.02Ce", "Al", "Sr1.98Ce0.02Si0.98Al0.02O4"),
        ("CaAl12O19:0.05Mn4+", "Mg", "CaAl11.9Mn0.05Mg0.05O19"),
        ("YAG:0.06Ce", "Na", "Y2.94Ce0.06Al5O12"),
    ],
)
def test_charge_compensation(text, way, formula):
    assert same(targets(text, compensate=way)[0], formula)


def test_a_charge_that_is_left_over_is_named_with_its_remedies():
    said = targets("Sr2SiO4:0.02Ce")[0].compensation
    assert all(part in said for part in ("+0.02", "Sr1.96Ce0.02Na0.02SiO4", "Sr1.97Ce0.02SiO4"))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Sr2SiO4:2wt%Eu", "wt%"),
        ("Sr2SiO4:3Eu", "more Sr than"),
        ("Sr1.98Eu0.02SiO4:5%Eu", "given twice"),
        ("Sr2SiO4:Eu2+/3+", "named twice"),
        ("Sr2SiO4:Eu5+", "does not occur"),
        ("ZnS:Cu,Cl", "no cation"),
        ("CaSO4·2H2O:Eu", "anhydrous"),
        ("CaCO3:Ce", "carbonates"),
        ("Sr2SiO6:Eu", "off charge balance"),
    ],
)
def test_refusals_name_their_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        targets(text)


def test_a_likely_typo_is_flagged():
    assert "is it Y3Al5O12?" in targets("Y3Al5O11:Ce")[0].warnings[0]


@pytest.mark.parametrize(
    ("text", "gas"),
    [
        ("Sr2SiO4:Eu2+", "5% H2 in N2"),
        ("Sr2SiO4:Eu3+", "air"),
        ("Sr2SiO4", "air"),
        ("YAG:Ce", "5% H2 in N2"),
        ("GAGG:Ce", "N2 or Ar"),
        ("ZnGa2O4:Cr", "air"),
        ("CaAl12O19:Mn4+", "air"),
        ("SrAl12O19:Eu2+,Mn", "5% H2 in N2"),
        ("CaMoO4:Tb", "air"),
        ("LiFePO4", "N2 or Ar"),
        ("CaAlSiN3:Eu", "5% H2 in N2"),
        ("SrI2:Eu", "evacuated, sealed ampoule"),
        ("K2TiF6:Mn4+", "none: from HF solution"),
        ("Mg4GeO5.5F:Mn4+", "air"),
    ],
)
def test_the_atmosphere_gives_the_valence(text, gas):
    atmosphere = atmosphere_for(targets(text)[0])
    assert (atmosphere.gas, atmosphere.warnings) == (gas, ())


@pytest.mark.parametrize(
    ("text", "victim"), [("ZnAl2O4:Eu2+", "Zn2+"), ("SrAl12O19:Eu2+,Mn4+", "Mn4+"), ("BaSO4:Eu2+", "S6+")]
)
def test_a_gas_that_harms_another_ion_is_a_warning(text, victim):
    assert victim in atmosphere_for(targets(text)[0]).warnings[0]


def test_europium_replaces_gallium_as_eu3_even_in_a_nitride():
    assert make_target(next(members("GaN:Eu"))).formula == "Ga0.99Eu0.01N"
