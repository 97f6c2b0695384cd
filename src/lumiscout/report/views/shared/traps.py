"""The table of co-dopants as traps."""

from functools import partial

import pandas as pd

from lumiscout.prediction.levels import Levels
from lumiscout.report.blocks.block import EVERYWHERE, HTML
from lumiscout.report.blocks.tables import ResultTable
from lumiscout.report.blocks.view import Folding, Section
from lumiscout.report.words.traps import CAVEAT, codopants, traps_of

_SHOWN = ("ion", "carrier", "trap_depth_ev", "glow_peak_k", "release", "other_carrier", "other_depth_ev")
_HEADINGS = {
    "named": ("In the notation", ""),
    "carrier": ("Traps", ""),
    "release": ("At this depth", ""),
    "other_carrier": ("Also traps", ""),
    "other_depth_ev": ("At a depth of", "eV"),
}


def _readable(traps: pd.DataFrame) -> pd.DataFrame:
    """Glow peaks are rough, so they are rounded to 10 K."""
    glow_peaks = [name for name in traps if str(name).startswith("glow_peak_k")]
    rounded = traps.round(dict.fromkeys(glow_peaks, -1))
    return rounded.assign(named=traps.named.map({True: "yes", False: ""}))


def _table(result: Levels, place: int | None) -> list[ResultTable]:
    traps = result.traps if place is None else traps_of(result, place)
    naming = ["host"] if place is None and len(result.hosts) > 1 else []
    table = ResultTable(
        traps,
        [*naming, *_SHOWN, "named", "error"],
        name="traps",
        headings=_HEADINGS,
        prepare=_readable,
        main_ranges=["trap_depth_ev", "glow_peak_k"],
        minor_columns=["other_depth_ev", "other_carrier"],
    )
    return [table]


def trap_section(result: Levels, place: int | None = None) -> Section:
    """The traps of the host in that row of `result.hosts`, or of all hosts.

    On a page it starts closed, unless traps were asked for or a co-dopant is named.
    """
    is_wanted = result.lists_traps or bool(codopants(result, place or 0))
    return Section(
        partial(_table, result, place),
        EVERYWHERE if result.lists_traps else HTML,
        title="Co-dopants as traps",
        lead=CAVEAT,
        fold=Folding.OPEN if is_wanted else Folding.CLOSED,
        name="traps",
        is_slow=True,
    )
