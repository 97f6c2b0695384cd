"""Files and folders, cut into pieces that a worker can read without seeing the file.

The format is told from the content. Files of many records are streamed, so their size is not limited.
"""

import csv
import gzip
import io
import lzma
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from lumiscout.errors import InputError
from lumiscout.io.files import Source, Upload, source_name
from lumiscout.mining import articles, records
from lumiscout.mining.documents import Document

MAX_WHOLE_MB = 200
"""Limit on what is read whole, once unpacked: a PDF, a page, a plain text, a JSON list or one record."""
PIECE_SIZE = 2**20
_ROWS = 500
_HEAD = 2**16
_UNPACK: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}

# How a file of records is recognised, the line that begins a record, and the reader.
_RECORD_FORMATS: list[tuple[str, str, Callable[[str], Iterator[Document]]]] = [
    (r"(?m)^TY  ?- ", r"\ufeff?TY  ?- ", records.ris_documents),
    (r"\A\s*FN .*\s+VR |\A\s*PT [A-Z] *\r?\n[A-Z]{2} ", r"PT ", records.wos_documents),
    (r"\A\s*PMID- ", r"PMID- ", records.medline_documents),
    (r"(?m)^[ \t]*@\w{2,20} ?[{(][^,\n]{0,200},\s*\w+\s*=", r"[ \t]*@", records.bibtex_documents),
    (r'\A\s*[{"].*[}"][ \t\r]*\n\s*[{"]', r"", records.jsonl_documents),
]


@dataclass(frozen=True)
class Piece:
    """Part of a file, and the function that turns it into documents."""

    file: str
    read: Callable[[Any], Iterable[Document]]
    content: Any
    size: int
    whole: bool = False
    """True if the file is one paper."""


def list_sources(sources: Source | Iterable[Source]) -> list[Source]:
    """The sources with each folder replaced by the files in and below it, hidden ones apart."""
    listed: list[Source] = []
    for source in [sources] if isinstance(sources, str | os.PathLike | Upload) else sources:
        if isinstance(source, Upload) or not os.path.isdir(source):
            listed.append(source)
            continue
        found = [
            path
            for path in sorted(Path(source).rglob("*"))
            if path.is_file() and not any(part[0] == "." for part in path.relative_to(source).parts)
        ]
        listed += found or [source]
    return listed


def explain(error: Exception) -> str:
    """One line on why a file could not be read."""
    cause = getattr(error, "strerror", None) or str(error) or type(error).__name__
    return " ".join(cause.split())[:300]


def _refuse(reason: str) -> Iterable[Document]:
    raise InputError(reason)


def pieces(source: Source) -> Iterator[Piece]:
    """A file's pieces. If it cannot be read to its end, reading the last piece raises the reason."""
    name = source_name(source)
    try:
        if not isinstance(source, Upload) and os.path.isdir(source):
            raise InputError("the folder holds no files")
        with ExitStack() as stack:
            raw: Any = io.BytesIO(source.data) if isinstance(source, Upload) else io.FileIO(source)
            stream = stack.enter_context(io.BufferedReader(raw, _HEAD))
            if unpack := _UNPACK.get(stream.peek(2)[:2]):
                stream = stack.enter_context(io.BufferedReader(unpack(stream), _HEAD))
            yield from _cut(name, stream)
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        yield Piece(name, _refuse, explain(error), 0)


def _whole(stream: IO[Any]) -> Any:
    parts = [stream.read(2**20)]
    while parts[-1]:
        if len(parts) > MAX_WHOLE_MB:
            raise InputError(f"it is larger than the limit of {MAX_WHOLE_MB} MB: split it, or use JSON Lines")
        parts.append(stream.read(2**20))
    return parts[-1].join(parts)


def _cut(name: str, stream: io.BufferedReader) -> Iterator[Piece]:
    from bs4.dammit import UnicodeDammit

    start = stream.peek(_HEAD)[:_HEAD]
    suffix = Path(re.sub(r"\.(gz|xz)$", "", name.lower())).suffix
    if b"%PDF-" in start[:1024] or suffix == ".pdf":
        yield Piece(name, articles.pdf_documents, data := _whole(stream), len(data), whole=True)
        return
    if suffix in (".xlsx", ".xls", ".ods", ".parquet"):
        yield from _batches(name, _workbook(Upload(name, _whole(stream))))
        return
    # The head may stop in the middle of a character.
    sniffed = UnicodeDammit(
        start.rstrip(bytes(range(128, 256))) if len(start) == _HEAD and b"\0" not in start else start,
        user_encodings=["utf-8", "windows-1252"],
    )
    head, encoding = sniffed.unicode_markup or "", sniffed.original_encoding or "utf-8"
    if not head.strip():
        raise InputError("it is empty")
    if head.count("\0") > 2 + len(head) // 1000 or start.startswith(b"PK\x03\x04"):
        raise InputError("it is no text, table, XML, HTML or PDF file")
    if suffix in (".html", ".htm", ".xhtml") or re.search(r"(?i)<!doctype html|<html[ >]", head[:1000]):
        yield Piece(name, articles.html_documents, data := _whole(stream), len(data), whole=True)
    elif suffix in (".xml", ".nxml") or re.match(r"\s*<(?:\?xml|!DOCTYPE|article[ >]|Pubmed|pmc-)", head):
        yield from _batches(name, articles.xml_documents(stream))
    else:
        encoding = {"utf-8": "utf-8-sig", "utf-16le": "utf-16", "utf-16be": "utf-16"}.get(encoding, encoding)
        yield from _cut_text(name, suffix, head, io.TextIOWrapper(stream, encoding, errors="replace"))


