"""The figures of an analysis of elemental contribution coefficients (ECC)."""

from collections.abc import Callable

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator

from lumiscout.errors import UsageError
from lumiscout.explaining.explain import FEW_HOSTS, Explanation
from lumiscout.io.headers import split_header
from lumiscout.io.texts import counted
from lumiscout.report.figures.parity import parity_plot
from lumiscout.report.figures.style import BLUE, GREY, INK, ORANGE, legend, literal, new_figure, tidy
from lumiscout.report.words.typesetting import typeset, typeset_ions

FAINT = 0.3
"""The opacity of what rests on too few hosts."""


def starred(name: str, is_doubtful: object) -> str:
    """A typeset name, with a star if it rests on too few hosts."""
    return typeset(name) + ("*" if is_doubtful else "")


def axis_title(text: str, unit: str) -> str:
    """The text with its unit, unless it is a user's header that has one."""
    return literal(f"{text} ({unit})" if unit and not split_header(text)[1] else text)


def _colours(frame: pd.DataFrame) -> list[tuple[str, float]]:
    """A colour and an opacity for each species."""
    colours = []
    for charge, has_few_hosts in zip(frame.charge, frame.few_hosts, strict=True):
        colour = BLUE if charge > 0 else ORANGE
        colours.append((colour, FAINT if has_few_hosts else 1.0))
    return colours


def _species_axis(axes: Axes, frame: pd.DataFrame, label: str) -> None:
    names = [starred(row.species, row.few_hosts) for row in frame.itertuples()]
    axes.set_xticks(range(len(frame)), names, rotation=90 if len(frame) > 16 else 0)
    axes.axvline((frame.charge > 0).sum() - 0.5, color=GREY, linewidth=0.8, linestyle=":")
    axes.axhline(0, color=INK, linewidth=0.7)
    axes.set(xlim=(-0.7, len(frame) - 0.3), ylabel=label)
    keys = [Patch(color=BLUE, label="cations"), Patch(color=ORANGE, label="anions")]
    if frame.few_hosts.any():
        keys.append(Patch(color=GREY, alpha=FAINT, label=f"* fewer than {FEW_HOSTS} hosts"))
    legend(axes, handles=keys, loc="lower right", bbox_to_anchor=(1, 1), ncols=3, borderaxespad=0)


def _histogram(axes: Axes, result: Explanation) -> None:
    target = result.table.target
    values = result.table.hosts.value
    bins = int(np.clip(2 * len(values) ** 0.5, 6, 40))
    edges = MaxNLocator(bins).tick_values(values.min(), values.max())
    axes.hist(values, bins=list(edges), color=BLUE, edgecolor="white")
    axes.yaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=axis_title(typeset_ions(target.label), target.unit), ylabel="Hosts")


def _counts(axes: Axes, result: Explanation) -> None:
    frame = result.frame
    bars = axes.bar(range(len(frame)), frame.hosts, color=_colours(frame))
    axes.bar_label(bars, fontsize=7, padding=1)
    axes.margins(y=0.1)
    _species_axis(axes, frame, "Hosts")


def _parity(axes: Axes, result: Explanation) -> None:
    target = result.table.target
    parity_plot(result.hosts.value, result.hosts.held_out, unit=target.unit, axes=axes)
    axes.set(xlabel=axis_title("Measured", target.unit), ylabel=axis_title("Cross-validated", target.unit))


def _bars(axes: Axes, result: Explanation) -> None:
    frame = result.frame
    axes.bar(range(len(frame)), frame.ecc, color=_colours(frame))
    _species_axis(axes, frame, axis_title("ECC", result.table.target.unit))


def _boxes(axes: Axes, result: Explanation) -> None:
    frame = result.frame
    if not len(result.resamples):
        _empty_panel(axes, "No bootstrap was run")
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
    _species_axis(axes, frame, axis_title("Bootstrap ECC", result.table.target.unit))


def _pairs(axes: Axes, result: Explanation) -> None:
    groups = list(result.pairs.groupby("element", sort=False)["shift"])
    if not groups:
        _empty_panel(axes, "No two hosts differ\nonly in Sr and Ca or Ba")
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
    axes.set_ylabel(axis_title("Measured shift", result.table.target.unit))


def _empty_panel(axes: Axes, message: str) -> None:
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
