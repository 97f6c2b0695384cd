"""The commonest precursors of an oxide, from how often papers take each reagent for each ion."""

from lumiscout.planning.synthesis.reagents.analysis import GASEOUS
from lumiscout.planning.synthesis.reagents.reagent import Reagent, shelf
from lumiscout.planning.synthesis.routes import Choice
from lumiscout.planning.synthesis.rules import binary
from lumiscout.planning.synthesis.sites import ion_name
from lumiscout.planning.synthesis.target import Target

Counts = dict[str, dict[str, float]]
"""For each element, and for each ion such as "Mn2+": how often papers take each reagent of the shelf."""

_SETS_KEPT = 16
_UNSEEN = 0.1
"""The count of a reagent that no paper took."""
_ELEMENT_WEIGHT = 5
"""An ion's counts start from those of its element, as if from so many papers."""


def ion_of(target: Target, element: str) -> str:
    return ion_name(element, round(target.charges[element]))


def _chances(target: Target, element: str, counts: Counts) -> dict[Reagent, float]:
    """Return the chance of each reagent that could bring this element, and nothing that the target lacks."""
    options = [source for source in shelf(element) if source.solids <= target.amounts.keys()]
    if not options:
        return {binary(element, round(target.charges[element]), "O", -2): 1.0}
    of_element = {source: counts.get(element, {}).get(source.formula, 0) + _UNSEEN for source in options}
    of_ion = counts.get(ion_of(target, element), {})
    prior = _ELEMENT_WEIGHT / sum(of_element.values())
    weights = {source: of_ion.get(source.formula, 0) + prior * n for source, n in of_element.items()}
    total = sum(weights.values())
    return {source: weight / total for source, weight in weights.items()}


def commonest_sets(target: Target, counts: Counts) -> list[Choice]:
    """Return the likeliest sets of precursors. A set's chance is the product of its reagents' chances."""
    sets: list[Choice] = [((), 1.0)]
    for element in sorted(target.amounts.keys() - GASEOUS):
        chances = _chances(target, element, counts)
        longer = []
        for sources, chance in sets:
            longer += [((*sources, source), chance * own) for source, own in chances.items()]
        sets = sorted(longer, key=lambda choice: -choice[1])[:_SETS_KEPT]
    return sets
