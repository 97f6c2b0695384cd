"""lumiscout's own method as a scikit-learn estimator."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from lumiscout.activators.quantity import Quantity
from lumiscout.activators.registry import QUANTITIES
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.learning.validation import N_FOLDS
from lumiscout.physics.estimate import Estimate
from lumiscout.prediction.shipped import bulk_model, features_of
from lumiscout.training.examples import examples_of
from lumiscout.training.fitting import fit_calibrated
from lumiscout.training.method import fit_lumiscout


class LumiscoutRegressor(RegressorMixin, BaseEstimator):
    """Formulas of shape (hosts,) to a quantity, with 90% intervals, scored in `n_folds` folds of systems.

    A `quantity` that lumiscout knows brings its scale, limits and activator. After `fit`, `model_`
    goes into `predict(model=…)`, and `held_out_` has each host's cross-validated value.
    """

    def __init__(self, quantity: str = "value", n_folds: int = N_FOLDS) -> None:
        self.quantity = quantity
        self.n_folds = n_folds

    def fit(self, X: Iterable[str], y: ArrayLike) -> Self:
        target = QUANTITIES.get(self.quantity, Quantity(self.quantity, self.quantity, ""))
        target = replace(target, auxiliary=False)
        hosts = pd.DataFrame({"host": to_compositions(X).formulas()})
        examples = examples_of((target,), hosts, pd.DataFrame(y).to_numpy(float), bulk_model().network)
        self.model_, held_out = fit_calibrated(fit_lumiscout, examples, self.n_folds)
        self.held_out_ = held_out[:, 0]
        return self

    def estimate(self, X: Iterable[str]) -> Estimate:
        """`value`, `low`, `high`, and whether each host is `outside` the domain."""
        check_is_fitted(self)
        return self.model_.predict(features_of(balance(to_compositions(X))))[self.quantity]

    def predict(self, X: Iterable[str]) -> np.ndarray:
        return self.estimate(X).value
