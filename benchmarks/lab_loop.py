"""The lab's loop, replayed with the cited Eu2+ peaks as the hidden truth. Needs `lumiscout data fetch`.

    python benchmarks/lab_loop.py [suggest] [correction] [content] [--design]

Each seed deals the chemical families into two halves. The starting model is fitted on one half, so no value
of the other's families is in it, cited or model-labelled. A lab can make the other half's cited hosts.
`--design` keeps those to the four fifths of the systems on which design choices were made, with other seeds.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lumiscout.activators.europium import EUROPIUM
from lumiscout.datasets.ipop import load_ipop_spectra
from lumiscout.inputs.conditions import CONTENT, UNSTATED, coordinates
from lumiscout.learning.correction import Correction
from lumiscout.learning.likeness import correlation
from lumiscout.learning.validation import families_of, group_folds, in_last_fifth, votes_of
from lumiscout.physics.estimate import Estimate, Origin
from lumiscout.physics.uncertain import Z90
from lumiscout.planning.next_batch.choosing import choose_batch
from lumiscout.planning.next_batch.contenders import contenders_of
from lumiscout.prediction.features import Features
from lumiscout.prediction.lab.model import LabModel
from lumiscout.prediction.lab.notebook import Notebook
from lumiscout.prediction.model import Model
from lumiscout.prediction.shipped import bulk_model, shipped_model
from lumiscout.training.correcting import corrected, features_for
from lumiscout.training.examples import Examples, gather, learned_together, public_tables
from lumiscout.training.method import fit_lumiscout

PEAK = EUROPIUM.emission.name
HITS = 5
BATCH = 6
HALF_WINDOW_NM = 15
WISHES_NM = range(420, 661, 10)
SEEDS = range(10, 16)
DESIGN_SEEDS = range(5)
OFFSET_NM = 20
NEAREST = 5
DRAWS = 5


@dataclass(frozen=True)
class Half:
    seed: int
    start: Model
    pool: Examples
    peaks: np.ndarray

    def learned(self, rows: list[int] | np.ndarray, peaks: np.ndarray | None = None) -> LabModel:
        values = (self.peaks if peaks is None else peaks)[rows]
        return corrected(
            self.start, PEAK, notebook(self.pool.hosts[rows], self.pool.features.take(rows), values)
        )


def notebook(hosts: np.ndarray, features: Features, values: np.ndarray, **conditions: np.ndarray) -> Notebook:
    columns = {"host": hosts, "key": features.ions.compositions.keys(), "value": values}
    samples = pd.DataFrame(columns).assign(low=values, high=values, polymorph="", finding="", own=True)
    return Notebook(EUROPIUM.name, samples.assign(**UNSTATED | conditions))


def halves(design: bool) -> Iterator[Half]:
    examples = gather(public_tables(*learned_together(PEAK)), bulk_model().network)
    index = [target.name for target in examples.targets].index(PEAK)
    is_open = examples.scored[:, index] & ~(design & in_last_fifth(examples.systems))
    for seed in DESIGN_SEEDS if design else SEEDS:
        for known, hidden in group_folds(families_of(examples.systems), 2, seed):
            pool = examples.take(hidden[is_open[hidden]])
            yield Half(seed, fit_lumiscout(examples.take(known)), pool, pool.values[:, index])


def replay(half: Half, window: tuple[float, float], is_hit: np.ndarray, greedy: bool) -> list[int]:
    """The order in which samples are made: by `suggest`, or if `greedy` by their chances alone."""
    made: list[int] = []
    while is_hit[made].sum() < HITS:
        model = half.learned(np.array(made, int))
        left = np.setdiff1d(np.arange(len(is_hit)), made)
        features = half.pool.features.take(left)
        peak = model.at(features)
        chance = peak.within(*window)[1]
        if greedy:
            made += left[np.argsort(-chance)[:BATCH]].tolist()
        else:
            contenders = contenders_of(model, features, peak.origin == Origin.MODEL, chance)
            made += left[choose_batch(contenders, BATCH)].tolist()
    return made


def from_all_others(half: Half) -> Estimate:
    """Each host's peak with all the others measured for free: more than any plan can learn."""
    model = half.learned(np.arange(len(half.pool)))
    peaks = []
    whole = model.correction
    scale = model.target.scale
    for row, centre in enumerate(model.start(half.pool.features)[1]):
        rest = np.delete(np.arange(len(half.pool)), row)
        others = Correction(whole.samples[rest], whole.errors[rest], whole.doubt[rest], whole.sizes)
        error, spread = others.predict(whole.samples[row : row + 1])
        peaks.append(scale.undo(centre + model.unit * (error + Z90 * spread * np.array([0, 1, -1]))))
    return Estimate.known(*np.transpose(peaks), np.zeros(len(peaks), int))


def replays(half: Half) -> Iterator[dict[str, float]]:
    first = half.start.predict(half.pool.features)[PEAK]
    all_but_itself = from_all_others(half)
    for wish in WISHES_NM:
        window = (wish - HALF_WINDOW_NM, wish + HALF_WINDOW_NM)
        is_hit = abs(half.peaks - wish) <= HALF_WINDOW_NM
        if is_hit.sum() < HITS:
            continue
        orders = {
            "one fixed ranking": np.argsort(-first.within(*window)[1]),
            "ranked anew after each batch": replay(half, window, is_hit, greedy=True),
            "knowing every other host": np.argsort(-all_but_itself.within(*window)[1]),
            "suggest": replay(half, window, is_hit, greedy=False),
        }
        needed = {name: np.flatnonzero(is_hit[order])[HITS - 1] + 1 for name, order in orders.items()}
        by_chance = HITS * (len(is_hit) + 1) / (is_hit.sum() + 1)  # the mean over all orders
        yield {"seed": half.seed, "wish": wish, "random order": by_chance, **needed}


