"""The published syntheses that are most like a target, once the recipes are fetched."""

from collections import defaultdict
from functools import lru_cache

import numpy as np
import pandas as pd

from lumiscout.chemistry.elements import LANTHANIDES, N_ELEMENTS, NUMBER, SYMBOLS
from lumiscout.chemistry.notation.substitution import anions_of, cations_of, total
from lumiscout.datasets.on_record import data_state
from lumiscout.datasets.syntheses import SOLID_STATE, fetched_syntheses, read_target
from lumiscout.planning.synthesis.reagents import GASEOUS
from lumiscout.planning.synthesis.target import Target

MAX_SHOWN = 5
_ALIKE = (("Ca", "Sr", "Ba"), ("Na", "K", "Rb", "Cs"), ("Y", *LANTHANIDES), ("Cl", "Br", "I"))
STAND_IN = {symbol: symbol for symbol in SYMBOLS} | {symbol: group[0] for group in _ALIKE for symbol in group}
"""For each element, the one that stands for its like."""
_CANDIDATES = 200
_LIKE_ELEMENT, _MISSING_DOPANT = 0.5, 0.4
"""Against 1 for any other element that only one of the two has."""
_ANION_WEIGHT = 0.4
_FARTHEST = 0.4
_OTHER_DOPANT = 0.08
_OTHER_CHARGE = 0.04
_NO_TEMPERATURE = 0.02


def _shares(amounts: dict[str, float]) -> dict[str, float]:
    """Shares that sum to 1, half of each under its element and half under its kind, so that Ba is near Sr."""
    shares = defaultdict[str, float](float)
    for ions, weight in ((anions_of(amounts), _ANION_WEIGHT), (cations_of(amounts), 1 - _ANION_WEIGHT)):
        for symbol in ions:
            for name in (symbol, f"~{STAND_IN[symbol]}"):
                shares[name] += weight * amounts[symbol] / total(amounts, ions) / 2
    return shares


@lru_cache(maxsize=2**14)
def _made(target: str, definitions: str) -> tuple[dict[str, float], dict[str, int | None]] | None:
    phosphor = read_target(target, definitions)
    if phosphor is None:
        return None
    return _shares(phosphor.composition), {dopant.element: dopant.charge for dopant in phosphor.activators}


class Library:
    def __init__(self, recipes: pd.DataFrame) -> None:
        self.columns = {name: column.to_numpy() for name, column in recipes.items()}
        self.system, systems = pd.factorize(recipes.elements)
        self.has = np.zeros((len(systems), N_ELEMENTS), dtype=np.float32)
        places = [
            (row, NUMBER[s]) for row, system in enumerate(systems) for s in system.split() if s not in GASEOUS
        ]
        self.has[tuple(np.transpose(places))] = 1

    def _candidates(self, target: Target) -> list[int]:
        """The recipes whose precursors bring most nearly the target's elements. Only these are parsed."""
        own = target.amounts.keys() - GASEOUS
        kinds = {STAND_IN[symbol] for symbol in own}
        foreign = np.array(
            [0 if s in own else _LIKE_ELEMENT if STAND_IN[s] in kinds else 1 for s in SYMBOLS], np.float32
        )
        missing = sum(
            (1 - self.has[:, NUMBER[symbol]]) * (_MISSING_DOPANT if symbol in target.dopants else 1)
            for symbol in own
        )
        distance = (self.has @ foreign + missing)[self.system]
        return np.argsort(distance, kind="stable")[:_CANDIDATES].tolist()

    def _distance(self, row: int, shares: dict[str, float], target: Target) -> float:
        made = _made(self.columns["target"][row], self.columns["definitions"][row])
        if made is None:
            return np.inf
        theirs, dopants = made
        distance = 1 - sum(min(share, theirs.get(name, 0)) for name, share in shares.items())
        distance += _OTHER_DOPANT * min(len(dopants.keys() ^ set(target.dopants)), 2) / 2
        if any(dopants.get(symbol) not in (None, target.charges[symbol]) for symbol in target.dopants):
            distance += _OTHER_CHARGE
        if np.isnan(self.columns["temperature_c"][row]):
            distance += _NO_TEMPERATURE
        return round(distance, 6)

    def nearest(self, target: Target) -> list[str]:
        """One line for each of the nearest papers, as it was mined."""
        shares = _shares(target.host_amounts)
        papers = dict[str, int]()
        for distance, row in sorted(
            (self._distance(row, shares, target), row) for row in self._candidates(target)
        ):
            if distance < _FARTHEST:
                papers.setdefault(self.columns["doi"][row], row)
        return [self._line(row) for row in list(papers.values())[:MAX_SHOWN]]

    def _line(self, row: int) -> str:
        doi, target, precursors, temperature, atmosphere = (
            self.columns[name][row] for name in ("doi", "target", "precursors", "temperature_c", "atmosphere")
        )
        fired = "" if np.isnan(temperature) else f"{temperature:.0f} °C"
        return ", ".join(filter(None, [f"{target} from {precursors}", fired, atmosphere, f"doi {doi}"]))


def library() -> Library | None:
    """None until the recipes are fetched."""
    return _library(data_state([SOLID_STATE]))


@lru_cache(maxsize=1)
def _library(state: tuple[str, ...]) -> Library | None:
    recipes = fetched_syntheses()
    return None if recipes is None else Library(recipes)
