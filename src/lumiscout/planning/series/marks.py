"""The members of a series that are on record or that the user measured, and where they lie."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from lumiscout.activators.activator import Activator
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.compositions import Compositions
from lumiscout.datasets.atlas.evidence import Evidence
from lumiscout.datasets.atlas.table import GIVEN, STRUCTURE
from lumiscout.datasets.on_record import on_record
from lumiscout.physics.estimate import ORIGIN_NAMES
from lumiscout.planning.series.members import Members
from lumiscout.planning.series.notation import Series

MARK_COLUMNS = ["host", "quantity", "value", "low", "high", "finding", "evidence", "citation"]
SAME_SHARE = 1e-3
"""A member's atomic fractions are the series' within this, which allows for 0.33 in place of 1/3."""
_ITERATIONS = 5
_PROBE = 1e-2
_DECIMALS = 4
Places = dict[int, np.ndarray]
"""The point of each host on record that belongs to a series, by its key."""


def _fractions(series: Series, points: np.ndarray) -> np.ndarray:
    return series.hosts(points).compositions.dense()


def _closer(series: Series, points: np.ndarray, here: np.ndarray, wanted: np.ndarray) -> np.ndarray:
    """One Gauss–Newton step of each point, from the atomic fractions `here` toward the wanted ones."""
    low, high = series.limits
    slopes = []
    for axis, probe in enumerate(np.diag(_PROBE * (high - low))):
        step = np.where(points[:, [axis]] - probe[axis] >= low[axis], -1, 1)  # down is never past an amount
        there = _fractions(series, points + step * probe)
        slopes.append(there.any(axis=1, keepdims=True) * (there - here) / (step * probe[axis]))
    moves = np.linalg.pinv(np.stack(slopes, axis=2), rcond=1e-4) @ (wanted - here)[:, :, None]
    return np.clip(points + moves[:, :, 0], low, high).round(_DECIMALS)


def locate(members: Members, compositions: Compositions) -> np.ndarray:
    """The point of each composition, shape (compositions, axes), with NaN for those outside the series."""
    series = members.series
    nodes = members.hosts.compositions.dense()
    result = np.full((len(compositions), len(series.axes)), np.nan)
    foreign = ~nodes.any(axis=0) & (np.arange(nodes.shape[1]) > 0)
    rows = np.flatnonzero(~compositions.contains(foreign))
    if not len(rows):
        return result
    wanted = compositions[rows].dense()
    present = nodes[:, ~foreign]
    points = members.points[[np.square(present - own).sum(axis=1).argmin() for own in wanted[:, ~foreign]]]
    best = np.full(len(rows), SAME_SHARE)
    for _ in range(_ITERATIONS):
        here = _fractions(series, points)
        off = np.abs(here - wanted).max(axis=1)
        result[rows[off < best]] = points[off < best]
        best = np.minimum(off, best)
        points = _closer(series, points, here, wanted)
    return result


def known_members(members: Members, evidence: Evidence) -> Places:
    if not len(evidence.keys):
        return {}
    neighbourhood, keys = evidence.neighbourhood
    points = locate(members, neighbourhood.known.compositions)
    return {int(keys[row]): points[row] for row in np.flatnonzero(~np.isnan(points[:, 0]))}


def _known(members: Members, activator: Activator, places: Places, evidence: Evidence) -> Iterator[tuple]:
    for key, point in places.items():
        values = evidence.entry(key, members.polymorph).values
        host = members.series.hosts(point[None]).formulas[0]
        for quantity in activator.quantities:
            if quantity.name in values and not quantity.derive:
                (value, low, high, citation, _), origin = values[quantity.name]
                yield *point, host, quantity.kind, value, low, high, "", ORIGIN_NAMES[origin], citation


def _own(members: Members, rows: pd.DataFrame) -> Iterator[tuple]:
    if rows.empty:
        return
    codes, hosts = pd.factorize(rows.host)
    for point, row in zip(locate(members, to_compositions(hosts))[codes], rows.itertuples(), strict=True):
        yield *point, row.host, row.kind, row.value, row.low, row.high, row.finding, GIVEN, row.citation


def marks_of(
    members: Members, activator: Activator, places: Places, evidence: Evidence, own: pd.DataFrame
) -> tuple[pd.DataFrame, int]:
    """Each known member's one value of each quantity, and every value of the user's `own` rows.

    It also tells how many of the user's hosts are no members.
    """
    axes = members.series.axes
    values = [*_known(members, activator, places, evidence), *_own(members, own)]
    marks = pd.DataFrame(values, columns=[*axes, *MARK_COLUMNS])
    marks = marks.astype(dict.fromkeys([*axes, "value", "low", "high"], float))
    outside = marks[axes[0]].isna()
    return marks[~outside].sort_values(axes, kind="stable", ignore_index=True), marks.host[outside].nunique()


def structure_warning(places: Places) -> str:
    """Members of different structure types mean a gap or a step somewhere, which no formula shows."""
    rows = on_record()
    rows = rows[np.isin(rows.key.to_numpy(np.uint64), np.array(list(places), np.uint64))]
    types = rows[(rows.kind == STRUCTURE) & (rows.phase == "")].drop_duplicates("finding")
    if len(types) < 2:
        return ""
    listed = "; ".join(f"{row.host}: {row.finding} type, {row.evidence}" for row in types.itertuples())
    return f"members differ in structure ({listed}), so there may be a gap or a step that the curves lack"
