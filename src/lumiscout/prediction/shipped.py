"""The shipped models, loaded once and on first use."""

from collections.abc import Iterable
from functools import cache
from pathlib import Path

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.learning.model_file import part, unpack
from lumiscout.prediction.bulk import BulkModel
from lumiscout.prediction.features import Features
from lumiscout.prediction.model import Estimate, Model, consistent, load_model
from lumiscout.prediction.sites import SiteEstimates

FOLDER = Path(__file__).with_name("models")
SUFFIX = ".lsm"
OPTIONAL = ("eu2_excitation_nm", "ce3_light_yield_ph_mev")
"""Targets with so few hosts that they are left empty outside their domain, and put no host out of domain."""


@cache
def bulk_model() -> BulkModel:
    document, arrays = unpack(FOLDER / f"bulk{SUFFIX}")
    return BulkModel(part("network", arrays), arrays, document["info"])


@cache
def shipped_model(name: str) -> Model:
    return load_model(FOLDER / f"{name}{SUFFIX}", bulk_model().network)


def features_of(ions: Ions) -> Features:
    return Features(ions, bulk_model().network)


def gap_and_density(compositions: Compositions) -> np.ndarray:
    """The predicted PBE gap (eV, with no 4f state in it) and density (g/cm³), shape (hosts, 2)."""
    features = features_of(balance(compositions))
    return np.column_stack([features.lattice_gap, features.density])


def estimate(
    features: Features, models: Iterable[Model] = (), sites: SiteEstimates | None = None
) -> dict[str, Estimate]:
    """Every model's columns, from the `sites` of crystal structures for the targets where that is better.

    The caller's `models` add to the shipped ones, or replace them by target.
    """
    result = shipped_model("valence").predict(features) | shipped_model("spectra").predict(features)
    result |= shipped_model("light_yield").predict(features) | bulk_model().predict(features)
    if sites is not None:
        result |= {
            name: sites.for_hosts(name, result[name]) for name in shipped_model("sites").info["beats_formula"]
        }
    for model in models:
        result |= model.predict(features)
    return consistent(result)
