import base64
import gzip
import io
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from lxml import etree, html

import lumiscout
from lumiscout.report.html import tables
from lumiscout.report.words.known import record

EXAMPLES = Path(__file__).parents[3] / "docs" / "examples"
STORED = Path(__file__).parents[2] / "stored"


def read(text):
    """A report's tree, after checking that it needs no other file and that its figures are well formed."""
    tree = html.fromstring(text)
    assert all(source.startswith("data:") for source in tree.xpath("//@src | //link/@href"))
    assert all(link.startswith(("https://", "http://")) for link in tree.xpath("//a/@href"))
    assert len(tree.xpath("//script")) == 1
    assert len(tree.xpath("//@id")) == len(set(tree.xpath("//@id")))
    for source in tree.xpath("//img/@src"):
        etree.fromstring(base64.b64decode(source.partition(",")[2]))
    return tree


def figures(tree):
    return tree.xpath("//figure/@class")


def words(tree):
    return " ".join(tree.find(".//main").text_content().split())


@pytest.fixture(params=["without data", "with data"])
def either_data(request):
    if request.param == "with data":
        request.getfixturevalue("public_data")


@pytest.mark.parametrize(
    ("arguments", "figure", "text"),
    [
        (["predict", "CaS:Eu"], "levels", "On record"),
        (["predict", "CaAlSiN3"], "levels", "On record"),
        (["predict", "CaS", "YAG:Ce", "Qq"], "cie", "1 of 3 rows failed"),
        (["levels", "YPO4", "--ct", "5.65"], "levels", "5.65 eV (given)"),
        (["levels", "YPO4", "Qq"], "levels-ce3", "Qq"),
        (["known", "--colour", "red", "--activator", "Eu2+"], "known", "Every value, with its citation"),
        (["explain", "--bootstrap", "20"], "ecc", "20 resamples"),
        (["explain", "--host", "CaS"], "why", "Swapping an ion"),
        (["mine", EXAMPLES / "papers.ris"], "corpus", "Papers per host"),
        (["screen", "--family", "garnet", "--activator", "Ce3+", "--top", "3"], "screen", "Shortlist"),
        (["screen", "--family", "garnet", "--min-density", "20"], "screen", "What was removed"),
        (["screen", "--show", STORED / "run-families.json"], "screen", "Sr5(PO4)3Br"),
        (["dft", EXAMPLES / "chlorides", "--reference", "NaCl"], "levels-ce3", "aligned on NaCl"),
    ],
)
def test_every_command_writes_a_report(cli, either_data, tmp_path, arguments, figure, text):
    assert cli(*arguments, "--output", tmp_path / "r.html").returncode == ("Qq" in arguments)
    tree = read((tmp_path / "r.html").read_text("utf-8"))
    assert figure in figures(tree)
    assert text in words(tree)


@pytest.mark.parametrize(
    "command",
    [["predict", "--input"], ["levels", "--input"], ["screen"], ["explain", "--host", "CaS"], ["train"]],
)
def test_a_report_says_how_its_table_was_read(cli, tmp_path, monkeypatch, command):
    monkeypatch.chdir(tmp_path)
    cli(*command, EXAMPLES / "eu2_peaks.csv", "--output", "r.html")
    assert "took 'formula' as the formula" in words(read(Path("r.html").read_text("utf-8")))


def test_a_mining_report_names_the_sheets_that_were_left_out():
    mined = replace(lumiscout.mine(EXAMPLES / "papers.ris"), left_out=["In a.xlsx: sheet 'B' was left out."])
    assert "sheet 'B' was left out" in words(read(lumiscout.show(mined).html))


def test_a_stored_run_shows_its_failed_rows_or_that_nothing_passed(tmp_path):
    assert "Sr2Si04" in words(read(lumiscout.show(lumiscout.screen(show=STORED / "run-table.json")).html))
    lumiscout.screen("CaS", colour="violet", checkpoint=tmp_path / "run.json")
    assert "0 of 1 candidates" in words(
        read(lumiscout.show(lumiscout.screen(show=tmp_path / "run.json")).html)
    )


def test_every_value_on_record_can_be_shown(either_data):
    known = lumiscout.known()
    lines = [line for _, rows in known.groupby("host") for line in record(rows)]
    assert len(lines) == len(known)
    assert all(line.value and line.label and "nan" not in line.value.split() for line in lines)


def test_a_row_that_has_only_an_error_still_shows_it(cli, tmp_path):
    from pymatgen.core import Lattice, Structure

    cell, places = Lattice.hexagonal(4.76, 12.99), [[0, 0, 0.352], [0.306, 0, 0.25]]
    corundum = Structure.from_spacegroup(167, cell, ["Al", "O"], places)
    text = words(read(lumiscout.show(lumiscout.predict(corundum), hosts=corundum).html))
    assert "no cation here is large enough" in text
    assert "the first 0" not in text


