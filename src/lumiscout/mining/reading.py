"""Everything that one text says: its mentions, which of them are dark, and its values."""

import re
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from lumiscout.activators.quantity import SIGNS_OF_LIGHT
from lumiscout.mining.activators import element_of, with_charge
from lumiscout.mining.darkness import clause_around, dark_statements
from lumiscout.mining.finder import Finder
from lumiscout.mining.sentences import Sentences
from lumiscout.mining.values.cues import EMISSION, WIDTH, limits_of
from lumiscout.mining.values.figures import Number, find_figures
from lumiscout.mining.values.ions import ActivatorChooser
from lumiscout.mining.values.meaning import Measure, Sentence
from lumiscout.mining.values.owners import Owners, Ownership, Span
from lumiscout.mining.values.subjects import Subject, Subjects
from lumiscout.physics.chemical_shift import HC_EV_NM

_MAIN = re.compile(r"strongest|\bmain\b|dominant|most\sintense|highest|principal|primary")
_WEAK = re.compile(r"\bweak|\bminor|\bside\s?band|\bslow")
_RANKED_WITHIN = 70
_SAME = 0.005
"""Two values of a paper that differ by less than this share are one."""


class QuotedMention(NamedTuple):
    """A mention with its sentence. It is `dark` if the paper says that this phosphor gives no light."""

    text: str
    host: str
    activator: str
    dark: bool
    sentence: str


class Value(NamedTuple):
    """A `note` that starts with "uncertain" marks a value that may not stand for the host."""

    host: str
    activator: str
    quantity: str
    value: float
    sentence: str
    phase: str
    note: str


_Peaks = dict[tuple[str, str], list[float]]
"""The emission peaks found so far, by host and activator."""


class _RankedValue(NamedTuple):
    value: Value
    rank: int
    """1 if the paper calls it the main one; -1 if weak, or beside others whose ion is unclear."""


def read_text(text: str) -> tuple[list[QuotedMention], list[Value]]:
    """A text's distinct mentions and values.

    >>> read_text("CaS:Eu2+ was made. The phosphor emits at 1.91 eV under a 450 nm chip.")[1][0][:4]
    ('CaS', 'Eu2+', 'emission_nm', 649.1)
    """
    finder = Finder(text)
    if not finder.names_activator or not (finder.found or finder.on_topic):
        return [], []
    reader = _TextReader(finder)
    values = reader.values()
    return reader.mentions(values), values


class _TextReader:
    """Reads one text. Its parts are only built when a sentence has a value or a denial of light."""

    def __init__(self, finder: Finder) -> None:
        self.finder = finder
        self.text = finder.text
        self.sentences = Sentences(finder.text)
        self.lower = self.text.replace("İ", "I").lower()  # the one letter that grows

    @cached_property
    def subjects(self) -> Subjects:
        return Subjects(self.finder, self.sentences, self.lower)

    @cached_property
    def ownership(self) -> Ownership:
        return Ownership(self.subjects, self.sentences)

    @cached_property
    def ions(self) -> ActivatorChooser:
        return ActivatorChooser(self.subjects)

    def _quote(self, position: int) -> str:
        return self.sentences.quote(self.finder.printed, position)

    def mentions(self, values: list[Value]) -> list[QuotedMention]:
        lit = {(v.host, v.activator) for v in values if v.quantity in SIGNS_OF_LIGHT}
        dark = {pair: quoted for pair, quoted in self._dark().items() if pair not in lit}
        quoted = {}
        for position, mention in self.finder.found:
            if mention not in quoted and (mention.host, with_charge(mention.activator)) not in dark:
                quoted[mention] = QuotedMention(*mention, False, self._quote(position))
        return [*quoted.values(), *dark.values()]

    def _dark(self) -> dict[tuple[str, str], QuotedMention]:
        found = {}
        for place in dark_statements(self.lower):
            sentence = self.sentences.span(place)
            if not (clause := clause_around(self.text, self.lower, place, sentence)):
                continue
            named = {ion.name for ion in self.ions.named(*clause)}
            for subject in self.ownership.at(place, clause, sentence):
                own = self.ions.candidates(subject)
                ions = [ion for ion in named if ion in own or element_of(ion) in own] if named else own
                if len(ions) == 1:
                    pair = (subject.hosts[0], self.ions.charged(ions[0], subject))
                    text = self.finder.printed[subject.start : subject.end].replace("\n", " ")
                    found[pair] = QuotedMention(text, *pair, True, self._quote(place))
        return found

    def values(self) -> list[Value]:
        found: list[_RankedValue] = []
        peaks: _Peaks = {}
        for span, figures in groupby(find_figures(self.text), lambda f: self.sentences.span(f.start)):
            measures = [m for m in Sentence(self.lower, span, list(figures)).measures() if m.numbers]
            own = list[_RankedValue]()
            unclear = set[str]()
            for measure, gaps in _with_gaps(measures, span):
                owners = self.ownership.of(measure, span)
                new = self._owned(measure, owners, gaps, peaks)
                if any(owners) and not new:
                    unclear.add(measure.quantity)
                own += new
            for item in own:
                is_doubtful = item.value.quantity in unclear and not item.rank
                found.append(item._replace(rank=-1) if is_doubtful else item)
        return _distinct(found)

    def _owned(self, measure: Measure, owners: Owners, gaps: Span, peaks: _Peaks) -> list[_RankedValue]:
        found = []
        start = measure.numbers[0].start
        lead = self.lower[max(gaps[0], start - _RANKED_WITHIN) : start]
        is_main = len(measure.numbers) == 1 and bool(_MAIN.search(lead))
        is_weak = bool(_WEAK.search(lead))
        rank = int(is_main) - int(is_weak)
        for index, (number, subjects) in enumerate(zip(measure.numbers, owners, strict=True)):
            for subject in subjects:
                if not subject.members or not (ion := self.ions.choose(subject, measure, index, gaps)):
                    continue
                host = subject.hosts[0]
                known = peaks.setdefault((host, ion), [])
                value = _in_our_unit(measure, index, known)
                low, high = limits_of(measure.quantity, ion)
                if not (value and low <= value <= high):
                    continue
                if measure.quantity == EMISSION:
                    known.append(value)
                record = Value(
                    host=host,
                    activator=ion,
                    quantity=measure.quantity,
                    value=value,
                    sentence=self._quote(number.start),
                    phase=subject.phase,
                    note=self._note(measure, number, subject),
                )
                found.append(_RankedValue(record, rank))
        return found

    def _note(self, measure: Measure, number: Number, subject: Subject) -> str:
        notes = []
        if measure.shifts:
            notes.append("uncertain: an end of a series")
        if subject.reference:
            notes.append("uncertain: given for comparison")
        if measure.note:
            notes.append(measure.note)
        if number.unit.energy:
            notes.append(f"from {self.finder.printed[number.start : number.end]}")
        return "; ".join(notes)


