"""The marks on a level diagram for the ions that its notation names."""

from dataclasses import replace

from lumiscout.physics.chemical_shift import IONS
from lumiscout.physics.traps import ELECTRON, HOLE, NO_TRAP, Trap
from lumiscout.prediction.levels import Levels
from lumiscout.report.figures.sketch import Label, Line, Mark
from lumiscout.report.words.as_asked import Row
from lumiscout.report.words.traps import codopants
from lumiscout.report.words.typesetting import typeset

_CARRIERS = {ELECTRON: "e⁻", HOLE: "h⁺"}
_OFFSET = 9


def _ringed(ion: str, level: float, text: str, is_above: bool) -> list[Mark]:
    x = IONS[ion][0]
    label = Label(x, level, text, size=8, across="center", up="top", offset=(0, -_OFFSET), is_backed=True)
    return [
        Line([x], [level], width=0, marker="o", size=11, fill="none"),
        replace(label, up="bottom", offset=(0, _OFFSET)) if is_above else label,
    ]


def named_marks(result: Levels, place: int, host: Row, ions: Row) -> list[Mark]:
    """A ring on each one's ground state, and an arrow from a co-dopant's trap to the band that empties it."""
    levels = dict(zip(ions["ion"], ions["level_4f_ev"], strict=True))
    labels = {ion: typeset(ion) for ion in ions["ion"][ions["named"].astype(bool)]}
    marks = list[Mark]()
    arrows_down = set()
    for row in codopants(result, place):
        if row["release"] == NO_TRAP:
            continue
        trap = Trap(row["ion"], row["carrier"])
        x = IONS[trap.level][0]
        edge = host["cbm_ev" if trap.carrier == ELECTRON else "vbm_ev"]
        marks.append(Line([x, x], [levels[trap.level], edge], width=1.1))
        marks.append(Line([x], [edge], width=0, marker="^" if trap.carrier == ELECTRON else "v"))
        labels[trap.level] = f"{typeset(trap.ion)} + {_CARRIERS[trap.carrier]}\n{row['trap_depth_ev']:.2f} eV"
        if trap.carrier == HOLE:
            arrows_down.add(trap.level)
    for ion, text in labels.items():
        marks += _ringed(ion, levels[ion], text, ion in arrows_down)
    return marks
