"""The kinds of host that are made in different ways, and the custom for each."""

from collections.abc import Mapping
from dataclasses import dataclass

from lumiscout.chemistry.elements import HALOGENS
from lumiscout.errors import InputError

CHALCOGENS = ("S", "Se", "Te")


@dataclass(frozen=True)
class Family:
    """`customary_c` and the texts are rules of thumb. Only oxides have enough recipes for a model."""

    name: str
    customary_c: tuple[int, int] | None
    vessel: str
    steps: tuple[str, ...]
    gas: str = ""
    reducing_gas: str = ""


AIR = "air"
FORMING_GAS = "5% H2 in N2"
_CHECK = "Regrind, check by powder diffraction, and fire again until the pattern stops changing."
_GLOVEBOX = "Weigh and grind in a glovebox, with O2 and H2O below 1 ppm."
_AMPOULE = "evacuated, sealed ampoule"

OXIDE = Family(
    "oxide",
    None,
    "alumina crucible",
    ("Grind together for 20 minutes or more.", "Fire for about 4 to 8 h.", _CHECK),
    AIR,
    FORMING_GAS,
)
OXYNITRIDE = Family(
    "oxynitride",
    (1300, 1900),
    "BN or Mo crucible",
    (
        "Grind together, dry.",
        "Fire for about 4 to 8 h. Alkaline-earth oxonitridosilicates form at the low end of the range. "
        "Sialons need the high end, under 0.5 to 1 MPa of N2.",
        _CHECK,
    ),
    "N2",
    FORMING_GAS,
)
NITRIDE = Family(
    "nitride",
    (1400, 1900),
    "BN, Mo or W crucible",
    (
        _GLOVEBOX,
        "Carry the crucible to the furnace without air.",
        "Fire for about 4 to 8 h. Above 1700 °C use 0.5 to 1 MPa of N2, or the nitrides decompose.",
        _CHECK,
    ),
    "N2",
    FORMING_GAS,
)
LOW_NITRIDE = Family(
    "nitride without a refractory network",
    (750, 1300),
    "Ta or Nb ampoule, or a covered W crucible",
    (
        _GLOVEBOX,
        "Weld the ampoule shut, or cover the crucible: lithium, magnesium and their like evaporate.",
        "Fire for about 2 to 24 h, and cool slowly. Nitridophosphates mostly need high pressure as well.",
        _CHECK,
    ),
    "N2",
    FORMING_GAS,
)
SULFIDE = Family(
    "chalcogenide",
    (700, 1200),
    "carbon-coated silica ampoule",
    (
        _GLOVEBOX,
        "Seal under vacuum. Heat slowly, with a day at 400 °C if a free chalcogen is weighed in.",
        "Fire for about 12 to 48 h. Silica softens above 1100 °C.",
        _CHECK,
    ),
    _AMPOULE,
    _AMPOULE,
)
UNDER_H2S = Family(
    "sulfide from oxides",
    (800, 1200),
    "open alumina or carbon boat, in a tube furnace",
    ("Grind together.", "Fire for about 2 to 6 h in the flowing gas, and cool in it or in Ar.", _CHECK),
    "H2S, with some H2",
    "H2S, with some H2",
)
OXYSULFIDE = Family(
    "oxychalcogenide",
    (900, 1300),
    "covered alumina or glassy-carbon crucible",
    ("Grind together, dry.", "Fire for about 3 to 6 h, with no air.", _CHECK),
    "Ar",
    "Ar",
)
FLUORIDE = Family(
    "fluoride",
    (600, 1200),
    "Pt or glassy-carbon crucible, never silica or alumina",
    (
        "Dry the fluorides, and grind them together.",
        "Fire for about 4 to 12 h, below the melting point. A little NH4HF2 keeps oxygen out.",
        _CHECK,
    ),
    "dry Ar",
    "dry 5% H2 in Ar",
)
HALIDE = Family(
    "halide",
    (500, 1000),
    "silica ampoule, carbon-coated for lithium and the rare earths",
    (
        _GLOVEBOX,
        "Dry under vacuum at about 200 °C, then seal. Use anhydrous halides: hydrates give oxyhalides.",
        "Melt some 50 °C above the highest melting point of the halides, for about 12 h.",
        "Cool slowly, or grow a crystal by the Bridgman method. Open in the glovebox.",
    ),
    _AMPOULE,
    _AMPOULE,
)
FROM_HF = Family(
    "fluoride from solution",
    None,
    "PTFE or polypropylene beaker, never glass",
    (
        "Do not fire: complex fluorides decompose, and Mn4+ is lost first.",
        "Dissolve the source of the small cation in 40 to 48% HF, then any source of the dopant.",
        "Dissolve the other salts in HF apart, and add them drop by drop, stirring, at or below 25 °C.",
        "Filter, wash with ethanol, and dry at about 70 °C.",
        "Part of the product and of the dopant stays dissolved. The alkali fluoride is usually taken in "
        "two- to threefold excess, and the dopant's share in the solid has to be measured.",
    ),
    "none: from HF solution",
    "none: from HF solution",
)

_REFRACTORY = {"Si", "Al", "B"}
_NETWORK_SHARE = 0.5
"""Of the cations. With less Si, Al and B, or with lithium as a part of it, a nitride forms far cooler."""
_LITHIUM_SHARE = 0.15
_VOLATILE_FLUORIDES = {"Si", "Ge", "Ti"}


def family_of(amounts: Mapping[str, float], charges: Mapping[str, float], dopants: tuple[str, ...]) -> Family:
    """By the anions. Raises `InputError` for what no furnace or HF bath gives."""
    anions = {symbol: -charges[symbol] * n for symbol, n in amounts.items() if charges[symbol] < 0}
    cations = {symbol: n for symbol, n in amounts.items() if symbol not in anions}
    if {"H", "C", "N"} & set(cations):
        raise InputError(
            "recipe has no route to hosts with hydrogen, carbon or nitrate, such as carbonates and ammonium "
            "salts. For a hydrate, give the anhydrous host"
        )
    if odd := sorted(set(anions) - {"O", "N", *CHALCOGENS, *HALOGENS}):
        raise InputError(
            f"recipe knows oxides, nitrides, chalcogenides and halides, not {odd[0]} as an anion"
        )
    if "N" in anions:
        return _nitride(cations, "O" in anions)
    if anions.keys() & CHALCOGENS:
        return OXYSULFIDE if "O" in anions else SULFIDE
    if 2 * anions.get("O", 0) >= sum(anions.values()) and not _from_hf(amounts, charges):
        return OXIDE
    if anions.keys() - {"O", "F"}:
        return HALIDE
    return FROM_HF if _from_hf(amounts, charges) else FLUORIDE


def _nitride(cations: Mapping[str, float], has_oxygen: bool) -> Family:
    total = sum(cations.values())
    network = sum(n for symbol, n in cations.items() if symbol in _REFRACTORY)
    if cations.get("Li", 0) > _LITHIUM_SHARE * total or not network:
        return LOW_NITRIDE
    if has_oxygen:
        return OXYNITRIDE
    return NITRIDE if network >= _NETWORK_SHARE * total else LOW_NITRIDE


def _from_hf(amounts: Mapping[str, float], charges: Mapping[str, float]) -> bool:
    """Fluorides of Mn4+, which heat reduces, and those whose binary fluoride is a gas or sublimes."""
    if amounts.get("F", 0) <= amounts.get("O", 0) or amounts.keys() & {"Cl", "Br", "I"}:
        return False
    return charges.get("Mn") == 4 or not _VOLATILE_FLUORIDES.isdisjoint(amounts)
