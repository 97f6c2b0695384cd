"""Solid solutions: their end members and their skeleton.

Ions that replace each other, such as Ca2+, Sr2+ and Ba2+, have one *role*. A compound with one ion in each
role is an *end member*, and the composition by role is a host's *skeleton*.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.continuous.rows import distinct_rows, matching_positions
from lumiscout.chemistry.continuous.tables import normalised, onset, roles
from lumiscout.chemistry.ions import Ions

MINOR = 0.01
"""An ion with less than this share counts for less."""
_ANION_WEIGHT = 0.7
_ROUNDING = 1e-9
_DECIMALS = 12  # fractions that agree to so many are the same


@dataclass(frozen=True, eq=False)
class EndMembers:
    """Some hosts as mixtures of end members. `ions` has each distinct member once.

    The other arrays have an entry for each member of each host, in the order of the hosts.
    """

    ions: Ions
    host: np.ndarray
    member: np.ndarray
    """The row in `ions`."""
    weights: np.ndarray
    """The member's share of the host."""

    def take(self, hosts: np.ndarray) -> "EndMembers":
        """Return the mixtures of some of the hosts, of the same members."""
        host, entry = matching_positions(hosts, self.host)
        return EndMembers(self.ions, host, self.member[entry], self.weights[entry])

    def mixed(self, values: np.ndarray) -> np.ndarray:
        """Return each host's weighted mean of its members' values, from (members, …) to (hosts, …)."""
        if len(self._entries_by_rank) < 2:
            return values[self.member]
        weights = self.weights[:, None].astype(values.dtype)
        first, *later = self._entries_by_rank
        means = values[self.member[first]] * weights[first]
        for entries in later:
            means[self.host[entries]] += values[self.member[entries]] * weights[entries]
        return means

    @cached_property
    def _entries_by_rank(self) -> list[np.ndarray]:
        """The entries of each host's first member, those of the second ones, and so on."""
        rank = np.arange(len(self.host)) - np.searchsorted(self.host, self.host)
        return [np.flatnonzero(rank == place) for place in range(rank.max(initial=0) + 1)]


def as_lattice(ions: Ions) -> Ions:
    """Fade out traces, which do not shape a lattice, and keep as many anions as the cations then need."""
    shares = normalised(ions.cations) + normalised(ions.anions)
    amounts = ions.compositions.amounts * onset(shares, MINOR)
    charge = ions.charges * amounts
    positive = np.maximum(charge, 0).sum(axis=1, keepdims=True)
    negative = np.maximum(-charge, 0).sum(axis=1, keepdims=True)
    amounts *= np.where(charge < 0, positive / np.maximum(negative, _ROUNDING), 1)
    return Ions(Compositions(ions.z, amounts), ions.charges)


def end_members(ions: Ions) -> EndMembers:
    """Split hosts into end members: Sr1.5Ba0.5SiO4 is three parts of Sr2SiO4 and one of Ba2SiO4.

    Each role's ions share out the range from 0 to 1, lightest first, and each stretch between two of all
    those boundaries is a member. So members grow in number with the ions, not with their combinations.
    """
    amounts = ions.compositions.amounts
    role = roles()[ions.species]
    same_role = role[:, :, None] == role[:, None, :]
    is_lighter = ions.z[:, None, :] < ions.z[:, :, None]
    totals = np.einsum("hab,hb->ha", same_role, amounts)
    lighter = np.einsum("hab,hb->ha", same_role & is_lighter, amounts)
    lower = lighter / np.maximum(totals, 1e-300)
    upper = (lighter + amounts) / np.maximum(totals, 1e-300)

    boundaries = np.sort(upper, axis=1)
    stretches = np.diff(boundaries, axis=1, prepend=0)
    host, stretch = np.nonzero(stretches > _ROUNDING)
    weights = stretches[host, stretch]
    middle = (boundaries[host, stretch] - weights / 2)[:, None]
    present = (lower[host] < middle) & (middle < upper[host])
    present &= ions.z[host] > 0

    # Each member's ions move to its first slots, so that equal compounds have equal rows.
    slots = np.argsort(~present, axis=1, kind="stable")[:, : present.sum(axis=1).max(initial=1)]
    present = np.take_along_axis(present, slots, axis=1)
    cells = host[:, None], slots
    members = Ions(
        Compositions(ions.z[cells] * present, totals[cells] * present), ions.charges[cells] * present
    )
    first, member = distinct_rows(np.hstack([members.z, members.charges, members.fractions.round(_DECIMALS)]))
    return EndMembers(as_lattice(members[first]), host=host, member=member, weights=weights)


def sum_by_role(ions: Ions, values: np.ndarray) -> np.ndarray:
    """Add up the slots' values by role, from shape (hosts, slots) to (hosts, roles)."""
    n_roles = roles().max() + 1
    cells = np.arange(len(ions))[:, None] * n_roles + roles()[ions.species]
    return np.bincount(cells.ravel(), values.ravel(), len(ions) * n_roles).reshape(-1, n_roles)


def skeleton(ions: Ions) -> np.ndarray:
    """Return the composition by role, which Sr2SiO4 and Ba2GeO4 share: a stand-in for the structure type."""
    shares = normalised(ions.cations) + _ANION_WEIGHT * normalised(ions.anions)
    return sum_by_role(ions, shares).astype(np.float32)


def like_hosts_order(ions: Ions) -> np.ndarray:
    """Return an order of the hosts by their roles, then by skeleton, and then by their elements."""
    role = roles()[ions.species]
    descending_roles = np.sort(role, axis=1)[:, ::-1]
    is_new_role = np.diff(descending_roles, axis=1, prepend=-1) != 0
    set_of_roles = (2.0**descending_roles * is_new_role * (descending_roles > 0)).sum(axis=1)
    # Any weights with no simple ratios give each skeleton a number of its own.
    skeleton_number = (ions.fractions * np.sqrt(role + np.pi)).sum(axis=1).round(_DECIMALS)
    return np.lexsort((ions.compositions.system_keys(), skeleton_number, set_of_roles))
