"""The atom list of a CIF: which elements each row stands for, where, and how much of them."""

import re
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from lumiscout.chemistry.crystals.cif_text import UNSET, Block, number
from lumiscout.chemistry.crystals.unit_cells import MAX_OCCUPANCY, check_size
from lumiscout.chemistry.elements import NUMBER
from lumiscout.errors import InputError

_LABELS = "_atom_site_label"
_KINDS = "_atom_site_type_symbol"
_MULTIPLICITIES = (
    "_atom_site_wyckoff_symbol",
    "_atom_site_site_symmetry_multiplicity",
    "_atom_site_symmetry_multiplicity",
)
# Names of an atom with its hydrogen. In a label the digit of OH2 numbers the site; in a type it counts.
_NAMED_GROUPS = {"(?i:wat|ow|h2o|d2o)": ("O", 2), "H3O": ("O", 3), "O-?[HhD]": ("O", 1), "NH4": ("N", 4)}
_COUNTED_GROUP = re.compile(r"(?:([BCNOPS])H([2-4]?)|([NO])D([2-4])(?![+-]))(?:1?[+-])?")
_SEVERAL_ELEMENTS = re.compile(r"CN|[BCNPS]O[34]|.*[A-Za-z0-9] *[/,+] *[0-9.]*[A-Z].*|(?:[A-Z][a-z]){2}.*")
_SHARE = re.compile(r"([0-9.]+(?:\([0-9]+\))?) *([A-Z]\w*)")
# Labels such as Os1 and Ho1 are as often O and H at the places s and o.
_DOUBTFUL = ("Os", "Ho", "Np", "Pa", "Po", "Pm")
_BARE_ZERO = re.compile(r"-?\.[0-9].*|[0-9]\.")


@dataclass(frozen=True)
class Atom:
    """One element on one listed position. `multiplicity` is the file's, or 0."""

    label: str
    symbol: str
    occupancy: float
    position: np.ndarray
    hydrogens: int
    multiplicity: int


def _element(name: str, stated: Collection[str], is_type: bool) -> tuple[str, int]:
    """The element behind a label or type symbol, and the hydrogen atoms that the name implies."""
    if is_type and (group := _COUNTED_GROUP.fullmatch(name)):
        return group[1] or group[3], int(group[2] or group[4] or 1)
    for pattern, (symbol, hydrogens) in _NAMED_GROUPS.items():
        if re.match(pattern, name) and (not stated or symbol in stated):
            return symbol, hydrogens
    if not stated and _SEVERAL_ELEMENTS.fullmatch(name) and (is_type or not name.isalnum()):
        raise InputError(f"the atom {name!r} stands for several elements: give each its own row")
    letters = re.match(r"[A-Za-z]{0,2}", name)[0]  # type: ignore[index]
    readings = ["H" if s == "D" else s for s in (letters.title(), letters[:1].upper())]
    readings = [symbol for symbol in readings if symbol in NUMBER]
    if not readings:
        raise InputError(f"the atom {name!r} is no element")
    if letters.istitle() and letters in NUMBER and letters not in _DOUBTFUL:
        return letters, 0
    return next((symbol for symbol in readings if symbol in stated), readings[0]), 0


def _mixture(kind: str) -> list[tuple[str, float]]:
    """The names and shares in a type symbol such as '0.75Ca + 0.25Sr'; any other is its only name."""
    terms = [_SHARE.fullmatch(term.strip()) for term in kind.split("+")]
    if not all(terms):
        return [(kind, 1.0)]
    return [(term[2], number(term[1], f"a share in {kind[:30]!r}")) for term in terms if term]


def _occupancy(text: str, label: str) -> float:
    """A refinement may leave it a little below 0 or above 1."""
    occupancy = 1.0 if text in UNSET else number(text, f"the occupancy of {label}")
    if not 1 - MAX_OCCUPANCY <= occupancy <= MAX_OCCUPANCY:
        raise InputError(f"{label} has the occupancy {occupancy:g}, which is not between 0 and 1")
    return occupancy


def _coordinates(block: Block) -> list[tuple[str, ...]]:
    """Each row's x, y and z. Older ICSD files drop leading zeros, which leaves a lone dot of 0."""
    axes = [block.column(f"_atom_site_fract_{axis}") for axis in "xyz"]
    if len(set(map(len, axes))) > 1:
        raise InputError("the atom list lacks coordinates")
    rows = list(zip(*axes, strict=True))
    values = [value for column in (*axes, block.column("_atom_site_occupancy")) for value in column]
    if "." in values and (any(map(_BARE_ZERO.fullmatch, values)) or any(0 < r.count(".") < 3 for r in rows)):
        return [tuple("0" if value == "." else value for value in row) for row in rows]
    return rows


def listed_atoms(block: Block, stated: Collection[str]) -> list[Atom]:
    """The atoms of a block. The elements of its `stated` formula settle labels such as CO1."""
    check_size(block.length("_atom_site_fract_x"))
    coordinates = _coordinates(block)
    labels = block.column(_LABELS, _KINDS)
    optional = [
        block.column(*tags) or ["?"] * len(coordinates)
        for tags in (
            [_KINDS],
            ["_atom_site_occupancy"],
            ["_atom_site_attached_hydrogens"],
            ["_atom_site_calc_flag"],
            _MULTIPLICITIES,
        )
    ]
    if any(len(column) != len(coordinates) for column in (labels, *optional)):
        raise InputError("the atom list lacks labels or coordinates")
    # Some programs repeat the numbered labels as types.
    has_types = not any(re.fullmatch("[A-Za-z]+1", kind) for kind in optional[0])

    atoms = []
    for xyz, full_label, kind, share, attached, flag, wyckoff in zip(
        coordinates, labels, *optional, strict=True
    ):
        label = full_label[:30]
        if flag == "dum" or (occupancy := _occupancy(share, label)) <= 0:
            continue
        multiplicity = int(re.sub("[^0-9]", "", wyckoff)[:4] or 0)
        for name, part in [(label, 1.0)] if kind in UNSET else _mixture(kind):
            symbol, hydrogens = _element(name[:30], stated, has_types and kind not in UNSET)
            if symbol == "H" and "H" in stated and set(UNSET) & set(xyz):
                continue  # the formula counts it
            position = np.array([number(value, f"a coordinate of {label}") for value in xyz])
            hydrogens = int(attached) if attached in tuple("1234") else hydrogens
            atoms.append(Atom(label, symbol, occupancy * part, position, hydrogens, multiplicity))
    return [atom for atom in atoms if atom.occupancy]
