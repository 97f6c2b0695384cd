"""`lumiscout.predict`."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import pandas as pd

from lumiscout.activators.registry import default_activators, named_activators
from lumiscout.datasets.on_record import load_evidence
from lumiscout.declarations.numbers import ENERGY
from lumiscout.inputs.bands import with_band_names
from lumiscout.inputs.dopant_sites import with_site
from lumiscout.inputs.given import read_options
from lumiscout.inputs.hosts import Inputs, read_inputs
from lumiscout.inputs.literature import LiteratureSource, read_literature
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress, silent
from lumiscout.io.tables import TableSource
from lumiscout.physics.stopping import DEFAULT_KEV
from lumiscout.prediction.lab.as_made import with_conditions
from lumiscout.prediction.loading import open_models
from lumiscout.prediction.model import Model
from lumiscout.prediction.settings import Settings
from lumiscout.prediction.table import AssessedHosts, noting


def predict(
    hosts: Any = None,
    *,
    input: TableSource | None = None,
    column: str | None = None,
    activator: str | Iterable[str] | None = None,
    site: str | None = None,
    model: Source | Model | Iterable[Source | Model] = (),
    energy: float | str = DEFAULT_KEV,
    sites: bool = False,
    evidence: str = "all",
    literature: LiteratureSource = None,
    given: Mapping[str, float | str] | None = None,
    progress: Progress = silent,
) -> pd.DataFrame:
    """Everything about each host, one row per host.

    `hosts` is one or several of: a formula as a chemist writes it, a CIF or POSCAR file, a folder of
    them, a pymatgen structure. `input` is a table (a file or a DataFrame) whose other columns are kept;
    `column` names its formula column where that cannot be told. `model` is one or several models from
    `train`. `energy` is the photon energy in keV for the attenuation length and the photofraction. Each
    value is the table's own, else one on record, else the model's; `evidence` is "all", "cited" or "none".
    `literature` is a result of `mine`, or its table of values, which then count as cited.
    `activator` is for the hosts that name none, and chooses the columns in place of Eu2+ and Ce3+.
    `site` is the element that each host's first dopant replaces, unless its notation says, as `Cr3+@Ga` does.
    `given` has values for every host that has none of its own, such as `{"ct_ev": "229 nm"}`.
    A host that fails keeps its row, with the reason in `error`. With `sites`, the result has a row
    for each site of each structure.
    """
    chosen = named_activators(activator)
    settings = Settings(
        open_models(model),
        ENERGY.clean(energy),
        False,
        load_evidence(evidence),
        chosen or default_activators(),
    )
    papers = read_literature(literature)
    settings = settings.citing(papers.rows, evidence)
    of_models = tuple(ion for ion in settings.including(()).activators if ion not in settings.activators)
    inputs = read_inputs(hosts, input, column, chosen or of_models)
    inputs = replace(inputs, hosts=with_site(inputs.hosts, site))
    values = read_options(with_band_names(given or {}, inputs.hosts))
    inputs = inputs.with_values(values)
    if sites:
        from lumiscout.prediction.site_table import site_table

        return papers.note_on(site_table(inputs, settings))
    inputs = with_conditions(inputs, settings.models)
    assessed = AssessedHosts.of(inputs.hosts, settings, inputs.given)
    frame = predict_inputs(inputs, assessed, list(values), progress)
    return papers.note_on(noting(evidence, frame))


def predict_inputs(
    inputs: Inputs, assessed: AssessedHosts, given_names: Iterable[str] = (), progress: Progress = silent
) -> pd.DataFrame:
    """The rows of `predict` for hosts that have been read. Each of `given_names` adds a `given_` column."""
    frame = inputs.label(assessed.table(progress=progress))
    given_columns = {f"given_{name}": inputs.given[name] for name in given_names}
    return frame.copy().assign(**given_columns) if given_columns else frame
