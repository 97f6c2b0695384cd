"""Which columns an overview shows, and what they are called."""

import re
from collections.abc import Container, Iterable
from functools import cache

import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.host import DENSITY
from lumiscout.activators.quantity import EMISSION, EXCITATION, T50, WIDTH, prefix_of
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.prediction.lab.results import RESULT
from lumiscout.prediction.predict import predict
from lumiscout.report.words.as_asked import activators_in, shown_activators, unmodelled

ENDS = ("", "_low", "_high", "_from")
"""The columns that go with a value."""
FIELD_KINDS = ("dq_b", "dq_cm1", "b_cm1", "c_cm1")
EDGES = ("vbm_ev", "cbm_ev")
_UNITS = {
    "_g_cm3": "g/cm³",
    "_ph_mev": "photons/MeV",
    "_kev": "keV",
    "_ev": "eV",
    "_nm": "nm",
    "_cm": "cm",
    "_cm1": "cm⁻¹",
    "_k": "K",
    "_a": "Å",
    "_ns": "ns",
    "_percent": "%",
    "_a3": "Å³",
    "_g": "g",
}
_WORDS = {
    **{"dq": "Dq", "b": "B", "c": "C"},
    **{"u": "U", "r2": "R²", "alpha": "α", "t50": "T₅₀", "q25": "25th percentile", "q75": "75th percentile"},
    **{word: word.upper() for word in ("vbm", "cbm", "pbe", "ecc", "mae", "rmse", "auc", "ct", "fwhm", "id")},
}
_HEADINGS = {
    "in_domain": ("Models apply", ""),
    "temperature_c": ("Temperature", "°C"),
    "probability": ("Chance", ""),
    **{
        ion.column(f"level_{shell}_ev"): (f"{ion.name} {shell} level", "eV")
        for ion in ACTIVATORS.values()
        for shell in ("4f", "5d")
    },
    "bond_mean_a": ("Mean bond", "Å"),
    "site_weight": ("Share", ""),
    "dq_b": ("Dq/B", ""),
    "room_ev": ("5d below the conduction band", "eV"),
    "4f_above_vbm_ev": ("4f above the valence band", "eV"),
    "5d_below_cbm_ev": ("5d below the conduction band", "eV"),
    "level_4f_ev": ("4f ground state", "eV"),
    "level_5d_ev": ("Lowest 5d state", "eV"),
    "level_5d_caution": ("The 5d level rests on a", ""),
}
_GENERAL_LABELS = {
    EMISSION.kind: EMISSION.label,
    EXCITATION.kind: EXCITATION.label,
    "second_excitation_nm": "second excitation band",
}
"""For the kinds of quantity that activators call differently: a label that is true of any activator."""


def capital(text: str) -> str:
    """With a capital letter, unless it starts with the name of a file or a column."""
    return text[:1].upper() + text[1:] if re.match(r"[a-z-]+(?![\w.-])", text) else text


def spelt_out(name: str) -> str:
    """A column or a verdict in words: "Eu3+ expected" for "eu3_expected"."""
    ions = {prefix_of(ion): ion for a in ACTIVATORS.values() for ion in (a.name, a.other_valence)}
    return " ".join(ions.get(word) or _WORDS.get(word, word) for word in name.split("_"))


def heading(column: str) -> tuple[str, str]:
    """The label and the unit of a column. A header that is not in lumiscout's style stays as it is."""
    if column in QUANTITIES:
        return capital(QUANTITIES[column].label), QUANTITIES[column].unit
    if column in _HEADINGS or not re.fullmatch(r"[a-z][a-z0-9_]*", column):
        return _HEADINGS.get(column, (column, ""))
    suffix = next((suffix for suffix in _UNITS if column.endswith(suffix)), "")
    return capital(spelt_out(column.removesuffix(suffix))), _UNITS.get(suffix, "")


def _kind_label(kind: str, activator: str) -> str | None:
    """What this activator calls its quantity of this kind, if it has one."""
    for quantity in QUANTITIES.values():
        if quantity.kind == kind and quantity.activator == activator:
            return quantity.label.removeprefix(f"{activator} ")
    return None


