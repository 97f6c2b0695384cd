"""Bands and one activator's levels for many hosts, side by side."""

from collections.abc import Sequence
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
from lumiscout.report.figures.sketch import DASHED, Line, as_line
from lumiscout.report.figures.style import BLUE, GREY, INK, RED, legend, literal, new_figure
from lumiscout.report.words.as_asked import as_asked
from lumiscout.report.words.host_names import host_names
from lumiscout.report.words.sources import WORDS, is_measured, origins
from lumiscout.report.words.typesetting import typeset

ENERGY_LABEL = "Binding energy against vacuum (eV)"
VALENCE, CONDUCTION = ("#CFE3F1", "#3C6E91"), ("#FBE5BC", "#A36A00")
"""Each band's fill and edge colours."""
PER_ROW = 70
MAX_HOSTS = 700
USUAL_ION = CERIUM.name
"""It forms in any host, and both its levels matter."""
_USUAL_LABEL, _INCHES_A_LETTER = 16, 0.04
"""A figure grows with the labels that are longer than usual."""
_LEVELS = {"level_5d_ev": ("5d", RED), "level_4f_ev": ("4f", BLUE)}


def source_keys(drawn: np.ndarray) -> list[Line]:
    """What solid and dashed mean in a diagram that has these origins."""
    keys = []
    for dashes, sources in (
        ((), (Origin.GIVEN, Origin.CITED)),
        (DASHED, (Origin.MODEL, Origin.MODEL_LABELLED)),
    ):
        if words := [WORDS[source] for source in sources if source in drawn]:
            keys.append(Line(colour=GREY, width=1.8, dashes=dashes, label=" or ".join(words)))
    return keys


def _marks(axes: Axes, hosts: pd.DataFrame, name: str, colour: str, half: float, shift: float = 0) -> None:
    """A solid bar for a value that rests on measurements, a dashed one for any other; each with its range."""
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
        _marks(axes, hosts, name, edge, 0.43, 0.25)
    for name, (_, colour) in levels.items():
        _marks(axes, hosts, name, colour, 0.3)
    style: dict[str, Any] = {"rotation": 90, "fontsize": 7}
    if slots <= 30:
        style = {"rotation": 45, "ha": "right", "rotation_mode": "anchor", "fontsize": 8.5}
    axes.set_xticks(x, labels, **style)
    axes.set(xlim=(-0.7, slots - 0.3), ylim=limits)
    axes.set_ylabel(ENERGY_LABEL, fontsize=9)


def _rows(groups: np.ndarray) -> list[np.ndarray]:
    """The hosts of each panel: one group, or an even share of a long one."""
    members = [np.flatnonzero(groups == group) for group in pd.unique(groups)]
    return [part for rows in members for part in np.array_split(rows, -(-len(rows) // PER_ROW))]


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
    marks = [literal(typeset(f":{ions}*")) if ions else "" for ions in hosts.not_modelled]
    labels = [literal(name) + mark for name, mark in zip(host_names(hosts), marks, strict=True)]
    rows = _rows(titles)
    overhang = _INCHES_A_LETTER * max(0, max(map(len, labels)) - _USUAL_LABEL)
    slots = max(map(len, rows))
    width = max(4.8, 1.2 + 0.36 * slots) if slots <= 16 else max(7, 1.2 + 0.135 * slots)
    height = 4.2 if len(rows) == 1 else 3.3
    figure, _ = new_figure(width + overhang, 0.5 + (height + overhang) * len(rows), len(rows))
    ends = hosts[[f"{name}_{end}" for name in ("vbm_ev", "cbm_ev", *levels) for end in ("low", "high")]]
    limits = ends.min(axis=None) - 0.5, ends.max(axis=None) + 0.5
    for axes, members in zip(figure.axes, rows, strict=True):
        _panel(axes, hosts.iloc[members], [labels[member] for member in members], levels, limits, slots)
        axes.set_title(literal(titles[members[0]]), loc="left", fontsize=10, color=INK)
    handles: list[Artist] = [
        Patch(facecolor=CONDUCTION[0], edgecolor=CONDUCTION[1], label="conduction band"),
        Patch(facecolor=VALENCE[0], edgecolor=VALENCE[1], label="valence band"),
    ]
    doped = hosts[hosts.not_modelled == ""]
    if len(doped):
        for shell, colour in levels.values():
            handles.append(
                Line2D([], [], color=colour, linewidth=2, label=f"{typeset(activator.name)} {shell}")
            )
    if len(doped) < len(hosts):
        figure.supxlabel("* This activator is not modelled: only the host's bands are drawn.", fontsize=8.5)
    drawn = {"vbm_ev": hosts, "cbm_ev": hosts} | dict.fromkeys(levels, doped)
    handles += map(
        as_line, source_keys(np.concatenate([origins(part, name) for name, part in drawn.items()]))
    )
    handles.append(Line2D([], [], color=GREY, marker="|", markersize=10, ls="", label="range"))
    legend(figure, handles=handles, loc="outside upper center", ncols=6 if width > 7.5 else 3)
    return figure
