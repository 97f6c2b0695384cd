"""The learned guess at each cation's coordination, for hosts of no known structure type.

A small neural network reads one cation and the rest of its host. It gives the probability that the cation
has a site with up to five ligands, with six, and with seven or more. `rebuilding/coordination` fits it.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lumiscout.chemistry.continuous.tables import (
    normalised,
    roles,
    size_and_charge_classes,
    standard_properties,
)
from lumiscout.chemistry.descriptors import anion_shares
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.recognition import with_ammonium_as_rubidium
from lumiscout.learning.model_file import Arrays, unpack

FILE = Path(__file__).parents[1] / "models" / "coordination.lsm"
N_LAYERS = 3
_BLUR = 0.04
"""Two radii (Å) or bond strengths that differ by less than this are about equal."""
_TETRAHEDRAL_RADIUS = 0.45
_ROLE_ONSET = 0.02
_LEAST = 1e-6


def _logistic(values: np.ndarray) -> np.ndarray:
    """This spares `recipe` the import of SciPy."""
    return (1 + np.tanh(values / 2)) / 2


@cache
def _species_table() -> np.ndarray:
    return np.hstack([standard_properties(), size_and_charge_classes()]).astype(np.float32)


def _competition(ions: Ions) -> np.ndarray:
    """How each cation competes with the others for the anions, shape (hosts, slots, features)."""
    shares = normalised(ions.cations)
    radius = ions.get("radius")
    anions = normalised(ions.anions)
    anions_per_cation = ions.anions.sum(axis=1, keepdims=True) / ions.cations.sum(axis=1, keepdims=True)
    anion_radius = (anions * radius).sum(axis=1, keepdims=True)
    anion_charge = -(anions * ions.charges).sum(axis=1, keepdims=True)
    per_anion = shares / anions_per_cation
    charge_shares = per_anion * ions.charges / anion_charge
    usual_ligands = np.clip(2.2 + 5.5 * radius, 1, 12)
    strength = np.maximum(ions.charges, 0) / usual_ligands
    is_smaller = _logistic((radius[:, :, None] - radius[:, None, :]) / _BLUR)
    is_stronger = _logistic((strength[:, None, :] - strength[:, :, None]) / _BLUR)

    def among(others: np.ndarray, values: np.ndarray) -> np.ndarray:
        return np.einsum("hab,hb->ha", others, values)

    def total(values: np.ndarray) -> np.ndarray:
        return values.sum(axis=1, keepdims=True)

    features = [
        shares,
        per_anion,
        radius / anion_radius,
        strength / anion_charge,
        among(is_smaller, shares),
        among(is_stronger, shares),
        among(is_stronger, charge_shares),
        among(is_stronger, per_anion * usual_ligands),
        total(per_anion * usual_ligands),
        total(per_anion * radius**3) / anion_radius**3,
        total(charge_shares * (radius < _TETRAHEDRAL_RADIUS)),
        np.log(anions_per_cation),
        1 / anions_per_cation,
        anion_radius,
        anion_charge,
    ]
    return np.stack(np.broadcast_arrays(*features), axis=2)


def cation_features(ions: Ions, role_table: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the host, the slot and the features of every cation. All features are continuous in composition.

    `role_table` has, by species, a column of 0 or 1 for each group of like ions that the model knows.
    """
    ions = with_ammonium_as_rubidium(ions)
    host, slot = np.nonzero(ions.cations > 0)
    shares = normalised(ions.cations).astype(np.float32)[:, None, :]
    properties = _species_table()[ions.species]
    own_roles = role_table[ions.species]
    role_shares = (shares @ own_roles)[:, 0]
    # This rises steeply like a square root, but has a finite slope at 0.
    role_presence = role_shares / np.sqrt(role_shares + _ROLE_ONSET)
    of_host = np.hstack([anion_shares(ions), (shares @ properties)[:, 0], role_presence], dtype=np.float32)
    with np.errstate(divide="ignore", invalid="ignore"):
        competition = np.nan_to_num(_competition(ions)[host, slot], posinf=0, neginf=0)
    columns = [properties[host, slot], own_roles[host, slot], competition, of_host[host]]
    return host, slot, np.hstack(columns, dtype=np.float32)


def role_table(known_roles: np.ndarray) -> np.ndarray:
    """Return, by species, whether it belongs to each of some `roles`."""
    return (roles()[:, None] == known_roles).astype(np.float32)


@dataclass(frozen=True, eq=False)
class CoordinationGuess:
    """A fitted network. `arrays` has `species` (one of each role that it knows) and its layers."""

    arrays: Arrays

    def __call__(self, ions: Ions) -> np.ndarray:
        """Return the three probabilities of each slot, shape (hosts, slots, 3)."""
        host, slot, values = cation_features(ions, role_table(roles()[self.arrays["species"]]))
        for layer in range(N_LAYERS):
            if layer:
                values = np.maximum(values, 0)
            values = values @ self.arrays[f"weights{layer}"] + self.arrays[f"biases{layer}"]
        chances = np.zeros((*ions.z.shape, 3))
        chances[host, slot] = np.maximum(_logistic(values), _LEAST)
        return chances


@cache
def _shipped_guess() -> CoordinationGuess:
    return CoordinationGuess(unpack(FILE)[1])


def guess_coordination(ions: Ions) -> np.ndarray:
    """Return the shipped model's probabilities, shape (hosts, slots, 3)."""
    return _shipped_guess()(ions)
