"""Whose a value is: which host, and which of its activators. If that is unclear, it is nobody's."""

import re
from functools import cached_property

from lumiscout.mining.activators import element_of
from lumiscout.mining.sentences import Sentences
from lumiscout.mining.values.figures import Number
from lumiscout.mining.values.meaning import Measure
from lumiscout.mining.values.subjects import Subject, Subjects, series_variables

MAX_BACK = 12
MAX_BACK_AMONG_SEVERAL = 2
"""How many sentences back "the phosphor" may have been named: if it is the paper's only one, and if not."""

Span = tuple[int, int]
Owners = list[list[Subject]]
"""For each number of a measure, the phosphors that have it."""

_AMOUNT = r"[0-9]{1,2}(?:\.[0-9]{1,4})?(?![0-9/%]|\.[0-9])"
_SETTING = re.compile(
    rf"(?<![A-Za-z0-9-])([xyzδ]) ?= ?({_AMOUNT}(?:(?:, ?|,? and ){_AMOUNT})*)(?! ?(?:-|to |~|at\.|mol|%))"
)
_COURSE = re.compile(
    r"(?<![A-Za-z0-9-])([xyzδ])\)?(?:\s[a-z]+){0,3}?"
    rf"\sfrom\s(?:\1 ?= ?)?({_AMOUNT})\sto\s(?:\1 ?= ?)?({_AMOUNT})"
)
_EXTENT = re.compile(
    rf"\((?:([xyzδ]) ?= ?({_AMOUNT}) ?(?:-|to|~) ?({_AMOUNT})"
    rf"|({_AMOUNT}) ?(?:≤|⩽|<=) ?([xyzδ]) ?(?:≤|⩽|<=) ?({_AMOUNT}))\)"
)
_TAG = re.compile(
    r"(?:\s?\([^()]{1,24}\))?(?:\s?\(|(?:\s(?:with|and)\s[^,;]{5,45}?%)?(?:\s(?:is|was|are|were))?"
    r"(?:\s(?:obtained|measured|found|observed|achieved|recorded|determined|reached))?"
    r"\s(?:for|in|of|from|at|when)\s(?:(?:the|an?|sample|samples|with|composition|optimized|optimal)\s){0,4})"
    r"(?:[a-zα-ω']{1,6}-)?"
)
_PLACEHOLDER_TAG = re.compile(r"(?:for|with|when|\()\s?[A-Z][A-Za-z]? ?= ?((?:[A-Z][a-z]?(?:, ?|,? and )?)+)")
_MEMBER_TAG = re.compile(r"[A-Z][A-Za-z]? ?= ?([A-Z][a-z]?)(?![a-z]|, ?[A-Z]| and [A-Z][a-z]?\b(?! ?=))")
_UNREAD_FORMULA = re.compile(r"[A-Z][a-z]{0,2}[0-9]*[A-Z][A-Za-z]*[0-9]|glass")
_TOLD_OF = re.compile(
    r"(?:\s[a-z]+){0,2}\s?\([^()]*|,?\s(?:where|which|whose)\b.*"
    r"|(?:\s[a-z]+){0,2}?\s(?:show|exhibit|ha[sd]|have|emit|display|present|give|keep|retain|is|was)[^,;]*",
    re.S,
)
_FROM_ANOTHER = re.compile(
    r"[^;0-9]{0,30}(?:from|caused\sby|(?:due|attributed|ascribed|assigned)\sto)\s"
    r"(?:(?! nm|while|whereas)[^;,]){0,60}"
)
_FIRST_IS_UNDOPED = re.compile(r"(?:undoped|non-?doped|pure)(?:\s\S+)?\sand\s")
_EVERY = re.compile(r"\b(?:both|all|each)\b")
_UNDOPED = re.compile(r"undoped|un-doped|non-?doped|\bpure\s(?!phase)|pristine|defect|\bhost\s(?:and|emi)")
_BY_OTHER_CAUSE = re.compile(r"substitut|replac|temperature|pressure|\bratio|anneal|excitation wave|heating")
_GROWING = re.compile(r"increas")
_NO_FORMULA = re.compile(r"\bglass(?:es)?\b|eutectic|composite")


