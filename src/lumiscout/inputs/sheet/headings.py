"""The dopants that stand over a row: in its section's heading, a title, or the sheet's name."""

import re

from lumiscout.activators.registry import modelled_among
from lumiscout.chemistry.notation.folding import Dopant
from lumiscout.inputs.activators import mentioned_ion, mentions, read_activators
from lumiscout.io.tables import Table

_LONGEST_HEADING = 100
_PERCENT = r"\d+(?:[.,]\d+)? ?(?:(?:mol|at|wt)\.? ?)?%"
_AMOUNT_BEFORE = re.compile(rf"(?<![\d.,%-])(?<![\d%], )(?<!to )(?<!and )({_PERCENT}) ?$")
_AMOUNT_BEHIND = re.compile(rf" ?[(:=]? ?({_PERCENT})(?! ?(?:[-–,] ?\d|to |and \d|[A-Z]))")


def _dopant(mention: re.Match[str]) -> Dopant:
    """The ion, with the one amount in per cent that stands next to it."""
    before = _AMOUNT_BEFORE.search(mention.string, 0, mention.start())
    amount = before or _AMOUNT_BEHIND.match(mention.string, mention.end())
    ion = mentioned_ion(mention)
    return read_activators(f"{amount[1].replace(',', '.')} {ion}")[0] if amount else ion


def _dopants_over(headings: tuple[str, ...]) -> tuple[Dopant, ...]:
    """Those of the nearest heading that has any. Letter case tells samarium from the initials SM."""
    for heading in reversed(headings):
        found = []
        for mention in mentions(heading[:_LONGEST_HEADING]):
            ion = _dopant(mention)
            if ion.charge or modelled_among([str(ion)]) or mention[0] == ion.element:
                found.append(ion)
        if found:
            return tuple(dict.fromkeys(found))
    return ()


def headed_dopants(table: Table, formula_header: str) -> dict[int, tuple[Dopant, ...]]:
    """By row, the dopants that its headings or the header of the formulas name."""
    headings = table.headings or [()] * len(table)
    ions = {own: _dopants_over((formula_header, *own)) for own in set(headings)}
    if not any(ions.values()):
        return {}
    return {row: ions[own] for row, own in enumerate(headings) if ions[own]}
