"""What known compounds say about the compositions near them, so that no number jumps beside a known host."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lumiscout.activators.quantity import Scale
from lumiscout.physics.estimate import Estimate, Origin

_FAINT = 0.1  # a closeness below this fades out of the mean
_COINCIDENT = 1e-9
_COUPLES_AT_A_TIME = 500_000


def _behind(far: np.ndarray, near: np.ndarray, apart: np.ndarray) -> np.ndarray:
    """From the sides of their triangle: 1 if a compound lies right behind a nearer one, as seen from a host,
    and 0 if it is no farther, or lies to the other side."""
    cosine = (far**2 + near**2 - apart**2) / (2 * far * near + _COINCIDENT**2)
    return np.clip(cosine * (far - near) / (apart + _COINCIDENT), 0, 1)


@dataclass(frozen=True, eq=False)
class Pairs:
    """Hosts of a batch, each with one known compound that it is close to but is not. `host` never falls."""

    n_hosts: int
    host: np.ndarray
    closeness: np.ndarray
    compound: np.ndarray
    distance: np.ndarray
    """From the host to the compound, in atomic fractions."""
    apart: np.ndarray
    """The same from each compound to each other."""

    def summed(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.host, values, self.n_hosts)

    def _couples(self, counts: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
        """In batches, every two pairs of one host that count: the farther, the nearer, and how far apart."""
        rows = np.flatnonzero(counts)
        n_later = np.searchsorted(self.host[rows], self.host[rows], side="right") - np.arange(len(rows)) - 1
        if not n_later.any():
            return
        for part in np.array_split(np.arange(len(rows)), 1 + n_later.sum() // _COUPLES_AT_A_TIME):
            first = np.repeat(part, n_later[part])
            sizes = n_later[part]
            second = first + 1 + np.arange(len(first)) - np.repeat(np.cumsum(sizes) - sizes, sizes)
            one = rows[first]
            other = rows[second]
            far, near = np.where(self.distance[one] > self.distance[other], [one, other], [other, one])
            yield far, near, self.apart[self.compound[far], self.compound[near]]

    def weights(self, counts: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of the pairs that count: each one's share of its host's mean, how far each host is drawn, and
        from 0 to 1 how fully its compounds surround it.

        Shares go by inverse distance, and a compound behind a nearer one has none. So they are linear from
        each known member of a series to the next, and exact at each.
        """
        closeness = self.closeness * counts
        presence = np.minimum(closeness / _FAINT, 1)
        weights = presence / (1 - closeness + _COINCIDENT)
        for far, near, apart in self._couples(counts):
            hidden = _behind(self.distance[far], self.distance[near], apart)
            np.multiply.at(weights, far, 1 - presence[near] * hidden)
        shares = self._normalised(weights)
        return shares, np.minimum(self.summed(closeness), 1), self._surrounded(shares)

    def _surrounded(self, shares: np.ndarray) -> np.ndarray:
        spread = sum(
            np.bincount(self.host[far], shares[far] * shares[near] * apart**2, self.n_hosts)
            for far, near, apart in self._couples(shares > 0)
        )
        off_centre = np.sqrt(np.maximum(self.summed(shares * self.distance**2) - spread, 0))
        return 1 - off_centre / np.maximum(self.summed(shares * self.distance), _COINCIDENT)

    def _normalised(self, weights: np.ndarray) -> np.ndarray:
        return weights / np.maximum(self.summed(weights), _COINCIDENT)[self.host]

    def enclosed(self, shares: np.ndarray, by: np.ndarray) -> np.ndarray:
        """The shares, where the compounds `by` shut out the others as far as a host lies between them.

        A compound that is all but the host itself is never shut out.
        """
        present = np.minimum(self.summed(self.closeness * by), 1) * np.minimum(
            self.summed(shares * by) / _FAINT, 1
        )
        between = present * self._surrounded(self._normalised(shares * by))
        kept = np.maximum(1 - between[self.host], 1 - (1 - self.closeness) / _FAINT)
        return self._normalised(shares * np.where(by, 1, kept))

    def closest(self, counts: np.ndarray) -> np.ndarray:
        """For each host, the greatest closeness among the pairs that count."""
        result = np.zeros(self.n_hosts)
        np.maximum.at(result, self.host, self.closeness * counts)
        return result


@dataclass(frozen=True, eq=False)
class NeighbourCorrection:
    """One quantity of the known compounds near each host, on its learned scale."""

    known: np.ndarray
    """Their mean value, low and high, shape (3, hosts)."""
    expected: np.ndarray | None
    """What the model says of them, if there is one."""
    strength: np.ndarray
    """From 0 to 1: how far the value moves."""
    certainty: np.ndarray
    """From 0 to 1: how far the interval gives way to theirs."""
    surrounded: np.ndarray
    """From 0 to 1: how far they lie on all sides, so that their mean needs no trend from the model."""

    def on(self, estimate: Estimate, scale: Scale, limits: tuple[float, float]) -> Estimate:
        """The estimate, corrected by the model's error on those compounds. Beyond them it keeps its trend."""
        ends = scale.apply(estimate.ends)
        trend = 0 if self.expected is None else (1 - self.surrounded) * (ends[0] - self.expected)
        value = ends[0] + self.strength * (self.known[0] + trend - ends[0])
        offsets = (1 - self.certainty) * (ends - ends[0]) + self.certainty * (self.known - self.known[0])
        return estimate.with_ends(
            np.where(self.strength > 0, np.clip(scale.undo(value + offsets), *limits), estimate.ends)
        )


def correction_of(
    pairs: Pairs, known: Estimate, expected: Estimate | None, scale: Scale
) -> NeighbourCorrection:
    """From the known and the predicted value of each pair's compound."""
    counts = known.origin != Origin.MODEL
    shares, strength, surrounded = pairs.weights(counts)

    def mean(values: np.ndarray) -> np.ndarray:
        return pairs.summed(shares * np.where(counts, scale.apply(values), 0))

    # A chance is drawn straight to the known one, which keeps it between 0 and 1.
    by_model = None if expected is None or scale is Scale.share else mean(expected.value)
    return NeighbourCorrection(
        np.array(list(map(mean, known.ends))), by_model, strength, pairs.closest(counts) ** 2, surrounded
    )
