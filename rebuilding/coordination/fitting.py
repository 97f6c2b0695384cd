"""Fit the guess at each cation's coordination on the known crystals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn.neural_network import MLPClassifier

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.tables import roles
from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.ions import NEUTRAL, Ions, balance
from lumiscout.chemistry.lattice.lattices import LOW, coordination_class
from lumiscout.datasets.cleaning import Dataset
from lumiscout.datasets.materials import load_mp_hull
from lumiscout.learning.model_file import Arrays
from lumiscout.prediction.structures.coordination_guess import (
    N_LAYERS,
    CoordinationGuess,
    cation_features,
    role_table,
)

_HIDDEN_UNITS = (128, 64)
_EPOCHS = 100
_NOISE = 0.2
"""In standard deviations of each feature, added afresh in every epoch."""
_LEAST_SCALE = 0.15
_LEAST_CATIONS_PER_ROLE = 25


@dataclass(frozen=True, eq=False)
class KnownCrystals:
    """The most stable crystal of each neutral composition.

    `table` has its `host`, `system` and `space_group`, and the `space_groups` of all its known forms.
    `presence` says whether a slot's cation has a site in each class of coordination.
    """

    table: pd.DataFrame
    ions: Ions
    presence: np.ndarray


def known_crystals(crystals: pd.DataFrame, sites: pd.DataFrame) -> KnownCrystals:
    """Gather the examples from the two tables of `load_structures`."""
    table = Dataset("structures", crystals[crystals.error == ""]).read_hosts("formula", doped=False).frame
    table = table[table.imbalance < NEUTRAL].merge(load_mp_hull().frame, how="left")
    table["space_groups"] = table.key.map(table.groupby("key").space_group.agg(frozenset))
    table = table.sort_values("e_above_hull_ev", kind="stable").drop_duplicates("key", ignore_index=True)
    ions = balance(to_compositions(table.host))

    own = sites.merge(table[["material_id"]].reset_index(names="row"))
    slot = (ions.z[own.row] == own.cation.map(NUMBER).to_numpy()[:, None]).argmax(axis=1)
    presence = np.zeros((*ions.z.shape, 3), dtype=bool)
    presence[own.row, slot, own.coordination.map(coordination_class)] = True
    # The table of sites leaves out the smallest cations, such as B and P.
    presence[:, :, LOW] |= ~presence.any(axis=2)
    return KnownCrystals(table, ions, presence)


def _common_species(ions: Ions) -> np.ndarray:
    """One species for each role that enough of the cations have."""
    species = ions.species[ions.cations > 0]
    _, first, counts = np.unique(roles()[species], return_index=True, return_counts=True)
    return species[first[counts >= _LEAST_CATIONS_PER_ROLE]]


def fit_guess(ions: Ions, presence: np.ndarray) -> CoordinationGuess:
    """Fit the network. Its weights are the mean over the second half of the epochs, which steadies them."""
    species = _common_species(ions)
    host, slot, features = cation_features(ions, role_table(roles()[species]))
    mean = features.mean(axis=0)
    scale = np.maximum(features.std(axis=0), _LEAST_SCALE)
    standard = (features - mean) / scale

    random = np.random.default_rng(0)
    network = MLPClassifier(
        _HIDDEN_UNITS, alpha=0.05, learning_rate_init=3e-3, batch_size=256, random_state=0
    )
    weights = []
    biases = []
    for epoch in range(_EPOCHS):
        noise = _NOISE * random.standard_normal(standard.shape, dtype=np.float32)
        network.partial_fit(standard + noise, presence[host, slot], classes=[0, 1, 2])
        if epoch >= _EPOCHS // 2:
            weights.append([layer.copy() for layer in network.coefs_])
            biases.append([layer.copy() for layer in network.intercepts_])

    arrays: Arrays = {"species": species}
    for layer in range(N_LAYERS):
        arrays[f"weights{layer}"] = np.mean([own[layer] for own in weights], axis=0)
        arrays[f"biases{layer}"] = np.mean([own[layer] for own in biases], axis=0)
    # The first layer takes over the standardising of the features.
    arrays["weights0"] /= scale[:, None]
    arrays["biases0"] -= mean @ arrays["weights0"]
    return CoordinationGuess(arrays)