def _with_gaps(measures: list[Measure], span: Span) -> list[tuple[Measure, Span]]:
    """Each with the text up to its neighbours. Widths come last, since one in eV needs its peak."""
    measures = sorted(measures, key=lambda measure: measure.numbers[0].start)
    placed = []
    for index, measure in enumerate(measures):
        start = measures[index - 1].numbers[-1].end if index else span[0]
        end = measures[index + 1].numbers[0].start if index + 1 < len(measures) else span[1]
        placed.append((measure, (start, max(end, measure.numbers[-1].end))))
    return sorted(placed, key=lambda item: item[0].quantity == WIDTH)


def _in_our_unit(measure: Measure, index: int, peaks: list[float]) -> float:
    """A width in energy becomes the distance between the half-maximum points of a band at its peak."""
    number: Number = measure.numbers[index]
    if not number.unit.energy:
        return round(number.value, 6)
    if measure.quantity != WIDTH:
        return round(HC_EV_NM / number.value, 1) if number.value else 0.0
    own = peaks[-len(measure.numbers) :] if len(set(peaks)) > 1 else peaks[:1] * len(measure.numbers)
    if len(own) != len(measure.numbers) or number.value >= HC_EV_NM / own[index]:
        return 0.0
    centre = HC_EV_NM / own[index]
    half = number.value / 2
    return round(HC_EV_NM / (centre - half) - HC_EV_NM / (centre + half), 1)


def _distinct(found: list[_RankedValue]) -> list[Value]:
    """Each value once. Of a phosphor's several values of one quantity, only a main one is not uncertain."""
    groups: dict[tuple[str, ...], list[_RankedValue]] = {}
    for new in found:
        value = new.value
        group = groups.setdefault((value.host, value.phase, value.activator, value.quantity), [])
        same = (i for i, old in enumerate(group) if abs(old.value.value - value.value) <= _SAME * value.value)
        if (index := next(same, None)) is None:
            group.append(new)
        elif new.rank > group[index].rank:
            group[index] = new
    values = []
    for group in groups.values():
        ranks = [own.rank for own in group]
        for value, rank in group:
            stands_out = rank == max(ranks) and ranks.count(rank) == 1 and rank >= 0
            if not stands_out and not value.note.startswith("uncertain"):
                reason = (
                    f"uncertain: one of {len(group)} values"
                    if len(group) > 1
                    else "uncertain: may be a minor one"
                )
                value = value._replace(note="; ".join(filter(None, (reason, value.note))))
            values.append(value)
    return values
