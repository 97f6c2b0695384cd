"""From a cell's atoms to its checked formula, density and symmetry."""

import math
from collections import Counter
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np
import spglib

from lumiscout.chemistry.compositions import MAX_ELEMENTS, Compositions, format_amount
from lumiscout.chemistry.crystals.geometry import CellAxes, neighbours
from lumiscout.chemistry.elements import NUMBER, SYMBOLS, element_property, ionic_radius
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.states import usual_charge
from lumiscout.errors import InputError

if TYPE_CHECKING:
    from pymatgen.core import IStructure

GRAMS_PER_CM3 = 1.66053907
"""One atomic mass unit per Å³."""
MAX_ATOMS = 5000
FULL = 1.03
"""The largest occupancy that is still a rounded 1."""
MAX_OCCUPANCY = 1.15
"""The largest that a refinement may give a full position."""
VOLUME_PER_ATOM = (3.0, 250.0)
MIN_THICKNESS = 0.1
MAX_LENGTH = 500.0
_OVERLAP = 0.6  # Å, shorter than any bond
# Å. A relaxed P1 cell gets the Materials Project's tolerance; a file with symmetry keeps its own.
_LOOSE = 0.1
_TIGHT = 0.01
_Z_TOLERANCE = 0.1
_DENSITY_TOLERANCE = 0.05
_MIN_FILLED = 0.8
_ANION_ORDER = ("O", "S", "Se", "Te", "N", "F", "Cl", "Br", "I")


@dataclass(frozen=True)
class StatedValues:
    """What a file states about its cell: its formulas, best first, and its Z and density, or 0."""

    formulas: list[dict[str, float]] = field(default_factory=list)
    z: float = 0
    density: float = 0

    @property
    def formula(self) -> dict[str, float]:
        return self.formulas[0] if self.formulas else {}


@dataclass
class Cell:
    """A unit cell as a file gives it: fractional positions, each with the shares of the elements on it."""

    axes: CellAxes
    positions: np.ndarray
    occupants: list[dict[str, float]]
    labels: list[str] | None = None
    claims: StatedValues = field(default_factory=StatedValues)
    unplaced_hydrogen: float = 0
    """Hydrogen atoms per cell that names such as OH and Wat imply."""
    has_symmetry: bool = False

    @property
    def points(self) -> np.ndarray:
        """The Cartesian positions, in Å."""
        return self.positions @ self.axes.matrix

    def kinds(self) -> np.ndarray:
        """For each position, a number that those with the same occupants share."""
        numbers: dict[frozenset[tuple[str, float]], int] = {}
        return np.array([numbers.setdefault(frozenset(own.items()), len(numbers)) for own in self.occupants])

    def counts(self) -> dict[str, float]:
        counts: Counter[str] = Counter()
        for occupants in self.occupants:
            counts.update(occupants)
        return dict(counts)

    def density(self, counts: dict[str, float]) -> float:
        mass = sum(count * element_property("mass")[NUMBER[symbol]] for symbol, count in counts.items())
        return float(mass * GRAMS_PER_CM3 / self.axes.volume)


def check_size(atoms: int) -> None:
    if atoms > MAX_ATOMS:
        raise InputError(f"the cell has more than the limit of {MAX_ATOMS:,} atoms: give a smaller cell")


def pymatgen_cell(structure: "IStructure") -> Cell:
    """Copy a user's pymatgen structure. pymatgen itself is never imported."""
    check_size(len(structure))
    occupants = []
    for site in structure:
        shares: dict[str, float] = {}
        for species, share in site.species.items():
            symbol = "H" if species.symbol in ("D", "T") else species.symbol
            if symbol not in NUMBER:
                raise InputError(f"the atom {symbol!r} is no element")
            shares[symbol] = shares.get(symbol, 0) + share
        occupants.append(shares)
    axes = CellAxes(np.array(structure.lattice.matrix))
    return Cell(axes, structure.frac_coords.reshape(-1, 3) % 1, occupants)


def charges_of(composition: dict[str, float]) -> dict[str, float]:
    ions = balance(Compositions.from_dicts([composition]))
    return {
        SYMBOLS[z]: charge for z, charge in zip(ions.z[0].tolist(), ions.charges[0].tolist(), strict=True)
    }


