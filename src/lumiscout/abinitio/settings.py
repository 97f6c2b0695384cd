"""What to compute, where to run it, and what to align it on."""

import math
from dataclasses import dataclass

from lumiscout.declarations.numbers import CUTOFF, HSE, K_SPACING
from lumiscout.errors import UsageError
from lumiscout.io.files import PathLike

PSEUDO_VARIABLE = "ESPRESSO_PSEUDO"


def _check_range(name: str, value: float | None, low: float, high: float, unit: str = "") -> None:
    if value is not None and not (math.isfinite(value) and low <= value <= high):
        raise UsageError(f"{name} must lie between {low:g} and {high:g}{unit}, not {value:g}")


@dataclass(frozen=True)
class Calculation:
    """The steps for a structure: a relaxation if `relax`, then PBE, then HSE if `hse` gives its share.

    `cutoff_ry` is for the wave functions (the density gets eight times it); by default it is 60, or more
    where a pseudopotential needs it. `k_spacing` is in 1/Å, with 2π included.
    """

    relax: bool = False
    hse: float | None = None
    cutoff_ry: float | None = None
    k_spacing: float = K_SPACING.default

    def __post_init__(self) -> None:
        for name, option in (("hse", HSE), ("cutoff_ry", CUTOFF), ("k_spacing", K_SPACING)):
            object.__setattr__(self, name, option.clean(getattr(self, name)))
        _check_range("the share of exact exchange", self.hse, 0.01, 1)
        _check_range("the cutoff", self.cutoff_ry, 15, 300, " Ry")
        _check_range("the k-point spacing", self.k_spacing, 0.05, 5, " per Å")

    @property
    def steps(self) -> list[str]:
        wanted = {"relax": self.relax, "pbe": True, "hse": self.hse}
        return [step for step, is_wanted in wanted.items() if is_wanted]


@dataclass(frozen=True)
class Machine:
    """Where and how pw.x runs.

    `pw` is by default found on PATH. `pseudo_dir` is by default ESPRESSO_PSEUDO, or else the SSSP
    efficiency set of the conda environment that holds pw.x. `launcher` goes before each command, as in
    "mpirun -np 8". With `write_only`, inputs and a script are written and nothing runs.
    """

    folder: PathLike = "dft-runs"
    pw: PathLike | None = None
    pseudo_dir: PathLike | None = None
    launcher: str = ""
    write_only: bool = False


@dataclass(frozen=True)
class Reference:
    """The host that a series is pinned to, by formula or path, and its known edges against vacuum."""

    host: str
    vbm_ev: float | None = None
    cbm_ev: float | None = None

    def __post_init__(self) -> None:
        _check_range("the reference's valence band top, against vacuum,", self.vbm_ev, -20, -2, " eV")
        _check_range("the reference's conduction band bottom, against vacuum,", self.cbm_ev, -10, 4, " eV")
        if self.cbm_ev is not None and (self.vbm_ev is None or self.cbm_ev <= self.vbm_ev):
            raise UsageError("the reference's conduction band needs its valence band too, and lies above it")
