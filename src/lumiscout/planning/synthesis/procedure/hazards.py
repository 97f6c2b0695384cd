"""What may do harm in a route. These are rules of thumb, and replace no safety data sheet."""

from collections.abc import Iterator, Sequence

from lumiscout.chemistry.elements import NUMBER, SYMBOLS
from lumiscout.planning.synthesis.families import AIR, CHALCOGENS, OXIDE, UNDER_AMMONIA
from lumiscout.planning.synthesis.procedure.handling import is_volatile, named
from lumiscout.planning.synthesis.procedure.temperature import Temperature
from lumiscout.planning.synthesis.reactions import CARBON
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.reagent import Reagent
from lumiscout.planning.synthesis.routes import Route
from lumiscout.planning.synthesis.weighing import FLUX, Portion

_TOXIC_ELEMENTS = {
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
    "Pt": "platinum salts sensitise the lungs and the skin",
    "In": "indium dust damages the lungs",
    "Mn": "manganese dust harms the nerves",
    "Ba": "barium compounds other than the sulfate are toxic if swallowed or breathed",
}
_BORATES = "boric acid, its oxide and borates may harm fertility"
_DUST = "any fine powder harms the lungs: weigh and grind it under extraction, with gloves and goggles"
_TOXIC_FUMES = frozenset(("Be", "Tl", "Hg", "Cd", "As", "Pb", "Os", "Ru", "Se", "Te", "Sb", "V"))
_TOXIC_HYDRIDES = {"As": "AsH3", "Sb": "SbH3", "Se": "H2Se", "Te": "H2Te", "S": "H2S and SO2", "P": "PH3"}
_RADIOACTIVE = frozenset(("Tc", "Pm", *SYMBOLS[NUMBER["Po"] :]))
_HARMFUL_GASES = {
    "NO2": "toxic NO2",
    "CO": "toxic, flammable CO",
    "NH3": "NH3, which may make it froth",
    "H2": "flammable H2",
    "HF": "very toxic HF",
    "HCl": "corrosive HCl",
    "HBr": "corrosive HBr",
    "HI": "corrosive HI",
    "SO2": "toxic SO2",
    "SiF4": "toxic SiF4",
    "Cl2": "toxic Cl2",
    "Br2": "toxic Br2",
    "I2": "corrosive I2",
}
_AMPOULE_ML = 20
_GAS_CONSTANT = 0.08314
"""In bar mL per mmol and kelvin."""
_KELVIN = 273
_SAFE_BAR = 5
_MOST_IN_AMPOULE_G = 50
_MOST_SENSITIVE_G = 1
_MOLECULES_FOR_EACH_HG = 1.5
"""Hot HgS falls apart into Hg and half of an S2."""
_LOST_FROM_OXIDES = frozenset(("Hg", "Tl", "Os"))
_LOW_MELTING_OXIDES = frozenset(("B", "Bi", "Pb", "V", "Mo", "Te", "Tl"))
_MELTING_SHARE = 0.5
"""From this share of the cations on, such oxides may melt the whole charge."""
_MELTING_FLUX = 0.15
"""So may a flux, from this share of the charge's mass on."""


def _of_reagents(sources: Sequence[Reagent]) -> list[str]:
    """Return each hazard once, behind the reagents that have it."""
    having: dict[str, list[Reagent]] = {}
    for source in sorted(
        sources, key=lambda source: (not (source.reduces or source.oxidises), source.formula)
    ):
        for hazard in source.hazards:
            having.setdefault(hazard, []).append(source)
    return [f"{named(own)}: {hazard}" for hazard, own in having.items()]


def _of_elements(sources: Sequence[Reagent]) -> Iterator[str]:
    elements = {symbol for source in sources for symbol in source.solids}
    if radioactive := sorted(elements & _RADIOACTIVE):
        yield f"radioactive: {', '.join(radioactive)}"
    yield from (text for symbol, text in _TOXIC_ELEMENTS.items() if symbol in elements)
    if any({"B", "O"} <= source.amounts.keys() for source in sources):
        yield _BORATES


