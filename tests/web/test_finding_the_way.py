"""Typing, correcting, sorting and reading on a phone, in a real browser."""

import re

import pytest

expect = pytest.importorskip("playwright.sync_api").expect
CUT_NUMBERS = """box => {
    const held = box.querySelector("th[data-held]").getBoundingClientRect();
    const edges = box.getBoundingClientRect();
    const isCut = (cell) => {
        const range = document.createRange();
        range.selectNodeContents(cell);
        const { left, right } = range.getBoundingClientRect();
        return [held.left, held.right, edges.right].some((edge) => left + 1 < edge && edge < right - 1);
    };
    const isSeen = (cell) => getComputedStyle(cell).visibility === "visible";
    const cells = [...box.querySelectorAll("td.n")].filter(isSeen);
    return [cells.filter(isCut).length, held.left >= edges.left - 1 && held.right <= edges.right + 1];
}"""


def test_typing_correcting_and_removing_hosts(tab):
    tab.goto("/")
    expect(tab.locator("#host-0")).to_be_focused()
    tab.keyboard.type("CaS, sr2si5")
    expect(tab.locator("#completions option").first).to_have_attribute("value", "CaS, Sr2Si5N8:Eu2+")
    tab.fill("#host-0", "CaS, srs:eu, BaS")
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("2 hosts")
    tab.locator("#host-1-error").get_by_role("button", name="SrS:Eu").click()
    expect(tab.locator("h1")).to_have_text("3 hosts")
    tab.locator(".remove").first.click()
    expect(tab.locator("tbody a")).to_have_text(["SrS", "BaS"])
    tab.click("#compare")
    tab.locator(".remove").last.click()
    expect(tab.locator(".host")).to_have_count(2)


def test_sorting_survives_back_and_a_phone_cuts_no_number(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    tab.goto("/?host=CaS:Eu, Sr0.25Ba0.25Ca0.25Mg0.25Al2O4:Eu, SrS:Eu")
    box, hosts = tab.locator(".grid .scroll").first, tab.locator("tbody a")
    for left in (0, 45, 130, 215, 2000):
        box.evaluate("(box, left) => { box.scrollLeft = left; box.dispatchEvent(new Event('scroll')) }", left)
        assert box.evaluate(CUT_NUMBERS) == [0, True]
    for _ in range(2):
        tab.locator("th[data-held] button").click()
    order = hosts.all_text_contents()
    assert order[-1] == "CaS"
    hosts.last.click()
    expect(tab.locator("h1")).to_have_text("CaS")
    tab.go_back()
    expect(hosts).to_have_text(order)


def test_a_structure_takes_the_chosen_activator_and_measured_bands(tab, cif):
    tab.goto("/")
    tab.select_option("#activator", "Cr3+")
    tab.set_input_files("#structure", {"name": "a.cif", "mimeType": "text/plain", "buffer": cif})
    expect(tab.locator(".card h2")).to_have_text("With Cr3+")
    expect(tab.locator("#diagram img")).to_have_attribute("alt", re.compile("Tanabe"))
    tab.fill("#t2", "555")
    tab.fill("#t1", "405")
    expect(tab.locator("#parameters")).to_contain_text("405 nm (given)")
    tab.fill("#t1", "550")
    expect(tab.locator("#given-error")).not_to_be_empty()
    tab.fill("#t1", "405")
    tab.select_option("#activator", "Mn4+")
    expect(tab.locator(".card h2")).to_have_text("With Mn4+")
    expect(tab.locator("#result")).to_contain_text("so they are not used here")
    expect(tab.locator("#parameters")).not_to_contain_text("(given)")


def test_a_folded_part_comes_when_it_is_opened(tab):
    tab.goto("/?host=YPO4:Ce")
    expect(tab.locator("#traps table")).to_have_count(0)
    tab.get_by_text("Co-dopants as traps").click()
    expect(tab.locator("#traps table")).to_be_visible()
    tab.reload()
    expect(tab.locator("#traps table")).to_be_visible()


def test_a_misspelt_family_or_known_host_is_a_click_away(tab):
    tab.goto("/screen?source=family&family=garnt&top=1")
    tab.click(".primary")
    tab.locator("#family-error").get_by_role("button", name="garnet").click()
    expect(tab).to_have_url(re.compile("family=garnet.*job="))
    tab.goto("/known?host=sral2o4")
    tab.locator("#host-error button").first.click()
    expect(tab.locator("h1")).to_have_text("On record for SrAl2O4")
