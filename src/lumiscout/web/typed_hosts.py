"""Help with hosts as they are typed: completions from the atlas, what a mistake may mean, and lists."""

import re
from difflib import get_close_matches
from functools import cache

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.acronyms import ACRONYMS
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import MAX_LENGTH, normalise, parse
from lumiscout.datasets.atlas.table import load_atlas
from lumiscout.web.wording import split_offers

MAX_COMPLETIONS = 10
MAX_OFFERS = 3
_CLOSE = 0.8
_LONGEST_COMPARED = 60
_SEPARATOR = re.compile(r"((?:;|,(?![0-9])|(?<![0-9]),)(?![^()\[\]]*[)\]]))")
"""A comma or a semicolon that is neither inside brackets nor a decimal comma."""


@cache
def _names() -> dict[str, list[str]]:
    """The acronyms and the atlas's hosts, best known first, each with the modelled activators on record."""
    rows = load_atlas()
    hosts: dict[str, list[str]] = {host: [] for host in rows.host.value_counts().index}
    for host, ion in rows[rows.activator.isin(ACTIVATORS)].value_counts(["host", "activator"]).index:
        hosts[host].append(ion)
    return {name: hosts.get(formula, []) for name, formula in ACRONYMS.items()} | hosts


def _elements(text: str) -> int:
    """How many its host has; none if it cannot be read."""
    try:
        return len(parse(text)[0].composition)
    except NotationError:
        return 0


def listed(text: str) -> list[str]:
    """The notations in "CaS, SrS, BaS". The commas of "SrAl2O4:Eu, Dy" or "M = Ca, Sr" part nothing."""
    first, *rest = _SEPARATOR.split(text) if len(text) <= MAX_LENGTH else [text]
    if not rest or (_elements(text) and sum(_elements(part) > 1 for part in (first, *rest[1::2])) < 2):
        return [text]
    notations = [first]
    for separator, part in zip(rest[::2], rest[1::2], strict=True):
        joined = notations[-1] + separator + part
        is_host = _elements(part) > 1 and _elements(notations[-1]) != 1
        if not is_host and _elements(joined):
            notations[-1] = joined
        else:
            notations.append(part)
    return [notation.strip() for notation in notations if notation.strip()] or [text]


def completions(text: str) -> list[str]:
    """How the last host in the text may go on, each time with all that stands before it."""
    last = _SEPARATOR.split(text)[-1].lstrip()
    start, colon, ion = normalise(last).lower().partition(":")
    if not start:
        return []
    names = [name for name in _names() if name.lower().startswith(start)]
    names.sort(key=lambda name: (name.lower() != start, not name.startswith(last)))
    if colon:
        names = [name for name in names if name.lower() == start]
        found = [f"{name}:{own}" for name in names for own in dict.fromkeys([*_names()[name], *ACTIVATORS])]
        found = [name for name in found if name.lower().startswith(f"{start}:{ion.strip()}")]
    else:
        found = [f"{name}:{_names()[name][0]}" if _names()[name] else name for name in names]
    return [text.removesuffix(last) + name for name in found[:MAX_COMPLETIONS]]


def error_with_offers(text: str) -> str:
    """Why a typed host cannot be read, and what it may mean; "" if it can be read."""
    try:
        parse(text)
    except NotationError as error:
        return with_offers(text, str(error))
    return ""


def with_offers(text: str, error: str) -> str:
    """The error of a typed host, ending in a question that offers whole notations, if any come close."""
    reason, hosts = split_offers(error)
    host, colon, dopants = normalise(text).partition(":")
    if not hosts and len(host) <= _LONGEST_COMPARED:
        spellings = {name.lower(): name for name in reversed(_names())}
        close = get_close_matches(host.lower(), spellings, MAX_OFFERS, _CLOSE)
        hosts = [host] if host in _names() else [spellings[name] for name in close]
    offers = []
    for name in hosts:
        spelt = (f"{name}{colon}{ions}".replace(" ", "") for ions in (dopants, dopants.title()))
        offers.append(next(filter(_elements, spelt), text))
    offers = [offer for offer in offers if offer != text]
    return f"{reason}: did you mean {' or '.join(offers)}?" if offers else reason
