"""An activator, a quantity, a criterion and a command that are only declared show in every interface."""

import io
import os
import site
import subprocess
import sys
from pathlib import Path

import httpx
import pandas as pd
import pytest
from joblib.externals.loky import ProcessPoolExecutor
from lxml import html

import lumiscout

HOSTS = ["LuAlO3", "LaAlO3", "Al2O3", "LiAlSiO4"]
PATHS = [str(Path(__file__).with_name("toys")), os.environ.get("PYTHONPATH")]
WITH_TOYS = {"PYTHONPATH": os.pathsep.join(filter(None, PATHS)), "COLUMNS": "200"}


@pytest.fixture(autouse=True)
def _toys(monkeypatch):
    for name, value in WITH_TOYS.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def density():
    """All toy values follow from it, and this process has no toys."""
    return lumiscout.predict(HOSTS).set_index("host").density_g_cm3


@pytest.fixture(scope="module")
def run():
    """Runs commands one after another in a single process that has the toys."""

    def command(arguments):
        from lumiscout.cli.main import main

        sys.argv = ["lumiscout", *arguments]
        sys.stdout = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        sys.stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", write_through=True)
        try:
            main()
        except SystemExit as stop:
            printed = [stream.buffer.getvalue().decode() for stream in (sys.stdout, sys.stderr)]
            return subprocess.CompletedProcess(arguments, stop.code or 0, *printed)

    def run(*arguments, status=0):
        done = process.submit(command, list(map(str, arguments))).result()
        assert (done.returncode, "Traceback" in done.stderr) == (status, False), done.stderr
        return done

    with ProcessPoolExecutor(1, env=WITH_TOYS, initializer=site.addsitedir, initargs=PATHS[:1]) as process:
        yield run


@pytest.fixture
def table(run):
    return lambda *arguments: pd.read_csv(io.StringIO(run(*arguments, "--format", "csv").stdout))


def words(page):
    return " ".join(html.fromstring(page).find(".//main").text_content().split())


def card(density):
    peak, glow = f"{600 + 10 * density:.0f} nm", f"{2 * density:.3f} hours"
    return [peak, "Ti3+ afterglow", glow, "it is dense", f"{density:.1f} kg"]


def test_in_the_table(table, density):
    frame = table("predict", *(f"{host}:Ti3+" for host in HOSTS))
    assert frame.ti3_afterglow_h.tolist() == pytest.approx((2 * density).tolist(), rel=1e-3)
    assert frame.heft_kg.tolist() == pytest.approx(density.tolist(), rel=1e-3)
    assert frame.ti3_verdict.tolist() == ["dazzling"] * 3 + ["pitch_black"]
    assert frame.notes.isna().all()


def test_in_the_terminal(run, density, tmp_path):
    printed = run("predict", "LaAlO3:Ti3+", "--details", "--plot", tmp_path / "one.svg").stdout
    assert [text for text in card(density["LaAlO3"]) if text not in printed] == []
    assert printed.index("With Ti3+") < printed.index("The host")
    assert "dazzling: it is dense" in run("predict", "LaAlO3:Ti3+").stdout
    assert "Ti3+ verdict" in run("predict", *["LaAlO3:Ti"] * 13, "--plot", tmp_path / "many.svg").stdout
    assert "Band edges" in run("levels", "LaAlO3:Ti3+").stdout
    assert "--min-afterglow" in run("screen", "--help").stdout


def test_in_a_screen(run, table, density, tmp_path):
    figures = "--plot", tmp_path / "a.svg", "--diagram", tmp_path / "b.svg"
    found = table("screen", *HOSTS, "--min-afterglow", 10, "--allow", "all", *figures)
    assert set(found.host) == set(density.index[2 * density >= 10]) == {"LuAlO3", "LaAlO3"}
    assert set(found.activator) == {"Ti3+"}
    assert found.reasons.str.contains("afterglow .* hours").all()
    assert set(table("screen", *HOSTS, "--activator", "titanium", "--allow", "all").host) == set(HOSTS[:3])
    refused = run("screen", *HOSTS, "--activator", "Eu2+", "--min-afterglow", 10, status=2)
    assert "afterglow is not predicted for Eu2+" in refused.stderr


