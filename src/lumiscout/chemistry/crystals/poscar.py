"""VASP's POSCAR and CONTCAR files."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile, zip_longest

import numpy as np

from lumiscout.chemistry.crystals.geometry import CellAxes
from lumiscout.chemistry.crystals.unit_cells import MAX_ATOMS, Cell, check_size
from lumiscout.chemistry.elements import NUMBER
from lumiscout.errors import InputError

_MAX_HEADER_LINES = 600
"""Enough for a file that names each of `MAX_ATOMS` atoms as a species of its own, 20 to a line."""
_SPECIES_LINE = 4
"""The names of the species follow the scale factor and the three axes."""
_NUMBER = re.compile(r"[-+]?(?:[0-9]+\.?[0-9]*+|\.[0-9]+)(?:[eEdD][-+]?[0-9]+)?")
_DAMAGED = "it is cut short or damaged: its cell, counts and positions disagree"


@dataclass(frozen=True)
class _PoscarLine:
    """A line's words up to any comment, those of them that it begins with as numbers, and its comment."""

    index: int
    words: list[str]
    numbers: list[float]
    comment: list[str]

    def is_counts(self) -> bool:
        return all(word.isascii() and word.isdigit() for word in self.words)


def _lines(text: str) -> Iterator[_PoscarLine]:
    """The lines that hold more than a comment."""
    index = 0
    end = 0
    for line in re.finditer(r"(?m)^[^\S\n]*+([^\s!#][^!#\n]{0,999})[!#]*(.{0,99})", text):
        index = index + text.count("\n", end, line.start())
        end = line.end()
        words = line[1].replace("−", "-").split()
        numbers = [float(re.sub("[dD]", "e", word)) for word in takewhile(_NUMBER.fullmatch, words)]
        yield _PoscarLine(index, words, numbers, line[2].split())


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


def _vectors(lines: list[_PoscarLine], count: int) -> np.ndarray:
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


def _species(lines: list[_PoscarLine]) -> tuple[list[str], list[int], list[_PoscarLine]]:
    """Read the names and counts of the species, and give the lines after them too.

    VASP wraps both lists after 20 species. It writes all the names first; some other programs write a line
    of counts after each line of names.
    """
    names: list[str] = []
    counts: list[int] = []
    used = 0
    for line, following in zip_longest(lines, lines[1:]):
        counts_are_complete = 0 < len(names) <= len(counts)
        if line.is_counts() and not counts_are_complete:
            counts += [int(word[:9]) for word in line.words]
        elif line.numbers:
            break
        elif not used or _are_more_names(line, following, counts):
            names += line.words
        else:
            break
        used += 1
    if not counts:
        raise InputError("it is neither a CIF nor a POSCAR")
    return names, counts, lines[used:]


def _are_more_names(line: _PoscarLine, following: _PoscarLine | None, counts: list[int]) -> bool:
    """Tell a further line of names from the line after the counts, where S, C or K may name a mode."""
    if not _symbols(line.words):
        return False
    if not counts:
        return True
    return following is not None and following.is_counts() and len(following.words) == len(line.words)


def _lists_more_atoms(mode: _PoscarLine, atoms: list[_PoscarLine], rest: list[_PoscarLine]) -> bool:
    """Tell whether the list of positions goes on. Velocities may follow it, but only after an empty line."""
    if not rest or len(rest[0].numbers) < 3:
        return False
    spacing = atoms[0].index - mode.index
    return rest[0].index - atoms[-1].index == spacing


def _label(atom: _PoscarLine, selective: bool) -> str:
    """The first word after an atom's coordinates and flags, which often names its element."""
    words = atom.words[6 if selective else 3 :] + atom.comment
    return words[0] if words else ""


def poscar_cell(text: str) -> Cell:
    """Read a POSCAR or CONTCAR of VASP 4, 5 or 6. Raises `InputError` with the cause."""
    title, _, body = text.partition("\n")
    lines = list(islice(_lines(body), MAX_ATOMS + _MAX_HEADER_LINES))
    names, counts, rest = _species(lines[_SPECIES_LINE:])
    total = sum(counts)
    check_size(total)
    selective = bool(rest) and rest[0].words[0][0] in "sS"
    if selective:
        rest = rest[1:]
    if not rest:
        raise InputError(_DAMAGED)
    mode, *following = rest
    atoms = following[:total]
    vectors = _vectors(lines[1:_SPECIES_LINE], 3)
    positions = _vectors(atoms, total)
    if mode.numbers or not atoms or not abs(np.linalg.det(vectors)) > 0:
        raise InputError(_DAMAGED)
    if _lists_more_atoms(mode, atoms, following[total:]):
        raise InputError(f"it lists more positions than the {total} that its counts add up to")
    is_cartesian = mode.words[0][0] in "cCkK"
    if is_cartesian:
        positions = positions @ np.linalg.inv(vectors)
    labels = [_label(atom, selective) for atom in atoms]
    symbols = _elements(title, names, counts, labels)
    axes = CellAxes(vectors * _scale(lines[0].numbers, vectors))
    return Cell(axes, positions % 1, [{symbol: 1.0} for symbol in symbols])
