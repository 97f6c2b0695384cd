"""The ionic descriptors of format 1."""

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.descriptors import (
    ANION_KINDS,
    CATION_KINDS,
    anion_shares,
    by_kind,
    kind_tables,
    site_fit,
)
from lumiscout.chemistry.elements import NUMBER, SYMBOLS, element_mask, element_property
from lumiscout.chemistry.features import weighted_mean
from lumiscout.chemistry.ions import Ions

_GUESTS = {"eu": ("Eu", 2), "ce": ("Ce", 3)}
_SPECTATOR_4F = {"La": "Ce Pr Nd Pm Sm", "Y": "Eu Gd Tb Dy Ho", "Lu": "Er Tm Yb"}


def without_4f(ions: Ions) -> Ions:
    """The same hosts with each open-shell lanthanide replaced by a closed-shell ion of its size and charge.

    4f electrons take no part in the bands, but they spoil computed gaps.
    """
    stand_in = np.arange(len(SYMBOLS))
    for symbol, group in _SPECTATOR_4F.items():
        stand_in[element_mask(group)] = NUMBER[symbol]
    replaced = stand_in[ions.z] != ions.z
    if not replaced.any():
        return ions
    charges = np.where(replaced, np.rint(ions.charges), ions.charges)
    z = np.select(
        [replaced & (charges == 2), replaced & (charges == 4)], [NUMBER["Sr"], NUMBER["Hf"]], stand_in[ions.z]
    )
    amounts = ions.compositions.amounts.copy()
    for slot in range(z.shape[1] - 1):  # the stand-in may be there already
        twins = (z[:, slot + 1 :] == z[:, slot, None]) & (z[:, slot, None] > 0)
        amounts[:, slot] += (amounts[:, slot + 1 :] * twins).sum(axis=1)
        for array in (z, amounts, charges):
            array[:, slot + 1 :][twins] = 0
    return Ions(Compositions(z, amounts), charges)


def descriptors(ions: Ions) -> dict[str, np.ndarray]:
    """The features by name, each of shape (hosts,)."""
    tables = kind_tables()
    species = ions.species
    charges = ions.charges
    cations = ions.cations
    anions = ions.anions
    chi = element_property("electronegativity")[ions.z]
    radius = ions.get("radius")
    n_anions = np.maximum(anions.sum(axis=1), 1e-12)
    equivalents = cations * charges
    equivalents = equivalents / np.maximum(equivalents.sum(axis=1, keepdims=True), 1e-12)
    network = cations * tables["network"][species]
    modifiers = cations - network
    large = cations * (radius > 0.8)

    shares = anion_shares(ions)
    bound = (cations * tables["binds"][species]).sum(axis=1) / n_anions
    free = np.clip(np.cumsum(shares, axis=1) - bound[:, None], 0, shares)
    # A free anion has only large cations as neighbours, so it is over-represented around the activator.
    ligands = shares + 3 * free
    ligands /= np.maximum(ligands.sum(axis=1, keepdims=True), 1e-12)
    kinds = by_kind(equivalents, species, tables["cation"])
    chi_cation = weighted_mean(chi, equivalents)
    chi_anion = weighted_mean(chi, anions)
    softness = weighted_mean(element_property("polarizability")[ions.z], anions)
    anion_charge = -weighted_mean(charges, anions)
    acceptor = ions.get("acceptor_ev") / np.maximum(charges, 1)

    result = {
        **{f"ligand_{kind}": ligands[:, index] for index, kind in enumerate(ANION_KINDS)},
        **{f"cation_{kind}": kinds[:, index] for index, kind in enumerate(CATION_KINDS)},
        "anion_chi": chi_anion,
        "anion_chi_min": np.where(anions > 0, chi, 4).min(axis=1),
        "anion_charge": anion_charge,
        "anion_radius": weighted_mean(radius, anions),
        "anion_softness": np.log(np.maximum(softness, 1)),
        "anion_mixing": 1 - (shares**2).sum(axis=1),
        "cation_chi": chi_cation,
        "cation_chi_max": np.where(cations > 0, chi, 0).max(axis=1),
        # Dorenbos's 1/χ² term of the anion's polarizability, and Duffy's optical basicity.
        "polarizability": np.sqrt(softness * anion_charge) / np.maximum(chi_cation, 0.5) ** 2,
        "basicity": weighted_mean(1 / (1.36 * np.maximum(chi - 0.26, 0.1)), equivalents),
        "ionicity": chi_anion - chi_cation,
        "field_strength": np.log1p(weighted_mean(charges / (radius + 1.4) ** 2, equivalents)),
        "condensation": network.sum(axis=1) / n_anions,
        "bound": np.minimum(bound, 3),
        "free_anions": free.sum(axis=1),
        "free_oxide": np.sqrt(free[:, :2].sum(axis=1)),
        "network_charge": weighted_mean(charges, network),
        "network_radius": weighted_mean(radius, network),
        "cations_per_anion": cations.sum(axis=1) / n_anions,
        "large_per_anion": np.sqrt(large.sum(axis=1) / n_anions),
        "modifier_radius": weighted_mean(radius, modifiers),
        "modifier_charge": weighted_mean(charges, modifiers),
        "largest_radius": np.where(cations > 0, radius, 0).max(axis=1),
        "acceptor_d0": (acceptor * ions.get("d0")).max(axis=1),
        "acceptor_d10": (acceptor * ions.get("d10")).max(axis=1),
    }
    for name, guest in _GUESTS.items():
        fit = site_fit(ions, *guest)
        weights = fit * np.sqrt(cations)
        weights /= np.maximum(weights.max(axis=1, keepdims=True), 1e-300)
        site_radius = weighted_mean(radius, weights)
        result |= {
            f"{name}_site_fit": np.sqrt(fit.max(axis=1)),
            f"{name}_site_radius": site_radius,
            f"{name}_site_charge": weighted_mean(charges, weights),
            f"{name}_site_spread": np.sqrt(weighted_mean((radius - site_radius[:, None]) ** 2, weights)),
        }
    return result
