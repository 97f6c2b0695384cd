"""The ECC of the Eu2+ emission peak beside the trends that Koyama et al. published. Needs the public data."""

import numpy as np
import pandas as pd

import lumiscout
from lumiscout.explaining.explain import Explanation
from lumiscout.learning.ecc import ECCRegressor

SOURCES = ("facts", "ipop", "public")
ORDERS = [
    ("F-", "O2-"),
    ("O2-", "N3-"),
    ("Cl-", "S2-"),
    ("Cl-", "O2-"),
    ("Br-", "O2-"),
    ("I-", "O2-"),
    ("Ba2+", "Sr2+"),
    ("Ba2+", "Ca2+"),
    ("P5+", "Si4+"),
    ("Si4+", "Al3+"),
]
SETTLED = 0.75
"""An order counts as found when it holds in this share of the resamples that have both species."""
UNSTABLE = 1.5
"""A species counts as unstable when its interquartile range is this many times the median species'."""


def order(result: Explanation, low: str, high: str, equal: bool = False) -> str:
    resamples = pd.DataFrame(result.resamples, columns=result.model.names_)
    if not {low, high} <= set(resamples):
        return "no hosts"
    share = ((resamples[high] - resamples[low]).dropna() > 0).mean()
    settled = max(share, 1 - share) >= SETTLED
    if equal:
        return f"{'**disagrees**' if settled else 'agrees'} ({high} higher in {share:.0%})"
    return f"{'undecided' if not settled else 'agrees' if share > 0.5 else '**disagrees**'} ({share:.0%})"


def instability(result: Explanation, species: str) -> str:
    frame = result.frame.set_index("species")
    if species not in frame.index:
        return "no hosts"
    ratio = (frame.q75 - frame.q25)[species] / (frame.q75 - frame.q25).median()
    return f"{'agrees' if ratio >= UNSTABLE else '**disagrees**'} ({ratio:.1f}x)"


def ecc(result: Explanation, species: str) -> str:
    rows = result.frame[result.frame.species == species].itertuples()
    return "".join(f"{row.ecc:.0f} ({row.q25:.0f} to {row.q75:.0f}), n = {row.hosts}" for row in rows)


def pair_shifts(result: Explanation, element: str) -> str:
    rows = result.pair_summary.query("element == @element").itertuples()
    return "".join(f"{row.median:+.0f} ({row.q25:+.0f} to {row.q75:+.0f}), n = {row.pairs}" for row in rows)


def swap_check(result: Explanation) -> str:
    """Predicted against measured shifts of the pairs, each with both its hosts left out of the fit."""
    hosts = result.table.hosts
    pairs = result.pairs
    predicted = []
    for pair in pairs.itertuples():
        rest = ~hosts.host.isin([pair.host, pair.sr_host]).to_numpy()
        model = ECCRegressor().fit(result.table.ions[rest], hosts.value[rest])
        predicted.append(np.diff(model.predict([pair.sr_host, pair.host]))[0])
    right = (np.sign(predicted) == np.sign(pairs["shift"])).sum()
    error = (pairs["shift"] - predicted).abs().mean()
    nothing = pairs["shift"].abs().mean()
    return f"{right} of {len(pairs)}; {error:.0f} against {nothing:.0f}"


def main() -> None:
    results = [lumiscout.explain(source) for source in SOURCES]

    def heading(first: str) -> None:
        print(f"\n| {first} | {' | '.join(SOURCES)} |\n|---|{'---|' * len(SOURCES)}")

    def line(name, cell, *arguments) -> None:
        print(f"| {name} | {' | '.join(cell(result, *arguments) for result in results)} |")

    heading("published trend")
    for low, high in ORDERS:
        line(f"{low} < {high}", order, low, high)
    line("Sr2+ ≈ Ca2+", order, "Sr2+", "Ca2+", True)
    for species in ("K+", "Rb+", "Cs+"):
        line(f"{species} is unstable", instability, species)

    heading("ECC in nm (quartiles), hosts")
    for species in dict.fromkeys([*(name for pair in ORDERS for name in pair), "K+", "Rb+", "Cs+"]):
        line(species, ecc, species)

    heading("scores in nm")
    line("hosts; α", lambda result: f"{len(result.hosts)}; {result.model.alpha_:g}")
    for test in results[0].scores.test:
        line(
            f"{test}: MAE, RMSE, R²",
            lambda result, test: "{mae:.1f}, {rmse:.1f}, {r2:.2f}".format(
                **result.scores.set_index("test").loc[test]
            ),
            test,
        )
    for element in ("Ca", "Ba"):
        line(f"measured Sr → {element}: median (quartiles)", pair_shifts, element)
    line("held-out swaps: right sign; MAE against that of no shift", swap_check)


if __name__ == "__main__":
    main()
