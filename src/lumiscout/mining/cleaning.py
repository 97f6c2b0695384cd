"""Koyama's five cleaning steps, and the count of papers per host and valence."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from lumiscout.activators.quantity import prefix_of
from lumiscout.chemistry.batch import parse_batch
from lumiscout.chemistry.elements import NUMBER, SYMBOLS
from lumiscout.chemistry.ions import NEUTRAL, balance
from lumiscout.chemistry.notation.amounts import NotationError
from lumiscout.chemistry.notation.formula import FormulaParser, Term, composition, is_whole, render

STEPS = {
    1: "no formula: a placeholder, acronym or family that the paper does not spell out",
    2: "the host contains a luminescent centre",
    3: "no compound is left once the amounts are rounded",
    4: "not neutral with closed-shell ions",
    5: "not in the list of known compounds",
}
_RANGES = (("Cr", "Cu"), ("Tc", "Ag"), ("Re", "Lr"), ("Ce", "Eu"), ("Tb", "Yb"))
CENTRES = frozenset(s for first, last in _RANGES for s in SYMBOLS[NUMBER[first] : NUMBER[last] + 1])
"""Cr–Cu, Tc–Ag, Re–Au, Hg onward, and the lanthanides other than La, Gd and Lu."""
EUROPIUM = ("Eu2+", "Eu3+")


@dataclass(frozen=True)
class CleaningStep:
    """A cleaning step and the mentions that it dropped."""

    number: int
    rule: str
    dropped: pd.DataFrame


def _rounded(terms: list[Term]) -> list[Term]:
    """Whole amounts. A half cannot be rounded either way, so Na0.5Gd0.5WO4 is doubled instead."""
    if len(terms) == 1 and terms[0].options:  # (NaMgPO4)
        terms = terms[0].options[0]
    halves = not all(is_whole(t.amount) for t in terms) and all(is_whole(2 * t.amount) for t in terms)
    whole = [Term(t.symbol, math.floor(t.amount * (1 + halves) + 0.5), t.options) for t in terms]
    return [term for term in whole if term.amount]


def _steps_1_to_3(host: str) -> tuple[str, int]:
    try:
        terms = FormulaParser(host).parse()
    except NotationError:
        return "", 1
    if not CENTRES.isdisjoint(composition(terms)):
        return "", 2
    terms = _rounded(terms)
    return (render(terms), 0) if len(composition(terms)) > 1 else ("", 3)


def clean_hosts(hosts: Iterable[str]) -> pd.DataFrame:
    """Steps 1 to 4 for plain formulas, indexed by the distinct ones.

    The columns are the cleaned `host`, its `key` and `system`, and the `step` that dropped it (0 if none).
    """
    distinct = list(dict.fromkeys(hosts))
    frame = pd.DataFrame(map(_steps_1_to_3, distinct), index=distinct, columns=["host", "step"])
    compositions = parse_batch(frame.host.tolist() or [""]).compositions[: len(frame)]
    ions = balance(compositions)
    fits = ions.closed_shell & (ions.imbalance < NEUTRAL)
    step = np.where((frame.step == 0) & ~fits, 4, frame.step).astype(int)
    return frame.assign(step=step, key=compositions.keys(), system=compositions.systems())


def known_keys(formulas: Iterable[str]) -> np.ndarray:
    """The keys of known compounds, cleaned as the mined hosts are. What is no formula is passed over."""
    batch = parse_batch(dict.fromkeys(formulas))
    whole = (batch.compositions.amounts % 1 == 0).all(axis=1)
    rounded = clean_hosts(batch.formulas[~whole])
    return np.concatenate([batch.compositions.keys()[whole], rounded.key[rounded.step == 0].to_numpy()])


def clean(mentions: pd.DataFrame, known: np.ndarray | None = None) -> tuple[pd.DataFrame, list[CleaningStep]]:
    """The mentions that pass, with `host` cleaned and its `key` and `system`, and what each step dropped.

    `as_found` is the host before. All spellings of one composition take the commonest.
    Step 5 drops nothing without `known` keys.
    """
    hosts = clean_hosts(mentions.host.unique())
    if known is not None:
        hosts.loc[(hosts.step == 0) & ~hosts.key.isin(known), "step"] = 5
    rows = hosts.iloc[hosts.index.get_indexer(mentions.host)].set_axis(mentions.index)
    steps = [
        CleaningStep(n, rule, mentions[rows.step == n].reset_index(drop=True)) for n, rule in STEPS.items()
    ]
    rows = rows[rows.step == 0]
    uses = (
        rows.groupby(["key", "host"], as_index=False)
        .size()
        .sort_values("size", ascending=False, kind="stable")
    )
    spelling = uses.drop_duplicates("key").set_index("key").host
    kept = mentions.loc[rows.index]
    kept = kept.assign(as_found=kept.host, host=rows.key.map(spelling), key=rows.key, system=rows.system)
    return kept.reset_index(drop=True), steps


def count_column(ion: str) -> str:
    return f"{prefix_of(ion)}_papers"


def count_papers(cleaned: pd.DataFrame, ions: Sequence[str] = EUROPIUM) -> pd.DataFrame:
    """`host`, `key`, `system` and a count such as `eu2_papers` for each ion, the most reported host first."""
    own = cleaned[cleaned.activator.isin(ions)].drop_duplicates(["document", "key", "activator"])
    papers = {count_column(ion): (own.activator == ion).astype(int) for ion in ions}
    counts = own.assign(**papers).groupby(["host", "key", "system"], as_index=False)[list(papers)].sum()
    order = np.argsort(-counts[list(papers)].sum(axis=1).to_numpy(), kind="stable")
    return counts.iloc[order].reset_index(drop=True)
