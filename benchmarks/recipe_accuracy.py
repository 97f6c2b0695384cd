"""How often `recipe` names the published precursors, and how far off its temperature is.

    lumiscout data fetch recipes-solid-state
    python benchmarks/recipe_accuracy.py

Ten folds by system and ten by family, with everything fitted inside the fold: 20 minutes on one core.
Scores have one vote per chemical system, unless a row says otherwise.
"""

import argparse
from pathlib import Path

import pandas as pd

from rebuilding.recipes.examples import load_examples
from rebuilding.recipes.scoring import by_system, held_out

HELD_OUT = Path(__file__).parents[1] / "build" / "held-out"
OXIDE_SCORES = {
    "five": "a published set is among the first five",
    "papers": "each paper's set is among the first five",
    "first": "a published set is the first",
    "first_papers": "each paper's set is the first",
    "first_probability": "  the chance that the model gave it",
    "error": "temperature MAE, °C",
    "trees": "  baseline: extra trees",
    "covered": "papers inside the 90% interval",
    "width": "  its width, °C",
}
RULE_SCORES = {"five": OXIDE_SCORES["five"], "covered": "papers inside the customary range"}


def table(groups: dict[str, pd.DataFrame], scores: dict[str, str]) -> pd.DataFrame:
    def cell(rows: pd.DataFrame, column: str) -> str:
        mean, error = by_system(rows, column)
        if pd.isna(mean):
            return ""
        return f"{mean:.1f} ± {error:.1f}" if mean > 1 else f"{100 * mean:.1f} ± {100 * error:.1f}%"

    return pd.DataFrame(
        {
            name: {"systems": rows.system.nunique()} | {label: cell(rows, c) for c, label in scores.items()}
            for name, rows in groups.items()
        }
    )


def report(scores: pd.DataFrame) -> None:
    oxides = scores[scores.kind == "oxide"]
    others = scores[scores.kind != "oxide"]
    groups = {
        "oxides": oxides,
        "last fifth": oxides[oxides.last_fifth],
        "Eu or Ce doped": oxides[oxides.dopants.str.contains("Eu|Ce")],
        "one vote per target": oxides.assign(system=range(len(oxides))),
    }
    print(table(groups, OXIDE_SCORES).to_string(), end="\n\n")
    kinds = {"all by rule": others, **dict(iter(others.groupby("kind"))), "oxides and all by rule": scores}
    print(table(kinds, RULE_SCORES).T.to_string(), end="\n\n")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--by", nargs="+", choices=("system", "family"), default=("system", "family"))
    parser.add_argument("--reuse", action="store_true", help="print the tables of the last run")
    options = parser.parse_args()
    data = load_examples()
    print(data.report().to_string(index=False), end="\n\n")
    HELD_OUT.mkdir(parents=True, exist_ok=True)
    for by in options.by:
        path = HELD_OUT / f"recipe-by-{by}.json"
        if not options.reuse:
            pd.concat(held_out(data.frame, by), ignore_index=True).to_json(path)
        print(f"By {by}")
        report(pd.read_json(path))


if __name__ == "__main__":
    main()
