"""Which ions are dopants, and the two laws: the size of the unit never matters, and a host reads back."""

import random

import numpy as np
import pandas as pd
import pytest
from pymatgen.core import Composition

import lumiscout
from lumiscout.chemistry.batch import parse_batch, to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.chemistry.plausibility import nearest_neutral
from lumiscout.chemistry.species import written
from lumiscout.datasets.valence import RECIPES, load_recipes

DOPED = {
    "Ca8.1Eu0.9Y(PO4)7": "Ca9Y(PO4)7:Eu",
    "Ca16.2Eu1.8Y2(PO4)14": "Ca18Y2(PO4)14:Eu",
    "Sr19EuS20": "Sr20S20:Eu",
    "Ba1.5Eu0.5SiO4": "Ba2SiO4:Eu",
    "Ca9Tb0.9Eu0.1(PO4)7": "Ca9Tb(PO4)7:Eu",
    "Ca8.9Eu0.1Ce(PO4)7": "Ca9Ce(PO4)7:Eu",
    "Ce0.67Tb0.33MgAl11O19": "CeMgAl11O19:Tb",
    "Y2.8Ce0.2Al4.8Ga0.2O12": "Y3Al4.8Ga0.2O12:Ce",
    "Lu1.791Y0.199Ce0.01SiO5": "Lu1.8Y0.2SiO5:Ce",
    "Sr0.9Ca0.02Eu0.08AlSiN3": "Sr0.98Ca0.02AlSiN3:Eu",
    "NaY0.78Yb0.2Er0.02F4": "NaYF4:Er,Yb",
    "Ca2.6Ce0.2Mn0.2Sc2Si3O12": "Ca3Sc2Si3O12:Ce,Mn",
    "Ba0.9Eu0.1Mg0.7Mn0.3Al10O17": "BaMgAl10O17:Eu,Mn",
    "Sr1.94Eu0.02Dy0.02SiO4": "Sr2SiO4:Eu,Dy",
    "Ca0.7Eu0.2WO4": "CaWO4:Eu",
    "Ca0.9Ce0.1F2.1": "CaF2:Ce",
    "(CeO2)0.8(SmO1.5)0.2": "CeO2:Sm",
    "Ca1.9Eu0.2Sn0.9O4": "Ca2SnO4:Eu",
    "Eu0.02SrAl12O19": "SrAl12O19:Eu",
    "Ca0.8Eu0.1Na0.1MoO4": "Ca0.9Na0.1MoO4:Eu",
    "Ca0.98Bi0.01Li0.01WO4": "Ca0.99Li0.01WO4:Bi",
    "CaAl11.98Mn0.01Mg0.01O19": "CaAl11.99Mg0.01O19:Mn",
    "Ba2MgTe0.99Mn0.01O6": "Ba2MgTeO6:Mn",
    "K2Si0.94Mn0.06F6": "K2SiF6:Mn",
    "Na0.999Tl0.001I": "NaI:Tl",
    "Y2.99999Ce0.00001Al5O12": "Y3Al5O12:Ce",
    "Ca0.98SO4:Eu": "CaSO4:Eu",
    "NaBi0.6F4:0.4Eu": "NaBiF4:Eu",
    "Ba0.9MgAl10O17:0.1Eu": "BaMgAl10O17:Eu",
    "Ba0.9K0.05WO4:0.05Sm": "Ba0.95K0.05WO4:Sm",
    "Sr2.95Y0.93P3O12:0.05Eu,0.07Tb": "Sr3YP3O12:Eu,Tb",
    "Sr1.96Eu0.02SiO4:0.02Dy": "Sr2SiO4:Eu,Dy",
}
UNDOPED = [
    "Ca9Eu(PO4)7",
    "Ca19Ce(PO4)14",
    "Ca9MnNa(PO4)7",
    "Sr3Ce(PO4)3",
    "Ba2Tb(BO3)2Cl",
    "Ca8MgBi(PO4)7",
    "Y2TbAl5O12",
    "CeSc3(BO3)4",
    "CeMgAl11O19",
    "Cs4EuBr6",
    "Rb4EuI6",
    "Na5Eu(WO4)4",
    "EuP5O14",
    "MnB4O7",
    "Ce(TeO3)2",
    "Tl2LiYCl6",
    "Sr2CeO4",
    "La0.5Ce0.5Br3",
    "Ca9Y0.4Eu0.6(PO4)7",
    "Ca8.75Sr0.25Ce(PO4)7",
    "Na0.5Bi0.45TiO3",
    "Bi0.9La0.1Fe0.98Zr0.02O3",
    "La0.75Sr0.25Mn0.5Cr0.5O3",
    "Li1.2Ni0.2Mn0.6O2",
    "Mn0.5Zn0.5Fe2O4",
    "Ba0.9Bi0.1Ti0.9Fe0.1O3",
    "Ca0.9Nd0.1Ti0.9Al0.1O3",
]
LATTICES = {  # each with the cation that is replaced
    "Sr2SiO4": "Sr", "Y3Al5O12": "Y", "Ca5(PO4)3Cl": "Ca", "BaMgAl10O17": "Ba", "Ca9Y(PO4)7": "Ca",
    "CaS": "Ca", "Sr2Si5N8": "Sr", "LaBr3": "La", "NaLa(WO4)2": "La", "Lu1.8Y0.2SiO5": "Lu", "CaSO4": "Ca",
    "Y2O2S": "Y",
}  # fmt: skip
SCALES = (0.1, 0.25, 0.5, 2, 3, 7, 100)


