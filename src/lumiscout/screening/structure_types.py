"""The rough shape of a host, which stands in for its structure type where that is not known."""

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.features import weighted_mean
from lumiscout.chemistry.ions import Ions

LARGE = 0.6
"""Of the anions' radius. A smaller cation sits in a tetrahedron or an octahedron."""


def radius_ratios(ions: Ions) -> np.ndarray:
    """Each slot's radius over the mean radius of the host's anions."""
    radius = ions.get("radius")
    return radius / np.maximum(weighted_mean(radius, ions.anions), 1)[:, None]


def shape_keys(ions: Ions) -> np.ndarray:
    """A key for the ratio of large cations to small ones to anions: 3:5:12 in Y3Al5O12 and Ca3Sc2Si3O12."""
    role = np.select([ions.charges < 0, radius_ratios(ions) < LARGE], [1, 2], 3)
    host, slot = np.nonzero(ions.z)
    return Compositions.from_terms(
        len(ions), host, role[host, slot], ions.compositions.amounts[host, slot]
    ).keys()