class Ownership:
    """Finds the phosphors that a value or a statement in a text is about."""

    def __init__(self, subjects: Subjects, sentences: Sentences) -> None:
        self.subjects = subjects
        self.sentences = sentences
        self.text = subjects.text
        self.lower = subjects.lower

    def of(self, measure: Measure, span: Span) -> Owners:
        """The owners of each number of a measure, in the sentence at `span`."""
        numbers = measure.numbers
        named = self.subjects.within(span)
        tags = [self._tagged(number, named, span) for number in numbers]
        if all(tag is not None for tag in tags):
            return [tag or [] for tag in tags]
        nobody: Owners = [[] for _ in numbers]
        if len(numbers) > 1 and not measure.shifts and (aligned := self._aligned(numbers, named, span)):
            return aligned
        group = self._spoken_of(numbers[0].start, named, span) if tags[-1] is None else tags[-1]
        if not group or not all(subject.members for subject in group):
            return nobody
        if self._assigned_elsewhere(numbers[-1], group, named):
            return nobody
        if measure.shifts:
            return self._ends(group, span) or nobody
        if len(numbers) > 1 and _UNDOPED.search(self.lower, *span):
            return self._after_undoped(group, numbers, span) or nobody
        if any(subject.series for subject in group):
            return self._of_series(group, numbers, span) or nobody
        return self._of_members(_one_by_one(group), numbers, span) or nobody

    def _after_undoped(self, group: list[Subject], numbers: list[Number], span: Span) -> Owners | None:
        """In "undoped and doped CaS emit at 400 and 650 nm, respectively", the first number is nobody's."""
        if not _FIRST_IS_UNDOPED.search(self.lower, *span) or "respectively" not in self.lower[slice(*span)]:
            return None
        doped = _one_by_one([subject for subject in group if not subject.series])
        if len(doped) != 1:
            return None
        return [[], *[doped] * (len(numbers) - 1)]

    def _of_members(self, members: list[Subject], numbers: list[Number], span: Span) -> Owners | None:
        """Share the numbers among some phosphors: all to each of them, or one to each in turn."""
        one_host = len({subject.hosts for subject in members}) == 1
        one_activator = set.intersection(*(set(map(element_of, subject.ions)) for subject in members))
        if len(members) == 1 or (one_host and one_activator) or _EVERY.search(self.lower, *span):
            return [members for _ in numbers]
        if len(members) == len(numbers) and "respectively" in self.lower[slice(*span)]:
            return [[member] for member in members]
        if one_host:  # the sentence must then name the ion
            ions = tuple(dict.fromkeys(ion for subject in members for ion in subject.ions))
            return [[members[0]._replace(ions=ions)] for _ in numbers]
        return None

    def at(self, position: int, clause: Span, sentence: Span) -> list[Subject]:
        """The phosphors that a statement at this place is about."""
        named = self.subjects.within(sentence)
        own = [subject for subject in named if clause[0] <= subject.start < clause[1]]
        group = self._spoken_of(position, own or named, sentence)
        return [] if any(subject.series for subject in group) else _one_by_one(group)

    def _tagged(self, number: Number, named: list[Subject], span: Span) -> list[Subject] | None:
        """The owner that is named right after a number: "520 nm for CaS:Ce3+", "(x = 0.2)"."""
        tag = _TAG.match(self.text, number.end, span[1])
        if tag is None:
            return None
        if (setting := _SETTING.match(self.text, tag.end())) and _is_number(setting[2]):
            series = [s for s in self._spoken_of(number.start, named, span) if s.series]
            return self._members(series, setting[1], [float(setting[2])])[0] if series else None
        if symbol := _MEMBER_TAG.match(self.text, tag.end()):
            members = _one_by_one(self._spoken_of(number.start, named, span))
            own = [m for m in members if symbol[1] in m.members[0].composition and not m.series]
            return own if len(own) == 1 else []
        for index, subject in enumerate(named):
            if subject.start == tag.end():
                alone = len(self._listed_with(named, index)) == 1 or self._has_number_before(named, index + 1)
                return [subject] if alone and not subject.series and len(subject.members) < 2 else None
        return [] if _UNREAD_FORMULA.match(self.text, tag.end()) else None

    def _assigned_elsewhere(self, number: Number, group: list[Subject], named: list[Subject]) -> bool:
        """Whether the sentence goes on to another host: "514 nm, which is due to Eu2+ in Ba2SiO4"."""
        hosts = {subject.hosts for subject in group}
        others = (s for s in named if s.start > number.end and s.members and s.hosts not in hosts)
        return any(_FROM_ANOTHER.fullmatch(self.lower, number.end, other.start) for other in others)

    def _has_number_before(self, named: list[Subject], index: int) -> bool:
        return any(map(str.isdigit, self.text[named[index - 1].end : named[index].start]))

    def _listed_with(self, named: list[Subject], index: int) -> list[Subject]:
        """The subjects that are listed together with this one."""
        first = index
        last = index
        while first and self.subjects.are_listed(named[first - 1], named[first]):
            first -= 1
        while last + 1 < len(named) and self.subjects.are_listed(named[last], named[last + 1]):
            last += 1
        return named[first : last + 1]

    def _aligned(self, numbers: list[Number], named: list[Subject], span: Span) -> Owners | None:
        """As many phosphors as numbers, listed in the same sentence."""
        if listed := _PLACEHOLDER_TAG.search(self.text, numbers[-1].end, span[1]):
            members = _one_by_one(self._spoken_of(numbers[0].start, named, span))
            symbols = re.findall("[A-Z][a-z]?", listed[1])
            owners = [[m for m in members if symbol in m.members[0].composition] for symbol in symbols]
            if len(owners) == len(numbers) and all(len(own) == 1 and not own[0].series for own in owners):
                return owners
        by_distance = sorted(range(len(named)), key=lambda index: abs(named[index].start - numbers[0].start))
        for index in by_distance:
            group = self._listed_with(named, index)
            if len(group) == len(numbers) and all(len(s.members) == 1 and not s.series for s in group):
                return [[subject] for subject in group]
        return None

    def _spoken_of(self, position: int, named: list[Subject], span: Span) -> list[Subject]:
        """The subject before this place in the sentence, else the one after it, else an earlier one."""
        before = [i for i, s in enumerate(named) if s.start < position]
        if before and (named[before[-1]].reference or not named[before[-1]].ions):
            other = named[before[-1]]  # "than YAG:Ce (550 nm)", "the impurity Sr2SiO4 emits"
            if position <= other.end or _TOLD_OF.fullmatch(self.lower, other.end, position):
                return [other]
        candidates = [i for i, s in enumerate(named) if s.ions and not s.reference]
        if nearest := [i for i in candidates if i in before][-1:] or candidates[:1]:
            return self._listed_with(named, nearest[0])
        without_activator = [i for i in before if not named[i].reference]
        if without_activator and not self.subjects.studied:
            return self._listed_with(named, without_activator[-1])
        return self._earlier(span)

    def _is_topic(self, subject: Subject) -> bool:
        """A formula alone carries over to the next sentences only if its own tells of it."""
        if subject.reference or not self.subjects.studied:
            return not subject.reference
        return bool(subject.ions) and (not subject.bare or bool(_TOLD_OF.match(self.lower, subject.end)))

    @cached_property
    def _only_one(self) -> bool:
        studied = self.subjects.studied
        return len({subject.hosts for subject in studied}) == 1 and not any(s.series for s in studied)

    def _earlier(self, span: Span) -> list[Subject]:
        """What "the phosphor" stands for: the subject of the last sentence that had any."""
        number = self.sentences.number(span[0])
        studied = self.subjects.studied
        if _NO_FORMULA.search(self.lower, *span):
            return []
        for back in range(1, min(number, MAX_BACK) + 1):
            earlier = self.sentences.span(self.sentences.bounds[number - back])
            named = self.subjects.between(*earlier) if self._only_one else self.subjects.within(earlier)
            named = list(filter(self._is_topic, named))
            if not named:
                continue
            if back > MAX_BACK_AMONG_SEVERAL and studied and not self._only_one:
                first = [s for s in studied if s.start < self.sentences.bounds[1]] or studied[:1]
                if {s.hosts for s in (*first, *named)} != {named[0].hosts}:
                    return []
            return named
        return []

    def _members(self, series: list[Subject], name: str, values: list[float]) -> Owners:
        if len({subject.formula for subject in series}) != 1:
            return [[] for _ in values]
        members = [self.subjects.member(series[0], ((name, value),)) for value in values]
        return [[member] if member else [] for member in members]

    def _of_series(self, group: list[Subject], numbers: list[Number], span: Span) -> Owners | None:
        """A series has values only where the sentence says of which member."""
        series = [subject for subject in group if subject.series]
        variables = set()
        values: list[float] = []
        for setting in _SETTING.finditer(self.text, *span):
            variables.add(setting[1])
            values += map(float, re.findall("[0-9.]+", setting[2]))
        if len(variables) != 1:
            return None
        variable = variables.pop()
        if len(values) == 1:
            return self._members(series, variable, values) * len(numbers)
        return self._members(series, variable, values) if len(values) == len(numbers) else None

    def _ends(self, group: list[Subject], span: Span) -> Owners | None:
        """The first and last members of the series along which a value shifts."""
        series = [subject for subject in group if subject.series]
        if not series:
            one_host = len({host for subject in group for host in subject.hosts}) == 1
            mixed = any(subject.series or len(subject.members) > 1 for subject in self.subjects.studied)
            by_doping = one_host and not mixed and not _BY_OTHER_CAUSE.search(self.lower, *span)
            return [group, group] if by_doping else None
        if course := _COURSE.search(self.text, *span):
            return self._members(series, course[1], [float(course[2]), float(course[3])])
        extent = self._stated_extent(series[0])
        if extent is None or not _GROWING.search(self.lower, *span):
            return None
        name, low, high = extent.group(1, 2, 3) if extent[1] else extent.group(5, 4, 6)
        if series_variables(series[0].formula, series[0].dopants) != {name}:
            return None
        return self._members(series, name, [float(low), float(high)])

    def _stated_extent(self, series: Subject) -> re.Match[str] | None:
        """The range of a series' variable, where the text gives it beside the formula: (0 ≤ x ≤ 1)."""
        for subject in self.subjects.studied[:50]:
            if subject.formula != series.formula:
                continue
            if extent := _EXTENT.search(self.text, subject.start, subject.end + 50):
                return extent
        return None


def _is_number(text: str) -> bool:
    return text.replace(".", "", 1).isdigit()


def _one_by_one(group: list[Subject]) -> list[Subject]:
    """A subject for each member of M2SiO4 (M = Ca, Sr), each phosphor once."""
    distinct = {}
    for subject in group:
        for member in subject.members:
            single = subject._replace(members=(member,))
            distinct[single.hosts, single.ions] = single
    return list(distinct.values())