def _of_mixture(route: Route, sources: Sequence[Reagent]) -> Iterator[str]:
    oxidisers = named(sources, lambda source: source.oxidises)
    if oxidisers and any(source.burns for source in sources) and not route.product.family.solvent:
        fuels = named(sources, lambda source: source.burns and not source.oxidises)
        mixture = f"{oxidisers} with {fuels}" if fuels else oxidisers
        yield f"{mixture} may deflagrate when heated: keep the batch small, and heat it with no lid at first"
    metals = named(sources, lambda source: source.is_a(classes.METAL, classes.REACTIVE_METAL))
    if metals and any(source.formula in CHALCOGENS for source in sources):
        yield (
            f"{metals} may react explosively with a free chalcogen: take coarse pieces, and never hurry the "
            "heating"
        )


def _of_gases(route: Route, sources: Sequence[Reagent]) -> Iterator[str]:
    family = route.product.family
    if family.solvent:
        return
    gases = {gas for source in sources for gas in source.gives_off} | route.reaction.given_off.keys()
    if harmful := [text for gas, text in _HARMFUL_GASES.items() if gas in gases]:
        remedy = "open the ampoule with care" if family.vessel.sealed else "vent the furnace into a fume hood"
        yield f"the charge gives off {'; '.join(harmful)}: {remedy}"


def _of_open_firing(route: Route, sources: Sequence[Reagent]) -> Iterator[str]:
    product = route.product
    atmosphere = route.atmosphere
    elements = {symbol for source in sources for symbol in source.solids}
    if atmosphere.has_hydrogen and product.family is not UNDER_AMMONIA:
        yield "hydrogen: purge the tube of air before heating, and vent it outside"
    if atmosphere.has_hydrogen:
        for symbol in sorted(_TOXIC_HYDRIDES.keys() & set(product.cations)):
            yield f"hydrogen may turn the {symbol} into very toxic {_TOXIC_HYDRIDES[symbol]}: use a scrubber"
    if fuming := sorted(elements & _TOXIC_FUMES):
        yield (
            f"toxic fumes of {', '.join(fuming)} leave the crucible and foul the furnace: vent it through a "
            "trap"
        )
    if "F" in elements:
        yield "hot fluorides give HF with moisture or hydrogen, and attack silica: vent the furnace"
    if not elements.isdisjoint({"Cl", "Br", "I"}):
        yield "hot chlorides, bromides and iodides give corrosive fumes: vent the furnace"
    if "S" in elements and not atmosphere.has_hydrogen:
        yield "hot sulfides and sulfates may give off toxic SO2: vent the furnace"
    if product.charges.get("Cr", 0) > 4:
        yield "the product is a chromate: it is very toxic, causes cancer and sensitises"
    elif "Cr" in elements and (atmosphere.gas == AIR or atmosphere.forms_in_air):
        yield "chromium fired in air may form Cr6+, which causes cancer"


def _of_product(route: Route, sources: Sequence[Reagent]) -> Iterator[str]:
    product = route.product
    if "N" in product.anions and any(source.reduces and source.reacts_with_water for source in sources):
        yield (
            "spills and unreacted leftovers may ignite in water: cover them with heptane and add "
            "isopropanol by drops, in a "
            "fume hood"
        )
    if gases := [f"H2{anion}" for anion in CHALCOGENS if anion in product.anions]:
        yield (
            f"acids free very toxic {' and '.join(gases)} from the product, and moisture may: never wash it "
            "with acid"
        )
    if product.family is not OXIDE and "N" in product.anions and "P" in product.cations:
        yield "white phosphorus may condense in the furnace, and ignite when it is opened"


def hazards_of(route: Route, sources: Sequence[Reagent]) -> list[str]:
    """Return the hazards of a route and of all that is weighed for it, the gravest first."""
    family = route.product.family
    found = [family.hazard, *_of_mixture(route, sources), *_of_reagents(sources), *_of_elements(sources)]
    found += _of_gases(route, sources)
    if family.vessel.sealed:
        found.append(
            "a sealed ampoule may burst: heat it inside a steel or ceramic tube, and handle it behind "
            "a shield"
        )
    elif not family.solvent:
        found += _of_open_firing(route, sources)
    found += [*_of_product(route, sources), _DUST]
    return [text for text in found if text]


