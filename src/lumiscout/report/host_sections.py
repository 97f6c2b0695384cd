"""The views of one host and of several, from the rows of `predict`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from lumiscout.chemistry.batch import to_compositions
from lumiscout.datasets.known import known_measurements
from lumiscout.errors import InputError
from lumiscout.physics.colour import swatch
from lumiscout.prediction.explain_host import HostExplanation, explain_host
from lumiscout.prediction.levels import Levels
from lumiscout.prediction.swaps import SWAP_CAVEAT
from lumiscout.report.colour_figures import Emitter, band_picture, cie_picture
from lumiscout.report.document import Picture, Section, View
from lumiscout.report.grid import Grid
from lumiscout.report.level_diagram import level_diagram
from lumiscout.report.markup import heading
from lumiscout.report.sentences import Row, Statement, amount, quantity, scheme_statements, statements
from lumiscout.report.stacked_diagram import PER_ROW, stacked_diagram

MAX_COMPARED = 12
IONS = {"Eu2+": "eu2", "Ce3+": "ce3"}
_OVERVIEW = (
    *("host", "eu2_probability", "eu2_emission_nm", "eu2_verdict", "ce3_emission_nm", "ce3_verdict"),
    *("density_g_cm3", "in_domain"),
)
_SIMILAR = re.compile(r"(\S+) \(([^()]* nm)\)")


@dataclass(frozen=True)
class Card:
    """What one activator does in a host. It has an `emitter` unless Eu3+ is expected."""

    ion: str
    emitter: Emitter | None
    swatch: str
    colour: str
    verdict: str
    statements: list[Statement]


def _emitter(row: Row, ion: str, label: str = "", mark: str = "") -> Emitter | None:
    name = f"{IONS[ion]}_emission_nm"
    if (ion == "Eu2+" and row["eu2_probability"] < 0.5) or pd.isna(row[name]):
        return None
    values = (row[name], row[f"{name}_low"], row[f"{name}_high"], row[f"measured_{name}"])
    return Emitter(label or ion, mark or ion, *values)


def _ions(row: Row) -> list[str]:
    """Both activators, with the one that was asked about first."""
    asked = row.get("activator") if "rank" in row else row["activators"]
    cerium = "Ce" in asked and "Eu" not in asked if asked else row["eu2_probability"] < 0.5
    return ["Ce3+", "Eu2+"] if cerium else ["Eu2+", "Ce3+"]


def _cards(row: Row, lines: list[Statement]) -> list[Card]:
    cards = []
    for ion in _ions(row):
        emitter, prefix = _emitter(row, ion), IONS[ion]
        own = [line for line in lines if line.label.startswith(ion[:2])]
        colour = swatch(emitter.peak) if emitter else ""
        cards.append(Card(ion, emitter, colour, row[f"{prefix}_colour"], row[f"{prefix}_verdict"], own))
    return cards


def _added(columns: Any) -> list[str]:
    """The columns that a user's models add, which `predict` puts between the shipped ones and the colours."""
    names = list(columns)
    added = names[names.index("density_g_cm3_high") + 1 : names.index("eu2_colour")]
    return [name for name in added if f"{name}_low" in added]


def _statements(row: Row) -> list[Statement]:
    lines = statements(row)
    added = [quantity(row, name, *heading(name)) for name in _added(row) if pd.notna(row[name])]
    return lines + [line for line in added if line.label.lower() not in {s.label.lower() for s in lines}]


def measurements(host: str) -> pd.DataFrame:
    """Each source's values for a host: `quantity`, `low`, `high` and `citation`."""
    known = known_measurements()
    rows = known[known.key.to_numpy() == to_compositions([host]).keys()[0]]
    return rows.groupby(["quantity", "citation"], as_index=False).value.agg(low="min", high="max")


def _measured(host: str) -> list[tuple[str, str, str]]:
    lines = []
    for name, citation, low, high in measurements(host).sort_values(["quantity", "low"]).to_numpy().tolist():
        label, unit = heading(name)
        start, end = amount(low, unit), amount(high, unit)
        lines.append((label, end if start == end else f"{start.removesuffix(unit)}to {end}", citation))
    return lines


