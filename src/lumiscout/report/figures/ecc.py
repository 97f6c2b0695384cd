"""The figures of an ECC analysis, and of one host's explanation."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from lumiscout.errors import UsageError
from lumiscout.explaining.explain import FEW_HOSTS, Explanation
from lumiscout.explaining.explain_host import HostExplanation
from lumiscout.io.headers import split_header
from lumiscout.io.texts import counted
from lumiscout.report.figures.parity import parity_plot
from lumiscout.report.figures.style import BLUE, GREY, INK, ORANGE, RED, legend, literal, new_figure, tidy
from lumiscout.report.words.explaining import REST, part_names
from lumiscout.report.words.typesetting import typeset, typeset_ions

_FAINT = 0.3
_SHOWN_SWAPS = 16


def _starred(name: str, is_doubtful: object) -> str:
    return typeset(name) + ("*" if is_doubtful else "")


def _with_unit(text: str, unit: str) -> str:
    return literal(f"{text} ({unit})" if unit and not split_header(text)[1] else text)


def _colours(frame: pd.DataFrame) -> list[tuple[str, float]]:
    return [
        (BLUE if row.charge > 0 else ORANGE, _FAINT if row.few_hosts else 1) for row in frame.itertuples()
    ]


def _species_axis(axes: Axes, frame: pd.DataFrame, label: str) -> None:
    names = [_starred(row.species, row.few_hosts) for row in frame.itertuples()]
    axes.set_xticks(range(len(frame)), names, rotation=90 if len(frame) > 16 else 0)
    axes.axvline((frame.charge > 0).sum() - 0.5, color=GREY, linewidth=0.8, linestyle=":")
    axes.axhline(0, color=INK, linewidth=0.7)
    axes.set(xlim=(-0.7, len(frame) - 0.3), ylabel=label)
    keys = [Patch(color=BLUE, label="cations"), Patch(color=ORANGE, label="anions")]
    if frame.few_hosts.any():
        keys.append(Patch(color=GREY, alpha=_FAINT, label=f"* fewer than {FEW_HOSTS} hosts"))
    legend(axes, handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)


def _histogram(axes: Axes, result: Explanation) -> None:
    target = result.table.target
    values = result.table.hosts.value
    edges = MaxNLocator(int(np.clip(2 * len(values) ** 0.5, 6, 40))).tick_values(values.min(), values.max())
    axes.hist(values, bins=list(edges), color=BLUE, edgecolor="white")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=_with_unit(typeset_ions(target.label), target.unit), ylabel="Hosts")


def _counts(axes: Axes, result: Explanation) -> None:
    frame = result.frame
    axes.bar_label(axes.bar(range(len(frame)), frame.hosts, color=_colours(frame)), fontsize=7, padding=1)
    axes.margins(y=0.1)
    _species_axis(axes, frame, "Hosts")


def _parity(axes: Axes, result: Explanation) -> None:
    target = result.table.target
    parity_plot(result.hosts.value, result.hosts.held_out, unit=target.unit, axes=axes)
    axes.set(xlabel=_with_unit("Measured", target.unit), ylabel=_with_unit("Cross-validated", target.unit))


def _bars(axes: Axes, result: Explanation) -> None:
    frame = result.frame
    axes.bar(range(len(frame)), frame.ecc, color=_colours(frame))
    _species_axis(axes, frame, _with_unit("ECC", result.table.target.unit))


def _boxes(axes: Axes, result: Explanation) -> None:
    frame = result.frame
    if not len(result.resamples):
        _nothing(axes, "No bootstrap was run")
        return
    names = {"median": "med", "q25": "q1", "q75": "q3", "q05": "whislo", "q95": "whishi"}
    drawn = axes.bxp(
        frame[list(names)].rename(columns=names).to_dict("records"),
        range(len(frame)),
        widths=0.7,
        patch_artist=True,
        showfliers=False,
        showcaps=False,
        medianprops={"color": INK},
        whiskerprops={"color": GREY},
    )
    for box, colour in zip(drawn["boxes"], _colours(frame), strict=True):
        box.set(facecolor=colour, linewidth=0)
    _species_axis(axes, frame, _with_unit("Bootstrap ECC", result.table.target.unit))


def _pairs(axes: Axes, result: Explanation) -> None:
    groups = list(result.pairs.groupby("element", sort=False)["shift"])
    if not groups:
        _nothing(axes, "No two hosts differ\nonly in Sr and Ca or Ba")
        return
    jitter = np.random.default_rng(0)
    for position, (_, shifts) in enumerate(groups):
        axes.boxplot(
            shifts,
            positions=[position],
            widths=0.55,
            whis=(5, 95),
            showfliers=False,
            showcaps=False,
            medianprops={"color": INK},
        )
        spots = position + jitter.uniform(-0.18, 0.18, len(shifts))
        axes.scatter(spots, shifts, s=16, color=BLUE, alpha=0.7, linewidths=0, zorder=3)
    labels = [f"Sr → {element}\n{counted(len(shifts), 'pair')}" for element, shifts in groups]
    axes.set_xticks(range(len(groups)), labels)
    axes.axhline(0, color=GREY, linewidth=0.7)
    axes.set_ylabel(_with_unit("Measured shift", result.table.target.unit))


def _nothing(axes: Axes, message: str) -> None:
    axes.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=axes.transAxes)
    axes.set_axis_off()


PANELS: dict[str, Callable[[Axes, Explanation], None]] = {
    "histogram": _histogram,
    "parity": _parity,
    "pairs": _pairs,
    "counts": _counts,
    "ecc": _bars,
    "bootstrap": _boxes,
}
_SQUARE = ("histogram", "parity", "pairs")


def ecc_figure(result: Explanation, which: str = "all") -> Figure:
    """One of the six `PANELS` as a figure of its own, or all of them on one sheet."""
    width = max(1.2 + 0.2 * len(result.frame), 6)
    if which in PANELS:
        figure, axes = new_figure(4.2 if which in _SQUARE else width, 3.9)
        PANELS[which](axes, result)
        return figure
    if which != "all":
        raise UsageError(f"there is no figure {which!r}: choose from all, {', '.join(PANELS)}")
    figure = Figure(figsize=(max(width, 10), 11), layout="constrained")
    grid = figure.add_gridspec(2, 1, height_ratios=(3.3, 7.7))
    top = figure.add_subfigure(grid[0])
    bottom = figure.add_subfigure(grid[1])
    panels = [*top.subplots(1, 3), *bottom.subplots(3, 1, height_ratios=(0.6, 1, 1.2))]
    for letter, axes, draw in zip("abcdef", panels, PANELS.values(), strict=True):
        tidy(axes)
        draw(axes, result)
        axes.set_title(letter, loc="left", fontweight="bold")
    return figure


def _signed(value: float, scale: float) -> str:
    """A shift, with the decimals that suit a quantity of this size."""
    return f"{value:+,.{_decimals(scale)}f}".replace("-", "−")


def _decimals(scale: float) -> int:
    return int(np.clip(2 - np.floor(np.log10(scale)), 0, 6)) if scale > 0 else 2


def _waterfall(axes: Axes, result: HostExplanation) -> None:
    parts = result.frame
    ends = parts.contribution.cumsum().to_numpy()
    digits = _decimals(result.error)
    steps = parts.contribution.to_numpy()[1:]
    rows = np.arange(1, len(parts))
    trusted = parts.hosts.fillna(FEW_HOSTS).to_numpy() >= FEW_HOSTS
    colours = [
        (RED if step > 0 else BLUE, 1 if sure else _FAINT)
        for step, sure in zip(steps, trusted[1:], strict=True)
    ]
    axes.barh(rows, steps, 0.6, ends[:-1], color=colours)
    axes.vlines(ends, np.arange(len(ends)), np.arange(len(ends)) + 1, color=GREY, linewidth=0.8)
    axes.plot([ends[0], ends[-1]], [0, len(parts)], "D", color=INK)
    texts = [
        "unseen: unknown" if note == "unseen" else _signed(step, result.error)
        for step, note in zip(steps, parts.note[1:], strict=True)
    ]
    texts = [f"{ends[0]:,.{digits}f}", *texts, f"{ends[-1]:,.{digits}f}"]
    for row, (text, x) in enumerate(
        zip(texts, [ends[0], *np.maximum(ends[:-1], ends[1:]), ends[-1]], strict=True)
    ):
        axes.annotate(text, (x, row), (6, 0), textcoords="offset points", va="center", fontsize=9)
    names = [_starred(name, not sure) for name, sure in zip(part_names(parts), trusted, strict=True)]
    axes.set_yticks(range(len(parts) + 1), [*names, "Peak" if REST in set(parts.part) else "Prediction"])
    span = np.ptp(ends) or 1
    axes.set(xlim=(ends.min() - 0.1 * span, ends.max() + 0.3 * span), ylim=(len(parts) + 0.6, -0.6))
    footnote = "" if trusted.all() else f"\n* in fewer than {FEW_HOSTS} hosts of the table"
    axes.set_xlabel(_with_unit(typeset_ions(result.target.label), result.target.unit) + footnote)
    error = literal(f"{result.error:,.{digits}f} {result.target.unit}".strip())
    axes.set_title(f"{literal(typeset(result.host))}: linear model, MAE {error}", loc="left", fontsize=10)


def _swap_bars(axes: Axes, result: HostExplanation) -> None:
    swaps = result.swaps
    # Swaps of one ion alone come first when there are too many to draw.
    rank = swaps.assign(coupled=swaps.partner != "", size=-swaps["shift"].abs()).sort_values(
        ["coupled", "size"]
    )
    swaps = swaps.loc[rank.index[:_SHOWN_SWAPS].sort_values()]
    colours = [(RED if row.shift > 0 else BLUE, _FAINT if row.note else 1) for row in swaps.itertuples()]
    bars = axes.barh(range(len(swaps)), swaps["shift"], 0.6, color=colours)
    axes.bar_label(bars, [_signed(shift, result.error) for shift in swaps["shift"]], padding=3, fontsize=8)
    names = [_starred(f"{row.swap}, {row.partner}".rstrip(", "), row.note) for row in swaps.itertuples()]
    axes.set_yticks(range(len(swaps)), names)
    axes.axvline(0, color=INK, linewidth=0.7)
    axes.use_sticky_edges = False
    axes.margins(x=0.25)
    axes.set(ylim=(max(len(swaps), 5) - 0.4, -0.6), xlabel=_with_unit("Predicted shift", result.target.unit))
    axes.set_title("Swapping an ion", loc="left", fontsize=10)


def host_figure(result: HostExplanation, swaps: bool = True) -> Figure:
    """The parts of one host's prediction as a waterfall, and beside it the shifts from swapping ions."""
    count = min(len(result.swaps), _SHOWN_SWAPS) if swaps else 0
    height = 1.3 + max(0.34 * (len(result.frame) + 1), 0.21 * count)
    figure, _ = new_figure(10 if count else 5.4, height, 1, 2 if count else 1)
    for axes, draw in zip(figure.axes, (_waterfall, _swap_bars), strict=False):
        draw(axes, result)
    return figure
