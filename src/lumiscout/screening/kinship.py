"""Which hosts are near-copies of each other, and a shortlist that is not filled with them."""

import heapq
from collections import Counter, defaultdict

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS, NUMBER, element_mask
from lumiscout.screening.species import readable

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
KIN_DISCOUNT = 0.85
"""For each host on the list already that has the same elements, or the same formula but for like elements."""
NEAR = 0.035
NEAR_HYPOTHETICAL = 0.12
"""Hosts of the same elements are near-copies if they differ in less than this share of their atoms."""


def pattern_keys(compositions: Compositions) -> np.ndarray:
    """A key that hosts share if they differ only by like elements: Sr2SiO4, BaSrSiO4 and Ca2GeO4."""
    stand_in = np.arange(N_ELEMENTS)
    for group in LIKE_ELEMENTS:
        stand_in[element_mask(group)] = NUMBER[group.split()[0]]
    host, slot = np.nonzero(compositions.z)
    z, amounts = stand_in[compositions.z[host, slot]], compositions.amounts[host, slot]
    return Compositions.from_terms(len(compositions), host, z, amounts).keys()


def series_keys(compositions: Compositions) -> np.ndarray:
    """A key that the members of one solid-solution series share."""
    return pattern_keys(compositions) ^ compositions.system_keys()


def in_series(compositions: Compositions, keys: np.ndarray) -> np.ndarray:
    """Whether each host is in the series of a host with one of the `series_keys`, or mixes two such hosts."""
    patterns, systems = pattern_keys(compositions), compositions.system_keys()
    # A system's key is a sum over its elements, so this leaves each element out in turn.
    slots = Compositions(compositions.z.reshape(-1, 1), compositions.amounts.reshape(-1, 1))
    without = systems[:, None] - slots.system_keys().reshape(compositions.z.shape)
    index = pd.Index(keys)
    ends = index.get_indexer((patterns[:, None] ^ without).ravel()).reshape(without.shape) >= 0
    return (index.get_indexer(patterns ^ systems) >= 0) | ((ends & (compositions.z > 0)).sum(axis=1) >= 2)


def thin(pool: pd.DataFrame, top: int) -> dict[int, list[int]]:
    """The rows to list, each with the rows of its near-copies. `pool` is sorted, best first.

    The next host is the one with the highest probability, discounted for its kin on the list.
    """
    compositions = to_compositions(readable(pool.host))
    systems, patterns = compositions.system_keys().tolist(), pattern_keys(compositions).tolist()
    probability, fractions = pool.probability.tolist(), compositions.fractions
    reach = np.where(pool.hypothetical, NEAR_HYPOTHETICAL, NEAR)
    chosen: dict[int, list[int]] = {}
    by_system, in_pattern = defaultdict[int, list[int]](list), Counter[int]()

    def original(row: int) -> int | None:
        kin = by_system.get(systems[row], [])
        close = np.abs(fractions[kin] - fractions[row]).sum(axis=1) / 2 < reach[row]
        return next(
            (k for k, near in zip(kin, close, strict=True) if near or patterns[k] == patterns[row]), None
        )

    queue = [(-value, row, 0) for row, value in enumerate(probability)]
    while queue and len(chosen) < top:
        _, row, counted = heapq.heappop(queue)
        kin = len(by_system[systems[row]]) + in_pattern[patterns[row]]
        if original(row) is not None:
            continue
        if kin > counted:
            heapq.heappush(queue, (-probability[row] * KIN_DISCOUNT**kin, row, kin))
            continue
        chosen[row] = []
        by_system[systems[row]].append(row)
        in_pattern[patterns[row]] += 1
    for row in range(len(pool)):
        if row not in chosen and by_system.get(systems[row]) and (kept := original(row)) is not None:
            chosen[kept].append(row)
    return dict(sorted(chosen.items()))
