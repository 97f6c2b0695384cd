"""What the user is looking for."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, fields
from typing import Any

from lumiscout.chemistry.descriptors import ANION_FAMILIES
from lumiscout.errors import UsageError
from lumiscout.physics.colour import COLOURS
from lumiscout.physics.units import MIN_NM
from lumiscout.prediction.verdicts import CE3_VERDICTS, EU2_VERDICTS
from lumiscout.screening.species import Names, element_symbol, split_names, split_system

EU, CE = "Eu2+", "Ce3+"
PREFIX = {EU: "eu2", CE: "ce3"}
VERDICTS = {EU: EU2_VERDICTS, CE: CE3_VERDICTS}
SAFEGUARDS = {
    "radioactive": "not radioactive",
    "toxic": "not toxic",
    "reactive": "not reactive or volatile",
    "quenching": "no quenching ion",
    "no-site": "a site for the activator",
    "extrapolated": "inside the models' domains",
}
"""What a wish can `allow`, and the criterion that this lifts."""
HALIDES = {"chloride": "Cl", "bromide": "Br", "iodide": "I"}
PEAK_TOLERANCE_NM = 15
MAX_HULL_EV = 0.05
_ACTIVATORS = {"eu": EU, "eu2": EU, "eu2+": EU, "eu²⁺": EU, "ce": CE, "ce3": CE, "ce3+": CE, "ce³⁺": CE}

_RANGES = {
    "chip_nm": (200, 700),
    "min_eu2_probability": (0, 1),
    "min_density": (0, 23),
    "max_density": (0, 23),
    "min_z_eff": (0, 100),
    "min_gap_ev": (0, 15),
    "max_hull_ev": (0, 5),
}


@dataclass(frozen=True)
class Wish:
    """Every field is optional. Lists may be given as one text: `ban="Lu, Sc"`.

    With no `activator`, a scintillator means Ce3+, and a colour, peak, chip or Eu2+ probability means Eu2+.
    Failing those, each host is judged for the activator that suits it better.
    """

    activator: str | None = None
    colour: str | None = None
    peak_nm: float | str | tuple[float, float] | None = None
    """A window (520, 540) or "520-540", or one peak, which means ±15 nm."""
    chip_nm: float | None = None
    """The wavelength of an LED that has to excite it."""
    scintillator: bool = False
    verdict: Names = ()
    """The verdicts to accept, or "any". By default, once there is an activator, it has to be able to emit."""
    min_eu2_probability: float | None = None
    min_density: float | None = None
    max_density: float | None = None
    min_z_eff: float | None = None
    min_gap_ev: float | None = None
    require: Names = ()
    require_any: Names = ()
    ban: Names = ()
    anion: Names = ()
    """Anion families. "halide" takes in fluorides too."""
    reported: bool | None = None
    """False keeps hosts that are not reported with the activator, and True those that are."""
    made: bool = False
    """Whether to drop hypothetical hosts."""
    max_hull_ev: float = MAX_HULL_EV
    """Per atom, where the source gives it. Twice as much is accepted of a compound that has been made."""
    allow: Names = ()

    def __post_init__(self) -> None:
        clean: dict[str, Any] = {
            "activator": self.activator and _activator(self.activator),
            "colour": self.colour
            and _choice("colour", self.colour.lower().replace("uv", "ultraviolet"), COLOURS),
            "peak_nm": None if self.peak_nm is None else _window(self.peak_nm),
            "anion": tuple(_anion(name) for name in split_names(self.anion)),
            "allow": tuple(_choice("safeguard", n, (*SAFEGUARDS, "all")) for n in split_names(self.allow)),
            "verdict": tuple(name.lower().replace("-", "_") for name in split_names(self.verdict)),
        }
        for name in ("require", "require_any", "ban"):
            clean[name] = tuple(map(element_symbol, split_system(getattr(self, name))))
        for name, value in clean.items():
            object.__setattr__(self, name, value)
        self._check()

    def _check(self) -> None:
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            if value is not None and not (isinstance(value, int | float) and low <= value <= high):
                raise UsageError(f"{name} must be a number from {low} to {high}, not {value}")
        if self.colour and self.peak_nm:
            raise UsageError("give a colour or a peak, not both")
        if clash := set(self.ban) & set(self.require):
            raise UsageError(f"{min(clash)} is both required and banned")
        if (self.min_density or 0) > (self.max_density or math.inf):
            raise UsageError("the lowest density is above the highest")
        if self.activator == CE and self.min_eu2_probability is not None:
            raise UsageError("the Eu2+ probability is no criterion for Ce3+")
        for name in self.verdict:
            _choice(
                "verdict", name, dict.fromkeys([*(v for a in self.activators for v in VERDICTS[a]), "any"])
            )

    @property
    def activators(self) -> tuple[str, ...]:
        if self.activator:
            return (self.activator,)
        if self.min_eu2_probability is not None:
            return (EU,)
        return (CE,) if self.scintillator else (EU,) if self.window or self.chip_nm else (EU, CE)

    @property
    def window(self) -> tuple[float, float] | None:
        """The emission peaks that are wanted, in nm."""
        return COLOURS[self.colour] if self.colour else _window(self.peak_nm) if self.peak_nm else None

    @property
    def must_shine(self) -> bool:
        """Whether hosts go in which the activator is not expected to emit; otherwise they only rank low."""
        return not self.verdict and len(self.activators) == 1

    def allows(self, safeguard: str) -> bool:
        return safeguard in self.allow or "all" in self.allow

    def changes(self) -> dict[str, Any]:
        """The fields that differ from their defaults."""
        return {f.name: getattr(self, f.name) for f in fields(self) if getattr(self, f.name) != f.default}

    def describe(self) -> str:
        """The wish in a line: "green Eu2+ phosphor, oxide, not reported"."""
        use = "scintillator" if self.scintillator else "phosphor" if self.window or self.chip_nm else "host"
        parts = [
            " ".join(filter(None, [self.colour, " or ".join(self.activators), use])),
            self.peak_nm and self.window and "peak {:g}–{:g} nm".format(*self.window),
            self.chip_nm and f"for a {self.chip_nm:g} nm chip",
            " or ".join(self.anion),
            self.min_eu2_probability and f"Eu2+ probability ≥ {self.min_eu2_probability:g}",
            self.min_density and f"density ≥ {self.min_density:g} g/cm³",
            self.max_density and f"density ≤ {self.max_density:g} g/cm³",
            self.min_z_eff and f"Z_eff ≥ {self.min_z_eff:g}",
            self.min_gap_ev and f"PBE gap ≥ {self.min_gap_ev:g} eV",
            self.require and f"with {' and '.join(self.require)}",
            self.require_any and f"with {' or '.join(self.require_any)}",
            self.ban and f"no {' or '.join(self.ban)}",
            {True: "reported", False: "not reported", None: ""}[self.reported],
            self.made and "made before",
        ]
        line = ", ".join(str(part) for part in parts if part)
        return line[0].upper() + line[1:]


def _choice(what: str, name: str, choices: Iterable[str]) -> str:
    if name.strip().lower() not in choices:
        raise UsageError(f"there is no {what} {name!r}: choose from {', '.join(choices)}")
    return name.strip().lower()


def _activator(name: str) -> str:
    if name.strip().lower() not in _ACTIVATORS:
        raise UsageError(f"the activator must be Eu2+ or Ce3+, not {name!r}")
    return _ACTIVATORS[name.strip().lower()]


def _anion(name: str) -> str:
    word = name.lower().removesuffix("s").replace("sulphide", "sulfide")
    return _choice("anion family", word, (*ANION_FAMILIES[:-1], *HALIDES))


def _window(peak: float | str | tuple[float, float]) -> tuple[float, float]:
    text = peak.lower().replace("nm", "").strip() if isinstance(peak, str) else None
    try:
        ends = re.split(r"\s*(?:\.\.|to|[-–:,\s])\s*", text) if text else peak
        numbers = sorted(map(float, ends)) if isinstance(ends, Iterable) else [float(ends)]
    except (TypeError, ValueError):
        numbers = []
    if len(numbers) not in (1, 2) or not all(MIN_NM <= number <= 2000 for number in numbers):
        raise UsageError(
            f"the peak must be a wavelength in nm such as 530, or a window such as 520-540, not {peak!r}"
        )
    spread = PEAK_TOLERANCE_NM * (numbers[0] == numbers[-1])
    return numbers[0] - spread, numbers[-1] + spread
