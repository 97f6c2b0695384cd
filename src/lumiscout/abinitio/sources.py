"""Sorting the inputs of `dft` into finished runs to read and structures to compute."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from lumiscout.abinitio.runs import Run, reading
from lumiscout.chemistry.crystals.structures import MAX_FILES, Crystal, is_structure, read_crystals
from lumiscout.errors import InputError

_RELAXATION = re.compile(r"relax-[0-9a-f]{8}")
_HEAD_BYTES = 20_000


def _kind(path: Path) -> str:
    """ "vasprun", "outcar" or "espresso"; empty for any other file."""
    name = path.name.lower()
    if not os.path.isfile(path) or name.startswith("."):
        return ""
    if "vasprun" in name or "outcar" in name:
        return "vasprun" if "vasprun" in name else "outcar"
    try:
        with path.open("rb") as stream:
            head = stream.read(_HEAD_BYTES).replace(b"\0", b"")  # PowerShell redirects into UTF-16
    except OSError:
        return ""
    if b"Program PWSCF" in head:
        return "espresso"
    return "vasprun" if b"<modeling>" in head[:200] else ""


def _outputs(folder: Path) -> list[Path]:
    """The runs in and below a folder. An OUTCAR counts only where its vasprun.xml is missing."""
    from lumiscout.abinitio.vasp import partner

    files: list[tuple[str, str]] = []
    for parent, subfolders, names in os.walk(folder):
        subfolders[:] = [name for name in subfolders if name[0] != "." and not _RELAXATION.fullmatch(name)]
        files += [(parent, name) for name in names]
        if len(files) > MAX_FILES:
            raise InputError(f"{folder} holds more than the limit of {MAX_FILES:,} files")
    runs = []
    for parent, name in files:
        path = Path(parent, name)
        kind = _kind(path)
        if kind and (kind != "outcar" or not partner(path, "vasprun")):
            runs.append(path)
    return sorted(runs)


def read_run(path: Path) -> Run:
    """Read one output of pw.x or VASP. Raises `InputError` with the cause."""
    from lumiscout.abinitio import vasp

    kind = _kind(path)
    if kind == "espresso":
        from lumiscout.abinitio.espresso import read_espresso

        return read_espresso(path)
    if kind == "vasprun":
        return vasp.read_vasp(path)
    if not kind:
        raise InputError("it is no vasprun.xml, output of pw.x, CIF or POSCAR")
    if other := vasp.partner(path, "vasprun"):
        return vasp.read_vasp(other)
    outcar = vasp.read_outcar(path)
    if outcar.core_hole:
        raise InputError(vasp.CORE_HOLE)
    levels = [next(iter(own.items())) for own in outcar.levels.values() if own]
    found = ", ".join(f"{name} {value:.3f} eV" for name, value in levels) or "no core levels"
    raise InputError(f"the gap needs the vasprun.xml that belongs beside this OUTCAR, which gives {found}")


def gather(source: Any) -> Iterator[tuple[str, Run | Crystal | InputError]]:
    """What an input holds, by name. A folder stands for its runs or, if it has none, for its structures."""
    paths: list[Path] = []
    if isinstance(source, str | os.PathLike):
        path = Path(source)
        try:
            if not os.path.exists(path):
                raise InputError("no such file or folder: give a structure file or a finished run")
            if path.is_dir():
                paths = _outputs(path)
            elif not is_structure(str(path)):
                paths = [path]
        except InputError as error:
            yield os.fspath(source), error
            return
    elif not is_structure(source):
        yield repr(source), InputError("it is no structure, file or folder")
        return
    if not paths:
        yield from read_crystals(source)
    for path in paths:
        try:
            with reading("it is damaged"):
                run = read_run(path)
            yield str(path), run
        except InputError as error:
            yield str(path), error
