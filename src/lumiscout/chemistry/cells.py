"""From a cell's atoms to its checked formula, density and symmetry."""

import math
import re
from typing import Any

import numpy as np
import spglib
from pymatgen.core import Composition, IStructure, Lattice, Structure
from pymatgen.optimization.neighbors import find_points_in_spheres

from lumiscout.chemistry.cif import FULL, Cell, check_size, element_counts, formula_misfit
from lumiscout.chemistry.compositions import MAX_ELEMENTS, Compositions, format_amount
from lumiscout.chemistry.elements import NUMBER, SYMBOLS, element_property, ionic_radius
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.states import usual_charge
from lumiscout.errors import InputError

GRAMS_PER_CM3 = 1.66053907
"""One atomic mass unit per Å³."""
VOLUME_PER_ATOM = (3.0, 250.0)
MIN_THICKNESS, MAX_LENGTH = 0.1, 500.0
_OVERLAP = 0.6  # Å, shorter than any bond
# Å. A relaxed P1 cell gets the Materials Project's tolerance; a file with symmetry keeps its own.
_LOOSE, _TIGHT = 0.1, 0.01
_ANION_ORDER = ("O", "S", "Se", "Te", "N", "F", "Cl", "Br", "I")


def pymatgen_cell(structure: IStructure) -> Cell:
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
    return Cell(Lattice(structure.lattice.matrix), structure.frac_coords.reshape(-1, 3) % 1, occupants)


def poscar_cell(text: str) -> Cell:
    from pymatgen.io.vasp.inputs import BadPoscarWarning, Poscar

    title, *lines = text.splitlines()
    lines = [kept for line in lines if (kept := re.split("[!#]", line)[0].strip())]
    at = next((n for n, line in enumerate(lines[4:6], 4) if re.fullmatch(r"[0-9\s]+", line)), None)
    if at is None:
        raise InputError("it is neither a CIF nor a POSCAR")
    counts = [int(count[:9]) for count in lines[at].split()]
    check_size(sum(counts))
    # VASP 4 kept the elements in the title, if anywhere; VASP 6 writes them as Ba_sv/a1b2c3.
    names = [re.split("[_/]", name)[0] for name in (lines[4] if at == 5 else title).split()[: len(counts)]]
    if len(names) < len(counts) or not NUMBER.keys() >= set(names):
        raise InputError("it does not name its elements: put them on a line above the atom counts")
    # Constraints and velocities are of no use here.
    atoms = lines[at + 1 + "".join(lines[at + 1 : at + 2]).lower().startswith("s") :][: sum(counts) + 1]
    plain = "\n".join(["title", *lines[:4], " ".join(names), lines[at], *atoms])
    try:
        structure = Poscar.from_str(plain).structure
    except (ValueError, IndexError, BadPoscarWarning) as error:
        raise InputError("it is cut short or damaged: its cell, counts and positions disagree") from error
    return pymatgen_cell(structure)