def kind_heading(kind: str, activators: Iterable[str] = ()) -> tuple[str, str]:
    """The label and the unit of a kind of quantity, such as `emission_nm`, for values of these activators.

    One kind can be different things: `excitation_nm` is the ⁴T₁ band of Cr3+ and the ⁴T₂ band of Mn4+.
    So an activator's own label is used only if all of the activators share it.
    """
    quantities = [quantity for quantity in QUANTITIES.values() if quantity.kind == kind]
    if not quantities:
        return heading(kind)
    unit = quantities[0].unit
    own_labels = {_kind_label(kind, activator) for activator in activators}
    if len(own_labels) == 1 and (label := own_labels.pop()):
        return capital(label), unit
    if kind in _GENERAL_LABELS:
        return capital(_GENERAL_LABELS[kind]), unit
    all_labels = {_kind_label(kind, quantity.activator) for quantity in quantities}
    if len(all_labels) == 1 and (label := all_labels.pop()):
        return capital(label), unit
    return heading(kind)


def with_unit(label: str, unit: str) -> str:
    return f"{label} ({unit})" if unit else label


def title(column: str) -> str:
    return with_unit(*heading(column))


@cache
def usual_table(activators: tuple[str, ...] = ()) -> pd.DataFrame:
    """The columns of `predict` with the shipped models, and no row. Do not modify it."""
    return predict([], activator=activators)


def own_targets(columns: Iterable[str]) -> list[str]:
    """What a user's models predict that is no quantity of lumiscout's."""
    names = list(columns)
    results = names[names.index("input") :]
    return [n for n in results if n not in QUANTITIES and f"{n}_from" in results and f"{n}_low" in results]


def added_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that a user's models fill."""
    empty = [name for name, q in QUANTITIES.items() if f"{name}_from" in frame and not (q.model or q.derive)]
    filled = [name for name in empty if name not in EDGES and frame[f"{name}_from"].eq("model").any()]
    return [*filled, *own_targets(map(str, frame))]


def naming_columns(frame: pd.DataFrame) -> list[str]:
    return (
        ["host", "not_modelled"] if (frame.input == frame.host).all() else ["input", "host", "not_modelled"]
    )


def _leading(frame: pd.DataFrame) -> list[Activator]:
    """The activators that any row shows, or all that a table without `activators` has."""
    if "activators" not in frame:
        return activators_in(frame)
    rows = frame[frame.error == ""].drop_duplicates("activators").to_dict("records")
    shown = {activator for row in rows for activator in shown_activators(row)}
    return [activator for activator in activators_in(frame) if activator in shown or not shown]


def host_columns(frame: pd.DataFrame) -> list[str]:
    """The main answers of `predict`, for the activators that were asked about."""
    columns = naming_columns(frame)
    ions = _leading(frame)
    for activator in ions:
        columns += [quantity.name for quantity in (activator.valence, activator.emission) if quantity]
        columns += [name for name in map(activator.column, (WIDTH.kind, T50.kind)) if name in frame]
        columns += [activator.field.ratio] if activator.field and not activator.is_line else []
        columns.append(activator.column("verdict"))
    may_detect = any(ion.captures_holes for ion in ions) or unmodelled(frame).ne("").any()
    rest = [DENSITY.name] if may_detect else []
    rest += ["given", *([] if frame.in_domain.all() else ["in_domain"]), *added_columns(frame)]
    return list(dict.fromkeys([*columns, *rest, *([RESULT] if RESULT in frame else [])]))


def level_columns(hosts: pd.DataFrame, ions: Container[Activator] = ()) -> list[str]:
    """For these ions, or for all."""
    shown = [ion for ion in activators_in(hosts) if not ions or ion in ions]
    kinds = ("level_4f_ev", "level_5d_ev", "verdict")
    placed = [ion.column(kind) for ion in shown if ion.has_levels for kind in kinds]
    fields = [ion.column(kind) for ion in shown if ion.field for kind in FIELD_KINDS]
    return [*naming_columns(hosts), *fields, *EDGES, *placed, "given", "notes", "warnings", "error"]


def site_columns(sites: pd.DataFrame) -> list[str]:
    bands = [name for name in sites if name in QUANTITIES and QUANTITIES[name].activator]
    geometry = ["site", "ligands", "bond_mean_a", "site_weight"]
    return [*geometry, *bands, "centroid_shift_ev", "crystal_field_ev", "error"]


def ranking_columns(stored: pd.DataFrame) -> list[str]:
    return [name for name in stored if not name.startswith(("p_", "given_"))]
