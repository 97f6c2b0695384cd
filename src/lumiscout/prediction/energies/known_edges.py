"""The band edges, where known energies take the place of the estimated ones."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

import numpy as np

from lumiscout.inputs.given import Given
from lumiscout.physics.chemical_shift import eu2_level, mobility_gap
from lumiscout.physics.estimate import ORIGIN_NAMES, Estimate, Estimates, Origin
from lumiscout.physics.uncertain import Z90, Uncertain
from lumiscout.prediction.evidence.nearby import NeighbourCorrection

_BY_PBE = "estimated from the given PBE gap"
_OWN_PIN = "lumiscout's own estimate"


@dataclass(frozen=True, eq=False)
class PlacedEdges:
    """Each edge in eV against vacuum, and the weakest `Origin` among the values that it rests on."""

    vbm: Uncertain
    cbm: Uncertain
    vbm_origin: np.ndarray
    cbm_origin: np.ndarray


def place_edges(
    estimated_ct: Uncertain,
    estimated_gap: Uncertain,
    valence_share: float,
    estimates: Estimates,
    given: Given,
    corrections: Mapping[str, NeighbourCorrection],
) -> PlacedEdges:
    """Put the valence band one charge-transfer energy below Eu2+, and the conduction band one gap above it.

    `valence_share` is the valence band's share in the variance of an estimated gap.
    """
    known_ct = known_only(estimates, "ct_ev")
    known_exciton = known_only(estimates, "exciton_ev")
    has_ct = known_ct.origin != Origin.MODEL
    has_exciton = known_exciton.origin != Origin.MODEL
    has_vbm = given.has("vbm_ev")
    has_cbm = given.has("cbm_ev")
    ct = _with_known(estimated_ct, "ct_ev", known_ct, corrections.get("ct_ev"))
    gap = _with_known(estimated_gap, "exciton_ev", known_exciton, corrections.get("exciton_ev"), mobility_gap)

    # A gap on record says nothing of where it lies, so each edge gives way by its own uncertainty.
    ct_is_known = np.maximum(has_ct, corrections["ct_ev"].strength if "ct_ev" in corrections else 0)
    gives_way = valence_share * (1 - ct_is_known) * (known_exciton.origin != Origin.GIVEN)
    lowering = (gap - estimated_gap).apply(lambda excess: gives_way * excess)
    estimated_vbm = uncertain("u", estimates["u_ev"]).apply(eu2_level) - ct - lowering
    vbm = estimated_vbm.overruled(given["vbm_ev"])

    # With only the conduction band given, the valence band may have to be measured from that.
    is_too_close = given["cbm_ev"] - vbm.value < gap.value / 2
    is_from_cbm = has_cbm & ~has_vbm & ~has_ct & (has_exciton | is_too_close)
    vbm = vbm.unless(is_from_cbm, Uncertain(given["cbm_ev"]) - gap)
    cbm = (vbm + gap).overruled(given["cbm_ev"])

    vbm_origin = np.minimum(estimates["u_ev"].origin, known_ct.origin)
    vbm_origin = np.where(is_from_cbm, known_exciton.origin, vbm_origin)
    vbm_origin = np.where(has_vbm, Origin.GIVEN, vbm_origin)
    cbm_origin = np.where(has_cbm, Origin.GIVEN, np.minimum(vbm_origin, known_exciton.origin))
    if given.origins is None:
        return PlacedEdges(vbm, cbm, vbm_origin, cbm_origin)

    # Computed edges that were aligned on our estimate share that estimate's error.
    is_aligned = np.array([_OWN_PIN in text for text in given.origins], dtype=bool) & has_vbm
    shared_error = Uncertain(np.zeros(1), {"pin": estimated_vbm.sigma * is_aligned})
    return PlacedEdges(
        vbm=vbm + shared_error,
        cbm=cbm + shared_error,
        vbm_origin=np.where(is_aligned, Origin.MODEL, vbm_origin),
        cbm_origin=np.where(is_aligned, Origin.MODEL, cbm_origin),
    )


def describe_edges(has_vbm: int, has_cbm: int, has_pbe_gap: int, ct: int, exciton: int) -> str:
    """Say what the band edges rest on. `ct` and `exciton` are the `Origin` of those energies."""
    by_exciton = f"from the {ORIGIN_NAMES[exciton]} exciton"
    if has_vbm:
        valence = "given"
    elif ct != Origin.MODEL:
        valence = f"from the {ORIGIN_NAMES[ct]} charge transfer"
    elif has_cbm and exciton != Origin.MODEL:
        valence = f"{by_exciton} and edge"
    else:
        valence = "estimated"

    if has_cbm:
        conduction = "given"
    elif exciton != Origin.MODEL:
        conduction = by_exciton
    elif has_pbe_gap:
        conduction = _BY_PBE
    else:
        conduction = "estimated"

    in_short = {
        ("estimated", "estimated"): "estimated from the formula",
        ("estimated", _BY_PBE): _BY_PBE,
        ("given", "given"): "given",
    }
    return in_short.get((valence, conduction), f"valence band {valence}, conduction band {conduction}")


def known_only(estimates: dict[str, Estimate], name: str) -> Estimate:
    """Return a quantity that no model predicts. It is blank for the hosts that have no known value."""
    return estimates.get(name) or Estimate.blank(len(estimates["u_ev"].value))


def uncertain(
    source: str, estimate: Estimate, convert: Callable[[np.ndarray], np.ndarray] = np.asarray
) -> Uncertain:
    """Return an estimate as an energy with one source of error, whose size is from its interval."""
    width = np.abs(convert(estimate.high) - convert(estimate.low))
    return Uncertain(convert(estimate.value), {source: width / (2 * Z90)})


def _with_known(
    energy: Uncertain,
    name: str,
    known: Estimate,
    correction: NeighbourCorrection | None,
    convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
) -> Uncertain:
    """Draw an estimated energy toward the neighbours' known ones, and replace it by the host's own."""
    if correction:
        of_neighbours = uncertain(name, known.with_ends(correction.known), convert)
        energy = energy.towards(of_neighbours, correction.strength, correction.certainty)
    return energy.unless(known.origin != Origin.MODEL, uncertain(name, known, convert))
