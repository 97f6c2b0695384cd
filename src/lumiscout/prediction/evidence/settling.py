"""One value for each host and quantity: the user's own, else one on record, else the model's."""

from collections.abc import Collection, Mapping

import numpy as np

from lumiscout.activators.activator import MIN_STOKES_SHIFT_EV, Activator
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.inputs.given import Given
from lumiscout.physics.chemical_shift import CE3_FREE_5D1
from lumiscout.physics.estimate import Estimate, Estimates, Origin
from lumiscout.physics.tanabe_sugano import BAND_RATIOS
from lumiscout.prediction.evidence.nearby import NeighbourCorrection

KNOWN_VALENCE = {Origin.GIVEN: 1.0, Origin.CITED: 1.0, Origin.MODEL_LABELLED: 0.98}
"""The chance of a valence whose emission peak is known. A recalled one allows for a made-up entry."""


def known_values(on_record: Estimates, given: Given) -> Estimates:
    """What is on record, with the user's values in its place. NaN where neither says anything."""
    known = dict(on_record)
    exact = dict(given.values)
    if exact:
        exact |= {"u_ev": given.u, "ce3_5d1_ev": CE3_FREE_5D1 - given.redshift}
    for name, values in exact.items():
        own = Estimate.known(values, values, values, np.where(np.isnan(values), 0, Origin.GIVEN))
        known[name] = known[name].overruled(own) if name in known else own
    for activator in ACTIVATORS.values():
        if activator.valence and (peak := known.get(activator.column("emission_nm"))):
            chance = np.array([KNOWN_VALENCE.get(origin, np.nan) for origin in Origin])[peak.origin]
            name = activator.valence.name
            shown = Estimate.known(chance, chance, chance, peak.origin)
            known[name] = known[name].overruled(shown) if name in known else shown
        if (field := activator.field) and {field.t2, field.t1} <= known.keys():
            from_bands = field.strength(known)
            stated = known.get(field.ratio)
            ratio = known[field.t2].value / known[field.t1].value
            from_bands = from_bands.without((ratio < BAND_RATIOS[0]) | (ratio > BAND_RATIOS[1]))
            if stated:
                from_bands = stated.overruled(from_bands.without(from_bands.origin <= stated.origin))
            known[field.ratio] = from_bands
    return known


def settle(
    predicted: Mapping[str, Estimate],
    known: Mapping[str, Estimate],
    corrections: Mapping[str, NeighbourCorrection] | None = None,
    activators: Collection[str] = (),
) -> Estimates:
    """The predictions, drawn toward or replaced by known values, and what follows for the `activators`."""
    result = dict(known)
    corrections = corrections or {}

    def settled(name: str, estimate: Estimate) -> Estimate:
        if name in corrections:
            estimate = corrections[name].on(estimate, QUANTITIES[name].scale, QUANTITIES[name].limits)
        return estimate.overruled(known[name]) if name in known else estimate

    def firmness(name: str) -> np.ndarray:
        return np.where(
            result[name].origin != Origin.MODEL, 1, corrections[name].strength if name in corrections else 0
        )

    result |= {name: settled(name, estimate) for name, estimate in predicted.items()}
    for name, estimate in predicted.items():
        if estimate.basis is not None and name in QUANTITIES:
            scale = QUANTITIES[name].scale
            moved_by = result[QUANTITIES[name].below].value - estimate.basis
            following = scale.undo(scale.apply(result[name].ends) + moved_by)
            result[name] = _part_way(result[name], following, 1 - firmness(name))
    for activator in ACTIVATORS.values():
        pair = activator.excitation.name, activator.emission.name
        if set(pair) <= predicted.keys():
            result |= _in_order(activator, result, *map(firmness, pair))
    for name, quantity in QUANTITIES.items():
        if quantity.derive and name not in predicted and quantity.activator in ("", *activators):
            result[name] = settled(name, quantity.derive(result))
    return result


def _part_way(estimate: Estimate, ends: np.ndarray, share: np.ndarray) -> Estimate:
    return estimate.with_ends(estimate.ends + share * (ends - estimate.ends))


def _in_order(
    activator: Activator, estimates: Estimates, firm_band: np.ndarray, firm_peak: np.ndarray
) -> Estimates:
    """Emission lies below excitation. The better-known of the two stays, and a known value always does."""
    excitation = activator.excitation
    emission = activator.emission
    band = estimates[excitation.name]
    peak = estimates[emission.name]
    band_gives_way = (1 - firm_band) * (1 if excitation.optional else firm_peak)

    lowest = emission.scale.apply(np.array([peak.value, peak.value, peak.high])) + MIN_STOKES_SHIFT_EV
    if excitation.unit == "eV":
        band = _part_way(band, np.maximum(band.ends, lowest[[0, 2, 0]]), band_gives_way)
    else:
        band = _part_way(band, np.minimum(band.ends, excitation.scale.undo(lowest)), band_gives_way)
    energies = excitation.scale.apply(band.ends)
    highest = np.array([energies[0], energies.max(axis=0), energies[0]]) - MIN_STOKES_SHIFT_EV
    peak = _part_way(
        peak, np.maximum(peak.ends, emission.scale.undo(highest)), (1 - firm_peak) * (1 - band_gives_way)
    )
    return {excitation.name: band, emission.name: peak}
