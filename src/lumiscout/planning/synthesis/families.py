"""The families of host that are made in different ways, and which of them a host belongs to.

A family declares its vessel, gas and range of temperature together, so that they cannot disagree. All are
rules of thumb: only oxides have enough published recipes for a model.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from lumiscout.chemistry.elements import HALOGENS
from lumiscout.errors import InputError

CHALCOGENS = ("S", "Se", "Te")
HEAVY_HALOGENS = ("Cl", "Br", "I")
AIR = "air"
FORMING_GAS = "5% H2 in N2"


@dataclass(frozen=True)
class Vessel:
    """`highest_c` is the hottest that it stands."""

    name: str
    highest_c: int
    sealed: bool = False


@dataclass(frozen=True, eq=False)
class SynthesisFamily:
    """How one kind of host is made.

    `gas` is the atmosphere, and `reducing_gas` that for Eu2+ and its like, if it differs. `hours` are those
    at the highest temperature. `advice` follows the firing. A family with `solvent` is not fired.
    """

    name: str
    vessel: Vessel
    gas: str
    customary_c: tuple[int, int] | None = None
    hours: str = "4 to 8"
    reducing_gas: str = ""
    needs_glovebox: bool = False
    advice: str = ""
    hazard: str = ""
    solvent: str = ""


_VACUUM = "evacuated, sealed ampoule"
_SILICA = Vessel("carbon-coated silica ampoule", 1100, sealed=True)
_BORON_NITRIDE = Vessel("BN crucible with a lid, in a gas-pressure furnace", 2100)
_OPEN_BOAT = Vessel("open alumina boat, in a tube furnace", 1750)
_GLASSY_CARBON = Vessel("covered glassy-carbon crucible, never silica or alumina", 2000)
_PRESSURE = "gas under pressure: only a furnace that is built for it, run by someone trained"

OXIDE = SynthesisFamily("oxide", Vessel("alumina crucible", 1750), AIR, reducing_gas=FORMING_GAS)
OXYNITRIDE = SynthesisFamily(
    "oxynitride", Vessel("BN or Mo crucible", 1900), "N2", (1300, 1650), reducing_gas=FORMING_GAS
)
NITRIDE = SynthesisFamily(
    "nitride",
    Vessel("BN, Mo or W crucible", 1900),
    "N2",
    (1400, 1700),
    reducing_gas=FORMING_GAS,
    needs_glovebox=True,
)
SIALON = SynthesisFamily(
    "sialon with a large cation",
    _BORON_NITRIDE,
    "N2 at 0.5 to 1 MPa",
    (1600, 1900),
    advice="Without the pressure, silicon nitride decomposes above 1700 °C.",
    hazard=_PRESSURE,
)
CERAMIC_NITRIDE = replace(
    SIALON, name="β-sialon, AlON or binary ceramic nitride", customary_c=(1800, 2050), advice=""
)
LOW_NITRIDE = SynthesisFamily(
    "nitride without a refractory network",
    Vessel("covered W or Mo crucible, in flowing gas", 1900),
    "N2",
    (750, 1300),
    hours="2 to 12",
    reducing_gas=FORMING_GAS,
    needs_glovebox=True,
    advice="Begin at the low end and keep the lid on: lithium, magnesium and their like evaporate.",
)
FRAGILE_NITRIDE = replace(
    LOW_NITRIDE,
    name="nitride with Ga, Ge, In or Zn",
    customary_c=(700, 950),
    hours="12 to 48",
    reducing_gas="",
    advice="Begin at the low end: these nitrides lose their nitrogen when they are too hot.",
)
ALKALI_NITRIDE = SynthesisFamily(
    "nitride of sodium or potassium",
    Vessel("Ta or Nb ampoule, inside an evacuated silica tube", 1100, sealed=True),
    "Ar, in a welded ampoule",
    (700, 1000),
    hours="24 to 48",
    needs_glovebox=True,
)
NITRIDOPHOSPHATE = SynthesisFamily(
    "nitridophosphate",
    Vessel("covered W or BN crucible, in a hot isostatic press", 1900),
    "N2 at 150 MPa or more",
    (900, 1400),
    hours="1 to 10",
    needs_glovebox=True,
    advice="Many of these form only at several GPa, in a multi-anvil press that holds tens of milligrams.",
    hazard=_PRESSURE,
)
UNDER_AMMONIA = SynthesisFamily(
    "nitride or oxynitride from oxides",
    _OPEN_BOAT,
    "flowing NH3",
    (750, 1050),
    hours="10 to 20",
    advice="Cool in the gas, and flush with N2 before you open the tube.",
    hazard="NH3 is toxic, corrosive and flammable, and heat splits it into hydrogen: purge the tube of air "
    "first, and lead the gas through a scrubber",
)
SULFIDE = SynthesisFamily(
    "chalcogenide", _SILICA, _VACUUM, (700, 1100), hours="12 to 48", needs_glovebox=True
)
LOW_SULFIDE = replace(SULFIDE, name="chalcogenide of a volatile element", customary_c=(500, 900))
UNDER_H2S = SynthesisFamily(
    "sulfide from oxides",
    _OPEN_BOAT,
    "H2S, with some H2",
    (800, 1200),
    hours="2 to 6",
    advice="Cool in the gas, and flush with Ar before you open the tube.",
    hazard="H2S is deadly and flammable, and soon deadens the sense of smell: use an alarm and a scrubber",
)
OXYSULFIDE = SynthesisFamily(
    "oxychalcogenide", Vessel("covered alumina crucible", 1750), "Ar", (900, 1300), hours="3 to 6"
)
FLUORIDE = SynthesisFamily(
    "fluoride",
    _GLASSY_CARBON,
    "dry Ar",
    (550, 900),
    hours="4 to 12",
    reducing_gas="dry 5% H2 in Ar",
    advice="Begin at the low end: a melt creeps, and loses its more volatile fluoride.",
)
REFRACTORY_FLUORIDE = replace(
    FLUORIDE, name="fluoride of alkaline or rare earths", customary_c=(800, 1200), advice=""
)
FLUOROHALIDE = replace(
    FLUORIDE, name="fluoride with another halogen", customary_c=(650, 950), needs_glovebox=True
)
HALIDE = SynthesisFamily("halide", _SILICA, _VACUUM, (500, 1000), hours="12", needs_glovebox=True)
SOFT_HALIDE = replace(
    HALIDE, name="halide of a soft or volatile metal", customary_c=(350, 650), hours="12 to 48"
)
FROM_HF = SynthesisFamily(
    "fluoride from solution",
    Vessel("PTFE or polypropylene beaker, never glass", 100),
    "none: from HF solution",
    solvent="40 to 48% HF",
    hazard="HF can kill through a small patch of skin, at first without pain. Use it only if trained, never "
    "alone, in a fume hood, with face shield, apron and HF gloves, and with calcium gluconate gel at hand",
)
FROM_ACID = {
    halogen: SynthesisFamily(
        "halide from solution",
        Vessel("glass flask, in a fume hood", 100),
        f"none: from H{halogen} solution",
        solvent=f"concentrated H{halogen}",
        hazard=(
            f"concentrated H{halogen} burns the skin and the eyes, and its fumes the lungs: use a fume hood"
        ),
    )
    for halogen in HEAVY_HALOGENS
}

_NETWORK = {"Si", "Al", "Be"}
_LEAST_NETWORK = 0.35
_DENSE_NETWORK = 0.9
_MOST_LITHIUM = 0.15
"""These are shares of a nitride's cations. With less network or more lithium, it forms far cooler."""
_NITROGEN_RICH = 4
"""Atoms of N for each O, from which an oxynitride needs the heat of a sialon."""
_FRAGILE_IN_NITRIDES = {"Ga", "Ge", "In", "Zn", "Sn"}
_NITRIDED_BY_AMMONIA = _FRAGILE_IN_NITRIDES | {"Ti", "Zr", "Hf", "V", "Nb", "Ta", "Mo", "W"}
_WITHOUT_NITRIDE = {"Na", "K", "Rb", "Cs"}
_VOLATILE_IN_CHALCOGENIDES = {"P", "As", "Sb", "Bi", "Ge", "Sn", "Hg", "Tl"}
_VOLATILE_FLUORIDES = {"B": 3, "P": 3, "As": 3, "Si": 4, "Ge": 4, "Ti": 4, "Sn": 4, "Se": 4, "Te": 4}
"""From these charges on, the binary fluoride is a gas or sublimes. So does that of any cation from 5+."""
_SOFT_METALS = {"Ag", "Zn", "Cd", "Al", "Ga", "In", "Sn", "Pb", "Sb", "Bi", "Fe"}
_LOW_MELTING_FLUORIDES = _WITHOUT_NITRIDE | _SOFT_METALS | {"Li", "Tl", "Be", "Zr", "Hf", "Mn"}
_SOFT_IN_HALIDES = _SOFT_METALS | {"Cu", "Au", "Hg", "Ge", "Te"}
_PRECIPITATED = {"Sn", "Te", "Se", "Pt", "Ti"}
"""At 4+, these give A2MX6 salts that are precipitated from their acid."""

