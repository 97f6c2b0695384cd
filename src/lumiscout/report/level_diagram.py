"""The binding energy diagram of one host: its bands and exciton, and the 4f and 5d curves."""

import textwrap
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lumiscout.activators.registry import ACTIVATORS, named_activator
from lumiscout.chemistry.elements import LANTHANIDES
from lumiscout.physics.chemical_shift import IONS, RECALLED_5D
from lumiscout.physics.estimate import Origin
from lumiscout.prediction.asked import asked, not_modelled
from lumiscout.prediction.levels import Levels, levels
from lumiscout.prediction.provenance import evidence_of, literature_of
from lumiscout.report.figures.named_ions import named_marks
from lumiscout.report.figures.sketch import (
    DASHED,
    DOTTED,
    Mark,
    Sketch,
    SketchArea,
    SketchLabel,
    SketchLine,
    as_figure,
)
from lumiscout.report.figures.stacked_diagram import (
    CONDUCTION,
    ENERGY_LABEL,
    USUAL_ION,
    VALENCE,
    source_keys,
    stacked_diagram,
)
from lumiscout.report.figures.style import BLUE, GREEN, RED
from lumiscout.report.figures.tanabe_sugano import MAX_MARKED, tanabe_sugano_diagram
from lumiscout.report.words.as_asked import Row, as_written, with_polymorph
from lumiscout.report.words.sentences import PARAMETERS, source_of
from lumiscout.report.words.sources import is_measured, origins
from lumiscout.report.words.typesetting import typeset

_SYMBOLS = dict(zip(PARAMETERS, ("U", "D", "Charge transfer", "Exciton"), strict=True))
_NUMBERS = [
    "spin_splitting_ev",
    *(f"level_{shell}_ev{end}" for shell in ("4f", "5d") for end in ("", "_low", "_high")),
]
_CAPTION_LENGTH = 110
_CURVES: dict[str, tuple[str, Any]] = {"2+": (RED, "o"), "3+": (BLUE, "s")}
_UNCHECKED = "Not checked against print: 4f offsets, exciton binding, and all 5d constants but Ce³⁺ and Pr³⁺"
_BANDS = {"vbm_ev": ("Valence band", VALENCE), "cbm_ev": ("Conduction band", CONDUCTION)}
_LEFT = -0.6
_RIGHT = 15
_RANGE_AT = 14.6
_MARGIN_EV = 0.9
_HALF_BAR = 0.33
_KEYS_OF_5D = (
    SketchLine(width=2, label="lowest 5d"),
    SketchLine(width=0.7, marker="x", size=4, label="5d, recalled"),
    SketchLine(dashes=DOTTED, label="spin-allowed 5d, recalled"),
)


def _error_bar(x: float, value: float, high: float, colour: str, cap: float) -> list[Mark]:
    """A bar from `high` to as far below the value, if the value has a range."""
    return (
        [SketchLine([x, x], [2 * value - high, high], colour, 0.9, marker="_", size=cap)]
        if high > value
        else []
    )


def _band(host: Row, name: str, far: float) -> list[Mark]:
    """A band, filled from its edge to the energy `far` at the border of the diagram."""
    words, colours = _BANDS[name]
    fill, edge = colours
    value = host[name]
    if far < value:
        title = SketchLabel(_LEFT, far, words, edge, up="bottom", offset=(4, 4))
    else:
        title = SketchLabel(_RIGHT, far, words, edge, across="right", up="top", offset=(-4, -4))
    return [
        SketchArea([_LEFT, _RIGHT], [value] * 2, [far] * 2, fill),
        SketchLine([_LEFT, _RIGHT], [value] * 2, edge, 1.2, () if is_measured(host, name).all() else (4, 2)),
        *_error_bar(_RANGE_AT, value, host[f"{name}_high"], edge, 6),
        SketchLabel(_RIGHT, value, f"{value:.2f}".replace("-", "−"), edge, offset=(4, 0)),
        title,
    ]


def _curves(ions: Row, charge: str) -> tuple[SketchLine, list[Mark]]:
    """The 4f curve of one charge, and all else of that charge. `ions` has an array for each column."""
    colour, marker = _CURVES[charge]
    own = np.char.endswith(ions["ion"].astype(str), charge)
    ions = {name: values[own] for name, values in ions.items()}
    x = np.array([IONS[ion][0] for ion in ions["ion"]])
    ground = ions["level_4f_ev"]
    excited = ions["level_5d_ev"]
    name = typeset(f"Ln{charge}")
    recalled = np.isin(ions["ion"], list(RECALLED_5D))
    curve = SketchLine(x, ground, colour, 1.2, marker=marker, label=f"{name} 4f")
    if not is_measured(ions, "level_4f_ev").all():
        curve = replace(curve, dashes=(4, 1.5), fill="white")
    marks: list[Mark] = [
        SketchArea(x, ions["level_4f_ev_low"], ions["level_4f_ev_high"], colour, 0.18),
        SketchLine(x, excited, colour, 0.7, label=f"{name} 5d"),
        SketchLine(x[recalled], excited[recalled], colour, 0, marker="x", size=4),
        SketchLine(x, excited + ions["spin_splitting_ev"], colour, dashes=DOTTED),
    ]
    exact = is_measured(ions, "level_5d_ev")
    for ion in np.flatnonzero(~recalled):
        at = x[ion]
        level = excited[ion]
        marks += [
            SketchLine(
                [at - _HALF_BAR, at + _HALF_BAR], [level] * 2, colour, 2, () if exact[ion] else DASHED
            ),
            SketchLine([at, at], [ground[ion], level], colour, 0.6, DOTTED),
            *_error_bar(at, level, ions["level_5d_ev_high"][ion], colour, 4),
        ]
    return curve, marks


