"""The file of a run: it resumes the run, and opens without any model, so that it outlives them."""

import hashlib
import json
import os
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.errors import InputError, UsageError
from lumiscout.io.files import PathLike, Source, read_bytes, source_name, write_bytes
from lumiscout.screening.left_out import LOWER, left_out_rows, one_table
from lumiscout.screening.step2_tally import Tally

FORMAT = "lumiscout-screen"
VERSION = 2
"""Format 1 has no `rows`, and its pool has no `score`: its `probability` is that."""
MAX_RUN_MB = 500
BOOKKEEPING = ("task", "row", "key", "system", "pattern", "shape", "structure")


def fingerprint(*parts: Any) -> str:
    """A digest of bytes, arrays and plain values."""
    digest = hashlib.sha256()
    for part in parts:
        digest.update(part.tobytes() if isinstance(part, np.ndarray) else repr(part).encode())
    return digest.hexdigest()


@dataclass(frozen=True, eq=False)
class RunFile:
    """`identity` is what a resumed run must share. `about` has its wish, its state and its `removals`."""

    identity: dict[str, str]
    about: dict[str, Any]
    tally: Tally

    def save(self, path: PathLike) -> None:
        pool = self.tally.pool
        content = vars(self.tally) | {"pool": pool.to_dict("list")}
        document = {
            "format": FORMAT,
            "version": VERSION,
            "identity": self.identity,
            "about": self.about,
            "digest": fingerprint(content),
            "types": pool.dtypes.astype(str).to_dict(),
            "tally": content,
        }
        write_bytes(path, json.dumps(document).encode())


def read_run(source: Source) -> RunFile:
    name = source_name(source)
    data = read_bytes(source, MAX_RUN_MB)
    try:
        document = json.loads(data)
        if document["format"] != FORMAT:
            raise ValueError
        version = document["version"]
        content = document["tally"]
        if version in range(1, VERSION + 1):
            if fingerprint(content) != document["digest"]:
                raise ValueError
            pool = pd.DataFrame(content["pool"]).astype(document["types"])
            tally = Tally(**content | {"pool": pool})
            return RunFile(dict(document["identity"]), dict(document.get("about", {})), tally)
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise InputError(f"{name} is damaged or is no stored screen: name another file") from error
    raise InputError(
        f"{name} has run format {version}, and this lumiscout reads up to {VERSION}: name another file"
    )


def resume(path: PathLike, identity: dict[str, str]) -> Tally:
    """The stored tally, or an empty one if there is no such file."""
    if not os.path.exists(path):
        return Tally()
    stored = read_run(path)
    if changed := [name for name, value in identity.items() if stored.identity.get(name) != value]:
        remedy = "start again with" if "models" in changed else "repeat its command exactly, or name"
        raise UsageError(
            f"cannot resume {path}: it was started with other {' and other '.join(changed)}, and is left "
            f"as it is; see what it found with `lumiscout screen --show {path}`, and {remedy} another file"
        )
    return stored.tally


@dataclass(frozen=True, eq=False)
class StoredRun:
    """`shortlist` has every host that the run holds, best first, with the values of that time.

    `wish` is "" and `finished` is None for a file that does not say.
    """

    name: str
    wish: str
    finished: bool | None
    shortlist: pd.DataFrame
    funnel: pd.DataFrame
    failed: pd.DataFrame
    n_failed: int
    left_out: pd.DataFrame
    removals: dict[str, str]

    @property
    def table(self) -> pd.DataFrame:
        """The ranking and then the failed rows, which have no rank."""
        return one_table(self.shortlist, [self.failed], self.wish)

    @property
    def all_rows(self) -> pd.DataFrame:
        """Like `table`, with the rows that were left out before the failed ones."""
        return one_table(self.shortlist, [self.left_out, self.failed], self.wish)

    def _repr_html_(self) -> str | None:
        return self.table._repr_html_()

    def removal(self, criterion: str) -> str:
        """What the hosts are that a step of the funnel removed, if the file says."""
        return str(self.removals.get(criterion) or f"fails “{criterion}”")

    def summary(self) -> str:
        first, last = self.funnel.left.iloc[[0, -1]]
        state = "; it was stopped before its end" if self.finished is False else ""
        return (
            f"{self.wish or 'A screen'}, as stored in {self.name}: {last:,} of {first:,} candidates passed, "
            f"{len(self.shortlist):,} shown{state}."
        )


def stored_run(source: Source, top: int | None = None) -> StoredRun:
    file = read_run(source)
    tally = file.tally
    about = file.about
    pool = tally.pool[:top].drop(columns=list(BOOKKEEPING), errors="ignore")
    pool = pool.dropna(axis="columns", how="all") if len(pool) else pd.DataFrame(columns=["host"])
    pool.insert(0, "rank", pd.array(range(1, len(pool) + 1), dtype="Int64"))
    failed = pd.DataFrame(tally.failed) if tally.failed else pd.DataFrame(columns=["input", "error"])
    wish = str(about.get("wish", ""))
    finished = about.get("finished")
    below_the_top = dict.fromkeys(range(len(pool), len(tally.pool)), LOWER)
    return StoredRun(
        name=source_name(source),
        wish=wish,
        finished=finished,
        shortlist=pool,
        funnel=tally.funnel(),
        failed=failed,
        n_failed=tally.n_failed,
        left_out=left_out_rows(tally.rows, tally.pool, below_the_top),
        removals=dict(about.get("removals", {})),
    )
