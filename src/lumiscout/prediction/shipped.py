"""The shipped models, loaded once and on first use."""

from collections.abc import Container, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np

from lumiscout.activators.cerium import LOWEST_5D
from lumiscout.activators.quantity import Quantity
from lumiscout.activators.registry import QUANTITIES, default_activators
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.learning.model_file import part, unpack
from lumiscout.learning.network import Network
from lumiscout.physics.estimate import Estimate
from lumiscout.prediction.bulk import BULK_TARGETS, BulkModel
from lumiscout.prediction.features import Features, Precision
from lumiscout.prediction.loading import load_model
from lumiscout.prediction.model import Model

FOLDER = Path(__file__).with_name("models")
SUFFIX = ".lsm"


@cache
def bulk_model() -> BulkModel:
    document, arrays = unpack(FOLDER / f"bulk{SUFFIX}")
    return BulkModel(Network(part("network", arrays)), arrays, document["info"])


@cache
def shipped_model(name: str) -> Model:
    return load_model(FOLDER / f"{name}{SUFFIX}", bulk_model().network)


def features_of(ions: Ions, precision: Precision = np.float64) -> Features:
    return Features(ions, bulk_model().network, precision)


def gap_and_density(compositions: Compositions) -> np.ndarray:
    """The predicted PBE gap (eV, with no 4f state in it) and density (g/cm³), shape (hosts, 2)."""
    features = features_of(balance(compositions))
    return np.column_stack([features.lattice_gap, features.density])


def needed_for(activators: Iterable[str]) -> set[str]:
    """The quantities behind some activators' columns: their own, the host's, and what sets the levels."""
    return {LOWEST_5D.name, *(name for name, q in QUANTITIES.items() if q.activator in ("", *activators))}


def run_models(
    features: Features, models: Iterable[Model] = (), activators: Iterable[str] = default_activators()
) -> dict[str, Estimate]:
    """The estimates for some activators. The caller's `models` add to the shipped ones or replace them."""
    needed = needed_for(list(activators))
    predicted = bulk_model().predict(features)

    def wanted(quantity: Quantity) -> bool:
        return quantity.name in needed or quantity.name not in QUANTITIES

    for file in _files(needed):
        predicted |= shipped_model(file).predict(features, wanted)
    result = {name: predicted[name] for name in QUANTITIES if name in predicted}
    for model in models:
        result |= model.predict(features, wanted)
        for target in model.targets:  # a corrected one follows known values, but no other model's
            if target.below in result and target.name in model.predicted and target.name in result:
                result[target.name] = replace(result[target.name], basis=result[target.below].value)
    return result


def _files(names: Container[str]) -> list[str]:
    own = [q.model for name, q in QUANTITIES.items() if name in names and name not in BULK_TARGETS]
    return list(dict.fromkeys(filter(None, own)))


def shipped_models() -> list[Model]:
    """Those that were fitted on measurements."""
    return list(map(shipped_model, _files(QUANTITIES)))
