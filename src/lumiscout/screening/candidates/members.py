"""The members of the built-in families."""

from collections.abc import Iterable
from functools import cache

import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import element_mask
from lumiscout.chemistry.species import readable
from lumiscout.screening.candidates.families import FAMILIES, GROUPS


@cache
def _family(name: str, mixed: bool) -> pd.DataFrame:
    rows = []
    for template in FAMILIES[name]:
        for host in readable(template.members(0, template.n_fillings, mixed)):
            rows.append((host, name, template.structure or name))
    frame = pd.DataFrame(rows, columns=["host", "family", "structure"], dtype=object)
    return frame.assign(key=to_compositions(frame.host).keys())


def _group(name: str, mixed: bool) -> pd.DataFrame:
    element, families = GROUPS[name]
    members = built_in_members(families.split(), mixed)
    return members[to_compositions(members.host).contains(element_mask(element))]


def built_in_members(names: Iterable[str] = FAMILIES, mixed: bool = False) -> pd.DataFrame:
    """`host`, `family`, `structure` and `key` of each composition in some `FAMILIES` or `GROUPS`."""
    frames = [_group(name, mixed) if name in GROUPS else _family(name, mixed) for name in names]
    return pd.concat(frames or [_family("garnet", False)[:0]]).drop_duplicates("key", ignore_index=True)
