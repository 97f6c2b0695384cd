"""The structure types that the atlas records. They are model-labelled."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.continuous.solutions import end_members
from lumiscout.chemistry.continuous.tables import roles
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.datasets.atlas.choosing import USUAL, of_polymorph
from lumiscout.datasets.atlas.table import LABELLED, STRUCTURE, read_atlas_file
from lumiscout.prediction.structures.known_compositions import NOT_KNOWN, KnownCompositions

_MINOR_MEMBER = 0.01
"""An end member with less than this share of a solid solution does not decide its type."""


def _skeleton_keys(ions: Ions) -> np.ndarray:
    """A number that hosts share if they differ only in ions that replace each other, as Sr and Ba do."""
    return np.rint(1e6 * (ions.fractions * np.sqrt(roles()[ions.species] + np.pi)).sum(axis=1))


class _AtlasTypes:
    """The atlas's rows of structure types, with the hosts ready to be looked up."""

    def __init__(self, rows: pd.DataFrame) -> None:
        compositions = to_compositions(rows.host)
        self.keys = compositions.keys()
        self.phases = rows.phase.to_numpy()
        self.types = rows.value.to_numpy()
        self.known = KnownCompositions(compositions)
        self._compositions = compositions
        is_usual = rows.phase.str.endswith(USUAL) | (rows.phase == "")
        # The entry at the end answers for `NOT_KNOWN`.
        self.usual_types = np.append(np.where(is_usual, self.types, ""), "")

    @cached_property
    def skeleton_keys(self) -> np.ndarray:
        return np.unique(_skeleton_keys(balance(self._compositions)))

    def of_polymorph(self, known_row: int, polymorph: str) -> str:
        if known_row == NOT_KNOWN:
            return ""
        own = self.keys == self.keys[known_row]
        matching = self.types[own][of_polymorph(self.phases[own].tolist(), polymorph)]
        return next(iter(matching), "")


@cache
def _atlas() -> _AtlasTypes:
    rows = read_atlas_file(LABELLED)
    rows = rows[rows.quantity == STRUCTURE]
    # A look-up finds a host's first row: that of its usual form, or else one that names no form.
    rank = np.select([rows.phase.str.endswith(USUAL), rows.phase == ""], [0, 1], 2)
    return _AtlasTypes(rows.iloc[np.argsort(rank, kind="stable")])


def atlas_types(hosts: Compositions, polymorphs: Sequence[str] = ()) -> np.ndarray:
    """Return the atlas's type of each host or its named polymorph, or ""."""
    atlas = _atlas()
    known_rows = atlas.known.rows_of(hosts)
    types = atlas.usual_types[known_rows]
    for row, polymorph in enumerate(polymorphs):
        if polymorph:
            types[row] = atlas.of_polymorph(known_rows[row], polymorph)
    return types


def solid_solution_types(ions: Ions) -> np.ndarray:
    """Return the type that the atlas gives to all of a host's end members, or ""."""
    types = np.full(len(ions), "", dtype=object)
    # Only hosts that have the skeleton of one of the atlas's are worth taking apart.
    rows = np.flatnonzero(np.isin(_skeleton_keys(ions), _atlas().skeleton_keys))
    if not len(rows):
        return types
    members = end_members(ions[rows])
    major = members.weights >= _MINOR_MEMBER
    host = rows[members.host[major]]
    of_members = _atlas().usual_types[
        _atlas().known.rows_of(members.ions.compositions)[members.member[major]]
    ]
    types[host] = of_members
    types[host[of_members != types[host]]] = ""
    return types
