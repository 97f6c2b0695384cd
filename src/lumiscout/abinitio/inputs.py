"""The input files of pw.x and pp.x. No text of the user's goes into them."""

import io
import math
import re
import warnings
from typing import Any

import numpy as np
import spglib
from ase import Atoms
from ase.io.espresso import write_espresso_in
from ase.units import Bohr

from lumiscout.abinitio.pseudopotentials import Upf, cutoffs
from lumiscout.abinitio.settings import Calculation
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.chemistry.elements import LANTHANIDES, NUMBER, SYMBOLS
from lumiscout.chemistry.ions import Ions, balance
from lumiscout.errors import InputError

MAX_ATOMS = 500
SCREENING = 0.207
"""HSE's range parameter ω, in 1/Å."""
_HALF_FILLED = ("Gd3+", "Eu2+")
_ALL_PLACED = 0.9999
_EMPTY_BANDS = 4
POTENTIAL_INPUT = """&INPUTPP
   outdir = 'scratch'
   plot_num = 11
   filplot = 'scratch/potential'
/
&PLOT
   iflag = 3
   output_format = 6
   fileout = 'pw.potential.cube'
/
"""


def primitive_atoms(atoms: Atoms) -> Atoms:
    """The primitive cell with exact symmetry, so that pw.x finds all of it."""
    with warnings.catch_warnings(action="ignore"):  # spglib announces a change in how it reports errors
        given = atoms.cell.array, atoms.get_scaled_positions(), atoms.numbers
        found = spglib.standardize_cell(given, to_primitive=True, symprec=0.01)
    if found is None:
        return atoms
    cell, positions, numbers = found
    # Rounded, so that every machine writes the same input and finds the steps that another has finished.
    return Atoms(numbers, cell=np.round(cell, 9) + 0, scaled_positions=np.round(positions, 11) % 1, pbc=True)


def computable_atoms(crystal: Crystal) -> Atoms:
    cell = crystal.cell
    if any(list(occupants.values()) != [1] for occupants in cell.occupants):
        raise InputError("it has partly occupied sites: give an ordered cell")
    symbols = [symbol for occupants in cell.occupants for symbol in occupants]
    placed = len(symbols) * crystal.volume_per_atom_a3 / cell.axes.volume
    if placed < _ALL_PLACED:
        raise InputError("the file does not place all its hydrogen atoms")
    atoms = primitive_atoms(Atoms(symbols, cell=cell.axes.matrix, scaled_positions=cell.positions))
    if len(atoms) > MAX_ATOMS:
        raise InputError(f"its primitive cell has {len(atoms):,} atoms, and the limit is {MAX_ATOMS}")
    _check_shells(atoms)
    return atoms


def _ions(atoms: Atoms) -> Ions:
    return balance(Compositions.from_dicts([atoms.symbols.formula.count()]))


def _check_shells(atoms: Atoms) -> None:
    """Open shells but for 4f7 are refused, since PBE makes most of them metals."""
    ions = _ions(atoms)
    for name, is_open in zip(ions.names(0), (ions.get("open_4f") + ions.get("open_d"))[0], strict=True):
        if is_open and name not in _HALF_FILLED:
            raise InputError(
                f"{name} has a partly filled shell, which PBE cannot place: give the undoped host"
            )


def unpaired_electrons(atoms: Atoms, potentials: dict[str, Upf]) -> int:
    """Seven for each Gd3+ or Eu2+, unless its pseudopotential has them in the core."""
    ions = _ions(atoms)
    unpaired = 0
    for name, z, charge, amount in zip(
        ions.names(0), ions.z[0], ions.charges[0], ions.compositions.amounts[0], strict=True
    ):
        if SYMBOLS[z] in LANTHANIDES:
            f_electrons = z - NUMBER["Xe"] - round(charge)
            if potentials[SYMBOLS[z]].holds_4f(name, round(charge), f_electrons) and name in _HALF_FILLED:
                unpaired += int(f_electrons * amount)
    return unpaired


def k_mesh(atoms: Atoms, spacing: float) -> list[int]:
    """A mesh through Γ. Even numbers reach the zone boundary, where many band edges lie."""
    needed = np.ceil(2 * np.pi * atoms.cell.reciprocal().lengths() / spacing - 1e-6).astype(int)
    return np.where(needed > 1, needed + needed % 2, 1).tolist()


def pw_input(step: str, atoms: Atoms, potentials: dict[str, Upf], calculation: Calculation) -> str:
    """The input of the step "relax", "pbe" or "hse"."""
    electrons = sum(potentials[symbol].valence for symbol in atoms.symbols)
    mesh = k_mesh(atoms, calculation.k_spacing)
    unpaired = unpaired_electrons(atoms, potentials)
    waves, density = cutoffs(list(potentials.values()), calculation.cutoff_ry)
    if round(electrons - unpaired) % 2:
        raise InputError(f"its {electrons:g} valence electrons leave a band half filled, so it has no gap")
    settings: dict[str, Any] = {
        "calculation": "vc-relax" if step == "relax" else "scf",
        "outdir": "scratch",
        "pseudo_dir": "../../pseudo",
        "disk_io": "nowf",
        "verbosity": "high",
        "input_dft": "HSE" if step == "hse" else "PBE",
        "ecutwfc": waves,
        "ecutrho": density,
        "conv_thr": float(f"{(1e-9 if step == 'relax' else 1e-7) * len(atoms):.1e}"),
        "mixing_beta": 0.5,
    }
    if unpaired:
        settings |= {"nspin": 2, "tot_magnetization": unpaired}
    if step == "relax":
        settings |= {"nstep": 200, "forc_conv_thr": 5e-4}
    else:
        # Empty states are converged as tightly as full ones: the lowest of them is the result.
        settings |= {"nbnd": math.ceil((electrons + unpaired) / 2) + _EMPTY_BANDS, "diago_full_acc": True}
    if step == "hse":
        settings |= {"exx_fraction": calculation.hse, "screening_parameter": round(SCREENING * Bohr, 5)}
        settings |= {"ecutfock": 4 * waves}
        settings |= {f"nqx{axis}": n // 2 if n > 2 else n for axis, n in enumerate(mesh, 1)}
    stream = io.StringIO()
    names = {symbol: upf.name for symbol, upf in potentials.items()}
    write_espresso_in(stream, atoms, settings, names, kpts=mesh, koffset=(0, 0, 0), crystal_coordinates=True)
    return re.sub(r"-(?=0\.0+\s)", "", stream.getvalue())  # the sign of a zero differs between machines
