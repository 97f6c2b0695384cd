"""A dopant's variable that is given in per cent, as in `Y3-xCexAl5O12 (x = 2 mol%)`.

Per cent are of the dopant's site wherever they are written. So that formula has Ce0.06, as YAG:2%Ce has.
"""

from collections.abc import Callable, Collection

from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.folding import ACTIVATOR_ELEMENTS
from lumiscout.chemistry.notation.substitution import Amounts, alike, cations_of

_STEP = 1e-3


def size_of_site(name: str, values: Amounts, amounts_for: Callable[[Amounts], Amounts]) -> float:
    """Return the value at which a variable's cation would fill its site; 1 if it replaces no cation."""
    blank = dict.fromkeys(values, 0.0)
    try:
        before = amounts_for(blank)
        after = amounts_for(blank | {name: _STEP})
    except NotationError:  # an amount such as x-0.1 has no blank, so it is no dopant's
        return 1.0
    slopes = {symbol: round((after[symbol] - before[symbol]) / _STEP, 6) for symbol in cations_of(before)}
    gaining = [symbol for symbol, slope in slopes.items() if slope > 0]
    losing = [symbol for symbol, slope in slopes.items() if slope < 0]
    guests = [symbol for symbol in gaining if symbol in ACTIVATOR_ELEMENTS] or gaining
    if not losing:
        return 1.0
    replaced = losing[0]
    if guests:
        replaced = next((symbol for symbol in losing if alike(guests[0], symbol)), replaced)
    slope = slopes[guests[0]] if guests else -slopes[replaced]
    if abs(before[replaced] - slope) < _STEP:  # (Y1-xCex)3 has its share already
        return 1.0
    site = [symbol for symbol in slopes if symbol == replaced or alike(symbol, replaced)]
    return sum(before[symbol] for symbol in site) / slope


def per_formula_unit(
    values: Amounts, in_percent: Collection[str], amounts_for: Callable[[Amounts], Amounts]
) -> tuple[Amounts, list[str]]:
    """Return the values as the formula needs them, and a note on each that differs from the one given.

    `amounts_for` gives the formula's composition for some values of its variables.
    """
    scaled = dict(values)
    notes = []
    for name in in_percent:
        scaled[name] = round(values[name] * size_of_site(name, values, amounts_for), 12)
        if scaled[name] != round(values[name], 12):
            notes.append(
                f"{name} = {100 * values[name]:g}% is a share of the site, so the formula has "
                f"{name} = {scaled[name]:g}"
            )
    return scaled, notes
