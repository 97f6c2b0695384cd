"""The marks on a level diagram for the ions that its notation names."""

from dataclasses import replace

from lumiscout.physics.chemical_shift import IONS
from lumiscout.physics.traps import ELECTRON, HOLE, NO_TRAP, Trap
from lumiscout.prediction.levels import Levels
from lumiscout.report.figures.sketch import Mark, SketchLabel, SketchLine
from lumiscout.report.words.as_asked import Row
from lumiscout.report.words.traps import codopants
from lumiscout.report.words.typesetting import typeset

_CARRIERS = {ELECTRON: "e⁻", HOLE: "h⁺"}
_OFFSET = 9


def _ringed(ion: str, level: float, text: str, is_above: bool) -> list[Mark]:
    """A ring on the ion's level, with the text below it or above it."""
    x = IONS[ion][0]
    label = SketchLabel(
        x, level, text, size=8, across="center", up="top", offset=(0, -_OFFSET), is_backed=True
    )
    return [
        SketchLine([x], [level], width=0, marker="o", size=11, fill="none"),
        replace(label, up="bottom", offset=(0, _OFFSET)) if is_above else label,
    ]


def named_marks(result: Levels, place: int, host: Row, ions: Row) -> list[Mark]:
    """Ring the ground state of each named ion, and draw an arrow from each trap to the band that empties it.

    `host` is the row `place` of `result.hosts`. `ions` has an array for each column of its rows of levels.
    """
    levels = dict(zip(ions["ion"], ions["level_4f_ev"], strict=True))
    labels = {ion: typeset(ion) for ion in ions["ion"][ions["named"].astype(bool)]}
    marks: list[Mark] = []
    arrows_down = set()
    for row in codopants(result, place):
        if row["release"] == NO_TRAP:
            continue
        trap = Trap(row["ion"], row["carrier"])
        x = IONS[trap.level][0]
        edge = host["cbm_ev" if trap.carrier == ELECTRON else "vbm_ev"]
        marks.append(SketchLine([x, x], [levels[trap.level], edge], width=1.1))
        marks.append(SketchLine([x], [edge], width=0, marker="^" if trap.carrier == ELECTRON else "v"))
        labels[trap.level] = f"{typeset(trap.ion)} + {_CARRIERS[trap.carrier]}\n{row['trap_depth_ev']:.2f} eV"
        if trap.carrier == HOLE:
            arrows_down.add(trap.level)
    for ion, text in labels.items():
        marks += _ringed(ion, levels[ion], text, ion in arrows_down)
    return marks
