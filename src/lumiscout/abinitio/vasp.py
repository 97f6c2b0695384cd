"""Finished VASP runs: the edges from vasprun.xml, and core levels from the OUTCAR beside it."""

import re
import warnings
from pathlib import Path
from typing import Any

import numpy as np
from monty.io import zopen
from pymatgen.io.vasp.outputs import Outcar, Vasprun

from lumiscout.abinitio.runs import Functional, Pseudopotential, Run, band_edges, check_size, mean_by_element
from lumiscout.chemistry.structures import read_crystal
from lumiscout.errors import InputError

_BASES = {"PE": "PBE", "PS": "PBEsol", "91": "PW91", "CA": "LDA", "PZ": "LDA", "RP": "RPBE", "AM": "AM05"}
_POTCAR_BASES = {"PAW_PBE": "PBE", "PAW_GGA": "PW91", "PAW": "LDA"}
_NO_SETTING = ("", "--", "NONE", "FALSE", "F")
_PACKED = re.compile(r"\.(?:gz|bz2|xz)$")


def _tag(path: Path) -> str:
    """What pairs vasprun.relax2.xml.gz with OUTCAR.relax2."""
    return re.sub(r"(?i)vasprun|outcar|\.xml", "", _PACKED.sub("", path.name)).strip("._-")


def partner(path: Path, kind: str) -> Path | None:
    """The "outcar" that belongs to a vasprun.xml, or the "vasprun" that belongs to an OUTCAR."""
    siblings = sorted(other for other in path.parent.iterdir() if kind in other.name.lower())
    return next((other for other in siblings if _tag(other) == _tag(path) and other.is_file()), None)


def _functional(run: Vasprun) -> Functional:
    def setting(name: str) -> str:
        value = str(run.incar.get(name, run.parameters.get(name, ""))).strip().upper()
        return "" if value in _NO_SETTING else value

    def number(name: str) -> float:
        return round(float(run.parameters.get(name, run.incar.get(name, 0))), 3)

    family = run.potcar_symbols[0].split()[0]
    base = (
        setting("METAGGA") or _BASES.get(setting("GGA"), setting("GGA")) or _POTCAR_BASES.get(family, family)
    )
    additions = [f"U({element} {u:g})" for element, u in sorted(run.hubbards.items()) if u]
    additions += ["SOC"] * bool(setting("LSORBIT")) + ["vdW-DF"] * bool(setting("LUSE_VDW"))
    if not setting("LHFCALC"):
        return Functional(base, additions=tuple(additions))
    return Functional(base, number("AEXX"), number("HFSCREEN"), tuple(additions))


def _unconverged(run: Vasprun) -> str:
    if not run.converged_electronic:
        return f"it is not converged: it used all its NELM = {run.parameters['NELM']} electronic steps"
    if not run.converged_ionic:
        return f"its relaxation is not converged: it used all its NSW = {run.parameters['NSW']} steps"
    return ""


def read_core_levels(path: Path) -> tuple[dict[str, dict[str, float]], list[str], float]:
    """An OUTCAR's levels by element as in `Run.levels`, each atom's element, and the final free energy."""
    check_size(path)
    try:
        with zopen(path, "rt", encoding="utf-8", errors="replace") as stream:
            lines = [
                line for line in stream if re.search("TITEL|ions per type|test charge radii|TOTEN", line)
            ]
        text = "".join(lines)
        elements = re.findall(r"TITEL *= *\S+ +([A-Z][a-z]?)", text)
        counts = re.findall(r"ions per type *=(.*)", text)[0].split()
        symbols = [e for e, count in zip(elements, counts, strict=True) for _ in range(int(count))]
        energy = float(re.findall(r"TOTEN *= *(\S+)", text)[-1])
        with warnings.catch_warnings(action="ignore"):
            outcar: Any = Outcar(path)
            states, potentials = outcar.read_core_state_eigen(), outcar.read_avg_core_poten()
    except (ValueError, IndexError, KeyError, OSError, EOFError) as error:
        raise InputError(f"{path.name} is cut short or damaged") from error
    levels: dict[str, dict[str, float]] = {symbol: {} for symbol in symbols}
    if len(states) == len(symbols):
        deepest = [atom["1s"][-1] if atom.get("1s") else np.nan for atom in states]
        for symbol, value in mean_by_element(symbols, deepest).items():
            if np.isfinite(value):
                levels[symbol][f"{symbol} 1s level"] = value
    if potentials and len(potentials[-1]) == len(symbols):
        # The potential depends on the test charge's radius, so only equal radii may be compared.
        radii = dict(zip(elements, re.findall(r"test charge radii are(.*)", text)[-1].split(), strict=False))
        for symbol, value in mean_by_element(symbols, potentials[-1]).items():
            levels[symbol][f"potential at {symbol} (test radius {radii.get(symbol)} Å)"] = value
    return levels, symbols, energy


def _levels(path: Path, run: Vasprun) -> tuple[dict[str, dict[str, float]], tuple[str, ...]]:
    outcar = partner(path, "outcar")
    if outcar is None:
        return {}, ()
    try:
        levels, symbols, energy = read_core_levels(outcar)
    except InputError as error:
        return {}, (f"{error}, and was not used",)
    step = run.ionic_steps[-1]
    own = [step["e_fr_energy"], *(electronic["e_fr_energy"] for electronic in step["electronic_steps"][-1:])]
    if symbols != run.atomic_symbols or min(abs(energy - value) for value in own) > 0.01:
        return {}, (f"{outcar.name} is from another run, and was not used",)
    return levels, ()


def read_vasp(path: Path) -> Run:
    """Read a vasprun.xml, which may be compressed. Raises `InputError` if it is unfinished or unconverged."""
    check_size(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            run = Vasprun(path, parse_dos=False, parse_potcar_file=False)
            cause, structure, functional = _unconverged(run), run.final_structure, _functional(run)
            eigenvalues = np.array([values[:, :, 0] for values in run.eigenvalues.values()])
            electrons = run.parameters["NELECT"]
    except Exception as error:  # pymatgen passes on whatever its XML and number parsers raise
        raise InputError("it is unfinished, or no vasprun.xml with eigenvalues") from error
    crystal = read_crystal(structure)
    try:
        vbm, cbm = band_edges(eigenvalues, electrons, bool(run.parameters.get("LNONCOLLINEAR")))
    except InputError as error:
        raise InputError(cause or str(error)) from error
    if cause:
        raise InputError(f"{cause} ({crystal.formula}, {functional}, gap so far {cbm - vbm:.3f} eV)")
    potentials = {re.split("[_. ]", name.split()[1])[0]: Pseudopotential(name) for name in run.potcar_symbols}
    return Run(path, "VASP", crystal, functional, potentials, vbm, cbm, *_levels(path, run))
