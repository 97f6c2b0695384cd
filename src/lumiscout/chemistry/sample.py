"""A sample: what a lab makes, and what came of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod
from typing import TYPE_CHECKING, NamedTuple

from lumiscout.chemistry.ions import NEUTRAL
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.definitions import Definitions, take_definitions
from lumiscout.chemistry.notation.folding import BY_WEIGHT, Dopant
from lumiscout.chemistry.notation.phosphors import MAX_MEMBERS, Phosphor, expand, normalise, parse
from lumiscout.chemistry.notation.substitution import usual_imbalance

if TYPE_CHECKING:
    from lumiscout.chemistry.crystals.structures import Crystal

_TRIAL_VALUE = 0.01
"""So little that an activator is still a dopant, while any other ion is part of the host."""
_OFF_STOICHIOMETRY = "δ"
"""By convention it needs no value: LaMnO3-δ is the nominal compound."""


class Measurement(NamedTuple):
    """A value, with the ends of the range that the lab gave for it."""

    value: float
    low: float
    high: float


@dataclass(frozen=True)
class Firing:
    """How a sample is fired, as far as the lab says."""

    temperature_c: float | None = None
    hours: float | None = None
    atmosphere: str = ""
    """As the lab wrote it."""

    def __str__(self) -> str:
        parts = []
        if self.temperature_c is not None:
            parts.append(f"{self.temperature_c:.0f} °C")
        if self.hours is not None:
            parts.append(f"{self.hours:g} h")
        return ", ".join(filter(None, [*parts, self.atmosphere]))


@dataclass(frozen=True, kw_only=True)
class Sample:
    """One thing that a lab makes, read from a notation, a structure file or a row of a sheet.

    If it cannot be told what the sample is, `phosphor` is None and `error` says why.
    """

    input: str
    """Its formula or file, as given."""
    phosphor: Phosphor | None = None
    """The host with its polymorph, and the dopants with their amounts."""
    structure: "Crystal | None" = None
    name: str = ""
    """The user's own name for it."""
    place: str = ""
    """Where it stands in a sheet: "line 5, sample A3"."""
    grams: float | None = None
    firing: Firing = Firing()
    measured: Mapping[str, Measurement] = field(default_factory=dict)
    """By the name of the quantity."""
    failure: str = ""
    """How it failed, such as "dark" or "impure"."""
    error: str = ""


def with_values(text: str, values: Mapping[str, str | float]) -> str:
    """A notation with these values for its variables, in place of any that it has."""
    if not values:
        return text
    return f"{text} ({', '.join(f'{name} = {value}' for name, value in values.items())})"


def open_variables(text: str, phosphor: Phosphor) -> list[str]:
    """The variables of a notation that have no value, though its host depends on them.

    `phosphor` is the notation's first member. The x of Sr2-xEuxSiO4 is not open, as it changes no host.
    """
    found = []
    for name in phosphor.unset:
        if name == _OFF_STOICHIOMETRY:
            continue
        try:
            other = parse(with_values(text, {name: _TRIAL_VALUE}))[0]
        except NotationError:
            other = None
        if other is None or other.host != phosphor.host:
            found.append(name)
    return found


def without_value(names: list[str]) -> str:
    """The error for a notation with open variables."""
    return (
        f"{' and '.join(names)} must have a value: add ({names[0]} = …), or give a table a column {names[0]}"
    )


def with_dopants(phosphor: Phosphor, dopants: tuple[Dopant, ...]) -> Phosphor:
    """The phosphor with these dopants. They fill the deficit that its host was written with, if any."""
    doped = replace(phosphor, activators=dopants)
    has_fractions = any(amount % 1 for amount in phosphor.composition.values())
    if not (dopants and has_fractions) or usual_imbalance(phosphor.composition) < NEUTRAL:
        return doped
    try:
        filled = parse(doped.notation)[0]
    except NotationError:  # too many dopants with amounts
        return doped
    notes = tuple(dict.fromkeys([*phosphor.notes, *filled.notes]))
    return replace(filled, activators=dopants, mixture=phosphor.mixture, notes=notes)


def members(text: str) -> Iterator[Phosphor]:
    """Every sample that a notation stands for.

    Unlike `parse`, this keeps apart the members of a series that differ only in their dopants.
    """
    parse(text)  # its errors have hints
    body, definitions = take_definitions(normalise(text))
    if BY_WEIGHT in definitions.units.values():
        raise NotationError("wt% may mean the element or its oxide: give the dopant in mol% of its site")
    seen = set()
    for one in _one_by_one(definitions):
        for phosphor in expand(body, one):
            if phosphor.notation not in seen:
                seen.add(phosphor.notation)
                yield phosphor


def _one_by_one(definitions: Definitions) -> Iterator[Definitions]:
    """Each choice of one meaning for every placeholder, and of one value for every variable."""
    ions = definitions.ions
    variables = definitions.variables
    if prod(map(len, ions.values())) * prod(map(len, variables.values())) > MAX_MEMBERS:
        raise NotationError(f"a notation may stand for {MAX_MEMBERS} samples: split its lists")
    for picks in product(*(range(len(meanings)) for meanings in ions.values())):
        picked = dict(zip(ions, picks, strict=True))
        for values in product(*variables.values()):
            yield Definitions(
                placeholders={name: [definitions.placeholders[name][at]] for name, at in picked.items()},
                variables={name: [value] for name, value in zip(variables, values, strict=True)},
                ions={name: [ions[name][at]] for name, at in picked.items()},
                units=definitions.units,
            )
