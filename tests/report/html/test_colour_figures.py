import numpy as np
import pytest
from lxml import etree

from lumiscout.physics.colour import Band
from lumiscout.report.figures.emitters import BandChart, CieChart, Emitter
from lumiscout.report.html.colour_figures import band_svg, cie_svg


def axis(tree, coordinate, first, second):
    """The value at a place, as a reader takes it from two tick labels."""
    anchor = {"x": "middle", "y": "end"}[coordinate]
    labels = {t.text: t for t in tree.iterfind(f"{{*}}text[@text-anchor='{anchor}']")}
    start, end = (float(labels[str(tick)].get(coordinate)) for tick in (first, second))
    return lambda place: first + (float(place) - start) / (end - start) * (second - first)


@pytest.mark.parametrize("peak", [290, 450, 620, 900])
def test_the_band_peaks_where_it_should_and_fits(peak):
    tree = etree.fromstring(band_svg(BandChart([Emitter("<Eu2+>", "", peak, peak - 20, peak + 90)])).encode())
    x, y = np.array([point.split(",") for point in tree.find("{*}polygon").get("points").split()], float).T
    ticks = [int(t.text) for t in tree.iterfind("{*}text") if (t.text or "").isdigit()]
    assert axis(tree, "x", *ticks[:2])(x[y.argmin()]) == pytest.approx(peak, abs=3)
    assert ticks[0] <= peak - 20 < peak + 90 <= ticks[-1]


def test_the_cie_point_is_at_the_bands_chromaticity():
    tree = etree.fromstring(cie_svg(CieChart([Emitter("Eu2+", "Eu2+", 530, 500, 560)])).encode())
    point, (x, y) = tree.find("{*}circle"), Band(530).chromaticity()
    assert axis(tree, "x", 0.2, 0.8)(point.get("cx")) == pytest.approx(x, abs=0.002)
    assert axis(tree, "y", 0.2, 0.8)(point.get("cy")) == pytest.approx(y, abs=0.015)


def test_an_invisible_band_has_no_point():
    assert b"<circle" not in cie_svg(CieChart([Emitter("Ce3+", "Ce3+", 320, 300, 340)])).encode()
