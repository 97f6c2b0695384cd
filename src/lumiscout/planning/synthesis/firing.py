"""The atmosphere that gives each ion its charge. These are rules, from what air and hydrogen do to oxides."""

from dataclasses import dataclass

from lumiscout.planning.synthesis.families import AIR, FORMING_GAS, FROM_HF, OXIDE
from lumiscout.planning.synthesis.sites import DARKENED_BY_HYDROGEN, REDUCED_BY_HYDROGEN, ion_name
from lumiscout.planning.synthesis.target import Target

INERT = "N2 or Ar"
_NEEDS_HYDROGEN = {"Eu": 3, "Sm": 3, "Yb": 3, "Tm": 3, "Cr": 3, "Ti": 4, "V": 5, "Nb": 5, "Mo": 6, "W": 6}
"""Below these charges, which they have in air."""
_OXIDISED_IN_AIR = {"Ce": 3, "Fe": 2, "Cu": 1, "Sn": 2, "Ge": 2, "In": 1, "Bi": 2, "U": 4}
_PARTLY_OXIDISED_IN_AIR = {"Mn": 2, "Tb": 3, "Pr": 3}
_REDUCED_WITH_EASE = {"Eu": 3, "Mn": 3, "Cr": 4, "Ce": 4}
"""From these charges on."""
_BASIC = {"Li", "Na", "K", "Rb", "Cs", "Ca", "Sr", "Ba"}
_WHOLE = 0.02  # a mean charge may be this far from a whole one


@dataclass(frozen=True)
class Atmosphere:
    gas: str
    reason: str = ""
    warnings: tuple[str, ...] = ()

    @property
    def has_hydrogen(self) -> bool:
        return "H2" in self.gas


def _listed(target: Target, symbols: list[str]) -> str:
    return " and ".join(ion_name(symbol, target.charges[symbol]) for symbol in symbols)


def _at_most(target: Target, charges: dict[str, int]) -> list[str]:
    return [s for s in target.cations if target.charges[s] < charges.get(s, 0) + _WHOLE]


def reduced_ions(target: Target) -> list[str]:
    """The elements that only a reducing gas brings to their charge."""
    return [s for s in target.cations if target.charges[s] < _NEEDS_HYDROGEN.get(s, 0) - _WHOLE]


def _oxidised_ions(target: Target) -> list[str]:
    return [
        s for s in target.cations if s in _REDUCED_WITH_EASE and target.charges[s] >= _REDUCED_WITH_EASE[s]
    ]


def _clash(target: Target, wanted: list[str]) -> tuple[str, ...]:
    if lost := _oxidised_ions(target):
        return (f"the gas that gives {_listed(target, wanted)} also reduces {_listed(target, lost)}",)
    return ()


def _for_oxide(target: Target) -> Atmosphere:
    reduced = reduced_ions(target)
    oxidised = _oxidised_ions(target)
    # Hydrogen turns a sulfate into a sulfide.
    fragile = [s for s in target.cations if s in REDUCED_BY_HYDROGEN | {"S"} and s not in reduced]
    shy = [s for s in target.cations if s in DARKENED_BY_HYDROGEN] + fragile + oxidised
    if reduced:
        warnings = _clash(target, reduced)
        if fragile:
            warnings += (
                f"hydrogen also attacks {_listed(target, fragile)}, so the host may not survive the gas that "
                f"{_listed(target, reduced)} needs: form it in air first, then reduce it briefly and cooler",
            )
        return Atmosphere(FORMING_GAS, f"{_listed(target, reduced)} needs a reducing gas", warnings)
    if guarded := _at_most(target, _OXIDISED_IN_AIR):
        why = f"air oxidises {_listed(target, guarded)}"
        if shy:
            return Atmosphere(INERT, f"{why}, and hydrogen reduces {_listed(target, shy)}")
        return Atmosphere(FORMING_GAS, why)
    partly = [s for s in _at_most(target, _PARTLY_OXIDISED_IN_AIR) if s in target.dopants]
    if partly and not shy:
        return Atmosphere(FORMING_GAS, f"air may oxidise some {_listed(target, partly)}")
    if partly:
        why = f"hydrogen reduces {_listed(target, shy)}; try N2 if {_listed(target, partly)} is oxidised"
        return Atmosphere(AIR, why)
    if kept := [symbol for symbol in oxidised if symbol in target.dopants]:
        return Atmosphere(AIR, f"a reducing gas would destroy {_listed(target, kept)}")
    if "Cr" in target.dopants and _BASIC.intersection(target.cations):
        return Atmosphere(AIR, "Cr3+ mostly survives air; if Cr4+ or yellow Cr6+ appears, fire again in N2")
    return Atmosphere(AIR, "no ion needs protecting")


def atmosphere_for(target: Target) -> Atmosphere:
    family = target.family
    if family is OXIDE:
        return _for_oxide(target)
    if family is FROM_HF:
        low = reduced_ions(target) + _at_most(target, {"Mn": _PARTLY_OXIDISED_IN_AIR["Mn"]})
        return Atmosphere(
            family.gas, "", (f"this route does not give {_listed(target, low)}",) if low else ()
        )
    wanted = reduced_ions(target) + _at_most(target, {"Ce": _OXIDISED_IN_AIR["Ce"]})
    warnings: tuple[str, ...] = ()
    if {"O", "F"}.isdisjoint(target.anions) and (lost := _oxidised_ions(target)):
        warnings = (f"these anions tend to reduce {_listed(target, lost)}",)
    if wanted and family.reducing_gas != family.gas:
        why = f"it keeps out oxygen and water, and gives {_listed(target, wanted)}"
        return Atmosphere(family.reducing_gas, why, warnings or _clash(target, wanted))
    return Atmosphere(family.gas, "it keeps out oxygen and water", warnings)
