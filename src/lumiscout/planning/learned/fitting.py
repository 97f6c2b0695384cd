"""Fitting the recipe model on published syntheses of oxides."""

import numpy as np
import pandas as pd

from lumiscout.datasets.registry import entry
from lumiscout.datasets.syntheses import SOLID_STATE
from lumiscout.learning.model_file import Arrays, nest, part
from lumiscout.learning.validation import group_folds
from lumiscout.planning.learned.descriptors import describe
from lumiscout.planning.learned.model import (
    CHANCE_LEVELS,
    MIDDLE_C,
    SCALE_C,
    STEP_C,
    RecipeModel,
    forest_temperature,
    scaled_inputs,
    tree_inputs,
)
from lumiscout.planning.learned.network import Lessons, fit_network
from lumiscout.planning.learned.trees import Trees, fit_trees
from lumiscout.planning.synthesis.families import OXIDE
from lumiscout.planning.synthesis.reagents import shelf

FIRING_TREES = 56
SINTERING_TREES = 16
_SINTERING_LEAF = 3
_TAIL = 0.05
_CALIBRATION_FOLDS = 5
_SUMMARY_WEIGHT = 0.3


def _choices(examples: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The `chosen` and `options` of `Lessons`."""
    sizes = [len(reagents) for reagents in shelf().values()]
    options = np.full((len(sizes), max(sizes)), sum(sizes))
    chosen = np.full((len(examples), len(sizes)), -1)
    for column, (size, end) in enumerate(zip(sizes, np.cumsum(sizes), strict=True)):
        options[column, :size] = np.arange(end - size, end)
    places = {
        reagent.identity: (column, place)
        for column, reagents in enumerate(shelf().values())
        for place, reagent in enumerate(reagents)
    }
    for row, published in enumerate(examples.published):
        found = (places[reagent.identity] for reagent in published or () if reagent.identity in places)
        for column, place in sorted(found):  # of two sources of an element, the rarer
            chosen[row, column] = place
    return chosen, options


def _share_on_shelf(examples: pd.DataFrame) -> np.ndarray:
    """Of the published sets. The others have a rarer compound or a misprint, and so are never proposed."""
    known = {reagent.identity for reagents in shelf().values() for reagent in reagents}
    listed = examples[examples.published.notna()]
    on_shelf = [all(reagent.identity in known for reagent in published) for published in listed.published]
    return np.array([np.average(on_shelf, weights=_weights(listed) ** 2)])


def _weights(examples: pd.DataFrame) -> np.ndarray:
    """Between one vote per recipe and one per system."""
    weights = examples.groupby("system").system.transform("size").to_numpy() ** -0.5
    return (weights / weights.mean()).astype(np.float32)


def _forests(X: np.ndarray, fired: pd.DataFrame, seed: int) -> Arrays:
    weights = _weights(fired)
    sintered = fired.sintered.to_numpy(dtype=np.uint8)
    steps = np.rint(fired.temperature_c.to_numpy() / STEP_C)
    sintering = fit_trees(X, sintered * CHANCE_LEVELS, weights, SINTERING_TREES, _SINTERING_LEAF, seed)
    firing = fit_trees(np.column_stack([X, sintered]), steps, weights, FIRING_TREES, 1, seed)
    return nest("sintering", sintering) | nest("firing", firing)


def _reach(X: np.ndarray, fired: pd.DataFrame, seed: int) -> np.ndarray:
    """The multiples of the votes' spread that leave 5% of recipes below and 5% above, in new chemistry."""
    train, test = group_folds(fired.family.to_numpy(), _CALIBRATION_FOLDS, seed)[0]
    arrays = _forests(X[train], fired.iloc[train], seed)
    held = fired.iloc[test]
    trees = Trees(part("sintering", arrays)), Trees(part("firing", arrays))
    middle, below, above = forest_temperature(X[test], *trees)
    error = held.temperature_c.to_numpy() - middle
    votes = _weights(held) ** 2
    scaled = [-error / below, error / above]
    return np.quantile(scaled, 1 - _TAIL, axis=1, weights=votes, method="inverted_cdf")


def fit_recipe_model(examples: pd.DataFrame, seed: int = 0) -> RecipeModel:
    """On the oxides among rows of `load_examples`."""
    examples = examples[[target.family is OXIDE for target in examples.made]]
    shares, summary = describe(examples.made.tolist())
    arrays = {
        "lowest": summary.min(axis=0),
        "span": np.maximum(np.ptp(summary, axis=0), 1e-6),
        "mean": summary.mean(axis=0),
        "scale": np.maximum(summary.std(axis=0), 1e-6) / _SUMMARY_WEIGHT,
    }
    y = ((examples.temperature_c.to_numpy() - MIDDLE_C) / SCALE_C).astype(np.float32)
    lessons = Lessons(scaled_inputs(shares, summary, arrays), y, _weights(examples), *_choices(examples))
    X = tree_inputs(shares, summary, arrays)[~np.isnan(y)]
    fired = examples[~np.isnan(y)]
    arrays |= nest("network", fit_network(lessons, seed)) | _forests(X, fired, seed)
    arrays |= {"reach": _reach(X, fired, seed), "on_shelf": _share_on_shelf(examples)}
    reagents = {element: [reagent.formula for reagent in options] for element, options in shelf().items()}
    return RecipeModel(reagents, arrays, {"data": {SOLID_STATE: entry(SOLID_STATE).sha256}})
