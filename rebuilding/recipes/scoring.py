"""The recipe model, and the rules, against syntheses from chemistry that the model has not seen."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from sklearn.ensemble import ExtraTreesRegressor

from lumiscout.chemistry.compositions import Compositions
from lumiscout.chemistry.features import element_statistics
from lumiscout.errors import InputError
from lumiscout.learning.validation import group_folds, in_last_fifth
from lumiscout.planning.learned.model import Advice
from lumiscout.planning.synthesis.families import OXIDE
from lumiscout.planning.synthesis.procedure.temperature import temperature_for
from lumiscout.planning.synthesis.routes import Route, find_routes
from lumiscout.planning.synthesis.target import Target
from rebuilding.recipes.fitting import fit_recipe_model

_BASELINE_TREES = 100


def _per_target(examples: pd.DataFrame) -> pd.DataFrame:
    """Return one row per composition, with all of its papers' sets and temperatures."""
    return examples.groupby("formula", as_index=False).agg(
        made=("made", "first"),
        system=("system", "first"),
        measured=("temperature_c", "median"),
        temperatures=("temperature_c", lambda column: column.dropna().tolist()),
        published=("published", lambda column: [{r.identity for r in one} for one in column.dropna()]),
    )


def _precursor_scores(routes: list[Route], published: list[set]) -> dict[str, float]:
    """Return whether a published set is the first route or among all five, and the share of papers'."""
    if not published:
        return {}
    if not routes:
        return {"first": 0, "five": 0, "papers": 0}
    sets = [{reagent.identity for reagent in route.reaction.weighed} for route in routes]
    return {
        "first": sets[0] in published,
        "five": any(one in published for one in sets),
        "papers": float(np.mean([one in sets for one in published])),
        "first_papers": float(np.mean([one == sets[0] for one in published])),
        "first_probability": routes[0].probability or np.nan,
    }


def _range_scores(routes: list[Route], advice: Advice, papers: np.ndarray) -> dict[str, float]:
    """Return the share of papers inside the range of the first route, with no paper known."""
    if not routes or not len(papers):
        return {}
    temperature = temperature_for(routes[0], (advice.temperature_c, advice.low_c, advice.high_c))
    if temperature is None:
        return {}
    inside = (temperature.low <= papers) & (papers <= temperature.high)
    return {"covered": float(inside.mean()), "width": temperature.high - temperature.low}


def _features(targets: list[Target]) -> np.ndarray:
    return element_statistics(Compositions.from_dicts(target.amounts for target in targets))


def _baseline_trees(train: pd.DataFrame, targets: list[Target]) -> np.ndarray:
    """Return the temperatures of untuned extra trees on element statistics, fitted on the same recipes."""
    is_oxide = np.array([made.family is OXIDE for made in train.made])
    fired = train[train.temperature_c.notna() & is_oxide]
    trees = ExtraTreesRegressor(_BASELINE_TREES, random_state=0)
    return trees.fit(_features(fired.made.tolist()), fired.temperature_c).predict(_features(targets))


def _fold(train: pd.DataFrame, test: pd.DataFrame) -> Iterator[dict]:
    targets = test.made.tolist()
    advised = fit_recipe_model(train).advise(targets)
    baseline = _baseline_trees(train, targets)
    for row, advice, trees in zip(test.itertuples(), advised, baseline, strict=True):
        target = row.made
        try:
            routes = find_routes(target, advice.choices).best
        except InputError:
            routes = []
        scores = {
            "system": row.system,
            "kind": target.family.name,
            "anions": " ".join(sorted(target.anions)),
            "dopants": " ".join(target.dopant_ions),
        }
        if target.family is OXIDE:
            scores["error"] = abs(advice.temperature_c - row.measured)
            scores["trees"] = abs(trees - row.measured)
        yield (
            scores
            | _range_scores(routes, advice, np.array(row.temperatures))
            | _precursor_scores(routes, row.published)
        )


def held_out(examples: pd.DataFrame, by: str) -> Iterator[pd.DataFrame]:
    """For each of ten folds `by` "system" or "family", yield one row of scores per held-out composition."""
    for train, test in group_folds(examples[by].to_numpy()):
        scores = pd.DataFrame(_fold(examples.iloc[train], _per_target(examples.iloc[test])))
        yield scores.assign(last_fifth=in_last_fifth(scores.system))


def by_system(scores: pd.DataFrame, column: str) -> tuple[float, float]:
    """Return the mean with one vote per chemical system, and its standard error."""
    votes = scores[column].astype(float).groupby(scores.system).mean().dropna()
    return float(votes.mean()), float(votes.sem())
