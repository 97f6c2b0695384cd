"""The view of `predict`: everything about one host, a comparison of a few, or a table of many."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.crystals.structures import is_structure
from lumiscout.io.texts import counted
from lumiscout.prediction.asked import asked
from lumiscout.prediction.levels import Levels
from lumiscout.prediction.predict import predict
from lumiscout.prediction.provenance import evidence_of, literature_of
from lumiscout.report.blocks.block import EVERYWHERE, HTML, TERMINAL, Outlet, ViewBlock
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.text import footnote, warning
from lumiscout.report.blocks.view import BlockGroup, Folding, Section, View, picture_section
from lumiscout.report.views.registry import shows_table
from lumiscout.report.views.shared.colours import colour_section
from lumiscout.report.views.shared.diagrams import stacked_section, tanabe_sugano_picture
from lumiscout.report.views.shared.host import HostContext, host_blocks, host_section, no_levels
from lumiscout.report.views.shared.host_notes import failed_host
from lumiscout.report.views.shared.literature import literature_sections
from lumiscout.report.views.table import failed_rows, remarks_of
from lumiscout.report.words.as_asked import (
    Row,
    activators_in,
    as_asked,
    leading_statements,
    remarks,
    rows_of,
    shown_activators,
    unmodelled,
)
from lumiscout.report.words.columns import (
    added_columns,
    host_columns,
    level_columns,
    site_columns,
    usual_table,
)

MAX_COMPARED = 12
"""More hosts than this get a table in place of their cards."""
MAX_DETAILED = 200
"""With `--details`, a terminal prints the cards of up to this many."""
_OWN_IN_FRONT = 2
_OWN_SHOWN = 8
_SAME_LEVEL_EV = 0.005
_SITE_COLUMNS = {"site_weight", "input", "warnings", "error"}
_SITES_LEAD = (
    "Where the activator could go. The share is how much of it each site is likely to hold. "
    "The values of sites are predicted, around the host’s known value if it has one."
)


def _no_sites() -> pd.DataFrame | None:
    return None


def overview(frame: pd.DataFrame) -> ResultTable:
    """The main answers, between the first of the user's own columns and the others."""
    own = [*frame.columns[: frame.columns.get_loc("input")]][:_OWN_SHOWN]
    front = own[:_OWN_IN_FRONT]
    behind = own[_OWN_IN_FRONT:]
    answers = host_columns(frame)
    if any(frame[name].astype(str).equals(frame.input.astype(str)) for name in front):
        answers = [name for name in answers if name != "input"]
    return ResultTable(
        frame,
        [*front, *answers, *behind, "error"],
        name="predictions",
        headings={name: (str(name), "") for name in own},
        prepare=as_asked,
        is_predicted=True,
        minor_columns=[*reversed(behind), *reversed(front[1:])],
    )


def _site_section(sites: pd.DataFrame, with_hosts: bool) -> Section:
    naming = ["input", "host"] if with_hosts else []
    table = ResultTable(sites, [*naming, *site_columns(sites)], name="sites", prepare=as_asked)
    return Section([table], title="Sites", lead=_SITES_LEAD, name="sites")


def _sites_of_hosts(frame: pd.DataFrame, get_sites: Callable[[], pd.DataFrame | None]) -> list[Section]:
    """Sites are those of the modelled ions, so a host with another activator has none."""
    sites = get_sites()
    if sites is None:
        return []
    sites = sites[sites.input.isin(frame.input[unmodelled(frame) == ""])]
    return [] if sites.empty else [_site_section(sites, with_hosts=len(frame) > 1)]


def _one_host(frame: pd.DataFrame, row: Row, context: HostContext, sites: ViewBlock) -> View:
    def bands_without_levels() -> list[Section]:
        return stacked_section(frame) if context.get_levels() is None else []

    def all_numbers() -> list[ResultTable]:
        return [replace(overview(frame), is_predicted=False)]  # the cards above have the legend

    blocks = [
        *host_blocks(row, context, under_the_cards=[sites]),
        BlockGroup(bands_without_levels, HTML),
        Section(all_numbers, Outlet.REPORT, title="All numbers", fold=Folding.CLOSED),
    ]
    return View(row["host"], blocks)


def _compared_figures(frame: pd.DataFrame, rows: Sequence[Row], context: HostContext) -> list[Section]:
    """The hosts of a d³ ion share its Tanabe–Sugano diagram, and other hosts a stacked diagram."""
    sections = colour_section(rows)
    levels = context.get_levels()
    if levels is not None and (field_ion := levels.field_ion()):
        return [*sections, picture_section([tanabe_sugano_picture(levels.hosts, field_ion)], "Levels")]
    first_ions = [ion.name for row in rows if not row["error"] for ion in shown_activators(row)[:1]]
    return [*sections, *stacked_section(frame, dict.fromkeys(first_ions))]


def _each_host(rows: Sequence[Row], context: HostContext, outlets: Outlet) -> list[Section]:
    sections = []
    for place, row in enumerate(rows):
        if row["error"]:
            sections.append(failed_host(row, place + 1))
        else:
            sections.append(host_section(row, context, place, place + 1, outlets))
    return sections


def _few_hosts(frame: pd.DataFrame, rows: Sequence[Row], context: HostContext, sites: ViewBlock) -> View:
    def comparison() -> list[ViewBlock]:
        warnings = leading_statements(frame)
        warnings += [f"{row['host']}: {text}" for row in rows if (text := remarks(row)["warnings"])]
        return [
            *map(warning, warnings),
            Section([overview(frame)], title="Predictions"),
            sites,
            *_compared_figures(frame, rows, context),
        ]

    blocks = [BlockGroup(comparison, HTML), *_each_host(rows, context, TERMINAL | Outlet.REPORT)]
    return View(counted(len(frame), "host"), blocks, warnings=failed_rows(frame))


