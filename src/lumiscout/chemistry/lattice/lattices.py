"""What is known of the lattices of a batch of hosts, and where that comes from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.dopant_fit import LARGE_RADIUS
from lumiscout.chemistry.lattice.recognition import (
    Occupancy,
    occupy,
    possible_types,
    with_ammonium_as_rubidium,
)
from lumiscout.chemistry.lattice.structure_types import structure_types
from lumiscout.chemistry.lattice.type_table import type_table

LOW, SIX_FOLD, HIGH = range(3)
"""The three classes of coordination: up to five ligands, six, and seven or more."""
_PRESENT_SHARES = (0.02, 0.1)
"""With a share of a cation between these in one class, its presence there rises from 0 to 1."""

SiteRows = Sequence[Mapping[str, Any]]
"""The cation sites of one crystal, as `site_rows` gives them with `framework`."""

Guess = Callable[[Ions], np.ndarray]
"""From hosts to the probability that each slot's cation has a site in each class; shape (hosts, slots, 3)."""


class SiteSource(IntEnum):
    """Where a structure type or a site comes from. A higher number is the better source."""

    NONE = 0
    GUESS = 1
    FORMULA = 2
    ATLAS = 3
    FETCHED = 4
    STRUCTURE = 5
    GIVEN = 6


SOURCE_NAMES = np.array(
    ["", "guess", "formula", "model-labelled", "fetched", "structure", "given"], dtype=object
)
"""What the `_from` columns call each `SiteSource`. The atlas's types are model-labelled."""


def coordination_class(ligands: int) -> int:
    """Return `LOW`, `SIX_FOLD` or `HIGH`."""
    if ligands == 6:
        return SIX_FOLD
    return LOW if ligands < 6 else HIGH


@dataclass(frozen=True, eq=False)
class Lattices:
    """The structure type of each host, and the coordination of its cations.

    The `add_…` methods fill in the hosts that nothing is known of yet, so the best source comes first.
    """

    ions: Ions
    type_names: np.ndarray
    """The structure type, or ""."""
    type_sources: np.ndarray
    presence: np.ndarray
    """From 0 to 1, whether a slot's cation has a site in a class of coordination; shape (hosts, slots, 3).

    It is 1 everywhere for a host of which nothing is known.
    """
    sources: np.ndarray
    """The `SiteSource` of each host's `presence`, which is `GUESS` until something is known."""
    site_labels: dict[tuple[int, int, int], str]
    """By host, slot and class: what the user's structure calls that site, such as "Ga1 (O6)"."""
    guess: Guess | None

    @classmethod
    def unknown(cls, ions: Ions, guess: Guess | None = None) -> "Lattices":
        """Return lattices of which nothing is known yet."""
        return cls(
            ions=ions,
            type_names=np.full(len(ions), "", dtype=object),
            type_sources=np.zeros(len(ions), dtype=np.intp),
            presence=np.ones((*ions.z.shape, 3)),
            sources=np.full(len(ions), SiteSource.GUESS, dtype=np.intp),
            site_labels={},
            guess=guess,
        )

    @classmethod
    def from_formulas(cls, ions: Ions, guess: Guess | None = None) -> "Lattices":
        """Return what the formulas alone tell."""
        lattices = cls.unknown(ions, guess)
        lattices.add_recognised_types(lattices.open_rows)
        return lattices

    def of_host(self, row: int) -> "Lattices":
        """Return what is known of one host, as a batch of one."""
        rows = slice(row, row + 1)
        labels = {
            (0, slot, kind): label for (own, slot, kind), label in self.site_labels.items() if own == row
        }
        return Lattices(
            ions=self.ions[rows],
            type_names=self.type_names[rows],
            type_sources=self.type_sources[rows],
            presence=self.presence[rows],
            sources=self.sources[rows],
            site_labels=labels,
            guess=self.guess,
        )

    @property
    def open_rows(self) -> np.ndarray:
        """The hosts whose coordination is still unknown."""
        return np.flatnonzero(self.sources == SiteSource.GUESS)

    @cached_property
    def expected_presence(self) -> np.ndarray:
        """The `presence`, with the guess where it is unknown. Read it after the last `add_…`."""
        presence = self.presence.copy()
        rows = self.open_rows
        if self.guess and len(rows):
            presence[rows] = self.guess(self.ions[rows])
        return presence

    def add_structure(self, row: int, sites: SiteRows, space_group: int, source: SiteSource) -> None:
        """Take one host's coordination from the sites of its crystal, and name the type that has them."""
        slots = {z: slot for slot, z in enumerate(self.ions.z[row].tolist())}
        atoms = np.zeros(self.presence.shape[1:])
        for site in sorted(sites, key=lambda site: -site["multiplicity"]):
            kind = coordination_class(site["coordination"])
            for symbol, share in site["shares"].items():
                slot = slots.get(NUMBER[symbol])
                if slot is not None:
                    atoms[slot, kind] += site["multiplicity"] * share
                    if source == SiteSource.STRUCTURE and symbol == site["cation"]:
                        self.site_labels.setdefault((row, slot, kind), f"{site['site']} ({site['ligands']})")
        # The list leaves out the smallest cations, such as B and P.
        atoms[atoms.sum(axis=1) == 0, LOW] = 1
        self.presence[row] = _presence(atoms)
        self.sources[row] = source
        name = _type_of_structure(self.ions[row : row + 1], self.presence[row], space_group)
        if name:
            self.type_names[row] = name
            self.type_sources[row] = source

    def add_named_types(self, rows: np.ndarray, names: np.ndarray, source: SiteSource) -> None:
        """Give some hosts their types by name, and their coordination if their ions fit its sites."""
        is_new = (self.sources[rows] == SiteSource.GUESS) & (names != "")
        rows = rows[is_new]
        self.type_names[rows] = names[is_new]
        self.type_sources[rows] = source
        for cations_only in (False, True):
            rows = rows[self.sources[rows] == SiteSource.GUESS]
            if not len(rows):
                return
            hosts, types = _entries_named(self.type_names[rows])
            occupancy = occupy(with_ammonium_as_rubidium(self.ions[rows[hosts]]), types, cations_only)
            self._add_first(rows[hosts[occupancy.fits]], occupancy[occupancy.fits], source)

    def add_recognised_types(self, rows: np.ndarray) -> None:
        """Give some hosts the first type whose sites their ions fill, at sizes with which it forms."""
        ions = with_ammonium_as_rubidium(self.ions[rows])
        hosts, types = possible_types(ions)
        may_be_told = type_table().from_formula[types]
        hosts = hosts[may_be_told]
        occupancy = occupy(ions[hosts], types[may_be_told])
        fitting = np.flatnonzero(occupancy.fits)
        fitting = fitting[occupancy[fitting].within_limits()]
        found, types = self._add_first(rows[hosts[fitting]], occupancy[fitting], SiteSource.FORMULA)
        self.type_names[found] = type_table().names[types]
        self.type_sources[found] = SiteSource.FORMULA

    def _add_first(
        self, rows: np.ndarray, occupancy: Occupancy, source: SiteSource
    ) -> tuple[np.ndarray, np.ndarray]:
        """Take each host's coordination from the first of its rows, and return those hosts and types."""
        found, first = np.unique(rows, return_index=True)
        self.presence[found] = _presence(_amounts_by_class(occupancy[first]))
        self.sources[found] = source
        return found, occupancy.types[first]


