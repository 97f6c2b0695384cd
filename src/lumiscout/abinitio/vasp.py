"""Finished VASP runs: the edges from vasprun.xml, and core levels from the OUTCAR beside it."""

import os
import re
import warnings
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

import numpy as np
from lxml import etree
from pymatgen.io.vasp.outputs import Vasprun

from lumiscout.abinitio.runs import (
    DYNAMICS,
    UNKNOWN_U,
    Functional,
    Pseudopotential,
    Run,
    band_edges,
    charge_of_cell,
    check_size,
    mean_by_element,
    open_unpacked,
    read_text,
    reading,
)
from lumiscout.chemistry.crystals.structures import read_crystal
from lumiscout.errors import InputError

_BASES = {"PE": "PBE", "PS": "PBEsol", "91": "PW91", "CA": "LDA", "PZ": "LDA", "RP": "RPBE", "AM": "AM05"}
_POTCAR_BASES = {"PAW_PBE": "PBE", "PAW_GGA": "PW91", "PAW": "LDA"}
_NO_SETTING = ("", "--", "NONE", "FALSE", "F", "0")
_ADDITIONS = {"LSORBIT": "SOC", "LUSE_VDW": "vdW-DF", "EFIELD": "field"}
_EXCHANGE_MODELS = {"LMODELHF": "dielectric-dependent", "LTHOMAS": "Thomas-Fermi", "LRHFCALC": "long-range"}
_GW = re.compile("(?:EV|QP|SC)?G0?W0?(?:RK?)?")
_RESPONSES = re.compile("CHI|BSE|TDHF|TIMEEV|ACFDT|C?RPA|MP2")
CORE_HOLE = "it has a core hole (ICORELEVEL = 2), so it is no ground state: run it with ICORELEVEL = 1"
_SAME_RUN_EV = 0.01
_PACKED = re.compile(r"\.(?:gz|bz2|xz)$")


def _tag(path: Path) -> str:
    """What pairs vasprun.relax2.xml.gz with OUTCAR.relax2."""
    return re.sub(r"(?i)vasprun|outcar|\.xml", "", _PACKED.sub("", path.name)).strip("._-")


def partner(path: Path, kind: str) -> Path | None:
    """The "outcar" that belongs to a vasprun.xml, or the "vasprun" that belongs to an OUTCAR."""
    siblings = sorted(path.parent / name for name in os.listdir(path.parent) if kind in name.lower())
    return next((other for other in siblings if _tag(other) == _tag(path) and other.is_file()), None)


def _valence(path: Path) -> float:
    """The electrons of the neutral cell, which pymatgen passes over."""
    with open_unpacked(path) as stream:
        _, atoms = next(etree.iterparse(stream, tag="atominfo"))
    rows = atoms.findall("array[@name='atomtypes']/set/rc")
    return sum(int(count.text) * float(valence.text) for count, _, _, valence, *_ in rows)


def _setting(run: Vasprun, name: str) -> str:
    """A tag's value in capitals; empty if it is off. VASP copies an INCAR's comments, so one word counts."""
    for tags in (run.incar, run.parameters):
        word = re.split(r"[\s!#;(]", str(tags.get(name, "")).strip())[0].upper()
        if not re.fullmatch(r"0\.0*", word) and word.strip(".") not in _NO_SETTING:
            return word
    return ""


def _by_species(run: Vasprun, tag: str) -> list:
    return run.parameters.get(tag) or run.incar.get(tag) or []


def _hubbard(run: Vasprun) -> list[str]:
    if not _setting(run, "LDAU"):
        return []
    us = _by_species(run, "LDAUU")
    js = _by_species(run, "LDAUJ")
    shells = _by_species(run, "LDAUL")
    terms = set()
    for name, u, j, shell in zip_longest(run.potcar_symbols, us, js, shells, fillvalue=0):
        if name and u != j and shell >= 0:
            terms.add(f"U({_element(str(name))} {u - j:g})")
    kind = _setting(run, "LDAUTYPE") or "2"
    if terms and kind != "2":
        terms.add(f"type {kind}")
    return sorted(terms) if us else [UNKNOWN_U]


def _element(potcar: str) -> str:
    return re.split("[_. ]", potcar.split()[1])[0]


def _base(run: Vasprun) -> str:
    if chosen := _setting(run, "METAGGA") or _setting(run, "XC") or _setting(run, "GGA"):
        parts = [_BASES.get(chosen, chosen), _setting(run, "LIBXC1"), _setting(run, "LIBXC2")]
        return " ".join(filter(None, parts))
    family = run.potcar_symbols[0].split()[0]
    return _POTCAR_BASES.get(family, family)


def _functional(run: Vasprun, valence: float) -> Functional:
    additions = _hubbard(run) + [name for tag, name in _ADDITIONS.items() if _setting(run, tag)]
    additions += charge_of_cell(valence, run.parameters["NELECT"])
    if _GW.fullmatch(algorithm := _setting(run, "ALGO")):  # which turns LHFCALC on
        return Functional(algorithm, additions=tuple(additions), quasiparticle=True)
    if not _setting(run, "LHFCALC"):
        return Functional(_base(run), additions=tuple(additions))
    additions += [name for tag, name in _EXCHANGE_MODELS.items() if _setting(run, tag)]
    share = float(run.parameters.get("AEXX", run.incar.get("AEXX", 0)))
    screening = float(run.parameters.get("HFSCREEN", run.incar.get("HFSCREEN", 0)))
    return Functional(_base(run), round(share, 3), round(screening, 3), tuple(additions))


