"""The crystal structures behind the site models: 12,480 known insulators of the Materials Project.

They are CC BY 4.0 (doi 10.1063/1.4812323), and come one file per material from F.-X. Coudert's
topology_databases. Only rebuilding the site models needs them.
"""

import base64
import hashlib
import io
import shutil
import tarfile
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from importlib.resources import files
from itertools import islice
from lzma import LZMAError
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.crystals.structures import Crystal, read_crystals
from lumiscout.datasets.registry import cache_folder, data_folder, data_path, fetch_bytes
from lumiscout.errors import InputError, LumiscoutError
from lumiscout.io.executor import Executor
from lumiscout.io.files import PathLike, Upload, atomic_path, write_bytes
from lumiscout.io.progress import Progress, silent

ARCHIVE = "known_gap_ge2eV.tar.xz"
CRYSTAL_COLUMNS = ("material_id", "formula", "density_g_cm3", "volume_per_atom_a3", "space_group", "error")
MIN_GAP_EV = 2
MAX_MEMBER_BYTES = 2**20
_CONNECTIONS = 8
_BATCH = 200
# One bit per candidate in `material_ids`: whether it belongs to the set.
_INCLUDED = (
    "eNq1VDtOAzEQDVyAdLScAVEhpHATCg6wHRQoMXeghpRIFKSkIr4AHUVSJBkkihQIuYgUC9mewWN7E29IwkdhCq+9M37z5meygtYJ"
    "iLYyYwnIh87EwJRI8l4Q8OZW2WCnreaPGwzObp60O2jg1Pmz0QQF6QQmyBB6f9KFo/L2/k/mjKhR2sr4cXOtXuTmKnuljQoQXgoP"
    "jiWMN+sFZ0QPIrjDZJZQHWQkpOoEC6+RFW8iwhmGfqzycKRbJSNFBQQAEQlKT4YD9T/anBATaYNkK6nnkVMqBIBeHfJPZelFQZuR"
    "15RmVXVZP2y1QsyCRmh3YjDITBScl1ZdXgz5BF6XcVPeA9IyeSUUxHQPcxdytgq2yoPEcqPc2CvaoiwxOp2rabwiF3ohnlDp5Xk0"
    "K/LiNpJdRf8p/4v+Zy4iZNo3C1LXWnpjpfOD1Uu1koLX4beQplIfB/i1fYjRdUVxNOnv3n/cnYBx0wuDzat1gycJfz2IRRmuoiaz"
    "88MfH4BASnKX5m3pHRicd5lT+Ujjut6D+Da/z8aiv7VfPz7du9yu1WqNxfzHS6PctV3WxokKFwMMVkLjxaaJfI5P3ssn6JETrw=="
)
# The cached tables hold for as long as these files stay the same.
_METHOD = (
    *(
        f"crystals/{name}.py"
        for name in ("cif", "cif_text", "cif_atoms", "space_groups", "unit_cells", "sites", "ligand_field")
    ),
    *("ions.py", "states.py", "elements.json"),
)


@dataclass(frozen=True)
class Origin:
    """Where each CIF is, and the `content_hash` of them all."""

    url: str = (
        "https://raw.githubusercontent.com/fxcoudert/topology_databases/"
        "41163fcf52ff9bdb3f993c83ef7eaee6f1676b50/cif/{id}.cif"
    )
    sha256: str = "ad45b00069966f5fb54aac19fa996e0bbf63957f5b81f5439e8ed0366202c1df"


PUBLIC = Origin()


def material_ids() -> list[str]:
    """The members, from among the known crystals (mp-known) with a PBE gap (mp-gaps) of 2 eV or more."""
    gaps = pd.read_csv(data_path("mp-gaps"))
    known = pd.read_csv(data_path("mp-known"))
    candidates = sorted(set(gaps["task_id"][gaps["band_gap"] >= MIN_GAP_EV]) & set(known["id"]))
    included = np.unpackbits(np.frombuffer(zlib.decompress(base64.b64decode(_INCLUDED)), dtype=np.uint8))
    return [candidate for candidate, bit in zip(candidates, included, strict=False) if bit]


def content_hash(cifs: Iterable[tuple[str, bytes]]) -> str:
    """One SHA-256 for (id, content) pairs, whatever their order or packing."""
    lines = sorted(f"{name} {hashlib.sha256(data).hexdigest()}\n" for name, data in cifs)
    return hashlib.sha256("".join(lines).encode()).hexdigest()


def read_archive(archive: PathLike) -> Iterator[tuple[str, bytes]]:
    """The id and content of each CIF in a tar archive. Nothing is unpacked to disk."""
    try:
        with tarfile.open(archive) as members:
            for member in members:
                if member.isfile() and member.name.endswith(".cif"):
                    if member.size > MAX_MEMBER_BYTES:
                        raise InputError(f"{member.name} in {archive} is larger than the limit of 1 MB")
                    yield PurePosixPath(member.name).stem, members.extractfile(member).read()  # type: ignore[union-attr]
    except (OSError, EOFError, LZMAError, tarfile.TarError) as error:
        cause = getattr(error, "strerror", None) or "it is no complete tar archive"
        raise InputError(f"cannot read {archive}: {cause}") from error


def archive_path() -> Path:
    return data_folder() / ARCHIVE


def _download(ids: list[str], url: str, folder: Path, progress: Progress) -> None:
    import requests

    def get(name: str) -> None:
        write_bytes(folder / f"{name}.cif", fetch_bytes(url.format(id=name), session))

    missing = [name for name in ids if not (folder / f"{name}.cif").is_file()]
    with requests.Session() as session, ThreadPoolExecutor(_CONNECTIONS) as pool:
        for done, _ in enumerate(pool.map(get, missing), len(ids) - len(missing) + 1):
            progress(done, len(ids))


def fetch_structures(
    progress: Progress = silent, *, ids: list[str] | None = None, origin: Origin = PUBLIC
) -> Path:
    """Download the structures into one archive in the data folder. An interrupted download goes on.

    The archive appears only once the hash of its contents is right.
    """
    archive = archive_path()
    try:
        if content_hash(read_archive(archive)) == origin.sha256:
            return archive
    except InputError:
        pass  # missing or damaged
    ids = ids or material_ids()
    folder = archive.with_name("structures.part")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    _download(ids, origin.url, folder, progress)
    cifs = [(name, (folder / f"{name}.cif").read_bytes()) for name in ids]
    if content_hash(cifs) != origin.sha256:
        shutil.rmtree(folder)
        raise LumiscoutError("the downloaded structures are corrupt (wrong SHA-256) and were discarded")
    with atomic_path(archive) as scratch, tarfile.open(scratch, "w:xz", preset=1) as members:
        for name, data in cifs:
            member = tarfile.TarInfo(f"cif/{name}.cif")
            member.size = len(data)
            members.addfile(member, io.BytesIO(data))
    shutil.rmtree(folder)
    return archive


def _describe(cifs: list[tuple[str, bytes]]) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    from lumiscout.chemistry.crystals.sites import site_rows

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
    digest = hashlib.sha256(archive.read_bytes())
    for name in _METHOD:
        digest.update(files("lumiscout.chemistry").joinpath(name).read_bytes())
    return digest.hexdigest()[:16]


def load_structures(
    archive: PathLike | None = None, executor: Executor | None = None, progress: Progress = silent
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """The crystals in an archive (by default the fetched one), and their sites, large and small.

    Both are sorted by `material_id` and cached, since they take a few CPU minutes. A CIF that cannot be
    read has its reason in `error`.
    """
    from lumiscout.chemistry.crystals.sites import COLUMNS, DESCRIPTORS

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
