"""What decides whether ions make a crystal: their proportions, their sizes and charges, and who they are."""

from functools import cache

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import LOWEST_CHARGE, element_property
from lumiscout.chemistry.features import species_fractions, weighted_mean
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.chemistry.states import N_CHARGES, species_mask, species_property
from lumiscout.screening.candidates.substitution import HOST_IONS
from lumiscout.screening.structure_types import LARGE, radius_ratios

_SPECIES = np.flatnonzero(species_mask(HOST_IONS))
_SIZE_CLASSES = ((0, 0.4), (0.4, LARGE), (LARGE, 0.8), (0.8, np.inf), (0, LARGE), (LARGE, np.inf))
"""In `radius_ratios`: tetrahedral, octahedral, eight-fold and larger cations; all small, all large."""
_FORMER_RADIUS = 0.56  # Å: Al3+ and below
_LARGEST = 4
_SMALLEST = 2
"""How many cations from each end are described one by one."""
_MOST_ATOMS = 300


@cache
def _stand_in() -> np.ndarray:
    """For every species, the element of the host ion that is nearest in charge, and then in size."""
    radius = species_property("radius")
    charge = np.arange(len(radius)) % N_CHARGES
    distance = np.abs(radius[:, None] - radius[_SPECIES]) + 10 * np.abs(charge[:, None] - charge[_SPECIES])
    nearest = _SPECIES[distance.argmin(axis=1)]
    nearest[_SPECIES] = _SPECIES
    return nearest // N_CHARGES


def with_host_ions(ions: Ions) -> Ions:
    """The same hosts with a stand-in for any other ion: La for Ce3+, Sr for Eu2+."""
    host, slot = np.nonzero(ions.z)
    z = _stand_in()[ions.species[host, slot]]
    amounts = ions.compositions.amounts[host, slot]
    return balance(Compositions.from_terms(len(ions), host, z, amounts))


def _mean_and_spread(values: np.ndarray, weights: np.ndarray) -> list[np.ndarray]:
    mean = weighted_mean(values, weights)
    variance = weighted_mean((values - mean[:, None]) ** 2, weights)
    return [mean, np.sqrt(variance)]


def _least_share(fractions: np.ndarray) -> np.ndarray:
    """The share of the rarest of each host's cations, or of its anions."""
    return np.where(fractions > 0, fractions, 1).min(axis=1) / fractions.sum(axis=1)


def _per(top: np.ndarray, bottom: np.ndarray, most: float) -> np.ndarray:
    return np.minimum(top.sum(axis=1) / np.maximum(bottom.sum(axis=1), 1e-3), most)


def _proportions(ions: Ions) -> list[np.ndarray]:
    cations = ions.cations
    anions = ions.anions
    hundredths = np.rint(100 * ions.compositions.amounts).astype(int)
    atoms = hundredths.sum(axis=1) / np.maximum(np.gcd.reduce(hundredths, axis=1), 1)  # in lowest terms
    formers = cations * (ions.get("radius") < _FORMER_RADIUS) * (ions.charges >= 3)
    return [
        np.log(atoms.clip(2, _MOST_ATOMS)),
        _per(cations, anions, 4),
        (cations > 0).sum(axis=1),
        (anions > 0).sum(axis=1),
        _least_share(cations),
        _least_share(anions),
        # How far the tetrahedra are linked, and whether there is the oxygen to complete them.
        _per(anions, formers, 8),
        _per(anions * ions.are("O2- N3-"), formers, 8),
        _per(anions * ions.are("O2-"), cations * ions.are("P5+ S6+ Mo6+ W6+"), 6),
    ]


def _sizes_and_charges(ions: Ions) -> list[np.ndarray]:
    radius = ions.get("radius")
    ratio = radius_ratios(ions)
    charge = ions.charges
    electronegativity = element_property("electronegativity")[ions.z]
    cations = ions.cations
    columns = [weighted_mean(charge / np.maximum(radius, 0.1), cations * charge)]
    for weights in (cations, ions.anions):
        for values in (radius, charge, electronegativity):
            columns += _mean_and_spread(values, weights)
    for low, high in _SIZE_CLASSES:
        weights = cations * (ratio >= low) * (ratio < high)
        columns.append(_per(weights, ions.anions, 4))
        columns.append((weights > 0).sum(axis=1))
        columns.append(weighted_mean(electronegativity, weights))
        columns += _mean_and_spread(ratio, weights)
        columns += _mean_and_spread(charge, weights)
    large = weighted_mean(ratio, cations * (ratio >= LARGE))
    small = weighted_mean(ratio, cations * (ratio < LARGE))
    return [*columns, (1 + large) / (1 + small)]  # Goldschmidt's factor, but for √2


def _single_cations(ions: Ions) -> list[np.ndarray]:
    """The largest and the smallest cations, and how near in size two of one charge, or of two, come."""
    is_cation = ions.cations > 0
    ratio = radius_ratios(ions)
    share = ions.cations / ions.anions.sum(axis=1, keepdims=True)
    described = (ratio, ions.charges, share, element_property("electronegativity")[ions.z])
    columns = []
    for sign, count in ((-1, _LARGEST), (1, _SMALLEST)):
        order = np.argsort(np.where(is_cation, sign * ratio, np.inf), axis=1, kind="stable")[:, :count]
        picked = [np.take_along_axis(values * is_cation, order, axis=1) for values in described]
        columns += [np.pad(values, ((0, 0), (0, count - order.shape[1]))) for values in picked]
    first, second = np.triu_indices(ions.z.shape[1], 1)
    size = np.log(np.maximum(ratio, 0.1))
    gap = np.where(is_cation[:, first] & is_cation[:, second], np.abs(size[:, first] - size[:, second]), 1)
    same = ions.charges[:, first] == ions.charges[:, second]
    for pairs in (same, ~same):
        columns.append(np.where(pairs, gap, 1).min(axis=1, initial=1))
    return columns


def forming_features(ions: Ions) -> np.ndarray:
    """For ionic hosts that `with_host_ions` has given. Shape (hosts, features)."""
    fractions = species_fractions(ions, _SPECIES.tolist())
    is_cation = _SPECIES % N_CHARGES + LOWEST_CHARGE > 0
    totals = np.where(is_cation, ions.cations.sum(axis=1)[:, None], ions.anions.sum(axis=1)[:, None])
    columns = [*_proportions(ions), *_sizes_and_charges(ions), *_single_cations(ions)]
    return np.column_stack([*columns, np.sqrt(fractions / totals), fractions > 0]).astype(np.float32)
