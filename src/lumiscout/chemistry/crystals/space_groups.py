"""Symmetry operations as affine matrices, shape (operations, 4, 4): as listed, or from a space group.

gemmi holds the table of settings. Its look-up by name is not used: it picks an origin silently, and knows
neither full symbols nor the ICSD's suffixes.
"""

import re
from collections import defaultdict
from contextlib import suppress
from functools import cache, lru_cache

import gemmi
import numpy as np
import spglib

from lumiscout.chemistry.crystals.geometry import CellAxes
from lumiscout.errors import InputError

MAX_OPERATIONS = 1536
_MAX_STRAIN = 0.02
_OPERATION = re.compile(r"[-+*/.0-9xyz]{1,40}(?:,[-+*/.0-9xyz]{1,40}){2}")
_TERM = re.compile(r"([-+]?)([0-9.]*)(?:/([0-9.]+))?\*?([xyz]?)(?:/([0-9.]+))?")
_MONOCLINIC = range(3, 16)
_FIRST_CUBIC = 195
# How databases write a setting's choice of origin or axes after its symbol.
_CHOICE_SPELLINGS = {
    "1": ("1", "s", "o1", "origin1", "originchoice1"),
    "2": ("2", "z", "o2", "origin2", "originchoice2"),
    "H": ("h", "hex", "hexagonal", "hexagonalaxes"),
    "R": ("r", "rs", "rhombohedral", "rhombohedralaxes"),
}
_GLIDE_E = (39, 41, 64, 67, 68)
_MIRROR_IMAGES = {78: 76, 95: 91, 96: 92, 145: 144, 153: 151, 154: 152}
_MIRROR_IMAGES |= {170: 169, 172: 171, 179: 178, 181: 180, 213: 212}


def _row(coordinate: str) -> np.ndarray:
    """Read one coordinate of an operation, such as -x+y+1/3, as its factors of x, y, z and 1.

    gemmi's parser is not used, because it refuses a shift that is no multiple of 1/24.
    """
    row = np.zeros(4)
    for written in re.findall(r"[-+]*[^-+]+", coordinate):
        term = _TERM.fullmatch(written.removeprefix("+"))
        if term is None or not (term[2] or term[4]):
            raise ValueError(written)
        sign, numerator, denominator, axis, divisor = term.groups()
        factor = float(sign + (numerator or "1")) / float(denominator or 1) / float(divisor or 1)
        row["xyz".index(axis) if axis else 3] += factor
    return row


@lru_cache(maxsize=4096)
def _matrix(text: str) -> np.ndarray:
    plain = "".join(text.lower().split())
    matrix = np.diag([0.0, 0.0, 0.0, 1.0])
    if _OPERATION.fullmatch(plain):
        with suppress(ValueError, ZeroDivisionError):
            matrix[:3] = [_row(coordinate) for coordinate in plain.split(",")]
    if not np.isclose(abs(np.linalg.det(matrix)), 1):
        raise InputError(f"{text[:40]!r} is no symmetry operation")
    return matrix


def listed_operations(texts: list[str]) -> np.ndarray:
    return np.array([_matrix(text) for text in dict.fromkeys(texts)])


def hall_operations(symbol: str) -> np.ndarray | None:
    try:
        return _matrices(gemmi.symops_from_hall(symbol[:60]))
    except (RuntimeError, ValueError):
        return None


def _matrices(group: gemmi.GroupOps) -> np.ndarray:
    return np.array([operation.float_seitz() for operation in group])


def operations_of(setting: gemmi.SpaceGroup) -> np.ndarray:
    return _matrices(setting.operations())


def strain(operations: np.ndarray, axes: CellAxes) -> float:
    """How far the operations are from keeping all lengths in the cell."""
    rotations = operations[:, :3, :3]
    metric = axes.metric
    turned = rotations.transpose(0, 2, 1) @ metric @ rotations
    return round(np.abs(turned - metric).max() / metric.max(), 6)


def fits(operations: np.ndarray, axes: CellAxes) -> bool:
    return strain(operations, axes) <= _MAX_STRAIN


def _plain(symbol: str) -> str:
    return re.sub(r"[\s_(){}:,]", "", symbol[:80]).lower()


def _names(setting: gemmi.SpaceGroup) -> set[str]:
    """The short symbols of a setting, without its choice of origin or axes."""
    name = _plain(setting.hm)
    names = {name}
    if setting.number in _MONOCLINIC:
        names.add("".join(part for part in setting.hm.lower().split() if part != "1"))
    if setting.number >= _FIRST_CUBIC:
        names.add(name.replace("-3", "3"))
    if setting.number in _GLIDE_E:  # the plane that is parallel to the centred face
        parts = setting.hm.lower().split()
        parts[1 + "abc".index(parts[0])] = "e"
        names.add("".join(parts))
    return names


@cache
def _settings_by_name() -> dict[str, list[gemmi.SpaceGroup]]:
    table = defaultdict(list)
    for setting in gemmi.spacegroup_table():
        # The ICSD marks any unusual setting with S.
        suffixes = ("", *_CHOICE_SPELLINGS.get(setting.ext, ("s", "z")))
        names = _names(setting)
        if setting.hm == gemmi.find_spacegroup_by_number(setting.number).hm:
            names.add(f"{setting.number}=")
        for name in names:
            for suffix in suffixes:
                table[name + suffix].append(setting)
    return table


def _shortened(symbol: str) -> str:
    """The short form of a full symbol: pnma for p21/n21/m21/a, fm-3m for f4/m-32/m."""
    if symbol.count("/") == 1 and "3" not in symbol:
        return symbol
    return re.sub(r"(?<!4)21?/|4[12]?/(?=.-?3)", "", symbol)


def named_settings(symbol: str, choice: str = "") -> list[gemmi.SpaceGroup]:
    """The settings that a Hermann–Mauguin symbol or a number may stand for; none if it is unknown.

    `choice` is the file's code for the origin or the axes, for a symbol that leaves them open.
    """
    name = re.sub(r"\((?:#|No\.?) *[0-9]+\)", "", symbol[:80])  # a number after the symbol
    name = re.sub(r"^([0-9]+?)(?:\s*:\s*|$)", r"\1=", name)  # "=" keeps 22:1 apart from 221
    table = _settings_by_name()
    name = _plain(name)
    settings = table.get(name) or table.get(_shortened(name), [])
    return [setting for setting in settings if setting.ext == choice.upper()] or settings


def settings_of(number: int) -> list[gemmi.SpaceGroup]:
    return [setting for setting in gemmi.spacegroup_table() if setting.number == number]


def group_number(operations: np.ndarray, axes: CellAxes) -> int:
    """The space group that operations form, in whatever setting; 0 if they form none."""
    rotations = np.rint(operations[:, :3, :3]).astype("intc")
    translations = operations[:, :3, 3] % 1
    try:
        found = spglib.get_spacegroup_type_from_symmetry(rotations, translations, axes.matrix, 1e-2)
    except spglib.SpglibError:
        return 0
    return found.number if found else 0


def same_group(one: int, other: int) -> bool:
    """Mirror images count as the same: files often name one hand and list the other."""
    return _MIRROR_IMAGES.get(one, one) == _MIRROR_IMAGES.get(other, other)
