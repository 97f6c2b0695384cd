"""What the figures of a series and of a map share."""

import re
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon

from lumiscout.activators.quantity import Quantity
from lumiscout.datasets.atlas.table import CITED, GIVEN, LABELLED
from lumiscout.physics.colour import VISIBLE_NM, screen_colour, spectral_locus
from lumiscout.planning.sweep import Sweep
from lumiscout.report.figures.style import INK, RED, literal
from lumiscout.report.words.sweep import MARGIN, is_doubtful, short_label
from lumiscout.report.words.typesetting import SERIES_AMOUNT, typeset
from lumiscout.report.words.wording import spelt_out

MARKERS: dict[str, dict[str, Any]] = {
    LABELLED: {"marker": "o", "color": INK, "markerfacecolor": "white", "label": "model-labelled"},
    CITED: {"marker": "o", "color": INK, "label": "cited"},
    GIVEN: {"marker": "D", "color": RED, "markeredgecolor": "white", "label": "your measurements"},
}
MATCH: dict[str, Any] = {"marker": "*", "markersize": 13, "color": "gold", "markeredgecolor": INK, "ls": ""}
_MARKED_NM = (480, 500, 520, 540, 560, 580, 600, 620)
_CIE_LIMITS = (0, 0.8, 0, 0.9)


def axis_label(quantity: Quantity) -> str:
    label = "Thermal margin: 5d below CB" if quantity.kind == MARGIN.kind else short_label(quantity)
    return f"{label} ({quantity.unit})" if quantity.unit else label


def _with_subscript(match: re.Match[str]) -> str:
    """An element or a bracket with its amount. Braces keep mathtext from spacing a minus sign out."""
    symbol, amount = match.groups()
    return symbol + r"$_\mathregular{{" + amount.replace("-", "{-}") + "}}$"


def series_title(result: Sweep) -> str:
    """The notation, with mathtext for its subscripts: Unicode has none for y and z."""
    host, colon, dopants = literal(result.series.text).partition(":")
    host = SERIES_AMOUNT.sub(_with_subscript, host)
    fixed = [f"{name} = {own[0]:g}" for name, own in result.series.values.items() if len(own) == 1]
    return ",  ".join([f"{host}{colon}{typeset(dopants)}", *fixed, *result.series.meanings])


def marks_by_evidence(result: Sweep, quantity: Quantity) -> list[tuple[pd.DataFrame, dict[str, Any]]]:
    """The marks of each kind of evidence that a quantity has, with their style."""
    marks = result.marks[result.marks.quantity == quantity.kind]
    groups = []
    for evidence, style in MARKERS.items():
        rows = marks[marks.evidence == evidence]
        if len(rows):
            groups.append((rows, style | {"linestyle": "", "zorder": 4, "clip_on": False}))
    return groups


def mark_keys(result: Sweep, quantities: list[Quantity]) -> list[Artist]:
    """A key of the legend for each kind of evidence that these quantities have marks of."""
    kinds = [quantity.kind for quantity in quantities]
    drawn = set(result.marks.evidence[result.marks.quantity.isin(kinds)])
    return [Line2D([], [], linestyle="", **style) for name, style in MARKERS.items() if name in drawn]


def draw_failures(axes: Axes, result: Sweep, **placing: Any) -> list[Artist]:
    """A cross for each of the user's samples that failed. Along one variable they stand on the axis."""
    rows = result.marks[result.marks.finding != ""]
    if rows.empty:
        return []
    x = rows[result.series.axes[0]]
    y = np.zeros(len(rows))
    if len(result.series.axes) > 1:
        y = rows[result.series.axes[1]].to_numpy()
    label = f"your samples: {', '.join(map(typeset, rows.finding.unique()))}"
    return [*axes.plot(x, y, "X", color=RED, markersize=8, clip_on=False, zorder=4, label=label, **placing)]


def meeting_the_target(result: Sweep) -> pd.DataFrame:
    """The matches, without one that is only the nearest to the target."""
    return result.matches[result.matches.meets_target] if result.target else result.matches


def visible_chromaticities(result: Sweep, rows: pd.DataFrame) -> pd.DataFrame:
    """The CIE x and y of the rows whose band the eye sees."""
    activator = result.activator
    is_seen = rows[activator.emission.name].between(*VISIBLE_NM)
    return rows.loc[is_seen, [activator.column("cie_x"), activator.column("cie_y")]]


def doubtful_verdicts(result: Sweep) -> str:
    """In words, the verdicts of the members in which the activator does not work."""
    verdicts = result.path[result.activator.column("verdict")]
    doubtful = verdicts[is_doubtful(result.path, result.activator)]
    return " or ".join(typeset(spelt_out(verdict)) for verdict in doubtful.unique())


def has_colour(result: Sweep) -> bool:
    """Whether the eye sees most of the series."""
    return 2 * len(visible_chromaticities(result, result.path)) > len(result.path)


def draw_cie_diagram(axes: Axes) -> None:
    """An empty CIE 1931 diagram, in pale colours."""
    x, y = np.meshgrid(np.linspace(*_CIE_LIMITS[:2], 48), np.linspace(*_CIE_LIMITS[2:], 54))
    nm, locus = spectral_locus()
    outline = axes.add_patch(Polygon(locus, fill=False, edgecolor=INK, linewidth=0.6))
    image = axes.imshow(
        0.45 + 0.55 * screen_colour(x, y), origin="lower", extent=_CIE_LIMITS, interpolation="bilinear"
    )
    image.set_clip_path(outline)
    for wavelength in _MARKED_NM:
        point = np.array([np.interp(wavelength, nm, values) for values in locus.T])
        outward = (point - 1 / 3) / np.hypot(*(point - 1 / 3))
        words: dict[str, Any] = {"fontsize": 6.5, "ha": "center", "va": "center", "color": INK}
        axes.annotate(str(wavelength), tuple(point), tuple(10 * outward), textcoords="offset points", **words)
    axes.set(xlim=(-0.09, 0.8), ylim=(0, 0.9), xlabel="CIE x", ylabel="CIE y")
