"""Does `sweep` tell the inner members of a solid solution from its two ends? Needs the public data.

A series is three or more hosts whose compositions lie on one line. Those of `ipop` are each from one paper.
The `other` ones are put together from all other cited peaks, and so mix laboratories.

The models are refitted without every host between the ends, for any quantity and from any source. No record
is admitted, and the ends enter as the user's measurements. One vote goes to each series.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

import lumiscout
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.series import pattern_keys
from lumiscout.datasets.ipop import load_ipop_spectra
from lumiscout.datasets.measurements import load_measurements, per_host
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.prediction.model import Model
from lumiscout.prediction.shipped import bulk_model
from lumiscout.training.examples import Examples, gather, learned_together, public_tables
from lumiscout.training.method import fit_lumiscout

MOVES_NM = 10
ON_LINE = 1e-3


@dataclass(frozen=True, eq=False)
class Series:
    """`x` runs from 0 at the first host to 1 at the last."""

    activator: str
    hosts: list[str]
    x: np.ndarray
    peaks: np.ndarray

    @property
    def notation(self) -> str:
        ends = to_compositions([self.hosts[0], self.hosts[-1]])
        first = ends.as_dict(0)
        last = ends.as_dict(1)
        scale = sum(first.values()) / sum(last.values())
        amounts = {name: (first.get(name, 0), scale * last.get(name, 0)) for name in first | last}
        return (
            "".join(f"{name}({a:.6f}(1-x)+{b:.6f}x)" for name, (a, b) in amounts.items())
            + f":{self.activator}"
        )


def along(fractions: np.ndarray, first: np.ndarray, last: np.ndarray) -> np.ndarray:
    """Where each composition lies on the line through two, or NaN if it is off that line."""
    x = (fractions - first) @ (last - first) / np.square(last - first).sum()
    off = np.abs(fractions - first - x[:, None] * (last - first)).max(axis=1)
    return np.where(off < ON_LINE, x.round(6), np.nan)


def series_among(activator: str, peaks: pd.Series) -> Iterator[Series]:
    """Every longest run of three or more hosts on one line. `peaks` goes by host."""
    fractions = to_compositions(peaks.index).dense()
    for first, last in combinations(fractions, 2):
        if np.abs(last - first).max() < ON_LINE:
            continue
        x = along(fractions, first, last)
        rows = np.argsort(x)[: np.isfinite(x).sum()]
        if len(rows) > 2 and x[rows[0]] == 0 and x[rows[-1]] == 1:
            yield Series(activator, peaks.index[rows].tolist(), x[rows], peaks.to_numpy()[rows])


def ipop_series() -> list[Series]:
    rows = load_ipop_spectra().frame.dropna(subset="emission_nm")
    found = []
    for (activator, _), paper in rows[rows.activator.isin(ACTIVATORS)].groupby(["activator", "citation"]):
        peaks = paper.groupby("key").agg({"host": "first", "emission_nm": "median"}).set_index("host")
        found += series_among(activator, peaks.emission_nm)
    return found


def other_series(ipop: list[Series]) -> list[Series]:
    """Of like ions only, since other lines pass through unrelated compounds."""
    measurements = load_measurements()
    found = []
    taken = to_compositions([host for series in ipop for host in series.hosts[1:-1]]).keys()
    for name, activator in ACTIVATORS.items():
        rows = per_host(measurements, activator.emission.name)
        rows = rows[~rows.key.isin(taken) & ~rows.note.str.startswith("uncertain")]
        for _, alike in rows.groupby(pattern_keys(to_compositions(rows.host))):
            found += series_among(name, alike.set_index("host").value)
    return found


def refitted(examples: Examples, every: list[Series], with_ends: bool) -> Model:
    """Without the hosts between the ends of any series, or else without all their chemical systems."""
    fractions = examples.features.ions.compositions.dense()
    left_out = np.zeros(len(examples), bool)
    for series in every:
        members = to_compositions(series.hosts)
        x = along(fractions, *members.dense()[[0, -1]])
        left_out |= (x > 0) & (x < 1) if with_ends else np.isin(examples.systems, members.systems())
    return fit_lumiscout(examples.take(np.flatnonzero(~left_out)))


def swept(series: Series, model: Model, known: list[int]) -> pd.DataFrame:
    """The peak and its interval at every member, with these as the only measurements."""
    name = ACTIVATORS[series.activator].emission.name
    measured = pd.DataFrame({"x": series.x[known], name: series.peaks[known]}) if known else None
    table = lumiscout.sweep(
        series.notation, x=series.x, measured=measured, model=model, evidence="none"
    ).table
    assert table[f"{name}_from"].ne("model").sum() == len(known)
    return table[[name, f"{name}_low", f"{name}_high"]].set_axis(["peak", "low", "high"], axis=1)


def straight(series: Series, known: list[int]) -> np.ndarray:
    """Lines in energy from each known member to the next."""
    return HC_EV_NM / np.interp(series.x, series.x[known], HC_EV_NM / series.peaks[known])


def scores(series: Series, model: Model, blind: Model) -> dict[str, object]:
    truth = series.peaks
    ends = [0, len(series.x) - 1]
    inner = slice(1, -1)
    result = swept(series, model, ends)
    move = truth[-1] - truth[0]
    peaks = result.peak.to_numpy()
    unseen = swept(series, blind, []).peak.to_numpy()
    one_out = []
    for row in range(1, len(truth) - 1):
        known = [other for other in range(len(truth)) if other != row]
        one_out.append([swept(series, model, known).peak[row], straight(series, known)[row]] - truth[row])
    return {
        "series": f"{series.hosts[0]} to {series.hosts[-1]}:{series.activator}",
        "inner": len(truth) - 2,
        "move": move,
        "sweep": np.abs(peaks - truth)[inner].mean(),
        "line": np.abs(straight(series, ends) - truth)[inner].mean(),
        "covered": ((result.low <= truth) & (truth <= result.high))[inner].mean(),
        "half_interval": (result.high - result.low)[inner].mean() / 2,
        "every_step_right": bool((np.diff(peaks) * move > 0).all()),
        "right_unseen": (unseen[-1] - unseen[0]) * move > 0,
        "sweep_one_out": np.abs(one_out).mean(axis=0)[0],
        "line_one_out": np.abs(one_out).mean(axis=0)[1],
    }


def report(name: str, table: pd.DataFrame) -> None:
    moving = table[table.move.abs() > MOVES_NM]
    gain = table.sweep - table.line
    print(f"\n{name}: {len(table)} series, {table.inner.sum()} inner members")
    print(table.round(2).to_string(index=False))
    print(f"MAE in nm: sweep {table.sweep.mean():.2f}, straight line {table.line.mean():.2f}", end="")
    print(f" (difference {gain.mean():+.2f} ± {gain.sem():.2f})")
    print(f"Inside the 90% interval: {table.covered.mean():.0%}, at ±{table.half_interval.mean():.0f} nm")
    print(f"Of {len(moving)} that move over {MOVES_NM} nm, the direction is right", end="")
    print(f" at every step for {moving.every_step_right.sum()}", end="")
    print(f", and with no member's system in training for {moving.right_unseen.sum()}")
    longer = table[table.inner > 1]
    print(
        f"With all other members known, in {len(longer)} series: sweep {longer.sweep_one_out.mean():.2f}",
        end="",
    )
    print(f", straight lines {longer.line_one_out.mean():.2f}")


def main() -> None:
    sets = {"ipop": ipop_series()}
    sets["other"] = other_series(sets["ipop"])
    rows: dict[str, list[dict[str, object]]] = {name: [] for name in sets}
    for ion, activator in ACTIVATORS.items():
        examples = gather(public_tables(*learned_together(activator.emission.name)), bulk_model().network)
        for name, every in sets.items():
            if own := [series for series in every if series.activator == ion]:
                models = [refitted(examples, own, with_ends) for with_ends in (True, False)]
                rows[name] += [scores(series, *models) for series in own]
    for name, own in rows.items():
        report(name, pd.DataFrame(own))


if __name__ == "__main__":
    main()
