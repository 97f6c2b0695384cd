"""What a set of ligands does to a d shell. All results are the same however the site is turned."""

import numpy as np
from numpy.polynomial.legendre import Legendre

REFERENCE_BOND = 2.4
"""Å. One ligand at this distance has strength 1."""


def _d_orbitals() -> np.ndarray:
    """The five real d orbitals as orthonormal, traceless matrices Q: each is n·Q·n along a direction n."""
    orbitals = np.zeros((5, 3, 3))
    for orbital, (i, j) in enumerate([(0, 1), (1, 2), (0, 2)]):
        orbitals[orbital, i, j] = orbitals[orbital, j, i] = 1
    orbitals[3] = np.diag([1, -1, 0])
    orbitals[4] = np.diag([-1, -1, 2])
    return orbitals / np.linalg.norm(orbitals, axis=(1, 2), keepdims=True)


_ORBITALS = _d_orbitals()
_LEGENDRE = {rank: Legendre.basis(rank) for rank in (2, 4)}


def ligand_field(directions: np.ndarray, lengths: np.ndarray, weights: np.ndarray) -> dict[str, float]:
    """Field strengths and d levels from unit vectors (ligands, 3), bond lengths in Å, and weights.

    With a_i = w_i (2.4 Å / R_i)^(k+1), `field_rank{k}` is sqrt(Σ_ij a_i a_j P_k(cos θ_ij)).
    `d_lowest_rank4` is the depth of the lowest d level below the centroid in the rank-4 field of point
    charges. `d_lowest` and `d_span` are that depth and the total splitting for σ overlap that falls as R^-5.
    """
    cosines = directions @ directions.T
    result = {}
    for rank, polynomial in _LEGENDRE.items():
        strengths = weights * (REFERENCE_BOND / lengths) ** (rank + 1)
        result[f"field_rank{rank}"] = float(np.sqrt(max(strengths @ polynomial(cosines) @ strengths, 0)))
    pulled = np.einsum("mab,ib->ima", _ORBITALS, directions)
    along = np.einsum("ima,ia->im", pulled, directions)
    sigma = 1.5 * np.einsum("i,im,in->mn", strengths, along, along)
    pi = 2 * np.einsum("i,ima,ina->mn", strengths, pulled, pulled) - 4 / 3 * sigma
    delta = strengths.sum() * np.eye(5) - sigma - pi
    overlap, charges = np.linalg.eigvalsh([sigma, (6 * sigma - 4 * pi + delta) / 21])
    return result | {
        "d_lowest_rank4": float(-charges[0]),
        "d_lowest": float(overlap.mean() - overlap[0]),
        "d_span": float(overlap[-1] - overlap[0]),
    }
