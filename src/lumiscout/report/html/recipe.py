"""The view of recipes: one sheet per sample, each of which prints on a page of its own."""

import pandas as pd

from lumiscout.io.texts import counted
from lumiscout.report.html.document import Section, View
from lumiscout.report.html.grid import Grid
from lumiscout.report.words.recipe import CAVEAT, MINED, failures, overview, sheets, totals

_HEADINGS = {name: (name.capitalize(), "") for name in ("sample", "samples", "temperature", "atmosphere")} | {
    "product": ("Product", ""),
    "precursor": ("Precursor", ""),
    "mass_g": ("Mass", "g"),
}


def recipe_view(frame: pd.DataFrame) -> View:
    frame = frame.fillna(dict.fromkeys(frame.select_dtypes(exclude="number"), ""))
    samples = overview(frame)
    found = sheets(frame)
    if not found:
        return View("No recipe", warnings=failures(frame))
    sections = [Section("", template="sheet", content={"sheet": sheet, "mined": MINED}) for sheet in found]
    grid = Grid(samples, name="recipe", headings=_HEADINGS, download=frame)
    if len(samples) == 1:
        sections.append(Section("Download the table", grid=grid, folded=True))
        return View(f"Recipe for {samples['product'].iloc[0]}", CAVEAT, sections, failures(frame))
    lists = [
        Section("Firings", grid=grid),
        Section("Precursors for all samples", grid=Grid(totals(frame), headings=_HEADINGS)),
    ]
    return View(
        f"Recipes for {counted(len(samples), 'sample')}", CAVEAT, [*lists, *sections], failures(frame)
    )
