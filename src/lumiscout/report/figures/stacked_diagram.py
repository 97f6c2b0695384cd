"""Bands and one activator's levels for many hosts, side by side."""

from collections.abc import Iterable, Sequence
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from lumiscout.activators.cerium import CERIUM
from lumiscout.activators.registry import named_activator
from lumiscout.errors import InputError
from lumiscout.physics.estimate import Origin
from lumiscout.report.figures.sketch import DASHED, SketchLine, as_line
from lumiscout.report.figures.style import BLUE, GREY, INK, RED, legend, literal, new_figure
from lumiscout.report.words.as_asked import as_asked
from lumiscout.report.words.host_names import host_names
from lumiscout.report.words.sources import WORDS, is_measured, origins
from lumiscout.report.words.typesetting import typeset

ENERGY_LABEL = "Binding energy against vacuum (eV)"
VALENCE = ("#CFE3F1", "#3C6E91")
CONDUCTION = ("#FBE5BC", "#A36A00")
"""Each band's fill and edge colours."""
PER_ROW = 70
MAX_HOSTS = 700
USUAL_ION = CERIUM.name
"""It forms in any host, and both its levels matter."""
_USUAL_LABEL = 16
_INCHES_A_LETTER = 0.04
"""A figure grows with the labels that are longer than usual."""
_LEVELS = {"level_5d_ev": ("5d", RED), "level_4f_ev": ("4f", BLUE)}


def source_keys(drawn: np.ndarray) -> list[SketchLine]:
    """What solid and dashed mean in a diagram that has these origins."""
    keys = []
    for dashes, sources in (
        ((), (Origin.GIVEN, Origin.CITED)),
        (DASHED, (Origin.MODEL, Origin.MODEL_LABELLED)),
    ):
        if words := [WORDS[source] for source in sources if source in drawn]:
            keys.append(SketchLine(colour=GREY, width=1.8, dashes=dashes, label=" or ".join(words)))
    return keys


def _level_bars(
    axes: Axes, hosts: pd.DataFrame, name: str, colour: str, half: float, shift: float = 0
) -> None:
    """A solid bar for a value that rests on measurements, a dashed one for any other; each with its range.

    `half` is half the width of a bar, and `shift` how far its range stands to the right of its middle.
    """
    x = np.arange(len(hosts))
    solid = is_measured(hosts, name)
    values = hosts[name].to_numpy(float)
    styles: list[Any] = ["-", (0, DASHED)]
    for rows, style in zip((solid, ~solid), styles, strict=True):
        if rows.any():
            axes.hlines(values[rows], x[rows] - half, x[rows] + half, colour, style, linewidth=1.8, zorder=3)
    axes.vlines(x + shift, hosts[f"{name}_low"], hosts[f"{name}_high"], colour, lw=0.6, alpha=0.8, zorder=2)


def _panel(
    axes: Axes,
    hosts: pd.DataFrame,
    labels: Sequence[str],
    levels: dict[str, tuple[str, str]],
    limits: tuple[float, float],
    slots: int,
) -> None:
    x = np.arange(len(hosts))
    for name, far, (fill, edge) in (("vbm_ev", limits[0], VALENCE), ("cbm_ev", limits[1], CONDUCTION)):
        axes.bar(x, far - hosts[name], 0.86, hosts[name], color=fill, linewidth=0)
        _level_bars(axes, hosts, name, edge, half=0.43, shift=0.25)
    for name, (_, colour) in levels.items():
        _level_bars(axes, hosts, name, colour, half=0.3)
    style: dict[str, Any] = {"rotation": 90, "fontsize": 7}
    if slots <= 30:
        style = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": 8.5}
    axes.set_xticks(x, labels, **style)
    axes.set(xlim=(-0.7, slots - 0.3), ylim=limits)
    axes.set_ylabel(ENERGY_LABEL, fontsize=9)


def _hosts_of_panels(groups: np.ndarray) -> list[np.ndarray]:
    """The rows that each panel shows: one group, or an even share of a long one."""
    panels = []
    for group in pd.unique(groups):
        rows = np.flatnonzero(groups == group)
        panels += np.array_split(rows, ceil(len(rows) / PER_ROW))
    return panels


