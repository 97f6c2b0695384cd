from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import cross_val_predict
from sklearn.utils import estimator_checks

import lumiscout
from lumiscout.training.estimator import LumiscoutRegressor

PEAKS = pd.read_csv(Path(__file__).parents[2] / "docs/examples/eu2_peaks.csv")


def test_it_keeps_scikit_learns_conventions():
    for name in ("no_attributes_set_in_init", "get_params_invariance", "set_params", "estimator_cloneable"):
        getattr(estimator_checks, f"check_{name}")("LumiscoutRegressor", LumiscoutRegressor())
    held_out = cross_val_predict(LumiscoutRegressor(n_folds=2), PEAKS.formula, PEAKS.emission, cv=2)
    assert np.corrcoef(held_out, PEAKS.emission)[0, 1] > 0.2


def test_it_is_the_method_of_train():
    hosts, fitted = (
        ["Ba2SiO4", "MgS"],
        LumiscoutRegressor("eu2_emission_nm").fit(PEAKS.formula, PEAKS.emission),
    )
    trained = lumiscout.predict(
        hosts, model=lumiscout.train(PEAKS, target="eu2_emission_nm", method="anew").model, evidence="none"
    )
    np.testing.assert_allclose(fitted.predict(hosts), trained.eu2_emission_nm, atol=0.5)
    np.testing.assert_allclose(fitted.estimate(hosts).high, trained.eu2_emission_nm_high, atol=0.5)
