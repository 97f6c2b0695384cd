"""Lists of dopants in running text: where they end, and which of them are activators."""

import re
from functools import lru_cache
from typing import NamedTuple

from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.dopants import DOPANT, parse_dopants, read_dopant
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, Dopant
from lumiscout.chemistry.notation.phosphors import normalise
from lumiscout.chemistry.states import usual_charge
from lumiscout.errors import UsageError
from lumiscout.mining.glossary import PLACEHOLDER, Glossary

ACTIVATORS = ACTIVATOR_ELEMENTS | {"Gd", "Pb", "Sb", "Sn", "Cu", "Ag", "Ti", "Fe", "Ni", "Co", "U"}
"""Dopants that can emit. Others, such as the charge compensator Li+, are read but not recorded."""
_SEVERAL_VALENCES = frozenset(("Eu", "Sm", "Yb", "Mn", "Cu", "Sb", "Sn", "Fe", "Ti", "U"))
MAX_DOPANTS = 12
_REACH = 90

_AMOUNT = r"[0-9.]{1,6} ?(?:(?:mol|at|wt)\.? ?)?%?"
# Amounts that the grammar has no value for: a range, a sum in brackets, or a letter of the paper's own.
_ODD_AMOUNT = re.compile(
    rf"(?:{_AMOUNT} ?- ?{_AMOUNT}|\([-+0-9.xyz ]{{1,12}}(?:mol ?)?%?\)%?|[0-9]?[a-v] ?(?:(?:mol ?)?%)?)"
    r" ?(?=[A-Z])"
)
_STAND_IN = re.compile(
    rf"((?:{_AMOUNT})?[xyz]?) ?({PLACEHOLDER})(?![A-Za-z]) ?([1-6] ?\+)?(?: ?\(\2 ?=[^()]{{1,70}}\))?"
)
_NAMES = {"europium": "Eu", "cerium": "Ce", "terbium": "Tb", "samarium": "Sm", "dysprosium": "Dy"} | {
    "praseodymium": "Pr", "neodymium": "Nd", "erbium": "Er", "thulium": "Tm", "ytterbium": "Yb",
    "holmium": "Ho", "manganese": "Mn", "chromium": "Cr", "thallium": "Tl", "bismuth": "Bi",
}  # fmt: skip
ELEMENT_NAME = re.compile("|".join(name[1:] for name in _NAMES))
_NAMED = re.compile(
    rf"(?i:(?:(di|tri|tetra)valent\s)?({'|'.join(_NAMES)}))( ?\((?:II|III|IV|[234]\+)\))?(?![a-z])"
)
_VALENT = {"di": "2+", "tri": "3+", "tetra": "4+", "": ""}
_SEPARATOR = re.compile(
    r"(?: ?\[[0-9][0-9, -]{0,20}\]){0,6}(?: ?\([0-9xyz][^()A-Z]{0,20}\)|(?<=[0-9%]) ?\))?"
    r"(?:(?P<tight>(?: ?\))? ?(?:\( ?)?(?:,\s?|[/&+:-] ?))|(?:;? ?\(|; ?| )?)(?P<word>(?:and/or|and|or)\s)?"
)
_FORMULA_GOES_ON = re.compile(
    r"[A-Za-z0-9]|(?<=Co)-|\.[0-9]| ?\( ?[A-Z][A-Za-z]? ?[A-Z0-9]+ ?[0-9]* ?\) ?\(?[0-9]"
)
_SPACED_FORMULA = re.compile(
    r" ?[0-9][0-9.]*(?: ?- ?[xyz])? ?[A-Z(]|(?<=[0-9])(?: ?-| [A-Z][a-z]?[ 0-9A-Z]|\()"
)
_ITEM_START = re.compile(r"(?<![A-Za-z0-9.])(?:[0-9xyz]|[A-Z]|(?=[a-z]{2,10}(?:ium|valent|nese|muth)))")


class Item(NamedTuple):
    """One entry of a list. `loose` is true after "and" or a semicolon, where a new notation may begin."""

    start: int
    end: int
    dopants: list[Dopant]
    loose: bool


def element_of(ion: str) -> str:
    return ion.rstrip("123456+")


