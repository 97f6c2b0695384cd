"""The declared structure types as arrays, so that many hosts can be tried on many types at once."""

from collections import defaultdict
from dataclasses import dataclass
from functools import cache

import numpy as np

from lumiscout.chemistry.elements import ionic_radius
from lumiscout.chemistry.lattice.structure_types import (
    N_SPECIES,
    StructureType,
    TypeSite,
    species_of_ion,
    structure_types,
)


@dataclass(frozen=True, eq=False)
class TypeTable:
    """The first axis of each array is the entry of `structure_types`. Sites are padded with empty ones."""

    names: np.ndarray
    from_formula: np.ndarray
    least: np.ndarray
    most: np.ndarray
    """Ions per formula unit, by type and site."""
    ligands: np.ndarray
    kinds: np.ndarray
    """By type and site, the letter of its label."""
    entry_order: np.ndarray
    """By type, site and species: a number that is lower for an ion that enters sooner, and 0 if it cannot."""
    admitted: np.ndarray
    """By species, one bit for each type: whether any of its sites takes that ion."""
    counted: np.ndarray
    """By type and species: the ions by which formula units are counted, as their sites have no vacancies."""
    count: np.ndarray
    """How many of those a formula unit has."""
    limits: dict[str, np.ndarray]
    """By measure of size, each type's lower and upper limit, or NaN."""


def _full_sites(structure_type: StructureType) -> list[TypeSite]:
    """The anions' sites or, if those may have vacancies, a full site and those that share its cations."""
    if all(site.least == site.most for site in structure_type.anion_sites):
        return structure_type.anion_sites
    full = next(site for site in structure_type.cation_sites if site.least == site.most)
    return [site for site in structure_type.cation_sites if set(site.ions) & set(full.ions)]


def _entry_order(site: TypeSite) -> dict[int, int]:
    """By species, its radius in pm; ions that mix all have that of the first of them."""
    order = {}
    for ion in site.ions:
        leader = site.mixed_ions[0] if ion in site.mixed_ions else ion
        order[species_of_ion(ion)] = max(round(100 * ionic_radius(*leader)), 1)
    return order


@cache
def type_table() -> TypeTable:
    """Return the table of all declared types."""
    types = structure_types()
    shape = len(types), max(len(entry.sites) for entry in types)
    least = np.zeros(shape)
    most = np.zeros(shape)
    ligands = np.zeros(shape, dtype=np.intp)
    kinds = np.full(shape, "")
    entry_order = np.zeros((*shape, N_SPECIES), dtype=np.uint8)
    counted = np.zeros((len(types), N_SPECIES), dtype=bool)
    count = np.zeros(len(types))
    limits = defaultdict[str, np.ndarray](lambda: np.full((len(types), 2), np.nan))
    for row, entry in enumerate(types):
        full_sites = _full_sites(entry)
        for column, site in enumerate(entry.sites):
            least[row, column] = site.least
            most[row, column] = site.most
            ligands[row, column] = site.ligands
            kinds[row, column] = site.label[0]
            order = _entry_order(site)
            entry_order[row, column, list(order)] = list(order.values())
            if site in full_sites:
                counted[row, list(order)] = True
                count[row] += site.most
        for measure, ends in entry.limits.items():
            limits[measure][row] = ends
    return TypeTable(
        names=np.array([entry.name for entry in types], dtype=object),
        from_formula=np.array([entry.from_formula for entry in types]),
        least=least,
        most=most,
        ligands=ligands,
        kinds=kinds,
        entry_order=entry_order,
        admitted=np.packbits(entry_order.any(axis=1).T, axis=1),
        counted=counted,
        count=count,
        limits=dict(limits),
    )
