"""The ECC bootstrap against GridSearchCV(Ridge) on the same resamples and folds, in CPU time."""

import resource
import subprocess
import sys
from time import process_time

import numpy as np
import pandas as pd
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from threadpoolctl import threadpool_limits

import lumiscout
from lumiscout.chemistry.compositions import Compositions
from lumiscout.learning.ecc import bootstrap_ecc
from lumiscout.learning.ridge import ALPHAS, fit_by_folds, resamples

COMPARED = 10


def mixtures(count: int) -> pd.DataFrame:
    """A made-up table of any size: mixtures of two shipped hosts, with noise on their mean peak."""
    table = lumiscout.explain(bootstrap=0).table
    generator = np.random.default_rng(count)
    no_sulfate = np.flatnonzero(~table.ions.are("S6+").any(axis=1))  # which does not mix with a sulfide
    pair = generator.choice(no_sulfate, size=(count, 2))
    hosts = table.ions.compositions
    amounts = hosts.amounts[pair] * generator.integers(1, 9, size=(count, 2, 1))
    row, _, _ = used = np.nonzero(amounts)
    formulas = Compositions.from_terms(count, row, hosts.z[pair][used], amounts[used]).formulas()
    peaks = table.hosts.value.to_numpy()[pair].mean(axis=1) + generator.normal(0, 10, count)
    return pd.DataFrame({"formula": formulas, "Eu2+ emission": peaks})


def compare(name: str, table: pd.DataFrame | None, count: int) -> None:
    result = lumiscout.explain(table, bootstrap=0)
    X = result.model.fractions(result.table.ions)
    y = result.table.hosts.value.to_numpy()
    start = process_time()
    bootstrap_ecc(X, y, result.model.charges_, count)
    ours = (process_time() - start) / count
    theirs = 0.0
    same = 0
    gap = 0.0
    for batch, used in resamples(X.shape, COMPARED, seed=0):
        rmse, coefs, _ = fit_by_folds(X, y, batch, used, np.array(ALPHAS))
        for rows, best, coef in zip(batch[:, used], rmse.argmin(axis=1), coefs, strict=True):
            folds = PredefinedSplit(np.nonzero(used)[0])
            search = GridSearchCV(Ridge(), {"alpha": ALPHAS}, scoring="neg_root_mean_squared_error", cv=folds)
            start = process_time()
            search.fit(X[rows], y[rows])
            theirs += (process_time() - start) / COMPARED
            same += search.best_index_ == best
            gap = max(gap, np.abs(search.best_estimator_.coef_ - coef).max())
    print(
        f"| {name} | {len(X):,} | {X.shape[1]} | {ours * 1e3:.2f} | {theirs * 1e3:.0f} "
        f"| {theirs / ours:.0f}x | {same} of {COMPARED} | {gap:.0e} |"
    )


def whole_jobs() -> None:
    print("\n| job | CPU time | peak memory |\n|---|---|---|")
    for arguments in (["--host", "Sr2Si5N8"], []):
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        subprocess.run(
            [sys.executable, "-m", "lumiscout", "explain", *arguments], check=True, capture_output=True
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        megabytes = after.ru_maxrss / 2 ** (20 if sys.platform == "darwin" else 10)
        print(f"| `{' '.join(['lumiscout explain', *arguments])}` | {seconds:.1f} s | {megabytes:.0f} MB |")
    lumiscout.explain_host("CaAlSiN3")
    hosts = lumiscout.explain(bootstrap=0).hosts.host[:100]
    start = process_time()
    for host in hosts:
        lumiscout.explain_host(host)
    print(f"| `explain_host`, warm | {(process_time() - start) * 10:.1f} ms | |")


if __name__ == "__main__":
    print(
        "| table | hosts | species | ms per resample | GridSearchCV, ms | ratio | same α | largest gap in β |"
    )
    print("|---|---|---|---|---|---|---|---|")
    with threadpool_limits(1):
        compare("shipped facts", None, 2000)
        for size in (30, 1200, 12_000):
            compare("made up", mixtures(size), 200)
    whole_jobs()
