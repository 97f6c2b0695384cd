import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pymatgen.analysis.phase_diagram import PDEntry, PhaseDiagram
from pymatgen.core import Composition
from sklearn.metrics import roc_auc_score

import lumiscout
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.screening.candidates.batch import UNSTATED, Basis
from lumiscout.screening.candidates.members import built_in_members
from lumiscout.screening.forming.chance import FILE, forming_model, network_scores
from lumiscout.screening.forming.competitors import competing_phases, lowest_mixture
from rebuilding.forming import fitting
from rebuilding.forming.examples import FormingExamples

REAL = "KSrPO4 Sr2MgSi2O7 Cs2NaYCl6 BaZrO3 Ca3Sc2Si3O12 SrGa2S4 LiYF4 Ba2YNbO6 Sr2Si5N8"
MADE_UP = "Sr7Si3Al2O16 Ca5Al7N8F7 K5Sr3Y2Cl17 Ba3ZrP2S4F13 Li7La5Si3O17 Mg7B5N9Cl2"


def chances(hosts, basis=UNSTATED, hull=np.nan, checked=True):
    ions = balance(to_compositions(hosts.split()))
    return forming_model().chance(ions, np.full(len(ions), basis), np.full(len(ions), hull), checked)


def test_real_compounds_are_likelier_than_any_neutral_formula_that_is_made_up():
    assert chances(REAL).min() > chances(MADE_UP).max() and np.median(chances(MADE_UP)) < 0.01
    assert FILE.stat().st_size < 2e6


def test_a_computed_energy_and_a_search_of_the_catalogues_count():
    on_hull, unknown, far_above = (chances(REAL, hull=hull) for hull in (0, np.nan, 0.2))
    assert (on_hull > unknown).all() and (unknown > far_above).all()
    assert (chances(REAL, checked=False) > unknown).all()


def test_the_chance_depends_on_neither_spelling_nor_batch_and_another_ion_has_a_stand_in():
    alone = chances("Sr2SiO4")[0]
    np.testing.assert_allclose(chances("O8Si2Sr4 SrSi0.5O2 CsKNaLi13Si4O16")[:2], alone, rtol=1e-4)
    assert chances("Eu2SiO4")[0] == pytest.approx(alone, rel=1e-4)
    assert np.isfinite(chances("CeBr3 Tl2LiYCl6 Fe3O4 BaH2 Sr(NO3)2 UO2 Si5.8Al0.2O0.2N7.8 Ca3P2")).all()


def test_capture_and_recapture_finds_how_many_are_missing():
    random = np.random.default_rng(0)
    first, second = (pd.Series(random.random(100_000) < share) for share in (0.6, 0.3))
    unseen = 0.4 * 0.7
    assert fitting.missing_per_recorded(first, second) == pytest.approx(unseen / (1 - unseen), rel=0.05)


def test_a_folds_networks_learn_from_the_other_folds_only(monkeypatch):
    monkeypatch.setattr(fitting, "MEMBERS", 1)
    monkeypatch.setattr(fitting, "EPOCHS", 8)
    X, folds = np.random.default_rng(0).normal(size=(600, 3)).astype(np.float32), np.arange(600) % 2
    recorded = (X[:, 0] > 0) == (folds == 0)  # the two folds follow opposite rules
    rows = pd.DataFrame({"key": range(600), "basis": Basis.FAMILY, "crystals": recorded})
    examples = FormingExamples(None, rows.assign(papers=False, recalled=False))
    scores = network_scores(fitting.fit_networks(examples, X, folds), X, folds)
    assert roc_auc_score(recorded, scores) < 0.05


def test_the_shipped_model_ranks_the_members_on_record_first(public_data):
    from lumiscout.datasets.crystals import known_crystals

    members = built_in_members(["elpasolite", "perovskite", "double-perovskite"])
    scores = forming_model().scores(balance(to_compositions(members.host)))
    assert roc_auc_score(members.key.isin(known_crystals().key), scores) > 0.8


PHASES = ["Sr", "Si", "O", "SrO", "SiO2", "SrSiO3", "Sr2SiO4", "Sr3SiO5", "SrSi2", "SrO2"]


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.tuples(*[st.integers(1, 9)] * 3))
def test_the_lowest_mixture_is_pymatgens(seed, amounts):
    energies = np.random.default_rng(seed).uniform(-3, -1, len(PHASES)) * [len(p) > 2 for p in PHASES]
    entries = [PDEntry(p, e * Composition(p).num_atoms) for p, e in zip(PHASES, energies, strict=True)]
    target = "Sr{}Si{}O{}".format(*amounts)
    expected = PhaseDiagram(entries).get_decomposition(Composition(target))
    shares = lowest_mixture(to_compositions(PHASES), energies, to_compositions(target).dense()[0])
    np.testing.assert_allclose(shares, [expected.get(entry, 0) for entry in entries], atol=1e-6)


def test_competing_phases_are_other_known_compounds(request):
    hosts = to_compositions(["Sr9Y(PO4)7", "Y3Al5O12", "KNaCl2", "SrF2"])
    assert competing_phases(hosts) == [""] * 4
    request.getfixturevalue("public_data")
    named = [set(text.split(" + ")) for text in competing_phases(hosts)]
    assert named[0] == {"Sr3(PO4)2", "YPO4"} and named[2] == {"KCl", "NaCl"}
    assert "Al2O3" in named[1] and "Y3Al5O12" not in named[1] and "SrF2" not in named[3]


def test_a_generated_host_is_ranked_by_its_chance_and_an_own_row_is_taken_to_exist():
    wish = {"activator": "Eu2+", "verdict": "any", "allow": "all"}
    family = lumiscout.screen(family="(Sr,Ba)3(Mg,Zn)(Si,Ge)2O8", **wish).shortlist.set_index("host")
    assert family.p_forms["Ba3MgSi2O8"] == 1 > family.p_forms["Sr3ZnGe2O8"] > 0
    assert family.p_forms.tolist() == pytest.approx(family.forming_chance.tolist())
    assert "it forms" in family.reasons["Sr3ZnGe2O8"]
    own = lumiscout.screen("Sr3ZnGe2O8", **wish).shortlist.iloc[0]
    assert own.p_forms == 1 and own.forming_chance == pytest.approx(family.p_forms["Sr3ZnGe2O8"], rel=1e-4)
    assert "taken to exist" in own.reasons


def test_unlikely_analogues_go_unless_they_are_allowed():
    funnels = [
        lumiscout.screen(family="glaserite", activator="Eu2+", allow=allow).funnel
        for allow in ("", "unlikely")
    ]
    removed = [funnel.removed[funnel.criterion.str.contains("forming")].sum() for funnel in funnels]
    assert removed[0] > 100 and removed[1] == 0
