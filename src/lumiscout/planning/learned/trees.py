"""Fully grown extra trees, stored in under three bytes a leaf, whose single votes can be read.

Features and values are small whole numbers. A tree's nodes stand level by level, so that the k-th inner node
of a tree has its children at places 2k + 1 and 2k + 2, and no links need storing.
"""

from functools import cached_property

import numpy as np

from lumiscout.learning.model_file import Arrays

LEVELS = 64
"""The number of values that a feature may take."""


class Trees:
    """A forest as `rebuilding.recipes.fitting.fit_trees` packs it."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays

    @cached_property
    def _inner_before(self) -> np.ndarray:
        """For each node, and for the end, the number of inner nodes before it."""
        is_inner = np.unpackbits(self.arrays["inner"], count=int(self.arrays["sizes"].sum()))
        return np.concatenate([np.zeros(1, dtype=np.int32), np.cumsum(is_inner, dtype=np.int32)])

    def votes(self, X: np.ndarray) -> np.ndarray:
        """Return each tree's value for each row, in the shape (rows, trees)."""
        sizes = self.arrays["sizes"]
        inner_before = self._inner_before
        row, tree = np.divmod(np.arange(len(X) * len(sizes)), len(sizes))
        roots = np.cumsum(sizes) - sizes
        node = roots[tree]
        descending = np.arange(len(node))
        while len(descending):
            at_inner_node = inner_before[node[descending] + 1] > inner_before[node[descending]]
            descending = descending[at_inner_node]
            split = inner_before[node[descending]]
            goes_right = X[row[descending], self.arrays["feature"][split]] > self.arrays["threshold"][split]
            # Each earlier tree has one node more than it has children: its root.
            node[descending] = 2 * split + tree[descending] + 1 + goes_right
        leaf = node - inner_before[node]
        return self.arrays["value"][leaf].reshape(len(X), len(sizes))
