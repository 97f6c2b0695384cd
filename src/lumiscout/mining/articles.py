"""Whole articles as documents, without their reference lists: XML, HTML, PDF and plain text."""

import re
from collections.abc import Iterator
from threading import Lock
from typing import IO, Any

from lumiscout.errors import InputError
from lumiscout.io.files import decode
from lumiscout.mining.documents import Document, find_doi
from lumiscout.mining.text import BLOCK_TAGS

_HEADING = (
    r"(?:[0-9IVX]{1,4}\.? {0,9}|[^\w\n] {0,9}){0,3}(?:(?:notes and |list of )?references?"
    r"(?: and notes| cited| list)?|bibliography|literature(?: cited)?|works cited|r e f e r e n c e s"
    r"|literatur|références|参考文献)[ :.*]{0,3}"
)
_REFERENCES = re.compile(rf"(?im)^[ \t]{{0,40}}{_HEADING}(?:$|(?= ?\[1\]))")
_APPENDIX = re.compile(r"(?im)^[ \t]{0,40}(?:appendix|supplementary|supporting information|chapter [0-9])")
_CITATION = re.compile(
    r"(?m)^[ \t]{0,8}(?:\[[0-9]{1,3}\]|\([0-9]{1,3}\)|[0-9]{1,3}\.?) ?"
    r"(?:(?:[A-Z]\.[ -]?){1,3}[A-Z][a-z]|[A-Z][a-z]{1,20},? [A-Z]{1,2}[.,])"
    r"[\s\S]{0,500}?\b(?:19|20)[0-9]{2}\b.{0,300}"
)
_NOT_THE_PAPER = re.compile(
    r"(?<![a-z])(?:references?|ref-?list|refs|bibliograph\w*|biblist"
    r"|cited-?by|citing|related|recommend\w*)(?![a-z])",
    re.I,
)
_PDFIUM = Lock()  # the library allows one thread at a time
_HEAD = 5000
"""A text's own DOI stands within this many characters of its start."""


def without_references(text: str) -> str:
    """The text less numbered citations and reference lists, which end at an appendix or not at all."""
    kept, at = [], 0
    for heading in _REFERENCES.finditer(text):
        # The word also stands in tables of contents, and over columns; a real list soon gives a year.
        following = text[heading.end() : heading.end() + 400]
        listed = re.search(r"\b(?:19|20)[0-9]{2}\b|^\s*(?:\[1\]|1\.)", following)
        if heading.start() >= at and (listed or 2 * heading.start() > len(text) or len(following) < 400):
            kept.append(text[at : heading.start()])
            appendix = _APPENDIX.search(text, heading.end())
            at = appendix.start() if appendix else len(text)
    return _CITATION.sub("\n", "\n\n".join([*kept, text[at:]]))


def text_documents(text: str) -> Iterator[Document]:
    body = without_references(text)
    yield Document(body=body, doi=find_doi(body[:_HEAD]))


def pdf_documents(data: bytes) -> Iterator[Document]:
    import pypdfium2

    with _PDFIUM, pypdfium2.PdfDocument(data) as pdf:
        pages = [page.get_textpage().get_text_bounded() for page in pdf]
        about = " ".join(pdf.get_metadata_dict().values())
    if not any(page.strip() for page in pages):
        raise InputError("it holds no text: a scan needs OCR first")
    body = without_references("\n".join(pages).replace("\r\n", "\n").replace("\ufffe", "-"))
    yield Document(body=body, doi=find_doi(about) or find_doi(body[: len(pages[0])]))


def _name(element: Any) -> str:
    return element.tag.rpartition("}")[2].lower() if isinstance(element.tag, str) else ""


