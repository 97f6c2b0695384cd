"""Structure types and dopants' sites from formulas, against what crystal chemistry knows of them."""

import numpy as np
import pytest

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.chemistry.ions import NEUTRAL, balance
from lumiscout.chemistry.lattice.choice import DopantSites
from lumiscout.chemistry.lattice.dopant_fit import DopantIon
from lumiscout.chemistry.lattice.lattices import SIX_FOLD, Lattices, SiteSource
from lumiscout.chemistry.lattice.set_sites import sites_set_by
from lumiscout.chemistry.lattice.structure_types import structure_types
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse


def lattices(hosts):
    return Lattices.from_formulas(balance(to_compositions(hosts)))


def test_each_example_is_neutral_and_has_its_own_type():
    entries = structure_types()
    found = lattices([entry.example for entry in entries])
    assert (found.ions.imbalance < NEUTRAL).all()
    for entry, name in zip(entries, found.type_names, strict=True):
        assert name == entry.name or not entry.from_formula, entry.example


@pytest.mark.parametrize(
    ("host", "name", "six_fold"),
    [
        ("Ca2GdZr2Ga3O12", "garnet", "Zr"),
        ("NaCa2Mg2V3O12", "garnet", "Mg"),
        ("Gd3Sc2Ga3O12", "garnet", "Sc"),
        ("Gd3Al2Ga3O12", "garnet", "Al Ga"),
        ("Li7La3Zr2O12", "garnet", "Zr"),
        ("Sr2CaMoO6", "perovskite", "Ca Mo"),
        ("NaLaMgWO6", "perovskite", "Mg W"),
        ("YAlO3", "perovskite", "Al"),
        ("Cs2AgBiBr6", "elpasolite", "Ag Bi"),
        ("Cs2HfCl6", "K2PtCl6", "Hf"),
        ("(NH4)2SiF6", "K2PtCl6", "Si"),
        ("MgGa2O4", "spinel", "Ga"),
        ("Zn2SnO4", "spinel", "Sn Zn"),
        ("Gd2Sn2O7", "pyrochlore", "Sn"),
        ("SrLaScO4", "K2NiF4", "Sc"),
        ("SrLaGa3O7", "melilite", ""),
        ("Sr2Gd8(SiO4)6O2", "apatite", ""),
        ("Zn2GeO4", "phenakite", ""),
        ("CaMgSi2O6", "pyroxene", "Mg"),
        ("NaGd(MoO4)2", "scheelite", ""),
        ("GdVO4", "zircon", ""),
        ("LaMgAl11O19", "magnetoplumbite", "Al"),
        ("BaZnAl10O17", "beta-alumina", "Al"),
        ("Sr9Ga(PO4)7", "whitlockite", "Ga"),
        ("RbNa(Li3SiO4)2", "UCr4C4", ""),
        ("MgSb2O6", "trirutile", "Mg Sb"),
    ],
)
def test_a_type_and_its_six_fold_cations(host, name, six_fold):
    found = lattices([host])
    symbols = sorted(SYMBOLS[z] for z in found.ions.z[0, found.presence[0, :, SIX_FOLD] > 0])
    assert (found.type_names[0], symbols) == (name, six_fold.split())


def test_look_alikes_get_no_type():
    found = lattices(["Y3GaO6", "BaLaAlO4", "Ba2TiO4", "Ca3Y2Si3O12", "BaSi2O5", "K3Gd5(PO4)6", "NaNO3"])
    assert not found.type_names.any() and (found.sources == SiteSource.GUESS).all()


@pytest.mark.parametrize(
    "ends",
    [
        "Y3Al5O12 Ca3Sc2Si3O12",
        "Lu3Al5O12 Gd3Ga5O12",
        "La2MgTiO6 CaTiO3",
        "Sr2YSbO6 Ba2GdNbO6",
        "Cs2NaInCl6 Cs2AgBiCl6",
        "Cs2SnCl6 Cs2TeBr6",
        "ZnGa2O4 Zn2SnO4",
        "MgGa2O4 LiGa5O8",
        "LiScSi2O6 NaInGe2O6",
        "Ca2MgSi2O7 Sr2Al2SiO7",
        "Ca5(PO4)3F Sr5(PO4)3Cl",
        "Ca9Y(PO4)7 Sr8MgLu(PO4)7",
        "Y2Ti2O7 Y2GaSbO7",
    ],
)
def test_a_solid_solution_keeps_its_type(ends):
    compositions = to_compositions(ends.split())
    first, second = compositions.dense()
    mixed = [x * first + (1 - x) * second for x in np.linspace(0, 1, 11)]
    hosts = Compositions.from_dicts({SYMBOLS[z]: own[z] for z in np.flatnonzero(own)} for own in mixed)
    names = set(Lattices.from_formulas(balance(hosts)).type_names)
    assert len(names) == 1 and names != {""}