def plain_formula(composition: dict[str, float]) -> str:
    """Cations by rising electronegativity, then anions as chemists order them: Y2O2S, BaFCl."""
    charges = charges_of(composition)
    electronegativity = element_property("electronegativity")

    def place(symbol: str) -> tuple[int, float]:
        if charges[symbol] < 0:
            return 1, _ANION_ORDER.index(symbol) if symbol in _ANION_ORDER else len(_ANION_ORDER)
        return 0, electronegativity[NUMBER[symbol]]

    symbols = sorted(sorted(composition), key=place)
    return "".join(symbol + format_amount(composition[symbol]) for symbol in symbols)


def check_geometry(cell: Cell, atoms: float = 0) -> None:
    """Refuse what is no crystal. `atoms` is their number, where that is not the number of positions."""
    axes = cell.axes
    if not (np.isfinite(axes.matrix).all() and np.isfinite(cell.positions).all()):
        raise InputError("its cell or positions are not all numbers")
    volume = axes.volume / (atoms or len(cell.occupants))
    if not VOLUME_PER_ATOM[0] <= volume <= VOLUME_PER_ATOM[1]:
        raise InputError(f"no crystal has {volume:.3g} Å³ per atom: check the cell (in Å) and the symmetry")
    if axes.thicknesses.min() < MIN_THICKNESS or axes.lengths.max() > MAX_LENGTH:
        raise InputError(f"the cell is flat, or longer than the limit of {MAX_LENGTH:g} Å")
    points = cell.points
    first, second, vectors = neighbours(axes, points, points, _OVERLAP)
    filled = np.array([sum(occupants.values()) for occupants in cell.occupants])
    distances = np.linalg.norm(vectors, axis=1)
    is_other_atom = (first != second) | (distances > 1e-6)
    both_filled = filled[first] + filled[second] > 1.5
    for clash in np.flatnonzero(is_other_atom & both_filled):
        pair = ["/".join(cell.occupants[index]) for index in (first[clash], second[clash])]
        if "H" not in pair:  # X-rays place hydrogen badly
            raise InputError(f"two atoms overlap: {pair[0]} and {pair[1]} are {distances[clash]:.2f} Å apart")


def _misfit(stated: dict[str, float], counts: dict[str, float]) -> tuple[float, float]:
    """How far a cell's atoms are from a formula (above 1 is too far), and how often the cell holds it.

    Refined occupancies stray a little from a nominal formula, so an amount may be off by 0.06 and 5%, but
    never by half an atom. Hydrogen is left out.
    """
    ratios = [counts[symbol] / stated[symbol] for symbol in stated if symbol in counts and symbol != "H"]
    by_total = sum(counts.values()) / sum(stated.values()) or 1
    units = float(np.median(ratios)) if ratios else by_total
    worst = 0.0
    for symbol in (counts.keys() | stated.keys()) - {"H"}:
        nominal = stated.get(symbol, 0)
        allowed = min(0.5, 0.06 + 0.05 * nominal)
        worst = max(worst, abs(counts.get(symbol, 0) / units - nominal) / allowed)
    return worst, units


def _cap_occupancies(cell: Cell) -> list[str]:
    """Take a position that was refined to more than full as full."""
    notes = []
    for occupants in cell.occupants:
        total = sum(occupants.values())
        if total > FULL:
            notes.append(f"the occupancy of {'/'.join(occupants)}, {total:g}, is taken as 1")
        if total > 1:
            occupants.update({symbol: share / total for symbol, share in occupants.items()})
    return list(dict.fromkeys(notes))


def _check_z(cell: Cell, counts: dict[str, float]) -> list[str]:
    """Programs differ in the formula that Z counts, so it may be any of the file's, or the smallest."""
    claims = cell.claims
    if not claims.z:
        return []
    smallest = _formula_units(cell, cell.counts())
    units = [_misfit(formula, counts)[1] for formula in claims.formulas] + [smallest]
    filled = sum(cell.counts().values()) / len(cell.occupants)  # a nominal formula ignores vacancies
    least = max(filled, _MIN_FILLED) - _Z_TOLERANCE
    if any(least <= count / claims.z <= 1 + _Z_TOLERANCE for count in units):
        return []
    if not claims.formulas and (cell.has_symmetry or claims.z < smallest):
        return []  # it counts some other unit
    cause = f"it states Z = {claims.z:g}, but its atoms and symmetry give {units[0]:.3g} formula unit(s)"
    if abs(claims.density / cell.density(counts) - 1) > _DENSITY_TOLERANCE:
        raise InputError(f"{cause}: correct Z, the formula or the space group")
    return [f"{cause}, as its density does"]


