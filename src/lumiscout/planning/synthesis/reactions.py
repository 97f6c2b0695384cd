"""Balanced reactions: how much of each reagent gives one mole of a target, and what goes up the flue."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.chemistry.compositions import format_amount
from lumiscout.planning.synthesis.reagents import GASEOUS, Reagent, reagent
from lumiscout.planning.synthesis.target import TINY, Target

UNWEIGHED = frozenset(map(reagent, ("H2S", "HF")))
"""Reagents that flow or that are the solvent."""
_EXACT = 1e-7


@dataclass(frozen=True)
class Reaction:
    """Moles per mole of `product`. In `gases`, what is taken up is negative."""

    product: Target
    moles: dict[Reagent, float]
    gases: dict[str, float]

    @cached_property
    def weighed(self) -> dict[Reagent, float]:
        return {source: n for source, n in self.moles.items() if source not in UNWEIGHED}

    def __str__(self) -> str:
        left = [(source.formula, n) for source, n in self.moles.items()]
        left += [(gas, -n) for gas, n in self.gases.items() if n < 0]
        right = [(self.product.formula, 1.0), *((gas, n) for gas, n in self.gases.items() if n > 0)]
        sides = (
            " + ".join(f"{format_amount(n)} {name}".strip() for name, n in side) for side in (left, right)
        )
        return " → ".join(sides)


def _stays(source: Reagent, symbol: str) -> float:
    """Nitrogen stays only from a nitride."""
    leaves = source.ammonium + source.nitrate if symbol == "N" else 0
    return source.amounts.get(symbol, 0) - leaves


def _gases(target: Target, moles: dict[Reagent, float], hydrogen: bool) -> dict[str, float]:
    left = {
        s: sum(n * r.amounts.get(s, 0) for r, n in moles.items()) - target.amounts.get(s, 0) for s in GASEOUS
    }
    ammonia = sum(n * source.ammonium for source, n in moles.items())
    nitrate = sum(n * source.nitrate for source, n in moles.items())
    water = (left["H"] - 3 * ammonia) / 2
    oxygen = left["O"] - 2 * left["C"] - 2 * nitrate - water
    # A nitrate's own oxygen is gone before any hydrogen is let in.
    reduced = max(oxygen - nitrate / 2, 0) if hydrogen else 0
    gases = {
        "CO2": left["C"],
        "NH3": ammonia,
        "NO2": nitrate,
        "N2": (left["N"] - ammonia - nitrate) / 2,
        "H2": -reduced,
        "H2O": water + reduced,
        "O2": (oxygen - reduced) / 2,
    }
    return {gas: n for gas, n in gases.items() if abs(n) > _EXACT}


def react(
    target: Target, sources: Iterable[Reagent], hydrogen: bool = False, dissolved: Iterable[Reagent] = ()
) -> Reaction | None:
    """None unless just one mixture of the sources gives the target. Those that are not needed are left out.

    With `hydrogen`, spare oxygen leaves as water. `dissolved` are salts that stay behind in a solution.
    """
    places = {symbol: place for place, symbol in enumerate(target.amounts)}
    wanted = sorted(dict.fromkeys(sources), key=lambda r: min(places.get(symbol, 0) for symbol in r.solids))
    columns = [*wanted, *dissolved]
    kept = {symbol for source in columns for symbol in source.solids} | (target.amounts.keys() - GASEOUS)
    if {"N", "O"} <= target.amounts.keys():  # then N2 from the furnace would not displace the oxygen
        kept.add("N")
    symbols = sorted(kept)
    matrix = np.array([[_stays(source, symbol) for source in columns] for symbol in symbols])
    needed = np.array([target.amounts.get(symbol, 0.0) for symbol in symbols])
    solution, _, rank, _ = np.linalg.lstsq(matrix, needed)
    if rank < len(columns) or np.abs(matrix @ solution - needed).max() > _EXACT * needed.max():
        return None
    taken = solution[: len(wanted)]
    spare = -solution[len(wanted) :]
    if taken.min() < -TINY or spare.min(initial=0) < -TINY:
        return None
    moles = {source: n for source, n in zip(wanted, taken.tolist(), strict=True) if n > TINY}
    salts = {
        salt.formula: n for salt, n in zip(columns[len(wanted) :], spare.tolist(), strict=True) if n > TINY
    }
    return Reaction(target, moles, salts | _gases(target, moles, hydrogen))
