"""Whole articles as documents, without their reference lists: HTML, PDF and plain text."""

import re
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from threading import Lock
from typing import Any

from lumiscout.errors import InputError
from lumiscout.mining.documents import Document, find_doi
from lumiscout.mining.formats.streams import plain_text
from lumiscout.mining.formats.xml import element_text, texts_at

_HEADING = (
    r"(?:[0-9IVX]{1,4}\.? {0,9}|[^\w\n] {0,9}){0,3}(?:(?:notes and |list of )?references?"
    r"(?: and notes| cited| list)?|bibliography|literature(?: cited)?|works cited|r e f e r e n c e s"
    r"|literatur|références|参考文献)[ :.*]{0,3}"
)
_REFERENCES = re.compile(rf"(?im)^[ \t]{{0,40}}{_HEADING}(?:$|(?= ?\[1\])|(?<=references: ))")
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

# What a listing of papers has once for each of them.
_LABELS = re.compile(
    r"(?m)^[ \t<*#]{0,40}((?i:abstract|summary|title|document type|accession number)(?= {0,9}(?:[:.—–-]|$))"
    r"|(?i:source: scopus|record(?= [0-9]))|(?:AB|TI|ER|START_RECORD)(?= |$))"
)
_PMID = re.compile(r"PMID:? ?([0-9]+)")
_LAST_ON_LINE_DOI = re.compile(r"(?m)(10\.[0-9]{4,9}/\S{1,200}?)(?:\.[a-z]?[0-9]{3})?[.,;]? *$")
_LONGEST_RECORD = 5000
"""An article has longer stretches than this without any such mark."""


def without_references(text: str) -> str:
    """The text less numbered citations and reference lists, which end at an appendix or not at all."""
    kept = []
    at = 0
    for heading in _REFERENCES.finditer(text):
        # The word also stands in tables of contents, and over columns; a real list soon gives a year.
        following = text[heading.end() : heading.end() + 400]
        listed = re.search(r"\b(?:19|20)[0-9]{2}\b|^\s*(?:\[1\]|1\.)", following)
        if heading.start() >= at and (listed or 2 * heading.start() > len(text) or len(following) < 400):
            kept.append(text[at : heading.start()])
            appendix = _APPENDIX.search(text, heading.end())
            at = appendix.start() if appendix else len(text)
    return _CITATION.sub("\n", "\n\n".join([*kept, text[at:]]))


def _recurs(places: list[int], text: str) -> bool:
    """Whether marks stand close together over most of a text."""
    gaps = [end - start for start, end in pairwise([0, *places, len(text)])]
    return len(places) > 1 and 2 * sum(gap for gap in gaps if gap < _LONGEST_RECORD) > len(text)


def _one_paper(text: str) -> str:
    """The text without its references. A listing of many papers is refused, lest it count as one."""
    body = without_references(text)
    labels: dict[str, list[int]] = {}
    for label in _LABELS.finditer(text):
        labels.setdefault(label[1].lower(), []).append(label.start())
    counts = [len(places) for places in labels.values() if _recurs(places, text)]
    for pattern in (_PMID, _LAST_ON_LINE_DOI):
        places = sorted({number[1].lower(): number.start() for number in pattern.finditer(body)}.values())
        if _recurs(places, body):
            counts.append(len(places))
    if counts:
        raise InputError(f"it is a listing of about {max(counts):,} papers in plain text: {_advice(text)}")
    return body


def _advice(text: str) -> str:
    if "source: scopus" in text[:_HEAD].lower() or text.lstrip().startswith("Scopus"):
        return "export them from Scopus as CSV, RIS or BibTeX"
    if _PMID.search(text[:_HEAD]):
        return 'save them from PubMed in the format "PubMed", not "Abstract" or "Summary"'
    return "export them as RIS, BibTeX or CSV, or give each paper a file"


def text_documents(data: bytes) -> Iterator[Document]:
    body = _one_paper(plain_text(data))
    yield Document(body=body, doi=find_doi(body[:_HEAD]))


def pdf_documents(data: bytes) -> Iterator[Document]:
    import pypdfium2

    with _PDFIUM, closing(pypdfium2.PdfDocument(data)) as pdf:
        pages = [page.get_textpage().get_text_bounded() for page in pdf]
        about = " ".join(pdf.get_metadata_dict().values())
    if not any(page.strip() for page in pages):
        raise InputError("it holds no text: a scan needs OCR first")
    body = _one_paper("\n".join(pages).replace("\r\n", "\n").replace("\ufffe", "-"))
    yield Document(body=body, doi=find_doi(about) or find_doi(body[: len(pages[0])]))


def html_documents(data: bytes) -> Iterator[Document]:
    from lxml import html

    parser = html.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True)
    root = html.document_fromstring(plain_text(data).encode(errors="replace"), parser)
    if any("depth" in error.message for error in parser.error_log.filter_from_fatals()):
        raise InputError("it is nested deeper than the limit of 256 elements")  # the parser stops there
    meta = {tag.get("name", "").lower(): tag.get("content", "") for tag in reversed(root.findall(".//meta"))}
    abstracts: list[Any] = []
    for element in root.xpath("//body//*[@class or @id or @role]"):
        label = " ".join(element.get(name, "") for name in ("class", "id", "role"))
        if _NOT_THE_PAPER.search(label) and element.tag not in ("main", "article", "h1", "h2", "h3", "h4"):
            if not element.xpath(".//h1 or count(.//h2) > 2"):  # else it wraps the whole paper
                element.clear(keep_tail=True)
        elif "abstract" in label.lower() and len(abstracts) < 8:
            abstracts.append(element)
    title = meta.get("citation_title") or meta.get("dc.title") or ""
    text = texts_at(root, "body")
    body = without_references(text) if title else _one_paper(text)
    abstract = "\n\n".join([meta.get("citation_abstract", ""), *map(element_text, abstracts)]).strip()
    doi = " ".join(meta.get(name, "") for name in ("citation_doi", "prism.doi", "dc.identifier"))
    doi += " ".join(root.xpath("//meta[@scheme='doi']/@content"))
    if title and not abstract:  # the topic filter must not judge a full text by its title alone
        abstract = body
        body = ""
    # The page's <title> may be the site's, so it is read but identifies no paper.
    keywords = "\n\n".join(
        [meta.get("citation_keywords") or meta.get("keywords", ""), texts_at(root, "head/title")]
    )
    yield Document(title, abstract, keywords, body, find_doi(doi) or find_doi(body[:_HEAD]))
