from dataclasses import dataclass

import pandas as pd

import lumiscout
from lumiscout.io.files import read_bytes, source_name
from stock.command import MASS


@dataclass
class Stock:
    table: pd.DataFrame
    remarks: list[str]


def stock(phosphors, *, mass=MASS.default, packed=False, labels=(), evidence="all", progress=None):
    """The volume that some mass of each phosphor takes."""
    rows = lumiscout.predict(phosphors, evidence=evidence)
    volume = MASS.clean(mass) / rows.density_g_cm3 * (1 if packed else 2)
    table = rows[["host", "notation", "error"]].assign(volume_cm3=volume)
    return Stock(table, [f"{source_name(file)} has {len(read_bytes(file, 1))} bytes." for file in labels])
