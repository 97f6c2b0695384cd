"""The figure of one host's explanation: its value in parts, and what swapping an ion would do."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lumiscout.explaining.explain import FEW_HOSTS
from lumiscout.explaining.explain_host import UNSEEN, HostExplanation
from lumiscout.report.figures.ecc import FAINT, axis_title, starred
from lumiscout.report.figures.style import BLUE, GREY, INK, RED, literal, new_figure
from lumiscout.report.words.explaining import REST, part_names
from lumiscout.report.words.typesetting import typeset, typeset_ions

_SHOWN_SWAPS = 16


def _decimals(error: float) -> int:
    """The decimals that give a model's error three figures."""
    return int(np.clip(2 - np.floor(np.log10(error)), 0, 6)) if error > 0 else 2


def _signed(shift: float, decimals: int) -> str:
    return f"{shift:+,.{decimals}f}".replace("-", "−")


def _bar_colour(shift: float, is_trusted: bool) -> tuple[str, float]:
    return RED if shift > 0 else BLUE, 1 if is_trusted else FAINT


def _write_values(axes: Axes, parts: pd.DataFrame, ends: np.ndarray, decimals: int) -> None:
    """The baseline, each step and the total, each to the right of its mark."""
    texts = [f"{ends[0]:,.{decimals}f}"]
    for step, note in zip(parts.contribution[1:], parts.note[1:], strict=True):
        texts.append("unseen: unknown" if note == UNSEEN else _signed(step, decimals))
    texts.append(f"{ends[-1]:,.{decimals}f}")
    right_ends = [ends[0], *np.maximum(ends[:-1], ends[1:]), ends[-1]]
    for row, (text, x) in enumerate(zip(texts, right_ends, strict=True)):
        axes.annotate(text, (x, row), (6, 0), textcoords="offset points", va="center", fontsize=9)


def _waterfall(axes: Axes, result: HostExplanation) -> None:
    parts = result.frame
    decimals = _decimals(result.error)
    ends = parts.contribution.cumsum().to_numpy()
    steps = parts.contribution.to_numpy()[1:]
    trusted = parts.hosts.fillna(FEW_HOSTS).to_numpy() >= FEW_HOSTS
    rows = np.arange(len(parts))
    axes.barh(rows[1:], steps, height=0.6, left=ends[:-1], color=list(map(_bar_colour, steps, trusted[1:])))
    axes.vlines(ends, rows, rows + 1, color=GREY, linewidth=0.8)
    axes.plot([ends[0], ends[-1]], [0, len(parts)], "D", color=INK)
    _write_values(axes, parts, ends, decimals)

    names = list(map(starred, part_names(parts), ~trusted))
    total = "Peak" if REST in set(parts.part) else "Prediction"
    axes.set_yticks(range(len(parts) + 1), [*names, total])
    span = np.ptp(ends) or 1
    axes.set(xlim=(ends.min() - 0.1 * span, ends.max() + 0.3 * span), ylim=(len(parts) + 0.6, -0.6))
    footnote = "" if trusted.all() else f"\n* in fewer than {FEW_HOSTS} hosts of the table"
    axes.set_xlabel(axis_title(typeset_ions(result.target.label), result.target.unit) + footnote)
    error = literal(f"{result.error:,.{decimals}f} {result.target.unit}".strip())
    axes.set_title(f"{literal(typeset(result.host))}: linear model, MAE {error}", loc="left", fontsize=10)


def _swaps_to_draw(swaps: pd.DataFrame) -> pd.DataFrame:
    """If there are too many, swaps of one ion alone are kept first, and then the largest shifts."""
    keys = pd.DataFrame({"is_coupled": swaps.partner != "", "smallness": -swaps["shift"].abs()})
    kept = keys.sort_values(["is_coupled", "smallness"]).index[:_SHOWN_SWAPS]
    return swaps.loc[kept.sort_values()]


def _swap_bars(axes: Axes, result: HostExplanation) -> None:
    swaps = _swaps_to_draw(result.swaps)
    shifts = swaps["shift"]
    decimals = _decimals(result.error)
    colours = list(map(_bar_colour, shifts, swaps.note == ""))
    bars = axes.barh(range(len(swaps)), shifts, height=0.6, color=colours)
    axes.bar_label(bars, [_signed(shift, decimals) for shift in shifts], padding=3, fontsize=8)
    names = [starred(f"{row.swap}, {row.partner}".rstrip(", "), row.note) for row in swaps.itertuples()]
    axes.set_yticks(range(len(swaps)), names)
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.use_sticky_edges = False
    axes.margins(x=0.25)
    axes.set(ylim=(max(len(swaps), 5) - 0.4, -0.6), xlabel=axis_title("Predicted shift", result.target.unit))
    axes.set_title("Swapping an ion", loc="left", fontsize=10)


def host_figure(result: HostExplanation) -> Figure:
    """The parts of one host's prediction as a waterfall, and beside it the shifts from swapping ions."""
    swaps = min(len(result.swaps), _SHOWN_SWAPS)
    height = 1.3 + max(0.34 * (len(result.frame) + 1), 0.21 * swaps)
    if not swaps:
        figure, axes = new_figure(5.4, height)
        _waterfall(axes, result)
        return figure
    figure, (left, right) = new_figure(10, height, columns=2)
    _waterfall(left, result)
    _swap_bars(right, result)
    return figure
