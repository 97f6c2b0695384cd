"""Does the chance of forming tell the compounds on record from the others? Needs the public data.

The shipped model judges each host by networks that never saw its chemical system, so its scores are held out
as they stand. `--by-family` fits it again with whole families of systems held out, which takes ten minutes.
Hosts that only a language model recalls are never scored.
"""

import argparse

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import roc_auc_score

from lumiscout.chemistry.features import element_statistics
from lumiscout.learning.validation import families_of, group_folds, in_last_fifth
from lumiscout.screening.candidates.batch import Basis
from lumiscout.screening.forming.chance import (
    FEWEST,
    N_FOLDS,
    complexity,
    folds_of,
    forming_model,
    logistic,
    network_scores,
)
from lumiscout.screening.forming.features import forming_features, with_host_ions
from rebuilding.forming.examples import FormingExamples, gather_examples
from rebuilding.forming.fitting import fit_networks, missing_per_recorded, repeats_per_epoch

RESAMPLES = 100


def trees(examples: FormingExamples, folds: np.ndarray, trained: np.ndarray) -> np.ndarray:
    """Untuned extra trees on element statistics."""
    X = element_statistics(examples.ions.compositions).astype(np.float32)
    scores = np.empty(len(folds))
    for fold in range(N_FOLDS):
        rows = trained & (folds != fold)
        forest = ExtraTreesClassifier(random_state=0).fit(X[rows], examples.recorded[rows])
        scores[folds == fold] = forest.predict_proba(X[folds == fold])[:, 1]
    return scores


def within_families(members: pd.DataFrame, method: str) -> np.ndarray:
    """The mean AUC with a vote for each member, and with one for each family."""
    mixed = [rows for _, rows in members.groupby("family") if rows.recorded.nunique() == 2]
    aucs = [roc_auc_score(rows.recorded, rows[method]) for rows in mixed]
    return np.array([np.average(aucs, weights=list(map(len, mixed))), np.mean(aucs)])


def with_errors(members: pd.DataFrame, method: str) -> list[str]:
    """The standard errors come from resampling the systems."""
    random = np.random.default_rng(0)
    systems = list(members.groupby("system").indices.values())
    draws = (random.integers(len(systems), size=len(systems)) for _ in range(RESAMPLES))
    resampled = [members.iloc[np.concatenate([systems[index] for index in draw])] for draw in draws]
    errors = np.std([within_families(rows, method) for rows in resampled], axis=0)
    return [
        f"{auc:.3f} ± {error:.3f}"
        for auc, error in zip(within_families(members, method), errors, strict=True)
    ]


def print_ranking(rows: pd.DataFrame, methods: list[str]) -> None:
    members = rows[rows.basis == Basis.FAMILY]
    print(f"{len(members):,} members of families, {members.recorded.sum()} of them on record\n")
    print("| AUC | in a family, by member | by family | last fifth, by member | analogues | compositions |")
    print("|---|---|---|---|---|---|")
    for method in methods:
        fifth = with_errors(members[in_last_fifth(members.system)], method)[0]
        others = (rows[rows.basis == basis] for basis in (Basis.ANALOGUE, Basis.COMPOSITION))
        aucs = [f"{roc_auc_score(own.recorded, own[method], sample_weight=own.weight):.3f}" for own in others]
        print("|", " | ".join([method, *with_errors(members, method), fifth, *aucs]), "|")


def print_records(rows: pd.DataFrame) -> None:
    print("\n| stated chance of being on record | candidates | mean stated | on record |\n|---|---|---|---|")
    for span, own in rows.groupby(pd.cut(rows.stated, [0, 0.01, 0.1, 0.3, 0.6, 1]), observed=True):
        shares = f"{own.stated.mean():.1%} | {own.recorded.mean():.1%}"
        print(f"| {span.left:.0%} to {span.right:.0%} | {len(own):,} | {shares} |")
    print("\n| elements | crystal databases only | papers only | both | in neither |\n|---|---|---|---|---|")
    for extra, own in rows.groupby("complexity"):
        crystals = own.crystals
        papers = own.papers
        missing = missing_per_recorded(crystals, papers)
        counts = " | ".join(
            f"{flags.sum():,}" for flags in (crystals & ~papers, papers & ~crystals, crystals & papers)
        )
        print(f"| {extra + FEWEST} | {counts} | {missing / (1 + missing):.0%} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--by-family", action="store_true")
    by_family = parser.parse_args().by_family
    examples = gather_examples()
    model = forming_model()
    ions = with_host_ions(examples.ions)
    systems = ions.compositions.systems()
    basis = examples.rows.basis.to_numpy()
    if by_family:
        X = forming_features(ions)
        folds = np.empty(len(systems), np.intp)
        for number, (_, held_out) in enumerate(group_folds(families_of(systems), N_FOLDS)):
            folds[held_out] = number
        scores = {"lumiscout": network_scores(fit_networks(examples, X, folds), X, folds)}
    else:
        folds = folds_of(ions)
        scores = {"lumiscout": model.scores(examples.ions)}
    one_epoch = np.random.default_rng(0).random(len(folds)) < repeats_per_epoch(examples)
    scores["extra trees, on the same rows"] = trees(examples, folds, one_epoch)
    scores["extra trees, on the members alone"] = trees(examples, folds, basis == Basis.FAMILY)
    rows = examples.rows.assign(
        **scores,
        system=systems,
        recorded=examples.recorded,
        complexity=complexity(examples.ions),
        stated=logistic(model.recorded_log_odds(examples.ions, basis)),
    )[examples.scored]
    print_ranking(rows, list(scores))
    if not by_family:
        print_records(rows[rows.basis.isin([Basis.FAMILY, Basis.ANALOGUE, Basis.SECOND_ANALOGUE])])


if __name__ == "__main__":
    main()
