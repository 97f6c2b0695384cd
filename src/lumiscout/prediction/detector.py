"""A host as a radiation detector: its stopping power, its own radioactivity, and whether it stands air."""

from dataclasses import dataclass

import numpy as np

from lumiscout.chemistry.continuous.rows import distinct_rows
from lumiscout.chemistry.ions import Ions
from lumiscout.physics.estimate import Estimate
from lumiscout.physics.handling import ISOTOPES, RADIOACTIVE, moisture_sensitive
from lumiscout.physics.stopping import attenuation, effective_z


@dataclass(frozen=True, eq=False)
class Detector:
    """Arrays over hosts. `density` and `attenuation_length_cm` have shape (3, hosts): value, low and high."""

    density: np.ndarray
    """In g/cm³: the given density where there is one, else the estimate."""
    z_eff: np.ndarray
    energy_kev: float
    attenuation_length_cm: np.ndarray
    photofraction: np.ndarray
    radioactive: np.ndarray
    moisture_sensitive: np.ndarray


def as_detector(ions: Ions, density: Estimate, energy_kev: float) -> Detector:
    """Return the hosts' properties as detectors of photons of one energy."""
    per_mass, photofraction = attenuation(ions.compositions, energy_kev)
    densest_first = np.array([density.value, density.high, density.low])  # which gives the shortest length
    return Detector(
        density=density.ends,
        z_eff=effective_z(ions.compositions),
        energy_kev=energy_kev,
        attenuation_length_cm=1 / (per_mass * densest_first),
        photofraction=photofraction,
        radioactive=ions.compositions.contains(RADIOACTIVE),
        moisture_sensitive=moisture_sensitive(ions),
    )


def _isotopes(ions: Ions) -> np.ndarray:
    """Name the radioactive isotopes of each host, such as "K-40, La-138"."""
    radioactive = np.where(RADIOACTIVE[ions.z], ions.z, 0)
    first, place = distinct_rows(radioactive)
    texts = [", ".join(ISOTOPES[z] for z in row if z) for row in radioactive[first].tolist()]
    return np.array(texts, dtype=object)[place]


def detector_columns(ions: Ions, detector: Detector) -> dict[str, np.ndarray]:
    length, low, high = detector.attenuation_length_cm
    return {
        "z_eff": detector.z_eff,
        "energy_kev": np.full(len(ions), float(detector.energy_kev)),
        "attenuation_length_cm": length,
        "attenuation_length_cm_low": low,
        "attenuation_length_cm_high": high,
        "photofraction": detector.photofraction,
        "radioactive": detector.radioactive,
        "radioactive_isotopes": _isotopes(ions),
        "moisture_sensitive": detector.moisture_sensitive,
    }
