"""Activators as people write them in a cell, a header or an option."""

import re
from dataclasses import replace
from functools import lru_cache

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.batch import Hosts
from lumiscout.chemistry.host_table import ION_MENTION
from lumiscout.chemistry.notation.dopants import parse_dopants
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.chemistry.notation.phosphors import normalise
from lumiscout.io.cells import MISSING, fold

_NO_ACTIVATOR = MISSING | {"undoped", "pure"}
_ROMAN = re.compile(r"(?<=[a-z]{2}) ?\(?(I{2,3}|IV)\b\)?", re.I)
_WORD_OR_SYMBOL = re.compile(r"[A-Za-z]{4,}|(?<![A-Za-z(])(?!at\b|wt\b)[A-Za-z]{2}(?![A-Za-z])")
_LONGEST_CELL = 100
_NAMES = {
    **{"praseodymium": "Pr", "neodymium": "Nd", "samarium": "Sm", "terbium": "Tb", "dysprosium": "Dy"},
    **{
        "holmium": "Ho",
        "erbium": "Er",
        "thulium": "Tm",
        "ytterbium": "Yb",
        "bismuth": "Bi",
        "thallium": "Tl",
    },
}
"""Of the activators that are not modelled."""
_NAME = re.compile(rf"\b(?:{'|'.join(_NAMES)})(?![a-z])", re.I)


@lru_cache(maxsize=4096)
def read_activators(cell: str) -> tuple[Dopant, ...]:
    """The ions in a cell, by the notation's grammar but in any letter case. Raises `NotationError`."""
    if fold(cell) in _NO_ACTIVATOR and cell != "Na":
        return ()
    symbols = _NAMES | {name: ion.element for ion in ACTIVATORS.values() for name in ion.spellings}
    text = normalise(cell[:_LONGEST_CELL])
    text = _ROMAN.sub(lambda match: f"({match[1].upper()})", text)
    text = _WORD_OR_SYMBOL.sub(lambda word: symbols.get(word[0].lower(), word[0].capitalize()), text)
    return tuple(parse_dopants(text, 0, len(text), {}))


def as_dopants(activators: tuple[str, ...]) -> tuple[Dopant, ...]:
    """The ions with these names."""
    return read_activators(",".join(activators)) if activators else ()


def doped(hosts: Hosts, activators: tuple[str, ...]) -> Hosts:
    """With these activators in each host that names none."""
    return replace(hosts, doping=as_dopants(activators)) if activators else hosts


def mentions(text: str) -> list[re.Match[str]]:
    """Where a text names an activator among other words."""
    for ion in ACTIVATORS.values():
        text = re.sub("|".join(ion.spellings) or ion.element, ion.element, text, flags=re.IGNORECASE)
    text = _NAME.sub(lambda name: _NAMES[name[0].lower()], text)
    text = re.sub("_|(?<=[a-z+])(?=[Dd]oped)", " ", text)
    return list(ION_MENTION.finditer(normalise(text)))


def mentioned_ion(mention: re.Match[str]) -> Dopant:
    return read_activators(re.sub(r"[ ()]", "", mention[0]))[0]


def take_activator(text: str) -> tuple[Dopant | None, str]:
    """The one activator that a header mentions, and the text without it."""
    found = mentions(text)
    if len(found) != 1:
        return None, text
    (mention,) = found
    return mentioned_ion(mention), f"{mention.string[: mention.start()]} {mention.string[mention.end() :]}"


def could_be(activator: Dopant, ion: str) -> bool:
    """Whether an activator as written, with or without its charge, is this ion."""
    return str(activator) == ion or (activator.charge is None and ion.rstrip("123456+") == activator.element)
