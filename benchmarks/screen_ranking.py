"""Does `screen` keep the real phosphors, and does its ranking find them? Needs the public data.

First, each phosphor on record is screened with the wish that describes it. Then the Eu2+ models are refitted
without each of ten folds of chemical families, and that fold's hosts go through `screen` with no
evidence. Their scores make one ranking for each colour. Name `own_wishes`, `edges` or `enrichment` to run
only that part.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd

import lumiscout
from lumiscout.activators.activator import Activator
from lumiscout.activators.europium import EUROPIUM, VALENCE
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.datasets.on_record import on_record
from lumiscout.learning.validation import families_of, group_folds
from lumiscout.physics.chemical_shift import HC_EV_NM
from lumiscout.physics.colour import Band
from lumiscout.physics.estimate import Estimate
from lumiscout.physics.excitation import excitation_edge
from lumiscout.prediction.shipped import bulk_model
from lumiscout.training.examples import Examples, gather, learned_together, public_tables
from lumiscout.training.method import fit_lumiscout

COLOURS = ("violet", "blue", "cyan", "green", "yellow", "orange", "red")
TOP = 20
SEEDS = (0, 1, 2)
NARROW_EV = 0.15
CHIPS = np.array([254, 280, 310, 340, 365, 385, 405, 430, 450, 465, 520, 620])
LIMITS = {
    "fwhm_nm": ("max_fwhm", [30, 60, 100, 200, 500]),
    "t50_k": ("min_t50", [300, 400, 500]),
    "light_yield_ph_mev": ("min_yield", [5_000, 20_000, 50_000]),
    "decay_ns": ("max_decay", [50, 100, 2_000]),
}
"""Round limits, of which a phosphor's wish has the strictest that it meets."""


def recorded(activator: Activator) -> pd.DataFrame:
    """The hosts that have a peak on record, with the values that are on record."""
    rows = on_record()
    hosts = rows[rows.quantity == activator.emission.name].drop_duplicates("key").host.tolist()
    table = lumiscout.predict(hosts)
    kinds = ("emission_nm", "excitation_nm", "excitation_edge_nm", *LIMITS)
    own = rows[rows.activator == activator.name]
    values = {"host": hosts}
    for kind in kinds:
        name = activator.column(kind)
        medians = own[own.kind == kind].groupby("key").value.median()
        keys = rows.drop_duplicates("host").set_index("host").key[hosts]
        known = table[name].where(table[f"{name}_from"] != "model") if name in table else keys.map(medians)
        values[kind] = known.to_numpy()
    return pd.DataFrame(values).dropna(subset="emission_nm")


def wish_of(phosphor: pd.Series) -> tuple:
    """The colour of its peak, the usual LED nearest to its excitation peak, and round limits."""
    wish = {"colour": Band(phosphor.emission_nm, NARROW_EV).colour()}
    if pd.notna(phosphor.excitation_nm):
        wish["chip_nm"] = int(CHIPS[np.abs(CHIPS - phosphor.excitation_nm).argmin()])
    for kind, (option, limits) in LIMITS.items():
        if option.startswith("max"):
            wish[option] = min((limit for limit in limits if phosphor[kind] <= limit), default=None)
        else:
            wish[option] = max((limit for limit in limits if phosphor[kind] >= limit), default=None)
    return tuple(wish.items())


def own_wishes() -> None:
    print("| activator | phosphors | pass their own wish | the others fail |\n|---|---|---|---|")
    for activator in ACTIVATORS.values():
        phosphors = recorded(activator)
        causes = Counter()
        for wish, own in phosphors.groupby(phosphors.apply(wish_of, axis=1), sort=False):
            result = lumiscout.screen(own.host.tolist(), activator=activator.name, top=1, **dict(wish))
            for label, removed in zip(result.funnel.criterion, result.funnel.removed, strict=True):
                causes["the chip" if label.endswith("chip") else label] += removed
        why = ", ".join(f"{label} ({count})" for label, count in causes.most_common() if count)
        print(f"| {activator.name} | {len(phosphors)} | {1 - causes.total() / len(phosphors):.1%} | {why} |")


