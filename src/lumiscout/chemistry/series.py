"""Which hosts belong to one solid-solution series."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS, NUMBER, element_mask

LIKE_ELEMENTS = (
    "Na K Rb Cs",
    "Ca Sr Ba",
    "Y Sc La Ce Gd Lu",
    "Al Ga",
    "Si Ge",
    "Zr Hf",
    "Nb Ta",
    "Cl Br I",
    "S Se",
)


def pattern_keys(compositions: Compositions) -> np.ndarray:
    """A key that hosts share if they differ only by like elements: Sr2SiO4, BaSrSiO4 and Ca2GeO4."""
    stand_in = np.arange(N_ELEMENTS)
    for group in LIKE_ELEMENTS:
        stand_in[element_mask(group)] = NUMBER[group.split()[0]]
    host, slot = np.nonzero(compositions.z)
    z = stand_in[compositions.z[host, slot]]
    amounts = compositions.amounts[host, slot]
    return Compositions.from_terms(len(compositions), host, z, amounts).keys()


def series_keys(compositions: Compositions) -> np.ndarray:
    """A key that the members of one solid-solution series share."""
    return pattern_keys(compositions) ^ compositions.system_keys()


def one_series(compositions: Compositions) -> np.ndarray:
    """For every two hosts: whether they differ only by like elements, or by fractions of the same ones."""
    patterns = pattern_keys(compositions)
    systems = compositions.system_keys()
    is_mixed = (compositions.amounts % 1 != 0).any(axis=1)
    return (patterns[:, None] == patterns) | ((systems[:, None] == systems) & (is_mixed[:, None] | is_mixed))


def in_series(compositions: Compositions, keys: np.ndarray) -> np.ndarray:
    """Whether each host is in the series of a host with one of the `series_keys`, or mixes two such hosts."""
    patterns = pattern_keys(compositions)
    systems = compositions.system_keys()
    # A system's key is a sum over its elements, so this leaves each element out in turn.
    slots = Compositions(compositions.z.reshape(-1, 1), compositions.amounts.reshape(-1, 1))
    without = systems[:, None] - slots.system_keys().reshape(compositions.z.shape)
    index = pd.Index(keys)
    ends = index.get_indexer((patterns[:, None] ^ without).ravel()).reshape(without.shape) >= 0
    return (index.get_indexer(patterns ^ systems) >= 0) | ((ends & (compositions.z > 0)).sum(axis=1) >= 2)
