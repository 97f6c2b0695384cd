"""The promise of "Reproducibility" in docs/predict.md."""

import os
import pickle
import platform
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import lumiscout
from lumiscout.learning.network import standardised
from lumiscout.learning.ties import for_ranking
from lumiscout.prediction import table

ROOT = Path(__file__).parents[2]
USUAL = {"rtol": 1e-6, "atol": 1e-8}
AT_WORST = {"rtol": 3e-4, "atol": 1e-3}
IONS = "Eu2+,Ce3+,Cr3+,Mn4+"
# Training hosts are the hard case, as their distance to themselves is a difference of nearly equal numbers.
HOSTS = [
    *("SrAl2O4", "CaS", "Y3Al5O12", "Sr2Si5N8", "K2SiF6", "LiScP2O7", "CsBa2I5", "BaMgAl10O17"),
    *("Sr0.4Ba0.9Ca0.7SiO4", "Sr0.999Ca0.001Al2O4", "Y2.5Gd0.5Al4GaO12", "Li3GaSiS4Cl2", "Cs4K5Lu3N6"),
    "Ca0.5Sr0.5S",  # exactly as near to two known phosphors
]


@cache
def answers():
    stored = ROOT / "tests" / "stored"
    found = {"predict": lumiscout.predict(HOSTS, activator=IONS, evidence="none")}
    found["levels"] = lumiscout.levels(HOSTS).hosts
    for name in ("lumiscout-peak", "lab-format2"):
        found[name] = lumiscout.predict(HOSTS, model=stored / f"{name}.lsm")
    found["screen"] = lumiscout.screen(elements="Ca Sr Si Al O N", colour="blue", top=50, workers=1).shortlist
    return found


def assert_agree(one, other, tolerance):
    """Texts and the order of the rows must be the same."""
    pd.testing.assert_frame_equal(one, other, **tolerance)


@pytest.mark.parametrize("evidence", ["all", "none"])
def test_a_hosts_row_does_not_depend_on_its_batch(evidence):
    together = lumiscout.predict(HOSTS * 7, activator=IONS, evidence=evidence)
    alone = pd.concat([lumiscout.predict(host, activator=IONS, evidence=evidence) for host in HOSTS])
    last = together.tail(len(HOSTS))
    assert_agree(last.reset_index(drop=True), alone.reset_index(drop=True), USUAL)


def test_a_large_table_agrees_with_small_ones_in_any_order(monkeypatch):
    small = lumiscout.predict([*HOSTS, "no formula"], activator=IONS)
    monkeypatch.setattr(table, "BLOCK", 200)
    large = lumiscout.predict([*HOSTS, "no formula"] * 40, activator=IONS)
    assert len(large) > table.LARGE_TABLE
    assert_agree(large, pd.concat([small] * 40, ignore_index=True), AT_WORST)


@pytest.mark.parametrize(("count", "tolerance"), [(95, USUAL), (300, AT_WORST)])
def test_a_long_series_agrees_with_its_members_alone(count, tolerance):
    series = [f"Sr{2 - x:.3f}Ba{x:.3f}SiO4" for x in np.linspace(0.002, 1.998, count)]
    together = lumiscout.predict(series, evidence="none")[::47].reset_index(drop=True)
    assert_agree(together, lumiscout.predict(series[::47], evidence="none"), tolerance)


def test_an_input_that_was_constant_in_training_ignores_rounding_errors():
    arrays = {"x_mean": np.array([0.3163, 0.0]), "x_scale": np.array([1e-4, 1.0])}
    inputs = standardised(arrays, np.array([[0.3162 + 5e-7, 0.25], [0.3162 - 5e-7, 0.25]]))
    assert inputs.tolist() == [[-1, 0.25], [-1, 0.25]]


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the kernels named here are those of x86-64")
@pytest.mark.parametrize(
    ("processor", "tolerance"),
    [
        ({"OPENBLAS_CORETYPE": "Nehalem"}, USUAL),
        ({"OPENBLAS_CORETYPE": "Nehalem", "NPY_ENABLE_CPU_FEATURES": "X86_V2"}, AT_WORST),
    ],
    ids=["another BLAS kernel", "no AVX2"],
)
def test_another_processor_gives_the_same_values_and_rankings(tmp_path, processor, tolerance):
    subprocess.run([sys.executable, __file__, tmp_path / "answers"], env=os.environ | processor, check=True)
    there = pickle.loads((tmp_path / "answers").read_bytes())
    for name, here in answers().items():
        assert_agree(here, there[name], tolerance)


def test_scores_that_differ_by_rounding_errors_are_ties():
    scores = np.random.default_rng(0).random(1000) ** 20
    assert np.array_equal(for_ranking(scores), for_ranking(scores * (1 + 1e-15)))
    assert np.all(for_ranking(scores) < for_ranking(scores * (1 + USUAL["rtol"])))


if __name__ == "__main__":
    Path(sys.argv[1]).write_bytes(pickle.dumps(answers()))
