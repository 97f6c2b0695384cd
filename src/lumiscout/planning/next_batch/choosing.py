"""Choosing samples that are likely to hit, that teach much, and that are unlike each other.

What a sample teaches is counted in hits too: how many more the best batch after it is expected to have,
once its result is known (a look one step ahead).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

import numpy as np

from lumiscout.learning.intervals import logistic
from lumiscout.learning.ties import for_ranking

TOO_ALIKE = 0.8
"""Two samples whose errors correlate so strongly do not share a batch, while there are others."""
_LIKENESS_COST = 0.3
_HORIZON = 6  # the samples in that next batch
_SHARE_OF_A_KIND = 1 / 3
_CHUNK = 32
_RESULTS = np.linspace(-2.2, 2.2, 12)  # in standard deviations
_ODDS = np.exp(-(_RESULTS**2) / 2) / np.exp(-(_RESULTS**2) / 2).sum()
_LOGISTIC_SLOPE = 1.79  # which gives it the normal distribution's 90% interval
_LEAST_LEFT = 0.01  # of a variance, however alike two hosts are


@dataclass(frozen=True, eq=False)
class Outlook:
    """Candidates, as arrays of shape (hosts,).

    `score` is each one's chance of being a hit. That needs a value within `low` and `high`, which are in
    standard deviations from the predicted one. `correlation`, (hosts, hosts), is between those errors, and
    0 throughout for a host whose value is known.
    """

    score: np.ndarray
    low: np.ndarray
    high: np.ndarray
    correlation: np.ndarray
    twins: Sequence[np.ndarray] = ()
    """Keys that no two samples of a batch are to share."""
    kinds: Sequence[np.ndarray] = ()
    """Keys that at most a third of a batch are to share."""


@dataclass(frozen=True)
class Pick:
    """`teaches` is in hits; `bears_on` are the rows whose chances its result would move the most."""

    row: int
    teaches: float
    bears_on: tuple[int, ...]


def _within(low: np.ndarray, high: np.ndarray) -> np.ndarray:
    return logistic(_LOGISTIC_SLOPE * high) - logistic(_LOGISTIC_SLOPE * low)


def _scores_after(outlook: Outlook, rows: np.ndarray) -> np.ndarray:
    """Every score after each result of each of these rows, of shape (results, rows, hosts)."""
    link = outlook.correlation[rows]
    moved = _RESULTS[:, None, None] * link
    left = np.sqrt(np.maximum(1 - link**2, _LEAST_LEFT))
    otherwise = np.minimum(outlook.score / np.maximum(_within(outlook.low, outlook.high), 1e-9), 1)
    after = otherwise * _within((outlook.low - moved) / left, (outlook.high - moved) / left)
    after[:, np.arange(len(rows)), rows] = 0
    after[:, :, np.diag(outlook.correlation) == 0] = 0  # sure hits would leave no room for anything learned
    return after


def _best_batch(scores: np.ndarray) -> np.ndarray:
    return np.sort(scores, axis=-1)[..., -_HORIZON:].sum(axis=-1)


def lessons(outlook: Outlook) -> np.ndarray:
    """What each candidate teaches."""
    gains = [np.zeros(0)]
    for start in range(0, len(outlook.score), _CHUNK):
        after = _scores_after(outlook, np.arange(start, min(start + _CHUNK, len(outlook.score))))
        gains.append(_ODDS @ _best_batch(after) - _best_batch(np.tensordot(_ODDS, after, 1)))
    return np.maximum(np.concatenate(gains), 0)


def _bears_on(outlook: Outlook, row: int, most: int = 3, least_swing: float = 0.03) -> tuple[int, ...]:
    after = _scores_after(outlook, np.array([row]))[:, 0]
    swing = _ODDS @ np.abs(after - _ODDS @ after)
    return tuple(other for other in np.argsort(-swing)[:most].tolist() if swing[other] > least_swing)


def choose_batch(outlook: Outlook, size: int) -> list[Pick]:
    """One after the other, each for its score and its lesson, less what it shares with the earlier ones."""
    teaches = lessons(outlook)
    likeness = np.zeros(len(outlook.score))
    rows = list[int]()
    limits = [(keys, 1) for keys in outlook.twins]
    limits += [(keys, ceil(size * _SHARE_OF_A_KIND)) for keys in outlook.kinds]
    for _ in range(min(size, len(likeness))):
        worth = (outlook.score + teaches * (1 - likeness**2)) * (1 - _LIKENESS_COST * likeness**2)
        crowded = [(keys[:, None] == keys[rows]).sum(axis=1) >= most for keys, most in limits]
        objections = np.sum([likeness > TOO_ALIKE, *crowded], axis=0)
        is_taken = np.isin(np.arange(len(worth)), rows)
        rows.append(int(np.lexsort((-for_ranking(worth), objections, is_taken))[0]))
        likeness = np.maximum(likeness, outlook.correlation[rows[-1]])
    return [Pick(row, float(teaches[row]), _bears_on(outlook, row)) for row in rows]
