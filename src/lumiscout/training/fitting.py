"""What every method shares: a model's domain, its intervals, and its predictions for held-out systems."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from lumiscout.activators.quantity import Quantity, Scale
from lumiscout.chemistry.continuous.tables import CHARGE, without_4f
from lumiscout.chemistry.series import series_keys
from lumiscout.io.executor import Executor
from lumiscout.io.progress import Progress, silent
from lumiscout.learning.intervals import fit_chance, fit_intervals
from lumiscout.learning.model_file import Arrays, nest
from lumiscout.learning.validation import N_FOLDS, Split, group_folds, votes_of
from lumiscout.prediction.model import Model, Raw
from lumiscout.training.examples import Examples

REACH_QUANTILE = 0.99
"""A host is far from the training data if it is further than this share of held-out hosts were."""
Method = Callable[[Examples], Model]
"""Fits a model. One that cannot tell its own held-out errors leaves out the intervals."""


def with_like_lanthanides(species: np.ndarray) -> np.ndarray:
    """Some ions, and the open-shell lanthanides that mostly resemble them."""
    seen = np.isin(np.arange(len(CHARGE)), species)
    return np.flatnonzero(seen | (without_4f(seen) > 0.5))


def bare_model(examples: Examples, targets: tuple[Quantity, ...], learner: str, arrays: Arrays) -> Model:
    """A model from its learner's arrays, with the examples' ions and fingerprints."""
    ions = examples.features.ions
    arrays = arrays | {
        "fingerprints": np.unique(ions.compositions.keys()),
        "species": with_like_lanthanides(ions.species),
    }
    learned = np.column_stack(
        [q.scale.apply(column) for q, column in zip(targets, examples.values.T, strict=True)]
    )
    arrays |= {
        "y_mean": np.nanmean(learned, axis=0),
        "y_scale": np.maximum(np.nanstd(learned, axis=0), 1e-12),
    }
    for index, (target, values) in enumerate(zip(targets, examples.values.T, strict=True)):
        # A share of 0 is a host that was reported with the other valence only.
        seen = values > 0 if target.scale is Scale.share else np.isfinite(values)
        arrays[f"target{index}/series"] = np.unique(series_keys(ions.compositions[seen]))
    return Model(targets, learner, examples.guest, arrays, examples.features.network)


def calibrate(model: Model, examples: Examples, held_out: Sequence[Raw]) -> None:
    """Give a model its intervals and reach, from predictions for held-out systems and then any others."""
    nearest = held_out[0].nearest[:, 0]
    model.arrays["usual_distance"] = np.nanmedian(nearest, keepdims=True)
    model.arrays["reach"] = np.nanquantile(nearest, [REACH_QUANTILE])
    for index, target in enumerate(model.targets):
        rows = examples.scored[:, index] & np.isfinite(held_out[0].centres[:, index])
        if target.auxiliary:
            continue
        truth = np.tile(target.scale.apply(examples.values[rows, index]), len(held_out))
        votes = np.tile(votes_of(examples.systems[rows]), len(held_out)) / len(held_out)
        if target.scale is Scale.share:
            scores = np.concatenate([raw.centres[rows, index] for raw in held_out])
            model.arrays[f"target{index}/calibration"] = fit_chance(scores, truth, votes)
        centres = np.concatenate([model.centre(index, raw)[rows] for raw in held_out])
        signs = np.vstack([model.difficulty(index, raw, examples.features)[rows] for raw in held_out])
        model.arrays.update(nest(f"target{index}", fit_intervals(centres - truth, signs, votes)))


def _held_out(method: Method, examples: Examples, split: Split) -> Raw:
    train, test = split
    model = method(examples.take(train))
    raw = model.raw(examples.features.take(test))
    centres = [model.centre(index, raw) for index in range(len(model.targets))]
    return Raw(np.column_stack(centres), raw.nearest)


def fit_calibrated(
    method: Method,
    examples: Examples,
    n_folds: int = N_FOLDS,
    executor: Executor | None = None,
    progress: Progress = silent,
) -> tuple[Model, np.ndarray]:
    """The model fitted on everything, with intervals, and each value as fitted without its fold."""
    splits = group_folds(examples.systems, n_folds)
    raw = Raw(np.empty(examples.values.shape), np.empty((len(examples), 2)))
    results = (executor or Executor(1)).map(partial(_held_out, method, examples), splits)
    for done, ((_, test), result) in enumerate(zip(splits, results, strict=True), 1):
        raw.centres[test], raw.nearest[test] = result
        progress(done, len(splits) + 1)
    model = method(examples)
    values = []
    for target, centres in zip(model.targets, raw.centres.T, strict=True):
        values.append(np.clip(target.scale.undo(centres), *target.limits))
    if not model.is_calibrated:
        calibrate(model, examples, [raw])
    return model, np.column_stack(values)
