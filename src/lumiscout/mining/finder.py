"""Finding phosphors in text.

Each colon, "doped" and the like is an anchor, and only a bounded stretch around it is read. So the time is
linear in the text's length.
"""

import re
from collections.abc import Iterable
from functools import cached_property
from typing import NamedTuple

from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, Dopant
from lumiscout.mining.activators import ACTIVATORS, ELEMENT_NAME, Item, element_of, list_after, list_before
from lumiscout.mining.host_reader import MAX_LISTED, Dopants, Host, HostReader
from lumiscout.mining.spans import ends
from lumiscout.mining.text import repair_glyphs, strip_markup

BARE = 200
"""A text shorter than this is a title or a notation by itself, and needs no word on light."""

_CORE = "|".join(sorted(ACTIVATOR_ELEMENTS))
_SELF_EVIDENT = ACTIVATOR_ELEMENTS - {"Cr", "Mn", "Bi"}
_ANY_ACTIVATOR = re.compile(rf"(?:{'|'.join(sorted(ACTIVATORS))})(?![a-v])")
_LIGHT = re.compile(r"umin[eo]s|hosphors?\b|hosphoresc|cintillat|luorescen|fterglow|p-?conver|[Ee]mitting")
_ANCHOR = re.compile(
    rf":|/(?= ?(?:{_CORE}) ?[234] ?\+)|-(?=(?:{_CORE}) ?[234] ?\+)|\((?=(?:{_CORE})(?: ?[234]? ?\+)? ?\))"
    r"|doped|Doped|activated|Activated|substituted|Substituted|\+ (?:ions? )?in\s"
)
_VERB_LEAD = re.compile(
    r"(?i)(?:[\s-](?:ions?|singly|single|doubly|triply|and|or|(?-i:co|Co(?=-?[DA]))|tri)){0,4}[\s-]{0,3}$"
)
_AGENT = re.compile(r"\s(?:[Ww]ith|[Bb]y)\s(?:(?![a-z]+(?:valent|ium|nese)\b)[a-z-]{2,14}\s){0,4}")
# Words that may stand between "doped" and the host: colours, structure types and chemical names.
_ADJECTIVES = re.compile(
    r"(?:\sin(?:to)?(?:\sthe)?(?=\s))?\s(?:(?i:[a-z-]{0,20}(?:red|green|blue|yellow|orange|cyan|white|emitting|band"
    r"|novel|new|type|phase|like|sized?|phosphors?|host|crystals?|garnet|spinel|double|glassy|[iyu][dtn]es?|ates?"
    r"|ic|nal|ous|ary|ent|ium|num|zinc|lead|tin|structured)),?\s){0,4}(?=[^a-z]|[a-z]{1,10}-)"
)
_NOUNS = re.compile(
    r"(?i)(?:\s(?:[a-z-]{0,12}(?:phosphor|crystal|powder|ceramic|host|sample|particle|film|lattice)s?"
    r"|single|was|were|is|are)){0,3},?\s?$"
)
_AND_AFTER = re.compile(
    r"(?: \([A-Za-z]{2,8}\))?(?:,\s(?:and\s|or\s)?|\s(?:and|or)\s)(?![A-Za-z0-9]{2,20}-(?!based)[a-z]{3})"
)
_DOPANT_NEXT = re.compile(r" ?: ?[0-9xyz.% ]{0,8}[A-Z]")
_WRITTEN_IN = re.compile(
    rf"(?:{_CORE})(?:[234]\+)?"
    r"(?: ?\(?(?:0[.,][0-9]|[0-9.]{0,4}[xyzw](?![a-z]))|(?<=[,(]..) ?[,)]|(?<=, ..) ?[,)])"
)
_NEXT_NOTATION = re.compile(r":(?! )|[\s-]{1,2}(?i:(?:co-?)?(?:doped|activated))\s")
_CHARGED = re.compile(rf"(?:{_CORE})[234]\+(?![xyz])")


class Mention(NamedTuple):
    """One host with one activator. `host` is empty if the text gives no formula for it (β-SiAlON)."""

    text: str
    host: str
    activator: str


class Notation(NamedTuple):
    """Where a text names doped hosts. `dopants` are those that stand outside the formulas."""

    start: int
    end: int
    hosts: list[Host]
    dopants: Dopants


