"""Numbers with their units, gathered into lists and ranges."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from lumiscout.physics.chemical_shift import HC_EV_NM

SPECTRAL = "spectral"
PERCENT = "percent"
TEMPERATURE = "temperature"
TIME = "time"
YIELD = "yield"
_ZERO_CELSIUS_K = 273.15


class Unit(NamedTuple):
    """`factor` leads to nm, %, K, ns or photons/MeV, and for an `energy` to eV."""

    pattern: str
    family: str
    factor: float = 1
    offset: float = 0
    energy: bool = False


_PHOTONS = r"(?:ph\.?|phot\.?|photons?)(?: ?/ ?| per )"
_UNITS = (
    Unit("nm|nanomet(?:er|re)s?", SPECTRAL),
    Unit("eV", SPECTRAL, energy=True),
    Unit("meV", SPECTRAL, 1e-3, energy=True),
    Unit(r"cm ?\(? ?- ?1(?: ?\))?", SPECTRAL, HC_EV_NM * 1e-7, energy=True),
    Unit("%|per ?cent", PERCENT),
    Unit(r"K(?![0-9(])", TEMPERATURE),
    Unit(r"℃|(?:[°◦∘˚o]|deg(?:rees?)?\.?) ?C", TEMPERATURE, offset=_ZERO_CELSIUS_K),
    Unit("ps", TIME, 1e-3),
    Unit("ns(?:ec)?|nanoseconds?", TIME),
    Unit(r"(?:μ ?|mu ?|\[mu\]|u)s(?:ec)?|micro[ -]?sec(?:ond)?s?", TIME, 1e3),
    Unit("ms(?:ec)?|milliseconds?", TIME, 1e6),
    Unit(rf"{_PHOTONS}MeV|(?:ph\.?|photons?)[ ·]MeV ?\(?-1\)?", YIELD),
    Unit(rf"{_PHOTONS}keV", YIELD, 1e3),
)
APPROXIMATELY = (
    r"(?:(?:about|a?round|approximately|approx\.|ca\.?|roughly|nearly|near|only|similar to)\s|[~∼≈≃] ?)"
)
_DIGITS = r"[0-9]{0,2}(?:[, ][0-9]{3}(?![0-9]))|[0-9]{0,5}(?:\.[0-9]{1,6}|\. [0-9]{1,2}(?= ?(?:%|eV)))?"
_NUMBER = re.compile(
    rf"(?P<digits>[0-9](?<![A-Za-z0-9.)\]+×][0-9])(?<!× .)(?:{_DIGITS}))"
    r"(?: ?(?:\+ ?/? ?-|\+) ?[0-9][0-9,.]{0,7}(?: 000)?\)?|\([0-9]{1,2}\))?"
    r"(?: ?[×x] ?10 ?\(?(?P<power>[345])\)?)?"
    rf"(?:[\s-]{{0,2}}(?:{'|'.join(f'({unit.pattern})' for unit in _UNITS)})(?![A-Za-z])"
    rf"|(?=(?:[ ,/~∼-]{{1,3}}|,?\s(?:and|or|to|similar to)\s){APPROXIMATELY}?[0-9]))"
)
_FIRST_UNIT = _NUMBER.groups - len(_UNITS) + 1
_ASIDE = r"(?: ?\([^()]{0,40}(?:\([^()]{0,8}\) ?)?\))?"
_LINK = re.compile(
    rf"{_ASIDE}(?:(?P<range> ?[-~∼]{{1,2}} ?|\s(?:up to|to|similar to)\s)"
    rf"|,?\s(?:and|or)\s(?:at\s)?|,\s?| ?/ ?){APPROXIMATELY}?"
)
_TWIN = re.compile(rf" ?[(/,] ?(?:i\.e\.,? |or )?{APPROXIMATELY}?")
_BETWEEN = re.compile(rf"between\s{APPROXIMATELY}?$")
_DOPING = re.compile(r" ?(?:(?:of )?[A-Z][a-z]?(?![A-Za-z])|-?doped|mol|at\.|wt|:)")
_FRACTION = re.compile(
    r"quantum (?:yield|efficiency)(?:[^;,]{0,90}? (?:is|was|reaches)| of) (?:about |up to |~)?"
    r"(0\.[0-9]{1,3})(?=[,;)]|\.(?![0-9])| (?:and|at|under|for|was|is|with)\b)"
)
_MAX_GAP = 64
MAX_LISTED = 12


class Number(NamedTuple):
    """A number as it is printed, with its place in the text and its unit."""

    start: int
    end: int
    printed: float
    unit: Unit

    @property
    def value(self) -> float:
        return self.printed * self.unit.factor + self.unit.offset


@dataclass
class Figure:
    """One number, a list of them, or the two ends of a range. All have units of one family."""

    numbers: list[Number]
    start: int
    end: int
    family: str
    is_range: bool = False
    is_tangled: bool = False
    """A list that holds a range, which no single reading fits."""


_PENDING = Unit("", "")
_SHARE = Unit("", PERCENT, 100)


def _extend(text: str, figure: Figure, number: Number) -> bool:
    """Add a number to the figure if only a link stands between them. A unit reaches back through a list."""
    if number.start - figure.end > _MAX_GAP or len(figure.numbers) == MAX_LISTED:
        return False
    last = figure.numbers[-1]
    if last.unit.family == number.unit.family == SPECTRAL and last.unit.energy != number.unit.energy:
        if not _TWIN.fullmatch(text, figure.end, number.start):
            return False
        # 520 nm (2.38 eV) is one value.
        figure.end = number.end + text.startswith(")", number.end)
        in_nm = number if last.unit.energy else last
        figure.numbers[-1] = in_nm._replace(start=last.start, end=figure.end)
        return True
    if number.unit.family == figure.family == PERCENT and text[figure.end : number.start] == " (":
        figure.numbers.append(number)  # internal (external): 80% (64%)
        figure.end = number.end
        return True
    if figure.family and number.unit.family not in ("", figure.family):
        return False
    if not (link := _LINK.fullmatch(text, figure.end, number.start)):
        return False
    if figure.is_range and not link["range"] and number.unit.family and last.unit.family:
        return False
    figure.is_tangled |= figure.is_range or (bool(link["range"]) and len(figure.numbers) > 1)
    figure.is_range |= bool(link["range"] or _BETWEEN.search(text, max(figure.start - 24, 0), figure.start))
    figure.numbers = [n if n.unit.family else n._replace(unit=number.unit) for n in figure.numbers] + [number]
    figure.end = number.end
    figure.family = figure.family or number.unit.family
    return True


def _drop_numbers_without_unit(figure: Figure) -> None:
    """A unit holds for the numbers before it in a list, and not for those after it."""
    while figure.family and not figure.numbers[-1].unit.family:
        figure.numbers.pop()
        figure.end = figure.numbers[-1].end
        figure.is_range = figure.is_range and len(figure.numbers) > 1


def _is_doping_level(text: str, figure: Figure) -> bool:
    return figure.family == PERCENT and bool(_DOPING.match(text, figure.end))


def find_figures(text: str) -> list[Figure]:
    """The numbers that have one of our units, in order. Doping levels are left out."""
    figures: list[Figure] = []
    for match in _NUMBER.finditer(text):
        index = (match.lastindex or 0) - _FIRST_UNIT
        unit = _UNITS[index] if index >= 0 else _PENDING
        printed = float(match["digits"].replace(",", "").replace(" ", "")) * 10 ** int(match["power"] or 0)
        number = Number(match.start(), match.end(), printed, unit)
        # The last figure but one may go on past an aside: 8 ns (5%), 46 ns (95%).
        if not any(_extend(text, figure, number) for figure in figures[:-3:-1]):
            figures.append(Figure([number], number.start, number.end, unit.family))
    for figure in figures:
        _drop_numbers_without_unit(figure)
    figures = [figure for figure in figures if figure.family and not _is_doping_level(text, figure)]
    for share in _FRACTION.finditer(text):
        start, end = share.span(1)
        figures.append(Figure([Number(start, end, float(share[1]), _SHARE)], start, end, PERCENT))
    return sorted(figures, key=lambda figure: figure.start)