def _entries_named(names: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The pairs of a host and an entry of `structure_types` that has the host's name for its type."""
    codes, distinct = pd.factorize(names)
    is_named = np.zeros((len(distinct), len(structure_types())), dtype=bool)
    for code, name in enumerate(distinct):
        is_named[code, _entries_by_name().get(name, [])] = True
    hosts, types = np.nonzero(is_named[codes])
    return hosts, types


@cache
def _entries_by_name() -> dict[str, list[int]]:
    entries: dict[str, list[int]] = {}
    for index, entry in enumerate(structure_types()):
        for name in (entry.name, *entry.other_names):
            entries.setdefault(name, []).append(index)
    return entries


def space_groups_of(name: str) -> set[int]:
    """Return the space groups of a type, of which there are none if it is not declared."""
    entries = _entries_by_name().get(name, [])
    return {group for entry in entries for group in structure_types()[entry].space_groups}


def _amounts_by_class(occupancy: Occupancy) -> np.ndarray:
    """How much of each slot's cation has each class of coordination, shape (hosts, slots, 3)."""
    ligands = type_table().ligands
    classes = ((ligands > 0) & (ligands < 6), ligands == 6, ligands > 6)
    return np.stack([occupancy.on_sites(is_in_class) for is_in_class in classes], axis=2)


def _presence(amounts: np.ndarray) -> np.ndarray:
    """From each cation's amounts by class, along the last axis, to its presence in each class."""
    shares = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-30)
    return np.interp(shares, _PRESENT_SHARES, (0, 1))


def _type_of_structure(host: Ions, presence: np.ndarray, space_group: int) -> str:
    """The type that has a crystal's ions, space group and small six-fold cations, or "".

    One such cation in common is enough, since crystals differ in how far their ions are ordered.
    """
    host = with_ammonium_as_rubidium(host)
    rows, types = possible_types(host)
    occupancy = occupy(host[rows], types)
    is_small = (host.get("radius")[0] < LARGE_RADIUS) & (host.charges[0] > 1)
    in_type = is_small & (_amounts_by_class(occupancy)[:, :, SIX_FOLD] > 0)
    in_crystal = is_small & (presence[:, SIX_FOLD] > 0)
    agrees = in_type[:, in_crystal].any(axis=1) if in_crystal.any() else ~in_type.any(axis=1)
    has_group = np.array(
        [space_group in structure_types()[entry].space_groups for entry in types], dtype=bool
    )
    occupancy = occupancy[agrees & has_group & occupancy.fits]
    names = type_table().names[occupancy.types]
    # Unexpected sizes do not rule out what the crystal shows, unless two types differ only in them.
    if len(set(names)) > 1:
        names = names[occupancy.within_limits()]
    return next(iter(names), "")
