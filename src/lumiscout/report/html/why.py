"""The "why" of a host's page: its emission peak in parts, which end at the number on its card."""

from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.errors import LumiscoutError
from lumiscout.explaining.explain_host import HostExplanation, explain_host
from lumiscout.explaining.swaps import SWAP_CAVEAT
from lumiscout.report.figures.ecc import REST, part_names
from lumiscout.report.html.grid import Grid
from lumiscout.report.words.as_asked import Row, shines, shown_activators, with_polymorph
from lumiscout.report.words.sentences import source_of


def swap_grid(why: HostExplanation) -> Grid:
    headings = {name: (name.capitalize(), why.target.unit) for name in ("shift", "prediction", "measured")}
    columns = ["swap", "partner", "host", "shift", "prediction", "measured", "note"]
    return Grid(
        why.swaps,
        columns,
        headings=headings | {"partner": ("Balanced by", "")},
        activator=why.target.activator,
    )


def _leading(row: Row) -> Activator | None:
    return next((ion for ion in shown_activators(row) if shines(row, ion)), None)


def why_of(row: Row) -> HostExplanation:
    """The parts of the peak that a host's card leads with. The last is what the linear model leaves over."""
    ion = _leading(row)
    why = explain_host(f"{row['host']}:{ion.name}" if ion else row["input"])
    if ion is None:
        return why
    peak = row[ion.emission.name]
    rest = peak - why.prediction
    last = pd.DataFrame({"part": [REST], "species": "", "contribution": rest, "note": ""})
    parts = pd.concat([why.frame, last], ignore_index=True)
    swaps = why.swaps.assign(prediction=why.swaps.prediction + rest)
    return replace(why, prediction=peak, frame=parts, swaps=swaps)


def why_content(row: Row) -> dict[str, Any]:
    """The waterfall of a row that has a peak, with bars in per cent; or the `reason` why there is none."""
    try:
        why = why_of(row)
    except LumiscoutError as error:
        return {"reason": str(error)}
    parts = why.frame
    ends = parts.contribution.cumsum().to_numpy()
    places = 3 + 94 * (ends - ends.min()) / (np.ptp(ends) or 1)
    notes = [note if part == "species" else "" for part, note in zip(parts.part, parts.note, strict=True)]
    shifts = np.diff(ends.round())  # so that the steps add up as they are printed
    steps = zip(part_names(parts)[1:], shifts, notes[1:], places[:-1], places[1:], strict=True)
    return {
        # The address of the figure, which holds no given value.
        "host": "" if row["given"] else f"{with_polymorph(row['host'], row['input'])}:{why.target.activator}",
        "source": source_of(row, why.target.name)[0],
        "result": why,
        "steps": list(steps),
        "ends": [(ends[0], places[0]), (why.prediction, places[-1])],
        "swaps": partial(swap_grid, why),
        "caveat": SWAP_CAVEAT,
    }
