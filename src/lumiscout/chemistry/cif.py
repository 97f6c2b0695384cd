"""From the text of a CIF to all the atoms in its cell.

pymatgen splits the text and knows the space groups. The atoms are placed here, because its own reader
drops the oxygen of a site labelled OH, takes CO1 in a carbonate for cobalt, and doubles an atom whose
1/3 is written as 0.333.
"""

import math
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from pymatgen.core import Lattice
from pymatgen.io.cif import CifBlock, CifFile

from lumiscout.chemistry.elements import NUMBER
from lumiscout.chemistry.formula import FormulaParser, NotationError, composition
from lumiscout.chemistry.space_groups import listed_operations, named_operations
from lumiscout.errors import InputError

MAX_ATOMS = 5000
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


def _operations(items: dict[str, Any], lattice: Lattice) -> list[np.ndarray]:
    if listed := next((texts for tag in _OPERATION_TAGS if (texts := _column(items, tag))), None):
        return listed_operations(listed, lattice)
    if symbol := next((value for tag in _GROUP_TAGS if (value := _single(items, tag))), None):
        return named_operations(symbol, lattice)
    raise InputError("it gives neither a space group nor symmetry operations")


def _stated_formula(items: dict[str, Any]) -> dict[str, float]:
    for tag in ("_chemical_formula_sum", "_chemical_formula_structural"):
        text = re.sub(r"(?<![0-9])\.(?=[0-9])", "0.", _single(items, tag)[:500])
        text = re.sub(r"[A-Z][a-z]?0(?:\.0*)?(?![0-9.])", "", re.sub(r"D(?![a-z])", "H", text))
        try:
            amounts = composition(FormulaParser(text.replace(" ", "")).parse())
            if stated := {symbol: amount for symbol, amount in amounts.items() if amount > 0}:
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
    first, *others = _operations(items, lattice)
    if not others:
        return _place(items, lattice, stated, first)
    cells = []
    for operations in (first, *others):
        with suppress(InputError):
            cells.append(_place(items, lattice, stated, operations))
    cells = [cell for cell in cells if stated and formula_misfit(stated, element_counts(cell))[0] <= 1]
    if len(cells) != 1:
        raise InputError(
            "its space group has two origins: add :1 or :2 to the symbol, or list the operations"
        )
    return cells[0]


def _place(items: dict[str, Any], lattice: Lattice, stated: dict[str, float], operations: np.ndarray) -> Cell:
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


def formula_misfit(stated: dict[str, float], counts: dict[str, float]) -> tuple[float, float]:
    """How far a cell's atoms are from a formula (above 1 is too far), and how often the cell holds it.

    Refined occupancies stray a little from a nominal formula, so an amount may be off by 0.06 and 5%, but
    never by half an atom. Hydrogen is left out.
    """
    ratios = [counts[symbol] / stated[symbol] for symbol in stated if symbol in counts and symbol != "H"]
    units = float(np.median(ratios)) if ratios else sum(counts.values()) / sum(stated.values()) or 1
    misfits = [
        abs(counts.get(s, 0) / units - stated.get(s, 0)) / min(0.5, 0.06 + 0.05 * stated.get(s, 0))
        for s in (counts.keys() | stated.keys()) - {"H"}
    ]
    return max(misfits, default=0), units
