"""How far a user's measurements reach along a series."""

from collections.abc import Iterable

import numpy as np

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.solutions import Neighbourhood
from lumiscout.chemistry.ions import Ions
from lumiscout.datasets.atlas.evidence import Reach
from lumiscout.planning.series.members import Members


def _distances(fractions: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = np.square(fractions).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.sqrt(np.maximum(squares - 2 * fractions @ others.T, 0))


class _AlongSeries(Neighbourhood):
    """The known compounds in the rows `own` have a closeness of at least 1 − distance / `length`."""

    def __init__(self, known: Ions, own: np.ndarray, length: float) -> None:
        super().__init__(known)
        self._own = own
        self._length = length

    def pairs(self, hosts: Ions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        host, known, closeness = super().pairs(hosts)
        others = ~np.isin(known, self._own)
        apart = _distances(hosts.compositions.dense(), self.known.compositions[self._own].dense())
        along = 1 - apart / self._length
        np.maximum.at(along, (host[~others], self._own.searchsorted(known[~others])), closeness[~others])
        own_host, own = np.nonzero(along > 0)
        host = np.concatenate([host[others], own_host])
        known = np.concatenate([known[others], self._own[own]])
        closeness = np.concatenate([closeness[others], along[own_host, own]])
        order = np.argsort(host, kind="stable")
        return host[order], known[order], closeness[order]


def reach_along(members: Members, hosts: Iterable[str]) -> Reach:
    """Let these members, which the user measured, draw the whole series.

    A host on record reaches only as far as like ions replace each other. But whoever sweeps a series and
    measures its members says that they belong together, whatever the ions.
    """
    own = to_compositions(hosts).keys()
    fractions = members.hosts.compositions.dense()
    farthest = fractions[_distances(fractions[:1], fractions).argmax()]
    length = float(_distances(farthest[None], fractions).max())
    return lambda known, keys: _AlongSeries(known, np.flatnonzero(np.isin(keys, own)), length)