def _dopants(items: Iterable[Item]) -> Dopants:
    return tuple(dopant for item in items for dopant in item.dopants)


def find_mentions(text: str) -> list[Mention]:
    """Every (host, activator) that a text names, in order. Variables in amounts count as zero.

    >>> [(m.host, m.activator) for m in find_mentions("Red M 2 Si 5 N 8 :Eu2þ (M ¼ Ca, Sr) phosphors")]
    [('Ca2Si5N8', 'Eu2+'), ('Sr2Si5N8', 'Eu2+')]
    """
    return [mention for _, mention in Finder(text).found]


class Finder(HostReader):
    """One text's mentions, each `found` with its place, and the `notations` that they come from.

    `printed` is the text without markup, and `text` the same, place for place, in plain characters.
    """

    def __init__(self, text: str) -> None:
        self.printed = strip_markup(text)
        super().__init__(repair_glyphs(self.printed))
        self.found: list[tuple[int, Mention]] = []
        self.notations: list[Notation] = []
        self.taken = bytearray(len(self.text))
        self.floor = 0
        """Dopants before this place belong to an earlier notation."""
        self.names_activator = bool(_ANY_ACTIVATOR.search(self.text) or ELEMENT_NAME.search(self.text))
        if self.names_activator:
            self._find()

    def _find(self) -> None:
        for anchor in _ANCHOR.finditer(self.text):
            if anchor.start() < self.floor:
                continue
            if anchor[0] == ":":
                self._colon(anchor.start())
            elif len(anchor[0]) == 1:
                self._sign(anchor.start())
            elif anchor[0][0] == "+":
                self._dopants_first(anchor.start() + 1, anchor.end(), lanthanide_ions=True)
            else:
                self._verb(anchor.start(), anchor.end())
        self._written_in()
        self.found.sort(key=lambda item: item[0])

    @cached_property
    def on_topic(self) -> bool:
        return len(self.text) < BARE or _LIGHT.search(self.text) is not None

    def _is_activator(self, dopant: Dopant, colon: bool) -> bool:
        """Gd-doped ceria and ZnO:Co are no phosphors: the weaker the notation, the more the text must say."""
        if dopant.element == "Eu" or (colon and dopant.element in _SELF_EVIDENT):
            return True
        return dopant.element in ACTIVATORS and self.on_topic

    def _pairs(self, host: Host, dopants: Dopants, colon: bool) -> list[tuple[str, str]]:
        """The distinct formulas and activators of a notation. The formula is "" if the host has none."""
        pairs = []
        if host.reading:
            for phosphor in host.reading.phosphors:
                pairs += [(phosphor.host, activator) for activator in phosphor.activators]
        else:
            pairs = [("", dopant) for dopant in dopants if dopant.charge or dopant.element == "Eu"]
        counted = [(name, str(dopant)) for name, dopant in pairs if self._is_activator(dopant, colon)]
        return list(dict.fromkeys(counted))

    def _record(self, hosts: list[Host], dopants: Dopants, span: tuple[int, int], colon: bool) -> None:
        start = min(span[0], *(h.start for h in hosts))
        end = max(span[1], *(h.end for h in hosts))
        quoted = self.printed[start:end].replace("\n", " ")
        for host in hosts:
            for name, activator in self._pairs(host, dopants, colon):
                self.found.append((start, Mention(quoted, name, activator)))
        self.taken[start:end] = b"\1" * (end - start)
        self.notations.append(Notation(start, end, hosts, dopants))

    def _colon(self, at: int) -> None:
        """host:dopants, or else dopants:host."""
        left = at - (self.text[at - 1 : at] == " ")
        right = at + 1
        right += self.text[right : right + 1].isspace()
        right += self.text[right : right + 1] == "("
        if items := list_after(self.glossary, right):
            items = self._own(items)
            dopants = _dopants(items)
            host = self.host_before(left, dopants)
            if host and (host.reading or not list_before(self.glossary, left, max(left - 8, 0))):
                self._record([host], dopants, (at, items[-1].end), colon=True)
                self.floor = items[-1].end
                return
        # "The role of Eu2+: CaS revisited" has a colon of another kind.
        self._dopants_first(left, right - (self.text[right - 1] == "("), colon=True)

    def _own(self, items: list[Item]) -> list[Item]:
        """Without the dopants that open the next notation, as in "CaS:Eu and Ce:YAG"."""
        end = items[-1].end
        if len(items) > 1 and (link := _NEXT_NOTATION.match(self.text, end)):
            host = self.host_after(link.end(), ())
            if host and host.reading:
                loose = [index for index, item in enumerate(items) if item.loose]
                return items[: loose[-1]] if loose else items[:-1]
        return items

    def _sign(self, at: int) -> None:
        """CsSrI3/Eu2+, CaS-Eu2+ and NaI(Tl): only right after a neutral host."""
        items = list_after(self.glossary, at + 1 + (self.text[at + 1] == " "))
        if not items or _NEXT_NOTATION.match(self.text, items[-1].end) or self.text[at - 1 : at] in "+ ":
            return
        host = self.host_before(at, _dopants(items))
        if host and host.reading and host.reading.imbalance < NEUTRAL:
            self._record([host], _dopants(items), (at, items[-1].end + (self.text[at] == "(")), colon=False)
            self.floor = items[-1].end

    def _verb(self, start: int, end: int) -> None:
        """Eu2+-doped host, and host doped with Eu2+."""
        lead = _VERB_LEAD.search(self.text, max(start - 30, 0), start)
        left = lead.start() if lead else start
        if (agent := _AGENT.match(self.text, end)) and (items := list_after(self.glossary, agent.end())):
            nouns = _NOUNS.search(self.text, max(left - 50, 0), left)
            dopants = _dopants(items)
            if hosts := self.hosts_before(nouns.start() if nouns else left, dopants):
                self._record(hosts, dopants, (start, items[-1].end), colon=False)
                self.floor = items[-1].end
        elif adjectives := _ADJECTIVES.match(self.text, end):
            self._dopants_first(left, adjectives.end())

    def _dopants_first(
        self, left: int, right: int, colon: bool = False, lanthanide_ions: bool = False
    ) -> None:
        items = list_before(self.glossary, left, self.floor)
        dopants = _dopants(items)
        if not any(self._is_activator(dopant, colon) for dopant in dopants):
            return
        if lanthanide_ions and not (self.on_topic and all(d.element in ACTIVATOR_ELEMENTS for d in dopants)):
            return
        hosts: list[Host] = []
        while len(hosts) < (1 if colon else MAX_LISTED) and (host := self.host_after(right, dopants)):
            if _DOPANT_NEXT.match(self.text, host.end) and (hosts or colon or lanthanide_ions):
                break
            if not host.reading and (hosts or colon or lanthanide_ions):
                break
            hosts.append(host)
            if not (more := _AND_AFTER.match(self.text, host.end)):
                break
            right = more.end()
        if hosts:
            self._record(hosts, dopants, (items[0].start, left), colon)
            self.floor = left

    def _written_in(self) -> None:
        """Sr2-xEuxSiO4 and (Ca,Eu)WO4, unless the text also names the pair with its valence."""
        named = None
        done = 0
        for hit in _WRITTEN_IN.finditer(self.text):
            at = hit.start()
            if at < done or self.taken[at] or not (hit[0].startswith("Eu") or self.on_topic):
                continue
            spans = []
            for start in self.starts_of(at, inside=True):
                spans += [(start, end) for end in ends(self.text, start, at + 2)]
            host = self.best(spans, ())
            done = host.end if host and host.reading else at + 8
            if not (host and host.reading):
                continue
            self.notations.append(Notation(host.start, host.end, [host], ()))
            if named is None:
                named = {(m.host, element_of(m.activator)) for _, m in self.found}
            charged = _CHARGED.findall(self.text, host.start, host.end)
            quoted = self.printed[host.start : host.end].replace("\n", " ")
            for phosphor in host.reading.phosphors:
                for activator in phosphor.activators:
                    if (phosphor.host, activator.element) not in named and self._is_activator(
                        activator, False
                    ):
                        ion = next((ion for ion in charged if ion[:2] == activator.element), str(activator))
                        self.found.append((host.start, Mention(quoted, phosphor.host, ion)))
