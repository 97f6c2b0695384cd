import pytest

import lumiscout
from lumiscout.errors import InputError
from lumiscout.report.figures.stacked_diagram import stacked_diagram
from lumiscout.report.level_diagram import level_diagram


def curves(figure):
    return {line.get_label(): line for line in figure.axes[0].lines}


def test_the_zigzags_show_the_tables_numbers():
    result = lumiscout.levels(["Qq", "CaS", "Y3Al5O12"])
    rows = result.table[(result.table.host == "Y3Al5O12") & result.table.ion.str.endswith("3+")]
    assert list(curves(level_diagram(result, 2))["Ln³⁺ 4f"].get_ydata()) == rows.level_4f_ev.tolist()


def test_given_and_estimated_look_different():
    known, estimated = (level_diagram(lumiscout.levels("Y3Al5O12", u=u)) for u in (6.8, None))
    assert curves(estimated)["Ln³⁺ 4f"].get_markerfacecolor() == "white"
    assert curves(known)["Ln³⁺ 4f"].get_markerfacecolor() != "white"
    assert "6.80 eV (given)" in known.axes[0].get_xlabel()


@pytest.mark.parametrize("count", [15, 200])
def test_every_host_has_a_label_of_its_own(count):
    figure = stacked_diagram(lumiscout.predict(["Cs2LiYCl6"] * count + ["Qq"]))
    figure.draw_without_rendering()
    assert sum(len(axes.get_xticklabels()) for axes in figure.axes) == count
    for axes in figure.axes:
        pitch = axes.bbox.width / figure.dpi * 72 / (axes.get_xlim()[1] - axes.get_xlim()[0])
        assert pitch > 1.2 * axes.get_xticklabels()[0].get_fontsize()


def test_groups_get_panels():
    figure = stacked_diagram(lumiscout.predict(["CaS", "CaO", "SrS"]), "Eu2+", ["S", "O", "S"])
    assert [(axes.get_title("left"), len(axes.get_xticks())) for axes in figure.axes] == [("S", 2), ("O", 1)]


def test_too_many_hosts():
    with pytest.raises(InputError, match="700"):
        stacked_diagram(lumiscout.predict(["CaS"] * 701))
