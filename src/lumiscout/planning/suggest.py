"""`lumiscout.suggest`: the next samples for a lab to make."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from lumiscout.chemistry.batch import to_compositions
from lumiscout.chemistry.continuous.solutions import Neighbourhood
from lumiscout.chemistry.ions import balance
from lumiscout.chemistry.species import readable
from lumiscout.declarations.numbers import BATCH, DOPING_OF_BATCH, GRAMS
from lumiscout.inputs.conditions import CONTENT
from lumiscout.inputs.lab_table import read_lab_rows
from lumiscout.io.executor import Executor
from lumiscout.io.files import Source
from lumiscout.io.progress import Progress, silent
from lumiscout.io.tables import TableSource
from lumiscout.io.texts import counted
from lumiscout.mining.mine import Mined
from lumiscout.planning.next_batch.candidates import AroundTheLab
from lumiscout.planning.next_batch.choosing import Pick, choose_batch
from lumiscout.planning.next_batch.outlook import contenders, outlook_of
from lumiscout.planning.next_batch.sheet import Sheet, read_sheet, sheets_activator
from lumiscout.planning.recipe import recipe
from lumiscout.planning.synthesis.doping import DEFAULT_PERCENT
from lumiscout.prediction.assessment import assess
from lumiscout.prediction.lab.notebook import MAX_SAMPLES
from lumiscout.prediction.loading import open_models
from lumiscout.prediction.model import Model
from lumiscout.prediction.table import noting
from lumiscout.screening.pipeline import Screening, run
from lumiscout.screening.screen import as_wished, plan_of, source_of
from lumiscout.screening.step1_sift import Plan
from lumiscout.screening.step3_thin import Choice
from lumiscout.screening.step4_describe import FRONT, percent
from lumiscout.screening.wish import Wish

LIKELY_HIT = "likely hit"
TEACHES = "teaches"
ON_RECORD = "on record"
_NEAR_MISSES = ("peak", "chip")


@dataclass(frozen=True, eq=False, kw_only=True)
class Suggestions(Screening):
    """The result of `suggest`. Its `shortlist` is the batch, with `role`, `teaches` and `recipe` added.

    `recipes` has the rows of `recipe` for it. `skipped` has the sheet's rows that gave no result, and
    `notes` say what the others taught. `models` are the corrected ones, for `predict` and `screen`.
    """

    recipes: pd.DataFrame
    skipped: pd.DataFrame
    notes: tuple[str, ...]
    models: tuple[Model, ...]
    n_tried: int
    peaks_so_far: np.ndarray

    def summary(self) -> str:
        if self.shortlist.empty:
            return super().summary()
        hits = self.shortlist.probability.sum()
        left = self.funnel.left.iloc[-1]
        return (
            f"{self.wish.describe()}: {counted(len(self.shortlist), 'sample')} to make, "
            f"of {left:,} candidates that pass, with {counted(self.n_tried, 'host')} tried so far. "
            f"Their chances add up to {hits:.1f} hits."
        )


@dataclass(eq=False)
class _Chooser:
    """In place of a screen's thinning. It keeps each choice's `role`, what it `teaches`, and why."""

    plan: Plan
    sheet: Sheet
    chosen: list[tuple[str, float, str]] = field(default_factory=list)

    def __call__(self, pool: pd.DataFrame) -> Choice:
        pool = contenders(pool)
        (activator,) = self.plan.wish.activators
        settings = replace(self.plan.settings, activators=(activator.name,))
        found = assess(balance(to_compositions(readable(pool.host))), settings)
        peak = found.estimates[activator.emission.name]
        outlook = outlook_of(
            self.sheet.peak, found.features, peak, pool.score.to_numpy(), self.plan.wish.window
        )
        picks = choose_batch(outlook, self.plan.top)
        self.chosen = [_explained(pick, pool, bool(peak.origin[pick.row])) for pick in picks]
        return Choice({pool.index[pick.row]: [] for pick in picks})


def _explained(pick: Pick, pool: pd.DataFrame, is_on_record: bool) -> tuple[str, float, str]:
    chance = f"{percent(pool.probability.iloc[pick.row])} chance of a hit"
    if is_on_record:
        return ON_RECORD, 0.0, f"its peak is on record, so it checks your method: {chance}"
    others = ", ".join(pool.host.iloc[list(pick.bears_on)])
    lesson = f", and its result bears on {others}" if others else ""
    if pick.teaches > pool.score.iloc[pick.row]:
        return TEACHES, pick.teaches, f"chosen mostly for what it teaches: {chance}{lesson}"
    return LIKELY_HIT, pick.teaches, f"among the likeliest: {chance}{lesson}"


def _in_a_line(rows: pd.DataFrame) -> str:
    """One sample's rows of `recipe`."""
    first = rows.iloc[0]
    if first.error:
        return f"no recipe: {first.error}"
    heat = f"{first.temperature_c:.0f} °C" if pd.notna(first.temperature_c) else ""
    if not heat and pd.notna(first.temperature_c_low):
        heat = f"{first.temperature_c_low:.0f} to {first.temperature_c_high:.0f} °C"
    masses = " + ".join(f"{row.mass_g:.4f} g {row.precursor}" for row in rows.itertuples())
    return "; ".join(
        filter(None, [f"{first.grams:g} g of {first.formula}: {masses}", heat, first.atmosphere])
    )


