"""From a notation to the exact compositions to make."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from itertools import product
from math import prod

from lumiscout.chemistry.compositions import Compositions, format_amount
from lumiscout.chemistry.elements import NUMBER, element_property
from lumiscout.chemistry.notation.acronyms import unmistakable
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.definitions import Definitions, take_definitions
from lumiscout.chemistry.notation.folding import BY_WEIGHT
from lumiscout.chemistry.notation.isotopes import Isotopes
from lumiscout.chemistry.notation.phosphors import MAX_MEMBERS, Phosphor, expand, normalise, parse
from lumiscout.planning.synthesis.families import Family
from lumiscout.planning.synthesis.sites import ion_name

TINY = 1e-9
Amounts = dict[str, float]


def molar_mass(amounts: Mapping[str, float]) -> float:
    masses = element_property("mass")
    return float(sum(masses[NUMBER[symbol]] * n for symbol, n in amounts.items()))


def spell(amounts: Mapping[str, float]) -> str:
    return unmistakable("".join(symbol + format_amount(n) for symbol, n in amounts.items()))


@dataclass(frozen=True)
class Target:
    """One neutral composition, dopants included. `notes` has every choice that was made for the user."""

    host: str
    amounts: Amounts
    charges: Amounts
    dopants: tuple[str, ...]
    family: Family
    notes: tuple[str, ...] = ()
    compensation: str = ""
    warnings: tuple[str, ...] = ()
    host_amounts: Amounts = field(default_factory=dict, repr=False)
    isotopes: Isotopes = ()

    @property
    def formula(self) -> str:
        return spell(self.amounts)

    @property
    def cations(self) -> list[str]:
        return [symbol for symbol in self.amounts if self.charges[symbol] > 0]

    @property
    def anions(self) -> list[str]:
        return [symbol for symbol in self.amounts if self.charges[symbol] < 0]

    @property
    def dopant_ions(self) -> list[str]:
        return [ion_name(symbol, self.charges[symbol]) for symbol in self.dopants]

    @property
    def system(self) -> str:
        """The host's elements: "Al-O-Y"."""
        return str(Compositions.from_dicts([self.host_amounts]).systems()[0])

    def with_anion(self, symbol: str, charge: int, amount: float) -> "Target":
        """With a little of another anion in place of the first one."""
        first = self.anions[0]
        left = self.amounts[first] - amount * charge / self.charges[first]
        return replace(
            self,
            amounts=self.amounts | {first: left, symbol: amount},
            charges=self.charges | {symbol: charge},
        )


def members(text: str) -> Iterator[Phosphor]:
    """Every sample that a notation stands for.

    Unlike `parse`, this keeps apart the members of a series that differ only in their dopants.
    """
    parse(text)  # its errors have hints
    body, definitions = take_definitions(normalise(text))
    if BY_WEIGHT in definitions.units.values():
        raise NotationError("wt% may mean the element or its oxide: give the dopant in mol% of its site")
    ions = definitions.ions
    variables = definitions.variables
    if prod(map(len, ions.values())) * prod(map(len, variables.values())) > MAX_MEMBERS:
        raise NotationError(f"a notation may stand for {MAX_MEMBERS} samples: split its lists")
    seen = set()
    for picks, values in product(product(*map(enumerate, ions.values())), product(*variables.values())):
        one = Definitions(
            {name: [definitions.placeholders[name][at]] for name, (at, _) in zip(ions, picks, strict=True)},
            {name: [value] for name, value in zip(variables, values, strict=True)},
            {name: [ion] for name, (_, ion) in zip(ions, picks, strict=True)},
            definitions.units,
        )
        for phosphor in expand(body, one):
            if (key := (*phosphor.written.items(), *phosphor.activators, *phosphor.isotopes)) not in seen:
                seen.add(key)
                yield phosphor
