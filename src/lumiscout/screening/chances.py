"""The criteria on predicted values, each with the probability that the true value meets it."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from lumiscout.learning.members import logistic
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.physics.uncertain import Uncertain
from lumiscout.prediction.model import Estimate
from lumiscout.prediction.table import Assessment
from lumiscout.prediction.verdicts import ROOM_EV
from lumiscout.screening.wish import CE, EU, PREFIX, Wish

EU_EXCITATION_EV = (-0.8, 0.4)
"""Where the Eu2+ excitation peak may lie, against the chip's photon: the 4f⁶5d band is that broad."""
CE_EXCITATION_EV = (-0.2, 0.2)
MIN_STOKES_EV = 0.15
GOOD_ABSORBER_CM = 1.2
_LOGISTIC_95 = np.log(19)


@dataclass(frozen=True)
class Chance:
    """`passes` goes by the predicted value; `outside` marks hosts outside the domain of a model behind it.

    A criterion without `passes` only ranks, and one without `probability` only removes.
    """

    name: str
    label: str
    passes: np.ndarray | None
    probability: np.ndarray | None
    outside: np.ndarray


def chance_below(estimate: Estimate, limit: float) -> np.ndarray:
    """From a logistic distribution on each side of the value, through the ends of its 90% interval."""
    offset = limit - estimate.value
    half = np.where(offset > 0, estimate.high - estimate.value, estimate.value - estimate.low)
    return logistic(np.clip(_LOGISTIC_95 * offset / np.maximum(half, 1e-9), -30, 30))


def within(estimate: Estimate, low: float | None, high: float | None) -> tuple[np.ndarray, np.ndarray]:
    """Whether the value lies in a window, ends included, and the chance that the true one does."""
    low, high = -np.inf if low is None else low - 1e-6, np.inf if high is None else high + 1e-6
    passes = (low <= estimate.value) & (estimate.value <= high)
    return passes, chance_below(estimate, high) - chance_below(estimate, low)


def _chip(assessment: Assessment, activator: str, chip_nm: float) -> Chance:
    estimates = assessment.estimates
    photon, emission = HC_EV_NM / chip_nm, estimates[f"{PREFIX[activator]}_emission_nm"]
    if activator == EU:
        excitation = estimates["eu2_excitation_nm"]
        absorbs = within(excitation, *sorted(HC_EV_NM / (photon + step) for step in EU_EXCITATION_EV))
    else:
        excitation = used(assessment, "ce3_5d1_ev")
        absorbs = within(excitation, *(photon + step for step in CE_EXCITATION_EV))
    emits = within(emission, HC_EV_NM / (photon - MIN_STOKES_EV), None)
    # Both rise and fall with the 5d level, so the smaller chance stands for the two.
    both = absorbs[0] & emits[0], np.minimum(absorbs[1], emits[1])
    return Chance("chip", f"excited by a {chip_nm:g} nm chip", *both, excitation.outside | emission.outside)


def used(assessment: Assessment, column: str) -> Estimate:
    """The given value where there is one, which is exact, and elsewhere the model's."""
    own, given = assessment.estimates[column], assessment.scheme.given[column]
    absent = np.isnan(given)
    value, low, high = np.where(absent, [own.value, own.low, own.high], given)
    return Estimate(value, low, high, own.far & absent, own.unseen & absent[:, None])


def barrier(assessment: Assessment, activator: str) -> Uncertain:
    return assessment.scheme.energies[f"{PREFIX[activator]}_5d_below_cbm_ev"]


def stopping(assessment: Assessment, wish: Wish) -> np.ndarray:
    """A mild weight that puts the better absorber first among scintillators that are equally sure."""
    return np.minimum(GOOD_ABSORBER_CM / assessment.detector.attenuation_length_cm[0], 1) ** (
        0.15 * wish.scintillator
    )


def _shines(assessment: Assessment, wish: Wish, activator: str) -> Iterator[Chance]:
    """Whether the activator has the right valence, and levels that let it emit."""
    estimates, room = assessment.estimates, barrier(assessment, activator)
    verdicts = assessment.eu2 if activator == EU else assessment.ce3
    level = estimates["eu2_emission_nm"] if activator == EU else used(assessment, "ce3_5d1_ev")
    outside = used(assessment, "pbe_gap_ev").outside | level.outside
    named = [name for name in wish.verdict if name in verdicts.names]
    if activator == EU:
        valence, least = estimates["eu2_probability"], wish.min_eu2_probability
        least = 0.5 if least is None and wish.must_shine else least
        passes = None if least is None else valence.value >= least
        # The chance of a verdict has that of the valence in it.
        share = None if named else valence.value
        yield Chance("valence", f"Eu2+ probability ≥ {least or 0:g}", passes, share, valence.outside)
    if wish.verdict and "any" not in wish.verdict:
        label = f"verdict {' or '.join(wish.verdict)}"
        yield Chance("verdict", label, np.isin(verdicts.labels, named), verdicts.chance(*named), outside)
        return
    # A marginal host counts half.
    bound = (room.chance_above(0) + room.chance_above(ROOM_EV)) / 2
    passes = (room.value >= 0) & (verdicts.labels != "quenched") if wish.must_shine else None
    yield Chance("levels", "5d below the conduction band", passes, bound, outside)
    if wish.scintillator and activator == CE:
        passes = verdicts.labels != "poor_hole_capture" if wish.must_shine else None
        yield Chance("holes", "4f captures holes", passes, 1 - verdicts.chance("poor_hole_capture"), outside)


def chances(assessment: Assessment, wish: Wish, activator: str) -> Iterator[Chance]:
    def bounded(name: str, label: str, estimate: Estimate, low: float | None, high: float | None) -> Chance:
        return Chance(name, label, *within(estimate, low, high), estimate.outside)

    yield from _shines(assessment, wish, activator)
    if wish.window:
        label = "peak {:g}–{:g} nm".format(*wish.window) + f" ({wish.colour})" * bool(wish.colour)
        yield bounded("peak", label, assessment.estimates[f"{PREFIX[activator]}_emission_nm"], *wish.window)
    if wish.chip_nm:
        yield _chip(assessment, activator, wish.chip_nm)
    if wish.min_density or wish.max_density:
        low, high = wish.min_density, wish.max_density or None
        label = " and ".join(f"{sign} {limit:g}" for sign, limit in (("≥", low), ("≤", high)) if limit)
        yield bounded("density", f"density {label} g/cm³", used(assessment, "density_g_cm3"), low, high)
    if wish.min_gap_ev:
        label = f"PBE gap ≥ {wish.min_gap_ev:g} eV"
        yield bounded("gap", label, used(assessment, "pbe_gap_ev"), wish.min_gap_ev, None)
