"""Where a formula may begin and end in running text. The grammar then decides what each span means."""

import re

from lumiscout.chemistry.elements import NUMBER

REACH = 160
"""No formula is looked for further than this from its anchor, which keeps the time linear."""

_TWO_LETTERS = [*(symbol for symbol in NUMBER if len(symbol) == 2), "Ln", "Me", "Ae"]
_VARIABLE = "[xyzwδ]"
_FORWARD = re.compile(
    rf"(?:(?:{'|'.join(_TWO_LETTERS)}|[A-Z])(?:{_VARIABLE}{{1,2}}|[a-v](?=[A-Z(),]))?(?![a-z])"
    rf"|[0-9]+(?:[.,][0-9]+)?|[xyzwδ]{{1,3}}(?![a-z])|(?<=[-+0-9])[a-z](?![a-z])|[-+/,()\[\]·']|\.(?=[0-9A-Z])"
    r"|\s(?!\s))+"
)
_BACKWARD = re.compile(
    rf"(?:(?:{_VARIABLE}{{1,2}}|(?<=[A-Z(),])[a-v])?(?:{'|'.join(s[::-1] for s in _TWO_LETTERS)}|[A-Z])"
    r"|[0-9]+|[xyzwδ]{1,3}(?![A-Za-z])|[a-z](?= ?[-+]|[0-9])|[-+/,()\[\]·']"
    r"|(?<=[0-9A-Z])\.(?=[0-9A-Za-z)])|\s(?!\s))+"
)
_MARKS = re.compile(r"[-+/,()\[\]\s]")
_AMOUNT_NEXT = re.compile(r"\s?(?:[0-9xyzwδ]|[a-z](?![a-z])|\( ?[0-9xyz])")
_SUBSCRIPT_NEXT = re.compile(r"(?<![0-9])(?:\s[0-9]|\([0-9])")
_OPENING = re.compile(r"[(\[ ]{0,4}[A-Z]")
_COEFFICIENT = re.compile(r"1?[0-9](?=[A-Z][A-Za-z0-9]{1,8} ?[·.] ?1?[0-9]?[A-Z])")
_SUBSCRIPT_BEFORE = re.compile(
    r"(?:[A-Za-z)\]] ?[0-9]{1,2}|[0-9]\.[0-9]+|[A-Za-z0-9 +-][xyz]|[0-9xyz] ?[)\]]?\))$"
)


def _joins(text: str, at: int) -> bool:
    """Whether a sign or comma outside brackets is part of an amount, as in 1-x, 2/3 and 0,9."""
    if text[at] == ",":
        return text[at - 1 : at].isdigit() and text[at + 1 : at + 2].isdigit() and text[at - 2 : at] != "+"
    return _AMOUNT_NEXT.match(text, at + 1) is not None


def starts(text: str, end: int, inside: bool = False) -> list[tuple[int, bool]]:
    """Where the formula that runs up to `end` may start, nearest first.

    Each place comes with whether it follows a subscript and a space, so that the formula most likely
    goes on to its left. `inside` says that `end` is within the formula, and perhaps within its brackets.
    """
    run = _BACKWARD.match(text[max(end - REACH, 0) : end][::-1])
    if run is None:
        return [(end, False)] if inside else []
    first = end - run.end()
    depth = 0
    places = []
    for mark in reversed([*_MARKS.finditer(text, first, end)]):
        at = mark.start()
        sign = mark[0]
        if sign in ")]":
            depth += 1
        elif sign in "([" and depth:
            depth -= 1
        elif depth:
            continue
        elif inside and (sign in "([" or (sign == "," and _is_open(text, first, at))):
            places.append((at + 1, False))
        elif sign.isspace():
            places.append((at + 1, _SUBSCRIPT_BEFORE.search(text, max(at - 8, first), at) is not None))
        elif sign in "([" or not _joins(text, at):
            first = at + 1
            break
    found = []
    for place in places:
        if _OPENING.match(text, place[0], end + inside) and text[place[0]] != " ":
            found.append(place)
    if opening := _COEFFICIENT.match(text, first, end) or _OPENING.search(text, first, end + inside):
        first = opening.start() + (text[opening.start()] == " ")
        found = [place for place in found if place[0] > first] + [(first, False)]
    return found


def _is_open(text: str, start: int, end: int) -> bool:
    return text.count("(", start, end) > text.count(")", start, end)


def ends(text: str, start: int, beyond: int = 0) -> list[int]:
    """Where the formula that begins at `start` may end, likeliest first and after `beyond`."""
    run = _FORWARD.match(text, start, start + REACH)
    if run is None:
        return []
    last = run.end()
    depth = 0
    opened = start
    places = []
    for mark in _MARKS.finditer(text, start, last):
        at = mark.start()
        sign = mark[0]
        if sign in "([":
            if not depth and text[at + 1 : at + 2].isdigit():
                places.append(at)
            if not depth:
                opened = at
            depth += 1
        elif sign in ")]" and depth:
            depth -= 1
        elif depth:
            continue
        elif sign.isspace():
            places.append(at)
        elif sign in ")]" or not _joins(text, at):
            last = at
            break
        elif sign == "-":
            places.append(at)
    places.append(opened if depth else last)
    found = list(dict.fromkeys(at for at in places if at > max(start, beyond) and not text[at - 1].isspace()))
    for index in reversed(range(len(found) - 1)):
        if _SUBSCRIPT_NEXT.match(text, found[index]):  # "NaLa(WO 4 ) 2" is tried before "NaLa(WO 4 )"
            found[index : index + 2] = found[index + 1], found[index]
    return found