def benchmark_suggest(design: bool) -> None:
    runs = pd.DataFrame([run for half in halves(design) for run in replays(half)])
    by_seed = runs.drop(columns="wish").groupby("seed").mean()
    print(f"\nSamples needed for {HITS} hits: {len(runs)} replays, {runs.wish.nunique()} wishes")
    for name, needed in by_seed.items():
        share = runs.suggest.mean() / runs[name].mean()
        shares = by_seed.suggest / needed
        print(
            f"  {name:<30} mean {runs[name].mean():5.1f} ± {needed.sem():.1f}, "
            f"median {runs[name].median():4.0f}; suggest needs {share:.1%} ± {shares.sem():.1%} of that"
        )
    fewer = (runs.suggest < runs["one fixed ranking"]).mean()
    more = (runs.suggest > runs["one fixed ranking"]).mean()
    print(f"  Against the fixed ranking: fewer in {fewer:.0%} of the replays, and more in {more:.0%}.")


def corrections(half: Half, rows: int, offset: float, alike: bool) -> Iterator[pd.DataFrame]:
    """A lab with so many hosts, at random or alike, and its errors on its next ones in other systems."""
    peaks = half.peaks + offset
    random = np.random.default_rng(half.seed)
    pool = half.pool
    before = half.start.predict(pool.features)[PEAK]
    places = half.learned(np.arange(0)).places(pool.features)
    for _ in range(DRAWS):
        order = random.permutation(len(pool))
        if alike:
            order = random.permutation(
                np.argsort(-correlation(places[order[:1]], places)[0])[: rows + NEAREST]
            )
        made = order[:rows]
        rest = order[rows:]
        rest = rest[~np.isin(pool.systems[rest], pool.systems[made])]
        after = half.learned(made, peaks).at(pool.features.take(rest))
        errors = {"before": abs(before.value - peaks)[rest], "after": abs(after.value - peaks[rest])}
        held = (after.low <= peaks[rest]) & (peaks[rest] <= after.high)
        yield pd.DataFrame({"system": pool.systems[rest], **errors, "covered": 100.0 * held})


def benchmark_correction(design: bool) -> None:
    every = list(halves(design))
    print("\nMAE in nm on a lab's next hosts, with one vote per system; in brackets, on the last fifth")
    for rows in (5, 20):
        for label, offset, alike in (
            ("unrelated", 0, False),
            (f"+{OFFSET_NM} nm", OFFSET_NM, False),
            ("alike", 0, True),
        ):
            found = pd.concat(frame for half in every for frame in corrections(half, rows, offset, alike))
            means = found.groupby("system").mean()
            fifth = means[in_last_fifth(means.index)].mean()
            gain = means.before - means.after
            print(
                f"  {rows:>2} rows, {label:<10} before {means.before.mean():.1f} ({fifth.before:.1f}),"
                f" after {means.after.mean():.1f} ({fifth.after:.1f}),"
                f" gain {gain.mean():.1f} ± {gain.sem():.1f}; the intervals hold {means.covered.mean():.0f}%"
            )


def benchmark_content(design: bool) -> None:
    """Each member of IPOP's concentration series from the others, with the shipped model as the start."""
    rows = load_ipop_spectra().frame.query("activator == @EUROPIUM.name and amount > 0 and emission_nm > 0")
    found = []
    for name, series in rows.drop_duplicates(["key", "citation", "amount"]).groupby(["key", "citation"]):
        hosts = series.host.to_numpy(object)
        peaks = series.emission_nm.to_numpy()
        content = 100 * series.amount.to_numpy()
        start = shipped_model(EUROPIUM.emission.model)
        features = features_for(start, series.host)
        for row in range(len(series)) if len(series) > 2 else ():
            rest = np.delete(np.arange(len(series)), row)
            own = notebook(hosts[rest], features.take(rest), peaks[rest], **{CONTENT: content[rest]})
            steps = np.nan_to_num(own.steps(coordinates(pd.DataFrame([UNSTATED | {CONTENT: content[row]}]))))
            learned = corrected(start, PEAK, own).at(features.take(np.array([row])), steps).value[0]
            errors = abs(np.array([np.median(peaks[rest]), learned]) - peaks[row])
            found.append((str(name), np.ptp(peaks) > 0, *errors))
    print("\nMAE in nm on a left-out member of a concentration series, with one vote per series")
    for moves, own in pd.DataFrame(found, columns=["series", "moves", "median", "learned"]).groupby("moves"):
        median, learned = np.average(own[["median", "learned"]], axis=0, weights=votes_of(own.series))
        what = "whose peak moves" if moves else "with one peak listed"
        print(f"  {own.series.nunique()} series {what}: by the median {median:.1f}, learned {learned:.1f}")


if __name__ == "__main__":
    parts = {"correction": benchmark_correction, "content": benchmark_content, "suggest": benchmark_suggest}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=", ".join(parts))
    parser.add_argument("--design", action="store_true")
    arguments = parser.parse_args()
    for part in arguments.parts or parts:
        parts[part](arguments.design)
