"""From a data block of a CIF to all the atoms in its cell.

The atoms are placed here, because pymatgen's reader drops the oxygen of a site labelled OH, takes CO1 in a
carbonate for cobalt, and doubles an atom whose 1/3 is written as 0.333.
"""

import re
from collections import Counter
from contextlib import suppress

import numpy as np

from lumiscout.chemistry.crystals import space_groups
from lumiscout.chemistry.crystals.cif_atoms import Atom, listed_atoms
from lumiscout.chemistry.crystals.cif_text import Block, number
from lumiscout.chemistry.crystals.geometry import CellAxes, neighbours
from lumiscout.chemistry.crystals.unit_cells import (
    FULL,
    MAX_OCCUPANCY,
    Cell,
    StatedValues,
    check_geometry,
    check_size,
    checked_counts,
    symmetry,
)
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.formula import FormulaParser, composition
from lumiscout.errors import InputError

_SAME_PLACE = 0.06  # Å
_BOND_TO_HYDROGEN = 1.4  # Å, at most
_OPERATION_TAGS = ("_symmetry_equiv_pos_as_xyz", "_space_group_symop_operation_xyz")
_HALL_TAGS = ("_space_group_name_hall", "_symmetry_space_group_name_hall")
_SYMBOL_TAGS = ("_symmetry_space_group_name_h-m", "_space_group_name_h-m_alt", "_space_group_name_h-m_full")
_NUMBER_TAGS = ("_space_group_it_number", "_symmetry_int_tables_number")
_CHOICE_TAG = "_space_group_it_coordinate_system_code"
_FORMULA_TAGS = ("_chemical_formula_sum", "_chemical_formula_structural")
_CELL_TAGS = (
    *("_cell_length_a", "_cell_length_b", "_cell_length_c"),
    *("_cell_angle_alpha", "_cell_angle_beta", "_cell_angle_gamma"),
)


def cif_cell(block: Block) -> Cell:
    """Apply the symmetry of one data block to its atoms."""
    axes = _cell_axes(block)
    claims = _claims(block)
    candidates = [ops for ops in _operations(block, axes) if space_groups.fits(ops, axes)]
    if not candidates:
        raise InputError("its symmetry operations do not fit the cell's lengths and angles")
    atoms = listed_atoms(block, claims.formula)
    if not atoms:
        raise InputError("none of its atoms has an occupancy above 0")
    operations = candidates[0] if len(candidates) == 1 else _origin(atoms, axes, claims, candidates)
    cell = _place(atoms, axes, claims, operations)
    _check_space_group(block, cell, operations)
    return cell


def _cell_axes(block: Block) -> CellAxes:
    for tag in _CELL_TAGS:
        if not block.text(tag):
            raise InputError(f"the cell is incomplete ({tag} is missing)")
    values = [number(block.text(tag), tag) for tag in _CELL_TAGS]
    lengths = values[:3]
    angles = values[3:]
    cosines = np.cos(np.radians(angles))
    unit_volume_squared = 1 - cosines @ cosines + 2 * cosines.prod()
    if min(values) <= 0 or max(angles) >= 180 or unit_volume_squared < 1e-6:
        raise InputError("no cell has these lengths and angles")
    return CellAxes.from_parameters(lengths, angles)


def _formula(text: str) -> dict[str, float]:
    text = re.sub(r"(?<![0-9])\.(?=[0-9])", "0.", text[:500])
    text = re.sub(r"D(?![a-z])", "H", text)
    text = re.sub(r"[A-Z][a-z]?0(?:\.0*)?(?![0-9.])", "", text)  # an element of which there is none
    try:
        amounts = composition(FormulaParser("".join(text.split())).parse())
    except NotationError:
        return {}
    return {symbol: amount for symbol, amount in amounts.items() if amount > 0}


def _claims(block: Block) -> StatedValues:
    def positive(tag: str) -> float:
        with suppress(InputError):
            return max(number(block.text(tag), tag), 0)
        return 0

    formulas = [formula for tag in _FORMULA_TAGS if (formula := _formula(block.text(tag)))]
    return StatedValues(
        formulas, positive("_cell_formula_units_z"), positive("_exptl_crystal_density_diffrn")
    )


