"""The published recipes as examples to fit and to score on. No rule here looks at a model."""

import re

import pandas as pd

from lumiscout.datasets.cleaning import Dataset
from lumiscout.datasets.syntheses import JOINT, SOLID_STATE, load_syntheses, read_target
from lumiscout.errors import InputError
from lumiscout.planning.published import STAND_IN
from lumiscout.planning.synthesis.doping import make_target
from lumiscout.planning.synthesis.reagents.analysis import GASEOUS
from lumiscout.planning.synthesis.reagents.reagent import Reagent, reagent
from lumiscout.planning.synthesis.target import Target

_GRADE = re.compile(r"\((?:[0-9]N|[A-Z]\.[A-Z]\.)\)$")


def as_printed(formula: str) -> Reagent:
    """Read a reagent as a paper names it: perhaps with a grade, or with dashes for dots."""
    return reagent(_GRADE.sub("", formula).replace("-", "·"))


def _weighed_as_printed(formula: str) -> Reagent | None:
    """Return None for a solvent or a gas, whose formula need not be neutral by our rules."""
    if set(re.findall("[A-Z][a-z]?", formula)) <= GASEOUS:
        return None
    return as_printed(formula)


def chemical_family(system: str) -> str:
    """What systems share that differ only by like elements."""
    return "-".join(sorted({STAND_IN[symbol] for symbol in system.split("-")}))


def _target(text: str, definitions: str) -> Target | None:
    phosphor = read_target(text, definitions)
    try:
        return make_target(phosphor) if phosphor else None
    except InputError:
        return None


def _published(target: Target, precursors: str) -> frozenset[Reagent] | None:
    """The precursors less gases and solvents; None unless they bring just the target's elements."""
    try:
        found = frozenset(filter(None, map(_weighed_as_printed, precursors.split(JOINT))))
    except InputError:
        return None
    brought = {symbol for source in found for symbol in source.solids}
    return found if brought == set(target.amounts) - GASEOUS else None


def load_examples() -> Dataset:
    """One row per recipe, with `made` (a `Target`), `system`, `family` and `published` (its precursors)."""
    data = Dataset(SOLID_STATE, load_syntheses())
    pairs = list(zip(data.frame.target, data.frame.definitions, strict=True))
    made = {pair: _target(*pair) for pair in set(pairs)}
    data.frame["made"] = [made[pair] for pair in pairs]
    data.drop("a name, no formula, or nothing that recipe accepts", data.frame.made.isna())
    frame = data.frame
    frame["system"] = [target.system for target in frame.made]
    frame["family"] = frame.system.map(chemical_family)
    frame["formula"] = [" ".join(f"{s}{n:.4g}" for s, n in sorted(t.amounts.items())) for t in frame.made]
    frame["published"] = pd.Series(map(_published, frame.made, frame.precursors), dtype=object)
    return data.drop("the same target in the same paper again", frame.duplicated(["doi", "formula"]))
