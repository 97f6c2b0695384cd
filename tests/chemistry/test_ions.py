import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pymatgen.core import Composition

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import SYMBOLS, element_table, ionic_radius
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.plausibility import nearest_neutral, refusals


def ions_of(*formulas):
    return balance(to_compositions(formulas))


@pytest.mark.parametrize(
    ("formula", "species"),
    [
        ("CaSO4", "S6+"),
        ("Gd2O2S", "S2-"),
        ("Ca10(PO4)6S", "S2-"),
        ("Ba(NO3)2", "N5+"),
        ("SrSi2O2N2", "N3-"),
        ("Sr2LiSiO4H", "H-"),
        ("Ca5(PO4)3OH", "H+"),
        ("Y2Si4N6C", "C4-"),
        ("BaCN2", "C4+"),
        ("KIO3", "I5+"),
        ("FeTiO3", "Fe2+"),
        ("Fe3O4", "Fe2.67+"),
        ("Ca20Li8Al39N55", "N3-"),
        ("Na0.34Ca0.66Al1.66Si2.34O8", "Si4+"),
    ],
)
def test_oxidation_states(formula, species):
    ions = ions_of(formula)
    assert species in ions.names(0)
    assert ions.imbalance[0] < 1e-9


@pytest.mark.parametrize("formula", ["Y3Al5O12", "KZnSClO4", "CeVO4", "SrGa2S4", "PbWO4", "LiH", "Cs2LiYCl6"])
def test_agrees_with_pymatgen(formula):
    ions = ions_of(formula)
    ours = {SYMBOLS[z]: charge for z, charge in zip(ions.z[0], ions.charges[0], strict=True)}
    assert ours == Composition(formula).oxi_state_guesses()[0]


hosts = st.dictionaries(st.sampled_from(SYMBOLS[1:]), st.integers(1, 500), min_size=1, max_size=20)


@given(st.lists(hosts, min_size=1, max_size=4), st.sampled_from([0.25, 2, 8]))
def test_states_depend_on_neither_scale_nor_batch(compositions, scale):
    together = balance(Compositions.from_dicts(compositions))
    for row, composition in enumerate(compositions):
        alone = balance(Compositions.from_dicts([{s: n * scale for s, n in composition.items()}]))
        assert alone.names(0) == together.names(row)
        assert alone.compositions.keys()[0] == together.compositions.keys()[row]


@pytest.mark.parametrize(
    ("formula", "reason"),
    [
        ("Fe", "single element"),
        ("CuZn", "no anion"),
        ("H2O", "molecule"),
        ("SiCl4", "molecule"),
        ("C6H12O6", "molecule"),
        ("CH3COONa", "organic"),
        ("NaCl2", "50% off charge balance"),
        ("NaN", "67% off charge balance"),
        ("BaO2", "off charge balance"),
    ],
)
def test_refusals(formula, reason):
    assert reason in refusals(ions_of(formula))[0]


def test_real_hosts_are_not_refused():
    assert refusals(ions_of("SiO2", "BN", "P3N5", "ZrF4", "NaHCO3", "K2SiF6", "Y3Al5O11", "LiH")) == {}


def test_nearest_neutral_formula():
    assert nearest_neutral(ions_of("Y3Al5O11", "Sr2Si5N9", "Sr0.9Al2O4")) == [
        "Y3Al5O12",
        "Sr2Si5N8",
        "SrAl2O4",
    ]


def test_element_table():
    assert list(SYMBOLS[1:]) == element_table()["symbols"]
    assert all(np.isfinite(values).all() for values in element_table()["properties"].values())
    assert (ionic_radius("Eu", 2, 8), ionic_radius("Ce", 3, 8)) == (1.25, 1.143)
