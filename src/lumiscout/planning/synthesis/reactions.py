"""Balanced reactions: how much of each reagent gives one mole of a target, and what else it gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.chemistry.compositions import format_amount
from lumiscout.planning.synthesis.families import OXIDE, UNDER_AMMONIA
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.analysis import GASEOUS
from lumiscout.planning.synthesis.reagents.catalogue import GAS
from lumiscout.planning.synthesis.reagents.reagent import Reagent
from lumiscout.planning.synthesis.target import TINY, Amounts, Target

CARBON = "C"
"""The one by-product among a reaction's `gases` that is a solid."""
_EXACT = 1e-7
_BECOME_NITRIDES = (
    classes.REACTIVE_METAL,
    classes.METAL,
    classes.NONMETAL,
    classes.ALLOY,
    classes.HYDRIDE,
    classes.AZIDE,
    classes.AMIDE,
)

Moles = dict[Reagent, float]


@dataclass(frozen=True)
class Reaction:
    """Moles for each mole of `product`.

    `by_products` hold an element that is not C, H, N or O, as HF does. In `gases`, what is taken up is
    negative.
    """

    product: Target
    moles: Moles
    by_products: Moles
    gases: dict[str, float]

    @cached_property
    def weighed(self) -> Moles:
        """The reagents but for a gas that flows over them, or the acid that they are dissolved in."""
        return {source: n for source, n in self.moles.items() if source.state != GAS}

    @cached_property
    def given_off(self) -> dict[str, float]:
        """All that is formed besides the product."""
        formed = {other.formula: n for other, n in self.by_products.items()}
        return formed | {gas: n for gas, n in self.gases.items() if n > 0}

    @cached_property
    def taken_up(self) -> dict[str, float]:
        return {gas: -n for gas, n in self.gases.items() if n < 0}

    def __str__(self) -> str:
        left = {source.formula: n for source, n in self.moles.items()} | self.taken_up
        right = {self.product.formula: 1.0} | self.given_off
        return f"{_side(left)} → {_side(right)}"


def _side(terms: dict[str, float]) -> str:
    return " + ".join(f"{format_amount(n)} {name}".strip() for name, n in terms.items())


def _nitrogen_kept(source: Reagent, target: Target) -> float:
    """Return the nitrogen that one mole of a reagent leaves in the product."""
    if source.cations and source.is_a(*_BECOME_NITRIDES) and not target.family.vessel.sealed:
        charge = sum(target.charges.get(cation, 0) * source.amounts[cation] for cation in source.cations)
        return charge / 3  # the furnace's gas gives or takes the rest
    return source.amounts.get("N", 0) - source.analysis.ammonium - source.analysis.nitrate


def _kept(source: Reagent, symbol: str, target: Target) -> float:
    return _nitrogen_kept(source, target) if symbol == "N" else source.amounts.get(symbol, 0)


def _atoms(moles: Moles, symbol: str) -> float:
    return sum(n * source.amounts.get(symbol, 0) for source, n in moles.items())


def _carbon_gases(target: Target, moles: Moles, carbon: float) -> Amounts:
    """An oxalate gives CO as well as CO2. Carbon that has no oxygen stays, unless air burns it."""
    monoxide = _atoms({source: n for source, n in moles.items() if source.is_a(classes.OXALATE)}, "C") / 2
    soot = 0.0
    if target.family is not OXIDE:
        soot = _atoms({source: n for source, n in moles.items() if "O" not in source.amounts}, "C")
    return {"CO2": carbon - monoxide - soot, "CO": monoxide, CARBON: soot}


def gases_of(target: Target, moles: Moles, by_products: Moles, hydrogen: bool) -> dict[str, float]:
    """Return the gases that balance C, H, N and O. With `hydrogen`, spare oxygen leaves as water."""
    spare = {
        symbol: _atoms(moles, symbol) - _atoms(by_products, symbol) - target.amounts.get(symbol, 0)
        for symbol in GASEOUS
    }
    gases = _carbon_gases(target, moles, spare["C"])
    nitrate = sum(n * source.analysis.nitrate for source, n in moles.items())
    ammonia = sum(n * source.analysis.ammonium for source, n in moles.items())
    if any(source.is_a(classes.AMIDE) for source in moles):
        ammonia = max(min(spare["H"] / 3, spare["N"]), ammonia)
    spare_oxygen = spare["O"] - 2 * gases["CO2"] - gases["CO"] - 2 * nitrate
    spare_h2 = (spare["H"] - 3 * ammonia) / 2
    water = spare_h2
    if target.family is not OXIDE:  # no air is there to burn hydrogen, and no moisture to take up
        water = max(min(spare_h2, spare_oxygen), 0)
    spare_oxygen -= water
    # A nitrate's own oxygen is gone before any hydrogen is let in.
    reduced = max(spare_oxygen - nitrate / 2, 0) if hydrogen else 0
    gases |= {
        "NH3": ammonia,
        "NO2": nitrate,
        "N2": (spare["N"] - ammonia - nitrate) / 2,
        "H2": spare_h2 - water - reduced,
        "H2O": water + reduced,
        "O2": (spare_oxygen - reduced) / 2,
    }
    return {gas: n for gas, n in gases.items() if abs(n) > _EXACT}


def _conserved(target: Target, reagents: Sequence[Reagent]) -> list[str]:
    """Return the elements that the reagents must bring in just the target's amounts."""
    symbols = set(target.amounts) - GASEOUS
    for source in reagents:
        symbols |= source.solids
    # An open crucible takes N2 as it needs it. But N2 displaces no oxygen, and cannot enter an ampoule.
    fixed_nitrogen = "O" in target.amounts or target.family.vessel.sealed or target.family is UNDER_AMMONIA
    if "N" in target.amounts and fixed_nitrogen:
        symbols.add("N")
    return sorted(symbols)


def _in_order_of(target: Target, sources: Iterable[Reagent]) -> list[Reagent]:
    """Return the reagents in the order in which the target names their elements."""
    places = {symbol: place for place, symbol in enumerate(target.amounts)}

    def place_of(source: Reagent) -> int:
        return min((places[symbol] for symbol in source.solids if symbol in places), default=len(places))

    return sorted(dict.fromkeys(sources), key=place_of)


def react(
    target: Target, sources: Iterable[Reagent], hydrogen: bool = False, by_products: Sequence[Reagent] = ()
) -> Reaction | None:
    """Return the reaction, or None unless just one mixture of the sources gives the target.

    Sources and `by_products` that are not needed are left out. `hydrogen` says whether the gas has any.
    """
    wanted = _in_order_of(target, sources)
    columns = [*wanted, *by_products]
    symbols = _conserved(target, columns)
    matrix = np.array([[_kept(source, symbol, target) for source in columns] for symbol in symbols])
    matrix[:, len(wanted) :] *= -1
    needed = np.array([target.amounts.get(symbol, 0.0) for symbol in symbols])
    solution, _, rank, _ = np.linalg.lstsq(matrix, needed)
    is_exact = np.abs(matrix @ solution - needed).max() <= _EXACT * needed.max()
    if rank < len(columns) or not is_exact or solution.min() < -TINY:
        return None
    amounts = solution.tolist()
    moles = {source: n for source, n in zip(wanted, amounts, strict=False) if n > TINY}
    formed = {other: n for other, n in zip(by_products, amounts[len(wanted) :], strict=True) if n > TINY}
    return Reaction(target, moles, formed, gases_of(target, moles, formed, hydrogen))
