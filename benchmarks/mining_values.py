"""Precision and recall of `mine --values` on real abstracts, against model-labelled values.

The abstracts belong to their publishers, so only their addresses are in mining/value_labels.csv. Give a
file that `mine` reads, with each address as the record's `id`:

    python benchmarks/mining_values.py abstracts.jsonl [--set development] [--errors]
"""

import argparse
from pathlib import Path

import pandas as pd
from scipy.stats import binomtest

import lumiscout
from lumiscout.chemistry.notation.formula import FormulaParser, composition

LABELS = Path(__file__).parent / "mining/value_labels.csv"
SHARE_TOLERANCE = 0.002
"""Two hosts are one if each element has the same share of their atoms, within this."""
VALUE_TOLERANCE = {"fwhm_nm": 0.02}
USUAL_TOLERANCE = 0.002


def shares(host: str) -> dict[str, float]:
    amounts = composition(FormulaParser(host).parse())
    return {symbol: amount / sum(amounts.values()) for symbol, amount in amounts.items()}


def agree(found: pd.Series, label: pd.Series) -> bool:
    """Host, activator, quantity and value are all right. "Eu" with no charge is right for either ion."""
    ours = shares(found.host)
    theirs = shares(label.host)
    return (
        found.quantity == label.quantity
        and found.activator in (label.activator, label.activator.rstrip("123456+"))
        and abs(found.value / label.value - 1) <= VALUE_TOLERANCE.get(label.quantity, USUAL_TOLERANCE)
        and ours.keys() == theirs.keys()
        and all(abs(ours[symbol] - theirs[symbol]) <= SHARE_TOLERANCE for symbol in ours)
    )


def matched(rows: pd.DataFrame, others: pd.DataFrame, test) -> list[bool]:
    return [
        any(test(row, other) for other in others[others.document == row.document].itertuples())
        for row in rows.itertuples()
    ]


def share(marks: pd.Series) -> str:
    if marks.empty:
        return ""
    low, high = binomtest(int(marks.sum()), len(marks)).proportion_ci(0.9, "wilson")
    return f"{marks.mean():.1%} of {len(marks)} ({low:.0%}–{high:.0%})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("abstracts")
    parser.add_argument("--set", default="test", choices=["test", "development"])
    parser.add_argument("--errors", action="store_true", help="list the false and the missed values")
    asked = parser.parse_args()
    labels = pd.read_csv(LABELS).rename(columns={"address": "document"}).query("set == @asked.set")
    found = lumiscout.mine(asked.abstracts, workers=1).values
    found = found[found.document.isin(labels.document)].copy()
    print(
        f"{labels.document.nunique()} abstracts, {labels.dropna().document.nunique()} of them with values\n"
    )
    labels = labels.dropna().copy()
    found["right"] = matched(found, labels, agree)
    labels["found"] = matched(labels, found, lambda label, row: agree(row, label))
    print("| quantity | precision (90% interval) | recall |\n|---|---|---|")
    print(f"| all | {share(found.right)} | {share(labels.found)} |")
    for quantity, own in labels.groupby("quantity"):
        print(f"| {quantity} | {share(found.right[found.quantity == quantity])} | {share(own.found)} |")
    if asked.errors:
        for row in found[~found.right].itertuples():
            print("false:", row.host, row.activator, row.quantity, row.value, "|", row.sentence)
        for row in labels[~labels.found].itertuples():
            print("missed:", row.host, row.activator, row.quantity, row.value)


if __name__ == "__main__":
    main()
