"""Pairs of hosts that differ only in Ca, Sr or Ba: evidence that needs no model."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import NUMBER

REFERENCE = "Sr"
REPLACEMENTS = ("Ca", "Ba")


def alkaline_earth_pairs(hosts: pd.DataFrame, compositions: Compositions) -> pd.DataFrame:
    """Each host against the one that has Sr in place of all its Ca or Ba.

    `hosts` has the columns host and value, with each composition once. The result has element, host,
    sr_host, value, sr_value and shift.
    """
    z = compositions.z
    keys = pd.Index(compositions.keys())
    names = hosts.host.to_numpy()
    values = hosts.value.to_numpy()
    tables = []
    for element in REPLACEMENTS:
        site = z == NUMBER[element]
        partner = keys.get_indexer(
            Compositions(np.where(site, NUMBER[REFERENCE], z), compositions.amounts).keys()
        )
        paired = (partner >= 0) & site.any(axis=1) & ~(z == NUMBER[REFERENCE]).any(axis=1)
        partner = partner[paired]
        columns = {"host": names[paired], "sr_host": names[partner], "value": values[paired]}
        tables.append(pd.DataFrame({"element": element, **columns, "sr_value": values[partner]}))
    pairs = pd.concat(tables, ignore_index=True)
    return pairs.assign(shift=pairs.value - pairs.sr_value)