@pytest.mark.parametrize(
    ("ion", "cases"),
    [
        ("Cr3", "Ca2LuZr2Al3O12:Zr Mg3Y2Ge3O12:Mg SrLaAlO4:Al CaYAlO4:Al Gd3Sc2Ga3O12:Sc LiInSi2O6:In"),
        ("Cr3", "Zn2GeO4: SrAl2O4: Ca2Al2SiO7: YPO4: CaWO4: LaSr2AlO5:"),
        ("Cr4", "Mg2SiO4:Si Ca2GeO4:Ge"),
        ("Mn4", "La2MgGeO6:Ge NaLaMgWO6:W Sr2LaSbO6:Sb Mg2TiO4:Ti K2NaAlF6:Al K2TaF7:Ta SrGe4O9:Ge"),
        ("Mn2", "Zn2GeO4:Zn BaMgAl10O17:Mg CaZnOS:Zn Ba3MgSi2O8:Mg Ca5(PO4)3F:Ca CsPbCl3:Pb"),
        ("Ni2", "ZnGa2O4:Ga Y3Al5O12:Al La2MgTiO6:Mg SrTiO3:Ti LiGa5O8:Ga"),
        ("Bi3", "Cs2SnCl6:Sn Cs2ZrCl6:Zr Cs2AgInCl6:In LaGaO3:La CaTiO3:Ca ScVO4:Sc"),
        ("Sb3", "Cs2NaInCl6:In Cs2SnCl6:Sn Ca5(PO4)3F:Ca"),
        ("Tl1", "NaI:Na Cs2LiYCl6:Cs Cs2HfCl6:Cs"),
        ("Eu2", "KSrPO4:Sr KMgF3:K CsMgCl3:Mg SrYSi4N7:Sr Na3Sc2(PO4)3:Na Sr0.5Ba1.5SiO4:Ba AlN:"),
        ("Ce3", "SrYSi4N7:Y Ca3Sc2Si3O12:Ca LaLuO3:La Lu1.8Y0.2SiO5:Lu Cs2LiYCl6:Y"),
    ],
)
def test_the_site_that_a_dopant_is_known_to_take(ion, cases):
    expected = dict(case.split(":") for case in cases.split())
    names = DopantSites(lattices(list(expected)), DopantIon(ion[:-1], int(ion[-1])), {}).names()
    assert dict(zip(expected, (name.rstrip("123456+") for name in names), strict=True)) == expected


def test_a_close_rival_is_named_and_a_set_site_has_none():
    sites = DopantSites(lattices(["La2MgZrO6", "La2MgZrO6", "LiScP2O7"]), DopantIon("Cr", 3), {1: "Mg"})
    assert sites.names().tolist() == ["Zr4+", "Mg2+", "Sc3+"]
    assert sites.other_names().tolist() == ["Mg2+", "", ""]
    assert sites.source_names().tolist() == ["formula", "given", "formula"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("La2MgZrO6:Cr3+", {}),
        ("La2MgZrO6:2%Cr3+@Mg2+, Yb3+ @ La (1 mol%)", {"Cr": "Mg", "Yb": "La"}),
        ("La2Mg0.98Cr0.02ZrO6", {"Cr": "Mg"}),
        ("Y2.94Ce0.06Al5O12:Cr3+", {"Ce": "Y"}),
        ("Lu2.94Ce0.06Al5O12:Sc", {"Ce": "Lu"}),
        ("Ba0.9Mg0.95Al10O17:0.05Mn,0.1Eu", {"Eu": "Ba", "Mn": "Mg"}),
    ],
)
def test_a_notation_sets_a_site(text, expected):
    (phosphor,) = parse(text)
    assert sites_set_by(phosphor.activators, phosphor.written, phosphor.composition) == expected
    assert [ion.site for ion in parse(phosphor.notation)[0].activators] == [
        ion.site for ion in phosphor.activators
    ]


def test_a_coating_is_no_site():
    with pytest.raises(NotationError, match="Cr3\\+@Ga"):
        parse("YAG:Ce@SiO2")
