"""Band edges from a formula: the terms whose weighted sums are the charge-transfer energy and the gap."""

import numpy as np

from lumiscout.chemistry.elements import NUMBER, element_property
from lumiscout.chemistry.features import weighted_mean
from lumiscout.chemistry.ions import Ions

Terms = dict[str, np.ndarray]


def transfer_terms(ions: Ions) -> Terms:
    chi = element_property("electronegativity")[ions.z]
    return {
        "ct": np.ones(len(ions)),
        "ct_anion": np.where(ions.anions > 0, chi, 4).min(axis=1) - 3.44,
        "ct_cations": weighted_mean(chi, ions.cations * ions.charges) - 1.5,
    }


def gap_terms(ions: Ions, pbe_gap: np.ndarray) -> Terms:
    return {
        "gap": np.ones(len(ions)),
        "gap_pbe": pbe_gap,
        "gap_d0": ions.get("d0").max(axis=1),
        "gap_la": (ions.z == NUMBER["La"]).any(axis=1) * 1.0,
    }
