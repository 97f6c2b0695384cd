"""The phosphors that a text speaks of, wherever it names them: in full, by formula alone or by acronym."""

import re
from bisect import bisect_left
from functools import cached_property, lru_cache
from typing import NamedTuple

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.mining.activators import ACTIVATORS, element_of
from lumiscout.mining.finder import Finder
from lumiscout.mining.host_reader import Dopants, Host
from lumiscout.mining.hosts import Variables, read_span
from lumiscout.mining.sentences import Sentences

_SELF_ACTIVATED = ("Eu", "Ce")
_BARE = re.compile(r"[A-Z(](?<![A-Za-z0-9)\]:].)(?:[a-z]? ?[0-9.]{0,5} ?[A-Z(\[)]){1,2}[A-Za-z0-9]{0,9}")
_WORD = re.compile(r"[A-Za-z0-9]+")
_MIXED_SITE = re.compile(r"\(\s?[A-Z][a-z]?\s?[,/]\s?(?!Eu|Ce)[A-Z][a-z]?\s?[,/)]")
_GROWING = re.compile(
    r"([A-Z][a-z]?|\))\s?(?:\(?[0-9.]*\+)?[0-9.]*?(?<![1-9])([xyzwδ])|([A-Z][a-z]?)[0-9]([xyz])[A-Z]"
)
_FACTOR = re.compile(r"(?<=[A-Za-z)])[2-9](?=[xyz])")
_POLYMORPH = re.compile(r"(?<![A-Za-z])([α-δ]'?[HL]?|alpha'?|beta|gamma) ?- ?$")
_REFERENCE = re.compile(
    r"(?:commercial|compar|\bthan\b|(?:that|those)\sof|such\sas|\blike\b|unlike|reference|standard|known"
    r"|relative\sto|(?:similar|superior|contrary|close)\sto|isostruct|isotyp|benchmark|conventional\s(?!solid)"
    r"|replace\s|combin|blend|mix(?:ed|ing)\swith|fabricated\s(?:by|with|using)|impurit|secondary|precursor)"
    r"(?:(?!\b(?:we|here|herein|the\s(?:new|present|title)|shows?|exhibits?|has)\b)[^,;]){0,50}$"
)
_ALLOYED = re.compile(r"(?<![A-Za-z])([A-Z][a-z]?)(?:[1-6]\+)?-(?:substituted|admixed|alloyed|modified)\s$")
_CODOPED = re.compile(
    rf"(?<![A-Za-z])((?:{'|'.join(sorted(ACTIVATOR_ELEMENTS))})(?:[1-6]\+)?)[ -]co-?doped\s$"
)
_ASSEMBLED = re.compile(r"fabricat|packag|assembl|combin|construct|encapsul")
_LAMP = re.compile(r"leds?\b|lamp|device|diode")
_UNDOPED = re.compile(r"(?:undoped|un-doped|non-?doped|pure|pristine)\s$")
_INGREDIENT = re.compile(r"\s(?:concentration|content|addition|additive|flux|doping)")
_DEFINED_WITHIN = 4000
_MAX_CODOPANT = 0.2
"""From this amount per formula unit, an ion that does not emit changes the host."""
_AND = re.compile(
    r"(?:\s?\([^()]{1,24}\))?(?:\s[a-z]{4,10}s)?(?:\s?,\s?|,?\s(?:and|n?or)\s|\s?/\s?)(?:(?:the|[a-z-]+ing)\s)?"
    r"(?:[a-zα-ω']{1,6}-)?"
)


class Subject(NamedTuple):
    """One naming of a phosphor, or of several if a placeholder stands for them.

    It has no `members` if its formula is unknown or of something else. A `series` has no one composition.
    A `reference` is only compared with, or part of a lamp. A `bare` one is named without its activator.
    """

    start: int
    end: int
    members: tuple[Phosphor, ...]
    ions: tuple[str, ...]
    series: bool = False
    reference: bool = False
    phase: str = ""
    formula: str = ""
    dopants: Dopants = ()
    bare: bool = False

    @property
    def hosts(self) -> tuple[str, ...]:
        return tuple(member.host for member in self.members)