def why_of(row: Row) -> HostExplanation | None:
    try:
        return explain_host(f"{row['host']}:{_ions(row)[0]}")
    except InputError:  # too few shipped peaks of this activator, or a host outside the linear model
        return None


def swap_grid(why: HostExplanation) -> Grid:
    unit = why.target.unit
    headings = {name: (name.capitalize(), unit) for name in ("shift", "prediction", "measured")}
    columns = ["swap", "partner", "host", "shift", "prediction", "measured", "note"]
    return Grid(why.swaps, columns, headings=headings | {"partner": ("Balanced by", "")})


def why_content(why: HostExplanation) -> dict[str, Any]:
    """Each part with its bar as a share of the chart's width, in a waterfall."""
    parts = why.frame
    ends = parts.contribution.cumsum().to_numpy()
    places = 3 + 94 * (ends - ends.min()) / (np.ptp(ends) or 1)
    names = parts.species.where(parts.part == "species", "Charge per atom")
    notes = parts.note.where(parts.part == "species", "")
    steps = zip(names[1:], parts.contribution[1:], notes[1:], places[:-1], places[1:], strict=True)
    return {
        "result": why,
        "baseline": ends[0],
        "steps": list(steps),
        "ends": places[[0, -1]],
        "digits": 0 if why.error >= 10 else 1 if why.error >= 1 else 3,
        "swaps": swap_grid(why),
        "caveat": SWAP_CAVEAT,
    }


def _fixed(figure: Figure) -> Figure:
    """Every level diagram has the same margins, and finding them anew takes longer than drawing."""
    figure.set_layout_engine(None)
    figure.subplots_adjust(left=0.105, right=0.915, bottom=0.135, top=0.885)
    return figure


def level_picture(levels: Levels, place: int = 0) -> Picture:
    description = f"Band edges and lanthanide levels of {levels.hosts.host.iloc[place]} against vacuum"
    return Picture.drawn("levels", description, lambda: _fixed(level_diagram(levels, place)))


def scheme_content(levels: Levels, place: int) -> dict[str, Any]:
    row = levels.hosts.iloc[place].to_dict()
    return {"picture": level_picture(levels, place), "statements": scheme_statements(row)}


def host_content(row: Row, levels: Levels | None = None, place: int = 0) -> dict[str, Any]:
    """All that the `host` macro shows. The levels, and so the verdicts, are those of `levels` if given."""
    scheme = None
    if levels is not None:
        own = levels.hosts.iloc[place]
        follow = own.index.str.contains(r"^(?:[vc]bm_|edges_from)|_(?:verdict|reason|promising|below|above)")
        row, scheme = {**row, **own[follow]}, scheme_content(levels, place)
        scheme["statements"] = [line for line in scheme["statements"] if line.label[:4] not in IONS]
    lines = _statements(row)
    cards = _cards(row, lines)
    shown = {
        line.label
        for part in (*(c.statements for c in cards), scheme["statements"] if scheme else ())
        for line in part
    }
    why = why_of(row) if scheme else None
    return {
        "row": row,
        "cards": cards,
        "pictures": colour_pictures([row]),
        "scheme": scheme,
        "lattice": [line for line in lines if line.label not in shown],
        "measured": _measured(row["host"]),
        "similar": _SIMILAR.findall(row["similar_hosts"]),
        "why": why and why_content(why),
    }


def stacked_section(hosts: pd.DataFrame, ions: Sequence[str] = tuple(IONS)) -> list[Section]:
    """The level diagrams of the first hosts that have levels."""
    valid = hosts[hosts.vbm_ev.notna()]
    shown = valid.head(PER_ROW)
    if shown.empty:
        return []
    pictures = [
        Picture.drawn(
            f"levels-{IONS[ion]}",
            f"Band edges and {ion} levels of {len(shown)} hosts",
            lambda ion=ion: stacked_diagram(shown, ion),  # type: ignore[misc]
        )
        for ion in ions
    ]
    lead = "An activator can emit if its 5d level lies below the conduction band."
    more = f" These are the first {len(shown)} of {len(valid):,} hosts." * (len(valid) > len(shown))
    return [Section("Levels", lead + more, pictures)]


