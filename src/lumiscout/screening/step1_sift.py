"""Step 1: one batch of candidates through every criterion. This is spread over cores or a cluster."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.continuous.solutions import Neighbourhood
from lumiscout.chemistry.series import pattern_keys
from lumiscout.inputs.given import contradictions
from lumiscout.io.output import to_json
from lumiscout.learning.ties import for_ranking
from lumiscout.prediction.asked import unmodelled_rows
from lumiscout.prediction.assessment import Settings, assess
from lumiscout.prediction.table import BLOCK, host_errors
from lumiscout.screening.candidates.batch import Batch, Task
from lumiscout.screening.criteria.criterion import Outcome, Prospects, Trial
from lumiscout.screening.criteria.safeguards import EXTRAPOLATED, IN_DOMAIN
from lumiscout.screening.reported import Reported
from lumiscout.screening.step2_tally import Tally, best
from lumiscout.screening.structure_types import shape_keys, structure_types
from lumiscout.screening.wish import Wish

READABLE = "a readable row"
IONIC = "an ionic host"
UNTRIED = "not tried in your lab"
ALL_BUT_THE_SAME = 0.96
FAIR_CHANCE = 0.05
EXTRAPOLATION_WEIGHT = 0.3
_REMOVALS = {
    READABLE: "unreadable",
    IONIC: "no ionic host",
    UNTRIED: "already tried in your lab",
    IN_DOMAIN: "outside what the models know",
}


def removals(wish: Wish) -> dict[str, str]:
    """By the label of each step of the funnel, what the hosts that it removes are."""
    return _REMOVALS | {label: criterion.removes(wish) for label, criterion in wish.criteria.items()}


@dataclass(frozen=True, eq=False)
class Plan:
    wish: Wish
    settings: Settings
    reported: Reported
    top: int
    distinct: bool
    by_row: bool = False
    """Whether every row is accounted for, and not only counted."""
    tried: Neighbourhood | None = None
    """Hosts to leave out, with those that are all but the same."""
    near_misses: tuple[str, ...] = ()
    """The criteria that a host also passes if it misses them with a fair chance of meeting them."""


class Sieve:
    """The hosts of a batch that are still in for each activator, and why the others went."""

    def __init__(self, plan: Plan, hosts: np.ndarray, tally: Tally) -> None:
        self.hosts = hosts
        self.tally = tally
        self.by_row = plan.by_row
        self.alive = np.ones((len(plan.wish.activators), len(hosts)), dtype=bool)
        self.why = np.full(len(hosts), "", dtype=object)

    @property
    def left(self) -> np.ndarray:
        return np.flatnonzero(self.alive.any(axis=0))

    def apply(self, label: str, rows: np.ndarray, outcomes: dict[int, Outcome]) -> None:
        """`outcomes` are for these rows, by activator. A host goes when it is in for none."""
        before = self.alive[:, rows]
        for index, outcome in outcomes.items():
            self.alive[index, rows] &= outcome.passes
        gone = before.any(axis=0) & ~self.alive[:, rows].any(axis=0)
        self.tally.count(label, self.hosts[rows[gone]])
        for index, outcome in outcomes.items() if self.by_row else ():
            own = np.flatnonzero(gone & before[index])
            found = outcome.found(own)
            self.why[rows[own]] = [f"fails “{label}”" + (f": {value}" if value else "") for value in found]


def _cells(batch: Batch, rows: np.ndarray, errors: Sequence[str] | str) -> list[dict[str, Any]]:
    """Rows as the user gave them, with `host` and `error`."""
    hosts = batch.inputs.hosts[rows]
    results = pd.DataFrame({"host": batch.names[rows], "notes": "", "error": errors})
    return json.loads(to_json(replace(batch.inputs, hosts=hosts).label(results)))


def _judge(plan: Plan, prospects: Prospects, rows: np.ndarray, sieve: Sieve) -> pd.DataFrame:
    """The pool's rows for those hosts of one block that pass the predicted criteria."""
    wish = plan.wish
    settings = replace(plan.settings, activators=tuple(activator.name for activator in wish.activators))
    assessment = assess(prospects.ions, settings, prospects.given)
    criteria = {label: criterion for label, criterion in wish.criteria.items() if criterion.chance}
    tests = {label: dict[int, Outcome]() for label in [*criteria, IN_DOMAIN]}
    frames = []
    for index, activator in enumerate(wish.activators):
        trial = Trial(prospects, wish, activator, settings.evidence)
        factors = {}
        outside = np.zeros(len(rows), dtype=bool)
        thumb = np.ones(len(rows))
        for label, criterion in criteria.items():
            if criterion.chance and (outcome := criterion.chance(trial, assessment)):
                outside |= outcome.outside
                thumb *= outcome.weight
                if criterion.name in plan.near_misses and outcome.probability is not None:
                    outcome = replace(outcome, passes=(outcome.probability >= FAIR_CHANCE) | outcome.passes)
                if outcome.passes is not None:
                    tests[label][index] = outcome
                if outcome.probability is not None:
                    factors[f"p_{criterion.name}"] = outcome.probability
        if not wish.allows(EXTRAPOLATED):
            tests[IN_DOMAIN][index] = Outcome(~outside)
        room = assessment.scheme.energies.get(activator.column("5d_below_cbm_ev"))
        shown = {
            "peak_nm": assessment.estimates[activator.column("emission_nm")].value,
            "density_g_cm3": assessment.detector.density[0],
            "room_ev": room.value if room else np.nan,
        }
        thumb[outside] *= EXTRAPOLATION_WEIGHT
        probability = np.prod(list(factors.values()), axis=0)
        names = {"row": rows, "host": sieve.hosts[rows], "activator": activator.name}
        merits = {
            "score": for_ranking(probability * thumb),
            "probability": probability,
            **factors,
            "weight": thumb,
        }
        frames.append(pd.DataFrame(names | merits | shown))
    for label, outcomes in tests.items():
        if outcomes:
            sieve.apply(label, rows, outcomes)
    alive = sieve.alive[:, rows]
    winner = np.argmax([np.where(left, f.score, -1) for f, left in zip(frames, alive, strict=True)], axis=0)
    return pd.concat(
        [frame[alive[index] & (winner == index)] for index, frame in enumerate(frames)]
    ).sort_index()