def test_a_users_model_shows_in_its_own_report_and_in_predicts(cli, either_data, tmp_path):
    table, model, report = tmp_path / "t.csv", tmp_path / "m.lsm", tmp_path / "r.html"
    pd.read_csv(EXAMPLES / "eu2_peaks.csv").rename(columns={"emission": "glow"}).to_csv(table, index=False)
    cli("train", table, "--target", "glow", "--save", model, "--output", report)
    assert figures(read(report.read_text("utf-8"))) == ["training"]
    for hosts in (["CaS"], ["CaS", "SrS"]):
        cli("predict", *hosts, "--model", model, "--output", report)
        text = words(read(report.read_text("utf-8")))
        assert "Glow" in text
        assert str(lumiscout.predict("CaS", model=model).glow[0])[:2] in text.partition("Glow")[2]


def test_a_structures_report_has_its_sites_and_its_own_levels(cli, tmp_path):
    from pymatgen.core import Lattice, Structure

    crystal = Structure.from_spacegroup(225, Lattice.cubic(5.46), ["Ca", "F"], [[0] * 3, [0.25] * 3])
    crystal.to(tmp_path / "a.cif")
    for option, figure in (("--sites", []), ("--energy=511", ["levels"])):
        cli("predict", tmp_path / "a.cif", option, "--output", tmp_path / "r.html")
        tree = read((tmp_path / "r.html").read_text("utf-8"))
        assert "2.36" in words(tree).partition("Mean bond (Å)")[2]  # 5.46 Å × √3 / 4
        assert figures(tree)[-1:] == figure


def test_reports_need_no_web_extra(tmp_path):
    code = "import sys; sys.modules.update(fastapi=None, starlette=None, uvicorn=None)\n"
    code += "from lumiscout.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", code, "predict", "CaS", "-o", tmp_path / "r.html"], check=True)
    assert (tmp_path / "r.html").stat().st_size


def test_no_europium_colour_where_eu3_is_expected():
    tree = read(lumiscout.show(lumiscout.predict("Y2O3:Eu")).html)
    assert "No Eu2+ band expected" in words(tree)
    assert not any("Eu²⁺" in text for text in tree.xpath("//img/@alt"))


def test_cerium_is_explained(either_data):
    assert "does to the Ce3+ emission" in words(read(lumiscout.show(lumiscout.predict("YAG:Ce")).html))


def test_given_values_in_a_table_reach_the_diagram():
    frame = lumiscout.predict(input=pd.DataFrame({"formula": ["YPO4"], "ct_ev": [5.65], "u_ev": [7.09]}))
    text = words(read(lumiscout.show(frame).html))
    assert "5.65 eV (given)" in text
    assert "7.09 eV (given)" in text


def test_levels_that_other_models_made_are_not_redrawn_from_the_shipped_ones():
    frame = lumiscout.predict("CaS")
    assert "levels" not in figures(read(lumiscout.show(frame.assign(cbm_ev=frame.cbm_ev + 1)).html))


def test_rows_read_back_from_a_file_or_cut_down_still_show():
    frame = lumiscout.predict(["CaS", "Qq"])
    assert "band" in figures(read(lumiscout.show(pd.read_csv(io.StringIO(frame.to_csv(index=False)))).html))
    assert "CaS" in words(read(lumiscout.show(frame.drop(columns="u_ev")).html))


def test_users_text_stays_text():
    text = "</template></table><script>1</script>"
    frame = lumiscout.predict(input=pd.DataFrame({"formula": ["CaS", text], text: [text, "=1+1"]}))
    tree = read(lumiscout.show(frame).html)
    assert words(tree).count(text) >= 3
    assert b"'=1+1" in gzip.decompress(base64.b64decode(tree.xpath("//@data-csv")[0]))


def test_rows_beyond_those_shown_are_in_the_download(monkeypatch):
    monkeypatch.setattr(tables, "MAX_ROWS", 150)
    frame = pd.DataFrame({"gap_ev": np.linspace(-1, 1, 200), "n": pd.array([1, None] * 100), "no": np.nan})
    tree = read(lumiscout.show(frame).html)
    assert "the first 150 are here" in words(tree)
    assert [cell.text_content() for cell in tree.xpath("//th")] == ["Gap (eV)", "N"]
    saved = pd.read_csv(io.BytesIO(gzip.decompress(base64.b64decode(tree.xpath("//@data-csv")[0]))))
    assert saved.gap_ev.tolist() == pytest.approx(frame.gap_ev.tolist())


@pytest.mark.parametrize("hosts", [[], ["Qq"], ["Qq", "Zz"]])
def test_a_report_without_any_answer(hosts):
    for result in (lumiscout.predict(hosts), lumiscout.levels(hosts)):
        tree = read(lumiscout.show(result).html)
        assert not figures(tree)
        assert all(host in words(tree) for host in hosts)


def test_every_result_displays_in_a_notebook():
    results = (
        lumiscout.explain(bootstrap=0),
        lumiscout.explain_host("CaS"),
        lumiscout.mine(EXAMPLES / "papers.ris"),
        lumiscout.screen(["CaS"]),
    )
    assert all("<table" in result._repr_html_() for result in results)
    with pytest.raises(lumiscout.LumiscoutError, match="not a str"):
        lumiscout.show("CaS")
