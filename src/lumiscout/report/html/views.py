"""The view of each command's result."""

from collections.abc import Callable
from functools import partial

import pandas as pd
from matplotlib.figure import Figure

from lumiscout.explaining.explain import Explanation
from lumiscout.explaining.explain_host import HostExplanation
from lumiscout.explaining.swaps import SWAP_CAVEAT
from lumiscout.io.texts import counted
from lumiscout.planning.suggest import Suggestions
from lumiscout.prediction.levels import Levels, levels
from lumiscout.prediction.table import evidence_of
from lumiscout.report.figures.ecc import ecc_figure, host_figure
from lumiscout.report.figures.screening import funnel_figure, screening_figure, telling_steps
from lumiscout.report.figures.stacked_diagram import USUAL_ION
from lumiscout.report.figures.training import training_figure
from lumiscout.report.html.document import Picture, Section, View, folded
from lumiscout.report.html.grid import Grid
from lumiscout.report.html.hosts import (
    MAX_COMPARED,
    colour_section,
    detail_sections,
    failures,
    scheme_content,
    stacked_section,
)
from lumiscout.report.html.traps import trap_section
from lumiscout.report.html.why import swap_grid
from lumiscout.report.words.as_asked import Row, as_asked, leading_statements, remarks
from lumiscout.report.words.columns import heading, level_columns, ranking_columns
from lumiscout.report.words.shortlist import shortlist_of
from lumiscout.report.words.sources import TABLE_LEGEND
from lumiscout.screening.pipeline import Screening
from lumiscout.screening.runs import StoredRun
from lumiscout.training.train import Training

MAX_DETAILED = 30
MAX_COLOURED = 5
_ABOUT = {
    "origin": "candidate from",
    "competing_phases": "competing phases",
    "similar_hosts": "nearest known",
}
_ECC_LEAD = (
    "(a) The measured values. (b) Each host predicted without it. (c) Hosts that differ only in Sr and Ca "
    "or Ba. (d) Hosts per species. (e) Each species' elemental contribution coefficient (ECC), and (f) its "
    "spread over resamples."
)


def _in_unit(unit: str, *columns: str, **labels: str) -> dict[str, tuple[str, str]]:
    labels |= {name: heading(name)[0] for name in columns}
    return {name: (label, unit) for name, label in labels.items()}


def table_view(frame: pd.DataFrame) -> View:
    warnings = failures(frame) if "error" in frame else []
    return View("Results", "", [Section("", grid=Grid(frame, name="table"))], warnings)


def levels_view(result: Levels) -> View:
    hosts = result.hosts
    naming = ["input", "host"] if hosts.error.any() else ["host"] if len(hosts) > 1 else []
    per_ion = [*naming, "ion", "level_4f_ev", "level_5d_ev", "level_5d_caution", "error"]
    lead = "Energies against vacuum. Unmarked ones rest on a prediction, and have a 90% interval; "
    lead += "the others carry the range of the values that they follow from."
    ions = Section("Every ion", lead, grid=Grid(result.table, per_ion, "levels"))
    if len(hosts) == 1 and not hosts.error.iloc[0]:
        said = remarks(hosts.iloc[0].to_dict())
        scheme = Section("", template="scheme", content=scheme_content(result, 0))
        warnings = list(filter(None, [said["statement"], said["warnings"]]))
        return View(
            f"Levels of {hosts.host.iloc[0]}", said["notes"], [scheme, trap_section(result), ions], warnings
        )
    each = [
        Section(f"{place + 1}. {host}", folded=True, template="scheme", content=scheme_content(result, place))
        for place, host in enumerate(hosts.host if len(hosts) <= MAX_COMPARED else ())
        if not hosts.error.iloc[place]
    ]
    grid = Grid(as_asked(hosts), level_columns(hosts, result.asked_ions()), "hosts", download=hosts)
    sections = [*stacked_section(hosts), Section("Hosts", lead, grid=grid), ions, *each]
    if result.lists_traps:
        sections.insert(0, trap_section(result))
    return View(f"Levels of {len(hosts):,} hosts", "", sections, leading_statements(hosts) + failures(hosts))


def dft_view(table: pd.DataFrame) -> View:
    columns = ["input", "host", "functional", "gap_ev", "vbm_ev", "cbm_ev", "computed_cbm_ev", "level"]
    aligned = table[table.vbm_ev.notna()]
    lead = " ".join(f"Edges: {text}." for text in aligned.edges_from.unique())
    sections = [Section("", grid=Grid(table, [*columns, "warnings", "error"], "edges"))]
    if len(aligned):
        sections += stacked_section(levels(input=aligned, column="host").hosts, [USUAL_ION])
    return View("Computed band edges", lead, sections, failures(table))


def _reasons(row: Row) -> tuple[str, list[str]]:
    about = [f"{label}: {row[name]}" for name, label in _ABOUT.items() if row[name]]
    summary = f"Reasons ({row['caution']})" if row["caution"] else "Reasons"
    return summary, [*row["reasons"].removeprefix(f"{row['caution']}; ").split("; "), *about]


def shortlist_section(result: Screening, title: str, lead: str = "") -> Section:
    """The table, with each host's reasons a click away."""
    listed = shortlist_of(result.shortlist, isinstance(result, Suggestions))
    frame = listed.frame.assign(reasons=list(map(_reasons, listed.frame.to_dict("records"))))
    grid = Grid(frame, [*listed.columns, "reasons"], "shortlist", listed.headings, result.table)
    return Section(title, f"{lead} {listed.legend} {TABLE_LEGEND}".strip(), grid=grid)


