"""BibTeX as databases write it: spaces in keys and field names, lost commas, and braces that never close."""

import re
from collections.abc import Iterator

from lumiscout.mining.documents import Document
from lumiscout.mining.records import to_document

OPENING = r"@[A-Za-z]{4,30}(?: [A-Za-z]{2,20})? ?[{(](?=[^=]{0,300}=)"
_ENTRY = re.compile(r"\n[ \t\xa0]{0,40}@([A-Za-z]{4,30}(?: [A-Za-z]{2,20})?|www|set)\s{0,2}[{(]")
_JOINED = re.compile(r"\}[ ,]{0,2}(?=@[A-Za-z]{4,30}\{[^\n{}=]{0,200},\s{0,40}\w{1,30} {0,20}=)")
_NOT_PAPERS = ("comment", "preamble", "string")
_COMMENT = re.compile(r"\n[ \t]{0,40}%.*")
_FIELD = re.compile(r'([,\n]\s{0,80})([A-Za-z][^\n,={}"]{0,60})=\s{0,80}')
_OPENERS = ("{", '"')
_CLOSERS = ("}", '"')


def _fields(entry: str) -> Iterator[tuple[str, str]]:
    """Each field's name and value.

    What looks like a field may be `, x = 0.1` in an abstract. It is one if two of three signs agree: the
    value before it has a closing mark, that value's braces balance, and it is laid out as a field.
    """
    name = ""
    start = 0
    scanned = 0
    depth = 0
    for field in _FIELD.finditer(entry):
        since = entry[scanned : field.start()]
        depth += since.count("{") - since.count("}")
        scanned = field.start()
        closed = since.rstrip(" \t\n,").endswith(_CLOSERS)
        laid_out = "\n" in field[1] and entry.startswith(_OPENERS, field.end())
        if entry.startswith(_OPENERS, start) and sum((closed, depth == 0, laid_out)) < 2:
            continue
        yield name, entry[start : field.start()]
        name = field[2]
        start = field.end()
        depth = 0
    # Whatever follows the entry's last brace is a comment.
    yield name, entry[start:].rpartition("}")[0] or entry[start:]


def _document(entry: str) -> Document:
    fields = _fields("," + _COMMENT.sub("", entry))
    document = to_document((name, value.strip(' \t\n,{}"')) for name, value in fields)
    if entry.count("{") >= entry.count("}") and not entry.rstrip().endswith(("}", ")")):
        key = entry.partition(",")[0].strip()[:60]
        return document._replace(problem=f"the entry {key!r} breaks off")
    return document


def documents(text: str) -> Iterator[Document]:
    parts = _ENTRY.split(_JOINED.sub("}\n", f"\n{text}"))
    for kind, entry in zip(parts[1::2], parts[2::2], strict=True):
        if kind.lower() not in _NOT_PAPERS:
            yield _document(entry)
