"""Fitting and scoring the model of computed properties."""

from functools import partial

import numpy as np
import pandas as pd

from lumiscout.chemistry.descriptors import ANION_FAMILIES
from lumiscout.chemistry.elements import LANTHANIDES
from lumiscout.io.executor import Executor
from lumiscout.io.progress import Progress
from lumiscout.learning.intervals import fit_intervals, half_width
from lumiscout.learning.model_file import Arrays, nest
from lumiscout.learning.network import Network
from lumiscout.learning.validation import group_folds
from lumiscout.prediction.bulk import BULK_QUANTITIES, BulkModel, bulk_difficulty, bulk_scales
from lumiscout.prediction.features import Features, shown_bulk
from lumiscout.prediction.model import with_interval
from lumiscout.training.fitting import with_like_lanthanides
from rebuilding.bulk.examples import computed_table, training_set_of
from rebuilding.bulk.network import TrainingSet, fit_network
from rebuilding.scoring import BY_SYSTEM

EPOCHS = 150
FOLDS = 5
_MIN_HOSTS_PER_ION = 3
_REACH_QUANTILE = 0.999


def _fit(training_set: TrainingSet, rows: np.ndarray) -> Network:
    """A known crystal counts twice, since its sites matter most to the optical models."""
    crystals = rows[(training_set.site_of[rows] >= 0).any(axis=1)]
    return fit_network(training_set, np.concatenate([rows, crystals]), EPOCHS)


def fit_bulk(
    crystals: pd.DataFrame, sites: pd.DataFrame, executor: Executor, progress: Progress
) -> tuple[BulkModel, pd.DataFrame]:
    """The model, and its held-out predictions for the known closed-shell insulators.

    A compound and its analogue with another lanthanide share a fold. Coverage is scored with intervals
    calibrated on the other folds' errors.
    """
    table, ions = computed_table(crystals)
    training_set = training_set_of(table, ions, sites)
    folds = group_folds(table.system.map(_with_one_lanthanide), FOLDS)
    networks = []
    for network in executor.map(
        partial(_fit, training_set), [np.arange(len(table)), *(train for train, _ in folds)]
    ):
        networks.append(network)
        progress(len(networks), FOLDS + 1)
    held_out = [Features(ions[test], network) for (_, test), network in zip(folds, networks[1:], strict=True)]
    order = np.concatenate([test for _, test in folds])
    fold = np.repeat(np.arange(FOLDS), list(map(len, held_out)))
    table = table.iloc[order]
    ions = ions[order]
    truth = shown_bulk(ions, training_set.hosts.Y[order])
    bulk, doubt, family = (
        np.concatenate([getattr(own, name) for own in held_out]) for name in ("bulk", "doubt", "family")
    )
    insulator = (table.known & table.closed_shell & (table.pbe_gap_ev > 0)).to_numpy()

    arrays = Arrays()
    frames = []
    for index, (quantity, undo) in enumerate(zip(BULK_QUANTITIES, bulk_scales(ions), strict=True)):
        known = np.isfinite(truth[:, index])
        errors = bulk[:, index] - truth[:, index]
        scored = insulator & known
        signs = np.vstack([bulk_difficulty(index, own) for own in held_out])
        species, counts = np.unique(ions.species[known], return_counts=True)
        domain = {
            "species": with_like_lanthanides(species[counts >= _MIN_HOSTS_PER_ION]),
            "reach": np.quantile(doubt[scored, index], [_REACH_QUANTILE]),
        }
        arrays |= nest(quantity.name, _intervals(errors, signs, scored) | domain)
        halves = [
            half_width(_intervals(errors, signs, scored & (fold != k)), signs[fold == k])
            for k in range(FOLDS)
        ]
        predicted, low, high = with_interval(quantity, bulk[:, index], np.concatenate(halves), undo)
        measured = undo(truth[:, index])
        rows = table[["host", "system"]].assign(measured=measured, predicted=predicted, low=low, high=high)
        rows = rows.assign(family=np.array(ANION_FAMILIES)[family], mean=measured[scored].mean())
        frames.append(rows[scored].assign(target=quantity.name, split=BY_SYSTEM, seed=0))
    return BulkModel(networks[0], arrays, {}), pd.concat(frames, ignore_index=True)


def _with_one_lanthanide(system: str) -> str:
    return "-".join(sorted({"Y" if symbol in LANTHANIDES else symbol for symbol in system.split("-")}))


def _intervals(errors: np.ndarray, signs: np.ndarray, rows: np.ndarray) -> Arrays:
    return fit_intervals(errors[rows], signs[rows], np.ones(rows.sum()))
