"""Level diagrams: of one host with the values that it rests on, and of several hosts side by side."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.activators.quantity import prefix_of
from lumiscout.activators.registry import ACTIVATORS, default_activators
from lumiscout.prediction.levels import Levels
from lumiscout.report.blocks.pictures import Picture
from lumiscout.report.blocks.view import Section, picture_section
from lumiscout.report.words.as_asked import unmodelled


def level_picture(levels: Levels, place: int = 0) -> Picture:
    """The bands and the lanthanide levels of the host in that row of `levels.hosts`."""

    def draw() -> Any:
        from lumiscout.report.level_diagram import level_sketch

        return level_sketch(levels, place)

    description = f"Band edges and lanthanide levels of {levels.hosts.host.iloc[place]} against vacuum"
    return Picture("levels", description, draw)


def tanabe_sugano_picture(hosts: pd.DataFrame, ion: Activator) -> Picture:
    """The diagram of a d³ ion, with the place of each of these rows of `Levels.hosts`."""

    def draw() -> Any:
        from lumiscout.report.figures.tanabe_sugano import tanabe_sugano_sketch

        return tanabe_sugano_sketch(hosts, ion)

    description = f"Tanabe–Sugano diagram of {ion.name}"
    if len(hosts) == 1:
        description += f" in {hosts.host.iloc[0]}"
    return Picture("levels", description, draw)


def stacked_pictures(hosts: pd.DataFrame, ions: Iterable[str]) -> list[Picture]:
    """A stacked diagram for each of the ions that has levels, or else one of the band edges alone."""
    from lumiscout.report.figures.stacked_diagram import USUAL_ION, stacked_diagram

    ions = list(ions)
    placed = [ion for ion in ions if ACTIVATORS[ion].column("level_5d_ev") in hosts]
    if not placed or unmodelled(hosts).ne("").all():
        draw = partial(stacked_diagram, hosts, ions[0] if ions else USUAL_ION)
        return [Picture("bands", f"Band edges of {len(hosts)} hosts", draw)]
    pictures = []
    for ion in placed:
        description = f"Band edges and {ion} levels of {len(hosts)} hosts"
        pictures.append(
            Picture(f"levels-{prefix_of(ion)}", description, partial(stacked_diagram, hosts, ion))
        )
    return pictures


def stacked_section(hosts: pd.DataFrame, ions: Iterable[str] | None = None) -> list[Section]:
    """The stacked diagrams of the first hosts that have levels. This loads Matplotlib."""
    from lumiscout.report.figures.stacked_diagram import PER_ROW

    valid = hosts[hosts.vbm_ev.notna()]
    shown = valid.head(PER_ROW)
    if shown.empty:
        return []
    pictures = stacked_pictures(shown, default_activators() if ions is None else ions)
    sentences = []
    if pictures[0].name != "bands":
        sentences.append("An activator can emit if its 5d level lies below the conduction band.")
    if len(valid) > len(shown):
        sentences.append(f"These are the first {len(shown)} of {len(valid):,} hosts.")
    return [picture_section(pictures, "Levels", " ".join(sentences))]
