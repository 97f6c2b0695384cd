"""The computed properties that the network learns, as arrays."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.features import cation_inputs, descriptors, network_inputs
from lumiscout.chemistry.crystals.sites import MIN_RADIUS
from lumiscout.chemistry.elements import NUMBER, element_mask
from lumiscout.chemistry.ions import NEUTRAL, Ions, balance
from lumiscout.datasets.computed import cation_radii
from lumiscout.datasets.materials import load_matbench, load_materials, load_permittivity
from lumiscout.prediction.features import BULK, SITE_CHEMISTRY, SITE_GEOMETRY, log_volume_of
from rebuilding.bulk.network import HeadTargets, TrainingSet

SOURCES = ("mp-gaps", "mp-hull", "mp-known", "mp-shear", "mp-bulk", "mp-formation", "permittivity")
_SHOWN = ("pbe_gap_ev", "log_volume")
_OTHERS_WEIGHT = 0.5
_HYPOTHETICAL_WEIGHT = 0.6
_SMALL_CATION_WEIGHT = 0.3
_4F_IN_THE_GAP = "Ce Eu Gd Yb"


def by_cation(sites: pd.DataFrame) -> pd.DataFrame:
    """Per `material_id` and `cation`: its sites' descriptors averaged, and the extremes among them."""
    sites = sites.assign(
        stretch=sites.effective_bond_a - cation_radii(sites),
        log_r6_sum=np.log(sites.r6_sum),
        octahedral=(sites.coordination == 6) * 1.0,
    )
    keys = [sites.material_id, sites.cation]
    weights = sites.site_share / sites.groupby(keys).site_share.transform("sum")
    numbers = sites.select_dtypes("number")
    groups = numbers.groupby(keys)
    parts = [
        numbers.mul(weights, axis=0).groupby(keys).sum(),
        groups.min().add_prefix("min_"),
        groups.max().add_prefix("max_"),
        np.log(groups.size()).rename("log_site_count"),
    ]
    return pd.concat(parts, axis=1).reset_index()


def load_computed(by_material: pd.DataFrame) -> pd.DataFrame:
    """Neutral Materials Project compounds, joined with more columns by `material_id`, and more by formula.

    Of several polymorphs, a known crystal comes before a hypothetical one, and then the most stable.
    """
    materials = load_materials().query(f"imbalance < {NEUTRAL}").join(by_material, on="material_id")
    ranked = materials.sort_values(["known", "e_above_hull_ev"], ascending=[False, True], kind="stable")
    hosts = ranked.groupby("key", as_index=False).first()
    measured = load_permittivity().frame.groupby("key")[["permittivity", "density_g_cm3"]].median()
    extra = measured.reindex(hosts.key).set_axis(hosts.index)
    shear, bulk, formation = (
        load_matbench(name).frame.groupby("key").value for name in ("mp-shear", "mp-bulk", "mp-formation")
    )
    return hosts.assign(
        log_shear_gpa=hosts.key.map(shear.median()),
        log_bulk_gpa=hosts.key.map(bulk.median()),
        formation_ev=hosts.key.map(formation.min()),
        inverse_permittivity=1 / extra.permittivity,
        density_g_cm3=hosts.density_g_cm3.fillna(extra.density_g_cm3),
    )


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


def training_set_of(table: pd.DataFrame, ions: Ions, sites: pd.DataFrame) -> TrainingSet:
    by_target = np.where(np.isin(BULK, _SHOWN), 1, _OTHERS_WEIGHT)
    hosts = HeadTargets(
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
    return TrainingSet(
        network_inputs(ions, descriptors(ions)), hosts, cations, HeadTargets(Y, weights), site_of
    )
