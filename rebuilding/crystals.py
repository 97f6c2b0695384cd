"""The public crystal structures as two tables: one of the crystals, and one of their sites."""

import hashlib
from importlib.resources import files
from itertools import islice
from pathlib import Path
from typing import Any

import pandas as pd

from lumiscout.chemistry.crystals.sites import COLUMNS, DESCRIPTORS, site_rows
from lumiscout.chemistry.crystals.structures import Crystal, read_crystals
from lumiscout.datasets.registry import cache_folder
from lumiscout.datasets.structures import archive_path, read_archive
from lumiscout.errors import InputError
from lumiscout.io.executor import Executor
from lumiscout.io.files import PathLike, Upload, write_bytes
from lumiscout.io.progress import Progress, silent

CRYSTAL_COLUMNS = ("material_id", "formula", "density_g_cm3", "volume_per_atom_a3", "space_group", "error")
_BATCH = 200
_ALSO_USED = ("ions.py", "states.py", "elements.json")


def _describe(cifs: list[tuple[str, bytes]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    crystals = []
    sites = []
    for name, data in cifs:
        _, crystal = next(read_crystals(Upload(f"{name}.cif", data)))
        row = {"material_id": name, "error": ""}
        if isinstance(crystal, Crystal):
            crystals.append(row | {column: getattr(crystal, column) for column in CRYSTAL_COLUMNS[1:-1]})
            sites += [
                {"material_id": name, "formula": crystal.formula} | site
                for site in site_rows(crystal, framework=True)
            ]
        else:
            crystals.append(row | {"error": str(crystal)})
    return crystals, sites


def _cache_key(archive: Path) -> str:
    """The cached tables hold for as long as the archive and the code that reads it stay the same."""
    digest = hashlib.sha256(archive.read_bytes())
    chemistry = Path(str(files("lumiscout.chemistry")))
    for path in [*sorted(chemistry.glob("crystals/*.py")), *(chemistry / name for name in _ALSO_USED)]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


def load_structures(
    archive: PathLike | None = None, executor: Executor | None = None, progress: Progress = silent
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The crystals in an archive (by default the fetched one), and their sites, large and small.

    Both are sorted by `material_id` and cached, since they take a few CPU minutes. A CIF that cannot be
    read has its reason in `error`.
    """
    path = Path(archive or archive_path())
    if not path.is_file():
        raise InputError(f"{path} is missing: run `lumiscout data fetch structures`")
    folder = cache_folder() / f"structures-{_cache_key(path)}"
    cached = folder / "crystals.parquet", folder / "sites.parquet"
    if not all(table.is_file() for table in cached):
        cifs = read_archive(path)
        crystals = []
        sites = []
        batches = iter(lambda: list(islice(cifs, _BATCH)), [])
        for more_crystals, more_sites in (executor or Executor()).map(_describe, batches):
            crystals += more_crystals
            sites += more_sites
            progress(len(crystals), None)
        tables = (
            pd.DataFrame(crystals, columns=CRYSTAL_COLUMNS).astype({"space_group": "Int64"}),
            pd.DataFrame(sites, columns=["material_id", "formula", *COLUMNS, *DESCRIPTORS]),
        )
        folder.mkdir(parents=True, exist_ok=True)
        for target, table in zip(cached, tables, strict=True):
            write_bytes(target, table.sort_values("material_id", kind="stable").to_parquet(index=False))
    return pd.read_parquet(cached[0]), pd.read_parquet(cached[1])
