"""The recipe model, and the rules, against syntheses from chemistry that the model has not seen."""

from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.features import element_statistics
from lumiscout.errors import InputError
from lumiscout.learning.validation import group_folds, in_last_fifth
from lumiscout.planning.learned.fitting import fit_recipe_model
from lumiscout.planning.learned.model import Choice
from lumiscout.planning.synthesis.families import FROM_HF, OXIDE
from lumiscout.planning.synthesis.firing import atmosphere_for
from lumiscout.planning.synthesis.reagents import GASEOUS, shelf
from lumiscout.planning.synthesis.routes import find_routes
from lumiscout.planning.synthesis.target import Target

_BEAM = 16
_BASELINE_TREES = 100


def _per_target(examples: pd.DataFrame) -> pd.DataFrame:
    """One row per composition, with all of its papers' sets and temperatures."""
    return examples.groupby("formula", as_index=False).agg(
        made=("made", "first"),
        system=("system", "first"),
        measured=("temperature_c", "median"),
        temperatures=("temperature_c", lambda column: column.dropna().tolist()),
        published=("published", lambda column: [{r.identity for r in one} for one in column.dropna()]),
    )


def _commonest(target: Target, counts: Counter) -> list[Choice]:
    """The baseline: each element's reagents by their frequency alone."""
    sets: list[Choice] = [((), 1.0)]
    for element in (element for element in target.amounts if element not in GASEOUS):
        options = [reagent for reagent in shelf().get(element, ()) if reagent.solids <= set(target.amounts)]
        sets = [((*s, r), chance * (counts[r.identity] + 0.1)) for s, chance in sets for r in options]
        sets = sorted(sets, key=lambda choice: -choice[1])[:_BEAM]
    return sets


def _hits(target: Target, choices: list[Choice], published: list[set]) -> dict[str, float]:
    """Whether a published set is the first route, or among all five; and the share of papers that are."""
    if not published:
        return {}
    try:
        routes = find_routes(target, atmosphere_for(target), choices)
    except InputError:
        return {"first": 0, "five": 0, "papers": 0}
    sets = [{reagent.identity for reagent in route.reaction.weighed} for route in routes]
    return {
        "first": sets[0] in published,
        "five": any(one in published for one in sets),
        "papers": float(np.mean([one in sets for one in published])),
        "first_papers": float(np.mean([one == sets[0] for one in published])),
        "first_probability": routes[0].probability or np.nan,
    }


def _baseline_trees(train: pd.DataFrame, targets: list[Target]) -> np.ndarray:
    """Untuned extra trees on element statistics, on the same recipes."""
    from sklearn.ensemble import ExtraTreesRegressor

    def features(made: list[Target]) -> np.ndarray:
        return element_statistics(Compositions.from_dicts(target.amounts for target in made))

    fired = train[train.temperature_c.notna() & np.array([made.family is OXIDE for made in train.made])]
    trees = ExtraTreesRegressor(_BASELINE_TREES, random_state=0)
    return trees.fit(features(fired.made.tolist()), fired.temperature_c).predict(features(targets))


def _fold(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[dict]:
    counts = Counter(reagent.identity for published in train.published.dropna() for reagent in published)
    targets = test.made.tolist()
    answers = fit_recipe_model(train).advise(targets), _baseline_trees(train, targets)
    for row, advice, trees in zip(test.itertuples(), *answers, strict=True):
        target = row.made
        papers = np.array(row.temperatures)
        low, high = target.family.customary_c or (advice.low_c, advice.high_c)
        found = {"system": row.system, "kind": target.family.name, "dopants": " ".join(target.dopant_ions)}
        if len(papers) and target.family is not FROM_HF:
            found |= {"covered": np.mean((low <= papers) & (papers <= high)), "width": high - low}
        if target.family is OXIDE:
            found |= {"error": abs(advice.temperature_c - row.measured), "trees": abs(trees - row.measured)}
        baseline = _hits(target, _commonest(target, counts), row.published)
        yield found | _hits(target, advice.choices, row.published) | {"commonest": baseline.get("five")}


def held_out(examples: pd.DataFrame, by: str) -> Iterator[pd.DataFrame]:
    """For each of ten folds `by` "system" or "family", one row of scores per held-out composition."""
    for train, test in group_folds(examples[by].to_numpy()):
        scores = pd.DataFrame(_fold(examples.iloc[train], _per_target(examples.iloc[test])))
        yield scores.assign(last_fifth=in_last_fifth(scores.system))


def by_system(scores: pd.DataFrame, column: str) -> tuple[float, float]:
    """The mean with one vote per chemical system, and its standard error."""
    votes = scores[column].astype(float).groupby(scores.system).mean().dropna()
    return float(votes.mean()), float(votes.sem())
