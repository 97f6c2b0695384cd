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


@pytest.mark.parametrize("option", ["--mentions", "--dropped", "--topic-filter"])
def test_a_corpus_without_phosphors_gives_an_empty_table(cli, tmp_path, option):
    (source := tmp_path / "a.txt").write_text("Nothing here.")
    done = cli("mine", source, option, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)) == (0, [])
