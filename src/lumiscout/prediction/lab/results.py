"""What the labs behind some models have found: it comes before the literature, and before every model."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
import pandas as pd

from lumiscout.activators.registry import ACTIVATORS, QUANTITIES
from lumiscout.datasets.atlas.evidence import Evidence
from lumiscout.datasets.atlas.table import DARK, EMITS, GIVEN
from lumiscout.inputs.conditions import described
from lumiscout.inputs.failures import IMPURE, ONLY
from lumiscout.prediction.features import Features
from lumiscout.prediction.lab.model import LabModel
from lumiscout.prediction.lab.notebook import COLUMNS, MAX_SAMPLES
from lumiscout.prediction.model import Model

RESULT = "lab_result"
NOTE = "lab_note"
RISK = "lab_failure_risk"
WORKED = "worked"
FOUND = "your lab found"


def is_looked_up(model: LabModel) -> bool:
    """Whether the lab's values stand for their hosts."""
    quantity = QUANTITIES.get(model.target.name)
    return bool(quantity and quantity.givable and len(model.notebook.samples) <= MAX_SAMPLES)


def failure_in_words(finding: str, activator: str) -> str:
    if finding.endswith(ONLY):
        return f"{FOUND} only {finding.removesuffix(ONLY)} in it"
    return f"{FOUND} it {finding}" + (f" with {activator}" if activator and finding == DARK else "")


def _as_evidence(samples: pd.DataFrame, name: str, value: object = np.nan, finding: str = "") -> pd.DataFrame:
    """`name` is a quantity, or an activator of which the `finding` says whether it emits."""
    return samples[["host", "key"]].assign(
        phase=samples.polymorph,
        activator=name if finding else QUANTITIES[name].activator,
        kind=EMITS if finding else QUANTITIES[name].kind,
        quantity="" if finding else name,
        value=value,
        finding=finding,
        evidence=GIVEN,
        citation="",
        note="",
    )


@dataclass(frozen=True, eq=False)
class LabResults:
    """The samples of all the user's models that were trained on a lab's sheet."""

    models: tuple[LabModel, ...]

    @cached_property
    def _samples(self) -> pd.DataFrame:
        samples = pd.concat([m.notebook.samples.assign(activator=m.notebook.activator) for m in self.models])
        return samples[samples.own].reset_index(drop=True)

    @cached_property
    def failures(self) -> pd.DataFrame:
        """The latest sample of each host and activator of which none worked."""
        samples = self._samples.assign(worked=self._samples.finding == "")
        ever_worked = samples.groupby(["key", "activator"]).worked.transform("any")
        ever_formed = samples.groupby("key").worked.transform("any")
        failed = samples[~ever_worked & ~(ever_formed & (samples.finding == IMPURE))]
        return failed.drop_duplicates(["key", "activator"], keep="last")[[*COLUMNS, "activator"]]

    def failed(self, keys: np.ndarray, activator: str) -> np.ndarray:
        """Each host's finding, or "". One that did not form has failed for every activator."""
        own = self.failures[self.failures.activator.isin(["", activator]) | (self.failures.finding == IMPURE)]
        findings = own.drop_duplicates("key").set_index("key").finding
        return findings.reindex(keys, fill_value="").to_numpy(object)

    def risk(self, features: Features, activator: str | None = None) -> np.ndarray:
        """`LabModel.risk` with one activator or any. It is 1 if a host failed, and 0 if it worked."""
        keys = features.ions.compositions.keys()
        risk = np.zeros(len(features))
        for model in self.models:
            if activator is None or model.notebook.activator in ("", activator):
                worked = np.isin(keys, model.notebook.samples.key[model.notebook.has_value])
                risk = np.maximum(risk, model.risk(features) * ~worked)
        has_failed = self.failed(keys, activator) != "" if activator else np.isin(keys, self.failures.key)
        return np.where(has_failed, 1, risk)

    def columns(self, features: Features) -> dict[str, np.ndarray]:
        """Return what the labs found in each host, a note on any failure, and the risk of failing."""
        keys = features.ions.compositions.keys()
        notes = dict[int, list[str]]()
        for row in self.failures[self.failures.key.isin(keys)].to_dict("records"):
            how = f" ({described(row)})" if described(row) else ""
            notes.setdefault(row["key"], []).append(failure_in_words(row["finding"], row["activator"]) + how)
        findings = self.failures.drop_duplicates("key").set_index("key").finding.reindex(keys)
        tried = np.where(np.isin(keys, self._samples.key), WORKED, "")
        return {
            RESULT: np.where(findings.isna(), tried, findings.to_numpy(object)),
            NOTE: np.array(["; ".join(notes.get(key, ())) for key in keys.tolist()], dtype=object),
            RISK: self.risk(features),
        }

    def _evidence_rows(self, with_values: bool) -> list[pd.DataFrame]:
        frames = []
        unlit = self.failures[self.failures.finding != IMPURE]
        for name, activator in ACTIVATORS.items():
            own = unlit[unlit.activator == name]
            frames.append(_as_evidence(own, name, finding=DARK))
            if activator.valence:
                frames.append(_as_evidence(own[own.finding != DARK], activator.valence.name, 0.0))
        for model in self.models:
            if with_values and is_looked_up(model):
                typical = model.notebook.typical
                for end in ("value", "low", "high"):
                    frames.append(_as_evidence(typical, model.target.name, typical[end]))
        return frames

    @lru_cache(maxsize=4)  # noqa: B019, as it is the same few objects for every block of hosts
    def added_to(self, evidence: Evidence) -> Evidence:
        """The evidence with the labs' own. Where none is admitted, their failures still count."""
        return evidence.with_rows(pd.concat(self._evidence_rows(with_values=len(evidence.keys) > 0)))


@lru_cache(maxsize=4)
def _results(models: tuple[LabModel, ...]) -> LabResults:
    return LabResults(models)


def lab_results(models: Sequence[Model]) -> LabResults | None:
    own = tuple(model for model in models if isinstance(model, LabModel))
    return _results(own) if own else None
