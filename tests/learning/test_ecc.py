import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.utils import estimator_checks

from lumiscout.chemistry.featurisers import SpeciesFractions
from lumiscout.errors import InputError
from lumiscout.learning.ecc import ECCRegressor, bootstrap_ecc, contributions, neutralised, whole_ions

HOSTS = [
    "CaO",
    "SrO",
    "CaS",
    "SrS",
    "CaSO4",
    "CaF2",
    "SrF2",
    "Ca2SiO4",
    "Sr2Si5N8",
    "CaAlSiN3",
    "SrAl2O4",
    "KF",
]
VALUES = np.random.default_rng(0).normal(500, 60, len(HOSTS))
CHARGES = st.tuples(
    st.lists(st.integers(1, 6), min_size=1, max_size=8), st.lists(st.integers(-4, -1), min_size=1, max_size=5)
).map(lambda both: np.array(both[0] + both[1]))


@given(CHARGES, st.floats(-1e3, 1e3), st.floats(-1e3, 1e3), st.integers(0, 999))
def test_the_gauge_leaves_the_ecc_unchanged(charges, a, b, seed):
    coef = np.random.default_rng(seed).normal(0, 100, len(charges))
    before, after = contributions(coef, charges), contributions(coef + a + b * charges, charges)
    assert after.ecc == pytest.approx(before.ecc, abs=1e-8)
    assert after.per_charge == pytest.approx(before.per_charge, abs=1e-8)
    assert after.offset == pytest.approx(before.offset + a, abs=1e-8)


def test_worked_example():
    # Weights 2/7 for each cation and 3/7 for the anion, so Σwβ = 9 and γ = (−2, 2.5, 0 − 1).
    ecc, offset, per_charge = contributions([7, 14, 7], [1, 2, -2])
    assert offset == pytest.approx(9)
    assert ecc == pytest.approx([-2.25, 2.25, 0])
    assert per_charge == pytest.approx(0.25 - 1)


def test_an_absent_species_is_missing_and_not_zero():
    ecc = contributions([7, np.nan, 14, 7], [1, 3, 2, -2]).ecc
    assert ecc == pytest.approx([-2.25, np.nan, 2.25, 0], nan_ok=True)


def test_is_ridge_on_species_fractions():
    ours = ECCRegressor([0.01]).fit(HOSTS, VALUES)
    theirs = make_pipeline(SpeciesFractions(), Ridge(0.01)).fit(HOSTS, VALUES)
    assert {"S6+", "S2-"} <= set(ours.names_)
    assert ours.predict(["KCaF3", "BaSO4"]) == pytest.approx(theirs.predict(["KCaF3", "BaSO4"]))


def test_the_parts_add_up():
    model = ECCRegressor().fit(HOSTS, VALUES)
    x, q = model.fractions(HOSTS), model.charges_
    parts = model.baseline_ + x @ (abs(q) * model.ecc_) + model.per_charge_ * x @ np.maximum(q, 0)
    assert parts == pytest.approx(model.predict(HOSTS))


def test_hosts_that_are_not_neutral():
    assert ECCRegressor().fit([*HOSTS, "Sr1.9SiO4"], [*VALUES, 500]).not_neutral_.tolist() == [len(HOSTS)]
    assert neutralised(whole_ions(["Sr1.9SiO4"])).compositions.formulas() == ["Sr1.9SiO3.9"]
    with pytest.raises(InputError, match="ionic"):
        ECCRegressor().fit(["CaAl2", "SrAl2"], [1, 2])


@pytest.mark.parametrize(
    "check",
    [
        estimator_checks.check_no_attributes_set_in_init,
        estimator_checks.check_parameters_default_constructible,
        estimator_checks.check_get_params_invariance,
        estimator_checks.check_set_params,
    ],
)
def test_scikit_learn_checks_that_need_no_numeric_input(check):
    check("ECCRegressor", ECCRegressor())


def test_works_in_cross_validation():
    predicted = cross_val_predict(ECCRegressor(), HOSTS, VALUES, cv=3)
    assert predicted[:4] == pytest.approx(clone(ECCRegressor()).fit(HOSTS[4:], VALUES[4:]).predict(HOSTS[:4]))


def test_bootstrap():
    model, calls = ECCRegressor().fit(HOSTS, VALUES), []
    arguments = model.fractions(HOSTS), VALUES, model.charges_, 600
    ecc, alphas = bootstrap_ecc(*arguments, progress=lambda *call: calls.append(call))
    assert calls[-1] == (600, 600)
    assert len(set(alphas)) > 3
    assert np.isnan(ecc).mean(axis=0) == pytest.approx((1 - model.hosts_ / 12) ** 12, abs=0.06)
    assert np.nansum(ecc[:, model.charges_ > 0], axis=1) == pytest.approx(0, abs=1e-6)
    np.testing.assert_array_equal(ecc, bootstrap_ecc(*arguments)[0])
    assert not np.allclose(ecc, bootstrap_ecc(*arguments, seed=1)[0], equal_nan=True)
