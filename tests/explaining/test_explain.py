"""The values here are made up, from a known effect of each element."""

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import lumiscout
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.errors import InputError, UsageError
from lumiscout.explaining.explain import Explanation
from lumiscout.explaining.explain_host import _analysis
from lumiscout.io.files import Upload

EFFECT = {"Ca": 90, "Sr": 0, "Ba": -120, "Si": -30, "Al": 20, "P": -90, "O": 0, "N": 250, "F": -100, "S": 150}
LATTICES = [
    "MO",
    "MS",
    "MF2",
    "M2SiO4",
    "M3SiO5",
    "MAl2O4",
    "M2Si5N8",
    "MAlSiN3",
    "MSi2O2N2",
    "M5(PO4)3F",
    "M2P2O7",
]


def peak(host):
    amounts = lumiscout.parse(host)[0].composition
    return 500 + sum(EFFECT[symbol] * n for symbol, n in amounts.items()) / sum(amounts.values())


def table(*extra):
    hosts = [lattice.replace("M", metal) for lattice in LATTICES for metal in ("Ca", "Sr", "Ba")]
    return pd.DataFrame([*((host, peak(host)) for host in hosts), *extra], columns=["formula", "emission"])


@pytest.fixture(scope="module")
def exact():
    return lumiscout.explain(table(), bootstrap=200)


def test_recovers_the_planted_effects(exact):
    frame = exact.frame.set_index("species")
    assert list(exact.frame)[:6] == ["species", "hosts", "ecc", "median", "q25", "q75"]
    assert frame.ecc["Ca2+"] - frame.ecc["Ba2+"] == pytest.approx(210 / 2, abs=0.1)
    assert frame["median"].to_numpy() == pytest.approx(frame.ecc.to_numpy(), abs=1)
    assert frame.index[frame.few_hosts].tolist() == ["S2-"]
    assert exact.scores.mae.iloc[:3].max() < 0.1 < exact.scores.mae.iloc[3]


def test_order_of_rows_and_kind_of_source_do_not_matter(exact):
    text = (
        table()[::-1]
        .assign(index=range(33), doi="10.0/x")[["index", "formula", "emission", "doi"]]
        .to_csv(index=False)
    )
    pd.testing.assert_frame_equal(
        lumiscout.explain(Upload("a.csv", text.encode()), bootstrap=200).frame, exact.frame
    )


def test_pairs_leave_out_polymorphs(exact):
    assert exact.pair_summary.pairs.tolist() == [11, 11]
    assert exact.pairs.set_index("host")["shift"][["CaO", "BaF2"]].tolist() == pytest.approx([45, -40])
    extra = table(("β-Ca2SiO4", peak("Ca2SiO4")), ("SrAl2O4", 400), ("BaO", peak("BaO") + 1))
    lost = set(exact.pairs.host) - set(lumiscout.explain(extra, bootstrap=0).pairs.host)
    assert lost == {"Ca2SiO4", "CaAl2O4", "BaAl2O4"}


def test_says_what_was_done_with_each_row():
    extra = table(("Sr1.98SiO4", 495), ("Sr1.8SiO4", 700), ("Xx2O", 500), ("MgO", None))
    result = lumiscout.explain(extra, bootstrap=0)
    actions = dict(zip(result.table.remarks.input, result.table.remarks.action, strict=True))
    assert actions == {"Sr1.98SiO4": "rescaled", "Sr1.8SiO4": "left out", "Xx2O": "failed", "MgO": "left out"}
    assert len(result.hosts) == 34
    assert not len(result.model.not_neutral_)


def test_a_rescaled_host_joins_its_neutral_twin():
    result = lumiscout.explain(table(("Sr2SiO3.98", peak("Sr2SiO4"))), bootstrap=0)
    assert (len(result.hosts), len(result.pairs)) == (33, 22)


@pytest.mark.parametrize("other", ["Ce", "Eu3+", "Eu³⁺", "2% Eu(III)"])
def test_an_activator_column_keeps_other_ions_out(exact, other):
    mixed = table(("MgO", 612)).assign(activator=["Eu2+", "Eu", "eu(ii)"] * 11 + [other])
    result = lumiscout.explain(mixed, bootstrap=0)
    assert result.table.remarks[["input", "action"]].to_numpy().tolist() == [["MgO", "left out"]]
    assert result.frame.ecc.tolist() == pytest.approx(exact.frame.ecc.tolist())
    with pytest.raises(InputError, match="mixes activators"):
        lumiscout.explain(mixed.rename(columns={"emission": "decay"}))


