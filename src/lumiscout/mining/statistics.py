"""The numbers behind the corpus figures, from a table of `host`, `eu2_papers` and `eu3_papers`."""

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.elements import SYMBOLS

MIN_POINTS = 3
HOSTS_FIT = (1, 20)
CUMULATIVE_FIT = (30, 1000)
"""The paper counts over which the two power laws are fitted."""


def papers_and_share(counts: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """Each host's number of papers, and the share of them that report Eu2+."""
    papers = (counts.eu2_papers + counts.eu3_papers).to_numpy()
    return papers, counts.eu2_papers.to_numpy() / papers


def paper_distribution(counts: pd.DataFrame) -> pd.DataFrame:
    """For each number of `papers`: the `hosts` with exactly that many, and with `at_least` that many."""
    papers, hosts = np.unique(papers_and_share(counts)[0], return_counts=True)
    return pd.DataFrame({"papers": papers, "hosts": hosts, "at_least": hosts[::-1].cumsum()[::-1]})


def power_law(papers: pd.Series, hosts: pd.Series, limits: tuple[int, int]) -> tuple[float, float] | None:
    """Slope and prefactor of a straight line on log–log axes; None with too few points in the limits."""
    inside = papers.between(*limits)
    if inside.sum() < MIN_POINTS:
        return None
    slope, intercept = np.polyfit(np.log(papers[inside]), np.log(hosts[inside]), 1)
    return float(slope), float(np.exp(intercept))


def element_shares(counts: pd.DataFrame) -> pd.DataFrame:
    """For each `element`: its `hosts`, and the mean Eu2+ share of hosts with it and without it."""
    share = papers_and_share(counts)[1]
    present = to_compositions(counts.host).dense() > 0
    hosts = present.sum(axis=0)
    total = share @ present
    frame = pd.DataFrame({"element": SYMBOLS, "hosts": hosts})
    frame["share_with"] = total / frame.hosts
    frame["share_without"] = (share.sum() - total) / (len(share) - frame.hosts.where(hosts < len(share)))
    return frame[hosts > 0].reset_index(drop=True)
