"""All that the models and the evidence say of some valid hosts."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator, Findings, Verdicts
from lumiscout.activators.quantity import WIDTH
from lumiscout.activators.registry import ACTIVATORS, QUANTITIES, default_activators
from lumiscout.chemistry.descriptors import ANION_FAMILIES
from lumiscout.chemistry.ions import Ions
from lumiscout.datasets.atlas.evidence import Evidence, Light
from lumiscout.datasets.atlas.table import DARK
from lumiscout.datasets.on_record import load_evidence
from lumiscout.inputs.given import Given
from lumiscout.physics.colour import Band
from lumiscout.physics.estimate import ORIGIN_NAMES, Estimate, Origin
from lumiscout.physics.stopping import DEFAULT_KEV, check_energy
from lumiscout.prediction.detector import Detector, as_detector, detector_columns
from lumiscout.prediction.domain import domain_warnings
from lumiscout.prediction.energies.edges import shipped_edges
from lumiscout.prediction.energies.scheme import Scheme, level_scheme, spoilt_gaps
from lumiscout.prediction.evidence.known_light import heeding, heeding_neighbours, with_given
from lumiscout.prediction.evidence.lookup import measured_columns, similar_hosts
from lumiscout.prediction.evidence.nearby import Pull
from lumiscout.prediction.evidence.records import Neighbours, neighbours_of, on_record
from lumiscout.prediction.evidence.settling import Estimates, known_values, settle
from lumiscout.prediction.features import Features
from lumiscout.prediction.lab.as_made import as_made
from lumiscout.prediction.lab.results import LabResults, lab_results
from lumiscout.prediction.model import Model
from lumiscout.prediction.shipped import features_of, needed_for, run_models, shipped_model
from lumiscout.prediction.structures.sites import SiteEstimates, estimate_sites, site_frame
from lumiscout.prediction.structures.six_fold import six_fold

Columns = dict[str, np.ndarray]


@dataclass(frozen=True)
class Settings:
    models: Sequence[Model] = ()
    """The user's models, which add to the shipped ones or replace them by target."""
    energy_kev: float = DEFAULT_KEV
    """The photon energy for the attenuation length and the photofraction."""
    paper_offsets: bool = False
    evidence: Evidence = field(default_factory=load_evidence)
    activators: tuple[str, ...] = field(default_factory=default_activators)
    """Those to answer for. Only the models that they need are run."""
    record: Evidence | None = None
    """All that is on record, for the `measured_…` columns, if the user's literature adds to it."""

    def __post_init__(self) -> None:
        check_energy(self.energy_kev)

    def including(self, activators: Iterable[str]) -> "Settings":
        """For these activators too, and for those of the user's models."""
        targets = (QUANTITIES[name] for own in self.models for name in own.predicted if name in QUANTITIES)
        wanted = {*self.activators, *activators, *(target.activator for target in targets)}
        return replace(self, activators=tuple(name for name in ACTIVATORS if name in wanted))

    def citing(self, rows: pd.DataFrame, mode: str) -> "Settings":
        """With a user's literature among the evidence."""
        if rows.empty:
            return self
        return replace(self, evidence=load_evidence(mode, rows), record=load_evidence(own=rows))


