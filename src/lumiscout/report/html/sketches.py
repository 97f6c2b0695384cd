"""A sketch as SVG, from a template. All lengths are in points."""

from dataclasses import dataclass
from math import isnan

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from lumiscout.report.figures.sketch import CAPTION_SIZE, Sketch, SketchArea, SketchLabel, SketchLine
from lumiscout.report.html.environment import environment

_WIDTH = 460
_LEFT = 46
_RIGHT = 422
_HEIGHT = 280
_TITLE = 24
_KEY_ROW = 12
_KEY_WIDTH = 112
_CAPTION_ROW = 11
_AXIS_ROW = 16
_MARKERS = {
    "o": "m-{r} 0a{r} {r} 0 1 0 {d} 0a{r} {r} 0 1 0 -{d} 0",
    "s": "m-{r} -{r}h{d}v{d}h-{d}z",
    "x": "m-{r} -{r}l{d} {d}m0 -{d}l-{d} {d}",
    "_": "m-{r} 0h{d}",
    "^": "m0 -{r}l{r} {d}h-{d}z",
    "v": "m0 {r}l{r} -{d}h-{d}z",
}


def _markers(line: SketchLine, points: list[str]) -> str:
    shape = _MARKERS[line.marker].format(r=line.size / 2, d=line.size)
    return "".join(f"M{point}{shape}" for point in points if point)


def _path(points: list[str]) -> str:
    """It starts anew after each gap."""
    steps = zip(["", *points], points, strict=False)
    return "".join(f"{'L' if before else 'M'}{point}" for before, point in steps if point)


def _ticks(limits: tuple[float, float]) -> list[tuple[float, str]]:
    values = MaxNLocator(8, steps=[1, 2, 5, 10]).tick_values(*limits)
    return [(value, f"{value:zg}".replace("-", "−")) for value in values if limits[0] <= value <= limits[1]]


@dataclass(frozen=True)
class _Frame:
    """Where the sketch's coordinates lie in the picture."""

    sketch: Sketch
    top: float

    def x(self, value: float) -> float:
        low, high = self.sketch.x_limits
        return round(float(_LEFT + (value - low) / (high - low) * (_RIGHT - _LEFT)), 1)

    def y(self, value: float) -> float:
        low, high = self.sketch.y_limits
        return round(float(self.top + (high - value) / (high - low) * _HEIGHT), 1)

    def points(self, x: ArrayLike, y: ArrayLike) -> list[str]:
        """Empty where a value is missing."""
        pairs = zip(np.asarray(x).tolist(), np.asarray(y).tolist(), strict=True)
        return ["" if isnan(a + b) else f"{self.x(a)} {self.y(b)}" for a, b in pairs]

    def outline(self, area: SketchArea) -> str:
        there = self.points(area.x, area.low)
        back = self.points(area.x, area.high)
        return _path(list(filter(None, [*there, *reversed(back)])))


def _placed_keys(sketch: Sketch) -> list[tuple[SketchLine, float, float]]:
    """Each line of the legend with its x and y. They fill one column after the other."""
    placed: list[tuple[SketchLine, float, float]] = []
    for place, key in enumerate(sketch.keys):
        column, row = divmod(place, sketch.key_rows)
        placed.append((key, _LEFT + 4 + _KEY_WIDTH * column, _TITLE + _KEY_ROW * (row + 0.5)))
    return placed


def sketch_svg(sketch: Sketch, description: str) -> str:
    frame = _Frame(sketch, top=_TITLE + _KEY_ROW * sketch.key_rows + 4)
    bottom = frame.top + _HEIGHT
    captions = sketch.caption.splitlines()
    below = bottom + _AXIS_ROW * (2 if sketch.x_label else 1)
    template = environment().get_template("sketch.svg")
    return template.render(
        sketch=sketch,
        description=description,
        frame=frame,
        box=(_LEFT, frame.top, _RIGHT, bottom),
        size=(_WIDTH, below + _CAPTION_ROW * (len(captions) + 1)),
        areas=sketch.all(SketchArea),
        lines=sketch.all(SketchLine),
        labels=sketch.all(SketchLabel),
        keys=_placed_keys(sketch),
        x_ticks=list(enumerate(sketch.x_names)) or _ticks(sketch.x_limits),
        y_ticks=_ticks(sketch.y_limits),
        captions=[(text, below + _CAPTION_ROW * (row + 1.2)) for row, text in enumerate(captions)],
        caption_size=CAPTION_SIZE,
        path=_path,
        markers=_markers,
    )
