import json
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "docs" / "examples"
PAPERS = (EXAMPLES / "papers.ris", EXAMPLES / "papers.csv")


def test_counts_and_summary(cli):
    done = cli("mine", *PAPERS, "--format", "csv")
    assert done.returncode == 0
    assert done.stdout.splitlines()[:3] == ["host,eu2_papers,eu3_papers", "Sr2SiO4,2,1", "Y2O3,0,2"]
    assert "6 records: 5 distinct papers" in done.stderr and "left out 1 paper" in done.stderr
    assert "CaS,1,0" in cli("mine", *PAPERS, "--format", "csv", "--no-topic-filter").stdout


def test_mentions_and_dropped(cli):
    mentions = json.loads(cli("mine", *PAPERS, "--mentions", "--format", "json").stdout)
    assert list(mentions[0].values())[:4] == ["10.5555/example.1", "(Ba,Sr)2SiO4:Eu2+", "Ba2SiO4", "Eu2+"]
    known = EXAMPLES / "known_compounds.csv"
    dropped = json.loads(cli("mine", *PAPERS, "--dropped", "--known", known, "--format", "json").stdout)
    assert {(2, "BiPO4"), (5, "Ba2SiO4")} <= {(row["step"], row["host"]) for row in dropped}


def test_a_missing_file_gives_status_1_and_the_rest_is_written(cli, tmp_path):
    done = cli("mine", "absent.ris", *PAPERS, "--output", tmp_path / "a.csv", "--plot", tmp_path / "a.svg")
    assert done.returncode == 1 and "absent.ris: No such file" in done.stderr
    assert "Sr2SiO4,2,1" in (tmp_path / "a.csv").read_text()
    assert "<svg" in (tmp_path / "a.svg").read_text("utf-8")


def test_no_file_is_lost(cli, tmp_path):
    (kept := tmp_path / "a.csv").write_text("Title\nCaS:Eu2+ phosphor\n")
    assert cli("mine", kept, "--output", kept).returncode == 2
    assert cli("mine", "absent.ris", "--output", kept).returncode == 1
    assert kept.read_text() == "Title\nCaS:Eu2+ phosphor\n"


@pytest.mark.parametrize(
    "option", ["--mentions", "--dropped", "--topic-filter", "--values", "--disagreements", "--papers"]
)
def test_a_corpus_without_phosphors_gives_an_empty_table(cli, tmp_path, option):
    (source := tmp_path / "a.txt").write_text("Nothing here.")
    done = cli("mine", source, option, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)) == (0, [])


def test_values_come_after_the_disagreements_and_go_into_predict_and_levels(cli, tmp_path):
    shown = cli("mine", EXAMPLES / "values.ris", "--values").stdout
    assert shown.startswith("Check these first") and "emission peak: 629 nm" in shown
    done = cli("mine", EXAMPLES / "values.ris", "--values", "--format", "csv")
    assert done.stdout.startswith("document,host,activator,quantity,value,sentence,title,doi")
    assert "575 nm, against another paper: 520 nm" in done.stderr
    (table := tmp_path / "values.csv").write_text(done.stdout, "utf-8")
    (row,) = json.loads(cli("predict", "Ba3Lu2B6O15", "--literature", table, "--format", "json").stdout)
    assert (row["eu2_emission_nm"], row["eu2_emission_nm_from"]) == (560, "cited")
    _, first, *_ = filter(None, cli("levels", "Ba3Y2B6O15", "--literature", table).stdout.splitlines())
    assert first.startswith("Check these first")


def test_any_activator_is_counted_and_traced(cli):
    counted = cli("mine", *PAPERS, "--activator", "ce", "--format", "csv").stdout
    assert counted.splitlines() == ["host,ce3_papers", "Y3Al5O12,1"]
    asked = ("--papers", "--host", "SiSr2O4", "--activator", "Eu2+", "--format", "json")
    papers = json.loads(cli("mine", *PAPERS, *asked).stdout)
    assert [row["doi"] for row in papers] == ["10.5555/example.1", "10.5555/example.2"]
    assert "magnetic susceptibility" in cli("mine", *PAPERS, "--off-topic").stdout


@pytest.mark.parametrize("asked", [("--values", "--papers"), ("--activator", "Xx"), ("--host", "Qq2")])
def test_a_listing_that_cannot_be_made_is_refused(cli, asked):
    done = cli("mine", *PAPERS, *asked)
    assert done.returncode == 2 and asked[1] in done.stderr
