"""The figures of a mined corpus: how papers spread over hosts, and what goes with Eu2+."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter, PercentFormatter, StrMethodFormatter

from lumiscout.errors import InputError
from lumiscout.mining import statistics
from lumiscout.report.figures.style import BLUE, GREY, INK, ORANGE, RED, SKY, legend, tidy

MAX_ELEMENTS = 42
_SHARE = "Eu²⁺ share of papers"


def _log_axis(axes: Axes, name: str, largest: float) -> None:
    """Make the axis "x" or "y" logarithmic, for counts up to `largest`."""
    axes.set(**{f"{name}scale": "log", f"{name}lim": (0.8, max(1.4 * largest, 5.5))})
    axis = getattr(axes, f"{name}axis")
    axis.set_major_locator(LogLocator(subs=(1, 2, 5) if largest < 100 else (1,)))
    axis.set_major_formatter(StrMethodFormatter("{x:g}"))
    axis.set_minor_formatter(NullFormatter())


def _distribution(axes: Axes, papers: pd.Series, hosts: pd.Series, limits: tuple[int, int]) -> None:
    """Hosts against papers, with a power law that is fitted between the `limits` of papers."""
    axes.plot(papers, hosts, "o", color=BLUE, markersize=4)
    if fit := statistics.power_law(papers, hosts, limits):
        slope, factor = fit
        span = papers[papers.between(*limits)].to_numpy(dtype=float)[[0, -1]]
        label = f"slope {slope:.2f} ({limits[0]}–{limits[1]:,} papers)".replace("-", "−")
        axes.plot(span, factor * span**slope, color=RED, linewidth=1.2, label=label)
        legend(axes, loc="upper right")
    _log_axis(axes, "x", papers.max())
    _log_axis(axes, "y", hosts.max())
    axes.set_xlabel("Papers")


def _share_against_papers(axes: Axes, papers: np.ndarray, share: np.ndarray) -> None:
    points, hosts = np.unique(np.column_stack([papers, share]), axis=0, return_counts=True)
    axes.scatter(points[:, 0], points[:, 1], 10 * np.sqrt(hosts), color=BLUE, alpha=0.55, linewidths=0)
    _log_axis(axes, "x", papers.max())
    axes.set(xlabel="Papers (larger dots: more hosts)", ylabel=_SHARE, ylim=(-0.07, 1.07))
    axes.yaxis.set_major_formatter(PercentFormatter(1))


def _share_histogram(axes: Axes, papers: np.ndarray, share: np.ndarray) -> None:
    """Hosts by their Eu2+ share of papers, in five bins, stacked by their number of papers."""
    fifth = np.minimum((share * 5 + 1e-9).astype(int), 4)
    bottom = np.zeros(5)
    labels = [f"{20 * k}–{20 * k + 20}" for k in range(5)]
    groups = {"1 paper": papers == 1, "2–4": (papers > 1) & (papers < 5), "5 or more": papers >= 5}
    for (label, rows), colour in zip(groups.items(), (SKY, BLUE, INK), strict=True):
        hosts = np.bincount(fifth[rows], minlength=5)
        axes.bar(labels, hosts, bottom=bottom, color=colour, label=label)
        bottom += hosts
    axes.set(xlabel=f"{_SHARE} (%)", ylabel="Hosts", ylim=(0, 1.25 * bottom.max()))
    axes.yaxis.set_major_locator(MaxNLocator(6, integer=True))
    legend(axes, loc="upper center", ncols=3)


def _elements(axes: Axes, counts: pd.DataFrame) -> None:
    table = statistics.element_shares(counts).nlargest(MAX_ELEMENTS, "hosts")
    table = table.sort_values("share_with", ascending=False, kind="stable")
    place = np.arange(len(table))
    axes.vlines(place, table.share_without, table.share_with, color=GREY, linewidth=0.8)
    axes.plot(
        place, table.share_without, "o", color=GREY, mfc="white", markersize=4, label="hosts without it"
    )
    axes.plot(place, table.share_with, "o", color=ORANGE, markersize=5, label="hosts with the element")
    axes.set_xticks(place, [f"{row.element}\n{row.hosts}" for row in table.itertuples()], fontsize=6)
    axes.set(xlabel="Element, and its number of hosts", ylabel="Mean Eu²⁺ share", ylim=(-0.05, 1.05))
    axes.set_xlim(-0.7, len(table) - 0.3)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    legend(axes, loc="upper right", reverse=True)


def corpus_figure(counts: pd.DataFrame) -> Figure:
    """Koyama's five corpus plots, from a table of `host`, `eu2_papers` and `eu3_papers`."""
    counts = counts[counts.eu2_papers + counts.eu3_papers > 0]
    if counts.empty:
        raise InputError("no host has a stated Eu valence, so there is nothing to plot")
    figure = Figure(figsize=(8.4, 8.6), layout="constrained")
    panels = figure.subplot_mosaic("ab;cd;ee")
    for letter, axes in panels.items():
        tidy(axes)
        axes.set_title(letter, loc="left", fontweight="bold", fontsize=11)
    spread = statistics.paper_distribution(counts)
    _distribution(panels["a"], spread.papers, spread.hosts, statistics.HOSTS_FIT)
    _distribution(panels["b"], spread.papers, spread.at_least, statistics.CUMULATIVE_FIT)
    panels["a"].set_ylabel("Hosts with this many papers")
    panels["b"].set_ylabel("Hosts with at least this many")
    _share_against_papers(panels["c"], *statistics.papers_and_share(counts))
    _share_histogram(panels["d"], *statistics.papers_and_share(counts))
    _elements(panels["e"], counts)
    return figure
