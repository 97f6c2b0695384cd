"""A lab's sheet as one corrected model for each quantity that it has."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.quantity import Quantity
from lumiscout.activators.registry import ACTIVATORS, learnable
from lumiscout.errors import InputError, UsageError
from lumiscout.inputs.activators import may_be_measured
from lumiscout.inputs.columns import users_columns
from lumiscout.inputs.host_rows import HostRows
from lumiscout.inputs.lab_table import SKIPPED_COLUMNS, LabTable, measurements
from lumiscout.io.texts import counted
from lumiscout.learning.model_file import part
from lumiscout.prediction.lab.model import LabModel
from lumiscout.prediction.lab.notebook import MAX_SAMPLES, Notebook
from lumiscout.prediction.model import PROCESS, Model
from lumiscout.training.correcting import corrected, notebook_of, starting_model
from lumiscout.training.notes import on_conditions

_BLANK = "(no values)"


@dataclass(frozen=True, eq=False)
class Sheet:
    """The first of the `models` is that of the peak. `tried` has every host, whatever came of it."""

    models: list[Model]
    peak: LabModel
    tried: tuple[str, ...]
    skipped: pd.DataFrame
    remarks: tuple[str, ...]
    notes: tuple[str, ...]


def sheets_activator(rows: HostRows) -> str | None:
    """The modelled ion that its rows, or else its headers, name most often."""
    in_headers = [(column.activator,) for column in users_columns(rows.table) if column.activator]
    for mentions in (rows.activators, in_headers):
        named = Counter(name for ions in mentions for name in may_be_measured(ions) if name in ACTIVATORS)
        if named:
            return named.most_common(1)[0][0]
    return None


def _peaks(rows: HostRows, peak: Quantity, is_named: bool) -> tuple[LabTable, list[str]]:
    """A sheet with no column of peaks still says what was tried, and what failed."""
    try:
        return measurements(rows, peak.name), []
    except InputError as error:
        if is_named:
            raise
        table = replace(rows.table, frame=rows.table.frame.assign(**{_BLANK: float("nan")}))
        lab = measurements(HostRows(table, rows.formulas), f"{_BLANK}={peak.name}")
        remarks = tuple(remark.replace(f", {_BLANK!r} as the {peak.label}", "") for remark in lab.remarks)
        return replace(lab, remarks=remarks), [f"No peak is learned, as {str(error).removesuffix('.')}."]


def _tables(rows: HostRows, activator: Activator, target: str | None) -> tuple[list[LabTable], list[str]]:
    """The peaks, and then each other quantity of the activator that has a column and a shipped model."""
    named = {q for column in users_columns(rows.table) for q in column.quantities(learnable().values())}
    labs = dict[str, LabTable]()
    notes = list[str]()
    if target:
        lab = measurements(rows, target)
        if lab.target not in activator.quantities or starting_model(lab.target) is None:
            example = f'as in --target "COLUMN={activator.emission.name}"'
            raise UsageError(f"no shipped model of {activator.name} predicts {target!r}: name one, {example}")
        labs[lab.target.name] = lab
    if (peaks := labs.pop(activator.emission.name, None)) is None:
        peaks, notes = _peaks(rows, activator.emission, activator.emission in named)
    for quantity in activator.quantities:
        if quantity in named - {activator.emission} and starting_model(quantity):
            labs.setdefault(quantity.name, measurements(rows, quantity.name))
    return [peaks, *labs.values()], notes


def _corrected(quantity: Quantity, notebook: Notebook, models: list[Model]) -> LabModel:
    """It takes the place of the one among the `models` that it starts from."""
    start = next((model for model in models if quantity.name in model.predicted), None)
    if start is not None:
        if not part(PROCESS, start.arrays):
            raise UsageError(f"a model of {quantity.name} in format 1 cannot be corrected: train it again")
        models.remove(start)
    if isinstance(start, LabModel):
        earlier = (
            start.notebook.samples if start.corrects else start.notebook.samples[~start.notebook.has_value]
        )
        new = notebook.samples.merge(earlier.drop_duplicates(), how="left", indicator=True)
        samples = pd.concat(
            [earlier, notebook.samples[(new._merge == "left_only").to_numpy()]], ignore_index=True
        )
        notebook = replace(notebook, samples=samples)
    if (start := start or starting_model(quantity)) is None:
        raise UsageError(f"there is no model of the {quantity.label} to start from: give one with --model")
    return corrected(start, quantity.name, notebook)


def _learned(lab: LabTable, model: LabModel) -> list[str]:
    if lab.rows.empty:
        return []
    notes = [f"The {lab.target.label} is corrected by {counted(len(lab.rows), 'value')}."]
    if len(lab.samples) > MAX_SAMPLES:
        notes.append(f"Only {MAX_SAMPLES:,} of the rows are learned from, which is the limit.")
    return [*notes, *on_conditions(model)]


def _tried(hosts: Sequence[str], models: Sequence[Model], activator: Activator) -> tuple[str, ...]:
    """The hosts of the sheet, and those that the user's models of this activator were trained on."""
    notebooks = [model.notebook for model in models if isinstance(model, LabModel)]
    samples = [notebook.samples for notebook in notebooks if notebook.activator == activator.name]
    earlier = [host for rows in samples for host in rows.host[rows.own]]
    return tuple(dict.fromkeys([*hosts, *earlier]))


def read_sheet(
    rows: HostRows | None, activator: Activator, target: str | None, given: Sequence[Model]
) -> Sheet:
    """`given` are the user's own models, from which the corrections start where they can."""
    others = list(given)
    if rows is None:
        peak = _corrected(activator.emission, Notebook.empty(activator.name), others)
        tried = _tried((), given, activator)
        return Sheet([peak, *others], peak, tried, pd.DataFrame(columns=list(SKIPPED_COLUMNS)), (), ())
    labs, notes = _tables(rows, activator, target)
    own = [_corrected(lab.target, notebook_of(lab), others) for lab in labs]
    notes += [note for lab, model in zip(labs, own, strict=True) for note in _learned(lab, model)]
    skipped = pd.concat([labs[0].skipped, *(lab.skipped[lab.skipped.failed] for lab in labs[1:])])
    remarks = (*labs[0].remarks, *(f"In {lab.name}: took the {lab.target.label} too." for lab in labs[1:]))
    return Sheet(
        [*own, *others],
        own[0],
        _tried(labs[0].tried, given, activator),
        skipped.drop_duplicates(ignore_index=True),
        remarks,
        tuple(dict.fromkeys(notes)),
    )
