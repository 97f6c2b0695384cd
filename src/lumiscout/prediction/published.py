"""Predicting with the published methods, whose features need not be continuous."""

import numpy as np

from lumiscout.chemistry.elements import N_ELEMENTS
from lumiscout.chemistry.features import element_statistics, ion_averages, species_fractions
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import N_CHARGES
from lumiscout.learning.intervals import logistic
from lumiscout.learning.model_file import Arrays
from lumiscout.learning.process import scaled

RIDGE = "ridge"
LOGISTIC = "logistic"
SUBSET_KERNEL = "subset_kernel"


def published_features(learner: str, ions: Ions, gap: np.ndarray, density: np.ndarray) -> np.ndarray:
    if learner == RIDGE:
        return species_fractions(ions, range(N_ELEMENTS * N_CHARGES))
    if learner == LOGISTIC:
        return element_statistics(ions.compositions)
    from lumiscout.chemistry.classes import host_classes

    return np.column_stack([gap, density, ion_averages(ions), host_classes(ions)])


def predict_published(learner: str, arrays: Arrays, X: np.ndarray) -> np.ndarray:
    """Shape (hosts, 1)."""
    if learner == SUBSET_KERNEL:
        from lumiscout.learning.pilania import KernelModel

        numbers = {name: float(arrays[name][0]) for name in ("sigma", "intercept")}
        return KernelModel(**arrays | numbers).predict(X)[:, None]  # type: ignore[arg-type]
    linear = scaled(arrays, X[:, arrays["columns"]]) @ arrays["coef"] + arrays["intercept"]
    return logistic(linear) if learner == LOGISTIC else linear
