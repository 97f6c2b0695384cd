"""The levels of a d³ ion in an octahedral field (Tanabe and Sugano, J. Phys. Soc. Jpn. 9, 753, 1954).

Energies count from the ⁴A₂ ground state, in the unit of Dq, B and C.
"""

import numpy as np
from numpy.typing import ArrayLike

PER_CM_NM = 1e7
"""A wavenumber in cm⁻¹ is this over the wavelength in nm."""
BAND_RATIOS = (1.19, 1.7)
"""The ⁴T₁ energy over the ⁴T₂ one, for Dq/B from about 6 down to 0.6."""
_R2 = np.sqrt(2)
_R3 = np.sqrt(3)
_NEWTON_STEPS = 4

# For each doublet: its configurations' number of e electrons, and the upper triangles that B and C multiply.
_DOUBLETS = {
    "2E": (
        (0, 1, 1, 3),
        [[-6, -6 * _R2, -3 * _R2, 0], [8, 10, 2 * _R3], [-1, 2 * _R3], [-8]],
        [[3, 0, 0, 0], [6, 0, _R3], [3, 0], [4]],
    ),
    "2T1": (
        (0, 1, 1, 2, 2),
        [[-6, -3, 3, 0, -2 * _R3], [0, -3, 3, 3 * _R3], [-6, -3, -_R3], [-6, 2 * _R3], [-2]],
        [[3, 0, 0, 0, 0], [3, 0, 0, 0], [3, 0, 0], [3, 0], [3]],
    ),
    "2T2": (
        (0, 1, 1, 2, 2),
        [[0, -3 * _R3, -5 * _R3, 4, 2], [-6, 3, -3 * _R3, -3 * _R3], [4, -_R3, _R3], [6, 10], [-2]],
        [[5, 0, 0, 2, 0], [3, 0, 0, 0], [3, 0, 0], [5, 0], [3]],
    ),
}
_GROUND_B = -15


def _upper(rows: list[list[float]]) -> np.ndarray:
    return np.array([[0] * (len(rows) - len(row)) + row for row in rows])


def doublet(name: str, dq: ArrayLike, b: ArrayLike, c: ArrayLike) -> np.ndarray:
    """The lowest level of "2E", "2T1" or "2T2"."""
    electrons, by_b, by_c = _DOUBLETS[name]
    dq, b, c = (np.asarray(value, float)[..., None, None] for value in (dq, b, c))
    matrix = 10 * dq * np.diag(electrons) + b * _upper(by_b) + c * _upper(by_c)
    return np.linalg.eigvalsh(matrix, UPLO="U")[..., 0] - _GROUND_B * b[..., 0, 0]


def quartets(dq: ArrayLike, b: ArrayLike) -> dict[str, np.ndarray]:
    """The levels "4T2", "4T1" and "4T1(P)", which do not depend on C."""
    dq = np.asarray(dq)
    b = np.asarray(b)
    middle = 15 * dq + 7.5 * b
    half = np.sqrt(100 * dq**2 - 180 * dq * b + 225 * b**2) / 2
    return {"4T2": 10 * dq, "4T1": middle - half, "4T1(P)": middle + half}


def terms(dq: ArrayLike, b: ArrayLike, c: ArrayLike) -> dict[str, np.ndarray]:
    """The levels that a spectrum shows."""
    return quartets(dq, b) | {name: doublet(name, dq, b, c) for name in _DOUBLETS}


def racah_b(t2: np.ndarray, t1: np.ndarray) -> np.ndarray:
    """From the energies of the ⁴T₂ and ⁴T₁ bands."""
    return (2 * t2 - t1) * (t1 - t2) / (27 * t2 - 15 * t1)


def racah_c(dq: np.ndarray, b: np.ndarray, e: np.ndarray) -> np.ndarray:
    """From the energy of ²E, which is nearly 9 B + 3 C."""
    c = (e - 9 * b) / 3
    for _ in range(_NEWTON_STEPS):
        c = c + (e - doublet("2E", dq, b, c)) / 3
    return c
