"""How well the sites of a crystal suit Eu2+ or Ce3+."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.descriptors import size_and_charge_fit
from lumiscout.chemistry.elements import ionic_radius

LIKELY_SITE = 0.3
"""A site is likely if its affinity is at least this share of the best one's."""


def cation_radii(sites: pd.DataFrame) -> np.ndarray:
    """The six-fold radius of each site's cation."""
    ions = zip(sites.cation, sites.charge, strict=True)
    return np.array([ionic_radius(symbol, round(charge)) for symbol, charge in ions], dtype=float)


def site_affinity(sites: pd.DataFrame) -> pd.Series:
    """How well each crystal site suits Eu2+ or Ce3+, from 0 to 1."""
    misfit = cation_radii(sites) - (ionic_radius("Eu", 2) + ionic_radius("Ce", 3)) / 2
    return size_and_charge_fit(misfit, ((sites.charge - 2.5).abs() - 0.5).clip(0))
