"""The columns that a batch has besides those of a screen: each sample's role, and its recipe."""

from collections.abc import Sequence

import pandas as pd

from lumiscout.planning.next_batch.contenders import ChosenSample
from lumiscout.screening.step4_describe import FRONT, percent

LIKELY_HIT = "likely hit"
ON_RECORD = "on record"


def _reason(sample: ChosenSample, probability: float) -> str:
    why = "its peak is on record, so it checks your method" if sample.is_on_record else "among the likeliest"
    return f"{why}: {percent(probability)} chance of a hit"


def _temperature(row: pd.Series) -> str:
    if pd.notna(row.temperature_c):
        return f"{row.temperature_c:.0f} °C"
    if pd.notna(row.temperature_c_low):
        return f"{row.temperature_c_low:.0f} to {row.temperature_c_high:.0f} °C"
    return ""


def _recipe_in_a_line(rows: pd.DataFrame) -> str:
    """From one sample's rows of `recipe`."""
    first = rows.iloc[0]
    if first.error:
        return f"no recipe: {first.error}"
    masses = " + ".join(f"{row.mass_g:.4f} g {row.precursor}" for row in rows.itertuples())
    parts = [f"{first.grams:g} g of {first.formula}: {masses}", _temperature(first), first.atmosphere]
    return "; ".join(filter(None, parts))


def batch_table(
    shortlist: pd.DataFrame, samples: Sequence[ChosenSample], recipes: pd.DataFrame, doping: float
) -> pd.DataFrame:
    """The shortlist with `role`, `recipe` and `doping_percent`. Each reason starts with its role."""
    added = pd.DataFrame(
        {
            "role": [ON_RECORD if sample.is_on_record else LIKELY_HIT for sample in samples],
            "recipe": [_recipe_in_a_line(rows) for _, rows in recipes.groupby("sample")],
        },
        dtype=object,
    )
    added["doping_percent"] = float(doping)
    # The user's list of candidates may have columns of the same names.
    screened = shortlist.rename(columns={name: f"given_{name}" for name in added})
    reasons = []
    for sample, probability, others in zip(samples, screened.probability, screened.reasons, strict=True):
        reasons.append(f"{_reason(sample, probability)}; {others}")
    screened["reasons"] = reasons
    return pd.concat([screened[list(FRONT)], added, screened.drop(columns=list(FRONT))], axis=1)
