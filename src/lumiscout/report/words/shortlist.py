"""A shortlist as one table, with the columns that its wish is about."""

from dataclasses import dataclass
from math import nan

import pandas as pd

from lumiscout.activators.host import DENSITY
from lumiscout.activators.quantity import DECAY, EMISSION, LIGHT_YIELD, T50, WIDTH, Quantity, prefix_of
from lumiscout.activators.registry import ACTIVATORS
from lumiscout.report.words.as_asked import Row, has_width
from lumiscout.report.words.columns import ENDS, capital
from lumiscout.screening.criteria.registry import CRITERIA
from lumiscout.screening.step4_describe import FRONT, cautions, percent

_OF_A_PHOSPHOR = (WIDTH, T50)
_OF_A_DETECTOR = (DENSITY, LIGHT_YIELD, DECAY)
_DOUBTFUL = 0.9
_HEADINGS = {
    "probability": ("Chance", ""),
    "forming_chance": ("Forms", ""),
    "role": ("Chosen as", ""),
    "emission_nm": ("Peak", "nm"),
    "doubt": ("Main doubt", ""),
    "novelty": ("Status", ""),
}
_CHANCES = (
    "Chance is that of forming and meeting the whole wish, Forms that of forming alone, "
    "and the main doubt the least likely part of the wish."
)


@dataclass(frozen=True, eq=False)
class Shortlist:
    """In `frame`, columns such as `emission_nm` have each row's value for its own activator.

    It also has the main `doubt`, and a `caution` that every view shows.
    """

    frame: pd.DataFrame
    quantities: list[Quantity]
    """The peak, then those that the wish limits, then the others that count for its use."""
    columns: list[str]

    @property
    def headings(self) -> dict[str, tuple[str, str]]:
        return {q.name: (capital(q.label), q.unit) for q in self.quantities} | _HEADINGS

    @property
    def legend(self) -> str:
        return (
            f"{_CHANCES} The score marks the chance down by rules of thumb."
            if "score" in self.columns
            else _CHANCES
        )


def own_column(rows: pd.DataFrame, kind: str) -> pd.Series:
    """Each row's value for its own activator, or else that of the host."""
    parts = []
    for name, own in rows.groupby("activator"):
        column = f"{prefix_of(str(name))}_{kind}"
        parts.append(own.get(column if column in own else kind, pd.Series(nan, own.index)))
    return pd.concat(parts).reindex(rows.index) if parts else pd.Series(index=rows.index, dtype=float)


def _doubt(row: Row) -> str:
    """The part of the wish that is least likely to be met."""
    chances = [
        (row.get(f"p_{criterion.name}", nan), criterion.doubt) for criterion in CRITERIA if criterion.doubt
    ]
    chance, doubt = min((pair for pair in chances if pd.notna(pair[0])), default=(1, ""))
    return f"{doubt} {percent(chance)}" if chance < _DOUBTFUL else ""


def shortlist_of(table: pd.DataFrame, is_batch: bool = False) -> Shortlist:
    """From the rows of `screen` or `suggest`. Those with no rank stay, with empty cells."""
    # The user's own columns stand before `input`, and may be those of an earlier screen.
    ranked = table.loc[table["rank"].notna(), [*FRONT, *table.loc[:, "input":]]]
    for_a_detector = bool(table.wish.str.contains("scintillator").any())
    limited = [c.quantity for c in CRITERIA if c.quantity and f"p_{c.name}" in ranked]
    usual = _OF_A_DETECTOR if for_a_detector else _OF_A_PHOSPHOR
    quantities = list(dict.fromkeys([EMISSION, *limited, *usual]))
    kinds = [quantity.name + end for quantity in quantities for end in ENDS]
    own = {kind: own_column(ranked, kind) for kind in [*kinds, "verdict"]}
    for name, same in ranked.groupby("activator"):
        if WIDTH in quantities and (ion := ACTIVATORS[str(name)]).column(WIDTH.kind) in same:
            own[WIDTH.kind] = own[WIDTH.kind].drop(same.index[~has_width(same, ion)])
    rows = ranked.to_dict("records")
    own["doubt"] = pd.Series(list(map(_doubt, rows)), ranked.index, object)
    notes = ["; ".join(cautions(row, ACTIVATORS[row["activator"]], for_a_detector)) for row in rows]
    own["caution"] = pd.Series(notes, ranked.index, object)
    frame = table.drop(columns=list(own), errors="ignore").join(pd.DataFrame(own))
    columns = [
        *("rank", "host"),
        *(["activator"] if ranked.activator.nunique() > 1 else []),
        "role" if is_batch else "score",
        *("probability", "forming_chance"),
        *(quantity.name for quantity in quantities),
        *("verdict", "doubt", "novelty"),
    ]
    return Shortlist(frame, quantities, columns)
