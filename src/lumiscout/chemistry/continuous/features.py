"""Quantities with a mechanism behind them, from the ions alone, and the inputs of the network."""

from functools import cache

import numpy as np

from lumiscout.chemistry.continuous.tables import (
    CHARGE,
    ELEMENT,
    ion_property,
    normalised,
    onset,
    size_and_charge_classes,
    standard_properties,
    without_4f,
)
from lumiscout.chemistry.descriptors import anion_shares, by_kind, kind_tables, site_fit
from lumiscout.chemistry.features import weighted_mean
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.states import species_property

_FEW = 0.02  # of the atoms: the weight of the usual value in a mean over ions that may be absent
_TRACE = 0.03  # of the cations or anions
_ANY_SITE = 0.002  # the fit of a cation that does not suit at all
_LEAST_SPREAD_A = 0.05
_LARGE_FROM_A = 0.7
_LARGE_RANGE_A = 0.2
_FULL_BAND = 0.2  # the share of the charge from which a cation's empty band counts in full


@cache
def _cation_kinds() -> np.ndarray:
    return without_4f(kind_tables()["cation"])


def _mean_or(usual: float, values: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """A weighted mean over each host's slots, which goes smoothly to `usual` as the weights vanish."""
    return (np.einsum("hs,hs->h", values, weights) + _FEW * usual) / (weights.sum(axis=1) + _FEW)


def descriptors(ions: Ions) -> dict[str, np.ndarray]:
    """Four blocks of like features, each of shape (hosts, features)."""
    species = ions.species
    charges = ions.charges
    cations = ions.cations
    anions = ions.anions
    chi = ion_property("electronegativity")[species]
    radius = ions.get("radius")
    n_anions = np.maximum(anions.sum(axis=1), 1e-12)
    equivalents = normalised(cations * charges)
    network = cations * kind_tables()["network"][species]
    modifiers = cations - network
    large = cations * np.clip((radius - _LARGE_FROM_A) / _LARGE_RANGE_A, 0, 1)

    shares = anion_shares(ions)
    bound = (cations * kind_tables()["binds"][species]).sum(axis=1) / n_anions
    free = np.clip(np.cumsum(shares, axis=1) - bound[:, None], 0, shares)
    free_oxide = free[:, :2].sum(axis=1)  # with nitride
    chi_cation = weighted_mean(chi, equivalents)
    chi_anion = weighted_mean(chi, anions)
    softness = weighted_mean(ion_property("polarizability")[species], anions)
    anion_charge = -weighted_mean(charges, anions)
    acceptors = onset(equivalents, _FULL_BAND) * ion_property("acceptor")[species]

    anion_mixing = 1 - (shares**2).sum(axis=1)
    # A free anion has only large cations as neighbours, so more of them surround the activator.
    ligands = normalised(shares + 3 * free)
    # Dorenbos's 1/χ² term of the anion's polarizability, and Duffy's optical basicity.
    polarizability = np.sqrt(softness * anion_charge) / np.maximum(chi_cation, 0.5) ** 2
    basicity = weighted_mean(1 / (1.36 * np.maximum(chi - 0.26, 0.1)), equivalents)
    field_strength = weighted_mean(charges / (radius + 1.4) ** 2, equivalents)

    blocks = {
        "framework": [
            np.log(large.sum(axis=1) / n_anions + 0.05),  # large cations per anion
            network.sum(axis=1) / n_anions,  # the degree of condensation
            np.minimum(bound, 3),  # the share of the anions that the network can bind
            free_oxide / (free_oxide + 0.15),
            cations.sum(axis=1) / n_anions,
            _mean_or(0.8, radius, modifiers),
            _mean_or(2, charges, modifiers),
        ],
        "cations": [by_kind(equivalents, species, _cation_kinds())],
        "anions": [
            ligands,
            chi_anion,
            anion_charge,
            weighted_mean(radius, anions),
            np.log(np.maximum(softness, 1)),
            anion_mixing,
        ],
        "bonding": [
            chi_cation,
            polarizability,
            basicity,
            chi_anion - chi_cation,
            np.log1p(field_strength),
            _mean_or(3.5, charges, network),
            _mean_or(0.5, radius, network),
            (acceptors * ion_property("d0")[species]).sum(axis=1),
            (acceptors * ion_property("d10")[species]).sum(axis=1),
        ],
    }
    return {name: np.column_stack(columns) for name, columns in blocks.items()}


def site_shares(ions: Ions, symbol: str, charge: int) -> np.ndarray:
    """The share of a guest ion that each slot takes, by size, charge and abundance. A trace takes none."""
    shares = normalised(ions.cations)
    return normalised((site_fit(ions, symbol, charge) + _ANY_SITE) * shares * onset(shares, 2 * _TRACE))


def site_descriptors(ions: Ions, symbol: str, charge: int) -> np.ndarray:
    """Of the cations that a guest replaces: their fit, radius and charge, and the spread of their radii."""
    shares = site_shares(ions, symbol, charge)
    radius = ions.get("radius")
    mean = weighted_mean(radius, shares)
    spread = np.sqrt(weighted_mean((radius - mean[:, None]) ** 2, shares) + _LEAST_SPREAD_A**2)
    fit = weighted_mean(np.sqrt(site_fit(ions, symbol, charge)), shares)
    return np.column_stack([fit, mean, weighted_mean(ions.charges, shares), spread])


@cache
def _elements() -> np.ndarray:
    """For each species, a column for its element as a cation or as an anion."""
    ordinary = species_property("radius") > 0
    kinds = np.where(ordinary, ELEMENT * np.sign(CHARGE), 0)
    table = without_4f(kinds[:, None] == np.unique(kinds[ordinary]))
    return table[:, table[ordinary].any(axis=0)]


@cache
def _moments() -> np.ndarray:
    return np.hstack([standard_properties(), standard_properties() ** 2])


def network_inputs(
    ions: Ions, described: dict[str, np.ndarray], precision: type[np.floating] = np.float64
) -> np.ndarray:
    """Return the `descriptors`, the pattern of sizes and charges, the ions' statistics, and the elements."""
    species, column = np.unique(ions.species, return_inverse=True)

    def pooled(weights: np.ndarray, table: np.ndarray) -> np.ndarray:
        """Sum a table by species over each host's slots, with these weights."""
        by_species = np.zeros((len(ions), len(species)), precision)
        np.put_along_axis(by_species, column, weights, axis=1)
        return by_species @ table[species].astype(precision)

    cations = normalised(ions.cations)
    anions = normalised(ions.anions)
    cations_per_anion = ions.cations / np.maximum(ions.anions.sum(axis=1, keepdims=True), 1e-12)
    parts = list(described.values())
    parts.append(np.log(pooled(cations_per_anion, size_and_charge_classes()) + 0.1))
    for weights in (cations, anions):
        mean, mean_square = np.hsplit(pooled(weights, _moments()), 2)
        parts += [mean, np.sqrt(mean_square - mean**2 + 0.1)]
    parts.append(pooled(normalised(ions.cations * ions.charges), standard_properties()))
    shares = cations + anions
    # Like a square root, which lets a minor element count, but flat at 0.
    parts.append(pooled(shares**2 / (shares + _TRACE) ** 1.5, _elements()))
    return np.hstack(parts, dtype=precision)


@cache
def cation_inputs() -> np.ndarray:
    """What the network reads of the cation whose site it describes, by species."""
    return np.hstack([standard_properties(), 2 * size_and_charge_classes()]).astype(np.float32)
