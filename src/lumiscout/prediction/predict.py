"""`lumiscout.predict`."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

from lumiscout.io.files import Source
from lumiscout.io.progress import Progress, silent
from lumiscout.io.tables import TableSource
from lumiscout.prediction.inputs import read_inputs
from lumiscout.prediction.model import Model, open_models
from lumiscout.prediction.table import Settings, predict_hosts


def predict(
    hosts: Any = None,
    *,
    input: TableSource | None = None,
    column: str | None = None,
    model: Source | Model | Iterable[Source | Model] = (),
    progress: Progress = silent,
) -> pd.DataFrame:
    """Everything about each host, one row per host.

    `hosts` is one or several of: a formula as a chemist writes it, a CIF or POSCAR file, a folder of
    them, a pymatgen structure. `input` is a table (a file or a DataFrame) whose other columns are kept;
    `column` names its formula column where that cannot be told. `model` is one or several models from
    `train`. A host that fails keeps its row, with the reason in `error`.
    """
    inputs = read_inputs(hosts, input, column)
    return inputs.label(predict_hosts(inputs.hosts, Settings(open_models(model)), progress))