def _host_labels(hosts: pd.DataFrame) -> list[str]:
    """An activator that is not modelled is named, with a star."""
    labels = []
    for name, ions in zip(host_names(hosts), hosts.not_modelled, strict=True):
        labels.append(literal(name + typeset(f":{ions}*") if ions else name))
    return labels


def _empty_figure(labels: Sequence[str], panels: int, slots: int) -> tuple[Figure, float]:
    """A figure for so many panels of `slots` hosts each, and its width without the room for long labels."""
    overhang = _INCHES_A_LETTER * max(0, max(map(len, labels)) - _USUAL_LABEL)
    width = max(4.8, 1.2 + 0.36 * slots) if slots <= 16 else max(7, 1.2 + 0.135 * slots)
    panel_height = 4.2 if panels == 1 else 3.3
    figure, _ = new_figure(width + overhang, 0.5 + (panel_height + overhang) * panels, rows=panels)
    return figure, width


def _energy_limits(hosts: pd.DataFrame, levels: Iterable[str]) -> tuple[float, float]:
    names = ["vbm_ev", "cbm_ev", *levels]
    ends = hosts[[f"{name}_{end}" for name in names for end in ("low", "high")]]
    return ends.min(axis=None) - 0.5, ends.max(axis=None) + 0.5


def _legend_keys(hosts: pd.DataFrame, ion: str, levels: dict[str, tuple[str, str]]) -> list[Artist]:
    keys: list[Artist] = []
    for (fill, edge), label in ((CONDUCTION, "conduction band"), (VALENCE, "valence band")):
        keys.append(Patch(facecolor=fill, edgecolor=edge, label=label))
    doped = hosts[hosts.not_modelled == ""]
    if len(doped):
        for shell, colour in levels.values():
            keys.append(Line2D([], [], color=colour, linewidth=2, label=f"{typeset(ion)} {shell}"))
    drawn = [origins(hosts, "vbm_ev"), origins(hosts, "cbm_ev")]
    drawn += [origins(doped, name) for name in levels]
    keys += map(as_line, source_keys(np.concatenate(drawn)))
    keys.append(Line2D([], [], color=GREY, marker="|", markersize=10, ls="", label="range"))
    return keys


def stacked_diagram(hosts: pd.DataFrame, ion: str = USUAL_ION, groups: Sequence[str] | None = None) -> Figure:
    """From the rows of `predict`, `screen` or `Levels.hosts`, in their order and without those that failed.

    `groups` has a title for each row, and hosts of one title share a panel.
    A host has its bands alone if its activator is not modelled, or if the table has no levels of `ion`.
    """
    activator = named_activator(ion)
    valid = hosts.vbm_ev.notna().to_numpy()
    levels = {activator.column(kind): look for kind, look in _LEVELS.items()}
    levels = {name: look for name, look in levels.items() if name in hosts}
    titles = np.array([""] * len(hosts) if groups is None else list(groups), dtype=object)[valid]
    hosts = as_asked(hosts[valid])
    if not 0 < len(hosts) <= MAX_HOSTS:
        raise InputError(f"a stacked diagram shows 1 to {MAX_HOSTS} hosts, not {len(hosts):,}")
    labels = _host_labels(hosts)
    panels = _hosts_of_panels(titles)
    slots = max(map(len, panels))
    figure, width = _empty_figure(labels, len(panels), slots)
    limits = _energy_limits(hosts, levels)
    for axes, rows in zip(figure.axes, panels, strict=True):
        _panel(axes, hosts.iloc[rows], [labels[row] for row in rows], levels, limits, slots)
        axes.set_title(literal(titles[rows[0]]), loc="left", fontsize=10, color=INK)
    if (hosts.not_modelled != "").any():
        figure.supxlabel("* This activator is not modelled: only the host's bands are drawn.", fontsize=8.5)
    keys = _legend_keys(hosts, activator.name, levels)
    legend(figure, handles=keys, loc="outside upper center", ncols=6 if width > 7.5 else 3)
    return figure
