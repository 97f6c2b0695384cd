"""XML: JATS articles, and the records of PubMed, EndNote and Atom feeds (arXiv, the Scopus API)."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from lumiscout.errors import InputError
from lumiscout.mining.documents import Document
from lumiscout.mining.formats.streams import check_record_size
from lumiscout.mining.records import field_of, join_fields
from lumiscout.mining.text import BLOCK_TAGS

_RECORDS = (
    "{*}article",
    "{*}PubmedArticle",
    "{*}PubmedBookArticle",
    "{http://www.w3.org/2005/Atom}entry",
    "record",
)
_DECLARATION = re.compile(r"<\?xml\s[^<>]{0,200}>")


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def element_text(element: Any) -> str:
    """An element's text. Superscripts keep their tags, by which a citation is told from a charge."""
    name = _name(element)
    inner = [element.text or ""]
    if not name:  # a comment, or an entity that was left unresolved
        return element.text if element.text and re.fullmatch(r"&\w+;", element.text) else ""
    if name in ("ref-list", "listbibl", "bibliography", "xref", "annotation", "script", "style", "nav"):
        return ""
    if name == "tex-math" and element.getparent().find("{*}math") is not None:  # the same formula twice
        return ""
    for child in element:
        inner += [element_text(child), child.tail or ""]
    text = "".join(part if index % 2 else re.sub(r"\s+", " ", part) for index, part in enumerate(inner))
    block = name in BLOCK_TAGS or name in ("abstracttext", "para")
    return f"<sup>{text}</sup>" if name == "sup" else f"\n\n{text}\n\n" if block else text


def texts_at(root: Any, *paths: str) -> str:
    found = (root.iterfind(".//{*}" + path.replace("/", "/{*}")) for path in paths)
    return "\n\n".join(element_text(element).strip() for elements in found for element in elements)


def _document(root: Any) -> Document:
    if _name(root) in ("record", "entry"):
        named = ((field_of(_name(element)), element) for element in root.iter())
        return join_fields((field, "".join(element.itertext()).strip()) for field, element in named if field)
    if _name(root).startswith("pubmed"):
        return Document(
            title=texts_at(root, "ArticleTitle"),
            abstract=texts_at(root, "AbstractText"),
            keywords=texts_at(root, "Keyword", "DescriptorName"),
            doi=texts_at(
                root, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']", "ELocationID[@EIdType='doi']"
            ),
            identifier=texts_at(root, "MedlineCitation/PMID"),
        )
    return Document(
        title=texts_at(root, "article-meta/title-group/article-title")
        or texts_at(root, "title-group/article-title"),
        abstract=texts_at(root, "abstract"),
        keywords=texts_at(root, "kwd"),
        body=texts_at(root, "body", "floats-group"),
        doi=texts_at(root, "article-id[@pub-id-type='doi']"),
    )


def _records(text: Iterable[str]) -> Iterator[Any]:
    """Each record as it ends. A declaration begins a new file. No entity, DTD or address is ever followed."""
    from lxml import etree

    parser = None
    size = 0
    for block in text:
        for index, part in enumerate(_DECLARATION.split(block)):
            if index and parser is not None:
                parser.close()
                parser = None
            if parser is None and not part.strip():
                continue
            parser = parser or etree.XMLPullParser(
                tag=_RECORDS, encoding="utf-8", resolve_entities=False, no_network=True, load_dtd=False
            )
            check_record_size(size := size + len(part))
            try:
                parser.feed(part.encode(errors="replace"))
            finally:  # what came before the damage still counts
                for _, element in parser.read_events():
                    size = 0
                    yield element
    if parser is not None:
        parser.close()


def xml_documents(text: Iterable[str]) -> Iterator[Document]:
    found = False
    for element in _records(text):
        if next(element.iterdescendants(_RECORDS), None) is None:  # else it wraps a record that has been read
            found = True
            yield _document(element)
        element.clear()
        while element.getprevious() is not None and element.getparent() is not None:
            del element.getparent()[0]
    if not found:
        raise InputError("it is XML, but holds no JATS or PubMed article, EndNote record or Atom entry")
