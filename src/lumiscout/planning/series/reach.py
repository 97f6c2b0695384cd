"""How far a user's measurements reach along a series."""

from collections.abc import Iterable

import numpy as np

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.closeness import Neighbourhood
from lumiscout.chemistry.ions import Ions
from lumiscout.datasets.atlas.evidence import Reach
from lumiscout.planning.series.members import Members

_OFF_THE_SERIES = 3e-3
"""A host whose atomic fractions differ this much from the series is no member of it."""
_ROUNDING = 1e-4


def _distances(fractions: np.ndarray, others: np.ndarray) -> np.ndarray:
    squares = np.square(fractions).sum(axis=1)[:, None] + np.square(others).sum(axis=1)
    return np.sqrt(np.maximum(squares - 2 * fractions @ others.T, 0))


class _AlongSeries(Neighbourhood):
    """The compounds in the rows `own` have a closeness of at least 1 − distance / `length` to a member.

    The rows of `span` are orthonormal, and the atomic fractions of every member are a sum of them.
    """

    def __init__(self, known: Ions, own: np.ndarray, length: float, span: np.ndarray) -> None:
        super().__init__(known)
        self._own = own
        self._length = length
        self._span = span

    def pairs(self, hosts: Ions) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        host, known, closeness = super().pairs(hosts)
        others = ~np.isin(known, self._own)
        fractions = hosts.compositions.dense()
        apart = _distances(fractions, self.known.compositions[self._own].dense())
        off_the_series = np.abs(fractions - fractions @ self._span.T @ self._span).max(axis=1)
        along = np.where(off_the_series[:, None] < _OFF_THE_SERIES, 1 - apart / self._length, 0)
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
    _, sizes, directions = np.linalg.svd(fractions, full_matrices=False)
    span = directions[sizes > _ROUNDING * sizes[0]]
    return lambda known, keys: _AlongSeries(known, np.flatnonzero(np.isin(keys, own)), length, span)
