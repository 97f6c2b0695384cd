"""A reagent: its label, what its classes say of it, and what the catalogue adds."""

from dataclasses import dataclass, field, replace
from functools import cache, cached_property, lru_cache

from lumiscout.chemistry.elements import HALOGENS
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.isotopes import Isotopes, of_elements
from lumiscout.planning.synthesis.reagents import classes
from lumiscout.planning.synthesis.reagents.analysis import GASEOUS, Analysis, analyse, cations_in
from lumiscout.planning.synthesis.reagents.catalogue import (
    HANDLING,
    Declaration,
    Identity,
    declarations_like,
    declarations_of,
    identity_of,
    sources_of,
)
from lumiscout.planning.synthesis.reagents.classes import ReagentClass
from lumiscout.planning.synthesis.reagents.labels import ReagentLabel, read_label
from lumiscout.planning.synthesis.target import Amounts, molar_mass

_CHANGED_BY_WATER = {classes.VOLATILE_HALIDE: classes.HYGROSCOPIC_HALIDE}
"""AlCl3·6H2O is an ordinary salt, though AlCl3 fumes."""
_SOLD_ONLY_AS_HYDRATE = (classes.NITRATE, classes.ORGANIC, classes.OXALATE)
_HAVE_DRY_SALTS = frozenset(("Li", "Na", "K", "Rb", "Cs", "Sr", "Ba", "Ag", "Tl", "Pb"))


def _with_water(label: ReagentLabel) -> Amounts:
    amounts = dict(label.amounts)
    if label.water:
        amounts["H"] = amounts.get("H", 0) + 2 * label.water
        amounts["O"] = amounts.get("O", 0) + label.water
    return amounts


