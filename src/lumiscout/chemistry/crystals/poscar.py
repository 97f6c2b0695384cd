"""VASP's POSCAR and CONTCAR files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

import numpy as np
from pymatgen.core import Lattice

from lumiscout.chemistry.crystals.unit_cells import MAX_ATOMS, Cell, check_size
from lumiscout.chemistry.elements import NUMBER
from lumiscout.errors import InputError

_MAX_HEADER_LINES = 20
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*+|\.[0-9]+)(?:[eEdD][-+]?[0-9]+)?")
_DAMAGED = "it is cut short or damaged: its cell, counts and positions disagree"


@dataclass(frozen=True)
class _Line:
    """A line's words up to any comment, those of them that it begins with as numbers, and its comment."""

    index: int
    words: list[str]
    numbers: list[float]
    comment: list[str]

    def is_counts(self) -> bool:
        return all(word.isascii() and word.isdigit() for word in self.words)


def _lines(text: str) -> Iterator[_Line]:
    """The lines that hold more than a comment."""
    index = end = 0
    for line in re.finditer(r"(?m)^[^\S\n]*+([^\s!#][^!#\n]{0,999})[!#]*(.{0,99})", text):
        index = index + text.count("\n", end, line.start())
        end = line.end()
        words = line[1].replace("−", "-").split()
        numbers = [float(re.sub("[dD]", "e", word)) for word in takewhile(_NUMBER.fullmatch, words)]
        yield _Line(index, words, numbers, line[2].split())


def _symbols(names: list[str]) -> list[str]:
    """The elements of names such as Ba, Ba1, Ba2+ and Ba_sv/a1b2c3; none if one of them is no element."""
    matches = [re.fullmatch(r"([A-Z][a-z]?)[0-9.+-]*(?:[_/].*)?", name) for name in names]
    symbols = [match[1] if match else "" for match in matches]
    return symbols if NUMBER.keys() >= set(symbols) else []


def _elements(title: str, names: list[str], counts: list[int], labels: list[str]) -> list[str]:
    """Each atom's element. Without a line of names (VASP 4), they follow the positions or are the title."""
    if not names and (own := _symbols(labels)):
        return own
    symbols = _symbols((names or title.split())[: len(counts)])
    if len(symbols) < len(counts):
        raise InputError("it does not name its elements: put them on a line above the atom counts")
    if len(_symbols(names)) > len(counts):
        raise InputError(f"it names {len(names)} elements, but has {len(counts)} counts")
    return [symbol for symbol, count in zip(symbols, counts, strict=True) for _ in range(count)]


def _vectors(lines: list[_Line], count: int) -> np.ndarray:
    if len(lines) < count or any(len(line.numbers) < 3 for line in lines):
        raise InputError(_DAMAGED)
    return np.array([line.numbers[:3] for line in lines]).reshape(-1, 3)


def _scale(factors: list[float], vectors: np.ndarray) -> np.ndarray | float:
    """From one factor, one for each Cartesian axis, or minus the volume."""
    if len(factors) == 3 and min(factors) > 0:
        return np.array(factors)
    if len(factors) != 1:
        raise InputError("its second line must hold one scale factor, or three positive ones")
    return factors[0] if factors[0] >= 0 else float(np.cbrt(-factors[0] / abs(np.linalg.det(vectors))))


def poscar_cell(text: str) -> Cell:
    title, _, body = text.partition("\n")
    lines = list(islice(_lines(body), MAX_ATOMS + _MAX_HEADER_LINES))
    names = lines[4].words if len(lines) > 4 and not lines[4].numbers else []
    rest = lines[5 if names else 4 :]
    if not rest or not rest[0].is_counts():
        raise InputError("it is neither a CIF nor a POSCAR")
    counts = [int(word[:9]) for word in rest[0].words]
    check_size(total := sum(counts))
    selective = len(rest) > 1 and rest[1].words[0][0] in "sS"
    rest = rest[2 if selective else 1 :]
    if not rest:
        raise InputError(_DAMAGED)
    mode, *following = rest
    atoms = following[:total]
    vectors = _vectors(lines[1:4], 3)
    positions = _vectors(atoms, total)
    if mode.numbers or not atoms or not abs(np.linalg.det(vectors)) > 0:
        raise InputError(_DAMAGED)
    # Velocities follow after an empty line.
    spacing = atoms[0].index - mode.index
    if any(len(n.numbers) >= 3 and n.index - atoms[-1].index == spacing for n in following[total:][:1]):
        raise InputError(f"it lists more positions than the {total} that its counts add up to")
    if mode.words[0][0] in "cCkK":
        positions = positions @ np.linalg.inv(vectors)
    labels = ["".join((atom.words[6 if selective else 3 :] + atom.comment)[:1]) for atom in atoms]
    symbols = _elements(title, names, counts, labels)
    lattice = Lattice(vectors * _scale(lines[0].numbers, vectors))
    return Cell(lattice, positions % 1, [{symbol: 1.0} for symbol in symbols])
