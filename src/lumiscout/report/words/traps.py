"""Traps in words, for the terminal and the page alike."""

import numpy as np
import pandas as pd

from lumiscout.activators.registry import ACTIVATORS
from lumiscout.physics.traps import ELECTRON, HEATING_K_S, NO_TRAP, TRAPS
from lumiscout.prediction.levels import Levels
from lumiscout.report.words.as_asked import Row
from lumiscout.report.words.statement import Statement

CAVEAT = (
    "A depth shares the error of its band edge, so the order of the ions and the steps between them are much "
    f"firmer than any one value. Glow peaks are rough: first order, at {HEATING_K_S:g} K/s, with an assumed "
    "frequency factor. The ions' offsets are recalled and not checked against print, and defects that a "
    "co-dopant brings are not modelled."
)


def traps_of(result: Levels, place: int) -> pd.DataFrame:
    """The rows of `result.traps` for one host that has no error."""
    rows_per_host = np.where(result.hosts.error == "", len(TRAPS), 1)
    start = int(rows_per_host[:place].sum())
    return result.traps.iloc[start : start + len(TRAPS)]


def codopants(result: Levels, place: int) -> list[Row]:
    """The traps among the ions that one host names, less the first modelled activator."""
    named = result.named(place)
    emitter = next((ion for ion in named if ion in ACTIVATORS), "")
    others = set(named) - {emitter}
    if not others:
        return []
    return [row for row in traps_of(result, place).to_dict("records") if row["ion"] in others]


def _statement(row: Row) -> Statement:
    depth = row["trap_depth_ev"]
    low = row["trap_depth_ev_low"]
    high = row["trap_depth_ev_high"]
    if row["release"] == NO_TRAP:
        band = "conduction" if row["carrier"] == ELECTRON else "valence"
        text = f"none for {row['carrier']}s: the level lies {-depth:.2f} eV inside the {band} band"
    else:
        peak = round(row["glow_peak_k"], -1)
        text = f"holds {row['carrier']}s {depth:.2f} eV deep; glow peak near {peak:.0f} K"
    if row["other_carrier"]:
        text += f"; it may hold {row['other_carrier']}s, {row['other_depth_ev']:.2f} eV deep"
    spread = f"depth {low:.2f} to {high:.2f} eV" if round(high - low, 2) else ""
    return Statement(f"{row['ion']} as a trap", text, "estimated", spread)


def codopant_statements(result: Levels, place: int) -> list[Statement]:
    return list(map(_statement, codopants(result, place)))
