"""From moles to masses on the balance, with the user's purities, excesses and fluxes."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from lumiscout.chemistry.elements import NUMBER
from lumiscout.errors import InputError, UsageError
from lumiscout.io.cells import read_number
from lumiscout.planning.synthesis.families import FROM_HF
from lumiscout.planning.synthesis.reactions import Reaction
from lumiscout.planning.synthesis.reagents import Reagent, reagent
from lumiscout.planning.synthesis.target import molar_mass

Names = str | Iterable[str]
Percents = float | Names | Mapping[str, float]
HOST = "host"
DOPANT = "dopant"
FLUX = "flux"
MAX_ENTRIES = 20
_EVERY = ""
_LEAST_PURITY = 1
"""A purity up to this is surely a fraction, typed for a percentage."""
_MOST_EXTRA = 1000  # per cent


def _entries(option: str, texts: Names) -> list[str]:
    """Parted by spaces, semicolons and commas, but not at a decimal comma."""
    joined = re.sub(r" ?= ?", "=", " ".join(" ".join([texts] if isinstance(texts, str) else texts).split()))
    entries = [entry for entry in re.split(r"[ ;]|,(?![0-9])", joined.replace(" %", "%")) if entry]
    if len(entries) > MAX_ENTRIES:
        raise UsageError(f"{option} takes {MAX_ENTRIES} entries, not {len(entries):,}")
    return entries


def _reagent(option: str, name: str) -> Reagent:
    try:
        found = reagent(name)
    except InputError as error:
        raise UsageError(f"{option}: {error}") from error
    if not found.solids:
        raise UsageError(f"{option}: {name} leaves nothing in the crucible")
    return found


def read_reagents(option: str, names: Names) -> tuple[Reagent, ...]:
    return tuple(dict.fromkeys(_reagent(option, name) for name in _entries(option, names)))


def _percents(option: str, given: Percents, lowest: float, highest: float) -> dict[str, float]:
    """By formula or element, from "SrCO3=99.5" or a mapping. A bare number has the key `_EVERY`."""
    if isinstance(given, Mapping):
        given = [f"{name}={value}" for name, value in given.items()]
    found = {}
    for entry in _entries(option, str(given) if isinstance(given, int | float) else given):
        name, _, text = entry.rpartition("=")
        try:
            value = read_number(text.removesuffix("%"), None)
        except ValueError as error:
            raise UsageError(f"{option}: {error}: write NAME=PERCENT") from error
        if not lowest < value <= highest:
            raise UsageError(f"{option} is in per cent, above {lowest} and up to {highest}: not {text!r}")
        if not name and option != "purity":
            raise UsageError(f"{option} needs a name: write NAME={text}")
        found[name and _reagent(option, name).formula] = value
    return found


def _applies(name: str, source: Reagent) -> bool:
    return name == _EVERY or (
        name in source.solids if name in NUMBER else reagent(name).identity == source.identity
    )


def _percent(percents: dict[str, float], source: Reagent, default: float) -> float:
    """A formula goes before an element, and that before a bare number."""
    names = [name for name in percents if _applies(name, source)]
    return percents[min(names, key=lambda name: (name == _EVERY, name in NUMBER))] if names else default


@dataclass(frozen=True)
class Portion:
    """`mmol` is of the pure substance, with its excess."""

    source: Reagent
    role: str
    mmol: float
    purity_percent: float
    excess_percent: float

    @property
    def mass_g(self) -> float:
        return self.mmol / 1000 * self.source.molar_mass * 100 / self.purity_percent


@dataclass(frozen=True)
class Bench:
    """What the user says of the bottles, in per cent. A flux is a share of the product's mass."""

    purity: dict[str, float] = field(default_factory=dict)
    excess: dict[str, float] = field(default_factory=dict)
    flux: dict[str, float] = field(default_factory=dict)

    @classmethod
    def read(cls, purity: Percents, excess: Percents, flux: Percents) -> "Bench":
        return cls(
            _percents("purity", purity, _LEAST_PURITY, 100),
            _percents("excess", excess, -100, _MOST_EXTRA),
            _percents("flux", flux, 0, _MOST_EXTRA),
        )

    @property
    def fluxes(self) -> list[Reagent]:
        return list(map(reagent, self.flux))

    def weigh(self, reaction: Reaction, grams: float) -> list[Portion]:
        product = reaction.product
        portions = []
        mmol = 1000 * grams / molar_mass(product.amounts)
        for source, moles in reaction.weighed.items():
            role = HOST if source.solids.isdisjoint(product.dopants) else DOPANT
            purity = _percent(self.purity, source, 100)
            excess = _percent(self.excess, source, 0)
            portions.append(Portion(source, role, mmol * moles * (1 + excess / 100), purity, excess))
        fluxes = {} if product.family is FROM_HF else self.flux
        for source, share in zip(map(reagent, fluxes), fluxes.values(), strict=True):
            amount = 1000 * grams * share / 100 / source.molar_mass
            portions.append(Portion(source, FLUX, amount, _percent(self.purity, source, 100), 0))
        return portions

    def check_used(self, precursors: Iterable[Reagent]) -> None:
        """A name that matches nothing would leave a mass silently uncorrected."""
        weighed = list(dict.fromkeys(precursors))
        for option, sources in (("purity", [*weighed, *self.fluxes]), ("excess", weighed)):
            for name in getattr(self, option):
                if not any(_applies(name, source) for source in sources):
                    listed = ", ".join(source.formula for source in sources[:MAX_ENTRIES])
                    raise UsageError(
                        f"{option}: {name} is not among the precursors ({listed}): "
                        "correct it, or name it under use as well"
                    )
