"""A lab's model at the content, temperature and atmosphere that a host is asked for with."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from lumiscout.inputs.conditions import CONTENT, coordinates, read_conditions
from lumiscout.inputs.given import Given
from lumiscout.inputs.hosts import Inputs
from lumiscout.physics.estimate import Estimate, Origin
from lumiscout.prediction.features import Features
from lumiscout.prediction.lab.model import LabModel
from lumiscout.prediction.lab.notebook import middle
from lumiscout.prediction.model import Model

_SAME = 0.02  # steps


def with_conditions(inputs: Inputs, models: Sequence[Model], content: float | None = None) -> Inputs:
    """The inputs with the conditions that a lab's model can use. `content` is for hosts that state none."""
    conditions = {}
    used = dict(inputs.used)
    doubts = list(inputs.doubts)
    for name in dict.fromkeys(model.notebook.activator for model in models if isinstance(model, LabModel)):
        read = read_conditions(inputs.hosts, name, inputs.sheet)
        stated = read.frame if content is None else read.frame.fillna({CONTENT: content})
        conditions[name] = coordinates(stated)
        used |= read.taken
        doubts += read.doubts
    return replace(inputs, conditions=conditions, used=used, doubts=tuple(dict.fromkeys(doubts)))


def _moved(model: LabModel, estimate: Estimate, usual: Estimate, asked: Estimate) -> Estimate:
    """Move and widen an estimate as the model's own does from the usual conditions to the asked ones.

    So it keeps what known compounds gave it.
    """
    scale = model.target.scale
    settled = scale.apply(estimate.ends)
    before = scale.apply(usual.ends)
    after = scale.apply(asked.ends)
    value = settled[0] + after[0] - before[0]
    added_variance = np.maximum((after - after[0]) ** 2 - (before - before[0]) ** 2, 0)
    offsets = np.sign(after - after[0]) * np.sqrt((settled - settled[0]) ** 2 + added_variance)
    return estimate.with_ends(np.clip(scale.undo(value + offsets), *model.target.limits))


def _replaced(estimate: Estimate, rows: np.ndarray, other: Estimate) -> Estimate:
    """Return an estimate with the other's values and origins in some rows."""
    estimate = estimate.with_ends(np.where(rows, other.ends, estimate.ends))
    return replace(estimate, origin=np.where(rows, other.origin, estimate.origin))


def _measured(model: LabModel, keys: np.ndarray, forms: np.ndarray, steps: np.ndarray) -> Estimate:
    """The lab's value, where it has made that very sample."""
    notebook = model.notebook
    samples = notebook.samples.assign(sample=np.arange(len(notebook.samples)))[notebook.has_value]
    pairs = pd.DataFrame({"key": keys, "polymorph": forms, "row": np.arange(len(keys))}).merge(samples)
    is_same = (np.abs(steps[pairs.row] - notebook.own_steps[pairs["sample"]]) < _SAME).all(axis=1)
    found = middle(pairs[is_same].assign(key=pairs.row)).set_index("row").reindex(range(len(keys)))
    value, low, high = found[["value", "low", "high"]].to_numpy(float).T
    return Estimate.known(value, low, high, np.where(np.isnan(value), Origin.MODEL, Origin.GIVEN))


def as_made(model: LabModel, estimate: Estimate, features: Features, given: Given) -> Estimate:
    """The settled estimate at the given conditions. One from the literature or the user's table stays."""
    notebook = model.notebook
    keys = features.ions.compositions.keys()
    if notebook.activator not in given.conditions:
        return estimate
    steps = notebook.steps(given.conditions[notebook.activator])
    is_asked = np.isfinite(steps).any(axis=1) & ~given.has(model.target.name)
    if not is_asked.any():
        return estimate

    # A condition that is not stated is that of the lab's own sample of the host, or else the usual one.
    typical = notebook.typical.drop_duplicates("key")
    position = pd.Index(typical.key).get_indexer(keys)
    is_labs = (estimate.origin == Origin.GIVEN) & (position >= 0)
    unstated = np.where(is_labs[:, None], notebook.own_steps[typical.index][position], 0)
    steps = np.where(np.isnan(steps), unstated, steps)
    asked = model.at(features, steps)
    forms = np.array(given.polymorphs or [""] * len(keys), dtype=object)
    moved = _moved(model, estimate, model.at(features), asked)
    own = asked.overruled(_measured(model, keys, forms, steps))
    estimate = _replaced(estimate, is_asked & (estimate.origin == Origin.MODEL), moved)
    return _replaced(estimate, is_asked & is_labs, own)
