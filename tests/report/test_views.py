"""One view, drawn in a terminal and as HTML."""

import subprocess
import sys
from dataclasses import dataclass

import pandas as pd
import pytest
from lxml import html

import lumiscout
from lumiscout.report.blocks.block import HTML, IN_FULL, TERMINAL, Outlet
from lumiscout.report.blocks.pictures import Picture, Pictures
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.text import (
    Facts,
    HostLink,
    LabelledTexts,
    Paragraph,
    Quotation,
    footnote,
    warning,
)
from lumiscout.report.blocks.view import BlockGroup, Section, View
from lumiscout.report.html.document import fragment
from lumiscout.report.terminal.printer import print_view
from lumiscout.report.views import registry
from lumiscout.report.views.registry import shows, view_of
from lumiscout.report.words.statement import Statement

PEAKS = pd.DataFrame(
    {
        "host": ["CaS", "SrS"],
        "eu2_emission_nm": [650.4, 610.2],
        "eu2_emission_nm_low": [650.4, 590.0],
        "eu2_emission_nm_high": [650.4, 630.0],
        "eu2_emission_nm_from": ["cited", "model"],
        "note": ["", ""],
    }
)


@pytest.fixture
def printed(capsys):
    def run(view, details=False):
        print_view(view, details)
        return " ".join(capsys.readouterr().out.split())

    return run


def text_of(view, **page):
    return " ".join(html.fromstring(f"<div>{fragment(view, **page)}</div>").text_content().split())


def fail():
    raise AssertionError("this is not shown, and so must not be made")


def test_a_new_result_needs_one_view_for_every_outlet(printed, monkeypatch):
    @dataclass
    class Tasting:
        flavour: str

    registry._import_all_views()
    monkeypatch.setattr(registry, "_BY_TYPE", dict(registry._BY_TYPE))

    @shows(Tasting)
    def tasting_view(result):
        facts = Facts(
            [Statement("Flavour", result.flavour, "cited"), LabelledTexts("Steps", ["sniff", "sip"])]
        )
        table = ResultTable(PEAKS, ["host", "eu2_emission_nm", "note"], main_ranges=["eu2_emission_nm"])
        return View("A tasting", [Section([facts, table], title="Notes of it")], lead="It went well.")

    report = html.fromstring(lumiscout.show(Tasting("bitter")).html).text_content()
    terminal = printed(view_of(Tasting("bitter")))
    for text in (
        "A tasting",
        "Notes of it",
        "bitter",
        "(cited)",
        "sniff",
        "650",
        "590 to 630",
        "It went well.",
    ):
        assert text in report and text in terminal
    assert "650†" in terminal and "† cited" in terminal
    assert "Note " not in terminal  # an empty column is left out


def test_blocks_are_shown_and_made_in_their_outlets_only(printed):
    outlets = {"terminal": TERMINAL, "full": IN_FULL, "page": Outlet.PAGE, "report": Outlet.REPORT}
    view = View("", [BlockGroup([Paragraph(name)], where) for name, where in outlets.items()])
    assert printed(view) == "terminal --details gives more."
    assert printed(view, details=True) == "terminal full"
    assert text_of(view) == "Results full report"
    assert text_of(view, downloads="/{table}.{kind}") == "Results full page"
    assert printed(View("t", [BlockGroup(fail, HTML), Pictures([Picture("a", "b", fail)])])) == "t"
    assert text_of(View("t", [BlockGroup(fail, TERMINAL)])) == "t"


def test_a_terminal_says_a_footnote_once(printed):
    view = View("", [footnote("Mind."), Paragraph("one"), footnote("Mind."), Paragraph("two")])
    assert printed(view) == "one two Mind."


def test_text_stays_text_in_every_block(printed):
    text = "[red]<b>x</b>\x1b[2J"
    table = ResultTable(pd.DataFrame({text: [text]}), notes=lambda _: [Quotation(text, text + "!", text)])
    facts = Facts([Statement(text, text), LabelledTexts(text, [text])])
    blocks = [Paragraph(text), warning(text), facts, Quotation(text, "", ""), table]
    view = View(text, [Section(blocks, title=text, subtitle=text, lead=text)], lead=text)
    terminal = printed(view)
    assert terminal.count("[red]<b>x</b>") == 14 and "\x1b" not in terminal
    assert "<b>" not in fragment(view)


def test_a_link_gets_the_whole_row():
    rows = []

    def link(row):
        rows.append(dict(row))
        return "/there"

    table = ResultTable(PEAKS, ["host"], activator="Eu2+")
    view = View("", [table, Paragraph(HostLink("BaS", {"host": "BaS"}))])
    assert fragment(view, link=link).count('href="/there"') == 3
    assert rows[0]["eu2_emission_nm_from"] == "cited" and rows[0]["activator"] == "Eu2+"
    assert "href" not in fragment(view)


def test_a_narrow_terminal_drops_the_minor_columns_first(printed, monkeypatch):
    frame = pd.DataFrame({name: [name * 20] for name in "abc"})
    view = View("", [ResultTable(frame, minor_columns=["b", "a"])])
    assert "b" * 20 in printed(view)
    monkeypatch.setenv("TTY_COMPATIBLE", "1")
    monkeypatch.setenv("COLUMNS", "50")
    narrow = printed(view)
    assert "a" * 20 in narrow and "b" * 20 not in narrow and "c" * 20 in narrow


def test_a_row_that_failed_a_screen_has_its_own_name(printed):
    listed = pd.DataFrame({"Sample": ["A-1", "B-2", "C-3"], "Formula": ["CaS", "Qq", "Y2O3"]})
    view = view_of(lumiscout.screen(input=listed, colour="red"))
    for text in (printed(view), text_of(view)):
        assert "B-2" in text and "C-3" in text


def test_predictions_for_an_earlier_result_are_shown_as_predictions():
    edges = pd.DataFrame({"host": ["NaCl"], "run_vbm_ev": [1.0]})
    for earlier in (edges, lumiscout.known("CaS").head(1)):
        assert view_of(lumiscout.predict(input=earlier, column="host")).title == earlier.host.iloc[0]


def test_the_terminal_path_loads_no_drawing_library():
    code = """
import sys, lumiscout
from lumiscout.report.terminal.printer import print_view
from lumiscout.report.views.registry import view_of
for result in lumiscout.predict("YAG:Ce"), lumiscout.levels("YPO4"), lumiscout.known("CaS"):
    print_view(view_of(result), details=True)
print({"matplotlib", "jinja2"} & set(sys.modules))
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines()[-1] == "set()"