def _batch(
    shortlist: pd.DataFrame, chosen: list[tuple[str, float, str]], recipes: pd.DataFrame, doping: float
) -> pd.DataFrame:
    own = pd.DataFrame(chosen, columns=["role", "teaches", "why"])
    own["recipe"] = [_in_a_line(rows) for _, rows in recipes.groupby("sample")]
    own["doping_percent"] = float(doping)
    theirs = shortlist.rename(columns={name: f"given_{name}" for name in own})
    theirs["reasons"] = [f"{why}; {more}" for why, more in zip(own.pop("why"), theirs.reasons, strict=True)]
    return pd.concat([theirs[list(FRONT)], own, theirs.drop(columns=list(FRONT))], axis=1)


def suggest(
    table: TableSource | None = None,
    wish: Wish | None = None,
    *,
    batch: int = BATCH.default,
    candidates: Any = None,
    target: str | None = None,
    table_column: str | None = None,
    grams: float | str = GRAMS.default,
    doping: float | str | None = None,
    literature: TableSource | Mined | None = None,
    model: Source | Model | Iterable[Source | Model] = (),
    evidence: str = "all",
    workers: int | None = None,
    progress: Progress = silent,
    **options: Any,
) -> Suggestions:
    """The `batch` samples to make next: none that is in the lab's `table`, and unlike each other.

    The table corrects the models, as in `train`; `target` and `table_column` are its `target` and `column`.
    `candidates`, the keywords that name a source, and the wish are those of `screen`. With no source, they
    are the built-in families, the atlas's hosts, and the analogues and solid solutions of the lab's own:

        suggest("lab.csv", peak_nm=540, chip_nm=450, ban="Lu")

    The recipes are for `grams` of each, with `doping` per cent of the activator: by default, as in the table.
    `model` is one or several models to start from, in place of the shipped ones.
    """
    batch = BATCH.clean(batch)
    grams = GRAMS.clean(grams)
    doping = DOPING_OF_BATCH.clean(doping)
    options = {name: value for name, value in options.items() if value is not None}
    source = source_of(candidates, options, AroundTheLab())
    wish = Wish(**(wish.asked if wish else {}) | options)
    rows = None if table is None else read_lab_rows(table, table_column)
    ion = wish.activator or (rows and sheets_activator(rows)) or wish.activators[0].name
    wish = Wish(**wish.asked | {"activator": ion})
    sheet = read_sheet(rows, wish.activators[0], target, open_models(model))
    notebook = sheet.peak.notebook
    if isinstance(source, AroundTheLab):
        worked = tuple(notebook.samples[notebook.has_value].drop_duplicates("key").host[:MAX_SAMPLES])
        source = replace(source, worked=worked, element=wish.activators[0].element)

    plan, papers = plan_of(wish, sheet.models, evidence, literature, batch)
    tried = Neighbourhood(balance(to_compositions(sheet.tried))) if sheet.tried else None
    plan = replace(plan, tried=tried, near_misses=_NEAR_MISSES)
    chooser = _Chooser(plan, sheet)
    found = run(plan, as_wished(source, wish), Executor(workers), None, progress, chooser)

    usual = notebook.usual[CONTENT]
    doping = doping or (usual if 0 < usual <= 100 else DEFAULT_PERCENT)
    recipes = recipe([f"{host}:{ion}" for host in found.shortlist.host], grams=grams, doping=doping)
    shortlist = noting(evidence, _batch(found.shortlist, chooser.chosen, recipes, doping))
    shortlist.attrs["remarks"] = (*sheet.remarks, *found.remarks)
    papers.note_on(shortlist, every=True)
    return Suggestions(
        **vars(found) | {"shortlist": shortlist, "remarks": shortlist.attrs["remarks"]},
        recipes=recipes,
        skipped=sheet.skipped,
        notes=sheet.notes,
        models=tuple(sheet.models),
        n_tried=len(sheet.tried),
        peaks_so_far=notebook.samples.value[notebook.has_value].to_numpy(float),
    )
