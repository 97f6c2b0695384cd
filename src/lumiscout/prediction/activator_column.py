"""Each row's activator in a lab's table: one ion's values must not mix with another's."""

import re

from lumiscout.chemistry.notation import normalise
from lumiscout.datasets.targets import TARGETS, Target
from lumiscout.errors import InputError
from lumiscout.io.tables import Table

ACTIVATORS = {"eu2": {"Eu", "Eu2+"}, "ce3": {"Ce", "Ce3+"}}
"""How the activator of a quantity may be written, by the first three letters of the quantity's name."""
_HEADERS = ("activator", "dopant", "1st dopant", "luminescent centre", "luminescent center")
_ION = re.compile(r"(?<![A-Za-z])([A-Z][a-z]?)(?![a-z]) ?(?:(\d) ?\+|\+(\d)|\((I+|IV)\))?")
_ROMAN = {"I": "1", "II": "2", "III": "3", "IV": "4"}


def _ion(cell: str, valence: str) -> str:
    match = _ION.search(normalise(cell))
    if not match:
        return ""
    charge = match[2] or match[3] or _ROMAN.get(match[4]) or valence.lstrip("+")[:1]
    return f"{match[1]}{charge}+" if charge else match[1]


def stated_activators(table: Table) -> list[str]:
    """Each row's activator from a column of its own, or ""."""
    column = table.find(*_HEADERS)
    if column is None:
        return [""] * len(table)
    valence = table.find(f"{column} valency", f"{column} valence", "valency", "valence")
    return list(map(_ion, table.texts(column), table.texts(valence) if valence else [""] * len(table)))


def other_activators(name: str, activators: list[list[str]], target: Target) -> dict[int, str]:
    """The reason for each row, by position, whose activator is not the target's.

    Raises if there are several activators and the target does not say which one is meant.
    """
    if wanted := ACTIVATORS.get(target.name[:3]) if target.name != "eu2_probability" else None:
        foreign = {row: ions for row, ions in enumerate(activators) if ions and wanted.isdisjoint(ions)}
        return {row: f"its activator is {ions[0]}" for row, ions in foreign.items()}
    named = {ions[0] for ions in activators if ions}
    named -= {ion.rstrip("0123456789+") for ion in named if ion.endswith("+")}
    if len(named) > 1 and target.name not in TARGETS:
        raise InputError(
            f"{name} mixes activators ({', '.join(sorted(named)[:6])}{', …' * (len(named) > 6)}): keep "
            f'the rows of one, or name the quantity, as in --target "{target.label}=eu2_emission_nm"'
        )
    return {}
