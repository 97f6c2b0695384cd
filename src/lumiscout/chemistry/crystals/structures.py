"""Crystal structures from CIF and POSCAR files, folders of them and pymatgen objects.

The readers load only when a structure is read, so `is_structure` costs a formula nothing.
"""

from __future__ import annotations

import os
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePath
from typing import TYPE_CHECKING, Any

import numpy as np

from lumiscout.errors import InputError
from lumiscout.io.files import Upload, decode, read_bytes, source_name

if TYPE_CHECKING:
    from lumiscout.chemistry.crystals.unit_cells import Cell

MAX_FILE_MB = 20
MAX_FILES = 200_000
_PLAIN_FORMULA = re.compile(r"(?!.*CAR)(?:[A-Z][a-z]?+[0-9.()]*+)++")
_STRUCTURE_FILE = re.compile(
    r"(?i).*\.(?:cif|vasp)|(?:.*[._ -])?(?:POSCAR|CONTCAR)(?:[._ 0-9-].*)?", re.DOTALL
)


@dataclass(frozen=True, eq=False)
class Crystal:
    """A checked crystal structure.

    `formula` and `composition` are per formula unit, and include dopants and any hydrogen that the file
    counts but does not place. `orbits` gives, for each position of `cell`, the first one equivalent to it.
    """

    name: str
    formula: str
    density_g_cm3: float
    volume_per_atom_a3: float
    space_group: int
    cell: Cell = field(repr=False)
    composition: dict[str, float] = field(repr=False)
    orbits: np.ndarray = field(repr=False)
    notes: tuple[str, ...] = ()


def _is_pymatgen(source: object) -> bool:
    return any(kind.__name__ == "IStructure" for kind in type(source).__mro__)


def _is_structure_file(name: str) -> bool:
    return _STRUCTURE_FILE.fullmatch(PurePath(name).name) is not None


def is_structure(source: object) -> bool:
    """Whether an input stands for structures, and not for a formula.

    Text does if it has a structure file's name (.cif, .vasp, POSCAR, CONTCAR), or names a folder. A folder
    that is named like a formula needs a slash (./YAG or YAG/), so that it never changes a formula's result.
    """
    if not isinstance(source, str):
        return isinstance(source, os.PathLike | Upload | Crystal) or _is_pymatgen(source)
    if _PLAIN_FORMULA.fullmatch(source):
        return False
    if source[-4:].lower() in (".cif", "vasp") or "car" in source.lower():
        return _is_structure_file(source) or os.path.isdir(source)
    if source[:1].isupper() and "/" not in source and os.sep not in source and "_" not in source:
        return not re.fullmatch(r"(?:[A-Z][a-z]?|[^A-Za-z]|[xyz])*", source) and os.path.isdir(source)
    return os.path.isdir(source)


def structure_name(source: Any) -> str:
    """What to call a source in the results."""
    if isinstance(source, Crystal):
        return source.name
    return f"structure {source.formula.replace(' ', '')}" if _is_pymatgen(source) else source_name(source)


def structure_sources(source: Any) -> list[Any]:
    """The structure files in and below a folder, sorted; anything else is its own only source."""
    if not isinstance(source, str | os.PathLike) or not os.path.isdir(source):
        return [source]
    found: list[tuple[str, str]] = []
    for folder, subfolders, names in os.walk(Path(source)):
        subfolders[:] = [name for name in subfolders if not name.startswith(".")]
        found += [(folder, name) for name in names if _STRUCTURE_FILE.fullmatch(name) and name[0] != "."]
        if len(found) > MAX_FILES:
            raise InputError(f"{source} holds more than the limit of {MAX_FILES:,} structure files")
    if not found:
        raise InputError(f"the folder {source} holds no CIF or POSCAR files")
    return sorted(Path(folder, name) for folder, name in found)


def read_crystals(source: Any) -> Iterator[tuple[str, Crystal | InputError]]:
    """Every structure in a file, folder or object, by name. One that fails gives its error instead."""
    try:
        sources = structure_sources(source)
    except InputError as error:
        yield structure_name(source), error
        return
    for item in sources:
        yield from _read(item)


def read_crystal(source: Any) -> Crystal:
    """The one structure in a path, `Upload` or pymatgen object. Raises `InputError` with the cause."""
    (_, first), *others = _read(source)
    if others:
        raise InputError(f"{structure_name(source)} holds {len(others) + 1} structures: give one")
    if isinstance(first, InputError):
        raise first
    return first


def crystal_of(name: str, cell: Cell) -> Crystal:
    """Check a cell and find its formula, density and symmetry. Raises `InputError` with the cause."""
    from lumiscout.chemistry.crystals.unit_cells import describe

    with warnings.catch_warnings(action="ignore"):
        return Crystal(name, **describe(cell))


def _read(source: Any) -> list[tuple[str, Crystal | InputError]]:
    from lumiscout.chemistry.crystals import cif, cif_text, poscar, unit_cells

    name = structure_name(source)
    if isinstance(source, Crystal):
        return [(name, source)]
    if _is_pymatgen(source):
        return [_attempt(name, unit_cells.pymatgen_cell, source)]
    try:
        text = decode(read_bytes(source, MAX_FILE_MB)).replace("\r\n", "\n").replace("\r", "\n")
    except InputError as error:
        return [(name, error)]
    try:
        if not text.strip():
            raise InputError("the file is empty")
        if not name.lower().endswith(".cif") and not re.search(r"(?im)^[ \t]*_cell[._]length_a", text):
            return [_attempt(name, poscar.poscar_cell, text)]
        blocks = cif_text.read_cif(text)
    except InputError as error:
        return [(name, InputError(f"{name}: {error}"))]
    if len(blocks) == 1:
        return [_attempt(name, cif.cif_cell, blocks[0])]
    return [_attempt(f"{name}#{block.name}", cif.cif_cell, block) for block in blocks]


def _attempt(name: str, reader: Any, content: Any) -> tuple[str, Crystal | InputError]:
    try:
        with warnings.catch_warnings(action="ignore"):
            return name, crystal_of(name, reader(content))
    except InputError as error:
        return name, InputError(f"{name}: {error}")
