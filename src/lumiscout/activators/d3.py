"""What the d³ emitters share: their quenchers, and a verdict from the six-fold site and the valence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lumiscout.activators.activator import (
    MARGINAL,
    MIN_SITE_SHARE,
    PROMISING,
    QUENCHED,
    Activator,
    Findings,
    Verdicts,
)
from lumiscout.chemistry.continuous.tables import normalised, onset
from lumiscout.chemistry.descriptors import site_fit
from lumiscout.chemistry.elements import ionic_radius
from lumiscout.chemistry.features import species_label
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.plausibility import absorbers
from lumiscout.io.texts import join_texts, texts_by_code

NO_SITE = "no_octahedral_site"
OTHER_VALENCE = "other_valence"
VERDICTS = (PROMISING, MARGINAL, QUENCHED, NO_SITE, OTHER_VALENCE)
ABSENT = (NO_SITE, OTHER_VALENCE)
SOFT_ANIONS = "N3- S2- Se2- Te2- I- H-"
_MISFIT_A = 0.27
"""The difference in radius from which a site is a poor one."""
_BY_CHARGE_STEP = (1, 0.9, 0.6, 0.3, 0)
_GOOD_FIT = 0.6
_NATIVE_FIT = 0.4
_ENOUGH_SIX_FOLD = 0.15
_LEAST_SITE_SCORE = 0.15
_MINOR_ANIONS = 0.3
_ON_ANOTHER_VALENCE = 0.5
_TRANSPARENT = "Gd3+ Eu3+"  # their lines lie above the emitting level, and hardly absorb


def quenchers(ions: Ions) -> tuple[np.ndarray, np.ndarray]:
    """Open d shells take all of the energy, and Ce3+ or 4f ions with red or infrared lines a part."""
    absorbing = absorbers(ions) & ~ions.are(_TRANSPARENT)
    return absorbing & (ions.get("open_4f") == 0), absorbing | ions.are("Ce3+")


def size_and_charge_score(activator: Activator, radius: np.ndarray, charge: np.ndarray) -> np.ndarray:
    """From 0 to 1: whether it can replace cations of these six-fold radii and charges."""
    misfit = radius - ionic_radius(activator.element, activator.charge)
    by_charge = np.interp(np.abs(charge - activator.charge), range(len(_BY_CHARGE_STEP)), _BY_CHARGE_STEP)
    return onset(np.exp(-((misfit / _MISFIT_A) ** 4)) * by_charge * (charge >= 2), _GOOD_FIT)


def suits(activator: Activator, ions: Ions) -> np.ndarray:
    """The same for each slot, if it has enough of the cations to be a site."""
    enough = onset(normalised(ions.cations), 2 * MIN_SITE_SHARE)
    return size_and_charge_score(activator, ions.get("radius"), ions.charges) * enough


def anion_share(ions: Ions, names: str) -> np.ndarray:
    """From 0 to 1: whether the host has much of these anions."""
    return onset((normalised(ions.anions) * ions.are(names)).sum(axis=1), _MINOR_ANIONS)


@dataclass(frozen=True, eq=False)
class Rival:
    """Another valence, with a score from 0 to 1 for each host that it forms in place of the activator."""

    ion: str
    cause: str
    score: np.ndarray


Rivals = Callable[[Ions, np.ndarray], list[Rival]]
"""From the ions, and how good a six-fold site each slot is."""


def judge(rivals_of: Rivals, activator: Activator, findings: Findings) -> Verdicts:
    """By rules on the site, the valence and quenching ions. The chances are scores, and not calibrated."""
    ions = findings.ions
    six_fold = findings.six_fold()
    good = suits(activator, ions) * onset(six_fold.share, _ENOUGH_SIX_FOLD)
    site = good.max(axis=1)
    rivals = rivals_of(ions, good)
    scores = np.array([rival.score for rival in rivals])
    other = scores.max(axis=0)
    quenching = activator.quenching(ions)
    dead = quenching.fatal.max(axis=1)
    clean = 1 - quenching.harmful.max(axis=1)
    cases = {
        QUENCHED: dead > 0.5,
        NO_SITE: site < _LEAST_SITE_SCORE,
        OTHER_VALENCE: other > _ON_ANOTHER_VALENCE,
        MARGINAL: site * clean * (1 - other) < 0.5,
    }
    labels = np.array([*cases, PROMISING], dtype=object)[np.argmax([*cases.values(), site >= 0], axis=0)]
    placed = (1 - dead) * site
    fit = good * site_fit(ions, activator.element, activator.charge)
    # A partial quencher, or a site of another charge or size, each leave half of the promise.
    promise = (1 + clean) / 2 * (1 + onset(fit.max(axis=1), _NATIVE_FIT)) / 2
    chances = {
        PROMISING: placed * (1 - other) * promise,
        MARGINAL: placed * (1 - other) * (1 - promise),
        QUENCHED: dead,
        NO_SITE: (1 - dead) * (1 - site),
        OTHER_VALENCE: placed * other,
    }
    slot = (fit * np.sqrt(six_fold.share)).argmax(axis=1)[:, None]

    def sites() -> np.ndarray:
        cations = texts_by_code(np.take_along_axis(ions.species, slot, 1)[:, 0], species_label)
        names = np.take_along_axis(six_fold.names, slot, 1)[:, 0]
        return np.where(site < _LEAST_SITE_SCORE, "", np.where(names == "", cations, names))

    def reasons() -> np.ndarray:
        where = np.where(site < 0.5, "it may find a six-fold site on ", "it takes the six-fold site of ")
        none = f"no six-fold site has the size and charge for {activator.name}"
        words = np.array([f"{rival.ion} is likely, as {rival.cause}" for rival in rivals], dtype=object)
        return join_texts(
            np.where(site < _LEAST_SITE_SCORE, none, where.astype(object) + sites()),
            np.where(other > _ON_ANOTHER_VALENCE / 2, words[scores.argmax(axis=0)], ""),
            quenching.words(),
        )

    return Verdicts(labels, chances, reasons, sites)
