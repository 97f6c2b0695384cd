"""The known crystals: prototypes for new hosts, and the phases that compete with them."""

from functools import lru_cache

import numpy as np
import pandas as pd

from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.datasets.materials import load_known_cod, load_mp_formation, load_mp_known
from lumiscout.datasets.on_record import cached_table, data_state
from lumiscout.datasets.registry import is_fetched

CRYSTALS = {"mp-known": load_mp_known, "known-cod": load_known_cod}
FORMATION = "mp-formation"


def crystal_table(name: str) -> pd.DataFrame:
    """`host`, `key` and `imbalance` of one of the `CRYSTALS`, from the cache."""
    columns = ["host", "key", "imbalance"]
    return cached_table(f"hosts-of-{name}", data_state([name]), lambda: CRYSTALS[name]().frame[columns])


def _crystals() -> pd.DataFrame:
    frames = [crystal_table(name) for name in CRYSTALS if is_fetched(name)]
    if not frames:
        return pd.DataFrame({"host": np.empty(0, object), "key": np.empty(0, np.uint64)})
    frame = pd.concat(frames).drop_duplicates("key")
    return frame.loc[frame.imbalance < NEUTRAL, ["host", "key"]].reset_index(drop=True)


@lru_cache(maxsize=1)
def _cached_crystals(state: tuple[str, ...]) -> pd.DataFrame:
    return cached_table("crystals", state, _crystals)


def known_crystals() -> pd.DataFrame:
    """`host` and `key` of the neutral ionic crystals that are fetched, if any. Do not modify it."""
    return _cached_crystals(data_state(CRYSTALS))


@lru_cache(maxsize=1)
def _cached_energies(state: tuple[str, ...]) -> pd.DataFrame:
    return cached_table(
        "formation", state, lambda: load_mp_formation().frame[["host", "key", "formation_ev"]]
    )


def formation_energies() -> pd.DataFrame:
    """`host`, `key` and `formation_ev` of every composition in mp-formation. Do not modify it."""
    return _cached_energies(data_state([FORMATION]))