def _operations(block: Block, axes: CellAxes) -> list[np.ndarray]:
    """The block's operations, once for each origin that it leaves open."""
    if max(map(block.length, _OPERATION_TAGS)) > space_groups.MAX_OPERATIONS:
        raise InputError(
            f"it lists more than the limit of {space_groups.MAX_OPERATIONS:,} symmetry operations"
        )
    if block.text(*_OPERATION_TAGS):
        return [space_groups.listed_operations(block.column(*_OPERATION_TAGS))]
    if (from_hall := space_groups.hall_operations(block.text(*_HALL_TAGS))) is not None:
        return [from_hall]
    symbol = block.text(*_SYMBOL_TAGS, *_NUMBER_TAGS)
    if not symbol:
        raise InputError("it gives neither a space group nor symmetry operations")
    origins: dict[tuple[str, bool], list[np.ndarray]] = {}
    for setting in space_groups.named_settings(symbol, block.text(_CHOICE_TAG)):
        orientation = (setting.hm, setting.ext == "R")
        origins.setdefault(orientation, []).append(space_groups.operations_of(setting))
    if not origins:
        raise InputError(
            f"its symmetry operations are missing, and the space group {symbol[:30]!r} is unknown"
        )
    return min(origins.values(), key=lambda choices: space_groups.strain(choices[0], axes))


def _origin(
    atoms: list[Atom], axes: CellAxes, claims: StatedValues, candidates: list[np.ndarray]
) -> np.ndarray:
    """The one choice of origin that agrees with the file's formula, Z and multiplicities."""
    possible = []
    errors = []
    for operations in candidates:
        try:
            checked_counts(_place(atoms, axes, claims, operations))
            possible.append(operations)
        except InputError as error:
            errors.append(error)
    if not possible:
        raise InputError(f"neither origin of its space group fits; with the second, {errors[-1]}")
    if len(possible) > 1:
        counted = [atom for atom in atoms if atom.multiplicity]
        possible = [
            operations
            for operations in possible
            if all(len(_orbit(atom.position, operations, axes)) == atom.multiplicity for atom in counted)
        ]
    if len(possible) != 1:
        raise InputError(
            "its space group has two origins: add :1 or :2 to the symbol, or list the operations"
        )
    return possible[0]


def _near(points: np.ndarray, others: np.ndarray, axes: CellAxes) -> np.ndarray:
    """Which pairs of fractional positions are the same place, shape (points, others)."""
    offsets = points[:, None] - others[None]
    offsets = (offsets - np.rint(offsets)) @ axes.matrix
    return np.einsum("ijk,ijk->ij", offsets, offsets) < _SAME_PLACE**2


def _images(position: np.ndarray, operations: np.ndarray) -> np.ndarray:
    return operations[:, :3, :3] @ position + operations[:, :3, 3]


def _snapped(position: np.ndarray, operations: np.ndarray, axes: CellAxes) -> np.ndarray:
    """A position whose coordinates are rounded, moved onto its symmetry element."""
    if len(operations) == 1:
        return position
    images = _images(position, operations)
    own = images[_near(images, position[None], axes)[:, 0]] - position
    return position + (own - np.rint(own)).mean(axis=0) if len(own) else position


def _orbit(position: np.ndarray, operations: np.ndarray, axes: CellAxes) -> np.ndarray:
    if len(operations) == 1:
        return position[None] % 1
    images = _images(_snapped(position, operations, axes), operations)
    # Exact repeats go first, since the comparison of all pairs is slow.
    _, firsts = np.unique(images.round(6) % 1, axis=0, return_index=True)
    images = images[np.sort(firsts)]
    return images[~np.tril(_near(images, images, axes), -1).any(axis=1)] % 1


