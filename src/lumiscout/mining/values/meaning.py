"""What the figures of one sentence measure. Whatever is in doubt measures nothing."""

import re
from collections import defaultdict
from typing import NamedTuple

from lumiscout.mining.values import cues
from lumiscout.mining.values.cues import COLOUR, EMISSION, EXCITATION, OTHER, RETENTION, T50, Cue, CueMatch
from lumiscout.mining.values.denial import is_denied, may_deny
from lumiscout.mining.values.figures import (
    APPROXIMATELY,
    PERCENT,
    SPECTRAL,
    TEMPERATURE,
    YIELD,
    Figure,
    Number,
)
from lumiscout.mining.values.heat import at_room_temperature, half_lost, kept_hot

NARROW_NM = 20
NARROW_RATIO = 1.25
"""A range of peaks, or of any other quantity, stands for its midpoint if it is no wider than this."""
_NEAR = 48
_MAX_LEAD = 160
"""How far a quantity's name may stand before its number."""

_ABOUT = rf"(?:{APPROXIMATELY}){{0,2}}"
_BOUND = re.compile(
    rf"(?:[<>≥≤⩾⩽]|\b(?:over|above|below|beyond|exceed(?:s|ing|ed)?|than|least|within))\s?{_ABOUT}$"
)
_SOURCE_BEFORE = re.compile(
    r"(?:excit(?:ed|ing|ation|able)|irradiat(?:ed|ion)|pump(?:ed|ing)|illuminat(?:ed|ion)|monitor(?:ed|ing)"
    r"|under|upon|(?:λ|lambda)[\s(]{0,2}exc?\)?|(?:laser|leds?|chips?|lamp)(?:\s(?:emitting|peaking)|\s\(λem)?)"
    rf"(?:[\s-](?:at|of|by|with|the|an?|near|n|light|wavelengths?|source|{COLOUR}|ultraviolet|nuv|using))*"
    rf"[\s(=]{{0,3}}{_ABOUT}$"
)
_SOURCE_AFTER = re.compile(
    rf"\)?(?:[\s-](?:near|n|nuv|ultraviolet|{COLOUR}|ingan|gan|commercial|light|\([a-z-]{{2,5}}\))){{0,4}}"
    r"[\s-](?:excitations?(?!\s(?:band|peak))|excited|lasers?|leds?|chips?|lamps?|pump|irradiation|illuminat"
    r"|diodes?|ld\b|radiation|emitting\s(?:led|chip|ingan|diode)|thick|in\s(?:size|diameter)|(?:nano)?particles)"
)
_LOCATED = re.compile(
    rf"(?:\b(?:at|of|is|was|are|were|be|with|on)\s{_ABOUT}|[=(:]\s?{_ABOUT}|{APPROXIMATELY}|peak(?:ing|ed|s)?\s)$"
)
_MOVED_BY = re.compile(
    rf"(?:shift(?:s|ed)?|broaden\w*|narrow(?:s|ed))\s(?:of|by|is|was|with a value of)\s{_ABOUT}$"
)
_CHANGED_BY = re.compile(rf"\b(?:by|(?:increase|decrease|enhancement|improvement|gain)\sof)\s{_ABOUT}$")
_NAMED_AFTER = re.compile(
    rf"\)?(?:\s(?:{COLOUR}(?:-\w+)?|broad|narrow|band|fast|slow|single|exponential|scintillation(?= decay)"
    r"|[a-z]{1,2}[1-6]\+|\([^()]{1,12}\))){0,4}\s\(?(?!match|overlap)"
)
_OWN_NUMBER = re.compile(rf"\)?\s?(?:of|=|is|:)?\s?{_ABOUT}[0-9]")
_MAXIMUM = re.compile(rf"(?:λ|lambda)[\s(]{{0,2}}max|(?:band|peak(?:s|ing|ed)?|cent(?:e?red))\sat\s{_ABOUT}$")
_LINKED = re.compile(
    r"\s(?:\w+\s)?(?:for|in|at)\s[^;]{1,60}(?:,|\sand|\sor|that of)\s|\s?\([^;]{1,50}\),?\sand\s"
)
_SHIFT = re.compile(
    r"(?:shift|tun(?:e|ab|ing)|increas|decreas|chang|mov|modulat|adjust|shorten|lengthen|prolong|improv|enhanc"
    rf"|broaden|narrow(?:s|ed)|reduc|drop|declin|var(?:ie|y))[^.;]{{0,60}}\bfrom\s{_ABOUT}$"
)
_PEAK_RANGE = re.compile(
    rf"(?:peak(?:s|ing|ed)?|cent(?:e?red)|maxim(?:um|a))(?:\s(?:is|are|at|in|the|range|of|located|between))+"
    rf"\s{_ABOUT}$"
)
_IN_THEORY = re.compile(
    r"dft\b|first[\s-]principles|(?<!as )predicted|simulat|ab initio|theoretical(?:ly)?\s"
)
_RELATIVE = re.compile(r"\s(?:of\s(?:that|the|its)|higher|lower|more|less|larger|greater|better|improvement)")
_OF_A_DEVICE = re.compile(r"\b(?:devices?|[a-z]?leds?)\b")
_OF_THE_HOST = re.compile(
    r"(?:,?\s(?:which\s|that\s)?(?:is\s|was\s|are\s|were\s|can\sbe\s)?"
    r"(?:attributed|ascribed|assigned|due|originat\w+|aris\w+|related|associated|from|of)\s"
    r"(?:(?![1-6]\s?\+)[^,;.]){0,32}?|\s(?:\w+\s)?)"
    r"(?:host|defect|vacanc|self-trapped|groups?\b|intrinsic|trap\b)"
)
_ADJACENT = re.compile(r"\w{0,4}(?:\s\w+)?(?:\s\([a-z]+\))?(?:\sand\s(?:the\s)?|\s?[/(]\s?)")
_LISTED_CUES = re.compile(r".{0,60}(?:,|/|\sand)\s?(?:\w+\s){0,3}", re.S)
_TO = re.compile(rf"(?:\s(?:in|for|at)\s[^,;]{{1,40}}|\s?\([^()]{{1,30}}\))\sto\s{_ABOUT}")


