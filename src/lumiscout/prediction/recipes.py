"""Which learners lumiscout's own method averages, and the public examples that it is fitted on."""

import hashlib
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


# Weights of the kernel, the trend with trees, and the two networks. They were chosen, like everything
# else here, on the four fifths of the chemical systems that `in_last_fifth` leaves.
_WEIGHTS = {
    "eu2_emission_nm": (6, 0, 1, 0),
    "eu2_excitation_nm": (1, 0, 1, 1),
    "ce3_5d1_ev": (2, 3, 2, 0),
    "ce3_emission_nm": (1, 0, 1, 0),
    "u_ev": (1, 1, 0, 2),
}
_OTHER_TARGETS = (2, 2, 1, 1)


def fit_lumiscout(examples: Examples) -> Model:
    """lumiscout's method, for any targets."""
    names = [target.name for target in examples.targets]
    if names == [VALENCE]:
        members = [
            Member("kernel", ("ionic", "learned"), {VALENCE: 1}, {"ridge": 0.03}),
            Member(
                "trend_forest", ("ionic", "learned", "elements"), {VALENCE: 1}, {"ridge": 1e4, "trees": 96}
            ),
        ]
        return fit_members(members, examples)
    kernel, trees, hidden, statistics = (
        {name: _WEIGHTS.get(name, _OTHER_TARGETS)[index] for name in names} for index in range(4)
    )
    members = [
        Member("kernel", ("learned", "framework"), kernel),
        Member(
            "trend_forest",
            ("ionic", "learned"),
            {n: w for n, w in trees.items() if w},
            {"ridge": 30, "trees": 64},
        ),
        Member("network", ("ionic", "learned", "hidden"), hidden),
        Member("network", ("ionic", "learned", "statistics"), statistics),
    ]
    return fit_members([member for member in members if any(member.weights.values())], examples)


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
