"""The structure types that the atlas records. They are model-labelled."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.solutions import end_members
from lumiscout.chemistry.ions import Ions
from lumiscout.datasets.atlas.choosing import USUAL, of_polymorph
from lumiscout.datasets.atlas.table import STRUCTURE
from lumiscout.datasets.on_record import on_record
from lumiscout.prediction.structures.known_compositions import KnownCompositions

_MINOR_MEMBER = 0.01
"""An end member with less than this share of a solid solution does not decide its type."""


class _AtlasTypes:
    def __init__(self, rows: pd.DataFrame) -> None:
        self.rows = rows
        is_usual = rows.phase.str.endswith(USUAL)
        # A host's usual form comes first, then a row that names no form, then the other forms.
        hosts = rows.assign(rank=np.select([is_usual, rows.phase == ""], [0, 1], 2))
        hosts = hosts.sort_values("rank", kind="stable").drop_duplicates("key")
        self.keys = hosts.key.to_numpy()
        self.known = KnownCompositions(to_compositions(hosts.host))
        # The last entry answers for `NOT_KNOWN`.
        self.usual_types = np.append(np.where(hosts["rank"] < 2, hosts.finding, "").astype(object), "")

    def of_polymorph(self, known_row: int, polymorph: str) -> str:
        own = self.rows[self.rows.key == self.keys[known_row]]
        matching = own[of_polymorph(own.phase.tolist(), polymorph)]
        return next(iter(matching.finding), "")


@cache
def _atlas() -> _AtlasTypes:
    rows = on_record()
    return _AtlasTypes(rows[rows.kind == STRUCTURE])


def atlas_types(ions: Ions, polymorphs: Sequence[str] = ()) -> np.ndarray:
    """Return the atlas's type of each host or its named polymorph, or ""."""
    atlas = _atlas()
    known_rows = atlas.known.rows_of(ions.compositions)
    types = atlas.usual_types[known_rows]
    for row, polymorph in enumerate(polymorphs):
        if polymorph:
            types[row] = atlas.of_polymorph(known_rows[row], polymorph) if known_rows[row] >= 0 else ""
    return types


def solid_solution_types(ions: Ions) -> np.ndarray:
    """Return the type that the atlas gives to all of a host's end members, or ""."""
    members = end_members(ions)
    major = members.weights >= _MINOR_MEMBER
    host = members.host[major]
    of_members = _atlas().usual_types[_atlas().known.rows_of(members.ions.compositions[major])]
    types = np.full(len(ions), "", dtype=object)
    types[host] = of_members
    types[host[of_members != types[host]]] = ""
    return types
