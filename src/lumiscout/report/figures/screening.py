"""The figures of a screen: what each criterion removed, and the trade-offs among the hosts that are left."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from lumiscout.activators.quantity import EMISSION, EXCITATION, Quantity
from lumiscout.physics.colour import swatch
from lumiscout.report.figures.stacked_diagram import MAX_HOSTS, stacked_diagram
from lumiscout.report.figures.style import BLUE, GREY, INK, SKY, host_label, legend, literal, new_figure
from lumiscout.report.words.columns import capital, with_unit
from lumiscout.report.words.screening import removing_steps
from lumiscout.report.words.shortlist import own_column, shortlist_of
from lumiscout.report.words.sources import marks
from lumiscout.report.words.typesetting import typeset, typeset_ions
from lumiscout.screening.pipeline import Screening
from lumiscout.screening.runs import StoredRun
from lumiscout.screening.wish import Wish

MAX_NAMED = 20
_NUMBERED = 10
_MOSTLY = 0.5
_SCORE = Quantity("score", "score", "")
_ROOM = Quantity("room_ev", "5d below the conduction band", "eV")


@dataclass(frozen=True)
class _Axis:
    """A quantity, and the range of it that the wish asks for."""

    quantity: Quantity
    low: float | None = None
    high: float | None = None

    @property
    def column(self) -> str:
        return self.quantity.name

    def mark(self, axes: Axes, is_x: bool = True) -> None:
        """Label one of the axes, and shade the range."""
        axis, shade = (axes.xaxis, axes.axvspan) if is_x else (axes.yaxis, axes.axhspan)
        if self.low or self.high:
            start, end = axis.get_view_interval()
            margin = 0.03 * (end - start)
            ends = [limit for limit in (self.low, self.high) if limit]
            start = min(start, min(ends) - margin)
            end = max(end, max(ends) + margin)
            shade(self.low or start, self.high or end, color=SKY, alpha=0.15, linewidth=0, zorder=0)
            axes.set(**{"xlim" if is_x else "ylim": (start, end)})
        axis.set_label_text(with_unit(capital(self.quantity.label), self.quantity.unit), fontsize=9)


def traded_off(wish: Wish, rows: pd.DataFrame, quantities: list[Quantity]) -> list[_Axis]:
    """What the wish is about, first what it limits. A quantity that most rows lack is left out."""
    peaks = wish.window.limits if wish.window else (None, None)
    limits: dict[Quantity, Sequence[float | None]] = {EMISSION: peaks}
    limits |= {c.quantity: c.window(wish) for c in wish.criteria.values() if c.quantity}
    asked = [quantity for quantity in limits if any(limits[quantity])]
    usual = [*quantities[1:], EMISSION] if wish.scintillator else quantities
    chosen = dict.fromkeys([*asked, *usual, _ROOM, EXCITATION])
    return [_Axis(q, *limits.get(q, ())) for q in chosen if rows[q.name].notna().mean() >= _MOSTLY]


def _title(axes: Axes, text: str) -> None:
    axes.set_title(text, loc="left", fontsize=10, color=INK)


def _funnel(axes: Axes, result: Screening | StoredRun) -> None:
    funnel = result.funnel
    steps = removing_steps(funnel)
    y = np.arange(len(steps))
    axes.barh(y, steps.left + steps.removed, color="#E3E5E8")
    axes.barh(y, steps.left, color=BLUE)
    for place, left, removed in zip(y, steps.left, steps.removed, strict=True):
        text = f"{left:,} (−{removed:,})" if removed else f"{left:,}"
        axes.annotate(text, (left + removed, place), (3, 0), textcoords="offset points", va="center", size=8)
    labels = ["all candidates", *(f"− {result.removal(label)}" for label in steps.criterion[1:])]
    axes.set_yticks(y, [literal(typeset_ions(label)) for label in labels], fontsize=8)
    axes.set_xscale("symlog", linthresh=1, linscale=0.3)
    axes.set(xlim=(0, max(funnel.left[0], 2) ** 1.5 * 2), ylim=(max(len(steps), 6) - 0.4, -0.6))
    axes.set_xticks([10**power for power in range(len(str(funnel.left[0])))])
    axes.minorticks_off()
    axes.set_xlabel("Candidates left", fontsize=9)
    _title(axes, "What was removed")


def _named(axes: Axes, rows: pd.DataFrame, axis: _Axis) -> None:
    best = rows.head(MAX_NAMED)
    name = axis.column
    y = np.arange(len(best))
    low = best[f"{name}_low"]
    high = best[f"{name}_high"]
    for place, end, source in zip(y, high, marks(best, name), strict=True):
        if source:
            axes.annotate(source, (end, place), (6, 0), textcoords="offset points", va="center", size=7)
    axes.margins(x=0.2)
    axes.hlines(y, low, high, GREY, linewidth=1)
    colours = list(map(swatch, best.emission_nm))
    axes.scatter(best[name], y, 34, colours, edgecolors=INK, linewidths=0.5, zorder=3)
    labels = [f"{host_label(host)}  {rank:>2}" for rank, host in zip(best["rank"], best.host, strict=True)]
    axes.set_yticks(y, labels, fontsize=8)
    axes.set_ylim(max(len(best), 6) - 0.4, -0.6)
    axis.mark(axes)
    _title(axes, "Shortlist (unmarked: predicted, 90% interval)")


def _trade_off(axes: Axes, others: pd.DataFrame, rows: pd.DataFrame, across: _Axis, up: _Axis) -> None:
    """The listed hosts, over the `others` that passed if a screen keeps these quantities of them."""
    columns = [across.column, up.column]
    if set(columns) <= set(others):
        x, y = others[columns].to_numpy(float).T
        axes.scatter(x, y, 8, GREY, alpha=0.4, linewidths=0, label="passed")
    rows = rows.dropna(subset=columns)
    points = rows[columns].to_numpy(float)
    colours = list(map(swatch, rows.emission_nm))
    size = 34 if len(rows) <= 50 else 14
    axes.scatter(
        points[:, 0], points[:, 1], size, colours or None, edgecolors=INK, linewidths=0.5, label="listed"
    )
    across.mark(axes)
    up.mark(axes, is_x=False)
    spans = np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())
    placed: list[np.ndarray] = []
    for rank, point in zip(rows["rank"].head(_NUMBERED), points, strict=False):
        if all(np.abs(point / spans - other).max() > 0.035 for other in placed):
            axes.annotate(str(rank), tuple(point), (4, 3), textcoords="offset points", size=8, color=INK)
            placed.append(point / spans)


def funnel_figure(result: Screening | StoredRun) -> Figure:
    figure, axes = new_figure()
    _funnel(axes, result)
    return figure


def screening_figure(result: Screening) -> Figure:
    """The funnel, the shortlist and two trade-offs; the funnel alone if nothing passed."""
    if result.shortlist.empty:
        figure = funnel_figure(result)
    else:
        figure, ((funnel, named), (chance, trade)) = new_figure(11, 8, 2, 2)
        shortlist = result.shortlist.sort_values("rank")
        pool = result.pool
        listed = shortlist_of(shortlist)
        rows = listed.frame.assign(
            room_ev=own_column(shortlist, "5d_below_cbm_ev"),
            excitation_nm=own_column(shortlist, EXCITATION.kind),
        )
        others = pool[pool["rank"].isna()].rename(columns={"peak_nm": EMISSION.kind})
        main, *rest = traded_off(result.wish, rows, listed.quantities)
        _named(named, rows, main)
        _trade_off(chance, others, rows, main, _Axis(_SCORE))
        legend(chance, loc="lower right", bbox_to_anchor=(1, 0.98), ncols=2)
        _title(chance, f"Score against {main.quantity.label}")
        if rest:
            across, up = rest[:2] if len(rest) > 1 and (rest[1].low or rest[1].high) else (main, rest[0])
            _trade_off(trade, others, rows, across, up)
            _title(trade, f"{capital(up.quantity.label)} against {across.quantity.label}")
        else:
            trade.set_visible(False)
        _funnel(funnel, result)
    figure.suptitle(literal(typeset(result.wish.describe())), fontsize=12, color=INK, wrap=True)
    return figure


def shortlist_diagram(result: Screening) -> Figure:
    """The stacked level diagram of the shortlist, for its commonest activator."""
    return stacked_diagram(result.shortlist.head(MAX_HOSTS), result.shortlist.activator.mode()[0])
