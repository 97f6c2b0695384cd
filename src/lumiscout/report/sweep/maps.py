"""The figure of a sweep over two variables."""

from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lumiscout.activators.quantity import Quantity
from lumiscout.planning.sweep import Sweep
from lumiscout.report.figures.style import INK, legend, new_figure
from lumiscout.report.sweep.parts import (
    MATCH,
    axis_label,
    doubtful_verdicts,
    draw_cie_diagram,
    draw_failures,
    has_colour,
    mark_keys,
    marks_by_evidence,
    meeting_the_target,
    series_title,
    visible_chromaticities,
)
from lumiscout.report.words.sweep import is_doubtful, shown_quantities

_COLUMNS = 3
_MAX_QUANTITIES = 4
_MAX_LABELS = 20
_HATCH = "////"
_BACKING = {"facecolor": "white", "alpha": 0.75, "linewidth": 0, "pad": 0.8}


def _on_grid(result: Sweep, values: pd.Series) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The two variables' values, and a column of `result.path` with the first variable along its rows."""
    across, up = result.series.axes
    x = result.series.values[across]
    y = result.series.values[up]
    grid = np.full((len(y), len(x)), np.nan)
    grid[y.searchsorted(result.path[up]), x.searchsorted(result.path[across])] = values
    return x, y, grid


def _map(axes: Axes, result: Sweep, values: pd.Series, label: str, colours: str) -> None:
    x, y, grid = _on_grid(result, values)
    filled = axes.contourf(x, y, grid, levels=14, cmap=colours)
    axes.figure.colorbar(filled, ax=axes).ax.tick_params(labelsize=8)
    _, _, peaks = _on_grid(result, result.path[result.activator.emission.name])
    if result.target and np.nanmin(peaks) < result.target.nm < np.nanmax(peaks):
        for colour, width in (("white", 3), (INK, 1.2)):
            axes.contour(x, y, peaks, [result.target.nm], colors=colour, linewidths=width)
    for best in meeting_the_target(result)[result.series.axes].head(1).to_numpy():
        axes.plot(*best, zorder=5, clip_on=False, **MATCH)
    axes.set(xlabel=result.series.axes[0], ylabel=result.series.axes[1])
    axes.set_title(label, loc="left", fontsize=10)


def _marks(axes: Axes, result: Sweep, quantity: Quantity) -> None:
    """Mark the known and the measured members, each with its value unless those would crowd the map."""
    names = result.series.axes
    middle = result.series.limits.mean(axis=0)
    labels: dict[tuple[float, float], float] = {}
    for rows, style in marks_by_evidence(result, quantity):
        axes.plot(*rows[names].to_numpy().T, markersize=6, **style)
        labels |= rows.groupby(names).value.median().to_dict()
    if len(labels) > _MAX_LABELS:
        return
    for point, value in labels.items():
        inward = np.where(point < middle, 1, -1)
        words: dict[str, Any] = {"fontsize": 7, "ha": "center", "va": "center", "bbox": _BACKING, "zorder": 6}
        text = f"{value:.{quantity.digits}f}"
        axes.annotate(text, point, tuple(inward * (14, 8)), textcoords="offset points", **words)


def _hatch_doubtful(axes: Axes, result: Sweep) -> list[Artist]:
    """Hatch where the activator does not work. Returns the key for the legend."""
    doubtful = is_doubtful(result.path, result.activator)
    if not doubtful.any():
        return []
    axes.contourf(*_on_grid(result, doubtful), [0.5, 1.5], colors="none", hatches=[_HATCH])
    return [
        Patch(facecolor="none", hatch=_HATCH, linewidth=0.4, edgecolor=INK, label=doubtful_verdicts(result))
    ]


def _colours(axes: Axes, result: Sweep) -> None:
    draw_cie_diagram(axes)
    axes.plot(*visible_chromaticities(result, result.path).to_numpy().T, ".", color=INK, markersize=1.5)
    axes.plot(*visible_chromaticities(result, meeting_the_target(result).head(1)).to_numpy().T, **MATCH)


def map_figure(result: Sweep) -> Figure:
    """The peak, how sure it is, and the other quantities. The target's line is on each."""
    path = result.path
    quantities = shown_quantities(result)[:_MAX_QUANTITIES]
    peak = quantities[0]
    is_visible = has_colour(result)
    panels = len(quantities) + 1 + is_visible  # one more for the peak's interval, and one for the colours
    rows = ceil(panels / _COLUMNS)
    figure, _ = new_figure(11, 0.8 + 3.1 * rows, rows, _COLUMNS)
    first, second, *free = figure.axes
    half = (path[f"{peak.name}_high"] - path[f"{peak.name}_low"]) / 2
    _map(second, result, half, f"Half the peak's interval ({peak.unit})", "Greys")
    if is_visible:
        _colours(free.pop(0), result)
    for axes, quantity in zip([first, *free], quantities, strict=False):
        _map(axes, result, path[quantity.name], axis_label(quantity), "viridis")
        _marks(axes, result, quantity)
    for axes in free[len(quantities) - 1 :]:
        axes.remove()
    keys = [*mark_keys(result, quantities), *draw_failures(first, result), *_hatch_doubtful(first, result)]
    if len(meeting_the_target(result)):
        keys.append(Line2D([], [], color=INK, linewidth=1.2, label=f"target, {result.target}"))
        keys.append(Line2D([], [], label="likeliest to work", **MATCH))
    figure.suptitle(series_title(result), x=0.01, ha="left")
    if keys:
        legend(figure, handles=keys, loc="outside lower center", ncols=len(keys))
    return figure
