"""`lumiscout train`. It is on the command line only, as it saves a file."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lumiscout.commands.outputs import skipped_messages
from lumiscout.declarations import common
from lumiscout.declarations.command import Command, Values
from lumiscout.declarations.option import File, NewFile, Option
from lumiscout.declarations.output import Output
from lumiscout.errors import UsageError
from lumiscout.io.progress import Progress

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from lumiscout.training.train import Training

_LONGEST_STEM = 80

OPTIONS = (
    Option("table", File, "Table", "Formulas and measurements, or counts from mine.", positional=True),
    common.INPUT,
    Option("target", str, "Target", "A column, a quantity such as eu2_emission_nm, or COLUMN=QUANTITY."),
    common.COLUMN,
    Option("public", bool, "Public data", "Pool the table with the public data."),
    common.LITERATURE,
    Option(
        "method",
        str,
        "Method",
        "lumiscout corrects the shipped model; anew fits your table alone.",
        default="lumiscout",
        choices=lambda: dict.fromkeys(("lumiscout", "anew", "published"), ""),
    ),
    Option("test", File, "Test", "A table to predict blind, with its chemical systems left out of the fit."),
    Option(
        "save",
        NewFile,
        "Model file",
        "A new model file (default: TARGET.lsm).",
        extensions=("lsm",),
        for_output=True,
    ),
    common.WORKERS,
    common.PLOT,
)


def _check(values: Values) -> None:
    if "table" in values and "input" in values:
        raise UsageError("give the table once, as TABLE or with --input")
    if "save" in values and os.path.lexists(values["save"]):
        raise UsageError(
            f"{values['save']} exists, and a model is never saved over another: delete it or name a new file"
        )


def _train(progress: Progress, table: str | None = None, input: str | None = None, **values: Any) -> Training:
    from lumiscout.training.train import train

    return train(table or input, **values, progress=progress)


def _free_name(stem: str) -> Path:
    path = Path(f"{stem}.lsm")
    number = 1
    while path.exists():
        number += 1
        path = Path(f"{stem}-{number}.lsm")
    return path


def _save(result: Training, values: Values) -> list[str]:
    """Save the model and say where. That of a blind test is saved only on request."""
    if "test" in values and "save" not in values:
        return []
    path = values.get("save") or _free_name(result.target.name[:_LONGEST_STEM])
    result.save(path)
    return [f"Wrote the model of {result.target.name} to {path}; use it with predict --model {path}"]


def _output(result: Training, values: Values) -> Output:
    def figure() -> Figure:
        from lumiscout.report.figures.training import training_figure

        return training_figure(result)

    saved = _save(result, values)
    return Output(
        result.predictions if "test" in values else result.scores,
        remarks=(),
        literature=result.literature,
        figures={"plot": figure},
        messages=[*result.notes, *saved, *skipped_messages(result.skipped, "Left out")],
        has_failed=bool(result.skipped.failed.any()),
    )


COMMAND = Command(
    "train",
    "Correct the shipped model with your results, or fit one on them, the public data or both.",
    OPTIONS,
    function=_train,
    view="lumiscout.report.views.train:training_view",
    output=_output,
    check=_check,
    doing="Fitting",
    has_api=False,
)
