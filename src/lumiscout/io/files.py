"""Files in and out: atomic writes, and sources that are either a path or uploaded bytes."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from lumiscout.errors import InputError, UsageError

PathLike = str | os.PathLike[str]
_HEAD_BYTES = 4096


@dataclass(frozen=True)
class Upload:
    """A file that exists only in memory. Its name tells the format and is never opened."""

    name: str
    data: bytes


Source = PathLike | Upload


def source_name(source: Source) -> str:
    return source.name if isinstance(source, Upload) else os.fspath(source)


def read_bytes(source: Source, limit_mb: int) -> bytes:
    """The content of a source, refused if it is larger than the limit."""
    limit = limit_mb * 2**20
    try:
        if isinstance(source, Upload):
            data = source.data
        elif os.path.getsize(source) > limit:
            data = None
        else:
            with open(source, "rb") as stream:
                data = stream.read(os.path.getsize(source) or limit + 1)  # a pipe has no size
    except OSError as error:
        raise InputError(f"cannot read {source_name(source)}: {error.strerror}") from error
    if data is None or len(data) > limit:
        raise InputError(f"{source_name(source)} is larger than the limit of {limit_mb} MB: split it")
    return data


def decode(data: bytes) -> str:
    """Text from UTF-8, from UTF-16 with a byte order mark, or from Windows-1252."""
    from bs4.dammit import UnicodeDammit

    return (data and UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup) or ""


@contextmanager
def atomic_path(path: PathLike) -> Iterator[Path]:
    """A scratch path that replaces `path` when the block ends well, and vanishes when it does not."""
    target = Path(os.path.realpath(path))
    scratch = target.with_name(f".{secrets.token_hex(6)}.part{target.suffix}")
    try:
        scratch.touch(exist_ok=False)
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror or error}") from error
    finally:
        if os.path.lexists(scratch):
            scratch.unlink()


def write_bytes(path: PathLike, data: bytes) -> None:
    with atomic_path(path) as scratch:
        scratch.write_bytes(data)


def save_result(path: PathLike, data: bytes, kind: str, mark: bytes, overwrite: bool = True) -> None:
    """Write a result of some `kind`, such as "model file", without losing a file of the user's.

    Only an earlier result of the same kind is replaced, and only if `overwrite` allows it. Such a file has
    `mark` near its start. So a result never takes the place of the table that it was made from.
    """
    if os.path.isfile(path) and os.path.getsize(path):
        with open(path, "rb") as stream:
            earlier = stream.read(max(_HEAD_BYTES, len(data) + 1))
        if mark not in earlier[:_HEAD_BYTES]:
            raise UsageError(f"{path} exists and is no {kind} of lumiscout's: write to another file")
        if not overwrite and earlier != data:
            raise UsageError(f"{path} holds another {kind}: write to another file, or say overwrite=True")
    write_bytes(path, data)
