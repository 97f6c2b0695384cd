"""What the linear model expects from swapping one ion of a host for another."""

import re
from collections.abc import Iterable, Mapping, Sequence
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

SIZE_RATIO = 1.4
"""How far the Shannon radii of two ions may differ for one to be offered for the other."""
MIXED_ANION_RATIO = 1.2
"""The same for anions of unequal charge, which have to share a lattice (N, O and F; S, Cl and Br)."""
SWAP_CAVEAT = (
    "These shifts are the table's average trends and know nothing of structure: "
    "one that is smaller than the model's error may well go the other way."
)
_SWAP = re.compile(r" *([A-Z][a-z]?(?:\d?[+-])?) *(?::|->|>|→) *([A-Z][a-z]?(?:\d?[+-])?) *")


class Replacement(NamedTuple):
    """One species replaced by another, both as species indices."""

    old: int
    new: int

    @property
    def charge_change(self) -> int:
        return _charge(self.new) - _charge(self.old)

    @property
    def size_ratio(self) -> float:
        small, large = sorted(species_property("radius")[[self.old, self.new]])
        return large / small if small else np.inf

    @property
    def is_likely(self) -> bool:
        """Whether the two ions are alike enough in charge and in size."""
        mixes_anions = self.charge_change != 0 and _charge(self.old) < 0
        largest_ratio = MIXED_ANION_RATIO if mixes_anions else SIZE_RATIO
        return abs(self.charge_change) <= 1 and self.size_ratio <= largest_ratio

    def __str__(self) -> str:
        return f"{species_label(self.old)} → {species_label(self.new)}"


Swap = tuple[Replacement, ...]
"""A replacement, followed by the one that restores the charge if it needs one."""


def _symbol(species: int) -> str:
    atomic_number, _ = species_of(species)
    return SYMBOLS[atomic_number]


def _charge(species: int) -> int:
    _, charge = species_of(species)
    return charge


def _all_replacements(present: Iterable[int], known: Sequence[int]) -> list[Replacement]:
    """Each of the host's ions by each other element's ion of the same sign; the best fit in size first."""
    replacements = []
    for old in present:
        if old not in known:
            continue
        for new in known:
            if _charge(old) * _charge(new) > 0 and _symbol(old) != _symbol(new):
                replacements.append(Replacement(old, new))
    return sorted(replacements, key=lambda replacement: replacement.size_ratio)


def _species_named(name: str, species: Sequence[int]) -> list[int]:
    """Those that a text such as "Fe" or "Fe3+" can mean."""
    return [index for index in species if name in (species_label(index), _symbol(index))]


def _requested(
    text: str, present: Sequence[int], known: Sequence[int], possible: list[Replacement]
) -> list[Replacement]:
    """The replacements that a text such as "Sr:Ba" asks for."""
    match = _SWAP.fullmatch(text)
    if not match:
        raise UsageError(f"cannot read the swap {text!r}: write it as Sr:Ba")
    old_name, new_name = match.groups()
    old = _species_named(old_name, present)
    new = _species_named(new_name, known)
    if not old:
        raise InputError(f"cannot swap {text}: the host has no {old_name}")
    if old[0] not in known or not new:
        unseen = old_name if old[0] not in known else new_name
        raise InputError(f"cannot swap {text}: {unseen} is in no host of the table")
    found = [replacement for replacement in possible if replacement.old in old and replacement.new in new]
    if not found:
        raise InputError(f"cannot swap {text}: it takes two different cations, or two different anions")
    return found


def _balanced(replacement: Replacement, partners: list[Replacement]) -> list[Swap]:
    """The replacement alone if it keeps the charge; or else with a partner that restores the charge.

    Each other cation of the host gives one swap, with the first of the `partners` that replaces it.
    """
    if not replacement.charge_change:
        return [(replacement,)]
    swaps: list[Swap] = []
    replaced = {replacement.old}
    for partner in partners:
        restores_charge = partner.charge_change == -replacement.charge_change
        undoes_it = partner.new == replacement.old or partner.old == replacement.new
        is_another_cation = partner.old not in replaced and _charge(partner.old) > 0
        if restores_charge and is_another_cation and not undoes_it:
            replaced.add(partner.old)
            swaps.append((replacement, partner))
    return swaps


