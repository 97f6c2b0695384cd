"""Everything that the host page shows of some hosts, each part computed when it is first needed."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import pandas as pd

from lumiscout.chemistry.crystals.structures import Crystal
from lumiscout.datasets.atlas.evidence import Evidence
from lumiscout.datasets.on_record import load_evidence
from lumiscout.inputs.given import Given
from lumiscout.inputs.hosts import Inputs, read_inputs
from lumiscout.inputs.literature import Literature
from lumiscout.io.files import Upload
from lumiscout.prediction.lab.as_made import with_conditions
from lumiscout.prediction.levels import Levels, levels_of_inputs
from lumiscout.prediction.model import Model
from lumiscout.prediction.predict import predict_inputs
from lumiscout.prediction.provenance import Provenance
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.site_table import site_table
from lumiscout.prediction.table import AssessedHosts
from lumiscout.report.blocks.view import View
from lumiscout.report.views.predict import MAX_COMPARED, hosts_view
from lumiscout.report.words.as_asked import activators_in
from lumiscout.web.forms import TypedNotation

Entry = TypedNotation | Crystal | Upload


@dataclass(frozen=True, eq=False)
class PageContext:
    """What holds for every host of a page."""

    models: Sequence[Model] = ()
    evidence: str = "all"
    literature: Literature = field(default_factory=Literature)
    activators: tuple[str, ...] = ()
    """For the hosts that name none."""
    series_evidence: Evidence | None = None
    """That of the sweep that the user came from, which includes their measurements on the series."""

    @cached_property
    def settings(self) -> Settings:
        """The level scheme needs Eu2+ and Ce3+ in any case, so the chosen activators only dope the hosts."""
        settings = Settings(models=self.models, evidence=load_evidence(self.evidence))
        settings = settings.citing(self.literature.rows, self.evidence)
        return replace(settings, evidence=self.series_evidence) if self.series_evidence else settings

    def read(self, entries: Sequence[Entry]) -> Inputs:
        """As in `predict`, a host that names no activator gets the chosen ones, or those of the models."""
        with_models = self.settings.including(()).activators
        of_models = tuple(ion for ion in with_models if ion not in self.settings.activators)
        return read_inputs(list(entries), activators=self.activators or of_models)


def with_own_values(inputs: Inputs, own_values: Sequence[Mapping[str, float]]) -> Inputs:
    """The inputs with the user's values. `own_values` has those of each entry, by quantity."""
    names = dict.fromkeys(name for values in own_values for name in values)
    columns = {name: np.array([values.get(name, np.nan) for values in own_values]) for name in names}
    return replace(inputs, values=(inputs.values or Given(len(own_values))).filled(columns))


@dataclass(frozen=True, eq=False)
class HostAnswers:
    """`given_names` are the quantities for which the user gave a value of some host."""

    inputs: Inputs
    context: PageContext
    given_names: Sequence[str] = ()

    @cached_property
    def _assessed(self) -> AssessedHosts:
        """The one run of the models, from which both the rows and the levels come."""
        inputs = with_conditions(self.inputs, self.context.models)
        return AssessedHosts.of(inputs.hosts, self.context.settings, inputs.given)

    @cached_property
    def frame(self) -> pd.DataFrame:
        """The rows of `predict`."""
        frame = predict_inputs(self.inputs, self._assessed, self.given_names)
        return Provenance(self.context.evidence, self.context.literature).record_on(
            frame, self.inputs.remarks
        )

    @cached_property
    def levels(self) -> Levels:
        levels = levels_of_inputs(self.inputs, self._assessed, self.given_names)
        Provenance(self.context.evidence).record_on(levels.hosts, self.inputs.remarks)
        return levels

    def sites(self, of_every_input: bool = False) -> pd.DataFrame | None:
        """The sites of the structures. With `of_every_input`, a file that failed keeps its row."""
        inputs = self.inputs
        if not of_every_input:
            rows = np.flatnonzero(np.isin(inputs.hosts.source, list(inputs.crystals)))
            inputs = replace(inputs, hosts=inputs.hosts[rows])
        return site_table(inputs, self.context.settings) if len(inputs.hosts) else None

    def _drawn_levels(self) -> Levels | None:
        """The levels, if a diagram needs more than `frame` has: of one host, or of a d³ ion in a few."""
        if len(self.frame) > MAX_COMPARED or (self.frame.error != "").all():
            return None
        has_d3_ion = any(ion.field for ion in activators_in(self.frame))
        return self.levels if len(self.frame) == 1 or has_d3_ion else None

    def view(self) -> View:
        return hosts_view(self.frame, self._drawn_levels, self.sites, self.context.models)
