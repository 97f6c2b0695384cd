"""Suggestions for a formula in the wrong letter case. They go into messages and are never applied."""

import re
from collections.abc import Iterator
from itertools import islice

from lumiscout.chemistry.acronyms import ACRONYMS
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.formula import FormulaParser, composition

_MAX_LENGTH = 24
_MAX_READINGS = 40


def _readings(text: str) -> Iterator[str]:
    """Every way to split the letters into element symbols, long symbols first."""
    if not text:
        yield ""
    elif not text[0].isalpha():
        yield from (text[0] + rest for rest in _readings(text[1:]))
    else:
        for symbol in dict.fromkeys((text[:2].capitalize(), text[0].upper())):
            if symbol in NUMBER:
                yield from (symbol + rest for rest in _readings(text[len(symbol) :]))


def case_hint(text: str) -> str:
    """A question that offers the neutral readings with other capitals; "" if there are none."""
    host = text.split(":")[0].strip()
    if len(host) > _MAX_LENGTH or not re.fullmatch(r"[A-Za-z0-9().]+", host):
        return ""
    offers = [name for name in ACRONYMS if name.lower() == host.lower()]
    readings = {}
    for reading in islice(_readings(host), _MAX_READINGS):
        try:
            readings[reading] = composition(FormulaParser(reading).parse())
        except NotationError:
            continue
    if host in offers:
        return ""
    neutral = balance(Compositions.from_dicts(readings.values())).imbalance < 0.01
    offers += [reading for reading, fits in zip(readings, neutral, strict=True) if fits and reading != host]
    return f"letter case matters: did you mean {' or '.join(offers[:2])}?" if offers else ""