def checked_counts(cell: Cell) -> tuple[dict[str, float], list[str]]:
    """The atoms per cell, with the hydrogen that is not placed, checked against the file's formula and Z."""
    refined = cell.counts()
    notes = _cap_occupancies(cell)
    counts = cell.counts()
    if not 0 < len(counts) <= MAX_ELEMENTS:
        raise InputError(f"a host needs 1 to {MAX_ELEMENTS} elements, not {len(counts)}")
    hydrogen = cell.unplaced_hydrogen
    if stated := cell.claims.formula:
        misfit, units = _misfit(stated, counts)
        if min(misfit, _misfit(stated, refined)[0]) > 1:
            listed = {symbol: round(count / units, 3) or 0.001 for symbol, count in counts.items()}
            raise InputError(
                f"its formula is {plain_formula(stated)}, but its atoms give {plain_formula(listed)}"
            )
        if misfit > 0.2:
            notes.append(f"the atoms differ slightly from the file's formula, {plain_formula(stated)}")
        if "H" in stated:
            hydrogen = stated["H"] * units - counts.get("H", 0)
    if hydrogen > 0.01 * max(counts.get("H", 0), 1):
        counts["H"] = counts.get("H", 0) + hydrogen
        notes.append("the file does not place all its hydrogen, which still counts in the formula")
    return counts, notes + _check_z(cell, counts)


def _totals_by_site_group(cell: Cell, counts: dict[str, float]) -> dict[frozenset[str], int]:
    """Count the atoms of each group of elements that share positions. With vacancies, count places."""
    groups = {symbol: {symbol} for occupants in cell.occupants for symbol in occupants}
    for occupants in cell.occupants:
        if len(occupants) > 1:
            merged = set().union(*(groups[symbol] for symbol in occupants))
            groups.update(dict.fromkeys(merged, merged))
    totals = {}
    for group in map(frozenset, groups.values()):
        total = sum(counts[symbol] for symbol in group)
        if abs(total - round(total)) < 0.002 * total:
            totals[group] = round(total)
        else:
            totals[group] = sum(not group.isdisjoint(occupants) for occupants in cell.occupants)
    return totals


def _is_large_cation(symbol: str) -> bool:
    charge = usual_charge(symbol)
    return charge > 0 and ionic_radius(symbol, charge) > 0.8


def _formula_units(cell: Cell, counts: dict[str, float]) -> int:
    """Formula units per cell. Elements that share a position count as one."""
    totals = _totals_by_site_group(cell, counts)
    units = math.gcd(*totals.values())
    # A supercell with one site given to the activator: Sr15EuSi8O32 is Sr1.875Eu0.125SiO4.
    for dopant in {"Eu", "Ce"} & counts.keys():
        own = totals.get(frozenset([dopant]), math.inf)
        for group, total in totals.items():
            if total >= 7 * own and all(map(_is_large_cation, group)):
                others = [count for other, count in totals.items() if other not in (group, {dopant})]
                units = max(units, math.gcd(total + int(own), *others))
    return units


def symmetry(cell: Cell) -> tuple[int, np.ndarray]:
    """The space group's number and, for each position, the first one equivalent to it."""
    types = cell.kinds()
    for tolerance in (_TIGHT,) if cell.has_symmetry else (_LOOSE, _TIGHT):
        try:
            found = spglib.get_symmetry_dataset((cell.axes.matrix, cell.positions, types), tolerance)  # type: ignore[arg-type]
        except spglib.SpglibError:
            continue
        if found is not None:
            return found.number, found.crystallographic_orbits
    raise InputError("its symmetry cannot be found: some atoms are too close together")


def _tidy(amount: float) -> float:
    """An amount without the noise of occupancies such as 0.333."""
    return float(round(amount)) if abs(amount - round(amount)) < 0.0015 * amount else round(amount, 4)


def describe(cell: Cell) -> dict[str, Any]:
    """The fields of a `Crystal`, but for its name."""
    counts, notes = checked_counts(cell)
    units = _formula_units(cell, cell.counts())
    atoms = sum(counts.values())
    check_geometry(cell, atoms)
    composition = {symbol: amount for symbol, count in counts.items() if (amount := _tidy(count / units))}
    space_group, orbits = symmetry(cell)
    return {
        "formula": plain_formula(composition),
        "density_g_cm3": cell.density(counts),
        "volume_per_atom_a3": cell.axes.volume / atoms,
        "space_group": space_group,
        "cell": cell,
        "composition": composition,
        "orbits": orbits,
        "notes": tuple(notes),
    }
