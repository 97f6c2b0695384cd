"""Self-contained HTML reports, for a file or a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from lumiscout.chemistry.crystals.structures import is_structure
from lumiscout.errors import UsageError
from lumiscout.explaining.explain import Explanation
from lumiscout.explaining.explain_host import HostExplanation
from lumiscout.inputs.literature import literature_of
from lumiscout.io.files import PathLike, Source, save_result
from lumiscout.mining.mine import Mined
from lumiscout.planning.recipe import COLUMNS as RECIPE_COLUMNS
from lumiscout.planning.suggest import Suggestions
from lumiscout.planning.sweep import Sweep
from lumiscout.prediction.asked import asked
from lumiscout.prediction.known import COLUMNS as KNOWN_COLUMNS
from lumiscout.prediction.levels import Levels
from lumiscout.prediction.model import Model
from lumiscout.prediction.predict import predict
from lumiscout.prediction.table import evidence_of
from lumiscout.report.html import views
from lumiscout.report.html.document import View, standalone
from lumiscout.report.html.hosts import MAX_COMPARED, failures, hosts_view, site_section
from lumiscout.report.html.known import known_view
from lumiscout.report.html.mining import mined_view, with_literature
from lumiscout.report.html.recipe import recipe_view
from lumiscout.report.html.suggesting import suggestions_view
from lumiscout.report.html.sweep import sweep_view
from lumiscout.report.level_diagram import levels_of
from lumiscout.report.words.as_asked import activators_in
from lumiscout.report.words.columns import level_columns, usual_table
from lumiscout.screening.pipeline import Screening
from lumiscout.screening.runs import StoredRun
from lumiscout.training.train import Training

Models = Source | Model | Iterable[Source | Model]
_VIEWS: dict[type, Any] = {
    Levels: views.levels_view,
    Sweep: sweep_view,
    Screening: views.screening_view,
    Suggestions: suggestions_view,
    StoredRun: views.stored_view,
    Explanation: views.explanation_view,
    HostExplanation: views.why_view,
    Mined: mined_view,
    Training: views.training_view,
}


@dataclass(frozen=True)
class Report:
    """A result as one HTML document. A notebook shows it in a frame of its own."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        """Write the report. It may replace an earlier report, but no other file."""
        save_result(path, self.html.encode(), "report", b"lumiscout</title>")

    def _repr_html_(self) -> str:
        frame = (
            '<iframe title="lumiscout report" srcdoc="{}" width="100%" height="800" frameborder="0"></iframe>'
        )
        return str(Markup(frame).format(self.html))


def _predictions_view(frame: pd.DataFrame, model: Models, hosts: Any) -> View:
    """For a few hosts it has every ion's levels, unless they cannot be the ones that `frame` has."""
    texts = (
        usual_table(tuple(ion.name for ion in activators_in(frame)))
        .select_dtypes(exclude=["number", "bool"])
        .columns
    )
    frame = frame.astype(dict.fromkeys(texts, object)).fillna(dict.fromkeys(texts, ""))
    valid = (frame.error == "").to_numpy()
    if len(frame) > MAX_COMPARED or not valid.any():
        return hosts_view(frame)
    listed = list(hosts) if isinstance(hosts, list | tuple) else [hosts]
    structures = list(filter(is_structure, listed))
    result = levels_of(frame, model, listed if structures else None)
    placed = [name for name in level_columns(frame) if name.endswith("_ev")]
    agree = len(result.hosts) == len(frame) and np.allclose(
        result.hosts[placed][valid], frame[placed][valid], atol=0.005
    )
    known: dict[str, Any] = {"evidence": evidence_of(frame), "literature": literature_of(frame)}
    ions = set(frame.activators[frame.input.isin(map(str, structures))])
    known["activator"] = asked(ions.pop()).modelled if len(ions) == 1 else None
    sites = predict(structures, model=model, sites=True, **known) if structures else None
    return hosts_view(frame, result if agree else None, sites)


def _view(result: Any, model: Models, hosts: Any) -> View:
    if type(result) in _VIEWS:
        return _VIEWS[type(result)](result)
    if not isinstance(result, pd.DataFrame):
        kind = type(result).__name__
        raise UsageError(f"a report shows a result of lumiscout or a DataFrame, not a {kind}")
    if (ions := activators_in(result)) and set(usual_table(tuple(ion.name for ion in ions))) <= set(result):
        return _predictions_view(result, model, hosts)
    if set(KNOWN_COLUMNS) <= set(result):
        return known_view(result)
    if set(RECIPE_COLUMNS) <= set(result):
        return recipe_view(result)
    if {"site_weight", "input", "warnings", "error"} <= set(result.columns):
        return View("Predictions by site", "", site_section(result), failures(result))
    is_dft = {"run_vbm_ev", "vbm_ev", "edges_from", "host", "error"} <= set(result.columns)
    return views.dft_view(result) if is_dft else views.table_view(result)


def _noted(result: Any) -> Any:
    """The table that carries a result's remarks and literature."""
    if isinstance(result, Sweep):
        return result.table
    return result.hosts if isinstance(result, Levels) else result


def _literature(result: Any) -> pd.DataFrame | None:
    """The user's findings that went into a result."""
    if isinstance(result, Training):
        return result.literature
    if isinstance(result, Screening):
        return literature_of(result.shortlist)
    table = _noted(result)
    return literature_of(table) if isinstance(table, pd.DataFrame) else None


def view_of(result: Any, model: Models = (), hosts: Any = None) -> View:
    view = _view(result, model, hosts)
    table = _noted(result)
    view = with_literature(view, _literature(result), model)
    return replace(view, remarks=table.attrs.get("remarks", ())) if isinstance(table, pd.DataFrame) else view


def show(result: Any, *, model: Models = (), hosts: Any = None) -> Report:
    """The full view of any result, figures included. `.save(path)` writes it, and a notebook displays it.

    For rows of `predict`, `model` and `hosts` are what it was given: the full level diagram needs a user's
    model, and both it and the table of sites need the structures.
    """
    return Report(standalone(view_of(result, model, hosts)))