@dataclass(frozen=True)
class Reagent:
    """A compound to weigh. Make one with `reagent`.

    An open hydrate counts as its dry salt here. Its assay then corrects the mass, as a purity does.
    """

    formula: str
    label: ReagentLabel = field(compare=False, repr=False)
    analysis: Analysis = field(compare=False, repr=False)

    @cached_property
    def amounts(self) -> Amounts:
        """The moles of each element in one mole, with its water."""
        return _with_water(self.label)

    @cached_property
    def molar_mass(self) -> float:
        water = molar_mass({"H": 2, "O": 1}) * (self.label.water or 0)
        return molar_mass(self.label.amounts, self.label.isotopes) + water

    @cached_property
    def solids(self) -> frozenset[str]:
        """The elements that stay in the crucible."""
        return frozenset(self.amounts) - GASEOUS

    @cached_property
    def cations(self) -> frozenset[str]:
        return frozenset(cations_in(self.label.amounts))

    @cached_property
    def halogens(self) -> frozenset[str]:
        return self.solids.intersection(HALOGENS)

    @cached_property
    def identity(self) -> Identity:
        """What its spellings, isotopes and hydrates share. Papers often leave the water out."""
        return identity_of(self.label.amounts)

    @property
    def is_hydrate(self) -> bool:
        return self.label.water != 0

    @property
    def is_open_hydrate(self) -> bool:
        return self.label.water is None

    @cached_property
    def declared(self) -> Declaration:
        """Its row of the catalogue. A hydrate does not take the row of the dry salt, nor the other way."""
        for row in declarations_of(self.label.amounts):
            if row.label and bool(row.label.water) == self.is_hydrate:
                return row
        return Declaration()

    @cached_property
    def classes(self) -> tuple[ReagentClass, ...]:
        if not self.is_hydrate:
            return self.analysis.classes
        return (classes.HYDRATE, *(_CHANGED_BY_WATER.get(own, own) for own in self.analysis.classes))

    @cached_property
    def state(self) -> str:
        return self.declared.state

    @cached_property
    def gives_off(self) -> tuple[str, ...]:
        """The gases that heat drives out of it."""
        gases = [gas for own in self.classes for gas in own.gives_off]
        if self.analysis.ammonium or (self.is_hydrate and self.cations.isdisjoint(_HAVE_DRY_SALTS)):
            gases += [f"H{halogen}" for halogen in sorted(self.halogens)]
        return tuple(dict.fromkeys([*gases, *self.declared.gives_off]))

    @cached_property
    def hazards(self) -> tuple[str, ...]:
        """The harm that it may do, apart from that of a toxic element."""
        texts = [self.declared.hazard, *(own.hazard for own in self.classes)]
        return tuple(filter(None, texts))

    @cached_property
    def handling(self) -> str:
        """What may make its weighed mass wrong."""
        if self.is_open_hydrate:
            return "its water is not stated, so the mass rests on your assay"
        texts = [self.declared.handling, *(own.handling for own in self.classes)]
        return next(filter(None, texts), "")

    @cached_property
    def needs_glovebox(self) -> bool:
        return "glovebox" in self.handling

    @property
    def is_solution(self) -> bool:
        return self.handling == HANDLING["solution"]

    @cached_property
    def oxidises(self) -> bool:
        return any(own.oxidises for own in self.classes)

    @cached_property
    def reduces(self) -> bool:
        return any(own.reduces for own in self.classes)

    @cached_property
    def burns(self) -> bool:
        return any(own.burns for own in self.classes)

    @cached_property
    def reacts_with_water(self) -> bool:
        return any(own.reacts_with_water for own in self.classes)

    @property
    def _is_alkoxide(self) -> bool:
        """Whether each of its ligands is O-CnH2n+1. Water destroys these, so they have no hydrates."""
        amounts = self.label.amounts
        return self.is_a(classes.ORGANIC) and amounts.get("H") == 2 * amounts["C"] + amounts["O"]

    @property
    def may_lack_its_water(self) -> bool:
        """Whether it is written dry, though bottles of it hold a hydrate."""
        if self.is_hydrate or self.declared.label is not None:
            return False
        if declarations_of(self.label.amounts):
            return "O" in self.amounts  # the halides are also sold dry
        if self._is_alkoxide:
            return False
        is_salt = any(own in self.classes for own in _SOLD_ONLY_AS_HYDRATE) and not self.analysis.ammonium
        return is_salt and self.cations.isdisjoint(_HAVE_DRY_SALTS)

    @cached_property
    def _class_set(self) -> frozenset[ReagentClass]:
        return frozenset(self.classes)

    def is_a(self, *wanted: ReagentClass) -> bool:
        return not self._class_set.isdisjoint(wanted)

    def enriched(self, isotopes: Isotopes) -> "Reagent":
        """Return the same compound with a product's isotopes, unless it names its own."""
        own = of_elements(isotopes, self.solids)
        if self.label.isotopes or not own:
            return self
        label = replace(self.label, isotopes=own)
        return Reagent(str(label), label, self.analysis)


def _hydrate_written_whole(amounts: Amounts) -> ReagentLabel | None:
    """Return the catalogue's hydrate that has this whole composition, as AlH18N3O18 gives one."""
    for row in declarations_like(amounts):
        if row.label and row.label.water and _with_water(row.label) == amounts:
            return row.label
    return None


def _as_catalogued(label: ReagentLabel) -> ReagentLabel:
    """Respell a compound as the catalogue does, so that one bottle has one name."""
    if label.water == 0 and (hydrate := _hydrate_written_whole(label.amounts)):
        return replace(hydrate, isotopes=label.isotopes)
    for row in declarations_of(label.amounts):
        if row.label and row.label.amounts == label.amounts:
            return replace(label, dry=row.label.dry)
    return label


@lru_cache(maxsize=4096)
def reagent(text: str) -> Reagent:
    """Return the reagent that a label names. Raises `NotationError` if it is misspelt or not neutral."""
    return _analysed(_as_catalogued(read_label(text)))


def _analysed(label: ReagentLabel) -> Reagent:
    analysis = analyse(label.amounts)
    if analysis is None:
        raise NotationError(f"the charges of {label.dry} do not add up: compare it with the label")
    return Reagent(str(label), label, analysis)


@cache
def shelf(element: str) -> tuple[Reagent, ...]:
    """Return the reagents that bring an element into an oxide. The usual one comes first."""
    return tuple(_analysed(row.label) for row in sources_of(element) if row.label)