_Amounts = Mapping[str, float]


def _share(cations: _Amounts, elements: set[str]) -> float:
    return sum(n for symbol, n in cations.items() if symbol in elements) / sum(cations.values())


def _nitride(cations: _Amounts, nitrogen: float, oxygen: float) -> SynthesisFamily:
    network = 1.0 if set(cations) == {"B"} else _share(cations, _NETWORK)
    if "P" in cations:
        return UNDER_AMMONIA if oxygen > nitrogen else NITRIDOPHOSPHATE
    if (
        not network
        and cations.keys() & _NITRIDED_BY_AMMONIA
        and (oxygen or cations.keys() <= _NITRIDED_BY_AMMONIA)
    ):
        return UNDER_AMMONIA
    if cations.keys() & _WITHOUT_NITRIDE and not oxygen:
        return ALKALI_NITRIDE
    if cations.keys() & _FRAGILE_IN_NITRIDES:
        return FRAGILE_NITRIDE
    if _share(cations, {"Li", *_WITHOUT_NITRIDE}) > _MOST_LITHIUM or not network:
        return LOW_NITRIDE
    if network == 1:
        return CERAMIC_NITRIDE
    if "Be" not in cations and (network >= _DENSE_NETWORK or 0 < _NITROGEN_RICH * oxygen <= nitrogen):
        return SIALON
    if oxygen:
        return OXYNITRIDE
    return NITRIDE if network >= _LEAST_NETWORK else LOW_NITRIDE


