"""What papers did, once the recipes are fetched: for the target itself, and for those most like it."""

from collections import Counter, defaultdict
from dataclasses import dataclass
from functools import lru_cache
from statistics import median

import numpy as np
import pandas as pd

from lumiscout.chemistry.elements import LANTHANIDES, N_ELEMENTS, NUMBER, SYMBOLS
from lumiscout.chemistry.notation.substitution import anions_of, cations_of, total
from lumiscout.datasets.on_record import data_state
from lumiscout.datasets.syntheses import SOLID_STATE, fetched_syntheses, read_target
from lumiscout.io.texts import counted
from lumiscout.planning.synthesis.reagents.analysis import GASEOUS
from lumiscout.planning.synthesis.target import Target

MAX_SHOWN = 5
_ALIKE = (("Ca", "Sr", "Ba"), ("Na", "K", "Rb", "Cs"), ("Y", *LANTHANIDES), ("Cl", "Br", "I"))
STAND_IN = {symbol: symbol for symbol in SYMBOLS} | {symbol: group[0] for group in _ALIKE for symbol in group}
"""For each element, the one that stands for its like."""

_CANDIDATES = 200
_LIKE_ELEMENT = 0.5
_MISSING_DOPANT = 0.4
"""These two count against 1 for any other element that only the paper or only the target has."""
_ANION_WEIGHT = 0.4
_FARTHEST = 0.4
_OTHER_DOPANT = 0.08
_OTHER_CHARGE = 0.04
_NO_TEMPERATURE = 0.02
_SAME_HOST = 0.005
"""Two hosts of the same elements are one if their shares differ by less than this."""
_MOST_FURTHER_ELEMENTS = 2
"""For the co-dopants and fluxes of a paper on the same phosphor."""

_HYDROGEN = "hydrogen"
_CARBON = "CO or carbon"
_AIR = "air"
_GASES = {
    "ammonia": ("ammonia",),
    "H2S": ("hydrogen sulfide",),
    _HYDROGEN: ("hydrogen",),
    _CARBON: ("carbon monoxide", "thermal carbon"),
    "N2 or Ar": ("nitrogen", "argon"),
    "oxygen": ("oxygen",),
    _AIR: ("air", "ambient"),
}
"""Each atmosphere's mined words. A paper that names several is counted under the first."""


@dataclass(frozen=True)
class MinedTarget:
    """What a paper made: the host's elements and `_shares`, and its dopants' charges where it states them."""

    elements: frozenset[str]
    shares: dict[str, float]
    dopants: dict[str, int | None]


@dataclass(frozen=True)
class Precedent:
    """The papers on the same host and activator. Each list has one entry for each paper that says."""

    phosphor: str
    papers: int
    temperatures_c: list[float]
    hours: list[float]
    gases: list[str]
    precursors: list[str]

    def __str__(self) -> str:
        if not self.papers:
            return ""
        parts = [self._on_temperature(), self._on_hours(), self._on_gases(), self._on_precursors()]
        return f"{counted(self.papers, 'paper')} made {self.phosphor}: {'; '.join(filter(None, parts))}"

    def _on_temperature(self) -> str:
        if not self.temperatures_c:
            return "no temperature was mined"
        lowest = min(self.temperatures_c)
        highest = max(self.temperatures_c)
        if lowest == highest:
            return f"at {lowest:.0f} °C"
        middle = median(self.temperatures_c)
        spread = f"the median of {len(self.temperatures_c)}, from {lowest:.0f} to {highest:.0f}"
        return f"at {middle:.0f} °C ({spread})"

    def _on_hours(self) -> str:
        return f"for {round(median(self.hours), 1):g} h" if self.hours else ""

    def _on_gases(self) -> str:
        commonest = Counter(self.gases).most_common(3)
        return "in " + ", ".join(f"{gas} ({papers})" for gas, papers in commonest) if commonest else ""

    def _on_precursors(self) -> str:
        ((precursors, papers),) = Counter(self.precursors).most_common(1)
        return f"from {precursors}" + (f" ({papers})" if self.papers > 1 else "")


def _shares(amounts: dict[str, float]) -> dict[str, float]:
    """Return shares that sum to 1, half under each element and half under its kind, so that Ba is near Sr."""
    shares = defaultdict[str, float](float)
    for ions, weight in ((anions_of(amounts), _ANION_WEIGHT), (cations_of(amounts), 1 - _ANION_WEIGHT)):
        for symbol in ions:
            half = weight * amounts[symbol] / total(amounts, ions) / 2
            shares[symbol] += half
            shares[f"~{STAND_IN[symbol]}"] += half
    return shares


def _difference(shares: dict[str, float], others: dict[str, float]) -> float:
    return 1 - sum(min(share, others.get(name, 0)) for name, share in shares.items())


@lru_cache(maxsize=2**15)
def _mined_target(target: str, definitions: str) -> MinedTarget | None:
    phosphor = read_target(target, definitions)
    if phosphor is None:
        return None
    dopants = {dopant.element: dopant.charge for dopant in phosphor.activators}
    return MinedTarget(frozenset(phosphor.composition), _shares(phosphor.composition), dopants)


def _gas(mined: str) -> str:
    words = mined.split(", ")
    return next((gas for gas, names in _GASES.items() if any(name in words for name in names)), "")


def _has_activator(made: MinedTarget, gas: str, target: Target) -> bool:
    """Whether a paper has the target's first dopant in no other charge, or both are undoped."""
    if not target.dopants:
        return not made.dopants
    activator = target.dopants[0]
    if activator not in made.dopants:
        return False
    charge = made.dopants[activator]
    if charge is None and activator == "Eu":
        charge = {_HYDROGEN: 2, _CARBON: 2, _AIR: 3}.get(gas)
    return charge in (None, target.charges[activator])


