"""Bibliographic records as documents: RIS, Web of Science, MEDLINE, BibTeX, JSON and table rows."""

import io
import json
import re
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from lumiscout.errors import InputError
from lumiscout.mining.documents import Document

_NAMES = {
    "title": "title articletitle documenttitle primarytitle dctitle displayname ti t1",
    "abstract": "abstract abstracts abstractnote abstracttext notesabstract dcdescription summary ab n2",
    "keywords": "keywords keyword authorkeywords indexkeywords keywordsplus authkeywords manualtags de kw",
    "body": "text fulltext body content paragraph",
    "doi": "doi prismdoi digitalobjectidentifier di do",
    "identifier": "id eid ut pmid pubmedid document utuniquewosid",
}
_FIELDS = {name: field for field, names in _NAMES.items() for name in names.split()}
TEXT_FIELDS = ("title", "abstract", "body")


@lru_cache(maxsize=1024)
def field_of(name: str) -> str | None:
    """The field of a `Document` that a column or key holds."""
    return _FIELDS.get(re.sub(r"[^a-z0-9]", "", name.lower()))


def _text(value: Any) -> str:
    if isinstance(value, list):
        return "; ".join(map(_text, value))
    return str(value).strip() if isinstance(value, str | int) else ""


def to_document(record: Mapping[str, Any]) -> Document:
    fields: dict[str, str] = {}
    for name, value in record.items():
        field = "keywords" if name == "ID" and "PT" in record else field_of(name)  # Keywords Plus
        if field and (text := _text(value)) and text != "[No abstract available]":
            if field not in fields:
                fields[field] = text
            elif field in ("keywords", "body"):
                fields[field] += "\n\n" + text
    return Document(**fields)


def ris_documents(text: str) -> Iterator[Document]:
    import rispy

    # The parser drops a last record that has lost its end mark.
    for entry in rispy.loads(text if re.search(r"ER  -\s*$", text[-200:]) else text + "\nER  - \n"):
        entry.pop("id", None)  # a number that starts again in each file
        yield to_document(entry)


def wos_documents(text: str) -> Iterator[Document]:
    from wosfile import PlainTextReader

    # The reader insists on a whole file's first and last lines, and on a value after every tag.
    records = re.sub(r"(?m)^\ufeff?(?:FN .*|VR .*|(?!ER)[A-Z][A-Z0-9] *|[ \t]+)$", "", text).rstrip()
    records += "" if records.endswith("\nER") or not records else "\nER"
    return map(to_document, PlainTextReader(io.StringIO(f"FN -\nVR 1.0\n{records}\nEF\n")))


def medline_documents(text: str) -> Iterator[Document]:
    """PubMed's own text format, which is RIS with other tags."""
    for record in re.split(r"(?m)^(?=PMID- )", re.sub(r"\n {6}", " ", text))[1:]:
        tags = re.findall(r"(?m)^([A-Z]{2,4}) {0,2}- (.*)$", record)
        yield to_document(
            dict(tags)
            | {
                "keywords": [value for tag, value in tags if tag in ("OT", "MH")],
                "doi": [value for _, value in tags if value.endswith("[doi]")][:1],
            }
        )


def bibtex_documents(text: str) -> Iterator[Document]:
    from bibtexparser.bparser import BibTexParser

    parser = BibTexParser(ignore_nonstandard_types=False, interpolate_strings=False)
    entries = parser.parse(text.replace("\xa0", " "), partial=True).entries
    for entry in entries:
        yield to_document({name: value for name, value in entry.items() if name != "ID"})
    opened = len(re.findall(r"(?mi)^[ \t]*@(?!string|comment|preamble)\w+ *[{(]", text))
    if opened > len(entries):
        raise InputError(f"{opened - len(entries)} of its entries are malformed, and were left out")


def _prune(record: dict[str, Any]) -> dict[str, Any]:
    """Only what the miner reads, so that a large file never becomes objects as a whole."""
    if isinstance(record.get("target"), dict) and "material_string" in record["target"]:
        return {"doi": record.get("doi"), "text": record["target"]["material_string"]}
    return {
        name: value
        for name, value in record.items()
        if field_of(name) or name in ("material_string", "PT", *_CONTAINERS)
    }


_CONTAINERS = ("reactions", "message", "items", "results", "data", "records", "papers")


def _load(data: str | bytes) -> Any:
    try:
        return json.loads(data, object_hook=_prune)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON: {error}") from error


def _json_document(record: Any) -> Document:
    if isinstance(record, str):
        return Document(body=record)
    if not isinstance(record, dict) or not any(field_of(name) in TEXT_FIELDS for name in record):
        raise InputError("a record has no title, abstract or text")
    return to_document(record)


def json_documents(data: str | bytes) -> Iterator[Document]:
    """A list of records or of texts, or a set of synthesis recipes (each one's target as printed)."""
    content = _load(data)
    while isinstance(content, dict) and (inner := next((n for n in _CONTAINERS if n in content), None)):
        content = content[inner]
    return _each(content if isinstance(content, list) else [content], lambda record: record)


def jsonl_documents(text: str) -> Iterator[Document]:
    lines = [line for line in text.split("\n") if line.strip()]
    return _each(lines, _load)


def _each(items: list[Any], load: Callable[[Any], Any]) -> Iterator[Document]:
    """One bad record costs no other. It leaves an empty document, so that the others keep their numbers."""
    problems = []
    for item in items:
        try:
            yield _json_document(load(item))
        except (ValueError, RecursionError) as error:
            problems.append(str(error))
            yield Document()
    if problems:
        raise InputError(f"{len(problems)} of its records could not be read ({problems[0]})")
