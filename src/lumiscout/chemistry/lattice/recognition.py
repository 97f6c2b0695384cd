"""Recognise a structure type from a formula, by dealing its ions out to the type's sites.

Only the ions and their ratios count, so neither a formula's spelling nor its unit matters. Ions that
share a site count by their mean radius, so a solid solution has the type of its end members.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import NUMBER, ionic_radius
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.sizes import measure_size
from lumiscout.chemistry.lattice.structure_types import (
    N_SPECIES,
    StructureType,
    TypeSite,
    species_of_ion,
    structure_types,
)

TOLERANCE = 0.006
"""The share of a host's atoms that may be missing from its type's sites, or be left over."""
_TINY = 1e-9


@dataclass(frozen=True, eq=False)
class Occupancy:
    """Some hosts on the sites of one type.

    `amounts` has, for each site of the type, how much of each slot's ion sits there, as a share of the
    host's atoms. `misfit` is the share of the atoms that are missing from a site or found none.
    """

    structure_type: StructureType
    species: np.ndarray
    amounts: dict[TypeSite, np.ndarray]
    misfit: np.ndarray

    def _mean(self, kind: str, values: np.ndarray) -> np.ndarray:
        amounts = np.sum([own for site, own in self.amounts.items() if site.kind == kind], axis=0)
        return (amounts * values).sum(axis=1) / np.maximum(amounts.sum(axis=1), _TINY)

    def radius(self, kind: str, coordination: int) -> np.ndarray:
        """Return each host's mean Shannon radius on one kind of site, in Å."""
        return self._mean(kind, _radii(self.structure_type, kind, coordination)[self.species])

    def spread(self, kind: str) -> np.ndarray:
        """Return the standard deviation of the six-fold radii on one kind of site, over their mean."""
        mean = self.radius(kind, 6)
        deviations = _radii(self.structure_type, kind, 6)[self.species] - mean[:, None]
        return np.sqrt(self._mean(kind, deviations**2)) / mean

    def within_limits(self) -> np.ndarray:
        """Return whether each host's ions have sizes with which the type forms."""
        inside = np.ones(len(self.species), dtype=bool)
        for measure, (low, high) in self.structure_type.limits.items():
            with np.errstate(invalid="ignore", divide="ignore"):
                size = measure_size(measure, self)
            inside &= (size >= low - _TINY) & (size <= high + _TINY)
        return inside


@cache
def _radii(structure_type: StructureType, kind: str, coordination: int) -> np.ndarray:
    """By `species_index`, the radius of each ion that a kind of site takes."""
    radii = np.zeros(N_SPECIES)
    for site in structure_type.sites:
        if site.kind == kind:
            for ion in site.ions:
                radii[species_of_ion(ion)] = ionic_radius(*ion, coordination)
    return radii


def with_ammonium_as_rubidium(ions: Ions) -> Ions:
    """Return the hosts with NH4+ as Rb+, which has its size and charge, in the slot of the nitrogen."""
    nitrogen = ions.are("N3-")
    hydrogen = ions.are("H+")
    if not hydrogen.any():
        return ions
    amounts = ions.compositions.amounts
    ammonium = (amounts * nitrogen).sum(axis=1, keepdims=True)
    spare_hydrogen = (amounts * hydrogen).sum(axis=1, keepdims=True) - 4 * ammonium
    has_ammonium = (ammonium > 0) & (spare_hydrogen > -_TINY)
    z = np.where(has_ammonium & nitrogen, NUMBER["Rb"], ions.z)
    charges = np.where(has_ammonium & nitrogen, 1, ions.charges)
    amounts = np.where(has_ammonium & hydrogen, np.maximum(spare_hydrogen, 0), amounts)
    return Ions(Compositions(z, amounts), charges)


def _enter(site: TypeSite, species: np.ndarray, left: np.ndarray, room: np.ndarray) -> np.ndarray:
    """How much of each slot's ions that are `left` enters a site which has so much `room`."""
    order = site.entry_order[species]
    own = order[:, :, None]
    others = order[:, None, :]
    ahead = np.einsum("hab,hb->ha", others < own, left)
    alongside = np.einsum("hab,hb->ha", others == own, left)
    share = np.clip((room[:, None] - ahead) / np.maximum(alongside, _TINY), 0, 1)
    return np.where(np.isnan(order), 0, share * left)


