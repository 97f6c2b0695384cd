"""The public data sets: where they come from, where they are kept, and fetching them."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd
from platformdirs import user_cache_path

from lumiscout.errors import InputError, LumiscoutError, UsageError
from lumiscout.io.files import write_bytes
from lumiscout.io.progress import Progress, silent

if TYPE_CHECKING:
    import requests
    from urllib3 import Retry

TIMEOUT_SECONDS = 30
RETRIES = 4
LONGEST_WAIT_SECONDS = 30
_PASSING_STATUSES = (408, 429, *range(500, 600))


@dataclass(frozen=True)
class DatasetEntry:
    """A public data set: where it comes from, its hash, and whom to credit."""

    name: str
    file: str
    sha256: str
    url: str
    licence: str
    credit: str
    description: str

    @property
    def path(self) -> Path:
        return data_folder() / self.file

    @property
    def status(self) -> str:
        """ "fetched", "missing" or "damaged"."""
        if not self.path.is_file():
            return "missing"
        with self.path.open("rb") as stream:
            digest = hashlib.file_digest(stream, "sha256").hexdigest()
        return "fetched" if digest == self.sha256 else "damaged"


@cache
def registry() -> dict[str, DatasetEntry]:
    entries = json.loads(files(__package__).joinpath("registry.json").read_bytes())
    return {entry["name"]: DatasetEntry(**entry) for entry in entries}


def cache_folder() -> Path:
    """Where lumiscout keeps what it can compute again."""
    return user_cache_path("lumiscout", appauthor=False)


def data_folder() -> Path:
    """`LUMISCOUT_DATA`, or else a folder in the user's cache."""
    return Path(os.environ.get("LUMISCOUT_DATA") or cache_folder() / "data").expanduser()


def entry(name: str) -> DatasetEntry:
    if name not in registry():
        raise UsageError(f"there is no data set {name!r}: choose from {', '.join(registry())}")
    return registry()[name]


def is_fetched(name: str) -> bool:
    return entry(name).status == "fetched"


def data_path(name: str) -> Path:
    """A data set's file, checked against its hash."""
    wanted = entry(name)
    if (status := wanted.status) != "fetched":
        raise InputError(
            f"the data set {name} is {status} in {data_folder()}: run `lumiscout data fetch {name}`"
        )
    return wanted.path


def data_list() -> pd.DataFrame:
    """List the public data sets that `data_fetch` can download.

    Returns
    -------
    pandas.DataFrame
        One row for each data set, with its `name`, `status` ("fetched", "missing" or "damaged"),
        `description`, `licence`, `credit` and `url`.

    Examples
    --------
    >>> "ipop" in data_list().name.tolist()
    True
    """
    columns = ("name", "status", "description", "licence", "credit", "url")
    rows = []
    for item in registry().values():
        rows.append({column: getattr(item, column) for column in columns})
    return pd.DataFrame(rows)


def _retry() -> "Retry":
    """Try a busy server or a dropped connection again, but not a server that cannot be reached."""
    from urllib3 import Retry

    return Retry(
        total=RETRIES,
        connect=0,
        other=0,
        status_forcelist=_PASSING_STATUSES,
        backoff_factor=0.5,
        retry_after_max=LONGEST_WAIT_SECONDS,
        raise_on_status=False,
    )


def download_session() -> "requests.Session":
    """Open a session for `fetch_bytes`, which several downloads may share."""
    import requests

    session = requests.Session()
    for scheme in ("http://", "https://"):
        session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=_retry()))
    return session


def fetch_bytes(url: str, session: "requests.Session", restarts: int = RETRIES) -> bytes:
    """Give an address's content. Raises `LumiscoutError` with the cause."""
    import requests

    response = None
    try:
        response = session.get(url, timeout=TIMEOUT_SECONDS, stream=True)
        response.raise_for_status()
        return response.content
    except requests.RequestException as error:
        # urllib3's retries end with the headers, so they do not cover content that breaks off.
        if response is not None and response.ok and restarts:
            return fetch_bytes(url, session, restarts - 1)
        cause = getattr(error.response, "status_code", type(error).__name__)
        advice = "check the connection, or run it again later"
        raise LumiscoutError(f"cannot download {url} ({cause}): {advice}") from error


def download(url: str, path: Path, sha256: str) -> None:
    """Download one file. It appears under its name only once its hash is right."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path.parent}: {error.strerror}") from error
    with download_session() as session:
        data = fetch_bytes(url, session)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise LumiscoutError(f"the download from {url} is corrupt (wrong SHA-256) and was discarded")
    write_bytes(path, data)


def data_fetch(names: Iterable[str] | str = (), progress: Progress = silent) -> pd.DataFrame:
    """Download public data sets into the data folder, unless they are there already.

    Parameters
    ----------
    names
        One or several of the names in `data_list`. The default is all of them.
    progress
        Called with the number of data sets done so far, and their total.

    Returns
    -------
    pandas.DataFrame
        One row for each data set, with its `name`, `status` ("downloaded", "already there" or "failed"),
        `path` and `error`. A failed download does not stop the others.

    Examples
    --------
    >>> data_fetch(["ipop", "ce-5d1"]).status.tolist()  # doctest: +SKIP
    ['downloaded', 'downloaded']
    """
    if isinstance(names, str):
        names = [names]
    wanted = [entry(name) for name in names] or list(registry().values())
    rows = []
    for done, item in enumerate(wanted):
        progress(done, len(wanted))
        status = "already there"
        error = ""
        if item.status != "fetched":
            try:
                download(item.url, item.path, item.sha256)
                status = "downloaded"
            except LumiscoutError as failure:
                status = "failed"
                error = str(failure)
        rows.append({"name": item.name, "status": status, "path": str(item.path), "error": error})
    return pd.DataFrame(rows)
