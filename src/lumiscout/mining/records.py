"""Records of names and values as documents, and the JSON that holds them."""

import json
import re
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from lumiscout.errors import InputError
from lumiscout.io.files import decode
from lumiscout.mining.documents import Document, find_doi

NAMES = {
    "title": "title articletitle documenttitle itemtitle papertitle primarytitle dctitle displayname ti t1",
    "abstract": "abstract abstracts abstractnote abstracttext notesabstract dcdescription description "
    "summary ab n2",
    "keywords": "keywords keyword keywordlist authorkeywords indexkeywords keywordsplus authkeywords "
    "manualtags automatictags subtitle de kw",
    "body": "text fulltext body bodytext content paragraph",
    "doi": "doi itemdoi prismdoi digitalobjectidentifier electronicresourcenum di do",
    "identifier": "id eid ut pmid pubmedid document utuniquewosid",
}
TEXT_FIELDS = ("title", "abstract", "body")
_FIELDS = {name: field for field, names in NAMES.items() for name in names.split()}
_ABSTRACT = re.compile(r"(?:[a-z]+[ _.])?abstract(?:[ _.(]+[a-z]+){0,2}\)?")  # such as "Abstract (English)"
_NO_ABSTRACT = "[No abstract available]"

_CONTAINERS = (
    *("reactions", "message", "items", "results", "data", "records", "papers"),
    *("articles", "documents", "entries", "entry", "hits", "publications", "works"),
)
_OTHER_WORKS = re.compile("ref|cit|bib_|relat|recommend|^meta$|^facets$", re.I)
_DOCUMENT_START = re.compile(r"[^\s\ufeff]")


@lru_cache(maxsize=1024)
def field_of(name: str) -> str | None:
    """The field of a `Document` that a column or key holds."""
    name = name.strip().lower()
    return _FIELDS.get(re.sub(r"[^a-z0-9]", "", name), "abstract" if _ABSTRACT.fullmatch(name) else None)


def fields_of(names: list[str]) -> list[str | None]:
    """In a record of Web of Science, ID is Keywords Plus."""
    return ["keywords" if name == "ID" and "PT" in names else field_of(name) for name in names]


def join_fields(values: Iterable[tuple[str, str]]) -> Document:
    """A document from (field, text) pairs. The first title, DOI and identifier count; other texts add up."""
    texts: dict[str, dict[str, None]] = {}
    for field, text in values:
        if text and text != _NO_ABSTRACT and (field != "doi" or find_doi(text)):
            texts.setdefault(field, {})[text] = None
    return Document(
        **{
            field: next(iter(parts)) if field in ("title", "doi", "identifier") else "\n\n".join(parts)
            for field, parts in texts.items()
        }
    )


def _text(value: Any) -> str:
    if isinstance(value, Document):
        return value.text
    if isinstance(value, list | dict):
        return "; ".join(filter(None, map(_text, value.values() if isinstance(value, dict) else value)))
    return str(value).strip() if isinstance(value, str | int) and not isinstance(value, bool) else ""


def to_document(record: Iterable[tuple[str, Any]]) -> Document:
    """A document from (name, value) pairs."""
    pairs = list(record)
    fields = fields_of([name for name, _ in pairs])
    return join_fields(
        (field, _text(value)) for field, (_, value) in zip(fields, pairs, strict=True) if field
    )


def _is_position(value: Any) -> bool:
    return isinstance(value, int | float) or (isinstance(value, str) and value.isdecimal())


def _is_inverted(record: dict[str, Any]) -> bool:
    """OpenAlex gives an abstract as the positions of each word."""
    return all(isinstance(at, list) and at and all(map(_is_position, at)) for at in record.values())


def _rows(record: dict[str, Any]) -> list[Document]:
    """The rows of a table that is stored by columns; none if the object is no such table."""
    columns = [
        list(value.values()) if isinstance(value, dict) and all(map(str.isdigit, value)) else value
        for value in record.values()
    ]
    if not all(isinstance(column, list) and len(column) == len(columns[0]) > 1 for column in columns):
        return []
    return [to_document(zip(record, row, strict=True)) for row in zip(*columns, strict=True)]


def _holds_papers(name: str, value: Any) -> bool:
    inner = value if isinstance(value, list) else [value]
    if name in _CONTAINERS:
        return any(isinstance(item, Document | dict) for item in inner)
    papers = (item for item in inner if isinstance(item, Document))
    return any(paper.title and (paper.abstract or paper.doi) for paper in papers) and not _OTHER_WORKS.search(
        name
    )


def _read_object(record: dict[str, Any]) -> Any:
    """Each record becomes a document as it is parsed, so that a large file is never held as objects."""
    if isinstance(record.get("target"), dict) and "material_string" in record["target"]:
        return to_document([("doi", record.get("doi")), ("text", record["target"]["material_string"])])
    if record and _is_inverted(record):
        words = sorted((float(place), word) for word, places in record.items() for place in places)
        return " ".join(word for _, word in words)
    fields = set(map(field_of, record))
    if fields.isdisjoint((*TEXT_FIELDS, "doi")):
        return record
    if "doi" not in fields and any(_holds_papers(name, value) for name, value in record.items()):
        return record
    return _rows(record) or to_document(record.items())


def _papers(value: Any, listed: bool = True) -> Iterator[Document]:
    """The documents within a value. In a list of papers, a text is a paper and anything else is a fault."""
    if isinstance(value, Document):
        yield value
    elif isinstance(value, dict):
        containers = [name for name in _CONTAINERS if isinstance(value.get(name), list | dict | Document)]
        for name in containers or [name for name in value if not _OTHER_WORKS.search(name)]:
            yield from _papers(value[name], listed=bool(containers))
    elif isinstance(value, list):
        found = [list(_papers(item, listed)) for item in value]
        if listed or any(found):
            yield from (document for documents in found for document in documents or [Document()])
    elif isinstance(value, str) and listed:
        yield Document(body=value)


def _json_documents(text: str) -> Iterator[Document]:
    parser = json.JSONDecoder(object_hook=_read_object, strict=False)
    end = 0
    try:
        while start := _DOCUMENT_START.search(text, end):
            content, end = parser.raw_decode(text, start.start())
            yield from _papers(content)
    except RecursionError as error:
        raise InputError("it is nested too deeply") from error
    except ValueError as error:
        raise InputError(f"not valid JSON: {error}") from error


def json_documents(data: bytes) -> Iterator[Document]:
    """Records or texts, in one or more answers of a database, or recipes (each one's target as printed)."""
    return _json_documents(decode(data))


def jsonl_documents(text: str) -> Iterator[Document]:
    for line in filter(str.strip, text.split("\n")):
        try:
            yield from list(_json_documents(line)) or [Document()]
        except InputError as error:
            yield Document(problem=str(error))
