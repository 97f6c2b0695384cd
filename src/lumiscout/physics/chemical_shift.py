"""Dorenbos's chemical shift model. Energies are in eV, and binding energies are against vacuum."""

from typing import Any

import numpy as np

CE3_FREE_5D1 = 6.12
"""The 4f→5d1 energy of free Ce3+; the redshift D is measured from it."""
HC_EV_NM = 1239.841984
"""Photon energy in eV times wavelength in nm."""


def u_from_centroid_shift(centroid_shift: Any) -> Any:
    """U = 5.44 + 2.834 exp(−εc / 2.2), with εc the Ce3+ centroid shift."""
    return 5.44 + 2.834 * np.exp(-centroid_shift / 2.2)
