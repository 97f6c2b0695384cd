"""How a host stops X-rays and gamma rays.

The cross-sections are the cubic splines of Elam, Ravel and Sieber (2002), in the logarithms of energy and of
cross-section. `scripts/make_stopping_table.py` copies them from xraydb.
"""

from functools import lru_cache
from importlib.resources import files

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS, element_property
from lumiscout.errors import UsageError

DEFAULT_KEV = 511.0
RANGE_KEV = (1, 800)
LAST_TABULATED = 98
PROCESSES = ("photo", "coherent", "incoherent")


def check_energy(energy_kev: float) -> None:
    if not RANGE_KEV[0] <= energy_kev <= RANGE_KEV[1]:
        raise UsageError(
            f"the photon energy is in keV, and the cross-section tables run from {RANGE_KEV[0]} to "
            f"{RANGE_KEV[1]} keV: {energy_kev:g} is outside them"
        )


def _spline_values(knots: np.ndarray, x: float) -> np.ndarray:
    """Evaluate each element's spline at x.

    `knots` has the rows x, y and y″, and holds one element after another. Each element's knots begin below x
    and end above it. With a and b the weights of the two knots around x, and h their distance,

        y = a y₀ + b y₁ + ((a³ − a) y₀″ + (b³ − b) y₁″) h² / 6.
    """
    is_below = knots[0] < x
    left = np.flatnonzero(is_below[:-1] & ~is_below[1:])
    x0, y0, curvature0 = knots[:, left]
    x1, y1, curvature1 = knots[:, left + 1]
    h = x1 - x0
    a = (x1 - x) / h
    b = (x - x0) / h
    return a * y0 + b * y1 + ((a**3 - a) * curvature0 + (b**3 - b) * curvature1) * h**2 / 6


@lru_cache(maxsize=32)
def _cross_sections(energy_kev: float) -> np.ndarray:
    """Total and photoelectric mass attenuation in cm²/g by atomic number, shape (2, 104)."""
    log_energy = np.log(1000.0 * energy_kev)
    by_process = {}
    with files(__package__).joinpath("stopping.npz").open("rb") as stream, np.load(stream) as splines:
        for process in PROCESSES:
            by_process[process] = np.exp(_spline_values(splines[process], log_energy))
    table = np.full((2, N_ELEMENTS), np.nan)
    table[:, 0] = 0
    table[0, 1 : LAST_TABULATED + 1] = sum(by_process.values())
    table[1, 1 : LAST_TABULATED + 1] = by_process["photo"]
    return table


def _mass_fractions(compositions: Compositions) -> np.ndarray:
    return compositions.fractions * element_property("mass")[compositions.z] / compositions.mean_mass[:, None]


def effective_z(compositions: Compositions) -> np.ndarray:
    """(Σ w Z⁴)^¼ over mass fractions w, as scintillator tables have it."""
    return (_mass_fractions(compositions) * compositions.z**4).sum(axis=1) ** 0.25


def attenuation(compositions: Compositions, energy_kev: float) -> tuple[np.ndarray, np.ndarray]:
    """The mass attenuation coefficient in cm²/g (with coherent scattering), and its photoelectric share."""
    by_element = _cross_sections(energy_kev)[:, compositions.z]
    total, photo = (by_element * _mass_fractions(compositions)).sum(axis=2)
    return total, photo / total