def _formula_units(structure_type: StructureType, ions: Ions) -> np.ndarray:
    """The type's formula units per atom of each host.

    They are counted by the sites that have no vacancies: those of the anions, or else of the cations.
    """
    if all(site.least == site.most for site in structure_type.anion_sites):
        return ions.anions.sum(axis=1) / sum(site.most for site in structure_type.anion_sites)
    full = next(site for site in structure_type.cation_sites if site.least == site.most)
    sharing = [site for site in structure_type.cation_sites if set(site.ions) & set(full.ions)]
    admitted = np.any([~np.isnan(site.entry_order[ions.species]) for site in sharing], axis=0)
    return (ions.fractions * admitted).sum(axis=1) / sum(site.most for site in sharing)


def _deal_out(
    structure_type: StructureType, sites: list[TypeSite], ions: Ions, left: np.ndarray, units: np.ndarray
) -> Occupancy:
    """Fill some sites in their order from the ions that are `left`, for so many formula `units`."""
    amounts = {}
    missing = np.zeros(len(ions))
    for site in sites:
        amounts[site] = _enter(site, ions.species, left, site.most * units)
        left = left - amounts[site]
        missing += np.maximum(site.least * units - amounts[site].sum(axis=1), 0)
    return Occupancy(structure_type, ions.species, amounts, np.maximum(missing, left.sum(axis=1)))


def occupy(structure_type: StructureType, ions: Ions) -> Occupancy:
    """Deal each host's ions out to the sites of a type."""
    units = _formula_units(structure_type, ions)
    return _deal_out(structure_type, list(structure_type.sites), ions, ions.fractions, units)


def occupy_cation_sites(structure_type: StructureType, ions: Ions) -> Occupancy:
    """Deal out the cations alone, for hosts that are known to have the type though they have vacancies."""
    sites = structure_type.cation_sites
    units = ions.cations.sum(axis=1) / sum(site.most for site in sites)
    return _deal_out(structure_type, sites, ions, ions.cations, units)


@cache
def _admitted() -> np.ndarray:
    """Whether any site of a type takes an ion: bits for the types, shape (species, bytes)."""
    admitted = np.zeros((N_SPECIES, len(structure_types())), dtype=bool)
    for column, structure_type in enumerate(structure_types()):
        ions = [species_of_ion(ion) for site in structure_type.sites for ion in site.ions]
        admitted[ions, column] = True
    return np.packbits(admitted, axis=1)


@cache
def _cation_shares() -> tuple[np.ndarray, np.ndarray]:
    """The least and the greatest share of each type's atoms that are cations."""
    lowest = []
    highest = []
    for structure_type in structure_types():
        few_cations = sum(site.least for site in structure_type.cation_sites)
        many_cations = sum(site.most for site in structure_type.cation_sites)
        few_anions = sum(site.least for site in structure_type.anion_sites)
        many_anions = sum(site.most for site in structure_type.anion_sites)
        lowest.append(few_cations / (few_cations + many_anions) - TOLERANCE)
        highest.append(many_cations / (many_cations + few_anions) + TOLERANCE)
    return np.array(lowest), np.array(highest)


def possible_types(ions: Ions) -> Iterator[tuple[StructureType, np.ndarray]]:
    """Yield each type with the rows that have its ratio of cations to anions and no ion foreign to it.

    This quick test spares most hosts the dealing out.
    """
    is_trace = ions.fractions <= TOLERANCE
    bits = np.where(is_trace[:, :, None], np.uint8(255), _admitted()[ions.species])
    possible = np.unpackbits(np.bitwise_and.reduce(bits, axis=1), axis=1, count=len(structure_types())) > 0
    lowest, highest = _cation_shares()
    cation_share = ions.cations.sum(axis=1, keepdims=True)
    possible &= (cation_share >= lowest) & (cation_share <= highest)
    for column in np.flatnonzero(possible.any(axis=0)):
        yield structure_types()[column], np.flatnonzero(possible[:, column])
