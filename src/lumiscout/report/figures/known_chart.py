"""Peak against width, for the phosphors on record."""

from itertools import cycle

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from lumiscout.activators.quantity import EMISSION, WIDTH
from lumiscout.errors import InputError
from lumiscout.physics.colour import swatch
from lumiscout.report.figures.style import GREY, INK, host_label, legend, literal, new_figure
from lumiscout.report.words.known import phosphors, with_widths
from lumiscout.report.words.sources import is_measured
from lumiscout.report.words.typesetting import typeset

MAX_NAMED = 25
_NAME_ROOM = np.array([0.22, 0.045])
"""The share of each axis that a name takes."""


def known_chart(rows: pd.DataFrame) -> Figure:
    """From the rows of `known`. A point is filled only if both its values are cited."""
    table = phosphors(rows)
    points = with_widths(table)
    if points.empty:
        raise InputError("none of these has both a peak and a width on record, so there is nothing to plot")
    figure, axes = new_figure(7.6, 4.8)
    peak = points[EMISSION.kind].to_numpy()
    width = points[WIDTH.kind].to_numpy()
    cited = is_measured(points, EMISSION.kind) & is_measured(points, WIDTH.kind)
    colours = np.array(list(map(swatch, peak)))
    handles = []
    for ion, marker in zip(points.activator.value_counts().index, cycle("os^Dv")):
        own = (points.activator == ion).to_numpy()
        solid = own & cited
        hollow = own & ~cited
        axes.scatter(peak[solid], width[solid], 34, list(colours[solid]), marker=marker, ec=INK, lw=0.5)
        axes.scatter(
            peak[hollow], width[hollow], 34, marker=marker, fc="none", ec=list(colours[hollow]), lw=1.3
        )
        handles.append(Line2D([], [], color=INK, marker=marker, ls="", label=literal(typeset(ion))))
    handles.append(Line2D([], [], color=GREY, mec=INK, marker="o", ls="", label="filled: both cited"))
    handles.append(
        Line2D([], [], color=GREY, mfc="none", marker="o", ls="", label="hollow: one or both model-labelled")
    )
    axes.margins(x=0.12)
    axes.set(xlabel="Emission peak (nm)", ylabel="Band width, FWHM (nm)", ylim=(0, 1.1 * width.max()))
    axes.set_title(
        f"{len(points):,} of {len(table):,} have a peak and a width on record", loc="left", fontsize=9
    )
    if len(points) <= MAX_NAMED:
        room = _NAME_ROOM * [np.ptp(axes.get_xlim()), np.ptp(axes.get_ylim())]
        placed = list[np.ndarray]()
        for host, point in zip(points.host, np.column_stack([peak, width]), strict=True):
            if all((np.abs(point - other) > room).any() for other in placed):
                axes.annotate(
                    host_label(host), point, (0, 6), textcoords="offset points", size=7.5, ha="center"
                )
                placed.append(point)
    legend(figure, handles=handles, loc="outside lower center", ncols=min(len(handles), 6))
    return figure
