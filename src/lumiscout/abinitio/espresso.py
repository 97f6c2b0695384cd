"""Finished Quantum ESPRESSO runs: pw.x's output, and the potential that pp.x wrote beside it."""

import io
import re
from pathlib import Path, PurePosixPath

import numpy as np
from ase import Atoms
from ase.io.cube import read_cube
from ase.io.espresso import label_to_symbol, read_espresso_out
from ase.units import Rydberg
from scipy.fft import fftfreq, rfftfreq, rfftn

from lumiscout.abinitio.espresso_functional import REAL, read_functional
from lumiscout.abinitio.runs import (
    DYNAMICS,
    Pseudopotential,
    Run,
    band_edges,
    checked_edges,
    mean_by_element,
    read_text,
    reading,
)
from lumiscout.chemistry.crystals.geometry import CellAxes
from lumiscout.chemistry.crystals.structures import Crystal, crystal_of
from lumiscout.chemistry.crystals.unit_cells import Cell, check_size
from lumiscout.errors import InputError

MAX_SCF_ERROR = 1e-5
"""Ry per atom."""
PROBE_WIDTH = 0.3
"""Å. The standard deviation of the Gaussian over which the potential at an atom is averaged."""
# How far below the valence band top an anion's s band can lie, in eV. Wide on purpose: see `_s_levels`.
_S_BANDS = {
    "N": ("2s", 9.5, 20.0),
    "O": ("2s", 13.5, 23.0),
    "F": ("2s", 17.0, 27.0),
    "S": ("3s", 8.5, 17.0),
    "Cl": ("3s", 10.5, 17.0),
    "Br": ("4s", 10.5, 17.0),
    "I": ("5s", 8.5, 15.0),
}
_DAMAGED = "it is damaged, or from a version of pw.x that cannot be read"
_NEW_GEOMETRY = re.compile(r"\n(?:CELL_PARAMETERS.*\n(?:.*\n){4})?ATOMIC_POSITIONS *\(.*\n(?:.+\n)+")
_RELAXING = re.compile(
    "BFGS Geometry Optimization|Damped Dynamics Calc|Dynamics Minimization|FIRE algorithm"
    "|maximum number of steps has been reached"
)
_RELAXED = re.compile("bfgs converged|: convergence achieved in|convergence achieved, Efinal")


def potential_path(output: Path) -> Path:
    """Where the cube file of pp.x (plot_num = 11) that belongs to an output is looked for."""
    return output.with_suffix(".potential.cube")


def failure(text: str) -> str:
    """Why an output is of no use; empty if the run finished and converged."""
    if crash := re.search(r"Error in routine +(\S+).*\n\s*(.*)", text):
        return f"pw.x stopped in {crash[1]}: {crash[2].strip()[:200]}"
    last_cycle = text[text.rfind("Self-consistent Calculation") :]
    if "convergence NOT achieved" in last_cycle:
        return "it is not converged: pw.x used all its electronic steps"
    if "JOB DONE" not in text or re.search("Maximum CPU time exceeded|Program stopped by user", text):
        return "it is unfinished: pw.x is still running, or was stopped"
    if "convergence has been achieved" not in last_cycle:
        return "it is no self-consistent run: give the output of the scf step"
    # With scf_must_converge off, or a loose conv_thr, pw.x claims convergence all the same.
    left = re.findall(r"estimated scf accuracy *< *([\d.]+(?:E[+-]?\d+)?)", last_cycle)
    atoms = re.search(r"number of atoms/cell *= *(\d+)", text)
    if left and atoms and float(left[-1]) > MAX_SCF_ERROR * int(atoms[1]):
        return f"it is not converged: its energy is uncertain by {float(left[-1]):.1g} Ry"
    if re.search("Molecular Dynamics Calculation|Langevin Dynamics Calculation|Cell Dynamics:", text):
        return DYNAMICS
    if (_RELAXING.search(text) or _NEW_GEOMETRY.search(text)) and not _RELAXED.search(text):
        return "its relaxation is not converged"
    if "EXX-fraction" in text and "EXX self-consistency reached" not in text:
        return "its exact exchange is not converged"
    return ""


def output_text(path: Path) -> str:
    """The last run of pw.x in a file, without what a restarted job or a script put around it."""
    with reading(_DAMAGED):
        text = read_text(path)
    return "".join(text[max(text.rfind("Program PWSCF"), 0) :].partition("JOB DONE")[:2])


def final_atoms(text: str) -> Atoms:
    # ASE gets the geometry alone: it trips over notes that name a card, and over some runs' eigenvalues.
    start = text.partition("number of k points")[0]
    start = re.sub("ATOMIC_POSITIONS|CELL_PARAMETERS", "", start)
    moved = _NEW_GEOMETRY.findall(text, text.find("Self-consistent Calculation"))
    with reading(_DAMAGED):
        geometry = io.StringIO("".join([start, *moved[-1:]]))
        *_, atoms = read_espresso_out(geometry, index=slice(-1, None), results_required=False)
    return atoms


def _pseudopotentials(text: str) -> dict[str, Pseudopotential]:
    found = re.findall(
        r"PseudoPot\. # *\d+ for (\S+) +read from file:?\s*(.+)\n(?: *MD5 check sum: (\w{32}))?", text
    )
    return {
        label_to_symbol(label): Pseudopotential(PurePosixPath(name.strip()).name, md5)
        for label, name, md5 in found
    }