def spelt(amounts, scale=1):
    return "".join(f"{symbol}{amount * scale:.12g}" for symbol, amount in amounts.items())


def atoms(formula):
    return Composition(formula).get_el_amt_dict()


def random_formulas(count, seed):
    """Lattices with up to three substitutions of any kind, sensible or not."""
    rng = random.Random(seed)
    for _ in range(count):
        amounts = atoms(rng.choice([*LATTICES, *UNDOPED]))
        for _ in range(rng.randrange(4)):
            old, new = (
                rng.choice(list(amounts)),
                rng.choice(["Eu", "Ce", "Tb", "Mn", "Bi", "Cr", "Tl", "Na", "Ba", "Ga", "Fe", "F"]),
            )
            moved = round(amounts[old] * rng.choice([0.01, 0.02, 0.05, 0.1, 0.25, 0.4, 0.5]), 4)
            amounts[old] = round(amounts[old] - moved * rng.choice([0, 1, 1, 1, 1.5]), 6)
            amounts[new] = round(amounts.get(new, 0) + moved, 6)
        yield amounts


def assert_read_back(hosts):
    hosts = list(dict.fromkeys(hosts))
    assert [str(member) for host in hosts for member in parse(host)] == hosts
    batch = parse_batch(hosts)
    assert batch.formulas.tolist() == hosts
    flat = sorted({*batch.compositions.formulas(), *written(batch.compositions)} - set(hosts))
    assert [str(member) for host in flat for member in parse(host)] == flat


@pytest.mark.parametrize(("text", "expected"), [*DOPED.items(), *zip(UNDOPED, UNDOPED, strict=True)])
def test_dopants_and_constituents(text, expected):
    assert list(map(str, parse(text))) == [expected]


@pytest.mark.parametrize(("lattice", "cation"), LATTICES.items())
@pytest.mark.parametrize("dopant", ["Eu", "Ce"])
def test_doping_a_lattice_is_undone(lattice, cation, dopant):
    host = atoms(lattice)
    for share in (0.001, 0.005, 0.02, 0.03, 0.07):
        amount = round(host[cation] * share, 6)
        short = host | {cation: host[cation] - amount}
        for text in (spelt(short | {dopant: amount}), f"{spelt(short)}:{amount}{dopant}"):
            (phosphor,) = parse(text)
            assert phosphor.composition == pytest.approx(host), text
            assert [(a.element, a.amount) for a in phosphor.activators] == [(dopant, pytest.approx(amount))]


def test_the_size_of_the_unit_and_the_order_of_the_elements_change_no_reading():
    rng = random.Random(1)
    for amounts in random_formulas(500, seed=2):
        colon, scale = rng.choice(["", "", ":Eu", ":Dy3+"]), rng.choice(SCALES)
        (one,) = parse(spelt(amounts) + colon)
        (other,) = parse(spelt(dict(rng.sample(list(amounts.items()), len(amounts))), scale) + colon)
        assert other.composition == pytest.approx({s: n * scale for s, n in one.composition.items()}), amounts
        assert set(map(str, other.activators)) == set(map(str, one.activators))


