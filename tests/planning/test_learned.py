"""The recipe model's parts against scikit-learn and planted patterns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from lumiscout.chemistry.sample import members
from lumiscout.learning.model_file import unpack
from lumiscout.planning.learned.examples import chemical_family
from lumiscout.planning.learned.fitting import fit_recipe_model
from lumiscout.planning.learned.model import PATH, shipped_model
from lumiscout.planning.learned.trees import LEVELS, Trees, fit_trees
from lumiscout.planning.synthesis.doping import make_target
from lumiscout.planning.synthesis.reagents import as_printed, reagent, shelf


def target(text):
    return make_target(next(members(text)))


def test_packed_trees_vote_as_scikit_learns_do():
    random = np.random.default_rng(0)
    X, new = random.integers(LEVELS, size=(2, 300, 9), dtype=np.uint8)
    y, weights = random.integers(200, size=300), random.random(300)
    forest = ExtraTreesRegressor(7, max_features=0.3, min_samples_leaf=2, random_state=3).fit(X, y, weights)
    expected = np.rint([tree.predict(new) for tree in forest.estimators_]).T
    assert (Trees(fit_trees(X, y, weights, 7, 2, 3)).votes(new) == expected).all()


def test_a_fit_finds_planted_habits():
    """Silicates come from oxides at 1400 °C. Half of the borates come from nitrates alone, at 800 °C."""
    random, rows = np.random.default_rng(0), []
    for large in ("Li2", "Na2", "Mg", "Ca", "Sr", "Ba", "Zn", "Cd"):
        for n in range(1, 41):
            own, wet = shelf()[large.rstrip("2")], random.random() < 0.5
            nitrate = next(source for source in own if source.nitrate)
            borate = [nitrate, reagent("Al(NO3)3·9H2O")] if wet else [own[0], reagent("Al2O3")]
            for text, published, hottest in (
                (f"{large}Si{n}O{2 * n + 1}", [own[0], reagent("SiO2")], 1400),
                (f"{large}Al2B{2 * n}O{3 * n + 4}", [*borate, reagent("H3BO3")], 800),
            ):
                made = target(text)
                rows.append((made, made.system, made.system, published, random.normal(hottest, 30), False))
    columns = ["made", "system", "family", "published", "temperature_c", "sintered"]
    model = fit_recipe_model(pd.DataFrame(rows, columns=columns))
    silicate, borate = model.advise([target("Sr2Si7O16"), target("Sr2Al4B14O29")])
    assert (silicate.temperature_c, borate.temperature_c) == pytest.approx((1400, 800), abs=50)
    assert silicate.low_c < 1400 < silicate.high_c < silicate.low_c + 300
    assert {frozenset(source.formula for source in sources) for sources, _ in borate.choices[:2]} == {
        frozenset({"SrCO3", "Al2O3", "H3BO3"}),
        frozenset({"Sr(NO3)2", "Al(NO3)3·9H2O", "H3BO3"}),
    }
    assert sum(chance for _, chance in borate.choices[:2]) > 0.8  # unlinked choices would give 0.5


def test_the_shipped_model_is_small_current_and_holds_no_recipe():
    assert PATH.stat().st_size < 2e6
    assert set(unpack(PATH)[0]) == {"reagents", "info", "version"}
    assert shipped_model().reagents == {e: [r.formula for r in reagents] for e, reagents in shelf().items()}


def test_spellings_of_one_reagent_are_one():
    for spellings in (
        ("NH4H2PO4", "(NH4)H2PO4"),
        ("La(NO3)3", "La(NO3)3·6H2O", "La(NO3)3.6H2O", "La(NO3)3·xH2O"),
        ("4MgCO3-Mg(OH)2·5H2O", "Mg5(CO3)4(OH)2"),
        ("La2O3", "La2O3(4N)"),
    ):
        assert len({as_printed(text).identity for text in spellings}) == 1
    assert as_printed("MnO2").identity != as_printed("Mn2O3").identity


def test_like_elements_make_one_family():
    assert chemical_family("Al-Ba-Lu-O-Sr") == chemical_family("Al-Ca-O-Y") != chemical_family("Al-Mg-O-Y")
