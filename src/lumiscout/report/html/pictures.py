"""Any picture of a view as SVG."""

import threading

from lumiscout.report.blocks.pictures import Picture
from lumiscout.report.figures.emitters import BandChart, CieChart
from lumiscout.report.figures.sketch import Sketch
from lumiscout.report.figures.style import figure_bytes
from lumiscout.report.html.colour_figures import band_svg, cie_svg
from lumiscout.report.html.sketches import sketch_svg

_MATPLOTLIB = threading.Lock()
"""Matplotlib's fonts and its mathtext parser are shared between figures, so one thread draws at a time."""


def svg_of(picture: Picture) -> bytes:
    """Draw the picture, the first time that it is asked for."""
    if picture.svg is None:
        picture.svg = _drawn(picture)
    return picture.svg


def _drawn(picture: Picture) -> bytes:
    with _MATPLOTLIB:
        drawing = picture.draw()
        if not isinstance(drawing, Sketch | BandChart | CieChart):
            return figure_bytes(drawing, "svg")
    if isinstance(drawing, Sketch):
        return sketch_svg(drawing, picture.description).encode()
    if isinstance(drawing, BandChart):
        return band_svg(drawing).encode()
    return cie_svg(drawing).encode()
