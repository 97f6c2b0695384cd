"""What the d³ emitters share: their quenchers, and a verdict from the six-fold site and the valence."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from lumiscout.activators.activator import MARGINAL, PROMISING, QUENCHED, Activator, VerdictInputs, Verdicts
from lumiscout.chemistry.continuous.tables import normalised, onset
from lumiscout.chemistry.descriptors import site_fit
from lumiscout.chemistry.ions import Ions
from lumiscout.chemistry.lattice.choice import LEAST_OCTAHEDRAL_SCORE, NO_SLOT, DopantSites
from lumiscout.chemistry.lattice.lattices import SiteSource
from lumiscout.chemistry.plausibility import absorbers
from lumiscout.io.texts import join_texts

NO_SITE = "no_octahedral_site"
OTHER_VALENCE = "other_valence"
VERDICTS = (PROMISING, MARGINAL, QUENCHED, NO_SITE, OTHER_VALENCE)
ABSENT = (NO_SITE, OTHER_VALENCE)
SOFT_ANIONS = "N3- S2- Se2- Te2- I- H-"
_NATIVE_FIT = 0.4
_MINOR_ANIONS = 0.3
_ON_ANOTHER_VALENCE = 0.5
_TRANSPARENT = "Gd3+ Eu3+"  # their lines lie above the emitting level, and hardly absorb


def quenchers(ions: Ions) -> tuple[np.ndarray, np.ndarray]:
    """Open d shells take all of the energy, and Ce3+ or 4f ions with red or infrared lines a part."""
    absorbing = absorbers(ions) & ~ions.are(_TRANSPARENT)
    return absorbing & (ions.get("open_4f") == 0), absorbing | ions.are("Ce3+")


def anion_share(ions: Ions, names: str) -> np.ndarray:
    """Return from 0 to 1 whether each host has much of these anions."""
    return onset((normalised(ions.anions) * ions.are(names)).sum(axis=1), _MINOR_ANIONS)


@dataclass(frozen=True, eq=False)
class Rival:
    """Another valence, with a score from 0 to 1 for each host that it forms in place of the activator."""

    ion: str
    cause: str
    score: np.ndarray


Rivals = Callable[[Ions, np.ndarray], list[Rival]]
"""From the ions, and how good a six-fold site each slot is."""


def _site_words(activator: Activator, sites: DopantSites, has_site: np.ndarray) -> np.ndarray:
    """What each host's reason says of its site."""
    names = sites.names()
    is_guess = sites.sources == SiteSource.GUESS
    is_doubtful = sites.octahedral_scores.max(axis=1) < 0.5
    words = np.where(is_doubtful, "it may find a six-fold site on ", "it takes the six-fold site of ") + names
    words[is_guess] = "it may find a six-fold site on " + names[is_guess] + ", which is a guess"
    refusal = f"no six-fold site has the size and charge for {activator.name}"
    words[~has_site] = refusal
    words[~has_site & is_guess] = f"{refusal}, as far as the formula tells"
    is_set_in_vain = ~has_site & (names != "")
    words[is_set_in_vain] = (
        "the site that you set, " + names[is_set_in_vain] + ", is no octahedron of its size and charge"
    )
    return words


def _rival_words(rivals: list[Rival]) -> np.ndarray:
    """What each host's reason says of the likeliest other valence, if that is worth a word."""
    scores = np.array([rival.score for rival in rivals])
    words = np.array([f"{rival.ion} is likely, as {rival.cause}" for rival in rivals], dtype=object)
    return np.where(scores.max(axis=0) > _ON_ANOTHER_VALENCE / 2, words[scores.argmax(axis=0)], "")


def judge(rivals_of: Rivals, activator: Activator, findings: VerdictInputs) -> Verdicts:
    """Judge by rules on the site, the valence and quenching ions. The chances are scores, not calibrated."""
    ions = findings.ions
    sites = findings.sites(activator)
    site_score = sites.octahedral_scores.max(axis=1)
    has_site = (site_score >= LEAST_OCTAHEDRAL_SCORE) & (sites.slots != NO_SLOT)
    rivals = rivals_of(ions, sites.octahedral_scores)
    other_valence = np.max([rival.score for rival in rivals], axis=0)
    quenching = activator.quenching(ions)
    dead = quenching.fatal.max(axis=1)
    clean = 1 - quenching.harmful.max(axis=1)

    # The first case that holds gives the verdict.
    cases = {
        QUENCHED: dead > 0.5,
        NO_SITE: ~has_site,
        OTHER_VALENCE: other_valence > _ON_ANOTHER_VALENCE,
        MARGINAL: site_score * clean * (1 - other_valence) < 0.5,
        PROMISING: np.ones(len(ions), dtype=bool),
    }
    labels = np.array(list(cases), dtype=object)[np.argmax(list(cases.values()), axis=0)]

    placed = (1 - dead) * site_score
    fit = (sites.octahedral_scores * site_fit(ions, activator.element, activator.charge)).max(axis=1)
    # A partial quencher, or a site of another charge or size, each leave half of the promise.
    promise = (1 + clean) / 2 * (1 + onset(fit, _NATIVE_FIT)) / 2
    chances = {
        PROMISING: placed * (1 - other_valence) * promise,
        MARGINAL: placed * (1 - other_valence) * (1 - promise),
        QUENCHED: dead,
        NO_SITE: (1 - dead) * (1 - site_score),
        OTHER_VALENCE: placed * other_valence,
    }

    def reasons() -> np.ndarray:
        return join_texts(_site_words(activator, sites, has_site), _rival_words(rivals), quenching.words())

    return Verdicts(labels, chances, reasons)
