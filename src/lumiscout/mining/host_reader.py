"""Reading the formula that stands before or after a place in a text."""

import re
from typing import NamedTuple

from lumiscout.chemistry.acronyms import ACRONYMS, FAMILY_NAME
from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.mining.glossary import ACRONYM, Glossary
from lumiscout.mining.hosts import HostReading, read_span
from lumiscout.mining.spans import ends, starts

MAX_LISTED = 8
_MAX_TRIES = 12
_HOST_OPENS = re.compile(r"[(\[ ]{0,4}[A-Z]|1?[0-9][A-Z][A-Za-z0-9]{1,8} ?· ?1?[0-9]?[A-Z]")
_PREFIX = re.compile(r"(?:[α-ω]'?[HL]?|[a-z]{1,10}|[HL]T|[2-6][HCR]|X[12]) ?- ?(?=[A-Z(])|[67](?=Li)")
_ASIDE = re.compile(r" ?\((?:[^()=]{1,20}=[^()]{1,80}|[A-Z]{3,8})\)$")
_AND_BEFORE = re.compile(r"(?:,\s(?:and\s|or\s)?|\s(?:and|or)\s)$")
_BINARY = r"[A-Z][a-z]? ?[0-9]? ?[OF] ?[0-9]?"
_GLASS_BEFORE = re.compile(rf"(?<![A-Za-z]){_BINARY}\)? ?[-+] ?[-0-9.xyz() ]{{0,12}}$")
_GLASS_AFTER = re.compile(rf" ?[-+] ?[-0-9.xyz() ]{{0,12}}{_BINARY}(?![A-Za-z])")
_UNRESOLVED = re.compile(r"[A-Z].*[A-Z]")
_METAL_NEXT = re.compile(r"(?![BCNOFPSHI](?![a-v])|Cl|Br|Si|Se)[A-Z]")
_ANION_BEFORE = re.compile(r"(?:[ONFSI]|Cl|Br) ?\)? ?[0-9]+(?: ?\) ?[0-9])?\s$|[0-9]\n$")


class Host(NamedTuple):
    """Where a text names a host. `reading` is None if it gives no formula for it."""

    start: int
    end: int
    reading: HostReading | None


Dopants = tuple[Dopant, ...]


class HostReader:
    """The hosts of one text, with the acronyms and placeholders that it defines."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.glossary = Glossary(text)
        self.acronyms: dict[str, Host | None] = {}

    def _read(self, start: int, end: int, dopants: Dopants, acronyms: bool = True) -> HostReading | None:
        formula = "".join(self.text[start:end].split())
        may_be_acronym = acronyms and len(formula) <= 10 and ACRONYM.fullmatch(formula)
        if may_be_acronym and (defined := self.spell_out(formula)):
            return self._read(defined.start, defined.end, dopants, acronyms=False)
        return read_span(formula, dopants, self.glossary.meanings(formula, end))

    def spell_out(self, name: str) -> Host | None:
        """The formula that the text gives for an acronym. It overrides the field's usual meaning."""
        if name not in self.acronyms:
            self.acronyms[name] = self._defined_host(name)
        return self.acronyms[name]

    def _defined_host(self, name: str) -> Host | None:
        as_formula = read_span(name) if name not in ACRONYMS else None
        if as_formula and as_formula.imbalance < NEUTRAL:
            return None
        for place, formula_ends_there in self.glossary.acronyms.get(name, ()):
            if formula_ends_there:
                spans = [(start, place) for start in self.starts_of(place)]
            else:
                spans = [(place, end) for end in ends(self.text, place)]
            host = self.best(spans, (), acronyms=False)
            if host and host.reading and _abbreviates(name, self.text[host.start : host.end]):
                return host
        return None

    def best(self, spans: list[tuple[int, int]], dopants: Dopants, acronyms: bool = True) -> Host | None:
        """The shortest span that reads as a neutral host, or else the one closest to neutral."""
        best = None
        least = 2.0
        for start, end in spans[-_MAX_TRIES:]:
            reading = self._read(start, end, dopants, acronyms)
            if reading and reading.imbalance < least:
                best = Host(start, end, reading)
                least = reading.imbalance
                if least < NEUTRAL:
                    break
        if best and len(self.text) > best.end - best.start + 4 and self._in_glass(best):
            return None
        if best or not spans:
            return best
        start, end = spans[0]
        return Host(start, end, None) if _UNRESOLVED.search(self.text, start, end) else None

    def _in_glass(self, host: Host) -> bool:
        """One oxide of BaO-B2O3-SiO2 is not the host."""
        if host.end - host.start >= 12 or not re.fullmatch(_BINARY, self.text[host.start : host.end]):
            return False
        if _GLASS_BEFORE.search(self.text, max(host.start - 26, 0), host.start):
            return True
        return bool(_GLASS_AFTER.match(self.text, host.end))

    def starts_of(self, end: int, inside: bool = False) -> list[int]:
        """A space after a subscript is inside the formula, unless a whole formula stands before it."""
        places = starts(self.text, end, inside)
        return [at for at, subscript in places if not subscript or self._follows_formula(at)]

    def _follows_formula(self, at: int) -> bool:
        return bool(_METAL_NEXT.match(self.text, at) and _ANION_BEFORE.search(self.text, max(at - 12, 0), at))

    def host_before(self, end: int, dopants: Dopants) -> Host | None:
        if self.text[end - 1 : end] == ")" and (aside := _ASIDE.search(self.text, max(end - 110, 0), end)):
            end = aside.start()
        return self.best([(start, end) for start in self.starts_of(end)], dopants)

    def hosts_before(self, end: int, dopants: Dopants) -> list[Host]:
        hosts: list[Host] = []
        while len(hosts) < MAX_LISTED and (host := self.host_before(end, dopants)) and host.reading:
            hosts.insert(0, host)
            if not (more := _AND_BEFORE.search(self.text, max(host.start - 7, 0), host.start)):
                break
            end = more.start()
        return hosts

    def host_after(self, start: int, dopants: Dopants) -> Host | None:
        if prefix := _PREFIX.match(self.text, start):
            start = prefix.end()
        if not _HOST_OPENS.match(self.text, start):
            return None
        if family := FAMILY_NAME.search(self.text, start, start + 12):
            return Host(start, family.end(), None)
        host = self.best([(start, end) for end in ends(self.text, start)], dopants)
        if not (host and host.reading) and self.text.startswith("(", start):
            return self.best([(start + 1, end) for end in ends(self.text, start + 1)], dopants)
        return host


def _abbreviates(name: str, formula: str) -> bool:
    """Whether an acronym takes most of its letters from the formula, so that "(LED)" and "(PL)" do not."""
    letters = [letter for letter in name if letter.isupper()]
    return name in ACRONYMS or (name[0] in formula and 2 * sum(c in formula for c in letters) > len(letters))
