"""Solid solutions: their end members, their skeleton, and how close two compositions are."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.continuous.tables import normalised, onset, roles
from lumiscout.chemistry.ions import Ions

REACH = 0.1
"""Once the kinds of ion have together lost this share to unlike ions, a host is another compound."""
_MINOR = 0.01  # an ion with less than this share counts for less
_ANION_WEIGHT = 0.7
_ROUNDING = 1e-9


def _same_role(first: Ions, second: Ions) -> np.ndarray:
    """Shape (hosts, first's slots, second's slots)."""
    return roles()[first.species][:, :, None] == roles()[second.species][:, None, :]


def _sums(pairs: np.ndarray, values: np.ndarray) -> np.ndarray:
    return np.einsum("hab,hb->ha", pairs, values)


@dataclass(frozen=True, eq=False)
class EndMembers:
    """Hosts as mixtures of compounds that have one ion in each role. `host` is in rising order."""

    ions: Ions
    host: np.ndarray
    weights: np.ndarray

    def mixed(self, values: np.ndarray) -> np.ndarray:
        """From shape (members, columns) to (hosts, columns)."""
        if not len(self.host) or self.host[-1] + 1 == len(values):
            return values
        first = self._ranks[0]
        later = self._ranks[1:]
        result = values[first] * self.weights[first, None].astype(values.dtype)
        for rows in later:
            result[self.host[rows]] += values[rows] * self.weights[rows, None].astype(values.dtype)
        return result

    @cached_property
    def _ranks(self) -> list[np.ndarray]:
        """The rows of each host's first member, of the second ones, and so on."""
        rank = np.arange(len(self.host)) - np.searchsorted(self.host, self.host)
        return [np.flatnonzero(rank == place) for place in range(rank.max() + 1)]


def as_lattice(ions: Ions) -> Ions:
    """With traces faded out, which do not shape a lattice, and as many anions as the cations then need."""
    shares = normalised(ions.cations) + normalised(ions.anions)
    amounts = ions.compositions.amounts * onset(shares, _MINOR)
    charge = ions.charges * amounts
    needed = np.maximum(charge, 0).sum(axis=1) / np.maximum(np.maximum(-charge, 0).sum(axis=1), _ROUNDING)
    return Ions(Compositions(ions.z, amounts * np.where(charge < 0, needed[:, None], 1)), ions.charges)


def end_members(ions: Ions) -> EndMembers:
    """Sr1.5Ba0.5SiO4 is three parts of Sr2SiO4 and one of Ba2SiO4.

    Each role's ions share out the range from 0 to 1, lightest first, and each stretch between two of all
    those boundaries is a member. So members grow in number with the ions, not with their combinations.
    """
    amounts = ions.compositions.amounts
    same = _same_role(ions, ions)
    totals = _sums(same, amounts)
    lighter = _sums(same & (ions.z[:, None, :] < ions.z[:, :, None]), amounts)
    lower, upper = np.array([lighter, lighter + amounts]) / np.maximum(totals, 1e-300)
    boundaries = np.sort(upper, axis=1)
    stretches = np.diff(boundaries, axis=1, prepend=0)
    host, stretch = np.nonzero(stretches > _ROUNDING)
    weights = stretches[host, stretch]
    middle = (boundaries[host, stretch] - weights / 2)[:, None]
    present = (lower[host] < middle) & (middle < upper[host])
    members = Ions(Compositions(ions.z[host] * present, totals[host] * present), ions.charges[host] * present)
    return EndMembers(as_lattice(members), host, weights)


def _by_role(ions: Ions, values: np.ndarray) -> np.ndarray:
    size = roles().max() + 1
    cells = np.arange(len(ions))[:, None] * size + roles()[ions.species]
    return np.bincount(cells.ravel(), values.ravel(), len(ions) * size).reshape(-1, size).astype(np.float32)


def skeleton(ions: Ions) -> np.ndarray:
    """The composition by role, which Sr2SiO4 and Ba2GeO4 share: a stand-in for the structure type."""
    return _by_role(ions, normalised(ions.cations) + _ANION_WEIGHT * normalised(ions.anions))


def closeness(hosts: Ions, others: Ions) -> np.ndarray:
    """Row by row, from 0 to 1: how much of the other compound a host is.

    It falls in proportion as isomorphs come in, so SrBaSiO4 is half Sr2SiO4. Other ions end it at `REACH`.
    """
    own_role = _same_role(others, others)
    amounts = others.fractions
    totals = _sums(own_role, amounts)
    there = _sums(others.species[:, :, None] == hosts.species[:, None, :], hosts.fractions)
    replaced = _sums(own_role, np.maximum(amounts - there, 0))
    lost = totals - _sums(_same_role(others, hosts), hosts.fractions)
    replaced, lost = np.array([replaced, np.maximum(lost, 0)]) / np.maximum(totals, _MINOR)
    # The roles' losses add up, which keeps Sr5(PO4)3Cl apart from Sr3(PO4)2.
    all_lost = (lost * amounts / np.maximum(totals, _ROUNDING)).sum(axis=1)
    return np.maximum(1 - replaced.max(axis=1), 0) * (1 - onset(all_lost, REACH))


class Neighbourhood:
    """Some known compounds, ready to find those that are close to any host."""

    def __init__(self, known: Ions) -> None:
        self.known = known
        self._skeletons = _by_role(known, known.fractions)
        self._squares = np.einsum("kr,kr->k", self._skeletons, self._skeletons)

    def pairs(self, hosts: Ions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The host, the known compound and their `closeness`, wherever that is above 0."""
        own = _by_role(hosts, hosts.fractions)
        # Within reach, at most this share of the atoms has moved from some roles to others.
        furthest = 2 * (REACH * (1 + _MINOR * self.known.z.shape[1])) ** 2
        used = own.any(axis=0)
        overlap = np.column_stack([own[:, used], np.ones(len(own), own.dtype)]) @ np.vstack(
            [self._skeletons.T[used], -self._squares / 2]
        )
        least = (np.einsum("hr,hr->h", own, own) - furthest) / 2
        host, known = np.divmod(np.flatnonzero(overlap > least[:, None]), len(self.known))
        close = closeness(hosts[host], self.known[known])
        near = close > _ROUNDING
        return host[near], known[near], close[near]