def colour_pictures(rows: Sequence[Row]) -> list[Picture]:
    """The bands and the CIE diagram: of both activators in one host, or of the first in each of several."""
    emitters = [_emitter(rows[0], ion) for ion in _ions(rows[0])] if len(rows) == 1 else []
    for number, row in enumerate(rows if len(rows) > 1 else (), 1):
        if not row["error"]:
            ion, mark = _ions(row)[0], str(row.get("rank", number))
            emitters.append(_emitter(row, ion, f"{mark}. {row['host']}:{ion}", mark))
    shining = [emitter for emitter in emitters if emitter]
    return [band_picture(shining), cie_picture(shining)] if shining else []


def colour_section(rows: Sequence[Row]) -> list[Section]:
    pictures = colour_pictures(rows) if not all(row["error"] for row in rows) else []
    return [Section("Colours", "", pictures)] if pictures else []


def detail_sections(rows: Sequence[Row], levels: Levels | None = None) -> list[Section]:
    """A closed section for each host. `levels` has one row for each of `rows`."""
    return [
        Section(
            f"{row.get('rank', place + 1)}. {row['host']}",
            folded=True,
            template="host",
            content=host_content(row, levels, place),
        )
        for place, row in enumerate(rows)
        if not row["error"]
    ]


def overview(frame: pd.DataFrame) -> Grid:
    """The user's own columns and the main answers. No Eu2+ peak is shown where Eu3+ is expected."""
    own = [*frame.columns[: frame.columns.get_loc("input")]][:8]
    typed = ["input"] * bool((frame.input != frame.host).any() and not own)
    shown = frame.assign(eu2_emission_nm=frame.eu2_emission_nm.where(frame.eu2_probability >= 0.5))
    columns = [*own, *typed, *_OVERVIEW, *_added(frame.columns), "error"]
    return Grid(shown, columns, "predictions", {name: (str(name), "") for name in own}, frame)


def site_section(sites: pd.DataFrame | None) -> list[Section]:
    if sites is None or sites.empty:
        return []
    return [Section("Sites", "", grid=Grid(sites))]


def failures(frame: pd.DataFrame) -> list[str]:
    failed = int(frame.error.fillna("").ne("").sum())
    return [f"{failed:,} of {len(frame):,} rows failed; the table gives each reason."] * bool(failed)


def hosts_view(
    frame: pd.DataFrame, levels: Levels | None = None, sites: pd.DataFrame | None = None, details: bool = True
) -> View:
    """Everything about one host, a comparison of a few, or a table of many.

    `levels` has the same hosts, and `sites` is from `predict(..., sites=True)`.
    """
    rows, per_site = frame.head(MAX_COMPARED).to_dict("records"), site_section(sites)
    if len(frame) == 1 and not rows[0]["error"]:
        (row,) = rows
        content = host_content(row, levels) | {"sites": per_site}
        sections = [Section("", template="host", content=content)]
        sections += stacked_section(frame) if levels is None else []
        sections += [Section("All numbers", grid=overview(frame), folded=True)] if details else []
        return View(row["host"], "", sections)
    lead = "Small figures span the 90% interval. The download has every column."
    sections = [Section("Predictions", lead, grid=overview(frame)), *per_site]
    if len(frame) <= MAX_COMPARED:
        asked = list(dict.fromkeys(_ions(row)[0] for row in rows if not row["error"]))
        sections += colour_section(rows) + stacked_section(frame, asked)
        sections += detail_sections(rows, levels) if details else []
    else:
        sections += stacked_section(frame) if len(frame) <= PER_ROW else []
    return View(f"{len(frame):,} host{'s' * (len(frame) != 1)}", "", sections, failures(frame))
