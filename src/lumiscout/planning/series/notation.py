"""A solid-solution series: a notation, and the values that its variables take."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import floor, prod
from typing import TypeAlias

import numpy as np

from lumiscout.chemistry.batch import Hosts, parse_batch
from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.definitions import take_definitions
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS
from lumiscout.chemistry.notation.phosphors import MAX_LENGTH, Phosphor, normalise, parse
from lumiscout.chemistry.notation.ranges import MAX_VALUES, read_values
from lumiscout.errors import UsageError

VARIABLES = ("x", "y", "z")
MAX_AXES = 2
MAX_POINTS = 20_000
USUAL_STEPS = 20
Values: TypeAlias = str | float | Iterable[float] | None
_EXAMPLE = "such as Sr2-xBaxSiO4:Eu2+ or (Y,Gd)3(Al,Ga)5O12:Ce3+"
_LIST = re.compile(r"(?<=[(\[])[A-Z][A-Za-z0-9]*(?: ?, ?[A-Z][A-Za-z0-9]*)+(?=[)\]])")
_TRIAL = 0.05  # a share at which an activator is still a dopant, and any other ion is part of the host
_WIDEST = 128.0
_DECIMALS = 6


@dataclass(frozen=True, eq=False)
class Series:
    """`text` has no definitions. A variable with one value is fixed, and the others are the `axes`."""

    text: str
    values: Mapping[str, np.ndarray]
    meanings: tuple[str, ...] = ()
    """The definitions of its placeholders: "M = Si"."""

    @property
    def axes(self) -> list[str]:
        return [name for name, values in self.values.items() if len(values) > 1]

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple(len(self.values[name]) for name in self.axes)

    @property
    def limits(self) -> np.ndarray:
        """The lowest and the highest value, shape (2, axes)."""
        return np.array([self.values[name][[0, -1]] for name in self.axes]).T

    def grid(self) -> np.ndarray:
        """Every point, shape (points, axes). The last axis runs fastest."""
        return np.array(list(product(*(self.values[name] for name in self.axes))))

    def written(self, values: Mapping[str, float], text: str = "") -> str:
        """The notation, or another `text`, with these values. Other variables take their first."""
        every = {name: own[0] for name, own in self.values.items()} | dict(values)
        definitions = [*(f"{name} = {value:z.9g}" for name, value in every.items()), *self.meanings]
        return f"{text or self.text} ({', '.join(definitions)})" if definitions else text or self.text

    def texts(self, points: np.ndarray) -> list[str]:
        return [self.written(dict(zip(self.axes, point, strict=True))) for point in points.tolist()]

    def hosts(self, points: np.ndarray) -> Hosts:
        hosts = parse_batch(self.texts(points))
        if len(hosts) > len(points):
            raise UsageError(f"{self.text} stands for several series: give one at a time")
        return hosts

    def member(self, **values: float) -> Phosphor | None:
        try:
            return parse(self.written(values))[0]
        except NotationError:
            return None

    def doped_with(self, ion: str) -> "Series":
        return replace(self, text=f"{self.text}:{ion}")


def _stepped(first: float, last: float) -> list[float]:
    return np.linspace(first, last, USUAL_STEPS + 1).round(_DECIMALS).tolist()


def _read(name: str, given: Values) -> list[float]:
    """A range with no step gets the usual number of steps."""
    try:
        if not isinstance(given, str):
            values = list(map(float, given)) if isinstance(given, Iterable) else [float(given or 0)]
        else:
            text = normalise(given[:MAX_LENGTH])
            values = read_values(text, 0, len(text))
            is_list = re.search(r"[,;] |;|\.\d+,|,\d+\.|and", text) or re.fullmatch(r"\d+,\d+", text)
            values = _stepped(*values) if len(values) == 2 and not is_list and text.count(":") < 2 else values
    except (NotationError, TypeError, ValueError) as error:
        raise UsageError(f"{name}: {error}") from None
    if not 0 < len(values) <= MAX_VALUES or not np.isfinite(values).all():
        raise UsageError(f"{name} needs 1 to {MAX_VALUES} numbers, or a range such as 0:2:0.1")
    return values


def _variables_in(text: str) -> list[str]:
    return [name for name in VARIABLES if name in re.sub("Dy|hexagonal", "", text)]


def _with_shares(text: str) -> str:
    """(Y,Gd)3(Al,Ga)5O12 as (Y1-xGdx)3(Al1-yGay)5O12. A list of dopants stays."""
    free = [name for name in VARIABLES if name not in _variables_in(text)]

    def spelt(match: re.Match[str]) -> str:
        members = [member.strip() for member in match[0].split(",")]
        if ACTIVATOR_ELEMENTS.issuperset(members) or {"Eu", "Ce"} & set(members):
            return match[0]
        if len(members) - 1 > len(free):
            raise UsageError(f"{text} has too many lists to sweep: give the amounts of some")
        first, *others = (member if member in NUMBER else f"({member})" for member in members)
        names = [free.pop(0) for _ in others]
        return f"{first}1-{'-'.join(names)}" + "".join(map("".join, zip(others, names, strict=True)))

    return _LIST.sub(spelt, text)


def _changes_host(series: Series, name: str) -> bool:
    without, some = (series.member(**{name: value}) for value in (0, _TRIAL))
    return (without and without.composition) != (some and some.composition)


def _whole_range(series: Series, name: str) -> list[float]:
    """From 0 to where an amount would turn negative."""
    low = 0.0
    high = _WIDEST
    if series.member(**{name: high}) or not series.member(**{name: _TRIAL}):
        raise UsageError(f"give the values of {name}, as in --{name} 0:1:0.1")
    while high - low > 0.1 ** (_DECIMALS + 2):
        middle = (low + high) / 2
        low, high = (middle, high) if series.member(**{name: middle}) else (low, middle)
    return _stepped(0, floor(high * 10**_DECIMALS) / 10**_DECIMALS)


def _checked(series: Series, given: Sequence[str], limit: int) -> Series:
    if unused := [name for name in given if name not in _variables_in(series.text)]:
        raise UsageError(f"{series.text} has no variable {unused[0]}")
    if not series.axes:
        parse(series.written({}))
        if doping := [name for name in _variables_in(series.text) if name not in series.values]:
            raise UsageError(
                f"{doping[0]} is a dopant's amount, and no model knows the doping level; "
                f"if it reaches as far as to change the host, give its values with --{doping[0]}"
            )
        raise UsageError(f"nothing in the host of {series.text} varies: write a series, {_EXAMPLE}")
    if len(series.axes) > MAX_AXES:
        raise UsageError(f"a sweep takes one variable or two: give {series.axes[-1]} a single value")
    if prod(series.shape) > limit:
        raise UsageError(
            f"a sweep takes {limit:,} compositions, not {prod(series.shape):,}: take larger steps"
        )
    return series


def read_series(notation: str, given: Mapping[str, Values], limit: int = MAX_POINTS) -> Series:
    """A variable's values are the `given` ones, else the notation's own, else all that the formula allows."""
    if len(notation) > MAX_LENGTH:
        raise NotationError(f"a notation may have {MAX_LENGTH} characters, not {len(notation):,}")
    text, definitions = take_definitions(normalise(notation))
    options = {name: _read(name, values) for name, values in given.items() if values is not None}
    own = {name: _stepped(*v) if len(v) == 2 else v for name, v in definitions.variables.items()}
    meanings = tuple(f"{name} = {', '.join(ions)}" for name, ions in definitions.ions.items())
    values = {name: np.unique(numbers) for name, numbers in (own | options).items()}
    series = Series(_with_shares(" ".join(text.split())), values, meanings)
    free = [name for name in VARIABLES if name not in values and _changes_host(series, name)]
    values = values | {name: np.unique(_whole_range(series, name)) for name in free}
    return _checked(replace(series, values=dict(sorted(values.items()))), list(options), limit)
