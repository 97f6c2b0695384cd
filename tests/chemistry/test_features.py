import numpy as np
import pytest
from scipy import stats
from sklearn.linear_model import Ridge
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

from lumiscout.chemistry.elements import element_property
from lumiscout.chemistry.featurisers import ElementStatistics, IonAverages, SpeciesFractions
from lumiscout.errors import InputError

HOSTS = ["Y3Al5O12", "CaS", "CaSO4", "Sr2Si5N8", "LaBr3", "SrS"]


def named(featuriser, row):
    values = featuriser.fit_transform(HOSTS)[row]
    return dict(zip(featuriser.get_feature_names_out(), values, strict=True))


def test_statistics_match_scipy():
    atoms = element_property("mass")[[39] * 3 + [13] * 5 + [8] * 12]
    found = named(ElementStatistics(), 0)
    expected = {"mean": np.mean, "std": np.std, "min": min, "max": max, "range": np.ptp}
    for name, statistic in {**expected, "geometric": stats.gmean, "harmonic": stats.hmean}.items():
        assert found[f"{name}_mass"] == pytest.approx(statistic(atoms))
    assert named(ElementStatistics(), 1)["min_number"] == 16  # padding is no element


def test_ion_averages():
    found = named(IonAverages(bulk=lambda hosts: np.ones((len(hosts), 2))), 2)
    ca, s, o = element_property("electronegativity")[[20, 16, 8]]
    assert len(found) == 20
    assert found["electronegativity_cations"] == pytest.approx((ca + s) / 2)
    assert found["electronegativity_cation_charge"] == pytest.approx((2 * ca + 6 * s) / 8)
    assert found["electronegativity_anions"] == pytest.approx(o)


def test_sulfate_and_sulfide_are_different_species():
    assert named(SpeciesFractions(), 1)["S2-"] == 0.5
    sulfate = named(SpeciesFractions(), 2)
    assert (sulfate["S6+"], sulfate["S2-"]) == (pytest.approx(1 / 6), 0)


@pytest.mark.parametrize("featuriser", [ElementStatistics(), IonAverages(), SpeciesFractions()])
def test_featurisers_work_in_a_pipeline(featuriser):
    assert np.isfinite(cross_val_score(make_pipeline(featuriser, Ridge()), HOSTS, range(6), cv=2)).all()
    with pytest.raises(InputError, match="Xx"):
        featuriser.fit_transform(["XxO"])
