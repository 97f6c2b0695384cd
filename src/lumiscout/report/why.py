"""The "why" of a host's page: its emission peak in parts, from a table that shows a trend at all."""

from functools import lru_cache
from typing import Any

import numpy as np

from lumiscout.datasets.known import data_state
from lumiscout.datasets.targets import TARGETS
from lumiscout.errors import InputError
from lumiscout.prediction.explain import Explanation, explain, shipped_explanation
from lumiscout.prediction.explain_host import HostExplanation, default_target, explain_host
from lumiscout.prediction.swaps import SWAP_CAVEAT
from lumiscout.report.grid import Grid

_LARGER = "ipop"


@lru_cache(maxsize=4)
def _analysis(target: str, fetched: tuple[str, ...]) -> Explanation | None:
    analysis = shipped_explanation(target)
    if not _beats_the_mean(analysis) and any(fetched):
        analysis = explain(_LARGER, target=target, bootstrap=0)
    return analysis if _beats_the_mean(analysis) else None


def _beats_the_mean(analysis: Explanation) -> bool:
    by_system, mean = analysis.scores.rmse.iloc[-2:]
    return bool(by_system < mean)


def why_of(host: str) -> HostExplanation:
    """From the shipped peaks or, where they are too few to predict anything, from the fetched ones."""
    target = default_target(host)
    if (analysis := _analysis(target, data_state([_LARGER]))) is None:
        raise InputError(
            f"the shipped data is too small to tell what shifts the {TARGETS[target].label}: "
            "run lumiscout data fetch once"
        )
    return explain_host(host, analysis)


def swap_grid(why: HostExplanation) -> Grid:
    headings = {name: (name.capitalize(), why.target.unit) for name in ("shift", "prediction", "measured")}
    columns = ["swap", "partner", "host", "shift", "prediction", "measured", "note"]
    return Grid(why.swaps, columns, headings=headings | {"partner": ("Balanced by", "")})


def why_content(hosts: list[str]) -> dict[str, Any]:
    """The waterfall of the first of these phosphors that has one, with bars in per cent; or the `reason`."""
    reason = ""
    for host in hosts:
        try:
            why = why_of(host)
        except InputError as error:
            reason = reason or str(error)
            continue
        parts = why.frame
        ends = parts.contribution.cumsum().to_numpy()
        places = 3 + 94 * (ends - ends.min()) / (np.ptp(ends) or 1)
        names = parts.species.where(parts.part == "species", "Charge per atom")
        notes = parts.note.where(parts.part == "species", "")
        steps = zip(names[1:], parts.contribution[1:], notes[1:], places[:-1], places[1:], strict=True)
        return {
            "host": host,
            "result": why,
            "steps": list(steps),
            "ends": [(ends[0], places[0]), (ends[-1], places[-1])],
            "swaps": swap_grid(why),
            "caveat": SWAP_CAVEAT,
        }
    return {"reason": reason}
