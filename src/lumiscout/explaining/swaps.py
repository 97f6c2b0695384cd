"""What the linear model expects from swapping one ion of a host for another."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.batch import parse_batch
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import SYMBOLS
from lumiscout.chemistry.features import species_label
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import species_of, species_property
from lumiscout.errors import InputError, UsageError
from lumiscout.explaining.explain import FEW_HOSTS, Explanation
from lumiscout.learning.ties import for_ranking

SIZE_RATIO, MIXED_ANION_RATIO = 1.4, 1.2
"""How far the Shannon radii of two ions may differ for one to be offered for the other.

The second holds for anions of unequal charge, which have to share a lattice (N, O and F; S, Cl and Br).
"""
SWAP_CAVEAT = (
    "These shifts are the table's average trends and know nothing of structure: "
    "one that is smaller than the model's error may well go the other way."
)
_SWAP = re.compile(r" *([A-Z][a-z]?(?:\d?[+-])?) *(?::|->|>|→) *([A-Z][a-z]?(?:\d?[+-])?) *")


class Step(NamedTuple):
    """One species replaced by another, both as species indices."""

    old: int
    new: int

    @property
    def charge(self) -> int:
        return species_of(self.new)[1] - species_of(self.old)[1]

    @property
    def size_ratio(self) -> float:
        small, large = sorted(species_property("radius")[[self.old, self.new]])
        return large / small if small else np.inf

    @property
    def likely(self) -> bool:
        mixes_anions = self.charge and species_of(self.old)[1] < 0
        return abs(self.charge) <= 1 and self.size_ratio <= (
            MIXED_ANION_RATIO if mixes_anions else SIZE_RATIO
        )

    def __str__(self) -> str:
        return f"{species_label(self.old)} → {species_label(self.new)}"


def _named(name: str, species: Sequence[int]) -> list[int]:
    return [index for index in species if name in (species_label(index), SYMBOLS[species_of(index)[0]])]


def _requested(text: str, present: Sequence[int], known: Sequence[int], steps: list[Step]) -> list[Step]:
    match = _SWAP.fullmatch(text)
    if not match:
        raise UsageError(f"cannot read the swap {text!r}: write it as Sr:Ba")
    old = _named(match[1], present)
    new = _named(match[2], known)
    if not old:
        raise InputError(f"cannot swap {text}: the host has no {match[1]}")
    for name, seen in ((match[1], old[0] in known), (match[2], new)):
        if not seen:
            raise InputError(f"cannot swap {text}: {name} is in no host of the table")
    found = [step for step in steps if step.old in old and step.new in new]
    if not found:
        raise InputError(f"cannot swap {text}: it takes two different cations, or two different anions")
    return found


def _balanced(step: Step, partners: list[Step]) -> Iterator[tuple[Step, ...]]:
    """The step alone if it keeps the charge, else with each cation's best-fitting step that restores it."""
    if not step.charge:
        yield (step,)
        return
    used = {step.old}
    for partner in partners:
        fits = partner.charge == -step.charge and partner.new != step.old and partner.old != step.new
        if fits and partner.old not in used and species_of(partner.old)[1] > 0:
            used.add(partner.old)
            yield step, partner


def ion_swaps(
    ions: Ions, analysis: Explanation, prediction: float, wanted: Sequence[str] = ()
) -> pd.DataFrame:
    """Neutral neighbours of one host: swap, partner, amount, host, shift, prediction, measured and note.

    A swap of equal charge replaces all of the ion. Any other replaces one atom per formula unit, along
    with a cation that restores the charge. Unless `wanted` names swaps, they are those between ions of
    similar size and charge that the table has enough hosts of.
    """
    amounts = dict(zip(ions.species[0].tolist(), ions.compositions.amounts[0].tolist(), strict=True))
    model = analysis.model
    known = model.species_.tolist()
    hosts = dict(zip(known, model.hosts_, strict=True))
    coef = dict(zip(known, model.coef_, strict=True))
    steps = [
        Step(old, new)
        for old in amounts
        for new in known
        if old in hosts
        and species_of(old)[1] * species_of(new)[1] > 0
        and species_of(old)[0] != species_of(new)[0]
    ]
    steps.sort(key=lambda step: step.size_ratio)
    emitters = {activator.element for activator in ACTIVATORS.values()}
    likely = [
        step
        for step in steps
        if step.likely and hosts[step.new] >= FEW_HOSTS and SYMBOLS[species_of(step.new)[0]] not in emitters
    ]
    swaps = [] if wanted else [swap for step in likely for swap in _balanced(step, likely)]
    for text in wanted:
        asked = _requested(text, list(amounts), known, steps)
        found = [swap for step in asked for swap in list(_balanced(step, likely)) or _balanced(step, steps)]
        if not found:
            raise InputError(f"cannot swap {text}: no cation of this host can restore the charge")
        swaps += found

    rows = []
    products = []
    seen = set()
    for swap in swaps:
        if frozenset(swap) in seen:
            continue
        seen.add(frozenset(swap))
        amount = amounts[swap[0].old] if len(swap) == 1 else min(1, *(amounts[step.old] for step in swap))
        product = ions.compositions.as_dict(0)
        for step in swap:
            for index, change in ((step.old, -amount), (step.new, amount)):
                symbol = SYMBOLS[species_of(index)[0]]
                product[symbol] = round(product.get(symbol, 0) + change, 9)
        products.append(product)
        shift = amount * sum(coef[step.new] - coef[step.old] for step in swap) / sum(amounts.values())
        rare = [species_label(index) for step in swap for index in step if hosts[index] < FEW_HOSTS]
        note = f"too few hosts of {', '.join(rare)} to trust" if rare else ""
        rows.append((str(swap[0]), "".join(map(str, swap[1:])), amount, shift, prediction + shift, note))
    frame = pd.DataFrame(rows, columns=["swap", "partner", "amount", "shift", "prediction", "note"])
    made = Compositions.from_dicts(products)
    frame.insert(3, "host", made.formulas())
    frame.insert(6, "measured", analysis.measured.reindex(made.keys()).to_numpy())
    if not wanted:  # a little of an activator element would read as a dopant, and so as another host
        frame = frame[parse_batch(frame.host.tolist()).compositions.keys() == made.keys()]
    return frame.sort_values("shift", ascending=False, ignore_index=True, kind="stable", key=for_ranking)
