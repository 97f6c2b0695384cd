"""Find hosts among some known compositions, whatever traces of other ions they have."""

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS
from lumiscout.chemistry.lattice.recognition import TOLERANCE

NOT_KNOWN = -1
_SAME = 0.002
"""Two compositions are one compound if they differ in at most this share of their atoms."""


def _system_keys(compositions: Compositions) -> np.ndarray:
    """A key for each host's set of elements, without its traces."""
    z = compositions.z * (compositions.fractions > TOLERANCE)
    return Compositions(z, compositions.amounts).system_keys()


def _mean_number(compositions: Compositions) -> np.ndarray:
    """The mean atomic number over the highest, which differs by at most `_SAME` within one compound."""
    return (compositions.fractions * compositions.z).sum(axis=1) / N_ELEMENTS


class KnownCompositions:
    """Some compositions, sorted by their elements so that a batch of hosts can be looked up at once."""

    def __init__(self, known: Compositions) -> None:
        keys = _system_keys(known)
        self._order = np.argsort(keys, kind="stable")
        self._keys = keys[self._order]
        self._known = known
        self._mean_numbers = _mean_number(known)

    def rows_of(self, hosts: Compositions) -> np.ndarray:
        """Return the row of the first known composition that each host is, or `NOT_KNOWN`."""
        keys = _system_keys(hosts)
        first = self._keys.searchsorted(keys, "left")
        counts = self._keys.searchsorted(keys, "right") - first
        host = np.repeat(np.arange(len(hosts)), counts)
        place = np.arange(len(host)) - (np.cumsum(counts) - counts)[host]
        known = self._order[first[host] + place]
        is_near = np.abs(_mean_number(hosts)[host] - self._mean_numbers[known]) <= _SAME
        host = host[is_near]
        known = known[is_near]

        same_element = hosts.z[host][:, :, None] == self._known.z[known][:, None, :]
        shared = np.minimum(hosts.fractions[host][:, :, None], self._known.fractions[known][:, None, :])
        is_same = (shared * same_element).sum(axis=(1, 2)) >= 1 - _SAME
        found, first_pair = np.unique(host[is_same], return_index=True)
        rows = np.full(len(hosts), NOT_KNOWN)
        rows[found] = known[is_same][first_pair]
        return rows
