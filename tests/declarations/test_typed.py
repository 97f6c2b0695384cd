"""Every field takes what people type, through one reader."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lumiscout
from lumiscout.declarations import numbers
from lumiscout.declarations.typed import read_amount, read_window
from lumiscout.errors import UsageError
from lumiscout.screening.criteria.registry import wish_options
from lumiscout.screening.wish import Wish

OPTIONS = {
    **{option.name: option for option in vars(numbers).values() if isinstance(option, numbers.Option)},
    **wish_options(),
}
OPEN_ABOVE = [">850", "> 850 nm", "≥850", ">=850", "850+", "850+ nm", "850 nm+", "above 850", "850 or more"]


@pytest.mark.parametrize(
    ("name", "typed", "expected"),
    [
        ("grams", "2 g", 2),
        ("grams", "500 mg", 0.5),
        ("grams", "500MG", 0.5),
        ("grams", "2,5 gr", 2.5),
        ("grams", "0.1 kg", 100),
        ("grams", "~2 grams", 2),
        ("grams", "1e-1", 0.1),
        ("doping", "2%", 2),
        ("doping", "0,5 mol %", 0.5),
        ("doping", "2 at.%", 2),
        ("doping", "500 ppm", 0.05),
        ("max_fwhm", "60 nm", 60),
        ("max_fwhm", "<60nm", 60),
        ("max_fwhm", "≤ 60", 60),
        ("min_t50", "200 °C", 473.15),
        ("min_t50", "450K+", 450),
        ("min_density", ">6,5 g/cm3", 6.5),
        ("min_density", "6500 kg/m³", 6.5),
        ("min_yield", "30,000", 30_000),
        ("min_yield", "30.000 ph/MeV", 30_000),
        ("min_yield", "30k+", 30_000),
        ("min_yield", "30 ph/keV", 30_000),
        ("max_decay", "1 µs", 1000),
        ("max_hull_ev", "50 meV/atom", 0.05),
        ("min_eu2_probability", "80%", 0.8),
        ("min_z_eff", "50+", 50),
        ("chip_nm", "450 nm", 450),
        ("chip_nm", "3.1 eV", 399.95),
        ("energy", "662 keV", 662),
        ("energy", "0.662 MeV", 662),
        ("bootstrap", "10,000", 10_000),
        ("top", 5.0, 5),
        ("reference_vbm", "−8,5 eV", -8.5),
        ("hse", "25%", 0.25),
        ("cutoff", "816.34 eV", 60),
        ("k_spacing", "0.3 Å-1", 0.3),
    ],
)
def test_an_amount(name, typed, expected):
    assert OPTIONS[name].clean(typed) == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize(
    ("name", "typed", "cause"),
    [
        ("grams", "5 mmol", "mmol cannot be converted to g"),
        ("grams", "1,500", "ambiguous"),
        ("grams", ">2", "a lower limit, but this is a single value"),
        ("grams", "2-3", "a range"),
        ("grams", "0", "above 0"),
        ("grams", "nan", "not a number"),
        ("grams", float("inf"), "not a number"),
        ("grams", True, "not a number"),
        ("grams", "9" * 200, "100 characters"),
        ("doping", "2 wt%", "not by weight"),
        ("max_fwhm", ">60", "a lower limit, but this is an upper limit"),
        ("max_fwhm", "0.2 eV", "give it in nm"),
        ("min_density", "heavy", "not a number"),
        ("min_eu2_probability", "80", "from 0 to 1"),
        ("min_z_eff", "50 nm", "plain number"),
        ("batch", "2.5", "whole number"),
        ("peak_nm", "green", "such as 530"),
        ("peak_nm", "530 kg", "give it in nm"),
        ("peak_nm", "2.3", "such as 530"),
        ("peak_nm", ">", "such as 530"),
        ("peak_nm", "500-520-540", "such as 530"),
    ],
)
def test_a_refusal_names_the_field_and_the_cause(name, typed, cause):
    with pytest.raises(UsageError, match=f"{name}: .*{cause}"):
        OPTIONS[name].clean(typed)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        *((text, (850, None)) for text in OPEN_ABOVE),
        *((text, (None, 600)) for text in ("<600", "≤ 600 nm", "below 600", "up to 600", ">2.0664 eV")),
        *((text, (515, 545)) for text in (530, "530", "530nm", "~530", "530,0", "0.53 µm", "2.3393 eV")),
        *(
            (text, (520, 540))
            for text in (
                *((520, 540), "520-540", "540–520 nm", "520 nm - 540 nm", "520..540", "520,540", "520, 540"),
                *("520 540", "520:540", "from 520 to 540", "between 520 and 540", "530±10", "530 +/- 10 nm"),
                *(">520 <540", "2.296-2.3843 eV", "2,2960-2,3843 eV", "18519-19231 cm-1", "520~540"),
            )
        ),
        ("1,030", (1015, 1045)),
        ("1 030 nm", (1015, 1045)),
        ("520,5-540,5", (520.5, 540.5)),
    ],
)
def test_a_window(typed, expected):
    assert read_window(typed).limits == expected


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.text("0123456789 .,-+<>±%nmegV/", max_size=12))
def test_any_text_is_read_or_refused(text):
    for option in (numbers.PEAK, numbers.GRAMS, numbers.BATCH):
        try:
            assert option.clean(text) is not None
        except UsageError as error:
            assert option.name in str(error)


@settings(derandomize=True, max_examples=50, deadline=None)
@given(st.integers(1, 99_999))
def test_a_decimal_comma_and_a_prefix_keep_the_value(hundredths):
    grams = hundredths / 100
    assert read_amount(f"{grams:.2f} g".replace(".", ","), "g") == grams
    assert read_amount(f"{hundredths * 10} mg", "g") == pytest.approx(grams)


def test_the_functions_take_the_same():
    typed = lumiscout.recipe("YAG:Ce", grams="500 mg", doping="2 %")
    assert typed.equals(lumiscout.recipe("YAG:Ce", grams=0.5, doping=2))
    found = lumiscout.known(activator="Cr3+", peak_nm="850+", quantity="emission_nm")
    assert found.groupby(["host", "phase"]).value.max().min() >= 850
    assert lumiscout.predict("LaBr3", energy="0.662 MeV").energy_kev[0] == 662
    assert "peak ≥ 850 nm" in Wish("Cr3+", peak_nm=">850", max_fwhm="<200 nm").describe()


def test_a_sweep_meets_a_limit_where_the_peak_crosses_it_or_throughout():
    series = {"notation": "Sr2-xBaxSiO4:Eu2+", "x": "0:2:0.5"}
    assert lumiscout.sweep(**series, target=">540").matches.eu2_emission_nm[0] == pytest.approx(540, abs=1)
    assert lumiscout.sweep(**series, target=">450").matches.meets_target.all()
    assert not lumiscout.sweep(**series, target="<450").matches.meets_target.any()
