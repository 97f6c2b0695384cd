"""Predicted against measured values."""

from typing import Any, cast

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
_OUTLYING = 2.5  # times the median error
_LABEL_PLACES = [(across, up) for across in (7, 20, -7, -20) for up in (0, -9, 9, -18, 18, -28)]
"""In points from the outlier, nearest first."""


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

    scores = regression_scores(truth, predicted)
    suffix = literal(f" {unit}".rstrip())
    lines = [f"n = {len(truth):,}", *(f"{s.upper()} {_short(scores[s])}{suffix}" for s in ("mae", "rmse"))]
    lines.append(f"R² {scores['r2']:.2f}")
    if interval is not None:
        below, above = np.asarray(interval, dtype=float)
        panel.vlines(truth, below, above, color=GREY, linewidth=0.6, alpha=min(0.5, 6 / len(truth) ** 0.5))
        lines.append(f"{np.mean((below <= truth) & (truth <= above)):.0%} inside interval")
    corner = {"facecolor": "white", "edgecolor": "none", "alpha": 0.75, "pad": 2}
    panel.text(0.03, 0.98, "\n".join(lines), transform=panel.transAxes, va="top", fontsize=9, bbox=corner)

    classes = np.zeros(len(truth), dtype=str) if groups is None else np.asarray(groups, dtype=str)
    kinds, counts = np.unique(classes, return_counts=True)
    kinds = kinds[np.argsort(-counts, kind="stable")]
    style = {"s": np.clip(4000 / len(truth), 4, 24), "alpha": 0.8, "linewidths": 0, "zorder": 2}
    points = [
        panel.scatter(
            truth[classes == name],
            predicted[classes == name],
            color=_COLOURS[index % len(_COLOURS)],
            marker=_MARKERS[index % len(_MARKERS)],
            rasterized=len(truth) > 5000,
            **style,
        )
        for index, name in enumerate(kinds)
    ]
    if groups is not None:
        panel.legend(points, map(literal, kinds), loc="lower right", frameon=False, fontsize=8)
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


def _label_outliers(panel: Axes, truth: np.ndarray, predicted: np.ndarray, names: np.ndarray) -> None:
    """Each label takes the nearest place that is inside the panel, clear of texts, and covers few points."""
    panel.figure.draw_without_rendering()  # type: ignore[union-attr]
    legend = panel.get_legend()
    frame = panel.get_window_extent()
    taken = [text.get_window_extent() for text in (*panel.texts, *([legend] if legend else []))]
    points = panel.transData.transform(np.column_stack([truth, predicted]))
    per_point = panel.figure.dpi / 72
    line = {"arrowstyle": "-", "color": GREY, "linewidth": 0.5, "shrinkA": 0, "shrinkB": 2}

    def hindrance(box: Bbox) -> tuple[bool, int, int]:
        is_outside = not all(frame.contains(*corner) for corner in box.corners())
        return is_outside, box.count_overlaps(taken), box.padded(2 * per_point).count_contains(points)

    for row in outliers(truth, predicted):
        text = host_label(str(names[row]))
        point = (truth[row], predicted[row])
        label = panel.annotate(text, point, (0, 0), textcoords="offset points", fontsize=7.5, va="center")
        width, height = label.get_window_extent().size
        label.remove()
        boxes = {}
        outward = 1 if truth[row] > predicted[row] else -1  # from the diagonal
        for across, up in outward * np.array(_LABEL_PLACES):
            x, y = points[row] + per_point * np.array([across, up])
            boxes[across, up] = Bbox.from_bounds(
                x if across > 0 else x - width, y - height / 2, width, height
            )
        place = min(boxes, key=lambda own: hindrance(boxes[own]))
        style: dict[str, Any] = {
            "fontsize": 7.5,
            "va": "center",
            "ha": "left" if place[0] > 0 else "right",
            "in_layout": False,
        }
        pointer = line | {"relpos": (0 if place[0] > 0 else 1, 0.5)}
        panel.annotate(text, point, place, textcoords="offset points", arrowprops=pointer, **style)
        taken.append(boxes[place])


def _short(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:#.3g}"
