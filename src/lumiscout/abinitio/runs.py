"""What a finished calculation says, whichever program made it."""

import bz2
import gzip
import lzma
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import IO

import numpy as np

from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.chemistry.crystals.unit_cells import charges_of
from lumiscout.chemistry.elements import NUMBER, element_property
from lumiscout.errors import InputError, LumiscoutError
from lumiscout.io.files import decode

_OPENERS: dict[str, Callable] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open, ".lzma": lzma.open}
MAX_OUTPUT_MB = 1000
MIN_GAP_EV = 0.05
UNKNOWN_U = "U(values not printed)"
DYNAMICS = "it is a molecular dynamics run: give a static run or a relaxation"


@dataclass(frozen=True)
class Functional:
    """A semi-local functional, with any exact exchange (screening in 1/Å) and additions such as +U."""

    base: str
    exact_exchange: float = 0
    screening: float = 0
    additions: tuple[str, ...] = ()
    quasiparticle: bool = False
    """Whether `base` is a kind of GW."""

    @property
    def opens_gap(self) -> bool:
        """Whether its gaps are large enough for a level diagram."""
        return self.quasiparticle or self.exact_exchange > 0

    def __str__(self) -> str:
        name = self.base
        if self.screening:
            name = {"PBE": "HSE", "PBEsol": "HSEsol"}.get(name, f"screened {name}")
            name += f"(α={self.exact_exchange:g}, ω={self.screening:g}/Å)"
        elif self.exact_exchange:
            name += f" hybrid(α={self.exact_exchange:g})"
        return "+".join((name, *self.additions))


PBE = Functional("PBE")


@dataclass(frozen=True)
class Pseudopotential:
    """Two are the same if their checksums are, or their names where a program prints no checksum."""

    name: str
    checksum: str = ""

    def matches(self, other: "Pseudopotential") -> bool:
        return (
            self.checksum == other.checksum if self.checksum and other.checksum else self.name == other.name
        )


@dataclass(frozen=True, eq=False)
class Run:
    """A converged run. Energies are in eV, on the program's own scale.

    `levels` holds, for each element, the energies that runs can be aligned on, by name and best first.
    """

    path: Path
    code: str
    crystal: Crystal
    functional: Functional
    pseudopotentials: dict[str, Pseudopotential]
    vbm: float
    cbm: float
    levels: dict[str, dict[str, float]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def gap(self) -> float:
        return self.cbm - self.vbm

    @cached_property
    def anions(self) -> list[str]:
        """The most abundant first. Where nothing is an anion, the most electronegative element stands in."""
        amounts = self.crystal.composition
        electronegativity = element_property("electronegativity")
        ordered = sorted(amounts, key=lambda symbol: -electronegativity[NUMBER[symbol]])
        charges = charges_of(amounts)
        return sorted((s for s in ordered if charges[s] < 0), key=lambda s: -amounts[s]) or ordered[:1]


def band_edges(eigenvalues: np.ndarray, electrons: float, spinors: bool = False) -> tuple[float, float]:
    """The valence band top and conduction band bottom, from eigenvalues of shape (spins, k-points, bands).

    Bands are filled by counting electrons, so the smearing of a run does not matter.
    """
    spins, _, bands = eigenvalues.shape
    per_band = 1 if spins == 2 or spinors else 2
    states = electrons / per_band
    if abs(states - round(states)) > 1e-3:
        raise InputError(f"its {electrons:g} electrons leave a band partly filled, so it has no gap")
    filled = round(states)
    ordered = np.sort(eigenvalues, axis=2)
    tops = ordered.max(axis=1)
    bottoms = ordered.min(axis=1)
    if filled >= spins * bands:
        raise InputError("it has no empty bands: run it with more bands (nbnd or NBANDS)")
    # The filled bands are those with the lowest tops, of whichever spin.
    order = np.argsort(tops, axis=None, kind="stable")
    vbm = float(tops.ravel()[order[:filled]].max())
    cbm = float(bottoms.ravel()[order[filled:]].min())
    if tops[:, -1].min() <= vbm:
        raise InputError("one spin has no empty bands: run it with more bands (nbnd or NBANDS)")
    return checked_edges(vbm, cbm)


def checked_edges(vbm: float, cbm: float) -> tuple[float, float]:
    if not cbm - vbm >= MIN_GAP_EV:
        raise InputError("it has no gap: the run is metallic")
    return vbm, cbm


def mean_by_element(symbols: list[str], values: list[float]) -> dict[str, float]:
    elements = np.array(symbols)
    numbers = np.array(values, dtype=float)
    return {symbol: float(numbers[elements == symbol].mean()) for symbol in dict.fromkeys(symbols)}


def charge_of_cell(valence: float, electrons: float) -> list[str]:
    """As an addition to the functional: a charged cell has another energy scale than the neutral host."""
    charge = round(valence - electrons, 2)
    return [f"charge({charge:g})"] if charge else []


def check_size(path: Path) -> None:
    size = path.stat().st_size
    if path.suffix.lower() == ".gz" and size >= 4:
        with path.open("rb") as stream:
            stream.seek(size - 4)  # gzip ends with the unpacked size
            if int.from_bytes(stream.read(), "little") > MAX_OUTPUT_MB * 2**20:
                raise InputError(f"{path.name} is cut short, or unpacks to more than {MAX_OUTPUT_MB:,} MB")
    if size > MAX_OUTPUT_MB * 2**20:
        raise InputError(f"{path.name} is larger than the limit of {MAX_OUTPUT_MB:,} MB")


def open_unpacked(path: Path) -> IO[bytes]:
    """Open a file for reading, and unpack it if its name says that it is compressed."""
    opener = _OPENERS.get(path.suffix.lower(), open)
    return opener(path, "rb")


def read_text(path: Path) -> str:
    """A program's output, which may be compressed, with plain line ends and no blanks before them."""
    check_size(path)
    with open_unpacked(path) as stream:
        data = stream.read(MAX_OUTPUT_MB * 2**20 + 1)
    if len(data) > MAX_OUTPUT_MB * 2**20:
        raise InputError(f"{path.name} unpacks to more than the limit of {MAX_OUTPUT_MB:,} MB")
    return "".join(f"{line.rstrip()}\n" for line in decode(data).splitlines())


@contextmanager
def reading(cause: str) -> Iterator[None]:
    """Turn whatever a parser raises into an `InputError`, so that one file never stops the others."""
    try:
        yield
    except LumiscoutError:
        raise
    except PermissionError as error:
        raise InputError(f"cannot read {error.filename}: {error.strerror}") from error
    except Exception as error:
        raise InputError(cause) from error
