"""What the lab behind a user's model has seen fail."""

import numpy as np

from lumiscout.prediction.assessment import Assessment
from lumiscout.screening.criteria.criterion import Criterion, CriterionResult, Trial

_SPARED = "it does not fail as its like did in your lab"
_WORTH_SAYING = 0.95


def _not_failed(trial: Trial, assessment: Assessment) -> CriterionResult | None:
    lab = assessment.lab
    ion = trial.activator.name
    if lab is None:
        return None
    findings = lab.failed(trial.hosts.ions.compositions.keys(), ion)

    def found(rows: np.ndarray) -> list[str]:
        return findings[rows].tolist()

    return CriterionResult(findings == "", 1 - lab.risk(assessment.features, ion), found=found)


LAB = Criterion(
    "lab",
    lambda wish: "has not failed in your lab",
    chance=_not_failed,
    reason=lambda row, wish, activator: _SPARED if row["p_lab"] < _WORTH_SAYING else "",
    removes=lambda wish: "failed in your lab",
    doubt="your lab's failures",
)
