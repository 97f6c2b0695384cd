"""The view of `dft`."""

from functools import partial

import pandas as pd

from lumiscout.report.blocks.block import HTML
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.view import BlockGroup, Section, View
from lumiscout.report.views.registry import shows_table
from lumiscout.report.views.table import failed_rows

_NEEDED = {"run_vbm_ev", "vbm_ev", "edges_from", "host", "error"}
_DECIMALS = dict.fromkeys(["gap_ev", "vbm_ev", "cbm_ev", "computed_cbm_ev"], 3)
_SHOWN = ("input", "host", "functional", "gap_ev", "vbm_ev", "cbm_ev", "computed_cbm_ev", "level")


def _diagram(aligned: pd.DataFrame) -> list[Section]:
    from lumiscout.prediction.levels import levels
    from lumiscout.report.figures.stacked_diagram import USUAL_ION
    from lumiscout.report.views.shared.diagrams import stacked_section

    return stacked_section(levels(input=aligned, column="host").hosts, [USUAL_ION])


@shows_table(lambda frame: set(frame) >= _NEEDED)
def dft_view(table: pd.DataFrame) -> View:
    aligned = table[table.vbm_ev.notna()]
    edges = ResultTable(table, [*_SHOWN, "warnings", "error"], name="edges", decimals=_DECIMALS)
    blocks: list[BlockGroup] = [Section([edges])]
    if len(aligned):
        blocks.append(BlockGroup(partial(_diagram, aligned), HTML))
    lead = " ".join(f"Edges: {text}." for text in aligned.edges_from.unique())
    return View("Computed band edges", blocks, lead=lead, warnings=failed_rows(table))
