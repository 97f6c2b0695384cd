"""The grammar of definitions: `(M = Ca, Sr)`, `x = 0.02`, `(0 ≤ x ≤ 1)`."""

import re
from dataclasses import dataclass, field

from lumiscout.chemistry.notation.amounts import VARIABLES, NotationError
from lumiscout.chemistry.notation.dopants import percent_unit
from lumiscout.chemistry.notation.ranges import VALUE, read_values

_NAME = rf"(?:[A-Z][A-Za-z]?'?|[{VARIABLES}])"
_BELOW = r" ?(?:<=?|≤|⩽) ?"
_RANGE = rf"{VALUE}(?P<between>{_BELOW}(?P<bounded>[{VARIABLES}]){_BELOW})(?={VALUE})"
_HEAD = re.compile(rf"(?<![A-Za-z0-9.Δ∆δ])(?<![Δ∆] )(?:{_RANGE}|(?P<name>{_NAME}) ?= ?)")
_LEAD = re.compile(r"(?:[,;]| with| where)? *$")
_MEANING = re.compile(r"([A-Z](?:[A-Za-z0-9]|\.(?=[0-9]))*?)(?:[1-6]?[+-])?(?![A-Za-z0-9+]|\.[0-9])")


@dataclass
class Definitions:
    """What each placeholder may stand for, and the values that each variable takes."""

    placeholders: dict[str, list[str]] = field(default_factory=dict)
    variables: dict[str, list[float]] = field(default_factory=dict)
    ions: dict[str, list[str]] = field(default_factory=dict)
    """The placeholders' meanings with their charges, for use as dopants."""
    units: dict[str, str] = field(default_factory=dict)
    """`OF_SITE` or `BY_WEIGHT`, for each variable that was given in per cent. Its values are fractions."""


def take_definitions(text: str) -> tuple[str, Definitions]:
    """The text with its definitions blanked out, so that positions hold, and the definitions."""
    found = Definitions()
    while ("=" in text or "<" in text or "≤" in text or "⩽" in text) and (head := _HEAD.search(text)):
        opened = _open_bracket(text, head.start())
        if opened is None:
            lead = _LEAD.search(text, 0, head.start())
            start = lead.start() if lead else head.start()
            end = len(text)
        else:
            start = opened
            end = _close_bracket(text, opened)
        _read(text, head.start(), end, found)
        text = text[:start] + " " * (end - start) + text[end:]
    return text, found


def _open_bracket(text: str, position: int) -> int | None:
    depth = 0
    for index in range(position - 1, -1, -1):
        depth += (text[index] in ")]") - (text[index] in "([")
        if depth < 0:
            return index
    return None


def _close_bracket(text: str, opened: int) -> int:
    depth = 0
    for index in range(opened, len(text)):
        depth += (text[index] in "([") - (text[index] in ")]")
        if depth == 0:
            return index + 1
    return len(text)


def _read(text: str, start: int, end: int, found: Definitions) -> None:
    heads = list(_HEAD.finditer(text, start, end))
    for head, stop in zip(heads, [*(later.start() for later in heads[1:]), end], strict=True):
        name = head["name"] or head["bounded"]
        if head["bounded"]:
            as_range = text[: head.start("between")] + " to".ljust(len(head["between"])) + text[head.end() :]
            found.variables[name] = read_values(as_range, head.start(), stop)
        elif name in VARIABLES:
            found.variables[name] = read_values(text, head.end(), stop)
        else:
            meanings = list(_MEANING.finditer(text, head.end(), stop))
            found.placeholders[name] = [meaning[1] for meaning in meanings]
            found.ions[name] = [meaning[0] for meaning in meanings]
        if name in found.variables and "%" in text[head.start() : stop]:
            found.units[name] = percent_unit(text[head.start() : stop])
        if not (found.variables.get(name) or found.placeholders.get(name)):
            raise NotationError(f"{name} has no value", text, head.end())
