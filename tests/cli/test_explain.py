import json
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "docs" / "examples" / "eu2_peaks.csv"


def test_runs_on_the_shipped_facts(cli):
    run = cli("explain", "--bootstrap", 50, "--format", "json")
    rows = {row["species"]: row for row in json.loads(run.stdout)}
    assert run.returncode == 0
    assert rows["F-"]["ecc"] < rows["O2-"]["ecc"] < rows["N3-"]["ecc"]
    assert rows["O2-"]["q25"] < rows["O2-"]["median"] < rows["O2-"]["q75"]


def test_readable_view_and_figure(cli, tmp_path):
    run = cli(
        "explain",
        EXAMPLE,
        "--bootstrap",
        20,
        "--alpha",
        0.01,
        "--plot",
        tmp_path / "a.svg",
        "--figure",
        "ecc",
    )
    assert "α = 0.01" in run.stdout
    assert "by chemical system" in run.stdout
    assert "<svg" in (tmp_path / "a.svg").read_text()


@pytest.mark.parametrize(
    ("table", "column"), [("scores", "rmse"), ("pairs", "sr_host"), ("hosts", "held_out"), ("rows", "action")]
)
def test_other_tables(cli, table, column):
    assert (
        column in cli("explain", "--bootstrap", 0, "--show", table, "--format", "csv").stdout.splitlines()[0]
    )


def test_a_bad_row_is_named_and_the_rest_is_written(cli, tmp_path):
    lines = EXAMPLE.read_text().splitlines()
    (tmp_path / "a.csv").write_text("\n".join([*lines, "98,Qq2O,500,", "99,Sr1.8SiO4,500,"]))
    run = cli("explain", tmp_path / "a.csv", "--bootstrap", 0, "--format", "csv")
    assert run.returncode == 1
    assert f"line {len(lines) + 1}, Qq2O" in run.stderr
    assert "Sr1.8SiO4: not neutral" in run.stderr
    assert run.stdout == cli("explain", EXAMPLE, "--bootstrap", 0, "--format", "csv").stdout


def test_one_host(cli):
    run = cli("explain", "--host", "SrHfO3")
    assert "Hf4+ is in no host" in run.stderr
    assert "baseline" in run.stdout
    run = cli("explain", "--host", "Sr2SiO4", "--swap", "Sr:Ba", "--show", "swaps", "--format", "json")
    assert [row["host"] for row in json.loads(run.stdout)] == ["Ba2SiO4"]


@pytest.mark.parametrize(
    "arguments", [("--swap", "Sr:Ba"), ("--alpha", "-1"), ("--figure", "ecc"), ("--bootstrap", "-1")]
)
def test_wrong_calls(cli, arguments):
    assert cli("explain", *arguments).returncode == 2
