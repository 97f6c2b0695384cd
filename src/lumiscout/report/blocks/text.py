"""Blocks of text: paragraphs, labelled facts, quotations and cards."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from typing import TYPE_CHECKING, Any

from lumiscout.report.blocks.block import ViewBlock
from lumiscout.report.words.statement import Statement

if TYPE_CHECKING:  # a view with no card should not load the models
    from lumiscout.report.words.at_a_glance import Glance

Link = Callable[[Mapping[str, Any]], str]
"""The address of a sample's page. It gets the sample's whole row, which has at least `host`."""


@dataclass(frozen=True)
class Verbatim:
    """Text in which no formula is typeset. If the user typed it, a page sets it as code."""

    text: str
    is_typed: bool = False


@dataclass(frozen=True)
class CitationText:
    """Text in which a page links each DOI and each web address."""

    text: str


@dataclass(frozen=True, eq=False)
class HostLink:
    """Text that leads, on the web page, to the page of the sample in `row`."""

    text: str
    row: Mapping[str, Any]


Span = str | Verbatim | CitationText | HostLink
Wording = Span | list[Span]
"""One run of text, or several in a row. A page typesets the formulas in a plain string."""


def spans_of(wording: Wording) -> list[Span]:
    return wording if isinstance(wording, list) else [wording]


class Tone(StrEnum):
    PLAIN = auto()
    WARNING = auto()
    ERROR = auto()
    FOOTNOTE = auto()
    """A terminal prints each footnote once, at the end."""


@dataclass(frozen=True, eq=False)
class Paragraph(ViewBlock):
    text: Wording
    tone: Tone = Tone.PLAIN


def warning(text: str) -> Paragraph:
    return Paragraph(text, Tone.WARNING)


def footnote(text: str) -> Paragraph:
    return Paragraph(text, Tone.FOOTNOTE)


@dataclass(frozen=True, eq=False)
class LabelledTexts:
    """A label with one text or several. A listing with no text is left out."""

    label: Wording
    texts: Sequence[Wording]
    is_numbered: bool = False
    is_minor: bool = False
    """Whether it is small print, as sources are."""


@dataclass(frozen=True, eq=False)
class Facts(ViewBlock):
    """Two columns: labels, and what is said under each."""

    lines: Sequence[Statement | LabelledTexts]

    @property
    def filled(self) -> list[Statement | LabelledTexts]:
        return [line for line in self.lines if isinstance(line, Statement) or any(line.texts)]


@dataclass(frozen=True)
class Quotation(ViewBlock):
    """A sentence from a paper, with the paper's title and its DOI or file. Any of them may be empty."""

    sentence: str
    title: str
    document: str
    preface: str = ""


@dataclass(frozen=True, eq=False)
class Card(ViewBlock):
    """What one activator does in a host: the main answers in `glance`, and then `blocks`."""

    title: str
    glance: "Glance"
    blocks: Sequence[ViewBlock]
    name: str
    """The web page replaces the card of this name as measured values are typed."""
