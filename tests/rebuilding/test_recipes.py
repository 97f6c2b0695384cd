"""The recipe model's parts against scikit-learn and planted patterns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import ExtraTreesRegressor

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.sample import members
from lumiscout.learning.model_file import unpack
from lumiscout.planning.learned.model import PATH, shipped_model
from lumiscout.planning.learned.trees import LEVELS, Trees
from lumiscout.planning.synthesis.doping import make_target
from lumiscout.planning.synthesis.reagents.reagent import reagent, shelf
from rebuilding.recipes.examples import as_printed, chemical_family
from rebuilding.recipes.fitting import fit_recipe_model, fit_trees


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
    """Mn2+ silicates come from MnCO3 at 1400 °C, and Mn4+ titanates from MnO2 at 1050 °C."""
    random = np.random.default_rng(0)
    rows = []
    for large in ("Li2", "Na2", "Mg", "Ca", "Sr", "Ba", "Zn", "Cd"):
        for n in range(1, 13):
            for text, sources, hottest in (
                (f"{large}Si{n}O{2 * n + 1}:Mn2+", ["SiO2", "MnCO3"], 1400),
                (f"{large}Ti{n}O{2 * n + 1}:Mn4+", ["TiO2", "MnO2"], 1050),
            ):
                made = target(text)
                published = [shelf(large.rstrip("2"))[0], *map(reagent, sources)]
                rows.append((made, made.system, made.system, published, random.normal(hottest, 30), False))
    columns = ["made", "system", "family", "published", "temperature_c", "sintered"]
    model = fit_recipe_model(pd.DataFrame(rows, columns=columns))
    silicate, titanate = model.advise([target("Sr2Si7O16:Mn2+"), target("Sr2Ti7O16:Mn4+")])
    assert (silicate.temperature_c, titanate.temperature_c) == pytest.approx((1400, 1050), abs=50)
    assert silicate.low_c < 1400 < silicate.high_c < silicate.low_c + 300
    assert reagent("MnCO3") in silicate.choices[0][0]
    assert reagent("MnO2") in titanate.choices[0][0]


def test_the_shipped_model_is_small_current_and_holds_no_recipe():
    assert PATH.stat().st_size < 2e6
    assert set(unpack(PATH)[0]) == {"counts", "info", "version"}
    counted = {formula for counts in shipped_model().counts.values() for formula in counts}
    assert counted <= {source.formula for element in NUMBER for source in shelf(element)}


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
