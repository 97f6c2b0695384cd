"""What a lab's model expects of some candidates, in the form that `choose_batch` takes."""

from statistics import NormalDist

import numpy as np
import pandas as pd

from lumiscout.chemistry.series import pattern_keys
from lumiscout.learning.correction import NOISE
from lumiscout.physics.estimate import Estimate, Origin
from lumiscout.physics.uncertain import Z90
from lumiscout.planning.next_batch.choosing import Outlook
from lumiscout.prediction.features import Features
from lumiscout.prediction.lab.model import LabModel
from lumiscout.screening.structure_types import shape_keys

MAX_WEIGHED = 600
MOST_OF_A_PATTERN = 8
_FAR = 50.0  # standard deviations
_EDGE = 1e-6


def contenders(pool: pd.DataFrame) -> pd.DataFrame:
    """The best rows of a screen's pool, with no series of like hosts crowding the others out.

    Merits may have raised scores above 1, and then all are scaled down.
    """
    pool = pool.assign(score=pool.score / max(pool.score.max(), 1))
    place = np.maximum(pool.groupby("pattern").cumcount(), pool.groupby("system").cumcount())
    return pool.iloc[np.argsort(place >= MOST_OF_A_PATTERN, kind="stable")[:MAX_WEIGHED]]


def _window(model: LabModel, peak: Estimate, window: tuple[float, float]) -> np.ndarray:
    """Its two ends in standard deviations from each peak, on the learned scale."""
    centre, one, other = model.target.scale.apply(peak.ends)
    spread = np.maximum(np.abs(one - other) / 2 / Z90, _EDGE)
    ends = np.sort(model.target.scale.apply(np.array(window, dtype=float)))
    return np.clip((ends[:, None] - centre) / spread, -_FAR, _FAR)


def outlook_of(
    model: LabModel, features: Features, peak: Estimate, score: np.ndarray, window: tuple[float, float] | None
) -> Outlook:
    """With no `window` for the peak, hosts that are alike are taken to meet the wish or miss it together."""
    samples = model.samples(features, model.start(features)[2])
    left = model.correction.left(samples, samples)
    # A peak on record has no error of the model's to show.
    is_new = peak.origin == Origin.MODEL
    weights = is_new / np.sqrt(np.diag(left) + model.correction.sizes[NOISE] ** 2)
    if window:
        low, high = _window(model, peak, window)
    else:
        low = np.array([NormalDist().inv_cdf(1 - chance) for chance in np.clip(score, _EDGE, 1 - _EDGE)])
        high = np.full(len(score), _FAR)
    compositions = features.ions.compositions
    twins = compositions.system_keys(), pattern_keys(compositions)
    kinds = shape_keys(features.ions), np.where(is_new, np.arange(len(score)), -1)
    return Outlook(score, low, high, left * np.outer(weights, weights), twins, kinds)
