"""The crystal structures behind the site models: 12,480 known insulators of the Materials Project.

They are CC BY 4.0 (doi 10.1063/1.4812323), and come one file per material from F.-X. Coudert's
topology_databases. They give known hosts their sites, and the site models are fitted on them.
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
from lzma import LZMAError
from pathlib import Path, PurePosixPath

import numpy as np
import pandas as pd

from lumiscout.datasets.registry import data_folder, data_path, download_session, fetch_bytes
from lumiscout.errors import InputError, LumiscoutError
from lumiscout.io.files import PathLike, atomic_path, write_bytes
from lumiscout.io.progress import Progress, silent

ARCHIVE = "known_gap_ge2eV.tar.xz"
MIN_GAP_EV = 2
MAX_MEMBER_BYTES = 2**20
_CONNECTIONS = 8
# One bit per candidate in `material_ids`: whether it belongs to the set.
_INCLUDED = (
    "eNq1VDtOAzEQDVyAdLScAVEhpHATCg6wHRQoMXeghpRIFKSkIr4AHUVSJBkkihQIuYgUC9mewWN7E29IwkdhCq+9M37z5meygtYJ"
    "iLYyYwnIh87EwJRI8l4Q8OZW2WCnreaPGwzObp60O2jg1Pmz0QQF6QQmyBB6f9KFo/L2/k/mjKhR2sr4cXOtXuTmKnuljQoQXgoP"
    "jiWMN+sFZ0QPIrjDZJZQHWQkpOoEC6+RFW8iwhmGfqzycKRbJSNFBQQAEQlKT4YD9T/anBATaYNkK6nnkVMqBIBeHfJPZelFQZuR"
    "15RmVXVZP2y1QsyCRmh3YjDITBScl1ZdXgz5BF6XcVPeA9IyeSUUxHQPcxdytgq2yoPEcqPc2CvaoiwxOp2rabwiF3ohnlDp5Xk0"
    "K/LiNpJdRf8p/4v+Zy4iZNo3C1LXWnpjpfOD1Uu1koLX4beQplIfB/i1fYjRdUVxNOnv3n/cnYBx0wuDzat1gycJfz2IRRmuoiaz"
    "88MfH4BASnKX5m3pHRicd5lT+Ujjut6D+Da/z8aiv7VfPz7du9yu1WqNxfzHS6PctV3WxokKFwMMVkLjxaaJfI5P3ssn6JETrw=="
)


@dataclass(frozen=True)
class StructureSource:
    """Where each CIF is, and the `content_hash` of them all."""

    url: str = (
        "https://raw.githubusercontent.com/fxcoudert/topology_databases/"
        "41163fcf52ff9bdb3f993c83ef7eaee6f1676b50/cif/{id}.cif"
    )
    sha256: str = "ad45b00069966f5fb54aac19fa996e0bbf63957f5b81f5439e8ed0366202c1df"


PUBLIC = StructureSource()


def material_ids() -> list[str]:
    """The members, from among the known crystals (mp-known) with a PBE gap (mp-gaps) of 2 eV or more."""
    gaps = pd.read_csv(data_path("mp-gaps"))
    known = pd.read_csv(data_path("mp-known"))
    candidates = sorted(set(gaps["task_id"][gaps["band_gap"] >= MIN_GAP_EV]) & set(known["id"]))
    packed = zlib.decompress(base64.b64decode(_INCLUDED))
    included = np.unpackbits(np.frombuffer(packed, dtype=np.uint8))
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
    def get(name: str) -> None:
        write_bytes(folder / f"{name}.cif", fetch_bytes(url.format(id=name), session))

    missing = [name for name in ids if not (folder / f"{name}.cif").is_file()]
    with download_session() as session, ThreadPoolExecutor(_CONNECTIONS) as pool:
        for done, _ in enumerate(pool.map(get, missing), len(ids) - len(missing) + 1):
            progress(done, len(ids))


def fetch_structures(
    progress: Progress = silent, *, ids: list[str] | None = None, source: StructureSource = PUBLIC
) -> Path:
    """Download the structures into one archive in the data folder. An interrupted download goes on.

    The archive appears only once the hash of its contents is right.
    """
    archive = archive_path()
    try:
        if content_hash(read_archive(archive)) == source.sha256:
            return archive
    except InputError:
        pass  # missing or damaged
    ids = ids or material_ids()
    folder = archive.with_name("structures.part")
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {folder}: {error.strerror}") from error
    _download(ids, source.url, folder, progress)
    cifs = [(name, (folder / f"{name}.cif").read_bytes()) for name in ids]
    if content_hash(cifs) != source.sha256:
        shutil.rmtree(folder)
        raise LumiscoutError("the downloaded structures are corrupt (wrong SHA-256) and were discarded")
    with atomic_path(archive) as scratch, tarfile.open(scratch, "w:xz", preset=1) as members:
        for name, data in cifs:
            member = tarfile.TarInfo(f"cif/{name}.cif")
            member.size = len(data)
            members.addfile(member, io.BytesIO(data))
    shutil.rmtree(folder)
    return archive
