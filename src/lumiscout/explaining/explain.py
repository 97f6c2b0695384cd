"""Which species shift a measured quantity: the ECC analysis of a table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from lumiscout.declarations.numbers import ALPHA, BOOTSTRAP, SEED
from lumiscout.explaining.explain_table import ExplainTable, Reading, read_explain_table
from lumiscout.io.progress import Progress, silent
from lumiscout.io.tables import TableSource
from lumiscout.learning.ecc import ECCRegressor, bootstrap_ecc
from lumiscout.learning.pairs import alkaline_earth_pairs
from lumiscout.learning.ridge import ALPHAS, FoldRidge, inner_folds
from lumiscout.learning.validation import N_FOLDS, regression_scores

FEW_HOSTS = 5
"""A species in fewer hosts than this is marked as not to be trusted."""
_TESTS = {
    "fit to all hosts": "fitted",
    "cross-validation by host": "held_out",
    "cross-validation by chemical system": "held_out_system",
    "predicting the mean": "others_mean",
}


@dataclass(frozen=True, eq=False)
class Explanation:
    """An ECC analysis. `frame` is the main result; `scores`, `pairs` and `hosts` are the other tables.

    `resamples` holds the ECC of each bootstrap resample (resamples, species), in the order of the
    model's species and NaN where one is absent; `resample_alphas` holds the α that each chose.
    """

    table: ExplainTable
    model: ECCRegressor
    resamples: np.ndarray
    resample_alphas: np.ndarray

    @cached_property
    def frame(self) -> pd.DataFrame:
        """One row per species, cations first and by falling ECC."""
        model = self.model
        spread = pd.DataFrame(self.resamples, columns=model.names_)
        levels = {"median": 0.5, "q25": 0.25, "q75": 0.75, "q05": 0.05, "q95": 0.95}
        frame = pd.DataFrame(
            {
                "species": model.names_,
                "hosts": model.hosts_,
                "ecc": model.ecc_,
                **dict(zip(levels, spread.quantile(list(levels.values())).to_numpy(), strict=True)),
                "resamples": spread.count().to_numpy(),
                "charge": model.charges_,
                "few_hosts": model.hosts_ < FEW_HOSTS,
                "note": self._notes(),
            }
        )
        return frame.iloc[np.lexsort((-model.ecc_, model.charges_ < 0))].reset_index(drop=True)

    def _repr_html_(self) -> str | None:
        return self.frame._repr_html_()

    def _notes(self) -> list[str]:
        model = self.model
        present = (model.fractions(self.table.ions) > 0).astype(float)
        shared = present.T @ present
        notes = []
        for index, (hosts, charge) in enumerate(zip(model.hosts_, model.charges_, strict=True)):
            twins = (shared[index] == hosts) & (model.hosts_ == hosts) & (hosts < len(present))
            twins[index] = False
            kind = "cation" if charge > 0 else "anion"
            remarks = {
                "too few hosts to trust": hosts < FEW_HOSTS,
                f"always found with {', '.join(model.names_[twins])}": twins.any(),
                f"the only {kind}, so its ECC is 0 by definition": (model.charges_ * charge > 0).sum() == 1,
            }
            notes.append("; ".join(remark for remark, applies in remarks.items() if applies))
        return notes

    @cached_property
    def hosts(self) -> pd.DataFrame:
        """Each host's value, and what the model makes of it when fitted on it and when not.

        `held_out` has α fixed at the chosen one, on the folds that chose it, as published.
        `held_out_system` holds out whole chemical systems and chooses α inside each fold.
        """
        hosts = self.table.hosts
        model = self.model
        X = model.fractions(self.table.ions)
        y = hosts.value.to_numpy()
        seed = model.random_state
        keys = hosts.key.to_numpy()
        systems = hosts.system.to_numpy()
        by_host, by_system, mean = np.full((3, len(y)), np.nan)
        for test in inner_folds(len(y), keys, N_FOLDS, seed):
            train = np.delete(np.arange(len(y)), test)
            by_host[test] = FoldRidge([model.alpha_], 2).fit(X[train], y[train]).predict(X[test])
            mean[test] = y[train].mean()
        folds = inner_folds(len(y), systems, N_FOLDS, seed) if len(set(systems)) > 2 else []
        for test in folds:
            train = np.delete(np.arange(len(y)), test)
            ridge = FoldRidge(model.alphas, random_state=seed).fit(X[train], y[train], systems[train])
            by_system[test] = ridge.predict(X[test])
        return hosts[["host", "rows", "polymorphs", "value"]].assign(
            fitted=X @ model.coef_ + model.intercept_,
            held_out=by_host,
            held_out_system=by_system,
            others_mean=mean,
        )

    @cached_property
    def scores(self) -> pd.DataFrame:
        """MAE, RMSE and R² of the fit, of both cross-validations, and of predicting the mean."""
        hosts = self.hosts
        scores = pd.DataFrame(
            {"test": test, "hosts": len(hosts), **regression_scores(hosts.value, hosts[column])}
            for test, column in _TESTS.items()
        )
        alphas = [self.model.alpha_, self.model.alpha_, np.nan, np.nan]
        return scores.assign(unit=self.table.target.unit, alpha=alphas).dropna(subset="mae")

    @property
    def strictest(self) -> pd.Series:
        """The scores by chemical system or, with too few systems for that, by host."""
        return self.scores[self.scores.test.str.startswith("cross-validation")].iloc[-1]

    def beats_the_mean(self, scores: pd.Series) -> bool:
        return scores.rmse < self._score("others_mean").rmse

    def _score(self, column: str) -> pd.Series:
        return self.scores[self.scores.test.map(_TESTS) == column].iloc[0]

    @cached_property
    def measured(self) -> pd.Series:
        """The table's value for each composition, by its key."""
        return self.table.hosts.groupby("key").value.median()

    @cached_property
    def pairs(self) -> pd.DataFrame:
        """Measured shifts of Ca and Ba hosts against the Sr host, without formulas that have polymorphs."""
        hosts = self.table.hosts
        hosts = hosts.assign(value=hosts.key.map(self.measured))
        kept = (~hosts.polymorphs & ~hosts.key.duplicated()).to_numpy()
        return alkaline_earth_pairs(hosts[kept], self.table.ions.compositions[kept])

    @property
    def pair_summary(self) -> pd.DataFrame:
        shifts = self.pairs.groupby("element", sort=False)["shift"]
        quartiles = {"median": shifts.median(), "q25": shifts.quantile(0.25), "q75": shifts.quantile(0.75)}
        return pd.DataFrame({"pairs": shifts.size(), **quartiles}).reset_index()

    @property
    def messages(self) -> list[str]:
        """What a reader must know before trusting the numbers."""
        hosts = self.table.hosts
        model = self.model
        messages = list(self.table.how_read)
        if repeated := int((hosts.rows > 1).sum()):
            messages.append(f"Hosts with several reports enter once each: {repeated:,} of {len(hosts):,}.")
        if len(model.alphas) > 1 and model.alpha_ == max(model.alphas):
            messages.append(f"α is the largest tried ({model.alpha_:g}), which shrinks every ECC towards 0.")
        if not self.beats_the_mean(self._score("held_out")):
            messages.append(
                "The model predicts held-out hosts no better than the mean: do not rely on these ECCs."
            )
        return messages


