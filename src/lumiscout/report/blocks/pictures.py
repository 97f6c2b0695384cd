"""Blocks with figures. A figure is drawn only if it is shown, so a terminal never loads Matplotlib."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Any

from lumiscout.report.blocks.block import ViewBlock


@dataclass(eq=False)
class Picture:
    """A figure, and how to draw it."""

    name: str
    """The name of its download."""
    description: str
    """What a screen reader says in its place."""
    draw: Callable[[], Any]
    """It returns a Matplotlib figure, a `Sketch`, a `BandChart` or a `CieChart`."""
    svg: bytes | None = field(default=None, init=False, repr=False)
    """It is kept once drawn, as a job draws its view both for the page and for the report."""


@dataclass(frozen=True, eq=False)
class Pictures(ViewBlock):
    """Figures side by side."""

    pictures: Sequence[Picture]


@dataclass(frozen=True, eq=False)
class Diagram(ViewBlock):
    """A host's level diagram, with blocks beside it. The web page puts its form for measured values there."""

    picture: Picture
    blocks: Sequence[ViewBlock]


@dataclass(frozen=True)
class WaterfallStep:
    label: str
    end: float
    """The sum up to and including this step."""
    is_doubtful: bool = False


@dataclass(frozen=True, eq=False)
class Waterfall(ViewBlock):
    """A value as a baseline and steps from it. The last step is what the others leave unexplained."""

    baseline: float
    steps: Sequence[WaterfallStep]
    total_label: str
    unit: str
    picture: Picture
    """The same as a figure to download."""

    @property
    def shifts(self) -> list[int]:
        """The size of each step, rounded so that the printed steps add up to the printed total."""
        ends = [round(self.baseline)]
        ends += [round(step.end) for step in self.steps]
        return [after - before for before, after in pairwise(ends)]
