"""The values of a variable: `0.5, 1/3`, `0-2`, `0:2:0.25`, `0 to 2 in steps of 0.25`, `0, 0.25, …, 2`."""

import re
from functools import cache
from math import floor

from lumiscout.chemistry.notation.amounts import NUMBER_PATTERN, VARIABLES, NotationError

MAX_VALUES = 256
VALUE = rf"-?{NUMBER_PATTERN}(?:/[1-9][0-9]*(?![0-9./]))?"
STEP_WORDS = (
    r"(?:(?:in|with|at|by) )?(?:an? |the )?(?:steps?|increments?|intervals?)(?: ?(?:size|width|length))?"
    rf"(?: of)?|by|every|[Δ∆δd] ?[{VARIABLES}]"
)
_PERCENT = re.compile(r" ?(?:(?:mol|at|wt)\.? ?)?%")
_FROM, _TO, _STEP = (f"(?P<{name}>{VALUE})" for name in ("first", "last", "step"))
_ENDS = rf"(?:from )?{_FROM} ?(?:-|to|~|\.{{2,3}}|:|→|÷) ?{_TO}"
_SPELLINGS = (
    rf"{_FROM} ?: ?{_TO} ?: ?{_STEP}",
    rf"{_ENDS}[ ,;(]*(?:{STEP_WORDS}) ?[=:]? ?{_STEP}",
    rf"{_ENDS}[ ,;(]*(?:(?:in|with|at) )?{_STEP} (?:steps?|increments?|intervals?)",
    rf"{_FROM} ?\({_STEP}\) ?{_TO}",
    _ENDS,
    _FROM,
)
_BETWEEN = re.compile(r"(?:[ ,;/&)\]]|and\b|or\b|respectively\b|\.(?![.0-9]))*")
_AND_SO_ON = re.compile(rf"\.\.\.[ ,;]*(?:and )?({VALUE})")
_DECIMAL_COMMAS = re.compile(r"(?<![0-9.,])0,[0-9]+(?![0-9.,]*[.,][0-9])")


@cache
def _spellings() -> list[re.Pattern[str]]:
    """Compile the spellings on first use, since most notations have no range."""
    return [re.compile(rf"(?:{spelling})(?![0-9.]?[0-9])", re.IGNORECASE) for spelling in _SPELLINGS]


def read_values(text: str, start: int, end: int) -> list[float]:
    """The numbers in `text[start:end]`. A range with no step gives its two ends."""
    body = _PERCENT.sub(lambda unit: " " * len(unit[0]), text[start:end])
    if _DECIMAL_COMMAS.search(body):
        body = re.sub(r"(?<=[0-9]),(?=[0-9])", ".", body)
    places = [at for at in range(len(body)) if body[at - 1 : at + 1] != "  "]  # with spaces run together
    body = "".join(body[at] for at in places)
    values = list[float]()
    at = _skip(body, 0)
    while at < len(body):
        try:
            at = _skip(body, _read_item(body, at, values))
        except ValueError as error:
            raise NotationError(str(error), text, start + places[at]) from None
    return [value / 100 for value in values] if "%" in text[start:end] else values


def _skip(body: str, at: int) -> int:
    between = _BETWEEN.match(body, at)
    return between.end() if between else at


def _read_item(body: str, at: int, values: list[float]) -> int:
    """Add the value or range that stands here to `values`, and say where it ends."""
    if (more := _AND_SO_ON.match(body, at)) and len(values) > 1:
        values += _steps(values[-1], _number(more[1]), abs(values[-1] - values[-2]))[1:]
        return more.end()
    item = next(filter(None, (spelling.match(body, at) for spelling in _spellings())), None)
    if item is None or body[item.end() : item.end() + 1] == "-":
        raise ValueError("this is no value or range, such as 0.5 or 0:2:0.25")
    numbers = {name: _number(written) for name, written in item.groupdict().items()}
    values += _steps(**numbers) if "step" in numbers else numbers.values()
    return item.end()


def _number(written: str) -> float:
    numerator, _, denominator = written.partition("/")
    return float(numerator) / float(denominator or 1)


def _steps(first: float, last: float, step: float) -> list[float]:
    """From `first` towards `last`, which is among the values if a step lands on it."""
    count = abs((last - first) / step) + 1e-9 if step else 0
    if count < 1:
        raise ValueError(f"a step of {step:g} does not lead from {first:g} to {last:g}: write FROM:TO:STEP")
    if count >= MAX_VALUES:
        raise ValueError(f"a range may have {MAX_VALUES} values: take larger steps")
    step = abs(step) if last > first else -abs(step)
    return [round(first + index * step, 12) for index in range(floor(count) + 1)]
