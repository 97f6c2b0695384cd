"""The view of `levels`: every level of one host, or a line for each of several."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.registry import named_activator
from lumiscout.chemistry.elements import LANTHANIDES
from lumiscout.io.texts import counted
from lumiscout.physics.chemical_shift import RECALLED_5D
from lumiscout.prediction.levels import Levels
from lumiscout.prediction.provenance import literature_of
from lumiscout.report.blocks.block import HTML, TERMINAL, Outlet, ViewBlock
from lumiscout.report.blocks.pictures import Diagram
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.text import Facts, Paragraph, footnote, warning
from lumiscout.report.blocks.view import BlockGroup, Folding, Section, View
from lumiscout.report.views.registry import shows
from lumiscout.report.views.shared.diagrams import level_picture, stacked_section, tanabe_sugano_picture
from lumiscout.report.views.shared.host_notes import host_notes
from lumiscout.report.views.shared.literature import literature_sections
from lumiscout.report.views.shared.traps import trap_section
from lumiscout.report.views.table import failed_rows, remarks_of
from lumiscout.report.words import sentences
from lumiscout.report.words.as_asked import Row, as_asked, leading_statements
from lumiscout.report.words.columns import level_columns
from lumiscout.report.words.sources import CARD_LEGEND
from lumiscout.report.words.traps import codopant_statements

MAX_SCHEMES = 12
"""Up to this many hosts each get a section with their own diagram."""
_BUT_DETAILS = Outlet.BRIEF | HTML
_RANGES = (
    "Energies against vacuum. Unmarked ones rest on a prediction, and have a 90% interval; "
    "the others carry the range of the values that they follow from."
)


def _scheme(result: Levels, place: int, ions: Sequence[Activator]) -> list[ViewBlock]:
    """One host's diagram, beside its verdicts and the values that it rests on."""
    host = result.hosts.iloc[[place]]
    row: Row = host.iloc[0].to_dict()
    if ion := result.field_ion(place):
        lines = [
            sentences.verdict(row, ion),
            *sentences.crystal_field(row, ion),
            *sentences.band_edge_statements(row),
        ]
        diagram = Diagram(tanabe_sugano_picture(host, ion), [Facts(lines)])
    else:
        facts = [
            BlockGroup([Facts(sentences.scheme_statements(row, ions))], _BUT_DETAILS),
            BlockGroup([Facts(sentences.scheme_statements(row, details=True))], Outlet.DETAILS),
            Facts(codopant_statements(result, place)),
        ]
        diagram = Diagram(level_picture(result, place), facts)
    return [*host_notes(row), diagram, BlockGroup([footnote(CARD_LEGEND)], TERMINAL)]


def _level_text(row: Row | None, shell: str) -> str:
    name = f"level_{shell}_ev"
    if row is None or pd.isna(row[name]):
        return ""
    half_range = row[f"{name}_high"] - row[name]
    text = f"{row[name]:6.2f}"
    if round(half_range, 2):
        text += f" ± {half_range:.2f}"
    if shell == "5d":
        return f"{text}†" if row["ion"] in RECALLED_5D else text
    return f"{text}*" if row["named"] else text


def _levels_by_element(result: Levels) -> list[Section]:
    """Both charges of a lanthanide on one line, so that a terminal shows all ions at once."""
    ions: dict[str, Any] = {row["ion"]: row for row in result.table.to_dict("records")}
    table = pd.DataFrame({"eV": LANTHANIDES})
    for charge in ("2+", "3+"):
        for shell in ("4f", "5d"):
            rows = [ions.get(symbol + charge) for symbol in LANTHANIDES]
            table[f"Ln{charge} {shell}"] = [_level_text(row, shell) for row in rows]
    legend = "Energies against vacuum, from U and the redshift; ± carries their ranges. "
    if result.table.named.any():
        legend += "* Named in the notation. "
    legend += "† With a recalled constant, not checked against print."
    return [Section([ResultTable(table)], lead=legend)]


def _every_ion(result: Levels) -> list[Section]:
    naming = ["host"] if len(result.hosts) > 1 else []
    if result.hosts.error.any():
        naming = ["input", "host"]
    columns = [*naming, "ion", "level_4f_ev", "level_5d_ev", "level_5d_caution", "error"]
    return [Section([ResultTable(result.table, columns, name="levels")], title="Every ion", lead=_RANGES)]


def _one_host(result: Levels, ions: Sequence[Activator]) -> View:
    blocks = [
        Section(_scheme(result, 0, ions)),
        trap_section(result),
        BlockGroup(partial(_every_ion, result), HTML),
    ]
    if not result.lists_traps and not result.field_ion():
        blocks.append(BlockGroup(partial(_levels_by_element, result), TERMINAL))
    return View(f"Levels of {result.hosts.host.iloc[0]}", blocks)


def _hosts_table(result: Levels, ions: Sequence[Activator]) -> Section:
    """With `--details`, it has the levels of every activator, and not only of those asked about."""

    def table(shown: Sequence[Activator]) -> list[ResultTable]:
        columns = level_columns(result.hosts, shown)
        return [ResultTable(result.hosts, columns, name="hosts", prepare=as_asked)]

    note = "Energies are against vacuum, and predicted unless marked. --output FILE gives every ion."
    blocks = [
        BlockGroup([Paragraph(_RANGES)], HTML),
        BlockGroup(partial(table, ions), _BUT_DETAILS),
        BlockGroup(partial(table, ()), Outlet.DETAILS),
        BlockGroup([footnote(note)], TERMINAL),
    ]
    outlets = HTML if result.lists_traps else HTML | TERMINAL
    return Section(blocks, outlets, title="Hosts")


def _each_scheme(result: Levels, ions: Sequence[Activator]) -> list[Section]:
    """A terminal prints these only beside traps, whose depths follow from them."""
    if len(result.hosts) > MAX_SCHEMES:
        return []
    outlets = HTML | TERMINAL if result.lists_traps else HTML
    sections = []
    for place, (host, error) in enumerate(zip(result.hosts.host, result.hosts.error, strict=True)):
        if not error:
            scheme = partial(_scheme, result, place, ions)
            sections.append(Section(scheme, outlets, title=f"{place + 1}. {host}", fold=Folding.CLOSED))
    return sections


def _several_hosts(result: Levels, ions: Sequence[Activator]) -> View:
    blocks: list[ViewBlock] = [*map(warning, leading_statements(result.hosts))]
    if result.lists_traps:
        blocks.append(trap_section(result))
    blocks += [
        BlockGroup(partial(stacked_section, result.hosts), HTML),
        _hosts_table(result, ions),
        BlockGroup(partial(_every_ion, result), HTML),
        *_each_scheme(result, ions),
    ]
    title = f"Levels of {counted(len(result.hosts), 'host')}"
    return View(title, blocks, warnings=failed_rows(result.hosts))


@shows(Levels)
def levels_view(result: Levels, ion: str | None = None, model: Any = ()) -> View:
    """The verdicts are those of `ion`, or else of the activators that the hosts name."""
    hosts = result.hosts
    ions = [named_activator(ion)] if ion else result.asked_ions()
    is_one = len(hosts) == 1 and not hosts.error.iloc[0]
    view = _one_host(result, ions) if is_one else _several_hosts(result, ions)
    literature = literature_sections(
        literature_of(hosts), model, values_in_terminal=len(hosts) <= MAX_SCHEMES
    )
    return replace(view, blocks=[*literature, *view.blocks], remarks=remarks_of(hosts))