def _caption(host: Row) -> str:
    def phrase(name: str) -> str:
        source, _ = source_of(host, name)
        half = host[f"{name}_high"] - host[name]
        spread = f" ± {half:.2f}" if origins(host, name) == Origin.MODEL and round(half, 2) else ""
        return f"{_SYMBOLS[name]} = {host[name]:.2f}{spread} eV ({source})"

    first = ",  ".join(map(phrase, PARAMETERS[:2]))
    second = ",  ".join(map(phrase, PARAMETERS[2:]))
    edges = textwrap.shorten(host["edges_from"], _CAPTION_LENGTH, placeholder="…")
    return f"{first}\n{second}\nBand edges: {edges}\n{_UNCHECKED}"


def _title(host: Row, named: list[str]) -> str:
    formula = with_polymorph(host["host"], str(host["input"]))
    if names := not_modelled(host):
        return typeset(f"{formula}: {names} emission is not modelled")
    return typeset(":".join(filter(None, [formula, ",".join(named)])))


def _ions_of(result: Levels, row: int, host: Row) -> dict[str, np.ndarray]:
    """One host's rows of `result.table`, as an array for each column that the diagram needs."""
    rows_per_host = np.where(result.hosts.error == "", len(IONS), 1)
    start = int(rows_per_host[:row].sum())
    sources = [name for name in host if name.endswith("_from")]
    ions = {}
    for name in ["ion", "named", *_NUMBERS, *sources]:
        if name in result.table:
            ions[name] = np.asarray(result.table[name].array[start : start + len(IONS)])
    return ions


def level_sketch(result: Levels, row: int = 0) -> Sketch:
    """The diagram of the host in that row of `result.hosts`, which must have no error."""
    host = result.hosts.iloc[row].to_dict()
    ions = _ions_of(result, row, host)
    bottom = np.nanmin([*ions["level_4f_ev_low"], host["vbm_ev_low"]]) - _MARGIN_EV
    top = np.nanmax([*ions["level_4f_ev_high"], *ions["level_5d_ev_high"], host["cbm_ev_high"]]) + _MARGIN_EV
    exciton = SketchLine(
        [_LEFT, _RIGHT], [host["exciton_level_ev"]] * 2, GREEN, 1, (6, 1.5, 1, 1.5), label="exciton"
    )
    marks = [*_band(host, "vbm_ev", bottom), *_band(host, "cbm_ev", top), exciton]
    keys = []
    for charge in _CURVES:
        curve, others = _curves(ions, charge)
        marks += [*others, curve]
        keys.append(curve)
    drawn = [origins(host, edge) for edge in _BANDS]
    drawn += [origins(ions, "level_4f_ev"), origins(ions, "level_5d_ev")]
    keys += [*_KEYS_OF_5D, exciton, *source_keys(np.concatenate(drawn))]
    marks += named_marks(result, row, host, ions)
    return Sketch(
        title=_title(host, result.named(row)),
        x_limits=(_LEFT, _RIGHT),
        y_limits=(bottom, top),
        y_label=ENERGY_LABEL,
        caption=_caption(host),
        marks=marks,
        keys=keys,
        x_names=LANTHANIDES,
    )


def level_diagram(result: Levels, row: int = 0) -> Figure:
    return as_figure(level_sketch(result, row))


def levels_figure(result: Levels, ion: str | None = None) -> Figure:
    """Draw the result of `levels`, as `--plot` does.

    One host gets its full diagram. Several hosts, or a named ion, get the stacked diagram of their bands.
    Cr3+ and Mn4+ get their Tanabe–Sugano diagram.

    Parameters
    ----------
    result : Levels
        What `lumiscout.levels` returned.
    ion : str, optional
        The activator whose levels the stacked diagram shows, such as "Eu2+". By default it is Ce3+.

    Returns
    -------
    matplotlib.figure.Figure

    Examples
    --------
    >>> import lumiscout
    >>> figure = levels_figure(lumiscout.levels("Y3Al5O12"))
    >>> figure.savefig("yag.pdf")  # doctest: +SKIP
    """
    activator = named_activator(ion) if ion else result.field_ion()
    if activator and activator.field and activator.field.ratio in result.hosts:
        return tanabe_sugano_diagram(result.hosts, activator)
    if len(result.hosts) == 1 and ion is None and not result.hosts.error.iloc[0]:
        return level_diagram(result)
    if ion is None:
        return stacked_diagram(result.hosts)
    return stacked_diagram(result.hosts.assign(not_modelled=""), ion)  # whichever ions the hosts name


def levels_of(frame: pd.DataFrame, model: Any = (), hosts: Any = None) -> Levels:
    """The levels behind rows of `predict`, by the same evidence. Structures have to be named as `hosts`."""
    settings = {"model": model, "evidence": evidence_of(frame), "literature": literature_of(frame)}
    if hosts and len(ions := set(frame.activators.dropna())) == 1:
        settings["activator"] = asked(ions.pop()).modelled
    return levels(hosts, **settings) if hosts else levels(input=as_written(frame), column="host", **settings)


def prediction_figure(frame: pd.DataFrame, model: Any = (), hosts: Any = None) -> Figure:
    """The diagram for rows of `predict`, made from `hosts` with `model`.

    It shows the activator that was asked about, if that is one alone."""
    ions = {ion for activators in set(frame.activators) for ion in asked(activators).modelled}
    ion = ions.pop() if len(ions) == 1 else USUAL_ION
    if len(frame) == 1 or (ACTIVATORS[ion].field and len(frame) <= MAX_MARKED):
        return levels_figure(levels_of(frame, model, hosts))
    return stacked_diagram(frame, ion)
