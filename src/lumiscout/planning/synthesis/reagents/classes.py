"""The classes of reagent. Each says what its members give off, how they are kept, and how they do harm.

A reagent may be of several: (NH4)2Ce(NO3)6 is an ammonium salt and a nitrate. These are rules of thumb, and
replace no safety data sheet.
"""

from dataclasses import dataclass

GLOVEBOX = "reacts with moist air: weigh in a glovebox"


@dataclass(frozen=True, eq=False)
class ReagentClass:
    """`gives_off` are the gases that heat drives out. `handling` is what may make a weighed mass wrong."""

    name: str
    hazard: str = ""
    gives_off: tuple[str, ...] = ()
    handling: str = ""
    oxidises: bool = False
    reduces: bool = False
    burns: bool = False
    reacts_with_water: bool = False


OXIDE = ReagentClass("oxide or salt of an oxoacid")
BASIC_OXIDE = ReagentClass(
    "basic oxide", "corrosive, and it heats up with water", handling=GLOVEBOX, reacts_with_water=True
)
HYDROXIDE = ReagentClass("hydroxide or acid", gives_off=("H2O",))
CAUSTIC = ReagentClass("alkali", "corrosive: it burns the skin and the eyes", gives_off=("H2O",))
HYDRATE = ReagentClass(
    "hydrate", gives_off=("H2O",), handling="its water content varies: check the label, or assay it"
)
CARBONATE = ReagentClass("carbonate", gives_off=("CO2",))
OXALATE = ReagentClass("oxalate", "harmful if swallowed or on the skin", ("CO", "CO2"), burns=True)
ORGANIC = ReagentClass(
    "organic salt or alkoxide", "it gives flammable fumes when heated", ("CO2", "H2O"), burns=True
)
AMMONIUM = ReagentClass("ammonium salt", gives_off=("NH3",), burns=True)
NITRATE = ReagentClass(
    "nitrate or nitrite", "oxidising: keep it from anything that burns", ("NO2", "O2"), oxidises=True
)
PEROXIDE = ReagentClass(
    "peroxide", "strongly oxidising and corrosive: keep it from anything that burns", ("O2",), oxidises=True
)
HALATE = ReagentClass(
    "chlorate, perchlorate or their like",
    "strongly oxidising: it may explode when it is ground or heated",
    ("O2",),
    oxidises=True,
)
CHROMATE = ReagentClass(
    "compound of Cr6+", "oxidising and very toxic; it causes cancer and sensitises", ("O2",), oxidises=True
)
PERMANGANATE = ReagentClass(
    "permanganate", "strongly oxidising: keep it from anything that burns", ("O2",), oxidises=True
)
FLUORIDE = ReagentClass("fluoride", "do not breathe the dust, and keep it from acids, which free HF")
SOLUBLE_FLUORIDE = ReagentClass(
    "soluble fluoride", "toxic if swallowed, breathed or on the skin, and acids free HF"
)
ACID_FLUORIDE = ReagentClass(
    "acid fluoride", "toxic and corrosive: it burns like HF, so keep calcium gluconate gel at hand", ("HF",)
)
HALIDE = ReagentClass("chloride, bromide or iodide")
HYGROSCOPIC_HALIDE = ReagentClass(
    "hygroscopic halide",
    "its dust irritates the eyes, the skin and the lungs",
    handling="hygroscopic: take the anhydrous grade, and weigh in a glovebox",
)
VOLATILE_HALIDE = ReagentClass(
    "volatile halide",
    "volatile and corrosive: it fumes in air, and water frees its acid violently",
    handling="volatile, and reacts with moist air: weigh in a closed vial, in a glovebox",
    reacts_with_water=True,
)
NITRIDE = ReagentClass("nitride", "do not breathe the fine dust; water slowly frees NH3")
REACTIVE_NITRIDE = ReagentClass(
    "reactive nitride",
    "may ignite in moist air, and water frees NH3",
    handling=GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
AMIDE = ReagentClass(
    "amide or imide",
    "corrosive; it reacts violently with water, and may explode once air has discoloured it",
    ("NH3",),
    GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
AZIDE = ReagentClass(
    "azide",
    "an azide is very toxic, and may explode from heat, shock or friction. Never grind it dry with "
    "force, and "
    "keep it from acids (HN3), heavy metals and metal spatulas",
    ("N2",),
    reduces=True,
)
HYDRIDE = ReagentClass(
    "hydride",
    "a hydride frees hydrogen with water and may ignite in air or when ground. Put out a fire with dry sand "
    "or class D powder, never water or CO2",
    ("H2",),
    GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
CHALCOGENIDE = ReagentClass(
    "sulfide, selenide or telluride", "acids free very toxic H2S, H2Se or H2Te", burns=True
)
HYDROLYSING_CHALCOGENIDE = ReagentClass(
    "sulfide, selenide or telluride that hydrolyses",
    "moisture or acid frees very toxic, flammable H2S, H2Se or H2Te",
    handling=GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
REACTIVE_METAL = ReagentClass(
    "reactive metal",
    "the metal may ignite in air or with water, and may react violently when heated. Put out a fire with dry "
    "sand or class D powder",
    handling=GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
METAL = ReagentClass("metal", "as a fine powder it may be flammable", burns=True)
NONMETAL = ReagentClass("non-metal", burns=True)
ALLOY = ReagentClass(
    "alloy, silicide or boride",
    "its powder is flammable, and water or acid may free hydrogen or silane",
    handling=GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
CARBIDE = ReagentClass("carbide", "water or acid may free a flammable gas, such as acetylene", reduces=True)
PNICTIDE = ReagentClass(
    "phosphide, arsenide or antimonide",
    "moisture or acid frees a deadly gas, such as PH3 or AsH3",
    handling=GLOVEBOX,
    reduces=True,
    reacts_with_water=True,
)
CYANIDE = ReagentClass(
    "cyanide, cyanamide or thiocyanate", "may be very toxic, and acids or heat may free HCN", burns=True
)
UNKNOWN = ReagentClass(
    "unknown", "its hazards are unknown here: read its safety data sheet before you order it"
)
