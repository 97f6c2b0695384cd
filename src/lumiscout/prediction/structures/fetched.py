"""The crystals of `lumiscout data fetch structures`, looked up by composition.

Working out a crystal's sites takes milliseconds. So it is done only for the hosts that are asked about,
and kept in the cache folder.
"""

import contextlib
import json
import re
import zlib
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from lumiscout import __version__
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.crystals.structures import read_crystal
from lumiscout.datasets.cleaning import Dataset
from lumiscout.datasets.materials import load_mp_hull
from lumiscout.datasets.on_record import cached_table, data_state
from lumiscout.datasets.registry import cache_folder, is_fetched
from lumiscout.datasets.structures import archive_path, read_archive
from lumiscout.errors import InputError
from lumiscout.io.files import Upload, write_bytes
from lumiscout.prediction.structures.known_compositions import NOT_KNOWN, KnownCompositions

_HULL = "mp-hull"
_MAX_ABOVE_HULL_EV = 0.05
"""Per atom. A crystal of higher energy is likely a high-pressure form, which a furnace does not give."""
_FORMULA = re.compile(rb"_chemical_formula_sum\s+'?([^'\r\n]*)")
_SITE_FIELDS = ("site", "ligands", "coordination", "multiplicity", "shares")


@dataclass(frozen=True)
class FetchedCrystal:
    """`sites` has the fields of `site_rows` that say which cations have which coordination."""

    space_group: int
    sites: list[dict[str, Any]]


def _build_index() -> pd.DataFrame:
    """The `host`, `material_id` and compressed `cif` of each composition's most stable crystal."""
    rows = []
    for material_id, cif in read_archive(archive_path()):
        if formula := _FORMULA.search(cif):
            rows.append((formula[1].decode().replace(" ", ""), material_id, zlib.compress(cif)))
    listed = pd.DataFrame(rows, columns=["formula", "material_id", "cif"], dtype=object)
    frame = Dataset("structures", listed).read_hosts("formula", doped=False).frame
    energies = pd.Series(np.nan, frame.index)
    if is_fetched(_HULL):
        hull = load_mp_hull().frame.drop_duplicates("material_id").set_index("material_id")
        energies = frame.material_id.map(hull.e_above_hull_ev)
    frame = frame.assign(energy=energies)
    # With no energy to choose by, none of several polymorphs can stand for the formula.
    frame = frame[
        (frame.energy <= _MAX_ABOVE_HULL_EV) | (frame.energy.isna() & ~frame.key.duplicated(keep=False))
    ]
    return frame.sort_values(["energy", "material_id"]).drop_duplicates("key")[["host", "material_id", "cif"]]


@lru_cache(maxsize=1)
def _index(state: tuple[str, ...]) -> tuple[pd.DataFrame, KnownCompositions]:
    frame = cached_table("structure-index", state, _build_index)
    return frame, KnownCompositions(to_compositions(frame.host))


@lru_cache(maxsize=2**14)
def _described(material_id: str, compressed_cif: bytes) -> FetchedCrystal | None:
    """A crystal's sites, from the cache folder if they are there; None if its CIF cannot be read."""
    from lumiscout.chemistry.crystals.sites import site_rows

    path = (
        cache_folder() / f"fetched-sites-{__version__}" / f"{zlib.crc32(compressed_cif):x}-{material_id}.json"
    )
    with contextlib.suppress(OSError, ValueError, TypeError):
        return FetchedCrystal(**json.loads(path.read_bytes()))
    try:
        crystal = read_crystal(Upload(f"{material_id}.cif", zlib.decompress(compressed_cif)))
    except InputError:
        return None
    sites = [{name: site[name] for name in _SITE_FIELDS} for site in site_rows(crystal, framework=True)]
    described = FetchedCrystal(crystal.space_group, sites)
    with contextlib.suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        write_bytes(path, json.dumps(vars(described)).encode())
    return described


def fetched_crystals(hosts: Compositions) -> dict[int, FetchedCrystal]:
    """Return, by row, the fetched crystal of each host that has one."""
    archive = archive_path()
    if not archive.is_file():
        return {}
    status = archive.stat()
    frame, known = _index((f"{archive} {status.st_size} {status.st_mtime_ns}", *data_state([_HULL])))
    rows = known.rows_of(hosts)
    crystals = {}
    for host in np.flatnonzero(rows != NOT_KNOWN).tolist():
        if crystal := _described(frame.material_id.iat[rows[host]], frame.cif.iat[rows[host]]):
            crystals[host] = crystal
    return crystals
