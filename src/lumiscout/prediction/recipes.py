"""Which learners lumiscout's own method averages, and the public examples that it is fitted on."""

import pandas as pd

from lumiscout.datasets.measurements import load_measurements, per_host
from lumiscout.datasets.targets import TARGETS, Target
from lumiscout.learning.members import Member
from lumiscout.prediction.fitting import Examples, fit_members
from lumiscout.prediction.model import Model

SPECTRA = ("eu2_emission_nm", "eu2_excitation_nm", "ce3_5d1_ev", "ce3_emission_nm", "u_ev")
"""Physically tied quantities, which one model learns together."""
VALENCE = "eu2_probability"


def fit_lumiscout(examples: Examples) -> Model:
    targets = tuple(target.name for target in examples.targets)
    members = [
        Member("trend_forest", ("ionic", "learned"), targets),
        Member("kernel", ("learned",), targets),
        Member("network", ("ionic", "learned", "statistics"), targets),
    ]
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
