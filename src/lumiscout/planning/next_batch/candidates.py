"""Where `suggest` looks if it is not told: at what is known, and around the hosts that worked in the lab."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain, combinations, islice
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import element_mask
from lumiscout.chemistry.series import pattern_keys
from lumiscout.screening.candidates.analogues import Analogues, atlas_prototypes, joined, prototypes
from lumiscout.screening.candidates.batch import Basis, Batch, Task, formula_inputs, with_groups
from lumiscout.screening.candidates.family_source import BUILT_IN, Family, load_analogues

SHARES = (0.25, 0.5, 0.75)
MAX_PAIRS = 1000
_DECIMALS = 4


def solid_solutions(hosts: tuple[str, ...]) -> pd.DataFrame:
    """`host` and `origin` of the solid solutions of each two that differ only by like elements."""
    compositions = to_compositions(hosts)
    amounts = compositions.dense(compositions.amounts)
    groups = pd.Series(pattern_keys(compositions))
    like_hosts = groups.groupby(groups).indices.values()
    pairs = chain.from_iterable(combinations(rows, 2) for rows in like_hosts)
    mixed = [np.zeros((0, amounts.shape[1]))]
    origins = []
    for one, other in islice(pairs, MAX_PAIRS):
        # Scale the other formula to as many atoms: Ba4Si2O8 becomes Ba2SiO4 beside Sr2SiO4.
        scaled = amounts[other] * amounts[one].sum() / amounts[other].sum()
        mixed += [(1 - share) * amounts[[one]] + share * scaled for share in SHARES]
        origins += [f"between your {hosts[one]} and {hosts[other]}"] * len(SHARES)
    dense = np.vstack(mixed).round(_DECIMALS)
    rows, elements = np.nonzero(dense)
    solutions = Compositions.from_terms(len(dense), rows, elements, dense[rows, elements])
    formulas = with_groups(solutions) if origins else []
    return pd.DataFrame({"host": formulas, "origin": origins}, dtype=object)


def _load_solutions(solutions: pd.DataFrame) -> Batch:
    return Batch(formula_inputs(solutions.host.tolist()), solutions.origin.to_numpy(object), miscible=True)


@dataclass(frozen=True)
class AroundTheLab(Family):
    """The built-in families, the atlas's hosts, and the analogues and solid solutions of those that `worked`.

    None is a compound of the activator's own `element`.
    """

    names: str = BUILT_IN
    worked: tuple[str, ...] = ()
    element: str = ""

    @cached_property
    def _solutions(self) -> pd.DataFrame:
        return solid_solutions(self.worked)

    @cached_property
    def _analogues_of_known(self) -> Analogues:
        own = [prototypes(pd.Series(self.worked), "your table").substituted()] if self.worked else []
        analogues = joined([atlas_prototypes(), *own]).distinct(self._members.key)
        return analogues[~analogues.compositions.contains(element_mask([self.element]))]

    def size(self) -> int:
        return super().size() + len(self._solutions) + len(self._analogues_of_known)

    def identity(self) -> Any:
        return super().identity(), self.worked, self.element

    def tasks(self) -> Iterator[Task]:
        if len(self._solutions):
            yield partial(_load_solutions, self._solutions)
        yield from super().tasks()
        yield partial(load_analogues, self._analogues_of_known, Basis.ATLAS_SECOND_ANALOGUE)
