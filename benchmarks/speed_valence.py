"""Koyama's classifier against scikit-learn's GridSearchCV in CPU time, and its metrics. Needs the data.

GridSearchCV repeats the elimination in each of the 110 cells, which takes too long to run whole. So it
gets only three or four cells of the best C, and the ratio is a lower bound.
"""

from time import process_time

import numpy as np
import sklearn
from sklearn.feature_selection import RFE, VarianceThreshold
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.features import STATISTIC_NAMES, element_statistics
from lumiscout.datasets.valence import load_valence
from lumiscout.learning.valence import (
    C_VALUES,
    FEATURE_COUNTS,
    BoostedValenceClassifier,
    ValenceClassifier,
    held_out_probability,
)
from lumiscout.learning.validation import group_folds, in_last_fifth, valence_scores
from lumiscout.mining.statistics import papers_and_share


def grid_search(X: np.ndarray, share: np.ndarray, counts: list[int], c: float) -> GridSearchCV:
    """The same method in scikit-learn: each host twice, weighted by its shares, in the same folds."""
    n = len(share)

    def logistic(c: float) -> LogisticRegression:
        return LogisticRegression(C=c, solver="newton-cholesky", tol=1e-8).set_fit_request(sample_weight=True)

    with sklearn.config_context(enable_metadata_routing=True):
        scaler = StandardScaler().set_fit_request(sample_weight=True)
        return GridSearchCV(
            make_pipeline(VarianceThreshold(1e-4), scaler, RFE(logistic(1.0)), logistic(c)),
            {"rfe__n_features_to_select": counts},
            scoring=make_scorer(f1_score).set_score_request(sample_weight=True),
            cv=[
                (np.r_[train, train + n], np.r_[test, test + n]) for train, test in group_folds(np.arange(n))
            ],
        ).fit(np.tile(X, (2, 1)), np.repeat([0, 1], n), sample_weight=np.r_[1 - share, share])


def speed(X: np.ndarray, share: np.ndarray) -> ValenceClassifier:
    start = process_time()
    model = ValenceClassifier().fit(X, share)
    ours = process_time() - start
    counts = sorted({10, 50, 100, model.n_features_})
    search = grid_search(X, share, counts, model.c_)
    theirs = process_time() - start - ours
    kept = search.best_estimator_[:-1].get_feature_names_out(np.arange(X.shape[1]).astype(str)).astype(int)
    # Of two identical columns (a maximum, and a range whose minimum is 0) either may be kept.
    twin = np.unique(StandardScaler().fit_transform(X).round(9), axis=1, return_inverse=True)[1].ravel()
    scores = model.grid_scores_[np.isin(FEATURE_COUNTS, counts), C_VALUES.index(model.c_)]
    gap = np.abs(search.cv_results_["mean_test_score"] - scores).max()
    print(f"| {len(X)} hosts, 10 folds | cells of the grid | CPU, s | features chosen |\n|---|---|---|---|")
    print(f"| GridSearchCV, at C = {model.c_:g} only | {len(counts)} | {theirs:.1f} | {len(kept)} |")
    print(f"| lumiscout | 110 | {ours:.2f} | {model.n_features_} |\n")
    print("| ratio, at least | same features | largest gap in F-score |\n|---|---|---|")
    print(f"| {theirs / ours:.0f}x | {sorted(twin[kept]) == sorted(twin[model.columns_])} | {gap:.0e} |\n")
    return model


def metrics(X: np.ndarray, share: np.ndarray, systems: np.ndarray) -> None:
    print("| model | folds by | accuracy | precision | recall | F | accuracy, last fifth |\n|" + "---|" * 7)
    last = in_last_fifth(systems)
    for name, model in (("logistic", ValenceClassifier()), ("boosted trees", BoostedValenceClassifier())):
        for unit, groups in (("host", np.arange(len(X))), ("system", systems)):
            probability = held_out_probability(model, X, share, groups)
            scores = [*valence_scores(share, probability).values()][:4]
            scores.append(valence_scores(share[last], probability[last])["accuracy"])
            print(f"| {name} | {unit} | " + " | ".join(f"{score:.1%}" for score in scores) + " |")


if __name__ == "__main__":
    frame = load_valence().frame
    features = element_statistics(to_compositions(frame.host))
    shares = papers_and_share(frame)[1]
    with threadpool_limits(1):
        fitted = speed(features, shares)
        metrics(features, shares, frame.system.to_numpy())
    print("\n| feature | standardised coefficient |\n|---|---|")
    for feature, coefficient in fitted.importance(STATISTIC_NAMES).head(8).items():
        print(f"| {feature} | {coefficient:+.2f} |")
