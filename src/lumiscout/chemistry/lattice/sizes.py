"""The measures of size that say whether some ions form a structure type.

A measure is one of `FACTORS`, a mean Shannon radius in Å such as "A8" (of the ions on the A sites, with
eight ligands), a ratio of two radii such as "A8/B6", or a spread such as "B_spread" (the standard
deviation of the radii on the B sites over their mean).
"""

from typing import Protocol

import numpy as np

_OXYGEN_RADIUS = 1.38


class FilledSites(Protocol):
    """Some hosts with their ions on the sites of one type."""

    def radius(self, kind: str, coordination: int) -> np.ndarray:
        """Return each host's mean radius on one kind of site."""

    def spread(self, kind: str) -> np.ndarray:
        """Return the standard deviation of the six-fold radii on one kind of site, over their mean."""


def _tolerance(sites: FilledSites) -> np.ndarray:
    """Goldschmidt's factor of a perovskite."""
    anion = sites.radius("X", 6)
    return (sites.radius("A", 12) + anion) / (np.sqrt(2) * (sites.radius("B", 6) + anion))


def _garnet_factor(sites: FilledSites) -> np.ndarray:
    """The tolerance factor of a garnet, from the bond lengths of its three polyhedra."""
    dodecahedron = sites.radius("A", 8) + _OXYGEN_RADIUS
    octahedron = sites.radius("B", 6) + _OXYGEN_RADIUS
    tetrahedron = sites.radius("T", 4) + _OXYGEN_RADIUS
    return 1.5 * np.sqrt(np.maximum(octahedron**2 - 4 / 9 * dodecahedron**2, 0)) / tetrahedron


def _melilite_factor(sites: FilledSites) -> np.ndarray:
    """The radius of the ions between a melilite's sheets over that of the ions in them."""
    return 3 * sites.radius("A", 8) / (sites.radius("B", 4) + 2 * sites.radius("T", 4))


FACTORS = {"tolerance": _tolerance, "garnet_factor": _garnet_factor, "melilite_factor": _melilite_factor}


def measure_size(measure: str, sites: FilledSites) -> np.ndarray:
    """Return a measure's value for each host."""
    if measure in FACTORS:
        return FACTORS[measure](sites)
    if measure.endswith("_spread"):
        return sites.spread(measure[0])
    if "/" in measure:
        top, bottom = measure.split("/")
        return measure_size(top, sites) / measure_size(bottom, sites)
    return sites.radius(measure[0], int(measure[1:]))
