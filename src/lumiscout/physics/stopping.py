"""How a host stops X-rays and gamma rays. Cross-sections are Elam's, from xraydb."""

import json
from functools import lru_cache
from importlib.resources import files

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import N_ELEMENTS, element_property
from lumiscout.errors import UsageError

DEFAULT_KEV = 511.0
RANGE_KEV = (1, 800)
_LAST_TABULATED = 98


def check_energy(energy_kev: float) -> None:
    if not RANGE_KEV[0] <= energy_kev <= RANGE_KEV[1]:
        raise UsageError(
            f"the photon energy is in keV, and the cross-section tables run from {RANGE_KEV[0]} to "
            f"{RANGE_KEV[1]} keV: {energy_kev:g} is outside them"
        )


def look_up_cross_sections(energy_kev: float) -> np.ndarray:
    """Total and photoelectric mass attenuation in cm²/g by atomic number, shape (2, 104)."""
    import xraydb

    table = np.full((2, N_ELEMENTS), np.nan)
    table[:, 0] = 0
    for z in range(1, _LAST_TABULATED + 1):
        table[:, z] = [xraydb.mu_elam(z, 1000.0 * energy_kev, kind) for kind in ("total", "photo")]
    return table


@lru_cache(maxsize=32)
def _cross_sections(energy_kev: float) -> np.ndarray:
    if energy_kev != DEFAULT_KEV:
        return look_up_cross_sections(energy_kev)
    content = json.loads(files(__package__).joinpath("stopping.json").read_bytes())
    return np.array([content["total"], content["photo"]], dtype=float)


def _mass_fractions(compositions: Compositions) -> np.ndarray:
    return compositions.fractions * element_property("mass")[compositions.z] / compositions.mean_mass[:, None]


def effective_z(compositions: Compositions) -> np.ndarray:
    """(Σ w Z⁴)^¼ over mass fractions w, as scintillator tables have it."""
    return (_mass_fractions(compositions) * compositions.z**4).sum(axis=1) ** 0.25


def attenuation(compositions: Compositions, energy_kev: float) -> tuple[np.ndarray, np.ndarray]:
    """The mass attenuation coefficient in cm²/g (with coherent scattering), and its photoelectric share."""
    total, photo = (_cross_sections(energy_kev)[:, compositions.z] * _mass_fractions(compositions)).sum(
        axis=2
    )
    return total, photo / total
