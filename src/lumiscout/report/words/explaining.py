"""What the parts of a host's explanation are called."""

import pandas as pd

REST = "rest"
"""The part of a peak that the linear model leaves unexplained."""
_PARTS = {"baseline": "Baseline", "charge": "Charge per atom", REST: "Not explained"}


def part_names(parts: pd.DataFrame) -> list[str]:
    """A name for each row of `HostExplanation.frame`: its species, or else the kind of part."""
    return [_PARTS.get(part, species) for part, species in zip(parts.part, parts.species, strict=True)]
