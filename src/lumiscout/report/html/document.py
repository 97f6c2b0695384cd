"""What a page or a report is made of, and how the templates turn it into HTML."""

import base64
import gzip
import hashlib
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup
from matplotlib.figure import Figure

from lumiscout import __version__
from lumiscout.errors import InputError
from lumiscout.io.output import table_bytes
from lumiscout.io.texts import counted
from lumiscout.report.figures.style import figure_bytes
from lumiscout.report.html import grid, markup
from lumiscout.report.html.grid import Grid, Link
from lumiscout.report.words.columns import capital
from lumiscout.report.words.wording import worded

MAX_CELLS = 25_000_000
_DRAWING = threading.Lock()  # Matplotlib's fonts and its mathtext parser are shared between figures


@dataclass(frozen=True)
class Picture:
    """An SVG figure. `name` is that of its download, and `description` stands in for it."""

    name: str
    description: str
    svg: bytes

    @classmethod
    def drawn(cls, name: str, description: str, draw: Callable[[], Figure]) -> "Picture":
        with _DRAWING:
            return cls(name, description, figure_bytes(draw(), "svg"))


@dataclass(frozen=True, eq=False)
class Section:
    """`template` names the macro of hosts.html that shows `content`. A `folded` section starts closed."""

    title: str
    lead: str = ""
    pictures: Sequence[Picture] = ()
    grid: Grid | None = None
    folded: bool = False
    template: str = ""
    content: Any = None


def folded(title: str, frame: pd.DataFrame, name: str, **options: Any) -> list[Section]:
    """`options` are those of `Grid`."""
    grid = Grid(frame, name=name, **options)
    return [Section(f"{title} ({len(frame):,})", grid=grid, folded=True)] if len(frame) else []


@dataclass(frozen=True, eq=False)
class View:
    """One result, as the page and the report both show it."""

    title: str
    lead: str = ""
    sections: Sequence[Section] = ()
    warnings: Sequence[str] = ()
    remarks: Sequence[str] = ()
    """How the user's tables were read."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """The downloads, by name."""
        return {part.grid.name: part.grid.data for part in self.sections if part.grid and part.grid.name}


def _base64(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())


def _packed_csv(frame: pd.DataFrame) -> Markup:
    if frame.size > MAX_CELLS:
        raise InputError(f"a report holds {MAX_CELLS:,} cells, not {frame.size:,}: write csv or parquet")
    return _base64(gzip.compress(table_bytes(frame, "csv"), compresslevel=1, mtime=0))


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader("lumiscout.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    templates.filters |= {
        "chemistry": markup.chemistry,
        "unicode_chemistry": markup.unicode_chemistry,
        "citation": markup.citation,
        "capital": capital,
        "worded": worded,
        "counted": counted,
        "badge": grid.badge,
        "dot": grid.dot,
        "base64": _base64,
        "packed_csv": _packed_csv,
    }
    templates.globals["version"] = __version__
    return templates


@dataclass(frozen=True)
class Assets:
    """The one style sheet and the one script of a document, which its policy admits by their hashes."""

    style: Markup
    script: Markup

    @property
    def policy(self) -> str:
        style, script = (
            _base64(hashlib.sha256(text.encode()).digest()) for text in (self.style, self.script)
        )
        return (
            f"default-src 'none'; img-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
            "connect-src 'self' data:; form-action 'self'; base-uri 'none'"
        )


@cache
def assets(*packages: str) -> Assets:
    """Those of a report, followed by those of other packages."""
    folders = [files(package) / "static" for package in ("lumiscout.report.html", *packages)]
    style, script = (
        Markup("".join((folder / name).read_text("utf-8") for folder in folders))
        for name in ("style.css", "script.js")
    )
    return Assets(style, script)


def fragment(view: View, *, link: Link | None = None, downloads: str = "", **context: Any) -> Markup:
    """A view's HTML. With `link`, hosts lead to their pages. Tables link to `downloads`, or are embedded."""
    template = environment().get_template("view.html")
    return Markup(template.render(view=view, link=link, downloads=downloads, **context))


def standalone(view: View) -> str:
    """A whole document that needs no other file."""
    template = environment().get_template("base.html")
    return template.render(title=view.title, result=fragment(view), assets=assets())
