"""Names by which the hosts of one figure can be told apart."""

from collections import defaultdict
from collections.abc import Sequence

import pandas as pd

from lumiscout.report.words.as_asked import with_polymorph
from lumiscout.report.words.typesetting import shortened, typeset


def _shared(names: Sequence[str], meanings: Sequence[str]) -> set[str]:
    """The names that stand for more than one thing."""
    meant = defaultdict(set)
    for name, meaning in zip(names, meanings, strict=True):
        meant[name].add(meaning)
    return {name for name, things in meant.items() if len(things) > 1}


def told_apart(hosts: Sequence[str], inputs: Sequence[str]) -> list[str]:
    """Typeset formulas with their polymorphs. A long one is shortened only if no other then looks the same.

    One formula that came from different inputs, such as two structure files, has its input beside it.
    """
    formulas = list(map(with_polymorph, hosts, inputs))
    clashing = _shared(list(map(shortened, formulas)), formulas)
    repeated = _shared(formulas, inputs)
    names = []
    for formula, input in zip(formulas, inputs, strict=True):
        name = typeset(formula if shortened(formula) in clashing else shortened(formula))
        if formula in repeated and input.partition(":")[0] != formula:
            name += f" ({shortened(input)})"
        names.append(name)
    return names


def host_names(frame: pd.DataFrame) -> list[str]:
    return told_apart(frame.host.tolist(), frame.get("input", frame.host).fillna("").astype(str).tolist())
