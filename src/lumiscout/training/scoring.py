"""The scores that suit a quantity."""

import numpy as np

from lumiscout.activators.quantity import Scale
from lumiscout.activators.registry import QUANTITIES
from lumiscout.learning.validation import regression_scores, valence_scores


def is_share(target: str) -> bool:
    """Tell whether a quantity is a share between 0 and 1, such as the share of Eu that is divalent."""
    return target in QUANTITIES and QUANTITIES[target].scale is Scale.share


def scores_of(
    target: str, measured: np.ndarray, predicted: np.ndarray, votes: np.ndarray | None = None
) -> dict[str, float]:
    """Score a share as a classification, and any other quantity as a regression. `votes` are weights."""
    if is_share(target):
        return valence_scores(measured, predicted, votes)
    return regression_scores(measured, predicted, votes)
