"""The views of one host and of several, from the rows of `predict`."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.quantity import WIDTH, prefix_of
from lumiscout.activators.registry import ACTIVATORS, default_activators
from lumiscout.io.texts import counted
from lumiscout.physics.colour import Band
from lumiscout.prediction.known import known
from lumiscout.prediction.levels import Levels
from lumiscout.prediction.table import evidence_of
from lumiscout.report.figures.stacked_diagram import PER_ROW, USUAL_ION, stacked_diagram
from lumiscout.report.figures.tanabe_sugano import tanabe_sugano_sketch
from lumiscout.report.html.colour_figures import Emitter, band_picture, cie_picture
from lumiscout.report.html.document import Picture, Section, View
from lumiscout.report.html.grid import Grid
from lumiscout.report.html.sketches import sketch_picture
from lumiscout.report.html.traps import Traps
from lumiscout.report.html.why import why_content
from lumiscout.report.level_diagram import level_sketch
from lumiscout.report.words import sentences
from lumiscout.report.words.as_asked import (
    Row,
    as_asked,
    band_of,
    is_line,
    leading_statements,
    other_activators,
    remarks,
    rows_of,
    shines,
    shown_activators,
    unmodelled,
)
from lumiscout.report.words.at_a_glance import Glance, citations, glance
from lumiscout.report.words.columns import host_columns, site_columns
from lumiscout.report.words.host_names import told_apart
from lumiscout.report.words.known import Line, record
from lumiscout.report.words.sentences import Statement
from lumiscout.report.words.sources import CARD_LEGEND, TABLE_LEGEND
from lumiscout.report.words.traps import codopant_statements

MAX_COMPARED = 12
_OWN_IN_FRONT = 2
_OWN_SHOWN = 8
_LINE_EV = 0.02
_SIMILAR = re.compile(r"(\S+) \(([^()]* nm)\)")


@dataclass(frozen=True)
class Card:
    """What one activator does in a host."""

    activator: Activator
    emitter: Emitter | None
    glance: Glance
    rest: list[Statement]
    """What the glance leaves out."""
    sources: list[str]


def _emitter(row: Row, activator: Activator, label: str = "", mark: str = "") -> Emitter | None:
    name = activator.emission.name
    width = activator.column(WIDTH.kind)
    if not shines(row, activator) or pd.isna(row[name]):
        return None
    peak = (row[name], row[f"{name}_low"], row[f"{name}_high"])
    (source, spread) = sentences.source_of(row, name)
    band = band_of(row, activator)
    words = "width assumed"
    if is_line(row, activator):
        band = Band(band.peak_nm, _LINE_EV)
        words = "a line"
    elif pd.notna(row.get(width)):
        words = f"{row[width]:.0f} nm wide ({sentences.source_of(row, width)[0]})"
    return Emitter(
        label or activator.name,
        mark or activator.name,
        *peak,
        source,
        spread,
        float(np.asarray(band.width_ev)),
        band.splitting_ev,
        words,
    )


def _card(row: Row, activator: Activator) -> Card:
    seen = glance(row, activator)
    said = (*seen.columns, activator.column("verdict"))
    rest = [line for line in sentences.doped(row, activator) if line.column not in said]
    return Card(activator, _emitter(row, activator), seen, rest, citations(row, seen.columns))


def _record(row: Row, evidence: str) -> list[Line]:
    """With the activators that were asked about first. One that is not modelled has only its own rows."""
    shown = [activator.name for activator in shown_activators(row)]
    rows = known(row["host"] if shown else f"{row['host']}:{row['activators']}", evidence=evidence)
    return record(rows[rows.error == ""], shown)


def level_picture(levels: Levels, place: int = 0) -> Picture:
    description = f"Band edges and lanthanide levels of {levels.hosts.host.iloc[place]} against vacuum"
    return sketch_picture("levels", description, level_sketch(levels, place))


def scheme_content(levels: Levels, place: int, with_verdicts: bool = True) -> dict[str, Any]:
    if ion := levels.field_ion(place):
        host = levels.hosts.iloc[[place]]
        description = f"Tanabe–Sugano diagram of {ion.name} in {host.host.iloc[0]}"
        return {
            "picture": sketch_picture("levels", description, tanabe_sugano_sketch(host, ion)),
            "statements": sentences.crystal_field(host.iloc[0].to_dict(), ion),
        }
    row = levels.hosts.iloc[place].to_dict()
    lines = sentences.scheme_statements(row, levels.asked_ions()) if with_verdicts else sentences.scheme(row)
    return {
        "picture": level_picture(levels, place),
        "statements": [*lines, *codopant_statements(levels, place)],
    }


def host_content(row: Row, evidence: str, levels: Levels | None = None, place: int = 0) -> dict[str, Any]:
    """All that the `host` macro shows. `place` is the host's row in `levels`.

    The traps and the record are slow and folded, so the template asks for them only if it shows them.
    """
    scheme = None if levels is None else scheme_content(levels, place, with_verdicts=False)
    in_scheme = {line.label for line in scheme["statements"]} if scheme else set()
    cards = [_card(row, activator) for activator in shown_activators(row)]
    return {
        "row": {**row, **remarks(row)},
        "ions": ACTIVATORS,
        "in_the_lab": sentences.in_the_lab(row),
        "cards": cards,
        "others": [_card(row, activator) for activator in other_activators(row)],
        "added": sentences.added(row),
        "legend": CARD_LEGEND,
        "pictures": colour_pictures([row]),
        "scheme": scheme,
        "traps": None if levels is None or levels.field_ion(place) else Traps(levels, place),
        "lattice": [line for line in sentences.lattice(row) if line.label not in in_scheme],
        "record": partial(_record, row, evidence),
        "evidence": evidence,
        "similar": _SIMILAR.findall(row["similar_hosts"]) if cards else [],
        "why": why_content(row) if scheme and any(card.emitter for card in cards) else None,
    }


def stacked_section(hosts: pd.DataFrame, ions: Iterable[str] = default_activators()) -> list[Section]:
    """The level diagrams of the first hosts that have levels."""
    valid = hosts[hosts.vbm_ev.notna()]
    shown = valid.head(PER_ROW)
    if shown.empty:
        return []

    def picture(name: str, what: str, ion: str) -> Picture:
        return Picture.drawn(name, f"{what} of {len(shown)} hosts", lambda: stacked_diagram(shown, ion))

    ions = list(ions)
    placed = [ion for ion in ions if ACTIVATORS[ion].column("level_5d_ev") in hosts]
    if not placed or unmodelled(shown).ne("").all():
        return [Section("Levels", "", [picture("bands", "Band edges", ions[0] if ions else USUAL_ION)])]
    pictures = [picture(f"levels-{prefix_of(ion)}", f"Band edges and {ion} levels", ion) for ion in placed]
    lead = "An activator can emit if its 5d level lies below the conduction band."
    if len(valid) > len(shown):
        lead += f" These are the first {len(shown)} of {len(valid):,} hosts."
    return [Section("Levels", lead, pictures)]


def _compared_levels(frame: pd.DataFrame, levels: Levels | None, ions: Iterable[str]) -> list[Section]:
    """The hosts of a d³ ion share its Tanabe–Sugano diagram."""
    if levels is None or (ion := levels.field_ion()) is None:
        return stacked_section(frame, ions)
    sketch = tanabe_sugano_sketch(levels.hosts, ion)
    return [Section("Levels", "", [sketch_picture("levels", f"Tanabe–Sugano diagram of {ion.name}", sketch)])]


def _numbered(rows: Sequence[Row], ranks: Sequence[int]) -> list[tuple[int, int, Row]]:
    """The place and the number of each row that has an answer."""
    numbers = ranks or range(1, len(rows) + 1)
    return [(place, numbers[place], row) for place, row in enumerate(rows) if not row["error"]]


def colour_pictures(rows: Sequence[Row], ranks: Sequence[int] = ()) -> list[Picture]:
    """The bands and the CIE diagram: of every activator in one host, or of the first in each of several."""
    emitters = []
    names = told_apart([row["host"] for row in rows], [str(row.get("input", "")) for row in rows])
    for place, number, row in _numbered(rows, ranks):
        ions = shown_activators(row)
        if len(rows) == 1:
            emitters += [_emitter(row, ion) for ion in ions]
        elif ions:
            emitters.append(_emitter(row, ions[0], f"{number}. {names[place]}:{ions[0].name}", str(number)))
    shining = [emitter for emitter in emitters if emitter]
    return [band_picture(shining), cie_picture(shining)] if shining else []


def colour_section(rows: Sequence[Row], ranks: Sequence[int] = ()) -> list[Section]:
    pictures = colour_pictures(rows, ranks)
    return [Section("Colours", "", pictures)] if pictures else []


def detail_sections(
    rows: Sequence[Row], evidence: str, levels: Levels | None = None, ranks: Sequence[int] = ()
) -> list[Section]:
    """A closed section for each host. `levels` has one row for each of `rows`."""
    return [
        Section(
            f"{number}. {row['host']}",
            folded=True,
            template="host",
            content=host_content(row, evidence, levels, place),
        )
        for place, number, row in _numbered(rows, ranks)
    ]


def overview(frame: pd.DataFrame) -> Grid:
    """The user's own columns and the main answers."""
    own = [*frame.columns[: frame.columns.get_loc("input")]][:_OWN_SHOWN]
    front = own[:_OWN_IN_FRONT]
    answers = host_columns(frame)
    if any(frame[name].astype(str).equals(frame.input.astype(str)) for name in front):
        answers = [name for name in answers if name != "input"]
    columns = [*front, *answers, *own[_OWN_IN_FRONT:], "error"]
    return Grid(as_asked(frame), columns, "predictions", {name: (str(name), "") for name in own}, frame)