def read_activator(name: str) -> tuple[str, str]:
    """The element and the charge, which may be empty, of an activator as a user types it: "ce3", "Eu²⁺"."""
    match = re.fullmatch(r"([a-z]+) ?([1-6]?)(\+?)", normalise(name).lower())
    element = _NAMES.get(match[1], match[1].capitalize()) if match else ""
    if match is None or element not in ACTIVATORS:
        raise UsageError(f"{name!r} is no activator: give an ion such as Ce3+")
    digit, sign = match.group(2, 3)
    if not digit:
        return element, sign
    return element, "+" if digit == "1" else f"{digit}+"


def with_charge(activator: str) -> str:
    """Ce is Ce3+, its only state that emits. Eu and Mn stay as they are, for the paper has to say."""
    if activator.endswith("+") or activator in _SEVERAL_VALENCES:
        return activator
    return str(Dopant(activator, usual_charge(activator)))


def _item(glossary: Glossary, at: int, limit: int) -> tuple[int, list[Dopant]] | None:
    text = glossary.text
    match = DOPANT.match(text, at, limit)
    if match is None and (word := _NAMED.match(text, at, limit)):
        ion = _NAMES[word[2].lower()] + (word[3] or _VALENT[(word[1] or "").lower()])
        return word.end(), parse_dopants(ion, 0, len(ion), {})
    if match is None and (odd := _ODD_AMOUNT.match(text, at, limit)):
        at = odd.end()
        match = DOPANT.match(text, at, limit)
    if (match is None or match["symbol"] == "Re") and (name := _STAND_IN.match(text, at, limit)):
        definition = glossary.define(name[2], name.end())
        ions = [ion + ("" if "+" in ion else name[3] or "") for ion in definition.ions] if definition else []
        dopants = [d for ion in ions if (match := DOPANT.fullmatch(ion)) for d in _read(match)]
        if dopants or not name[3]:
            return (name.end(), dopants) if dopants else None
        # An unnamed rare earth still has its share of the site. Lanthanum, which is never recorded, holds it.
        held = DOPANT.fullmatch(f"{name[1]}La")
        return name.end(), _read(held) if held else []
    if match is None:
        return None
    if not match["charges"] and (
        _FORMULA_GOES_ON.match(text, match.end(), limit) or _SPACED_FORMULA.match(text, match.end(), limit)
    ):
        return None
    if (match["charges"] or "").endswith("+") and re.match(
        r"[xyz][A-Z]", text[match.end("charges") : limit][:2]
    ):
        return None  # Eu1+xBa2
    if not match["charges"] and match[0][-2:] in (" 2", " 3"):
        return match.end() - 2, [Dopant(match["symbol"])]  # a number of the sentence, and no charge
    return match.end(), _read(match)


def _read(match: re.Match[str]) -> list[Dopant]:
    return list(_read_written(match[0]))


@lru_cache(maxsize=1024)
def _read_written(written: str) -> tuple[Dopant, ...]:
    match = DOPANT.fullmatch(written)
    try:
        return tuple(read_dopant(match, {})) if match else ()
    except NotationError:
        return ()


def list_after(glossary: Glossary, at: int, limit: int | None = None) -> list[Item]:
    """The dopants that begin at `at`."""
    text = glossary.text
    items = list[Item]()
    loose = False
    needs_charge = False
    limit = len(text) if limit is None else limit
    while len(items) < MAX_DOPANTS and (found := _item(glossary, at, limit)):
        end, dopants = found
        if needs_charge and not all(dopant.charge for dopant in dopants):
            break
        items.append(Item(at, end, dopants, loose))
        gap = _SEPARATOR.match(text, end, limit) if end < limit else None
        if gap is None:
            break
        at = gap.end()
        loose = bool(gap["word"]) or ";" in gap[0]
        # In Y2O3:Eu3+/Ag and in "CaS:Eu2+ and Cu", what has no charge is another material.
        like_the_last = bool(gap["word"]) or "/" in gap[0]
        needs_charge = any(d.charge for d in dopants) if like_the_last else not gap["tight"]
    return items


def list_before(glossary: Glossary, end: int, floor: int = 0) -> list[Item]:
    """The longest list of dopants that stops at `end` and begins at `floor` or later."""
    text = glossary.text
    at = max(end - _REACH, floor)
    while start := _ITEM_START.search(text, at, end):
        items = list_after(glossary, start.start(), end)
        at = items[-1].end if items else start.start() + 1
        if items and re.fullmatch(r"(?: ?\([^()A-Z]{1,20}\))? ?\)?", text[items[-1].end : end]):
            return items
    return []
