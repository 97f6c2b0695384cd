"""A file's content, whole or in parts that end between two records."""

import io
from collections.abc import Callable, Iterable, Iterator

from lumiscout.errors import InputError
from lumiscout.io.files import decode

MB = 2**20
MAX_WHOLE_MB = 200
"""Limit on what is read whole, once unpacked."""
MAX_RECORD_MB = 20
PIECE_SIZE = MB
HEAD_SIZE = 2**16
_UNFINISHED = bytes(range(128, 256)) + b"\r"  # the rest of the character or line end may be yet to come


def read_whole(stream: io.BufferedReader) -> bytes:
    parts: list[bytes] = []
    while part := stream.read(MB):
        if len(parts) == MAX_WHOLE_MB:
            raise InputError(f"it is larger than the limit of {MAX_WHOLE_MB} MB for its format: split it")
        parts.append(part)
    return b"".join(parts)


def plain_text(data: bytes) -> str:
    """Text with one kind of line end, and without the byte order marks of files that were joined."""
    text = decode(data).replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _is_wide(start: bytes) -> bool:
    """UTF-16 cannot be cut as bytes, since only its start tells their order."""
    return b"\0" in start


def head_of(stream: io.BufferedReader) -> str:
    """The start of the text, which stays in the stream."""
    start = stream.peek(HEAD_SIZE)[:HEAD_SIZE]
    return plain_text(start if _is_wide(start) else start.rstrip(_UNFINISHED))


def blocks(stream: io.BufferedReader) -> Iterator[str]:
    """The text, cut anywhere between two characters."""
    if _is_wide(stream.peek(HEAD_SIZE)):
        text = plain_text(read_whole(stream))
        yield from (text[start : start + PIECE_SIZE] for start in range(0, len(text), PIECE_SIZE))
        return
    rest = b""
    while more := stream.read(PIECE_SIZE):
        data = rest + more
        finished = data.rstrip(_UNFINISHED) or data
        rest = data[len(finished) :]
        yield plain_text(finished)
    yield plain_text(rest)


def check_record_size(size: int) -> None:
    if size > MAX_RECORD_MB * MB:
        raise InputError(f"a record is larger than the limit of {MAX_RECORD_MB} MB")


def chunks(text: Iterable[str], cut: Callable[[str], int]) -> Iterator[str]:
    """Whole records. `cut` sees each block once, and gives a place where a record begins, or -1."""
    held = list[str]()
    size = 0
    for block in text:
        place = cut(block)
        if held and place >= 0:
            yield "".join([*held, block[:place]])
            held = []
            size = 0
            block = block[place:]
        held.append(block)
        size += len(block)
        check_record_size(size)
    yield "".join(held)
