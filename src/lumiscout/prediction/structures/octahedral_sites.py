"""`predict --sites` for a d³ ion: every cation site of a structure, with the share that it would hold."""

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.chemistry.crystals.sites import site_rows
from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.chemistry.lattice.choice import LEAST_OCTAHEDRAL_SCORE
from lumiscout.datasets.computed import cation_radii


def octahedral_sites(crystal: Crystal, activator: Activator) -> pd.DataFrame:
    """Return the sites, with a `site_weight` by the same fit that chooses the activator's site."""
    sites = pd.DataFrame(site_rows(crystal, framework=True))
    if sites.empty:
        return sites
    radii = cation_radii(sites)
    charges = sites.charge.to_numpy()
    can_hold = activator.dopant.octahedral_fit(radii, charges) >= LEAST_OCTAHEDRAL_SCORE
    weight = ((sites.coordination == 6) & can_hold) * activator.dopant.fit(radii, charges)
    weight *= np.sqrt(sites.site_share)
    return sites.assign(site_weight=weight / (weight.sum() or 1))
