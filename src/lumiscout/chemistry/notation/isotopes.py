"""Enriched isotopes in a formula: `⁶LiF`, `H3^10BO3`, `Cs2[6Li]YCl6`.

Every spelling becomes a superscript mass number before the symbol, which is the one that the parser reads.
"""

import json
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lumiscout.chemistry.acronyms import ACRONYMS
from lumiscout.chemistry.compositions import format_amount
from lumiscout.chemistry.elements import NUMBER, element_property

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
NATURAL = 0
"""The mass number of an element that carries no label."""
LABEL = re.compile(rf"([{SUPERSCRIPTS}]{{1,3}})(?=[A-Z])")

_RAISE = str.maketrans("0123456789", SUPERSCRIPTS)
_LOWER = str.maketrans(SUPERSCRIPTS, "0123456789")
_SYMBOL = "|".join(sorted(NUMBER, key=len, reverse=True))
_ELEMENT = re.compile(_SYMBOL)
_RAISED = re.compile(
    rf"(?:(?P<raised>[{SUPERSCRIPTS}]+)|(?:\{{\}})?\^\{{?(?P<caret>[0-9]+)\}}?\$?|<sup>(?P<tag>[0-9]+)</sup>)"
    rf" ?(?P<symbol>{_SYMBOL})"
)
_BRACKETED = re.compile(rf"[\[(](?P<number>[0-9]{{1,3}})(?P<symbol>{_SYMBOL})[\])]")
_NEUTRON_ABSORBER = r"(?P<number>[67](?=Li)|1[01](?=B(?![a-z])))"
_TYPED_PLAIN = re.compile(rf"(?:^|(?<=[A-Za-z][0-9] )){_NEUTRON_ABSORBER}")
_BEFORE_ACRONYM = re.compile(r"(?:Li|B)[- ]([A-Za-z]+)")
_FURTHER_MEMBER = re.compile(r"[-+·•∙⋅*/ .:][ 0-9.()x-]*(?!H2O)(?:[A-Z][a-z]?[0-9]*){2}")


@dataclass(frozen=True)
class Isotope:
    """An isotope, and its share of the element's atoms."""

    element: str
    mass_number: int
    share: float = 1.0

    @property
    def mass(self) -> float:
        if self.mass_number == NATURAL:
            return atomic_mass(self.element)
        return isotope_masses(self.element)[self.mass_number]

    def __str__(self) -> str:
        return self.element if self.mass_number == NATURAL else raised(self.mass_number) + self.element


Isotopes = tuple[Isotope, ...]


@cache
def _table() -> dict[str, dict[str, float]]:
    return json.loads(Path(__file__).with_name("isotopes.json").read_text())


@cache
def isotope_masses(element: str) -> dict[int, float]:
    """Return the mass of each natural isotope of an element, by mass number, the most abundant first."""
    return {int(number): mass for number, mass in _table().get(element, {}).items()}


def raised(mass_number: int) -> str:
    return str(mass_number).translate(_RAISE)


def lowered(superscript: str) -> int:
    return int(superscript.translate(_LOWER))


def _as_label(match: re.Match[str]) -> str | None:
    """Return a raised number and the next symbol as a label, or None if the number is an amount.

    Text that is pasted from a paper may have its subscripts raised, as in Sr²SiO⁴.
    """
    digits = match["raised"] or match["caret"] or match["tag"]
    if len(digits) > 3:
        return None
    number = lowered(digits)
    before = match.string[match.start() - 1 : match.start()]
    could_be_amount = before.isalpha() or before in (")", "]", "}")
    if could_be_amount and number not in isotope_masses(match["symbol"]):
        return None
    return raised(number) + match["symbol"]


def _unbracketed(match: re.Match[str]) -> str:
    if int(match["number"]) not in isotope_masses(match["symbol"]):
        return match[0]
    return raised(int(match["number"])) + match["symbol"]


def _starts_a_mixture(rest: str) -> bool:
    """Whether the text after a number has a second compound, as in 6Li2O-B2O3. That of 6Li-CLYC has none."""
    before_acronym = _BEFORE_ACRONYM.match(rest)
    if before_acronym and before_acronym[1] in ACRONYMS:
        return False
    return bool(_FURTHER_MEMBER.search(rest))


def split_at_labels(text: str) -> list[str]:
    """Split a text so that every second part is an isotope's label, such as ⁶Li."""
    if "(" in text or "[" in text:
        text = _BRACKETED.sub(_unbracketed, text)
    if (plain := _TYPED_PLAIN.search(text)) and not _starts_a_mixture(text[plain.end() :]):
        start = 0 if plain.start() == 0 else plain.start() - 1
        text = text[:start] + raised(int(plain["number"])) + text[plain.end() :]
    if text.isascii() and "^" not in text and "<" not in text:
        return [text]
    parts = []
    at = 0
    for match in _RAISED.finditer(text):
        if label := _as_label(match):
            parts += [text[at : match.start()], label]
            at = match.end()
    return [*parts, text[at:]]


def as_shares(amounts: dict[tuple[str, int], float]) -> Isotopes:
    """Turn amounts by element and mass number into the isotopes of each element that has a label."""
    present = {key: amount for key, amount in amounts.items() if amount > 0}
    labelled = {element for element, number in present if number != NATURAL}
    isotopes = []
    for (element, number), amount in sorted(present.items()):
        if element in labelled:
            total = sum(other for (symbol, _), other in present.items() if symbol == element)
            isotopes.append(Isotope(element, number, round(amount / total, 9)))
    return tuple(isotopes)


def of_elements(isotopes: Iterable[Isotope], elements: Iterable[str]) -> Isotopes:
    wanted = set(elements)
    return tuple(isotope for isotope in isotopes if isotope.element in wanted)


def atomic_mass(element: str, isotopes: Isotopes = ()) -> float:
    """Return an element's mean atomic mass: that of its enriched mixture if it is among `isotopes`."""
    if isotopes and (own := of_elements(isotopes, [element])):
        return sum(isotope.share * isotope.mass for isotope in own)
    return float(element_property("mass")[NUMBER[element]])


def with_labels(formula: str, isotopes: Isotopes) -> str:
    """Write isotopes into a formula that has none.

    >>> with_labels("Li2CO3", (Isotope("Li", 6, 0.95), Isotope("Li", 7, 0.05)))
    '(⁶Li0.95⁷Li0.05)2CO3'
    """

    def labelled(symbol: re.Match[str]) -> str:
        own = of_elements(isotopes, [symbol[0]])
        if len(own) > 1:
            return "(" + "".join(f"{isotope}{format_amount(isotope.share)}" for isotope in own) + ")"
        return str(own[0]) if own else symbol[0]

    return _ELEMENT.sub(labelled, formula) if isotopes else formula
