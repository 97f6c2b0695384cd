"""The addresses of a host's page. Those with an `input` can serve as a table's `Link`."""

from collections.abc import Callable, Mapping
from typing import Any
from urllib.parse import urlencode

from lumiscout.report.words.as_asked import with_polymorph
from lumiscout.web.uploads import narrowed

Link = Callable[[str, str, str], str]
"""An address, from a host, its activators and the input that gave it."""


def row_link(link: Link, row: Mapping[str, Any]) -> str:
    """What `link` gives for a row of a view."""
    cells = [row["host"], row.get("activator", row.get("activators")), row.get("input")]
    return link(*(cell if isinstance(cell, str) else "" for cell in cells))


def notation(host: str, activators: str = "", input: str = "") -> str:
    host = with_polymorph(host, input)
    return f"{host}:{activators}" if activators else host


def formula_address(host: str, activators: str = "", input: str = "") -> str:
    return "/?" + urlencode({"host": notation(host, activators, input)})


def with_evidence(address: str, evidence: str, literature: str = "") -> str:
    """`literature` is the ticket of the user's table."""
    address = address if evidence == "all" else f"{address}&evidence={evidence}"
    return f"{address}&{urlencode({'literature': literature})}" if literature else address


def heeding(link: Link, evidence: str, literature: str, *row: str) -> str:
    """What `link` gives, for a page that uses the same evidence."""
    return with_evidence(link(*row), evidence, literature)


def structure_address(ticket: str, activator: str = "") -> str:
    return "/?" + urlencode({"structure": ticket} | ({"activator": activator} if activator else {}))


def member_address(ticket: str, host: str, activator: str, input: str) -> str:
    """For the structure of that name among the files of a ticket."""
    return structure_address(narrowed(ticket, input), activator)
