"""Verdicts that heed what is known: an emitter is not called dark, nor a dark host promising."""

from collections.abc import Mapping

import numpy as np

from lumiscout.activators.activator import MARGINAL, PROMISING, QUENCHED, Activator, Verdicts
from lumiscout.activators.quantity import LIGHT_YIELD, SIGNS_OF_LIGHT
from lumiscout.datasets.atlas.evidence import DISPUTED, EMITS_SOMEHOW, Light
from lumiscout.datasets.atlas.table import DARK
from lumiscout.physics.estimate import ORIGIN_NAMES, Estimate, Origin
from lumiscout.prediction.evidence.records import Neighbours

PROOFS = {"t50_k": 340, "retention_150c_percent": 50, "iqe_percent": 50, LIGHT_YIELD.kind: 10_000}
"""A known value from which on the activator has room against quenching, whatever its estimated levels."""
ALL_BUT = 0.9
"""From this closeness on, alone or together, known compounds' light or darkness decides the verdict too."""
FINDINGS = {
    DARK: "known to be dark at room temperature",
    DISPUTED: "reported both to emit and to be dark",
    "line": "known to emit, as a line",
    "anomalous": "known to emit, anomalously",
}


def with_given(
    light: Light | None, activator: Activator, known: Mapping[str, Estimate], length: int
) -> Light:
    """What is on record, except that a user who gives a peak or a yield has seen the light."""
    light = light or Light(np.full(length, "", object), np.zeros(length, int))
    signs = [known[name] for name in map(activator.column, SIGNS_OF_LIGHT) if name in known]
    seen = np.any([np.zeros(length, bool), *(sign.origin == Origin.GIVEN for sign in signs)], axis=0)
    unlit = np.isin(light.finding, ["", DARK, DISPUTED])
    return Light(
        np.where(seen & unlit, EMITS_SOMEHOW, light.finding), np.where(seen, Origin.GIVEN, light.origin)
    )


def apply_known_emission(
    verdicts: Verdicts,
    activator: Activator,
    light: Light,
    known: Mapping[str, Estimate],
    own_edges: np.ndarray,
) -> Verdicts:
    """`own_edges` marks the hosts whose conduction band the user gave, which a proof does not overrule."""
    if not light.origin.any():
        return verdicts
    dark = light.finding == DARK
    disputed = light.finding == DISPUTED
    emits = (light.finding != "") & ~dark

    def at_least(kind: str) -> np.ndarray:
        name = activator.column(kind)
        return known[name].value >= PROOFS[kind] if name in known else np.zeros(len(dark), bool)

    settled = emits & ~disputed & ~own_edges
    proven = settled & np.any(list(map(at_least, PROOFS)), axis=0)
    scintillates = settled & at_least(LIGHT_YIELD.kind)
    # Which hosts each verdict is ruled out for. Poor hole capture concerns scintillation only.
    fourth = scintillates if activator.captures_holes else emits
    ruled_out = {PROMISING: dark | disputed, MARGINAL: dark | proven, QUENCHED: emits}
    ruled_out |= dict.fromkeys(set(verdicts.chances) - set(ruled_out), fourth)
    instead = np.select([dark, proven], [QUENCHED, PROMISING], MARGINAL)
    overruled = np.any([rows & (verdicts.labels == name) for name, rows in ruled_out.items()], axis=0)
    labels = np.where(overruled, instead, verdicts.labels)
    lost = sum(np.where(rows, verdicts.chances[name], 0) for name, rows in ruled_out.items())
    chances = {
        name: np.where(rows, 0, verdicts.chances[name]) + np.where(instead == name, lost, 0)
        for name, rows in ruled_out.items()
    }

    def reasons() -> np.ndarray:
        texts = verdicts.reasons()
        for row in np.flatnonzero(light.origin):
            usual = "known to emit well" if proven[row] else "known to emit"
            link = ", although by the estimates" if overruled[row] else ";"
            finding = FINDINGS.get(light.finding[row], usual)
            origin = ORIGIN_NAMES[light.origin[row]]
            texts[row] = f"{finding} ({origin}){link} {texts[row]}"
        return texts

    return Verdicts(labels, chances, reasons, verdicts.sites)


def apply_neighbours_emission(
    verdicts: Verdicts,
    activator: Activator,
    neighbours: Neighbours,
    unknown: np.ndarray,
    own_edges: np.ndarray,
) -> Verdicts:
    """The `unknown` hosts' chances, drawn toward what they would be in the known compounds near them."""
    if activator.name not in neighbours.light:
        return verdicts
    pairs = neighbours.pairs
    light = neighbours.light[activator.name]
    host = pairs.host
    counts = (light.origin != Origin.MODEL) & unknown[pairs.host]
    by_pair = Verdicts(
        verdicts.labels[host], {name: own[host] for name, own in verdicts.chances.items()}, verdicts.reasons
    )
    heeded = apply_known_emission(by_pair, activator, light, neighbours.known, own_edges[host])
    (shares, strength, _) = pairs.weights(counts)
    dark = counts & (light.finding == DARK)
    shares = pairs.enclosed(shares, by=dark)
    chances = {
        name: own + strength * (pairs.summed(shares * heeded.chances[name]) - own)
        for name, own in verdicts.chances.items()
    }
    differs = counts & (heeded.labels != by_pair.labels)
    very_near = differs & (pairs.closeness >= np.maximum(pairs.closest(counts)[host], ALL_BUT))
    among = [
        alike & (strength * pairs.summed(shares * alike) >= ALL_BUT)[host]
        for alike in (differs & dark, differs & ~dark)
    ]
    deciding = np.flatnonzero(np.any([very_near, *among], axis=0))
    labels = verdicts.labels.copy()
    deciding = deciding[np.lexsort((shares[deciding], very_near[deciding]))]  # a host's last one counts
    labels[host[deciding]] = heeded.labels[deciding]

    def reasons() -> np.ndarray:
        texts = verdicts.reasons()
        for row, pair in dict(zip(host[deciding], deciding, strict=True)).items():
            finding = FINDINGS.get(light.finding[pair], "known to emit")
            origin = ORIGIN_NAMES[light.origin[pair]]
            place = "very near a host" if very_near[pair] else "among hosts"
            texts[row] = f"{place} {finding} ({origin}), although by the estimates {texts[row]}"
        return texts

    return Verdicts(labels, chances, reasons, verdicts.sites)
