"""The five stages of a prediction, chained, and run only as far as the caller reads.

    Question → models → Modelled → evidence → Settled → levels → Placed → verdicts → Judged → words → Columns

Each stage is one function in `stages/`, from one dataclass to the next.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from lumiscout.activators.activator import Activator, Verdicts
from lumiscout.chemistry.ions import Ions
from lumiscout.datasets.atlas.evidence import Light
from lumiscout.datasets.atlas.table import DARK
from lumiscout.inputs.given import Given
from lumiscout.physics.colour import Band
from lumiscout.physics.estimate import Estimates
from lumiscout.prediction.detector import Detector
from lumiscout.prediction.energies.scheme import Scheme
from lumiscout.prediction.features import Features
from lumiscout.prediction.lab.results import LabResults
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.stages.evidence import Settled, apply_evidence, detector_of, emission_band
from lumiscout.prediction.stages.levels import Placed, place_levels
from lumiscout.prediction.stages.models import Modelled, apply_models
from lumiscout.prediction.stages.question import Question
from lumiscout.prediction.stages.verdicts import Judged, judge_activators
from lumiscout.prediction.stages.words import Columns, prediction_columns


@dataclass(frozen=True, eq=False)
class Assessment:
    """The answer to a question. Each stage runs once, when its result or a later one is first read."""

    question: Question

    @cached_property
    def modelled(self) -> Modelled:
        return apply_models(self.question)

    @cached_property
    def settled(self) -> Settled:
        return apply_evidence(self.modelled)

    @cached_property
    def placed(self) -> Placed:
        return place_levels(self.settled)

    @cached_property
    def judged(self) -> Judged:
        return judge_activators(self.placed)

    def columns(self) -> Columns:
        return prediction_columns(self.judged)

    # The rest are short ways to the parts of those results that callers read most.

    @property
    def features(self) -> Features:
        return self.modelled.features

    @property
    def estimates(self) -> Estimates:
        return self.settled.estimates

    @property
    def light(self) -> dict[str, Light]:
        return self.settled.light

    @property
    def lab(self) -> LabResults | None:
        return self.settled.lab

    @property
    def scheme(self) -> Scheme:
        return self.placed.scheme

    @property
    def verdicts(self) -> dict[str, Verdicts]:
        return self.judged.verdicts

    @cached_property
    def detector(self) -> Detector:
        return detector_of(self.settled)

    def band(self, activator: Activator) -> Band:
        return emission_band(self.settled, activator)

    def known_to_emit(self, activator: Activator) -> np.ndarray:
        return ~np.isin(self.light[activator.name].finding, ["", DARK])


def assess(ions: Ions, settings: Settings, given: Given | None = None) -> Assessment:
    """Ask about hosts that pass `refusals`, with given values that pass `contradictions`."""
    return Assessment(Question(ions=ions, given=given or Given(len(ions)), settings=settings))
