"""The public data sets: where they come from, where they are kept, and fetching them."""

import hashlib
import json
import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from time import sleep
from typing import Any

import pandas as pd
from platformdirs import user_cache_path

from lumiscout.errors import InputError, LumiscoutError, UsageError
from lumiscout.io.files import write_bytes
from lumiscout.io.progress import Progress, silent

TIMEOUT_SECONDS = 30
RETRY_SECONDS = (0.5, 1, 2, 4)
"""The wait before each further try, unless the server asks for another."""
LONGEST_WAIT_SECONDS = 30
_PASSING_STATUSES = (408, 429, *range(500, 600))


@dataclass(frozen=True)
class Entry:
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
            return (
                "fetched" if hashlib.file_digest(stream, "sha256").hexdigest() == self.sha256 else "damaged"
            )


@cache
def registry() -> dict[str, Entry]:
    entries = json.loads(files(__package__).joinpath("registry.json").read_bytes())
    return {entry["name"]: Entry(**entry) for entry in entries}


def cache_folder() -> Path:
    """Where lumiscout keeps what it can compute again."""
    return user_cache_path("lumiscout", appauthor=False)


def data_folder() -> Path:
    """`LUMISCOUT_DATA`, or else a folder in the user's cache."""
    return Path(os.environ.get("LUMISCOUT_DATA") or cache_folder() / "data").expanduser()


def entry(name: str) -> Entry:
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
    """The public data sets, each with its status, licence and credit."""
    columns = ("name", "status", "description", "licence", "credit", "url")
    return pd.DataFrame([{name: getattr(item, name) for name in columns} for item in registry().values()])


def _pause(error: Any, wait: float) -> float | None:
    """How long to wait after a failed request, or None if another try would fare no better."""
    from urllib3.exceptions import MaxRetryError

    if error.response is None:
        never_connected = any(isinstance(cause, MaxRetryError) for cause in error.args)
        return None if never_connected else wait
    if error.response.status_code not in _PASSING_STATUSES:
        return None
    asked = error.response.headers.get("Retry-After", "")
    return min(int(asked), LONGEST_WAIT_SECONDS) if asked.isdecimal() else wait


def fetch_bytes(url: str, session: Any = None) -> bytes:
    """An address's content. A busy server or a dropped connection is tried again."""
    import requests

    waits = iter(RETRY_SECONDS)
    while True:
        try:
            response = (session or requests).get(url, timeout=TIMEOUT_SECONDS)
            response.raise_for_status()
            return response.content
        except requests.RequestException as error:
            wait = next(waits, None)
            if wait is None or (pause := _pause(error, wait)) is None:
                cause = getattr(error.response, "status_code", type(error).__name__)
                advice = "check the connection, or run it again later"
                raise LumiscoutError(f"cannot download {url} ({cause}): {advice}") from error
            sleep(pause)


def download(url: str, path: Path, sha256: str) -> None:
    """Download one file. It appears under its name only once its hash is right."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"cannot make the folder {path.parent}: {error.strerror}") from error
    data = fetch_bytes(url)
    if hashlib.sha256(data).hexdigest() != sha256:
        raise LumiscoutError(f"the download from {url} is corrupt (wrong SHA-256) and was discarded")
    write_bytes(path, data)


def data_fetch(names: Iterable[str] | str = (), progress: Progress = silent) -> pd.DataFrame:
    """Download the named data sets, by default all, unless they are there already.

    One failed download does not stop the others; its reason is in the `error` column.
    """
    wanted = [entry(name) for name in ([names] if isinstance(names, str) else names)] or list(
        registry().values()
    )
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
