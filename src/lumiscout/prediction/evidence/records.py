"""What is on record for a batch of hosts: of themselves, and of the known compounds near them."""

from dataclasses import dataclass

import numpy as np

from lumiscout.activators.host import DENSITY
from lumiscout.activators.registry import QUANTITIES
from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.ions import Ions
from lumiscout.datasets.atlas.evidence import Evidence, Light
from lumiscout.inputs.given import Given
from lumiscout.physics.estimate import Estimate, Estimates, Origin
from lumiscout.prediction.evidence.nearby import NeighbourCorrection, Pairs, correction_of
from lumiscout.prediction.evidence.settling import known_values

SAME_FORM_DENSITY = (0.9, 1.06)
"""The ratios to the known density that a computed cell or doping can explain."""


def _compatible(recorded: Estimates, given: Given) -> Estimates:
    """Return what is on record, less the band energies that the user's own values fix in another way."""
    recorded = dict(recorded)
    if "ct_ev" in recorded:
        is_fixed = given.has("vbm_ev") | (given.has("cbm_ev") & given.has("exciton_ev"))
        recorded["ct_ev"] = recorded["ct_ev"].without(is_fixed)
    if "exciton_ev" in recorded:
        is_recalled = recorded["exciton_ev"].origin == Origin.MODEL_LABELLED
        is_fixed = given.has("cbm_ev") | (given.has("pbe_gap_ev") & is_recalled)
        recorded["exciton_ev"] = recorded["exciton_ev"].without(is_fixed)
    return recorded


def on_record(evidence: Evidence, keys: np.ndarray, given: Given) -> tuple[Estimates, dict[str, Light]]:
    """A structure far from its formula's known density is another polymorph than the one on record."""
    polymorphs = given.polymorphs or [""] * len(keys)
    values, light = evidence.look_up(keys, polymorphs)
    if given.sites and DENSITY.name in values:
        ratio = given[DENSITY.name] / values[DENSITY.name].value
        (least, most) = SAME_FORM_DENSITY
        values, light = evidence.look_up(np.where((ratio < least) | (ratio > most), 0, keys), polymorphs)
    return _compatible(values, given), light


@dataclass(frozen=True, eq=False)
class Neighbours:
    """`known` and `light` go by pair. `pairs.compound` is each pair's row in `compounds`."""

    pairs: Pairs
    compounds: Ions
    known: Estimates
    light: dict[str, Light]

    def corrections(self, predicted: dict[str, Estimate]) -> dict[str, NeighbourCorrection]:
        """From what the models say of the `compounds`."""
        return {
            name: correction_of(
                self.pairs,
                known,
                predicted[name].take(self.pairs.compound) if name in predicted else None,
                QUANTITIES[name].scale,
            )
            for name, known in self.known.items()
        }


def _distances(
    hosts: Compositions, compounds: Compositions, host: np.ndarray, compound: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """In atomic fractions: within each pair, and from each compound to each other."""
    known = compounds.dense()
    fractions = hosts.fractions[host]
    squares = np.square(known).sum(axis=1)
    shared = known[compound[:, None], hosts.z[host]]
    within = squares[compound] + np.einsum("ps,ps->p", fractions, fractions - 2 * shared)
    between = squares[:, None] + squares - 2 * known @ known.T
    return np.sqrt(np.maximum(within, 0)), np.sqrt(np.maximum(between, 0))


def neighbours_of(evidence: Evidence, ions: Ions, keys: np.ndarray, given: Given) -> Neighbours | None:
    neighbourhood, known_keys = evidence.neighbourhood
    host, known, closeness = neighbourhood.pairs(ions)
    other = known_keys[known] != keys[host]
    if not other.any():
        return None
    host = host[other]
    known = known[other]
    rows, compound = np.unique(known, return_inverse=True)
    values, light = on_record(evidence, known_keys[known], given.take(host))
    distances = _distances(ions.compositions, neighbourhood.known.compositions[rows], host, compound)
    pairs = Pairs(len(ions), host, closeness[other], compound, *distances)
    return Neighbours(pairs, neighbourhood.known[rows], known_values(values, Given(len(host))), light)
