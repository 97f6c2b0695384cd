"""KernelRidgeCV against GridSearchCV(KernelRidge) on the same grid and folds, in CPU time."""

from time import process_time

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.kernel_ridge import KernelRidge
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from lumiscout.learning.kernel_ridge import LAMBDAS, SIGMAS, KernelRidgeCV
from lumiscout.learning.validation import group_folds

REPEATS = 3


def compare(rows: int, features: int) -> None:
    X, y = make_friedman1(rows, max(features, 5), noise=1, random_state=rows)
    X = scale(X[:, :features])
    start = process_time()
    for _ in range(REPEATS):
        model = KernelRidgeCV().fit(X, y)
    ours = (process_time() - start) / REPEATS

    grid = {"alpha": LAMBDAS, "gamma": [0.5 / sigma**2 for sigma in SIGMAS]}
    folds = group_folds(np.arange(rows), model.n_folds)
    search = GridSearchCV(KernelRidge(kernel="rbf"), grid, scoring="neg_root_mean_squared_error", cv=folds)
    start = process_time()
    search.fit(X, y - y.mean())
    theirs = process_time() - start
    same = search.best_params_ == {"alpha": model.lambda_, "gamma": 0.5 / model.sigma_**2}
    gap = np.abs(search.predict(X) + y.mean() - model.predict(X)).max()
    print(
        f"| {rows:,} | {features} | {ours * 1e3:.0f} | {theirs * 1e3:,.0f} | {theirs / ours:.0f}x "
        f"| {'yes' if same else 'NO'} | {gap:.0e} |"
    )


if __name__ == "__main__":
    print(f"Friedman's first test function; {len(LAMBDAS)} λ × {len(SIGMAS)} σ × 5 folds.\n")
    print("| rows | features | ms | GridSearchCV, ms | ratio | same λ and σ | largest gap in predictions |")
    print("|---|---|---|---|---|---|---|")
    with threadpool_limits(1):
        for shape in ((150, 2), (150, 20), (330, 2), (330, 5), (330, 20), (1000, 2), (1000, 20)):
            compare(*shape)
