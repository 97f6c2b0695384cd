"""What is known of the lattices of a batch of hosts, and where that comes from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.recognition import (
    TOLERANCE,
    Occupancy,
    occupy,
    occupy_cation_sites,
    possible_types,
    with_ammonium_as_rubidium,
)
from lumiscout.chemistry.lattice.structure_types import StructureType, structure_types

LOW, SIX_FOLD, HIGH = range(3)
"""The three classes of coordination: up to five ligands, six, and seven or more."""
_PRESENT_SHARES = (0.02, 0.1)
"""With a share of a cation between these in one class, its presence there rises from 0 to 1."""
_VACANCY_TOLERANCE = 0.05
_LARGE_RADIUS = 0.85
"""In Å. The ligands of a larger cation lie at many distances, so their count is a matter of convention."""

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
                    if source == SiteSource.STRUCTURE:
                        self.site_labels.setdefault((row, slot, kind), f"{site['site']} ({site['ligands']})")
        # The list leaves out the smallest cations, such as B and P.
        atoms[atoms.sum(axis=1) == 0, LOW] = 1
        self.presence[row] = _presence(atoms)
        self.sources[row] = source
        name = _type_of_structure(self.ions[row : row + 1], self.presence[row], space_group)
        self._name([row], name, source)

    def add_named_type(self, rows: np.ndarray, name: str, source: SiteSource) -> None:
        """Give some hosts a type by its name, and its coordination to those whose ions fit its sites."""
        rows = rows[self.sources[rows] == SiteSource.GUESS]
        self._name(rows, name, source)
        entries = [entry for entry in structure_types() if name in (entry.name, *entry.other_names)]
        for deal_out, tolerance in ((occupy, TOLERANCE), (occupy_cation_sites, _VACANCY_TOLERANCE)):
            for entry in entries:
                rows = rows[self.sources[rows] == SiteSource.GUESS]
                if len(rows):
                    occupancy = deal_out(entry, with_ammonium_as_rubidium(self.ions[rows]))
                    self._add_occupancy(rows, occupancy, occupancy.misfit <= tolerance, source)

    def add_recognised_types(self, rows: np.ndarray) -> None:
        """Give some hosts the first type whose sites their ions fill, at sizes with which it forms."""
        rows = rows[(self.sources[rows] == SiteSource.GUESS) & (self.type_names[rows] == "")]
        ions = with_ammonium_as_rubidium(self.ions[rows])
        for entry, possible in possible_types(ions):
            possible = possible[self.sources[rows[possible]] == SiteSource.GUESS]
            if not entry.from_formula or not len(possible):
                continue
            occupancy = occupy(entry, ions[possible])
            fits = occupancy.misfit <= TOLERANCE
            if fits.any():
                fits &= occupancy.within_limits()
                self._add_occupancy(rows[possible], occupancy, fits, SiteSource.FORMULA)
                self._name(rows[possible[fits]], entry.name, SiteSource.FORMULA)

    def _name(self, rows: np.ndarray | list[int], name: str, source: SiteSource) -> None:
        if name:
            self.type_names[rows] = name
            self.type_sources[rows] = source

    def _add_occupancy(
        self, rows: np.ndarray, occupancy: Occupancy, fits: np.ndarray, source: SiteSource
    ) -> None:
        self.presence[rows[fits]] = _presence(_amounts_by_class(occupancy)[fits])
        self.sources[rows[fits]] = source


def _amounts_by_class(occupancy: Occupancy) -> np.ndarray:
    """How much of each slot's cation has each class of coordination, shape (hosts, slots, 3)."""
    amounts = np.zeros((*occupancy.species.shape, 3))
    for site in occupancy.structure_type.cation_sites:
        amounts[:, :, coordination_class(site.ligands)] += occupancy.amounts[site]
    return amounts


def _presence(amounts: np.ndarray) -> np.ndarray:
    """From each cation's amounts by class, along the last axis, to its presence in each class."""
    shares = amounts / np.maximum(amounts.sum(axis=-1, keepdims=True), 1e-30)
    return np.interp(shares, _PRESENT_SHARES, (0, 1))


def _agrees(entry: StructureType, host: Ions, presence: np.ndarray) -> bool:
    """Whether a host fills a type's sites, and the type has the crystal's small six-fold cations.

    The type may have more of them, since it lets ions mix that a crystal may have ordered.
    """
    occupancy = occupy(entry, host)
    if occupancy.misfit[0] > TOLERANCE:
        return False
    is_small = (host.get("radius")[0] < _LARGE_RADIUS) & (host.charges[0] > 1)
    in_type = is_small & (_amounts_by_class(occupancy)[0, :, SIX_FOLD] > 0)
    in_crystal = is_small & (presence[:, SIX_FOLD] > 0)
    return bool(in_type[in_crystal].all() and in_type.any() == in_crystal.any())


def _type_of_structure(ions: Ions, presence: np.ndarray, space_group: int) -> str:
    """The type that has a crystal's ions, space group and coordination, or ""."""
    ions = with_ammonium_as_rubidium(ions)
    entries = [entry for entry, _ in possible_types(ions) if space_group in entry.space_groups]
    entries = [entry for entry in entries if _agrees(entry, ions, presence)]
    for entry in entries:
        if occupy(entry, ions).within_limits()[0]:
            return entry.name
    # Unexpected sizes do not rule out what the crystal shows, unless two types differ only in them.
    return entries[0].name if len({entry.name for entry in entries}) == 1 else ""
