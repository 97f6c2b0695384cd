"""The view of what is on record."""

import pandas as pd

from lumiscout.io.texts import counted
from lumiscout.report.figures.known_chart import known_chart
from lumiscout.report.html.document import Picture, Section, View
from lumiscout.report.html.grid import Grid
from lumiscout.report.words.columns import kind_heading
from lumiscout.report.words.known import (
    CAVEAT,
    MAX_RECORDS,
    PHOSPHOR,
    phosphors,
    record,
    shown_kinds,
    with_widths,
)

MAX_LISTED = 2000
"""More values than this are in the download alone."""


def known_view(table: pd.DataFrame) -> View:
    """The chart and a line for each phosphor; then the record of each host, or for many a table of values."""
    table = table.astype(object).fillna("")
    numbers = pd.to_numeric(table.value, errors="coerce")  # a file's cells are all text
    table = table.assign(value=numbers.astype(object).where(numbers.notna(), table.value))
    rows = table[table.error == ""]
    failed = table[table.error != ""]
    warnings = [
        f"Cannot read “{host}”: {error}" for host, error in zip(failed.host, failed.error, strict=True)
    ]
    if rows.empty:
        return View(
            "Nothing on record", "Nothing fits that, which does not prove it unreported.", (), warnings
        )
    summary = phosphors(rows)
    kinds = shown_kinds(rows)
    hosts = rows.host.unique()
    sections = []
    if len(with_widths(summary)) > 1:
        description = "Emission peak against band width; filled points are cited, hollow ones model-labelled"
        sections.append(
            Section("", pictures=[Picture.drawn("known", description, lambda: known_chart(rows))])
        )
    grid = Grid(summary, [*PHOSPHOR, *kinds], "known", {kind: kind_heading(kind) for kind in kinds}, table)
    sections.append(Section("Phosphors", "The download has every value, with its citation.", grid=grid))
    if len(hosts) <= MAX_RECORDS:
        for host, own in rows.groupby("host", sort=False):
            sections.append(
                Section(str(host), template="record", content={"host": host, "lines": record(own)})
            )
    elif len(rows) <= MAX_LISTED:
        sections.append(Section("Every value, with its citation", grid=Grid(rows), folded=True))
    title = f"On record for {hosts[0] if len(hosts) == 1 else counted(len(hosts), 'host')}"
    return View(title, CAVEAT, sections, warnings)
