import numpy as np
import pytest
import xraydb

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.chemistry.ions import balance
from lumiscout.physics.handling import moisture_sensitive
from lumiscout.physics.stopping import attenuation, effective_z

HOSTS = ["Lu2SiO5", "Bi4Ge3O12", "LaBr3", "LiF"]


@pytest.mark.parametrize("energy", [511.0, 59.5, 662.0])
def test_attenuation_agrees_with_xraydb(energy):
    total, share = attenuation(to_compositions(HOSTS), energy)
    expected = np.array(
        [[xraydb.material_mu(host, 1000 * energy, 1, kind) for host in HOSTS] for kind in ("total", "photo")]
    )
    assert total == pytest.approx(expected[0], rel=1e-3)
    assert share == pytest.approx(expected[1] / expected[0], rel=1e-3)


def test_effective_z():
    sodium = 22.99 / (22.99 + 126.90)
    expected = (sodium * 11**4 + (1 - sodium) * 53**4) ** 0.25
    assert effective_z(to_compositions(["NaI"]))[0] == pytest.approx(expected, rel=1e-3)


def test_moisture_rules():
    sensitive = ["LaBr3", "SrI2", "NaI", "Cs2LiYCl6", "CaO", "La2O3", "SrS", "BaAl2S4", "Ca3N2", "CsF"]
    stable = ["Y3Al5O12", "Lu2O3", "CaF2", "BaFBr", "LaOBr", "NaCl", "CaAlSiN3", "Gd2O2S", "SrGa2S4", "PbCl2"]
    assert moisture_sensitive(balance(to_compositions(sensitive))).all()
    assert not moisture_sensitive(balance(to_compositions(stable))).any()


@pytest.mark.parametrize("energy", [1.0, 8.05, 33.16, 33.18, 100.0, 511.0, 800.0])
def test_every_element_has_xraydbs_cross_section_on_either_side_of_an_edge(energy):
    total, share = attenuation(to_compositions(SYMBOLS[1:99]), energy)
    assert total == pytest.approx([xraydb.mu_elam(z, 1000 * energy) for z in range(1, 99)], rel=1e-9)
    assert total * share == pytest.approx([xraydb.mu_elam(z, 1000 * energy, "photo") for z in range(1, 99)])
