"""The chance that a host which is not on record forms all the same.

Networks give the odds that a composition is on record. The records miss a known share of the compounds that
have been made, so those odds times the missing ones for each recorded one are the odds that it exists.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

from lumiscout.chemistry.ions import Ions, balance
from lumiscout.learning.model_file import Arrays, unpack
from lumiscout.screening.candidates.analogues import atlas_prototypes
from lumiscout.screening.candidates.batch import UNSTATED, Basis
from lumiscout.screening.forming.features import forming_features, with_host_ions
from lumiscout.screening.structure_types import shape_keys

FILE = Path(__file__).with_name("forming.lsm")
N_FOLDS = 10
N_LAYERS = 3
FEWEST = 3
MOST = 5
"""The records are counted apart for up to three elements, four, and five or more."""
HULL_STEPS_EV = (0.001, 0.01, 0.025, 0.05, 0.1)
_BLOCK = 4096


def folds_of(ions: Ions) -> np.ndarray:
    return (ions.compositions.system_keys() % N_FOLDS).astype(np.intp)


def complexity(ions: Ions) -> np.ndarray:
    return (ions.z > 0).sum(axis=1).clip(FEWEST, MOST) - FEWEST


def logistic(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2


def network_scores(networks: Arrays, X: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """The mean output of each row's fold. Weights have the shape (folds, members, inputs, outputs)."""
    scores = np.empty(len(X))
    X = ((X - networks["x_mean"]) / networks["x_scale"]).clip(-8, 8)
    for fold in np.unique(folds):
        hidden = X[folds == fold]
        for layer in range(N_LAYERS):
            hidden = np.maximum(hidden, 0) if layer else hidden
            hidden = hidden @ networks[f"weights{layer}"][fold] + networks[f"biases{layer}"][fold]
        scores[folds == fold] = hidden.mean(axis=0)[:, 0]
    return scores


@cache
def _atlas_shapes() -> np.ndarray:
    return np.unique(shape_keys(balance(atlas_prototypes().compositions)))


@dataclass(frozen=True, eq=False)
class FormingModel:
    """Each of ten folds of chemical systems has networks that never saw it, which judge its hosts.

    `slope` and `intercept` calibrate them by `Basis`. `missing` has, by `complexity`, the made compounds that
    are not on record for each one that is. `hull_ratio` has, between the `HULL_STEPS_EV`, how much commoner
    such a computed energy is among compounds on record than among others.
    """

    arrays: Arrays

    def scores(self, ions: Ions) -> np.ndarray:
        scores = np.empty(len(ions))
        for start in range(0, len(ions), _BLOCK):
            rows = slice(start, start + _BLOCK)
            block = with_host_ions(ions[rows])
            scores[rows] = network_scores(self.arrays, forming_features(block), folds_of(block))
        return scores

    def recorded_log_odds(self, ions: Ions, basis: np.ndarray) -> np.ndarray:
        """A host whose basis is unstated counts as an analogue if some host of the atlas has its shape."""
        by_shape = np.where(np.isin(shape_keys(ions), _atlas_shapes()), Basis.ANALOGUE, Basis.COMPOSITION)
        basis = np.where(basis == UNSTATED, by_shape, basis)
        return self.arrays["slope"][basis] * self.scores(ions) + self.arrays["intercept"][basis]

    def chance(self, ions: Ions, basis: np.ndarray, hull_ev: np.ndarray, checked: bool) -> np.ndarray:
        """For hosts that were not found. Unless the catalogues were `checked`, a host may be in them."""
        recorded = self.recorded_log_odds(ions, basis)
        by_hull = self.arrays["hull_ratio"][np.digitize(hull_ev, HULL_STEPS_EV, right=True)]
        odds = self.arrays["missing"][complexity(ions)] * np.where(np.isfinite(hull_ev), by_hull, 1)
        unrecorded = logistic(recorded + np.log(odds))
        return unrecorded if checked else 1 - (1 - unrecorded) * (1 - logistic(recorded))


@cache
def forming_model() -> FormingModel:
    return FormingModel({name: array.astype(float) for name, array in unpack(FILE)[1].items()})