@dataclass(frozen=True, eq=False)
class Assessment:
    """All that is computed about some valid hosts, as numbers. `columns` adds the words and look-ups."""

    features: Features
    predicted: dict[str, Estimate]
    """What the models say."""
    estimates: dict[str, Estimate]
    """The one value of each quantity. Those that no model predicts are there only if some host has one."""
    scheme: Scheme
    """`scheme.energies` has each level column's `value`, `low`, `high` and `chance_above(limit)`."""
    verdicts: dict[str, Verdicts]
    light: dict[str, Light]
    detector: Detector
    record: Evidence
    sites: SiteEstimates | None = None
    lab: LabResults | None = None
    others: Mapping[str, np.ndarray] = field(default_factory=dict)
    """By activator, the hosts that were asked about for other ones, whose domain its models do not decide."""

    def band(self, activator: Activator) -> Band:
        width = self.estimates.get(activator.column(WIDTH.kind))
        return activator.band(self.estimates[activator.emission.name].value, width.value if width else np.nan)

    def _asked(self, activator: str) -> np.ndarray:
        return ~self.others.get(activator, np.zeros(len(self.features), bool))

    def _as_asked(self, name: str) -> Estimate:
        estimate = self.estimates[name]
        quantity = QUANTITIES.get(name)
        if quantity is None or (ion := quantity.activator or quantity.probe) not in self.others:
            return estimate
        asked = ~self.others[ion]
        return replace(estimate, far=estimate.far & asked, unseen=estimate.unseen & asked[:, None])

    def known_to_emit(self, activator: Activator) -> np.ndarray:
        return ~np.isin(self.light[activator.name].finding, ["", DARK])

    def level_domain(self) -> Estimate:
        """Where the levels rest on an estimate that is outside its model's domain."""

        def has(*names: str) -> np.ndarray:
            known = [self.estimates[name].origin != Origin.MODEL for name in names if name in self.estimates]
            return np.any([np.zeros(len(self.features), bool), *known], axis=0)

        always = np.any([self._asked(name) & ACTIVATORS[name].has_levels for name in self.verdicts], axis=0)
        needed = {
            "u_ev": always,
            "ce3_5d1_ev": always,
            "pbe_gap_ev": always & ~(has("vbm_ev", "ct_ev") & has("cbm_ev", "exciton_ev")),
        }
        far = np.any([self._as_asked(name).far & rows for name, rows in needed.items()], axis=0)
        unseen = np.any(
            [self._as_asked(name).unseen & rows[:, None] for name, rows in needed.items()], axis=0
        )
        return replace(self.estimates["u_ev"], far=far, unseen=unseen)

    def domain_columns(self, names: Iterable[str]) -> Columns:
        estimates = {name: self._as_asked(name) for name in names}
        levels = {"the levels and verdicts": self.level_domain()}
        ions = {name: self._asked(name) for name in self.verdicts}
        warnings = domain_warnings(self.features.ions, estimates | levels, ions)
        return {"warnings": warnings, "in_domain": warnings == ""}

    def level_columns(self) -> Columns:
        scheme = self.scheme
        columns = Columns()
        for name, energy in scheme.energies.items():
            columns |= energy.columns(name)
            if name in scheme.origins:
                columns[f"{name}_from"] = ORIGIN_NAMES[scheme.origins[name]]
        columns |= {"edges_from": scheme.edges_from(), "given": scheme.given_names()}
        for name, verdicts in self.verdicts.items():
            own = {"verdict": verdicts.labels, "reason": verdicts.reasons()}
            own[ACTIVATORS[name].outlook] = verdicts.chance(ACTIVATORS[name].hopeful[0])
            if verdicts.sites:
                own["site"] = verdicts.sites()
            light = self.light[name]
            own |= {
                "emits": light.finding,
                "emits_from": np.where(light.origin, ORIGIN_NAMES[light.origin], ""),
            }
            columns |= {ACTIVATORS[name].column(kind): values for kind, values in own.items()}
        return columns

    def columns(self) -> Columns:
        length = len(self.features)
        blank = Estimate.blank(length)
        modelled = self.predicted
        needed = needed_for(list(self.verdicts))
        optional = {name: quantity for name, quantity in QUANTITIES.items() if quantity.optional}
        columns = self.domain_columns(name for name in modelled if name not in optional)
        tabled = [
            name
            for name, q in QUANTITIES.items()
            if name in needed and (q.tabled or q.derive or name in modelled)
        ]
        for name in dict.fromkeys([*tabled, *modelled]):
            result = self.estimates.get(name, blank)
            withheld = result.outside if name in optional else False
            if name in optional and optional[name].needs_light:
                ion = optional[name].activator
                withheld |= self.verdicts[ion].labels == ACTIVATORS[ion].dark
            columns |= result.columns(name, withheld & (result.origin == Origin.MODEL))
        columns["best_site"] = self.sites.best(length) if self.sites else np.full(length, "", object)
        for activator in (ACTIVATORS[name] for name in self.verdicts):
            band = self.band(activator)
            own = zip(("colour", "cie_x", "cie_y"), (band.colour(), *band.chromaticity()), strict=True)
            columns |= {activator.column(kind): values for kind, values in own}
        columns["anion_family"] = np.array(ANION_FAMILIES, dtype=object)[self.features.family]
        columns |= self.level_columns() | detector_columns(self.features.ions, self.detector)
        keys = self.features.ions.compositions.keys()
        polymorphs = self.scheme.given.polymorphs or [""] * length
        columns |= measured_columns(keys, polymorphs, self.record, needed)
        return (
            columns
            | {"similar_hosts": self._similar()}
            | (self.lab.columns(self.features) if self.lab else {})
        )

    def _similar(self) -> np.ndarray:
        """Phosphors of the activators that each host is asked about."""
        own = [name for name in self.verdicts if not ACTIVATORS[name].by_default]
        similar = np.full(len(self.features), "", object)
        rest = np.ones(len(self.features), bool)
        for ions, rows in [
            *(((name,), self._asked(name)) for name in own),
            (default_activators(), rest),
        ]:
            if (rows := np.flatnonzero(rows & rest)).size:
                features = self.features if len(rows) == len(rest) else self.features.take(rows)
                similar[rows] = similar_hosts(features, ions)
                rest[rows] = False
        return similar


