"""lumiscout's own method: one Gaussian process over the targets, and another for each Stokes shift."""

from dataclasses import replace

import numpy as np

from lumiscout.activators.quantity import Quantity
from lumiscout.learning.model_file import nest
from lumiscout.learning.process import predict_process
from lumiscout.learning.process_fitting import Process
from lumiscout.learning.validation import families_of
from lumiscout.prediction.model import PROCESS, Model, Raw
from lumiscout.training.examples import Examples
from lumiscout.training.fitting import bare_model, calibrate

_LEAST_SHIFT_EV = 0.15
"""A smaller Stokes shift in the data is that between two different sites."""


def _with_usable_level(target: Quantity, names: list[str]) -> Quantity:
    """A peak is learned as a shift below a level only if that level is learned too."""
    if target.below in names and not target.auxiliary:
        return target
    return replace(target, below="")


def fit_lumiscout(examples: Examples) -> Model:
    """For any targets. Its intervals come from leaving out each system, and each family, in turn."""
    names = [target.name for target in examples.targets]
    targets = tuple(_with_usable_level(target, names) for target in examples.targets)
    points = examples.features.points(examples.guest)
    Y = examples.learned
    systems = examples.systems
    process = Process(points, Y, examples.doubt, systems)
    groupings = (systems, families_of(systems))
    arrays = nest(PROCESS, process.arrays)
    held_out = [Raw(*process.held_out(groups)) for groups in groupings]
    for index, target in enumerate(targets):
        if target.below:
            level = names.index(target.below)
            fitted = predict_process(process.arrays, points)[0]
            shifts = np.maximum(fitted[:, [level]] - Y[:, [index]], _LEAST_SHIFT_EV)
            own = Process(points, np.log(shifts), examples.doubt[:, [index]] / np.nanmean(shifts), systems)
            arrays |= nest(f"shift{index}", own.arrays)
            for raw, groups in zip(held_out, groupings, strict=True):
                log_shifts = own.held_out(groups)[0][:, 0]
                raw.centres[:, index] = raw.centres[:, level] - np.exp(log_shifts)
    model = bare_model(examples, targets, PROCESS, arrays)
    calibrate(model, examples, held_out)
    return model
