"""Recipes through the API and in a real browser."""

import pandas as pd
import pytest

import lumiscout

expect = pytest.importorskip("playwright.sync_api").expect
TABLE = b"host,activator\nSr2SiO4,Eu2+\nY3Al5O12,Ce3+\n"


def test_the_api_gives_the_librarys_rows(client):
    query = {"host": ["YAG:2%Ce", "Xx"], "grams": "2,5", "purity": "Y2O3=99", "routes": 2}
    rows = pd.DataFrame(client.get("/api/recipe", params=query).json())
    expected = lumiscout.recipe(query["host"], grams=2.5, purity={"Y2O3": 99}, routes=2)
    assert rows.mass_g.tolist() == pytest.approx(expected.mass_g.tolist(), nan_ok=True)
    assert rows.error.tolist() == expected.error.tolist()
    uploaded = client.post("/api/recipe", files={"input": ("list.csv", TABLE)}).json()
    assert {row["formula"] for row in uploaded} == {"Sr1.98Eu0.02SiO4", "Y2.97Ce0.03Al5O12"}
    for wrong in ({"grams": 0}, {"purity": "Zr=99"}, {"input": "facts"}):
        assert client.get("/api/recipe", params={"host": "YAG:Ce"} | wrong).status_code == 422


def test_from_a_host_to_its_sheet_and_on_to_a_table(tab):
    tab.goto("/?host=Sr1.98Eu0.02SiO4")
    tab.get_by_role("link", name="Recipe →").click()
    expect(tab.locator(".sheet strong")).to_have_text(["2.1764", "0.0262", "0.4474"])
    tab.fill("#purity", "SrCO3=0.99")
    tab.get_by_role("button", name="Work out").click()
    expect(tab.locator("#form-error")).to_contain_text("per cent")
    expect(tab.locator("#purity")).to_have_value("SrCO3=0.99")

    tab.fill("#purity", "")
    tab.set_input_files("#input", {"name": "list.csv", "mimeType": "text/csv", "buffer": TABLE})
    tab.get_by_role("button", name="Work out").click()
    expect(tab.locator(".sheet")).to_have_count(2)
    with tab.expect_download() as started:
        tab.get_by_role("link", name="↓ CSV").click()
    assert pd.read_csv(started.value.path()).host.unique().tolist() == ["Sr2SiO4", "Y3Al5O12"]
    tab.set_viewport_size({"width": 360, "height": 700})
    assert tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_from_a_screen_to_the_recipes_of_its_shortlist(tab, client, finished):
    job = finished(client.post("/api/screen", json={"hosts": ["Sr2SiO4", "SrGa2S4"], "activator": "Eu2+"}))
    tab.goto(f"/screen?job={job['id']}")
    tab.get_by_role("link", name="Recipes for this shortlist").click()
    expect(tab.locator(".sheet h2")).to_contain_text(["Eu0.0", "Eu0.0"])
    assert "no longer kept" in client.get("/recipe?input=0123:shortlist.csv").text
