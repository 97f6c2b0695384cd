"""The computed properties that the network learns, as arrays."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.features import cation_inputs, descriptors, network_inputs
from lumiscout.chemistry.crystals.sites import MIN_RADIUS
from lumiscout.chemistry.elements import NUMBER, element_mask
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.datasets.computed import by_cation, load_computed
from lumiscout.learning.network import Lessons, Syllabus
from lumiscout.prediction.features import BULK, SITE_CHEMISTRY, SITE_GEOMETRY, log_volume_of

SOURCES = ("mp-gaps", "mp-hull", "mp-known", "mp-shear", "mp-bulk", "mp-formation", "permittivity")
_SHOWN = ("pbe_gap_ev", "log_volume")
_OTHERS_WEIGHT = 0.5
_HYPOTHETICAL_WEIGHT = 0.6
_SMALL_CATION_WEIGHT = 0.3
_4F_IN_THE_GAP = "Ce Eu Gd Yb"


def computed_table(crystals: pd.DataFrame) -> tuple[pd.DataFrame, Ions]:
    """A row for each compound, with `BULK` and the id of its `crystal`, where those are known."""
    by_material = crystals.set_index("material_id")[["density_g_cm3"]]
    table = load_computed(by_material.assign(crystal=by_material.index))
    ions = balance(to_compositions(table.host))
    keep = table.known.to_numpy() | ~ions.get("open_d").any(axis=1)
    table = table[keep].reset_index(drop=True)
    ions = ions[keep]
    table["log_volume"] = log_volume_of(ions, table.density_g_cm3.to_numpy())
    table.loc[ions.compositions.contains(element_mask(_4F_IN_THE_GAP)), "pbe_gap_ev"] = np.nan
    return table, ions


def syllabus_of(table: pd.DataFrame, ions: Ions, sites: pd.DataFrame) -> Syllabus:
    by_target = np.where(np.isin(BULK, _SHOWN), 1, _OTHERS_WEIGHT)
    hosts = Lessons(
        table[list(BULK)].to_numpy(), np.outer(np.where(table.known, 1, _HYPOTHETICAL_WEIGHT), by_target)
    )

    rows = table[["crystal"]].dropna().reset_index(names="row")
    own = by_cation(sites).merge(rows, left_on="material_id", right_on="crystal")
    row = own.row.to_numpy()
    slot = (ions.z[row] == own.cation.map(NUMBER).to_numpy()[:, None]).argmax(axis=1)
    site_of = np.full(ions.z.shape, -1)
    site_of[row, slot] = np.arange(len(own))
    Y = own[[*SITE_CHEMISTRY, *SITE_GEOMETRY]].to_numpy(float)
    by_size = np.where(ions.get("radius")[row, slot] > MIN_RADIUS, 1, _SMALL_CATION_WEIGHT)
    cations = cation_inputs()[ions.species[row, slot]]
    weights = np.outer(by_size, np.ones(Y.shape[1]))
    return Syllabus(network_inputs(ions, descriptors(ions)), hosts, cations, Lessons(Y, weights), site_of)
