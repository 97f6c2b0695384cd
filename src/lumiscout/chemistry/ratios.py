"""How simple the ratios between a formula's amounts are, whatever the size of its unit."""

from collections.abc import Collection
from functools import lru_cache
from math import gcd, lcm

ROUGH = 10**6
"""The denominator of every ratio that is no simple fraction."""
_LARGEST = 200_000
_EXACT = 1e-13
_ROUNDING = 2e-6
"""How far six printed decimals may be from the fraction that they stand for."""
_CHANCE = 0.02
"""About the chance that any number is as close to a fraction as we ask a ratio to be."""


@lru_cache(maxsize=2**14)
def denominator(ratio: float) -> int:
    """The denominator of a ratio in lowest terms, found by continued fractions.

    A ratio that is no exact fraction takes the first one that it may have been rounded from, or `ROUGH`.
    """
    before = 0
    now = 1
    rest = ratio % 1
    rounded = ROUGH
    while now < _LARGEST:
        numerator = round(ratio * now)
        error = abs(ratio - numerator / now) / max(ratio, 1)
        if error < _EXACT:
            return now
        if numerator and error < min(_ROUNDING, _CHANCE / now**2):
            rounded = min(rounded, now)
        if rest < 1 / _LARGEST:
            break
        step, rest = divmod(1 / rest, 1)
        before, now = now, int(step) * now + before
    return rounded


def unrounded(amount: float) -> float:
    """The third that six printed decimals stand for, such as 0.05/3 for 0.016667; else the amount."""
    third = round(3 * amount, 4) / 3
    return third if third and round(third, 6) == amount else amount


def decimal_part(number: int) -> int:
    """The factors 2 and 5 of a denominator, which are what a decimal number's has."""
    return gcd(number, ROUGH)


def lowest_unit(amounts: Collection[float]) -> float:
    """The amount that counts as 1 when all are in lowest whole terms: 0.5 for (1, 1.5)."""
    largest = max(amounts)
    return largest / lcm(*(denominator(amount / largest) for amount in amounts))


def lowest_size(amounts: Collection[float]) -> int:
    """The sum of the amounts in lowest whole terms: 20 for Y3Al5O12, and for Y1.5Al2.5O6."""
    return round(sum(amounts) / lowest_unit(amounts))
