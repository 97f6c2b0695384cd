"""The flows in a real browser."""

import re
from pathlib import Path

import pandas as pd
import pytest
from lxml import html

import lumiscout

expect = pytest.importorskip("playwright.sync_api").expect
MARKUP = '"></script><script>ran++</script><img>$\\x$'


def download(tab, target):
    with tab.expect_download() as started:
        target.click()
    return Path(started.value.path())


def words(page):
    return " ".join(html.fromstring(page).text_content().split())


def fits_a_phone(tab):
    tab.set_viewport_size({"width": 360, "height": 700})
    return tab.evaluate("document.documentElement.scrollWidth") <= 360


def test_a_host_by_keyboard_and_its_measured_values(tab):
    tab.goto("/")
    expect(tab.locator("#host-0")).to_be_focused()
    tab.keyboard.type("Ba3Si6O12N2:Eu2+\n")
    expect(tab.locator("h1 sub")).to_have_text(["3", "6", "12", "2"])
    peak = lumiscout.predict("Ba3Si6O12N2").eu2_emission_nm[0]
    expect(tab.locator(".answer").first).to_contain_text(f"{peak:.0f} nm")
    tab.get_by_text("On record", exact=True).click()
    expect(tab.locator('a[href^="https://doi.org/10."]').first).to_be_visible()
    assert tab.evaluate("[...document.images].filter(image => image.naturalWidth).length") == 3
    before = tab.get_attribute("#diagram img", "src")

    tab.fill("#exciton", "3.2")
    expect(tab.locator("#parameters")).to_contain_text("3.20 eV (given)")
    expect(tab.locator("#eu2_card .badge")).to_have_text("marginal")  # it is known to emit
    expect(tab.locator("#exciton")).to_be_focused()
    assert tab.get_attribute("#diagram img", "src") != before
    assert b"(given)" in download(tab, tab.locator("#diagram a")).read_bytes()

    tab.fill("#u", "66")
    expect(tab.locator("#u-error")).to_contain_text("impossible")
    expect(tab).to_have_url(re.compile("u=66"))
    tab.reload()
    expect(tab.locator("#u")).to_have_value("66")
    expect(tab.locator("#parameters")).to_contain_text("3.20 eV (given)")
    assert "3.20 eV (given)" in words(download(tab, tab.get_by_text("↓ Report")).read_text())
    assert fits_a_phone(tab)


def test_a_comparison_keeps_a_wrong_host_as_text_beside_its_error(tab):
    tab.goto("/?host=CaS")
    for text in (MARKUP, "SrS"):
        tab.click("#compare")
        tab.keyboard.type(text)
    tab.keyboard.press("Enter")
    expect(tab.locator("h1")).to_have_text("2 hosts")
    expect(tab.locator("#host-1")).to_have_value(MARKUP)
    expect(tab.locator("#host-1-error")).not_to_be_empty()
    assert not tab.locator("main script, img:not([src])").count()
    assert fits_a_phone(tab)


