"""What to know of a reagent before weighing it, and what may do harm. Rules of thumb, and no data sheet."""

from collections.abc import Callable, Iterable, Iterator

from lumiscout.chemistry.elements import HALOGENS, LANTHANIDES, NUMBER, SYMBOLS
from lumiscout.planning.synthesis.families import CHALCOGENS, FROM_HF, OXIDE
from lumiscout.planning.synthesis.reagents import Reagent
from lumiscout.planning.synthesis.routes import Route


def _by_name(texts: dict[str, str]) -> dict[str, str]:
    return {name: text for names, text in texts.items() for name in names.split()}


_GLOVEBOX = "reacts with moist air: weigh in a glovebox"
_HANDLING = _by_name(
    {
        "La2O3 Nd2O3 MgO CaO": "takes up water and CO2: fire at 1000 °C and weigh soon after",
        "K2CO3 Rb2CO3 Cs2CO3 KF RbF CsF LiNO3 CaCl2": "hygroscopic: dry it, and weigh it quickly",
        "Na2CO3": "takes up water: dry at 250 °C",
        "SiO2": "a fine grade holds several per cent of water: fire it first",
        "B2O3 NaOH KOH H3PO4 H2SiO3 CrO3 Re2O7 As2O5": "its water content varies: assay it",
        "Li2O Na2O K2O Rb2O Cs2O SrO BaO P2O5 Na2O2 Li2O2": _GLOVEBOX,
        "Co2O3 Ni2O3 MgCO3 NiCO3 CoCO3 MnO2 Pr6O11 Tb4O7": "its composition varies: check the assay",
        "Sr3N2 Ba3N2": f"{_GLOVEBOX}; it is often poorer in nitrogen than its label says",
        "AlN Si3N4": "holds about 1% of oxygen: keep it dry",
        "Ti(OC4H9)4 Si(OC2H5)4": "a flammable liquid that hydrolyses in air",
        "K2MnF6": "seldom sold: made from KMnO4, KHF2 and H2O2 in cold HF",
    }
)
_REACTIVE = frozenset(("Li", "Na", "K", "Rb", "Cs", "Mg", "Ca", "Sr", "Ba", "Sc", "Y", *LANTHANIDES))
_HYDROLYSED_CHALCOGENIDES = _REACTIVE | {"B", "Al", "Ga", "Si", "P"}
_AIR_STABLE_HALIDES = frozenset(("NaCl", "KCl", "KBr", "KI", "RbCl", "CsBr"))
_STABLE_NITRATES = frozenset(("Li", "Na", "K", "Rb", "Cs", "Ca", "Sr", "Ba"))
_SOFT = frozenset(("Ag", "Tl", "Pb", "Hg", "Cu"))
_EVAPORATES_FROM_C = {
    symbol: limit
    for symbols, limit in {
        "Hg Tl Se Re Os As": 500,
        "Te Mo Cd": 750,
        "Li Pb Bi Sb K Rb Cs V Ru": 850,
        "Na B": 950,
        "Zn Ge In P": 1200,
        "Ga": 1300,
    }.items()
    for symbol in symbols.split()
}
_TOXIC = _by_name(
    {
        "Be": "beryllium dust causes lung disease and cancer: work in an enclosure",
        "Tl": "thallium is very toxic, through the skin too",
        "Hg": "mercury is very toxic, and volatile",
        "Cd": "cadmium is toxic and causes cancer",
        "As": "arsenic is toxic and causes cancer",
        "Pb": "lead is toxic, and harms the unborn",
        "Os": "osmium gives volatile, very toxic OsO4 in air",
        "Ru": "ruthenium may give volatile, toxic RuO4",
        "Se": "selenium compounds are toxic",
        "Te": "tellurium compounds are toxic",
        "Sb": "antimony compounds are toxic, and may cause cancer",
        "V": "vanadium oxide dust is toxic",
        "Co": "cobalt dust sensitises, and may cause cancer",
        "Ni": "nickel dust sensitises, and causes cancer",
        "In": "indium dust damages the lungs",
        "Mn": "manganese dust harms the nerves",
        "Ba": "barium compounds other than the sulfate are toxic if swallowed or breathed",
        "B": "boric acid, its oxide and borates may harm fertility",
    }
)
_RADIOACTIVE = frozenset(("Tc", "Pm", *SYMBOLS[NUMBER["Po"] :]))
_GASES = {
    "NO2": "nitrates give off toxic NO2: heat them in a fume hood",
    "NH3": "ammonium salts give off NH3, and may froth: heat slowly, in a fume hood",
}
_HF = (
    "HF can kill through a small patch of skin, at first without pain. Use it only if trained, never alone, "
    "in a fume hood, with face shield, apron and HF gloves, and with calcium gluconate gel at hand"
)


def _is_nitride(source: Reagent) -> bool:
    return "N" in source.amounts and len(source.amounts) == 2


def _is_chalcogenide(source: Reagent) -> bool:
    return len(source.solids) > 1 and "O" not in source.amounts and not source.solids.isdisjoint(CHALCOGENS)


