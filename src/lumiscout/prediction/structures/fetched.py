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
from lumiscout.chemistry.lattice.lattices import space_groups_of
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
    """Each crystal's `energy` above the hull and compressed `cif`; a host's stablest comes first."""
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
    frame = frame.assign(energy=energies).sort_values(["key", "energy", "material_id"], ignore_index=True)
    return frame[["host", "key", "energy", "material_id", "cif"]]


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


def _usual_form(forms: pd.DataFrame, space_groups: set[int]) -> FetchedCrystal | None:
    """The crystal that a composition stands for, among its `forms`.

    That is the most stable one with one of the `space_groups`, since computed energies misorder close
    polymorphs, such as those of CsI and La2O3. Otherwise it is the most stable one of all.
    """
    crystals = []
    for material_id, cif in zip(forms.material_id, forms.cif, strict=True):
        crystal = _described(material_id, cif)
        if crystal and crystal.space_group in space_groups:
            return crystal
        crystals.append(crystal)
        if not space_groups:
            break
    energy = forms.energy.iat[0]
    is_only_form = np.isnan(energy) and len(forms) == 1
    return crystals[0] if energy <= _MAX_ABOVE_HULL_EV or is_only_form else None


def has_fetched_crystals() -> bool:
    return archive_path().is_file()


def fetched_crystals(hosts: Compositions, expected_types: np.ndarray) -> dict[int, FetchedCrystal]:
    """Return, by row, the fetched crystal of each host that has one.

    `expected_types` is the structure type that each host is otherwise taken to have, or "".
    """
    archive = archive_path()
    status = archive.stat()
    frame, known = _index((f"{archive} {status.st_size} {status.st_mtime_ns}", *data_state([_HULL])))
    keys = frame.key.to_numpy()
    rows = known.rows_of(hosts)
    crystals = {}
    for host in np.flatnonzero(rows != NOT_KNOWN).tolist():
        first = rows[host]
        forms = frame.iloc[first : keys.searchsorted(keys[first], "right")]
        if crystal := _usual_form(forms, space_groups_of(expected_types[host])):
            crystals[host] = crystal
    return crystals
