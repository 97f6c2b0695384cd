"""The table of traps."""

from dataclasses import dataclass

from lumiscout.prediction.levels import Levels
from lumiscout.report.html.document import Section
from lumiscout.report.html.grid import Grid
from lumiscout.report.words.traps import CAVEAT, codopants, traps_of

TITLE = "Co-dopants as traps"
_SHOWN = ("ion", "carrier", "trap_depth_ev", "glow_peak_k", "release", "other_carrier", "other_depth_ev")
_HEADINGS = {
    "named": ("In the notation", ""),
    "carrier": ("Traps", ""),
    "release": ("At this depth", ""),
    "other_carrier": ("Also traps", ""),
    "other_depth_ev": ("At a depth of", "eV"),
}


def trap_section(result: Levels, place: int | None = None) -> Section:
    """Of one host or of all. It starts closed unless traps were asked for, or a co-dopant is named."""
    traps = result.traps if place is None else traps_of(result, place)
    naming = ["host"] if place is None and len(result.hosts) > 1 else []
    shown = traps.assign(named=traps.named.map({True: "yes", False: ""}))
    shown = shown.round({name: -1 for name in shown if str(name).startswith("glow_peak_k")})
    grid = Grid(shown, [*naming, *_SHOWN, "named", "error"], "traps", _HEADINGS, traps)
    return Section(TITLE, CAVEAT, grid=grid, folded=not _is_wanted(result, place or 0))


def _is_wanted(result: Levels, place: int) -> bool:
    return result.lists_traps or bool(codopants(result, place))


@dataclass(frozen=True, eq=False)
class Traps:
    """One host's section, which is made only if it is shown: a page leaves it out until it is opened."""

    result: Levels
    place: int
    title: str = TITLE

    @property
    def is_wanted(self) -> bool:
        return _is_wanted(self.result, self.place)

    def section(self) -> Section:
        return trap_section(self.result, self.place)
