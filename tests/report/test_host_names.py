import random
import re

import pytest
from lxml import etree

import lumiscout
from lumiscout.report.figures.sketch import Sketch, SketchLabel, SketchLine
from lumiscout.report.figures.stacked_diagram import stacked_diagram
from lumiscout.report.html.sketches import sketch_svg
from lumiscout.report.words.host_names import told_apart
from lumiscout.report.words.typesetting import shortened


def test_polymorphs_and_files_are_told_apart():
    figure = stacked_diagram(lumiscout.predict(["α-Ca2SiO4", "β-Ca2SiO4:Eu", "Ca2SiO4"]))
    assert [label.get_text() for label in figure.axes[0].get_xticklabels()] == [
        "α-Ca₂SiO₄",
        "β-Ca₂SiO₄",
        "Ca₂SiO₄",
    ]
    assert told_apart(["ZnS"] * 2, ["cubic.cif", "ZnS:Eu"]) == ["ZnS (cubic.cif)", "ZnS"]


def test_long_formulas_differ_and_keep_their_amounts_whole():
    rng, elements = random.Random(0), ["Li", "Na", "K", "Ca", "Sr", "Ba", "Y", "La", "Al", "Si", "O"]
    parts = [[f"{symbol}{rng.choice([0.125, 0.125, 0.125, 12.5])}" for symbol in elements] for _ in range(60)]
    formulas = list(dict.fromkeys(map("".join, parts)))
    assert len(set(told_apart(formulas, formulas))) == len(formulas)
    for own in parts:
        assert set(re.findall("[A-Z][^A-Z…]*", shortened("".join(own)))) < set(own)


def test_a_sketch_as_svg_keeps_proportions_gaps_and_text():
    line = SketchLine([0, 1, 2, 3, 4], [0, 10, float("nan"), 5, 5], "#123456")
    sketch = Sketch("<b>", (0, 4), (0, 10), "y", "", [line, SketchLabel(1, 1, "a & b")], [])
    svg = etree.fromstring(sketch_svg(sketch, "a").encode())
    (path,) = svg.xpath("//*[@stroke='#123456']/@d")
    x0, y0, x1, y1, x3, y3, _, _ = map(float, re.findall(r"[\d.]+", path))
    assert path.count("M") == 2 and y1 < y0
    assert (x3 - x0, y3) == pytest.approx((3 * (x1 - x0), (y0 + y1) / 2), abs=0.2)
    assert {"<b>", "a & b"} <= set(svg.itertext())
