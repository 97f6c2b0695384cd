import numpy as np
import pandas as pd
import pytest

import lumiscout
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.prediction.assessment import Settings, assess
from lumiscout.prediction.energies.edges import shipped_edges
from lumiscout.prediction.evidence.settling import settle
from lumiscout.prediction.shipped import features_of, run_models
from rebuilding.edges.evidence import load_edge_evidence
from rebuilding.edges.fitting import fit_weights


def predicted(hosts):
    return lumiscout.predict(hosts.split(), evidence="none").set_index("input")


@pytest.mark.parametrize(
    ("vbm", "cbm", "verdict", "words"),
    [
        (-9.39, -1.89, "promising", "0.9 eV below"),
        (-9.39, -0.5, "promising", "electron capture may be slow"),
        (-9.39, -2.6, "marginal", "little room"),
        (-9.39, -3.1, "quenched", "0.3 eV inside the conduction band"),
        (-10.3, -1.89, "poor_hole_capture", "4.8 eV above the valence band, too far"),
        (-5.3, -1.89, "poor_hole_capture", "inside the valence band"),
        (-10.3, -3.1, "quenched", "inside the conduction band"),
    ],
)
def test_the_verdict_follows_from_known_levels(vbm, cbm, verdict, words):
    row = lumiscout.levels("Y3Al5O12", u=6.8, redshift=3.41, vbm=vbm, cbm=cbm, evidence="none").hosts.iloc[0]
    assert row.ce3_verdict == verdict and words in row.ce3_reason
    assert row.ce3_promising_probability == (verdict == "promising")


def test_the_papers_perovskites():
    rows = predicted("CaZrO3 SrZrO3 BaZrO3 CaHfO3 SrHfO3 BaHfO3")
    assert (rows.ce3_verdict[:3] == "quenched").all() and rows.ce3_verdict["CaHfO3"] != "quenched"
    assert rows.ce3_5d_below_cbm_ev[3:].is_monotonic_decreasing


def test_the_papers_elpasolites():
    assert set(predicted("Cs2NaYF6 Rb2LiScF6 Cs2KLaF6 Cs2NaEuF6").ce3_verdict) == {"poor_hole_capture"}
    assert set(predicted("Cs2LiYCl6 Cs2NaCeBr6 Rb2LiGdBr6").ce3_verdict) <= {"promising", "marginal"}


def test_low_bands_quench():
    assert (predicted("La2Ti2O7 LuVO4 LaNbO4 BaMoO4 La2W3O12 PbSO4 Ca2SnO4").ce3_5d_below_cbm_ev < 0).all()
    assert "promising" not in set(predicted("Y2O3 Lu2O3 LaAlO3 Gd3Ga5O12").ce3_verdict)


def test_sites_and_quenching_ions():
    rows = predicted("SiO2 NdCl3 EuCl3 Cs2NaFeCl6 EuI2")
    assert rows.ce3_verdict[:4].tolist() == ["marginal", "marginal", "quenched", "quenched"]
    assert "no cation" in rows.ce3_reason["SiO2"] and "Nd3+" in rows.ce3_reason["NdCl3"]
    assert "takes the energy" not in rows.eu2_reason["EuI2"]


def test_europium():
    rows = predicted("Sr2Si5N8 SrI2 Y2O3")
    assert rows.eu2_verdict.tolist() == ["promising", "promising", "eu3_expected"]
    assert lumiscout.levels("Sr2Si5N8", cbm=-2.5, evidence="none").hosts.eu2_verdict[0] == "quenched"


def test_chances_are_probabilities_that_favour_a_clear_verdict():
    hosts = ["Cs2LiYCl6", "SrTiO3", "CaF2", "Y2O3", "NdCl3", "YFeO3"]
    result = assess(balance(to_compositions(hosts)), Settings())
    for verdicts in result.verdicts.values():
        chances = np.array(list(verdicts.chances.values()))
        assert chances.min() >= 0 and chances.sum(axis=0) == pytest.approx(1)
    cerium = result.verdicts["Ce3+"]
    assert [max(cerium.chances, key=lambda name: cerium.chances[name][row]) for row in range(3)] == list(
        cerium.labels[:3]
    )


def test_detector_columns():
    rows = lumiscout.predict(pd.DataFrame({"host": ["Lu2SiO5", "K2LaCl5", "Y3Al5O12"]}), energy=60)
    assert rows.radioactive_isotopes.tolist() == ["Lu-176", "K-40, La-138", ""]
    assert (rows.attenuation_length_cm_low < rows.attenuation_length_cm).all()
    assert (rows.photofraction > lumiscout.predict(rows.host).photofraction).all()


def test_the_shipped_calibration_is_reproduced(public_data):
    evidence = load_edge_evidence()
    features = features_of(balance(to_compositions(evidence.host)))
    fitted, shipped = fit_weights(evidence, features, settle(run_models(features), {})), shipped_edges()
    assert np.allclose(list(vars(fitted).values()), list(vars(shipped.weights).values()), atol=0.02)
    assert shipped.info["scores"]["Ce3+"]["emitters"]["quenched"] <= 0.05
