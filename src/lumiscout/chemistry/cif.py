"""From the text of a CIF to all the atoms in its cell.

pymatgen splits the text and knows the space groups. The atoms are placed here, because its own reader
drops the oxygen of a site labelled OH, takes CO1 in a carbonate for cobalt, and doubles an atom whose
1/3 is written as 0.333.
"""

import math
import re
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pymatgen.core import Lattice
from pymatgen.io.cif import CifBlock, CifFile, CifParser

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.formula import FormulaParser, NotationError, composition
from lumiscout.errors import InputError

MAX_ATOMS = 5000
MAX_OPERATIONS = 1536
FULL = 1.03
"""The largest occupancy that is still a rounded 1."""
_SAME_PLACE = 0.06  # Å
_ISOTOPES = {"D": "H", "T": "H"}
_WITH_HYDROGEN = re.compile(r"(?P<water>(?i:wat|ow|h2o))|O-?[Hh]")
_OPERATION_TAGS = ("_symmetry_equiv_pos_as_xyz", "_space_group_symop_operation_xyz")
_GROUP_TAGS = (
    "_symmetry_space_group_name_h-m",
    "_space_group_name_h-m_alt",
    "_space_group_it_number",
    "_symmetry_int_tables_number",
)


@dataclass
class Cell:
    """What a file says: positions with their occupants, and its own formula if it has one."""

    lattice: Lattice
    positions: np.ndarray
    occupants: list[dict[str, float]]
    labels: list[str] | None = None
    stated: dict[str, float] = field(default_factory=dict)
    unplaced_hydrogen: float = 0
    """Hydrogen atoms per cell that labels such as OH and Wat imply."""
    has_symmetry: bool = False


def check_size(atoms: int) -> None:
    if atoms > MAX_ATOMS:
        raise InputError(f"the cell has more than the limit of {MAX_ATOMS:,} atoms: give a smaller cell")


def read_cif(text: str) -> list[tuple[str, dict[str, Any]]]:
    """The name and items of each data block that lists atoms. Tags are in lower case."""
    text = re.sub(r"(?im)^[ \t]*(data_|loop_)", lambda match: match[1].lower(), text)
    text = "\n".join(line for line in text.splitlines() if line.strip())
    if not re.search(r"(?m)^data_", text):
        raise InputError("it is no CIF: no line begins with data_")
    try:
        blocks = [block for part in re.split(r"(?m)^(?=data_)", text) for block in _blocks(part)]
    except (ValueError, ZeroDivisionError) as error:
        raise InputError("a loop_ lacks some of its values: the file is cut short or damaged") from error
    found = [
        (block.header, {tag.lower().replace(".", "_"): value for tag, value in block.data.items()})
        for block in blocks
    ]
    found = [(name, items) for name, items in found if items.get("_atom_site_fract_x")]
    if not found:
        raise InputError("it lists no atoms (_atom_site_fract_x is missing)")
    return found


def _blocks(text: str) -> list[CifBlock]:
    return list(CifFile.from_str(text).data.values())


def _number(text: str, what: str) -> float:
    try:
        value = float(str(text).partition("(")[0])
    except ValueError:
        value = math.nan
    if not math.isfinite(value):
        raise InputError(f"{what} is {str(text)[:30]!r}, which is no number")
    return value


def _column(items: dict[str, Any], tag: str) -> list[str]:
    values = items.get(tag, [])
    return [values] if isinstance(values, str) else values


def _single(items: dict[str, Any], tag: str) -> str:
    """An item's text; empty if it is absent or marked as unknown."""
    value = "".join(_column(items, tag)[:1]).strip()
    return "" if value in ("?", ".") else value


def _lattice(items: dict[str, Any]) -> Lattice:
    tags = [f"_cell_length_{axis}" for axis in "abc"] + [
        f"_cell_angle_{a}" for a in ("alpha", "beta", "gamma")
    ]
    for tag in tags:
        if not _single(items, tag):
            raise InputError(f"the cell is incomplete ({tag} is missing)")
    values = [_number(_single(items, tag), tag) for tag in tags]
    cosines = np.cos(np.radians(values[3:]))
    if min(values) <= 0 or max(values[3:]) >= 180 or 1 - cosines @ cosines + 2 * cosines.prod() < 1e-6:
        raise InputError("no cell has these lengths and angles")
    return Lattice.from_parameters(*values)


def _operations(items: dict[str, Any], lattice: Lattice) -> np.ndarray:
    """Affine matrices, shape (operations, 4, 4)."""
    listed = {tag: _column(items, tag) for tag in _OPERATION_TAGS if _column(items, tag)}
    if any(len(operations) > MAX_OPERATIONS for operations in listed.values()):
        raise InputError(f"it lists more than the limit of {MAX_OPERATIONS:,} symmetry operations")
    symbol = next((value for tag in _GROUP_TAGS if (value := _single(items, tag))), "")
    if not listed and not symbol:
        raise InputError("it gives neither a space group nor symmetry operations")
    if not listed:
        if symbol.startswith("R") and ":" not in symbol and abs(lattice.gamma - 120) > 0.01:
            symbol = symbol.removesuffix("R").strip() + " :R"
        listed = {"_space_group_IT_number" if symbol.isdigit() else "_symmetry_space_group_name_H-M": symbol}  # type: ignore[dict-item]
    parser = CifParser.from_str("")
    operations = np.array([op.affine_matrix for op in parser.get_symops(CifBlock(listed, [], ""))])
    if any("Defaulting to P1" in warning for warning in parser.warnings):
        raise InputError(f"its symmetry operations are missing or damaged (space group {symbol[:30]!r})")
    rotations = operations[:, :3, :3]
    metric = lattice.metric_tensor
    if np.abs(rotations.transpose(0, 2, 1) @ metric @ rotations - metric).max() > 0.02 * metric.max():
        raise InputError("its symmetry operations do not fit the cell's lengths and angles")
    return operations


