"""From a structure to finished runs of pw.x.

Each step has a folder named after a hash of its input. A finished step is therefore found again, and a
change of structure or settings never overwrites one.
"""

import hashlib
import os
import shlex
import shutil
import subprocess
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from ase import Atoms

from lumiscout.abinitio import espresso, inputs
from lumiscout.abinitio.pseudopotentials import Upf, find_upf
from lumiscout.abinitio.runs import Run
from lumiscout.abinitio.settings import PSEUDO_VARIABLE, Calculation, Machine
from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.errors import InputError, UsageError
from lumiscout.io.files import decode, write_bytes


@dataclass(frozen=True)
class Pending:
    """A step whose inputs are written, and which waits to be run elsewhere."""

    script: Path


class Workflow:
    """Runs one `Calculation` on any number of crystals. No file among `sources` is ever replaced."""

    def __init__(self, calculation: Calculation, machine: Machine, sources: Iterable[str] = ()) -> None:
        self.calculation = calculation
        self.machine = machine
        self.launcher = _words(machine.launcher)
        self.sources = {_identity(name) for name in sources if os.path.isfile(name)}
        self.pw = os.path.expanduser(machine.pw or "pw.x")
        installed = shutil.which(self.pw)
        if not machine.write_only:
            if installed is None:
                raise UsageError(
                    f"cannot find {self.pw}: install Quantum ESPRESSO, give --pw, or use --write-only"
                )
            self.pw = os.path.abspath(installed)
        self.pp = os.path.join(
            os.path.dirname(self.pw), "pp.exe" if self.pw.lower().endswith(".exe") else "pp.x"
        )
        self.pseudo_dir = _pseudo_dir(machine, installed)
        # The MPI and helper programs of a conda pw.x stand beside it.
        self.path = os.pathsep.join([os.environ.get("PATH", os.defpath), os.path.dirname(self.pw)])
        if not machine.write_only:
            self.pp = shutil.which(self.pp) or shutil.which("pp.x") or ""
            if self.launcher and shutil.which(self.launcher[0], path=self.path) is None:
                raise UsageError(f"cannot find the launcher {self.launcher[0]}")

    def compute(self, crystal: Crystal) -> list[Run] | Pending:
        """The PBE run and then any HSE run; or, when only writing inputs, the first step still to do."""
        atoms = inputs.computable_atoms(crystal)
        potentials = {symbol: find_upf(self.pseudo_dir, symbol) for symbol in sorted(set(atoms.symbols))}
        home = Path(self.machine.folder, crystal.formula)
        runs = []
        for step in self.calculation.steps:
            folder = self._prepare(home, step, atoms, potentials)
            output = folder / "pw.out"
            if not _finished(output):
                if self.machine.write_only:
                    return Pending(folder / "run.sh")
                self._execute(folder, self.pw, "pw")
            try:
                text = espresso.output_text(output)
                if cause := espresso.failure(text):
                    raise InputError(cause)
                if step == "relax":
                    atoms = inputs.primitive_atoms(espresso.final_atoms(text))
                    continue
                if self.pp and not self.machine.write_only and not _finished(folder / "pp.out"):
                    self._execute(folder, self.pp, "pp")
                runs.append(espresso.read_espresso(output))
            except InputError as error:
                raise InputError(f"{output}: {error}") from error
        return runs

    def _check_free(self, folder: Path, *names: str) -> None:
        for path in (folder / name for name in names):
            if path.is_file() and _identity(path) in self.sources:
                raise InputError(f"its run would replace {path}, which is an input: give another --folder")

    def _command(self, program: str, stem: str) -> list[str]:
        return [*self.launcher, program, "-in", f"{stem}.in"]

    def _prepare(self, home: Path, step: str, atoms: Atoms, potentials: dict[str, Upf]) -> Path:
        text = inputs.pw_input(step, atoms, potentials, self.calculation).encode()
        key = hashlib.sha256(text).hexdigest()[:8]
        folder = home / f"{step}-{key}"
        library = home.parent / "pseudo"
        if _finished(folder / "pw.out"):
            return folder
        self._check_free(folder, "pw.in", "pp.in", "run.sh", "pw.out", "pp.out")
        try:
            for needed in (folder, library):
                needed.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make the folder {error.filename}: {error.strerror}") from error
        for upf in potentials.values():
            write_bytes(library / upf.name, upf.data)
        write_bytes(folder / "pw.in", text)
        programs = {"pw": self.pw}
        if step != "relax":
            write_bytes(folder / "pp.in", inputs.POTENTIAL_INPUT.encode())
            programs["pp"] = self.pp or "pp.x"
        commands = [
            f"{shlex.join(self._command(program, stem))} > {stem}.out" for stem, program in programs.items()
        ]
        write_bytes(
            folder / "run.sh",
            "\n".join(["#!/bin/sh", "set -e", 'cd "$(dirname "$0")"', *commands, ""]).encode(),
        )
        return folder

    def _execute(self, folder: Path, program: str, stem: str) -> None:
        output = folder / f"{stem}.out"
        log = folder / f"{stem}.err"
        self._check_free(folder, output.name, log.name, "pw.potential.cube")
        try:
            with output.open("wb") as out, log.open("wb") as err:
                process = subprocess.Popen(
                    self._command(program, stem),
                    cwd=folder,
                    env=os.environ | {"PATH": self.path},
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                )
        except OSError as error:
            raise InputError(
                f"cannot start {stem}.x ({error.filename or program}): {error.strerror}"
            ) from error
        try:
            status = process.wait()
        finally:
            process.terminate()  # after Ctrl-C; unlike a kill, this lets a launcher stop its ranks
        printed = output.read_bytes()
        if status and b"Error in routine" not in printed and b"JOB DONE" not in printed:
            said = [line for line in decode(log.read_bytes()).splitlines() if line.strip(" -")]
            cause = f" ({said[0].strip()[:200]})" if said else ""
            raise InputError(f"{stem}.x ended with status {status}{cause}: see {log}")


def _words(launcher: str) -> list[str]:
    """Split as a shell does, but keep backslashes, which separate folders on Windows."""
    lexer = shlex.shlex(launcher, posix=True)
    lexer.whitespace_split = True
    lexer.escape = ""
    lexer.commenters = ""
    try:
        return list(lexer)
    except ValueError as error:
        raise UsageError(f"the launcher {launcher!r} has an unclosed quote") from error


def _identity(path: str | Path) -> tuple[int, int]:
    """The same for every spelling of a file's path, and every link to it."""
    status = os.stat(path)
    return status.st_dev, status.st_ino


def _finished(output: Path) -> bool:
    return output.is_file() and "JOB DONE" in espresso.output_text(output)


def _pseudo_dir(machine: Machine, pw: str | None) -> Path:
    if given := machine.pseudo_dir or os.environ.get(PSEUDO_VARIABLE):
        if not Path(given).expanduser().is_dir():
            raise UsageError(f"the folder of pseudopotentials {given} does not exist")
        return Path(given).expanduser()
    if pw and (beside := Path(pw).resolve().parents[1] / "share" / "sssp" / "efficiency").is_dir():
        return beside
    raise UsageError(
        f"no pseudopotentials: give --pseudo-dir, set {PSEUDO_VARIABLE}, or install conda's sssp"
    )
