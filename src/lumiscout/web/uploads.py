"""Uploaded files, kept in memory under a ticket that an address or a form can hold in their place."""

import hashlib
import threading
from collections.abc import Sequence

from lumiscout.errors import InputError
from lumiscout.io.files import Upload

KEPT_MB = 500
KEPT_UPLOADS = 1000
_DIGEST_LENGTH = 24


def ticket_for(files: Sequence[Upload]) -> str:
    """The ticket of files that belong together. The same files always get the same one."""
    contents = [(file.name, hashlib.sha256(file.data).digest()) for file in files]
    digest = hashlib.sha256(repr(contents).encode()).hexdigest()[:_DIGEST_LENGTH]
    others = len({file.name for file in files}) - 1
    more = f" and {others:,} more" if others else ""
    return f"{digest}:{files[0].name}{more}"


def label(ticket: str) -> str:
    """What a ticket stands for, in words. It outlives the files."""
    return ticket.partition(":")[2] or ticket


def narrowed(ticket: str, name: str) -> str:
    """The ticket for one of an upload's files, or for one structure in it: "a.cif" or "a.cif#block"."""
    return f"{_digest(ticket)}:{name}"


def _digest(ticket: str) -> str:
    return ticket.partition(":")[0]


class Uploads:
    """Past the limits, those that were used least recently are forgotten."""

    def __init__(self, most_mb: float = KEPT_MB) -> None:
        self._most = most_mb * 2**20
        self._files: dict[str, Sequence[Upload]] = {}
        self._lock = threading.Lock()

    def __contains__(self, ticket: str) -> bool:
        return _digest(ticket) in self._files

    def keep(self, files: Sequence[Upload]) -> str:
        """Keep files that were sent together, and give their ticket."""
        ticket = ticket_for(files)
        digest = _digest(ticket)
        with self._lock:
            self._files.pop(digest, None)
            self._files[digest] = files
            while len(self._files) > KEPT_UPLOADS or self._size() > self._most:
                del self._files[next(iter(self._files))]
        return ticket

    def _size(self) -> int:
        return sum(len(file.data) for files in self._files.values() for file in files)

    def get(self, ticket: str) -> Sequence[Upload]:
        """The files of a ticket, or the one of them that a narrowed ticket names."""
        with self._lock:
            if ticket not in self:
                raise InputError(f"{label(ticket)} is no longer kept: choose it again, or untick it")
            files = self._files.pop(_digest(ticket))
            self._files[_digest(ticket)] = files
        named = [file for file in files if f"{label(ticket)}#".startswith(f"{file.name}#")]
        return named or files
