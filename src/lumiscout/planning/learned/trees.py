"""Fully grown extra trees, stored in under three bytes a leaf, whose single votes can be read.

Features and values are small whole numbers. A tree's nodes stand level by level, so that the k-th inner node
of a tree has its children at places 2k + 1 and 2k + 2, and no links need storing.
"""

from functools import cached_property

import numpy as np

from lumiscout.learning.model_file import Arrays

LEVELS = 64
"""Of a feature."""
_FEATURE_SHARE = 0.3


def fit_trees(X: np.ndarray, y: np.ndarray, weights: np.ndarray, trees: int, leaf: int, seed: int) -> Arrays:
    """`X` and `y` hold whole numbers below `LEVELS` and 256, and `X` has up to 256 columns."""
    from sklearn.ensemble import ExtraTreesRegressor

    forest = ExtraTreesRegressor(trees, max_features=_FEATURE_SHARE, min_samples_leaf=leaf, random_state=seed)
    parts = []
    for tree in (estimator.tree_ for estimator in forest.fit(X, y, weights).estimators_):
        children = np.column_stack([tree.children_left, tree.children_right])
        levels = [np.zeros(1, dtype=int)]
        while len(below := children[levels[-1]].ravel()):
            levels.append(below[below >= 0])
        order = np.concatenate(levels)
        inner = tree.children_left[order] >= 0
        splits = order[inner]
        leaves = order[~inner]
        values = np.rint(tree.value.ravel()[leaves])
        parts.append((inner, tree.feature[splits], np.floor(tree.threshold[splits]), values))
    inner, feature, threshold, value = map(np.concatenate, zip(*parts, strict=True))
    return {
        "sizes": np.array([len(part[0]) for part in parts]),
        "inner": np.packbits(inner),
        "feature": feature.astype(np.uint8),
        "threshold": threshold.astype(np.uint8),
        "value": value.astype(np.uint8),
    }


class Trees:
    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @cached_property
    def _inner_before(self) -> np.ndarray:
        """For each node, and for the end, the number of inner nodes before it."""
        inner = np.unpackbits(self.arrays["inner"], count=int(self.arrays["sizes"].sum()))
        return np.concatenate([np.zeros(1, dtype=np.int32), np.cumsum(inner, dtype=np.int32)])

    def votes(self, X: np.ndarray) -> np.ndarray:
        """Shape (rows, trees)."""
        sizes = self.arrays["sizes"]
        before = self._inner_before
        row, tree = np.divmod(np.arange(len(X) * len(sizes)), len(sizes))
        node = (np.cumsum(sizes) - sizes)[tree]
        moving = np.arange(len(node))
        while len(moving := moving[before[node[moving] + 1] > before[node[moving]]]):
            split = before[node[moving]]
            right = X[row[moving], self.arrays["feature"][split]] > self.arrays["threshold"][split]
            node[moving] = 2 * split + tree[moving] + 1 + right  # each tree has one node more than children
        return self.arrays["value"][node - before[node]].reshape(len(X), len(sizes))
