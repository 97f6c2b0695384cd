"""The figure of a sweep over two variables."""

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
    failures,
    has_colour,
    heading,
    horseshoe,
    mark_keys,
    marks_of,
    met,
    visible,
)
from lumiscout.report.words.columns import spelt_out
from lumiscout.report.words.sweep import is_doubtful, shown_quantities
from lumiscout.report.words.typesetting import typeset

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
    peaks = _on_grid(result, result.path[result.activator.emission.name])[2]
    if result.target and np.nanmin(peaks) < result.target.nm < np.nanmax(peaks):
        for colour, width in (("white", 3), (INK, 1.2)):
            axes.contour(x, y, peaks, [result.target.nm], colors=colour, linewidths=width)
    for best in met(result)[result.series.axes].head(1).to_numpy():
        axes.plot(*best, zorder=5, clip_on=False, **MATCH)
    axes.set(xlabel=result.series.axes[0], ylabel=result.series.axes[1])
    axes.set_title(label, loc="left", fontsize=10)


def _marks(axes: Axes, result: Sweep, quantity: Quantity) -> None:
    """Each with the value that counts there, unless they would crowd the map."""
    names = result.series.axes
    middle = result.series.limits.mean(axis=0)
    labels: dict[tuple[float, float], float] = {}
    for rows, style in marks_of(result, quantity):
        axes.plot(*rows[names].to_numpy().T, markersize=6, **style)
        labels |= rows.groupby(names).value.median().to_dict()
    for point, value in labels.items() if len(labels) <= _MAX_LABELS else ():
        inward = np.where(point < middle, 1, -1)
        words: dict[str, Any] = {"fontsize": 7, "ha": "center", "va": "center", "bbox": _BACKING, "zorder": 6}
        text = f"{value:.{quantity.digits}f}"
        axes.annotate(text, point, tuple(inward * (14, 8)), textcoords="offset points", **words)


def _doubt(axes: Axes, result: Sweep) -> list[Artist]:
    doubtful = is_doubtful(result.path, result.activator)
    if not doubtful.any():
        return []
    axes.contourf(*_on_grid(result, doubtful), [0.5, 1.5], colors="none", hatches=[_HATCH])
    verdicts = result.path[result.activator.column("verdict")][doubtful].unique()
    words = " or ".join(typeset(spelt_out(verdict)) for verdict in verdicts)
    return [Patch(facecolor="none", hatch=_HATCH, linewidth=0.4, edgecolor=INK, label=words)]


def _colours(axes: Axes, result: Sweep) -> None:
    horseshoe(axes)
    axes.plot(*visible(result, result.path).to_numpy().T, ".", color=INK, markersize=1.5)
    axes.plot(*visible(result, met(result).head(1)).to_numpy().T, **MATCH)


def map_figure(result: Sweep) -> Figure:
    """The peak, how sure it is, and the other quantities. The target's line is on each."""
    path = result.path
    quantities = shown_quantities(result)[:_MAX_QUANTITIES]
    peak = quantities[0]
    is_visible = has_colour(result)
    rows = -(-(len(quantities) + 1 + is_visible) // _COLUMNS)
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
    keys = [*mark_keys(result, quantities), *failures(first, result), *_doubt(first, result)]
    if len(met(result)):
        keys.append(Line2D([], [], color=INK, linewidth=1.2, label=f"target, {result.target}"))
        keys.append(Line2D([], [], label="likeliest to work", **MATCH))
    figure.suptitle(heading(result), x=0.01, ha="left")
    if keys:
        legend(figure, handles=keys, loc="outside lower center", ncols=len(keys))
    return figure
