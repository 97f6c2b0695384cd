import io

import numpy as np
import pandas as pd
import pytest
from lxml import html

import lumiscout
from lumiscout.report.figures.known_chart import known_chart
from lumiscout.report.terminal.printer import print_view
from lumiscout.report.views.known import known_view
from lumiscout.report.words.known import phosphors, with_widths
from lumiscout.report.words.wording import kind_heading
from lumiscout.report.workbook import with_summary


def test_a_phosphors_line_has_the_values_of_predict():
    table = phosphors(lumiscout.known(activator="Eu2+")).query("phase == ''")
    rows = lumiscout.predict(table.host.tolist()).set_axis(table.index)
    for kind in ("emission_nm", "fwhm_nm"):
        has = table[kind].notna() & (rows.error == "") & (rows.eu2_emits != "dark")
        assert has.sum() > 50
        assert table[kind][has].tolist() == pytest.approx(rows[f"eu2_{kind}"][has].tolist())
        assert table[f"{kind}_from"][has].tolist() == rows[f"eu2_{kind}_from"][has].tolist()


def test_a_filter_sees_the_usual_polymorph_as_the_bare_formula():
    table = phosphors(lumiscout.known("SrAl2O4:Eu2+", colour="green", max_fwhm=90))
    assert table[["emission_nm_from", "fwhm_nm_from"]].to_numpy().tolist() == [["cited", "model-labelled"]]


def test_a_point_is_filled_only_if_both_values_are_cited():
    rows = lumiscout.known(activator="Eu2+")
    points = with_widths(phosphors(rows))
    cited = (points.emission_nm_from == "cited") & (points.fwhm_nm_from == "cited")
    filled, hollow = known_chart(rows).axes[0].collections
    for drawn, own in ((filled, points[cited]), (hollow, points[~cited])):
        assert np.array_equal(drawn.get_offsets(), own[["emission_nm", "fwhm_nm"]])
    assert len(filled.get_facecolors()) and not len(hollow.get_facecolors())


def test_the_terminal_gives_records_or_lines(cli, tmp_path):
    done = cli("known", "SrAl2O4", "Qq")
    assert done.returncode == 1
    assert all(text in done.stdout for text in ("520.5 nm", "cited", "model-labelled", "unknown symbol"))
    done = cli("known", "--colour", "red", "--plot", tmp_path / "a.png")
    assert "* model-labelled" in done.stdout and (tmp_path / "a.png").exists()
    assert "nothing to plot" in cli("known", "La2O3:Ce", "--plot", tmp_path / "b.png").stderr


@pytest.mark.parametrize(
    "options",
    [
        {"quantity": "structure"},
        {"quantity": "density_g_cm3,iqe_percent"},
        {"require": "Xe"},
        {"hosts": "Qq"},
    ],
)
def test_any_selection_has_a_view_even_from_a_file(options, capsys):
    table = lumiscout.known(**options)
    print_view(known_view(table))
    first = "".join(table.host[:1])
    assert first in capsys.readouterr().out
    for rows in (table, pd.read_csv(io.StringIO(table.to_csv(index=False)))):
        assert first in html.fromstring(lumiscout.show(rows).html).find(".//main").text_content()


def test_citations_and_notes_stay_text():
    text = "</table><script>1</script>"
    rows = lumiscout.known("SrAl2O4").assign(citation=f"{text} 10.1000/a", note=text, phase=text)
    tree = html.fromstring(lumiscout.show(rows).html)
    assert len(tree.xpath("//script")) == 1
    assert set(tree.xpath("//a/@href")) == {"https://doi.org/10.1000/a"}


@pytest.mark.parametrize(
    ("activators", "kind", "label"),
    [
        (["Mn4+"], "excitation_nm", "⁴T₂ excitation band"),
        (["Mn4+"], "second_excitation_nm", "⁴T₁ excitation band"),
        (["Cr3+"], "excitation_nm", "⁴T₁ excitation band"),
        (["Cr3+"], "second_excitation_nm", "⁴T₂ excitation band"),
        (["Cr3+", "Mn4+"], "excitation_nm", "Excitation peak"),
        (["Cr3+", "Mn4+"], "second_excitation_nm", "Second excitation band"),
        (["Ni2+"], "second_excitation_nm", "Second excitation band"),
        (["Mn4+", "Eu2+"], "emission_nm", "Emission peak"),
    ],
)
def test_a_band_has_its_terms_name_only_if_that_holds_for_every_activator(activators, kind, label):
    assert kind_heading(kind, activators) == (label, "nm")


def test_the_ultraviolet_band_of_manganese_is_its_t1_band_wherever_it_is_shown():
    rows = lumiscout.known("K2SiF6:Mn4+", quantity="second_excitation_nm")
    text = html.fromstring(lumiscout.show(rows).html).find(".//main").text_content()
    assert text.count("⁴T1 excitation band") == 2
    assert "T2" not in text
    (summary,) = with_summary(rows, "xlsx").values()
    assert set(summary["Quantity"]) == {"⁴T₁ excitation band (nm)"}
