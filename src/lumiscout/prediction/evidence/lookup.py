"""Known measurements and the most similar known phosphors, for a batch of hosts."""

from collections.abc import Container, Sequence
from functools import lru_cache

import numpy as np

from lumiscout.activators.host import PBE_GAP
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.series import one_series
from lumiscout.datasets.atlas.choosing import Chosen
from lumiscout.datasets.atlas.evidence import Evidence
from lumiscout.datasets.atlas.table import CITED
from lumiscout.datasets.measurements import PUBLIC
from lumiscout.datasets.on_record import data_state, load_evidence, on_record
from lumiscout.learning.model_file import Arrays
from lumiscout.learning.process import as_support, fit_scaler, scaled, square_distances_to
from lumiscout.physics.estimate import Origin
from lumiscout.prediction.features import Features
from lumiscout.prediction.shipped import features_of

N_SIMILAR = 3
_ELEMENTS_WEIGHT = 8
_TIE = 1e-7  # squared distances that differ by less are equal


def _described(features: Features, ions: tuple[str, ...]) -> np.ndarray:
    """What the models read, less the network's own units."""
    ion = ACTIVATORS[ions[0]]
    return np.hstack(features.blocks((ion.element, ion.charge))[:-1])


def _points(features: Features, scaler: Arrays, ions: tuple[str, ...]) -> np.ndarray:
    """Hosts as points whose distance is in those features, plus a term for shared elements."""
    elements = features.ions.compositions.dense(np.sqrt(features.ions.fractions))
    return np.hstack([scaled(scaler, _described(features, ions)), _ELEMENTS_WEIGHT * elements])


@lru_cache(maxsize=4)
def _phosphors(
    state: tuple[str, ...], ions: tuple[str, ...]
) -> tuple[np.ndarray, Arrays, np.ndarray, np.ndarray, np.ndarray]:
    """Of the hosts that have a cited peak: keys, scaler, points, labels, and which are of one series."""
    rows = on_record()
    evidence = load_evidence()
    peaks = {ACTIVATORS[name].emission.name: name for name in ions}
    cited = rows[(rows.evidence.to_numpy() == CITED) & rows.quantity.isin(peaks)].drop_duplicates("key")
    hosts = []
    labels = []
    for key, host in zip(cited.key.tolist(), cited.host.tolist(), strict=True):
        own = [
            f"{peaks[name]} {chosen.value:.0f} nm"
            for name, chosen in _cited(evidence, key).items()
            if name in peaks
        ]
        if own:
            hosts.append(host)
            labels.append(f"{host} ({', '.join(own)})")
    compositions = to_compositions(hosts)
    features = features_of(balance(compositions))
    scaler = fit_scaler(_described(features, ions))
    return (
        compositions.keys(),
        scaler,
        as_support(_points(features, scaler, ions)),
        np.array(labels, dtype=object),
        one_series(compositions),
    )


def _cited(evidence: Evidence, key: int, polymorph: str = "") -> dict[str, Chosen]:
    values = evidence.entry(key, polymorph).values
    return {name: values[name][0] for name in sorted(values) if values[name][1] is Origin.CITED}


def measured_columns(
    keys: np.ndarray, polymorphs: Sequence[str], evidence: Evidence, needed: Container[str]
) -> dict[str, np.ndarray]:
    """The `measured_…` columns, whatever evidence is admitted, with their citations in `measured_from`."""
    shown = (q for q in QUANTITIES.values() if (q.model or q.tabled) and q.givable and q is not PBE_GAP)
    names = [q.name for q in shown if q.name in needed]
    values = dict(zip(names, np.full((len(names), len(keys)), np.nan), strict=True))
    sources = np.full(len(keys), "", dtype=object)
    for row in np.flatnonzero(evidence.has(keys)).tolist():
        by_citation: dict[str, list[str]] = {}
        for name, chosen in _cited(evidence, int(keys[row]), polymorphs[row]).items():
            if name in values:
                values[name][row] = chosen.value
                by_citation.setdefault(chosen.citation, []).append(name)
        sources[row] = " | ".join(f"{', '.join(own)}: {citation}" for citation, own in by_citation.items())
    return {f"measured_{name}": column for name, column in values.items()} | {"measured_from": sources}


def similar_hosts(features: Features, ions: tuple[str, ...]) -> np.ndarray:
    """For each host, the nearest other phosphors of these ions, one of a series, with their cited peaks."""
    if not any(ACTIVATORS[name].emission.sources for name in ions):
        return np.full(len(features), "", object)
    known, scaler, points, labels, kin = _phosphors(data_state(PUBLIC), ions)
    keys = features.ions.compositions.keys()
    distances = square_distances_to(points, _points(features, scaler, ions))
    own = np.flatnonzero(load_evidence().has(keys))
    distances[own] += np.where(keys[own, None] == known, np.inf, 0)
    similar = []
    for _ in range(N_SIMILAR):
        least = distances.min(axis=1, keepdims=True)
        nearest = (distances <= least + _TIE).argmax(axis=1)  # the first of those that are equally near
        np.copyto(distances, np.inf, where=kin[nearest])
        similar.append(labels[nearest].tolist())
    return np.array(list(map("; ".join, zip(*similar, strict=True))), dtype=object)
