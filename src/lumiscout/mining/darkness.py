"""Sentences that say that a phosphor gives no light at room temperature."""

import re

from lumiscout.mining.values.figures import TEMPERATURE, find_figures
from lumiscout.mining.values.heat import ROOM_K

Span = tuple[int, int]

_ION = r"(?:[a-z]{1,2} ?[1-6] ?\+(?:-related)?\s)?"
_WORDS = ("emission", "luminescence", "fluorescence", "scintillation")
_LIGHT = (
    rf"(?:(?:any|detectable|measurable|observable|appreciable)\s){{0,2}}{_ION}(?:(?:5d|4f|d)-(?:4f|5d|f)\s)?"
    rf"(?:photo|radio)?(?:{'|'.join(_WORDS)})(?!\s?-?(?:quench|shift|band|peak|line|loss|deg|decay))"
)
_SEEN = r"(?:seen|observed|detected|found|measured|recorded|detectable)"
_SHOWS = r"(?:show(?:s|ed)?|exhibit(?:s|ed)?|gives?|gave|displays?|detect(?:ed)?|observed?)"
_HINT = re.compile(r"no(?:t?\s|n-?[le])|absent|neither|ly\squenched")
"""Few texts have one of these, which are much quicker to look for than the statements."""
_REACH = 110
_DARK = re.compile(
    rf"\b(?:no\s{_LIGHT}(?:\s(?:of|from|in|for)\s[^;]{{1,60}}?)?\s(?:is|was|(?:can|could)\sbe|has\sbeen)\s{_SEEN}"
    rf"|{_SHOWS}\sno\s{_LIGHT}|not\s{_SHOWS}\s{_LIGHT}|nor\s\S+\s{_SHOWS}\s{_LIGHT}"
    r"|not\s(?:luminesce\b|luminescent|scintillate|emit(?=\sat\s(?:all|room)|\s?[.,;]|\s(?:any\s)?light\s?[.,;]))"
    rf"|(?:is|are|was|were|be)\snon-?(?:luminescent|emissive)|{_LIGHT}\s(?:is|was)\sabsent"
    r"|(?:completely|fully|totally)\squenched\sat\sroom)"
)
_CLAUSE = re.compile(r";|\b(?:whereas|while|but|although|though|unlike|in contrast)\b")
_CONDITIONAL = re.compile(
    r"undoped|un-doped|\bhost\s(?:emi|lum|itself)|\bfrom the host|without|unless|\bif\b|\bwhen\b|before|after"
    r"|[0-9]\s?(?:nm|gpa|mol|%\s(?:and|or))|\bunder\s(?!uv|ultraviolet|x-ray)|region|range|defect|in air"
)
_OF_SOMETHING_ELSE = re.compile(
    rf"(?:{'|'.join(_WORDS)})(?:\s[a-z]{{2,8}}){{0,3}}?\s(?:of|from|due to)\s"
    r"(?!(?:(?:the|this|these|either)\s)?(?:[A-Z(α-ω]|sample|phosphor|compound|material|crystal|powder))"
)


def dark_statements(lower: str) -> list[int]:
    """Where such statements start."""
    found = []
    done = 0
    for hint in _HINT.finditer(lower):
        start = max(hint.start() - _REACH, done)
        if statement := _DARK.search(lower, start, hint.end() + _REACH):
            found.append(statement.start())
            done = statement.end()
    return found


def clause_around(text: str, lower: str, place: int, sentence: Span) -> Span | None:
    """The clause of a statement; None if it holds only for some light, some samples or when hot."""
    cuts = [match.start() for match in _CLAUSE.finditer(lower, *sentence)]
    start = max((cut for cut in cuts if cut <= place), default=sentence[0])
    end = min((cut for cut in cuts if cut > place), default=sentence[1])
    heats = [n.value for f in find_figures(text[start:end]) if f.family == TEMPERATURE for n in f.numbers]
    if _CONDITIONAL.search(lower, start, end) or _OF_SOMETHING_ELSE.search(text, start, end):
        return None
    return None if heats and min(heats) > ROOM_K[1] else (start, end)