def edges() -> None:
    known = recorded(EUROPIUM)
    peak = known.emission_nm.to_numpy()
    width = EUROPIUM.band(peak, lumiscout.predict(known.host.tolist()).eu2_fwhm_nm).width_ev
    edge = excitation_edge(Estimate.known(peak, peak, peak, np.zeros(len(peak), int)), width).value
    error = (HC_EV_NM / edge - HC_EV_NM / known.excitation_edge_nm).dropna().abs()
    inside = (known.excitation_nm <= edge)[known.excitation_nm.notna()]
    print(f"\nThe Eu2+ excitation edge: MAE {error.mean():.2f} eV on {len(error)} hosts; ", end="")
    print(f"{inside.sum()} of {len(inside)} recorded excitation peaks lie before it.\n")


def screened(training: list[Examples], hosts: pd.DataFrame) -> pd.DataFrame:
    """The hosts of one fold that pass each colour's wish, with their scores."""
    unseen = [own.take(np.flatnonzero(~np.isin(families_of(own.systems), hosts.kin))) for own in training]
    options = {"model": list(map(fit_lumiscout, unseen)), "evidence": "none", "keep_similar": True}
    results = [lumiscout.screen(input=hosts, colour=name, top=len(hosts), **options) for name in COLOURS]
    columns = ["host", "cited", "truth", "score", "p_peak"]
    return pd.concat([result.shortlist[columns].assign(wish=result.wish.colour) for result in results])


def _richness(passed: pd.DataFrame, pool: pd.DataFrame, colour: str) -> str:
    """Table cells: the colour's share of the pool and of the top places. An empty place is a miss."""
    ranked = passed[(passed.wish == colour) & passed.host.isin(pool.host)]
    share = (pool.truth == colour).mean()
    hits = ranked.groupby("seed").head(TOP).right.sum() / (TOP * len(SEEDS))
    return f"{share:.0%} | {hits:.0%} | {hits / share:.1f}"


def enrichment() -> None:
    peak = EUROPIUM.emission.name
    training = [
        gather(public_tables(*learned_together(name)), bulk_model().network) for name in (peak, VALENCE.name)
    ]
    known = training[0].only(peak)
    truth = EUROPIUM.band(known.values[:, 0]).colour()
    kin = families_of(known.systems)
    pool = pd.DataFrame({"host": known.hosts, "kin": kin, "truth": truth, "cited": known.scored[:, 0]})
    passed = pd.concat(
        screened(training, pool.iloc[held_out]).assign(seed=seed)
        for seed in SEEDS
        for _, held_out in group_folds(kin, seed=seed)
    )
    passed = passed.assign(right=passed.truth == passed.wish).sort_values("score", ascending=False)

    print(f"{pool.cited.sum()} cited Eu2+ phosphors, and {len(pool)} with the model-labelled ones.\n")
    print("| wish | cited: pool | top 20 | richer by | all: pool | top 20 | richer by |")
    print("|---|---|---|---|---|---|---|")
    for colour in COLOURS:
        cells = (_richness(passed, own, colour) for own in (pool[pool.cited], pool))
        print("|", " | ".join([colour, *cells]), "|")
    cited = passed[passed.cited]
    print("\n| stated chance of the colour | mean stated | truly that colour |\n|---|---|---|")
    for span, rows in cited.groupby(pd.cut(cited.p_peak, [0, 0.3, 0.5, 1]), observed=True):
        print(f"| {span.left:.0%} to {span.right:.0%} | {rows.p_peak.mean():.0%} | {rows.right.mean():.0%} |")


if __name__ == "__main__":
    for part in (own_wishes, edges, enrichment):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
