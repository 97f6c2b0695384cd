"""What is no ionic host at all, and what is probably a typo."""

import re

import numpy as np

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.elements import NUMBER, element_mask
from lumiscout.chemistry.ions import NEUTRAL, Ions
from lumiscout.chemistry.ratios import lowest_size

REFUSE_ABOVE = 0.10
TYPO_ABOVE = 0.01
"""Limits on the charge imbalance, |Q+ − Q−| over the larger."""

_NOBLE = element_mask("He Ne Ar Kr Xe Rn")
_NONMETAL = element_mask("H C N O F P S Cl Se Br I")
_TERMINAL = element_mask("H F Cl Br I")
_MOLECULAR_RADIUS = 0.70  # Å: SnCl4 is a liquid, ZrF4 a network
_NEUTRON_ABSORBERS = (("Li", 6), ("Li", 7), ("B", 10), ("B", 11))
_LEAST_RUN = 9  # an amount of one digit is far more often just an amount
_LARGE_FORMULA = 100  # atoms in lowest terms; among larger ones none is the simpler


def _isotope_hint(ions: Ions, row: int) -> str:
    """Return a hint if a mass number may have run into the amount before it, as in Cs26LiYCl6; or else ""."""
    amounts = dict(zip(ions.z[row].tolist(), ions.compositions.amounts[row].tolist(), strict=True))
    for element, mass_number in _NEUTRON_ABSORBERS:
        others = [amount for z, amount in amounts.items() if z != NUMBER[element] and amount > _LEAST_RUN]
        run_together = any(re.fullmatch(f"[0-9]*{mass_number}", f"{amount:g}") for amount in others)
        if NUMBER[element] in amounts and run_together:
            return (
                f". If {mass_number}{element} is an isotope, write it with a caret: ^{mass_number}{element}"
            )
    return ""


def refusals(ions: Ions) -> dict[int, str]:
    """The reason for each host, by row, that gets no numbers."""
    z = ions.z
    cation = ions.charges > 0
    anion = ions.charges < 0

    def has(symbol: str) -> np.ndarray:
        return (z == NUMBER[symbol]).any(axis=1)

    def only(slots: np.ndarray, allowed: np.ndarray) -> np.ndarray:
        return (allowed | ~slots).all(axis=1)

    unbalanced = ions.imbalance > REFUSE_ABOVE
    # P3N5 and PON are networks, though they have no metal.
    network = only(cation, z == NUMBER["P"]) & has("P") & has("N") & only(anion, ~_TERMINAL[z])
    small = (ions.get("radius") < _MOLECULAR_RADIUS) & ((ions.charges >= 4) | (z == NUMBER["B"]))
    molecular = (only(z > 0, _NONMETAL[z]) & ~network) | (only(anion, _TERMINAL[z]) & only(cation, small))
    hydrocarbon = ((z == NUMBER["C"]) & anion).any(axis=1)
    checks = [
        ((z > 0).sum(axis=1) == 1, "a single element is no ionic host"),
        (ions.compositions.contains(_NOBLE), "it contains a noble gas, so it is no ionic host"),
        (~anion.any(axis=1), "it has no anion: a metal or an incomplete formula, not an ionic host"),
        (molecular, "a molecule or molecular salt, not an ionic host"),
        (
            has("C") & has("H") & (hydrocarbon | (ions.imbalance > TYPO_ABOVE)),
            "an organic compound, not an ionic host",
        ),
    ]
    reasons: dict[int, str] = {}
    for failed, reason in reversed(checks):
        reasons.update(dict.fromkeys(np.flatnonzero(failed).tolist(), reason))
    for row in np.flatnonzero(unbalanced).tolist():
        if row not in reasons:
            reasons[row] = (
                f"{ions.imbalance[row]:.0%} off charge balance with ordinary oxidation states "
                f"({', '.join(ions.names(row))}): a typo, a metal or no ionic host{_isotope_hint(ions, row)}"
            )
    return reasons


def nearest_neutral(ions: Ions) -> list[str]:
    """For each host, the neutral formula that the smallest change of one amount gives.

    The simplest result comes first, so Y3Al5O11 gives Y3Al5O12.
    """
    amounts = ions.compositions.amounts
    net = (ions.charges * amounts).sum(axis=1, keepdims=True)
    changed = amounts - np.divide(
        net, ions.charges, out=np.full(amounts.shape, np.inf), where=ions.charges != 0
    )
    changed = np.where(np.isfinite(changed), changed, 0)
    size = np.abs(changed - amounts) / np.maximum(amounts, NEUTRAL)
    cost = np.where(changed > NEUTRAL * amounts, size.round(9), np.inf)
    for row, slot in np.argwhere(np.isfinite(cost)).tolist():
        formula = amounts[row].tolist()
        formula[slot] = changed[row, slot]
        cost[row, slot] += min(lowest_size(formula), _LARGE_FORMULA)
    picked = np.arange(amounts.shape[1]) == cost.argmin(axis=1)[:, None]
    return Compositions(ions.z, np.where(picked, changed, amounts)).formulas()


def absorbers(ions: Ions) -> np.ndarray:
    """The slots whose ion absorbs visible or near-ultraviolet light, or takes an activator's energy."""
    open_4f = (ions.get("open_4f") > 0) & ~ions.are("Ce3+ Tb3+")
    coloured = ions.are("Cr6+ Mn7+ Ce4+ Cu+ Au+ U6+ Bi5+ Pb4+ Yb2+")  # though they have no open shell
    return (ions.get("open_d") > 0) | open_4f | coloured


def suspect(ions: Ions) -> np.ndarray:
    """Hosts that are outside every optical model's domain: likely typos, and hosts that quench."""
    return (ions.imbalance > TYPO_ABOVE) | absorbers(ions).any(axis=1)
