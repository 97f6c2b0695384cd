"""How rigid a lattice is."""

import numpy as np

_KELVIN_SECONDS = 4.799243e-11  # h / k
_PA_PER_GPA = 1e9
_KG_M3_PER_G_CM3 = 1e3
_M3_PER_A3 = 1e-30


def debye_temperature(
    shear_gpa: np.ndarray, bulk_gpa: np.ndarray, density_g_cm3: np.ndarray, volume_a3: np.ndarray
) -> np.ndarray:
    """In K, from the mean speed of sound and the volume per atom."""
    per_gpa = _PA_PER_GPA / (density_g_cm3 * _KG_M3_PER_G_CM3)
    transverse = np.sqrt(shear_gpa * per_gpa)
    longitudinal = np.sqrt((bulk_gpa + 4 * shear_gpa / 3) * per_gpa)
    speed = ((2 / transverse**3 + 1 / longitudinal**3) / 3) ** (-1 / 3)
    return _KELVIN_SECONDS * speed * (3 / (4 * np.pi * volume_a3 * _M3_PER_A3)) ** (1 / 3)
