"""What a paper defines for itself: placeholders (M = Ca, Sr) and acronyms, as in CsBa2I5 (CBI)."""

import re
from bisect import bisect_left
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.definitions import take_definitions
from lumiscout.mining.hosts import Meanings
from lumiscout.mining.spans import ends, starts

NEAR = 150
"""A definition belongs to the notation that it follows within this many characters."""
_PLACES = 5
PLACEHOLDER = r"(?:RE|AE|TM|Ln|Me|Re|Ae|[A-Z])'?"
_MEMBER = (
    r"[A-Z][a-z]?(?:[A-Z][a-z]?|[0-9](?! ?\+)){0,4}(?: ?[1-6]?\ ?\+|[12]?-(?![a-z]))?(?![A-Za-z0-9]|'? ?=)"
)
_DEFINITION = re.compile(
    rf"(?<![A-Za-z0-9])([AMB]I{{1,3}}|{PLACEHOLDER})(?: ?[1-6] ?\+)?\s?=\s?"
    rf"({_MEMBER}(?:\s?(?:[,;/&]\s?(?:and |or )?|and/or |and |or ){_MEMBER}){{0,20}})"
)
_NAME = r"(?=[A-Za-z0-9]{0,9}[A-Z][a-z0-9]{0,2}[A-Z])[A-Z][A-Za-z0-9]{1,9}"
ACRONYM = re.compile(_NAME)
_NAMED = re.compile(
    r"(?:\(|, (?=abbr|denot|here|refer|named))(?:(?:[a-z.]{2,12},? ){1,4})?"
    rf"[\"“']?({_NAME})(?![A-Za-z0-9])(?=[\"”']? ?(?:[):,;]|for short|here|-[0-9x]))"
)
_OPENING_NAME = r"[A-Z](?<![A-Za-z0-9].)(?=(?:[A-Za-z0-9]{0,8}[A-Z])?[a-z0-9]{0,2}[A-Z])[A-Za-z0-9]{1,9}"
"""`_NAME` at the start of a word, in a form that is quicker to search for."""
_SPELLED_OUT = re.compile(rf"({_OPENING_NAME})(?::[^()]{{1,24}}?)? ?[(=] ?(?=[A-Z(])")
# Between a formula and its acronym may stand the dopants, and a word or two: CaS:Eu2+ phosphor (CS).
_NOUNS = r"(?: [a-z-]{3,16}){0,2}\s?$"
_AFTER_HOST = (re.compile(_NOUNS), re.compile(rf" ?:(?:(?![a-z]{{4}})[^:=]){{1,40}}?{_NOUNS}"))


class Definition(NamedTuple):
    position: int
    members: tuple[str, ...]
    ions: tuple[str, ...]
    """The members with their charges."""


class Glossary:
    """A text's definitions. Each kind is gathered in one pass, when it is first needed."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._seen: dict[tuple[str, str], Definition] = {}

    @cached_property
    def _definitions(self) -> dict[str, list[Definition]]:
        found = defaultdict(list)
        if "=" not in self.text:
            return {}
        for match in _DEFINITION.finditer(self.text):
            name = match[1]
            body = re.sub(r"\s(?=[0-9+])", "", match[2])
            try:
                read = take_definitions(f"M={body}")[1]
            except NotationError:
                continue
            found[name].append(Definition(match.start(), (*read.placeholders["M"],), (*read.ions["M"],)))
        return found

    @cached_property
    def _unanimous(self) -> set[str]:
        return {name for name, found in self._definitions.items() if len({d.members for d in found}) == 1}

    def define(self, name: str, position: int, notation: str = "") -> Definition | None:
        """A placeholder's meaning: the definition that follows it, or the one that the same notation had
        before, or the text's only one. A name that is also an element needs one of the first two."""
        found = self._definitions.get(name)
        if not found:
            return None
        index = bisect_left(found, position, key=lambda definition: definition.position)
        if index < len(found) and found[index].position - position < NEAR:
            between = self.text[position : found[index].position]
            if ". " not in between and "\n\n" not in between:
                self._seen[name, notation] = found[index]
        if (name, notation) in self._seen:
            return self._seen[name, notation]
        return found[0] if name in self._unanimous and name not in NUMBER else None

    def meanings(self, formula: str, position: int) -> Meanings:
        """The placeholders in a formula that ends at `position`."""
        names = [name for name in self._definitions if re.search(f"{name}(?![a-v'])", formula)]
        defined = ((name, self.define(name, position, formula)) for name in names)
        return tuple((name, definition.members) for name, definition in defined if definition)

    @cached_property
    def acronyms(self) -> dict[str, list[tuple[int, bool]]]:
        """For each acronym, the first places where its formula may end (True) or begin (False)."""
        found: dict[str, list[tuple[int, bool]]] = defaultdict(list)
        for match in _NAMED.finditer(self.text):
            if len(found[match[1]]) >= _PLACES:
                continue
            for pattern in _AFTER_HOST:
                tail = pattern.search(self.text, max(match.start() - 80, 0), match.start())
                if tail and starts(self.text, tail.start()):
                    found[match[1]].append((tail.start(), True))
        for match in _SPELLED_OUT.finditer(self.text):
            if len(found[match[1]]) <= _PLACES + 1 and ends(self.text, match.end()):
                found[match[1]].append((match.end(), False))
        return found
