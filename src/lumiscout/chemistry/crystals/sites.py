"""The cation sites of a crystal that Eu2+ or Ce3+ could take.

An anion is a ligand if it gives the cation a large enough share of its bond valence, which falls as
exp(−(R − r_anion) / 0.37 Å). The descriptors fade a ligand out smoothly around that share, so a measured
and a computed cell of one compound give nearly the same values.
"""

import re
from collections import Counter
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.special import expit

from lumiscout.chemistry.compositions import format_amount
from lumiscout.chemistry.crystals.geometry import neighbours
from lumiscout.chemistry.crystals.ligand_field import REFERENCE_BOND, ligand_field
from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.chemistry.crystals.unit_cells import charges_of
from lumiscout.chemistry.elements import NUMBER, element_property, ionic_radius

MIN_RADIUS = 0.65
"""Å, six-fold. Smaller cations (Al, Ga, Si, Ti, P) build the framework, and are not listed."""
MAX_CHARGE = 4
_FRAMEWORK_RADIUS = 0.39  # down to Si4+
_FRAMEWORK_CHARGE = 6  # up to W6+
MAX_SIZE_MISMATCH = 0.30
MAX_CHARGE_MISMATCH = 1
MIN_SHARE = 0.03
SOFTNESS = 0.37
RELAXATION = 0.6
"""The share of the difference in radius by which ligands move when Ce3+ takes the site."""
_REACH = 7.5
_ACTIVATORS = {"eu2": ("Eu", 2), "ce3": ("Ce", 3)}
_KINDS = ("o", "n", "f", "cl", "br", "i", "s", "other")
_KIND_OF = {"Se": "s", "Te": "s"} | {kind.title(): kind for kind in _KINDS}

COLUMNS = (
    *("site", "occupants", "cation", "charge", "multiplicity", "occupancy", "site_share"),
    *("coordination", "ligands", "bond_min_a", "bond_mean_a", "bond_max_a", "radius_a"),
    *(f"{ion}_{name}" for ion in _ACTIVATORS for name in ("size_mismatch", "charge_mismatch", "suitable")),
)
"""What a chemist reads."""
DESCRIPTORS = (
    *("effective_coordination", "effective_bond_a", "relaxed_bond_a", "distortion", "off_centre"),
    *("ligand_charge", "ligand_electronegativity", "r6_sum", *(f"r6_{kind}" for kind in _KINDS)),
    *("field_rank2", "field_rank4", "d_lowest_rank4", "d_lowest", "d_span"),
    *("second_count", "second_electronegativity", "second_charge", "second_distance_a", "ligand_cations"),
)
"""Smooth numbers for models."""


@dataclass(frozen=True)
class _Atoms:
    """One entry per element on each position of the cell."""

    position: np.ndarray
    symbol: np.ndarray
    occupancy: np.ndarray
    charge: np.ndarray
    radius: np.ndarray
    electronegativity: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "_Atoms":
        return _Atoms(*(values[rows] for values in vars(self).values()))


def _atoms(crystal: Crystal) -> _Atoms:
    charges = charges_of(crystal.composition)
    electronegativity = element_property("electronegativity")
    properties = {}
    for symbol, charge in charges.items():
        radius = max(ionic_radius(symbol, round(charge)), 0.05)
        properties[symbol] = (charge, radius, electronegativity[NUMBER[symbol]])
    rows = []
    for position, occupants in enumerate(crystal.cell.occupants):
        for symbol, share in occupants.items():
            if symbol in properties and share > 0:
                rows.append((position, symbol, float(share), *properties[symbol]))
    columns = zip(*rows, strict=True)
    return _Atoms(*map(np.array, columns))


def _host_ions(own: _Atoms) -> _Atoms:
    """A position's occupants without the activators that are doped onto it."""
    is_activator = (own.symbol == "Eu") | (own.symbol == "Ce")
    is_major = own.occupancy >= 0.25 * own.occupancy.sum()
    return own[~is_activator | is_major]


def _has_room(own: _Atoms, framework: bool) -> bool:
    """Tell whether a position holds cations that are large enough, and low enough in charge, to be listed."""
    least_radius = _FRAMEWORK_RADIUS if framework else MIN_RADIUS
    highest_charge = _FRAMEWORK_CHARGE if framework else MAX_CHARGE
    if own.charge.min() <= 0 or np.average(own.charge, weights=own.occupancy) > highest_charge:
        return False
    return bool(np.average(own.radius, weights=own.occupancy) >= least_radius)