def _text(element: Any) -> str:
    """An element's text. Superscripts keep their tags, by which a citation is told from a charge."""
    name, inner = _name(element), [element.text or ""]
    if not name:  # a comment, or an entity that was left unresolved
        return element.text if element.text and re.fullmatch(r"&\w+;", element.text) else ""
    if name in ("ref-list", "listbibl", "bibliography", "xref", "annotation", "script", "style", "nav"):
        return ""
    if name == "tex-math" and element.getparent().find("{*}math") is not None:  # the same formula twice
        return ""
    for child in element:
        inner += [_text(child), child.tail or ""]
    text = "".join(part if index % 2 else re.sub(r"\s+", " ", part) for index, part in enumerate(inner))
    block = name in BLOCK_TAGS or name in ("abstracttext", "para")
    return f"<sup>{text}</sup>" if name == "sup" else f"\n\n{text}\n\n" if block else text


def _all(root: Any, *paths: str) -> str:
    found = (root.iterfind(".//{*}" + path.replace("/", "/{*}")) for path in paths)
    return "\n\n".join(_text(element).strip() for elements in found for element in elements)


def _xml_document(root: Any) -> Document:
    if _name(root).startswith("pubmed"):
        return Document(
            title=_all(root, "ArticleTitle"),
            abstract=_all(root, "AbstractText"),
            keywords=_all(root, "Keyword", "DescriptorName"),
            doi=_all(
                root, "PubmedData/ArticleIdList/ArticleId[@IdType='doi']", "ELocationID[@EIdType='doi']"
            ),
            identifier=_all(root, "MedlineCitation/PMID"),
        )
    return Document(
        title=_all(root, "article-meta/title-group/article-title") or _all(root, "title-group/article-title"),
        abstract=_all(root, "abstract"),
        keywords=_all(root, "kwd"),
        body=_all(root, "body", "floats-group"),
        doi=_all(root, "article-id[@pub-id-type='doi']"),
    )


def xml_documents(stream: IO[bytes]) -> Iterator[Document]:
    """Each JATS or PubMed article, one at a time. No entity, DTD or address is ever followed."""
    from lxml import etree

    tags = ("{*}article", "{*}PubmedArticle", "{*}PubmedBookArticle")
    found = False
    for _, element in etree.iterparse(
        stream, tag=tags, resolve_entities=False, no_network=True, load_dtd=False
    ):
        found = True
        yield _xml_document(element)
        element.clear()
        while element.getprevious() is not None and element.getparent() is not None:
            del element.getparent()[0]
    if not found:
        raise InputError("it is XML, but holds no JATS or PubMed article")


def html_documents(data: bytes) -> Iterator[Document]:
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = html.document_fromstring(decode(data).encode(errors="replace"), parser)
    meta = {tag.get("name", "").lower(): tag.get("content", "") for tag in reversed(root.findall(".//meta"))}
    abstracts: list[Any] = []
    for element in root.xpath("//body//*[@class or @id or @role]"):
        label = " ".join(element.get(name, "") for name in ("class", "id", "role"))
        if _NOT_THE_PAPER.search(label) and element.tag not in ("main", "article", "h1", "h2", "h3", "h4"):
            if not element.xpath(".//h1 or count(.//h2) > 2"):  # else it wraps the whole paper
                element.clear(keep_tail=True)
        elif "abstract" in label.lower() and len(abstracts) < 8:
            abstracts.append(element)
    body = without_references(_all(root, "body"))
    title = meta.get("citation_title") or meta.get("dc.title") or ""
    abstract = "\n\n".join([meta.get("citation_abstract", ""), *map(_text, abstracts)]).strip()
    doi = " ".join(meta.get(name, "") for name in ("citation_doi", "prism.doi", "dc.identifier"))
    doi += " ".join(root.xpath("//meta[@scheme='doi']/@content"))
    if title and not abstract:  # the topic filter must not judge a full text by its title alone
        abstract, body = body, ""
    # The page's <title> may be the site's, so it is read but identifies no paper.
    keywords = "\n\n".join(
        [meta.get("citation_keywords") or meta.get("keywords", ""), _all(root, "head/title")]
    )
    yield Document(title, abstract, keywords, body, find_doi(doi) or find_doi(body[:_HEAD]))
