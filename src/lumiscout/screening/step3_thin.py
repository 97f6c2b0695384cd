"""Step 3: a shortlist that is not filled with near-copies, or with one structure type."""

import heapq
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from math import ceil

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.species import readable

LIKENESS_DISCOUNT = 0.85
"""For each host on the list already that has the same elements, or the same formula but for like elements."""
NEAR = 0.035
NEAR_HYPOTHETICAL = 0.12
"""Hosts of the same elements are near-copies if they differ in less than this share of their atoms."""
OF_A_TYPE = 2
IN_PLACES = 10
"""One structure type may take `OF_A_TYPE` of every `IN_PLACES` places."""


@dataclass(frozen=True)
class Choice:
    """Rows of the pool. `listed` has each one's near-copies; the `crowded` gave way to other types."""

    listed: dict[int, list[int]]
    crowded: list[int] = field(default_factory=list)


class _GrowingShortlist:
    """The rows of a pool that are listed so far."""

    def __init__(self, pool: pd.DataFrame) -> None:
        self.fractions = to_compositions(readable(pool.host)).fractions
        self.reach = np.where(pool.hypothetical, NEAR_HYPOTHETICAL, NEAR)
        self.scores = pool.score.tolist()
        self.systems = pool.system.tolist()
        self.patterns = pool.pattern.tolist()
        self.types = [
            (shape, name or shape) for shape, name in zip(pool["shape"], pool.structure, strict=True)
        ]
        self.rows: list[int] = []
        self.by_system = defaultdict[int, list[int]](list)
        self.in_pattern = Counter[int]()
        self.of_type = Counter[int | str]()

    def original(self, row: int) -> int | None:
        """The listed row of which this one is a near-copy."""
        same_elements = self.by_system.get(self.systems[row])
        if not same_elements:
            return None
        differences = np.abs(self.fractions[same_elements] - self.fractions[row]).sum(axis=1) / 2
        for listed, difference in zip(same_elements, differences, strict=True):
            if difference < self.reach[row] or self.patterns[listed] == self.patterns[row]:
                return listed
        return None

    def fill(self, rows: list[int], top: int, most_of_a_type: int) -> list[int]:
        """Add the best of some rows, each discounted for the like hosts that are listed already.

        The result is the rows that were passed over because their structure type has its share of places.
        """
        queue = sorted((-self.scores[row], row, 0) for row in rows)
        crowded = []
        while queue and len(self.rows) < top:
            _, row, counted = heapq.heappop(queue)
            alike = len(self.by_system[self.systems[row]]) + self.in_pattern[self.patterns[row]]
            if self.original(row) is not None:
                continue
            if any(self.of_type[kind] >= most_of_a_type for kind in self.types[row]):
                crowded.append(row)
            elif alike > counted:
                heapq.heappush(queue, (-self.scores[row] * LIKENESS_DISCOUNT**alike, row, alike))
            else:
                self.rows.append(row)
                self.by_system[self.systems[row]].append(row)
                self.in_pattern[self.patterns[row]] += 1
                self.of_type.update(set(self.types[row]))
        return crowded


def thin(pool: pd.DataFrame, top: int, hand_picked: bool) -> Choice:
    """`pool` is sorted, best first. Hosts are of one type if they share its name, or their shape.

    If the candidates were `hand_picked`, the places that other types leave empty go to the crowded ones.
    """
    shortlist = _GrowingShortlist(pool)
    crowded = shortlist.fill(list(range(len(pool))), top, OF_A_TYPE * ceil(top / IN_PLACES))
    if hand_picked and len(shortlist.rows) < top:
        crowded = shortlist.fill(crowded, top, top)
    listed: dict[int, list[int]] = {row: [] for row in sorted(shortlist.rows)}
    for row in range(len(pool)):
        if row not in listed and (kept := shortlist.original(row)) is not None:
            listed[kept].append(row)
    return Choice(listed, [row for row in crowded if shortlist.original(row) is None])