def has_volatile_fluoride(element: str, charge: float) -> bool:
    return charge >= _VOLATILE_FLUORIDES.get(element, 5)


def _needs_hf(cations: _Amounts, amounts: _Amounts, charges: _Amounts) -> bool:
    """Whether heat would reduce a fluoride's Mn4+, or drive off one of the host's own cations."""
    if amounts.get("F", 0) <= amounts.get("O", 0) or amounts.keys() & HEAVY_HALOGENS:
        return False
    return charges.get("Mn") == 4 or any(has_volatile_fluoride(cation, charges[cation]) for cation in cations)


def _heavy_halide(cations: _Amounts, anions: set[str], charges: _Amounts) -> SynthesisFamily:
    if "F" in anions:
        return FLUOROHALIDE
    tetravalent = {cation for cation in cations if charges[cation] == 4} & _PRECIPITATED
    if tetravalent and len(anions) == 1 and len(cations) > 1 and (tetravalent != {"Ti"} or anions == {"Cl"}):
        return FROM_ACID[min(anions)]
    melts_cleanly = len(cations) == 1 and cations.keys() <= {"Ag", "Zn", "Cd", "Pb"}
    return SOFT_HALIDE if cations.keys() & _SOFT_IN_HALIDES and not melts_cleanly else HALIDE


def _check(cations: set[str], anions: set[str]) -> None:
    if cations & {"H", "C", "N"}:
        raise InputError(
            "recipe has no route to hosts with hydrogen, carbon or nitrate, such as carbonates and ammonium "
            "salts. For a hydrate, give the anhydrous host"
        )
    if cations.intersection(HALOGENS):
        raise InputError(
            "recipe has no route to chlorates, iodates and their like: heat decomposes them, or worse"
        )
    if odd := sorted(anions - {"O", "N", *CHALCOGENS, *HALOGENS}):
        raise InputError(
            f"recipe knows oxides, nitrides, chalcogenides and halides, not {odd[0]} as an anion"
        )


def family_of(amounts: _Amounts, charges: _Amounts, dopants: tuple[str, ...]) -> SynthesisFamily:
    """Return the family of a doped composition. Raises `InputError` for what no furnace or acid gives.

    The anions and the host's own cations decide. Of the dopants, only Mn4+ in a fluoride does.
    """
    anions = {symbol for symbol in amounts if charges[symbol] < 0}
    all_cations = {symbol: n for symbol, n in amounts.items() if symbol not in anions}
    _check(set(all_cations), anions)
    cations = {symbol: n for symbol, n in all_cations.items() if symbol not in dopants} or all_cations
    oxygen = amounts.get("O", 0)
    if "N" in anions:
        return _nitride(cations, amounts["N"], oxygen)
    if anions.intersection(CHALCOGENS):
        if oxygen:
            return OXYSULFIDE
        return LOW_SULFIDE if cations.keys() & _VOLATILE_IN_CHALCOGENIDES else SULFIDE
    if _needs_hf(cations, amounts, charges):
        return FROM_HF
    if 2 * oxygen >= sum(amounts[anion] for anion in anions - {"O"}):
        return OXIDE
    if anions.intersection(HEAVY_HALOGENS):
        return _heavy_halide(cations, anions, charges)
    return FLUORIDE if cations.keys() & _LOW_MELTING_FLUORIDES else REFRACTORY_FLUORIDE