def _vapours(route: Route, portions: Sequence[Portion], product_mmol: float) -> dict[str, float]:
    """Return the mmol of each gas that a sealed vessel holds for good, or until the charge has reacted."""
    vapours = {gas: n * product_mmol for gas, n in route.reaction.given_off.items() if gas != CARBON}
    for portion in portions:
        source = portion.source
        if source.is_a(classes.AZIDE):
            vapours["N2"] = vapours.get("N2", 0) + portion.mmol * source.amounts["N"] / 2
        elif is_volatile(source):
            atoms_in_molecule = (
                2 if source.is_a(classes.NONMETAL) and max(source.amounts.values()) == 1 else 1
            )
            vapours[source.formula] = portion.mmol / atoms_in_molecule
        elif "Hg" in source.solids:
            vapours[source.formula] = portion.mmol * source.amounts["Hg"] * _MOLECULES_FOR_EACH_HG
    return vapours


def _in_sealed_vessel(
    route: Route, portions: Sequence[Portion], temperature: Temperature, product_mmol: float
) -> Iterator[str]:
    if vapours := _vapours(route, portions, product_mmol):
        bar_ml = sum(vapours.values()) * _GAS_CONSTANT * (temperature.high + _KELVIN)
        bar = bar_ml / _AMPOULE_ML
        text = (
            f"the sealed ampoule will hold {', '.join(vapours)} as a gas: up to {float(f'{bar:.2g}'):g} "
            "bar in "
            f"{_AMPOULE_ML} mL at {temperature.high} °C, if none of it is taken up"
        )
        if bar > _SAFE_BAR:
            safe_g = product_mmol / 1000 * route.product.molar_mass * _SAFE_BAR / bar
            text += (
                f". More than about {_SAFE_BAR} bar may burst it, so keep to the slow heating, or make no "
                f"more than {safe_g:.2g} g"
            )
        yield text
    if sum(portion.mass_g for portion in portions) > _MOST_IN_AMPOULE_G:
        yield f"more than {_MOST_IN_AMPOULE_G} g is too much for an ordinary ampoule: split the batch"


def _may_melt(route: Route, portions: Sequence[Portion]) -> bool:
    product = route.product
    cations = {symbol: product.amounts[symbol] for symbol in product.cations}
    low_melting = sum(n for symbol, n in cations.items() if symbol in _LOW_MELTING_OXIDES)
    flux_g = sum(portion.mass_g for portion in portions if portion.role == FLUX)
    charge_g = sum(portion.mass_g for portion in portions)
    return low_melting > _MELTING_SHARE * sum(cations.values()) or flux_g > _MELTING_FLUX * charge_g


def _in_open_crucible(route: Route, portions: Sequence[Portion]) -> Iterator[str]:
    """Yield what an oxide's charge may do to the furnace and to the room."""
    product = route.product
    if lost := sorted(_LOST_FROM_OXIDES & (product.amounts.keys() - set(product.dopants))):
        yield (
            f"an open crucible loses its {' and '.join(lost)} as a very toxic vapour. Such oxides are "
            "usually made in a sealed tube, by a published procedure: never fire this one in a box furnace"
        )
    if _may_melt(route, portions):
        yield (
            "this charge may melt, creep and eat through alumina: stand the crucible in a dish, and try a "
            "pinch first"
        )


def warnings_of(
    route: Route, portions: Sequence[Portion], temperature: Temperature | None, product_mmol: float
) -> list[str]:
    """Return what must be read before anything is weighed: pressure, large amounts and unknown hazards."""
    warnings: list[str] = []
    if route.product.family.vessel.sealed and temperature:
        warnings += _in_sealed_vessel(route, portions, temperature, product_mmol)
    if route.product.family is OXIDE:
        warnings += _in_open_crucible(route, portions)
    for portion in portions:
        source = portion.source
        if source.is_a(classes.UNKNOWN):
            warnings.append(
                f"{source.formula} is of no class known here, so its hazards are unknown, and so are "
                "its gases"
            )
        if source.is_a(classes.AZIDE) and portion.mass_g > _MOST_SENSITIVE_G:
            warnings.append(f"{portion.mass_g:.2g} g of an azide is enough to maim: make less")
    return warnings