def _stated_formula(items: dict[str, Any]) -> dict[str, float]:
    for tag in ("_chemical_formula_sum", "_chemical_formula_structural"):
        text = re.sub(r"(?<![0-9])\.(?=[0-9])", "0.", _single(items, tag)[:500])
        text = re.sub(r"[A-Z][a-z]?0(?:\.0*)?(?![0-9.])", "", re.sub(r"D(?![a-z])", "H", text))
        try:
            if stated := composition(FormulaParser(text.replace(" ", "")).parse()):
                return stated
        except NotationError:
            continue
    return {}


def _element(name: str, stated: dict[str, float]) -> tuple[str, int]:
    """The element behind a label or type symbol, and the hydrogen atoms that the label implies."""
    if (match := _WITH_HYDROGEN.match(name)) and (not stated or "O" in stated):
        return "O", 2 if match["water"] else 1
    letters = re.match(r"[A-Za-z]{0,2}", name)[0]  # type: ignore[index]
    readings = [
        _ISOTOPES.get(s, s) for s in (letters.title(), letters[:1].upper()) if s in NUMBER or s == "D"
    ]
    if not readings:
        raise InputError(f"the atom {name[:30]!r} is no element")
    if letters.istitle() and letters in NUMBER and letters not in ("Os", "Ho", "Np", "Pa", "Po", "Pm"):
        return letters, 0
    return next((symbol for symbol in readings if symbol in stated), readings[0]), 0


def _near(points: np.ndarray, others: np.ndarray, lattice: Lattice) -> np.ndarray:
    """Which pairs of fractional positions are the same place, shape (points, others)."""
    offsets = points[:, None] - others[None]
    offsets = (offsets - np.rint(offsets)) @ lattice.matrix
    return np.einsum("ijk,ijk->ij", offsets, offsets) < _SAME_PLACE**2


def _orbit(position: np.ndarray, operations: np.ndarray, lattice: Lattice) -> np.ndarray:
    if len(operations) == 1:
        return position[None] % 1
    images = operations[:, :3, :3] @ position + operations[:, :3, 3]
    own = images[_near(images, position[None], lattice)[:, 0]] - position
    if len(own):  # move a rounded coordinate onto its symmetry element
        position = position + (own - np.rint(own)).mean(axis=0)
        images = operations[:, :3, :3] @ position + operations[:, :3, 3]
    return images[~np.tril(_near(images, images, lattice), -1).any(axis=1)] % 1


def cif_cell(items: dict[str, Any]) -> Cell:
    """Apply the symmetry of one data block to its atoms."""
    lattice, stated = _lattice(items), _stated_formula(items)
    operations = _operations(items, lattice)
    axes = [_column(items, f"_atom_site_fract_{axis}") for axis in "xyz"]
    count = len(axes[0])
    check_size(count)
    labels = _column(items, "_atom_site_label") or _column(items, "_atom_site_type_symbol")
    kinds = _column(items, "_atom_site_type_symbol") or labels
    shares = _column(items, "_atom_site_occupancy") or ["1"] * count
    attached = _column(items, "_atom_site_attached_hydrogens") or ["0"] * count
    flags = _column(items, "_atom_site_calc_flag") or ["d"] * count
    if any(len(column) != count for column in (*axes, labels, kinds, shares, attached, flags)):
        raise InputError("the atom list lacks labels or coordinates")

    cell = Cell(lattice, np.empty((0, 3)), [], [], stated, has_symmetry=len(operations) > 1)
    names: list[str] = []
    for label, kind, share, hydrogens, flag, *xyz in zip(
        labels, kinds, shares, attached, flags, *axes, strict=True
    ):
        occupancy = 1.0 if share in ("?", ".") else _number(share, f"the occupancy of {label[:30]}")
        if flag == "dum" or occupancy == 0:
            continue
        if not 0 < occupancy <= FULL:
            raise InputError(f"{label[:30]} has the occupancy {occupancy:g}, which is not between 0 and 1")
        symbol, implied = _element(label if kind in ("?", ".") else kind, stated)
        if symbol == "H" and {"?", "."} & set(xyz):
            continue
        position = np.array([_number(value, f"a coordinate of {label[:30]}") for value in xyz])
        orbit = _orbit(position, operations, lattice)
        implied = int(hydrogens) if hydrogens in tuple("1234") else implied
        cell.unplaced_hydrogen += implied * occupancy * len(orbit)
        taken = np.flatnonzero(_near(orbit[:1], cell.positions, lattice)[0])
        if len(taken):
            _share(cell.occupants[taken[0]], symbol, occupancy, f"{names[taken[0]]} and {label[:30]}")
            continue
        check_size(len(names) + len(orbit))
        cell.positions = np.concatenate([cell.positions, orbit])
        cell.occupants += [{symbol: occupancy}] * len(orbit)  # one dict, so that a later occupant joins all
        names += [label[:30]] * len(orbit)
    cell.labels = names
    return cell


def _share(occupants: dict[str, float], symbol: str, occupancy: float, pair: str) -> None:
    """Add an atom to a position that is already listed."""
    total = sum(occupants.values()) + occupancy
    if total <= FULL:
        occupants[symbol] = occupants.get(symbol, 0) + occupancy
    elif occupants.get(symbol) != occupancy:  # else the file lists a symmetry copy
        raise InputError(f"{pair} share a position, and their occupancies add up to {total:g}")


def element_counts(cell: Cell) -> dict[str, float]:
    counts: Counter[str] = Counter()
    for occupants in cell.occupants:
        counts.update(occupants)
    return dict(counts)
