"""Photon energies and wavelengths, which are never confused."""

import numpy as np
from numpy.typing import ArrayLike

from lumiscout.errors import InputError
from lumiscout.physics.chemical_shift import HC_EV_NM

MAX_EV = 20
MIN_NM = HC_EV_NM / MAX_EV
"""No energy in a phosphor is above 20 eV, so a larger bare number can only be a wavelength."""
_TO_EV = {"ev": 1.0, "mev": 1e-3, "cm-1": HC_EV_NM * 1e-7, "cm^-1": HC_EV_NM * 1e-7, "1/cm": HC_EV_NM * 1e-7}
_TO_NM = {"nm": 1.0, "um": 1e3, "μm": 1e3}


def photon_unit(values: ArrayLike, stated: str | None) -> str:
    """The stated unit in lower case or, with none, the only one that fits the typical value."""
    if stated is None:
        return "nm" if np.nanmedian(np.abs(values)) >= MIN_NM else "ev"
    if stated.lower() not in _TO_EV | _TO_NM:
        raise InputError(f"{stated!r} is no unit of photon energy: use eV or nm")
    return stated.lower()


def convert_photon(values: ArrayLike, unit: str, to: str) -> np.ndarray:
    """Values in a unit that `photon_unit` gave, as "ev" or "nm"."""
    scaled = np.asarray(values, dtype=float) * (_TO_NM.get(unit) or _TO_EV[unit])
    if (unit in _TO_NM) == (to.lower() == "nm"):
        return scaled
    with np.errstate(divide="ignore"):
        return HC_EV_NM / scaled
