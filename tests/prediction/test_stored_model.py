from pathlib import Path

import numpy as np

import lumiscout

FORMAT_1 = Path(__file__).with_name("format-1.lsm")


def test_a_stored_model_gives_the_values_it_gave_when_it_was_saved():
    table = lumiscout.predict(["SrS", "BaAl2O4", "Ca2PO4Cl"], model=FORMAT_1)
    saved = [[608.7, 651.8], [483.1, 511.0], [444.8, 481.3]]
    np.testing.assert_allclose(table[["eu2_emission_nm", "eu2_emission_nm_high"]], saved, atol=0.11)