def _many_hosts(frame: pd.DataFrame, context: HostContext, sites: ViewBlock) -> View:
    def table() -> list[ViewBlock]:
        return [
            *map(warning, leading_statements(frame)),
            Section([overview(frame)], title="Predictions"),
            BlockGroup([footnote("No peak is given where no band is expected.")], TERMINAL),
        ]

    def diagrams() -> list[Section]:
        from lumiscout.report.figures.stacked_diagram import PER_ROW

        return stacked_section(frame) if len(frame) <= PER_ROW else []

    has_cards = len(frame) <= MAX_DETAILED
    blocks = [
        BlockGroup(table, Outlet.BRIEF | HTML if has_cards else EVERYWHERE),
        sites,
        BlockGroup(diagrams, HTML),
    ]
    if has_cards:
        blocks.append(BlockGroup(lambda: _each_host(rows_of(frame), context, TERMINAL), Outlet.DETAILS))
    return View(counted(len(frame), "host"), blocks, warnings=failed_rows(frame))


def hosts_view(
    frame: pd.DataFrame,
    get_levels: Callable[[], Levels | None] = no_levels,
    get_sites: Callable[[], pd.DataFrame | None] = _no_sites,
    model: Any = (),
) -> View:
    """The view of rows of `predict`.

    Only HTML shows levels and sites, so they are given as functions. `get_levels` gives the levels of the
    same hosts, and `get_sites` the rows of `predict(..., sites=True)`. Either may give None.
    """
    context = HostContext(evidence_of(frame), cache(get_levels), added_columns(frame))
    sites = BlockGroup(partial(_sites_of_hosts, frame, get_sites), HTML)
    if len(frame) > MAX_COMPARED:
        view = _many_hosts(frame, context, sites)
    else:
        rows = rows_of(frame)
        is_one = len(rows) == 1 and not rows[0]["error"]
        view = (
            _one_host(frame, rows[0], context, sites) if is_one else _few_hosts(frame, rows, context, sites)
        )
    literature = literature_sections(
        literature_of(frame), model, values_in_terminal=len(frame) <= MAX_COMPARED
    )
    return replace(view, blocks=[*literature, *view.blocks], remarks=remarks_of(frame))


def _as_list(hosts: Any) -> list[Any]:
    return list(hosts) if isinstance(hosts, list | tuple) else [hosts]


def _has_few_answers(frame: pd.DataFrame) -> bool:
    return len(frame) <= MAX_COMPARED and bool((frame.error == "").any())


def _levels_behind(frame: pd.DataFrame, model: Any, hosts: Any) -> Levels | None:
    """Every ion's levels in a few hosts; or None if they cannot be the ones that `frame` has."""
    from lumiscout.report.level_diagram import levels_of

    if not _has_few_answers(frame):
        return None
    has_structures = any(map(is_structure, _as_list(hosts)))
    result = levels_of(frame, model, _as_list(hosts) if has_structures else None)
    if len(result.hosts) != len(frame):
        return None
    valid = (frame.error == "").to_numpy()
    energies = [name for name in level_columns(frame) if name.endswith("_ev")]
    agree = np.allclose(result.hosts[energies][valid], frame[energies][valid], atol=_SAME_LEVEL_EV)
    return result if agree else None


def _sites_behind(frame: pd.DataFrame, model: Any, hosts: Any) -> pd.DataFrame | None:
    """The sites of the structures among a few hosts."""
    structures = list(filter(is_structure, _as_list(hosts)))
    if not structures or not _has_few_answers(frame):
        return None
    activators = set(frame.activators[frame.input.isin(map(str, structures))])
    return predict(
        structures,
        activator=asked(activators.pop()).modelled if len(activators) == 1 else None,
        model=model,
        evidence=evidence_of(frame),
        literature=literature_of(frame),
        sites=True,
    )


def _is_by_site(frame: pd.DataFrame) -> bool:
    """The user's own columns stand before `input`, and may have any name."""
    return "input" in frame and set(frame.loc[:, "input":]) >= _SITE_COLUMNS


@shows_table(_is_by_site, keeps_input_columns=True)
def predictions_view(frame: pd.DataFrame, model: Any = (), hosts: Any = None) -> View:
    """The view of what `predict` returned. `model` and `hosts` are what it was given."""
    if _is_by_site(frame):
        blocks = literature_sections(literature_of(frame), model)
        if len(frame):
            blocks.append(_site_section(frame, with_hosts=True))
        return View("Predictions by site", blocks, warnings=failed_rows(frame), remarks=remarks_of(frame))
    get_levels = partial(_levels_behind, frame, model, hosts)
    get_sites = partial(_sites_behind, frame, model, hosts)
    return hosts_view(frame, get_levels, get_sites, model)


def _usual_columns(frame: pd.DataFrame) -> pd.DataFrame:
    return usual_table(tuple(ion.name for ion in activators_in(frame)))


def _has_all_predictions(frame: pd.DataFrame) -> bool:
    return bool(activators_in(frame)) and set(_usual_columns(frame)) <= set(frame)


@shows_table(_has_all_predictions, keeps_input_columns=True)
def _any_predictions_view(frame: pd.DataFrame, model: Any = (), hosts: Any = None) -> View:
    """The rows may have been read back from a file, which turns empty texts into missing numbers."""
    texts = _usual_columns(frame).select_dtypes(exclude=["number", "bool"]).columns
    restored = frame.astype(dict.fromkeys(texts, object)).fillna(dict.fromkeys(texts, ""))
    return predictions_view(restored, model, hosts)
