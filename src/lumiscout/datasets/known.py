"""The measurements to look up: the shipped facts, and the public data too once it is fetched."""

import contextlib
import hashlib
from collections.abc import Callable, Iterable
from functools import lru_cache
from pathlib import Path

import pandas as pd

from lumiscout import __version__
from lumiscout.datasets.measurements import SOURCES, load_measurements
from lumiscout.datasets.registry import cache_folder, entry, is_fetched
from lumiscout.errors import InputError
from lumiscout.io.files import write_bytes


def data_state(names: Iterable[str]) -> tuple[str, ...]:
    """A value that changes whenever one of these data sets appears, vanishes or is rewritten."""
    return tuple(_stamp(entry(name).path) for name in names)


def _stamp(path: Path) -> str:
    return f"{path} {path.stat().st_size} {path.stat().st_mtime_ns}" if path.is_file() else ""


def cached_table(name: str, state: tuple[str, ...], build: Callable[[], pd.DataFrame]) -> pd.DataFrame:
    """A table that is slow to build from fetched data, kept in the cache folder if that can be written."""
    if not any(state):
        return build()
    loaders = sorted(map(_stamp, Path(__file__).parent.glob("*.py")))
    digest = hashlib.sha256(repr((__version__, state, loaders)).encode()).hexdigest()[:16]
    path = cache_folder() / f"{name}-{digest}.parquet"
    with contextlib.suppress(OSError, ValueError):
        return pd.read_parquet(path)
    table = build()
    with contextlib.suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        for outdated in path.parent.glob(f"{name}-*.parquet"):
            outdated.unlink()
        write_bytes(path, table.to_parquet(index=False))
    return table


PUBLIC = tuple(name for name in SOURCES if name != "facts")


def known_measurements() -> pd.DataFrame:
    """The long table of `datasets.measurements`, from what is on this machine. Do not modify it."""
    return _known(data_state(PUBLIC))


@lru_cache(maxsize=1)
def _known(state: tuple[str, ...]) -> pd.DataFrame:
    return cached_table(
        "measurements", state, lambda: load_measurements("facts", *filter(is_fetched, PUBLIC))
    )