def test_in_reports(run, density, tmp_path):
    report = tmp_path / "r.html"
    for arguments in (
        ("predict", "LaAlO3:Ti3+"),
        ("predict", "LaAlO3:Ti3+", "LiAlSiO4:Ti3+"),
        ("screen", *HOSTS, "--min-afterglow", 10, "--allow", "all"),
    ):
        run(*arguments, "--output", report)
        page = report.read_text("utf-8")
        assert [text for text in card(density["LaAlO3"]) if text not in words(page)] == []
        assert "dazzling" in html.fromstring(page).xpath("//*[@class='badge good']/text()")


def test_a_command_has_a_command_line_a_report_and_a_function(run, density, tmp_path):
    label = tmp_path / "label.txt"
    label.write_text("abc")
    done = run(
        "stock", "Al2O3", "Qq", "--mass", "500 mg", "--packed", "--labels", label, "--format", "csv", status=1
    )
    assert pd.read_csv(io.StringIO(done.stdout)).volume_cm3[0] == pytest.approx(0.5 / density["Al2O3"])
    assert "label.txt has 3 bytes" in done.stderr

    run("stock", "Al2O3", "-o", tmp_path / "r.html", "--plot", tmp_path / "jars.svg")
    assert "Jars to order" in words((tmp_path / "r.html").read_text("utf-8"))
    assert "<svg" in (tmp_path / "jars.svg").read_text("utf-8")

    code = "import lumiscout; assert len(lumiscout.stock(['CaS'], mass='2 g').table) == 1"
    subprocess.run([sys.executable, "-c", code], check=True)


def check_the_commands_api(address, density):
    with httpx.Client(base_url=address, timeout=120, trust_env=False) as client:
        (row,) = client.get("/api/stock", params={"host": "Al2O3", "mass": "2,5 g"}).json()
        assert row["volume_cm3"] == pytest.approx(5 / density["Al2O3"])
        assert "mass: this must be" in client.post("/api/stock", json={"host": "CaS", "mass": 101}).text
        fields = client.get("/openapi.json").json()["paths"]["/api/stock"]["get"]["parameters"]
        assert [field["name"] for field in fields] == ["host", "mass", "packed", "evidence", "format"]


def check_the_commands_page(address, tab, expect):
    """Once as a command that answers at once, and once as a job."""
    files = [{"name": name, "mimeType": "text/plain", "buffer": b"abc"} for name in ("a.txt", "b.txt")]
    cited_density = lumiscout.predict("Al2O3", evidence="cited").density_g_cm3[0]
    for name in ("Stock", "Hoard"):
        tab.goto(f"{address}/?evidence=cited")
        tab.get_by_role("link", name=name).click()
        tab.get_by_label("Host").fill("Al2O3:2%Cr3+")
        tab.get_by_label("Mass in the jar").fill("5 mmol")
        tab.set_input_files("#labels", files)
        tab.click(".primary")
        expect(tab.locator("#mass-error")).to_contain_text("cannot be converted to g")
        tab.fill("#mass", "20 g")
        tab.click(".primary")
        expect(tab.locator("#result")).to_contain_text("b.txt has 3 bytes", timeout=120_000)
        expect(tab.locator("tbody")).to_contain_text(f"{40 / cited_density:.1f}")
        assert tab.locator("tbody a").get_attribute("href") == "/?host=Al2O3%3A2%25Cr3%2B&evidence=cited"


def test_on_the_page(density, serve, tab):
    expect = pytest.importorskip("playwright.sync_api").expect
    with serve() as address:
        check_the_commands_api(address, density)
        check_the_commands_page(address, tab, expect)
        tab.goto(f"{address}/screen?source=family&family=perovskite&allow=no-site")
        expect(tab.locator("#activator option").last).to_have_text("Ti³⁺")
        expect(tab.get_by_label("dazzling")).to_be_visible()
        tab.get_by_label("Least afterglow").fill("100")
        tab.click(".primary")
        expect(tab.locator("#min_afterglow-error")).to_contain_text("0 to 99")
        tab.fill("#min_afterglow", "10")
        tab.click(".primary")
        expect(tab.locator("tr.under").first).to_contain_text("afterglow", timeout=120_000)
        tab.locator("tbody a").first.click()
        expect(tab.locator(".card h2").first).to_have_text("With Ti3+")
        tab.goto(f"{address}/?host=LaAlO3:Ti")
        assert [text for text in card(density["LaAlO3"]) if text not in words(tab.content())] == []