def explain(
    table: TableSource | None = None,
    *,
    target: str | None = None,
    column: str | None = None,
    bootstrap: int = BOOTSTRAP.default,
    alpha: float | None = None,
    seed: int = 0,
    each_row: bool = False,
    end_members: bool = False,
    progress: Progress = silent,
) -> Explanation:
    """Which species raise or lower a measured quantity, and how stable that finding is.

    `table` is a path, an `Upload`, a DataFrame or the name of a data set; by default it is the shipped
    Eu2+ emission peaks. `bootstrap` is the number of resamples (0 for none). Without `alpha`, the
    ridge penalty is chosen by cross-validation, anew in each resample. `Reading` describes the rest.
    """
    bootstrap = BOOTSTRAP.clean(bootstrap)
    alpha = ALPHA.clean(alpha)
    seed = SEED.clean(seed)
    data = read_explain_table(table, Reading(target, column, each_row, end_members))
    alphas = ALPHAS if alpha is None else (alpha,)
    y = data.hosts.value.to_numpy()
    model = ECCRegressor(alphas, random_state=seed).fit(data.ions, y, data.hosts.key)
    resamples = bootstrap_ecc(
        model.fractions(data.ions), y, model.charges_, bootstrap, alphas=alphas, seed=seed, progress=progress
    )
    return Explanation(data, model, *resamples)