def _by_rules(plan: Plan, prospects: Prospects, sieve: Sieve) -> None:
    rows = sieve.left
    if plan.tried:
        host, _, closeness = plan.tried.pairs(prospects.ions[rows])
        is_new = Outcome(~np.isin(np.arange(len(rows)), host[closeness > ALL_BUT_THE_SAME]))
        sieve.apply(UNTRIED, rows, dict.fromkeys(range(len(plan.wish.activators)), is_new))
        rows = sieve.left
    left = prospects[rows]
    for label, criterion in plan.wish.criteria.items():
        if criterion.rule:
            trials = (Trial(left, plan.wish, ion, plan.settings.evidence) for ion in plan.wish.activators)
            sieve.apply(label, rows, {index: Outcome(criterion.rule(t)) for index, t in enumerate(trials)})
            if len(sieve.left) < len(rows):
                rows = sieve.left
                left = prospects[rows]


def _with_kin(pool: pd.DataFrame, batch: Batch, prospects: Prospects) -> pd.DataFrame:
    """The pool with what says which hosts are alike."""
    rows = pool.row.to_numpy()
    ions = prospects.ions[rows]
    intended = batch["structure"][rows]
    keys = {
        "key": batch.by_polymorph(ions.compositions.keys(), rows),
        "system": batch.by_polymorph(ions.compositions.system_keys(), rows),
        "pattern": pattern_keys(ions.compositions),
        "shape": shape_keys(ions),
    }
    structure = np.where(intended == "", structure_types(ions.compositions.keys()), intended)
    signed = {name: key.view(np.int64) for name, key in keys.items()}
    return pool.assign(
        **signed, structure=[name.lower() for name in structure], hypothetical=~prospects.made[rows]
    )


def sift(plan: Plan, task: Task) -> Tally:
    batch = task()
    hosts = batch.inputs.hosts
    prospects = Prospects.of(batch, plan.reported)
    # A row that asks for another ion is judged only if the wish says for which one.
    others = {} if plan.wish.activator else unmodelled_rows(hosts)
    others = {row: f"{text}; name an activator to screen the host for it" for row, text in others.items()}
    unread = others | contradictions(prospects.given) | hosts.errors
    errors = unread | host_errors(hosts, prospects.ions)
    failed = np.array(sorted(errors if batch.typed else unread), dtype=np.intp)
    tally = Tally(candidates=len(hosts), n_failed=len(failed))
    tally.failed = _cells(batch, failed, [errors[row] for row in failed.tolist()])
    labels = np.array(batch.inputs.labels, dtype=object)[hosts.source]
    tally.count(READABLE, labels[sorted(unread)])
    tally.count(IONIC, labels[sorted(errors.keys() - unread.keys())])

    sieve = Sieve(plan, batch.names, tally)
    sieve.alive[:, list(errors)] = False
    sieve.why[list(errors)] = list(errors.values())
    _by_rules(plan, prospects, sieve)
    left = sieve.left
    blocks = [left[start : start + BLOCK] for start in range(0, max(len(left), 1), BLOCK)]
    pool = pd.concat([_judge(plan, prospects[rows], rows, sieve) for rows in blocks])
    tally.pool = best(_with_kin(pool, batch, prospects), plan.top, plan.distinct)
    if plan.by_row:
        rows = np.setdiff1d(np.arange(len(hosts)), failed)
        keys = batch.by_polymorph(hosts.compositions.keys()[rows], rows).view(np.int64)
        entries = zip(rows.tolist(), keys.tolist(), sieve.why[rows], _cells(batch, rows, ""), strict=True)
        tally.rows = [
            {"row": row, "key": key, "why": why, "cells": cells} for row, key, why, cells in entries
        ]
    return tally