def test_a_dropped_structure(tab, cif):
    drop = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        document.body.dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true}));
    }"""
    tab.goto("/")
    tab.evaluate(drop, ["empty.cif", ""])
    expect(tab.locator("#structure-error")).to_contain_text("empty")
    tab.evaluate(drop, ["<b>mine.cif", cif.decode()])
    expect(tab.locator("h1")).to_have_text("SrS")
    expect(tab.locator("#structure-error")).to_be_empty()
    expect(tab.get_by_role("heading", name="Sites")).to_be_visible()
    tab.fill("#u", "6.3")
    expect(tab.locator("#parameters")).to_contain_text("6.30 eV (given)")
    report = download(tab, tab.get_by_text("↓ Report")).read_text()
    assert "&lt;b&gt;mine.cif" in report
    assert "6.30 eV (given)" in words(report)


def test_every_page_with_and_without_the_public_data(tab, either_address, examples, cif):
    for hosts, title in (("CaAlSiN3", "CaAlSiN3"), ("YAG:Ce&host=CaAlSiN3:Eu&host=NaI:Tl", "3 hosts")):
        tab.goto(f"{either_address}/?host={hosts}")
        expect(tab.locator("h1")).to_have_text(title)
        assert "On record" in download(tab, tab.get_by_text("↓ Report")).read_text()
    tab.set_input_files("#structure", {"name": "a.cif", "mimeType": "text/plain", "buffer": cif})
    expect(tab.locator("h1")).to_have_text("4 hosts")
    for page, title in (
        ("screen?colour=green&anion=oxide&require=Ba,Si&top=3", "Hosts to make next"),
        ("screen?source=family&family=garnet&activator=Ce3%2B&top=3", "Hosts to make next"),
        ("explain?bootstrap=20", "What shifts the Eu2+ emission peak"),
        ("mine", "Your literature"),
    ):
        tab.goto(f"{either_address}/{page}")
        if page == "mine":
            tab.set_input_files("#sources", examples / "papers.ris")
        tab.click(".primary")
        expect(tab.locator("h1")).to_have_text(title, timeout=180_000)
    assert tab.goto(f"{either_address}/docs").ok


def test_a_screen_from_the_wish_to_a_host(tab):
    tab.goto("/screen")
    tab.select_option("#activator", "Ce3+")
    tab.fill("#family", "garnet")
    tab.click(".periodic [value=Yb]")
    for key in ("Space", "ArrowRight", "Space"):
        tab.keyboard.press(key)
    expect(tab.locator("#ban")).to_have_value("Lu")
    tab.fill("#min_density", "heavy")
    tab.click(".primary")
    expect(tab.locator("#min_density-error")).to_contain_text("number")
    expect(tab.locator("#min_density")).to_be_focused()
    tab.fill("#min_density", "4,5")
    tab.click(".primary")

    expected = lumiscout.screen(family="garnet", activator="Ce3+", ban="Lu", min_density=4.5).shortlist
    hosts = tab.locator(".grid").first.locator("tbody a")
    expect(hosts).to_have_text(expected.host.tolist())
    tab.reload()
    expect(tab.locator(".periodic [value=Lu]")).to_have_attribute("aria-pressed", "true")
    assert pd.read_excel(download(tab, tab.get_by_text("↓ xlsx").first), engine="calamine").host.equals(
        expected.host.astype(str)
    )
    for _ in range(2):
        tab.get_by_role("button", name="Density").click()
    densest = expected.host[expected.density_g_cm3.idxmax()]
    expect(hosts.first).to_have_text(densest)
    reasons = expected.reasons[expected.density_g_cm3.idxmax()]
    expect(tab.locator("tr.under").first).to_contain_text(reasons[:25])
    assert fits_a_phone(tab)
    hosts.first.click()
    expect(tab.locator("h1")).to_have_text(densest)
    expect(tab.locator(".card h2").first).to_have_text("With Ce3+")


def test_a_long_screen_shows_progress_and_is_cancelled(tab):
    tab.goto("/screen")
    tab.select_option("#source", "elements")
    tab.fill("#elements", "Li Na K Mg Ca Sr Ba Y La Al Ga Si Ge P B O N F")
    tab.fill("#max_amount", "6")
    tab.click(".primary")
    expect(tab.get_by_role("status")).to_contain_text("candidates")
    tab.click("#cancel")
    expect(tab.get_by_role("status")).to_have_text("Cancelled.")


def test_explain_keeps_the_file_after_an_error(tab, examples):
    table = pd.read_csv(examples / "eu2_peaks.csv").rename(columns={"emission": MARKUP})
    tab.goto("/explain")
    tab.set_input_files(
        "#table", {"name": "a.csv", "mimeType": "text/csv", "buffer": table.to_csv().encode()}
    )
    tab.fill("#target", "absent")
    tab.fill("#bootstrap", "50")
    tab.click(".primary")
    expect(tab.locator("#form-error")).to_contain_text("absent")
    tab.fill("#target", MARKUP)
    tab.click(".primary")
    expect(tab.locator("h1")).to_contain_text(MARKUP)
    expect(tab.locator(".remark").first).to_contain_text("In a.csv: took 'formula' as the formula")
    assert not tab.locator("main script, img:not([src])").count()
    assert fits_a_phone(tab)


def test_a_stored_run_opens_whatever_the_form_wishes(tab):
    run = Path(__file__).parents[1] / "stored" / "run-families.json"
    tab.goto("/screen?colour=red&source=show")
    tab.set_input_files("#show", {"name": "a.json", "mimeType": "text/plain", "buffer": b"{}"})
    tab.click(".primary")
    expect(tab.locator("#form-error")).to_contain_text("a.json is damaged")
    tab.set_input_files("#show", run)
    tab.click(".primary")
    expect(tab.locator("h1")).to_have_text("A stored screen")
    saved = pd.read_csv(download(tab, tab.get_by_text("↓ CSV").first))
    assert saved.host.tolist() == lumiscout.screen(show=run).shortlist.host.tolist()
    assert fits_a_phone(tab)


def test_browsing_what_is_known_leads_to_a_record_and_to_its_host(tab):
    tab.goto("/known")
    tab.select_option("#activator", "Eu2+")
    tab.select_option("#colour", "red")
    tab.fill("#max_fwhm", "60,5")
    tab.fill("#require", MARKUP)
    tab.click(".primary")
    expect(tab.locator("#form-error")).to_contain_text("is no element")
    assert not tab.locator("main script").count()
    tab.fill("#require", "N")
    tab.click(".primary")
    expected = lumiscout.known(activator="Eu2+", colour="red", max_fwhm=60.5, require="N")
    hosts = tab.locator(".grid").first.locator("tbody a")
    expect(hosts).to_have_text(expected.host.unique().tolist())
    expect(tab.locator("figure.known img")).to_be_visible()
    assert pd.read_csv(download(tab, tab.get_by_text("↓ CSV"))).host.tolist() == expected.host.tolist()
    assert fits_a_phone(tab)
    hosts.filter(has_text="SrLiAl3N4").click()
    expect(tab.locator("#record")).to_contain_text("cited")
    assert fits_a_phone(tab)
    expect(tab.locator(".answer").first).to_contain_text("cited")


def test_the_evidence_stays_through_links_and_downloads(tab):
    peak = lumiscout.predict("SrAl2O4", evidence="none").eu2_emission_nm[0]
    tab.goto("/?host=SrAl2O4&host=CaS")
    tab.select_option("#evidence", "none")
    expect(tab).to_have_url(re.compile("evidence=none"))
    assert pd.read_csv(download(tab, tab.get_by_text("↓ CSV"))).eu2_emission_nm[0] == pytest.approx(peak)
    tab.locator("tbody a").first.click()
    expect(tab.locator(".answer").first).to_have_text(re.compile(f"{peak:.0f} nm .* predicted"))
    tab.goto("/screen?source=family&family=garnet&top=2&evidence=none")
    tab.click(".primary")
    tab.locator("tbody a").first.click(timeout=120_000)
    expect(tab.locator("#evidence")).to_have_value("none")


def test_a_typed_value_moves_every_part_of_the_page(tab):
    tab.goto("/?host=YAG:Ce&pbe_gap=5")
    tab.fill("#pbe_gap", "5.3")
    tab.fill("#ce3_5d1", "2.9")
    expect(tab.locator("#ce3_card")).to_contain_text("2.90 eV = 428 nm (given)")
    expect(tab.locator("#lattice")).to_contain_text("5.3 eV (given)")


def test_mine(tab, examples):
    tab.goto("/mine")
    tab.click(".primary")
    expect(tab.locator("#sources-error")).not_to_be_empty()
    tab.set_input_files("#sources", examples / "papers.ris")
    tab.click(".primary")
    counts = pd.read_csv(download(tab, tab.locator('a[href$="counts.csv"]')))
    assert counts.host.tolist() == lumiscout.mine(examples / "papers.ris").counts.host.tolist()
    sentence = tab.locator("tr.under q", has_text="serve as references")
    expect(sentence).to_be_hidden()
    tab.locator("tr.under summary", has_text="2 papers").click()
    expect(sentence).to_be_visible()
    assert fits_a_phone(tab)


def test_mined_values_go_into_a_host_page_and_stay_there(tab, examples):
    tab.goto("/mine")
    tab.set_input_files("#sources", examples / "values.ris")
    tab.click(".primary")
    expect(tab.locator("#result h2").first).to_have_text("Check these first")
    values = download(tab, tab.locator('a[href$="/values.csv"]')).read_bytes()

    tab.goto("/?host=Ba3Lu2B6O15:Eu2%2B")
    tab.click(".literature summary")
    tab.set_input_files("#literature", {"name": "values.csv", "mimeType": "text/csv", "buffer": values})
    expect(tab.locator(".answer").first).to_contain_text("560 nm")
    tab.fill("#host-0", "Ba3Y2B6O15:Eu2+")
    tab.click(".primary")
    expect(tab.locator(".answer").first).to_contain_text("520 nm")
    clashes = pd.read_csv(download(tab, tab.locator('a[href*="disagreements.csv"]')))
    assert clashes[["value", "other"]].to_numpy().tolist()[0] == [575, 520]
    assert fits_a_phone(tab)

    tab.set_input_files("#literature", {"name": "a.csv", "mimeType": "text/csv", "buffer": b""})
    expect(tab.locator("#literature-error")).to_contain_text("a.csv")


def test_a_long_report_pages_sorts_filters_and_holds_every_column(tab, tmp_path):
    frame = lumiscout.predict([f"Sr{2 - n / 1000:g}Ba{n / 1000:g}SiO4" for n in range(1, 1500)] + ["LaBr3"])
    lumiscout.show(frame).save(tmp_path / "report.html")
    tab.goto((tmp_path / "report.html").as_uri())
    rows = tab.locator("tbody tr")
    expect(rows).to_have_count(100)
    tab.get_by_text("Next").click()
    expect(rows.first).to_contain_text(frame.host[100])
    tab.get_by_role("button", name="Chance that Eu").click()
    expect(rows.first).to_contain_text(f"{frame.eu2_probability.min():.0%}")
    tab.get_by_placeholder("Filter").fill("labr")
    expect(rows).to_have_count(1)
    saved = pd.read_csv(download(tab, tab.get_by_text("↓ CSV")))
    assert list(saved) == list(frame)
    assert saved.eu2_emission_nm.tolist() == pytest.approx(frame.eu2_emission_nm.tolist())


def test_a_report_works_in_a_notebooks_frame(tab):
    tab.set_content(lumiscout.show(lumiscout.levels("CaS"))._repr_html_())
    expect(tab.frame_locator("iframe").get_by_text("↓ SVG")).to_be_visible()
