"""A second Gaussian process, on the errors that a model makes on a few new samples.

Errors are in units of the model's typical one. Those of two samples have the covariance

    h² s s′ C + o² + Σⱼ aⱼ² gⱼ (1 + C / 2) + noise

where s is the size of the model's own interval, C the hosts' `correlation`, and o an offset that all samples
share, such as a spectrometer's. gⱼ is a smooth function of condition j that is 0 at the usual conditions: the
trend is common to all hosts, and each may bend it. h, o, a and the noise maximise the posterior.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.learning.likeness import Places, correlation

# The places of h, o, the noise and a among the `sizes`.
HOSTS = 0
OFFSET = 1
NOISE = 2
CONDITIONS = slice(3, None)

_USUAL_SIZES = (1.0, 0.1, 0.08)
_USUAL_EFFECT = 0.3
_PRIOR_WIDTHS = (0.7, 1.2, 0.7)  # standard deviations of the logarithms
_PRIOR_WIDTH_OF_EFFECT = 1.0
_OWN_BEND = 0.5
_BEND_LENGTH = 1.2
_CURVED_SHARE = 0.5
_ODDS_FOR_AN_OFFSET = 20  # as one that is not there spoils every host
_MAX_TUNED = 250
_MAX_MOVE = 4.0
_JITTER = 1e-6


@dataclass(frozen=True, eq=False)
class Samples:
    """`size` is s. `conditions` has shape (samples, conditions), in steps from the usual ones."""

    places: Places
    size: np.ndarray
    conditions: np.ndarray

    def __len__(self) -> int:
        return len(self.size)

    def __getitem__(self, rows: np.ndarray | slice) -> "Samples":
        return Samples(self.places[rows], self.size[rows], self.conditions[rows])


def nearness(one: np.ndarray, other: np.ndarray | float) -> np.ndarray:
    """Of two conditions, from 1 down to 0."""
    return np.exp(-np.square((one - other) / _BEND_LENGTH) / 2)


def _effect(one: np.ndarray, other: np.ndarray) -> np.ndarray:
    """gⱼ: a slope and a curve, both through 0."""
    curved = nearness(one, other) - nearness(one, 0) - nearness(other, 0) + 1
    return (1 - _CURVED_SHARE) * one * other + _CURVED_SHARE * curved


def _terms(some: Samples, others: Samples) -> list[np.ndarray | float]:
    """What each of the `sizes`, squared, multiplies; with 0 for the noise."""
    alike = correlation(some.places, others.places)
    effects = [
        _effect(one[:, None], other) * (1 + _OWN_BEND * alike) if one.any() and other.any() else 0.0
        for one, other in zip(some.conditions.T, others.conditions.T, strict=True)
    ]
    return [np.outer(some.size, others.size) * alike, 1.0, 0.0, *effects]


def _covariance(sizes: np.ndarray, terms: list[np.ndarray | float]) -> np.ndarray:
    return np.asarray(sum(size**2 * term for size, term in zip(sizes, terms, strict=True)))


def tuned_sizes(samples: Samples, errors: np.ndarray, doubt: np.ndarray) -> np.ndarray:
    """The likeliest `sizes`. `doubt` is each error's own standard deviation beyond the noise."""
    from scipy.optimize import minimize

    from lumiscout.learning.process_fitting import inverted

    n_conditions = samples.conditions.shape[1]
    usual = np.array([*_USUAL_SIZES, *[_USUAL_EFFECT] * n_conditions])
    widths = np.array([*_PRIOR_WIDTHS, *[_PRIOR_WIDTH_OF_EFFECT] * n_conditions])
    rows = np.random.default_rng(0).permutation(len(errors))[:_MAX_TUNED]
    errors = errors[rows]
    own = np.diag(doubt[rows] ** 2 + _JITTER)
    terms = _terms(samples[rows], samples[rows])
    terms[NOISE] = np.eye(len(rows))

    def loss(moves: np.ndarray) -> tuple[float, np.ndarray]:
        sizes = usual * np.exp(widths * moves)
        inverse, half_log = inverted(_covariance(sizes, terms) + own)
        dual = inverse @ errors
        slope = inverse - np.outer(dual, dual)
        gradient = widths * sizes**2 * [np.sum(slope * term) for term in terms]
        return (errors @ dual + moves @ moves) / 2 + half_log, gradient + moves

    bounds = [(-_MAX_MOVE, _MAX_MOVE)] * len(usual)
    # Errors that agree may be chance or an offset, and each reading is a minimum of its own.
    as_offset = usual.copy()
    if len(errors) > 1:
        as_offset[HOSTS] = errors.std() + _JITTER
        as_offset[OFFSET] = abs(errors.mean()) + _JITTER
    starts = np.clip(np.log([usual, as_offset] / usual) / widths, -_MAX_MOVE, _MAX_MOVE)
    by_chance, by_offset = (minimize(loss, start, jac=True, bounds=bounds) for start in starts)
    best = by_offset if by_offset.fun < by_chance.fun - np.log(_ODDS_FOR_AN_OFFSET) else by_chance
    return usual * np.exp(widths * best.x)


