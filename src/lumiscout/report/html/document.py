"""Draw a view as HTML: as a part of the web page, or as a report that needs no other file."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup, escape

from lumiscout.report.blocks.block import Outlet, ViewBlock
from lumiscout.report.blocks.pictures import Picture, Waterfall
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.text import CitationText, HostLink, Link, Span, Verbatim, Wording, spans_of
from lumiscout.report.blocks.view import BlockGroup, View
from lumiscout.report.html.environment import assets, environment
from lumiscout.report.html.markup import chemistry, citation
from lumiscout.report.html.pictures import svg_of
from lumiscout.report.html.tables import DrawnTable, drawn_table
from lumiscout.report.words.sources import TABLE_LEGEND

_BAR_MARGIN = 3
"""The per cent of a waterfall's width that stays free on each side."""


@dataclass(frozen=True, eq=False, kw_only=True)
class HtmlRenderer:
    """It draws each block with the macro of that name in `blocks.html`, and the macros call back.

    The fields say what the web page adds to a view. A report has none of them.
    """

    link: Link | None = None
    """With this, hosts lead to their pages."""
    downloads: str = ""
    """The address of a download, with `{table}` and `{kind}` in it. Without one, tables are embedded."""
    report: str = ""
    """The address of the same view as a report."""
    actions: str = ""
    """HTML that stands beside the title."""
    given_form: str | None = None
    """The form for measured values. With it, named blocks are replaced as values are typed."""
    here: str = ""
    """The address of this page. With it, slow sections are left out until they are among `opened`."""
    opened: Sequence[str] = ()

    table_legend = TABLE_LEGEND

    @property
    def outlet(self) -> Outlet:
        return Outlet.PAGE if self.link or self.downloads else Outlet.REPORT

    def draw(self, blocks: Sequence[ViewBlock]) -> Markup:
        macros = environment().get_template("blocks.html").module
        parts = []
        for block in blocks:
            if isinstance(block, BlockGroup) and self.outlet not in block.outlets:
                continue
            macro = getattr(macros, type(block).__name__)
            parts.append(macro(block, self))
        return Markup("".join(parts))

    def _span(self, span: Span) -> Markup:
        match span:
            case Verbatim(is_typed=True):
                return Markup("<code>{}</code>").format(span.text)
            case Verbatim():
                return escape(span.text)
            case CitationText():
                return citation(span.text)
            case HostLink() if self.link:
                return Markup('<a href="{}">{}</a>').format(self.link(span.row), chemistry(span.text))
            case HostLink():
                return chemistry(span.text)
        return chemistry(span)

    def text(self, wording: Wording) -> Markup:
        return Markup("").join(map(self._span, spans_of(wording)))

    def table(self, table: ResultTable) -> DrawnTable:
        return drawn_table(table, self.link, self.draw)

    def svg(self, picture: Picture) -> bytes:
        return svg_of(picture)

    def bar_places(self, waterfall: Waterfall) -> list[float]:
        """Where the baseline and the end of each step lie, in per cent of the width."""
        ends = [waterfall.baseline, *(step.end for step in waterfall.steps)]
        lowest = min(ends)
        scale = (100 - 2 * _BAR_MARGIN) / (max(ends) - lowest or 1)
        return [_BAR_MARGIN + scale * (end - lowest) for end in ends]


def fragment(view: View, **page: Any) -> Markup:
    """A view's HTML, to go into a document. The keywords are the fields of `HtmlRenderer`."""
    template = environment().get_template("view.html")
    return Markup(template.render(view=view, page=HtmlRenderer(**page)))


def standalone(view: View) -> str:
    """A whole document that needs no other file."""
    template = environment().get_template("base.html")
    return template.render(title=view.title, result=fragment(view), assets=assets())
