"""The temperature at which a value holds: the room's, 150 °C for retention, or that of half the light."""

import re

from lumiscout.mining.values.figures import APPROXIMATELY, Figure, Number

ROOM_K = (283, 310)
HOT_K = (420, 426)
"""What counts as 150 °C: papers round it to 420, 423 and 425 K."""

_ABOUT = rf"(?:{APPROXIMATELY})?"
_AT = re.compile(
    rf"(?:\bat|@)\s?(?:(?:a\s)?(?:low\s|high\s)?temperatures?\s(?:of\s)?)?(?:t\s?=\s?)?{_ABOUT}$|\($"
)
_FIRED = re.compile(
    r"sinter|calcin|anneal|fir(?:ed|ing)|synthes|prepar|treat|grown|obtained|dried|\bag(?:e?ing|ed)|bak|stor"
    r"|peaks?\sat"
)
_RATIO = re.compile(r"i[\s(-]{0,2}(?:42[35]|150)[^/=]{0,6}/\s?i[^=]{2,10}=\s?$")
_COLD_OR_PRESSED = re.compile(
    r"at(?<![a-z]at)\s(?:low|cryogenic|liquid|helium)[\s-]|low-temperature\s[ep]|gpa\b"
)
_ROOM = re.compile(r"room[\s-]temperature|\brt\b|ambient")
_THEN_AT = re.compile(
    rf"\)?(?:\s(?:of|its|the|that|initial|original|room[\s-]temperature|rt|pl|peak|integrated|emission|luminescence"
    rf"|intensity|value|thermal|stability|even|is|was|can|be|still|retained|maintained|remains?|remained))*"
    rf",?\s?(?:at|@|up to|when heated to)\s?{_ABOUT}"
)
_OF_THE_START = re.compile(r"\s(?:of\s(?:\w+\s){0,4}(?:initial|original|room|rt|that|intensity)|@)")
_LOST_BEFORE = re.compile(
    rf"(?:\bby|loss(?:\sof|\sis|\swas)?|los(?:es|t|ing)|(?:drop|decrease)\sof)\s(?:just\s)?{_ABOUT}$"
)
_LOST_AFTER = re.compile(
    r"\s(?:\w+\s){0,2}(?:loss|decrease|drop|reduction)|\s(?:of\s(?:\w+\s){1,4})?(?:is|was)\slost"
)
_GAINED = re.compile(r"(?:increas|enhanc|improv)\w+\sby\s[\w\s~∼]{0,14}$")
_HALF = re.compile(
    r"(?:intensity|emission|luminescence)[^;]{0,60}?(?:drop|decreas|f[ae]ll|reduc|quench|declin)\w*\sto\s"
    rf"(?:half|50\s?%)[^;,0-9]{{0,50}}\sat\s{_ABOUT}(?=[0-9])"
)


def _is_room(number: Number) -> bool:
    return ROOM_K[0] <= number.value <= ROOM_K[1]


def at_room_temperature(
    lower: str, start: int, end: int, numbers: list[Number], temperatures: list[Figure], heated: bool
) -> list[Number]:
    """The numbers of a sentence that were not measured cold, hot or under pressure.

    If the sentence is about `heated` samples, its high temperatures belong to T50 or retention.
    """
    # The place of each stated condition, and whether it is that of a room. A number takes the nearest.
    conditions = [(match.start(), False) for match in _COLD_OR_PRESSED.finditer(lower, start, end)]
    for figure in temperatures:
        before = max(figure.start - 60, start)
        if figure.is_range or not _AT.search(lower, before, figure.start):
            continue
        if len(figure.numbers) == len(numbers) > 1:
            return [n for n, at in zip(numbers, figure.numbers, strict=True) if _is_room(at)]
        is_hot = figure.numbers[0].value > ROOM_K[1]
        if not (is_hot and (heated or _FIRED.search(lower, before, figure.start))):
            conditions.append((figure.start, _is_room(figure.numbers[0])))
    if all(room for _, room in conditions):
        return numbers
    conditions += [(match.start(), True) for match in _ROOM.finditer(lower, start, end)]
    kept = []
    for number in numbers:
        _, is_room = min(conditions, key=lambda condition: abs(condition[0] - number.end))
        if is_room:
            kept.append(number)
    return kept


def kept_hot(
    lower: str, start: int, end: int, figure: Figure, temperatures: list[Figure], unnamed: bool
) -> list[Number] | None:
    """The per cent of the light that is left at 150 °C; None if the figure is not about thermal quenching.

    Unless it is `unnamed`, the sentence has announced another quantity, such as an efficiency.
    """
    if _RATIO.search(lower, max(figure.start - 30, start), figure.start):
        return figure.numbers
    if not temperatures or (not unnamed and not _OF_THE_START.match(lower, figure.end)):
        return None
    hot = [t for t in temperatures if not all(map(_is_room, t.numbers))]
    then = _THEN_AT.match(lower, figure.end, end)
    own = [t for t in hot if then and t.start == then.end()]
    earlier = [t for t in hot if t.start < figure.start]
    own = own or earlier[-1:] or hot[:1]
    before = max(figure.start - 40, start)
    if not own or figure.is_range or _GAINED.search(lower, before, figure.start):
        return []
    if _FIRED.search(lower, max(own[0].start - 24, start), own[0].start):
        return []
    heats = [number.value for number in own[0].numbers if not _is_room(number)]
    if own[0].is_range:
        heats = heats[-1:]
    if len(heats) == 1:
        heats *= len(figure.numbers)
    if len(heats) != len(figure.numbers):
        return []
    kept = [n for n, heat in zip(figure.numbers, heats, strict=True) if HOT_K[0] <= heat <= HOT_K[1]]
    if _LOST_BEFORE.search(lower, before, figure.start) or _LOST_AFTER.match(lower, figure.end):
        return [n._replace(printed=100 - n.printed) for n in kept]
    return kept


def half_lost(lower: str, start: int, end: int, temperatures: list[Figure]) -> list[Number]:
    """T50 in other words: "the intensity drops to half at 450 K"."""
    half = _HALF.search(lower, start, end)
    return [t.numbers[0] for t in temperatures if half and t.start == half.end() and len(t.numbers) == 1]