def _cut_text(name: str, suffix: str, head: str, stream: IO[str]) -> Iterator[Piece]:
    head = re.sub(r"\r\n?", "\n", head)
    if suffix in (".jsonl", ".ndjson"):
        yield from _chunks(name, stream, "", records.jsonl_documents)
        return
    if suffix in (".csv", ".tsv"):
        yield from _batches(name, _table(head, stream))
        return
    for mark, first_line, read in _RECORD_FORMATS:
        if re.search(mark, head) and (first_line or suffix == ".json"):
            yield from _chunks(name, stream, first_line, read)
            return
    if suffix == ".json":
        yield from _batches(name, records.json_documents(_whole(stream)))
    elif suffix in (".ris", ".bib", ".nbib", ".ciw"):
        raise InputError(f"it holds no {suffix[1:].upper()} records")
    elif len(_header(head)[2]) > 1:
        yield from _batches(name, _table(head, stream))
    else:
        yield Piece(name, articles.text_documents, text := _whole(stream), len(text), whole=True)


def _chunks(name: str, stream: IO[str], first_line: str, read: Callable[[str], Any]) -> Iterator[Piece]:
    """Text in pieces that end between two records."""
    begins = re.compile(first_line).match
    carried = ""
    while text := carried + stream.read(PIECE_SIZE):
        lines, size = [text, stream.readline(MAX_WHOLE_MB * 2**20)], 0
        while (carried := stream.readline(MAX_WHOLE_MB * 2**20)) and not begins(carried):
            lines.append(carried)
            if (size := size + len(carried)) > MAX_WHOLE_MB * 2**20:
                raise InputError(f"a record is larger than the limit of {MAX_WHOLE_MB} MB")
        yield Piece(name, read, text := "".join(lines).replace("\n\ufeff", "\n"), len(text))


def _batches(name: str, documents: Iterable[Document]) -> Iterator[Piece]:
    batch, size = list[Document](), 0
    try:
        for document in documents:
            batch.append(document)
            if (size := size + sum(map(len, document)) + 100) > PIECE_SIZE:
                yield Piece(name, iter, batch, size)
                batch, size = [], 0
    except Exception:
        yield Piece(name, iter, batch, size)  # what came before the damage still counts
        raise
    yield Piece(name, iter, batch, size)


def _header(head: str) -> tuple[int, str, list[str]]:
    """The header's line, the separator, and the header's cells that the miner reads (none if no header)."""
    best: tuple[int, str, list[str]] = (0, ",", [])
    for number, line in enumerate(head.split("\n")[:20]):
        for separator in ",;\t|":
            cells = [
                cell for cell in next(csv.reader([line], delimiter=separator), []) if records.field_of(cell)
            ]
            if len(cells) > len(best[2]) and any(records.field_of(c) in records.TEXT_FIELDS for c in cells):
                best = (number, separator, cells)
    return best


def _table(head: str, stream: IO[str]) -> Iterator[Document]:
    import pandas as pd

    line, separator, columns = _header(head)
    if not columns:
        raise InputError("it has no column called Title, Abstract or Text")
    for _ in range(line):
        stream.readline()
    bare = separator == "\t" and head.startswith("PT\t")  # Web of Science quotes nothing
    for rows in pd.read_csv(
        stream,
        sep=separator,
        usecols=lambda column: bool(records.field_of(column)) or column == "PT",
        dtype=object,
        na_filter=False,
        index_col=False,
        skipinitialspace=True,
        quoting=csv.QUOTE_NONE if bare else csv.QUOTE_MINIMAL,
        chunksize=_ROWS,
    ):
        yield from map(records.to_document, rows.to_dict("records"))


def _workbook(source: Upload) -> Iterator[Document]:
    from lumiscout.io.tables import read_chunks

    for table in read_chunks(source, _ROWS, ("title", "article title", "abstract", "text")):
        if not any(records.field_of(column) in records.TEXT_FIELDS for column in table.frame):
            raise InputError("it has no column called Title, Abstract or Text")
        yield from map(records.to_document, table.frame.to_dict("records"))