def _predict(
    ions: Ions, settings: Settings, neighbours: Neighbours | None
) -> tuple[Features, Estimates, dict[str, Pull]]:
    """The known compounds near the hosts go through the models too, to show their errors there."""
    features = features_of(ions.followed_by(neighbours.compounds) if neighbours else ions)
    predicted = run_models(features, settings.models, settings.activators)
    if neighbours is None:
        return features, predicted, {}
    own = slice(len(ions))
    known = slice(len(ions), None)
    pulls = neighbours.pulls({name: estimate.take(known) for name, estimate in predicted.items()})
    return features.take(own), {name: estimate.take(own) for name, estimate in predicted.items()}, pulls


def _from_sites(
    features: Features, predicted: Estimates, settings: Settings, given: Given
) -> tuple[SiteEstimates, Estimates]:
    """The estimates for each site of the structures, and those of the hosts that they improve."""
    model = shipped_model("sites")
    replaced = {name for own in settings.models for name in own.predicted}
    sites = estimate_sites(model, features, site_frame(given.sites))
    return sites, {name: sites.for_hosts(name, predicted[name]) for name in sites.estimates.keys() - replaced}


def assess(ions: Ions, settings: Settings, given: Given | None = None) -> Assessment:
    """Run the models on hosts that pass `refusals`, with given values that pass `contradictions`."""
    given = given or Given(len(ions))
    keys = ions.compositions.keys()
    lab = lab_results(settings.models)
    evidence = lab.before(settings.evidence) if lab else settings.evidence
    neighbours = neighbours_of(evidence, ions, keys, given)
    features, predicted, pulls = _predict(ions, settings, neighbours)
    sites, better = _from_sites(features, predicted, settings, given) if any(given.sites) else (None, {})
    predicted |= better
    values, found = on_record(evidence, keys, given)
    known = known_values(values, given)
    if "pbe_gap_ev" in known:
        known["pbe_gap_ev"] = known["pbe_gap_ev"].without(
            spoilt_gaps(features, predicted["pbe_gap_ev"], given)
        )
    estimates = settle(predicted, known, pulls, settings.activators)
    for model in lab.models if lab else ():
        if (name := model.target.name) in predicted:
            estimates[name] = as_made(model, estimates[name], features, given)
    scheme = level_scheme(
        features, predicted, estimates, shipped_edges(), given, settings.paper_offsets, pulls
    )
    sixes = cache(partial(six_fold, features, given))
    findings = Findings(features.ions, estimates, scheme.energies, sixes, settings.paper_offsets)
    own_edges = given.has("cbm_ev", "exciton_ev")
    light = {}
    verdicts = {}
    for name in settings.activators:
        activator = ACTIVATORS[name]
        light[name] = with_given(found.get(name), activator, known, len(ions))
        judged = activator.judge(activator, findings)
        if neighbours:
            judged = heeding_neighbours(
                judged, activator, neighbours, light[name].origin == Origin.MODEL, own_edges
            )
        verdicts[name] = heeding(judged, activator, light[name], known, own_edges)
    detector = as_detector(ions, estimates["density_g_cm3"], settings.energy_kev)
    record = settings.record or load_evidence()
    return Assessment(features, predicted, estimates, scheme, verdicts, light, detector, record, sites, lab)
