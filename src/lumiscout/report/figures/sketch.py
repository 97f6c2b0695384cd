"""A diagram as plain lines, areas and labels, and how Matplotlib draws one.

A page draws the same sketch from an SVG template, which takes a small part of Matplotlib's time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from numpy.typing import ArrayLike

from lumiscout.report.figures.style import INK, legend, literal, new_figure

Dashes = tuple[float, ...]
"""Lengths of ink and of gaps, in line widths. A solid line has none."""
DASHED = (2, 0.8)
DOTTED = (1, 1.65)
KEY_COLUMNS = 3
CAPTION_SIZE = 7.5
_BACKING = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 1}


@dataclass(frozen=True, eq=False)
class SketchLine:
    """Sizes are in points. With a width of 0 it is its markers alone, and NaN leaves a gap."""

    x: ArrayLike = ()
    y: ArrayLike = ()
    colour: str = INK
    width: float = 1
    dashes: Dashes = ()
    marker: Literal["", "o", "s", "x", "_", "^", "v"] = ""
    size: float = 4.5
    fill: str = ""
    """Of the markers, if not the line's colour."""
    label: str = ""


@dataclass(frozen=True, eq=False)
class SketchArea:
    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    colour: str
    opacity: float = 1


@dataclass(frozen=True)
class SketchLabel:
    """`offset` leads from the place to the text, in points to the right and up."""

    x: float
    y: float
    text: str
    colour: str = INK
    size: float = 9
    across: Literal["left", "center", "right"] = "left"
    up: Literal["bottom", "center", "top"] = "center"
    offset: tuple[float, float] = (0, 0)
    is_backed: bool = False
    is_upright: bool = False
    """It then reads upward, starting at its place."""


Mark = SketchLine | SketchArea | SketchLabel


@dataclass(frozen=True, eq=False)
class Sketch:
    """Areas lie under lines, and lines under labels. `keys` are the lines of the legend."""

    title: str
    x_limits: tuple[float, float]
    y_limits: tuple[float, float]
    y_label: str
    caption: str
    marks: Sequence[Mark]
    keys: Sequence[SketchLine]
    x_names: Sequence[str] = ()
    """What stands at 0, 1, 2 and so on, in place of numbers."""
    x_label: str = ""

    @property
    def key_rows(self) -> int:
        return ceil(len(self.keys) / KEY_COLUMNS)

    def all(self, kind: type) -> list[Any]:
        return [mark for mark in self.marks if isinstance(mark, kind)]


def as_line(line: SketchLine) -> Line2D:
    return Line2D(
        np.atleast_1d(line.x),
        np.atleast_1d(line.y),
        color=line.colour,
        linewidth=line.width,
        linestyle=(0, line.dashes) if line.dashes else "-",
        solid_capstyle="butt",
        marker=line.marker,
        markersize=line.size,
        markerfacecolor=line.fill or line.colour,
        label=line.label,
    )


def _literal_lines(text: str) -> str:
    return "\n".join(map(literal, text.split("\n")))


def _write(axes: Axes, label: SketchLabel) -> None:
    axes.annotate(
        _literal_lines(label.text),
        (label.x, label.y),
        label.offset,
        textcoords="offset points",
        annotation_clip=False,
        color=label.colour,
        fontsize=label.size,
        ha=label.across,
        va=label.up,
        rotation=90 if label.is_upright else 0,
        rotation_mode="anchor",
        bbox=_BACKING if label.is_backed else None,
    )


def as_figure(sketch: Sketch) -> Figure:
    figure, axes = new_figure(6.4, 5.6)
    for area in sketch.all(SketchArea):
        axes.fill_between(area.x, area.low, area.high, color=area.colour, alpha=area.opacity, linewidth=0)
    for line in sketch.all(SketchLine):
        axes.add_line(as_line(line))
    for label in sketch.all(SketchLabel):
        _write(axes, label)
    axes.set(xlim=sketch.x_limits, ylim=sketch.y_limits, ylabel=sketch.y_label)
    if sketch.x_names:
        axes.set_xticks(range(len(sketch.x_names)), sketch.x_names)
    axes.spines[["top", "right"]].set_visible(True)
    axes.set_title(literal(sketch.title), loc="left", pad=10 + 12 * sketch.key_rows)
    place = {"loc": "lower left", "bbox_to_anchor": (0, 1), "borderaxespad": 0.2, "columnspacing": 1.2}
    legend(axes, handles=list(map(as_line, sketch.keys)), ncols=KEY_COLUMNS, **place)
    below = _literal_lines(f"{sketch.x_label}\n{sketch.caption}".strip())
    axes.set_xlabel(below, fontsize=9 if sketch.x_label else CAPTION_SIZE, labelpad=8, linespacing=1.5)
    return figure
