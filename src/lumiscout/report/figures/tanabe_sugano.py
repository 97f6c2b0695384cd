"""The Tanabe–Sugano diagram of a d³ ion, with the places of some hosts marked."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lumiscout.activators.activator import Activator
from lumiscout.errors import InputError
from lumiscout.physics.estimate import Origin
from lumiscout.physics.tanabe_sugano import PER_CM_NM, terms
from lumiscout.prediction.energies.crystal_field import TERMS, term_kind
from lumiscout.report.figures.sketch import Mark, Sketch, SketchArea, SketchLabel, SketchLine, as_figure
from lumiscout.report.figures.style import BLUE, GREY, RED
from lumiscout.report.words.as_asked import Row, rows_of
from lumiscout.report.words.host_names import host_names
from lumiscout.report.words.sentences import TERM_NAMES, source_of
from lumiscout.report.words.sources import origins
from lumiscout.report.words.typesetting import typeset

MAX_MARKED = 12
_MEASURED_TERMS = ("2E", "4T2", "4T1")
_LEAST_SPAN = 4.0
_LABEL_GAP = 0.04
_RANGE_FILL = "#EDEEF0"


def _spaced(values: np.ndarray, gap: float) -> np.ndarray:
    """Places near the values, at least `gap` apart."""
    order = np.argsort(values)
    steps = gap * np.arange(len(values))
    return (np.maximum.accumulate(values[order] - steps) + steps)[np.argsort(order)]


def _curves(c_over_b: float, span: float) -> tuple[list[Mark], SketchLine, float]:
    """The terms with their names, the point where ⁴T₂ crosses ²E, and the height that they need."""
    x = np.linspace(0, span, 161)
    levels = terms(x, 1, c_over_b)
    top = 1.08 * levels["4T1"][-1]
    colours = {term: BLUE if term.startswith("4") else RED for term in TERMS}
    marks: list[Mark] = []
    for term in TERMS:
        is_quartet = term.startswith("4")
        marks.append(SketchLine(x, levels[term], colours[term], width=1.7 if is_quartet else 1.1))

    # A term is named at the right edge, but ⁴T₁(P) leaves the diagram at its top and is named there.
    ends = {term: levels[term][-1] for term in TERMS if levels[term][-1] < top}
    heights = _spaced(np.array(list(ends.values())), _LABEL_GAP * top)
    for term, y in zip(ends, heights, strict=True):
        marks.append(SketchLabel(span, y, TERM_NAMES[term], colours[term], size=10, offset=(4, 0)))
    y = 0.93 * top
    at_the_top = float(np.interp(y, levels["4T1(P)"], x))
    marks.append(
        SketchLabel(at_the_top, y, TERM_NAMES["4T1(P)"], BLUE, size=10, across="right", offset=(-8, 2))
    )
    marks.append(SketchLabel(span, 0, "⁴A₂", BLUE, size=10, offset=(4, 0)))

    ratio = np.interp(0, levels["4T2"] - levels["2E"], x)
    label = f"⁴T₂ crosses ²E at {ratio:.2f}"
    crossing = SketchLine([ratio], [10 * ratio], GREY, width=0, marker="x", size=6, label=label)
    return [*marks, crossing], crossing, top


def _bands(host: Row, activator: Activator, x: float, top: float) -> list[Mark]:
    """One host's levels, each with its wavelength."""
    energies = np.array([host[activator.column(term_kind(term))] for term in _MEASURED_TERMS])
    heights = energies / host[activator.column("b_cm1")]
    marks: list[Mark] = [SketchLine([x] * len(heights), heights, width=0, marker="o")]
    for term, energy, y in zip(
        _MEASURED_TERMS, energies, _spaced(heights, 1.2 * _LABEL_GAP * top), strict=True
    ):
        text = f"{TERM_NAMES[term]} {PER_CM_NM / energy:.0f} nm"
        marks.append(
            SketchLabel(x, y, text, size=8.5, across="right", up="bottom", offset=(-6, 3), is_backed=True)
        )
    return marks


def _parameters(host: Row, activator: Activator) -> str:
    names = {symbol: activator.column(f"{symbol.lower()}_cm1") for symbol in ("Dq", "B", "C")}
    return "\n".join(
        f"{symbol} = {host[name]:,.0f} cm⁻¹ ({source_of(host, name)[0]})" for symbol, name in names.items()
    )


def tanabe_sugano_sketch(hosts: pd.DataFrame, activator: Activator) -> Sketch:
    """From rows of `Levels.hosts`. Several hosts share the curves of their median C/B."""
    assert activator.field
    ratio = activator.field.ratio
    hosts = hosts[hosts.error == ""]
    if not 0 < len(hosts) <= MAX_MARKED:
        raise InputError(f"a Tanabe–Sugano diagram shows 1 to {MAX_MARKED} hosts, not {len(hosts):,}")
    c_over_b = (hosts[activator.column("c_cm1")] / hosts[activator.column("b_cm1")]).median()
    span = max(_LEAST_SPAN, 1.15 * hosts[ratio].max())
    names = host_names(hosts)
    rows = rows_of(hosts)
    marks, crossing, top = _curves(c_over_b, span)
    for host, name, place in zip(rows, names, _spaced(hosts[ratio].to_numpy(), 0.03 * span), strict=True):
        dashes = () if origins(host, ratio) >= Origin.CITED else (3.7, 1.6)
        marks.append(SketchLine([host[ratio]] * 2, [0, top], width=0.9, dashes=dashes))
        text = f"{name}: {host[ratio]:.2f} ({source_of(host, ratio)[0]})"
        marks.append(
            SketchLabel(place, 0, text, size=7.5, up="top", offset=(2, 4), is_backed=True, is_upright=True)
        )
    title = f"{typeset(activator.name)}, C/B = {c_over_b:.1f}"
    caption = ""
    keys = [crossing]
    if len(rows) == 1:
        (host,) = rows
        title = f"{names[0]}:{title}"
        caption = _parameters(host, activator)
        marks += _bands(host, activator, host[ratio], top)
        low = host[f"{ratio}_low"]
        high = host[f"{ratio}_high"]
        if low < high:
            _, kind_of_range = source_of(host, ratio)
            marks.append(SketchArea([low, high], [0, 0], [top, top], _RANGE_FILL))
            keys.append(SketchLine(colour=_RANGE_FILL, width=7, label=kind_of_range))
    return Sketch(
        title=title,
        x_limits=(0, span),
        y_limits=(0, top),
        x_label="Dq/B",
        y_label="E/B",
        caption=caption,
        marks=marks,
        keys=keys,
    )


def tanabe_sugano_diagram(hosts: pd.DataFrame, activator: Activator) -> Figure:
    return as_figure(tanabe_sugano_sketch(hosts, activator))