@pytest.mark.parametrize("scale", [0.1, 3, 7])
def test_the_size_of_the_unit_changes_no_prediction(scale):
    # The last ones lie exactly on a limit: 1% and 10% off balance, and Fe2.5+.
    formulas = [*random_formulas(150, seed=3), *map(atoms, ["Sr0.96Al2O4", "Sr0.6Al2O4", "LaBaFe2O5"])]
    texts = [[spelt(amounts, factor) for amounts in formulas] for factor in (1, scale)]
    np.testing.assert_array_equal(*(to_compositions(hosts).keys() for hosts in texts))
    one, other = (
        lumiscout.predict(hosts)
        .drop(columns=["input", "notation", "host"])
        .replace(r"neutral formula is \S+", "", regex=True)
        for hosts in texts
    )
    pd.testing.assert_frame_equal(one, other, rtol=1e-4, atol=1e-4)


def test_the_nearest_neutral_formula_scales_with_the_typo():
    ions = balance(to_compositions(["Y1.5Al2.5O5.5", "Y30Al50O110"]))
    assert nearest_neutral(ions) == ["Y1.5Al2.5O6", "Y30Al50O120"]


def test_the_fast_path_finds_every_dopant():
    rng = random.Random(4)
    pool = [
        "Li",
        "Rb",
        "Ca",
        "Ba",
        "Y",
        "La",
        "Sc",
        "Al",
        "Fe",
        "Ti",
        "P",
        "Te",
        "B",
        "Eu",
        "Ce",
        "Yb",
        "Mn",
        "Bi",
        "Cr",
        "Tl",
    ]
    texts = [spelt(amounts) for amounts in random_formulas(300, seed=5)]
    for _ in range(2500):
        cations = {symbol: rng.choice([1, 1, 2, 3, 4, 7, 9, 19]) for symbol in rng.sample(pool, 3)}
        texts.append(spelt(cations | {rng.choice(["O", "O", "F", "As"]): rng.randrange(2, 70)}))
    assert parse_batch(texts).formulas.tolist() == [parse(text)[0].host for text in texts]


def test_every_host_reads_back_as_itself():
    rng = random.Random(6)
    compounds = [*LATTICES, *UNDOPED, "Eu2O3", "TeO2", "H2O", "Sr0.98Eu0.02O", "Pb(Mg1/3Nb2/3)O3"]
    texts = [spelt(amounts) + rng.choice(["", ":Eu", ":0.02Ce"]) for amounts in random_formulas(300, seed=7)]
    for _ in range(300):
        form = rng.choice(["{x}{a}-{y}{b}", "({a}){x}({b}){y}", "{x}{a}·{y}{b}", "[({a}){x}({b}){y}]2O0"])
        x, y = rng.choice([(0.98, 0.02), (0.7, 0.3), (3, 1), ("1/3", "2/3")])
        texts.append(form.format(a=rng.choice(compounds), b=rng.choice(compounds), x=x, y=y))
    assert_read_back(member.host for text in texts for member in parse(text))


@pytest.mark.parametrize(
    "amounts",
    [
        {"Y": 1, "S": 1, "O": 1},
        {"K": 1, "Si": 1, "O": 1, "N": 1},
        {"Ca": 1.5, "H": 2, "O": 1},
        {"Te": 1.5, "H": 2, "O": 1},
    ],
)
def test_no_printed_formula_reads_as_an_acronym_a_family_or_a_hydrate(amounts):
    batch = Compositions.from_dicts([amounts])
    for text in (*batch.formulas(), *written(batch), parse(spelt(amounts))[0].host):
        assert parse(text)[0].composition == amounts
        assert_read_back([text])


def test_rounding_makes_no_dopant():
    (host,) = parse("Mg0.25O1.009375Mn0.0742375Al3.029675Tl2.375")
    assert parse(host.host) == [host]


def test_every_host_of_the_recipes_reads_back_as_itself(public_data):
    targets = sorted({target for name in RECIPES for target in load_recipes(name).frame.target})
    hosts = [host for host in parse_batch(targets).formulas if host]
    assert len(hosts) > 0.8 * len(targets)
    assert_read_back(hosts)
