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
_ABBREVIATIONS = ("vbm", "cbm", "pbe", "ecc", "mae", "rmse", "auc", "ct", "fwhm", "id", "b", "c", "u")
_WORDS = {
    "dq": "Dq",
    "r2": "R²",
    "alpha": "α",
    "t50": "T₅₀",
    "q25": "25th percentile",
    "q75": "75th percentile",
    **{word: word.upper() for word in _ABBREVIATIONS},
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
    words = dict(_WORDS)
    for activator in ACTIVATORS.values():
        for ion in filter(None, (activator.name, activator.other_valence)):
            words[prefix_of(ion)] = ion
    return " ".join(words.get(word, word) for word in name.split("_"))


def heading(column: str) -> tuple[str, str]:
    """The label and the unit of a column. A header that is not in lumiscout's style stays as it is."""
    if column in QUANTITIES:
        return capital(QUANTITIES[column].label), QUANTITIES[column].unit
    if column in _HEADINGS:
        return _HEADINGS[column]
    if not re.fullmatch(r"[a-z][a-z0-9_]*", column):
        return column, ""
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


@cache
def usual_table(activators: tuple[str, ...] = ()) -> pd.DataFrame:
    """The columns of `predict` with the shipped models, and no row. Do not modify it."""
    return predict([], activator=activators)


def own_targets(columns: Iterable[str]) -> list[str]:
    """What a user's models predict that is no quantity of lumiscout's."""
    names = list(columns)
    results = names[names.index("input") :]  # the user's own columns stand before these
    targets = []
    for name in results:
        if name not in QUANTITIES and f"{name}_from" in results and f"{name}_low" in results:
            targets.append(name)
    return targets


def added_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that only a user's models fill: quantities with no shipped model, and new targets."""
    filled = []
    for name, quantity in QUANTITIES.items():
        has_shipped_value = quantity.model or quantity.derive or name in EDGES
        if not has_shipped_value and f"{name}_from" in frame and frame[f"{name}_from"].eq("model").any():
            filled.append(name)
    return [*filled, *own_targets(map(str, frame))]


def naming_columns(frame: pd.DataFrame) -> list[str]:
    """The columns that say which host a row is. The input is among them only if it tells more."""
    if (frame.input == frame.host).all():
        return ["host", "not_modelled"]
    return ["input", "host", "not_modelled"]


def _activators_asked_about(frame: pd.DataFrame) -> list[Activator]:
    """The activators that any row shows, or all that a table without `activators` has."""
    if "activators" not in frame:
        return activators_in(frame)
    rows = frame[frame.error == ""].drop_duplicates("activators").to_dict("records")
    shown = {activator for row in rows for activator in shown_activators(row)}
    return [activator for activator in activators_in(frame) if activator in shown or not shown]


def _main_columns(frame: pd.DataFrame, activator: Activator) -> list[str]:
    columns = [activator.valence.name] if activator.valence else []
    columns.append(activator.emission.name)
    for kind in (WIDTH.kind, T50.kind):
        if activator.column(kind) in frame:
            columns.append(activator.column(kind))
    if activator.field and not activator.is_line:
        columns.append(activator.field.ratio)
    return [*columns, activator.column("verdict")]


def host_columns(frame: pd.DataFrame) -> list[str]:
    """The main answers of `predict`, for the activators that were asked about."""
    columns = naming_columns(frame)
    activators = _activators_asked_about(frame)
    for activator in activators:
        columns += _main_columns(frame, activator)
    may_be_a_detector = any(ion.captures_holes for ion in activators) or unmodelled(frame).ne("").any()
    if may_be_a_detector:
        columns.append(DENSITY.name)
    columns.append("given")
    if not frame.in_domain.all():
        columns.append("in_domain")
    columns += added_columns(frame)
    if RESULT in frame:
        columns.append(RESULT)
    return list(dict.fromkeys(columns))


def level_columns(hosts: pd.DataFrame, ions: Container[Activator] = ()) -> list[str]:
    """The main columns of `Levels.hosts`, for these ions or else for all."""
    crystal_fields: list[str] = []
    levels: list[str] = []
    for ion in activators_in(hosts):
        if ions and ion not in ions:
            continue
        if ion.field:
            crystal_fields += map(ion.column, FIELD_KINDS)
        if ion.has_levels:
            levels += map(ion.column, ("level_4f_ev", "level_5d_ev", "verdict"))
    return [*naming_columns(hosts), *crystal_fields, *EDGES, *levels, "given", "notes", "warnings", "error"]


def site_columns(sites: pd.DataFrame) -> list[str]:
    bands = [name for name in sites if name in QUANTITIES and QUANTITIES[name].activator]
    geometry = ["site", "ligands", "bond_mean_a", "site_weight"]
    return [*geometry, *bands, "centroid_shift_ev", "crystal_field_ev", "error"]


def ranking_columns(stored: pd.DataFrame) -> list[str]:
    return [name for name in stored if not name.startswith(("p_", "given_"))]
