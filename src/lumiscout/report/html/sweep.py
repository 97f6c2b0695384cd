"""The view of a sweep."""

import pandas as pd

from lumiscout.planning.sweep import Sweep
from lumiscout.report.html.document import Picture, Section, View, folded
from lumiscout.report.html.grid import Grid
from lumiscout.report.html.hosts import failures
from lumiscout.report.sweep.figure import sweep_figure
from lumiscout.report.words.sources import TABLE_LEGEND
from lumiscout.report.words.sweep import (
    answer,
    cautions,
    corners,
    readable_marks,
    short_label,
    shown_quantities,
)


def sweep_picture(result: Sweep) -> Picture:
    description = f"The light of {result.activator.name} against {' and '.join(result.series.axes)}"
    return Picture.drawn("sweep", description, lambda: sweep_figure(result))


def _grid(result: Sweep, rows: pd.DataFrame, name: str) -> Grid:
    axes = result.series.axes
    quantities = shown_quantities(result)
    own = result.activator.column
    headings = {quantity.name: (short_label(quantity), quantity.unit) for quantity in quantities}
    columns = [*axes, "host", *headings, own("colour"), own("verdict"), "error"]
    headings |= {axis: (axis, "") for axis in axes}
    headings |= {own("colour"): ("Colour", ""), own("verdict"): ("Verdict", "")}
    ranges = [column for axis in axes for column in (f"{axis}_low", f"{axis}_high") if column in rows]
    return Grid(rows.round(dict.fromkeys(ranges, 2)), columns, name, headings, rows)


def sweep_view(result: Sweep) -> View:
    axes = {axis: (axis, "") for axis in result.series.axes}
    sections = [Section("", pictures=[sweep_picture(result)])]
    if result.target:
        title = "Where the target is met" if result.matches.meets_target.any() else "Nearest to the target"
        sections.append(Section(title, grid=_grid(result, result.matches, "matches")))
    lead = f"{TABLE_LEGEND} The download has every column."
    sections.append(Section("Compositions", lead, grid=_grid(result, result.table, "sweep")))
    marks = readable_marks(result)
    sections += folded("Known and measured values", marks, "marks", headings=axes, download=result.marks)
    sections += folded(
        "Rows of your table that were not used", result.skipped.drop(columns="failed"), "skipped"
    )
    warnings = [*cautions(result), *failures(result.table)]
    title = f"{result.activator.name} in the series {' – '.join(corners(result).host)}"
    return View(title, " ".join(answer(result)), sections, warnings)
