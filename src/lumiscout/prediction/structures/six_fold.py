"""Which cations have six ligands: from a structure where there is one, and otherwise by the network."""

import numpy as np

from lumiscout.activators.activator import SixFold
from lumiscout.chemistry.elements import NUMBER
from lumiscout.inputs.given import Given
from lumiscout.prediction.features import Features

LIGANDS = 6


def six_fold(features: Features, given: Given) -> SixFold:
    share = features.six_fold.copy()
    names = np.full(features.ions.z.shape, "", object)
    for row, crystal in enumerate(given.crystals):
        if crystal is None:
            continue
        from lumiscout.chemistry.crystals.sites import site_rows

        sites = site_rows(crystal, framework=True)
        for slot, z in enumerate(features.ions.z[row].tolist()):
            own = [(site, _atoms(site, z)) for site in sites]
            six = [(site, atoms) for site, atoms in own if atoms and site["coordination"] == LIGANDS]
            share[row, slot] = sum(atoms for _, atoms in six) / (sum(atoms for _, atoms in own) or 1)
            if six:
                site = max(six, key=lambda pair: pair[1])[0]
                names[row, slot] = f"{site['site']} ({site['ligands']})"
    return SixFold(share, names)


def _atoms(site: dict, z: int) -> float:
    """How many atoms of an element the cell has on a site."""
    return site["multiplicity"] * sum(
        share for symbol, share in site["shares"].items() if NUMBER[symbol] == z
    )
