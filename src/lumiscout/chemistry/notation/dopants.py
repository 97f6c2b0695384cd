"""The grammar of what stands beside the colon: `0.02Eu2+,Dy3+`, `Ce (1 mol%)`, `Sm2+/3+`, `Cr3+@Ga`."""

import re
from collections.abc import Mapping

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.notation.amounts import NUMBER_PATTERN, VARIABLES, AmountParser, NotationError
from lumiscout.chemistry.notation.folding import BY_WEIGHT, OF_SITE, PER_FORMULA, Dopant

_ROMAN = {"I": 1, "II": 2, "III": 3, "IV": 4}
_AMOUNT = rf"(?:{NUMBER_PATTERN}(?: ?[{VARIABLES}])?|[{VARIABLES}])"
_PERCENT = r"(?: ?(?:mol|at|wt)\.?)? ?%(?: ?mol(?![a-z]))?"
_CHARGE = r"(?:[1-6] ?\+|\+[1-6](?![0-9%]|\.[0-9])|\+{1,3}|\( ?(?:I{1,3}|IV|[1-6]? ?\+) ?\))"
_SYMBOL = "|".join(sorted(NUMBER, key=len, reverse=True))
DOPANT = re.compile(
    rf"(?:(?P<before>{_AMOUNT})(?P<before_percent>{_PERCENT})? ?)?"
    rf"(?P<symbol>{_SYMBOL})(?![a-v])"
    rf"(?: ?(?P<inner>0\.[0-9]+?|[{VARIABLES}])(?= ?[1-6] ?\+))?"
    rf"(?: ?(?P<charges>{_CHARGE}(?: ?[/,] ?[1-6]\+)*))?"
    rf"(?: ?@ ?(?P<site>{_SYMBOL})(?:[1-6]?\+)?(?![A-Za-z0-9]))?"
    rf"(?: ?\(? ?(?P<after>{_AMOUNT})(?P<after_percent>{_PERCENT})?"
    rf"(?! ?[A-Z]|[0-9]|\.[0-9]|(?<=[{VARIABLES}])[a-z]))?"
)
_BETWEEN = re.compile(r"(?:[ ,;/&:()+-]|\band\b)*")


def _charges(text: str | None) -> list[int | None]:
    if not text:
        return [None]
    return [*map(int, re.findall(r"[1-6]", text))] or [text.count("+") or _ROMAN[text.strip("( )")]]


def percent_unit(percent: str | None) -> str:
    """The unit of an amount, from the text that holds its per cent sign, if it has one."""
    if not percent:
        return PER_FORMULA
    return BY_WEIGHT if "wt" in percent else OF_SITE


def read_dopant(
    match: re.Match[str], values: Mapping[str, float], units: Mapping[str, str] | None = None
) -> list[Dopant]:
    """What one match of `DOPANT` says: one activator for each charge.

    `units` has the unit of each variable that was defined in per cent, whose value is already a fraction.
    """
    written = match["before"] or match["inner"] or match["after"]
    percent = match["before_percent"] or match["after_percent"]
    amount = 0.0
    unit = ""
    if written:
        parser = AmountParser(written, values=values)
        defined_unit = (units or {}).get(written[-1])
        amount = parser.parse_amount() / (100 if percent and not defined_unit else 1)
        unit = "" if parser.unset else defined_unit or percent_unit(percent)
    charges = _charges(match["charges"])
    if charges == [None] and match["after"] in ("2", "3") and not percent:
        # Eu3 has lost its plus sign.
        return [Dopant(match["symbol"], int(match["after"]), site=match["site"] or "")]
    share = amount / len(charges) or None
    return [Dopant(match["symbol"], charge, share, unit, site=match["site"] or "") for charge in charges]


def parse_dopants(
    text: str, start: int, end: int, values: Mapping[str, float], units: Mapping[str, str] | None = None
) -> list[Dopant]:
    """The dopants in `text[start:end]`. A variable with no value leaves the amount unknown."""
    dopants = []
    at = _skip(text, start, end)
    while at < end:
        if text[at] == "@":
            raise NotationError(
                "@ stands between a dopant and the element that it replaces: Cr3+@Ga", text, at
            )
        match = DOPANT.match(text, at, end)
        if match is None or (text[match.end() : end][:1].isalnum() and text[match.end() - 1] != "+"):
            word = re.match(r"[A-Za-z0-9]+|.", text[at:end])
            raise NotationError(f"{word and word[0]!r} is no dopant", text, at)
        dopants += read_dopant(match, values, units)
        at = _skip(text, match.end(), end)
    if not dopants:
        raise NotationError("a dopant is missing", text, end)
    return dopants


def _skip(text: str, at: int, end: int) -> int:
    match = _BETWEEN.match(text, at, end)
    return match.end() if match else at
