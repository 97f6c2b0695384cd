"""Of a host's several reports, the one that stands for it. It is always a value that somebody reported."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cache
from math import isnan
from statistics import median_low
from typing import NamedTuple

from lumiscout.datasets.atlas.table import UNCERTAIN

USUAL = " (usual)"
"""Follows the name of the polymorph that a bare formula stands for."""
_PAPERS_PER_OUTLIER = 20  # at each end of a 90% interval
_SYMMETRIES = {"a": "triclinic", "c": "cubic", "h": "hexagonal", "m": "monoclinic", "o": "orthorhombic"}
_SYNONYMS = _SYMMETRIES | {"t": "tetragonal", "hp": "high-pressure"}


class ReportedValue(NamedTuple):
    """One value that one source gives."""

    value: float
    citation: str
    note: str


class Chosen(NamedTuple):
    """`low` and `high` are the spread between papers."""

    value: float
    low: float
    high: float
    citation: str
    note: str


@cache
def phase_names(phase: str) -> tuple[str, ...]:
    """The polymorphs that a row's `phase` counts for: "" is the bare formula, and α'L is "alpha'"."""
    name = phase.removesuffix(USUAL)
    name = re.sub("[α-ω]", lambda letter: unicodedata.name(letter[0]).split()[-1], name).lower()
    name = re.sub(r"(?<=')[hl]$", "", _SYNONYMS.get(name, name))
    return (name, "") if phase.endswith(USUAL) else (name,)


def of_polymorph(phases: Sequence[str], polymorph: str) -> list[bool]:
    """Which of a host's rows, by their `phase`, count for a polymorph or, with "", for the bare formula.

    With one form on record, β-Ga2O3 is Ga2O3. With several, an unlisted one is none of them, and the
    usual one also has the rows that name none.
    """
    names = [phase_names(phase) for phase in phases]
    form = phase_names(polymorph)[0] if any(phases) else ""
    listed = {own[0] for own in names}
    if form not in listed and f"{form}'" in listed:  # α'-Sr2SiO4 is often written α-Sr2SiO4
        form += "'"
    if form == "alpha" and not listed & {"alpha", "beta", "gamma"}:  # the forms go by their symmetry
        form = ""
    is_usual = (form, "") in names
    return [form in own or (is_usual and own == ("",)) for own in names]


def by_paper(reports: Iterable[ReportedValue], lowest: bool = False) -> list[ReportedValue]:
    """Each paper's middle value, so that a long series counts once; or that of its `lowest` site."""
    papers = defaultdict(list)
    for report in reports:
        papers[report.citation].append(report)
    return [min(own) if lowest else median_low(own) for own in papers.values()]


def choose(reports: Sequence[ReportedValue], lowest: bool = False, guide: float = float("nan")) -> Chosen:
    """The middle paper, with first-hand values before uncertain ones.

    Of two middle ones it is the nearer to the `guide`, or without one the lower.
    """
    papers = sorted(by_paper(reports, lowest)) if len(reports) > 1 else reports
    sure = [paper for paper in papers if not paper.note.startswith(UNCERTAIN)] or papers
    lower = sure[(len(sure) - 1) // 2]
    upper = sure[len(sure) // 2]
    best = upper if not isnan(guide) and abs(upper.value - guide) < abs(lower.value - guide) else lower
    trim = len(papers) // _PAPERS_PER_OUTLIER
    low = min(papers[trim].value, best.value)
    high = max(papers[-1 - trim].value, best.value)
    return Chosen(best.value, low, high, best.citation, best.note)
