"""Step 2: what the batches have found so far."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

MAX_FAILED_ROWS = 100_000
"""More failed rows than this are counted, but not listed."""
N_EXAMPLES = 3
MIN_POOL = 4000
POOL_PER_PLACE = 4
MAX_ALIKE = 400
"""The pool holds at most this many hosts of one system, pattern or shape."""


@dataclass
class Tally:
    """`removed` and `examples` go by criterion. `pool` has the best candidates, `failed` the bad rows.

    `rows` has each other row of a user's own list: `task`, `row`, `key`, `cells`, and `why` it went.
    """

    tasks: int = 0
    candidates: int = 0
    n_failed: int = 0
    removed: dict[str, int] = field(default_factory=dict)
    examples: dict[str, list[str]] = field(default_factory=dict)
    failed: list[dict[str, Any]] = field(default_factory=list)
    pool: pd.DataFrame = field(default_factory=pd.DataFrame)
    rows: list[dict[str, Any]] = field(default_factory=list)

    def count(self, label: str, hosts: np.ndarray) -> None:
        """Note that a criterion removed these hosts."""
        self.removed[label] = self.removed.get(label, 0) + len(hosts)
        self.examples[label] = [*self.examples.get(label, []), *hosts[:N_EXAMPLES].tolist()][:N_EXAMPLES]

    def funnel(self) -> pd.DataFrame:
        steps = {"candidates": 0} | self.removed
        frame = pd.DataFrame({"criterion": list(steps), "removed": list(steps.values())})
        examples = [", ".join(self.examples.get(label, [])) for label in steps]
        return frame.assign(left=self.candidates - frame.removed.cumsum(), examples=examples)

    def plus(self, later: "Tally", top: int, distinct: bool) -> "Tally":
        """A new tally, so that an interruption never leaves half of a batch counted."""
        pools = [pool for pool in (self.pool, later.pool.assign(task=self.tasks)) if len(pool)]
        pool = best(pd.concat(pools), top, distinct) if pools else later.pool.assign(task=0)
        removed = {}
        examples = {}
        for label, count in later.removed.items():
            removed[label] = self.removed.get(label, 0) + count
            examples[label] = (self.examples.get(label, []) + later.examples[label])[:N_EXAMPLES]
        return Tally(
            tasks=self.tasks + 1,
            candidates=self.candidates + later.candidates,
            n_failed=self.n_failed + later.n_failed,
            removed=removed,
            examples=examples,
            failed=(self.failed + later.failed)[:MAX_FAILED_ROWS],
            pool=pool,
            rows=self.rows + [row | {"task": self.tasks} for row in later.rows],
        )


def best(pool: pd.DataFrame, top: int, distinct: bool) -> pd.DataFrame:
    """The candidates that may still reach the shortlist, best first; ties keep their order.

    If the list is to be `distinct`, a composition enters once, and no group of like hosts may fill the pool.
    """
    pool = pool.sort_values("score", ascending=False, kind="stable")
    if distinct:
        pool = pool.drop_duplicates("key")
        for likeness in ("system", "pattern", "shape"):
            pool = pool[pool.groupby(likeness).cumcount() < max(MAX_ALIKE, top)]
    return pool.head(max(MIN_POOL, POOL_PER_PLACE * top)).reset_index(drop=True)
