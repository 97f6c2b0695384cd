"""A lab uploads its sheet and gets its next batch."""

import pandas as pd
import pytest

import lumiscout

expect = pytest.importorskip("playwright.sync_api").expect
FAMILY = "(K,Rb)(Y,La)S2"


def test_the_api_gives_the_librarys_batch(client, finished, examples):
    sheet, wish = {"table": ("lab.csv", (examples / "lab.csv").read_bytes())}, {"peak_nm": "540", "batch": 2}
    job = finished(client.post("/api/suggest", data=wish | {"family": FAMILY}, files=sheet))
    expected = lumiscout.suggest(examples / "lab.csv", family=FAMILY, **wish).shortlist
    assert [
        row["recipe"] for row in client.get(job["tables"]["shortlist"]).json()
    ] == expected.recipe.tolist()
    for wrong in ({"batch": 0}, {"table": "facts"}, {"top": 3}):
        assert client.post("/api/suggest", data=wrong).status_code == 422


def test_from_a_sheet_to_the_bench(tab, examples):
    tab.goto("/suggest")
    tab.set_input_files("#table", examples / "lab.csv")
    tab.fill("#peak_nm", "540")
    tab.fill("#batch", "3")
    tab.get_by_role("button", name="Suggest").click()
    expect(tab.locator("h1")).to_have_text("Samples to make next")
    expect(tab.locator(".sheet")).to_have_count(3)
    expect(tab.locator("#table-kept")).to_contain_text("lab.csv")
    with tab.expect_download() as started:
        tab.get_by_role("link", name="↓ CSV").first.click()
    assert pd.read_csv(started.value.path()).role.notna().sum() == 3
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_the_loop_on_a_labs_workbook(client, finished, lab_workbook):
    book = ("lab.xlsx", lab_workbook.read_bytes())
    weighed = client.post("/api/recipe", files={"input": book}).json()
    assert (weighed[0]["name"], weighed[0]["formula"]) == ("A1", "Sr1.455Ba0.485Eu0.04Dy0.02SiO4.01")
    wish = {"peak_nm": "540 nm", "batch": 2, "family": "orthosilicate"}
    job = finished(client.post("/api/suggest", data=wish, files={"table": book}))
    assert [row["doping_percent"] for row in client.get(job["tables"]["shortlist"]).json()] == [2, 2]
    series = {"notation": "Sr2-xBaxSiO4:Eu2+", "target": 535, "table": "matches"}
    (match,) = client.post("/api/sweep", params=series, files={"measured": book}).json()
    assert match["x"] == pytest.approx(1.05, abs=0.15)
