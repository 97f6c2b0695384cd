"""The fluxes that are customary for each class of host. They are named, and never added unasked."""

from lumiscout.chemistry.elements import HALOGENS, LANTHANIDES
from lumiscout.planning.synthesis import families
from lumiscout.planning.synthesis.target import Target

_RARE_EARTHS = frozenset(("Sc", "Y", *LANTHANIDES))
_NITRIDES = "for nitrides: BaF2, CaF2 or NH4Cl, 1 to 3%; most are fired with none"
_BY_FAMILY = {
    families.OXYNITRIDE: "for oxynitrides: NH4Cl, SrF2 or BaF2, 1 to 3%",
    families.NITRIDE: _NITRIDES,
    families.SIALON: "sialons are mostly fired with none",
    families.CERAMIC_NITRIDE: "these ceramics are mostly fired with none",
    families.LOW_NITRIDE: "for these nitrides: Li3N or LiF, a few per cent",
    families.UNDER_AMMONIA: (
        "under ammonia: NaCl or KCl, up to the product's own mass; wash it out with water"
    ),
    families.SULFIDE: "for sulfides and selenides: NaCl, KBr or KI, 2 to 10%",
    families.LOW_SULFIDE: "for sulfides and selenides: NaCl, KBr or KI, 2 to 10%",
    families.UNDER_H2S: "for sulfides: NaCl, KBr or NH4Cl, 2 to 10%",
    families.OXYSULFIDE: (
        "for oxysulfides: Na2CO3 with S, 20 to 40% each, and a little K3PO4; wash them out with water"
    ),
    families.FLUORIDE: "for fluorides: NH4F or NH4HF2, a few per cent, which keep oxygen out and give off HF",
    families.REFRACTORY_FLUORIDE: (
        "for fluorides: NH4F or NH4HF2, a few per cent, which keep oxygen out and give off HF"
    ),
}
_BY_OXIDE_FORMER = (
    ({"B"}, "borates are their own flux: 3 to 5% more H3BO3 makes up for what evaporates"),
    ({"S"}, "sulfates are mostly fired with none"),
    ({"P"}, "for phosphates: H3BO3, Li2CO3 or NH4Cl, 1 to 3%"),
    ({"Mo", "W"}, "for tungstates and molybdates: Na2WO4, Na2MoO4 or NaCl, a few per cent"),
    ({"V"}, "for vanadates: NaVO3, or a little more V2O5"),
    ({"Si"}, "for silicates: NH4Cl, BaF2 or SrCl2, 1 to 5%"),
    (
        {"Ti", "Zr", "Hf", "Sn", "Nb", "Ta", "Sb", "Te"},
        "for titanates, niobates and their like: H3BO3, Li2CO3 or Li2SO4, 1 to 5%",
    ),
    ({"Ge"}, "for germanates: H3BO3, Li2CO3 or MgF2, 1 to 3%"),
    ({"Ga", "In"}, "for gallates and indates: H3BO3 or Li2CO3, 1 to 3%"),
)
"""The first entry with one of the host's elements holds."""


def _of_oxide(target: Target) -> str:
    cations = set(target.cations) - set(target.dopants)
    if not set(target.anions).isdisjoint(HALOGENS):
        return "an oxyhalide's own halide is its flux: 5 to 20% more of it is usual"
    for formers, text in _BY_OXIDE_FORMER:
        if cations & formers:
            return text
    if "Al" in cations and cations & _RARE_EARTHS:
        return "for garnets and other rare-earth aluminates: BaF2, AlF3 or H3BO3, 1 to 5%"
    if "Al" in cations:
        return "for aluminates: H3BO3, AlF3 or MgF2, 1 to 5%"
    return "for simple oxides: Li2CO3, Na2CO3 or H3BO3, 1 to 3%"


def usual_fluxes(target: Target) -> str:
    """Return the fluxes of the target's class, in per cent of its mass; "" for a melt or a precipitate."""
    return _of_oxide(target) if target.family is families.OXIDE else _BY_FAMILY.get(target.family, "")
