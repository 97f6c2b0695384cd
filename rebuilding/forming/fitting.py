"""Fitting the chance of forming: the networks, their calibration, and how incomplete the records are."""

import numpy as np
import pandas as pd

from lumiscout.learning.model_file import Arrays
from lumiscout.screening.candidates.batch import Basis
from lumiscout.screening.forming.chance import (
    HULL_STEPS_EV,
    N_LAYERS,
    complexity,
    folds_of,
    network_scores,
)
from lumiscout.screening.forming.features import forming_features, with_host_ions
from rebuilding.forming.examples import FormingExamples

WIDTHS = (96, 48)
MEMBERS = 3
EPOCHS = 30
BATCH = 256
RATE = 3e-3
PENALTY = 0.05
DROPOUT = 0.15
FAMILY_REPEATS = 6
SHARE_PER_EPOCH = {Basis.ANALOGUE: 0.4, Basis.SECOND_ANALOGUE: 0.1, Basis.COMPOSITION: 0.15}
"""Of the candidates that are not on record, which far outnumber the others."""


def _fit_member(X: np.ndarray, y: np.ndarray, repeats: np.ndarray, seed: int) -> list[np.ndarray]:
    """Weights and biases in turn. A row comes `repeats` times in an epoch, on average."""
    from sklearn.neural_network import MLPClassifier

    random = np.random.default_rng(seed)
    network = MLPClassifier(
        WIDTHS, alpha=PENALTY, batch_size=BATCH, learning_rate_init=RATE, random_state=seed
    )
    late = []
    for epoch in range(EPOCHS):
        rows = np.repeat(np.arange(len(X)), (repeats + random.random(len(X))).astype(int))
        kept = random.random((len(rows), X.shape[1]), np.float32) >= DROPOUT
        network.partial_fit(X[rows] * kept / np.float32(1 - DROPOUT), y[rows], classes=[False, True])
        if epoch >= EPOCHS // 2:
            late.append(
                [
                    array.copy()
                    for pair in zip(network.coefs_, network.intercepts_, strict=True)
                    for array in pair
                ]
            )
    # The mean of the later epochs is free of the steps' noise.
    return [np.mean(arrays, axis=0) for arrays in zip(*late, strict=True)]


def repeats_per_epoch(examples: FormingExamples) -> np.ndarray:
    rows = examples.rows
    shares = np.where(examples.recorded, 1, rows.basis.map(SHARE_PER_EPOCH).fillna(0))
    return np.where(rows.basis == Basis.FAMILY, FAMILY_REPEATS, shares) * ~rows.key.duplicated().to_numpy()


def fit_networks(examples: FormingExamples, X: np.ndarray, folds: np.ndarray) -> Arrays:
    """For each fold, networks that were fitted on the others."""
    repeats = repeats_per_epoch(examples)
    recorded = examples.recorded
    arrays = {
        "x_mean": X.mean(axis=0, dtype=float).astype(np.float32),
        "x_scale": (X.std(axis=0, dtype=float) + 0.05).astype(np.float32),
    }
    inputs = ((X - arrays["x_mean"]) / arrays["x_scale"]).clip(-8, 8)
    fits = [
        [
            _fit_member(inputs, recorded, repeats * (folds != fold), fold * MEMBERS + member)
            for member in range(MEMBERS)
        ]
        for fold in range(folds.max() + 1)
    ]
    for layer in range(N_LAYERS):
        arrays[f"weights{layer}"] = np.array([[fit[2 * layer] for fit in fold] for fold in fits], np.float16)
        arrays[f"biases{layer}"] = np.array(
            [[fit[2 * layer + 1][None] for fit in fold] for fold in fits], np.float16
        )
    return arrays


def missing_per_recorded(first: pd.Series, second: pd.Series) -> float:
    """Chapman's capture-recapture estimate, from whether each compound is in each of two lists.

    A well-known compound is in both, which makes the lists look more complete than they are.
    """
    unseen = (first & ~second).sum() * (second & ~first).sum() / ((first & second).sum() + 1)
    return unseen / (first | second).sum()


def _calibration(examples: FormingExamples, scores: np.ndarray) -> Arrays:
    from sklearn.linear_model import LogisticRegression

    rows = examples.rows
    recorded = examples.recorded
    lines = [
        LogisticRegression(C=1e6, tol=1e-9).fit(scores[own, None], recorded[own], rows.weight[own])
        for own in (rows.basis == basis for basis in Basis)
    ]
    distinct = rows.assign(recorded=recorded, complexity=complexity(examples.ions)).drop_duplicates("key")
    candidates = distinct[distinct.basis.isin([Basis.FAMILY, Basis.ANALOGUE, Basis.SECOND_ANALOGUE])]
    missing = [missing_per_recorded(own.crystals, own.papers) for _, own in candidates.groupby("complexity")]
    computed = candidates.dropna(subset="hull_ev")
    shares = pd.crosstab(
        np.digitize(computed.hull_ev, HULL_STEPS_EV, right=True), computed.recorded, normalize="columns"
    )
    return {
        "slope": np.array([line.coef_[0, 0] for line in lines]),
        "intercept": np.array([line.intercept_[0] for line in lines]),
        "missing": np.array(missing),
        "hull_ratio": np.minimum.accumulate((shares[True] / shares[False]).to_numpy()),
    }


def fit_forming(examples: FormingExamples) -> Arrays:
    """The arrays of a `FormingModel`."""
    ions = with_host_ions(examples.ions)
    X = forming_features(ions)
    folds = folds_of(ions)
    networks = fit_networks(examples, X, folds)
    return networks | _calibration(examples, network_scores(networks, X, folds))
