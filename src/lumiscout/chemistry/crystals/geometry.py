"""The axes of a unit cell, and the search for neighbours among its periodic images."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import spglib
from scipy.spatial import KDTree

_ROUNDING = 1e-8
"""Å. A point this far outside a sphere still counts as inside."""
_OBLIQUE = 0.5
"""A cell is oblique if its volume is below this share of the product of its three lengths."""


@dataclass(frozen=True, eq=False)
class CellAxes:
    """The three edges of a unit cell, in Å, as the rows of `matrix`."""

    matrix: np.ndarray

    @classmethod
    def from_parameters(cls, lengths: list[float], angles: list[float]) -> "CellAxes":
        """Build the axes from a, b, c and from α, β, γ in degrees, with c along z and a in the xz plane."""
        a, b, c = lengths
        cos_alpha, cos_beta, cos_gamma = np.cos(np.radians(angles))
        sin_alpha, sin_beta, _ = np.sin(np.radians(angles))
        # γ* is the angle between the first two axes of the reciprocal cell.
        cos_gamma_star = (cos_alpha * cos_beta - cos_gamma) / (sin_alpha * sin_beta)
        gamma_star = np.arccos(np.clip(cos_gamma_star, -1, 1))
        first = [a * sin_beta, 0.0, a * cos_beta]
        second = [-b * sin_alpha * np.cos(gamma_star), b * sin_alpha * np.sin(gamma_star), b * cos_alpha]
        third = [0.0, 0.0, c]
        return cls(np.array([first, second, third]))

    @cached_property
    def volume(self) -> float:
        first, second, third = self.matrix
        return float(abs(np.cross(first, second) @ third))

    @property
    def lengths(self) -> np.ndarray:
        return np.linalg.norm(self.matrix, axis=1)

    @property
    def metric(self) -> np.ndarray:
        """The scalar products of the axes with one another."""
        return self.matrix @ self.matrix.T

    @cached_property
    def inverse(self) -> np.ndarray:
        """The matrix that turns Cartesian coordinates into fractional ones."""
        return np.linalg.inv(self.matrix)

    @property
    def thicknesses(self) -> np.ndarray:
        """The distance between each pair of opposite faces."""
        return 1 / np.linalg.norm(self.inverse, axis=0)

    def upright(self) -> "CellAxes":
        """Give axes of the same lattice that are close to right angles, so that a sphere meets few cells."""
        if self.volume > _OBLIQUE * self.lengths.prod():
            return self
        try:
            reduced = spglib.delaunay_reduce(self.matrix)
        except spglib.SpglibError:
            return self
        return self if reduced is None else CellAxes(reduced)


class NeighbourPairs(NamedTuple):
    """One entry for each pair: the index of its centre, that of its point, and the vector between them."""

    centre: np.ndarray
    point: np.ndarray
    vector: np.ndarray


def _images_near_cell(fractions: np.ndarray, margins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Repeat points along each axis, as far as `margins` beyond the cell's faces.

    All coordinates are fractional. The result is each image's position, and the index of its point.
    """
    point = np.arange(len(fractions))
    for axis, margin in enumerate(margins):
        reach = np.ceil(margin)
        shifted = fractions[:, axis, None] + np.arange(-reach, reach + 1)
        rows, shifts = np.nonzero((shifted >= -margin) & (shifted <= 1 + margin))
        fractions = fractions[rows]
        fractions[:, axis] = shifted[rows, shifts]
        point = point[rows]
    return fractions, point


def neighbours(axes: CellAxes, points: np.ndarray, centres: np.ndarray, radius: float) -> NeighbourPairs:
    """Find all periodic images of Cartesian `points` within `radius` of each of the `centres`.

    A point that lies on a centre is its neighbour too. The pairs are sorted by centre, then by point.
    """
    axes = axes.upright()
    radius += _ROUNDING
    centres = (centres @ axes.inverse % 1) @ axes.matrix
    fractions, point_of_image = _images_near_cell(points @ axes.inverse % 1, radius / axes.thicknesses)
    images = fractions @ axes.matrix
    tree = KDTree(images, balanced_tree=False)
    pairs = KDTree(centres).sparse_distance_matrix(tree, radius, output_type="ndarray")
    order = np.lexsort([pairs["j"], pairs["i"]])
    centre = pairs["i"][order]
    image = pairs["j"][order]
    return NeighbourPairs(centre, point_of_image[image], images[image] - centres[centre])
