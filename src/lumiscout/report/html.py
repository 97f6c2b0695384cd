"""Self-contained HTML reports, for a file or a notebook."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from markupsafe import Markup

from lumiscout.datasets.literature import Mined
from lumiscout.errors import UsageError
from lumiscout.io.files import PathLike, Source, write_bytes
from lumiscout.prediction.explain import Explanation
from lumiscout.prediction.explain_host import HostExplanation
from lumiscout.prediction.levels import Levels, levels
from lumiscout.prediction.model import Model
from lumiscout.prediction.train import Training
from lumiscout.report import views
from lumiscout.report.document import View, standalone
from lumiscout.report.host_sections import MAX_COMPARED, hosts_view
from lumiscout.screening.run import Screening

Models = Source | Model | Iterable[Source | Model]
_VIEWS: dict[type, Any] = {
    Levels: views.levels_view,
    Screening: views.screening_view,
    Explanation: views.explanation_view,
    HostExplanation: views.why_view,
    Mined: views.mined_view,
    Training: views.training_view,
}
_OF_PREDICT = {"input", "host", "error", "activators", "eu2_colour", "density_g_cm3_high", "similar_hosts"}
_PLACED = ["vbm_ev", "cbm_ev", "ce3_level_4f_ev", "ce3_level_5d_ev", "eu2_level_5d_ev"]


@dataclass(frozen=True)
class Report:
    """A result as one HTML document. A notebook shows it in a frame of its own."""

    html: str = field(repr=False)

    def save(self, path: PathLike) -> None:
        write_bytes(path, self.html.encode())

    def _repr_html_(self) -> str:
        frame = (
            '<iframe title="lumiscout report" srcdoc="{}" width="100%" height="800" frameborder="0"></iframe>'
        )
        return str(Markup(frame).format(self.html))


def _zigzags(frame: pd.DataFrame, model: Models) -> Levels | None:
    """Every ion's levels for a few rows of `predict`, unless other models made those rows."""
    if not 0 < len(frame) <= MAX_COMPARED:
        return None
    result = levels(input=frame, column="host", model=model)
    valid = (frame.error == "").to_numpy()
    agree = len(result.hosts) == len(frame) and np.allclose(
        result.hosts[_PLACED][valid], frame[_PLACED][valid], atol=0.005
    )
    return result if agree else None


def view_of(result: Any, model: Models = ()) -> View:
    if type(result) in _VIEWS:
        return _VIEWS[type(result)](result)
    if not isinstance(result, pd.DataFrame):
        raise UsageError(
            f"a report shows a result of lumiscout or a DataFrame, not a {type(result).__name__}"
        )
    if set(result.columns) >= _OF_PREDICT:
        return hosts_view(result, _zigzags(result, model))
    return views.dft_view(result) if "run_vbm_ev" in result else views.table_view(result)


def show(result: Any, *, model: Models = ()) -> Report:
    """The full view of any result, figures included. `.save(path)` writes it, and a notebook displays it.

    `model` is what was passed to `predict`, if anything; the full level diagram needs it.
    """
    return Report(standalone(view_of(result, model)))