def _place(atoms: list[Atom], axes: CellAxes, claims: StatedValues, operations: np.ndarray) -> Cell:
    cell = Cell(axes, np.empty((0, 3)), [], [], claims, has_symmetry=len(operations) > 1)
    names: list[str] = []
    hydrogens: list[Counter[str]] = []
    for atom in atoms:
        position = _snapped(atom.position, operations, axes)
        taken = np.flatnonzero(_near(position[None], cell.positions, axes)[0])
        index = taken[0] if len(taken) else len(names)
        if not len(taken):
            orbit = _orbit(atom.position, operations, axes)
            check_size(len(names) + len(orbit))
            cell.positions = np.concatenate([cell.positions, orbit])
            # One object for the whole orbit, so that a later occupant joins all its positions.
            cell.occupants += [{}] * len(orbit)
            hydrogens += [Counter()] * len(orbit)
            names += [atom.label] * len(orbit)
        if _joins(cell.occupants[index], atom, names[index]):
            hydrogens[index]["H"] += atom.hydrogens * atom.occupancy  # type: ignore[assignment]
    cell.labels = names
    cell.unplaced_hydrogen = _unplaced_hydrogen(cell, np.array([own["H"] for own in hydrogens]))
    return cell


def _joins(occupants: dict[str, float], atom: Atom, first_label: str) -> bool:
    """Add an atom to a position, unless it is a symmetry copy of one that is there."""
    total = sum(occupants.values()) + atom.occupancy
    if total > FULL and occupants.get(atom.symbol) == atom.occupancy:
        return False
    if total > MAX_OCCUPANCY:
        raise InputError(
            f"{first_label} and {atom.label} share a position, and their occupancies add up to {total:g}"
        )
    occupants[atom.symbol] = occupants.get(atom.symbol, 0) + atom.occupancy
    return True


def _unplaced_hydrogen(cell: Cell, implied: np.ndarray) -> float:
    """The hydrogen that names such as OH and NH4 imply, less what the file places beside those atoms."""
    placed = np.array([occupants.get("H", 0) for occupants in cell.occupants])
    if implied.any() and placed.any():
        check_geometry(cell)
        points = cell.points
        centre, other, _ = neighbours(cell.axes, points, points, _BOND_TO_HYDROGEN)
        implied = implied - np.bincount(centre, placed[other], len(implied))
    return float(implied.clip(0).sum())


def _is_symmetric(cell: Cell, operations: np.ndarray) -> bool:
    """Whether every operation takes the cell's atoms to their like."""
    if not space_groups.fits(operations, cell.axes):
        return False
    kinds = cell.kinds()
    unseen = np.ones(len(kinds), dtype=bool)
    while unseen.any():
        first = unseen.argmax()
        orbit = _orbit(cell.positions[first], operations, cell.axes)
        matches = _near(orbit, cell.positions, cell.axes) & (kinds == kinds[first])
        if not matches.any(axis=1).all():
            return False
        unseen &= ~matches.any(axis=0)
        unseen[first] = False
    return True


def _check_space_group(block: Block, cell: Cell, operations: np.ndarray) -> None:
    """Refuse a cell that lacks the symmetry which the file's symbol or number states."""
    symbol = block.text(*_SYMBOL_TAGS)
    digits = block.text(*_NUMBER_TAGS)
    stated = {}
    for name in (symbol, digits):
        for setting in space_groups.named_settings(name):
            stated[name] = setting.number
    if symbol in stated and cell.has_symmetry and block.text(*_OPERATION_TAGS):
        stated = {symbol: stated[symbol]}  # a symbol and a list that agree outvote the number
    applied = space_groups.group_number(operations, cell.axes) if cell.has_symmetry else 1
    for name, group in stated.items():
        if group == 1 or space_groups.same_group(group, applied):
            continue
        if any(_is_symmetric(cell, space_groups.operations_of(s)) for s in space_groups.settings_of(group)):
            continue
        found = 0
        with suppress(InputError):
            check_geometry(cell)
            found = symmetry(cell)[0]
        if not space_groups.same_group(group, found):
            raise InputError(
                f"it states the space group {name[:30]}, which its atoms and {len(operations)} symmetry "
                "operation(s) do not give: list all the operations, or correct the space group"
            )
