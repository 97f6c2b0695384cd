"""Files and folders, cut into pieces that a worker can read without seeing the file.

The format is told from the content. Files of many records are streamed, so their size is not limited.
"""

import gzip
import io
import lzma
import os
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from lumiscout.errors import InputError
from lumiscout.io.files import Source, Upload, source_name
from lumiscout.mining import records
from lumiscout.mining.documents import Document
from lumiscout.mining.formats import articles, streams, tagged, xml
from lumiscout.mining.formats.streams import HEAD_SIZE

Reader = Callable[[Any], Iterable[Document]]
_UNPACK: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"\xfd7": lzma.open}
_OTHER_DOCUMENTS = ("PK\x03\x04", "{\\rtf")
_DELIMITED = (".csv", ".tsv")
_JSON_BY_LINE = (".jsonl", ".ndjson")
_TAGGED = (".ris", ".bib", ".bibtex", ".nbib", ".ciw", ".enw")
_WOS_HEADS = ("FN Clarivate", "FN Thomson", "FN ISI")
_HTML = re.compile(r"(?i)<!doctype html|<html[ >]")
_XML = re.compile(r"\s*<(?:\?xml|!DOCTYPE|article[ >]|Pubmed|pmc-|xml>|records>|feed[ >])")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"\n]*"\s*:|\s*\[\s*"[^"\n]*"\s*,')
_JSON_LINES = re.compile(r'\s*\{ ?".*\} *\n\s*\{')


@dataclass(frozen=True)
class Piece:
    """Part of a file, and the function that turns it into documents."""

    file: str
    read: Reader
    content: Any
    size: int
    whole: bool = False
    """True if the file is one paper."""
    left_out: Sequence[str] = ()
    """The parts of the file that hold no papers, each with the reason."""


def list_sources(sources: Source | Iterable[Source]) -> list[Source]:
    """The sources with each folder replaced by the files in and below it, hidden ones apart."""
    listed: list[Source] = []
    if isinstance(sources, str | os.PathLike | Upload):
        sources = [sources]
    for source in sources:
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
            stream = stack.enter_context(io.BufferedReader(raw, HEAD_SIZE))
            if unpack := _UNPACK.get(stream.peek(2)[:2]):
                stream = stack.enter_context(io.BufferedReader(unpack(stream), HEAD_SIZE))
            yield from _cut(name, stream)
    except MemoryError:
        raise
    except Exception as error:  # each library has its own errors for a damaged file
        yield Piece(name, _refuse, explain(error), 0)


def _cut(name: str, stream: io.BufferedReader) -> Iterator[Piece]:
    from lumiscout.mining.formats import tables  # workers do without the table libraries

    suffix = Path(re.sub(r"\.(gz|xz)$", "", name.lower())).suffix
    if b"%PDF-" in stream.peek(HEAD_SIZE)[:1024] or suffix == ".pdf":
        yield _article(name, articles.pdf_documents, stream)
    elif suffix in tables.PACKED:
        documents, left_out = tables.workbook_documents(Upload(name, streams.read_whole(stream)))
        yield Piece(name, iter, [], 0, left_out=left_out)
        yield from _batches(name, documents)
    else:
        yield from _cut_text(name, suffix, stream)


def _cut_text(name: str, suffix: str, stream: io.BufferedReader) -> Iterator[Piece]:
    from lumiscout.mining.formats import tables

    head = streams.head_of(stream)
    has_records = suffix in _TAGGED or head.startswith(_WOS_HEADS) or tagged.next_record(f"\n{head}") >= 0
    if head.count("\0") > 2 + len(head) // 1000 or head.startswith(_OTHER_DOCUMENTS):
        raise InputError("it is no text, table, XML, HTML or PDF file")
    elif not head.strip():
        raise InputError("it is empty")
    elif suffix in (".html", ".htm", ".xhtml") or _HTML.search(head[:1000]):
        yield _article(name, articles.html_documents, stream)
    elif suffix in (".xml", ".nxml") or _XML.match(head):
        yield from _batches(name, xml.xml_documents(streams.blocks(stream)))
    elif (suffix in _JSON_BY_LINE and not head.startswith("[")) or _JSON_LINES.match(head):
        yield from _chunks(name, stream, lambda block: block.find("\n"), records.jsonl_documents)
    elif suffix in (".json", *_JSON_BY_LINE) or _JSON.match(head):
        yield from _batches(name, records.json_documents(streams.read_whole(stream)))
    elif has_records and not (suffix in _DELIMITED and tables.is_table(head)):
        yield from _chunks(name, stream, tagged.next_record, tagged.tagged_documents)
    elif suffix in _DELIMITED or tables.is_table(head):
        yield from _batches(name, tables.delimited_documents(head, streams.blocks(stream)))
    else:
        yield _article(name, articles.text_documents, stream)


def _article(name: str, read: Reader, stream: io.BufferedReader) -> Piece:
    data = streams.read_whole(stream)
    return Piece(name, read, data, len(data), whole=True)


def _chunks(name: str, stream: io.BufferedReader, cut: Callable[[str], int], read: Reader) -> Iterator[Piece]:
    return (Piece(name, read, text, len(text)) for text in streams.chunks(streams.blocks(stream), cut))


def _batches(name: str, documents: Iterable[Document]) -> Iterator[Piece]:
    batch = list[Document]()
    size = 0
    try:
        for document in documents:
            batch.append(document)
            size += sum(map(len, document)) + 100
            if size > streams.PIECE_SIZE:
                yield Piece(name, iter, batch, size)
                batch = []
                size = 0
    except Exception:
        yield Piece(name, iter, batch, size)  # what came before the damage still counts
        raise
    yield Piece(name, iter, batch, size)
