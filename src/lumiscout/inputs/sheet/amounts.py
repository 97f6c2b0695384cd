"""The amounts of dopants in a column, and their unit where neither header nor cell says it."""

import re
from dataclasses import replace
from math import isclose, isnan
from typing import NamedTuple

from lumiscout.chemistry.notation.folding import BY_WEIGHT, OF_SITE, PER_FORMULA, Dopant
from lumiscout.chemistry.notation.phosphors import Phosphor
from lumiscout.chemistry.notation.substitution import is_large, sites, total
from lumiscout.chemistry.sample import with_dopants
from lumiscout.inputs.sheet.dopant_columns import PER_MILLE, SITE_FRACTION, AmountColumn
from lumiscout.io.cells import error_in, fold, read_number

_AMOUNT = re.compile(
    r"(?:[xyz] ?= ?)?(?P<number>[+-]?[\d.,]+(?:e[+-]?\d+)?) ?"
    r"(?P<unit>ppm|‰|(?:(?:mol|at|wt)\.?[ -]?)?%(?: ?mol)?)?"
)
_BETWEEN_AMOUNTS = re.compile(r" ?[/;:&] ?|(?<!e)\+|, | and |(?<=%),")
_NO_AMOUNT = {"", "-", "--", "–", "—", "none", "na", "n/a", "nan", "null"}
_AGREEMENT = 0.02
_WHOLE = {OF_SITE: 100, BY_WEIGHT: 100, PER_MILLE: 1000, SITE_FRACTION: 1}
"""The number that stands for all of a site, in each unit."""


class Amount(NamedTuple):
    """A number as typed. Its unit is "" until that is known."""

    number: float
    unit: str

    def of(self, ion: Dopant) -> Dopant:
        """The ion with this amount."""
        amount = self.number / _WHOLE.get(self.unit, 1)
        unit = OF_SITE if self.unit in (SITE_FRACTION, PER_MILLE) else self.unit
        return replace(ion, amount=amount or None, unit=unit)


def read_amounts(cell: str, column: AmountColumn) -> tuple[Amount, ...]:
    """A cell's amounts: none, one, or one for each of several dopants. Raises ValueError with the cause."""
    if problem := error_in(cell):
        raise ValueError(f"{column.header}: {problem}")
    if fold(cell) in _NO_AMOUNT:
        return ()
    matches = [_AMOUNT.fullmatch(part.strip()) for part in _BETWEEN_AMOUNTS.split(fold(cell))]
    amounts = []
    for match in matches:
        try:
            # No amount goes into the thousands, so a comma is a decimal mark.
            number = read_number(match["number"].replace(",", "."), ".") if match else float("nan")
        except ValueError:
            number = float("nan")
        if not match or isnan(number):
            raise ValueError(f"{column.header}: {cell[:40]!r} is not an amount")
        unit = _unit_of(match["unit"] or (matches[-1] and matches[-1]["unit"]) or "", column.unit)
        if number < 0 or (number > _WHOLE.get(unit, 100) and unit != BY_WEIGHT):
            raise ValueError(f"{column.header}: {cell[:40]} is less than none, or more than all")
        amounts.append(Amount(number, unit))
    return tuple(amounts)


def _unit_of(in_cell: str, in_header: str) -> str:
    if not in_cell:
        return in_header
    if "wt" in in_cell or "ppm" in in_cell or (in_header == BY_WEIGHT and in_cell == "%"):
        return BY_WEIGHT
    return PER_MILLE if in_cell == "‰" else OF_SITE


def _fills_deficit(phosphor: Phosphor, ion: Dopant) -> bool:
    return with_dopants(phosphor, (ion,)).host != phosphor.host


def unit_of_bare(
    numbers: list[float], has_percents: bool, examples: list[tuple[Phosphor, Dopant, float]]
) -> str:
    """The unit of a column's numbers that have none, or "" if that is in doubt.

    `examples` are rows whose host has fractions, each with its dopant and its number. The deficit of such a
    host tells. Otherwise a column that reaches 1 is in per cent, while 0.02 may as well be 2% as 0.02%.
    """
    for unit in (PER_FORMULA, OF_SITE):
        filled = [_fills_deficit(host, Amount(number, unit).of(ion)) for host, ion, number in examples]
        if 2 * sum(filled) > len(filled):
            return unit
    if has_percents:
        numbers = [min(filter(None, numbers), default=0)]  # 0.02 may be a cell that has lost its format
    return OF_SITE if max(numbers) >= 1 or not any(numbers) else ""


def agree(one: Dopant, other: Dopant, host: dict[str, float]) -> bool:
    """Whether two statements of a dopant's amount can both be true, if one is a share of its site."""
    if BY_WEIGHT in (one.unit, other.unit) and one.unit != other.unit:
        return True  # the molar one counts
    first = one.amount or 0
    second = other.amount or 0
    if (one.unit == OF_SITE) == (other.unit == OF_SITE):
        return isclose(first, second, rel_tol=_AGREEMENT)
    share, per_formula = (first, second) if one.unit == OF_SITE else (second, first)
    suited = [site for site in sites(host) if is_large(site[0]) == is_large(one.element)] or sites(host)
    return any(isclose(share * total(host, site), per_formula, rel_tol=_AGREEMENT) for site in suited)
