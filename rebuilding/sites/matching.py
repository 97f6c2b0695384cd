"""Which site of which known crystal each measurement belongs to."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import SYMBOLS, ionic_radius
from lumiscout.chemistry.ions import balance
from lumiscout.datasets.cleaning import Dataset
from lumiscout.datasets.materials import load_mp_hull


def with_cations(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that give a site's `coordination` and `site_radius`, with the `cation` and `charge` that fit."""
    ions = balance(to_compositions(rows.host))
    found = []
    for z, charges, coordination, radius in zip(
        ions.z, ions.charges, rows.coordination, rows.site_radius, strict=True
    ):
        cations = [
            (SYMBOLS[element], round(charge))
            for element, charge in zip(z, charges, strict=True)
            if charge > 0
        ]
        misfits = [abs(ionic_radius(*cation, coordination) - radius) for cation in cations]
        found.append(cations[int(np.argmin(misfits))])
    return rows.assign(cation=[symbol for symbol, _ in found], charge=[charge for _, charge in found])


def with_crystals(rows: pd.DataFrame, crystals: pd.DataFrame) -> pd.DataFrame:
    """The rows with the `material_id` of their crystal, where there is one.

    The same space group comes first, where the row gives one, and then the most stable polymorph.
    """
    known = Dataset("structures", crystals[crystals.error == ""]).read_hosts("formula", doped=False).frame
    known = known.merge(load_mp_hull().frame, how="left")[
        ["key", "material_id", "space_group", "e_above_hull_ev"]
    ]
    pairs = rows.reindex(columns=["key", "space_group"]).reset_index(names="row").merge(known, on="key")
    pairs["differs"] = pairs.space_group_x.astype(float) != pairs.space_group_y.astype(float)
    best = pairs.sort_values(["differs", "e_above_hull_ev"], kind="stable").drop_duplicates("row")
    return rows.assign(material_id=best.set_index("row").material_id)


def matching_sites(rows: pd.DataFrame, sites: pd.DataFrame) -> pd.DataFrame:
    """By row: the mean descriptors of its crystal's sites with its cation and the nearest coordination."""
    wanted = rows[["material_id", "cation", "coordination"]].dropna().reset_index(names="row")
    pairs = wanted.rename(columns={"coordination": "stated"}).merge(sites, on=["material_id", "cation"])
    gap = (pairs.coordination - pairs.stated).abs()
    return pairs[gap == gap.groupby(pairs.row).transform("min")].groupby("row").mean(numeric_only=True)
