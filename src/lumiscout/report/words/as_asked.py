"""Rows as a reader sees them: what is about another activator than the one asked for is left out."""

from collections.abc import Container, Mapping
from functools import lru_cache
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.quantity import LINE_CHANCE, WIDTH
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.phosphors import parse
from lumiscout.datasets.atlas.table import DARK
from lumiscout.physics.colour import Band
from lumiscout.physics.estimate import Origin
from lumiscout.prediction.asked import asked, statement, unmodelled_in
from lumiscout.prediction.lab.results import FOUND
from lumiscout.report.words.sources import origins

Row = Mapping[str, Any]
LINE = "line"


def is_of_an_activator(column: str) -> bool:
    return any(column.startswith(activator.column("")) for activator in ACTIVATORS.values())


def is_likely(rows: Any, activator: Activator) -> Any:
    """Whether the element more likely than not has this charge, for one row or a table."""
    if activator.valence:
        return rows[activator.valence.name] >= 0.5
    return ~np.isin(rows[activator.column("verdict")], activator.absent)


def band_of(row: Row, activator: Activator) -> Band:
    """The shape of its emission, as the row's colour has it."""
    return activator.band(row[activator.emission.name], row.get(activator.column(WIDTH.kind), np.nan))


def is_line(rows: Any, activator: Activator) -> Any:
    """For one row or a table."""
    finding = rows.get(activator.column("emits"), "")
    chance = rows.get(activator.column(LINE_CHANCE.kind), 0)
    return (finding == LINE) | (chance >= 0.5)


def has_width(rows: Any, activator: Activator) -> Any:
    """Whether its width is an answer. A predicted one is that of a band, and so none for a line."""
    is_band = np.logical_and(shines(rows, activator), np.logical_not(is_line(rows, activator)))
    return is_band | (origins(rows, activator.column(WIDTH.kind)) != Origin.MODEL)


def shines(rows: Any, activator: Activator) -> Any:
    """Whether its peak is an answer: it is known to emit, or else is likely to form.

    The models predict bands, so their peak is none for a known line emitter.
    """
    finding = rows.get(activator.column("emits"), "")
    is_predicted = origins(rows, activator.emission.name) == Origin.MODEL
    ruled_out = (finding == DARK) | ((finding == LINE) & is_predicted)
    return np.where(finding == "", is_likely(rows, activator), ~ruled_out)


@lru_cache(maxsize=256)
def with_polymorph(host: str, input: str) -> str:
    """A row's host under the polymorph that its input names: β-Ca2SiO4."""
    try:
        polymorph = parse(input)[0].polymorph if input and input != host else ""
    except NotationError:
        return host
    return f"{polymorph}-{host.removeprefix(f'{polymorph}-')}" if polymorph else host


def as_written(frame: pd.DataFrame) -> pd.DataFrame:
    """Rows of `predict` as the input of `levels`."""
    return frame.assign(host=list(map(with_polymorph, frame.host, frame.input.astype(str))))


def activators_in(columns: Container[str]) -> list[Activator]:
    """Those that a table or a row has answers for."""
    return [activator for activator in ACTIVATORS.values() if activator.column("verdict") in columns]


def shown_activators(row: Row) -> list[Activator]:
    """The ions that were asked about, or else the usual ones, the suited first; none if not modelled."""
    if unmodelled_in(row["warnings"]):
        return []
    if named := asked(row["activators"]).modelled:
        return [ACTIVATORS[name] for name in named]
    usual = [ion for ion in activators_in(row) if ion.by_default]
    return sorted(usual, key=lambda activator: not is_likely(row, activator))


def other_activators(row: Row) -> list[Activator]:
    """Beside a usual ion that was asked about, the other usual ones."""
    shown = shown_activators(row)
    usual = [ion for ion in activators_in(row) if ion.by_default and ion not in shown]
    return usual if any(activator.by_default for activator in shown) else []


def remarks(row: Row) -> dict[str, str]:
    """The row's `statement` that its activator is not modelled, how it `failed` in the user's lab, and its
    `notes` and `warnings` without those."""
    first = statement(unmodelled_in(row["warnings"]))
    failed = "; ".join(takewhile(lambda note: note.startswith(FOUND), row["notes"].split("; ")))
    texts = {"notes": row["notes"].removeprefix(failed).removeprefix("; "), "warnings": row["warnings"]}
    others = {name: text.removeprefix(first).removeprefix("; ") for name, text in texts.items()}
    return {"statement": first, "failed": failed} | others


def unmodelled(frame: pd.DataFrame) -> pd.Series:
    """For each row, the activators that it asks for if none is modelled, or ""."""
    return frame.warnings.fillna("").astype(object).map(unmodelled_in).astype(object)


def leading_statements(frame: pd.DataFrame) -> list[str]:
    """One line for all the rows of a table whose activator is not modelled, if it has any."""
    cells = [cell for cell in unmodelled(frame) if cell]
    if not cells:
        return []
    line = statement(", ".join(dict.fromkeys(name for cell in cells for name in cell.split(", "))))
    return [line if len(cells) == len(frame) else f"{line} ({len(cells):,} of {len(frame):,} rows)"]


def as_asked(frame: pd.DataFrame) -> pd.DataFrame:
    """With a column `not_modelled` in place of the statement, and no activator's values in those rows.

    Left out too are a peak or a width that is no answer, and each ion that a row does not ask for.
    """
    shown, names = (
        frame.copy(),
        unmodelled(frame),
    )  # a copy also joins the blocks, so that it can take a column
    shown["not_modelled"] = names
    rows = names != ""
    for activator in ACTIVATORS.values():
        if activator.emission.name in frame and (activator.valence or activator.column("verdict") in frame):
            shown[activator.emission.name] = frame[activator.emission.name].where(shines(frame, activator))
            if (width := activator.column(WIDTH.kind)) in frame:
                shown[width] = frame[width].where(has_width(frame, activator))
    for activator in activators_in(frame) if "activators" in frame else ():
        cells = frame.activators.fillna("")
        elsewhere = [
            cell for cell in cells.unique() if activator.name not in (asked(cell).modelled or ACTIVATORS)
        ]
        if (others := cells.isin(elsewhere)).any():
            for name in (name for name in map(str, frame) if name.startswith(activator.column(""))):
                shown[name] = shown[name].mask(others)
    if rows.any():
        for name in filter(is_of_an_activator, map(str, frame)):
            shown[name] = shown[name].mask(rows)
        said = [remarks(row) for row in frame.loc[rows, ["notes", "warnings"]].to_dict("records")]
        for name in ("notes", "warnings"):
            shown.loc[rows, name] = [texts[name] for texts in said]
    return shown


def rows_of(frame: pd.DataFrame) -> list[dict[str, Any]]:
    """For a few rows of a wide table, this is several times as quick as `to_dict`."""
    names = frame.columns.tolist()
    return [dict(zip(names, cells, strict=True)) for cells in frame.to_numpy(object)]
