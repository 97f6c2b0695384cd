"""The readable answers of `explain` in a terminal."""

from lumiscout.explaining.explain import Explanation
from lumiscout.explaining.explain_host import HostExplanation
from lumiscout.explaining.swaps import SWAP_CAVEAT
from lumiscout.report.terminal.tables import plain, print_table


def print_analysis(result: Explanation) -> None:
    table = result.table
    target = result.table.target
    unit = f" ({target.unit})" if target.unit and target.unit not in target.label else ""
    print(plain(f"{target.label}{unit} of {len(table.hosts):,} hosts in {table.name}"))
    print(
        f"α = {result.model.alpha_:g}; {len(result.resamples):,} resamples. A positive ECC raises the value."
    )
    print_table(result.frame[["species", "hosts", "ecc", "median", "q25", "q75", "note"]])
    print_table(result.scores[["test", "mae", "rmse", "r2"]], "Scores")
    if len(result.pairs):
        print_table(result.pair_summary, "Measured shifts against Sr")


def print_host(why: HostExplanation) -> None:
    unit = f" {why.target.unit}".rstrip()
    measured = "" if why.measured is None else f"; measured {why.measured:.4g}{unit}"
    print(plain(f"{why.host}: {why.target.label} {why.prediction:.4g}{unit} by the linear model{measured}"))
    print(plain(f"On hosts that it has not seen, this model is off by {why.error:.3g}{unit} on average."))
    print_table(why.frame, "The parts, which add up to that")
    if len(why.swaps):
        print_table(why.swaps, "Swapping an ion")
        print(SWAP_CAVEAT)
