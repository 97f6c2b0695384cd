import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.core import Composition

from lumiscout.chemistry.acronyms import ACRONYMS
from lumiscout.chemistry.batch import parse_batch, to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse

READINGS = {
    "Sr2Si5N8:Eu2+": "Sr2Si5N8:Eu2+",
    "YAG:Ce": "Y3Al5O12:Ce",
    "Ce3+:LiCAF": "LiCaAlF6:Ce3+",
    "Eu:Y2O3": "Y2O3:Eu",
    "(Ba,Sr)2SiO4": "Ba2SiO4 Sr2SiO4 BaSrSiO4",
    "(Ba0.5,Sr0.5)2SiO4": "BaSrSiO4",
    "(Ca,Eu)WO4": "CaWO4:Eu",
    "CaSO4·2H2O": "CaSO4(H2O)2",
    "CaSO4.2H2O": "CaSO4(H2O)2",
    "CaSO4.0.5H2O": "CaSO4(H2O)0.5",
    "CaSO4·½H2O": "CaSO4(H2O)0.5",
    "Al2(SO4)3.18H2O": "Al2(SO4)3(H2O)18",
    "3CaO.Al2O3": "Ca3Al2O6",
    "Sr₃YGa₂O₇.₅: Bi³⁺, Eu³⁺": "Sr3YGa2O7.5:Bi3+,Eu3+",
    "α'-Sr2SiO4:Eu(II)": "Sr2SiO4:Eu2+",
    "Sr[LiAl3N4]": "Sr(LiAl3N4)",
    "La2/3TiO3": "La0.666667TiO3",
    "Sr2-xEuxSiO4": "Sr2SiO4:Eu",
    "Ba3(Y1−xEux)4O9": "Ba3Y4O9:Eu",
    "Sr1.98Eu0.02SiO4": "Sr2SiO4:Eu",
    "(Sr0.98Eu0.02)2SiO4": "Sr2SiO4:Eu",
    "Sr1.97Ce0.02SiO4": "Sr2SiO4:Ce",
    "Sr1.96Si5N8:0.02Eu2+": "Sr2Si5N8:Eu2+",
    "Sr1.98SiO4:Eu": "Sr2SiO4:Eu",
    "Sr0.9Eu0.01Dy0.09Al2O4": "SrAl2O4:Eu,Dy",
    "Sr0.48Ca0.5Eu0.02Si2O2N2": "Sr0.5Ca0.5Si2O2N2:Eu",
    "Na0.95Eu0.05Sc0.85Mn0.15Si2O6": "NaScSi2O6:Eu,Mn",
    "Lu1.79Y0.2Ce0.01SiO5": "Lu1.8Y0.2SiO5:Ce",
    "Ca0.98AlSiN3:0.01Ce,0.01Li": "CaAlSiN3:Ce,Li",
    "Ba0.79Al10.9O17.14:Eu": "Ba0.79Al10.9O17.14:Eu",
    "Na0.5Bi0.49Eu0.01TiO3": "Na0.5Bi0.5TiO3:Eu",
    "Sr0.4Eu0.6Al2O4": "Sr0.4Eu0.6Al2O4",
    "CeBr3": "CeBr3",
    "Lu1.8Y0.2SiO5": "Lu1.8Y0.2SiO5",
    "M2Si5N8 (M = Ca, Sr)": "Ca2Si5N8 Sr2Si5N8",
    "MYSi4N7 (M = Sr, Ba):Eu2+, Ce3+": "SrYSi4N7:Eu2+,Ce3+ BaYSi4N7:Eu2+,Ce3+",
    "ABO3 (A = Ca, Ba; B = Hf)": "CaHfO3 BaHfO3",
    "Sr2-xBaxSiO4 (x = 0, 0.5)": "Sr2SiO4 Sr1.5Ba0.5SiO4",
    "CaMoO4:5%Tb3+,x%Eu3+": "CaMoO4:Tb3+,Eu3+",
    "NaI(Tl)": "NaI:Tl",
    "Y2O3:Eu(3+)": "Y2O3:Eu3+",
    "CaZrO3:5%mol Eu3+": "CaZrO3:Eu3+",
    "Ca3(1-0.02)(PO4)2:0.06Eu2+": "Ca3(PO4)2:Eu2+",
    "Sr1.9Li0.05Eu0.05CaMoO6": "Sr1.95Li0.05CaMoO6:Eu",
    "(Y0.33Gd0.33Eu0.33)BO3": "Y0.33Gd0.33Eu0.33BO3",
    "Eu2+-doped Ba2SiO4": "Ba2SiO4:Eu2+",
    "Lu2SiO5:Ce/Ca (LSO)": "Lu2SiO5:Ce,Ca",
}


