"""Stored model files, with the values that they gave then: format 1 for each method, and a lab's format 2."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lumiscout
from lumiscout.activators.registry import QUANTITIES
from lumiscout.prediction import shipped
from lumiscout.prediction.loading import load_model
from lumiscout.prediction.shipped import shipped_model

FOLDER = Path(__file__).parent
SAVED = pd.read_csv(FOLDER / "model-values.csv")


@pytest.mark.parametrize("file", sorted(path.name for path in FOLDER.glob("*.lsm")))
def test_a_stored_model_gives_the_values_it_gave_when_it_was_saved(file):
    saved = SAVED[SAVED.file == file]
    (quantity,) = saved.quantity.unique()
    table = lumiscout.predict(saved.host, model=FOLDER / file, evidence="none")
    now = table[[quantity, f"{quantity}_low", f"{quantity}_high"]].to_numpy()
    then = saved[["value", "low", "high"]].to_numpy()
    np.testing.assert_allclose(now[~np.isnan(then)], then[~np.isnan(then)], rtol=3e-4, atol=1e-3)


def test_two_models_of_one_target_are_refused():
    with pytest.raises(lumiscout.LumiscoutError, match="both predict eu2_emission_nm"):
        lumiscout.predict("SrS", model=[FOLDER / "ridge.lsm", FOLDER / "lumiscout-peak.lsm"])


def test_a_labs_model_keeps_its_samples_and_needs_no_shipped_peak(monkeypatch):
    model, saved = load_model(FOLDER / "lab-format2.lsm"), SAVED[SAVED.file == "lab-format2.lsm"]
    peak_model = shipped_model(QUANTITIES["eu2_emission_nm"].model)
    moved = {"process/intercept": peak_model.arrays["process/intercept"] + 0.2}
    later = {peak_model: replace(peak_model, arrays=peak_model.arrays | moved)}
    monkeypatch.setattr(
        shipped, "shipped_model", lambda name: later.get(shipped_model(name), shipped_model(name))
    )
    table = lumiscout.predict(saved.host, model=FOLDER / "lab-format2.lsm", evidence="none")
    np.testing.assert_allclose(table.eu2_emission_nm, saved.value, rtol=3e-4)
    assert model.rows.shape == (11, 5)
    found = lumiscout.predict(["BaZrSi2O7", "CaYAlO4", "Ca2ZnSi2O7", "Ba2SiO4:5%Eu"], model=model)
    assert found.lab_result.tolist() == ["dark", "Eu3+ only", "impure", "worked"]
    assert found.eu2_emission_nm[3] == 515
