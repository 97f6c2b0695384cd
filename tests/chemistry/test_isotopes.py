"""Enriched isotopes in a notation, and a dopant's variable in per cent."""

import pandas as pd
import pytest
from pymatgen.core import Composition, Element

import lumiscout
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import OF_SITE, PER_FORMULA
from lumiscout.chemistry.notation.isotopes import atomic_mass, isotope_masses
from lumiscout.chemistry.notation.phosphors import normalise, parse


@pytest.mark.parametrize(
    ("expected", "spellings"),
    [
        ("⁶LiF:Eu", ["6LiF:Eu", "^6LiF:Eu", "$^{6}$LiF:Eu", "[6Li]F:Eu", "Eu:⁶LiF", "<sup>6</sup>LiF:Eu"]),
        ("⁶LiI:Eu", ["6LiI(Eu)", "Eu-doped ⁶LiI"]),
        ("Cs2⁶LiYCl6:Ce", ["Cs₂⁶LiYCl₆:Ce", "Cs2^6LiYCl6:Ce", "Cs2 6LiYCl6:Ce", "Cs2(6Li)YCl6:Ce"]),
        ("⁶Li6¹⁵⁸Gd(¹¹BO3)3:Ce", ["^6Li6^158Gd(^11BO3)3:Ce"]),
        ("Na⁶LiMoO4", ["Na[6Li]MoO4"]),
        ("(⁶Li0.95⁷Li0.05)F", ["⁶Li0.95⁷Li0.05F"]),
        ("NaI:Tl,⁶Li", ["NaI:Tl,^6Li", "NaI:0.1%Tl,1%⁶Li"]),
    ],
)
def test_spellings_of_an_isotope(expected, spellings):
    for text in [expected, *spellings]:
        assert str(parse(text)[0]) == expected
        assert normalise(normalise(text)) == normalise(text)


@pytest.mark.parametrize("text", ["Sr²SiO⁴:Eu²⁺", "Y2O3:Eu^3+", "6LiF·2AlF3", "10B2O3-90SiO2", "7Li2O 3B2O3"])
def test_other_numbers_are_no_isotopes(text):
    assert parse(text)[0].isotopes == ()


def test_an_isotope_that_does_not_exist_is_refused():
    with pytest.raises(NotationError, match="⁵Li is no natural isotope"):
        parse("Cs2⁵LiYCl6")


def test_natural_abundances_give_pymatgens_atomic_weights():
    for element, light_share in (("Li", 0.0759), ("B", 0.199)):
        light, heavy = sorted(isotope_masses(element))
        (phosphor,) = parse(f"[{light}{element}]{light_share}[{heavy}{element}]{1 - light_share:.4f}N")
        assert atomic_mass(element, phosphor.isotopes) == pytest.approx(
            Element(element).atomic_mass, abs=2e-3
        )


def test_an_isotope_changes_no_prediction():
    frame = lumiscout.predict(["Cs2⁶LiYCl6:Ce", "Cs2LiYCl6:Ce"]).drop(columns=["input", "notation"])
    pd.testing.assert_series_equal(frame.iloc[0], frame.iloc[1], check_names=False, rtol=1e-3)


@pytest.mark.parametrize("dopant", ["xEu", "x%Eu", "x mol% Eu2+", "Eu2+ (x)"])
def test_a_variable_in_per_cent_is_a_share_of_the_site(dopant):
    (eu,) = parse(f"Sr2SiO4:{dopant} (x = 2 mol%)")[0].activators
    assert (eu.amount, eu.unit) == (0.02, OF_SITE)


def test_a_variable_without_a_unit_stays_per_formula_unit():
    eu, dy = parse("Sr2SiO4:xEu,yDy (x = 0.02, y = 1 at%)")[0].activators
    assert (eu.unit, dy.unit) == (PER_FORMULA, OF_SITE)


@pytest.mark.parametrize(
    ("text", "formula"),
    [
        ("Y3-xCexAl5O12", "Y2.94Ce0.06Al5O12"),
        ("Y3-3xCe3xAl5O12", "Y2.94Ce0.06Al5O12"),
        ("(Y1-xCex)3Al5O12", "Y2.94Ce0.06Al5O12"),
        ("Sr1.5-xBa0.5EuxSiO4", "Sr1.46Ba0.5Eu0.04SiO4"),
        ("Sr2-2xCexNaxSiO4", "Sr1.92Ce0.04Na0.04SiO4"),
        ("Sr2-xBaxSiO4", "Sr1.96Ba0.04SiO4"),
    ],
)
def test_so_is_a_dopants_variable_in_the_formula(text, formula):
    assert parse(f"{text} (x = 2 mol%)")[0].written == pytest.approx(Composition(formula).as_dict())
