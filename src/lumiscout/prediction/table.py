"""The one prediction path: a batch of hosts in, one table out."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.descriptors import ANION_FAMILIES
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.chemistry.plausibility import refusals
from lumiscout.chemistry.spelling import case_hint
from lumiscout.io.progress import Progress, silent
from lumiscout.physics.colour import chromaticity, colour_name
from lumiscout.prediction.domain import domain_warnings
from lumiscout.prediction.features import Features
from lumiscout.prediction.lookup import lookup_columns
from lumiscout.prediction.model import Estimate, Model
from lumiscout.prediction.shipped import estimate, features_of

BLOCK = 2048
"""Hosts at a time, which keeps the working arrays small."""
Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Settings:
    models: Sequence[Model] = ()
    """The user's models, which add to the shipped ones or replace them by target."""


@dataclass(frozen=True, eq=False)
class Assessment:
    """All that is computed about some valid hosts, as numbers. `columns` adds the words and look-ups."""

    features: Features
    estimates: dict[str, Estimate]

    def columns(self) -> Columns:
        warnings, peak = (
            domain_warnings(self.features, self.estimates),
            self.estimates["eu2_emission_nm"].value,
        )
        columns = {"warnings": warnings, "in_domain": warnings == ""}
        for name, result in self.estimates.items():
            columns |= {name: result.value, f"{name}_low": result.low, f"{name}_high": result.high}
        x, y = chromaticity(peak)
        columns |= {"eu2_colour": colour_name(peak), "eu2_cie_x": x, "eu2_cie_y": y}
        columns["ce3_colour"] = colour_name(self.estimates["ce3_emission_nm"].value)
        columns["anion_family"] = np.array(ANION_FAMILIES, dtype=object)[self.features.family]
        return columns | lookup_columns(self.features)


def assess(ions: Ions, settings: Settings) -> Assessment:
    """Run the models on hosts that `chemistry.plausibility.refusals` lets through."""
    features = features_of(ions)
    return Assessment(features, estimate(features, settings.models))


def host_errors(hosts: Hosts, ions: Ions) -> dict[int, str]:
    """The reason for each row that gets no numbers."""
    errors = refusals(ions) | hosts.errors
    for row in errors.keys() - hosts.errors.keys():
        if hosts.formulas[row].isupper() and (hint := case_hint(hosts.formulas[row])):
            errors[row] += f"; {hint}"
    return errors


def _texts(length: int, entries: dict[int, str]) -> np.ndarray:
    column = np.full(length, "", dtype=object)
    column[list(entries)] = list(entries.values())
    return column


def _spread(blocks: list[Columns], rows: np.ndarray, length: int) -> Columns:
    """The blocks' columns at full length, empty in the rows that failed."""
    columns = {}
    for name, first in blocks[0].items():
        empty = {"f": np.nan, "b": False}.get(first.dtype.kind, "")
        columns[name] = np.full(length, empty, dtype=first.dtype if empty != "" else object)
        columns[name][rows] = np.concatenate([block[name] for block in blocks])
    return columns


def predict_hosts(hosts: Hosts, settings: Settings, progress: Progress = silent) -> pd.DataFrame:
    """Every column but `input`, one row per host."""
    ions = balance(hosts.compositions)
    errors = host_errors(hosts, ions)
    rows = np.setdiff1d(np.arange(len(hosts)), list(errors), assume_unique=True)
    blocks = []
    for start in range(0, max(len(rows), 1), BLOCK):
        blocks.append(assess(ions[rows[start : start + BLOCK]], settings).columns())
        progress(min(start + BLOCK, len(rows)), len(rows))
    phosphors = hosts.phosphors.items()
    notes = {
        row: [
            *p.notes,
            *[f"a formula cannot tell the {p.polymorph} polymorph from others"] * bool(p.polymorph),
        ]
        for row, p in phosphors
    }
    columns = {
        "host": hosts.formulas,
        "activators": _texts(len(hosts), {row: ",".join(map(str, p.activators)) for row, p in phosphors}),
        "notes": _texts(len(hosts), {row: "; ".join(texts) for row, texts in notes.items()}),
        "error": _texts(len(hosts), errors),
    }
    return pd.DataFrame(columns | _spread(blocks, rows, len(hosts)), copy=False)