class Measure(NamedTuple):
    """Numbers of one quantity. If `shifts`, they are its values at the start and end of a series."""

    quantity: str
    numbers: list[Number]
    note: str = ""
    shifts: bool = False


class Sentence:
    """One sentence in lower case, with its figures."""

    def __init__(self, lower: str, span: tuple[int, int], figures: list[Figure]) -> None:
        self.lower = lower
        self.start, self.end = span
        self.figures = figures
        self.temperatures = [figure for figure in figures if figure.family == TEMPERATURE]

    def measures(self) -> list[Measure]:
        """What the sentence says was measured, at room temperature where that applies."""
        by_family = defaultdict(list)
        for figure in self.figures:
            by_family[figure.family].append(figure)
        found = []
        for family, figures in by_family.items():
            found += self._read(family, figures)
        if self.temperatures:
            for number in half_lost(self.lower, self.start, self.end, self.temperatures):
                found.append(Measure(T50, [number]))
        if found and (theory := _IN_THEORY.search(self.lower, self.start, self.end)):
            found = [measure for measure in found if measure.numbers[0].start < theory.start()]
        if found and may_deny(self.lower, (self.start, self.end)):
            found = [measure for measure in found if not self._is_denied(measure)]
        heated = any(m.quantity == T50 for m in found) or any(f.family == PERCENT for f in self.figures)
        return [
            measure if measure.quantity in (T50, RETENTION) else self._at_room(measure, heated)
            for measure in found
        ]

    def _is_denied(self, measure: Measure) -> bool:
        first = measure.numbers[0]
        last = measure.numbers[-1]
        return is_denied(self.lower, (self.start, self.end), first.start, last.end)

    def _at_room(self, measure: Measure, heated: bool) -> Measure:
        kept = at_room_temperature(
            self.lower, self.start, self.end, measure.numbers, self.temperatures, heated
        )
        return measure._replace(numbers=kept, shifts=measure.shifts and len(kept) == 2)

    def _before(self, pattern: re.Pattern[str], figure: Figure, reach: int = _NEAR) -> re.Match[str] | None:
        return pattern.search(self.lower, max(figure.start - reach, self.start), figure.start)

    def _read(self, family: str, figures: list[Figure]) -> list[Measure]:
        """Give each figure of one family of units the quantity that the words around it name.

        The cues between a figure and the one before it are its `new_cues`. Failing those, it takes the
        quantity of the last figure if it goes on from that, or else the last cue that is `lasting`.
        """
        said = cues.find_cues(self.lower, family, self.start, figures[-1].start)
        if family == TEMPERATURE and not said:
            return []
        measures: list[Measure] = []
        lasting: Cue | None = None
        previous = None
        last = None
        done = self.start
        for figure in figures:
            if family == SPECTRAL and self._is_source(figure):
                # In "monitored at 600 nm emission", the word belongs to the monochromator.
                said = [s for s in said if s.start != figure.end + 1]
                continue
            new_cues = [s for s in said if done <= s.start < figure.start]
            lasting = next((s.cue for s in reversed(new_cues) if s.cue.lasts), lasting)
            goes_on = previous is not None and not new_cues and self._goes_on(previous, figure)
            listed = self._listed(new_cues, len(figure.numbers))
            after = self._named_after(figure, new_cues)
            if len(listed) > 1 and len(listed) == len(figure.numbers) and not figure.is_range:
                for cue, number in zip(listed, figure.numbers, strict=True):
                    alone = Figure([number], number.start, number.end, family)
                    measures += self._measure(cue, alone, placed=True)
            elif after:
                last = after.cue
                measures += self._measure(last, figure, placed=True)
            elif len(listed) < 2:
                last = last if goes_on else self._cue(figure, new_cues, lasting)
                is_width = last is not None and last.quantity == cues.WIDTH
                of_excitation = lasting is not None and lasting.quantity == EXCITATION
                if not (is_width and of_excitation):
                    measures += self._measure(last, figure, placed=goes_on)
            previous = figure
            done = after.end if after and not after.cue.lasts else figure.end
        return measures

    def _is_source(self, figure: Figure) -> bool:
        """Whether it is the wavelength of a lamp, chip or monochromator, or a size."""
        if _SOURCE_AFTER.match(self.lower, figure.end):
            return True
        source = self._before(_SOURCE_BEFORE, figure, 64)
        if source is None:
            return False
        named = cues.find_cues(self.lower, SPECTRAL, max(source.start() - 12, self.start), figure.start)
        return not any(s.cue.quantity == EXCITATION and s.start < source.start() < s.end for s in named)

    def _goes_on(self, previous: Figure, figure: Figure) -> bool:
        """Whether it has the last one's name: "80% for A and 60% for B", "470 K in A to 380 K in B"."""
        between = self.lower[previous.end : figure.start]
        return bool(_LINKED.fullmatch(between) or _TO.fullmatch(between))

    def _listed(self, new_cues: list[CueMatch], numbers: int) -> list[Cue]:
        """The quantities that are named together before a figure: "the IQE and EQE are"."""
        listed = new_cues[-1:]
        respectively = "respectively" in self.lower[self.start : self.end]
        for said in reversed(new_cues[:-1]):
            gap = self.lower[said.end : listed[0].start]
            first = listed[0].cue
            adjacent = _ADJACENT.fullmatch(gap)
            paired = adjacent and "(" not in gap and OTHER not in (said.cue.quantity, first.quantity)
            joined = len(listed) > 1 or " and " in gap or "/" in gap  # a list does not end with a comma
            in_list = adjacent or (respectively and joined and _LISTED_CUES.fullmatch(gap))
            abbreviated = first.note == cues.UNSTATED_TYPE and gap.endswith("(")
            if said.cue.quantity == first.quantity or abbreviated:
                listed[0] = said
            elif paired or (in_list and len(listed) < numbers):
                listed.insert(0, said)
            else:
                break
        return [said.cue for said in listed]

    def _named_after(self, figure: Figure, new_cues: list[CueMatch]) -> CueMatch | None:
        """The name that follows its number: "the 445 nm emission", "170 nm FWHM"."""
        gap = _NAMED_AFTER.match(self.lower, figure.end)
        said = cues.cue_at(self.lower, figure.family, gap.end()) if gap else None
        claimed = bool(new_cues) and not new_cues[-1].cue.lasts and figure.start - new_cues[-1].end < _NEAR
        announces = said is not None and not said.cue.lasts and _OWN_NUMBER.match(self.lower, said.end)
        return None if claimed or announces else said

    def _cue(self, figure: Figure, new_cues: list[CueMatch], lasting: Cue | None) -> Cue | None:
        if new_cues and (new_cues[-1].cue.lasts or figure.start - new_cues[-1].end < _MAX_LEAD):
            return self._stated(new_cues)
        if figure.family == YIELD:
            return lasting or Cue(cues.LIGHT_YIELD, "")
        if lasting is None and figure.family == SPECTRAL and self._before(_MAXIMUM, figure):
            return None if self._after_excitation() else Cue(EMISSION, "")
        return lasting

    def _after_excitation(self) -> bool:
        """Whether "a band at" may go on from what the last sentence said of something else than emission."""
        earlier = cues.find_cues(self.lower, SPECTRAL, max(self.start - _MAX_LEAD, 0), self.start)
        lasting = [said.cue.quantity for said in earlier if said.cue.lasts]
        return bool(lasting) and lasting[-1] != EMISSION

    def _stated(self, new_cues: list[CueMatch]) -> Cue:
        """In "internal quantum efficiency (QE)" the abbreviation adds nothing."""
        if len(new_cues) > 1 and new_cues[-1].cue.note == cues.UNSTATED_TYPE:
            before = new_cues[-2]
            if before.cue.quantity in (cues.IQE, cues.EQE) and new_cues[-1].start - before.end < 8:
                return before.cue
        return new_cues[-1].cue

    def _measure(self, cue: Cue | None, figure: Figure, placed: bool) -> list[Measure]:
        """A figure under its cue, unless it is a bound, a change or a comparison.

        A peak needs a word such as "at" before it, unless the sentence has `placed` it in another way.
        """
        if figure.is_tangled or self._before(_BOUND, figure, 24):
            return []
        if figure.family == PERCENT:
            unnamed = cue is None or cue.quantity == RETENTION
            kept = kept_hot(self.lower, self.start, self.end, figure, self.temperatures, unnamed)
            if kept is not None:
                return [Measure(RETENTION, kept)] if kept else []
        if cue is None or cue.quantity in (OTHER, RETENTION) or self._before(_CHANGED_BY, figure, 32):
            return []
        if figure.family == PERCENT and (
            _RELATIVE.match(self.lower, figure.end) or self._before(_OF_A_DEVICE, figure, 90)
        ):
            return []
        if figure.is_range:
            return self._range(cue, figure)
        if cue.quantity in (EMISSION, EXCITATION):
            if self._before(_MOVED_BY, figure) or _OF_THE_HOST.match(self.lower, figure.end):
                return []
            if not (placed or self._before(_LOCATED, figure, 24) or _TO.match(self.lower, figure.end)):
                return []
        return [Measure(cue.quantity, figure.numbers, cue.note)]

    def _range(self, cue: Cue, figure: Figure) -> list[Measure]:
        """A range gives the two ends of a shift or, if it is narrow, its middle."""
        low, high = figure.numbers
        if self._before(_SHIFT, figure, 80):
            return [Measure(cue.quantity, figure.numbers, cue.note, shifts=True)]
        if cue.quantity in (EMISSION, EXCITATION):
            narrow = not low.unit.energy and 0 < high.value - low.value <= NARROW_NM
            narrow = narrow and bool(self._before(_PEAK_RANGE, figure))
        else:
            narrow = low.unit == high.unit and low.value < high.value <= NARROW_RATIO * low.value
        middle = Number(low.start, high.end, (low.printed + high.printed) / 2, high.unit)
        note = f"uncertain: the middle of {low.printed:g} to {high.printed:g}"
        return [Measure(cue.quantity, [middle], note)] if narrow else []
