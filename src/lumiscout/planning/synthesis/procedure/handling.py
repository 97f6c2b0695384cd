"""What the steps and the hazards both need to know of a reagent."""

from collections.abc import Callable, Iterable

from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.catalogue import LIQUID
from lumiscout.planning.synthesis.reagents.reagent import Reagent

ALKALINE_EARTHS = frozenset(("Ca", "Sr", "Ba"))


def named(sources: Iterable[Reagent], test: Callable[[Reagent], object] = bool) -> str:
    """Return the formulas of those reagents that pass a test, as a list in words."""
    return ", ".join(source.formula for source in sources if test(source))


def is_volatile(source: Reagent) -> bool:
    """Whether it turns to vapour before it has reacted, if it is heated fast."""
    free_element = source.is_a(classes.NONMETAL) and source.solids.isdisjoint({"B", "Si"})
    return free_element or source.is_a(classes.VOLATILE_HALIDE) or source.formula in ("P2S5", "Hg", "As2S3")


def is_added_last(source: Reagent) -> bool:
    """Whether it is a liquid or fumes, and so is neither ground nor dried."""
    return source.state == LIQUID or source.is_a(classes.VOLATILE_HALIDE)
