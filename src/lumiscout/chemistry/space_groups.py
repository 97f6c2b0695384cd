"""Symmetry operations as affine matrices, shape (operations, 4, 4): as listed, or from a space group."""

import re
from functools import lru_cache
from typing import Any

import numpy as np
from pymatgen.core import Lattice, SymmOp
from pymatgen.symmetry.groups import SpaceGroup

from lumiscout.errors import InputError

MAX_OPERATIONS = 1536
_MAX_STRAIN = 0.02
_OPERATION = re.compile(r"[-+*/.0-9xyz]{1,40}(?:,[-+*/.0-9xyz]{1,40}){2}")


@lru_cache(maxsize=4096)
def _matrix(text: str) -> np.ndarray:
    plain = "".join(text.lower().split())
    try:
        matrix = SymmOp.from_xyz_str(plain).affine_matrix if _OPERATION.fullmatch(plain) else np.zeros((4, 4))
    except (ValueError, ZeroDivisionError):
        matrix = np.zeros((4, 4))
    if not np.isclose(abs(np.linalg.det(matrix)), 1):
        raise InputError(f"{text[:40]!r} is no symmetry operation")
    return matrix


def _strain(operations: np.ndarray, lattice: Lattice) -> float:
    """How far the operations are from keeping all lengths in the cell."""
    rotations, metric = operations[:, :3, :3], lattice.metric_tensor
    return round(np.abs(rotations.transpose(0, 2, 1) @ metric @ rotations - metric).max() / metric.max(), 6)


def _fitting(candidates: list[np.ndarray], lattice: Lattice) -> list[np.ndarray]:
    fitting = [operations for operations in candidates if _strain(operations, lattice) <= _MAX_STRAIN]
    if not fitting:
        raise InputError("its symmetry operations do not fit the cell's lengths and angles")
    return fitting


def listed_operations(texts: list[str], lattice: Lattice) -> list[np.ndarray]:
    if len(texts) > MAX_OPERATIONS:
        raise InputError(f"it lists more than the limit of {MAX_OPERATIONS:,} symmetry operations")
    return _fitting([np.array([_matrix(text) for text in texts])], lattice)


def _is_called(setting: dict[str, Any], symbol: str) -> bool:
    name, _, choice = setting["universal_h_m"].partition(":")
    names = [name]
    if 3 <= setting["number"] <= 15:
        names.append(re.sub(r"^(.)(?:1(.+)1|11(.+))$", r"\1\2\3", name))
    if setting["number"] >= 195:
        names.append(name.replace("-3", "3"))
    # Before 1992, the glide e was written as a, b or c.
    pattern = "|".join(re.escape(own).replace("e", "[abce]") for own in names)
    return re.fullmatch(f"(?:{pattern})(?::?{choice})?", symbol, re.IGNORECASE) is not None


def named_operations(symbol: str, lattice: Lattice) -> list[np.ndarray]:
    """The operations of a Hermann–Mauguin symbol or a number, once for each origin that it leaves open."""
    settings = [setting for setting in SpaceGroup.SYMM_OPS if "(" not in setting["universal_h_m"]]
    plain = re.sub(r"[\s_()]", "", symbol)
    plain = next((s["hermann_mauguin"] for s in settings if str(s["number"]) == plain), plain)
    by_name: dict[str, list[np.ndarray]] = {}
    for setting in settings:
        if _is_called(setting, plain):
            operations = np.array([_matrix(text) for text in setting["symops"]])
            by_name.setdefault(setting["hermann_mauguin"], []).append(operations)
    if not by_name:
        raise InputError(
            f"its symmetry operations are missing, and the space group {symbol[:30]!r} is unknown"
        )
    return _fitting(min(by_name.values(), key=lambda origins: _strain(origins[0], lattice)), lattice)