def test_repeats_and_solid_solutions():
    extra = table(("Ca2O2", 500), ("CaO", 510), ("Ca0.5Sr0.5O", 520))
    assert lumiscout.explain(extra, bootstrap=0).hosts.query("rows == 3").value.tolist() == [510]
    assert len(lumiscout.explain(extra, bootstrap=0, each_row=True).hosts) == 36
    assert len(lumiscout.explain(extra, bootstrap=0, end_members=True).hosts) == 33


def test_notes_on_what_the_table_cannot_tell():
    hosts = ["CaO", "SrO", "BaO", "CaSiO3", "SrSiO3", "KPO3"]
    result = lumiscout.explain(pd.DataFrame({"formula": hosts, "hardness": [3, 1, 4, 1, 5, 9]}), bootstrap=50)
    notes = result.frame.set_index("species").note
    assert "always found with P5+" in notes["K+"]
    assert "only anion" in notes["O2-"]
    assert "no better than the mean" in result.messages[-1]


@pytest.mark.parametrize(
    ("source", "options", "error", "message"),
    [
        (table()[:4], {}, InputError, "4 usable hosts"),
        (table().assign(emission=500), {}, InputError, "nothing to explain"),
        ("ipops", {}, InputError, "neither a file nor a data set"),
        (None, {"target": "u_ev"}, UsageError, "choose from"),
        (None, {"alpha": 0}, UsageError, "alpha: this must be above 0"),
        (None, {"bootstrap": 10**9}, UsageError, "from 0 to"),
    ],
)
def test_refusals(source, options, error, message):
    with pytest.raises(error, match=message):
        lumiscout.explain(source, **options)


def test_public_data(public_data):
    result = lumiscout.explain("ce-5d1", bootstrap=0)
    ecc = result.frame.set_index("species").ecc
    assert result.table.target.unit == "eV"
    assert ecc["F-"] > ecc["O2-"] > ecc["N3-"]


@settings(max_examples=25)
@given(st.sampled_from(LATTICES), st.integers(1, 9))
def test_one_host_adds_up_and_its_swaps_are_neutral_predictions(lattice, tenths):
    host = lattice.replace("M", f"(Sr0.{tenths}Ba0.{10 - tenths})")
    why, model = lumiscout.explain_host(host), lumiscout.explain(bootstrap=0).model
    assert set(why.frame.part) == {"baseline", "species", "charge"}
    assert why.frame.contribution.sum() == pytest.approx(model.predict([host])[0])
    assert balance(to_compositions(why.swaps.host)).imbalance.max() < 1e-6
    assert why.swaps.prediction.to_numpy() == pytest.approx(model.predict(why.swaps.host))


def test_requested_swaps(exact):
    swaps = lumiscout.explain_host("SrAl2O4", exact, ["Sr:Ba", "O2-→N3-"]).swaps.set_index("host")
    assert swaps.partner.to_dict() == {"SrAlSiNO3": "Al3+ → Si4+", "BaAl2O4": ""}
    assert swaps["shift"].tolist() == pytest.approx([200 / 7, -120 / 7], abs=0.05)
    assert swaps.measured["BaAl2O4"] == pytest.approx(peak("BaAl2O4"))


@pytest.mark.parametrize(
    ("swap", "message"),
    [("Ca:Ba", "has no Ca"), ("Sr:Mg", "in no host"), ("Sr:O", "two different"), ("Sr", "write it as")],
)
def test_impossible_swaps(exact, swap, message):
    with pytest.raises(lumiscout.LumiscoutError, match=message):
        lumiscout.explain_host("SrAl2O4", exact, [swap])


def test_unseen_species_are_named(exact):
    why = lumiscout.explain_host("SrSO4", exact)
    assert why.warnings[0].startswith("S6+ is in no host")
    assert why.frame.set_index("species").loc["S6+", ["hosts", "contribution", "note"]].tolist() == [
        0,
        0,
        "unseen",
    ]
    assert lumiscout.explain_host("KBr", exact).swaps.empty


def test_a_table_that_is_no_better_than_the_mean_explains_no_host(monkeypatch):
    monkeypatch.setattr(Explanation, "beats_the_mean", lambda self, scores: False)
    _analysis.cache_clear()
    with pytest.raises(InputError, match=r"too small .* Ce3\+ emission peak"):
        lumiscout.explain_host("YAG:Ce")
    assert "too small to tell" in lumiscout.show(lumiscout.predict("YAG:Ce")).html


def test_the_activator_picks_the_shipped_table():
    assert lumiscout.explain_host("YAG:Ce").target.name == "ce3_emission_nm"
    assert "not Eu3+" in lumiscout.explain_host("CaO:Eu3+", lumiscout.explain(bootstrap=0)).warnings[0]
    with pytest.raises(InputError, match="no anion"):
        lumiscout.explain_host("CaAl2")