def funnel_grid(result: Screening | StoredRun) -> Grid:
    steps = telling_steps(result.funnel)
    shown = steps.assign(criterion=[result.removal(label) for label in steps.criterion]).iloc[1:]
    headings = {"criterion": ("Removed as", ""), "removed": ("Hosts", ""), "examples": ("Such as", "")}
    return Grid(shown, name="funnel", headings=headings, download=steps)


def _removed(result: Screening | StoredRun, draw: Callable[[], Figure]) -> list[Section]:
    picture = Picture.drawn("screen", "How many candidates each criterion removed, and what is left", draw)
    shown = ["input", "left_out"]
    left_out = Grid(result.left_out, shown, "all_rows", {"left_out": ("Reason", "")}, result.all_rows)
    lead = "Each row of your list that is not listed above. The download has every row."
    return [
        *(
            [Section(f"Rows left out ({len(result.left_out):,})", lead, grid=left_out)]
            if len(result.left_out)
            else []
        ),
        Section("What was removed", "", [picture]),
        Section("Examples of what was removed", grid=funnel_grid(result), folded=True),
        *folded("Rows that failed", result.failed[["input", "error"]], "failed"),
    ]


def _failed(result: Screening | StoredRun) -> list[str]:
    return [f"{counted(result.n_failed, 'row')} failed; see the list below."] if result.n_failed else []


def screening_view(result: Screening) -> View:
    shortlist = result.shortlist
    sections = [shortlist_section(result, "Shortlist")] if len(shortlist) else []
    sections += _removed(result, lambda: screening_figure(result))
    rows = shortlist.assign(activators=shortlist.activator).head(MAX_DETAILED).to_dict("records")
    ranks = shortlist["rank"].tolist()
    sections += colour_section(rows[:MAX_COLOURED], ranks)
    sections += stacked_section(shortlist, shortlist.activator.unique())
    sections += detail_sections(rows, evidence_of(shortlist), ranks=ranks)
    return View("Hosts to make next", result.summary(), sections, _failed(result), result.remarks)


def stored_view(run: StoredRun) -> View:
    lead = "The values are as the run stored them, without their sources; today's may differ."
    grid = Grid(run.shortlist, ranking_columns(run.shortlist), "shortlist", download=run.table)
    sections = [Section("Ranking", lead, grid=grid), *_removed(run, lambda: funnel_figure(run))]
    return View("A stored screen", run.summary(), sections, _failed(run))


def explanation_view(result: Explanation) -> View:
    table = result.table
    unit = result.table.target.unit
    figure = Picture.drawn("ecc", "The values, the fit, and each species' ECC", lambda: ecc_figure(result))
    spread = _in_unit(unit, "ecc", "median", "q25", "q75")
    errors = _in_unit(unit, "mae", "rmse")
    fits = _in_unit(unit, "fitted", "held_out", value="Measured")
    fits |= _in_unit(unit, held_out_system="System held out", others_mean="Mean of the others")
    sections = [
        Section("", _ECC_LEAD, [figure]),
        Section(
            "Contribution of each species",
            "A species with a positive ECC raises the value. The median and percentiles are over resamples.",
            grid=Grid(result.frame, ["species", "hosts", *spread, "note"], "ecc", spread),
        ),
        Section("Scores", grid=Grid(result.scores, ["test", "mae", "rmse", "r2"], "scores", errors)),
        *folded("Measured shifts against Sr", result.pairs, "pairs", headings=_in_unit(unit, "shift")),
        *folded("Hosts", result.hosts, "hosts", headings=fits, activator=table.target.activator),
        *folded("Rows not used as written", table.remarks, "rows"),
    ]
    lead = f"{len(table.hosts):,} hosts in {table.name}; α = {result.model.alpha_:g}"
    lead += f"; {len(result.resamples):,} resamples."
    warnings = [message for message in result.messages if message not in table.how_read]
    if unused := int((table.remarks.action != "rescaled").sum()):
        warnings.append(f"Rows left out: {unused:,}. They are listed below.")
    return View(f"What shifts the {table.target.label}", lead, sections, warnings, table.how_read)


def why_picture(why: HostExplanation) -> Picture:
    return Picture.drawn("why", f"The parts of the {why.target.label}", lambda: host_figure(why))


def why_view(why: HostExplanation) -> View:
    unit = why.target.unit
    label = why.target.label
    measured = "" if why.measured is None else f" Measured: {why.measured:.4g} {unit}."
    lead = f"The linear model gives {why.prediction:.4g} {unit}; its usual error is {why.error:.3g} {unit}."
    parts = Grid(why.frame, name="parts", headings=_in_unit(unit, "ecc", "contribution"))
    sections = [Section("", pictures=[why_picture(why)]), Section("The parts", grid=parts)]
    if len(why.swaps):
        sections.append(Section("Swapping an ion", SWAP_CAVEAT, grid=swap_grid(why)))
    return View(f"{why.host}: {label}", lead + measured, sections, why.warnings, why.how_read)


def training_view(result: Training) -> View:
    unit = result.target.unit
    draw = partial(training_figure, result)
    about = "Held-out against measured values"
    figures = [Picture.drawn("training", about, draw)] if len(result.predictions) else []
    scores = Grid(result.scores, name="scores", headings=_in_unit(unit, "mae", "rmse"))
    values = _in_unit(unit, "measured", predicted="Held out", shipped="Shipped model")
    sections = [
        Section("Scores", f"Each value is predicted without its {result.held_out}.", grid=scores),
        Section("", pictures=figures),
        *folded("Held-out predictions", result.predictions, "predictions", headings=values),
        *folded("Rows left out", result.skipped, "skipped"),
    ]
    return View(f"A model of the {result.target.label}", "", sections, result.notes)
