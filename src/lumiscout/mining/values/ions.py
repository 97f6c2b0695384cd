"""Which activator of a phosphor a value belongs to, and with what charge."""

import itertools
import re
from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

from lumiscout.chemistry.elements import ANION_FORMERS, LANTHANIDES
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS, Dopant
from lumiscout.mining.activators import ACTIVATORS, element_of, with_charge
from lumiscout.mining.values.cues import DECAY, EMISSION, EXCITATION, WIDTH
from lumiscout.mining.values.meaning import Measure
from lumiscout.mining.values.subjects import Subject, Subjects

EU3_SHORTEST_NM = 570
"""Eu3+ has no strong line below this, so a peak there is that of Eu2+."""
_OF_ONE_ION = (EMISSION, EXCITATION, WIDTH, DECAY)
_EMITTERS = ACTIVATOR_ELEMENTS | {"Gd"}
_ROMAN = {"II": 2, "III": 3, "IV": 4}
_ION = re.compile(rf"({'|'.join(sorted(ACTIVATORS))})(?:[ (]{{0,2}}([1-6]) ?\+\)?| ?\((II|III|IV)\))")
_VALENT = re.compile(r"(di|tri)valent\seu")
_AND = re.compile(r"(?:\sions?)?(?:,\s?|,?\s(?:and|or)\s|\s?/\s?)(?:[^,;]{0,40}?\s)?")
_ASSIGNED = re.compile(
    r"(?:\s?\([^()]{0,24}\))?(?:\s?\(|\s(?!and|or|while)(?:\w+\s){0,2}|[^;]{0,40}?(?:attribut|ascrib|assign|due\sto|originat"
    r"|correspond|aris|associated|owing|belong|\bof\s|\bfrom\s|\bfor\s)[^;]{0,80}?)"
)
_TRAPPING = re.compile(r"afterglow|persistent|long[\s-]lasting|phosphorescen|mechanolumin|storage")
_EU3_LEVEL = re.compile(r"5\)? ?D ?\(?0|D-5\(0")


def _name(match: re.Match[str]) -> str:
    return str(Dopant(match[1], int(match[2] or _ROMAN[match[3]])))


class NamedIon(NamedTuple):
    """An ion such as Eu2+, and where a text names it."""

    start: int
    end: int
    name: str


class ActivatorChooser:
    """Chooses among the activators of a text's phosphors, by the ions that its sentences name."""

    def __init__(self, subjects: Subjects) -> None:
        self.subjects = subjects
        self.text = subjects.text
        self.lower = subjects.lower

    @cached_property
    def _stated(self) -> dict[str, set[str]]:
        """The ions that the text names anywhere, by element."""
        found = defaultdict(set)
        for match in _ION.finditer(self.text):
            if match[3] != "II" or "(I)" not in self.text:  # Eu(I) and Eu(II) are sites
                found[match[1]].add(_name(match))
        for match in _VALENT.finditer(self.lower):
            found["Eu"].add("Eu2+" if match[1] == "di" else "Eu3+")
        return found

    def named(self, start: int, end: int) -> list[NamedIon]:
        """The ions that stand by themselves in a stretch of text, and not in a notation."""
        taken = self.subjects.finder.taken
        found = []
        for match in _ION.finditer(self.text, start, end):
            if not taken[match.start()]:
                found.append(NamedIon(match.start(), match.end(), _name(match)))
        return found

    def candidates(self, subject: Subject) -> list[str]:
        """A subject's activators. A formula alone has the only one that the text names."""
        if subject.ions or self.subjects.studied:
            return list(subject.ions)
        foreign = [e for e in self._stated if e not in subject.members[0].composition]
        return foreign if len(foreign) == 1 else []

    def choose(self, subject: Subject, measure: Measure, index: int, gaps: tuple[int, int]) -> str:
        """The activator of one number of a measure, or "". `gaps` reach to the neighbouring measures."""
        ions = self.candidates(subject)
        elements = {element_of(ion) for ion in ions}
        foreign = _EMITTERS - subject.members[0].composition.keys()
        said = self._said(measure, index, gaps, elements | self.subjects.elements | foreign)
        if said is not None and element_of(said) in elements:
            return said
        if said is not None and measure.quantity in _OF_ONE_ION:
            return ""
        if len(elements) > 1 and measure.quantity in _OF_ONE_ION:
            ions = self._without_traps(ions)
        charged = {self.charged(ion, subject, measure) for ion in ions}
        return charged.pop() if len(charged) == 1 else ""

    def _said(self, measure: Measure, index: int, gaps: tuple[int, int], elements: set[str]) -> str | None:
        """The ion that the sentence names for a number; "" if it names several and their order is unclear."""
        numbers = measure.numbers
        own_end = numbers[index + 1].start if index + 1 < len(numbers) else gaps[1]
        after = [ion for ion in self.named(numbers[-1].end, gaps[1]) if element_of(ion.name) in elements]
        before = [ion for ion in self.named(gaps[0], numbers[0].start) if element_of(ion.name) in elements]
        if own_end < numbers[-1].end and (aside := self.named(numbers[index].end, own_end)):
            return aside[0].name
        if after and not _ASSIGNED.fullmatch(self.lower, numbers[-1].end, after[0].start):
            after = []
        for listed in (after, before):
            names = [ion.name for ion in listed]
            if len(set(names)) == 1:
                return names[0]
            linked = all(_AND.fullmatch(self.lower, a.end, b.start) for a, b in itertools.pairwise(listed))
            if names:
                return names[index] if linked and len(names) == len(numbers) else self._unless_one(names)
        return None

    def _unless_one(self, names: list[str]) -> str | None:
        """Other ions than the activator do not make it unclear: "Gd3+ sites taken by Ce3+"."""
        activators = {name for name in names if element_of(name) in self.subjects.elements}
        return activators.pop() if len(activators) == 1 else ""

    def _without_traps(self, ions: list[str]) -> list[str]:
        """In SrAl2O4:Eu2+,Dy3+ the second lanthanide only stores electrons."""
        europium = [ion for ion in ions if ion in ("Eu", "Eu2+")]
        others = {element_of(ion) for ion in ions if ion not in europium}
        return europium if europium and others <= set(LANTHANIDES) - {"Eu"} and self._has_traps else ions

    @cached_property
    def _has_traps(self) -> bool:
        return bool(_TRAPPING.search(self.lower))

    def charged(self, ion: str, subject: Subject, measure: Measure | None = None) -> str:
        """With the charge that the text gives it elsewhere, or that it must have."""
        if ion.endswith("+"):
            return ion
        if len(self._stated.get(ion, ())) == 1:
            return next(iter(self._stated[ion]))
        if ion != "Eu":
            return with_charge(ion)
        # Bromide and iodide reduce Eu3+.
        anions = subject.members[0].composition.keys() & ANION_FORMERS
        peaks = measure.numbers if measure and measure.quantity == EMISSION else []
        blue = bool(peaks) and all(not n.unit.energy and n.value < EU3_SHORTEST_NM for n in peaks)
        if blue or (anions <= {"Cl", "Br", "I"} and anions != {"Cl"}):
            return "Eu2+"
        return "Eu3+" if "Eu" not in self._stated and self._has_eu3_lines else ion

    @cached_property
    def _has_eu3_lines(self) -> bool:
        return bool(_EU3_LEVEL.search(self.text))
