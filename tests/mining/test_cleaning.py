import pandas as pd
import pytest

from lumiscout.mining.cleaning import clean, clean_hosts, count_papers, known_keys
from lumiscout.mining.statistics import element_shares, paper_distribution, power_law


@pytest.mark.parametrize(
    ("host", "outcome"),
    [
        ("", 1),
        ("BiPO4", 2),
        ("Yb2Si2O7", 2),
        ("Ca0.98Fe0.02S", 2),
        ("Ca0.2Sr0.2S", 3),
        ("SrAl2O6", 4),
        ("SnO", 4),
        ("Ba0.79Al10.9O17.14", 4),
        ("GdVO4", "GdVO4"),
        ("CdWO4", "CdWO4"),
        ("CaSO4", "CaSO4"),
        ("Lu1.8Y0.2SiO5", "Lu2SiO5"),
        ("Ca2.94(PO4)2", "Ca3(PO4)2"),
        ("Na0.5Gd0.5WO4", "NaGdW2O8"),
    ],
)
def test_steps(host, outcome):
    row = clean_hosts([host]).iloc[0]
    assert (row.step or row.host) == outcome


def test_spellings_merge_and_a_paper_counts_once_per_valence():
    rows = [("a", "Ca3(PO4)2", "Eu2+"), ("a", "Ca3P2O8", "Eu2+"), ("a", "Ca3(PO4)2", "Eu3+")]
    rows += [("b", "Ca6P4O16", "Eu2+"), ("c", "Ca3(PO4)2", "Eu"), ("c", "CaS", "Ce3+")]
    counts = count_papers(clean(pd.DataFrame(rows, columns=["document", "host", "activator"]))[0])
    assert counts[["host", "eu2_papers", "eu3_papers"]].to_numpy().tolist() == [["Ca3(PO4)2", 2, 1]]


def test_known_compounds_are_cleaned_the_same_way():
    mentions = pd.DataFrame({"host": ["Sr2SiO4", "CaS", "Y2O3"]})
    kept, steps = clean(mentions, known_keys(["O4 Si1 Sr1.9 Ba0.1", "Y4O6", "no formula"]))
    assert (kept.host.tolist(), steps[4].dropped.host.tolist()) == (["Sr2SiO4", "Y2O3"], ["CaS"])


def test_corpus_statistics():
    counts = pd.DataFrame({"host": ["CaS", "CaO", "Y2O3"], "eu2_papers": [2, 1, 0], "eu3_papers": [0, 1, 5]})
    assert paper_distribution(counts).to_numpy().tolist() == [[2, 2, 3], [5, 1, 1]]
    assert element_shares(counts).set_index("element").loc["O"].tolist() == [2, 0.25, 1.0]
    papers = pd.Series([1, 2, 4, 50])
    assert power_law(papers, pd.Series([64, 16, 4, 9]), (1, 20)) == pytest.approx((-2, 64))
    assert power_law(papers, papers, (30, 1000)) is None