class Library:
    """The mined recipes, indexed by the elements of their precursors, so that few need to be parsed."""

    def __init__(self, recipes: pd.DataFrame) -> None:
        self.columns = {name: column.to_numpy() for name, column in recipes.items()}
        self.system_of_row, systems = pd.factorize(recipes.elements)
        self.has_element = np.zeros((len(systems), N_ELEMENTS), dtype=np.float32)
        elements = [system.split() for system in systems.tolist()]
        rows = np.repeat(np.arange(len(elements)), [len(own) for own in elements])
        self.has_element[rows, [NUMBER[symbol] for own in elements for symbol in own]] = 1
        self.has_element[:, [NUMBER[symbol] for symbol in GASEOUS]] = 0
        self.n_elements = self.has_element.sum(axis=1)

    def _made(self, row: int) -> MinedTarget | None:
        return _mined_target(self.columns["target"][row], self.columns["definitions"][row])

    def _candidates(self, target: Target) -> list[int]:
        """Return the recipes whose precursors bring most nearly the target's elements."""
        own = target.amounts.keys() - GASEOUS
        kinds = {STAND_IN[symbol] for symbol in own}
        cost_of_extra = np.array(
            [_LIKE_ELEMENT if STAND_IN[symbol] in kinds else 1 for symbol in SYMBOLS], np.float32
        )
        cost_of_extra[[NUMBER[symbol] for symbol in own]] = 0
        distance = self.has_element @ cost_of_extra
        for symbol in sorted(own):
            cost_of_missing = _MISSING_DOPANT if symbol in target.dopants else 1
            distance += cost_of_missing * (1 - self.has_element[:, NUMBER[symbol]])
        return np.argsort(distance[self.system_of_row], kind="stable")[:_CANDIDATES].tolist()

    def _distance(self, row: int, shares: dict[str, float], target: Target) -> float:
        made = self._made(row)
        if made is None:
            return np.inf
        distance = _difference(shares, made.shares)
        distance += _OTHER_DOPANT * min(len(made.dopants.keys() ^ set(target.dopants)), 2) / 2
        if any(made.dopants.get(symbol) not in (None, target.charges[symbol]) for symbol in target.dopants):
            distance += _OTHER_CHARGE
        if np.isnan(self.columns["temperature_c"][row]):
            distance += _NO_TEMPERATURE
        return round(distance, 6)

    def _line(self, row: int) -> str:
        temperature = self.columns["temperature_c"][row]
        parts = [
            f"{self.columns['target'][row]} from {self.columns['precursors'][row]}",
            "" if np.isnan(temperature) else f"{temperature:.0f} °C",
            self.columns["atmosphere"][row],
            f"doi {self.columns['doi'][row]}",
        ]
        return ", ".join(filter(None, parts))

    def nearest(self, target: Target) -> list[str]:
        """Return one line for each of the nearest papers, as it was mined."""
        shares = _shares(target.host_amounts)
        ranked = sorted((self._distance(row, shares, target), row) for row in self._candidates(target))
        row_of_paper = dict[str, int]()
        for distance, row in ranked:
            if distance < _FARTHEST:
                row_of_paper.setdefault(self.columns["doi"][row], row)
        return [self._line(row) for row in list(row_of_paper.values())[:MAX_SHOWN]]

    def _same_phosphor(self, target: Target) -> list[int]:
        """Return one recipe of each paper on this phosphor: one with a temperature, if there is any."""
        needed = [NUMBER[symbol] for symbol in {*target.host_amounts, *target.dopants[:1]} - GASEOUS]
        further = _MOST_FURTHER_ELEMENTS if target.dopants else 0
        fits = self.has_element[:, needed].all(axis=1) & (self.n_elements <= len(needed) + further)
        rows = np.flatnonzero(fits[self.system_of_row])
        rows = rows[np.argsort(np.isnan(self.columns["temperature_c"][rows]), kind="stable")]
        shares = _shares(target.host_amounts)
        row_of_paper = dict[str, int]()
        for row in rows.tolist():
            made = self._made(row)
            if made is None or made.elements != target.host_amounts.keys():
                continue
            gas = _gas(self.columns["atmosphere"][row])
            if _difference(shares, made.shares) < _SAME_HOST and _has_activator(made, gas, target):
                row_of_paper.setdefault(self.columns["doi"][row], row)
        return list(row_of_paper.values())

    def precedent(self, target: Target) -> Precedent:
        """Return the conditions of the papers that made this very phosphor."""
        rows = self._same_phosphor(target)
        temperatures = self.columns["temperature_c"][rows]
        hours = self.columns["hours"][rows]
        return Precedent(
            phosphor=f"{target.host} with {target.dopant_ions[0]}"
            if target.dopants
            else f"undoped {target.host}",
            papers=len(rows),
            temperatures_c=temperatures[~np.isnan(temperatures)].tolist(),
            hours=hours[~np.isnan(hours)].tolist(),
            gases=list(filter(None, map(_gas, self.columns["atmosphere"][rows]))),
            precursors=self.columns["precursors"][rows].tolist(),
        )


def library() -> Library | None:
    """Return the mined recipes, or None until they are fetched."""
    return _library(data_state([SOLID_STATE]))


@lru_cache(maxsize=1)
def _library(state: tuple[str, ...]) -> Library | None:
    recipes = fetched_syntheses()
    return None if recipes is None else Library(recipes)
