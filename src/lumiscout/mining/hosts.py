"""Reading a span of text as a host: mend what extraction damaged, ask the grammar, and judge the answer."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from lumiscout.chemistry.acronyms import ACRONYMS
from lumiscout.chemistry.elements import ANION_FORMERS, NUMBER
from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.definitions import Definitions
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor, read_host
from lumiscout.chemistry.notation.substitution import imbalances
from lumiscout.chemistry.plausibility import REFUSE_ABOVE

Meanings = tuple[tuple[str, tuple[str, ...]], ...]
"""What each placeholder stands for."""
Variables = tuple[tuple[str, float], ...]

HOPELESS = 0.5
"""A reading further than this from charge balance is a fragment or a word, and no misprinted host."""
_ANIONS = frozenset((*ANION_FORMERS, "C", "P", "As"))
_NONMETALS = frozenset(("H", "C", "N", "O", "F", "P", "S", "Cl", "Br", "I"))
_ACRONYM = re.compile(r"(?=.*[A-Z][A-Z])[A-Za-z]+")
_BRACKETED_AMOUNT = re.compile(r"(?<=[A-Za-z)\]])-(?=[0-9][0-9.]*(?:[A-Z(\[]|$))")
_OTHER_VARIABLE = re.compile(r"[-+][0-9.]*([a-v])(?![a-z])")
_EMPTY_PLACEHOLDER = re.compile(r"(?:RE|Ln|Me|AE|[MRAX]'?)[0-9]?[xyz](?![-+])")
_HAS_MINUS = re.compile(r"-[0-9.(]*[xyzδ]")
_LOST_MINUS = re.compile(r"([A-Z][a-z]?|\))(\(?[0-9.]*[0-9])(?=[xyz])")
_CHARGE = re.compile(r"(?<=[a-z])[234]\+(?=0\.|[),])")
_WRAPPED = re.compile(r"\(([^(),]+)\)")
_DIFFERENCE = re.compile(r"(?<=[A-Za-z])(?<![OF])[0-9]{1,2}-0\.[0-9]+(?=[A-Z(])")
_VARIABLE_PART = re.compile(r"·[xyz](?!H2O)")  # in 2SrO·MgO·xSiO2, x is never 0
_MISREAD = {"A1": "Al", "AI": "Al", "C1": "Cl", "CI": "Cl"}
_MISREAD_LETTER = re.compile(r"[AC][1I]|(?<=[A-Za-z])0(?!\.)|(?<=[A-Za-z][1-9])0(?=[1-9])")


class HostReading(NamedTuple):
    """The hosts that a span stands for, and the worst charge imbalance among them."""

    phosphors: tuple[Phosphor, ...]
    imbalance: float


def _restore_minus(formula: str, digits_lost: int) -> str:
    """Ca1xEux is Ca1-xEux. The amount of an activator, as in Eu2x, has lost nothing."""

    def restore(term: re.Match[str]) -> str:
        if term[1] in ACTIVATOR_ELEMENTS:
            return term[0]
        return f"{term[1]}{term[2][: len(term[2]) - digits_lost] or term[2]}-"

    return _LOST_MINUS.sub(restore, formula)


def _spellings(formula: str, defined: bool) -> Iterator[str]:
    """The formula as it was most likely meant, then with bolder repairs."""
    if wrapped := _WRAPPED.fullmatch(formula):
        formula = wrapped[1]
    if "," in formula:
        formula = re.sub(r"(?<=[A-Za-z)-][0-9]),(?=[0-9])", ".", formula)
    if "-" in formula or "+" in formula:
        formula = _BRACKETED_AMOUNT.sub("", _CHARGE.sub("", formula))  # Web of Science: Ca-3(PO4)(2)
        for letter in set(_OTHER_VARIABLE.findall(formula)):  # all variables are zero, so one name serves
            formula = re.sub(
                f"[A-Z]?{letter}", lambda m: m[0] if m[0] in NUMBER else m[0][:-1] + "x", formula
            )
    if not defined:
        formula = _EMPTY_PLACEHOLDER.sub("", formula)
    if ("x" in formula or "y" in formula) and not _HAS_MINUS.search(formula):
        yield _restore_minus(formula, 0)
        yield _restore_minus(formula, 1)  # a font that prints 2 for the minus, or a coefficient: Ca32x
    yield formula
    yield _DIFFERENCE.sub(r"(\g<0>)", formula)
    yield _MISREAD_LETTER.sub(lambda letter: _MISREAD.get(letter[0], "O"), formula)


def _read(
    formula: str, dopants: tuple[Dopant, ...], meanings: Meanings, variables: Variables
) -> HostReading | None:
    placeholders = {name: list(members) for name, members in meanings}
    definitions = Definitions(placeholders, {name: [value] for name, value in variables})
    try:
        members = read_host(formula, (0, len(formula)), definitions, lambda _: list(dopants))
    except NotationError:
        return None
    phosphors = []
    worst = 0.0
    for member in members:
        elements = member.composition
        has_anion = not _ANIONS.isdisjoint(elements)
        has_metal = not elements.keys() <= _NONMETALS
        if member.mixture or len(elements) < 2 or not (has_anion and has_metal):
            continue
        phosphors.append(member)
        worst = max(worst, *imbalances([elements]))
    return HostReading(tuple(phosphors), worst) if phosphors else None


@lru_cache(maxsize=4096)
def read_span(
    formula: str, dopants: tuple[Dopant, ...] = (), meanings: Meanings = (), variables: Variables = ()
) -> HostReading | None:
    """The reading of a formula without spaces that is closest to neutral; None if it is no host."""
    if "·" in formula and _VARIABLE_PART.search(formula):
        return None
    best = None
    tried = set[str]()
    for spelling in _spellings(formula, bool(meanings)):
        reading = None if spelling in tried else _read(spelling, dopants, meanings, variables)
        if reading and (not tried or reading.imbalance < min(REFUSE_ABOVE, best.imbalance if best else 1)):
            best = reading
            if best.imbalance < NEUTRAL:
                return best
        tried.add(spelling)
    # Letters alone, such as CSO or NCP, are an acronym unless they are neutral as a formula.
    if best is None or best.imbalance > HOPELESS or (_ACRONYM.fullmatch(formula) and formula not in ACRONYMS):
        return None
    return best if best.imbalance < REFUSE_ABOVE or not formula.isalpha() else None