def neighbours(
    lattice: Lattice, points: np.ndarray, centres: np.ndarray, radius: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """All periodic images of Cartesian `points` near `centres`: centre index, point index and vector."""
    matrix = np.array(lattice.matrix, order="C")
    centre, point, image, _ = find_points_in_spheres(
        np.array(points, order="C"), np.array(centres, order="C"), radius, np.ones(3, dtype=np.int64), matrix
    )
    return centre, point, points[point] + image @ matrix - centres[centre]


def charges_of(composition: dict[str, float]) -> dict[str, float]:
    ions = balance(Compositions.from_dicts([composition]))
    return {
        SYMBOLS[z]: charge for z, charge in zip(ions.z[0].tolist(), ions.charges[0].tolist(), strict=True)
    }


def plain_formula(composition: dict[str, float]) -> str:
    """Cations by rising electronegativity, then anions as chemists order them: Y2O2S, BaFCl."""
    charges, electronegativity = charges_of(composition), element_property("electronegativity")

    def place(symbol: str) -> tuple[int, float]:
        if charges[symbol] < 0:
            return 1, _ANION_ORDER.index(symbol) if symbol in _ANION_ORDER else len(_ANION_ORDER)
        return 0, electronegativity[NUMBER[symbol]]

    return "".join(
        symbol + format_amount(composition[symbol]) for symbol in sorted(sorted(composition), key=place)
    )


def _check_geometry(cell: Cell, atoms: float) -> None:
    lattice = cell.lattice
    if not (np.isfinite(lattice.matrix).all() and np.isfinite(cell.positions).all()):
        raise InputError("its cell or positions are not all numbers")
    volume = lattice.volume / atoms
    if not VOLUME_PER_ATOM[0] <= volume <= VOLUME_PER_ATOM[1]:
        raise InputError(f"no crystal has {volume:.3g} Å³ per atom: check the cell (in Å) and the symmetry")
    thickness = 1 / np.linalg.norm(lattice.inv_matrix, axis=0)
    if thickness.min() < MIN_THICKNESS or max(lattice.abc) > MAX_LENGTH:
        raise InputError(f"the cell is flat, or longer than the limit of {MAX_LENGTH:g} Å")
    points = cell.positions @ lattice.matrix
    first, second, vectors = neighbours(lattice, points, points, _OVERLAP)
    filled = np.array([sum(occupants.values()) for occupants in cell.occupants])
    distances = np.linalg.norm(vectors, axis=1)
    clashes = np.flatnonzero(
        ((first != second) | (distances > 1e-6)) & (filled[first] + filled[second] > 1.5)
    )
    for clash in clashes:
        pair = ["/".join(cell.occupants[index]) for index in (first[clash], second[clash])]
        if "H" not in pair:  # X-rays place hydrogen badly
            raise InputError(f"two atoms overlap: {pair[0]} and {pair[1]} are {distances[clash]:.2f} Å apart")


def _reconcile(cell: Cell, counts: dict[str, float]) -> list[str]:
    """Check the atoms against the file's formula, and add the hydrogen that it does not place."""
    stated, notes = cell.stated, []
    hydrogen = 0 if "H" in counts else cell.unplaced_hydrogen
    if stated:
        misfit, units = formula_misfit(stated, counts)
        if misfit > 1:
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
    return notes


def _formula_units(cell: Cell, counts: dict[str, float]) -> int:
    """Formula units per cell. Elements that share a position count as one."""
    groups = {symbol: {symbol} for occupants in cell.occupants for symbol in occupants}
    for occupants in cell.occupants:
        if len(occupants) > 1:
            merged = set().union(*(groups[symbol] for symbol in occupants))
            groups.update(dict.fromkeys(merged, merged))
    totals = {}
    for group in map(frozenset, groups.values()):
        total = sum(counts[symbol] for symbol in group)
        whole = abs(total - round(total)) < 0.002 * total
        totals[group] = round(total) if whole else sum(not group.isdisjoint(o) for o in cell.occupants)
    units = math.gcd(*totals.values())
    # A supercell with one site given to the activator: Sr15EuSi8O32 is Sr1.875Eu0.125SiO4.
    for dopant in {"Eu", "Ce"} & counts.keys():
        own = totals.get(frozenset([dopant]), math.inf)
        for group, total in totals.items():
            if total >= 7 * own and all(
                usual_charge(s) > 0 and ionic_radius(s, usual_charge(s)) > 0.8 for s in group
            ):
                others = (n for other, n in totals.items() if other not in (group, {dopant}))
                units = max(units, math.gcd(total + int(own), *others))
    return units


def _symmetry(cell: Cell) -> tuple[int, np.ndarray]:
    kinds: dict[frozenset[tuple[str, float]], int] = {}
    types = [kinds.setdefault(frozenset(occupants.items()), len(kinds)) for occupants in cell.occupants]
    for tolerance in (_TIGHT,) if cell.has_symmetry else (_LOOSE, _TIGHT):
        try:
            found = spglib.get_symmetry_dataset((cell.lattice.matrix, cell.positions, types), tolerance)  # type: ignore[arg-type]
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
    for occupants in cell.occupants:
        if 1 < (total := sum(occupants.values())) <= FULL:
            occupants.update({symbol: share / total for symbol, share in occupants.items()})
    counts = element_counts(cell)
    if not 0 < len(counts) <= MAX_ELEMENTS:
        raise InputError(f"a host needs 1 to {MAX_ELEMENTS} elements, not {len(counts)}")
    units = _formula_units(cell, counts)
    notes = _reconcile(cell, counts)
    atoms, volume = sum(counts.values()), cell.lattice.volume
    _check_geometry(cell, atoms)
    composition = {symbol: amount for symbol, count in counts.items() if (amount := _tidy(count / units))}
    mass = sum(count * element_property("mass")[NUMBER[symbol]] for symbol, count in counts.items())
    species = {
        key: Composition(dict(key)) for key in {tuple(occupants.items()) for occupants in cell.occupants}
    }
    sites = [species[tuple(occupants.items())] for occupants in cell.occupants]
    space_group, orbits = _symmetry(cell)
    return {
        "formula": plain_formula(composition),
        "density_g_cm3": float(mass * GRAMS_PER_CM3 / volume),
        "volume_per_atom_a3": volume / atoms,
        "space_group": space_group,
        "structure": Structure(
            cell.lattice, sites, cell.positions, labels=cell.labels if cell.has_symmetry else None
        ),
        "composition": composition,
        "orbits": orbits,
        "notes": tuple(notes),
    }