def _eigenvalues(text: str) -> np.ndarray | None:
    """Shape (spins, k-points, bands); None where pw.x left them out, as it does for 100 k-points or more."""
    last = text[text.rfind("End of self-consistent calculation") :]
    blocks = re.findall(rf"bands \(ev\):\n\n((?:(?: *{REAL})+ *\n)+)", last)
    if not blocks:
        return None
    values = np.array([re.findall(r"-?\d+\.\d{4}", block) for block in blocks], dtype=float)
    return values.reshape(2 if "SPIN DOWN" in last else 1, -1, values.shape[1])


def _edges(text: str, eigenvalues: np.ndarray | None) -> tuple[float, float]:
    if eigenvalues is not None:
        electrons = float(re.findall(rf"number of electrons *= *({REAL})", text)[-1])
        return band_edges(
            eigenvalues, electrons, bool(re.search(r"(?i)noncollinear calc|with spin-orbit", text))
        )
    printed = re.findall(rf"highest occupied, lowest unoccupied level \(ev\): *({REAL}) *({REAL})", text)
    if not printed:
        raise InputError(
            "it prints no bands: run it with verbosity = 'high', and an nbnd that adds empty ones"
        )
    return checked_edges(*map(float, printed[-1]))


def _s_levels(text: str, eigenvalues: np.ndarray, vbm: float, symbols: list[str]) -> dict[str, float]:
    """The mean energy of each anion's s band, where no band of a cation could be mistaken for it.

    That holds if the window has exactly one band per anion, and no other band reaches into it.
    """
    spins, points, _ = eigenvalues.shape
    weights = np.array(re.findall(rf"wk = *({REAL})", text)[-points:], dtype=float)
    depth = vbm - eigenvalues
    levels = {}
    for symbol in _S_BANDS.keys() & symbols:
        _, least, most = _S_BANDS[symbol]
        inside = (depth > least) & (depth < most)
        whole = inside.all(axis=1)
        touching = inside.any(axis=1)
        one_per_anion = whole.sum() == touching.sum() == spins * symbols.count(symbol)
        if len(weights) == points and one_per_anion:
            levels[symbol] = float(np.average(eigenvalues, axis=1, weights=weights)[whole].mean())
    return levels


def site_potentials(potential: np.ndarray, cell: np.ndarray, positions: np.ndarray) -> list[float]:
    """A periodic grid's values around fractional positions, averaged over a Gaussian of `PROBE_WIDTH`."""
    *full, last = potential.shape
    waves = [fftfreq(n, 1 / n) for n in full] + [rfftfreq(last, 1 / last)]
    reciprocal = 2 * np.pi * np.linalg.inv(cell).T
    grid = np.ix_(*waves)
    metric = reciprocal @ reciprocal.T
    squares = sum(metric[i, j] * grid[i] * grid[j] for i in range(3) for j in range(3))
    smooth = rfftn(potential, norm="forward") * np.exp(-squares * PROBE_WIDTH**2 / 2)
    smooth[:, :, 1:] *= 2  # each stands for its mirror image too
    values = []
    for position in positions:
        a, b, c = (np.exp(2j * np.pi * wave * x) for wave, x in zip(waves, position, strict=True))
        values.append(float((a @ (smooth @ c) @ b).real))
    return values


def _potentials(path: Path, atoms: Atoms) -> dict[str, float]:
    with reading(f"{path.name} is cut short or damaged"):
        cube = read_cube(io.StringIO(read_text(path)))
    if cube["data"].min() > -0.1:  # a density, most likely
        raise InputError(f"{path.name} is not the electrostatic potential (plot_num = 11)")
    same_atoms = list(cube["atoms"].numbers) == list(atoms.numbers)
    if not same_atoms or not np.allclose(cube["atoms"].cell, atoms.cell, atol=2e-3):
        raise InputError(f"{path.name} is from another run")
    values = site_potentials(cube["data"] * Rydberg, atoms.cell.array, atoms.get_scaled_positions())
    return mean_by_element(atoms.get_chemical_symbols(), values)


def _crystal(atoms: Atoms) -> Crystal:
    check_size(len(atoms))
    occupants = [{symbol: 1.0} for symbol in atoms.get_chemical_symbols()]
    cell = Cell(CellAxes(atoms.cell.array), atoms.get_scaled_positions() % 1, occupants)
    return crystal_of(atoms.get_chemical_formula(), cell)


def read_espresso(path: Path) -> Run:
    """Read pw.x's output. Raises `InputError` if the run is unfinished or unconverged."""
    text = output_text(path)
    if cause := failure(text):
        raise InputError(cause)
    with reading(_DAMAGED):
        atoms = final_atoms(text)
        eigenvalues = _eigenvalues(text)
        functional = read_functional(text, atoms.get_chemical_symbols())
        vbm, cbm = _edges(text, eigenvalues)
    symbols = atoms.get_chemical_symbols()
    notes = []
    levels: dict[str, dict[str, float]] = {symbol: {} for symbol in symbols}
    if potential_path(path).is_file():
        try:
            for symbol, value in _potentials(potential_path(path), atoms).items():
                levels[symbol][f"potential at {symbol}"] = value
        except InputError as error:
            notes.append(f"{error}, and was not used")
    if eigenvalues is not None:
        for symbol, value in _s_levels(text, eigenvalues, vbm, symbols).items():
            levels[symbol][f"{symbol} {_S_BANDS[symbol][0]} band"] = value
    return Run(
        path=path,
        code="Quantum ESPRESSO",
        crystal=_crystal(atoms),
        functional=functional,
        pseudopotentials=_pseudopotentials(text),
        vbm=vbm,
        cbm=cbm,
        levels=levels,
        notes=tuple(notes),
    )