@lru_cache(maxsize=1024)
def series_variables(formula: str, dopants: Dopants) -> frozenset[str]:
    """The variables that change the host. In Ca1-2xCexNaxF2, x only sets the doping level."""
    doping = set()
    others = set()
    # Ca1xEux has lost its minus sign, but in W1-xMo4x the number is a factor.
    for term in _GROWING.finditer(_FACTOR.sub("", formula) if "-" in formula else formula):
        symbol = term[1] or term[3]
        variable = term[2] or term[4]
        if symbol in ACTIVATORS and (symbol != "Gd" or not dopants) and symbol not in ("Sn", "Ti", "Sb"):
            doping.add(variable)
        elif term[1]:
            others.add(variable)
    return frozenset(others - doping)


class Subjects:
    """A text's subjects, sentence by sentence. Formulas that stand alone are only read when asked for."""

    def __init__(self, finder: Finder, sentences: Sentences, lower: str) -> None:
        self.finder = finder
        self.sentences = sentences
        self.text = finder.text
        self.lower = lower
        doped = []
        for notation in finder.notations:
            last = len(notation.hosts) - 1
            for index, host in enumerate(notation.hosts):
                span = (host.start if index else notation.start, host.end if index < last else notation.end)
                doped.append(self._subject(span, host, notation.dopants))
        doped = sorted((subject for subject in doped if subject.ions), key=lambda subject: subject.start)
        self._first_hosts = doped[0].hosts if doped else ()
        self.doped = self._with_references(doped)
        self._starts = [subject.start for subject in self.doped]
        self._within: dict[tuple[int, int], list[Subject]] = {}

    @cached_property
    def studied(self) -> list[Subject]:
        return [subject for subject in self.doped if not subject.reference]

    @cached_property
    def elements(self) -> set[str]:
        """The activators' elements."""
        return {element_of(ion) for subject in self.doped for ion in subject.ions}

    @cached_property
    def _ions_by_host(self) -> dict[str, dict[str, None]]:
        found: dict[str, dict[str, None]] = {}
        for subject in self.doped:
            for host in subject.hosts:
                found.setdefault(host, {}).update(dict.fromkeys(subject.ions))
        return found

    @cached_property
    def _ions_by_family(self) -> dict[frozenset[str], tuple[str, ...]]:
        """The elements of each series or list of hosts, with its activators."""
        found = {}
        for subject in self.studied[:50]:
            if subject.series:
                elements = set(re.findall("[A-Z][a-z]?", subject.formula))
                for member in subject.members:
                    elements.update(member.composition)
                found[frozenset(elements)] = subject.ions
        return found

    def _subject(self, span: tuple[int, int], host: Host, dopants: Dopants) -> Subject:
        members = host.reading.phosphors if host.reading else ()
        formula = "".join(self.text[host.start : host.end].split())
        defined = self.finder.acronyms.get(formula)
        formula = "".join(self.text[defined.start : defined.end].split()) if defined else formula
        activators = members[0].activators if members else dopants
        ions = tuple(dict.fromkeys(str(a) for a in activators if a.element in ACTIVATORS))
        series = bool(_MIXED_SITE.search(formula) or series_variables(formula, dopants))
        alloyed = _ALLOYED.search(self.text, max(span[0] - 18, 0), span[0])
        series |= bool(alloyed and alloyed[1] not in ACTIVATORS)
        if ions and (added := _CODOPED.search(self.text, max(span[0] - 18, 0), span[0])):
            ions = tuple(dict.fromkeys((*ions, added[1])))
        series |= any(
            _MAX_CODOPANT <= (d.amount or 0) < 3 for d in dopants if d.element not in ACTIVATOR_ELEMENTS
        )
        phase = _POLYMORPH.search(self.text, max(host.start - 9, 0), host.start)
        return Subject(
            start=span[0],
            end=span[1],
            members=members,
            ions=ions,
            series=series,
            reference=False,
            phase=phase[1] if phase else "",
            formula=formula,
            dopants=dopants,
        )

    def _with_references(self, subjects: list[Subject]) -> list[Subject]:
        marked: list[Subject] = []
        for subject in subjects:
            last = marked[-1] if marked else None
            span = self.sentences.span(subject.start)
            floor = max(span[0], last.end if last else 0, subject.start - 70)
            listed = last is not None and last.reference and self.are_listed(last, subject)
            if listed or self._in_lamp(subject, span) or _REFERENCE.search(self.lower, floor, subject.start):
                subject = subject._replace(reference=True)
            marked.append(subject)
        return marked

    def _in_lamp(self, subject: Subject, span: tuple[int, int]) -> bool:
        """Whether it is one of the other phosphors with which the paper's own makes a lamp."""
        if subject.hosts == self._first_hosts or span[0] == 0:
            return False
        return bool(_ASSEMBLED.search(self.lower, *span) and _LAMP.search(self.lower, *span))

    def are_listed(self, first: Subject, second: Subject) -> bool:
        return second.start - first.end < 60 and bool(_AND.fullmatch(self.text, first.end, second.start))

    def between(self, start: int, end: int) -> list[Subject]:
        """The subjects that are named with their activators."""
        return self.doped[bisect_left(self._starts, start) : bisect_left(self._starts, end)]

    def within(self, span: tuple[int, int]) -> list[Subject]:
        """The subjects of a sentence, in order."""
        if span not in self._within:
            doped = self.between(*span)
            bare = list(self._bare(span, doped))
            together = sorted([*doped, *bare], key=lambda subject: subject.start)
            self._within[span] = self._with_references(together) if bare else doped
        return self._within[span]

    def _bare(self, span: tuple[int, int], doped: list[Subject]) -> list[Subject]:
        found = []
        done = span[0]
        for start in _BARE.finditer(self.text, *span):
            at = start.start() + (start[0][0] == "(" and ")" not in start[0])
            if at < done or self.finder.taken[at] or any(s.start <= at < s.end for s in doped):
                continue
            if host := self._host_at(at):
                done = host.end
                if not _INGREDIENT.match(self.lower, host.end):
                    found.append(self._doped_like(self._subject((host.start, host.end), host, ())))
        return found

    def _host_at(self, at: int) -> Host | None:
        word = _WORD.match(self.text, at)
        if word and word[0].isupper() and word[0].isalpha():
            is_defined = f"({word[0]}" in self.text[max(at - _DEFINED_WITHIN, 0) : at]
            if word[0] in self.finder.acronyms or is_defined:
                defined = self.finder.spell_out(word[0])
                return Host(at, word.end(), defined.reading) if defined else None
            return None
        if word and word[0] in NUMBER:
            return None
        host = self.finder.host_after(at, ())
        return host if host and host.reading and host.reading.imbalance < NEUTRAL else None

    def _doped_like(self, bare: Subject) -> Subject:
        """A formula alone has the activators that the text gives it or its series elsewhere."""
        if _UNDOPED.search(self.lower, max(bare.start - 10, 0), bare.start):
            return bare._replace(members=(), ions=())
        composition = bare.members[0].composition
        ions = bare.ions or tuple(self._ions_by_host.get(bare.hosts[0], ()))
        ions = ions or tuple(element for element in _SELF_ACTIVATED if element in composition)
        if not ions:
            of_series = (
                own for elements, own in self._ions_by_family.items() if composition.keys() <= elements
            )
            ions = next(of_series, ())
        return bare._replace(ions=ions, bare=True)

    def member(self, series: Subject, variables: Variables) -> Subject | None:
        """The member of a series that has these values, if they settle its composition."""
        if _MIXED_SITE.search(series.formula) or len(series.members) != 1:
            return None
        if not series_variables(series.formula, series.dopants) <= {name for name, _ in variables}:
            return None
        meanings = self.finder.glossary.meanings(series.formula, series.end)
        reading = read_span(series.formula, series.dopants, meanings, variables)
        return series._replace(members=reading.phosphors, series=False) if reading else None
