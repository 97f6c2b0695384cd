"""Finding equal rows and keys in arrays, so that shared work is done once."""

import numpy as np


def distinct_rows(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return one row number for each distinct row, and for every row its place among those.

    This is `np.unique(axis=0)`, but several times faster, as it compares whole rows as bytes.
    """
    varies = (table != table[:1]).any(axis=0)
    if not varies.any():
        return np.arange(min(len(table), 1)), np.zeros(len(table), int)
    table = np.ascontiguousarray(table[:, varies])
    as_bytes = table.view(f"V{table[0].nbytes}").ravel()
    _, first, place = np.unique(as_bytes, return_index=True, return_inverse=True)
    return first, place


def matching_positions(left: np.ndarray, right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return every pair of positions at which `left` and the sorted `right` hold the same key."""
    starts = np.searchsorted(right, left, side="left")
    counts = np.searchsorted(right, left, side="right") - starts
    in_left = np.repeat(np.arange(len(left)), counts)
    rank = np.arange(len(in_left)) - np.repeat(np.cumsum(counts) - counts, counts)
    return in_left, starts[in_left] + rank
