"""Values whose errors are carried to first order, so that an error that two levels share cancels."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from statistics import NormalDist

import numpy as np

Z90 = NormalDist().inv_cdf(0.95)
"""Half the width of a 90% interval, in standard deviations."""
_GRID = np.linspace(-6, 6, 241)
_CDF = np.array([0, *map(NormalDist().cdf, _GRID[1:-1]), 1])
_STEP = 1e-4


@dataclass(frozen=True, eq=False)
class Uncertain:
    """`errors` holds, for each independent source, how far one standard deviation of it moves `value`."""

    value: np.ndarray
    errors: dict[str, np.ndarray] = field(default_factory=dict)

    def __add__(self, other: "Uncertain") -> "Uncertain":
        shared = {
            name: self.errors[name] + other.errors[name] for name in self.errors if name in other.errors
        }
        return Uncertain(self.value + other.value, self.errors | other.errors | shared)

    def __sub__(self, other: "Uncertain") -> "Uncertain":
        return self + Uncertain(-other.value, {name: -error for name, error in other.errors.items()})

    def apply(self, function: Callable[[np.ndarray], np.ndarray]) -> "Uncertain":
        """Return a function of these values. Each error is scaled by the function's slope."""
        value = function(self.value)
        slope = (function(self.value + _STEP) - value) / _STEP
        return Uncertain(value, {name: slope * error for name, error in self.errors.items()})

    def unless(self, mask: np.ndarray, other: "Uncertain") -> "Uncertain":
        """These values, and the other's where the mask is true."""
        if not mask.any():
            return self
        errors = {
            name: np.where(mask, other.errors.get(name, 0.0), self.errors.get(name, 0.0))
            for name in self.errors | other.errors
        }
        return Uncertain(np.where(mask, other.value, self.value), errors)

    def towards(self, other: "Uncertain", share: np.ndarray, of_errors: np.ndarray) -> "Uncertain":
        """Part of the way to other values, and another part of the way to their errors."""
        errors = {
            name: (1 - of_errors) * self.errors.get(name, 0.0) + of_errors * other.errors.get(name, 0.0)
            for name in self.errors | other.errors
        }
        return Uncertain((1 - share) * self.value + share * other.value, errors)

    def overruled(self, exact: np.ndarray) -> "Uncertain":
        """These values, and the exact ones where those are not NaN."""
        return self.unless(~np.isnan(exact), Uncertain(exact))

    @cached_property
    def sigma(self) -> np.ndarray:
        """The standard deviation from all sources together."""
        return np.sqrt(sum((error**2 for error in self.errors.values()), np.zeros(len(self.value))))

    @property
    def low(self) -> np.ndarray:
        return self.value - Z90 * self.sigma

    @property
    def high(self) -> np.ndarray:
        return self.value + Z90 * self.sigma

    def chance_above(self, limit: float) -> np.ndarray:
        """The probability that the true value is at least the limit."""
        return np.interp((self.value - limit + 1e-9) / np.maximum(self.sigma, 1e-12), _GRID, _CDF)

    def columns(self, name: str) -> dict[str, np.ndarray]:
        return {name: self.value, f"{name}_low": self.low, f"{name}_high": self.high}
