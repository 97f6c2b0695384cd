"""A model of each method and a run, as the last release wrote them. `write.py` made the files."""

import json
import tarfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lumiscout
from lumiscout.prediction.loading import load_model

FOLDER = Path(__file__).parent
SAVED = pd.read_csv(FOLDER / "model-values.csv")
SINGLE_PRECISION = 3e-4
"""That release summed in single precision, so its values are up to this share from the exact ones."""


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    with tarfile.open(FOLDER / "models.tar.xz") as archive:
        for member in archive:
            (folder / member.name).write_bytes(archive.extractfile(member).read())
    return folder


@pytest.mark.parametrize("file", SAVED.file.unique())
def test_a_model_gives_the_releases_values_and_intervals(models, file):
    saved = SAVED[SAVED.file == file]
    (quantity,) = saved.quantity.unique()
    table = lumiscout.predict(saved.host, model=models / file, evidence="none")
    now = table[[quantity, f"{quantity}_low", f"{quantity}_high"]]
    then = saved[["value", "low", "high"]]
    np.testing.assert_allclose(now, then, rtol=SINGLE_PRECISION, atol=SINGLE_PRECISION)


@pytest.mark.parametrize("file", SAVED.file.unique())
def test_a_model_keeps_its_method_and_scores(models, file):
    with zipfile.ZipFile(models / file) as archive:
        stored = json.loads(archive.read("model.json"))
    assert stored["info"]["scores"] and load_model(models / file).info == stored["info"]


def test_a_corrected_model_keeps_the_labs_samples_and_failures(models):
    samples = ["BaZrSi2O7", "Ca2ZnSi2O7", "Ba2SiO4:5%Eu", "Ba2SiO4:1%Eu"]
    found = lumiscout.predict(samples, model=models / "corrected.lsm")
    assert found.lab_result.tolist() == ["dark", "impure", "worked", "worked"]
    assert found.eu2_emission_nm[2:].tolist() == [519, 511]


def test_a_run_shows_every_row_and_value_that_the_release_showed():
    then = pd.read_csv(FOLDER / "run-shown.csv", dtype=str, keep_default_na=False)
    run = lumiscout.screen(show=FOLDER / "run.json")
    now = run.all_rows[then.columns].astype(object).fillna("").astype(str)
    assert now.to_dict("list") == then.to_dict("list")
    assert (run.finished, run.funnel.left.iloc[0], run.funnel.left.iloc[-1]) == (True, 14, 4)