def _is_reactive_metal(source: Reagent) -> bool:
    return source.formula in _REACTIVE


def _is_reactive_nitride(source: Reagent) -> bool:
    return _is_nitride(source) and source.solids <= _REACTIVE


def handling(source: Reagent) -> str:
    """What may make its weighed mass wrong."""
    if source.formula in _HANDLING:
        return _HANDLING[source.formula]
    if source.is_hydrate:
        return "its water content varies: check the label, or assay it"
    hydrolyses = _is_chalcogenide(source) and not source.solids.isdisjoint(_HYDROLYSED_CHALCOGENIDES)
    if hydrolyses or _is_reactive_metal(source) or _is_reactive_nitride(source):
        return _GLOVEBOX
    is_halide = not source.solids.isdisjoint(HALOGENS[1:]) and source.solids == set(source.amounts)
    if is_halide and source.formula not in _AIR_STABLE_HALIDES and source.solids.isdisjoint(_SOFT):
        return "hygroscopic: take the anhydrous grade, and weigh in a glovebox"
    return ""


def _named(sources: Iterable[Reagent], test: Callable[[Reagent], object]) -> str:
    return ", ".join(source.formula for source in sources if test(source))


def preparation(route: Route) -> Iterator[str]:
    """The steps that these precursors need between grinding and firing."""
    reaction = route.reaction
    if reaction.product.family is not OXIDE:
        return
    if names := _named(reaction.weighed, lambda source: "H" in source.amounts or source.nitrate):
        stubborn = any(source.nitrate and source.solids <= _STABLE_NITRATES for source in reaction.weighed)
        yield (
            f"Heat slowly to about {700 if stubborn else 500} °C in air and hold for 2 h, "
            f"to decompose {names}. Regrind."
        )
    if reaction.gases.get("O2", 0) < 0 and route.atmosphere.gas != OXIDE.gas:
        yield "The reaction takes up oxygen, so a first firing in air must come before the last."


def losses(route: Route, temperature_c: float) -> str:
    """A note on the elements that leave an open crucible at this temperature."""
    product = route.reaction.product
    lost = [
        symbol
        for symbol in product.amounts
        if symbol in HALOGENS or temperature_c >= _EVAPORATES_FROM_C.get(symbol, float("inf"))
    ]
    if not lost:
        return ""
    return (
        f"{', '.join(lost)} may evaporate: cover the crucible. A few per cent of excess is usual, "
        f"and is added only if you give it, as excess {lost[0]}=3"
    )


def hazards(route: Route, sources: list[Reagent]) -> list[str]:
    """Of a route and all that is weighed for it, the gravest first."""
    reaction = route.reaction
    family = route.custom
    elements = {symbol for source in sources for symbol in source.solids}
    has_nitrate = any(source.nitrate for source in sources)
    has_fuel = any(s.ammonium or ({"C", "H"} <= set(s.amounts) and "CO3" not in s.formula) for s in sources)
    metals = _named(sources, _is_reactive_metal)
    nitrides = _named(sources, _is_reactive_nitride)
    sulfides = _named(sources, _is_chalcogenide)
    oxidisers = _named(
        sources, lambda s: s.nitrate or s.formula in ("BaO2", "SrO2", "Na2O2", "Li2O2", "CrO3")
    )
    corrosive = _named(sources, lambda s: s.formula.startswith(("LiOH", "NaOH", "KOH", "P2O5", "H3PO4")))
    in_air = route.atmosphere.gas == OXIDE.gas
    found = [
        (family is FROM_HF, _HF),
        (route.flows_h2s, "H2S is deadly and soon deadens the sense of smell: use an alarm and a scrubber"),
        (elements & _RADIOACTIVE, f"radioactive: {', '.join(sorted(elements & _RADIOACTIVE))}"),
        (
            has_nitrate and has_fuel,
            "nitrates with ammonium or organic salts may deflagrate: keep batches small",
        ),
        (metals, f"{metals}: the metal ignites with water, and may react violently when heated"),
        (nitrides, f"{nitrides}: may ignite in moist air, and water frees NH3"),
        (sulfides, f"{sulfides}: water or acid may free a very toxic gas, such as H2S"),
        ("ampoule" in family.vessel, "a sealed ampoule may burst: shield it"),
        (
            route.atmosphere.has_hydrogen,
            "hydrogen: purge the tube of air before heating, and vent it outside",
        ),
        (
            family is not FROM_HF and "F" in elements,
            "hot fluorides give HF with moisture or hydrogen, and attack silica: vent the furnace",
        ),
        ("Cr" in elements and in_air, "chromium fired in air may form Cr6+, which causes cancer"),
        *((symbol in elements, text) for symbol, text in _TOXIC.items()),
        (oxidisers, f"{oxidisers}: oxidising"),
        (corrosive, f"{corrosive}: corrosive"),
        *((gas in reaction.gases, text) for gas, text in _GASES.items()),
        (Reagent("SiO2") in sources, "crystalline silica dust damages the lungs"),
    ]
    return [text for holds, text in found if holds]
