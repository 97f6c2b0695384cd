"""Numbers that a sentence names without saying that they were measured.

It may deny one ("does not emit at 520 nm"), set it aside ("610 nm rather than 520 nm"), or only expect it
("should emit at 520 nm"). A denial of something else ("shows no quenching and emits at 520 nm") leaves the
number alone. All patterns are matched in lower case.
"""

import re

from lumiscout.mining.values.figures import APPROXIMATELY

_REACH = 140
"""A denial is looked for within this many characters before the number."""

_REST_OF_CLAUSE = (
    r"(?:(?!\b(?:and|but|while|whereas|yet|although|though|however|instead|because|since|so|until|except"
    r"|other\sthan|apart\sfrom|besides)\b|[,:]\s)[^;])*$"
)
_REPORTING_VERB = (
    r"(?:emit(?:s|ted)?|luminesces?|fluoresces?|glows?|absorbs?|excited|peak(?:s|ed)?|cent(?:e?red)|located"
    r"|lies?|appears?|occurs?|show(?:s|n|ed)?|exhibit(?:s|ed)?|display(?:s|ed)?|presents?|gives?|gave|ha(?:ve|s)"
    r"|possess|produces?|yields?|reach(?:es|ed)?|achieved?|attain(?:ed)?|retain(?:ed)?|keeps?|maintain(?:ed)?"
    r"|observed?|seen?|detect(?:ed)?|find|found|confirm(?:ed)?|reproduced?|decays?)\b"
)
_NOT = r"(?:\b(?:not|cannot|never|neither|nor|no\slonger|hardly|(?:fail(?:s|ed)?|unable)\sto)|n['’]t)"
_ONLY_EXPECTED = (
    r"\b(?:(?:expected|supposed|thought|assumed|believed|anticipated|hoped)\sto|should|would|might)"
)
_FILLER = r"(?:\s(?:be|been|it|we|even|yet|always|(?!only|merely|simply)\w+ly)){0,3}"
_LIGHT = r"(?:emissions?|\w{0,7}luminescence|bands?|peaks?|lines?|absorption|excitation|components?)\b"
_CHANGE = r"[\s-](?:quench|shift|loss|degrad|broaden|chang|drift|overlap|reabsor)"
_ADJECTIVES = r"(?:\s(?!(?:and|but|except|than|in|of|the|an?|its|on|for|with|doubt|\w+[^u]s)\b)[\w+-]+){0,3}"
_BEFORE = re.compile(
    # does not emit at, was expected to peak at
    rf"(?:{_NOT}|{_ONLY_EXPECTED}){_FILLER}\s{_REPORTING_VERB}{_REST_OF_CLAUSE}"
    # no green emission at, the expected band at
    rf"|\b(?:no|neither|nor|without|lack(?:s|ed|ing)?(?:\sthe)?|(?:lack|absence|no\s(?:sign|trace))\sof(?:\sthe|\sany?|\sa)?"
    rf"|(?:the|an)\sexpected|(?:rather\sthan|instead\sof)(?:\sthe)?)"
    rf"{_ADJECTIVES}\s{_LIGHT}(?!{_CHANGE})"
    rf"(?:(?!\s(?:and|but|while|whereas|except|other\sthan|emits?|shows?|exhibits?|gives?|has)\b|[,:]\s)[^;])*?"
    rf"(?:\s(?:at|of)\s|\s?\(|\s(?={APPROXIMATELY})){APPROXIMATELY}?$"
    # not at, rather than the expected
    r"|\b(?:not|neither|nor|rather\sthan|instead\sof|in\splace\sof|(?:opposed|contrary)\sto|expected(?!\s?,))"
    rf"(?:\s(?:at|the|an?|usual|expected|reported|value\sof)){{0,4}}\s{APPROXIMATELY}?$"
)
_AFTER = re.compile(
    r"\)?(?:\s(?!(?:and|but|while|whereas|which|that|with|where|when)\b)[^\s;]*[^\s,;]){0,4}?"
    r"\s(?:(?:is|are|was|were|has|have|can|could|does|do|did)(?:\s?not|n['’]t|\snever|\sno\slonger)"
    r"(?:\sbe(?:en)?)?\s(?:observ|seen|detect|found|present|appear|confirm|reproduc|reach|achiev)"
    r"|(?:is|are|was|were|had\sbeen)\s(?:\w+ly\s)?(?:absent|missing|lacking|expected(?!\sto|\sfor)|predicted))"
)
_HINT = re.compile(
    r"\b(?:no[tr]?|cannot|never|neither|hardly|fail|unable|without|lack|absen|missing|rather|instead|in\splace"
    r"|opposed|contrary|expected|predicted|supposed|thought|assumed|believed|anticipated|hoped|should|would"
    r"|might)|n['’]t"
)
"""Few sentences have one of these words, which are much quicker to look for than the denials."""


def may_deny(lower: str, sentence: tuple[int, int]) -> bool:
    """Tell quickly whether a sentence has any word of denial or expectation."""
    return bool(_HINT.search(lower, *sentence))


def is_denied(lower: str, sentence: tuple[int, int], start: int, end: int) -> bool:
    """Tell whether the numbers between `start` and `end` are denied, set aside or only expected."""
    earliest = max(start - _REACH, sentence[0])
    return bool(_BEFORE.search(lower, earliest, start) or _AFTER.match(lower, end, sentence[1]))