def _swaps_to_try(present: Sequence[int], hosts: Mapping[int, int], wanted: Sequence[str]) -> list[Swap]:
    """`hosts` says in how many hosts of the table each species is. No swap is listed twice."""
    known = list(hosts)
    possible = _all_replacements(present, known)
    activator_elements = {activator.element for activator in ACTIVATORS.values()}
    likely = []
    for replacement in possible:
        is_well_known = hosts[replacement.new] >= FEW_HOSTS
        if replacement.is_likely and is_well_known and _symbol(replacement.new) not in activator_elements:
            likely.append(replacement)
    swaps: list[Swap] = []
    if not wanted:
        for replacement in likely:
            swaps += _balanced(replacement, likely)
    for text in wanted:
        found: list[Swap] = []
        for replacement in _requested(text, present, known, possible):
            found += _balanced(replacement, likely) or _balanced(replacement, possible)
        if not found:
            raise InputError(f"cannot swap {text}: no cation of this host can restore the charge")
        swaps += found
    distinct: dict[frozenset[Replacement], Swap] = {}
    for swap in swaps:
        distinct.setdefault(frozenset(swap), swap)
    return list(distinct.values())


def _amount_swapped(swap: Swap, amounts: Mapping[int, float]) -> float:
    """All of the ion, or one atom per formula unit if the swap needs a partner."""
    available = [amounts[replacement.old] for replacement in swap]
    return available[0] if len(swap) == 1 else min(1, *available)


def _composition_after(swap: Swap, amount: float, host: Mapping[str, float]) -> dict[str, float]:
    composition = dict(host)
    for replacement in swap:
        for species, change in ((replacement.old, -amount), (replacement.new, amount)):
            symbol = _symbol(species)
            composition[symbol] = round(composition.get(symbol, 0) + change, 9)
    return composition


def _note(swap: Swap, hosts: Mapping[int, int]) -> str:
    involved = [species for replacement in swap for species in replacement]
    rare = [species_label(species) for species in involved if hosts[species] < FEW_HOSTS]
    return f"too few hosts of {', '.join(rare)} to trust" if rare else ""


def ion_swaps(
    ions: Ions, analysis: Explanation, prediction: float, wanted: Sequence[str] = ()
) -> pd.DataFrame:
    """Neutral neighbours of one host: swap, partner, amount, host, shift, prediction, measured and note.

    A swap of equal charge replaces all of the ion. Any other replaces one atom per formula unit, along
    with a cation that restores the charge. Unless `wanted` names swaps, they are those between ions of
    similar size and charge that the table has enough hosts of.
    """
    amounts = dict(zip(ions.species[0].tolist(), ions.compositions.amounts[0].tolist(), strict=True))
    known = analysis.model.species_.tolist()
    hosts = dict(zip(known, analysis.model.hosts_, strict=True))
    coefficients = dict(zip(known, analysis.model.coef_, strict=True))
    rows = []
    compositions = []
    for swap in _swaps_to_try(list(amounts), hosts, wanted):
        first, *partner = swap
        amount = _amount_swapped(swap, amounts)
        change = sum(coefficients[new] - coefficients[old] for old, new in swap)
        shift = amount * change / sum(amounts.values())
        rows.append(
            (str(first), "".join(map(str, partner)), amount, shift, prediction + shift, _note(swap, hosts))
        )
        compositions.append(_composition_after(swap, amount, ions.compositions.as_dict(0)))
    frame = pd.DataFrame(rows, columns=["swap", "partner", "amount", "shift", "prediction", "note"])
    made = Compositions.from_dicts(compositions)
    frame.insert(3, "host", made.formulas())
    frame.insert(6, "measured", analysis.measured.reindex(made.keys()).to_numpy())
    if not wanted:  # a little of an activator element would read as a dopant, and so as another host
        frame = frame[parse_batch(frame.host.tolist()).compositions.keys() == made.keys()]
    return frame.sort_values("shift", ascending=False, ignore_index=True, kind="stable", key=for_ranking)
