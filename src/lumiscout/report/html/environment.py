"""The Jinja environment, the style sheet and the script that all HTML shares."""

import base64
import gzip
import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files

import pandas as pd
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from lumiscout import __version__
from lumiscout.errors import InputError
from lumiscout.io.output import table_bytes
from lumiscout.io.texts import counted
from lumiscout.report.html import markup
from lumiscout.report.words.wording import capital, worded

MAX_CELLS = 25_000_000
_PACKAGE = "lumiscout.report.html"


def _base64(data: bytes) -> Markup:
    return Markup(base64.b64encode(data).decode())


def _packed_csv(frame: pd.DataFrame) -> Markup:
    if frame.size > MAX_CELLS:
        raise InputError(f"a report holds {MAX_CELLS:,} cells, not {frame.size:,}: write csv or parquet")
    return _base64(gzip.compress(table_bytes(frame, "csv"), compresslevel=1, mtime=0))


@cache
def environment() -> Environment:
    templates = Environment(
        loader=PackageLoader(_PACKAGE),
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
        "badge": markup.badge,
        "dot": markup.dot,
        "base64": _base64,
        "packed_csv": _packed_csv,
    }
    templates.globals["version"] = __version__
    return templates


def _digest(text: str) -> str:
    return _base64(hashlib.sha256(text.encode()).digest())


@dataclass(frozen=True)
class Assets:
    """The one style sheet and the one script of a document."""

    style: Markup
    script: Markup

    @property
    def policy(self) -> str:
        """The content security policy. It admits these two by their hashes, and no other."""
        style = _digest(self.style)
        script = _digest(self.script)
        return (
            f"default-src 'none'; img-src data:; style-src 'sha256-{style}'; script-src 'sha256-{script}'; "
            "connect-src 'self' data:; form-action 'self'; base-uri 'none'"
        )


def _joined(name: str, packages: tuple[str, ...]) -> Markup:
    texts = [(files(package) / "static" / name).read_text("utf-8") for package in (_PACKAGE, *packages)]
    return Markup("".join(texts))


@cache
def assets(*packages: str) -> Assets:
    """The style sheet and the script of a report, followed by those in the other packages' `static`."""
    return Assets(style=_joined("style.css", packages), script=_joined("script.js", packages))