def site_section(sites: pd.DataFrame | None, labelled: bool = True) -> list[Section]:
    if sites is None or sites.empty:
        return []
    columns = ["input", "host", *site_columns(sites)] if labelled else site_columns(sites)
    lead = "Where the activator could go. The share is how much of it each site is likely to hold. "
    lead += "The values of sites are predicted, around the host’s known value if it has one."
    return [Section("Sites", lead, grid=Grid(as_asked(sites), columns, "sites", download=sites))]


def failures(frame: pd.DataFrame) -> list[str]:
    failed = int(frame.error.fillna("").ne("").sum())
    return [f"{failed:,} of {len(frame):,} rows failed; the table gives each reason."] if failed else []


def hosts_view(
    frame: pd.DataFrame, levels: Levels | None = None, sites: pd.DataFrame | None = None, details: bool = True
) -> View:
    """Everything about one host, a comparison of a few, or a table of many.

    `levels` has the same hosts, and `sites` is from `predict(..., sites=True)`.
    """
    evidence = evidence_of(frame)
    if sites is not None:  # they are those of the modelled ions
        sites = sites[sites.input.isin(frame.input[unmodelled(frame) == ""])]
    rows = rows_of(frame.head(MAX_COMPARED))
    per_site = site_section(sites, len(frame) > 1)
    if len(frame) == 1 and not rows[0]["error"]:
        (row,) = rows
        content = host_content(row, evidence, levels) | {"sites": per_site}
        sections = [Section("", template="host", content=content)]
        sections += stacked_section(frame) if levels is None else []
        sections += [Section("All numbers", grid=overview(frame), folded=True)] if details else []
        return View(row["host"], "", sections)
    lead = f"{TABLE_LEGEND} The download has every column."
    sections = [Section("Predictions", lead, grid=overview(frame)), *per_site]
    warnings = leading_statements(frame) + failures(frame)
    if len(frame) <= MAX_COMPARED:
        warnings += [f"{row['host']}: {text}" for row in rows if (text := remarks(row)["warnings"])]
        ions = dict.fromkeys(
            ion.name for row in rows if not row["error"] for ion in shown_activators(row)[:1]
        )
        sections += colour_section(rows) + _compared_levels(frame, levels, ions)
        sections += detail_sections(rows, evidence, levels) if details else []
    elif len(frame) <= PER_ROW:
        sections += stacked_section(frame)
    return View(counted(len(frame), "host"), "", sections, warnings)
