import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from lumiscout import parse
from lumiscout.chemistry.notation.folding import PER_FORMULA, Dopant
from lumiscout.chemistry.sample import members, open_variables, with_dopants

HOSTS = [
    "Sr2SiO4",
    "γ-Ca2SiO4",
    "YAG",
    "Ca4.9Eu0.1(PO4)3F",
    "Sr1.96SiO4",
    "(Y0.98Eu0.02)2O3",
    "La2/3TiO3",
    "Cs2⁶LiYCl6",
    "0.95Y2O3-0.05Eu2O3",
    "Sr1.5Ba0.5SiO4",
]
AMOUNTS = ["", "2%", "0.04", "0.5 mol% ", "1 wt% ", "0%", "0.00001"]
IONS = ["Eu", "Eu2+", "Dy3+", "Li+", "Cr3+@Al", "Mn"]
DOPANTS = st.lists(
    st.tuples(st.sampled_from(AMOUNTS), st.sampled_from(IONS)), max_size=3, unique_by=lambda pair: pair[1][:2]
)


def whole(phosphor):
    dopants = sorted((ion.at_site, round(ion.amount or 0, 9), ion.unit) for ion in phosphor.activators)
    written = {symbol: round(amount, 5) for symbol, amount in phosphor.written.items() if amount}
    return phosphor.host, dopants, written, phosphor.polymorph, phosphor.isotopes


@settings(max_examples=100)
@given(st.sampled_from(HOSTS), DOPANTS)
def test_a_notation_reads_back_as_the_same_sample(host, dopants):
    text = ":".join(filter(None, [host, ",".join(map("".join, dopants))]))
    (phosphor,) = parse(text)
    assert whole(parse(phosphor.notation)[0]) == whole(phosphor)


def test_each_member_of_a_series_has_its_own_notation():
    notations = [member.notation for member in members("Sr2-xEuxSiO4:Eu2+ (x = 0, 0.02)")]
    assert notations == ["Sr2SiO4:0%Eu2+", "Sr1.98Eu0.02SiO4:Eu2+"]
    assert parse("Sr2-xBaxSiO4:3%Eu (x = 0.5)")[0].notation == "Sr1.5Ba0.5SiO4:3%Eu"
    assert parse("Sr2-xEuxSiO4")[0].notation == "Sr2SiO4:Eu"
    assert parse("Sr1.98Eu0.02SiO4:Eu2+")[0].activators == (Dopant("Eu", 2, 0.02),)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sr2-xBaxSiO4:Eu", ["x"]),
        ("Sr2-x-yBaxEuySiO4", ["x"]),
        ("Y3-xCexAl5-yGayO12 (x = 0.06)", ["y"]),
        ("Sr2-xSiO4:xEu", []),
        ("Ca5-xEux(PO4)3F", []),
        ("LaAlO3-δ", []),
    ],
)
def test_only_a_variable_that_changes_the_host_is_open(text, expected):
    assert open_variables(text, parse(text)[0]) == expected


def test_a_dopant_fills_the_deficit_of_its_host():
    europium = Dopant("Eu", 3, 0.3, PER_FORMULA)
    phosphor = with_dopants(parse("NaY0.7TiO4")[0], (europium,))
    assert (phosphor.host, phosphor.notation) == ("NaYTiO4", "NaY0.7TiO4:0.3Eu3+")
