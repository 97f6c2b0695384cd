"""Scoring by chemical system, so that no set of elements is on both sides of a split."""

import hashlib
from collections.abc import Iterable

import numpy as np
from numpy.typing import ArrayLike

N_FOLDS = 10
Split = tuple[np.ndarray, np.ndarray]


def group_folds(groups: ArrayLike, n_folds: int = N_FOLDS, seed: int = 0) -> list[Split]:
    """(train, test) indices. Groups are dealt in random order, each to the fold that is smallest so far."""
    names, group, sizes = np.unique(np.asarray(groups), return_inverse=True, return_counts=True)
    load, fold_of = np.zeros(min(n_folds, len(names))), np.empty(len(names), dtype=np.intp)
    for index in np.random.default_rng(seed).permutation(len(names)):
        fold_of[index] = load.argmin()
        load[fold_of[index]] += sizes[index]
    fold = fold_of[group]
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(len(load))]


def in_last_fifth(systems: Iterable[str]) -> np.ndarray:
    """The systems, picked by a hash of their name ("Al-O-Y"), on which no design choice is made."""
    return np.array([int(hashlib.sha256(name.encode()).hexdigest(), 16) % 5 == 0 for name in systems])


def regression_scores(truth: ArrayLike, predicted: ArrayLike) -> dict[str, float]:
    truth = np.asarray(truth, dtype=float)
    error = np.asarray(predicted) - truth
    square = float(np.mean(error**2))
    r2 = 1 - square / float(truth.var()) if truth.var() else np.nan
    return {"mae": float(np.abs(error).mean()), "rmse": square**0.5, "r2": r2}


def valence_scores(eu2_share: ArrayLike, probability: ArrayLike) -> dict[str, float]:
    """Scores with each host counted as Eu2+ by its share of papers, and as Eu3+ by the rest."""
    share, probability = np.asarray(eu2_share, dtype=float), np.asarray(probability, dtype=float)
    called = probability >= 0.5
    hits = float(share[called].sum())
    return {
        "accuracy": float(np.where(called, share, 1 - share).mean()),
        "precision": hits / max(int(called.sum()), 1),
        "recall": hits / max(float(share.sum()), 1e-12),
        "f_score": 2 * hits / max(float(called.sum() + share.sum()), 1e-12),
        "brier": float(np.mean(share * (1 - probability) ** 2 + (1 - share) * probability**2)),
    }
