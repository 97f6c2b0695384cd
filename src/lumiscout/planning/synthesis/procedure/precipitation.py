"""The steps at the bench for a compound that is precipitated from an acid."""

from collections.abc import Iterator, Sequence

from lumiscout.planning.synthesis import families
from lumiscout.planning.synthesis.procedure.handling import ALKALINE_EARTHS, is_added_last, named
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.analysis import ALKALI
from lumiscout.planning.synthesis.reagents.reagent import Reagent
from lumiscout.planning.synthesis.routes import Route


def _dissolving(sources: Sequence[Reagent], solvent: str) -> Iterator[str]:
    if fuming := named(sources, is_added_last):
        yield f"From a closed vial, add {fuming} a little at a time to {solvent}, cooled in ice. It fumes."
    if others := named(sources, lambda source: not is_added_last(source)):
        yield f"Stir {others} a little at a time into {solvent}."
    if any(source.is_a(classes.OXIDE) for source in sources):
        yield (
            "If it dissolves slowly, cover it and warm it in a water bath at up to 60 °C. Let it cool again."
        )


def _exchanging(host: Reagent, others: Sequence[Reagent], solvent: str) -> Iterator[str]:
    """Yield the steps in which a dopant enters the ready-made host from solution."""
    if others:
        yield f"Dissolve {named(others)} in just enough {solvent} to wet the host."
    yield f"Stir in {host.formula} as a powder, and keep stirring for 30 minutes."


def _coprecipitating(route: Route) -> Iterator[str]:
    sources = list(route.reaction.weighed)
    alkalis = [source for source in sources if source.cations <= ALKALI]
    alkaline_earths = [source for source in sources if source.cations and source.cations <= ALKALINE_EARTHS]
    others = [source for source in sources if source not in alkalis and source not in alkaline_earths]
    dopants = [source for source in others if source.cations & set(route.product.dopants)]
    hosts = [source for source in others if source not in dopants]
    solvent = route.product.family.solvent
    yield from _dissolving(hosts, solvent)
    yield from _dissolving(dopants, "the same acid" if hosts else solvent)
    if alkalis:
        yield f"Dissolve {named(alkalis)} in more {solvent}, and add it drop by drop, stirring."
    if alkaline_earths:
        yield f"Add {named(alkaline_earths)} as a powder, a little at a time, and stir for 2 h."
    if frothing := named(sources, lambda source: "CO2" in source.gives_off):
        yield f"{frothing} froths in the acid: leave room in the vessel."


def precipitation_steps(route: Route) -> Iterator[str]:
    """Yield the steps of a route that is not fired."""
    product = route.product
    sources = list(route.reaction.weighed)
    host_cations = set(product.cations) - set(product.dopants)
    ready_made = [source for source in sources if source.solids >= host_cations | set(product.anions) - {"O"}]
    yield (
        "Do not fire: heat decomposes this compound. Work in a fume hood, at room temperature unless a step "
        "says otherwise."
    )
    if ready_made:
        others = [source for source in sources if source != ready_made[0]]
        yield from _exchanging(ready_made[0], others, product.family.solvent)
    else:
        yield from _coprecipitating(route)
    funnel = " through a plastic funnel" if product.family is families.FROM_HF else ""
    yield (
        f"Filter{funnel}, wash with ethanol, and dry at about 70 °C in the fume hood. Keep the filtrate and "
        "the washings as acid waste."
    )
    yield (
        "Part of the product and of the dopant stays dissolved. An alkali salt is usually taken in "
        "two- to threefold excess, and the dopant's share in the solid has to be measured."
    )
