"""The common structure types, which the files in `types/` declare.

A `[[type]]` there has these fields. A type with several entries has one for each way to fill its sites.

`name`, `other_names`, `example`
    What the atlas and the results call it, and one compound of the type.
`space_groups`
    The numbers of the groups in which it occurs, with those of its tilted and ordered forms.
`sites`
    By label, in the order in which they are filled. A and A' are parts of one kind of site.
    `count` is the number of ions per formula unit, or a
    range if the site may have vacancies. `ligands` is the coordination number; an anion's site has none.
    `ions` are the usual occupants, from which a screen builds its families, and `rarer` are the others.
    Small ions enter a site first, but those in `mixed` enter together. A symbol with no charge stands for
    the element's usual one, and a word for one of the `ION_GROUPS`.
`limits`
    By measure of size (see `sizes.py`), the range in which the type forms.
`from_formula`
    False if only the atlas or a structure can tell that a host has the type.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from typing import Any

import numpy as np
import rtoml

from lumiscout.chemistry.elements import LANTHANIDES, N_ELEMENTS, NUMBER
from lumiscout.chemistry.states import N_CHARGES, species_index, usual_charge

Ion = tuple[str, int]

ION_GROUPS = {
    "lanthanides": " ".join(["Y", *LANTHANIDES]),
    "alkaline-earths": "Ca Sr Ba Eu2+",
    "small-divalent": "Mg Zn Mn Fe2+ Co Ni",
    "small-trivalent": "Al Ga Sc In Cr Fe V3+ Ti3+ Rh",
    "tetravalent": "Ti Zr Hf Sn",
    "pentavalent": "Nb Ta Sb",
    "hexavalent": "Mo W Te6+",
}
N_SPECIES = N_ELEMENTS * N_CHARGES
_FILES = ("oxides", "silicates", "salts", "halides", "nitrides")
_ION = re.compile(r"([A-Z][a-z]?)(?:(\d?)([+-]))?")


@cache
def _read_ions(text: str) -> tuple[Ion, ...]:
    ions: list[Ion] = []
    for word in text.split():
        if word in ION_GROUPS:
            ions += _read_ions(ION_GROUPS[word])
            continue
        symbol, size, sign = _ION.findall(word)[0]
        charge = int(sign + (size or "1")) if sign else usual_charge(symbol)
        ions.append((symbol, charge))
    return tuple(ions)


@cache
def species_of_ion(ion: Ion) -> int:
    """Return an ion's `species_index`."""
    symbol, charge = ion
    return int(species_index(np.array(NUMBER[symbol]), np.array(charge)))


@dataclass(frozen=True, eq=False)
class TypeSite:
    """One site of a structure type. It holds from `least` to `most` ions per formula unit."""

    label: str
    least: float
    most: float
    ligands: int
    """The coordination number, or 0 for an anion's site."""
    usual_ions: tuple[Ion, ...]
    rarer_ions: tuple[Ion, ...]
    mixed_ions: tuple[Ion, ...]

    @property
    def ions(self) -> tuple[Ion, ...]:
        return self.usual_ions + self.rarer_ions


@dataclass(frozen=True, eq=False)
class StructureType:
    """One entry of the files in `types/`."""

    name: str
    other_names: tuple[str, ...]
    example: str
    space_groups: frozenset[int]
    sites: tuple[TypeSite, ...]
    limits: Mapping[str, tuple[float, float]]
    from_formula: bool

    @cached_property
    def cation_sites(self) -> list[TypeSite]:
        return [site for site in self.sites if site.ligands]

    @cached_property
    def anion_sites(self) -> list[TypeSite]:
        return [site for site in self.sites if not site.ligands]


def _read_site(label: str, fields: dict[str, Any]) -> TypeSite:
    count = fields["count"]
    least, most = count if isinstance(count, list) else (count, count)
    return TypeSite(
        label=label,
        least=least,
        most=most,
        ligands=fields.get("ligands", 0),
        usual_ions=_read_ions(fields["ions"]),
        rarer_ions=_read_ions(fields.get("rarer", "")),
        mixed_ions=_read_ions(fields.get("mixed", "")),
    )


def _read_type(fields: dict[str, Any]) -> StructureType:
    return StructureType(
        name=fields["name"],
        other_names=tuple(fields.get("other_names", ())),
        example=fields["example"],
        space_groups=frozenset(fields["space_groups"]),
        sites=tuple(_read_site(label, site) for label, site in fields["sites"].items()),
        limits={measure: (low, high) for measure, (low, high) in fields.get("limits", {}).items()},
        from_formula=fields.get("from_formula", True),
    )


@cache
def structure_types() -> tuple[StructureType, ...]:
    """Return every declared type. Of two that fit a formula, the earlier one is taken."""
    entries = []
    for name in _FILES:
        text = files(__package__).joinpath("types", f"{name}.toml").read_text("utf-8")
        entries += rtoml.loads(text)["type"]  # every start reads these, and tomllib takes ten times as long
    return tuple(map(_read_type, entries))


def type_of_example(example: str) -> StructureType:
    """Return the first entry that has this compound as its example."""
    return next(entry for entry in structure_types() if entry.example == example)
