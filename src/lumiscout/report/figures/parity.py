"""Predicted against measured values."""

from itertools import cycle
from typing import cast

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.transforms import Bbox
from numpy.typing import ArrayLike

from lumiscout.learning.validation import regression_scores
from lumiscout.report.figures.style import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    RED,
    SKY,
    host_label,
    literal,
    new_figure,
)
from lumiscout.report.words.typesetting import typeset_ions

_COLOURS = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY)
_MARKERS = "os^Dv"
_MAX_LABELS = 6
_LABEL_SIZE = 7.5
_OUTLYING = 2.5  # times the median error
_LABEL_PLACES = [(across, up) for across in (7, 20, -7, -20) for up in (0, -9, 9, -18, 18, -28)]
"""In points from the outlier, nearest first."""


def _three_figures(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"


def _score_lines(truth: np.ndarray, predicted: np.ndarray, unit: str) -> list[str]:
    scores = regression_scores(truth, predicted)
    suffix = literal(f" {unit}".rstrip())
    return [
        f"n = {len(truth):,}",
        f"MAE {_three_figures(scores['mae'])}{suffix}",
        f"RMSE {_three_figures(scores['rmse'])}{suffix}",
        f"R² {scores['r2']:.2f}",
    ]


def _draw_points(panel: Axes, truth: np.ndarray, predicted: np.ndarray, groups: ArrayLike | None) -> None:
    """The largest group is drawn first, so that it hides no other."""
    classes = np.zeros(len(truth), dtype=str) if groups is None else np.asarray(groups, dtype=str)
    names, counts = np.unique(classes, return_counts=True)
    names = names[np.argsort(-counts, kind="stable")]
    drawn = []
    for name, colour, marker in zip(names, cycle(_COLOURS), cycle(_MARKERS)):
        points = panel.scatter(
            truth[classes == name],
            predicted[classes == name],
            s=np.clip(4000 / len(truth), 4, 24),
            color=colour,
            marker=marker,
            alpha=0.8,
            linewidths=0,
            zorder=2,
            rasterized=len(truth) > 5000,
        )
        drawn.append(points)
    if groups is not None:
        panel.legend(drawn, map(literal, names), loc="lower right", frameon=False, fontsize=8)


def parity_plot(
    truth: ArrayLike,
    predicted: ArrayLike,
    *,
    label: str = "value",
    unit: str = "",
    interval: tuple[ArrayLike, ArrayLike] | None = None,
    groups: ArrayLike | None = None,
    names: ArrayLike | None = None,
    axes: Axes | None = None,
) -> Figure:
    """A parity plot with its scores in the corner, in a new figure or on `axes`.

    `interval` is (low, high) for each prediction; `groups` names each point's class in the legend.
    The outliers are labelled with their `names`.
    """
    truth = np.asarray(truth, dtype=float)
    predicted = np.asarray(predicted, dtype=float)
    panel = axes or new_figure(4.4, 4.3)[1]
    low = min(truth.min(), predicted.min())
    high = max(truth.max(), predicted.max())
    margin = 0.06 * (high - low) or 1.0
    limits = (low - margin, high + margin)
    panel.plot(limits, limits, color=GREY, linewidth=0.9, zorder=1)

    lines = _score_lines(truth, predicted, unit)
    if interval is not None:
        below, above = np.asarray(interval, dtype=float)
        panel.vlines(truth, below, above, color=GREY, linewidth=0.6, alpha=min(0.5, 6 / len(truth) ** 0.5))
        lines.append(f"{np.mean((below <= truth) & (truth <= above)):.0%} inside interval")
    backing = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 2}
    panel.text(0.03, 0.98, "\n".join(lines), transform=panel.transAxes, va="top", fontsize=9, bbox=backing)
    _draw_points(panel, truth, predicted, groups)
    label = typeset_ions(label)
    quantity = literal(f"{label} ({unit})" if unit else label)
    panel.set(xlim=limits, ylim=limits, xlabel=f"Measured {quantity}", ylabel=f"Predicted {quantity}")
    panel.set_box_aspect(1)
    if names is not None:
        _label_outliers(panel, truth, predicted, np.asarray(names, dtype=object))
    return cast(Figure, panel.figure)


def outliers(truth: np.ndarray, predicted: np.ndarray) -> np.ndarray:
    """The worst few points, of those that are well beyond the usual error; worst first."""
    errors = np.abs(predicted - truth)
    worst = np.argsort(-errors, kind="stable")[:_MAX_LABELS]
    return worst[errors[worst] > _OUTLYING * np.median(errors)]


def _label_size(panel: Axes, text: str, point: tuple[float, float]) -> np.ndarray:
    """The width and the height of a label, in pixels."""
    trial = panel.annotate(text, point, (0, 0), textcoords="offset points", fontsize=_LABEL_SIZE, va="center")
    size = np.array(trial.get_window_extent().size)
    trial.remove()
    return size


def _label_box(point: np.ndarray, offset: np.ndarray, size: np.ndarray) -> Bbox:
    """What a label covers at this offset from its point. All are in pixels."""
    x, y = point + offset
    width, height = size
    left = x if offset[0] > 0 else x - width
    return Bbox.from_bounds(left, y - height / 2, width, height)


def _write_label(panel: Axes, text: str, point: tuple[float, float], offset: np.ndarray) -> None:
    is_to_the_right = offset[0] > 0
    pointer = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2}
    panel.annotate(
        text,
        point,
        tuple(offset),
        textcoords="offset points",
        arrowprops=pointer | {"relpos": (0 if is_to_the_right else 1, 0.5)},
        fontsize=_LABEL_SIZE,
        va="center",
        ha="left" if is_to_the_right else "right",
        in_layout=False,
    )


def _label_outliers(panel: Axes, truth: np.ndarray, predicted: np.ndarray, names: np.ndarray) -> None:
    """Each label takes the nearest place that is inside the panel, clear of texts, and covers few points."""
    panel.figure.draw_without_rendering()  # type: ignore[union-attr]
    frame = panel.get_window_extent()
    taken = [text.get_window_extent() for text in panel.texts]
    if legend := panel.get_legend():
        taken.append(legend.get_window_extent())
    pixels = panel.transData.transform(np.column_stack([truth, predicted]))
    pixels_per_point = panel.figure.dpi / 72

    def drawbacks(box: Bbox) -> tuple[bool, int, int]:
        is_outside = not all(frame.contains(*corner) for corner in box.corners())
        points_covered = box.padded(2 * pixels_per_point).count_contains(pixels)
        return is_outside, box.count_overlaps(taken), points_covered

    for row in outliers(truth, predicted):
        text = host_label(str(names[row]))
        point = (truth[row], predicted[row])
        size = _label_size(panel, text, point)
        away_from_diagonal = 1 if truth[row] > predicted[row] else -1
        offsets = away_from_diagonal * np.array(_LABEL_PLACES)
        boxes = [_label_box(pixels[row], pixels_per_point * offset, size) for offset in offsets]
        costs = list(map(drawbacks, boxes))
        best = costs.index(min(costs))
        _write_label(panel, text, point, offsets[best])
        taken.append(boxes[best])