def _check_ground_state(run: Vasprun) -> None:
    if _setting(run, "ICORELEVEL") == "2":
        raise InputError(CORE_HOLE)
    if _RESPONSES.match(algorithm := _setting(run, "ALGO")):
        raise InputError(
            f"ALGO = {algorithm} gives no band edges of its own: give the run that it started from"
        )
    if run.parameters.get("IBRION") == 0 and len(run.ionic_steps) > 1:
        raise InputError(DYNAMICS)


def _unconverged(run: Vasprun, functional: Functional) -> str:
    # GW takes a set number of steps.
    if not functional.quasiparticle and not run.converged_electronic:
        return f"it is not converged: it used all its NELM = {run.parameters['NELM']} electronic steps"
    if not run.converged_ionic:
        return f"its relaxation is not converged: it used all its NSW = {run.parameters['NSW']} steps"
    return ""


@dataclass(frozen=True)
class Outcar:
    """The levels by element as in `Run.levels`, each atom's element, and the run's last free energy."""

    levels: dict[str, dict[str, float]]
    symbols: list[str]
    energy: float
    core_hole: bool


def _last_section(text: str, heading: str) -> str:
    """From the last heading of this kind to the Fermi energy, which follows all core levels."""
    start = text.rfind(heading)
    return text[start : text.index("E-fermi", start)] if start >= 0 else ""


def read_outcar(path: Path) -> Outcar:
    with reading(f"{path.name} is cut short or damaged"):
        text = read_text(path)
        elements = re.findall(r"TITEL *= *\S+ +([A-Z][a-z]?)", text)
        counts = re.findall(r"ions per type *=(.*)", text)[0].split()
        symbols = [e for e, count in zip(elements, counts, strict=True) for _ in range(int(count))]
        energy = float(re.findall(r"TOTEN *= *(\S+)", text)[-1])
        states = re.findall(r"\d- +(?:1s *(-\d+\.\d+))?", _last_section(text, "the core state eigen"))
        radii, _, table = (_last_section(text, "test charge radii are") or "\n\n").split("\n", 2)
        potentials = [float(value) for value in re.findall(r"-\d+\.\d{4}", table)]
    levels: dict[str, dict[str, float]] = {symbol: {} for symbol in symbols}
    if len(states) == len(symbols):
        for symbol, value in mean_by_element(symbols, [float(state or "nan") for state in states]).items():
            if np.isfinite(value):
                levels[symbol][f"{symbol} 1s level"] = value
    if len(potentials) == len(symbols):
        # The potential depends on the test charge's radius, so only equal radii may be compared.
        radius = dict(zip(elements, re.findall(r"[\d.]+", radii), strict=False))
        for symbol, value in mean_by_element(symbols, potentials).items():
            levels[symbol][f"potential at {symbol} (test radius {radius.get(symbol)} Å)"] = value
    core_hole = re.search(r"selected ICORELEVEL *= *2", text) is not None
    return Outcar(levels=levels, symbols=symbols, energy=energy, core_hole=core_hole)


def _levels(path: Path, run: Vasprun) -> tuple[dict[str, dict[str, float]], tuple[str, ...]]:
    other = partner(path, "outcar")
    if other is None:
        return {}, ()
    try:
        outcar = read_outcar(other)
    except InputError as error:
        return {}, (f"{error}, and was not used",)
    steps = run.ionic_steps[-1:]
    if steps:
        steps += steps[0]["electronic_steps"][-1:]
    same_energy = any(abs(outcar.energy - step.get("e_fr_energy", np.inf)) <= _SAME_RUN_EV for step in steps)
    if outcar.symbols != run.atomic_symbols or not same_energy:
        return {}, (f"{other.name} is from another run, and was not used",)
    if outcar.core_hole:
        raise InputError(CORE_HOLE)
    return outcar.levels, ()


def read_vasp(path: Path) -> Run:
    """Read a vasprun.xml, which may be compressed. Raises `InputError` if it is unfinished or unconverged."""
    with (
        reading("it is unfinished, or no vasprun.xml with eigenvalues"),
        warnings.catch_warnings(action="ignore"),
    ):
        check_size(path)
        run = Vasprun(path, parse_dos=False, parse_potcar_file=False)
        _check_ground_state(run)
        structure = run.final_structure
        functional = _functional(run, _valence(path))
        cause = _unconverged(run, functional)
        eigenvalues = np.array([values[:, :, 0] for values in run.eigenvalues.values()])
        electrons = run.parameters["NELECT"]
    crystal = read_crystal(structure)
    levels, notes = _levels(path, run)
    try:
        vbm, cbm = band_edges(eigenvalues, electrons, bool(run.parameters.get("LNONCOLLINEAR")))
    except InputError as error:
        raise InputError(cause or str(error)) from error
    if cause:
        raise InputError(f"{cause} ({crystal.formula}, {functional}, gap so far {cbm - vbm:.3f} eV)")
    potentials = {_element(name): Pseudopotential(name) for name in run.potcar_symbols}
    return Run(
        path=path,
        code="VASP",
        crystal=crystal,
        functional=functional,
        pseudopotentials=potentials,
        vbm=vbm,
        cbm=cbm,
        levels=levels,
        notes=notes,
    )
