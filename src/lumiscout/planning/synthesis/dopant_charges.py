"""Which charge a dopant has if none is written."""

from lumiscout.chemistry.notation.substitution import cation_charges, is_large
from lumiscout.planning.synthesis.sites import DARKENED_BY_HYDROGEN, REDUCED_BY_HYDROGEN, UndopedHost

_EMITTING_CHARGES = {"Eu": (2, 3), "Mn": (2, 4), "Cu": (1,), "Sn": (2,), "Sb": (3,)}
"""Where they are not simply the element's usual one."""
_MANGANESE_BESIDE = (("Ti Zr Hf Sn Nb Ta Sb Mo W Te", 4), ("Zn Cd", 2), ("Ge", 4), ("Mg", 2))
"""The first of these that a host has decides: octahedra hold Mn4+, and small divalent sites Mn2+."""


def emitting_charges(element: str) -> tuple[int, ...]:
    """Return the charges in which an element is used as a dopant."""
    return _EMITTING_CHARGES.get(element, cation_charges(element)[:1])


def _holds_mn4(host: UndopedHost) -> bool:
    """Whether manganese is likelier to be Mn4+ than Mn2+ in an oxide or fluoride."""
    if all(map(is_large, host.open_to("Mn", 4))):
        return False
    for cations, charge in _MANGANESE_BESIDE:
        if set(cations.split()) & set(host.cations):
            return charge == 4
    return True


def possible_charges(element: str, host: UndopedHost) -> tuple[int, ...]:
    """Return the charges that the anions and the host's own cations leave to a dopant, the best fit first."""
    charges = emitting_charges(element)
    if element == "Eu" and set(host.cations) <= {"Ga", "In"}:  # it replaces those as Eu3+, even in a nitride
        return charges[-1:]
    if len(charges) == 1 or "N" in host.anions or {"O", "F"}.isdisjoint(host.anions):
        return charges[:1]
    if element == "Mn":
        return charges[::-1] if _holds_mn4(host) else charges
    if (REDUCED_BY_HYDROGEN | DARKENED_BY_HYDROGEN).intersection(host.cations):
        return charges[-1:]
    return tuple(sorted(charges, key=lambda charge: -host.best_score(element, charge)))