@dataclass(frozen=True, eq=False)
class Correction:
    """The process, fitted on the `errors` at some `samples`, with the `sizes` from `tuned_sizes`."""

    samples: Samples
    errors: np.ndarray
    doubt: np.ndarray
    sizes: np.ndarray

    @cached_property
    def _own_terms(self) -> list[np.ndarray | float]:
        return _terms(self.samples, self.samples)

    def _inverse(self, sizes: np.ndarray) -> np.ndarray:
        noise = sizes[NOISE] ** 2 + self.doubt**2 + _JITTER
        return np.linalg.inv(_covariance(sizes, self._own_terms) + np.diag(noise))

    @cached_property
    def _dual(self) -> np.ndarray:
        return self._inverse(self.sizes) @ self.errors

    @cached_property
    def _for_intervals(self) -> tuple[np.ndarray, np.ndarray]:
        """The sizes for intervals, and their inverse. A few easy hosts do not show that all others are."""
        sizes = self.sizes.copy()
        sizes[HOSTS] = max(sizes[HOSTS], _USUAL_SIZES[HOSTS])
        return sizes, self._inverse(sizes)

    @property
    def offset(self) -> float:
        """The error that all samples are found to share."""
        return float(self.sizes[OFFSET] ** 2 * self._dual.sum())

    def effect(self, new: Samples) -> np.ndarray:
        """The part of the expected error that the conditions cause."""
        sizes = np.zeros(len(self.sizes))
        sizes[CONDITIONS] = self.sizes[CONDITIONS]
        return _covariance(sizes, _terms(new, self.samples)) @ self._dual

    def predict(self, new: Samples) -> tuple[np.ndarray, np.ndarray]:
        """The error to expect of each new sample, and the standard deviation about that."""
        terms = _terms(new, self.samples)
        sizes, inverse = self._for_intervals
        shared = _covariance(sizes, terms)
        by_conditions = _effect(new.conditions, new.conditions) @ sizes[CONDITIONS] ** 2 * (1 + _OWN_BEND)
        before = (sizes[HOSTS] * new.size) ** 2 + sizes[OFFSET] ** 2 + by_conditions
        left = np.maximum(before - np.einsum("ij,ij->i", shared @ inverse, shared), 0)
        return _covariance(self.sizes, terms) @ self._dual, np.sqrt(left + sizes[NOISE] ** 2)

    def left(self, some: Samples, others: Samples) -> np.ndarray:
        """The covariance that remains between new samples, without the noise."""
        sizes, inverse = self._for_intervals
        first, second = (_covariance(sizes, _terms(new, self.samples)) for new in (some, others))
        return _covariance(sizes, _terms(some, others)) - first @ inverse @ second.T