@pytest.mark.parametrize(("text", "expected"), READINGS.items())
def test_readings(text, expected):
    assert " ".join(map(str, parse(text))) == expected


def test_rows_say_what_was_done():
    assert parse("Sr1.98Eu0.02SiO4")[0].notes == ("Eu folded back into Sr",)
    assert parse("Sr2-xEuxSiO4")[0].notes == ("x has no value", "Eu folded back into Sr")
    assert [(p.mixture, p.notes) for p in parse("(Ba,Sr)S")][2] == (True, ("50:50 mixture",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Sr2Xx5N8", "unknown symbol 'Xx' at position 4"),
        ("β-SiAlON:Eu", "family.*position 3"),
        ("Al2O3.2SiO2", "ambiguous dot"),
        ("srs", "did you mean SrS"),
        ("SRS", "did you mean SrS"),
        ("Sr2Si04", "letter O"),
        ("Ca5(PO4", "unclosed bracket at position 4"),
        ("Y3Al5O12:Xx", "no dopant"),
        ("SiOx", "x needs a value"),
        ("CaS SrS", "two formulas"),
        ("Sr0.98(2)TiO3", "unexpected '2'"),
        ("Sr.٣", "unexpected"),
        ("Sr1/0O", "division by zero"),
        ("(" * 20 + "SrO" + ")" * 20, "nested"),
        ("SrO" * 200, "500 characters"),
        ("(Ca,Sr,Ba)" * 6 + "O", "256 hosts"),
        ("CaS:" + "0.01Eu," * 9, "8 dopants"),
        ("", "empty"),
    ],
)
def test_errors_name_the_cause(text, message):
    with pytest.raises(NotationError, match=message):
        parse(text)


def test_every_acronym_is_neutral():
    assert balance(to_compositions(list(ACRONYMS))).imbalance.max() < 1e-9


amounts = st.sampled_from(["", "", "1", "2", "3", "12", "0.5", "1.25", "0.10"])
atoms = st.builds(
    str.__add__, st.sampled_from(["Li", "Ca", "Sr", "Y", "Al", "Si", "P", "O", "N", "Cl"]), amounts
)
formulas = st.recursive(
    st.lists(atoms, min_size=1, max_size=4).map("".join),
    lambda inner: st.builds("{}({}){}{}".format, inner, inner, amounts, atoms),
    max_leaves=3,
)


@given(formulas)
@settings(max_examples=300)
def test_agrees_with_pymatgen(text):
    try:
        (phosphor,) = parse(text)
    except NotationError as error:
        assert "ambiguous dot" in str(error) or "family" in str(error)
        return
    assert phosphor.composition == pytest.approx(Composition(text).get_el_amt_dict())
    assert Composition(phosphor.host).get_el_amt_dict() == pytest.approx(phosphor.composition, abs=1e-5)


pieces = "Sr Ba Eu Ce Si O N H2O YAG M x 2 0 0.5 .5 1/3 / (x= ( ) [ ] , : + - · . = % ≤ ½ ² α- \n"
noise = st.lists(st.sampled_from([*pieces.split(" "), " "]) | st.characters(), max_size=14).map("".join)


@given(st.lists(formulas | noise | st.sampled_from(list(READINGS)), max_size=8))
@settings(max_examples=400)
def test_a_batch_reads_like_single_notations_and_nothing_crashes(texts):
    batch = parse_batch(texts)
    for index, text in enumerate(texts):
        rows = [row for row in range(len(batch)) if batch.source[row] == index]
        members = []
        with contextlib.suppress(NotationError):
            members = parse(text)
        assert (rows[0] in batch.errors) == (not members)
        for row, member in zip(rows, members, strict=bool(members)):
            assert batch.formulas[row] == member.host
            assert batch.compositions.as_dict(row) == pytest.approx(member.composition)


def test_decimal_anions_in_a_batch_read_like_single_notations():
    random = np.random.default_rng(0)
    terms = [
        "Cs",
        "Ba2",
        "Al2",
        "Cl1.5",
        "Br0.5",
        "I1.25",
        "O3.2",
        "O2",
        "S1.5",
        "(PO4)3",
        "H2O",
        "H1.5",
        "F",
    ]
    texts = ["".join(random.choice(terms, random.integers(2, 7))) for _ in range(400)]
    test_a_batch_reads_like_single_notations_and_nothing_crashes.hypothesis.inner_test(texts)
