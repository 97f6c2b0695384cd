"""Exports whose records are text: RIS and its relatives, which tag each line, and BibTeX.

The libraries for these formats are strict, and drop records that databases really write.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from lumiscout.mining.documents import Document
from lumiscout.mining.formats import bibtex
from lumiscout.mining.records import join_fields


@dataclass(frozen=True)
class Tags:
    """`pattern` captures the tag that opens a line, and `fields` gives the tags of each document field."""

    pattern: str
    first: str
    fields: dict[str, str]

    def documents(self, text: str) -> Iterator[Document]:
        """A record runs from its first tag to ER, and either may be lost. An untagged line goes on."""
        field_of = {tag: field for field, tags in self.fields.items() for tag in tags.split()}
        parts = re.split(rf"\n{self.pattern}", f"\n{text}\n")
        record = list[tuple[str, str]]()
        opened = False
        for tag, value in zip(parts[1::2], parts[2::2], strict=True):
            if tag in (self.first, "ER"):
                if opened or record:
                    yield join_fields(record)
                record = []
                opened = tag == self.first
            if tag in field_of:
                record.append((field_of[tag], " ".join(value.split())))
        if opened or record:
            yield join_fields(record)


_GAP = r"[ \t\xa0]"
_RIS = Tags(
    rf"{_GAP}{{0,8}}([A-Z][A-Z0-9])(?:{_GAP}{{2,4}}-|{_GAP}-(?=\s)|(?<=ER)(?=\n))",
    "TY",
    {"title": "TI T1 CT BT", "abstract": "AB N2", "keywords": "KW TT", "doi": "DO DI L3 M3 UR"},
)
_MEDLINE = Tags(
    r"([A-Z]{2,4}) {0,2}- ",
    "PMID",
    {
        "title": "TI BTI",
        "abstract": "AB OAB",
        "keywords": "OT MH",
        "doi": "LID AID",
        "identifier": "PMID",
    },
)
_TWO_LETTERS = r"([A-Z][A-Z0-9])(?=\s)"
_WEB_OF_SCIENCE = Tags(
    _TWO_LETTERS,
    "PT",
    {"title": "TI", "abstract": "AB", "keywords": "DE ID", "doi": "DI", "identifier": "UT"},
)
_REFWORKS = Tags(_TWO_LETTERS, "RT", {"title": "T1", "abstract": "AB", "keywords": "K1", "doi": "DO"})
_ENDNOTE = Tags(r"%(\S)(?=\s)", "0", {"title": "T", "abstract": "X", "keywords": "K Q", "doi": "R U"})

# What begins a record, and the reader.
_FORMATS: list[tuple[str, Callable[[str], Iterator[Document]]]] = [
    (rf"TY{_GAP}{{1,4}}-", _RIS.documents),
    (r"PMID- ", _MEDLINE.documents),
    (r"PT [A-Z] *\n{1,2}[A-Z][A-Z0-9]\s", _WEB_OF_SCIENCE.documents),
    (r"RT [A-Z][a-z][A-Za-z ,/]{1,40}\n{1,2}[A-Z][A-Z0-9] ", _REFWORKS.documents),
    (r"%0 +\w", _ENDNOTE.documents),
    (bibtex.OPENING, bibtex.documents),
]
_OPENING = re.compile(rf"\n{_GAP}{{0,8}}(?:{'|'.join(f'({opening})' for opening, _ in _FORMATS)})")
_JOINED_RIS = re.compile(r"(ER {1,2}- *)(?=TY {1,2}-)")


def next_record(text: str) -> int:
    """The place of the first line end that a record follows, or -1."""
    opening = _OPENING.search(text)
    return opening.start() if opening else -1


def tagged_documents(text: str) -> Iterator[Document]:
    """The records of exports that were joined end to end, in one format or in several."""
    text = "\n" + _JOINED_RIS.sub("\\1\n", text)
    start = 0
    read = None
    for opening in _OPENING.finditer(text):
        _, reader = _FORMATS[(opening.lastindex or 0) - 1]
        if read and reader != read:
            yield from read(text[start : opening.start()])
            start = opening.start()
        read = reader
    if read:
        yield from read(text[start:])