class _DistinctSite(NamedTuple):
    """The first of a set of equivalent positions, their number, and what occupies them."""

    position: int
    multiplicity: int
    occupants: _Atoms


def _distinct_sites(crystal: Crystal, atoms: _Atoms, framework: bool) -> list[_DistinctSite]:
    _, firsts, sizes = np.unique(crystal.orbits, return_index=True, return_counts=True)
    distinct = []
    for first, size in sorted(zip(firsts, sizes, strict=True)):
        occupants = atoms[atoms.position == first]
        if len(occupants.symbol) and _has_room(_host_ions(occupants), framework):
            distinct.append(_DistinctSite(first, int(size), occupants))
    return distinct


def _as_formula(occupants: _Atoms) -> str:
    """Write a position's occupants as Sr0.7Ca0.3, the commonest first."""
    order = np.argsort(-occupants.occupancy, kind="stable")
    return "".join(occupants.symbol[i] + format_amount(round(occupants.occupancy[i], 4)) for i in order)


def _site_names(labels: list[str], cations: list[str]) -> list[str]:
    """The file's own labels serve if each has its main cation and a number, and no two are alike."""
    pairs = zip(labels, cations, strict=True)
    usable = {label for label, cation in pairs if re.fullmatch(cation + r"[A-Z]?[1-9]\w*", label)}
    if len(usable) == len(labels):
        return labels
    seen = Counter[str]()
    names = []
    for cation in cations:
        seen[cation] += 1
        names.append(f"{cation}{seen[cation]}")
    return names


def site_rows(crystal: Crystal, framework: bool = False) -> list[dict[str, Any]]:
    """Give `sites` as plain rows, for callers that join many crystals.

    `framework` adds the small cations, and each site's `shares` by element.
    """
    cell = crystal.cell
    atoms = _atoms(crystal)
    distinct = _distinct_sites(crystal, atoms, framework)
    if not distinct or atoms.charge.min() >= 0:
        return []
    points = cell.points
    centres = points[[site.position for site in distinct]]
    centre, atom, vectors = neighbours(cell.axes, points[atoms.position], centres, _REACH)
    rows = []
    labels = []
    for index, (position, multiplicity, occupants) in enumerate(distinct):
        near = centre == index
        row = _describe(_host_ions(occupants), atoms[atom[near]], vectors[near])
        if row is None:
            continue
        row["occupants"] = _as_formula(occupants)
        row["multiplicity"] = multiplicity
        row["occupancy"] = float(occupants.occupancy.sum())
        if framework:
            row["shares"] = dict(zip(occupants.symbol.tolist(), occupants.occupancy.tolist(), strict=True))
        rows.append(row)
        labels.append(cell.labels[position] if cell.labels and cell.has_symmetry else "")
    total = sum(row["multiplicity"] * row["occupancy"] for row in rows)
    names = _site_names(labels, [row["cation"] for row in rows])
    for row, name in zip(rows, names, strict=True):
        row["site"] = name
        row["site_share"] = row["multiplicity"] * row["occupancy"] / total
    return rows


def sites(crystal: Crystal) -> pd.DataFrame:
    """One row per symmetry-distinct site of a large cation, with `COLUMNS` and `DESCRIPTORS`.

    The table is empty if the crystal has no such site (Al2O3, Si3N4) or no anion.
    """
    return pd.DataFrame(site_rows(crystal), columns=[*COLUMNS, *DESCRIPTORS])


def _describe(own: _Atoms, near: _Atoms, vectors: np.ndarray) -> dict[str, Any] | None:
    lengths = np.linalg.norm(vectors, axis=1)
    # A partly filled position that is too close is empty whenever this one is filled.
    contact = own.radius.min() + near.radius
    possible = (lengths > 0.5) & ((near.occupancy > 0.99) | (lengths > 0.72 * contact))
    anion = possible & (near.charge < 0) & (lengths < contact + 2)
    if not anion.any():
        return None
    valence = np.exp((near.radius - lengths) / SOFTNESS) * anion
    share = valence / (valence @ near.occupancy)
    bonded = share >= min(MIN_SHARE, share.max())
    row = _polyhedron(own, near[bonded], lengths[bonded])

    shell = share > min(MIN_SHARE, share.max()) / 5
    weights = near.occupancy[shell] * expit(5 * np.log(share[shell] / MIN_SHARE))
    row |= _first_shell(own, near[shell], vectors[shell], share[shell], weights)
    cation = possible & (near.charge > 0) & (lengths > 2)
    return row | _second_shell(near[shell], vectors[shell], weights, near[cation], vectors[cation])


