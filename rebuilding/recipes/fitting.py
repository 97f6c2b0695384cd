"""Fitting the recipe model on published syntheses of oxides."""

from collections import Counter, defaultdict

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from lumiscout.chemistry.elements import NUMBER
from lumiscout.datasets.registry import entry
from lumiscout.datasets.syntheses import SOLID_STATE
from lumiscout.learning.model_file import Arrays, nest, part
from lumiscout.learning.validation import group_folds
from lumiscout.planning.learned.descriptors import describe
from lumiscout.planning.learned.model import (
    CHANCE_LEVELS,
    STEP_C,
    RecipeModel,
    forest_temperature,
    tree_inputs,
)
from lumiscout.planning.learned.precursors import Counts, ion_of
from lumiscout.planning.learned.trees import Trees
from lumiscout.planning.synthesis.families import OXIDE
from lumiscout.planning.synthesis.reagents.reagent import shelf

FIRING_TREES = 56
SINTERING_TREES = 16
_FEATURE_SHARE = 0.3
_SINTERING_LEAF = 3
_TAIL = 0.05
_CALIBRATION_FOLDS = 5


def _level_by_level(left: np.ndarray, right: np.ndarray) -> np.ndarray:
    """Return a tree's nodes in the order that `Trees` reads them in."""
    children = np.column_stack([left, right])
    levels = [np.zeros(1, dtype=int)]
    while len(levels[-1]):
        below = children[levels[-1]].ravel()
        levels.append(below[below >= 0])
    return np.concatenate(levels)


def fit_trees(X: np.ndarray, y: np.ndarray, weights: np.ndarray, trees: int, leaf: int, seed: int) -> Arrays:
    """Fit extra trees, and pack them for `Trees`. `X` has up to 256 columns, and `y` is below 256."""
    forest = ExtraTreesRegressor(trees, max_features=_FEATURE_SHARE, min_samples_leaf=leaf, random_state=seed)
    parts = defaultdict(list)
    for estimator in forest.fit(X, y, weights).estimators_:
        tree = estimator.tree_
        order = _level_by_level(tree.children_left, tree.children_right)
        is_inner = tree.children_left[order] >= 0
        parts["inner"].append(is_inner)
        parts["feature"].append(tree.feature[order[is_inner]])
        parts["threshold"].append(np.floor(tree.threshold[order[is_inner]]))
        parts["value"].append(np.rint(tree.value.ravel()[order[~is_inner]]))
    return {
        "sizes": np.array([len(nodes) for nodes in parts["inner"]]),
        "inner": np.packbits(np.concatenate(parts["inner"])),
        **{name: np.concatenate(parts[name]).astype(np.uint8) for name in ("feature", "threshold", "value")},
    }


def _weights(examples: pd.DataFrame) -> np.ndarray:
    """Return weights between one vote per recipe and one per system."""
    weights = examples.groupby("system").system.transform("size").to_numpy() ** -0.5
    return (weights / weights.mean()).astype(np.float32)


def count_precursors(examples: pd.DataFrame) -> Counts:
    """Count how often each reagent of the shelf is taken, by element and by ion, with one vote per system."""
    on_shelf = {source.identity: (element, source.formula) for element in NUMBER for source in shelf(element)}
    listed = examples[examples.published.notna()]
    votes = 1 / listed.groupby("system").system.transform("size")
    counts: dict[str, Counter] = defaultdict(Counter)
    for target, published, vote in zip(listed.made, listed.published, votes, strict=True):
        for source in published:
            if source.identity in on_shelf:
                element, formula = on_shelf[source.identity]
                counts[element][formula] += vote
                counts[ion_of(target, element)][formula] += vote
    return {
        key: {formula: round(n, 2) for formula, n in sorted(own.items())}
        for key, own in sorted(counts.items())
    }


def _forests(X: np.ndarray, fired: pd.DataFrame, seed: int) -> Arrays:
    weights = _weights(fired)
    sintered = fired.sintered.to_numpy(dtype=np.uint8)
    steps = np.rint(fired.temperature_c.to_numpy() / STEP_C)
    sintering = fit_trees(X, sintered * CHANCE_LEVELS, weights, SINTERING_TREES, _SINTERING_LEAF, seed)
    firing = fit_trees(np.column_stack([X, sintered]), steps, weights, FIRING_TREES, 1, seed)
    return nest("sintering", sintering) | nest("firing", firing)


def _reach(X: np.ndarray, fired: pd.DataFrame, seed: int) -> np.ndarray:
    """Return the multiples of the votes' spread that leave 5% of held-out recipes on each side."""
    train, test = group_folds(fired.family.to_numpy(), _CALIBRATION_FOLDS, seed)[0]
    arrays = _forests(X[train], fired.iloc[train], seed)
    held_out = fired.iloc[test]
    middle, below, above = forest_temperature(
        X[test], Trees(part("sintering", arrays)), Trees(part("firing", arrays))
    )
    error = held_out.temperature_c.to_numpy() - middle
    votes = _weights(held_out) ** 2
    return np.quantile(
        [-error / below, error / above], 1 - _TAIL, axis=1, weights=votes, method="inverted_cdf"
    )


def fit_recipe_model(examples: pd.DataFrame, seed: int = 0) -> RecipeModel:
    """Fit the model on the oxides among the rows of `load_examples`."""
    oxides = examples[[target.family is OXIDE for target in examples.made]]
    fired = oxides[oxides.temperature_c.notna()]
    shares, summary = describe(fired.made.tolist())
    arrays = {"lowest": summary.min(axis=0), "span": np.maximum(np.ptp(summary, axis=0), 1e-6)}
    X = tree_inputs(shares, summary, arrays)
    arrays |= _forests(X, fired, seed)
    arrays["reach"] = _reach(X, fired, seed)
    return RecipeModel(count_precursors(oxides), arrays, {"data": {SOLID_STATE: entry(SOLID_STATE).sha256}})
