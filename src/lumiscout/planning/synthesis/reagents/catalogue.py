"""The reagents that are known by name. Each has one row of catalogue.csv.

A row holds what a reagent's classes do not tell, so most cells are empty:

| column | meaning |
|---|---|
| `source_of` | the element that it may bring into an oxide. The first such row is the usual one |
| `state` | `liquid` or `gas` at room temperature; empty for a solid |
| `melts_c` | the melting point of a halide, recalled and rounded. It only sets the range for an ampoule |
| `gives_off` | further gases that heat drives out |
| `hazard` | further harm that it may do |
| `handling` | a key of `HANDLING`, which replaces what its classes say |
"""

import csv
import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from lumiscout.chemistry.notation.formula import FormulaParser, composition
from lumiscout.planning.synthesis.reagents.classes import GLOVEBOX
from lumiscout.planning.synthesis.reagents.labels import ReagentLabel
from lumiscout.planning.synthesis.target import Amounts

SOLID = "solid"
LIQUID = "liquid"
GAS = "gas"
HANDLING = {
    "glovebox": GLOVEBOX,
    "calcine": "takes up water and CO2: fire at 1000 °C and weigh soon after",
    "hygroscopic": "hygroscopic: dry it, and weigh it quickly",
    "dry": "takes up water: dry at 250 °C",
    "silica": "a fine grade holds several per cent of water: fire it first",
    "water varies": "its water content varies: assay it",
    "assay": "its composition varies: check the assay",
    "poor in nitrogen": f"{GLOVEBOX}; it is often poorer in nitrogen than its label says",
    "holds oxygen": "holds about 1% of oxygen: keep it dry",
    "alkoxide": "a liquid that hydrolyses in air: weigh it in a closed vial",
    "fuming": "a fuming liquid: weigh it in a closed syringe or vial",
    "solution": "sold as a solution: give its strength as its purity",
    "home-made": "seldom sold: made from KMnO4, KHF2 and H2O2 in cold HF",
    "lumps": "a soft metal that melts near room temperature: weigh it cold",
}
_SYMBOL = re.compile("[A-Z][a-z]?")
_OF_WATER = frozenset("HO")
Identity = tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Declaration:
    """One row of the catalogue. The defaults are those of a reagent that has none."""

    label: ReagentLabel | None = None
    source_of: str = ""
    state: str = SOLID
    melts_c: float | None = None
    gives_off: tuple[str, ...] = ()
    hazard: str = ""
    handling: str = ""


def identity_of(amounts: Amounts) -> Identity:
    """Return what all spellings of a compound share: each element's share of the atoms."""
    atoms = sum(amounts.values())
    return tuple(sorted((symbol, round(n / atoms, 4)) for symbol, n in amounts.items()))


def _label(formula: str) -> ReagentLabel:
    """Read one of our own formulas. They need none of the slow checks of `read_label`."""
    hydrate = re.fullmatch(r"(.*)·([0-9]*)H2O", formula)
    dry = hydrate[1] if hydrate else formula
    water = float(hydrate[2] or 1) if hydrate else 0.0
    return ReagentLabel(dry, composition(FormulaParser(dry).parse()), water)


def _declaration(row: dict[str, str]) -> Declaration:
    return Declaration(
        label=_label(row["formula"]),
        source_of=row["source_of"],
        state=row["state"] or SOLID,
        melts_c=float(row["melts_c"]) if row["melts_c"] else None,
        gives_off=tuple(row["gives_off"].split()),
        hazard=row["hazard"],
        handling=HANDLING[row["handling"]] if row["handling"] else "",
    )


@cache
def _rows() -> list[dict[str, str]]:
    """Return the rows as text. A recipe needs few of them, so each is parsed only when it is asked for."""
    with Path(__file__).with_name("catalogue.csv").open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def catalogue() -> list[Declaration]:
    return [_declaration(row) for row in _rows()]


def sources_of(element: str) -> list[Declaration]:
    """Return the rows of the reagents that may bring an element into an oxide."""
    return [_declaration(row) for row in _rows() if row["source_of"] == element]


@cache
def _rows_by_elements() -> dict[frozenset[str], list[dict[str, str]]]:
    found: dict[frozenset[str], list[dict[str, str]]] = {}
    for row in _rows():
        elements = frozenset(_SYMBOL.findall(row["formula"])) - _OF_WATER
        found.setdefault(elements, []).append(row)
    return found


@cache
def _with_elements(elements: frozenset[str]) -> list[Declaration]:
    return [_declaration(row) for row in _rows_by_elements().get(elements, [])]


def declarations_like(amounts: Amounts) -> list[Declaration]:
    """Return the rows that have the same elements as a compound, apart from hydrogen and oxygen."""
    return _with_elements(frozenset(amounts) - _OF_WATER)


def declarations_of(dry: Amounts) -> list[Declaration]:
    """Return the rows of a compound: that of the dry one, that of its hydrate, or both."""
    identity = identity_of(dry)
    return [row for row in declarations_like(dry) if row.label and identity_of(row.label.amounts) == identity]