def _radius(own: _Atoms, coordination: int) -> float:
    radii = [ionic_radius(s, round(q), coordination) for s, q in zip(own.symbol, own.charge, strict=True)]
    return float(np.average(radii, weights=own.occupancy))


def _polyhedron(own: _Atoms, ligands: _Atoms, lengths: np.ndarray) -> dict[str, Any]:
    coordination = max(round(ligands.occupancy.sum()), 1)
    charge = float(np.average(own.charge, weights=own.occupancy))
    radius = _radius(own, coordination)
    counts = {}
    for symbol in np.unique(ligands.symbol):
        counts[symbol] = ligands.occupancy[ligands.symbol == symbol].sum()
    commonest_first = sorted(counts, key=lambda symbol: -counts[symbol])
    row = {
        "cation": str(own.symbol[own.occupancy.argmax()]),
        "charge": round(charge, 4),
        "coordination": coordination,
        "ligands": "".join(symbol + format_amount(round(counts[symbol], 2)) for symbol in commonest_first),
        "bond_min_a": float(lengths.min()),
        "bond_mean_a": float(np.average(lengths, weights=ligands.occupancy)),
        "bond_max_a": float(lengths.max()),
        "radius_a": radius,
    }
    for ion, (symbol, own_charge) in _ACTIVATORS.items():
        size = ionic_radius(symbol, own_charge, coordination) / radius - 1
        excess = round(own_charge - charge, 4)
        suitable = abs(size) <= MAX_SIZE_MISMATCH and abs(excess) <= MAX_CHARGE_MISMATCH
        row |= {f"{ion}_size_mismatch": size, f"{ion}_charge_mismatch": excess, f"{ion}_suitable": suitable}
    return row


def _first_shell(
    own: _Atoms, ligands: _Atoms, vectors: np.ndarray, share: np.ndarray, weights: np.ndarray
) -> dict[str, float]:
    lengths = np.linalg.norm(vectors, axis=1)
    directions = vectors / lengths[:, None]
    mean = weights / weights.sum()
    # Eight-fold radii for every site, so that nothing jumps with the coordination number.
    relaxed = np.maximum(lengths - RELAXATION * (_radius(own, 8) - ionic_radius("Ce", 3, 8)), 1)
    reach = lengths - ligands.radius
    r6 = weights * (REFERENCE_BOND / relaxed) ** 6
    by_kind = dict.fromkeys((f"r6_{kind}" for kind in _KINDS), 0.0)
    for symbol, value in zip(ligands.symbol.tolist(), r6.tolist(), strict=True):
        by_kind[f"r6_{_KIND_OF.get(symbol, 'other')}"] += value
    return {
        "effective_coordination": 1 / (ligands.occupancy @ share**2),
        "effective_bond_a": mean @ lengths,
        "relaxed_bond_a": mean @ relaxed,
        "distortion": mean @ np.abs(reach - mean @ reach) / (mean @ lengths),
        "off_centre": float(np.linalg.norm((share * ligands.occupancy) @ directions)),
        "ligand_charge": -mean @ ligands.charge,
        "ligand_electronegativity": mean @ ligands.electronegativity,
        "r6_sum": r6.sum(),
        **by_kind,
        **ligand_field(directions, relaxed, weights),
    }


def _second_shell(
    ligands: _Atoms, at: np.ndarray, weights: np.ndarray, cations: _Atoms, vectors: np.ndarray
) -> dict[str, float]:
    """The other cations that the ligands are bonded to."""
    gaps = np.linalg.norm(at[:, None] - vectors[None], axis=2)
    bonds = expit((1.25 - gaps / (ligands.radius[:, None] + cations.radius)) / 0.04)
    links = weights @ bonds * cations.occupancy
    shared = np.minimum(weights @ bonds, 1) * cations.occupancy

    def mean(values: np.ndarray, by: np.ndarray) -> float:
        return float(values @ by / max(by.sum(), 1e-9))

    return {
        "second_count": shared.sum(),
        "second_electronegativity": mean(cations.electronegativity, links * cations.charge),
        "second_charge": mean(cations.charge, links),
        "second_distance_a": mean(np.linalg.norm(vectors, axis=1), shared),
        "ligand_cations": links.sum() / weights.sum(),
    }
