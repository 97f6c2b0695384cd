"""From a notation to the exact compositions to make."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from lumiscout.chemistry.acronyms import unmistakable
from lumiscout.chemistry.compositions import Compositions, format_amount
from lumiscout.chemistry.notation.isotopes import Isotopes, atomic_mass, with_labels
from lumiscout.planning.synthesis.families import SynthesisFamily
from lumiscout.planning.synthesis.sites import Placement, ion_name

TINY = 1e-9
Amounts = dict[str, float]


def molar_mass(amounts: Mapping[str, float], isotopes: Isotopes = ()) -> float:
    return sum(atomic_mass(symbol, isotopes) * n for symbol, n in amounts.items())


def spell(amounts: Mapping[str, float]) -> str:
    return unmistakable("".join(symbol + format_amount(n) for symbol, n in amounts.items()))


@dataclass(frozen=True)
class Target:
    """One neutral composition, dopants included. `notes` has every choice that was made for the user."""

    host: str
    amounts: Amounts
    charges: Amounts
    dopants: tuple[str, ...]
    family: SynthesisFamily
    notes: tuple[str, ...] = ()
    compensation: str = ""
    warnings: tuple[str, ...] = ()
    host_amounts: Amounts = field(default_factory=dict, repr=False)
    isotopes: Isotopes = ()
    placements: Mapping[str, Placement] = field(default_factory=dict, repr=False)
    """By dopant."""
    structure_type: tuple[str, str] = ("", "")
    """The host's type, and where that comes from."""

    @property
    def formula(self) -> str:
        return with_labels(spell(self.amounts), self.isotopes)

    @property
    def molar_mass(self) -> float:
        return molar_mass(self.amounts, self.isotopes)

    @property
    def cations(self) -> list[str]:
        return [symbol for symbol in self.amounts if self.charges[symbol] > 0]

    @property
    def anions(self) -> list[str]:
        return [symbol for symbol in self.amounts if self.charges[symbol] < 0]

    @property
    def dopant_ions(self) -> list[str]:
        return [ion_name(symbol, self.charges[symbol]) for symbol in self.dopants]

    def site_columns(self) -> dict[str, str]:
        """Return the host's structure type, and the sites in the order of `dopants`, with their sources."""
        name, source = self.structure_type
        return {
            "structure_type": name,
            "structure_type_from": source,
            "dopant_sites": ",".join(own.site for own in self.placements.values()),
            "dopant_sites_from": ",".join(own.source for own in self.placements.values()),
        }

    @property
    def system(self) -> str:
        """The host's elements: "Al-O-Y"."""
        return str(Compositions.from_dicts([self.host_amounts]).systems()[0])

    @property
    def main_anion(self) -> str:
        """Nitrogen if there is any, and otherwise the anion that carries most of the charge."""
        if "N" in self.anions:
            return "N"
        return min(sorted(self.anions), key=lambda anion: self.charges[anion] * self.amounts[anion])

    def with_anion(self, symbol: str, charge: int, amount: float) -> "Target":
        """Return the target with so much more of an anion, and with less of the main one to stay neutral."""
        main = self.main_anion
        left = self.amounts[main] - amount * charge / self.charges[main]
        return replace(
            self,
            amounts=self.amounts | {main: left, symbol: self.amounts.get(symbol, 0) + amount},
            charges=self.charges | {symbol: charge},
        )
