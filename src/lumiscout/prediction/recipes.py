"""Which learners lumiscout's own method averages, and the public examples that it is fitted on."""

import hashlib
from dataclasses import replace
from importlib.resources import files

import pandas as pd

from lumiscout.datasets.known import PUBLIC
from lumiscout.datasets.measurements import load_measurements, per_host
from lumiscout.datasets.registry import entry
from lumiscout.datasets.targets import TARGETS, Target
from lumiscout.learning.members import Member
from lumiscout.prediction.fitting import Examples, fit_members
from lumiscout.prediction.model import Model

SPECTRA = ("eu2_emission_nm", "eu2_excitation_nm", "ce3_5d1_ev", "ce3_emission_nm", "u_ev")
"""Physically tied quantities, which one model learns together."""
VALENCE = "eu2_probability"


# The learners and their weights were chosen on the four fifths of the systems that `in_last_fifth` leaves.
_BASIC = ("ionic", "learned")
_LEARNERS = (
    Member("kernel", ("learned", "framework"), {}, {"ridge": 0.006, "shared": 0.4}),
    Member("trend_forest", _BASIC, {}, {"ridge": 30, "trees": 64}),
    Member("trend_forest", (*_BASIC, "statistics"), {}, {"ridge": 100, "trees": 48}),
    Member("network", (*_BASIC, "hidden"), {}, {"huber": 1}),
    Member("network", (*_BASIC, "statistics"), {}, {"huber": 1, "decay": 2}),
    Member("kernel", ("ionic",), {}, {"ridge": 0.03}),
    Member("trend_forest", (*_BASIC, "elements"), {}, {"ridge": 1e4, "trees": 96}),
)
_WEIGHTS = {
    "eu2_emission_nm": (6, 0, 0, 1, 0, 0, 0),
    "eu2_excitation_nm": (1, 0, 0, 1, 1, 0, 0),
    "ce3_5d1_ev": (2, 3, 0, 2, 0, 0, 0),
    "ce3_emission_nm": (1, 0, 0, 1, 0, 0, 0),
    "u_ev": (1, 0, 1, 0, 1, 0, 0),
    "ce3_light_yield_ph_mev": (1, 1, 0, 0, 0, 0, 0),
    VALENCE: (0, 0, 0, 0, 0, 1, 1),
}
_OTHER_TARGETS = (2, 2, 0, 1, 1, 0, 0)


def fit_lumiscout(examples: Examples) -> Model:
    """lumiscout's method, for any targets. Kernels and networks learn from a target even at weight 0."""
    members = []
    for index, learner in enumerate(_LEARNERS):
        weights: dict[str, float] = {
            t.name: _WEIGHTS.get(t.name, _OTHER_TARGETS)[index] for t in examples.targets
        }
        if used := {name: weight for name, weight in weights.items() if weight}:
            members.append(replace(learner, weights=used if learner.kind == "trend_forest" else weights))
    return fit_members(members, examples)


def public_tables(*names: str) -> dict[Target, pd.DataFrame]:
    """For each target, one row per host from the public data and the facts."""
    if names == (VALENCE,):
        from lumiscout.datasets.valence import load_valence

        frame = load_valence().frame
        return {
            TARGETS[VALENCE]: frame.assign(value=frame.eu2_papers / (frame.eu2_papers + frame.eu3_papers))
        }
    measurements = load_measurements()
    return {TARGETS[name]: per_host(measurements, name) for name in names}


def data_hashes(target: str) -> dict[str, str]:
    """The SHA-256 of each data set behind a target's public examples."""
    names = ("ipop", "recipes-solid-state", "recipes-sol-gel") if target == VALENCE else PUBLIC
    facts = files("lumiscout.datasets").joinpath("facts")
    content = b"".join(facts.joinpath(f"{name}.csv").read_bytes() for name in ("emission", "eu_mentions"))
    return {name: entry(name).sha256 for name in names} | {"facts": hashlib.sha256(content).hexdigest()}
